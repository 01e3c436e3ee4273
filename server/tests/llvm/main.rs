//! Tests against LLVM 22 itself. They need `llc-22`, `ld.lld-22` and qemu's user-mode emulators.

mod programs;
mod rewrites;
mod tools;

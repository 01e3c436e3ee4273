//! Tests against LLVM 22 itself. They need `llc-22`, `clang-22`, `ld.lld-22` and qemu's user-mode emulators.

mod cleanups;
mod compile;
mod conformance;
mod dumps;
mod facts;
mod import;
mod instructions;
mod programs;
mod rewrites;
mod tools;

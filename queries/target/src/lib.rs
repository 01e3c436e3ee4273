//! What LLVM knows of each back end, as data.

//! One resolved LLVM machine function.

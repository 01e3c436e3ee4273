//! Errors, lints and quick fixes for LLVM Machine IR.

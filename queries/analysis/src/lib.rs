//! Lane masks, known bits and constant cells of LLVM Machine IR.

pub mod lanes;

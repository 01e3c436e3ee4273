//! Editor features for LLVM Machine IR, in plain types.

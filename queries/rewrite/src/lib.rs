//! The rewrites that LLVM passes would make, as text edits.

//! What completion knows of ARM.

/// The condition code of an instruction that always runs.
pub(super) const ALWAYS: &str = "14";

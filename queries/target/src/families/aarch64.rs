//! AArch64.

/// Where a subregister index starts. LLVM records 0 for every register of a tuple, and for every tile of `za`.
pub(super) fn index_offset(name: &str, recorded: u32) -> Option<u32> {
    match name {
        "subo32" => Some(32),
        "subo64" => Some(64),
        "qsub1" => Some(128),
        "qsub2" => Some(256),
        "qsub3" => Some(384),
        // `dsub1` and the like serve tuples of several sizes, so they have no one place.
        _ if ["sub1", "sub2", "sub3", "subo", "zasub"].iter().any(|later| name.contains(later)) => None,
        _ => Some(recorded),
    }
}

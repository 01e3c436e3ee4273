//! The files below a folder.

use std::path::{Path, PathBuf};
use std::sync::mpsc;

use anyhow::Result;
use ignore::{WalkBuilder, WalkState};

/// The `.mir` files that no ignore file names, in a stable order.
pub fn mir_files(folder: &Path) -> Vec<Result<PathBuf>> {
    let (sender, found) = mpsc::channel();
    WalkBuilder::new(folder).require_git(false).build_parallel().run(|| {
        Box::new(|entry| {
            if entry.as_ref().map_or(true, is_mir_file) {
                sender.send(entry.map(ignore::DirEntry::into_path)).expect("the receiver outlives the walk");
            }
            WalkState::Continue
        })
    });
    let mut files: Vec<Result<PathBuf>> = found.try_iter().map(|entry| Ok(entry?)).collect();
    files.sort_by_cached_key(|file| file.as_ref().cloned().map_err(ToString::to_string));
    files
}

/// A link that leads nowhere counts, so that it is reported. A pipe, which could block for ever, does not.
fn is_mir_file(entry: &ignore::DirEntry) -> bool {
    let path = entry.path();
    path.extension().is_some_and(|ending| ending == "mir")
        && (entry.file_type().is_some_and(|kind| kind.is_file()) || path.is_file() || !path.exists())
}

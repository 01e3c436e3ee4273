//! Diffs for people and for `patch`.

use std::time::Duration;

use similar::{Algorithm, TextDiff};

/// Past this the diff stays right but may be longer.
const PATIENCE: Duration = Duration::from_secs(2);

/// Empty if the texts are the same.
pub fn unified(before: &str, after: &str, names: [&str; 2]) -> String {
    let diff =
        TextDiff::configure().algorithm(Algorithm::Patience).timeout(PATIENCE).diff_lines(before, after);
    diff.unified_diff().header(names[0], names[1]).to_string()
}

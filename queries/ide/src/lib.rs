//! Whole files of LLVM Machine IR, and each editor feature in plain types.
//!
//! An editor keeps an [`OpenFile`] and asks a [`Snapshot`] of it; the command line uses [`batch`]. Both
//! call the same functions. Only `database` sees salsa, and nothing here sees LSP, files or threads of
//! its own. Spans that leave this crate count from the start of the file.

mod actions;
mod analysis;
pub mod batch;
pub mod codes;
mod database;
mod findings;
pub mod fix;
mod hover;
mod lines;
mod markdown;
mod open_file;
mod outline;
mod report;
mod settings;
mod snapshot;
mod summary;
mod targets;
#[cfg(test)]
mod tests;
mod text;

pub use actions::{Action, ActionKind};
pub use analysis::Analysis;
pub use findings::Finding;
pub use hover::Hover;
pub use lines::{Encoding, LineColumn, Lines};
pub use markdown::Markdown;
pub use open_file::{Cancellation, OpenFile};
pub use settings::{Level, Settings, TargetSettings};
pub use snapshot::{Located, Snapshot};
pub use summary::Summary;
pub use targets::{Choice, Origin};
pub use text::{Document, LARGEST_FILE, Text, TooLarge};

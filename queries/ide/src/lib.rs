//! Whole files of LLVM Machine IR, and each editor feature in plain types.
//!
//! An editor keeps an [`OpenFile`] and asks a [`Snapshot`] of it; the command line uses [`batch`]. Both
//! call the same functions. Only this crate sees salsa, and nothing here sees LSP or files.
//! Spans that leave this crate count from the start of the file.

mod actions;
mod analysis;
pub mod batch;
pub mod cleanup;
pub mod codes;
mod completion;
mod cursor;
mod database;
pub mod dump;
pub mod facts;
mod findings;
pub mod fix;
mod folds;
pub mod graph;
mod hover;
mod immediates;
mod inlay;
mod lines;
pub mod llc;
mod markdown;
mod navigation;
mod open_file;
mod outline;
mod probabilities;
mod proposals;
mod releases;
mod rename;
mod report;
mod settings;
mod signature;
mod snapshot;
mod status;
mod structure;
mod summary;
mod targets;
#[cfg(test)]
mod tests;
mod text;
mod tokens;

pub use actions::{Action, ActionKind};
use analysis::Analysis;
pub use completion::{Completion, CompletionKind, Completions, Snippet};
pub use findings::Finding;
pub use folds::Fold;
pub use hover::Hover;
pub use inlay::{InlayHint, InlayKind};
pub use lines::{Encoding, LineColumn, Lines, line_edits};
pub use markdown::Markdown;
pub use mir_machine::Role;
pub use navigation::Usage;
pub use open_file::{Cancellation, OpenFile};
pub use settings::{InlaySettings, Level, Settings, TargetSettings};
pub use signature::SignatureHelp;
use snapshot::Located;
pub use snapshot::Snapshot;
pub use status::{Status, TargetChoices, TargetStatus};
pub use structure::{Item, ItemKind, function_names};
pub use summary::Summary;
pub use targets::{Choice, Origin};
pub use text::{Document, LARGEST_FILE, Text, TooLarge};
pub use tokens::{Token, TokenKind};

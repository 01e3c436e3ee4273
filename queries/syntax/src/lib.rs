//! Reads LLVM Machine IR text into documents, fields and instructions.
//!
//! Nothing here knows a target: names stay spans of the text. Every reader returns a result together
//! with its diagnostics, whatever the input.

pub mod body;
pub mod codes;
mod diagnostic;
pub mod dump;
mod ids;
pub mod ir;
pub mod lines;
pub mod releases;
pub mod run;
pub mod schema;
mod span;
mod spelling;
pub mod stream;
pub mod yaml;

pub use diagnostic::{Code, Diagnostic, Fix, Severity};
pub use ids::Ids;
pub use span::{Span, TextEdit, apply_edits, prune_list};
pub use spelling::nearest_names;

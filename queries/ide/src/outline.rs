//! What the rest of a file needs to know of one document. An edit to a body leaves it as it was.

use std::sync::Arc;

use mir_syntax::Span;
use mir_syntax::run::{self, RunLine};
use mir_syntax::stream::{self, DocumentKind};

#[derive(Debug, PartialEq)]
pub(crate) struct Outline {
    pub kind: DocumentKind,
    /// Of a function.
    pub name: Option<(Arc<str>, Span)>,
    pub runs: Vec<RunLine>,
    pub is_xfail: bool,
    /// The `-mtriple` that a RUN line gives another tool than llc, such as llvm-reduce.
    pub tool_triple: Option<String>,
}

/// A document in its file.
#[derive(Clone, Copy)]
pub(crate) struct Part<'a> {
    pub start: u32,
    pub text: &'a str,
    pub outline: &'a Outline,
}

impl Outline {
    pub fn new(kind: DocumentKind, text: &str) -> Outline {
        let name = (kind == DocumentKind::Function).then(|| stream::function_name(text)).flatten();
        let name = name.map(|(name, span)| (name.into(), span));
        let runs = run::run_lines(text);
        let tool_triple = runs.iter().filter(|run| run.llc.is_none()).find_map(|run| {
            let (_, rest) = text[run.span].split_once("-mtriple")?;
            Some(rest.strip_prefix(['=', ' '])?.split_whitespace().next()?.to_owned())
        });
        Outline { kind, name, runs, is_xfail: run::is_xfail(text), tool_triple }
    }
}

/// The position of the IR module, which counts only before all functions.
pub(crate) fn module_position(kinds: impl Iterator<Item = DocumentKind>) -> Option<usize> {
    let (position, kind) = kinds.enumerate().find(|&(_, kind)| kind != DocumentKind::Comments)?;
    (kind == DocumentKind::Module).then_some(position)
}

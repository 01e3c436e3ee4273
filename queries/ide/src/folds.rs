//! What can be folded.

use mir_syntax::Span;
use mir_syntax::lines::lines_from;
use mir_syntax::stream::DocumentKind;

use crate::{Document, Snapshot};

/// From the first line, which stays visible, to the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub span: Span,
    pub is_comment: bool,
}

impl Snapshot {
    pub fn folds(&self) -> Vec<Fold> {
        let mut folds = self.text().dump().map(|dump| dump.folds()).unwrap_or_default();
        self.text().documents().iter().for_each(|document| document_folds(document, &mut folds));
        folds.sort_by_key(|fold| (fold.span.start, !fold.span.end));
        folds.dedup_by_key(|fold| fold.span.start);
        folds
    }
}

/// By the lines alone, so that half-typed code folds as it did.
fn document_folds(document: &Document, folds: &mut Vec<Fold>) {
    let text = &*document.text;
    let mut add = |first: Span, last: Span, is_comment| {
        folds.extend(
            (first != last).then(|| Fold { span: first.cover(last).shifted(document.start), is_comment }),
        );
    };
    let lines: Vec<_> = lines_from(text, 0).collect();
    let is_comment = |line: &Span| text[*line].trim_start().starts_with([';', '#']);
    for run in lines.chunk_by(|first, second| is_comment(first) && is_comment(second)) {
        add(run[0], run[run.len() - 1], true);
    }
    // What is open, outermost first, by depth. A label holds its instructions however they are indented.
    let mut open: Vec<(usize, Span)> = Vec::new();
    let mut last = Span::default();
    let mut label_depth = None;
    let mut bundle_depth = 0;
    let is_marker = |line: &Span| ["---", "..."].iter().any(|marker| text[*line].starts_with(marker));
    let code = lines.iter().filter(|line| !is_comment(line) && !text[**line].trim().is_empty());
    for &line in code.clone().filter(|line| !is_marker(line)) {
        let content = text[line].trim();
        let indentation = text[line].len() - text[line].trim_start().len();
        let depth = match label_depth {
            _ if content.starts_with("bb.") => *label_depth.get_or_insert(indentation),
            Some(label) if indentation > 0 => label + 1 + bundle_depth,
            _ => {
                indentation
                    + usize::from(
                        content == "}" || content.ends_with(':') && document.kind == DocumentKind::Module,
                    )
            }
        };
        bundle_depth = if content.ends_with('{') {
            1
        } else if content == "}" {
            0
        } else {
            bundle_depth
        };
        while let Some((_, first)) = open.pop_if(|(outer, _)| *outer >= depth) {
            add(first, last, false);
        }
        open.push((depth, line));
        last = line;
    }
    open.into_iter().for_each(|(_, first)| add(first, last, false));
    // A folded function shows its name, and not a row of dashes.
    let first = code.clone().find(|line| document.kind == DocumentKind::Module || !is_marker(line));
    if let (Some(&first), Some(&last)) = (first, code.clone().next_back()) {
        add(first, last, false);
    }
}

//! Edits that keep the look of the text: its indentation, line ends and comments.

use mir_syntax::{Span, TextEdit, lines};

const BLANKS: [char; 2] = [' ', '\t'];

/// The line end and the indentation that start another line like the one with `offset`.
pub(super) fn line_break(text: &str, offset: u32) -> String {
    let line = &text[lines::line_start(text, offset as usize)..];
    let indentation = &line[..line.len() - line.trim_start_matches(BLANKS).len()];
    format!("{}{indentation}", &text[lines::line_end(text, 0)..lines::next_line(text, 0)])
}

pub(super) fn line_end(text: &str, offset: u32) -> u32 {
    lines::line_end(text, offset as usize) as u32
}

/// Deletes `span`, and its line if that has nothing else.
pub(super) fn erase(text: &str, span: Span) -> TextEdit {
    let start = lines::line_start(text, span.start as usize);
    let end = text.len() - text[span.end as usize..].trim_start_matches(BLANKS).len();
    let is_alone = text[start..span.start as usize].trim_start_matches(BLANKS).is_empty()
        && end == lines::line_end(text, end);
    TextEdit::delete(if is_alone {
        Span::new(start, lines::next_line(text, end))
    } else {
        Span::new(span.start as usize, end)
    })
}

/// The brace that is next after `offset`, apart from blanks and comments.
pub(super) fn brace_after(text: &str, offset: u32) -> Option<Span> {
    let mut rest = text[offset as usize..].trim_start();
    while rest.starts_with(';') || rest.starts_with("/*") {
        rest = rest.split_once(if rest.starts_with(';') { "\n" } else { "*/" })?.1.trim_start();
    }
    let start = text.len() - rest.len();
    rest.starts_with(['{', '}']).then(|| Span::new(start, start + 1))
}

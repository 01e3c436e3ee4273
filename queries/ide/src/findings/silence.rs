//! `mir-lsp: ignore CODE`, in a comment on a finding's line or alone on the line above.

use mir_syntax::lines::{line_end, line_start, next_line};

use super::Found;
use crate::outline::Part;

const MARK: &str = "mir-lsp: ignore ";

/// Drops what comments silence. `found` is in the order of the text.
pub(super) fn apply(parts: &[Part], found: &mut Vec<Found>) {
    let mut comments: Option<(u32, Vec<Comment>)> = None;
    found.retain(|(diagnostic, _)| {
        let part = super::part_at(parts, diagnostic.span.start);
        comments.take_if(|(start, _)| *start != part.start);
        let (_, comments) = comments.get_or_insert_with(|| (part.start, comments_in(part.text)));
        let offset = (diagnostic.span.start - part.start) as usize;
        let from_here = &comments[comments.partition_point(|comment| comment.end < offset)..];
        let mut here = from_here.iter().take_while(|comment| comment.start <= offset);
        !here.any(|comment| comment.codes.split([',', ' ', '\t']).any(|code| code == diagnostic.code.name))
    });
}

/// With the start and the end of the line that it is about.
struct Comment<'a> {
    start: usize,
    end: usize,
    codes: &'a str,
}

fn comments_in(text: &str) -> Vec<Comment<'_>> {
    let (mut comments, mut from) = (Vec::new(), 0);
    while let Some(at) = memchr::memmem::find(&text.as_bytes()[from..], MARK.as_bytes()).map(|at| from + at) {
        let (mut start, mut end) = (line_start(text, at), line_end(text, at));
        from = end;
        let Some(code) = text[start..at].trim_end().strip_suffix([';', '#']) else { continue };
        let codes = &text[at + MARK.len()..end];
        if code.trim_matches([' ', '\t', ';', '#']).is_empty() {
            start = next_line(text, end);
            end = line_end(text, start);
        }
        comments.push(Comment { start, end, codes });
    }
    comments
}

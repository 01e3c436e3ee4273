//! Lines end at LF, CRLF or a bare CR, for llc as for the editor.

use crate::Span;

/// The offset of the break that ends the line holding `offset`, or the end of the text.
pub fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..]).map_or(text.len(), |found| offset + found)
}

/// The start of the line that holds `offset`, after a byte order mark.
pub fn line_start(text: &str, offset: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset])
        .map_or(after_bom(text).min(offset), |found| found + 1)
}

/// The start of the line after the one that holds `offset`, or the end of the text.
pub fn next_line(text: &str, offset: usize) -> usize {
    let end = line_end(text, offset);
    match text.as_bytes()[end..] {
        [] => end,
        [b'\r', b'\n', ..] => end + 2,
        _ => end + 1,
    }
}

/// The lines from `offset` on, without their breaks.
pub fn lines_from(text: &str, mut offset: usize) -> impl Iterator<Item = Span> {
    std::iter::from_fn(move || {
        (offset < text.len()).then(|| {
            let line = Span::new(offset, line_end(text, offset));
            offset = next_line(text, line.end as usize);
            line
        })
    })
}

pub(crate) fn after_bom(text: &str) -> usize {
    if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
}

/// Whether `bytes` start with white space, or are at their end.
pub(crate) fn starts_blank(bytes: &[u8]) -> bool {
    matches!(bytes.first(), None | Some(b' ' | b'\t' | b'\n' | b'\r'))
}

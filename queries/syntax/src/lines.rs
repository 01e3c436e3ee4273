//! Lines end at LF, CRLF or a bare CR, for llc as for the editor.

use crate::Span;

/// The offset of the break that ends the line holding `offset`, or the end of the text.
pub fn line_end(text: &str, offset: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[offset..]).map_or(text.len(), |found| offset + found)
}

/// The start of the line that holds `offset`, after a byte order mark.
pub fn line_start(text: &str, offset: usize) -> usize {
    let first = if offset < after_bom(text) { 0 } else { after_bom(text) };
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..offset]).map_or(first, |found| found + 1)
}

/// The start of the line after the one that holds `offset`, or the end of the text.
pub fn next_line(text: &str, offset: usize) -> usize {
    after_break(text, line_end(text, offset))
}

fn after_break(text: &str, end: usize) -> usize {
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
            offset = after_break(text, line.end as usize);
            line
        })
    })
}

/// Passes over lines that start with `indent` spaces, many at a time. `line` is the start of such a line, and so is
/// the result, which may not be the last of them.
pub(crate) fn skip_indented(text: &str, line: usize, indent: usize) -> usize {
    const STRIDE: usize = 128;
    let bytes = text.as_bytes();
    let window = |start: usize| bytes.get(start..)?.first_chunk::<STRIDE>();
    // A fold without an early exit is vectorised.
    let stays_indented = |start: usize| {
        let (here, next) = (window(start)?, window(start + 1)?);
        let breaks: [bool; STRIDE] =
            std::array::from_fn(|at| (here[at] == b'\n') | (here[at] == b'\r') & (next[at] != b'\n'));
        (1..=indent).try_for_each(|column| {
            let later = window(start + column)?;
            let misses =
                (0..STRIDE).fold(0, |misses, at| misses | u8::from(breaks[at] & (later[at] != b' ')));
            (misses == 0).then_some(())
        })
    };
    let mut end = line;
    while stays_indented(end).is_some() {
        end += STRIDE;
    }
    let inside_break = usize::from(end > line && bytes[end - 1..].starts_with(b"\r\n"));
    line_start(text, end - inside_break).max(line)
}

pub(crate) fn after_bom(text: &str) -> usize {
    if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
}

/// Whether `bytes` start with white space, or are at their end.
pub(crate) fn starts_blank(bytes: &[u8]) -> bool {
    matches!(bytes.first(), None | Some(b' ' | b'\t' | b'\n' | b'\r'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn skipping_never_passes_a_shallow_line() {
        for line_break in ["\n", "\r\n", "\r"] {
            for (before, shallow) in (0..200).flat_map(|before| ["", " x", "x"].map(|line| (before, line))) {
                let head =
                    format!("  {}{line_break}", "x".repeat(before)) + &format!("  é{line_break}").repeat(70);
                let text = format!("{head}{shallow}{line_break}{head}");
                let reached = skip_indented(&text, 0, 2);
                assert!(0 < reached && reached < head.len(), "{reached} in {text:?}");
                assert!(text[..reached].ends_with(line_break) && text[reached..].starts_with("  é"));
            }
        }
    }
}

//! Byte ranges in a text, and edits to them.

use std::ops::{Index, Range};

use crate::lines::line_start;

/// A byte range. Within a function it counts from the start of that function's document.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub const fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    /// The empty span at `offset`.
    pub const fn at(offset: u32) -> Span {
        Span { start: offset, end: offset }
    }

    pub const fn len(self) -> usize {
        (self.end - self.start) as usize
    }

    pub const fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub const fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether a cursor at `offset` is on this span; one just past its end still is.
    pub const fn touches(self, offset: u32) -> bool {
        self.start <= offset && offset <= self.end
    }

    /// The smallest span that holds both.
    pub fn cover(self, other: Span) -> Span {
        Span { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub const fn shifted(self, by: u32) -> Span {
        Span { start: self.start + by, end: self.end + by }
    }

    /// The part from `start` on, counted from there.
    pub const fn relative_to(self, start: u32) -> Span {
        Span { start: self.start.saturating_sub(start), end: self.end.saturating_sub(start) }
    }
}

impl Index<Span> for str {
    type Output = str;

    fn index(&self, span: Span) -> &str {
        &self[span.range()]
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextEdit {
    pub span: Span,
    pub text: String,
}

impl TextEdit {
    pub fn replace(span: Span, text: impl Into<String>) -> TextEdit {
        TextEdit { span, text: text.into() }
    }

    pub fn insert(offset: u32, text: impl Into<String>) -> TextEdit {
        TextEdit::replace(Span::at(offset), text)
    }

    /// Puts `line` above the one whose code starts at `offset`, with the same indentation and line ending.
    pub fn line_before(text: &str, offset: u32, line: &str) -> TextEdit {
        let start = line_start(text, offset as usize);
        let indentation = &text[start..offset as usize];
        let indentation = &indentation[..indentation.len() - indentation.trim_start().len()];
        let ending = if text[..start].ends_with("\r\n") { "\r\n" } else { "\n" };
        TextEdit::insert(offset, format!("{line}{ending}{indentation}"))
    }

    pub fn delete(span: Span) -> TextEdit {
        TextEdit::replace(span, "")
    }

    pub fn shifted(self, by: u32) -> TextEdit {
        TextEdit { span: self.span.shifted(by), ..self }
    }
}

/// Applies `edits`, which must not overlap. Insertions at one place keep their order.
pub fn apply_edits<'a>(text: &str, edits: impl IntoIterator<Item = &'a TextEdit>) -> String {
    let mut edits: Vec<_> = edits.into_iter().collect();
    edits.sort_by_key(|edit| edit.span);
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for edit in edits {
        result.push_str(&text[copied..edit.span.start as usize]);
        result.push_str(&edit.text);
        copied = edit.span.end as usize;
    }
    result + &text[copied..]
}

/// Deletes the items of a list with commas that are not to be kept. The list follows `start`.
pub fn prune_list(start: u32, items: &[(Span, bool)]) -> Vec<TextEdit> {
    let Some(first_kept) = items.iter().position(|&(_, kept)| kept) else {
        return Vec::from_iter(items.last().map(|(last, _)| TextEdit::delete(Span { start, end: last.end })));
    };
    let leading = Span { start: items[0].0.start, end: items[first_kept].0.start };
    let later = items[first_kept..].windows(2).filter(|pair| !pair[1].1);
    let spans = later.map(|pair| Span { start: pair[0].0.end, end: pair[1].0.end });
    [leading].into_iter().filter(|span| !span.is_empty()).chain(spans).map(TextEdit::delete).collect()
}

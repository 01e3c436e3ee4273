//! Between byte offsets and lines and columns.

use mir_syntax::{Span, TextEdit};
use ropey::Rope;

/// A text that knows its lines. They end at LF, CRLF and CR, as in LSP. A clone is cheap.
#[derive(Clone, Default)]
pub struct Lines(Rope);

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16,
    Characters,
}

impl Encoding {
    /// The columns that `text` takes.
    pub fn width(self, text: &str) -> u32 {
        (match self {
            Encoding::Utf8 => text.len(),
            Encoding::Utf16 => text.encode_utf16().count(),
            Encoding::Characters => text.chars().count(),
        }) as u32
    }
}

/// Both count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: u32,
    pub column: u32,
}

impl Lines {
    pub fn new(text: &str) -> Lines {
        Lines(Rope::from_str(text))
    }

    /// The whole text.
    pub fn span(&self) -> Span {
        Span::new(0, self.0.len_bytes())
    }

    /// The line that holds `offset`, from 0.
    pub fn line(&self, offset: u32) -> u32 {
        self.0.byte_to_line(self.clamp(offset)) as u32
    }

    /// A line without its line break.
    pub fn line_span(&self, line: u32) -> Span {
        let start = self.0.line_to_byte(line as usize);
        let text = self.0.line(line as usize);
        let backwards = text.bytes_at(text.len_bytes()).reversed();
        let line_break = backwards.take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        Span::new(start, start + text.len_bytes() - line_break)
    }

    /// The lines that `span` touches, without the last line break.
    pub fn whole_lines(&self, span: Span) -> Span {
        self.line_span(self.line(span.start)).cover(self.line_span(self.line(span.end)))
    }

    pub fn slice(&self, span: Span) -> String {
        self.0.byte_slice(span.range()).into()
    }

    pub fn line_column(&self, offset: u32, encoding: Encoding) -> LineColumn {
        let line = self.line(offset);
        let start = self.0.line_to_byte(line as usize);
        let column = self.units_before(self.clamp(offset), encoding) - self.units_before(start, encoding);
        LineColumn { line, column: column as u32 }
    }

    /// `None` past the last line. A column past the end of its line, or within a character, moves left.
    pub fn offset(&self, at: LineColumn, encoding: Encoding) -> Option<u32> {
        let line = (self.0.len_lines() > at.line as usize).then(|| self.line_span(at.line))?;
        let [start, end] = [line.start, line.end].map(|offset| self.units_before(offset as usize, encoding));
        let units = end.min(start + at.column as usize);
        let character = match encoding {
            Encoding::Utf8 => self.0.byte_to_char(units),
            Encoding::Utf16 => self.0.utf16_cu_to_char(units),
            Encoding::Characters => units,
        };
        Some(self.0.char_to_byte(character) as u32)
    }

    pub(crate) fn replace(&mut self, span: Span, text: &str) {
        let [start, end] = [span.start, span.end].map(|offset| self.0.byte_to_char(offset as usize));
        self.0.remove(start..end);
        self.0.insert(start, text);
    }

    fn units_before(&self, offset: usize, encoding: Encoding) -> usize {
        match encoding {
            Encoding::Utf8 => offset,
            Encoding::Utf16 => self.0.char_to_utf16_cu(self.0.byte_to_char(offset)),
            Encoding::Characters => self.0.byte_to_char(offset),
        }
    }

    fn clamp(&self, offset: u32) -> usize {
        self.0.len_bytes().min(offset as usize)
    }
}

/// Only the lines that differ, so that the editor keeps its cursor and folds.
pub fn line_edits(old: &str, new: &str) -> Vec<TextEdit> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let ends = old.iter().scan(0, |end, line| Some(*end + line.len()).inspect(|next| *end = *next));
    let starts: Vec<_> = [0].into_iter().chain(ends).collect();
    let changes = similar::capture_diff_slices(similar::Algorithm::Patience, &old, &new).into_iter();
    let edits = changes.filter(|change| change.tag() != similar::DiffTag::Equal).map(|change| {
        let span = Span::new(starts[change.old_range().start], starts[change.old_range().end]);
        TextEdit::replace(span, new[change.new_range()].concat())
    });
    edits.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(line: u32, column: u32) -> LineColumn {
        LineColumn { line, column }
    }

    #[test]
    fn only_the_line_breaks_of_lsp_count() {
        let lines = Lines::new("a\u{b}\u{c}\u{85}\u{2028}\u{2029}\nb\r\nc\rd");
        assert_eq!(lines.line(lines.span().end), 3);
        assert_eq!([1, 2, 3].map(|line| lines.slice(lines.line_span(line))), ["b", "c", "d"]);
    }

    #[test]
    fn columns_count_in_each_encoding() {
        let lines = Lines::new("x\né😀y\r\n");
        for (encoding, column) in [(Encoding::Utf8, 6), (Encoding::Utf16, 3), (Encoding::Characters, 2)] {
            assert_eq!(lines.line_column(8, encoding), at(1, column));
            assert_eq!(lines.offset(at(1, column), encoding), Some(8));
        }
    }

    #[test]
    fn places_outside_the_text_move_into_it() {
        let lines = Lines::new("😀y\r\nz");
        assert_eq!(lines.offset(at(0, 1), Encoding::Utf16), Some(0));
        assert_eq!(lines.offset(at(0, 3), Encoding::Utf8), Some(0));
        assert_eq!(lines.offset(at(0, u32::MAX), Encoding::Utf16), Some(5));
        assert_eq!(lines.offset(at(2, 0), Encoding::Utf16), None);
    }
}

//! Reads a document's maps, lists and scalars, and carries on after an error.

mod flow;
mod scalars;

use super::{Kind, NodeData, block};
use crate::lines::{line_end, line_start, starts_blank};
use crate::stream::{CLOSING, OPENING, first_content, is_marker};
use crate::{Diagnostic, Span, TextEdit, codes};

/// No field nests deeper than five.
const DEEPEST: usize = 32;

pub(super) fn parse(text: &str) -> (Vec<NodeData>, Vec<Diagnostic>) {
    let at = first_content(text, 0).map_or(text.len(), |content| content.offset);
    let mut parser = Parser {
        text,
        bytes: text.as_bytes(),
        at,
        line: line_start(text, at),
        depth: 0,
        nodes: Vec::with_capacity(text.len().min(16 << 20) / 24),
        diagnostics: Vec::new(),
    };
    parser.document();
    (parser.nodes, parser.diagnostics)
}

struct Parser<'a> {
    text: &'a str,
    bytes: &'a [u8],
    at: usize,
    /// The start of the line that holds `at`.
    line: usize,
    depth: usize,
    nodes: Vec<NodeData>,
    diagnostics: Vec<Diagnostic>,
}

/// Where a value stands.
#[derive(Clone, Copy)]
struct Place {
    key: Span,
    /// The column of the nearest map or list that is laid out in lines.
    parent: usize,
    in_flow: bool,
}

impl Parser<'_> {
    fn document(&mut self) {
        let place = Place { key: Span::default(), parent: 0, in_flow: false };
        if self.peek() == Some(b'{') {
            self.flow(place, Kind::Map, b'}');
            if self.next_token() {
                self.skip_line("expected the end of the document after its `}`");
            }
            return;
        }
        let shares_marker = is_marker(&self.bytes[self.line..], OPENING);
        if shares_marker {
            let gap = Span::new(self.line + OPENING.len(), self.at);
            let found =
                self.error(Span::new(self.line, self.at), "the fields must start on the line after `---`");
            self.diagnostics.push(found.fix("Break the line", TextEdit::replace(gap, "\n")));
            self.line = self.at;
        }
        self.block_map(place);
    }

    /// The entries whose keys line up with the one at the cursor. The root takes every line that is left.
    fn block_map(&mut self, place: Place) {
        let indent = self.column();
        let map = self.open(Kind::Map, place.key);
        let mut misplaced_column = None;
        while self.next_token() && (map == 0 || self.column() >= indent) {
            let (column, start) = (self.column(), self.at);
            let Some(key) = self.key(false) else {
                self.nodes[map].broken = true;
                self.not_an_entry();
                continue;
            };
            if column != indent && misplaced_column.replace(column) != Some(column) {
                self.misaligned(key, start, indent, "field");
            }
            let entry = self.nodes.len();
            self.block_value(Place { key, parent: column, in_flow: false }, true);
            self.nodes[entry].broken |= column != indent;
        }
        self.close(map, None);
    }

    fn block_list(&mut self, place: Place) {
        let indent = self.column();
        let list = self.open(Kind::List, place.key);
        let mut aligned = true;
        while self.next_token()
            && self.at_item()
            && self.column() >= place.parent + usize::from(place.key.is_empty())
        {
            let column = self.column();
            if column != indent && std::mem::take(&mut aligned) {
                self.misaligned(Span::new(self.at, self.at + 1), self.at, indent, "item");
            }
            self.at += 1;
            self.block_value(Place { key: Span::default(), parent: column, in_flow: false }, false);
        }
        self.close(list, None);
    }

    /// The value after a `key:` or a `-`.
    fn block_value(&mut self, place: Place, after_key: bool) {
        self.skip_tag_of_lines();
        let (start, line) = (self.at, self.line);
        let present = self.next_token();
        let same_line = self.line == line;
        let list_may_start = after_key && self.column() == place.parent && self.at_item();
        if !present || !(same_line || self.column() > place.parent || list_may_start) {
            return self.leaf(Kind::Empty, place.key, Span::new(start, start));
        }
        if self.depth < DEEPEST && !(same_line && after_key) {
            if self.at_item() {
                return self.block_list(place);
            } else if self.key_end(self.at, false).is_some() {
                return self.block_map(place);
            }
        }
        if matches!(self.peek(), Some(b'|' | b'>')) {
            let block = block::scan_body(self.text, self.at, place.parent, &mut self.diagnostics);
            (self.at, self.line) = (block.end, block.end);
            return self.leaf(Kind::Block, place.key, block.content);
        }
        let value = self.nodes.len();
        self.inline_value(place);
        let line = self.line;
        let ended_midline = self.nodes[value].span.end as usize > line;
        if self.next_token() && self.line == line && ended_midline {
            self.nodes[value].broken = true;
            self.skip_line("expected the end of the line after this value");
        }
    }

    fn inline_value(&mut self, place: Place) {
        self.skip_tags();
        match self.peek() {
            Some(b'{' | b'[') if self.depth >= DEEPEST => {
                self.leaf(Kind::Empty, place.key, Span::new(self.at, self.at));
                self.break_last();
                self.skip_line(&format!("values may not nest deeper than {DEEPEST} levels"));
            }
            Some(b'{') => self.flow(place, Kind::Map, b'}'),
            Some(b'[') => self.flow(place, Kind::List, b']'),
            Some(b'\'' | b'"') => self.quoted(place),
            _ => self.plain(place),
        }
    }

    fn blanks_end(&self, start: usize) -> usize {
        start + self.bytes[start..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count()
    }

    /// Skips white space and comments, and says whether the document has more.
    fn next_token(&mut self) -> bool {
        while let Some(byte) = self.peek() {
            match byte {
                b' ' | b'\t' => self.at += 1,
                b'\n' | b'\r' => {
                    self.at += 1;
                    self.line = self.at;
                }
                b'#' => self.at = line_end(self.text, self.at),
                _ => return self.at > self.line || !is_marker(&self.bytes[self.at..], CLOSING),
            }
        }
        false
    }

    fn move_to(&mut self, offset: usize) {
        if let Some(found) =
            self.bytes[self.at..offset].iter().rposition(|byte| matches!(byte, b'\n' | b'\r'))
        {
            self.line = self.at + found + 1;
        }
        self.at = offset;
    }

    fn peek(&self) -> Option<u8> {
        self.bytes.get(self.at).copied()
    }

    fn column(&self) -> usize {
        self.at - self.line
    }

    fn at_item(&self) -> bool {
        self.peek() == Some(b'-') && starts_blank(&self.bytes[self.at + 1..])
    }

    fn leaf(&mut self, kind: Kind, key: Span, span: Span) {
        self.nodes.push(NodeData {
            kind,
            broken: false,
            is_word: false,
            key,
            span,
            end: self.nodes.len() as u32 + 1,
        });
    }

    fn break_last(&mut self) {
        let last = self.nodes.len() - 1;
        self.nodes[last].broken = true;
    }

    fn open(&mut self, kind: Kind, key: Span) -> usize {
        self.depth += 1;
        self.leaf(kind, key, Span::new(self.at, self.at));
        self.nodes.len() - 1
    }

    /// Without an `end`, the node ends with its last child.
    fn close(&mut self, node: usize, end: Option<usize>) {
        self.depth -= 1;
        let last_child_end = || self.nodes[node..].iter().map(|node| node.span.end).max().unwrap_or_default();
        self.nodes[node].span.end = end.map_or_else(last_child_end, |end| end as u32);
        self.nodes[node].end = self.nodes.len() as u32;
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(&codes::YAML, span, message)
    }

    fn rest_of_line(&mut self) -> Span {
        let start = self.at;
        self.at = line_end(self.text, start);
        Span::new(start, self.at)
    }

    fn skip_line(&mut self, message: &str) {
        let span = self.rest_of_line();
        self.diagnostics.push(self.error(span, message));
    }

    fn misaligned(&mut self, span: Span, start: usize, indent: usize, what: &str) {
        let message = format!("this {what} must be indented like the one before it, by {indent}");
        let fix = TextEdit::replace(Span::new(self.line, start), " ".repeat(indent));
        self.diagnostics.push(self.error(span, message).possible_fix("Align it", fix));
    }

    /// Reports a line that has no key, and skips it with the lines that belong to it.
    fn not_an_entry(&mut self) {
        let (column, is_item) = (self.column(), self.at_item());
        let span = self.rest_of_line();
        if self.text[span].starts_with(';') {
            let fix = TextEdit::replace(Span { start: span.start, end: span.start + 1 }, "#");
            let found = self.error(span, "outside the body and the IR, a comment starts with `#`");
            return self.diagnostics.push(found.fix("Change to a `#` comment", fix));
        }
        self.expected_entry(span);
        while self.next_token()
            && (self.column() > column
                || (self.column() == column
                    && (self.at_item() || (!is_item && self.key_end(self.at, false).is_none()))))
        {
            self.rest_of_line();
        }
    }

    fn expected_entry(&mut self, span: Span) {
        let written = &self.text[span];
        let word = written.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'-').count();
        self.diagnostics.push(if word > 0 && written[word..].starts_with(':') {
            let fix = TextEdit::insert(span.start + word as u32 + 1, " ");
            self.error(span, "expected a space after the `:`").fix("Add a space", fix)
        } else {
            self.error(span, "expected `key: value`")
        });
    }
}

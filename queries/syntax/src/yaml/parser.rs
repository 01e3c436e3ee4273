//! Reads a document's maps, lists and scalars, and carries on after an error.

use super::{Kind, NodeData, block};
use crate::lines::{line_end, line_start, starts_blank};
use crate::stream::{CLOSING, OPENING, first_content, is_marker};
use crate::{Diagnostic, Span, TextEdit, codes};

/// No field nests deeper than five.
const DEEPEST: usize = 32;

static IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        byte += 1;
    }
    table
};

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

    /// A `{ ... }` or a `[ ... ]`.
    fn flow(&mut self, place: Place, kind: Kind, closer: u8) {
        let node = self.open(kind, place.key);
        if kind == Kind::Map
            && let Some(end) = self.map_of_words()
        {
            self.at = end;
            return self.close(node, Some(end));
        }
        self.nodes.truncate(node + 1);
        let inner = Place { key: Span::default(), parent: place.parent, in_flow: true };
        self.at += 1;
        let mut last_end = self.at;
        let mut separated = true;
        loop {
            let line = self.line;
            let present = self.next_token();
            if present && self.peek() == Some(closer) {
                self.at += 1;
                return self.close(node, Some(self.at));
            }
            let at_other_closer = matches!(self.peek(), Some(b'}' | b']'));
            if !present
                || at_other_closer
                || (self.starts_line(line, last_end) && self.leaves_flow(place.parent))
            {
                break;
            } else if self.peek() == Some(b',') {
                self.at += 1;
                (last_end, separated) = (self.at, true);
                continue;
            }
            if !std::mem::take(&mut separated) && !self.nodes[self.nodes.len() - 1].broken {
                let found = self.error(Span::new(self.at, self.at), "expected `,` before this");
                self.diagnostics.push(found.possible_fix("Add `,`", TextEdit::insert(last_end as u32, ",")));
            }
            let child = self.nodes.len();
            if kind == Kind::List {
                self.inline_value(inner);
            } else if !self.flow_entry(inner) {
                self.nodes[node].broken = true;
            }
            last_end = self.nodes[child].span.end as usize;
        }
        let opener = self.nodes[node].span.start as usize;
        if !self.diagnostics.last().is_some_and(|inner| inner.span.start as usize > opener) {
            let closer = char::from(closer);
            let message = format!("this `{}` has no closing `{closer}`", char::from(self.bytes[opener]));
            let fix = TextEdit::insert(last_end as u32, format!(" {closer}"));
            let found = self.error(Span::new(opener, opener + 1), message);
            self.diagnostics.push(found.possible_fix(format!("Add `{closer}`"), fix));
        }
        if !place.in_flow && matches!(self.peek(), Some(b'}' | b']')) {
            self.at += 1;
        }
        self.nodes[node].broken = true;
        self.close(node, Some(last_end));
    }

    /// A short cut for `{ id: 0, class: gpr }` as llc prints it, which makes up a third of many files. Gives its end.
    fn map_of_words(&mut self) -> Option<usize> {
        let bytes = self.bytes;
        let word = |start: usize| {
            let is_part = |byte: &&u8| IN_WORD[usize::from(**byte)];
            let length = bytes.get(start..)?.iter().take_while(is_part).count();
            (length > 0 && bytes[start] != b'-').then_some(Span::new(start, start + length))
        };
        let after =
            |at: u32, text: &[u8; 2]| bytes[at as usize..].starts_with(text).then_some(at as usize + 2);
        let mut at = after(self.at as u32, b"{ ")?;
        loop {
            let key = word(at)?;
            let start = after(key.end, b": ")?;
            let empty = after(start as u32, b"''").map(|end| Span::new(start, end));
            let value = empty.or_else(|| word(start))?;
            self.leaf(if empty.is_some() { Kind::Quoted } else { Kind::Plain }, key, value);
            self.nodes.last_mut()?.is_word = empty.is_none();
            match after(value.end, b", ") {
                Some(next) => at = next,
                None => return after(value.end, b" }"),
            }
        }
    }

    /// Adds one node, and says whether it had a key.
    fn flow_entry(&mut self, place: Place) -> bool {
        let Some(key) = self.key(true) else {
            let (node, errors) = (self.nodes.len(), self.diagnostics.len());
            self.inline_value(place);
            self.diagnostics.truncate(errors);
            self.nodes[node].broken = true;
            self.expected_entry(self.nodes[node].span);
            return false;
        };
        let (start, line) = (self.at, self.line);
        let present = self.next_token() && !matches!(self.peek(), Some(b',' | b'}' | b']'));
        if present && self.at_item() && self.column() > place.parent && self.depth < DEEPEST {
            self.list_in_flow(key, place);
        } else if present && (self.line == line || !self.leaves_flow(place.parent)) {
            self.inline_value(Place { key, ..place });
        } else {
            self.leaf(Kind::Empty, key, Span::new(start, start));
        }
        true
    }

    /// Items with dashes inside `{ ... }`, which YAML forbids and llc prints for `fwdArgRegs`.
    fn list_in_flow(&mut self, key: Span, place: Place) {
        let list = self.open(Kind::List, key);
        while self.next_token() && self.at_item() && self.column() > place.parent {
            self.at = self.blanks_end(self.at + 1);
            self.inline_value(place);
        }
        self.close(list, None);
    }

    fn starts_line(&self, previous_line: usize, previous_end: usize) -> bool {
        self.line != previous_line || self.line > previous_end
    }

    /// Whether the line at the cursor reads as what follows an unclosed bracket, and not as its inside.
    fn leaves_flow(&self, parent: usize) -> bool {
        if self.column() > parent {
            return self.at_item();
        }
        let line = self.text[self.at..line_end(self.text, self.at)].trim_end();
        let is_field = |(key, _)| block::is_function_key(key);
        let closes = line.matches(['}', ']']).count() > line.matches(['{', '[']).count();
        self.at_item() || (block::split_field(line).is_some_and(is_field) && !closes && !line.ends_with(','))
    }

    fn quoted(&mut self, place: Place) {
        let start = self.at;
        // A quote may span lines, but one that does and is followed by more text was never closed.
        let end = self.quote_end(start).filter(|&end| {
            let next = self.bytes.get(self.blanks_end(end));
            self.is_one_line(start, end)
                || matches!(next, None | Some(b',' | b'}' | b']' | b'#' | b'\n' | b'\r'))
        });
        if let Some(end) = end {
            self.move_to(end);
            return self.leaf(Kind::Quoted, place.key, Span::new(start, end));
        }
        self.at = self.plain_end(start + 1, place.in_flow);
        self.diagnostics.push(self.error(Span::new(start, self.at), "this quote is never closed"));
        self.leaf(Kind::Plain, place.key, Span::new(start + 1, self.at));
        self.break_last();
    }

    fn plain(&mut self, place: Place) {
        let start = self.at;
        let mut end = self.plain_end(start, place.in_flow).max(self.text.ceil_char_boundary(start + 1));
        if place.in_flow
            && self.at_colon(end, true)
            && let Some(gap) = self.text[start..end].rfind(' ')
        {
            // The last word is the next key, which lacks its comma.
            end = start + self.text[start..start + gap].trim_end().len();
        } else {
            while let Some(continuation) = self.continuation(end, place) {
                end = self.plain_end(continuation, place.in_flow);
            }
        }
        self.move_to(end);
        let span = Span::new(start, end);
        self.leaf(Kind::Plain, place.key, span);
        if let Some(first @ (b'%' | b'@' | b'`' | b'!' | b'&' | b'*' | b'|' | b'>' | b',' | b']' | b'}')) =
            self.bytes.get(start)
        {
            let message = format!("a value that starts with `{}` must be in quotes", char::from(*first));
            let quoted = format!("'{}'", self.text[span].replace('\'', "''"));
            self.diagnostics
                .push(self.error(span, message).fix("Add quotes", TextEdit::replace(span, quoted)));
            self.break_last();
        }
    }

    /// Where the plain scalar that ends its line at `end` goes on.
    fn continuation(&mut self, end: usize, place: Place) -> Option<usize> {
        let mut at = self.blanks_end(end);
        let mut line = None;
        while let Some(&byte @ (b' ' | b'\t' | b'\n' | b'\r')) = self.bytes.get(at) {
            if byte == b'\t' && line.is_some_and(|line| at - line <= place.parent) {
                let tab = Span::new(at, at + 1);
                let found =
                    self.error(tab, "llc does not accept a tab as indentation after an unquoted value");
                self.diagnostics.push(found.possible_fix("Change to a space", TextEdit::replace(tab, " ")));
                return None;
            }
            at += 1;
            line = if matches!(byte, b'\n' | b'\r') { Some(at) } else { line };
        }
        let continues = at - line? > place.parent
            && (!matches!(self.bytes.get(at)?, b'#' | b'-' | b';')
                || matches!(self.bytes[at..], [b'-', b'0'..=b'9', ..]))
            && self.plain_end(at, place.in_flow) > at
            && self.key_end(at, place.in_flow).is_none();
        continues.then_some(at)
    }

    /// Skips `!tag` and `&anchor`, which mean nothing to llc, if a value follows them.
    fn skip_tags(&mut self) {
        while matches!(self.peek(), Some(b'!' | b'&')) {
            let is_part =
                |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'!' | b'&' | b'-' | b'_');
            let end = self.at + self.bytes[self.at..].iter().take_while(is_part).count();
            let next = self.blanks_end(end);
            if next == end
                || matches!(self.bytes.get(next), None | Some(b',' | b'}' | b']' | b'#' | b'\n' | b'\r'))
            {
                return;
            }
            self.at = next;
        }
    }

    /// Skips an `&anchor` or a `!!tag` that ends its line, and so belongs to the lines below.
    fn skip_tag_of_lines(&mut self) {
        let start = self.blanks_end(self.at);
        if let [b'&', ..] | [b'!', b'!', ..] = self.bytes[start..] {
            let end = line_end(self.text, start);
            if self.text[start + 1..end].trim_end().bytes().all(|it| it.is_ascii_alphanumeric() || it == b'!')
            {
                self.at = end;
            }
        }
    }

    /// Reads `key:` if it is at the cursor.
    fn key(&mut self, in_flow: bool) -> Option<Span> {
        let end = self.key_end(self.at, in_flow)?;
        let quote = usize::from(matches!(self.peek(), Some(b'\'' | b'"')));
        let key = Span::new(self.at + quote, end - quote);
        self.at = self.blanks_end(end) + 1;
        Some(key)
    }

    fn key_end(&self, start: usize, in_flow: bool) -> Option<usize> {
        match self.bytes.get(start)? {
            b'\'' | b'"' => {
                let end = self.quote_end(start).filter(|&end| self.is_one_line(start, end))?;
                (self.bytes.get(self.blanks_end(end)) == Some(&b':')).then_some(end)
            }
            b'{' | b'[' | b';' => None,
            b'-' if starts_blank(&self.bytes[start + 1..]) => None,
            _ => {
                let end = self.plain_end(start, in_flow);
                (end > start && self.at_colon(self.blanks_end(end), in_flow)).then_some(end)
            }
        }
    }

    fn at_colon(&self, at: usize, in_flow: bool) -> bool {
        self.bytes.get(at) == Some(&b':')
            && (starts_blank(&self.bytes[at + 1..]) || (in_flow && is_flow_punctuation(self.bytes[at + 1])))
    }

    /// The end of the plain scalar at `start`, within its line.
    fn plain_end(&self, start: usize, in_flow: bool) -> usize {
        let mut end = start;
        for (at, &byte) in (start..).zip(&self.bytes[start..]) {
            match byte {
                b'a'..=b'z' => end = at + 1,
                b' ' | b'\t' => {}
                b'\n' | b'\r' => break,
                b'#' if end < at => break,
                b':' if self.at_colon(at, in_flow) => break,
                _ if in_flow && is_flow_punctuation(byte) => break,
                _ => end = at + 1,
            }
        }
        end
    }

    fn quote_end(&self, start: usize) -> Option<usize> {
        let quote = self.bytes[start];
        let mut at = start + 1;
        loop {
            at += memchr::memchr2(quote, b'\\', self.bytes.get(at..)?)?;
            match (self.bytes[at], quote) {
                (b'\\', b'"') => at += 2,
                (b'\\', _) => at += 1,
                (_, b'\'') if self.bytes.get(at + 1) == Some(&b'\'') => at += 2,
                _ => return Some(at + 1),
            }
        }
    }

    fn is_one_line(&self, start: usize, end: usize) -> bool {
        line_end(&self.text[..end], start) == end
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

fn is_flow_punctuation(byte: u8) -> bool {
    matches!(byte, b',' | b'[' | b']' | b'{' | b'}')
}

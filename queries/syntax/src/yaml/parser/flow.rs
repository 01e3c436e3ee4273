//! Maps and lists in brackets.

use super::{DEEPEST, Parser, Place};
use crate::lines::line_end;
use crate::yaml::{Kind, block};
use crate::{Span, TextEdit};

static IN_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0u8);
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
        byte += 1;
    }
    table
};

impl Parser<'_> {
    /// A `{ ... }` or a `[ ... ]`.
    pub(super) fn flow(&mut self, place: Place, kind: Kind, closer: u8) {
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
}

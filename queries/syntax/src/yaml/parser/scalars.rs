//! Where keys and scalars end.

use super::{Parser, Place};
use crate::lines::{line_end, starts_blank};
use crate::yaml::Kind;
use crate::{Span, TextEdit};

impl Parser<'_> {
    pub(super) fn quoted(&mut self, place: Place) {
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

    pub(super) fn plain(&mut self, place: Place) {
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
    pub(super) fn skip_tags(&mut self) {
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
    pub(super) fn skip_tag_of_lines(&mut self) {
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
    pub(super) fn key(&mut self, in_flow: bool) -> Option<Span> {
        let end = self.key_end(self.at, in_flow)?;
        let quote = usize::from(matches!(self.peek(), Some(b'\'' | b'"')));
        let key = Span::new(self.at + quote, end - quote);
        self.at = self.blanks_end(end) + 1;
        Some(key)
    }

    pub(super) fn key_end(&self, start: usize, in_flow: bool) -> Option<usize> {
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
}

fn is_flow_punctuation(byte: u8) -> bool {
    matches!(byte, b',' | b'[' | b']' | b'{' | b'}')
}

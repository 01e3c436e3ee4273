//! Where in an instruction a cursor is. This reads the line alone, since it is seldom whole while one types.

use mir_machine::Function;
use mir_syntax::Span;
use mir_syntax::body::{InstructionFlags, RegisterFlags};
use mir_syntax::lines::{line_end, line_start};
use mir_target::InstrDesc;

pub(crate) struct Cursor<'f> {
    pub function: &'f Function,
    pub offset: u32,
    pub line: Span,
    pub zone: Zone,
    /// Wherever on the line it is.
    pub desc: Option<InstrDesc>,
    /// How many registers stand before the `=`.
    pub definitions: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zone {
    /// Before the `=`, in the operand of this position.
    Definition(usize),
    /// Where the opcode is or would be.
    Opcode,
    /// Definitions count.
    Operand(usize),
    /// After the `::`.
    Memory,
    /// Or a string.
    Comment,
}

impl<'f> Cursor<'f> {
    /// `None` outside the body.
    pub fn new(function: &'f Function, offset: u32) -> Option<Cursor<'f>> {
        let text = &*function.text;
        let line = Span::new(line_start(text, offset as usize), line_end(text, offset as usize));
        is_in_body(function, line).then_some(())?;
        let mut cursor = Cursor { function, offset, line, zone: Zone::Opcode, desc: None, definitions: 0 };
        cursor.scan();
        Some(cursor)
    }

    /// The line up to the cursor.
    pub fn before(&self) -> &'f str {
        &self.function.text[Span { end: self.offset, ..self.line }]
    }

    fn scan(&mut self) {
        let (line, cursor) = (&self.function.text[self.line], (self.offset - self.line.start) as usize);
        let (mut zone, mut depth, mut at) = (Zone::Opcode, 0usize, 0);
        while let Some(first) = line[at..].chars().next() {
            let rest = &line[at..];
            let skipped = comment_length(rest);
            let length = skipped.unwrap_or_else(|| word_length(rest).max(first.len_utf8()));
            let word = &rest[..length];
            let mut inside = skipped.map(|_| Zone::Comment);
            let starts_word = line[..at].ends_with([' ', '\t', '=']) || at == 0;
            match (first, zone) {
                ('(' | '<', _) => depth += 1,
                (')' | '>', _) => depth = depth.saturating_sub(1),
                _ if depth > 0 => {}
                (':', Zone::Operand(_)) if rest.starts_with("::") => zone = Zone::Memory,
                (',', Zone::Definition(position)) => zone = Zone::Definition(position + 1),
                (',', Zone::Operand(position)) => zone = Zone::Operand(position + 1),
                ('=', Zone::Definition(position)) => (zone, self.definitions) = (Zone::Opcode, position + 1),
                ('%' | '$', Zone::Opcode) if self.definitions == 0 => zone = Zone::Definition(0),
                (_, Zone::Opcode) if starts_word && first.is_ascii_alphabetic() && !is_flag(word) => {
                    let subtarget = self.function.subtarget;
                    self.desc = subtarget.opcode(word).map(|opcode| subtarget.desc(opcode));
                    (zone, inside) = (Zone::Operand(self.definitions), Some(Zone::Opcode));
                }
                _ => {}
            }
            if at < cursor {
                self.zone = inside.filter(|_| cursor <= at + length).unwrap_or(zone);
            }
            at += length;
        }
    }
}

/// A line of blanks after the body's last instruction belongs to it too.
fn is_in_body(function: &Function, line: Span) -> bool {
    let Some(body) = function.root().get("body") else { return false };
    let (text, key) = (&*function.text, body.key_span());
    let end = function.fields.body().map_or(key.end, |body| body.end);
    let is_indented = text[line].starts_with([' ', '\t']);
    let trails = is_indented
        && text
            .get(end as usize..line.start as usize)
            .is_some_and(|it| it.trim_start_matches([':', '|', ' ']).trim().is_empty());
    line.start > key.end && (line.start < end || trails)
}

fn comment_length(rest: &str) -> Option<usize> {
    let close = match rest.as_bytes() {
        [b';', ..] => return Some(rest.len()),
        [b'/', b'*', ..] => "*/",
        [b'"' | b'`', ..] => &rest[..1],
        _ => return None,
    };
    Some(rest[1..].find(close).map_or(rest.len(), |found| 1 + found + close.len()))
}

pub(crate) fn is_in_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_-.$%@!".contains(letter)
}

pub(crate) fn word_length(text: &str) -> usize {
    text.find(|letter| !is_in_word(letter)).unwrap_or(text.len())
}

fn is_flag(word: &str) -> bool {
    InstructionFlags::KEYWORDS.iter().any(|(_, keyword)| *keyword == word)
        || RegisterFlags::KEYWORDS.iter().any(|(_, keyword)| *keyword == word)
}

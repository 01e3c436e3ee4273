//! The tokens of a body.

use memchr::{memchr2, memchr3, memmem};

use super::{ReferenceKind, RegisterFlags};
use crate::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// An identifier or a keyword.
    Word,
    Integer,
    Hex,
    Float,
    VirtualRegister,
    PhysicalRegister,
    Label,
    Reference(ReferenceKind),
    ExternalSymbol,
    McSymbol,
    /// `!range`, `!DIExpression` and the like.
    MetadataKeyword,
    String,
    /// What only a dump has: `<regmask ...>`, `<badref>`, `[sideeffect]`, `!"name"` and the like.
    Aside,
    Punctuation(u8),
    DoubleColon,
    Newline,
    End,
    Bad(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fault {
    Character,
    UnclosedComment,
    UnclosedQuote,
    UnclosedSymbol,
    BlockNumber,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub span: Span,
    /// The digits of a numbered reference.
    pub number: Span,
    /// A reference's name, without sigil or quotes.
    pub name: Span,
    /// Empty unless it is a [`Kind::Word`].
    pub word: &'a str,
    /// What a word means before a register. The parser asks this of most words more than once.
    pub register_flag: Option<RegisterFlags>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    File,
    Dump,
}

pub(super) struct Lexer<'a> {
    pub dialect: Dialect,
    text: &'a str,
    /// The document up to the end of the body.
    bytes: &'a [u8],
    position: usize,
    /// Spares a search to the end of the body for each further `/*`.
    pub no_comment_closes: bool,
    /// The first of each; see [`crate::releases::Form`].
    pub blank_after_comment: Option<Span>,
    pub quoted_block_name: Option<Span>,
}

const IN_WORD: u8 = 1;
const IN_REGISTER: u8 = 2;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        if byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'$') {
            classes[byte as usize] = IN_WORD | IN_REGISTER;
        }
        byte += 1;
    }
    classes[b'.' as usize] = IN_WORD;
    classes
};

/// What follows the prefix of a `%` reference.
enum Shape {
    Number,
    NumberAndName,
    NumberOrName,
    Name,
}

const PERCENT_REFERENCES: [(&str, ReferenceKind, Shape); 7] = [
    ("%subreg.", ReferenceKind::SubregisterIndex, Shape::Name),
    ("%stack.", ReferenceKind::Stack, Shape::NumberAndName),
    ("%ir.", ReferenceKind::IrValue, Shape::NumberOrName),
    ("%ir-block.", ReferenceKind::IrBlock, Shape::NumberOrName),
    ("%fixed-stack.", ReferenceKind::FixedStack, Shape::Number),
    ("%const.", ReferenceKind::Constant, Shape::Number),
    ("%jump-table.", ReferenceKind::JumpTable, Shape::Number),
];

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, span: Span, dialect: Dialect) -> Self {
        let bytes = &text.as_bytes()[..span.end as usize];
        Lexer {
            dialect,
            text,
            bytes,
            position: span.start as usize,
            no_comment_closes: false,
            blank_after_comment: None,
            quoted_block_name: None,
        }
    }

    /// Overwrites `token` with the next one.
    #[inline(never)]
    pub fn advance(&mut self, token: &mut Token<'a>) {
        self.skip_blanks();
        if matches!(self.peek(0), b';' | b'/') { self.after_comment(token) } else { self.take(token) }
    }

    #[inline(never)]
    fn after_comment(&mut self, token: &mut Token<'a>) {
        if self.peek(0) == b';' {
            self.skip_line_comment();
        } else if self.peek(1) == b'*' {
            self.skip_block_comment();
        }
        self.take(token);
    }

    /// Most tokens are read here without a call, which would make each of them save registers.
    #[inline(always)]
    fn take(&mut self, token: &mut Token<'a>) {
        let start = self.position;
        (token.number, token.name, token.word, token.register_flag) = Default::default();
        token.kind = match self.bytes.get(start) {
            Some(&first @ (b',' | b'=' | b'(' | b')')) => self.single(Kind::Punctuation(first)),
            Some(b':') if self.peek(1) != b':' => self.single(Kind::Punctuation(b':')),
            Some(b'\n' | b'\r') => self.single(Kind::Newline),
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => return self.word(token),
            Some(b'$') => {
                self.position += 1;
                token.name = self.run(IN_REGISTER);
                Kind::PhysicalRegister
            }
            Some(b'%') if self.peek(1).is_ascii_digit() => {
                self.position += 1;
                token.number = self.digits();
                Kind::VirtualRegister
            }
            _ => return self.take_other(token),
        };
        token.span = Span::new(start, self.position);
    }

    #[inline(never)]
    fn word(&mut self, token: &mut Token<'a>) {
        if self.peek(0) == b'b' && self.peek(1) == b'b' && self.peek(2) == b'.' {
            return self.take_other(token);
        }
        (token.kind, token.span) = (Kind::Word, self.run(IN_WORD));
        token.word = &self.text[token.span];
        token.register_flag = match token.word {
            "implicit-def" => Some(RegisterFlags::IMPLICIT | RegisterFlags::DEF),
            word => RegisterFlags::of_keyword(word),
        };
    }

    #[inline(never)]
    fn take_other(&mut self, token: &mut Token<'a>) {
        let start = self.position;
        token.kind = self.other_kind(token);
        token.span = Span::new(start, self.position);
    }

    fn single(&mut self, kind: Kind) -> Kind {
        self.position += 1;
        kind
    }

    fn other_kind(&mut self, token: &mut Token<'a>) -> Kind {
        let Some(&first) = self.bytes.get(self.position) else { return Kind::End };
        match first {
            b'b' if self.eat("bb.") => self.block(Kind::Label, token),
            b'%' => self.percent(token),
            b'0'..=b'9' => self.numeral(),
            b'-' if self.peek(1).is_ascii_digit() => self.numeral(),
            b':' if self.eat("::") => Kind::DoubleColon,
            b'<' if self.eat("<mcsymbol ") => match self.name(Kind::McSymbol, token) {
                Kind::McSymbol if !self.eat(">") => Kind::Bad(Fault::UnclosedSymbol),
                kind => kind,
            },
            b'<' | b'[' | b'!' if self.aside() => Kind::Aside,
            b'.' | b'{' | b'}' | b'+' | b'-' | b'<' | b'>' => self.single(Kind::Punctuation(first)),
            b'@' => {
                self.position += 1;
                self.number_or_name(Kind::Reference(ReferenceKind::Global), token)
            }
            b'&' => {
                self.position += 1;
                self.name(Kind::ExternalSymbol, token)
            }
            b'!' => self.exclamation(token),
            b'"' => self.quoted(Kind::String, token),
            b'`' => self.quoted(Kind::Reference(ReferenceKind::IrConstant), token),
            b'/' if self.no_comment_closes && self.peek(1) == b'*' => {
                self.position = self.line_end();
                Kind::Bad(Fault::UnclosedComment)
            }
            _ => {
                self.position += 1;
                self.take_while(|byte| byte & 0xc0 == 0x80);
                Kind::Bad(Fault::Character)
            }
        }
    }

    fn percent(&mut self, token: &mut Token<'a>) -> Kind {
        let start = self.position;
        if self.eat("%bb.") {
            return self.block(Kind::Reference(ReferenceKind::Block), token);
        }
        if let Some((_, kind, shape)) = PERCENT_REFERENCES.iter().find(|(prefix, ..)| self.eat(prefix)) {
            let kind = Kind::Reference(*kind);
            match shape {
                Shape::Name => return self.name(kind, token),
                Shape::NumberOrName => return self.number_or_name(kind, token),
                // llc takes `%stack.x` for a subregister of a register named `stack`.
                _ if !self.peek(0).is_ascii_digit() => self.position = start,
                Shape::NumberAndName => return self.block(kind, token),
                Shape::Number => {
                    token.number = self.digits();
                    return kind;
                }
            }
        }
        self.position += 1;
        token.name = self.run(IN_REGISTER);
        if token.name.is_empty() { Kind::Bad(Fault::Character) } else { Kind::VirtualRegister }
    }

    /// A number and an optional `.name`, as blocks and stack objects have them.
    fn block(&mut self, kind: Kind, token: &mut Token<'a>) -> Kind {
        token.number = self.digits();
        if token.number.is_empty() {
            self.run(IN_WORD);
            return Kind::Bad(Fault::BlockNumber);
        }
        if !self.eat(".") {
            return kind;
        }
        if self.peek(0) == b'"' && kind != Kind::Reference(ReferenceKind::Stack) {
            self.quoted_block_name.get_or_insert(Span::new(self.position, self.position + 1));
            return self.quoted(kind, token);
        }
        token.name = self.run(IN_WORD);
        kind
    }

    fn exclamation(&mut self, token: &mut Token<'a>) -> Kind {
        self.position += 1;
        token.number = self.digits();
        if !token.number.is_empty() {
            Kind::Reference(ReferenceKind::Metadata)
        } else if self.run(IN_WORD).is_empty() {
            Kind::Punctuation(b'!')
        } else {
            Kind::MetadataKeyword
        }
    }

    fn numeral(&mut self) -> Kind {
        if self.peek(0) == b'0' && matches!(self.peek(1), b'x' | b'X') {
            let is_float = matches!(self.peek(2), b'H' | b'K' | b'L' | b'M' | b'R');
            let prefix = 2 + usize::from(is_float);
            if self.peek(prefix).is_ascii_hexdigit() {
                self.position += prefix;
                self.take_while(|byte| byte.is_ascii_hexdigit());
                return if is_float { Kind::Float } else { Kind::Hex };
            }
        }
        self.position += 1;
        self.digits();
        if !self.eat(".") {
            return Kind::Integer;
        }
        self.digits();
        let prefix = 1 + usize::from(matches!(self.peek(1), b'+' | b'-'));
        if matches!(self.peek(0), b'e' | b'E') && self.peek(prefix).is_ascii_digit() {
            self.position += prefix;
            self.digits();
        }
        Kind::Float
    }

    fn number_or_name(&mut self, kind: Kind, token: &mut Token<'a>) -> Kind {
        token.number = self.digits();
        if token.number.is_empty() { self.name(kind, token) } else { kind }
    }

    fn name(&mut self, kind: Kind, token: &mut Token<'a>) -> Kind {
        if self.peek(0) == b'"' {
            return self.quoted(kind, token);
        }
        token.name = self.run(IN_WORD);
        if token.name.is_empty() {
            self.aside();
        }
        kind
    }

    /// Takes a [`Kind::Aside`] if one starts here.
    fn aside(&mut self) -> bool {
        if self.dialect == Dialect::File {
            return false;
        }
        let (opener, closer) = match &self.bytes[self.position..] {
            [b'[', ..] => (1, b']'),
            [b'!', b'"', ..] => (2, b'"'),
            [b'<', b'0', b'x', ..] => (1, b'>'),
            // The others are vector types.
            [b'<', b'a'..=b'u', ..] => (1, b'>'),
            _ => return false,
        };
        self.position += opener;
        self.take_while(|byte| byte != closer && byte != b'\n' && byte != b'\r');
        self.position += usize::from(self.peek(0) == closer);
        true
    }

    fn quoted(&mut self, kind: Kind, token: &mut Token<'a>) -> Kind {
        let quote = self.peek(0);
        self.position += 1;
        let (start, rest) = (self.position, &self.bytes[self.position..]);
        self.position += memchr3(quote, b'\n', b'\r', rest).unwrap_or(rest.len());
        token.name = Span::new(start, self.position);
        if self.peek(0) != quote {
            return Kind::Bad(Fault::UnclosedQuote);
        }
        self.position += 1;
        kind
    }

    /// A dump opens a bundle after the comment that spells out the debug location.
    fn skip_line_comment(&mut self) {
        let comment = &self.bytes[self.position..self.line_end()];
        self.position += match self.dialect {
            Dialect::Dump => comment.trim_ascii_end().strip_suffix(b"{").unwrap_or(comment).len(),
            Dialect::File => comment.len(),
        };
    }

    fn skip_block_comment(&mut self) {
        if self.no_comment_closes {
            return;
        }
        match memmem::find(&self.bytes[self.position + 1..], b"*/") {
            Some(length) => {
                self.position += length + 3;
                if matches!(self.peek(0), b' ' | b'\t') {
                    self.blank_after_comment.get_or_insert(Span::new(self.position, self.position + 1));
                }
                self.skip_blanks();
            }
            None => self.no_comment_closes = true,
        }
    }

    fn line_end(&self) -> usize {
        memchr2(b'\n', b'\r', &self.bytes[self.position..])
            .map_or(self.bytes.len(), |length| self.position + length)
    }

    fn skip_blanks(&mut self) {
        self.take_while(|byte| byte == b' ' || byte == b'\t');
    }

    fn digits(&mut self) -> Span {
        self.take_while(|byte| byte.is_ascii_digit())
    }

    #[inline(always)]
    fn run(&mut self, class: u8) -> Span {
        self.take_while(|byte| CLASSES[byte as usize] & class != 0)
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> Span {
        let (start, mut end) = (self.position, self.position);
        while self.bytes.get(end).is_some_and(|&byte| wanted(byte)) {
            end += 1;
        }
        self.position = end;
        Span::new(start, end)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.bytes[self.position..].starts_with(prefix.as_bytes());
        self.position += if found { prefix.len() } else { 0 };
        found
    }

    fn peek(&self, ahead: usize) -> u8 {
        self.bytes.get(self.position + ahead).copied().unwrap_or(0)
    }
}

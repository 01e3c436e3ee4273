//! The tokens of LLVM IR, as coarse as the index needs them.

use std::borrow::Cow;

use crate::Span;
use crate::lines::line_end;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token {
    /// A keyword, a type or a number.
    Word,
    String,
    /// A word or a string before a `:`, which the span leaves out.
    Label,
    /// A name after one of `@ % ! $ # ^`.
    Name(u8),
    Punctuation(u8),
    End,
}

#[derive(Clone)]
pub(super) struct Lexer<'a> {
    /// Cut off at the end of what is to be read.
    pub(super) text: &'a str,
    pub(super) token: Token,
    pub(super) span: Span,
    pub(super) previous_end: u32,
    /// The first bracket or quote that was never closed.
    pub(super) unclosed: Option<Span>,
    at: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(text: &'a str, span: Span) -> Lexer<'a> {
        let mut lexer = Lexer {
            text: &text[..span.end as usize],
            token: Token::End,
            span: Span::at(span.start),
            previous_end: span.start,
            unclosed: None,
            at: span.start as usize,
        };
        lexer.advance();
        lexer
    }

    pub(super) fn written(&self) -> &'a str {
        &self.text[self.span]
    }

    /// The token's text if it is a word, else nothing.
    pub(super) fn word(&self) -> &'a str {
        if self.token == Token::Word { self.written() } else { "" }
    }

    pub(super) fn at(&self, punctuation: u8) -> bool {
        self.token == Token::Punctuation(punctuation)
    }

    pub(super) fn is_followed_by(&self, byte: u8) -> bool {
        self.text.as_bytes()[self.at..].iter().find(|byte| !byte.is_ascii_whitespace()) == Some(&byte)
    }

    /// Moves to the next token and returns the span of the one it leaves.
    pub(super) fn advance(&mut self) -> Span {
        let left = self.span;
        self.previous_end = left.end;
        self.skip_trivia();
        let (bytes, start) = (self.text.as_bytes(), self.at);
        self.token = match bytes.get(start) {
            None => Token::End,
            Some(b'"') => self.name(start, Token::String),
            Some(&byte) if is_word_byte(byte) && byte != b'$' => self.name(start, Token::Word),
            Some(&sigil @ (b'@' | b'%' | b'!' | b'$' | b'#' | b'^')) => {
                self.name(start + 1, Token::Name(sigil))
            }
            Some(&byte) => {
                self.at = self.text.ceil_char_boundary(start + 1);
                Token::Punctuation(byte)
            }
        };
        self.span = Span::new(start, self.at);
        if matches!(self.token, Token::Word | Token::String | Token::Name(b'$'))
            && bytes.get(self.at) == Some(&b':')
        {
            self.token = Token::Label;
            self.at += 1;
        }
        left
    }

    /// Skips the token, and if it is an opening bracket, all up to its partner. Returns what was skipped.
    pub(super) fn skip_tree(&mut self) -> Span {
        let (open, close) = match self.token {
            Token::Punctuation(b'(') => (b'(', b')'),
            Token::Punctuation(b'{') => (b'{', b'}'),
            Token::Punctuation(b'[') => (b'[', b']'),
            Token::Punctuation(b'<') => (b'<', b'>'),
            _ => return self.advance(),
        };
        if self.unclosed.is_none() {
            match self.partner(open, close) {
                Some(end) => self.at = end,
                None => self.unclosed = Some(self.span),
            }
        }
        self.span.end = self.at as u32;
        self.advance()
    }

    /// Skips the brackets at the cursor and returns the span between them.
    pub(super) fn skip_brackets(&mut self) -> Span {
        let span = self.skip_tree();
        if span.len() < 2 { Span::at(span.end) } else { Span { start: span.start + 1, end: span.end - 1 } }
    }

    /// The offset after the `close` that pairs with the `open` before the cursor.
    fn partner(&self, open: u8, close: u8) -> Option<usize> {
        let bytes = self.text.as_bytes();
        let (mut at, mut depth) = (self.at, 1usize);
        // Function bodies are long and hold few of these four bytes.
        let mut found = 0;
        while depth > 0 {
            if found < at {
                found = at + memchr::memchr3(open, close, b';', &bytes[at..])?;
            }
            if let Some(quote) = memchr::memchr(b'"', &bytes[at..found]) {
                at = self.string_end(at + quote)?;
            } else if bytes[found] == b';' {
                at = line_end(self.text, found);
            } else {
                depth = if bytes[found] == open { depth + 1 } else { depth - 1 };
                at = found + 1;
            }
        }
        Some(at)
    }

    fn name(&mut self, start: usize, token: Token) -> Token {
        let bytes = &self.text.as_bytes()[start..];
        self.at = if bytes.first() == Some(&b'"') {
            self.string_end(start).unwrap_or_else(|| {
                self.unclosed.get_or_insert(Span::new(start, start + 1));
                line_end(self.text, start)
            })
        } else {
            start + bytes.iter().take_while(|&&byte| is_word_byte(byte)).count()
        };
        token
    }

    fn string_end(&self, quote: usize) -> Option<usize> {
        memchr::memchr(b'"', &self.text.as_bytes()[quote + 1..]).map(|length| quote + length + 2)
    }

    fn skip_trivia(&mut self) {
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            self.at = match rest {
                [b' ' | b'\t' | b'\n' | b'\r', ..] => self.at + 1,
                [b';', ..] => line_end(self.text, self.at),
                [b'/', b'*', ..] => {
                    self.at + memchr::memmem::find(rest, b"*/").map_or(rest.len(), |end| end + 2)
                }
                _ => return,
            };
        }
    }
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-' | b'$' | b'+' | b'\\')
}

/// A name without its quotes, and with its `\XX` and `\\` escapes undone.
pub fn unescape(written: &str) -> Cow<'_, str> {
    let name = written.trim_matches('"');
    if !name.contains('\\') {
        return Cow::Borrowed(name);
    }
    let mut bytes = Vec::new();
    let mut rest = name.as_bytes();
    while let [first, after @ ..] = rest {
        let digit = |index: usize| char::from(*after.get(index)?).to_digit(16);
        let (byte, length) = match (first, digit(0), digit(1)) {
            (b'\\', Some(high), Some(low)) => ((high * 16 + low) as u8, 3),
            (b'\\', ..) if after.first() == Some(&b'\\') => (b'\\', 2),
            _ => (*first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    Cow::Owned(String::from_utf8_lossy(&bytes).into_owned())
}

//! The parser's cursor over tokens, and the errors that every rule shares.

use std::str::FromStr;

use super::lexer::{Dialect, Fault, Kind, Lexer, Token};
use super::{Body, Reference, ReferenceId, ReferenceKind};
use crate::codes::{HASH_COMMENT, SYNTAX};
use crate::releases::Form;
use crate::{Diagnostic, Span, TextEdit};

/// Abandons the line; its error has been reported.
pub(super) struct Reported;

pub(super) type Parsed<T = ()> = Result<T, Reported>;

pub(super) struct Parser<'a> {
    pub text: &'a str,
    pub body: Body,
    pub token: Token<'a>,
    /// Where the token before this one ends.
    pub previous_end: u32,
    /// The `{` of the bundle that is open.
    pub open_bundle: Option<Span>,
    pub lexer: Lexer<'a>,
    diagnostics: &'a mut Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str, span: Span, dialect: Dialect, diagnostics: &'a mut Vec<Diagnostic>) -> Self {
        let start = Span::at(span.start);
        let token =
            Token { kind: Kind::End, span: start, number: start, name: start, word: "", register_flag: None };
        let lexer = Lexer::new(text, span, dialect);
        let mut parser = Parser {
            text,
            body: Body::default(),
            token,
            previous_end: 0,
            open_bundle: None,
            lexer,
            diagnostics,
        };
        parser.bump();
        parser
    }

    pub fn lone_reference(&mut self) -> Parsed<ReferenceId> {
        let id = match self.token.kind {
            Kind::Reference(kind) => self.reference(kind)?,
            Kind::PhysicalRegister => self.reference(ReferenceKind::PhysicalRegister)?,
            Kind::VirtualRegister => self.reference(ReferenceKind::VirtualRegister)?,
            Kind::MetadataKeyword => self.metadata()?,
            _ => return self.expected("a reference such as `$name`, `%stack.0` or `!0`"),
        };
        if self.token.kind == Kind::End { Ok(id) } else { self.expected("the end of the value") }
    }

    /// Moves past the current token and returns its span.
    pub fn bump(&mut self) -> Span {
        let span = self.token.span;
        self.previous_end = span.end;
        self.lexer.advance(&mut self.token);
        span
    }

    pub fn is_dump(&self) -> bool {
        self.lexer.dialect == Dialect::Dump
    }

    pub fn spelling(&self) -> &'a str {
        &self.text[self.token.span]
    }

    /// The current token if it is a word, or else nothing.
    pub fn word(&self) -> &'a str {
        self.token.word
    }

    /// From `start` to the end of the last token taken.
    pub fn since(&self, start: u32) -> Span {
        Span { start, end: self.previous_end.max(start) }
    }

    pub fn at(&self, punctuation: u8) -> bool {
        self.token.kind == Kind::Punctuation(punctuation)
    }

    pub fn at_line_end(&self) -> bool {
        matches!(self.token.kind, Kind::Newline | Kind::End)
    }

    pub fn eat(&mut self, punctuation: u8) -> bool {
        self.at(punctuation).then(|| self.bump()).is_some()
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        (self.word() == word).then(|| self.bump()).is_some()
    }

    pub fn expect(&mut self, punctuation: u8) -> Parsed {
        if self.eat(punctuation) { Ok(()) } else { self.expected(&format!("`{}`", punctuation as char)) }
    }

    pub fn expect_kind(&mut self, kind: Kind, what: &str) -> Parsed<Span> {
        if self.token.kind == kind { Ok(self.bump()) } else { self.expected(what) }
    }

    /// `( inner )`
    pub fn parenthesized<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(b'(')?;
        let result = inner(self)?;
        self.expect(b')')?;
        Ok(result)
    }

    /// `item, item, ...`, at least one.
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> Parsed) -> Parsed {
        item(self)?;
        while self.eat(b',') {
            item(self)?;
        }
        Ok(())
    }

    /// A decimal number that fits `T`.
    pub fn integer<T: FromStr>(&mut self, what: &str) -> Parsed<T> {
        let span = self.expect_kind(Kind::Integer, what)?;
        self.text[span].parse().or_else(|_| self.out_of_range(span, what))
    }

    /// A decimal or hexadecimal number that fits `T`.
    pub fn unsigned<T: FromStr + TryFrom<u64>>(&mut self, what: &str) -> Parsed<T> {
        if self.token.kind != Kind::Hex {
            return self.integer(what);
        }
        let span = self.bump();
        let value = u64::from_str_radix(&self.text[span][2..], 16).ok();
        value.and_then(|value| value.try_into().ok()).map_or_else(|| self.out_of_range(span, what), Ok)
    }

    pub fn alignment(&mut self) -> Parsed<u64> {
        let span = self.token.span;
        let alignment: u64 = self.integer("an alignment in bytes")?;
        if !alignment.is_power_of_two() {
            return self.fail(span, format!("an alignment is a power of two, which {alignment} is not"));
        }
        Ok(alignment)
    }

    /// The `+ 8` after an address, or 0.
    pub fn offset(&mut self) -> Parsed<i64> {
        let negative = self.at(b'-');
        if !self.eat(b'+') && !self.eat(b'-') {
            return Ok(0);
        }
        let offset: i64 = self.integer("a 64-bit offset")?;
        Ok(if negative { offset.wrapping_neg() } else { offset })
    }

    /// The number within the current token, such as the 3 of `%bb.3`.
    pub fn token_number(&mut self) -> Parsed<Option<u32>> {
        let digits = self.token.number;
        if digits.is_empty() {
            return Ok(None);
        }
        self.text[digits].parse().map(Some).or_else(|_| self.out_of_range(digits, "a 32-bit number"))
    }

    /// Takes the current token as a reference of this kind.
    pub fn reference(&mut self, kind: ReferenceKind) -> Parsed<ReferenceId> {
        let number = self.token_number()?;
        let name = if matches!(self.token.kind, Kind::Word | Kind::Aside) {
            self.token.span
        } else {
            self.token.name
        };
        let span = self.bump();
        Ok(self.body.references.push(Reference { kind, span, number, name }))
    }

    /// Like `reference`, where the current token has to be of kind `token`.
    pub fn expect_reference(&mut self, token: Kind, kind: ReferenceKind, what: &str) -> Parsed<ReferenceId> {
        if self.token.kind == token || self.token.kind == Kind::Aside {
            self.reference(kind)
        } else {
            self.expected(what)
        }
    }

    pub fn physical_register(&mut self, kind: ReferenceKind) -> Parsed<ReferenceId> {
        self.expect_reference(Kind::PhysicalRegister, kind, "a physical register")
    }

    #[cold]
    pub fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        let diagnostic = self.unexpected(what);
        self.report(diagnostic)
    }

    /// Like `expected`, offering the nearest of the `keywords` that could stand here.
    #[cold]
    pub fn expected_keyword<'k, T>(
        &mut self,
        what: &str,
        keywords: impl IntoIterator<Item = &'k str>,
    ) -> Parsed<T> {
        let diagnostic = self.unexpected(what);
        if !matches!(self.token.kind, Kind::Word | Kind::MetadataKeyword) {
            return self.report(diagnostic);
        }
        self.report(diagnostic.suggest(self.token.span, self.spelling(), keywords))
    }

    pub fn unexpected(&self, what: &str) -> Diagnostic {
        let (span, found) = (self.token.span, self.spelling());
        let message = match self.token.kind {
            Kind::Newline | Kind::End => {
                let message = format!("expected {what} before the end of the line");
                return Diagnostic::new(&SYNTAX, Span::at(self.previous_end), message);
            }
            Kind::Bad(Fault::Character) if found == "#" => {
                return Diagnostic::new(&HASH_COMMENT, span, "a comment in a body starts with `;`, not `#`")
                    .fix("Change `#` to `;`", TextEdit::replace(span, ";"));
            }
            Kind::Bad(Fault::Character) if found == ";" || found == "/" => {
                format!("expected {what}, found `{found}`; no second comment can follow a `/* */`")
            }
            Kind::Bad(Fault::Character) if !found.is_ascii() && found.trim().is_empty() => {
                let code = found.chars().next().map_or(0, u32::from);
                let message = format!("this looks like a space, but llc does not take U+{code:04X} for one");
                return Diagnostic::new(&SYNTAX, span, message)
                    .fix("Change to a space", TextEdit::replace(span, " "));
            }
            Kind::Bad(Fault::UnclosedComment) => "this `/*` has no `*/`, which makes llc hang".to_owned(),
            Kind::Bad(Fault::UnclosedQuote) => "the quote is not closed on this line".to_owned(),
            Kind::Bad(Fault::UnclosedSymbol) => "`<mcsymbol` has no closing `>`".to_owned(),
            Kind::Bad(Fault::BlockNumber) => {
                format!("`{found}` has no block number; write `bb.0` or `bb.0.name`")
            }
            _ => format!("expected {what}, found `{found}`"),
        };
        Diagnostic::new(&SYNTAX, span, message)
    }

    #[cold]
    pub fn out_of_range<T>(&mut self, span: Span, what: &str) -> Parsed<T> {
        self.fail(span, format!("{} is out of range for {what}", &self.text[span]))
    }

    #[cold]
    pub fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        self.report(Diagnostic::new(&SYNTAX, span, message))
    }

    pub fn report<T>(&mut self, diagnostic: Diagnostic) -> Parsed<T> {
        self.note(diagnostic);
        Err(Reported)
    }

    /// Reports an error that does not stop the line from being read.
    pub fn note(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    /// Notes syntax that only some releases read.
    pub fn meet(&mut self, form: Form, span: Span) {
        self.body.meet(form, span);
    }

    /// The body, once its `lines` have been read.
    pub fn finish(mut self) -> Body {
        self.close_block();
        let forms = [
            (Form::BlankAfterComment, self.lexer.blank_after_comment),
            (Form::QuotedBlockName, self.lexer.quoted_block_name),
        ];
        self.body.forms.extend(forms.into_iter().filter_map(|(form, span)| Some((form, span?))));
        self.body
    }

    pub fn skip_line(&mut self) {
        while !self.at_line_end() {
            self.bump();
        }
    }
}

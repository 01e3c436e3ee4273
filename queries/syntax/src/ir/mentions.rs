//! The names that a piece of LLVM IR spells out.

use std::borrow::Cow;

use super::lexer::{Lexer, Token, unescape};
use crate::Span;

/// `@name`, `%name`, `!12`, or a block's label.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention<'a> {
    /// `%` for a label too.
    pub sigil: u8,
    /// Without sigil, quotes and escapes.
    pub name: Cow<'a, str>,
    /// With any sigil.
    pub span: Span,
}

/// The mentions within `span` of `text`, outside comments and strings.
pub fn mentions(text: &str, span: Span) -> impl Iterator<Item = Mention<'_>> {
    let mut lexer = Lexer::new(text, span);
    // Within parentheses a word and a colon are a field of a metadata node.
    let mut depth = 0usize;
    std::iter::from_fn(move || {
        loop {
            let (token, written) = (lexer.token, lexer.written());
            let span = lexer.advance();
            match token {
                Token::End => return None,
                Token::Punctuation(b'(') => depth += 1,
                Token::Punctuation(b')') => depth = depth.saturating_sub(1),
                Token::Label if depth == 0 => {
                    return Some(Mention { sigil: b'%', name: unescape(written), span });
                }
                Token::Name(b'!') if !written[1..].starts_with(|first: char| first.is_ascii_digit()) => {}
                Token::Name(sigil @ (b'@' | b'%' | b'!')) => {
                    return Some(Mention { sigil, name: unescape(&written[1..]), span });
                }
                _ => {}
            }
        }
    })
}

//! The constants of a function's pool, as far as their faults are certain.

use super::lexer::{Lexer, Token};
use crate::Span;
use crate::body::FloatFormat;

/// What is wrong with a typed constant such as `double 1.0`.
pub fn constant_fault(written: &str) -> Option<String> {
    let mut lexer = Lexer::new(written, Span::new(0, written.len()));
    let ty = lexer.word();
    let is_integer = ty.strip_prefix('i').is_some_and(|width| width.parse::<u32>().is_ok());
    let is_scalar = is_integer || FloatFormat::KEYWORDS.contains(&ty);
    let is_other_type = matches!(lexer.token, Token::Punctuation(b'<' | b'[' | b'{') | Token::Name(b'%'));
    if !is_scalar
        && !is_other_type
        && !matches!(ty, "ptr" | "target" | "x86_mmx" | "x86_amx" | "void" | "token")
    {
        return Some("a constant starts with its type, as in `double 1.0`".into());
    }
    lexer.skip_tree();
    let value = lexer.word();
    if lexer.token == Token::End {
        return Some("expected a value after the type".into());
    } else if lexer.token == Token::Name(b'@') {
        return Some("llc cannot read a global by itself as a constant".into());
    } else if !is_scalar || !value.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
        return None;
    }
    let is_float_literal = value.contains('.') || value.starts_with("0x");
    let is_inexact = |number: f64| ty == "float" && f64::from(number as f32) != number;
    lexer.advance();
    if is_float_literal == is_integer {
        Some(format!(
            "`{value}` is not a value of type `{ty}`; write it like `{}`",
            if is_integer { "1" } else { "1.0" }
        ))
    } else if value.parse().is_ok_and(is_inexact) {
        Some(format!("a `float` cannot hold {value} exactly"))
    } else {
        (lexer.token != Token::End)
            .then(|| format!("expected the end of the constant, found `{}`", lexer.written()))
    }
}

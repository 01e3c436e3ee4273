//! Semantic tokens, for a file or a range.

use mir_ide::{Token, TokenKind};
use mir_syntax::Span;
use tower_lsp::lsp_types::*;

use super::convert::File;

/// In the order of `TokenKind`.
const TYPES: [(TokenKind, &str); 9] = [
    (TokenKind::VirtualRegister, "variable"),
    (TokenKind::PhysicalRegister, "property"),
    (TokenKind::Opcode, "function"),
    (TokenKind::Class, "type"),
    (TokenKind::Block, "label"),
    (TokenKind::Keyword, "keyword"),
    (TokenKind::Number, "number"),
    (TokenKind::TargetName, "enumMember"),
    (TokenKind::Object, "namespace"),
];

const MODIFIERS: [&str; 3] = ["modification", "dead", "undef"];

pub fn capability() -> SemanticTokensServerCapabilities {
    let legend = SemanticTokensLegend {
        token_types: TYPES.map(|(_, name)| SemanticTokenType::new(name)).into(),
        token_modifiers: MODIFIERS.map(SemanticTokenModifier::new).into(),
    };
    let full = Some(SemanticTokensFullOptions::Bool(true));
    SemanticTokensOptions { legend, range: Some(true), full, ..Default::default() }.into()
}

pub fn tokens(file: &File, range: Option<Range>) -> SemanticTokens {
    let lines = file.text().lines();
    let tokens = file.tokens(range.map_or(lines.span(), |range| file.span(range)));
    let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return SemanticTokens::default() };
    // Walking the text between tokens is much faster than looking each one up.
    let first_line = lines.line(first.span.start);
    let start = lines.line_span(first_line).start;
    let text = lines.slice(Span { start, end: last.span.end });
    let width = |text: &str| file.editor.encoding.width(text);
    let mut previous = 0;
    let mut data: Vec<_> = (tokens.iter())
        .map(|token| {
            let [from, to] = [token.span.start, token.span.end].map(|offset| (offset - start) as usize);
            let gap = &text[std::mem::replace(&mut previous, from)..from];
            let rest = gap.rsplit(['\n', '\r']).next().unwrap_or(gap);
            let breaks = &gap[..gap.len() - rest.len()];
            let delta_line = breaks.matches(['\n', '\r']).count() - breaks.matches("\r\n").count();
            encode(token, delta_line as u32, width(rest), width(&text[from..to]))
        })
        .collect();
    data[0].delta_line = first_line;
    SemanticTokens { result_id: None, data }
}

fn encode(token: &Token, delta_line: u32, delta_start: u32, length: u32) -> SemanticToken {
    let modifiers = [token.is_definition, token.is_dead, token.is_undef];
    let token_modifiers_bitset =
        modifiers.iter().rev().fold(0, |bits, &is_set| bits << 1 | u32::from(is_set));
    SemanticToken { delta_line, delta_start, length, token_type: token.kind as u32, token_modifiers_bitset }
}

//! Metadata in a body: `!12`, `!DIExpression(..)` and `!DILocation(..)`.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{ReferenceId, ReferenceKind};
use crate::releases::Form;

/// Locations nest through `inlinedAt`; a compiler's inlining stays far below this.
const DEEPEST_INLINING: usize = 500;

const LOCATION_FIELDS: [&str; 7] =
    ["line", "column", "scope", "inlinedAt", "isImplicitCode", "atomGroup", "atomRank"];

impl Parser<'_> {
    /// Any of the three forms.
    pub(super) fn metadata(&mut self) -> Parsed<ReferenceId> {
        match self.spelling() {
            "!DIExpression" => self.inline_node(ReferenceKind::InlineExpression, Self::expression_element),
            _ => self.location(),
        }
    }

    pub(super) fn metadata_node(&mut self) -> Parsed<ReferenceId> {
        let kind = ReferenceKind::Metadata;
        self.expect_reference(Kind::Reference(kind), kind, "a metadata node such as `!0`")
    }

    /// llc ignores whatever follows the closing brace.
    pub(super) fn metadata_definition(&mut self) -> Parsed {
        self.metadata_node()?;
        self.expect(b'=')?;
        self.eat_word("distinct");
        self.expect_kind(Kind::Punctuation(b'!'), "a tuple such as `!{!0}`")?;
        self.expect(b'{')?;
        if !self.at(b'}') {
            self.list(|parser| match parser.eat(b'!') {
                true => parser.expect_kind(Kind::String, "a number or a text in quotes after `!`").map(drop),
                false => parser.metadata_node().map(drop),
            })?;
        }
        self.expect(b'}')
    }

    pub(super) fn location(&mut self) -> Parsed<ReferenceId> {
        self.nested_location(0)
    }

    fn nested_location(&mut self, depth: usize) -> Parsed<ReferenceId> {
        if self.spelling() != "!DILocation" {
            return self.metadata_node();
        }
        if depth > DEEPEST_INLINING {
            return self
                .fail(self.token.span, format!("locations are nested more than {DEEPEST_INLINING} deep"));
        }
        let (mut has_line, mut has_scope) = (false, false);
        let id = self.inline_node(ReferenceKind::InlineLocation, |parser| {
            let field = parser.word();
            if !LOCATION_FIELDS.contains(&field) {
                return parser.expected_keyword("a field of `!DILocation`", LOCATION_FIELDS);
            }
            let name = parser.bump();
            if field.starts_with("atom") {
                parser.meet(Form::AtomGroup, name);
            }
            parser.expect(b':')?;
            has_line |= field == "line";
            has_scope |= field == "scope";
            match field {
                "scope" => parser.metadata_node().map(drop),
                "inlinedAt" => parser.nested_location(depth + 1).map(drop),
                "isImplicitCode" if parser.eat_word("true") || parser.eat_word("false") => Ok(()),
                "isImplicitCode" => parser.expected("`true` or `false`"),
                _ => parser.integer::<u64>("an unsigned number").map(drop),
            }
        })?;
        if !has_line || !has_scope {
            return self.fail(self.body.references[id].span, "a `!DILocation` needs a `line` and a `scope`");
        }
        Ok(id)
    }

    fn expression_element(&mut self) -> Parsed {
        if self.word().starts_with("DW_OP_") || self.word().starts_with("DW_ATE_") {
            self.bump();
            return Ok(());
        }
        self.integer::<u64>("a `DW_OP_` operation or an unsigned number").map(drop)
    }

    /// `!Keyword(element, ...)`, as one reference.
    fn inline_node(
        &mut self,
        kind: ReferenceKind,
        element: impl FnMut(&mut Self) -> Parsed,
    ) -> Parsed<ReferenceId> {
        let id = self.reference(kind)?;
        self.parenthesized(|parser| if parser.at(b')') { Ok(()) } else { parser.list(element) })?;
        self.body.references[id].span.end = self.previous_end;
        Ok(id)
    }
}

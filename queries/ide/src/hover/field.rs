//! The key of a field: what it means, and its default.

use mir_syntax::Span;
use mir_syntax::schema::Value;

use super::list;
use crate::{Located, Markdown};

pub(super) fn describe(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let field = at.function.field_at(offset).filter(|field| field.node.key_span().touches(offset))?;
    out.code(field.key.name);
    match field.key.default {
        _ if field.key.required => out.text(" · required"),
        Some("") => out.text(" · default ").code("''"),
        Some(default) => out.text(" · default ").code(default),
        None => out.text(" · optional"),
    };
    out.paragraph().message(field.key.description);
    if let Value::Choice(choices) = field.value {
        list(out, "One of", choices.iter().map(|choice| choice.to_string()));
    }
    Some(field.node.key_span())
}

//! The first line of a register's hover: its name, class and type, and where it is defined.

use mir_machine::Constraint;
use mir_syntax::Span;

use crate::{Located, Markdown};

pub(super) fn heading(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let function = &at.function;
    let operand = function.operand_at(offset).filter(|operand| operand.name_span().touches(offset))?;
    let id = operand.virtual_register()?;
    let register = &function.virtuals[id];
    out.code(operand.name());
    if matches!(register.constraint, Constraint::Class(_) | Constraint::Bank(_)) {
        out.text(" · ").text(&function.text[register.constraint_span]);
    }
    if let Some(ty) = register.ty {
        out.text(" · ").text(ty.to_string());
    }
    match function.only_definition(id) {
        Some(definition) => {
            let instruction = definition.instruction();
            out.text(format!(" · {}, ", instruction.name())).line_link(at.line(instruction.span().start))
        }
        None if register.definition_count == 0 => out.text(" · never defined"),
        None => out.text(format!(" · {} definitions", register.definition_count)),
    };
    Some(operand.name_span())
}

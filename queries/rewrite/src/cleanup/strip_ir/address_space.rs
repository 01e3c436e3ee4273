//! The address space of a pointer in the IR, read from where it is defined.

use mir_machine::{Function, ReferenceId, Referent};
use mir_syntax::body::ReferenceKind;
use mir_syntax::ir::{Name, result_address_space, typed_address_space, unescape};
use mir_syntax::lines::line_end;

/// `None` if its definition does not show it.
pub(super) fn of_pointer(function: &Function, id: ReferenceId) -> Option<u32> {
    let reference = function.body.references[id];
    let name = &function.text[reference.name];
    let (Referent::Ir(definition), Some(module)) = (function.referents[id], &function.context.module) else {
        return Some(typed_address_space(name));
    };
    if reference.kind == ReferenceKind::Global {
        return Some(module.global(Name::new(reference.number, &unescape(name)))?.address_space());
    }
    let (text, start) = (module.text(), definition.start as usize);
    if function.ir().is_some_and(|function| function.span().touches(definition.start)) {
        return Some(typed_address_space(&text[parameter_start(&text[..start])..]));
    }
    let line = &text[start..line_end(text, start)];
    result_address_space(
        line.split_once('=').filter(|_| line.starts_with('%')).map_or(line, |(_, rest)| rest),
    )
}

/// Where the parameter starts that `before` breaks off in.
fn parameter_start(before: &str) -> usize {
    let mut depth = 0;
    let delimiter = before.rfind(|letter| {
        depth += i32::from(")]}>".contains(letter)) - i32::from("([{<".contains(letter));
        depth < 0 || depth == 0 && letter == ','
    });
    delimiter.map_or(0, |position| position + 1)
}

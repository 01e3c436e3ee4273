//! The address space of a pointer in the IR, read from where it is defined.

use mir_machine::{Function, ReferenceId, Referent};
use mir_syntax::body::ReferenceKind;
use mir_syntax::ir::{Name, unescape};
use mir_syntax::lines::line_end;

/// 0 where none is written.
pub(super) fn of_pointer(function: &Function, id: ReferenceId) -> u32 {
    let reference = function.body.references[id];
    let name = &function.text[reference.name];
    let (Referent::Ir(definition), Some(module)) = (function.referents[id], &function.context.module) else {
        return of_value(name);
    };
    if reference.kind == ReferenceKind::Global {
        let global = module.global(reference.number.map_or(Name::Named(&unescape(name)), Name::Numbered));
        return global.map_or(0, |global| global.address_space());
    }
    let (text, start) = (module.text(), definition.start as usize);
    if function.ir().is_some_and(|function| function.span().touches(definition.start)) {
        let parameter = text[..start].rfind("ptr ").unwrap_or(start);
        return of_value(&text[parameter..start]);
    }
    let line = &text[start..line_end(text, start)];
    let instruction = line.split_once(" = ").map_or(line, |(_, instruction)| instruction);
    match instruction.split(' ').next() {
        Some("alloca") => instruction.rsplit_once(", addrspace(").map_or(0, |(_, rest)| leading_number(rest)),
        Some("addrspacecast" | "inttoptr" | "bitcast") => {
            of_value(instruction.rsplit(" to ").next().unwrap_or(""))
        }
        Some("getelementptr") => {
            of_value(instruction.split_once(", ptr").map_or("", |(before, _)| &instruction[before.len()..]))
        }
        _ => of_value(instruction),
    }
}

/// Of the first pointer type in `text`.
fn of_value(text: &str) -> u32 {
    let after_type = text.split_once("ptr ").map_or("", |(_, rest)| rest);
    after_type.strip_prefix("addrspace(").map_or(0, leading_number)
}

fn leading_number(text: &str) -> u32 {
    text.split(')').next().and_then(|number| number.parse().ok()).unwrap_or(0)
}

//! What an encoded immediate stands for: the largest part of an entry that is made from it and no register.

use mir_machine::Operand;

use super::Semantics;
use super::interpreter::{Interpreter, Value};
use super::parser::{Callee, Expr, Slot, Statement};
use crate::graph::{Graph, NONE};

/// The bits that an immediate operand stands for, and their width, if it is not used as it is written.
pub fn decode(operand: Operand) -> Option<(u64, u32)> {
    let (instruction, written) = (operand.instruction(), operand.immediate()?);
    let semantics = Semantics::new(instruction.function);
    let program =
        semantics.conventions.entry(instruction).filter(|_| instruction.standard().is_none())?.program();
    let literals =
        instruction.explicit_operands().map(|operand| operand.immediate().map(|it| Value::Number(it.into())));
    let literals: Vec<_> = literals.take(program.operands.len()).collect();
    let values = program.statements.iter().filter_map(|(_, statement)| match statement {
        Statement::Define(_, value) | Statement::Let(value) | Statement::DefineImplicit(_, value) => {
            Some(value)
        }
        _ => None,
    });
    let is_literal = |slot: Slot| literals.get(slot).is_some_and(Option::is_some);
    let encoded = values.into_iter().find_map(|value| encoding(value, operand.position(), &is_literal))?;

    let (mut graph, mut nodes) = (Graph::with_capacity(0), vec![NONE; instruction.operand_count()]);
    let mut interpreter = Interpreter::new(&semantics, &mut graph, instruction, program, &mut nodes);
    interpreter.width =
        instruction.operands().map(|operand| semantics.width(operand)).find(|&width| width > 0)?;
    let slots = literals.iter().zip(&program.operands).map(|(literal, parameter)| {
        literal.and_then(|value| interpreter.argument(value, parameter).ok()).unwrap_or(Value::Absent)
    });
    let slots: Vec<_> = slots.collect();
    let value = interpreter.evaluate(encoded, &slots).ok()?;
    let node = interpreter.bits(value).ok()?;
    let (bits, width) = (graph.as_constant(node)?, graph.width(node));
    (width >= 8 && graph.constant(written.into(), width) != node).then_some((bits, width))
}

/// The first part of `value` that is data, starts with the immediate in `slot` and reads only immediates.
fn encoding<'e>(value: &'e Expr, slot: Slot, is_literal: &dyn Fn(Slot) -> bool) -> Option<&'e Expr> {
    let mut slots = Vec::new();
    if collect_slots(value, &mut slots) && slots.iter().all(|&slot| is_literal(slot)) {
        let decodes = matches!(value, Expr::Call(..) | Expr::Binary(..) | Expr::Invert(_));
        return (decodes && slots.first() == Some(&slot)).then_some(value);
    }
    let data = match value {
        Expr::Choose(parts) => &parts[1..],
        Expr::Bit(_) | Expr::Slice(_) => &value.children()[..1],
        Expr::Binary(operation, parts) if operation.shifts() => &parts[..1],
        _ => value.children(),
    };
    data.iter().find_map(|part| encoding(part, slot, is_literal))
}

/// Returns whether the slots are all that it depends on.
fn collect_slots(value: &Expr, slots: &mut Vec<Slot>) -> bool {
    match value {
        Expr::Slot(slot) => slots.push(*slot),
        Expr::Implicit(_) | Expr::Index | Expr::Old(_) => return false,
        Expr::Call(Callee::Builtin(builtin), _) if builtin.makes_a_new_value() => return false,
        _ => {}
    }
    value.children().iter().all(|part| collect_slots(part, slots))
}

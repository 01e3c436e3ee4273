//! How a definition is computed, with the operands as they are written.

use mir_analysis::values::{self, Binary, Shape, Term};
use mir_machine::Operand;
use mir_target::Standard;

use crate::facts::number;

/// `None` if it has no registers to show, or would only restate its line.
pub(super) fn applied(def: Operand) -> Option<String> {
    let instruction = def.instruction();
    if instruction.uses().next().is_none()
        || matches!(instruction.standard(), Some(Standard::G_ICMP | Standard::G_FCMP))
    {
        return None;
    }
    match statement(def) {
        Some(statement) if !statement.contains('(') => Some(statement),
        statement => simplified(def).or(statement),
    }
}

/// The one operation that is left once the immediates are decoded: `%0 & 0xff`.
fn simplified(def: Operand) -> Option<String> {
    let (instruction, width) = (def.instruction(), def.size().filter(|&width| width <= 64)?);
    if def.position() > 0 || def.ty().is_some_and(|ty| ty.is_vector()) {
        return None;
    }
    let (operation, left, right) = match values::shape(instruction)? {
        Shape::Binary(operation, left, right) => (operation, left, right),
        Shape::Select(..) => return None,
        Shape::Extension { source, bits, signed } => {
            let field = if source.size() == Some(bits) { String::new() } else { format!("[{}:0]", bits - 1) };
            return Some(format!("{}ext({}{field})", if signed { 's' } else { 'z' }, spelt(source)));
        }
    };
    let mut terms = [left, right];
    if let [Term::Register(first), Term::Register(second)] = terms
        && operation.commutes()
        && first.position() > second.position()
    {
        terms.reverse();
    }
    let [left, right] = terms.map(|term| match term {
        Term::Register(register) => spelt(register),
        Term::Constant(mask) if matches!(operation, Binary::And | Binary::Or | Binary::Xor) => {
            format!("{mask:#x}")
        }
        Term::Constant(bits) => number(&((bits << (64 - width)) as i64 >> (64 - width)).into()),
    });
    Some(format!("{left} {} {right}", operation.symbol()?))
}

/// The statement of the opcode's formula that writes a definition, unless it needs those before it.
fn statement(def: Operand) -> Option<String> {
    let instruction = def.instruction();
    let description = values::describe(instruction)?;
    let name = description.operands.get(def.position())?;
    let statement = description.formula.iter().find_map(|it| it.strip_prefix(name)?.strip_prefix(" = "))?;
    let is_word = |letter: char| letter.is_alphanumeric() || "_$".contains(letter);
    let (mut text, mut rest) = (String::new(), statement);
    while let Some(start) = rest.find(is_word) {
        let end = rest[start..].find(|letter| !is_word(letter)).map_or(rest.len(), |length| start + length);
        // The `s` and `u` of an operator such as `>>s` are no operands.
        let is_operator = rest[..start].ends_with(['<', '>', '=', '/', '%']);
        let position =
            description.operands.iter().position(|&name| name == &rest[start..end] && !is_operator);
        let is_local = description.formula.iter().any(|it| it.split(" = ").next() == Some(&rest[start..end]));
        text += &rest[..start];
        match position.and_then(|position| instruction.operand(position)) {
            Some(operand) => text += &spelt(operand),
            None if is_local && !is_operator => return None,
            None => text += &rest[start..end],
        }
        rest = &rest[end..];
    }
    Some(text + rest)
}

fn spelt(operand: Operand) -> String {
    if operand.subregister().is_none() {
        return operand.name().into();
    }
    format!("{}.{}", operand.name(), operand.function.subtarget.sub_reg_index_name(operand.subregister()))
}

//! Instructions whose result is one of their inputs.

use mir_analysis::values::{Binary, Shape, Term, Value, Values, shape};
use mir_machine::Operand;
use mir_target::Standard;

/// The operand that `result` always equals, and why.
pub(super) fn find<'f>(values: &Values, result: Operand<'f>) -> Option<(Operand<'f>, String)> {
    let instruction = result.instruction();
    let found = match shape(instruction)? {
        Shape::Binary(operation @ (Binary::And | Binary::Or), left, right) => [(left, right), (right, left)]
            .into_iter()
            .find_map(|(kept, mask)| masked(values, operation, kept, mask)),
        Shape::Binary(..) => None,
        Shape::Select(yes, no) => {
            let truth = values.decision(instruction)?.truth;
            let Term::Register(chosen) = (if truth { yes } else { no }) else { return None };
            Some((chosen, format!("the condition is always {truth}")))
        }
        Shape::Extension { source, bits, signed } => {
            extended(values, untruncated(source, result), bits, signed)
        }
    };
    found.filter(|(source, _)| {
        source.virtual_register().is_some() && source.size() == result.size() && source.ty() == result.ty()
    })
}

fn masked<'f>(
    values: &Values,
    operation: Binary,
    kept: Term<'f>,
    mask: Term,
) -> Option<(Operand<'f>, String)> {
    let Term::Register(kept) = kept else { return None };
    let value = values.of(kept)?;
    let mask = match mask {
        Term::Register(mask) => values.of(mask).filter(|mask| mask.width == value.width)?,
        Term::Constant(_) if kept.ty().is_some_and(|ty| ty.is_vector()) => return None,
        Term::Constant(mask) => Value::constant(mask.into(), value.width),
    };
    let is_within = |inner: &Value, outer: &Value| &inner.ones | &inner.unknown | &outer.ones == outer.ones;
    match operation {
        Binary::And => is_within(&value, &mask)
            .then(|| format!("the mask keeps every bit that `{}` can have", kept.name())),
        _ => is_within(&mask, &value)
            .then(|| format!("`{}` already has every bit that this sets", kept.name())),
    }
    .map(|reason| (kept, reason))
}

fn extended<'f>(
    values: &Values,
    source: Operand<'f>,
    bits: u32,
    signed: bool,
) -> Option<(Operand<'f>, String)> {
    let value = values.of(source).filter(|_| source.ty().is_none_or(|ty| !ty.is_vector()))?;
    let fits =
        if signed { value.sign_bits() + bits > value.width } else { value.unsigned.1.bits() <= bits.into() };
    let sign = if signed { "signed" } else { "unsigned" };
    fits.then(|| (source, format!("`{}` always fits in {bits} bits, {sign}", source.name())))
}

/// The input of the G_TRUNC that `source` comes from, if `result` has its type and it is still to be had.
fn untruncated<'f>(source: Operand<'f>, result: Operand) -> Operand<'f> {
    let truncation = source
        .reaching_definition()
        .map(Operand::instruction)
        .filter(|it| it.standard() == Some(Standard::G_TRUNC));
    let is_unchanged = |input: &Operand| {
        input.virtual_register().and_then(|it| input.function.only_definition(it)).is_some()
            && input.reaching_definition().is_some()
    };
    let input = truncation.and_then(|truncation| truncation.operand(1)).filter(is_unchanged);
    input.filter(|input| input.ty() == result.ty() && source.ty() != result.ty()).unwrap_or(source)
}

//! Facts in words, for hovers, inlay hints and the listing.

use mir_analysis::values::{BigInt, BigUint, FpClasses, Value, Values};
use mir_machine::{Instruction, Operand};
use mir_target::{BitRange, InstrFlags};

/// Below this a number is written in decimal, and from it on in hexadecimal.
const DECIMAL: u32 = 1 << 16;
/// The most parts of a vector or register tuple that a one-line summary names.
const PARTS_IN_A_LINE: usize = 4;
const CONSTANTS_IN_A_LINE: usize = 4;

/// One line on what an operand holds, unless it would say nothing or repeat the instruction.
pub(crate) fn summary(values: &Values, operand: Operand) -> Option<String> {
    let (whole, is_float) = (values.of(operand)?, values.is_float(operand));
    let parts = parts(values, operand);
    if operand.is_def() && parts.is_empty() && values.broken_condition(operand.instruction()).is_some() {
        return Some("poison".into());
    }
    if whole.is_never() || parts.is_empty() && whole.as_constant().is_some() && repeats(operand, &whole) {
        return None;
    }
    let Some((_, first)) = parts.first() else { return brief(&whole, is_float) };
    let briefs: Vec<_> = parts.iter().map(|(_, part)| brief(part, is_float)).collect();
    if parts.iter().all(|(_, part)| part == first) {
        return Some(format!("each {}", briefs[0].as_ref()?));
    }
    let shown = briefs.iter().take(PARTS_IN_A_LINE).map(|brief| brief.as_deref().unwrap_or("?"));
    let more = if parts.len() > PARTS_IN_A_LINE { " | …" } else { "" };
    briefs.iter().any(Option::is_some).then(|| format!("<{}{more}>", shown.collect::<Vec<_>>().join(" | ")))
}

/// The elements of a vector, or the words of a register that is too wide to be one number, with their labels.
pub(crate) fn parts(values: &Values, operand: Operand) -> Vec<(String, Value)> {
    if operand.ty().is_some() {
        return values
            .elements(operand)
            .into_iter()
            .enumerate()
            .map(|(index, it)| (index.to_string(), it))
            .collect();
    }
    let subtarget = operand.function.subtarget;
    let width = operand.size().filter(|&width| width > 64 && width.is_multiple_of(32)).unwrap_or(0);
    let class = operand.class().filter(|_| operand.subregister().is_none());
    let words = (0..width).step_by(32).map(|offset| BitRange { offset, size: 32 });
    let name = |range: BitRange| {
        let mut indices =
            subtarget.sub_reg_indices().filter(|&index| subtarget.index_range(index) == Some(range));
        let index = indices.find(|&index| {
            class.is_some_and(|class| subtarget.subclass_with_sub_reg(class, index) == Some(class))
        });
        index.map(|index| subtarget.sub_reg_index_name(index).to_owned())
    };
    let names: Option<Vec<_>> = words.clone().map(name).collect();
    let labels = names
        .unwrap_or_else(|| words.clone().map(|it| format!("{}:{}", it.offset + 31, it.offset)).collect());
    labels
        .into_iter()
        .zip(words)
        .filter_map(|(label, range)| Some((label, values.part(operand, range)?)))
        .collect()
}

/// The most telling of a value's facts.
pub(crate) fn brief(value: &Value, is_float: bool) -> Option<String> {
    let constants = value.constants.as_ref().filter(|it| it.len() <= CONSTANTS_IN_A_LINE);
    let words = in_words(value, is_float, CONSTANTS_IN_A_LINE);
    let adds_bits = constants.is_none() && !is_float && has_pattern(value);
    let bits = adds_bits.then(|| compact_bits(value));
    // A range that only restates the bits adds nothing to them.
    let words = words.filter(|_| !adds_bits || value.has_range());
    words.into_iter().chain(bits).reduce(|words, bits| format!("{words}, {bits}"))
}

/// The constants, the classes or the range, if they say anything.
pub(crate) fn in_words(value: &Value, is_float: bool, most_constants: usize) -> Option<String> {
    match value.constants.as_deref() {
        Some([]) => None,
        Some(all) if all.len() as u64 == 1 << value.width.min(8) => None,
        Some(constants) if constants.len() <= most_constants => {
            let mut constants: Vec<_> = constants.iter().collect();
            constants.sort_by_key(|&it| shown(value, it));
            Some(either(constants.into_iter().map(|it| constant(value, it, is_float)).collect()))
        }
        _ if is_float => match (float_range(value), classes(value.classes)) {
            (Some(range), Some(classes)) => Some(format!("{range}, {classes}")),
            (range, classes) => range.or(classes),
        },
        _ => range(value),
    }
}

pub(crate) fn constant(value: &Value, bits: &BigUint, is_float: bool) -> String {
    match value.as_float(bits).filter(|_| is_float) {
        Some(number) => float(number, value.width),
        None => number(&shown(value, bits)),
    }
}

pub(crate) fn number(number: &BigInt) -> String {
    if *number.magnitude() < BigUint::from(DECIMAL) { number.to_string() } else { format!("{number:#x}") }
}

/// The known bits in groups of eight, from the least significant.
pub(crate) fn grouped_bits(value: &Value) -> String {
    let bits = value.bits();
    let groups: Vec<_> = bits.as_bytes().rchunks(8).rev().map(String::from_utf8_lossy).collect();
    groups.join(" ")
}

pub(crate) fn verdict(instruction: Instruction, truth: bool) -> &'static str {
    match (instruction.is(InstrFlags::BRANCH), truth) {
        (true, true) => "always taken",
        (true, false) => "never taken",
        (false, true) => "the condition is always true",
        (false, false) => "the condition is always false",
    }
}

/// "a", "a or b", "a, b or c".
pub(crate) fn either(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} or {last}", items.join(", ")) }
}

/// Bits are shown as a negative number where that is a small one.
fn shown(value: &Value, bits: &BigUint) -> BigInt {
    let signed = value.as_signed(bits);
    if value.width >= 8 && *signed.magnitude() < BigUint::from(DECIMAL) {
        signed
    } else {
        bits.clone().into()
    }
}

/// The narrower of the signed and the unsigned range.
fn range(value: &Value) -> Option<String> {
    let unsigned = (BigInt::from(value.unsigned.0.clone()), BigInt::from(value.unsigned.1.clone()));
    let span = |(min, max): &(BigInt, BigInt)| max - min;
    let range = if span(&unsigned) <= span(&value.signed) { &unsigned } else { &value.signed };
    let nonzero = value.is_nonzero() && range.0 < BigInt::ZERO && range.1 > BigInt::ZERO;
    match (BigInt::from(1) << value.width) - 1 - span(range) {
        missing if missing <= BigInt::from(1) && value.is_nonzero() => Some("not 0".into()),
        missing if missing == BigInt::ZERO => None,
        _ => Some(format!(
            "{} to {}{}",
            number(&range.0),
            number(&range.1),
            if nonzero { ", not 0" } else { "" }
        )),
    }
}

fn float(number: f64, width: u32) -> String {
    if width == 64 { format!("{number:?}") } else { format!("{:?}", number as f32) }
}

/// Unless the classes say as much: zero, the largest finite number and infinity are where they end.
fn float_range(value: &Value) -> Option<String> {
    let range = value.float_range()?;
    let largest = [f64::MAX, f32::MAX.into(), 65504.0][(64 / value.width).ilog2() as usize];
    let [least, greatest] = range.map(|end| float(end, value.width));
    range.iter().any(|end| *end != 0.0 && end.abs() < largest).then(|| format!("{least} to {greatest}"))
}

fn classes(classes: FpClasses) -> Option<String> {
    let names = |classes: FpClasses| either(classes.names().map(str::to_owned).collect());
    match classes.bits().count_ones() {
        _ if classes.is_all() => None,
        ..=5 => Some(names(classes)),
        _ => Some(format!("never {}", names(!classes))),
    }
}

/// Whether a bit is known below an unknown one, which a range cannot show.
fn has_pattern(value: &Value) -> bool {
    value.unknown.count_ones() != value.unknown.bits()
}

/// The known bits with a long run at the top cut short: `0…0??1100`.
fn compact_bits(value: &Value) -> String {
    let bits = value.bits();
    let rest = bits.trim_start_matches(&bits[..1]);
    if bits.len() - rest.len() > 4 { format!("{0}…{0}{rest}", &bits[..1]) } else { bits }
}

/// Whether the instruction spells the constant out.
fn repeats(def: Operand, value: &Value) -> bool {
    let instruction = def.instruction();
    let is_written = |number: i64| {
        value.as_constant().is_some_and(|it| {
            value.as_signed(it) == number.into() || BigInt::from(it.clone()) == number.into()
        })
    };
    def.is_def()
        && (matches!(instruction.name(), "G_CONSTANT" | "G_FCONSTANT")
            || instruction.uses().all(Operand::is_implicit)
                && instruction.operands().filter_map(Operand::immediate).any(is_written))
}

//! The values of operands that are not registers.

use mir_machine::{Operand, Referent};
use mir_syntax::body::{FloatFormat, OperandKind, ReferenceKind};
use mir_syntax::ir::{self, GlobalKind, Name};
use num_bigint::{BigInt, BigUint};

use super::interpreter::Value;
use super::{MOST_BITS, Semantics};
use crate::domain::Format;
use crate::graph::{Graph, NARROW, Node};

impl Semantics<'_> {
    /// An immediate as a constant of its own width, or of the narrowest usual one.
    pub fn constant(&self, graph: &mut Graph, operand: Operand) -> Option<Node> {
        match (operand.kind(), self.literal(graph, operand)) {
            (OperandKind::Immediate(_), Value::Number(number)) => {
                let fits = i32::try_from(number).is_ok() || u32::try_from(number).is_ok();
                Some(graph.constant(number, if fits { 32 } else { 64 }))
            }
            (_, Value::Bits(node)) => Some(node),
            _ => None,
        }
    }

    pub(super) fn literal(&self, graph: &mut Graph, operand: Operand) -> Value {
        let text = &self.function.text;
        let value = match *operand.kind() {
            _ if operand.has_target_flags() => None,
            OperandKind::TypedImmediate { width, value } => {
                integer(graph, &text[value], width).map(Value::Bits)
            }
            OperandKind::FloatImmediate { format, value } => float_bits(format, &text[value])
                .map(|bits| Value::Bits(graph.constant(bits as i128, format.bits()))),
            OperandKind::IntegerPredicate(predicate) => Some(Value::Number(32 + predicate as i128)),
            OperandKind::FloatPredicate(predicate) => Some(Value::Number(predicate as i128)),
            OperandKind::Reference { offset, .. } if let Some(bytes) = self.alignment(operand) => {
                Some(Value::Symbol(bytes.trailing_zeros() % 64, offset))
            }
            _ => operand.immediate().map(|number| Value::Number(number.into())),
        };
        value.unwrap_or(Value::Symbol(0, 0))
    }

    /// In bytes, of a stack object or a global variable. A function's address may carry a mode in its low bits.
    fn alignment(&self, operand: Operand) -> Option<u64> {
        let function = self.function;
        let OperandKind::Reference { id, .. } = *operand.kind() else { return None };
        let reference = function.body.references[id];
        match (reference.kind, operand.referent()) {
            (ReferenceKind::Stack, Referent::Entry(entry)) => {
                let realigns = !function.ir().is_some_and(|ir| ir.has_attribute("no-realign-stack"));
                let most = if realigns { u64::MAX } else { function.subtarget.stack_alignment().into() };
                Some(function.tables.stack[entry as usize].alignment?.min(most))
            }
            (ReferenceKind::FixedStack, Referent::Entry(entry)) => {
                function.tables.fixed_stack[entry as usize].alignment
            }
            (ReferenceKind::Global, _) => {
                let name = ir::unescape(&function.text[reference.name]);
                let global = function.context.module.as_ref()?.global(Name::new(reference.number, &name))?;
                global.alignment().filter(|_| global.kind() == GlobalKind::Variable)
            }
            _ => None,
        }
    }
}

/// A decimal number, `true` or `false`, cut to `width` bits.
pub(super) fn integer(graph: &mut Graph, text: &str, width: u32) -> Option<Node> {
    let small = match text {
        _ if width > MOST_BITS || text.len() > MOST_BITS as usize => return None,
        "true" => Ok(1),
        "false" => Ok(0),
        _ => text.parse(),
    };
    if let Ok(number) = small {
        return Some(graph.constant(number, width));
    }
    let bits: BigUint =
        (text.parse::<BigInt>().ok()? & ((BigInt::from(1) << width) - 1u8)).try_into().ok()?;
    let words = (0..width).step_by(NARROW as usize).zip(bits.iter_u64_digits().chain(std::iter::repeat(0)));
    let words: Vec<_> =
        words.map(|(offset, word)| graph.constant(word.into(), NARROW.min(width - offset))).collect();
    Some(graph.concat(&words))
}

/// An integer of LLVM IR with its type, or a vector of them with the first lowest, if it has `width` bits in all.
pub(super) fn integers(graph: &mut Graph, text: &str, width: u32) -> Option<Node> {
    let (count, elements) = match text.strip_prefix('<').and_then(|rest| rest.split_once("> ")) {
        Some((ty, elements)) => (ty.split_once(" x ")?.0.parse().ok()?, elements),
        // A dump leaves out a vector's type.
        None => (text.split(", ").count() as u32, text),
    };
    let size = width.checked_div(count).filter(|&size| size * count == width && size.is_multiple_of(8))?;
    let mut element = |text: &str| match text.strip_prefix(&format!("i{size} "))? {
        "undef" | "poison" => Some(graph.unknown(size)),
        number => integer(graph, number, size),
    };
    let parts: Vec<_> = match elements.strip_prefix("splat (") {
        Some(only) if elements != text => {
            (0..count).map(|_| element(only.trim_end_matches(')'))).collect::<Option<_>>()?
        }
        _ => elements.trim_matches(['<', '>']).split(", ").map(element).collect::<Option<_>>()?,
    };
    (parts.len() == count as usize).then(|| graph.concat(&parts))
}

/// The bits of a float as LLVM IR spells it.
fn float_bits(format: FloatFormat, text: &str) -> Option<u128> {
    let hexadecimal = |digits| u128::from_str_radix(digits, 16).ok();
    let double = match (format, text.split_at_checked(3)) {
        // Its register is an `s16`, which every operation would take for a `half`.
        (FloatFormat::BFloat, _) => return None,
        (FloatFormat::Half, Some(("0xH", digits))) | (FloatFormat::X86Fp80, Some(("0xK", digits))) => {
            return hexadecimal(digits);
        }
        // The low word is written first.
        (FloatFormat::Fp128, Some(("0xL", digits))) if digits.len() == 32 => {
            return Some(hexadecimal(digits)?.rotate_left(64));
        }
        _ => match text.strip_prefix("0x") {
            Some(digits) => f64::from_bits(u64::from_str_radix(digits, 16).ok()?),
            None => text.parse().ok()?,
        },
    };
    let (width, dropped) = match format {
        FloatFormat::Double => return Some(double.to_bits().into()),
        FloatFormat::Half => (16, 42),
        FloatFormat::Float => (32, 29),
        _ => return None,
    };
    let format = Format::of_width(width)?;
    if !double.is_nan() {
        return Some(format.encode(double).into());
    }
    // A NaN keeps its sign and the top of its payload, and does not become quiet.
    let payload = (double.to_bits() << 12 >> 12) >> dropped;
    (payload != 0).then(|| (format.encode(f64::INFINITY.copysign(double)) | payload).into())
}

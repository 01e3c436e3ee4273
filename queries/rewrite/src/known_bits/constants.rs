//! The one instruction that puts a constant in a register.

use mir_analysis::values::Values;
use mir_machine::{Constraint, Function, Operand, Properties};
use mir_syntax::body::{Element, Type};
use mir_target::{Family, Standard};

use crate::change::Argument;

/// An opcode, the width of its result, and its operands for a signed value that it can make.
type Maker = (&'static str, u32, fn(i64) -> Option<String>);

const ANY: fn(i64) -> Option<String> = |value| Some(value.to_string());

/// The first that fits the class and the value is taken.
fn makers(family: Family) -> &'static [Maker] {
    const ADD_TO_ZERO: fn(i64) -> Option<String> =
        |value| (-2048..2048).contains(&value).then(|| format!("$x0, {value}"));
    const UPPER: fn(i64) -> Option<String> = |value| {
        i32::try_from(value)
            .ok()
            .filter(|value| value & 0xfff == 0)
            .map(|value| (value as u32 >> 12).to_string())
    };
    match family {
        Family::AArch64 => &[("MOVi32imm", 32, ANY), ("MOVi64imm", 64, ANY)],
        Family::Amdgpu => &[
            ("S_MOV_B32", 32, ANY),
            ("S_MOV_B64", 64, |value| (-16..=64).contains(&value).then(|| value.to_string())),
            ("V_MOV_B32_e32", 32, |value| Some(format!("{value}, implicit $exec"))),
        ],
        Family::Hexagon => &[
            ("A2_tfrsi", 32, ANY),
            ("A2_tfrpi", 64, |value| i8::try_from(value).ok().map(|value| value.to_string())),
            ("CONST64", 64, ANY),
            ("PS_false", 8, |value| (value == 0).then(String::new)),
            ("PS_true", 8, |value| (value == -1).then(String::new)),
        ],
        Family::RiscV => {
            &[("ADDI", 32, ADD_TO_ZERO), ("ADDI", 64, ADD_TO_ZERO), ("LUI", 32, UPPER), ("LUI", 64, UPPER)]
        }
        Family::X86 => {
            &[("MOV8ri", 8, ANY), ("MOV16ri", 16, ANY), ("MOV32ri", 32, ANY), ("MOV64ri", 64, ANY)]
        }
        _ => &[],
    }
}

pub(super) struct Constants {
    /// After the legalizer, the kinds of G_CONSTANT that the function has, which are the ones known to be legal.
    legal: Option<Vec<(Type, Constraint)>>,
}

impl Constants {
    pub fn new(function: &Function) -> Constants {
        let mut legal = Vec::new();
        let constants = function
            .instructions()
            .filter(|instruction| instruction.standard() == Some(Standard::G_CONSTANT));
        for kind in constants.filter_map(|constant| kind(constant.operand(0)?)) {
            legal.extend((!legal.contains(&kind)).then_some(kind));
        }
        Constants { legal: function.has(Properties::LEGALIZED).then_some(legal) }
    }

    /// The opcode and the operands that give `result` its one value, and that value.
    pub fn replacement(
        &self,
        values: &Values,
        result: Operand,
        is_widened: bool,
    ) -> Option<(&'static str, Vec<Argument>, String)> {
        let (instruction, subtarget) = (result.instruction(), result.function.subtarget);
        // Without a virtual input it is some other way to make a constant.
        instruction.uses().find_map(Operand::virtual_register)?;
        let value = values.of(result)?;
        let number = value.as_signed(value.as_constant()?);
        let Some(class) = result.class().filter(|_| result.ty().is_none()) else {
            let kind @ (ty, _) = kind(result)?;
            let is_integer = !ty.is_vector() && matches!(ty.element(), Element::Scalar { .. });
            let is_generic = instruction.standard().is_some_and(|opcode| opcode != Standard::PHI)
                && result.class().is_none();
            let number = if value.width == 1 { value.is_nonzero().to_string() } else { number.to_string() };
            let arguments = vec![Argument::text(format!("i{} {number}", value.width))];
            let is_legal = self.legal.as_ref().is_none_or(|legal| legal.contains(&kind));
            return (is_integer && is_generic && is_legal).then_some(("G_CONSTANT", arguments, number));
        };
        // X86's peephole takes the immediate of a move under a SUBREG_TO_REG for all 64 bits.
        let is_unsigned = is_widened && subtarget.family() == Family::X86;
        let number =
            i64::try_from(if is_unsigned { value.as_constant()?.clone().into() } else { number }).ok()?;
        makers(subtarget.family()).iter().filter(|maker| maker.1 == value.width).find_map(
            |&(opcode, _, operands)| {
                let wanted = subtarget.desc(subtarget.opcode(opcode)?).operand(0)?.class()?;
                let operands = operands(number).filter(|_| subtarget.has_subclass_eq(wanted, class))?;
                Some((opcode, vec![Argument::text(operands)], number.to_string()))
            },
        )
    }
}

fn kind(result: Operand) -> Option<(Type, Constraint)> {
    Some((result.ty()?, result.function.virtuals[result.virtual_register()?].constraint))
}

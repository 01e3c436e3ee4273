//! The type rules of GlobalISel's generic opcodes.

mod casts;
mod memory;
mod vectors;

use std::fmt;
use std::ops::RangeInclusive;

use mir_machine::{Constraint, Instruction, Operand, Properties};
use mir_syntax::body::{OperandKind, ReferenceKind, Type};
use mir_syntax::{Diagnostic, Span, TextEdit};
use mir_target::Standard::{self, *};
use mir_target::{InstrDesc, InstrFlags, IntrinsicFlags, OperandType};

use crate::operands::leading;
use crate::targets::{TargetRules, ensure_in_range};
use crate::verdict::{Place, Verdict};

/// A back end's own `G_` opcodes do not count; LLVM checks those like selected ones.
pub(crate) fn is_generic(instruction: Instruction) -> bool {
    instruction.standard().is_some_and(|opcode| opcode.name().starts_with("G_"))
}

pub(crate) fn check(instruction: Instruction, desc: InstrDesc, rules: &dyn TargetRules) -> Verdict {
    let Some(opcode) = instruction.standard().filter(|_| is_generic(instruction)) else { return Ok(()) };
    let (function, name) = (instruction.function, instruction.name());
    ensure!(
        !function.has(Properties::SELECTED),
        SELECTION_STAGE,
        instruction,
        "the function is `selected`, but `{name}` is generic"
    );
    if desc.is(InstrFlags::BRANCH) && !desc.is(InstrFlags::INDIRECT_BRANCH) {
        ensure!(instruction.target().is_some(), OPERAND_KIND, instruction, "`{name}` needs a block");
    }
    let lost_its_type = |operand: Operand| {
        let register = operand.virtual_register().map(|register| &function.virtuals[register]);
        register.is_some_and(|it| {
            it.ty.is_none() && (it.constraint == Constraint::Unknown || it.in_broken_instruction)
        })
    };
    if instruction.operands().any(lost_its_type) {
        return Ok(());
    }
    check_type_indices(instruction, desc)?;
    casts::check(instruction, opcode)?;
    vectors::check(instruction, opcode, rules)?;
    memory::check(instruction, opcode)?;
    check_others(instruction, opcode)
}

/// Operands that share a type index, such as all three of G_ADD, have the same type.
fn check_type_indices(instruction: Instruction, desc: InstrDesc) -> Verdict {
    let mut firsts = [None::<Typed>; 6];
    for (operand, info) in instruction.operands().zip(desc.operands()) {
        ensure!(
            operand.physical_register().is_none(),
            OPERAND_KIND,
            operand,
            "`{}` cannot name `{}`; COPY it first",
            instruction.name(),
            operand.name()
        );
        let OperandType::GenericType(index) = info.operand_type() else { continue };
        let this = typed(operand)?;
        let first = *firsts[usize::from(index)].get_or_insert(this);
        this.must_match(first)?;
    }
    Ok(())
}

fn check_others(instruction: Instruction, opcode: Standard) -> Verdict {
    let name = instruction.name();
    match opcode {
        G_CONSTANT | G_FCONSTANT => {
            let ([result], [_, value]) = (types(instruction)?, leading(instruction));
            result.must(!result.ty.is_vector(), "a scalar or a pointer")?;
            let width = match (opcode, value.kind()) {
                (G_CONSTANT, OperandKind::TypedImmediate { width, .. }) => *width,
                (G_FCONSTANT, OperandKind::FloatImmediate { format, .. }) => format.bits(),
                (G_CONSTANT, _) => return Err(wrong_kind(value, "a typed integer such as `i32 7`")),
                _ => return Err(wrong_kind(value, "a typed float such as `float 1.0`")),
            };
            ensure!(
                result.may_have_size(width.into()),
                GENERIC_TYPE,
                value,
                "the constant has {width} bits, but {result}"
            );
        }
        G_ASSERT_SEXT | G_ASSERT_ZEXT | G_SEXT_INREG => {
            let [result, source] = types(instruction)?;
            immediate(instruction, 2, 1..=i64::from(source.element_size()) - 1)?;
            if opcode != G_SEXT_INREG {
                check_hint_keeps_its_place(result, source)?;
            }
        }
        G_ASSERT_ALIGN => immediate(instruction, 2, 1..=i64::MAX).map(drop)?,
        G_PHI => {
            let [result] = types(instruction)?;
            for input in instruction.uses() {
                typed(input)?.must_match(result)?;
            }
        }
        G_SELECT => {
            let [result, condition] = types(instruction)?;
            if condition.ty.is_vector() {
                condition.must_have_shape_of(result)?;
            }
        }
        G_ICMP | G_FCMP => typed_at(instruction, 2)?.must_have_shape_of(typed_at(instruction, 0)?)?,
        G_SCMP | G_UCMP => {
            let [result, source] = types(instruction)?;
            source.must_be_integer()?;
            result.must_be_integer()?;
            result.must(result.element_size() >= 2, "at least 2 bits wide")?;
            source.must_have_shape_of(result)?;
        }
        G_SMIN | G_SMAX | G_UMIN | G_UMAX => typed_at(instruction, 0)?.must_be_integer()?,
        G_SHL | G_LSHR | G_ASHR | G_ROTR | G_ROTL => {
            let [_, value, amount] = types(instruction)?;
            let wanted =
                if value.ty.is_vector() { "a vector, like the value" } else { "a scalar, like the value" };
            amount.must(amount.ty.is_vector() == value.ty.is_vector(), wanted)?;
        }
        G_BSWAP => {
            let [result] = types(instruction)?;
            result.must(result.element_size() % 16 == 0, "a multiple of 16 bits wide")?;
        }
        G_SBFX | G_UBFX => {
            let [result] = types(instruction)?;
            result.must(!result.ty.is_vector(), "a scalar")?;
        }
        G_IS_FPCLASS => {
            let [result, source] = types(instruction)?;
            result.must_be_integer()?;
            source.must_be_integer()?;
            source.must_have_shape_of(result)?;
            immediate(instruction, 2, 0..=0x3ff)?;
        }
        G_JUMP_TABLE | G_BRJT | G_CONSTANT_POOL => {
            let ([address], [_, entry]) = (types(instruction)?, leading(instruction));
            let (kind, what) = match opcode {
                G_CONSTANT_POOL => (ReferenceKind::Constant, "a constant such as `%const.0`"),
                _ => (ReferenceKind::JumpTable, "a table such as `%jump-table.0`"),
            };
            address.must_be_pointer()?;
            if entry.reference_kind() != Some(kind) {
                return Err(wrong_kind(entry, what));
            }
            if opcode == G_BRJT {
                let index = typed_at(instruction, 2)?;
                index.must(!index.ty.is_pointer(), "a scalar")?;
            }
        }
        G_UBSANTRAP => immediate(instruction, 0, -128..=127).map(drop)?,
        G_INTRINSIC
        | G_INTRINSIC_W_SIDE_EFFECTS
        | G_INTRINSIC_CONVERGENT
        | G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS => {
            let first = instruction.operands().find(|operand| !operand.is_def());
            let Some(intrinsic) = first.and_then(Operand::intrinsic) else {
                return Err(finding!(
                    OPERAND_KIND,
                    instruction,
                    "`{name}` takes `intrinsic(@name)` as its first input"
                ));
            };
            let release = instruction.function.context.release;
            let wanted = intrinsic_opcode(release.intrinsic_flags(intrinsic)).name();
            if wanted != name {
                let intrinsic = release.intrinsic_name(intrinsic);
                let edit = TextEdit::replace(instruction.syntax().opcode, wanted);
                return Err(finding!(
                    GENERIC_TYPE,
                    instruction,
                    "the attributes of `{intrinsic}` call for `{wanted}`"
                )
                .fix(format!("Change to `{wanted}`"), edit));
            }
        }
        _ => {}
    }
    Ok(())
}

fn intrinsic_opcode(flags: IntrinsicFlags) -> Standard {
    match (
        flags.contains(IntrinsicFlags::CONVERGENT),
        flags.intersects(IntrinsicFlags::READS_MEMORY | IntrinsicFlags::WRITES_MEMORY),
    ) {
        (false, false) => G_INTRINSIC,
        (false, true) => G_INTRINSIC_W_SIDE_EFFECTS,
        (true, false) => G_INTRINSIC_CONVERGENT,
        (true, true) => G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS,
    }
}

/// A hint is replaced by its source, so its result cannot be constrained differently.
fn check_hint_keeps_its_place(result: Typed, source: Typed) -> Verdict {
    let function = result.operand.function;
    let constraint =
        |of: Typed| of.operand.virtual_register().map(|register| function.virtuals[register].constraint);
    let agrees = match (constraint(result), constraint(source)) {
        (Some(Constraint::Generic | Constraint::Unknown), _) | (_, Some(Constraint::Unknown)) => true,
        (Some(Constraint::Bank(bank)), Some(Constraint::Class(class))) => {
            function.subtarget.bank_covers(bank, class)
        }
        (result, source) => result == source,
    };
    let name = result.operand.instruction().name();
    ensure!(
        agrees,
        SELECTION_STAGE,
        result,
        "`{name}` cannot change the bank or class of `{}`",
        source.operand.name()
    );
    Ok(())
}

/// A register operand with its type. It displays as "`%0` is `s32`".
#[derive(Clone, Copy)]
struct Typed<'f> {
    operand: Operand<'f>,
    ty: Type,
}

fn typed(operand: Operand) -> Verdict<Typed> {
    match operand.ty() {
        Some(ty) => Ok(Typed { operand, ty }),
        None if operand.is_register() => Err(wrong_kind(operand, "a virtual register with a type")),
        None => Err(wrong_kind(operand, "a register")),
    }
}

fn typed_at(instruction: Instruction, position: usize) -> Verdict<Typed> {
    typed(operand_at(instruction, position)?)
}

fn operand_at(instruction: Instruction, position: usize) -> Verdict<Operand> {
    let lack = || finding!(OPERAND_COUNT, instruction, "`{}` lacks operand {position}", instruction.name());
    instruction.operand(position).ok_or_else(lack)
}

/// The first operands.
fn types<const N: usize>(instruction: Instruction) -> Verdict<[Typed; N]> {
    let mut types = [typed_at(instruction, 0)?; N];
    for (position, slot) in types.iter_mut().enumerate().skip(1) {
        *slot = typed_at(instruction, position)?;
    }
    Ok(types)
}

fn immediate(instruction: Instruction, position: usize, range: RangeInclusive<i64>) -> Verdict<i64> {
    let operand = operand_at(instruction, position)?;
    let value = operand.immediate().ok_or_else(|| wrong_kind(operand, "a plain immediate"))?;
    ensure_in_range(operand, range).map(|()| value)
}

#[cold]
fn wrong_kind(operand: Operand, wanted: &str) -> Diagnostic {
    finding!(OPERAND_KIND, operand, "`{}` needs {wanted} here", operand.instruction().name())
}

impl Typed<'_> {
    fn size(self) -> u64 {
        self.operand.function.type_size(self.ty)
    }

    fn element_size(self) -> u32 {
        self.operand.function.element_size(self.ty)
    }

    fn is_size_known(self) -> bool {
        !self.ty.has_pointers() || self.operand.function.knows_pointer_sizes()
    }

    fn may_have_size(self, bits: u64) -> bool {
        self.size() == bits || !self.is_size_known()
    }

    fn must(self, holds: bool, be: &str) -> Verdict {
        ensure!(
            holds,
            GENERIC_TYPE,
            self,
            "{self}, but `{}` needs it to be {be}",
            self.operand.instruction().name()
        );
        Ok(())
    }

    /// Like `must`, for a rule that involves `other` too.
    fn must_beside(self, other: Typed, holds: bool, rule: &str) -> Verdict {
        ensure!(
            holds,
            GENERIC_TYPE,
            self,
            "{self} and {other}, but `{}` {rule}",
            self.operand.instruction().name()
        );
        Ok(())
    }

    fn must_be_pointer(self) -> Verdict {
        self.must(self.ty.is_pointer(), "a pointer")
    }

    fn must_be_integer(self) -> Verdict {
        self.must(!self.ty.has_pointers(), "no pointer")
    }

    fn must_be_vector(self) -> Verdict {
        self.must(self.ty.is_vector(), "a vector")
    }

    fn must_match(self, other: Typed) -> Verdict {
        self.must_beside(other, self.ty == other.ty, "needs them to have the same type")
    }

    fn must_have_shape_of(self, other: Typed) -> Verdict {
        let shape = |ty: Type| (ty.is_vector(), ty.element_count(), ty.is_scalable());
        self.must_beside(
            other,
            shape(self.ty) == shape(other.ty),
            "needs them to have the same number of elements",
        )
    }
}

impl Place for Typed<'_> {
    fn place(&self) -> Span {
        self.operand.span()
    }
}

impl fmt::Display for Typed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` is `{}`", self.operand.name(), self.ty)
    }
}

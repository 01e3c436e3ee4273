//! An instruction's operands against its descriptor: their number, kind, ties, class and flags.

use mir_machine::{
    Constraint, Instruction, Operand, Properties, Register, Signature, VirtualId, describe_operand,
};
use mir_syntax::body::{OperandKind, ReferenceKind, RegisterFlags};
use mir_syntax::{Diagnostic, Span, TextEdit};
use mir_target::{InstrDesc, InstrFlags, OperandInfo, OperandType, PhysReg, RegClass, Standard};

use crate::generic;
use crate::targets::TargetRules;
use crate::verdict::{Verdict, without_flag};

pub(crate) fn check(instruction: Instruction, desc: InstrDesc, rules: &dyn TargetRules) -> Verdict {
    check_count(instruction, desc)?;
    let (mut infos, def_count) = (desc.operands(), def_count(instruction, desc));
    for (position, operand) in instruction.operands().enumerate() {
        let info = infos.next();
        if let Some(info) = info {
            check_kind(operand, position, position < def_count, desc, info, rules)?;
        }
        if !operand.is_register() {
            continue;
        }
        check_tie(operand, desc, info)?;
        if operand.flags().contains(RegisterFlags::DEBUG_USE) && !instruction.is_debug() {
            let diagnostic =
                finding!(INVALID_FLAG, operand, "only a debug instruction can have a `debug-use`");
            return Err(without_flag(diagnostic, operand, RegisterFlags::DEBUG_USE));
        }
        let wanted = info.and_then(OperandInfo::class);
        match operand.register() {
            Some(Register::Physical(register)) => check_physical(operand, desc, register, wanted)?,
            Some(Register::Virtual(register)) => check_virtual(operand, register, wanted)?,
            None => {}
        }
    }
    Ok(())
}

fn def_count(instruction: Instruction, desc: InstrDesc) -> usize {
    let returns_nothing = instruction.standard() == Some(Standard::PATCHPOINT)
        && !instruction.operand(0).is_some_and(Operand::is_register);
    if returns_nothing { 0 } else { desc.def_count() }
}

fn check_count(instruction: Instruction, desc: InstrDesc) -> Verdict {
    let declared = desc.operand_count();
    let is_variadic = desc.is(InstrFlags::VARIADIC);
    let is_given = |position| instruction.operand(position).is_some_and(|operand| !operand.is_implicit());
    // The last declared operand of a variadic opcode stands for the list, whose place an implicit one can take.
    if declared > 0 && !is_given(declared - 1) {
        let given = instruction.explicit_operands().count();
        if !(is_variadic && given + 1 == declared && instruction.operand_count() >= declared) {
            return Err(missing_operand(instruction, desc, given));
        }
    }
    let may_follow = |operand: &Operand| {
        operand.is_implicit()
            || operand.is_register_mask()
            || *operand.kind() == OperandKind::McSymbol
            || matches!(
                operand.reference_kind(),
                Some(ReferenceKind::Metadata | ReferenceKind::InlineExpression)
            )
    };
    let others = if is_variadic { 0..0 } else { declared..instruction.operand_count() };
    match others.filter_map(|position| instruction.operand(position)).find(|operand| !may_follow(operand)) {
        Some(extra) => {
            let (name, signature) = (instruction.name(), signature(instruction, desc));
            let diagnostic =
                finding!(OPERAND_COUNT, extra, "`{name}` has no place for this operand: `{signature}`");
            let before = instruction
                .operands()
                .map(|operand| operand.span().end)
                .filter(|&end| end <= extra.span().start);
            let start = before
                .chain([instruction.syntax().opcode.end])
                .max()
                .filter(|&end| end <= extra.span().start);
            Err(match start {
                Some(start) => {
                    diagnostic.possible_fix("Remove it", TextEdit::delete(Span { start, ..extra.span() }))
                }
                None => diagnostic,
            })
        }
        None => Ok(()),
    }
}

#[cold]
fn missing_operand(instruction: Instruction, desc: InstrDesc, given: usize) -> Diagnostic {
    let is_misfit = |(operand, info): (Operand, OperandInfo)| {
        let wants_register = info.class().is_some() && info.operand_type() == OperandType::Register;
        (operand.position() < desc.def_count() && !operand.is_def() && !info.is_optional_def())
            || (wants_register && !operand.is_register())
            || (info.operand_type() == OperandType::Immediate && operand.is_register())
    };
    let position = instruction.explicit_operands().zip(desc.operands()).position(is_misfit).unwrap_or(given);
    let what = desc.operand(position).map(|info| describe_operand(instruction.function.subtarget, info));
    let role = if position < desc.def_count() { "its result" } else { &format!("operand {position}") };
    let (name, what, signature) =
        (instruction.name(), what.unwrap_or_default(), signature(instruction, desc));
    let others = match desc.operand_count() - given - 1 {
        0 => String::new(),
        others => format!(" and {others} more"),
    };
    finding!(OPERAND_COUNT, instruction, "`{name}` lacks {role} ({what}){others}: `{signature}`")
}

fn signature(instruction: Instruction, desc: InstrDesc) -> String {
    Signature::new(instruction.function.subtarget, desc).text
}

fn check_kind(
    operand: Operand,
    position: usize,
    is_result: bool,
    desc: InstrDesc,
    info: OperandInfo,
    rules: &dyn TargetRules,
) -> Verdict {
    let fault = if is_result {
        (!(operand.is_def() || operand.is_register() && info.is_optional_def()))
            .then_some("a register that it defines")
    } else if desc.is(InstrFlags::VARIADIC) && position + 1 == desc.operand_count() {
        None
    } else if operand.is_def() && !info.is_optional_def() && !desc.is(InstrFlags::VARIADIC_OPS_ARE_DEFS) {
        Some("an input, not a definition")
    } else if operand.is_register() {
        match info.operand_type() {
            OperandType::Immediate => Some("an immediate, not a register"),
            OperandType::PcRelative if !rules.allows_pc_relative_register(operand.instruction()) => {
                Some("a block or a symbol")
            }
            _ => None,
        }
    } else {
        (info.tied_to().is_some()
            || info.operand_type() == OperandType::Register && !operand.is_frame_index())
        .then_some("a register")
    };
    let Some(wanted) = fault else { return Ok(()) };
    let (name, signature) = (desc.name(), signature(operand.instruction(), desc));
    Err(finding!(OPERAND_KIND, operand, "operand {position} of `{name}` must be {wanted}: `{signature}`"))
}

fn check_tie(operand: Operand, desc: InstrDesc, info: Option<OperandInfo>) -> Verdict {
    let Some(def) = operand.tied().filter(|_| operand.is_use()) else { return Ok(()) };
    let name = operand.instruction().name();
    let Some(info) = info else {
        let may_be_tied = operand.is_implicit() || def.position() >= desc.def_count();
        ensure!(
            may_be_tied,
            TIED_OPERANDS,
            operand,
            "only an implicit use can be tied to this result of `{name}`"
        );
        return Ok(());
    };
    match info.tied_to() {
        None => Err(finding!(TIED_OPERANDS, operand, "`{name}` does not tie this operand")),
        Some(wanted) if wanted != def.position() => {
            Err(finding!(TIED_OPERANDS, operand, "`{name}` ties this operand to operand {wanted}"))
        }
        Some(_) => match (operand.physical_register(), def.physical_register()) {
            (Some(read), Some(written)) if read != written => {
                let written = def.name();
                Err(finding!(
                    TIED_OPERANDS,
                    operand,
                    "`{name}` ties this operand to its result, so it must be `{written}`"
                )
                .related(def.span(), "the tied result")
                .possible_fix(
                    format!("Change to `{written}`"),
                    TextEdit::replace(operand.name_span(), written),
                ))
            }
            _ => Ok(()),
        },
    }
}

fn check_physical(operand: Operand, desc: InstrDesc, register: PhysReg, wanted: Option<RegClass>) -> Verdict {
    let subtarget = operand.function.subtarget;
    if let Some(class) = wanted.filter(|&class| !subtarget.class_contains(class, register)) {
        let (name, class) = (operand.name(), subtarget.class_name(class));
        return Err(finding!(
            OPERAND_CLASS,
            operand,
            "`{}` needs a `{class}` register here, and `{name}` is not one",
            desc.name()
        ));
    }
    let pins = if operand.is_def() {
        InstrFlags::EXTRA_DEF_REG_ALLOC_REQ
    } else {
        InstrFlags::EXTRA_SRC_REG_ALLOC_REQ
    };
    if operand.flags().contains(RegisterFlags::RENAMABLE)
        && subtarget.is_always_reserved(register)
        && !desc.is(pins)
    {
        let diagnostic =
            finding!(INVALID_FLAG, operand, "`{}` is reserved, so it cannot be `renamable`", operand.name());
        return Err(without_flag(diagnostic, operand, RegisterFlags::RENAMABLE));
    }
    Ok(())
}

fn check_virtual(operand: Operand, register: VirtualId, wanted: Option<RegClass>) -> Verdict {
    if operand.is_def() && operand.is_undef() && operand.subregister().is_none() {
        let diagnostic = finding!(INVALID_FLAG, operand, "only a definition of a subregister can be `undef`");
        return Err(without_flag(diagnostic, operand, RegisterFlags::UNDEF));
    }
    let declared = &operand.function.virtuals[register];
    let verdict = match declared.constraint {
        Constraint::Class(class) => check_class(operand, class, wanted),
        Constraint::Bank(_) | Constraint::Generic => check_generic_register(operand, register, wanted),
        Constraint::Unknown => Ok(()),
    };
    verdict.map_err(|diagnostic| match !operand.span().touches(declared.constraint_span.start) {
        true => {
            diagnostic.related(declared.constraint_span, format!("`{}` is declared here", operand.name()))
        }
        false => diagnostic,
    })
}

fn check_class(operand: Operand, class: RegClass, wanted: Option<RegClass>) -> Verdict {
    let (subtarget, index) = (operand.function.subtarget, operand.subregister());
    let names = || (operand.name(), subtarget.class_name(class), operand.instruction().name());
    let narrow_to = |diagnostic: Diagnostic, fitting: Option<RegClass>| {
        let declared =
            operand.virtual_register().map(|register| operand.function.virtuals[register].constraint_span);
        let Some((span, fitting)) = declared.zip(fitting.map(|class| subtarget.class_name(class))) else {
            return diagnostic;
        };
        diagnostic.possible_fix(
            format!("Make `{}` a `{fitting}`", operand.name()),
            TextEdit::replace(span, fitting),
        )
    };
    if index.is_none() {
        let Some(wanted) = wanted.filter(|&wanted| !subtarget.has_subclass_eq(wanted, class)) else {
            return Ok(());
        };
        let ((name, actual, opcode), needed) = (names(), subtarget.class_name(wanted));
        let diagnostic = finding!(
            OPERAND_CLASS,
            operand,
            "`{opcode}` needs a `{needed}` here, but `{name}` is a `{actual}`"
        );
        return Err(narrow_to(diagnostic, subtarget.common_subclass(class, wanted).or(Some(wanted))));
    }
    let with_index = subtarget.subclass_with_sub_reg(class, index);
    if with_index != Some(class) {
        let ((name, actual, _), part) = (names(), subtarget.sub_reg_index_name(index));
        let lack = if with_index.is_some() { "not all of which have" } else { "which has no" };
        return Err(narrow_to(
            finding!(INVALID_SUBREGISTER, operand, "`{name}` is a `{actual}`, {lack} `{part}`"),
            with_index,
        ));
    }
    let Some(wanted) = wanted else { return Ok(()) };
    let widest = subtarget.largest_legal_superclass(class).unwrap_or(class);
    let fitting = subtarget.matching_super_class(widest, wanted, index);
    if fitting.is_some_and(|fitting| subtarget.has_subclass_eq(fitting, class)) {
        return Ok(());
    }
    let ((_, actual, opcode), needed, part) =
        (names(), subtarget.class_name(wanted), subtarget.sub_reg_index_name(index));
    let diagnostic = finding!(
        OPERAND_CLASS,
        operand,
        "`{opcode}` needs a `{needed}` here, and `{part}` of a `{actual}` is not one"
    );
    Err(narrow_to(diagnostic, fitting))
}

fn check_generic_register(operand: Operand, register: VirtualId, wanted: Option<RegClass>) -> Verdict {
    let (function, instruction, name) = (operand.function, operand.instruction(), || operand.name());
    let (subtarget, declared) = (function.subtarget, &function.virtuals[register]);
    if operand.is_undef() {
        let diagnostic =
            finding!(INVALID_FLAG, operand, "a generic register cannot be `undef`; use G_IMPLICIT_DEF");
        return Err(without_flag(diagnostic, operand, RegisterFlags::UNDEF));
    }
    // A debug value may outlive the definition of its register.
    let is_orphan = instruction.is_debug() && declared.definition_count == 0;
    if !is_orphan || function.has(Properties::TRACKS_DEBUG_USER_VALUES) {
        let is_selected = function.has(Properties::SELECTED);
        ensure!(
            !is_selected,
            SELECTION_STAGE,
            operand,
            "the function is `selected`, so `{}` needs a class",
            name()
        );
        ensure!(
            declared.ty.is_some() || declared.in_broken_instruction,
            GENERIC_TYPE,
            operand,
            "`{}` has no type",
            name()
        );
        if let (Constraint::Bank(bank), Some(ty)) = (declared.constraint, declared.ty) {
            let fits = ty.is_scalable() || function.type_size(ty) <= u64::from(subtarget.bank_size(bank));
            ensure!(
                fits,
                SELECTION_STAGE,
                operand,
                "bank `{}` is too small for `{ty}`",
                subtarget.bank_name(bank)
            );
        } else if declared.constraint == Constraint::Generic {
            let has_banks = function.has(Properties::REG_BANK_SELECTED);
            ensure!(
                !has_banks,
                SELECTION_STAGE,
                operand,
                "the function is `regBankSelected`, so `{}` needs a bank",
                name()
            );
        }
    }
    ensure!(
        operand.subregister().is_none(),
        INVALID_SUBREGISTER,
        operand,
        "`{}` is generic, so it has no subregisters",
        name()
    );
    if let Some(wanted) = wanted.filter(|_| !generic::is_generic(instruction)) {
        let (opcode, class) = (instruction.name(), subtarget.class_name(wanted));
        return Err(finding!(
            OPERAND_CLASS,
            operand,
            "`{opcode}` needs a `{class}` here, but `{}` has no class",
            name()
        ));
    }
    Ok(())
}

/// The first operands, of an instruction whose descriptor declares at least as many.
pub(crate) fn leading<'f, const N: usize>(instruction: Instruction<'f>) -> [Operand<'f>; N] {
    std::array::from_fn(|position| instruction.operand(position).expect("the operand count has been checked"))
}

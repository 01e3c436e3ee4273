//! What llc accepts in an instruction though its author is very likely wrong.

use std::sync::OnceLock;

use mir_machine::{AsmFlag, Cfg, Function, Instruction, Operand, Register};
use mir_syntax::TextEdit;
use mir_syntax::body::RegisterFlags;
use mir_target::{LaneMask, RegClass, Standard};

use crate::operands::leading;
use crate::verdict::Verdict;

/// The lanes of each virtual register that some definition may write. Few functions need them.
pub(crate) type WrittenLanes = OnceLock<Vec<LaneMask>>;

pub(crate) fn check(instruction: Instruction, written: &WrittenLanes) -> Verdict {
    match instruction.standard() {
        Some(Standard::REG_SEQUENCE) => reg_sequence(instruction)?,
        Some(Standard::COPY) => copy_size(instruction)?,
        Some(Standard::INLINEASM | Standard::INLINEASM_BR) => {
            instruction.asm_groups().try_for_each(asm_comment)?
        }
        _ if instruction.is_debug() => return Ok(()),
        _ => {}
    }
    let is_virtual_read = |it: &Operand| it.virtual_register().is_some() && it.is_use() && it.reads();
    instruction.operands().filter(is_virtual_read).try_for_each(|read| unwritten_lanes(read, written))
}

/// Each index operand with the lanes that it writes.
fn sequence_indices(sequence: Instruction<'_>) -> impl Iterator<Item = (Operand<'_>, LaneMask)> + Clone {
    let indices = sequence.operands().skip(2).step_by(2);
    indices.filter_map(move |index| {
        Some((index, sequence.function.subtarget.index_lanes(index.subregister_index()?)))
    })
}

fn reg_sequence(sequence: Instruction) -> Verdict {
    let [result] = leading(sequence);
    let mut written = LaneMask::NONE;
    for (index, lanes) in sequence_indices(sequence) {
        let name = index.text();
        let is_inside = result.lanes().contains(lanes);
        ensure!(is_inside, REG_SEQUENCE_INDEX, index, "`{name}` lies outside `{}`", result.name());
        if written.intersects(lanes)
            && let Some((first, _)) = sequence_indices(sequence).find(|(_, other)| other.intersects(lanes))
        {
            return Err(finding!(
                REG_SEQUENCE_INDEX,
                index,
                "`{name}` writes lanes that `{}` has written",
                first.text()
            )
            .related(first.span(), "first written here"));
        }
        written |= lanes;
    }
    Ok(())
}

fn unwritten_lanes(read: Operand, written: &WrittenLanes) -> Verdict {
    let function = read.function;
    let Some(register) = read.virtual_register().filter(|&id| !function.virtuals[id].in_broken_instruction)
    else {
        return Ok(());
    };
    let Some(first) = function.virtuals[register].first_definition.map(|id| function.operand(id)) else {
        return Ok(());
    };
    // LLVM's verifier looks for undefined reads everywhere but in the entry block.
    let is_too_early =
        first.instruction().id >= read.instruction().id && read.instruction().block().id == Cfg::ENTRY;
    let mut diagnostic = if is_too_early && function.cfg.predecessors(Cfg::ENTRY).is_empty() {
        finding!(UNWRITTEN_LANES, read, "`{}` is read before it is written", read.name())
    } else if read.subregister().is_none()
        || written.get_or_init(|| written_lanes(function))[register.index()].intersects(read.lanes())
    {
        return Ok(());
    } else {
        let index = function.subtarget.sub_reg_index_name(read.subregister());
        finding!(UNWRITTEN_LANES, read, "nothing writes `{index}` of `{}`", read.name())
    };
    // A bundle's header and its members must be marked together, which is a job for detect-dead-lanes.
    if read.class().is_some() && !read.instruction().is_bundled() {
        diagnostic = diagnostic.possible_fix("Mark the read `undef`", read.add_flag(RegisterFlags::UNDEF));
    }
    Err(diagnostic.related(first.span(), format!("`{}` is written here", read.name())))
}

fn written_lanes(function: &Function) -> Vec<LaneMask> {
    let of_definition = |def: Operand| match def.instruction() {
        writer if writer.is_broken() => LaneMask::ALL,
        writer if writer.standard() == Some(Standard::REG_SEQUENCE) => {
            sequence_indices(writer).fold(LaneMask::NONE, |all, (_, lanes)| all | lanes)
        }
        _ => def.lanes(),
    };
    let of_register = |id| function.definitions(id).fold(LaneMask::NONE, |all, def| all | of_definition(def));
    function.virtuals.indices().map(of_register).collect()
}

/// Many copies change size on purpose, as from a scalar float to its vector register. One between a register
/// and a tuple of such registers never does.
fn copy_size(copy: Instruction) -> Verdict {
    let ([to, from], subtarget) = (leading(copy), copy.function.subtarget);
    let (Some(to_size), Some(from_size)) = (to.size(), from.size()) else { return Ok(()) };
    if to_size == from_size || to_size.min(from_size) < 32 {
        return Ok(());
    }
    let class = |operand: Operand| -> Option<RegClass> {
        match (operand.register()?, operand.subregister()) {
            (Register::Physical(register), _) => subtarget.minimal_class(register),
            (_, index) if index.is_none() => operand.class(),
            (_, index) => subtarget.sub_register_class(operand.class()?, index),
        }
    };
    let (wide, narrow_size) = if to_size > from_size { (to, from_size) } else { (from, to_size) };
    let Some(member) = class(wide).and_then(|class| subtarget.class_members(class).next()) else {
        return Ok(());
    };
    let is_peer = |&(index, part): &(_, _)| {
        subtarget.index_size(index) == Some(narrow_size) && subtarget.is_in_allocatable_class(part)
    };
    let is_tuple = subtarget.sub_registers(member).filter(is_peer).count() > 1;
    ensure!(!is_tuple, COPY_SIZE, from, "this copies {from_size} bits into the {to_size} of `{}`", to.name());
    Ok(())
}

fn asm_comment((word, flag): (Operand, AsmFlag)) -> Verdict {
    let (function, subtarget) = (word.function, word.function.subtarget);
    let rest = function.text[word.span().end as usize..].trim_start_matches([' ', '\t']);
    let Some(comment) = rest.strip_prefix("/*").and_then(|rest| rest.split_whitespace().next()) else {
        return Ok(());
    };
    let (kind, class) = comment.split_once(':').unwrap_or((comment, ""));
    if AsmFlag::KINDS.contains(&kind) && flag.kind() != Some(kind) {
        let actual = flag.kind().unwrap_or("nothing");
        return Err(finding!(
            ASM_FLAG_COMMENT,
            word,
            "{} means `{actual}`, but the comment says `{kind}`",
            word.text()
        ));
    }
    let meant = subtarget
        .class(&class.to_lowercase())
        .filter(|_| kind.starts_with("reg") && flag.tied_group().is_none());
    let Some(meant) = meant.filter(|&meant| flag.class(subtarget) != Some(meant)) else { return Ok(()) };
    let actual =
        flag.class(subtarget).map_or("no class".into(), |class| format!("`{}`", subtarget.class_name(class)));
    let (right, release) = (flag.with_class(meant).0.to_string(), function.context.release.major());
    Err(finding!(
        ASM_FLAG_COMMENT,
        word,
        "in LLVM {release}, {} names {actual}, but the comment says `{class}`",
        word.text()
    )
    .fix(format!("Change to {right}"), TextEdit::replace(word.span(), right)))
}

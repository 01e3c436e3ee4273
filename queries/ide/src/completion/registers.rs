//! The registers, subregister indices, classes and banks that fit a place.

use mir_machine::{Constraint, Function, Instruction, Operand, Properties, Register, VirtualId};
use mir_target::{ClassFlags, OperandInfo, OperandType, PhysReg, RegClass, Standard, SubRegIndex};
use rustc_hash::FxHashSet;

use super::{Completion, CompletionKind, MOST_ITEMS, Offers};
use crate::cursor::Cursor;

/// A penalty above that for the length of any name.
const UNSUITED: u32 = 256;

/// The registers that hold a value at the cursor and fit `info`, nearest definition first. Where a whole
/// register is too wide, its parts are offered.
pub(super) fn in_scope(cursor: &Cursor, info: Option<OperandInfo>, offers: &mut Offers) {
    let function = cursor.function;
    let is_physical = offers.typed.starts_with('$');
    let is_copy = cursor.desc.is_some_and(|desc| desc.standard() == Some(Standard::COPY));
    let takes_physical = is_physical
        || is_copy
        || function.has(Properties::NO_VREGS)
        || info.is_none_or(|it| it.class().is_some());
    let mut seen = FxHashSet::default();
    let definitions = earlier_instructions(cursor)
        .flat_map(Instruction::defs)
        .filter_map(|it| Some((it.register()?, Some(it))));
    let live_ins = function.block_at(cursor.offset).into_iter().flat_map(|block| block.live_ins());
    for (register, definition) in definitions.chain(live_ins.map(|(it, _)| (Register::Physical(it), None))) {
        match register {
            _ if offers.seen > 2 * MOST_ITEMS => break,
            Register::Virtual(id) if !is_physical && seen.insert(register) => {
                offer_virtual(function, id, definition, info, offers)
            }
            Register::Physical(physical)
                if takes_physical && seen.insert(register) && fits(function, physical, info) =>
            {
                let is_here = definition
                    .is_none_or(|it| Some(it.instruction().block()) == function.block_at(cursor.offset));
                let detail = definition.map_or("live-in", |it| it.instruction().name());
                let name = function.register_name(register);
                offers.offer(&name, 1 + u32::from(!is_here), || {
                    Completion::new(&name, CompletionKind::Register, detail)
                });
            }
            _ => {}
        }
    }
    if is_physical || function.has(Properties::NO_VREGS) && info.is_some_and(|info| info.class().is_some()) {
        physical(function, info, &seen, offers);
    }
}

/// Every physical register that fits, but those in `offered`.
pub(super) fn physical(
    function: &Function,
    info: Option<OperandInfo>,
    offered: &FxHashSet<Register>,
    offers: &mut Offers,
) {
    let subtarget = function.subtarget;
    let mut name = String::from("$");
    for register in subtarget.registers().filter(|&register| fits(function, register, info)) {
        name.replace_range(1.., subtarget.register_name(register));
        let class = || subtarget.minimal_class(register).map_or("", |class| subtarget.class_name(class));
        let penalty = || {
            if offered.contains(&Register::Physical(register)) { None } else { Some(3 + name.len() as u32) }
        };
        if let Some(penalty) = penalty() {
            offers.offer(&name, penalty, || Completion::new(&name, CompletionKind::Register, class()));
        }
    }
    offers.offer("$noreg", 3 + "$noreg".len() as u32, || {
        Completion::new("$noreg", CompletionKind::Register, "")
    });
}

/// The indices that `class` has, and that give a part within `wanted`; all, if nothing is known.
pub(super) fn indices(
    function: &Function,
    class: Option<RegClass>,
    wanted: Option<RegClass>,
    prefix: &str,
    offers: &mut Offers,
) {
    let subtarget = function.subtarget;
    for index in subtarget
        .sub_reg_indices()
        .filter(|&index| class.is_none_or(|it| has_part(function, it, index, wanted)))
    {
        let label = format!("{prefix}{}", subtarget.sub_reg_index_name(index));
        let range = subtarget.index_range(index);
        offers.offer(&label, label.len() as u32, || {
            let bits = range.map(|range| format!("bits {}..{}", range.offset, range.offset + range.size));
            Completion::new(&label, CompletionKind::Value, bits.unwrap_or_default())
        });
    }
}

/// Those within `wanted`, or else banks too. Those that suit the `source` of a copy come first, then those in use.
pub(super) fn classes(
    function: &Function,
    wanted: Option<RegClass>,
    is_generic: bool,
    source: Option<Register>,
    offers: &mut Offers,
) {
    let subtarget = function.subtarget;
    let in_use: FxHashSet<_> = function.virtuals.indices().filter_map(|id| function.class(id)).collect();
    let is_allocatable = |&class: &RegClass| subtarget.class_flags(class).contains(ClassFlags::ALLOCATABLE);
    for class in subtarget.classes().filter(is_allocatable) {
        if wanted.is_none_or(|wanted| subtarget.has_subclass_eq(wanted, class)) {
            let name = subtarget.class_name(class);
            let suits = source.is_some_and(|source| match source {
                Register::Physical(register) => subtarget.class_contains(class, register),
                Register::Virtual(id) => function.class(id) == Some(class),
            });
            let rank = if in_use.contains(&class) { 1 } else { 2 + name.len() as u32 };
            let penalty = if suits { rank } else { UNSUITED + rank };
            let detail = || format!("{} bits", subtarget.class_size(class));
            offers.offer(name, penalty, || Completion::new(name, CompletionKind::Class, detail()));
        }
    }
    let banks = subtarget.banks().map(|bank| (subtarget.bank_name(bank), "bank"));
    for (name, detail) in [("_", "no bank")].into_iter().chain(banks).filter(|_| wanted.is_none()) {
        offers.offer(name, if is_generic { 0 } else { UNSUITED + 2 }, || {
            Completion::new(name, CompletionKind::Class, detail)
        });
    }
}

/// Backwards through the cursor's block and those that dominate it. Where a value may come along any
/// edge, as into a PHI or out of SSA form, all other instructions follow.
fn earlier_instructions<'f>(cursor: &Cursor<'f>) -> impl Iterator<Item = Instruction<'f>> {
    let (function, line) = (cursor.function, cursor.line);
    let block = function.block_at(cursor.offset);
    let dominators = function.dominators();
    let chain = std::iter::successors(block, move |block| {
        dominators.immediate(block.id).map(|id| function.block(id))
    });
    let above = chain.flat_map(move |it| {
        it.instructions().rev().skip_while(move |other| Some(it) == block && other.span().end >= line.start)
    });
    let is_phi = cursor.desc.is_some_and(|desc| desc.name().ends_with("PHI"));
    let is_unsure =
        !function.has(Properties::SSA) || block.is_some_and(|block| !dominators.is_reachable(block.id));
    let others = (is_phi || is_unsure).then(|| function.instructions().rev());
    above.chain(others.into_iter().flatten().filter(move |other| is_phi || !line.touches(other.span().start)))
}

fn offer_virtual(
    function: &Function,
    id: VirtualId,
    definition: Option<Operand>,
    info: Option<OperandInfo>,
    offers: &mut Offers,
) {
    let (subtarget, register) = (function.subtarget, &function.virtuals[id]);
    let wanted = info.and_then(OperandInfo::class);
    let is_generic = info.is_some_and(|info| matches!(info.operand_type(), OperandType::GenericType(_)));
    let mut offer = |suffix: &str, penalty| {
        let label = function.register_name(Register::Virtual(id)) + suffix;
        offers.offer(&label, penalty, || {
            let ty = register.ty.map(|ty| format!("({ty})")).unwrap_or_default();
            let detail = format!(
                "{}{ty} = {}",
                &function.text[register.constraint_span],
                definition.map_or("", |it| it.instruction().name())
            );
            Completion::new(&label, CompletionKind::Register, detail)
        });
    };
    match (register.constraint, wanted) {
        (Constraint::Class(class), Some(wanted)) if !subtarget.has_subclass_eq(wanted, class) => {
            let is_wider = subtarget.class_size(class) > subtarget.class_size(wanted);
            let parts = subtarget
                .sub_reg_indices()
                .filter(|&index| is_wider && has_part(function, class, index, Some(wanted)));
            parts.for_each(|index| offer(&format!(".{}", subtarget.sub_reg_index_name(index)), 1));
        }
        (Constraint::Bank(_) | Constraint::Generic, Some(_)) => {}
        (Constraint::Class(_), None) if is_generic && register.ty.is_none() => {}
        _ => offer("", 0),
    }
}

fn has_part(function: &Function, class: RegClass, index: SubRegIndex, wanted: Option<RegClass>) -> bool {
    let subtarget = function.subtarget;
    let holder = match wanted {
        Some(wanted) => subtarget.matching_super_class(class, wanted, index),
        None => subtarget.subclass_with_sub_reg(class, index),
    };
    holder == Some(class)
}

fn fits(function: &Function, register: PhysReg, info: Option<OperandInfo>) -> bool {
    info.and_then(OperandInfo::class).is_none_or(|class| function.subtarget.class_contains(class, register))
}

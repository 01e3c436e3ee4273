//! The back end's names: classes, banks, physical registers, subregister indices, masks and intrinsics.

use mir_machine::{Function, Referent, Symbol};
use mir_syntax::Span;
use mir_syntax::body::OperandKind;
use mir_syntax::schema::Value;
use mir_target::{ClassFlags, Intrinsic, IntrinsicFlags, PhysReg, RegClass, RegMask, SubRegIndex, Subtarget};

use rustc_hash::FxHashSet;

use super::list;
use crate::{Located, Markdown};

pub(super) fn physical_register(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let occurrence = at.function.occurrence_at(offset)?;
    let Symbol::Physical(register) = occurrence.symbol else { return None };
    let subtarget = at.function.subtarget;
    out.code(name(subtarget, register));
    if let Some((class, size)) = usual_class(subtarget, register).zip(subtarget.register_size(register)) {
        out.text(format!(" · {size} bits · {}", subtarget.class_name(class)));
    }
    let callee_saved = at.function.callee_saved.as_deref().unwrap_or_default();
    for (holds, words) in [
        (subtarget.is_constant(register), " · constant"),
        (subtarget.is_always_reserved(register), " · reserved"),
        (callee_saved.iter().any(|&saved| subtarget.is_sub_register_eq(saved, register)), " · callee-saved"),
    ] {
        if holds {
            out.text(words);
        }
    }
    Some(occurrence.span)
}

/// Apart from the heading, so that the register's value comes between them.
pub(super) fn aliases(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let occurrence = at.function.occurrence_at(offset)?;
    let Symbol::Physical(register) = occurrence.symbol else { return None };
    let subtarget = at.function.subtarget;
    // Some registers, such as the upper half of `$eax`, exist only to pad out their neighbours.
    let is_real = |&alias: &PhysReg| {
        subtarget.is_in_allocatable_class(alias) || !subtarget.is_in_allocatable_class(register)
    };
    let by_size = |registers: &mut dyn Iterator<Item = PhysReg>| {
        let mut sized: Vec<_> =
            registers.filter(is_real).filter_map(|it| Some((subtarget.register_size(it)?, it))).collect();
        sized.sort_unstable();
        sized.into_iter().map(|(_, register)| name(subtarget, register))
    };
    list(out, "Holds", by_size(&mut subtarget.sub_registers(register).map(|(_, part)| part)).rev());
    list(out, "Part of", by_size(&mut subtarget.super_registers(register)));
    Some(occurrence.span)
}

pub(super) fn other_name(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let function = &at.function;
    if let Some(span) = class_at(function, offset) {
        return class_or_bank(function.subtarget, &function.text[span], out).map(|()| span);
    }
    if let Some(operand) = function.operand_at(offset)
        && let OperandKind::Register(register) = operand.kind()
    {
        let index =
            Some(operand.subregister()).filter(|it| !it.is_none() && register.subregister.touches(offset))?;
        subregister_index(function.subtarget, index, operand.class(), out);
        return Some(register.subregister);
    }
    let id = function.reference_at(offset)?;
    match function.referents[id] {
        Referent::SubregisterIndex(index) => subregister_index(function.subtarget, index, None, out),
        Referent::RegisterMask(mask) => register_mask(function.subtarget, mask, out),
        Referent::Intrinsic(id) => intrinsic(function, id, out),
        _ => return None,
    }
    Some(function.body.references[id].span)
}

fn class_at(function: &Function, offset: u32) -> Option<Span> {
    let span = match function.operand_at(offset).map(|operand| operand.kind()) {
        Some(OperandKind::Register(register)) => register.class,
        Some(_) => return None,
        None => function.field_at(offset).filter(|field| field.value == Value::Class)?.node.value_span(),
    };
    (span.touches(offset) && !span.is_empty()).then_some(span)
}

fn class_or_bank(subtarget: Subtarget, written: &str, out: &mut Markdown) -> Option<()> {
    let Some(class) = subtarget.class(written) else {
        let bank = subtarget.bank(written)?;
        out.code(written).text(format!(" · register bank · up to {} bits", subtarget.bank_size(bank)));
        let mut covered: Vec<_> =
            subtarget.classes().filter(|&class| subtarget.bank_covers(bank, class)).collect();
        covered.sort_by_key(|&class| subtarget.class_name(class).len());
        list(out, "Covers", covered.into_iter().map(|class| subtarget.class_name(class).into()));
        return Some(());
    };
    out.code(written).text(format!(" · register class · {} bits", subtarget.class_size(class)));
    if subtarget.class_flags(class).contains(ClassFlags::HAS_DISJUNCT_SUB_REGS) {
        out.text(format!(" · lanes {:#x}", subtarget.class_lanes(class).0));
    }
    if !subtarget.class_flags(class).contains(ClassFlags::ALLOCATABLE) {
        out.text(" · not allocatable");
    }
    list(out, "Registers", subtarget.class_members(class).map(|register| name(subtarget, register)));
    let mut seen = FxHashSet::default();
    list(out, "Types", subtarget.class_types(class).filter(|&ty| seen.insert(ty)).map(String::from));
    let mut indices: Vec<_> = subtarget
        .sub_reg_indices()
        .filter(|&it| subtarget.subclass_with_sub_reg(class, it) == Some(class))
        .collect();
    indices.sort_by_key(|&index| subtarget.sub_reg_index_name(index).len());
    list(out, "Subregisters", indices.into_iter().map(|index| subtarget.sub_reg_index_name(index).into()));
    Some(())
}

fn subregister_index(subtarget: Subtarget, index: SubRegIndex, of: Option<RegClass>, out: &mut Markdown) {
    out.code(subtarget.sub_reg_index_name(index)).text(format!(" · subregister index {}", index.index()));
    if let Some(range) = subtarget.index_range(index).filter(|range| range.size > 0) {
        out.text(format!(" · bits {} to {}", range.offset, range.offset + range.size - 1));
    }
    out.text(format!(" · lanes {:#x}", subtarget.index_lanes(index).0));
    if let Some((class, part)) =
        of.and_then(|class| Some((class, subtarget.sub_register_class(class, index)?)))
    {
        out.paragraph().message(&format!(
            "In `{}`, it is a `{}`.",
            subtarget.class_name(class),
            subtarget.class_name(part)
        ));
    }
}

fn register_mask(subtarget: Subtarget, mask: RegMask, out: &mut Markdown) {
    out.code(subtarget.register_mask_name(mask)).text(" · register mask");
    // A tuple is kept if its members are, and a part if its whole is: name each once.
    let is_tuple = |register: PhysReg| {
        let parts = subtarget.sub_registers(register).map(|(_, part)| subtarget.register_name(part));
        parts.filter(|&part| subtarget.register_name(register).split('_').any(|word| word == part)).count()
            > 1
    };
    let is_kept = |register: PhysReg| subtarget.preserves(mask, register) && !is_tuple(register);
    let widest =
        subtarget.preserved(mask).filter(|&it| is_kept(it) && !subtarget.super_registers(it).any(is_kept));
    let names: Vec<_> =
        widest.filter(|&it| subtarget.minimal_class(it).is_some()).map(|it| name(subtarget, it)).collect();
    if names.is_empty() {
        out.paragraph().text("The call may change every register.");
    }
    super::list_up_to(40, out, "The call preserves", names.into_iter());
}

fn intrinsic(function: &Function, intrinsic: Intrinsic, out: &mut Markdown) {
    let release = function.context.release;
    let flags = release.intrinsic_flags(intrinsic);
    let memory =
        match (flags.contains(IntrinsicFlags::READS_MEMORY), flags.contains(IntrinsicFlags::WRITES_MEMORY)) {
            (false, false) => "touches no memory",
            (true, false) => "may read memory",
            (false, true) => "may write memory",
            (true, true) => "may read and write memory",
        };
    out.code(release.intrinsic_name(intrinsic)).text(format!(" · intrinsic · {memory}"));
    if flags.contains(IntrinsicFlags::CONVERGENT) {
        out.text(" · convergent");
    }
}

/// The minimal class is mostly a made-up intersection; the one that people write has the shortest name.
fn usual_class(subtarget: Subtarget, register: PhysReg) -> Option<RegClass> {
    let minimal = subtarget.minimal_class(register)?;
    let holds = |&class: &RegClass| {
        subtarget.has_subclass_eq(class, minimal)
            && subtarget.class_size(class) == subtarget.class_size(minimal)
    };
    let is_special = |class| !subtarget.class_flags(class).contains(ClassFlags::ALLOCATABLE);
    let size = |class| subtarget.class_members(class).count();
    let name = |class| subtarget.class_name(class);
    let own_kind = |class| name(class).get(..3) == subtarget.register_name(register).get(..3);
    subtarget
        .classes()
        .filter(holds)
        .min_by_key(|&it| (is_special(it), !own_kind(it), size(it) < 4, name(it).len()))
}

fn name(subtarget: Subtarget, register: PhysReg) -> String {
    format!("${}", subtarget.register_name(register))
}

//! The class to offer for a virtual register that has none.

use mir_syntax::body::OperandKind;
use mir_syntax::{Diagnostic, TextEdit};
use mir_target::{ClassFlags, RegClass, Standard};

use crate::codes::MISSING_CLASS;
use crate::{Constraint, Function, Operand};

pub(super) fn offer_fixes(function: &mut Function) {
    let diagnostics = std::mem::take(&mut function.diagnostics);
    function.diagnostics =
        diagnostics.into_iter().map(|found| offer(function, &found).unwrap_or(found)).collect();
}

fn offer(function: &Function, found: &Diagnostic) -> Option<Diagnostic> {
    if found.code != &MISSING_CLASS || !found.fixes.is_empty() {
        return None;
    }
    let def = function.operand_at(found.span.start).filter(|it| it.is_def() && it.ty().is_none())?;
    let register =
        def.virtual_register().filter(|&id| function.virtuals[id].constraint == Constraint::Unknown)?;
    let OperandKind::Register(syntax) = def.kind() else { return None };
    // A generic register lacks its type, not a class.
    if !syntax.class.is_empty() {
        return None;
    }
    let subtarget = function.subtarget;
    let is_allocatable = |class: &RegClass| subtarget.class_flags(*class).contains(ClassFlags::ALLOCATABLE);
    let mut wanted = function.mentions(register).filter_map(wanted_class);
    let fitting =
        wanted.next().and_then(|first| wanted.try_fold(first, |a, b| subtarget.common_subclass(a, b)));
    let asked =
        wanted_class(def).filter(is_allocatable).map(|own| fitting.filter(is_allocatable).unwrap_or(own));
    let class =
        asked.or(fitting.filter(is_allocatable)).or_else(|| copied_class(def).filter(is_allocatable))?;
    let written = format!(":{}", subtarget.class_name(class));
    let (title, edit) = (format!("Add `{written}`"), TextEdit::insert(syntax.class_start(), written));
    // A COPY may be meant to change the class, and a user may take several.
    let is_certain = asked.is_some() || fitting.is_some() && fitting == copied_class(def);
    Some(if is_certain { found.clone().fix(title, edit) } else { found.clone().possible_fix(title, edit) })
}

fn wanted_class(operand: Operand) -> Option<RegClass> {
    operand.info().filter(|_| operand.subregister().is_none())?.class()
}

fn copied_class(def: Operand) -> Option<RegClass> {
    let (copy, subtarget) = (def.instruction(), def.function.subtarget);
    let source = copy.operand(1).filter(|_| copy.standard() == Some(Standard::COPY))?;
    match (source.physical_register(), source.subregister()) {
        _ if !def.subregister().is_none() => None,
        (Some(register), _) => {
            let holders = subtarget.classes().filter(|&class| {
                subtarget.class_flags(class).contains(ClassFlags::ALLOCATABLE)
                    && subtarget.class_contains(class, register)
            });
            // The plain class of a register file has the shortest name: `gpr`, not `gprnox0`.
            holders.min_by_key(|&class| subtarget.class_name(class).len())
        }
        (None, index) if index.is_none() => source.class(),
        (None, index) => subtarget.sub_register_class(source.class()?, index),
    }
}

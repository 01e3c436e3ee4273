//! The function's properties: some are declared, and some llc derives unless a field denies them.

use mir_syntax::{Diagnostic, Span, TextEdit};
use mir_target::Standard;

use crate::codes::PROPERTY_CONFLICT;
use crate::{Function, Operand, Properties};

const DECLARED: [(&str, Properties); 6] = [
    ("tracksRegLiveness", Properties::TRACKS_LIVENESS),
    ("legalized", Properties::LEGALIZED),
    ("regBankSelected", Properties::REG_BANK_SELECTED),
    ("selected", Properties::SELECTED),
    ("failedISel", Properties::FAILED_ISEL),
    ("tracksDebugUserValues", Properties::TRACKS_DEBUG_USER_VALUES),
];

pub(super) fn derive(function: &mut Function) {
    let root = function.root();
    let mut properties: Properties =
        DECLARED.iter().filter(|(key, _)| root.flag(key)).map(|&(_, flag)| flag).collect();
    let phi =
        function.instructions().find(|instruction| instruction.is_phi()).map(|phi| (phi.span(), "a PHI"));
    let vreg = function.virtuals.first().map(|register| (register.name, "a virtual register"));
    let fake_use =
        function.instructions().find(|instruction| instruction.standard() == Some(Standard::FAKE_USE));
    let fake_use = fake_use.map(|instruction| (instruction.span(), "a FAKE_USE"));

    let mut conflicts = Vec::new();
    for (key, claim, property, counterexample) in [
        ("noPhis", true, Properties::NO_PHIS, phi),
        ("isSSA", true, Properties::SSA, break_of_ssa(function)),
        ("noVRegs", true, Properties::NO_VREGS, vreg),
        ("hasFakeUses", false, Properties::empty(), fake_use),
    ] {
        let field = root.get(key).and_then(|node| Some((node, node.as_bool()? == claim)));
        match (field, counterexample) {
            (Some((node, true)), Some((span, what))) => {
                let message = format!("`{key}` is {claim}, but the function has {what}");
                let opposite = (!claim).to_string();
                conflicts.push(
                    Diagnostic::new(&PROPERTY_CONFLICT, node.span(), message)
                        .related(span, what)
                        .possible_fix(
                            format!("Change to `{opposite}`"),
                            TextEdit::replace(node.span(), opposite),
                        ),
                );
            }
            (None | Some((_, true)), None) => properties |= property,
            _ => {}
        }
    }
    function.properties = properties;
    function.diagnostics.extend(conflicts);
}

fn break_of_ssa(function: &Function) -> Option<(Span, &'static str)> {
    function.virtuals.iter_enumerated().find_map(|(id, register)| {
        let first = function.operand(register.first_definition?);
        if register.definition_count > 1 {
            return function
                .definitions(id)
                .nth(1)
                .map(Operand::span)
                .zip(Some("a second definition of a register"));
        }
        (!first.subregister().is_none()).then(|| (first.span(), "a definition of a subregister"))
    })
}

//! Every entry of every table against LLVM's description of its opcode.

use std::cmp::Reverse;

use mir_machine::{Context, Function, Target};
use mir_target::{Backend, InstrDesc, InstrFlags, OperandType, Release, Subtarget};

use super::backends::GENERIC;
use super::{Conventions, Fault, Semantics};
use crate::graph::Graph;

/// For each back end that has a table, the architecture with the widest registers.
fn triples() -> Vec<&'static str> {
    let subtarget = |arch| Release::newest().subtarget(arch, "", "").unwrap();
    let widest = |backend: Backend| {
        backend
            .archs()
            .min_by_key(|&arch| (Reverse(subtarget(arch).data_layout().pointer_size(0)), arch.len()))
    };
    let has_table = |arch: &&'static str| !std::ptr::eq(Conventions::of(subtarget(arch)).table, &GENERIC);
    Release::newest().backends().filter_map(widest).filter(has_table).collect()
}

fn subtargets(triple: &str) -> impl Iterator<Item = Subtarget> {
    Release::MAJORS.into_iter().filter_map(move |major| Release::built_in(major)?.subtarget(triple, "", ""))
}

#[test]
fn each_entry_names_an_opcode_and_all_of_its_operands() {
    let tables = triples()
        .into_iter()
        .map(|triple| (triple, Conventions::of(subtargets(triple).next().unwrap()).table));
    let mut wrong = Vec::new();
    for (triple, table) in tables.chain([("aarch64", &GENERIC)]) {
        for (name, entry) in table.entries() {
            let fits = |subtarget: Subtarget| match subtarget
                .opcode(name)
                .map(|opcode| subtarget.desc(opcode))
            {
                Some(desc) => desc.is(InstrFlags::VARIADIC) || entry.program().takes(desc.operand_count()),
                None => subtarget.release().intrinsic(name).is_some(),
            };
            // Parsing panics on a mistake.
            entry.program();
            if !subtargets(triple).any(fits) {
                wrong.push(name);
            }
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn the_widths_in_each_entry_agree_with_the_register_classes() {
    let mut wrong = Vec::new();
    for triple in triples() {
        let subtarget = Release::newest().subtarget(triple, "", "").unwrap();
        for (name, _) in Conventions::of(subtarget).table.entries() {
            let Some(line) =
                subtarget.opcode(name).and_then(|opcode| example(subtarget, subtarget.desc(opcode)))
            else {
                continue;
            };
            let text = format!("name: f\nbody: |\n  bb.0:\n    {line}\n");
            let function = Function::new(text.into(), &Context::new(Target::new(triple, "", "")));
            let (semantics, mut graph) = (Semantics::new(&function), Graph::with_capacity(0));
            let instruction = function.instructions().next().unwrap();
            let mut nodes: Vec<_> =
                instruction.operands().map(|operand| graph.unknown(semantics.width(operand))).collect();
            if let Err(fault @ (Fault::Widths(..) | Fault::Entry(_))) =
                semantics.lower(&mut graph, instruction, &mut nodes)
            {
                wrong.push(format!("{line}: {fault:?}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// An instruction with a new register for each operand that has a class, and 1 for each immediate.
fn example(subtarget: Subtarget, desc: InstrDesc) -> Option<String> {
    let explicit =
        desc.operands().enumerate().map(|(position, info)| match (info.class(), info.operand_type()) {
            (Some(class), _) => Some(format!("%{position}:{}", subtarget.class_name(class))),
            _ if position < desc.def_count() => None,
            (_, OperandType::PcRelative) => Some("%bb.0".into()),
            _ => Some("1".into()),
        });
    let mut operands: Vec<_> = explicit.collect::<Option<_>>()?;
    for (keyword, registers) in [("implicit-def", desc.implicit_defs()), ("implicit", desc.implicit_uses())] {
        operands.extend(
            registers.iter().map(|&register| format!("{keyword} ${}", subtarget.register_name(register))),
        );
    }
    let (defs, uses) = operands.split_at(desc.def_count());
    Some(format!(
        "{}{}{} {}",
        defs.join(", "),
        if defs.is_empty() { "" } else { " = " },
        desc.name(),
        uses.join(", ")
    ))
}

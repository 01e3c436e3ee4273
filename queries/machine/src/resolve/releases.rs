//! What an LLVM newer than our tables may mean differently. Such instructions count as broken, so that no fact
//! and no rewrite rests on them.

use mir_syntax::body::Type;
use mir_syntax::releases::{self, Form};
use mir_syntax::yaml::Node;
use mir_syntax::{Diagnostic, codes};
use mir_target::{Basis, InstrDesc, InstrFlags, OperandType, Subtarget};

use crate::{Function, Instruction, Operand};

pub(super) fn check(function: &mut Function) {
    let release = function.context.release;
    function.diagnostics.extend(releases::check(&function.body, release.major()));
    if release.basis() != Basis::StandIn {
        return;
    }
    for id in function.body.instructions.indices() {
        let instruction = function.instruction(id);
        let Some(desc) = instruction.desc().filter(|_| !instruction.is_broken()) else { continue };
        if !fits(instruction, desc) {
            let message =
                format!("the operands are not those of `{}` in LLVM {}", desc.name(), release.version());
            function.diagnostics.push(Diagnostic::new(
                &codes::OTHER_RELEASE,
                instruction.syntax().opcode,
                message,
            ));
            function.opcodes[id].broken = true;
        }
    }
}

/// Whether `finding` refuses a key of `machineFunctionInfo` that an imported back end has added.
pub(super) fn is_imported_key(finding: &Diagnostic, info: Option<Node>, subtarget: Subtarget) -> bool {
    let has_key = |info: Node, path: &String| {
        path.split('.').try_fold(info, Node::get).is_some_and(|entry| entry.key_span() == finding.span)
    };
    subtarget.release().basis() == Basis::Imported
        && finding.code == &codes::UNKNOWN_KEY
        && info.is_some_and(|info| subtarget.function_info_keys().iter().any(|path| has_key(info, path)))
}

/// The analyses take a float of 16 bits for a `half`.
pub(super) fn mark_bfloats(function: &mut Function) {
    if function.body.forms.iter().any(|&(form, _)| form == Form::IntegerAndFloatTypes) {
        for id in function.body.instructions.indices() {
            let has_bfloats = function
                .instruction(id)
                .operands()
                .any(|operand| operand.ty().is_some_and(Type::has_bfloats));
            function.opcodes[id].broken |= has_bfloats;
        }
    }
}

fn fits(instruction: Instruction, desc: InstrDesc) -> bool {
    let count = instruction.explicit_operands().count();
    let has_its_kind = |operand: Operand| {
        operand.info().is_none_or(|info| match info.operand_type() {
            OperandType::Immediate | OperandType::GenericImmediate(_) => !operand.is_register(),
            OperandType::Register | OperandType::GenericType(_) => !operand.is_immediate(),
            _ => true,
        })
    };
    (count == desc.operand_count() || count > desc.operand_count() && desc.is(InstrFlags::VARIADIC))
        && instruction.operands().take(desc.def_count()).all(|operand| operand.is_def())
        && (desc.standard().is_some() || instruction.explicit_operands().all(has_its_kind))
}

//! What AMDGPU checks and changes in a function as it is loaded.

use mir_syntax::Diagnostic;
use mir_syntax::yaml::Node;
use mir_target::Subtarget;

use crate::codes::INVALID_FIELD;
use crate::{Function, Register};

/// What the `flags` of an entry in `registers:` may hold.
pub(super) const REGISTER_FLAGS: [&str; 1] = ["WWM_REG"];

/// Descriptors name `$vcc`, so MIR has to; in wave32 llc then takes it for `$vcc_lo`.
pub(super) fn narrow_implicit_vcc(function: &mut Function) {
    let subtarget = function.subtarget;
    if subtarget.wave_size() != 32 {
        return;
    }
    let [vcc, vcc_lo] = ["vcc", "vcc_lo"].map(|name| subtarget.register(name).map(Register::Physical));
    for id in function.body.operands.indices() {
        let operand = function.operand(id);
        let instruction = operand.instruction();
        if operand.register() == vcc
            && operand.is_implicit()
            && !instruction.is_inline_asm()
            && !instruction.is_inside_bundle()
        {
            function.operands[id].register = vcc_lo;
        }
    }
}

/// Checks the classes of the registers in `machineFunctionInfo`.
pub(super) fn check_function_info(info: Node, subtarget: Subtarget) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    let mut check = |key: &str, node: Node, class: &str| {
        let written = node.as_str();
        let register = written.strip_prefix('$').and_then(|name| subtarget.register(name));
        if let Some((register, id)) = register.zip(subtarget.class(class))
            && !subtarget.class_contains(id, register)
        {
            let message = format!("`{key}` needs a register of class `{class}`, which `{written}` is not");
            faults.push(Diagnostic::new(&INVALID_FIELD, node.value_span(), message));
        }
    };
    for (key, placeholder, class) in [
        ("scratchRSrcReg", "$private_rsrc_reg", "sgpr_128"),
        ("frameOffsetReg", "$fp_reg", "sgpr_32"),
        ("stackPtrOffsetReg", "$sp_reg", "sgpr_32"),
    ] {
        info.get(key)
            .into_iter()
            .filter(|node| node.as_str() != placeholder)
            .for_each(|node| check(key, node, class));
    }
    let arguments = info.get("argumentInfo");
    for argument in arguments.into_iter().flat_map(Node::entries) {
        let class = match argument.key() {
            "privateSegmentBuffer" => "sgpr_128",
            "dispatchID" | "flatScratchInit" => "sreg_64",
            key if key.ends_with("Ptr") => "sreg_64",
            key if key.starts_with("workItemID") => "vgpr_32",
            _ => "sgpr_32",
        };
        argument.get("reg").into_iter().for_each(|node| check(argument.key(), node, class));
    }
    if let Some(offset) =
        arguments.and_then(|arguments| arguments.get("firstKernArgPreloadReg")?.get("offset"))
    {
        let message = "`firstKernArgPreloadReg` is a register, so it needs `reg` and not `offset`";
        faults.push(Diagnostic::new(&INVALID_FIELD, offset.key_span(), message));
    }
    faults
}

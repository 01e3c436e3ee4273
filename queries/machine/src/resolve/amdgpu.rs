//! What AMDGPU changes in a function as it is loaded.

use crate::{Function, Register};

/// What the `flags` of an entry in `registers:` may hold.
pub(super) const REGISTER_FLAGS: [&str; 1] = ["WWM_REG"];

/// Descriptors name `$vcc`, so MIR has to; in wave32 llc then takes it for `$vcc_lo`.
pub(super) fn narrow_implicit_vcc(function: &mut Function) {
    let subtarget = function.subtarget;
    if !subtarget.has_feature("wavefrontsize32") {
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

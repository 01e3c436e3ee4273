//! What has to be guessed on AMDGPU: the CPU, and the registers that `machineFunctionInfo` reserves.

use std::collections::BTreeSet;

use mir_machine::{Function, Operand};
use mir_syntax::body::RegisterFlags;

use super::Notes;

/// A CPU of each generation. The default one takes little of the code of any other.
pub(super) const GENERATIONS: [&str; 6] = ["gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"];

pub(super) fn function_info(function: &Function, notes: &mut Notes) -> String {
    notes.insert("`machineFunctionInfo` is guessed from the code".into());
    let is_entry = function.instructions().any(|instruction| instruction.name() == "S_ENDPGM");
    let mentions =
        |name: &str| function.operands().any(|operand| operand.is_register() && operand.name() == name);
    // What the allocator has handed out is not reserved.
    let renamable = function.operands().filter(|operand| operand.flags().contains(RegisterFlags::RENAMABLE));
    let allocated: BTreeSet<_> = renamable.filter_map(Operand::physical_register).collect();
    let may_be_reserved = |name: &str| {
        let register = name.strip_prefix('$').and_then(|name| function.subtarget.register(name));
        register.is_some_and(|register| {
            !allocated.iter().any(|&other| function.subtarget.overlap(register, other))
        })
    };
    let mut info = format!("machineFunctionInfo:\n  isEntryFunction: {is_entry}\n");
    // Until its prologue is made, a kernel's code names placeholders, which are the defaults.
    for (key, placeholder, register, is_in_every_function) in [
        ("scratchRSrcReg", "$private_rsrc_reg", "$sgpr0_sgpr1_sgpr2_sgpr3", false),
        ("frameOffsetReg", "$fp_reg", "$sgpr33", true),
        ("stackPtrOffsetReg", "$sp_reg", "$sgpr32", true),
    ] {
        let is_used = mentions(register) || (is_in_every_function && !is_entry);
        if is_used && !mentions(placeholder) && may_be_reserved(register) {
            info += &format!("  {key}: '{register}'\n");
        }
    }
    let spills =
        function.instructions().filter(|it| matches!(it.name(), "SI_SPILL_S32_TO_VGPR" | "V_WRITELANE_B32"));
    let holders: BTreeSet<_> = spills.filter_map(|spill| spill.defs().next()).map(Operand::name).collect();
    let holders: Vec<_> =
        holders.into_iter().filter(|name| may_be_reserved(name)).map(|name| format!("'{name}'")).collect();
    if !holders.is_empty() {
        info += &format!("  wwmReservedRegs: [ {} ]\n", holders.join(", "));
    }
    info
}

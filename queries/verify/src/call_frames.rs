//! Call frame setups and destroys pair up on every path.

use mir_machine::{Block, Cfg, Function, Instruction, Properties};
use mir_target::InstrFlags;

use crate::verdict::Verdict;

pub(crate) fn check(function: &Function) -> Verdict {
    let subtarget = function.subtarget;
    let is_frame_pseudo = |instruction: Instruction| {
        [subtarget.call_frame_setup(), subtarget.call_frame_destroy()].contains(&instruction.opcode())
    };
    if !function.instructions().any(is_frame_pseudo) {
        return Ok(());
    }
    let mut entries = vec![None; function.body.blocks.len()];
    entries[Cfg::ENTRY.index()] = Some(None);
    for &id in function.dominators().reverse_postorder() {
        let block = function.block(id);
        let open = through_block(block, entries[id.index()].flatten())?;
        for successor in block.successors() {
            let agrees = *entries[successor.id.index()].get_or_insert(open) == open;
            let (label, name) = (successor.syntax().label, successor.name());
            ensure!(
                agrees,
                CALL_FRAME,
                label,
                "the paths into `{name}` disagree on the call frame that is open"
            );
        }
    }
    Ok(())
}

/// `open` is the size of the call frame that has been set up, if one has.
fn through_block(block: Block, mut open: Option<i64>) -> Verdict<Option<i64>> {
    let (function, label) = (block.function, block.syntax().label);
    let (declared, actual) = (block.syntax().call_frame_size, open.unwrap_or(0));
    let name = || block.name();
    ensure!(
        declared.cast_signed() == actual,
        CALL_FRAME,
        label,
        "`{}` needs `(call-frame-size {actual})`",
        name()
    );
    let adjusts_stack = function.root().get("frameInfo").is_some_and(|info| info.flag("adjustsStack"));
    for instruction in block.instructions().filter(|instruction| !instruction.is_inside_bundle()) {
        let size =
            |position| instruction.operand(position).and_then(|operand| operand.immediate()).unwrap_or(0);
        if instruction.opcode() == function.subtarget.call_frame_setup() {
            ensure!(open.is_none(), CALL_FRAME, instruction, "the call frame before this one is still open");
            open = Some(size(0).wrapping_add(size(1)));
        } else if instruction.opcode() == function.subtarget.call_frame_destroy() {
            let Some(set_up) = open.take() else {
                return Err(finding!(CALL_FRAME, instruction, "no call frame is open here"));
            };
            ensure!(
                set_up == size(0),
                CALL_FRAME,
                instruction,
                "the open call frame has {set_up} bytes, not {}",
                size(0)
            );
        } else {
            continue;
        }
        let is_declared = adjusts_stack || function.has(Properties::SSA);
        ensure!(
            is_declared,
            CALL_FRAME,
            instruction,
            "out of SSA form, a call frame needs `adjustsStack: true` in `frameInfo`"
        );
    }
    if let Some(last) = block.instructions().next_back().filter(|last| last.is(InstrFlags::RETURN)) {
        ensure!(open.is_none(), CALL_FRAME, last, "the function returns while a call frame is open");
    }
    Ok(open)
}

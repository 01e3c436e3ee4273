//! Every path to a read of a virtual register passes a definition, and no `killed` or `dead` flag after it.

mod order;

use std::sync::OnceLock;

use mir_machine::{BlockId, Cfg, Constraint, Function, Instruction, Operand, VirtualId};
use mir_syntax::Diagnostic;
use mir_syntax::body::RegisterFlags;

use self::order::Order;
use crate::verdict::{Findings, Verdict, after_end};

pub(crate) fn check(function: &Function, findings: &mut Findings) {
    let mut walk =
        Walk { function, blocks: vec![InBlock::default(); function.body.blocks.len()], needs: Vec::new() };
    let order = OnceLock::new();
    let doubtful = crate::on_all_cores(function.virtuals.len(), |position| {
        let (id, register) = (VirtualId::new(position), &function.virtuals[position]);
        let is_reported = register.constraint == Constraint::Unknown || register.in_broken_instruction;
        (!is_reported && !is_plainly_live(function, id, &order)).then_some(id)
    });
    for id in doubtful {
        let verdict = walk
            .within_blocks(id)
            .and_then(|()| if findings.trusts_cfg() { walk.across_blocks(id) } else { Ok(()) });
        findings.diagnostics.extend(verdict.err());
    }
}

/// The usual case: one definition precedes every read, and a read is `killed` only if no other can follow it.
fn is_plainly_live(function: &Function, register: VirtualId, order: &OnceLock<Order>) -> bool {
    let Some(definition) = function.only_definition(register) else { return false };
    let (writer, last) = (definition.instruction(), function.mentions(register).next_back());
    let mut reads = function.mentions(register).filter(|operand| operand.reads());
    let ends_all =
        |kill: Operand, reads| order.get_or_init(|| Order::new(function)).is_last(kill, reads, writer);
    let (all_reads, mut is_local) = (reads.clone(), true);
    reads.all(|read| {
        let reader = read.instruction();
        is_local &= reader.block() == writer.block() && !reader.is_phi();
        let follows = match phi_source(read) {
            Some(from) => function.dominators().dominates(writer.block().id, from),
            None if is_local => writer.id < reader.id,
            None => function.dominators().precedes(writer, reader),
        };
        let may_kill = || Some(read) == last && (is_local || ends_all(read, all_reads.clone()));
        follows && !definition.is_dead() && (!read.is_killed() || may_kill())
    })
}

fn phi_source(read: Operand) -> Option<BlockId> {
    let phi = Some(read.instruction()).filter(|phi| phi.is_phi() && read.is_use())?;
    phi.operand(read.position() + 1)?.block()
}

/// What a block does to one register.
#[derive(Clone, Copy, Default)]
struct InBlock<'f> {
    register: Option<VirtualId>,
    live: bool,
    /// The last operand marked `killed` or `dead`.
    end: Option<Operand<'f>>,
    killed: Option<Operand<'f>>,
    needed_at_end: bool,
}

struct Walk<'f> {
    function: &'f Function,
    blocks: Vec<InBlock<'f>>,
    /// Blocks at whose end the register has to be live, each with the read that needs it.
    needs: Vec<(BlockId, Operand<'f>)>,
}

impl<'f> Walk<'f> {
    fn state(&mut self, block: BlockId, register: VirtualId) -> &mut InBlock<'f> {
        let state = &mut self.blocks[block.index()];
        if state.register != Some(register) {
            *state = InBlock { register: Some(register), ..InBlock::default() };
        }
        state
    }

    fn within_blocks(&mut self, register: VirtualId) -> Verdict {
        self.needs.clear();
        let function = self.function;
        let mentions: Vec<_> =
            function.mentions(register).filter(|operand| !operand.instruction().is_debug()).collect();
        let mut last_exposed = None;
        for bundle in
            mentions.chunk_by(|first, second| share_a_bundle(first.instruction(), second.instruction()))
        {
            let block = bundle[0].instruction().block().id;
            for &read in bundle.iter().filter(|operand| operand.reads()) {
                let state = *self.state(block, register);
                let is_defined = function.virtuals[register].definition_count > 0;
                ensure!(is_defined, NOT_LIVE, read, "`{}` is never defined", read.name());
                if let (false, Some(killed)) = (state.live, state.killed) {
                    return Err(after_end(read, killed));
                } else if let Some(from) = phi_source(read) {
                    self.needs.push((from, read));
                } else if !state.live && last_exposed.replace(block) != Some(block) {
                    self.needs.extend(function.cfg.predecessors(block).iter().map(|&from| (from, read)));
                }
            }
            let state = self.state(block, register);
            let killed = bundle.iter().copied().find(|operand| operand.is_killed() && operand.reads());
            let end = bundle.iter().copied().find(|operand| operand.is_dead()).or(killed);
            state.live = bundle.iter().any(|operand| operand.is_def() && !operand.is_dead())
                || state.live && end.is_none();
            (state.killed, state.end) = (killed.or(state.killed), end.or(state.end));
        }
        Ok(())
    }

    fn across_blocks(&mut self, register: VirtualId) -> Verdict {
        let function = self.function;
        let mut dead = None;
        while let Some((block, read)) = self.needs.pop() {
            let state = self.state(block, register);
            if state.live || std::mem::replace(&mut state.needed_at_end, true) {
                continue;
            }
            dead = state.end.or(dead);
            match (state.killed, dead) {
                (Some(end), _) => return Err(after_end(read, end)),
                (None, Some(end)) if block == Cfg::ENTRY => return Err(after_end(read, end)),
                (None, None) if block == Cfg::ENTRY => return Err(undominated(read)),
                _ => self.needs.extend(function.cfg.predecessors(block).iter().map(|&from| (from, read))),
            }
        }
        Ok(())
    }
}

fn share_a_bundle(first: Instruction, second: Instruction) -> bool {
    first == second || second.is_inside_bundle() && first.bundle().any(|member| member == second)
}

fn undominated(read: Operand) -> Diagnostic {
    let name = read.name();
    if read.is_def() {
        return finding!(NOT_LIVE, read, "writing a part of `{name}` keeps the rest, which has no value yet")
            .fix("Mark the definition `undef`", read.add_flag(RegisterFlags::UNDEF));
    }
    let diagnostic = finding!(NOT_LIVE, read, "`{name}` is not defined on every path to this read");
    let definitions =
        read.virtual_register().into_iter().flat_map(|register| read.function.definitions(register));
    definitions
        .take(4)
        .fold(diagnostic, |diagnostic, definition| diagnostic.related(definition.span(), "defined here"))
}

//! The liveness of one register, lane by lane. It costs as much as the register's mentions and the blocks
//! that it is live in; a physical register also costs one look at every instruction.

use std::collections::BTreeMap;

use mir_target::{LaneMask, PhysReg};
use rustc_hash::{FxHashMap, FxHashSet};

use super::is_read;
use crate::{Block, BlockId, Function, Instruction, InstructionId, Operand, Register, VirtualId};

/// For a physical register, a lane is a unit, by its position in the register.
pub struct LiveRange<'f> {
    function: &'f Function,
    all: LaneMask,
    reads: BTreeMap<InstructionId, LaneMask>,
    writes: BTreeMap<InstructionId, LaneMask>,
    live_out: FxHashMap<BlockId, LaneMask>,
}

impl<'f> LiveRange<'f> {
    pub fn new(function: &'f Function, register: Register) -> LiveRange<'f> {
        let (reads, writes, live_out) = Default::default();
        let mut range = LiveRange { function, all: LaneMask::NONE, reads, writes, live_out };
        let reads = match register {
            Register::Virtual(register) => range.virtual_accesses(register),
            Register::Physical(register) => range.physical_accesses(register),
        };
        for (operand, lanes) in reads {
            let instruction = operand.instruction();
            match instruction.operand(operand.position() + 1).and_then(Operand::block) {
                Some(from) if instruction.is_phi() => range.extend(vec![(from, lanes)]),
                _ => range.add_lanes_read(instruction, lanes),
            }
        }
        range
    }

    /// The lanes that `instruction` or a later one may read before they are written again.
    pub fn before(&self, instruction: Instruction) -> LaneMask {
        self.at(instruction.block(), instruction.id)
    }

    pub fn after(&self, instruction: Instruction) -> LaneMask {
        self.at(instruction.block(), instruction.id + 1)
    }

    pub fn is_written_by(&self, instruction: Instruction) -> bool {
        self.writes.contains_key(&instruction.id)
    }

    /// An instruction that writes any of the register on some path that leads to `to` from the last run of
    /// `from`. Neither end counts.
    pub fn writer_between(&self, from: Instruction, to: Instruction) -> Option<Instruction<'f>> {
        let mut pending = vec![(to.block(), to.id)];
        let mut seen = FxHashSet::default();
        while let Some((block, end)) = pending.pop() {
            let meets_from = block == from.block() && from.id < end;
            let start = if meets_from { from.id + 1 } else { block.syntax().instructions.start };
            if let Some((&writer, _)) = self.writes.range(start..end).next_back() {
                return Some(self.function.instruction(writer));
            }
            let earlier = block.predecessors().filter(|earlier| !meets_from && seen.insert(earlier.id));
            pending.extend(earlier.map(|earlier| (earlier, earlier.syntax().instructions.end)));
        }
        None
    }

    /// Follows a rewrite that makes `instruction` read the register.
    pub fn add_read(&mut self, instruction: Instruction) {
        self.add_lanes_read(instruction, self.all);
    }

    /// Records the writes and returns the reads.
    fn virtual_accesses(&mut self, register: VirtualId) -> Vec<(Operand<'f>, LaneMask)> {
        self.all = self.function.lanes(register);
        for definition in self.function.definitions(register) {
            let lanes = if definition.is_undef() { self.all } else { definition.lanes() };
            *self.writes.entry(definition.instruction().id).or_default() |= lanes;
        }
        self.function
            .mentions(register)
            .filter(|&read| is_read(read))
            .map(|read| (read, read.lanes()))
            .collect()
    }

    fn physical_accesses(&mut self, register: PhysReg) -> Vec<(Operand<'f>, LaneMask)> {
        let subtarget = self.function.subtarget;
        let shared_with = |other| {
            let units = subtarget.units(register).enumerate();
            let shared = units.filter(|&(_, unit)| subtarget.units(other).any(|theirs| theirs == unit));
            LaneMask(shared.fold(0, |lanes, (position, _)| lanes | 1 << (position % 64)))
        };
        self.all = shared_with(register);
        let mut known = FxHashMap::default();
        let mut reads = Vec::new();
        for operand in self.function.operands() {
            let lanes = match operand.physical_register() {
                Some(other) => *known.entry(other).or_insert_with(|| shared_with(other)),
                None if operand.preserves(register) == Some(false) => self.all,
                None => continue,
            };
            if !lanes.is_empty() && !operand.is_use() {
                *self.writes.entry(operand.instruction().id).or_default() |= lanes;
            } else if !lanes.is_empty() && is_read(operand) {
                reads.push((operand, lanes));
            }
        }
        reads
    }

    fn add_lanes_read(&mut self, instruction: Instruction, lanes: LaneMask) {
        *self.reads.entry(instruction.id).or_default() |= lanes;
        let block = instruction.block();
        let from_above = self.unwritten(lanes, block.syntax().instructions.start..instruction.id);
        self.extend(block.predecessors().map(|earlier| (earlier.id, from_above)).collect());
    }

    /// Makes lanes live at the ends of blocks, and so back to their writes.
    fn extend(&mut self, mut pending: Vec<(BlockId, LaneMask)>) {
        while let Some((block, lanes)) = pending.pop() {
            let new = lanes & !self.live_out.get(&block).copied().unwrap_or_default();
            if !new.is_empty() {
                *self.live_out.entry(block).or_default() |= new;
                let through = self.unwritten(new, self.function.block(block).syntax().instructions.range());
                pending
                    .extend(self.function.cfg.predecessors(block).iter().map(|&earlier| (earlier, through)));
            }
        }
    }

    fn unwritten(&self, mut lanes: LaneMask, among: std::ops::Range<InstructionId>) -> LaneMask {
        let mut writes = self.writes.range(among).rev();
        while let Some((_, &written)) = writes.next().filter(|_| !lanes.is_empty()) {
            lanes &= !written;
        }
        lanes
    }

    fn at(&self, block: Block, mut start: InstructionId) -> LaneMask {
        let end = block.syntax().instructions.end;
        let (mut live, mut open) = (LaneMask::NONE, self.all);
        let mut writes = self.writes.range(start..end);
        while !open.is_empty() {
            let write = writes.next();
            let stop = write.map_or(end, |(&writer, _)| writer + 1);
            let mut reads = self.reads.range(start..stop);
            while let Some((_, &read)) = reads.next().filter(|_| !live.contains(open)) {
                live |= read & open;
            }
            let Some((_, &written)) = write else { break };
            (open, start) = (open & !written, stop);
        }
        live | open & self.live_out.get(&block.id).copied().unwrap_or_default()
    }
}

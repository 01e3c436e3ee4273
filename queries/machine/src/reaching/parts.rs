//! Cuts registers into parts, and says which parts an instruction changes.

use std::ops::Range;

use index_vec::IndexVec;
use mir_target::{InstrFlags, LaneMask, PhysReg, RegUnit, Standard};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Part, PartId, Source};
use crate::{Function, Instruction, Operand, OperandId, Register, VirtualId};

pub(super) struct Parts {
    pub parts: IndexVec<PartId, Part>,
    /// Whether it is all of a register whose one definition precedes its uses. Its slots are filled in already.
    pub settled: IndexVec<PartId, bool>,
    pub starts: Vec<u32>,
    pub slots: Vec<(PartId, Source)>,
    of_virtual: IndexVec<VirtualId, Range<usize>>,
    /// The parts of each physical register that the function names.
    of_physical: FxHashMap<PhysReg, SmallVec<PartId, 4>>,
    of_unit: FxHashMap<RegUnit, PartId>,
}

impl Parts {
    pub fn new(function: &Function) -> Parts {
        let mut parts = Parts {
            parts: IndexVec::new(),
            settled: IndexVec::new(),
            starts: Vec::with_capacity(function.body.operands.len() + 1),
            slots: Vec::with_capacity(function.body.operands.len()),
            of_virtual: IndexVec::new(),
            of_physical: FxHashMap::default(),
            of_unit: FxHashMap::default(),
        };
        for register in function.virtuals.indices() {
            parts.cut_virtual(function, register);
        }
        for operand in function.operands() {
            parts.starts.push(parts.slots.len() as u32);
            match operand.register() {
                Some(Register::Virtual(register)) => parts.add_virtual_slots(operand, register),
                Some(Register::Physical(register)) => parts.add_physical_slots(function, register),
                None => {}
            }
        }
        parts.starts.push(parts.slots.len() as u32);
        parts
    }

    fn cut_virtual(&mut self, function: &Function, register: VirtualId) {
        let settled = is_settled(function, register);
        let mut pieces: SmallVec<LaneMask, 4> = SmallVec::from([function.lanes(register)]);
        for written in function.definitions(register).filter(|_| !settled).map(Operand::lanes) {
            let halves = pieces.iter().flat_map(|&piece| [piece & written, piece & !written]);
            pieces = halves.filter(|half| !half.is_empty()).collect();
        }
        pieces.sort_unstable();
        self.of_virtual.push(self.parts.len()..self.parts.len() + pieces.len());
        self.parts.extend(pieces.into_iter().map(|lanes| Part::Lanes(register, lanes)));
        self.settled.resize(self.parts.len(), settled);
    }

    fn add_virtual_slots(&mut self, operand: Operand, register: VirtualId) {
        let named = operand.lanes();
        let definition = operand.function.virtuals[register].first_definition.filter(|_| operand.is_use());
        for part in self.of_virtual[register].clone().map(PartId::new) {
            if matches!(self.parts[part], Part::Lanes(_, lanes) if lanes.intersects(named)) {
                self.slots.push((part, definition.map_or(Source::Entry, Source::Definition)));
            }
        }
    }

    fn add_physical_slots(&mut self, function: &Function, register: PhysReg) {
        let parts = self.of_physical.entry(register).or_insert_with(|| {
            let part_of =
                |unit| *self.of_unit.entry(unit).or_insert_with(|| self.parts.push(Part::Unit(unit)));
            function.subtarget.units(register).map(part_of).collect()
        });
        self.settled.resize(self.parts.len(), false);
        self.slots.extend(parts.iter().map(|&part| (part, Source::Entry)));
    }

    /// The positions in `slots` of the parts of `operand`, unless they are settled.
    pub fn open_slots(&self, operand: OperandId) -> Range<usize> {
        let slots = self.starts[operand.index()] as usize..self.starts[operand.index() + 1] as usize;
        if slots.is_empty() || self.settled[self.slots[slots.start].0] { 0..0 } else { slots }
    }

    /// Calls `write` for each part that `instruction` changes. Of two calls for one part, the later holds.
    pub fn each_write(&self, instruction: Instruction, mut write: impl FnMut(PartId, Source)) {
        self.each_clobber(instruction, |part| write(part, Source::Clobber(instruction.id)));
        let subtarget = instruction.function.subtarget;
        for operand in instruction.defs().filter(|def| def.is_undef() && !def.subregister().is_none()) {
            let parts = operand.virtual_register().map(|register| self.of_virtual[register].clone());
            parts.into_iter().flatten().for_each(|part| write(PartId::new(part), Source::Undefined));
        }
        for operand in instruction.operands().rev().filter(|operand| operand.is_def()) {
            if !operand.physical_register().is_some_and(|register| subtarget.is_constant(register)) {
                self.open_slots(operand.id)
                    .for_each(|slot| write(self.slots[slot].0, Source::Definition(operand.id)));
            }
        }
    }

    fn each_clobber(&self, instruction: Instruction, mut clobber: impl FnMut(PartId)) {
        let has_mask = !instruction.syntax().references.is_empty()
            && instruction.operands().any(Operand::is_register_mask);
        let is_call = instruction.is(InstrFlags::CALL);
        if !has_mask && !is_call {
            return;
        }
        let subtarget = instruction.function.subtarget;
        let changes =
            |register| !subtarget.is_constant(register) && (!has_mask || instruction.clobbers(register));
        let unit_changes = |part: &PartId| matches!(self.parts[*part], Part::Unit(unit) if changes(subtarget.unit_root(unit)));
        for (&register, parts) in &self.of_physical {
            // A call can keep every unit of a register and still change bits that have no unit, as with `$ymm6`.
            let all = changes(register) && !parts.iter().any(unit_changes);
            parts.iter().filter(|part| all || unit_changes(part)).for_each(|&part| clobber(part));
        }
        // Calls alone may leave out the implicit definitions of their opcode.
        for &register in instruction.desc().map_or(&[][..], |desc| desc.implicit_defs()) {
            subtarget
                .units(register)
                .filter_map(|unit| self.of_unit.get(&unit))
                .for_each(|&part| clobber(part));
        }
    }
}

/// Whether `instruction` only sums up the operands of the bundle that follows it.
pub(super) fn is_bundle_header(instruction: Instruction) -> bool {
    instruction.standard() == Some(Standard::BUNDLE)
}

fn is_settled(function: &Function, register: VirtualId) -> bool {
    let Some(definition) = function.only_definition(register) else {
        return function.virtuals[register].definition_count == 0;
    };
    let (dominators, writer) = (function.dominators(), definition.instruction());
    let follows = |read: Operand| match read.instruction() {
        phi if phi.is_phi() => {
            let from = phi.operand(read.position() + 1).and_then(Operand::block);
            from.is_none_or(|from| dominators.dominates(writer.block().id, from))
        }
        reader => dominators.precedes(writer, reader),
    };
    definition.subregister().is_none()
        && function.mentions(register).filter(|read| read.is_use()).all(follows)
}

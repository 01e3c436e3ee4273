//! Turns the extractor's output into a pack. The same output always gives the same bytes.

use std::collections::BTreeMap;

use zerocopy::little_endian::{U16, U64};

use super::table::Pool;
use super::write_subtargets::{Subtargets, intern};
use super::{
    BackendEntry, ClassPartRecord, ClassRecord, ContainerRecord, Contents, DescRecord, Details, IndexRecord,
    Names, OperandRecord, Part, Records, RegisterRecord, RotationRecord, Run, Shared, SubRegisterRecord,
    Table, Tables, UnitRecord, facts, write_sources,
};
use crate::{Immediates, PhysReg, RegClass, RegUnit, Standard};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    /// Read in place.
    None,
    /// A fifth of the size; a back end is unpacked on first use.
    Deflate,
}

pub struct Writer {
    contents: Contents,
    compression: Compression,
    backends: Vec<String>,
}

impl Writer {
    /// Starts from the extractor's first line.
    pub fn new(line: &str, compression: Compression) -> serde_json::Result<Self> {
        let release: facts::Release = serde_json::from_str(line)?;
        let intrinsics = release.intrinsics.iter();
        let flags = intrinsics.clone().map(|&(_, a, b, c, d)| bits([a, b, c, d]));
        let shared = Shared {
            intrinsic_names: Names::new([""].into_iter().chain(intrinsics.map(|intrinsic| &*intrinsic.0))),
            intrinsic_flags: Table::new([0].into_iter().chain(flags)),
            passes: release.passes,
        };
        let shared = Part::new(&shared, compression);
        let contents =
            Contents { major: release.major, version: release.version, shared, backends: Vec::new() };
        Ok(Self { contents, compression, backends: release.backends })
    }

    /// The back ends that the extractor's further lines describe, in order.
    pub fn backends(&self) -> &[String] {
        &self.backends
    }

    /// `records` is what TableGen knows of the same back end.
    pub fn add_backend(&mut self, line: &str, records: Option<&Records>) -> serde_json::Result<()> {
        let mut backend: facts::Backend = serde_json::from_str(line)?;
        restore_subreg_to_reg(&mut backend);
        if self.contents.backends.is_empty() {
            self.add(generic(&backend), None);
        }
        self.add(backend, records);
        Ok(())
    }

    /// The pack, unless a back end is missing.
    pub fn finish(self) -> Option<Vec<u8>> {
        (self.contents.backends.len() == self.backends.len() + 1).then(|| super::seal(&self.contents))
    }

    fn add(&mut self, backend: facts::Backend, records: Option<&Records>) {
        let name = backend.name.clone();
        let tables = tables(backend, records);
        let spellings = tables.spellings.iter().map(|spelling| spelling.name.clone());
        let spellings = spellings.filter(|spelling| !spelling.is_empty()).collect();
        self.contents.backends.push(BackendEntry {
            name,
            spellings,
            tables: Part::new(&tables, self.compression),
        });
    }
}

/// LLVM 23 dropped the unused immediate of SUBREG_TO_REG. The reader puts one back into each such instruction,
/// and this puts it back into the descriptor, so that the operands have the same positions in every release.
fn restore_subreg_to_reg(backend: &mut facts::Backend) {
    let found = backend.opcodes.iter_mut().find(|opcode| opcode.name == Standard::SUBREG_TO_REG.name());
    if let Some(opcode) = found.filter(|opcode| opcode.operands.len() == 3) {
        opcode.operands.insert(1, facts::Operand::default());
    }
}

/// The back end with only the target-independent opcodes of `model`.
fn generic(model: &facts::Backend) -> facts::Backend {
    let mut opcodes = model.opcodes[..model.standard_count].to_vec();
    opcodes.iter_mut().flat_map(|opcode| &mut opcode.operands).for_each(|operand| operand.class = None);
    let spelling = facts::Spelling { plain: [Some(facts::Probe::default()), None], ..Default::default() };
    let mode = facts::Mode { index_offsets: vec![None], index_sizes: vec![None], ..Default::default() };
    facts::Backend {
        name: "generic".into(),
        opcodes,
        indices: vec![facts::Index { compositions: vec![0], ..model.indices[0].clone() }],
        archs: vec![facts::Arch { spellings: vec![spelling], ..Default::default() }],
        modes: vec![(0, mode)],
        ..Default::default()
    }
}

/// The tables that several others point into.
#[derive(Default)]
pub(super) struct Pools {
    pub register_lists: Pool<PhysReg>,
    pub class_lists: Pool<RegClass>,
    pub numbers: Pool<U16>,
    pub words: Pool<U64>,
    descs: Pool<DescRecord>,
    operands: Pool<OperandRecord>,
    units: Pool<UnitRecord>,
    sub_registers: Pool<SubRegisterRecord>,
    rotations: Pool<RotationRecord>,
    class_parts: Pool<ClassPartRecord>,
    containers: Pool<ContainerRecord>,
}

fn tables(mut backend: facts::Backend, records: Option<&Records>) -> Tables {
    backend.registers.insert(0, facts::Register { name: "noreg".into(), ..Default::default() });
    let limits = number_limits(&mut backend);
    let mut pools = Pools::default();
    let subtargets = Subtargets::new(&backend, &mut pools);
    Tables {
        sources: records.map(|records| write_sources::sources(&backend.opcodes, records)),
        archs: subtargets.archs,
        spellings: subtargets.spellings,
        profiles: subtargets.profiles,
        modes: subtargets.modes,
        data_layouts: Names::new(subtargets.data_layouts),
        type_names: Names::new(subtargets.type_names),
        opcode_names: Names::new(backend.opcodes.iter().map(|opcode| &*opcode.name)),
        opcode_descs: Table::new(backend.opcodes.iter().map(|opcode| pools.desc(opcode).start)),
        register_names: Names::new(backend.registers.iter().map(|register| &*register.name)),
        registers: pools.registers(&backend.registers),
        mask_names: Names::new(backend.masks.iter().map(|(name, _)| &**name)),
        masks: Table::new(backend.masks.iter().map(|(_, preserved)| pools.words.add_set(&preserved.0))),
        index_names: Names::new(backend.indices.iter().map(|index| &*index.name)),
        indices: Table::new(backend.indices.iter().map(|index| pools.index(index))),
        class_names: Names::new(backend.classes.iter().map(|class| &*class.name)),
        classes: Table::new(backend.classes.iter().map(|class| pools.class(class))),
        bank_names: Names::new(backend.banks.iter().map(|(name, _)| &**name)),
        banks: Table::new(backend.banks.iter().map(|(_, classes)| pools.words.add_set(&classes.0))),
        descs: pools.descs.finish(),
        operands: pools.operands.finish(),
        units: pools.units.finish(),
        sub_registers: pools.sub_registers.finish(),
        rotations: pools.rotations.finish(),
        class_parts: pools.class_parts.finish(),
        containers: pools.containers.finish(),
        register_lists: pools.register_lists.finish(),
        class_lists: pools.class_lists.finish(),
        numbers: pools.numbers.finish(),
        words: pools.words.finish(),
        details: Details {
            mode_by_features: subtargets.mode_by_features,
            archs: backend.archs.into_iter().map(|arch| arch.name).filter(|name| !name.is_empty()).collect(),
            limits,
            types_without_literals: backend.types_without_literals,
            cpus: backend.cpus,
            features: backend.features,
            mode_features: backend.mode_features,
            call_frame_setup: backend.call_frame_setup,
            call_frame_destroy: backend.call_frame_destroy,
            direct_flags: backend.direct_flags,
            bitmask_flags: backend.bitmask_flags,
            memory_flags: backend.memory_flags,
            target_indices: backend.target_indices,
            function_info: backend.function_info,
            passes: backend.passes,
        },
        unit_roots: Table::new(backend.unit_roots),
        systems: backend.systems,
    }
}

/// Gives each operand the position of its row, and returns the rows.
fn number_limits(backend: &mut facts::Backend) -> Vec<Vec<Option<Immediates>>> {
    let mut by_operand = BTreeMap::new();
    for (arch, found) in backend.limits.iter().enumerate() {
        for &(opcode, position, immediates) in found {
            by_operand.entry((opcode, position)).or_insert_with(|| vec![None; backend.limits.len()])[arch] =
                Some(immediates);
        }
    }
    let mut rows = vec![Vec::new()];
    for ((opcode, position), row) in by_operand {
        backend.opcodes[opcode].operands[position].limits = intern(&mut rows, row) as u16;
    }
    rows
}

impl Pools {
    fn desc(&mut self, opcode: &facts::Instruction) -> Run {
        let operands = opcode.operands.iter().map(|operand| OperandRecord {
            class: stored(operand.class),
            kind: operand.kind,
            number: operand.number,
            flags: bits([
                operand.class_by_mode,
                operand.pointer_class,
                operand.predicate,
                operand.optional_def,
                operand.early_clobber,
                operand.tied_to.is_some(),
            ]),
            tied_to: operand.tied_to.unwrap_or(0),
            limits: operand.limits.into(),
        });
        self.descs.add([DescRecord {
            flags: opcode.flags.into(),
            target_flags: opcode.target_flags.into(),
            operands: self.operands.add(operands),
            implicit_defs: self.register_lists.add(opcode.implicit_defs.iter().copied()),
            implicit_uses: self.register_lists.add(opcode.implicit_uses.iter().copied()),
            defs: opcode.defs,
            size: opcode.size,
        }])
    }

    fn registers(&mut self, registers: &[facts::Register]) -> Table<RegisterRecord> {
        let distance = |from: usize, to: usize| U16::new(to.wrapping_sub(from) as u16);
        let mut super_registers = vec![Vec::new(); registers.len()];
        for (number, register) in registers.iter().enumerate() {
            for (_, part) in &register.sub_registers {
                super_registers[part.index()].push(distance(part.index(), number));
            }
        }
        Table::new(registers.iter().zip(super_registers).enumerate().map(
            |(number, (register, mut around))| {
                around.dedup();
                let first_unit = register.units.first().map_or(RegUnit::new(0), |&(unit, _)| unit);
                let units = register.units.iter().map(|&(unit, lanes)| UnitRecord {
                    offset: distance(first_unit.index(), unit.index()),
                    lanes: lanes.into(),
                });
                let mut parts = register.sub_registers.clone();
                parts.sort();
                let parts = parts.iter().map(|&(index, part)| SubRegisterRecord {
                    index,
                    distance: distance(number, part.index()),
                });
                RegisterRecord {
                    first_unit,
                    units: self.units.add(units),
                    sub_registers: self.sub_registers.add(parts),
                    super_registers: self.numbers.add(around),
                    minimal_class: stored(register.minimal_class),
                    encoding: register.encoding.into(),
                    flags: bits([register.constant, register.allocatable]),
                }
            },
        ))
    }

    fn index(&mut self, index: &facts::Index) -> IndexRecord {
        let rotation = |&(lanes, left): &(u64, u8)| RotationRecord { lanes: lanes.into(), left };
        IndexRecord {
            lanes: index.lanes.into(),
            compositions: self.numbers.add(index.compositions.iter().map(|&index| index.into())),
            outward: self.rotations.add(index.outward.iter().map(rotation)),
            inward: self.rotations.add(index.inward.iter().map(rotation)),
        }
    }

    fn class(&mut self, class: &facts::Class) -> ClassRecord {
        let parts = class.parts.iter().map(|&(index, subclass, part_class)| ClassPartRecord {
            index,
            subclass: stored(subclass),
            part_class: stored(part_class),
        });
        let containers = class.containers.iter();
        let containers = containers
            .map(|(index, set)| ContainerRecord { index: *index, classes: self.words.add_set(&set.0) });
        ClassRecord {
            containers: self.containers.add(containers),
            parts: self.class_parts.add(parts),
            members: self.words.add_set(&class.members.0),
            subclasses: self.words.add_set(&class.subclasses.0),
            lanes: class.lanes.into(),
            target_flags: class.target_flags.into(),
            flags: bits([class.allocatable, class.covered_by_sub_regs, class.has_disjunct_sub_regs]),
        }
    }
}

pub(super) fn stored(class: Option<RegClass>) -> RegClass {
    class.unwrap_or(RegClass::ABSENT)
}

/// The first flag is the lowest bit.
fn bits<const N: usize>(flags: [bool; N]) -> u8 {
    flags.into_iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(flag))
}

//! Physical registers, their units, and register masks.

use crate::pack::RegisterRecord;
use crate::{Backend, LaneMask, PhysReg, RegClass, RegMask, RegUnit, SubRegIndex, Subtarget};

impl Backend {
    /// `noreg` gives [`PhysReg::NONE`].
    #[inline]
    pub fn register(self, name: &str) -> Option<PhysReg> {
        self.tables().register_names.find(name).map(PhysReg::new)
    }

    pub fn register_name(self, register: PhysReg) -> &'static str {
        self.tables().register_names.get(register.index())
    }

    /// Every register but `$noreg`.
    pub fn registers(self) -> impl ExactSizeIterator<Item = PhysReg> {
        (1..self.register_count()).map(PhysReg::new)
    }

    /// One more than the highest register.
    pub fn register_count(self) -> usize {
        self.tables().registers.len()
    }

    /// In rising order.
    #[inline]
    pub fn units(self, register: PhysReg) -> impl ExactSizeIterator<Item = RegUnit> + Clone {
        self.unit_lanes(register).map(|(unit, _)| unit)
    }

    /// Each unit with the lanes of `register` that it holds.
    #[inline]
    pub fn unit_lanes(self, register: PhysReg) -> impl ExactSizeIterator<Item = (RegUnit, LaneMask)> + Clone {
        let record = self.register_record(register);
        let first = record.first_unit.index();
        let units = self.tables().units.slice(record.units).iter();
        units.map(move |unit| {
            (RegUnit::new(first + usize::from(unit.offset.get())), LaneMask(unit.lanes.get()))
        })
    }

    /// The smallest register that has this unit.
    pub fn unit_root(self, unit: RegUnit) -> PhysReg {
        self.tables().unit_roots[unit.index()]
    }

    /// Every register inside `register`, at any depth, by rising index.
    #[inline]
    pub fn sub_registers(
        self,
        register: PhysReg,
    ) -> impl ExactSizeIterator<Item = (SubRegIndex, PhysReg)> + Clone {
        let records = self.tables().sub_registers.slice(self.register_record(register).sub_registers);
        records.iter().map(move |record| (record.index, step(register, record.distance.get())))
    }

    /// The part of `register` at `index`; `register` itself for [`SubRegIndex::NONE`].
    pub fn sub_register(self, register: PhysReg, index: SubRegIndex) -> Option<PhysReg> {
        if index.is_none() {
            return Some(register);
        }
        let records = self.tables().sub_registers.slice(self.register_record(register).sub_registers);
        let found = records.binary_search_by_key(&index, |record| record.index).ok()?;
        Some(step(register, records[found].distance.get()))
    }

    /// Where `part` lies in `register`, if it is a proper part of it.
    pub fn sub_register_index(self, register: PhysReg, part: PhysReg) -> Option<SubRegIndex> {
        self.sub_registers(register).find(|&(_, found)| found == part).map(|(index, _)| index)
    }

    /// Whether `part` is `register` or lies inside it.
    #[inline]
    pub fn is_sub_register_eq(self, register: PhysReg, part: PhysReg) -> bool {
        register == part || self.sub_register_index(register, part).is_some()
    }

    /// Every register that has `register` inside it.
    #[inline]
    pub fn super_registers(self, register: PhysReg) -> impl ExactSizeIterator<Item = PhysReg> + Clone {
        let distances = self.tables().numbers.slice(self.register_record(register).super_registers);
        distances.iter().map(move |distance| step(register, distance.get()))
    }

    /// Whether they share a unit.
    pub fn overlap(self, first: PhysReg, second: PhysReg) -> bool {
        let mut others = self.units(second).peekable();
        self.units(first).any(|unit| {
            while others.next_if(|&other| other < unit).is_some() {}
            others.peek() == Some(&unit)
        })
    }

    /// LLVM's `getMinimalPhysRegClass`. A few registers are in no class.
    #[inline]
    pub fn minimal_class(self, register: PhysReg) -> Option<RegClass> {
        self.register_record(register).minimal_class.present()
    }

    pub fn encoding(self, register: PhysReg) -> u16 {
        self.register_record(register).encoding.get()
    }

    /// Whether it always reads the same, like a zero register.
    pub fn is_constant(self, register: PhysReg) -> bool {
        self.register_record(register).flags & RegisterRecord::CONSTANT != 0
    }

    pub fn is_in_allocatable_class(self, register: PhysReg) -> bool {
        self.register_record(register).flags & RegisterRecord::ALLOCATABLE != 0
    }

    pub fn register_mask(self, name: &str) -> Option<RegMask> {
        self.tables().mask_names.find(name).map(RegMask::new)
    }

    pub fn register_mask_name(self, mask: RegMask) -> &'static str {
        self.tables().mask_names.get(mask.index())
    }

    pub fn register_masks(self) -> impl ExactSizeIterator<Item = RegMask> {
        (0..self.tables().masks.len()).map(RegMask::new)
    }

    /// Whether a call with this mask leaves `register` as it was.
    #[inline]
    pub fn preserves(self, mask: RegMask, register: PhysReg) -> bool {
        self.tables().set(self.tables().masks[mask.index()]).contains(register.index())
    }

    pub fn preserved(self, mask: RegMask) -> impl Iterator<Item = PhysReg> {
        self.tables().set(self.tables().masks[mask.index()]).iter().map(PhysReg::new)
    }

    #[inline]
    fn register_record(self, register: PhysReg) -> &'static RegisterRecord {
        &self.tables().registers.as_slice()[register.index()]
    }
}

impl Subtarget {
    /// The size in bits of its minimal class.
    #[inline]
    pub fn register_size(self, register: PhysReg) -> Option<u32> {
        self.minimal_class(register).map(|class| self.class_size(class))
    }
}

/// Packs hold distances, not registers, so that all the registers of a file share one list.
#[inline]
fn step(register: PhysReg, distance: u16) -> PhysReg {
    PhysReg::new((register.index() as u16).wrapping_add(distance).into())
}

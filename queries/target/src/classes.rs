//! Register classes and banks. LLVM numbers a class before its subclasses, so the first of a set is a largest.

use bitflags::bitflags;

use crate::pack::{ClassPartRecord, ClassRecord, Set};
use crate::{Backend, Bank, LaneMask, PhysReg, RegClass, SubRegIndex, Subtarget};

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ClassFlags: u8 {
        const ALLOCATABLE = 1;
        /// The subregisters of each member hold all of its bits.
        const COVERED_BY_SUB_REGS = 1 << 1;
        /// Some member has two subregisters that do not overlap.
        const HAS_DISJUNCT_SUB_REGS = 1 << 2;
    }
}

impl Backend {
    #[inline]
    pub fn class(self, name: &str) -> Option<RegClass> {
        self.tables().class_names.find(name).map(RegClass::new)
    }

    pub fn class_name(self, class: RegClass) -> &'static str {
        self.tables().class_names.get(class.index())
    }

    pub fn classes(self) -> impl ExactSizeIterator<Item = RegClass> {
        (0..self.tables().classes.len()).map(RegClass::new)
    }

    /// In the order of their numbers, which is not the allocation order.
    pub fn class_members(self, class: RegClass) -> impl Iterator<Item = PhysReg> {
        self.tables().set(self.class_record(class).members).iter().map(PhysReg::new)
    }

    #[inline]
    pub fn class_contains(self, class: RegClass, register: PhysReg) -> bool {
        self.tables().set(self.class_record(class).members).contains(register.index())
    }

    #[inline]
    pub fn class_lanes(self, class: RegClass) -> LaneMask {
        LaneMask(self.class_record(class).lanes.get())
    }

    #[inline]
    pub fn class_flags(self, class: RegClass) -> ClassFlags {
        ClassFlags::from_bits_retain(self.class_record(class).flags)
    }

    /// The back end's own flags, `TSFlags`.
    pub fn class_target_flags(self, class: RegClass) -> u64 {
        self.class_record(class).target_flags.get()
    }

    /// Whether `subclass` is `class` or a subclass of it.
    #[inline]
    pub fn has_subclass_eq(self, class: RegClass, subclass: RegClass) -> bool {
        self.subclasses(class).contains(subclass.index())
    }

    /// The largest class inside both.
    pub fn common_subclass(self, first: RegClass, second: RegClass) -> Option<RegClass> {
        self.subclasses(first).common(self.subclasses(second)).next().map(RegClass::new)
    }

    /// The class of the parts at `index` of the members of `class`: LLVM's `getSubRegisterClass`.
    pub fn sub_register_class(self, class: RegClass, index: SubRegIndex) -> Option<RegClass> {
        self.class_part(class, index)?.part_class.present()
    }

    pub fn bank(self, name: &str) -> Option<Bank> {
        self.tables().bank_names.find(name).map(Bank::new)
    }

    pub fn bank_name(self, bank: Bank) -> &'static str {
        self.tables().bank_names.get(bank.index())
    }

    pub fn banks(self) -> impl ExactSizeIterator<Item = Bank> {
        (0..self.tables().banks.len()).map(Bank::new)
    }

    pub fn bank_covers(self, bank: Bank, class: RegClass) -> bool {
        self.tables().set(self.tables().banks[bank.index()]).contains(class.index())
    }

    #[inline]
    fn subclasses(self, class: RegClass) -> Set {
        self.tables().set(self.class_record(class).subclasses)
    }

    /// The classes whose members all have their part at `index` in `class`.
    fn containers(self, class: RegClass, index: SubRegIndex) -> Option<Set> {
        if index.is_none() {
            return Some(self.subclasses(class));
        }
        let records = self.tables().containers.slice(self.class_record(class).containers);
        let found = records.binary_search_by_key(&index, |record| record.index).ok()?;
        Some(self.tables().set(records[found].classes))
    }

    fn all_containers(self, class: RegClass) -> impl Iterator<Item = (SubRegIndex, Set)> {
        let records = self.tables().containers.slice(self.class_record(class).containers).iter();
        let proper = records.map(move |record| (record.index, self.tables().set(record.classes)));
        std::iter::once((SubRegIndex::NONE, self.subclasses(class))).chain(proper)
    }

    fn class_part(self, class: RegClass, index: SubRegIndex) -> Option<&'static ClassPartRecord> {
        let records = self.tables().class_parts.slice(self.class_record(class).parts);
        records.binary_search_by_key(&index, |record| record.index).ok().map(|found| &records[found])
    }

    #[inline]
    fn class_record(self, class: RegClass) -> &'static ClassRecord {
        &self.tables().classes.as_slice()[class.index()]
    }
}

impl Subtarget {
    /// In bits. For a scalable class, the least size.
    #[inline]
    pub fn class_size(self, class: RegClass) -> u32 {
        self.mode().class_sizes[class.index()].get()
    }

    /// The value types that it holds, such as `i32` and `v4f32`.
    pub fn class_types(self, class: RegClass) -> impl Iterator<Item = &'static str> {
        let tables = self.tables();
        let types = tables.numbers.slice(self.mode().class_types[class.index()]);
        types.iter().map(|number| tables.type_names.get(number.get().into()))
    }

    /// The size in bits of its widest class.
    pub fn bank_size(self, bank: Bank) -> u32 {
        self.mode().bank_sizes[bank.index()].get()
    }

    /// The largest subclass whose members all have a part at `index`: LLVM's `getSubClassWithSubReg`.
    pub fn subclass_with_sub_reg(self, class: RegClass, index: SubRegIndex) -> Option<RegClass> {
        if index.is_none() {
            return Some(class);
        }
        self.class_part(class, self.required_index(index))?.subclass.present()
    }

    /// The largest subclass of `class` whose parts at `index` are all in `part`: LLVM's
    /// `getMatchingSuperRegClass`.
    pub fn matching_super_class(
        self,
        class: RegClass,
        part: RegClass,
        index: SubRegIndex,
    ) -> Option<RegClass> {
        let class = if self.required_index(index) == index {
            class
        } else {
            self.subclass_with_sub_reg(class, index)?
        };
        self.containers(part, index)?.common(self.subclasses(class)).next().map(RegClass::new)
    }

    /// Whether some register can hold a member of each class so that the two named parts coincide: whether
    /// LLVM's `getCommonSuperRegClass` finds a class.
    pub fn has_common_super_class(
        self,
        first: RegClass,
        first_index: SubRegIndex,
        second: RegClass,
        second_index: SubRegIndex,
    ) -> bool {
        let least_size = self.class_size(first).max(self.class_size(second));
        self.all_containers(first).any(|(first_place, around_first)| {
            let meeting = self.compose(first_place, first_index);
            self.all_containers(second).any(|(second_place, around_second)| {
                self.compose(second_place, second_index) == meeting
                    && (around_first.common(around_second).next())
                        .is_some_and(|class| self.class_size(RegClass::new(class)) >= least_size)
            })
        })
    }
}

//! Subregister indices and what they do to lanes.

use serde::{Deserialize, Serialize};

use crate::pack::{IndexRecord, Run};
use crate::{Backend, LaneMask, SubRegIndex, Subtarget, families};

/// Where a subregister lies in its register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BitRange {
    pub offset: u32,
    pub size: u32,
}

impl Backend {
    #[inline]
    pub fn sub_reg_index(self, name: &str) -> Option<SubRegIndex> {
        self.tables().index_names.find(name).map(SubRegIndex::new)
    }

    /// Empty for [`SubRegIndex::NONE`].
    pub fn sub_reg_index_name(self, index: SubRegIndex) -> &'static str {
        self.tables().index_names.get(index.index())
    }

    /// Every index but [`SubRegIndex::NONE`].
    pub fn sub_reg_indices(self) -> impl ExactSizeIterator<Item = SubRegIndex> {
        (1..self.tables().indices.len()).map(SubRegIndex::new)
    }

    /// All lanes for [`SubRegIndex::NONE`].
    #[inline]
    pub fn index_lanes(self, index: SubRegIndex) -> LaneMask {
        LaneMask(self.index_record(index).lanes.get())
    }

    /// The index of part `inner` of part `outer`. As in LLVM, the answer means nothing if no register has both.
    pub fn compose(self, outer: SubRegIndex, inner: SubRegIndex) -> SubRegIndex {
        let row = self.tables().numbers.slice(self.index_record(outer).compositions);
        SubRegIndex::new(row[inner.index()].get().into())
    }

    /// Turns lanes of the subregister at `index` into lanes of the whole register.
    #[inline]
    pub fn compose_lanes(self, index: SubRegIndex, lanes: LaneMask) -> LaneMask {
        self.rotate(self.index_record(index).outward, lanes)
    }

    /// Turns lanes of the whole register into lanes of its subregister at `index`.
    #[inline]
    pub fn reverse_compose_lanes(self, index: SubRegIndex, lanes: LaneMask) -> LaneMask {
        self.rotate(self.index_record(index).inward, lanes)
    }

    #[inline]
    fn rotate(self, rotations: Run, lanes: LaneMask) -> LaneMask {
        let rotations = self.tables().rotations.slice(rotations).iter();
        let moved =
            rotations.map(|rotation| (lanes.0 & rotation.lanes.get()).rotate_left(rotation.left.into()));
        LaneMask(moved.fold(0, |all, some| all | some))
    }

    #[inline]
    fn index_record(self, index: SubRegIndex) -> &'static IndexRecord {
        &self.tables().indices.as_slice()[index.index()]
    }
}

impl Subtarget {
    /// `None` for [`SubRegIndex::NONE`], and where the bits are not one known run.
    #[inline]
    pub fn index_range(self, index: SubRegIndex) -> Option<BitRange> {
        let offset = Some(self.mode().index_offsets[index.index()].get()).filter(|&it| it != u32::MAX)?;
        Some(BitRange {
            offset: families::index_offset(*self, index, offset)?,
            size: self.index_size(index)?,
        })
    }

    /// In bits.
    #[inline]
    pub fn index_size(self, index: SubRegIndex) -> Option<u32> {
        Some(self.mode().index_sizes[index.index()].get()).filter(|&size| size != u32::MAX)
    }
}

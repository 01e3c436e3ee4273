//! Intrinsics. LLVM has one list for all back ends.

use bitflags::bitflags;

use crate::{Intrinsic, Release};

bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct IntrinsicFlags: u8 {
        const CONVERGENT = 1;
        const READS_MEMORY = 1 << 1;
        const WRITES_MEMORY = 1 << 2;
        /// Its name may go on with types, as in `llvm.ctpop.i32`.
        const OVERLOADED = 1 << 3;
    }
}

impl Release {
    /// The intrinsic with a name such as `llvm.ctpop` or `llvm.ctpop.i32`.
    pub fn intrinsic(self, name: &str) -> Option<Intrinsic> {
        let names = &self.shared().intrinsic_names;
        if let Some(index) = names.find(name) {
            return Some(Intrinsic::new(index));
        }
        let found =
            name.rmatch_indices('.').find_map(|(end, _)| names.find(&name[..end])).map(Intrinsic::new)?;
        self.intrinsic_flags(found).contains(IntrinsicFlags::OVERLOADED).then_some(found)
    }

    pub fn intrinsic_name(self, intrinsic: Intrinsic) -> &'static str {
        self.shared().intrinsic_names.get(intrinsic.index())
    }

    pub fn intrinsics(self) -> impl ExactSizeIterator<Item = Intrinsic> {
        (1..self.shared().intrinsic_names.len()).map(Intrinsic::new)
    }

    pub fn intrinsic_flags(self, intrinsic: Intrinsic) -> IntrinsicFlags {
        IntrinsicFlags::from_bits_retain(self.shared().intrinsic_flags[intrinsic.index()])
    }
}

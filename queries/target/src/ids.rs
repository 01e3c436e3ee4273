//! Numbers for a back end's things, equal to LLVM's own.

use std::fmt;

use serde::{Deserialize, Serialize};
use zerocopy::little_endian::{U16, U32};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident($stored:ident, $native:ident);)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
        #[repr(transparent)]
        pub struct $name($stored);

        impl $name {
            #[inline]
            pub const fn new(index: usize) -> Self {
                Self($stored::new(index as $native))
            }

            #[inline]
            pub const fn index(self) -> usize {
                self.0.get() as usize
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}({})", stringify!($name), self.index())
            }
        }

        impl Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.0.get().serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $native::deserialize(deserializer).map(|index| Self($stored::new(index)))
            }
        }
    )*};
}

ids! {
    Opcode(U32, u32);
    /// A physical register; 0 is `$noreg`.
    PhysReg(U16, u16);
    /// The smallest piece of a register. Two registers overlap if they share a unit.
    RegUnit(U16, u16);
    RegClass(U16, u16);
    /// A subregister index; 0 is the whole register.
    SubRegIndex(U16, u16);
    Bank(U16, u16);
    /// A named register mask, such as `csr_aarch64_aapcs`.
    RegMask(U16, u16);
    Intrinsic(U32, u32);
}

impl PhysReg {
    /// `$noreg`.
    pub const NONE: Self = Self::new(0);

    #[inline]
    pub const fn is_none(self) -> bool {
        self.index() == 0
    }
}

impl SubRegIndex {
    /// No index: the whole register.
    pub const NONE: Self = Self::new(0);

    #[inline]
    pub const fn is_none(self) -> bool {
        self.index() == 0
    }
}

impl RegClass {
    /// Stands for "no class" in a pack's tables.
    pub(crate) const ABSENT: Self = Self::new(0xffff);

    pub(crate) fn present(self) -> Option<Self> {
        (self != Self::ABSENT).then_some(self)
    }
}

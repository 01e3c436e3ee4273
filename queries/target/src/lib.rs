//! What LLVM knows of each back end, as data. This crate knows nothing of MIR text and runs no program.
//!
//! A [`Release`] holds a [`Backend`] for each of LLVM's back ends. A [`Subtarget`] is a back end with a
//! triple, a CPU and features, and dereferences to its `Backend`. All three are one pointer wide, `Copy`,
//! and compared by identity; whatever they return lives for ever.
//!
//! Names are spelled as MIR spells them, without the sigil: `w0`, `gpr32`, `sub_32`, `ADDWrr`.
//! An id means something only to the back end that gave it.

mod backend;
mod classes;
mod data_layout;
mod families;
mod ids;
mod instructions;
mod intrinsics;
mod lanes;
pub mod pack;
mod registers;
mod release;
mod standard;
mod subregisters;
mod subtarget;
#[cfg(test)]
mod tests;
mod triple;

pub use backend::{Backend, Feature, NamedValue, Pass};
pub use classes::ClassFlags;
pub use data_layout::DataLayout;
pub use families::Family;
pub use ids::{Bank, Intrinsic, Opcode, PhysReg, RegClass, RegMask, RegUnit, SubRegIndex};
pub use instructions::{Immediates, InstrDesc, InstrFlags, OperandInfo, OperandType};
pub use intrinsics::IntrinsicFlags;
pub use lanes::LaneMask;
pub use release::{Basis, Release};
pub use standard::Standard;
pub use subregisters::BitRange;
pub use subtarget::{BooleanContents, Booleans, Subtarget};

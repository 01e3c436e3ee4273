//! One resolved machine function: what llc has in memory once it has read a document.
//!
//! [`Function::new`] never fails. What cannot be resolved gets a diagnostic, and its instruction is marked
//! broken so that nothing is concluded from it. Nothing here knows of other functions' bodies.

mod cfg;
pub mod codes;
mod context;
mod dominators;
mod fields;
mod function;
mod grouped;
mod inline_asm;
mod liveness;
mod reaching;
mod resolve;
mod signature;
mod symbols;
#[cfg(test)]
mod tests;
mod view;

pub use cfg::Cfg;
pub use context::{Context, Target};
pub use dominators::Dominators;
pub use fields::Field;
pub use function::{
    Constraint, Entry, Function, Properties, Referent, Register, Tables, VirtualId, VirtualRegister,
};
pub use grouped::Grouped;
pub use inline_asm::{AsmEffects, AsmFlag};
pub use liveness::LiveRange;
pub use mir_syntax::body::{BlockId, InstructionId, OperandId, ReferenceId};
pub use reaching::{Merge, MergeId, Part, Reach, Reaching, Source};
pub use signature::{Signature, describe_operand};
pub use symbols::{Occurrence, Role, Symbol};
pub use view::{Block, Instruction, Operand};

//! What can be known of a value, and how each primitive operation carries it.
//!
//! A [`Fact`] is a set of integers of one width. While the set is small it is listed. Past that it is one
//! [`Piece`] for each sign: known bits and an interval that sharpen one another. The signed and the unsigned
//! range, the sign bits and the constant cell all follow from this. Floating-point classes ride along.
//!
//! Every transfer function promises one thing: its result holds each value that the operation can give for
//! values of its operands. Nothing here knows an opcode.

mod backward;
mod classes;
mod fact;
mod float;
mod format;
mod forward;
mod operation;
mod piece;
#[cfg(test)]
pub mod tests;
mod word;

pub use backward::Side;
pub use classes::FpClasses;
pub use fact::Fact;
pub use float::{Denormals, FloatMode, FloatOp};
pub use format::Format;
pub use operation::{Binary, Comparison, Outcomes, Promises, Unary};
pub use piece::Piece;
pub use word::{Huge, Word};

//! Lane masks, known bits and constant cells of LLVM Machine IR.
//!
//! The value analysis has four layers, each using only those before it: `domain` (facts and their transfer
//! functions), `graph` (primitive operations), `semantics` and `lower` (from instructions to a graph), and
//! `solver`. [`values`] is what other crates see of them.

mod domain;
mod graph;
pub mod lanes;
mod lower;
mod semantics;
mod solver;
pub mod values;

//! RISC-V.

use super::{Backend, PLAIN, Table};

static TABLE: Table = Table::new(include_str!("../tables/riscv.sem"), &[]);

pub(super) static BACKEND: Backend =
    Backend { table: &TABLE, zero_registers: &["x0", "x0_w", "x0_h", "x0_pair"], ..PLAIN };

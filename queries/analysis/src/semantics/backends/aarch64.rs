//! AArch64.

use super::{Backend, PLAIN, Table};

static TABLE: Table = Table::new(include_str!("../tables/aarch64.sem"), &[]);

pub(super) static BACKEND: Backend = Backend {
    table: &TABLE,
    zero_registers: &["wzr", "xzr"],
    clears_above: |width| width <= 64,
    is_phantom: |name| name.ends_with("_hi"),
    ..PLAIN
};

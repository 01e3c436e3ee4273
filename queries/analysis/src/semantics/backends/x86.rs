//! X86.

use super::{Backend, PLAIN, Table};

static TABLE: Table = Table::new(include_str!("../tables/x86.sem"), &[]);

pub(super) static BACKEND: Backend = Backend { table: &TABLE, clears_above: |width| width == 32, ..PLAIN };

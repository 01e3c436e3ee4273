//! Hexagon.

use super::{Backend, PLAIN, Table};

static TABLE: Table = Table::new(include_str!("../tables/hexagon.sem"), &[]);

pub(super) static BACKEND: Backend = Backend {
    table: &TABLE,
    copies_resize: true,
    class_width: |subtarget, class| match subtarget.class_name(class) {
        "predregs" => 8,
        _ => subtarget.class_size(class),
    },
    ..PLAIN
};

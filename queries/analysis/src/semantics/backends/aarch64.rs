//! AArch64.

use mir_machine::Function;

use super::{Backend, PLAIN, Table};
use crate::domain::Format;

static TABLE: Table = Table::new(include_str!("../tables/aarch64.sem"), &[("bitmask", bitmask), ("float_immediate", float_immediate)]);

pub(super) static BACKEND: Backend = Backend {
    table: &TABLE,
    zero_registers: &["wzr", "xzr"],
    clears_above: |width| width <= 64,
    is_phantom: |name| name.ends_with("_hi"),
    ..PLAIN
};

/// The value of a logical immediate: a run of ones, rotated within an element that repeats to fill the register.
fn bitmask(_: &Function, arguments: &[i128]) -> Option<i128> {
    let &[encoded @ 0..0x2000, width] = arguments else { return None };
    let (n, immr, imms) = (encoded >> 12, encoded >> 6 & 63, encoded & 63);
    let size = 1 << (n << 6 | !imms & 63).checked_ilog2()?;
    let (length, rotation) = (imms % size + 1, immr % size);
    if size > width || length == size {
        return None;
    }
    let run = (1u128 << length) - 1;
    let element = (run >> rotation | run << (size - rotation)) & ((1 << size) - 1);
    Some((0..width / size).fold(0, |mask, _| mask << size | element as i128))
}

/// The bits of the float that eight bits stand for: a sign, an exponent from -3 to 4, and four bits of fraction.
fn float_immediate(_: &Function, arguments: &[i128]) -> Option<i128> {
    let &[encoded @ 0..0x100, width] = arguments else { return None };
    let exponent = (encoded >> 4 & 7 ^ 4) as i32 - 3;
    let magnitude = (1.0 + (encoded & 15) as f64 / 16.0) * 2f64.powi(exponent);
    let value = if encoded & 0x80 == 0 { magnitude } else { -magnitude };
    Some(Format::of_width(width.try_into().ok()?)?.encode(value).into())
}

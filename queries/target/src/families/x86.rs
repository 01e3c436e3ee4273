use crate::{Backend, SubRegIndex};

/// Without a REX prefix, only the four registers with a high byte have a low byte.
pub(super) fn required_index(backend: Backend, arch: &str) -> Option<(SubRegIndex, SubRegIndex)> {
    (arch != "x86_64").then_some((backend.sub_reg_index("sub_8bit")?, backend.sub_reg_index("sub_8bit_hi")?))
}

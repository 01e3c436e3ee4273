//! RISC-V: conditions, rounding modes and the settings of the vector unit.

use super::{Place, word};

pub(super) fn meaning(place: Place, value: i64) -> Option<String> {
    let name = place.desc.name();
    let is_like = |opcode, position| place.is_typed_like(opcode, position);
    match place.position {
        2 if name.starts_with("PseudoVSET") || matches!(name, "VSETVLI" | "VSETIVLI") => vector_type(value),
        3 if name.starts_with("Select_") && name.ends_with("_Using_CC_GPR") => {
            word("eq ne lt ge ltu geu", value)
        }
        _ if is_like("FADD_S", 3) || is_like("PseudoVFADD_VV_M1_E32", 4) && name.starts_with("PseudoVF") => {
            word("rne rtz rdn rup rmm - - dyn", value)
        }
        _ if is_like("PseudoVADD_VV_M1", 5) => word("- - - e8 e16 e32 e64", value),
        _ if is_like("PseudoVADD_VV_M1", 6) => policy(value),
        _ => None,
    }
}

fn vector_type(value: i64) -> Option<String> {
    let width = word("e8 e16 e32 e64", value >> 3 & 7)?;
    let group = word("m1 m2 m4 m8 - mf8 mf4 mf2", value & 7)?;
    Some(format!("{width}, {group}, {}", policy(value >> 6)?))
}

fn policy(value: i64) -> Option<String> {
    Some(format!("{}, {}", word("tu ta", value & 1)?, word("mu ma", value >> 1)?))
}

//! AArch64: conditions, flags, shifts, extensions and scaled offsets.

use super::{Place, arm, word};

const CONDITIONAL_COMPARES: [&str; 3] = ["CCMP", "CCMN", "FCCMP"];
const CONDITIONAL_SELECTS: [&str; 6] = ["CSEL", "CSINC", "CSINV", "CSNEG", "FCSEL", "F128CSEL"];
const ARITHMETIC: [&str; 8] = ["ADD", "SUB", "AND", "BIC", "EON", "EOR", "ORN", "ORR"];

pub(super) fn meaning(place: Place, value: i64) -> Option<String> {
    let name = place.desc.name();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    match place.position {
        0 if matches!(name, "Bcc" | "BCcc") => word(arm::CONDITIONS, value),
        2 if starts(&CONDITIONAL_COMPARES) => flags(value),
        3 if starts(&CONDITIONAL_COMPARES) || starts(&CONDITIONAL_SELECTS) => word(arm::CONDITIONS, value),
        3 if starts(&ARITHMETIC) && name.ends_with("rs") => {
            (value != 0).then_some(format!("{} #{}", word("lsl lsr asr ror", value >> 6)?, value & 63))
        }
        3 if starts(&ARITHMETIC) && name.trim_end_matches("64").ends_with("rx") => {
            let extension = word("uxtb uxth uxtw uxtx sxtb sxth sxtw sxtx", value >> 3)?;
            Some(if value & 7 == 0 { extension } else { format!("{extension} #{}", value & 7) })
        }
        _ if place.is_last() && value != 0 => Some(format!("{} bytes", value.checked_mul(scale(name)?)?)),
        _ => None,
    }
}

/// The flags that a conditional compare sets when its condition fails, in upper case where they are set.
fn flags(value: i64) -> Option<String> {
    let letter = |(bit, letter): (usize, char)| {
        if value & 8 >> bit == 0 { letter } else { letter.to_ascii_uppercase() }
    };
    (0..16).contains(&value).then(|| "nzcv".chars().enumerate().map(letter).collect())
}

/// The unit of the offset of a load or store, unless that is a byte.
fn scale(name: &str) -> Option<i64> {
    let without = |prefixes: &[&str]| prefixes.iter().find_map(|prefix| name.strip_prefix(prefix));
    let single = || without(&["LDR", "STR"])?.strip_suffix("ui");
    let pair = || {
        let rest = without(&["LDP", "STP", "LDNP", "STNP"])?;
        ["i", "pre", "post"].iter().find_map(|mode| rest.strip_suffix(mode))
    };
    match single().or_else(pair)? {
        "H" | "HH" | "SHW" | "SHX" => Some(2),
        "W" | "S" | "SW" => Some(4),
        "X" | "D" => Some(8),
        "Q" => Some(16),
        _ => None,
    }
}

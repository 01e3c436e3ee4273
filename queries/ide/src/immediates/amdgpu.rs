//! AMDGPU: the counters of `S_WAITCNT`, source modifiers and floating-point literals.

use mir_target::Subtarget;

use super::{Place, word};

/// Opcodes on floats that also have an integer source, whose modifiers mean something else.
const MIXED: [&str; 4] = ["_CVT_", "_LDEXP_", "_CLASS_", "_TRIG_PREOP_"];

pub(super) fn meaning(place: Place, value: i64) -> Option<String> {
    let name = place.desc.name();
    if matches!(name, "S_WAITCNT" | "S_WAITCNT_soft") {
        return counters(place.subtarget, value.try_into().ok()?);
    }
    let is_plain = !name.starts_with("V_PK_") && !MIXED.iter().any(|part| name.contains(part));
    let has_format = |format| is_plain && name.split('_').any(|part| part == format);
    if place.is_typed_like("V_ADD_F32_e64", 1) {
        let is_float = ["F16", "F32", "F64"].into_iter().any(has_format) && name.ends_with("_e64");
        return word("- neg abs -abs", value).filter(|_| is_float && !name.contains("DOT"));
    }
    place.desc.operand(place.position)?.class()?;
    let single = || u32::try_from(value).ok().or(i32::try_from(value).ok().map(i32::cast_unsigned));
    let single = || single().map(f32::from_bits).filter(|float| float.is_normal());
    if name.contains("_MOV_B32") {
        // A move may be of an integer, so only a float that a person would write is shown.
        let float = single().filter(|float| (0.001..1e6).contains(&float.abs()))?;
        Some(format!("{float:?}f")).filter(|text| text.len() <= 8)
    } else if has_format("F32") && !has_format("F16") && !has_format("BF16") {
        single().map(|float| format!("{float:?}"))
    } else {
        let float = f64::from_bits(value.cast_unsigned());
        (has_format("F64") && float.is_normal()).then(|| format!("{float:?}"))
    }
}

/// Those that it waits for. Their places depend on the generation.
fn counters(subtarget: Subtarget, word: u16) -> Option<String> {
    if matches!(subtarget.cpu(), "" | "generic" | "generic-hsa") || subtarget.has_feature("gfx12-insts") {
        return None;
    }
    let fields: [&[(u32, u32)]; 3] =
        match ["gfx11-insts", "gfx10-insts", "gfx9-insts"].map(|it| subtarget.has_feature(it)) {
            [true, ..] => [&[(10, 6)], &[(0, 3)], &[(4, 6)]],
            [_, true, _] => [&[(14, 2), (0, 4)], &[(4, 3)], &[(8, 6)]],
            [.., true] => [&[(14, 2), (0, 4)], &[(4, 3)], &[(8, 4)]],
            _ => [&[(0, 4)], &[(4, 3)], &[(8, 4)]],
        };
    let read = |word: u16, pieces: &[(u32, u32)]| {
        pieces.iter().fold(0, |high, &(offset, size)| high << size | word >> offset & ((1 << size) - 1))
    };
    let counters = ["vmcnt", "expcnt", "lgkmcnt"].into_iter().zip(fields);
    let awaited = counters.filter(|(_, pieces)| read(word, pieces) != read(u16::MAX, pieces));
    awaited
        .map(|(name, pieces)| format!("{name}({})", read(word, pieces)))
        .reduce(|all, next| all + " " + &next)
}

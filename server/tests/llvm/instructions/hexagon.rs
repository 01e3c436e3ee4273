//! Hexagon. `$d6` and `$d7` are scratch. `$r10` points below the stack, `$r12` keeps a copy of it, and `$r11` is 0.

use fastrand::Rng;

use super::{Draw, Isa, Word};
use crate::tools::HEXAGON;

/// The starts of opcodes whose one immediate a constant extender widens to 32 bits.
const EXTENDABLE: &str = "A2_tfrsi CONST32 A2_addi A2_subri A2_andir A2_orir A2_paddi A4_combineir A4_combineri A4_rcmp \
    A4_cmph A4_cmpbgtui C2_cmp C4_cmp C2_cmove C2_muxir C2_muxri M2_accii M2_naccii M2_mpysip M2_macsi M4_mpyrr_addi \
    S4_add S4_sub S4_or S4_and";
/// Those of the rest whose immediate has a sign.
const SIGNED: &str = "A2_tfrpi A2_combineii A4_cmpbgti A4_vcmpbgti A4_vcmpheqi A4_vcmphgti A4_vcmpweqi A4_vcmpwgti \
    C2_muxii S4_lsli S4_clb";
/// Spellings that only the assembler takes.
const ALIASES: [&str; 7] =
    ["A2_neg", "A2_not", "C2_cmpgei", "C2_cmpgeui", "C2_cmplt", "C2_cmpltu", "M2_mpyui"];

#[test]
fn instructions_compute_what_is_claimed() {
    Isa {
        machine: HEXAGON,
        triple: "hexagon",
        features: "+v67",
        pool: &["d2", "d3", "d4", "p0", "p1", "p2"],
        others: &["d5"],
        set,
        get,
        ret: "PS_jmpret $r31, implicit-def $pc, implicit $d0",
        operand,
        prepare: |_, _| String::new(),
        runs,
    }
    .check();
}

fn runs(opcode: &str) -> bool {
    let needs_a_packet =
        opcode.replace("combinew", "").replace("trunewh", "").contains("new") || opcode.contains("jumpnv");
    let needs_an_address = opcode == "PS_fi"
        || opcode.contains("load") && !["_io", "_pi", "_rr"].iter().any(|mode| opcode.ends_with(mode));
    !needs_a_packet && !needs_an_address && !ALIASES.contains(&opcode)
}

fn set(register: &str, draw: &mut Draw) -> String {
    let Word { argument, mask, bits } = draw.word();
    let value = |pair: &str| {
        format!(
            "$d7 = CONST64 {mask}\n${pair} = A2_andp $d{argument}, $d7
            $d7 = CONST64 {bits}\n${pair} = A2_xorp ${pair}, $d7\n"
        )
    };
    match register {
        "d5" => {
            value("d6")
                + "$r10 = A2_addi $r29, -64\nS2_storerd_io $r10, 0, $d6\n$r12 = A2_tfr $r10\n$r11 = A2_tfrsi 0"
        }
        "p0" | "p1" | "p2" => value("d6") + &format!("${register} = C2_tfrrp $r12"),
        _ => value(register),
    }
}

fn get(register: &str) -> Vec<String> {
    vec![match register {
        "d5" => "$r0 = A2_sub $r10, $r12".into(),
        "p0" | "p1" | "p2" => format!("$r0 = C2_tfrpr ${register}"),
        _ => format!("$d0 = A2_tfrp ${register}"),
    }]
}

fn operand(opcode: &str, name: &str, rng: &mut Rng) -> Option<String> {
    let is_among = |starts: &str| starts.split_whitespace().any(|start| opcode.starts_with(start));
    let width = match opcode {
        "S2_addasl_rrri" => 8,
        _ if opcode.ends_with("_vh") => 16,
        _ if opcode.ends_with('p') || opcode.contains("_i_p") => 64,
        _ => 32,
    };
    let number = match name {
        "base" | "next" => return Some("$r10".into()),
        "offset" if opcode.ends_with("_rr") => return Some("$r11".into()),
        "offset" if opcode.ends_with("_io") => 0,
        "step" => -8 * rng.i64(0..2),
        "shift" => rng.i64(0..4),
        "bytes" => rng.i64(0..8),
        "amount" | "bit" | "count" | "offset" => rng.i64(0..width),
        "imm" if opcode == "CONST64" => super::number(rng),
        "imm" if is_among("A2_tfrih A2_tfril") => rng.i64(0..1 << 16),
        "imm" if is_among(EXTENDABLE) => (super::number(rng) as i32).into(),
        "imm" if is_among(SIGNED) => rng.i64(-32..32),
        "imm" if opcode.ends_with("_u2") => 4 * rng.i64(0..64),
        "imm" => rng.i64(0..32),
        _ => return None,
    };
    Some(number.to_string())
}

//! Hexagon.

use mir_machine::Instruction;

use super::{Conventions, PLAIN, Table};

static TABLE: Table = Table::new(include_str!("../tables/hexagon.sem"), &[]);

pub(super) static CONVENTIONS: Conventions = Conventions {
    table: &TABLE,
    copies_resize: true,
    shares_result,
    class_width: |subtarget, class| match subtarget.class_name(class) {
        "predregs" => 8,
        _ => subtarget.class_size(class),
    },
    ..PLAIN
};

/// How far a packet reaches from one of its instructions, with room for debug instructions.
const REACH: usize = 32;

/// A predicate that a packet writes more than once gets the AND of the values.
fn shares_result(instruction: Instruction) -> bool {
    let Some(written) =
        instruction.defs().next().filter(|def| matches!(def.name(), "$p0" | "$p1" | "$p2" | "$p3"))
    else {
        return false;
    };
    let is_member = |other: &Instruction| other.is_inside_bundle();
    let before = std::iter::successors(instruction.previous(), |it| it.previous()).take_while(is_member);
    let after = std::iter::successors(instruction.next(), |it| it.next()).take_while(is_member);
    let mut others = before.take(REACH).chain(after.take(REACH));
    others.any(|other| other.defs().any(|def| def.register() == written.register()))
}

#[cfg(test)]
mod tests {
    use crate::values::tests::check;

    #[test]
    fn a_negative_amount_shifts_the_other_way() {
        check(
            "hexagon",
            "%0:intregs = A2_tfrsi -16
            %1:intregs = A2_tfrsi 126
            %2:intregs = S2_asl_r_r %0, %1  ; = -4
            %3:intregs = S2_lsl_r_r %0, %1  ; = 1073741820
            %4:intregs = S2_lsr_r_r %0, %1  ; = -64
            %5:intregs = A2_tfrsi 33
            %6:intregs = S2_lsr_r_r %0, %5  ; = 0",
        );
    }

    #[test]
    fn a_condition_is_the_lowest_bit_of_a_predicate() {
        check(
            "hexagon",
            "$r0 = A2_tfrsi 510
            $p0 = C2_tfrrp $r0              ; 11111110
            $r1 = C2_muxii $p0, 1, 2        ; = 2
            $r1 = C2_cmoveit $p0, 7, implicit $r1  ; = 2
            $r1 = C2_cmoveif $p1, 7, implicit $r1  ; = 2 7
            $p2 = C2_cmpgti $r1, 1
            $r2 = C2_tfrpr $p2              ; = 255",
        );
    }

    #[test]
    fn two_compares_of_a_packet_share_their_predicate() {
        check(
            "hexagon",
            "$r0 = A2_tfrsi 1
            BUNDLE implicit-def $p0, implicit-def $p1, implicit $r0, implicit $r1 {
            $p0 = C2_cmpeqi $r1, 0
            $p0 = C2_cmpeqi $r0, 1
            $p1 = C2_cmpeqi $r0, 1
            }
            $r2 = C2_muxii $p0, 1, 2        ; = 1 2
            $r3 = C2_muxii $p1, 1, 2        ; = 1",
        );
    }

    #[test]
    fn a_new_value_jump_compares_its_operands_in_order() {
        check(
            "hexagon",
            "bb.0:
            successors: %bb.1, %bb.2
            $r0 = A2_tfrsi 5
            $r1 = A2_tfrsi 3
            J4_cmplt_t_jumpnv_t $r0, $r1, %bb.2, implicit-def $pc
            bb.1:
            $r2 = A2_tfr $r0                ; never
            bb.2:
            $r2 = A2_tfr $r1                ; = 3",
        );
    }
}

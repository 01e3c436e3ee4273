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

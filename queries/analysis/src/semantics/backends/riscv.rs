//! RISC-V.

use super::{Conventions, PLAIN, Table};

static TABLE: Table = Table::new(include_str!("../tables/riscv.sem"), &[]);

pub(super) static CONVENTIONS: Conventions = Conventions {
    table: &TABLE,
    zero_registers: &["x0", "x0_w", "x0_h", "x0_pair"],
    class_width: |subtarget, class| match subtarget.class_name(class).get(..2) {
        Some("vr" | "vm") => 0,
        _ => subtarget.class_size(class),
    },
    ..PLAIN
};

#[cfg(test)]
mod tests {
    use crate::values::tests::check;

    #[test]
    fn division_never_traps() {
        check(
            "riscv64",
            "%0:gpr = LUI 524288            ; = -2147483648
            %1:gpr = ADDI $x0, -1
            %2:gpr = DIVW %0, %1            ; = -2147483648
            %3:gpr = REMW %0, %1            ; = 0
            %4:gpr = DIVU %0, $x0           ; = -1
            %5:gpr = REMUW %0, $x0          ; = -2147483648
            %6:gpr = COPY $x10
            %7:gpr = DIV %6, %6             ; = 1 -1
            %8:gpr = ANDI %6, 3
            %9:gpr = REMU %1, %8            ; = 0 1 -1",
        );
    }

    #[test]
    fn the_width_of_a_register_decides_shifts() {
        let body = |shifted: &str, top: &str| {
            format!(
                "%0:gpr = ADDI $x0, 33
                %1:gpr = SLL %0, %0         ; = {shifted}
                %2:gpr = CLZ %0             ; = {top}
                %3:gpr = SLTIU %0, -1       ; = 1"
            )
        };
        check("riscv32", &body("66", "26"));
        check("riscv64", &body("283467841536", "58"));
    }

    #[test]
    fn selects() {
        check(
            "riscv64",
            "%0:gpr = COPY $x10
            %1:gpr = ADDI $x0, 10
            %2:gpr = Select_GPR_Using_CC_GPR %0, %1, 4, %0, %1  ; 0..=10
            %3:gpr = CZERO_NEZ %1, %1                           ; = 0
            %4:gpr = CZERO_EQZ %1, %0                           ; = 0 10
            %5:gpr = PseudoCCADDI %2, $x0, 2, %3, %1, 1         ; = 0",
        );
    }
}

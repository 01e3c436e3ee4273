//! X86.

use super::{Conventions, PLAIN, Table};

static TABLE: Table = Table::new(include_str!("../tables/x86.sem"), &[]);

pub(super) static CONVENTIONS: Conventions = Conventions {
    table: &TABLE,
    flags: ("$eflags", &[("OF", 11), ("SF", 7), ("ZF", 6), ("PF", 2), ("CF", 0)]),
    clears_above: |width| width == 32,
    may_not_clear: &["BSF32rr", "BSF32rm", "BSR32rr", "BSR32rm", "MOV32ImmSExti8"],
    ..PLAIN
};

#[cfg(test)]
mod tests {
    use mir_machine::{Context, Function, Target};

    use crate::values::Values;
    use crate::values::tests::check;

    #[test]
    fn a_push_and_pop_fills_the_whole_register() {
        let body = "$eax = MOV32ImmSExti8 -2, implicit-def $rax\n$rcx = COPY $rax";
        check("x86_64", &format!("{body}  ; {}{:b}", "?".repeat(32), -2i32));
    }

    #[test]
    fn partial_writes() {
        check(
            "x86_64",
            "$rax = MOV64ri32 -1
            $ah = MOV8ri 0
            $ecx = COPY $eax                   ; = -65281
            $eax = MOV32ri -1
            $rcx = COPY $rax                   ; = 4294967295
            $edx = XOR32rr undef $edx, undef $edx, implicit-def dead $eflags, implicit-def $rdx
            $rcx = COPY $rdx                   ; = 0
            $edx = XOR32rr undef $edx, undef $esi, implicit-def dead $eflags ; unknown
            $esi = BSR32rr $esi, $edi, implicit-def dead $eflags
            $rcx = COPY $rsi                   ; unknown",
        );
    }

    #[test]
    fn loads_from_the_constant_pool() {
        let lane = |value: &str, address: &str, source: &str| {
            let text = format!(
                "name: f\nconstants:\n  - {{ id: 0, value: '{value}' }}\nbody: |\n  bb.0:
    %0:vr128 = MOVAPSrm $rip, 1, $noreg, {address}, $noreg :: (load (s128) from {source})
    %1:gr32 = PEXTRDrri %0, 1\n"
            );
            let function = Function::new(text.into(), &Context::new(Target::new("x86_64", "", "")));
            let def = function.instructions().last().unwrap().operand(0).unwrap();
            u32::from_str_radix(&Values::new(&function, &|| {}).of(def).unwrap().bits(), 2).ok()
        };
        let vector = "<4 x i32> <i32 1, i32 -2, i32 undef, i32 4>";
        assert_eq!(lane(vector, "%const.0", "constant-pool"), Some(0xffff_fffe));
        assert_eq!(lane(vector, "%const.0 + 4", "constant-pool"), None);
        assert_eq!(lane(vector, "%const.0", "got"), None);
        assert_eq!(lane("<16 x i8> splat (i8 3)", "%const.0", "constant-pool"), Some(0x0303_0303));
        assert_eq!(lane("<2 x i64> <i64 undef, i64 0>", "%const.0", "constant-pool"), None);
        assert_eq!(lane("<2 x i32> <i32 1, i32 2>", "%const.0", "constant-pool"), None);
    }

    #[test]
    fn flags_that_are_not_defined_are_unknown() {
        check(
            "x86_64",
            "%0:gr32 = MOV32ri -1
            %1:gr32 = INC32r %0, implicit-def $eflags
            %2:gr8 = SETCCr 4, implicit $eflags ; = 1
            %3:gr8 = SETCCr 2, implicit $eflags ; = 0 1
            %4:gr32 = IMUL32rr %0, %1, implicit-def $eflags
            %5:gr8 = SETCCr 0, implicit $eflags ; = 0
            %6:gr8 = SETCCr 4, implicit $eflags ; = 0 1
            %7:gr32 = SHL32ri %0, 32, implicit-def $eflags ; = -1
            %8:gr8 = SETCCr 8, implicit $eflags ; = 0 1",
        );
    }

    #[test]
    fn a_condition_code_narrows_what_was_compared() {
        check(
            "x86_64",
            "%0:gr32 = COPY $edi
            %1:gr32 = MOV32r0 implicit-def dead $eflags
            CMP32ri %0, 9, implicit-def $eflags
            %2:gr32 = CMOV32rr %1, %0, 6, implicit $eflags    ; 0..=9
            %3:gr32 = CMOV_GR32 %0, %1, 13, implicit $eflags  ; -2147483648..=8
            TEST32rr %0, %0, implicit-def $eflags
            %4:gr32 = CMOV32rr %0, %1, 15, implicit $eflags   ; -2147483648..=0",
        );
    }

    #[test]
    fn addresses_immediates_and_division() {
        check(
            "x86_64",
            "%0:gr64_nosp = MOV32ri64 -1         ; = 4294967295
            %1:gr64 = LEA64r $noreg, 4, %0, -4, $noreg ; = 17179869176
            %2:gr32 = LEA64_32r %0, 2, %0, 0, $noreg   ; = -3
            %3:gr64 = LEA64r $rip, 1, $noreg, 8, $noreg ; unknown
            %4:gr64 = AND64ri32 %1, -16, implicit-def dead $eflags ; = 17179869168
            %5:gr32 = MOV32ri 10
            $eax = COPY $edi
            CDQ implicit-def $eax, implicit-def $edx, implicit $eax
            IDIV32r %5, implicit-def $eax, implicit-def $edx, implicit-def dead $eflags, implicit $eax, implicit $edx
            %6:gr32 = COPY $eax                ; -214748364..=214748364
            %7:gr32 = COPY $edx                ; -9..=9",
        );
    }
}

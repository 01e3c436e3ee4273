use expect_test::{Expect, expect};

use super::{SAMPLE, ask, in_body, with_cursor};

fn check(marked: &str, expect: Expect) {
    let hover = ask(marked, |snapshot, _, offset| snapshot.hover(offset));
    expect.assert_eq(&hover.unwrap().content.render("a.mir").replace("  \n", "\n"));
}

#[test]
fn opcodes() {
    check(
        &with_cursor(SAMPLE, "TEST¦32rr"),
        expect![[r#"
            ```mir
            TEST32rr a: gr32, b: gr32, implicit-def $eflags
            ```

            compare · commutable

            ```text
            $eflags = logic_flags(a & b)
            ```"#]],
    );
}

#[test]
fn classes_banks_and_indices() {
    check(
        &with_cursor(SAMPLE, "class: gr¦32"),
        expect![[r#"
        `gr32` · register class · 32 bits · lanes 0xf

        Registers: `$eax`, `$ebp`, `$ebx`, `$ecx`, `$edi`, `$edx`, `$esi`, `$esp`, `$r8d`, `$r9d`, `$r10d`, `$r11d` and 20 more

        Types: `i32`

        Subregisters: `sub_8bit`, `sub_16bit`, `sub_16bit_hi`"#]],
    );
    check(
        &in_body("amdgcn", "%0:vreg¦_64 = IMPLICIT_DEF"),
        expect![[r#"
            **detect-dead-lanes** would mark `%0` dead: nothing reads it.

            ```diff
            - %0:vreg_64 = IMPLICIT_DEF
            + dead %0:vreg_64 = IMPLICIT_DEF
            ```

            ---

            `vreg_64` · register class · 64 bits · lanes 0xf

            Registers: `$vgpr0_vgpr1`, `$vgpr1_vgpr2`, `$vgpr2_vgpr3`, `$vgpr3_vgpr4`, `$vgpr4_vgpr5`, `$vgpr5_vgpr6`, `$vgpr6_vgpr7`, `$vgpr7_vgpr8`, `$vgpr8_vgpr9`, `$vgpr9_vgpr10`, `$vgpr10_vgpr11`, `$vgpr11_vgpr12` and 1011 more

            Types: `i64`, `f64`, `v2i32`, `v2f32`, `v4i16`, `v4f16`, `v4bf16`

            Subregisters: `hi16`, `lo16`, `sub0`, `sub1`, `sub1_hi16`, `sub1_lo16`"#]],
    );
    check(
        &in_body("riscv64", "%0:gp¦rb(s64) = G_IMPLICIT_DEF"),
        expect![[r#"
        `gprb` · register bank · up to 64 bits

        Covers: `sp`, `gpr`, `gprc`, `sr07`, `gprtc`, `gprx0`, `gprx1`, `gprx5`, `gprx7`, `gprf16`, `gprf32`, `gprf16c` and 20 more"#]],
    );
    check(
        &in_body("amdgcn", "%0:vreg_64 = IMPLICIT_DEF\n%1:vgpr_32 = COPY %0.su¦b1"),
        expect![[r#"
            **detect-dead-lanes** would mark `%0` dead: none of its lanes reaches an instruction that uses it.

            ```diff
            - %0:vreg_64 = IMPLICIT_DEF
            + dead %0:vreg_64 = IMPLICIT_DEF
            - %1:vgpr_32 = COPY %0.sub1
            + %1:vgpr_32 = COPY undef %0.sub1
            ```

            **detect-dead-lanes** would mark `%1` dead: nothing reads it.

            ```diff
            - %1:vgpr_32 = COPY %0.sub1
            + dead %1:vgpr_32 = COPY %0.sub1
            ```

            ---

            `sub1` · subregister index 11 · bits 32 to 63 · lanes 0xc

            In `vreg_64`, it is a `vgpr_32`."#]],
    );
}

#[test]
fn physical_registers_and_masks() {
    check(
        &with_cursor(SAMPLE, "liveins: $e¦di"),
        expect![[r#"
            `$edi` · 32 bits · gr32

            ---

            Holds: `$di`, `$dil`

            Part of: `$rdi`"#]],
    );
    check(
        &with_cursor(SAMPLE, "csr¦_64"),
        expect![[r#"
        `csr_64` · register mask

        The call preserves: `$rbp`, `$rbx`, `$r12`, `$r13`, `$r14`, `$r15`"#]],
    );
    check(
        &in_body("aarch64", "BL @f, csr_aarch64¦_aapcs"),
        expect![[r#"
        `csr_aarch64_aapcs` · register mask

        The call preserves: `$fp`, `$lr`, `$xzr`, `$d8`, `$d9`, `$d10`, `$d11`, `$d12`, `$d13`, `$d14`, `$d15`, `$x19`, `$x20`, `$x21`, `$x22`, `$x23`, `$x24`, `$x25`, `$x26`, `$x27`, `$x28`"#]],
    );
}

#[test]
fn memory_operands_and_what_they_name() {
    check(
        &with_cursor(SAMPLE, "volatile lo¦ad"),
        expect![[r#"
        Loads 4 bytes from `%ir.p` + 4 · aligned to 4
        Volatile: it may not be removed, repeated or merged."#]],
    );
    check(
        &with_cursor(SAMPLE, "into %ir.sl¦ot"),
        expect![[r#"
        ```llvm
        %slot = alloca i32
        ```

        Stores 4 bytes to `%ir.slot` · aligned to 4"#]],
    );
    check(
        &with_cursor(SAMPLE, "%st¦ack.0"),
        expect![[r#"
        ```yaml
        { id: 0, name: slot, type: default, offset: 0, size: 4, alignment: 4, stack-id: default, callee-saved-register: '' }
        ```"#]],
    );
}

#[test]
fn inline_assembly() {
    let code = in_body("x86_64", "INLINEASM &\"inc $0\", 25, 10, def $eax, 2147483657, $eax(tied-def 3)");
    check(
        &with_cursor(&code, "2¦5"),
        expect!["Inline assembly · has side effects · may load · may store · default dialect"],
    );
    check(&with_cursor(&code, "2147¦483657"), expect!["`$1` · reguse · an input · tied to `$0`"]);
}

#[test]
fn fields() {
    check(
        &with_cursor(SAMPLE, "stack¦-id"),
        expect![[r#"
        `stack-id` · default `default`

        The stack that holds the object.

        One of: `default`, `sgpr-spill`, `scalable-vector`, `scalable-predicate-vector`, `wasm-local`, `noalloc`"#]],
    );
}

#[test]
fn blocks() {
    check(
        &with_cursor(SAMPLE, "b¦b.0.entry"),
        expect![[r#"
            `bb.0.entry` · [line 46](a.mir#L46) · 7 instructions · entry

            Successors: `%bb.5 (75%)`, `%bb.2 (25%)`

            Live-ins: `$edi`, `$rsi`"#]],
    );
    check(
        &with_cursor(SAMPLE, "JMP_1 %b¦b.5"),
        expect![[r#"
        `bb.5.loop` · [line 58](a.mir#L58) · 4 instructions · loop header

        Predecessors: `%bb.0`, `%bb.5`

        Successors: `%bb.5`

        Immediate dominator: `%bb.0`"#]],
    );
}

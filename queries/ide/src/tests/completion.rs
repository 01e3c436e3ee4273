use expect_test::{Expect, expect};

use super::{SAMPLE, ask, in_body};

/// The first few labels.
fn check(marked: &str, expect: Expect) {
    let items = ask(marked, |snapshot, _, offset| snapshot.completions(offset).items);
    expect.assert_eq(&items.iter().take(6).map(|item| &*item.label).collect::<Vec<_>>().join(" "));
}

/// What the first item inserts.
fn check_snippet(marked: &str, expect: Expect) {
    let items = ask(marked, |snapshot, _, offset| snapshot.completions(offset).items);
    expect
        .assert_eq(&items[0].snippet.as_ref().map_or(items[0].label.clone(), |snippet| snippet.with_stops()));
}

fn amdgpu(line: &str) -> String {
    let code = "%0:vgpr_32 = COPY $vgpr0\n%1:sgpr_128 = IMPLICIT_DEF\n%2:vreg_64 = IMPLICIT_DEF\n";
    in_body("amdgcn -mcpu=gfx900", &format!("{code}{line}\n%9:vgpr_32 = COPY %0"))
}

/// `SAMPLE` with one more line in its last block.
fn sample(line: &str) -> String {
    SAMPLE.replace("    RET 0", &format!("    {line}\n    RET 0"))
}

#[test]
fn opcodes_are_ranked_and_bounded() {
    check(
        &amdgpu("v_fma_f3¦"),
        expect![
            "V_FMA_F32_e64 V_FMA_F32_e64_dpp V_FMA_F32_vi V_FMA_F32_gfx10 V_FMA_F32_e64_gfx11 V_FMA_F32_e64_gfx12"
        ],
    );
    check(
        &amdgpu("bufloaddwordoff¦"),
        expect![
            "BUFFER_LOAD_DWORD_OFFEN BUFFER_LOAD_DWORD_OFFSET BUFFER_LOAD_DWORDX2_OFFEN BUFFER_LOAD_DWORDX3_OFFEN BUFFER_LOAD_DWORDX4_OFFEN BUFFER_LOAD_DWORDX2_OFFSET"
        ],
    );
    check(
        &amdgpu("%3:sreg_32 = mov_b32¦"),
        expect!["S_MOV_B32 S_MOV_B32_term S_MOV_B32_sideeffects V_PK_MOV_B32 V_MOV_B32_dpp V_MOV_B32_e32"],
    );
    check(&amdgpu("¦"), expect!["COPY IMPLICIT_DEF PHI EXP WQM KILL"]);
    assert_eq!(ask(&amdgpu("V¦"), |snapshot, _, offset| snapshot.completions(offset).items.len()), 100);
}

#[test]
fn an_opcode_expands_to_all_its_operands() {
    check_snippet(
        &amdgpu("V_ADD_CO_U32_e32¦"),
        expect![[
            r#"${1:%10}:${2:vgpr_32} = V_ADD_CO_U32_e32 ${3:src0}, ${4:src1}, implicit-def \$vcc, implicit \$exec"#
        ]],
    );
    check_snippet(
        &amdgpu("%3:vgpr_32 = V_MOV_B32_e32¦"),
        expect![[r#"V_MOV_B32_e32 ${1:src}, implicit \$exec"#]],
    );
    check_snippet(
        &in_body("arm", "ADDri¦"),
        expect![[r#"${1:%0}:${2:gpr} = ADDri ${3:gpr}, ${4:0}, ${5:14}, ${6:\$noreg}, ${7:\$noreg}"#]],
    );
    check_snippet(&in_body("x86_64", "JCC_1¦"), expect![[r#"JCC_1 ${1:%bb.0}, ${2:0}, implicit \$eflags"#]]);
    check_snippet(
        &in_body("aarch64", "G_LOAD¦"),
        expect!["${1:%0}:${2:_}(${3:s32}) = G_LOAD ${4:address} :: (load (${5:s32}))"],
    );
    check_snippet(&amdgpu("%3:vgpr_32 = V_MOV_B32_e32¦ 0, implicit $exec"), expect!["V_MOV_B32_e32"]);
}

#[test]
fn operands_offer_what_is_in_scope_and_fits() {
    check(&amdgpu("%3:vgpr_32 = V_ADD_U32_e32 0, ¦"), expect!["%0 %2.sub0 %2.sub1"]);
    check(&amdgpu("%3:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %0, %¦"), expect!["%1"]);
    check(
        &amdgpu("%3:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %0, $sgpr4¦"),
        expect![
            "$sgpr4_sgpr5_sgpr6_sgpr7 $sgpr40_sgpr41_sgpr42_sgpr43 $sgpr44_sgpr45_sgpr46_sgpr47 $sgpr48_sgpr49_sgpr50_sgpr51"
        ],
    );
    check(&sample("$ecx = MOV32rr %¦"), expect!["%7"]);
    check(&amdgpu("%3:vgpr_32 = V_MOV_B32_e32 %2.¦"), expect!["sub0 sub1"]);
    check(
        &amdgpu("%3:vreg_64 = REG_SEQUENCE %0, ¦"),
        expect!["%subreg.hi16 %subreg.lo16 %subreg.sub0 %subreg.sub1 %subreg.sub1_hi16 %subreg.sub1_lo16"],
    );
}

#[test]
fn classes_banks_and_types() {
    check(&amdgpu("%3:¦ = V_MOV_B32_e32 0, implicit $exec"), expect!["vgpr_32 vgpr_32_lo256 vgpr_32_lo128"]);
    check(&in_body("aarch64", "%0:¦ = G_IMPLICIT_DEF"), expect!["_ cc fpr gpr dd qq"]);
    check(&in_body("aarch64", "%0:_(p0) = G_IMPLICIT_DEF\n%1:_(¦"), expect!["p0 s32 s64 s1 s8 s16"]);
}

#[test]
fn blocks_and_other_references() {
    check(&sample("JMP_1 ¦"), expect!["%bb.0 %bb.5 %bb.2"]);
    check(&sample("%30:gr32 = PHI %7, ¦"), expect!["%bb.0"]);
    check(&sample("CALL64pcrel32 @¦"), expect!["@total @report @pick"]);
    check(
        &sample("CALL64pcrel32 @report, csr_64¦"),
        expect![
            "csr_64 csr_64ehret csr_64_allregs csr_64_allregs_avx csr_64_allregs_avx512 csr_64_allregs_nosse"
        ],
    );
    check(&sample("MOV32mr %st¦"), expect!["%stack.0"]);
    check(&sample("NOOP :: (load (s32) from %¦"), expect!["%stack.0 %const.0 %jump-table.0 %ir.p %ir.slot"]);
    check(
        &amdgpu("%3:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.workitem¦"),
        expect!["@llvm.amdgcn.workitem.id.x @llvm.amdgcn.workitem.id.y @llvm.amdgcn.workitem.id.z"],
    );
    check(&amdgpu("%3:_(s1) = G_ICMP intpred(u¦"), expect!["ugt uge ult ule"]);
    check(&amdgpu("; CHECK: V_¦"), expect![[""]]);
}

#[test]
fn fields_and_their_values() {
    check_snippet(
        "# RUN: llc -mtriple=amdgcn %s\n---\nname: f\ntracksR¦\n",
        expect!["tracksRegLiveness: ${1:true}"],
    );
    check(
        "# RUN: llc -mtriple=amdgcn %s\n---\nname: f\nmachineFunctionInfo:\n  mode:\n    ieee: true\n    ¦\n",
        expect![
            "dx10-clamp fp32-input-denormals fp32-output-denormals fp64-fp16-input-denormals fp64-fp16-output-denormals"
        ],
    );
    check(&SAMPLE.replace("  hasCalls:", "  hasT¦\n  hasCalls:"), expect!["hasTailCall"]);
    check(
        &SAMPLE.replace("stack-id: default", "stack-id: s¦"),
        expect!["sgpr-spill scalable-vector scalable-predicate-vector"],
    );
    check(
        &SAMPLE.replace("id: 9, class: gr32, preferred-register: '' }", "id: 9, ¦"),
        expect!["class preferred-register flags"],
    );
    check(
        &SAMPLE.replace("class: gr64", "class: gr1¦"),
        expect![
            "gr16 gr16_abcd gr16_norex gr16_norex2 gr64_with_sub_16bit_in_gr16_norex gr64_with_sub_16bit_in_gr16_norex2"
        ],
    );
    check_snippet(
        "# R¦",
        expect![
            "# RUN: llc -mtriple=${1:triple} -run-pass=${2:pass} -verify-machineinstrs -o - %s | FileCheck %s"
        ],
    );
}

#[test]
fn run_lines() {
    check("# RUN: llc -mtriple=ris¦", expect!["riscv64 riscv64be riscv32 riscv32be"]);
    check(
        "# RUN: llc -mtriple amdgcn-¦",
        expect!["amdgcn-amd-amdhsa amdgcn-amd-amdpal amdgcn-mesa-mesa3d amdgcn-unknown-unknown"],
    );
    check(
        "# RUN: llc -mcpu=gfx11¦ -mtriple=amdgcn",
        expect!["gfx11-generic gfx1100 gfx1101 gfx1102 gfx1103 gfx1150"],
    );
    check(
        "# RUN: llc -mtriple=riscv32 \\\n# RUN:   -mattr=+m,+zb¦",
        expect!["+zba +zbb +zbc +zbkb +zbkc +zbkx"],
    );
    check(
        "# RUN: llc -mtriple=amdgcn -run-pass=greedy,si-fo¦",
        expect!["si-fold-operands si-form-memory-clauses"],
    );
    check("# RUN: llc -st¦", expect!["-start-before= -start-after= -stop-before= -stop-after="]);
}

#[test]
fn signature_help_tracks_the_operand() {
    let lines = [
        "%¦0:gr32 = ADD32ri %1, 2",
        "%0:gr32 = nsw ADD32ri ¦",
        "%0:gr32 = ADD32ri %1(tied-def 0) /* a, b */, ¦",
        "%0:gr32 = ADD32ri %1, 2, implicit-def ¦",
        "%0:_(<2 x s32>) = G_BUILD_VECTOR %1, %2, %3¦",
        "%0:gr32 = ADD32ri %1, 2 ; ¦",
    ];
    let shown = lines.map(|line| {
        let Some(help) = ask(&in_body("x86_64", line), |snapshot, _, offset| snapshot.signature_help(offset))
        else {
            return "none\n".into();
        };
        let active = help.operands[help.active.unwrap()].clone();
        format!(
            "{}[{}]{}\n",
            &help.text[..active.start],
            &help.text[active.clone()],
            &help.text[active.end..]
        )
    });
    expect![[r#"
        [d: gr32] = ADD32ri a: gr32 (tied), imm, implicit-def $eflags
        d: gr32 = ADD32ri [a: gr32 (tied)], imm, implicit-def $eflags
        d: gr32 = ADD32ri a: gr32 (tied), [imm], implicit-def $eflags
        d: gr32 = ADD32ri a: gr32 (tied), imm, [implicit-def $eflags]
        type0 = G_BUILD_VECTOR type1, [...]
        none
    "#]]
    .assert_eq(&shown.concat());
}

/// Wherever typing stops, and wherever the cursor is, each question gets an answer.
#[test]
fn no_place_in_a_cut_off_file_panics() {
    let text = SAMPLE.replace("CHECK: CALL", "CHECK: é😀").replace("RET 0, $al", "RET 0, $é /* é ; \"é");
    for (end, _) in text.char_indices().step_by(5) {
        let cut_off = format!("{}¦", &text[..end]);
        for marked in [format!("{cut_off}{}", &text[end..]), cut_off] {
            ask(&marked, |snapshot, _, offset| {
                assert_eq!(snapshot.completions(offset).span.end, offset);
                assert!(snapshot.selections(offset).iter().all(|span| span.touches(offset)));
                assert!(
                    snapshot
                        .tokens(snapshot.text().lines().span())
                        .is_sorted_by(|a, b| a.span.end <= b.span.start)
                );
                drop((snapshot.signature_help(offset), snapshot.hover(offset), snapshot.definitions(offset)));
                drop((
                    snapshot.references(offset),
                    snapshot.rename(offset, "x"),
                    snapshot.rename(offset, "8"),
                ));
                drop((snapshot.items(), snapshot.folds(), snapshot.runnables()));
            });
        }
    }
}

#[test]
fn pieces_may_end_anywhere_and_a_whole_word_beats_a_part() {
    check(
        &amdgpu("bufloaddwoff¦"),
        expect![
            "BUFFER_LOAD_DWORD_OFFEN BUFFER_LOAD_DWORD_OFFSET BUFFER_LOAD_DWORDX2_OFFEN BUFFER_LOAD_DWORDX3_OFFEN BUFFER_LOAD_DWORDX4_OFFEN BUFFER_LOAD_DWORDX2_OFFSET"
        ],
    );
    check(
        &amdgpu("fma¦"),
        expect!["V_PK_FMA_F16 V_PK_FMA_F32 V_FMA_F16_e64 V_FMA_F32_e64 V_FMA_F64_e64 V_FMA_MIX_F32"],
    );
}

#[test]
fn a_copy_offers_the_live_ins_and_the_classes_that_suit_its_source() {
    check(&in_body("amdgcn", "liveins: $vgpr0, $sgpr4\n%0:vgpr_32 = COPY ¦"), expect!["$vgpr0 $sgpr4"]);
    check(
        &in_body("aarch64", "liveins: $w0\n%0:¦ = COPY $w0"),
        expect!["gpr32 gpr32sp gpr32all gpr32arg gpr32common _"],
    );
}

#[test]
fn a_condition_is_chosen_by_its_name() {
    check(&in_body("x86_64", "JCC_1 %bb.0, g¦"), expect!["g ge"]);
    check_snippet(&in_body("aarch64", "Bcc lt¦"), expect!["11"]);
    check(&in_body("aarch64", "$x0 = LDRXui $sp, ¦"), expect![""]);
}

#[test]
fn a_new_file_starts_with_a_run_line_and_a_function() {
    check("¦", expect!["# RUN: ---"]);
    check("# R¦", expect!["# RUN:"]);
    check_snippet(
        "# RUN: llc %s\n---\n¦",
        expect![[r#"
        name: ${1:name}
        tracksRegLiveness: true
        body: |
          bb.0:
            ${2:}
        ...
    "#]],
    );
}

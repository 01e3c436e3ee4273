//! Pass dumps, in the editor and in batch.

use std::sync::Arc;

use expect_test::expect;
use mir_syntax::Span;

use crate::dump::{Dump, Event};
use crate::{Cancellation, Lines, OpenFile, Settings, Snapshot, batch};

const MODULE: &str = "*** IR Dump After Lowering (lower) ***\n; ModuleID = 'a.c'\ntarget triple = \"riscv64\"\n\
    @table = global [4 x i64] zeroinitializer, align 8\ndeclare void @g()\n\
    define fastcc void @f() #0 {\n  ret void\n}\nattributes #0 = { nounwind willreturn \"target-features\"=\"+d\" }\n";

fn section(pass: &str, properties: &str, lines: &str) -> String {
    format!(
        "*** IR Dump After A Pass ({pass}) on f ***\n# Machine code for function f: {properties}\n{lines}\n\n\
         # End machine code for function f.\n\n"
    )
}

/// `%1` is made, hoisted, folded into, allocated and at last removed.
fn pipeline() -> String {
    let sections = [
        (
            "isel",
            "bb.0:\n  %0:gpr = COPY $x10\n  %3:gpr = ADDI $x0, 3\nbb.1:\n  $x10 = COPY %0:gpr\n  PseudoRET",
        ),
        (
            "make",
            "bb.0:\n  %0:gpr = COPY $x10\n  %3:gpr = ADDI $x0, 3\nbb.1:\n  %1:gpr = AND %0:gpr, %3:gpr\n  $x10 = COPY %1:gpr\n  PseudoRET",
        ),
        (
            "hoist",
            "bb.0:\n  %0:gpr = COPY $x10\n  %3:gpr = ADDI $x0, 3\n  %1:gpr = AND %0:gpr, %3:gpr\nbb.1:\n  $x10 = COPY %1:gpr\n  PseudoRET",
        ),
        (
            "fold",
            "bb.0:\n  %0:gpr = COPY $x10\n  %1:gpr = ANDI %0:gpr, 3\nbb.1:\n  $x10 = COPY %1:gpr\n  PseudoRET",
        ),
        (
            "index",
            "0B\tbb.0:\n16B\t  %0:gpr = COPY $x10\n32B\t  %1:gpr = ANDI %0:gpr, 3\n48B\tbb.1:\n64B\t  $x10 = COPY %1:gpr\n80B\t  PseudoRET",
        ),
        ("allocate", "0B\tbb.0:\n32B\t  $x10 = ANDI $x10, 3\n48B\tbb.1:\n80B\t  PseudoRET"),
        ("renumber", "bb.4:\n  $x10 = ANDI $x10, 3\nbb.5:\n  PseudoRET"),
        ("remove", "bb.4:\n  PseudoRET"),
    ];
    sections.iter().fold(MODULE.to_owned(), |text, (pass, lines)| text + &section(pass, "IsSSA", lines))
}

fn ask<T>(text: &str, question: impl FnOnce(&Snapshot) -> T) -> T {
    OpenFile::new(text, Arc::default()).unwrap().query(&Cancellation::default(), question).unwrap()
}

fn story(dump: &Dump, events: &[Event]) -> String {
    events.iter().map(|event| format!("{}: {:?}\n", dump.describe(event), event.code)).collect()
}

fn findings(text: &str) -> String {
    let lines = Lines::new(text);
    let rows = batch::check(text, &Settings::default()).into_iter().map(|finding| {
        let found = finding.diagnostic;
        format!(
            "{} [{}] {}: {}\n",
            lines.line(found.span.start) + 1,
            &text[found.span],
            found.code.name,
            found.message
        )
    });
    rows.collect()
}

#[test]
fn an_instruction_has_one_history_from_wherever_it_is_asked() {
    let text = pipeline();
    let dump = Dump::new(&text);
    let from =
        |needle| story(&dump, &dump.instruction_history(text.find(needle).unwrap() as u32, &|| {}).unwrap());
    expect![[r#"
        made by `make`: ["%1:gpr = AND %0:gpr, %3:gpr"]
        moved by `hoist`: ["%1:gpr = AND %0:gpr, %3:gpr"]
        changed by `fold`: ["%1:gpr = ANDI %0:gpr, 3"]
        changed by `allocate`: ["$x10 = ANDI $x10, 3"]
        removed by `remove`: []
    "#]]
    .assert_eq(&from("%1:gpr = AND"));
    assert_eq!(from("32B\t  %1"), from("%1:gpr = AND"));
    assert_eq!(from("$x10 = ANDI"), from("%1:gpr = AND"));
    expect![[r#"
        present after `isel`: ["%3:gpr = ADDI $x0, 3"]
        removed by `fold`: []
    "#]]
    .assert_eq(&story(&dump, &dump.register_history("f", "%3", &|| {})));
}

#[test]
fn blocks_that_trade_numbers_move_and_change_nothing() {
    let block = |number, value, target| {
        format!("bb.{number}:\n  $x10 = ADDI $x0, {value}\n  BEQ $x10, $x0, %bb.{target}\n  PseudoRET\n")
    };
    let text = section("first", "", &(block(0, 7, 5) + &block(1, 8, 6)))
        + &section("swap", "", &(block(0, 8, 16) + &block(1, 7, 15)));
    let dump = Dump::new(&text);
    let from =
        |needle| story(&dump, &dump.instruction_history(text.find(needle).unwrap() as u32, &|| {}).unwrap());
    expect![[r#"
        present after `first`: ["$x10 = ADDI $x0, 7"]
        present after `first`: ["BEQ $x10, $x0, %bb.5"]
        changed by `swap`: ["BEQ $x10, $x0, %bb.15"]
        present after `first`: ["PseudoRET"]
    "#]]
    .assert_eq(&["ADDI", "BEQ", "PseudoRET"].map(from).concat());
}

#[test]
fn a_dump_of_chosen_passes_does_not_blame_them_for_the_others() {
    let print = |banner: &str| {
        let print = section("", "IsSSA", "bb.0:");
        format!("# *** IR Dump {banner} ***:\n{}", print.split_once('\n').unwrap().1)
    };
    let causes = |text: String| {
        let dump = Dump::new(&text);
        (1..5).map(|section| dump.cause(section, "")).collect::<Vec<_>>()
    };
    let chosen = ["After a", "After b", "Before c", "Before d", "After d"].map(print).concat();
    assert_eq!(causes(chosen.clone()), ["b or an earlier pass", "a pass before c", "c or a later pass", "d"]);
    let all = (0..20).fold(chosen, |text, pass| text + &print(&format!("After {pass}")));
    assert_eq!(causes(all), ["b", "a pass before c", "c", "d"]);
}

#[test]
fn the_outline_marks_unchanged_sections() {
    let items = ask(&pipeline(), Snapshot::items);
    let sections: Vec<_> = items[0].children.iter().map(|it| format!("{} {}", it.name, it.detail)).collect();
    assert_eq!((items.len(), &*items[0].name), (1, "f"));
    assert_eq!(sections[3..6], ["fold ", "index unchanged", "allocate "]);
}

#[test]
fn a_section_is_navigated_but_never_changed() {
    let text = pipeline();
    let (definition, usage) = (text.find("32B\t  %1").unwrap() + 6, text.rfind("%1").unwrap() as u32);
    ask(&text, |file| {
        assert_eq!(file.definitions(usage), [Span::new(definition, definition + 2)]);
        assert!(file.hover(usage).unwrap().content.render("a").contains("changed by `fold`"));
        assert!(file.rename(usage, "x").is_err());
        assert!(
            file.inlay_hints(file.text().lines().span())
                .iter()
                .all(|it| it.kind != crate::InlayKind::Rewrite)
        );
        assert_eq!(file.findings(), []);
    });
}

#[test]
fn a_dump_can_be_pasted_and_deleted() {
    let (text, mut file) = (pipeline(), OpenFile::new("# a note\n", Arc::default()).unwrap());
    file.edit(Span::at(9), &text).unwrap();
    assert_eq!(file.text().dump().unwrap().sections.len(), 8);
    file.edit(Span::new(9, 9 + text.len()), "name: f\n").unwrap();
    assert_eq!(file.query(&Cancellation::default(), |file| file.items()[0].children.len()), Some(0));
}

#[test]
fn a_cut_anywhere_keeps_the_whole_sections() {
    let text = pipeline().replace("PseudoRET", "\x1b[1mPseudoRET\x1b[0m ; é");
    for end in (0..text.len()).step_by(7).filter(|&end| text.is_char_boundary(end)) {
        let dump = Dump::new(&text[..end]);
        let whole = dump.map(&Settings::default(), |_, analysis| analysis.function.diagnostics.len());
        assert_eq!(
            whole,
            vec![Ok(0); text[..end].matches("End machine code for function f").count()],
            "at {end}"
        );
    }
}

#[test]
fn the_verifiers_entries_land_on_their_instructions() {
    let entry = |message: &str, rest: &str| {
        format!(
            "*** Bad machine code: {message} ***\n- function:    f\n- basic block: %bb.0  (0x5f)\n{rest}\n"
        )
    };
    let twice = entry(
        "Undefined",
        "- instruction: $x10 = COPY $x11, debug-location !9; a.c:1\n- operand 1:   $x11\n",
    );
    let text = [
        section(
            "isel",
            "IsSSA",
            "bb.0:\n  $x10 = COPY $x11, debug-location !3\n  $x10 = COPY $x11, debug-location !4\n  PseudoRET",
        ),
        twice.repeat(2),
        entry("Falls off the end", ""),
        entry("Elsewhere", "- instruction: NOP\nA detail\n"),
        "# Machine code for function g: IsSSA\nbb.0:\n".into(),
    ];
    expect![[r#"
        3 [bb.0] bad-machine-code: Falls off the end
        4 [$x11] bad-machine-code: Undefined
        5 [$x11] bad-machine-code: Undefined
        26 [*** Bad machine code: Elsewhere ***] bad-machine-code: Elsewhere; A detail
        32 [g] unreadable-dump: this print of `g` is cut off, or mixed with another
    "#]]
    .assert_eq(&findings(&text.concat()));
}

#[test]
fn a_line_that_other_output_breaks_leaves_no_stale_fact() {
    const WRITE: &str = "  renamable $x10 = ADDI $x11, 12345";
    for at in 0..WRITE.len() {
        let (head, tail) = WRITE.split_at(at);
        let lines = format!("bb.0:\n  $x10 = ADDI $x0, 7\n{head}[1/2] Building\n{tail}\n  $x12 = COPY $x10");
        let text = MODULE.to_owned() + &section("isel", "", &lines);
        let claims = Dump::new(&text).map(&Settings::default(), |_, analysis| {
            let copy = analysis.function.instructions().last().unwrap().defs().next().unwrap();
            analysis.values(&|| {}).of(copy).is_some_and(|value| value.bits().contains('0'))
        });
        assert_eq!(claims, [Ok(false)], "{lines}");
    }
}

#[test]
fn an_unknown_mask_preserves_nothing() {
    let text =
        MODULE.to_owned() + &section("isel", "IsSSA", "bb.0:\n  PseudoCALL @g, <regmask $x9 and 1 more...>");
    let clobbers = Dump::new(&text).map(&Settings::default(), |_, analysis| {
        let function = &analysis.function;
        function.instructions().any(|call| call.clobbers(function.subtarget.register("x18").unwrap()))
    });
    assert_eq!(clobbers, [Ok(true)]);
}

#[test]
fn a_section_becomes_a_test() {
    let lines = "Frame Objects:\n  fi#-1: size=8, align=16, fixed, at location [SP+16]\n  fi#0: dead\n  \
        fi#1: size=4, align=4, at location [SP]\nConstant Pool:\n  cp#0: 2.500000e+00, align=8\n\
        Function Live Ins: $x10 in %0, $x11 in %9\n\nbb.0.entry (align 4):\n  liveins: $x10\n  \
        DBG_VALUE $x10, $noreg, !\"p\", !DIExpression(), debug-location !7; a.c:1 line no:1\n  \
        %0:gpr = COPY $x10, debug-location !DILocation(line: 0, scope: !5); a.c:0\n  \
        %1:gpr = LD %0:gpr, 8 :: (load (s64) from %ir.p + 8, !tbaa !2)\n  \
        SW %1:gpr, %stack.1.x, 0 :: (store (s32) into %ir.x)\n  \
        %2:gpr = LUI target-flags(riscv-hi) @table\n  \
        INLINEASM &\"\" [sideeffect] [attdialect], $0:[reguse:GPR], %2:gpr, !8\n  PseudoRET debug-location !7";
    let text =
        [MODULE, &section("isel", "IsSSA, TracksLiveness", lines), &section("machine-cse", "IsSSA", "bb.0:")];
    expect![[r##"
        # RUN: llc -mtriple=riscv64 -run-pass=machine-cse -o - %s
        # Note: debug instructions are left out.
        # Note: links to IR blocks, values and metadata are left out.
        # Note: the frame's size, and which objects are spill slots or hold saved registers, are not in a dump.
        # Note: the types of constants are guessed from their alignment.

        --- |
          @table = external global i8, align 8
          define fastcc void @f() nounwind "target-features"="+d" {
            unreachable
          }
        ...
        ---
        name: f
        tracksRegLiveness: true
        noPhis: false
        noVRegs: false
        liveins:
          - { reg: '$x10', virtual-reg: '%0' }
          - { reg: '$x11' }
        fixedStack:
          - { id: 0, size: 8, offset: 16, alignment: 16 }
        stack:
          - { id: 1, size: 4, alignment: 4 }
        constants:
          - { id: 0, value: 'double 2.500000e+00', alignment: 8 }
        body: |
          bb.0 (align 4):
            liveins: $x10
            %0:gpr = COPY $x10
            %1:gpr = LD %0, 8 :: (load (s64) from unknown-address + 8)
            SW %1, %stack.1, 0 :: (store (s32))
            %2:gpr = LUI target-flags(riscv-hi) @table
            INLINEASM &"", 1, 524297, %2
            PseudoRET
        ...
    "##]].assert_eq(&Dump::new(&text.concat()).extract(0, &Settings::default()).unwrap().text);
}

#[test]
fn without_a_module_the_target_is_inferred() {
    let run_line = |lines| {
        let extract = Dump::new(&section("isel", "IsSSA", lines)).extract(0, &Settings::default());
        extract.map(|extract| extract.text.lines().next().unwrap().to_owned())
    };
    let line = |triple| Ok(format!("# RUN: llc -mtriple={triple} -run-pass=none -o - %s"));
    assert_eq!(run_line("bb.0:\n  $x10 = ADDIW $x0, 1\n  PseudoRET"), line("riscv64"));
    assert_eq!(run_line("bb.0:\n  $x10 = LW $x2, 0\n  SW $x10, $x2, 4\n  PseudoRET"), line("riscv32"));
    assert_eq!(run_line("bb.0:\n  $eax = MOV32ri 1\n  RET32 $eax"), line("i386"));
    let wave32 = "bb.0:\n  %0:sreg_32 = V_CMP_EQ_U32_e64 0, $vgpr0, implicit $exec\n  S_ENDPGM 0";
    assert_eq!(run_line(wave32), line("amdgcn -mcpu=gfx1030"));
    assert!(run_line("bb.0:\n  %0:_(s32) = G_IMPLICIT_DEF").is_err());
}

#[test]
fn the_run_line_names_the_next_pass_that_llc_can_run() {
    let next = |banners: &[&str]| {
        let print = section("isel", "IsSSA", "bb.0:\n  PseudoRET");
        let later = banners.iter().map(|banner| print.replace("A Pass (isel)", banner));
        let text = MODULE.to_owned() + &print + &later.collect::<String>();
        let extract = Dump::new(&text).extract(0, &Settings::default()).unwrap().text;
        extract.split(' ').find_map(|word| word.strip_prefix("-run-pass=")).unwrap().to_owned()
    };
    assert_eq!(next(&["Scoring (regallocscoringpass)", "Sinking (machine-sink)"]), "machine-sink");
    assert_eq!(next(&["Ours (of-a-fork)", "Sinking (machine-sink)"]), "of-a-fork");
    assert_eq!(next(&["MachineCSEPass"]), "machine-cse");
    assert_eq!(next(&["UnheardOfPass", "MachineCSEPass"]), "none");
}

#[test]
fn an_extract_has_the_blocks_whose_address_is_taken_and_no_custom_addresses() {
    let lines = "bb.0:\n  $x10 = LUI target-flags(riscv-hi) blockaddress(@f, %ir-block.7)\n  \
        $x10 = LD $x10, 0 :: (load (s64) from custom \"Place\", align 1)\n  PseudoRET";
    let text = MODULE.to_owned() + &section("isel", "IsSSA", lines);
    let extract = Dump::new(&text).extract(0, &Settings::default()).unwrap().text;
    assert_eq!(findings(&extract), "");
    assert!(extract.contains("blockaddress(@f, %ir-block.taken.7)"), "{extract}");
    assert!(extract.contains("from unknown-address, align 1"), "{extract}");
}

use expect_test::expect;
use mir_syntax::Span;

use super::{SAMPLE, ask, in_body, with_cursor};

#[test]
fn symbols_nest() {
    let items = ask(SAMPLE, |snapshot, _, _| snapshot.items());
    let lines = items.iter().map(|item| {
        assert!(item.children.iter().all(|child| item.span.cover(child.span) == item.span));
        format!("{}: {:?}\n", item.name, item.children.iter().map(|child| &child.name).collect::<Vec<_>>())
    });
    expect![[r#"
        IR module: ["@total", "@report", "@pick"]
        pick: ["%stack.0", "%const.0", "%jump-table.0", "bb.0.entry", "bb.5.loop", "bb.2"]
    "#]]
    .assert_eq(&lines.collect::<String>());
}

fn folds(text: &str) -> String {
    ask(text, |snapshot, text, _| {
        let show = |fold: &crate::Fold| {
            let lines: Vec<_> = text[fold.span].lines().map(str::trim).collect();
            format!("{} (+{}){}\n", lines[0], lines.len() - 1, if fold.is_comment { " comment" } else { "" })
        };
        snapshot.folds().iter().map(show).collect()
    })
}

#[test]
fn comments_the_module_fields_blocks_and_bundles_fold() {
    expect![[r#"
        # RUN: llc -mtriple=x86_64-- -run-pass=machine-cse -o - %s | FileCheck %s (+2) comment
        --- | (+17)
        define i32 @pick(i32 %n, ptr %p) { (+9)
        entry: (+2)
        loop: (+3)
        name:            pick (+44)
        registers: (+3)
        liveins: (+1)
        frameInfo: (+2)
        stack: (+2)
        - { id: 0, name: slot, type: default, offset: 0, size: 4, alignment: 4, (+1)
        constants: (+1)
        jumpTable: (+3)
        entries: (+1)
        body:             | (+21)
        bb.0.entry: (+10)
        bb.5.loop: (+4)
        bb.2: (+2)
    "#]]
    .assert_eq(&folds(SAMPLE));
    assert_eq!(folds(&SAMPLE.replace('\n', "\r\n")), folds(SAMPLE));
    expect![[r#"
        name: f (+10)
        body: | (+8)
        bb.0: (+7)
        ; CHECK: a (+1) comment
        BUNDLE { (+3)
    "#]]
    .assert_eq(&folds(&in_body("arm", "; CHECK: a\n; CHECK-NEXT: b\nBUNDLE {\nA\nB\n}\nC")));
}

#[test]
fn a_selection_grows_from_a_name_to_the_file() {
    let spans = ask(&with_cursor(SAMPLE, "dead $ef¦lags"), |snapshot, text, offset| {
        let show = |&span: &Span| {
            format!("{} ({} lines)\n", text[span].lines().next().unwrap(), text[span].lines().count())
        };
        snapshot.selections(offset).iter().map(show).collect::<String>()
    });
    expect![[r#"
        $eflags (1 lines)
        implicit-def dead $eflags (1 lines)
        $eax = MOV32r0 implicit-def dead $eflags (1 lines)
        bb.2: (3 lines)
          bb.0.entry: (21 lines)
        body:             | (22 lines)
        --- (46 lines)
        # RUN: llc -mtriple=x86_64-- -run-pass=machine-cse -o - %s | FileCheck %s (67 lines)
    "#]]
    .assert_eq(&spans);
}

#[test]
fn tokens_mark_dead_and_undef_and_keep_to_their_range() {
    let code = "undef %0.sub_32:gpr64 = nsw ADDWrr killed $w0, undef %1:gpr32, implicit-def dead $nzcv\nB %bb.0\n¦BL @f, 7";
    ask(&in_body("aarch64", code), |snapshot, text, offset| {
        let show = |span| -> String {
            let tokens = snapshot.tokens(span).into_iter().map(|token| {
                let marks =
                    [(token.is_definition, " def"), (token.is_dead, " dead"), (token.is_undef, " undef")];
                let marks: String =
                    marks.iter().filter(|(is_set, _)| *is_set).map(|(_, mark)| *mark).collect();
                format!("{} {:?}{marks}\n", &text[token.span], token.kind)
            });
            tokens.collect()
        };
        expect![[r#"
            bb.0 Block def
            undef Keyword
            %0 VirtualRegister def undef
            sub_32 TargetName
            gpr64 Class
            nsw Keyword
            ADDWrr Opcode
            killed Keyword
            $w0 PhysicalRegister
            undef Keyword
            %1 VirtualRegister undef
            gpr32 Class
            implicit-def Keyword
            dead Keyword
            $nzcv PhysicalRegister def dead
            B Opcode
            %bb.0 Block
            BL Opcode
            @f Object
            7 Number
        "#]]
        .assert_eq(&show(Span::new(0, text.len())));
        expect![[r#"
            BL Opcode
            @f Object
            7 Number
        "#]]
        .assert_eq(&show(Span::new(offset as usize, text.len())));
    });
}

use expect_test::expect;

use super::{Listing, code_lines, complaints, is_dump, sections};
use crate::body::OperandKind;

fn print(function: &str, lines: &str) -> String {
    format!(
        "# Machine code for function {function}: IsSSA\n\n{lines}\n# End machine code for function {function}.\n\n"
    )
}

#[test]
fn a_banner_from_a_terminal_may_end_in_spaces() {
    let text = "# *** IR Dump After Sink (sink) ***:\n".to_owned() + &print("f", "bb.0:\n");
    let found = sections(&text.replace('\n', "  \n"));
    assert_eq!((found[0].banner.pass(), &*found[0].function, found[0].is_whole), ("sink", "f", true));
}

#[test]
fn a_section_without_a_banner_may_follow_a_byte_order_mark() {
    for before in ["\u{feff}", "\u{feff}other output\n"] {
        let found = sections(&(before.to_owned() + &print("f", "bb.0:\n")));
        assert_eq!((found.len(), &*found[0].function, found[0].is_whole), (1, "f", true));
    }
}

#[test]
fn finds_sections_under_every_banner() {
    let text = [
        "*** IR Dump After Verifier (verify) ***\ndefine void @f() {\n}\n",
        "# *** IR Dump After Copy (and more) Propagation (machine-cp) ***:\n",
        &print("f", "bb.0:\n  A\n"),
        "warning: other output\n; *** IR Dump After MachineCSEPass on g ***\n",
        &print("g", "bb.0:\n"),
        "# *** IR Dump Before Slot index numbering (slotindexes) ***:\n",
        &print("f", "0B\tbb.0:\nremark: between lines\n16B\t  A\n"),
        "*** IR Dump After Cut (cut) on f ***\n# Machine code for function f: IsSSA\nbb.0:\n",
        "*** IR Dump After Sink (sink) on f ***\n\x1b[31m-# Machine code for function f: IsSSA\x1b[0m\n",
        "\x1b[32m+# Machine code for function f: NoPHIs\x1b[0m\n bb.0:\n-  A\n\x1b[32m+  B\x1b[0m\n # End machine code for function f.\n",
        "*** IR Dump After Idle (idle) on f omitted because no change ***\n",
        &print("f", "bb.0:\n  B\n"),
    ];
    let expected = expect![[r#"
        f false "Copy (and more) Propagation" Some("machine-cp") whole=true None changed=true
        g false "MachineCSEPass" None whole=true None changed=true
        f true "Slot index numbering" Some("slotindexes") whole=true Some(0) changed=false
        f false "Cut" Some("cut") whole=false Some(2) changed=true
        f false "Sink" Some("sink") whole=true Some(2) changed=true
        f false "" None whole=true Some(4) changed=true
    "#]];
    for line_break in ["\n", "\r\n"] {
        let text = text.concat().replace('\n', line_break);
        assert!(is_dump(&text));
        let found = sections(&text);
        let rows = found.iter().map(|it| {
            let super::Banner { is_before, title, id, .. } = &it.banner;
            format!(
                "{} {is_before} {title:?} {id:?} whole={} {:?} changed={}\n",
                it.function, it.is_whole, it.previous, it.is_changed
            )
        });
        expected.assert_eq(&rows.collect::<String>());
        let diff = &text[found[4].span.range()];
        let lines: Vec<_> = code_lines(diff).map(|line| &diff[line]).collect();
        assert_eq!(lines[..3], ["# Machine code for function f: NoPHIs", "bb.0:", "  B"]);
    }
}

#[test]
fn a_test_that_quotes_a_dump_is_no_dump() {
    assert!(!is_dump("# CHECK: # Machine code for function f: IsSSA\n---\nname: f\n"));
    assert!(!is_dump("# Machine code for function f: IsSSA\n# bb.0:\n---\nname: f\n"));
}

#[test]
fn reads_the_dialect() {
    let section = print(
        "f",
        "Frame Objects:\n  fi#-1: size=4, align=16, fixed, at location [SP-8]\n  fi#0: id=1 dead\n\
         Jump Tables:\n%jump-table.0: %bb.0 %bb.0\nConstant Pool:\n  cp#0: <i8 1, i8 2>, align=2\n\
         Function Live Ins: $edi in %0, $esi\n\n0B\tbb.0.a \"b\" (align 4):\n\
         \t  DBG_VALUE $edi, $noreg, !\"p\", !DIExpression(), debug-location <0x5f>; a.c:1 line no:2\n\
         16B\t  CALL target-flags(<unknown>) @g, <regmask $bh $bl and 3 more...> :: (load (<2 x s8>) from %ir.<badref>, !range !3)\n\
         32B\t  CFI_INSTRUCTION def_cfa_offset <mcsymbol .Ltmp0>16\n\
         48B\t  INLINEASM &\"\" [sideeffect] [attdialect], $0:[regdef:GR32], def %1:gr32, $1:[reguse tiedto:$0], \
         %0:gr32(tied-def 0), $2:[mem:m], $rdi, 1, $3:[clobber], implicit-def $df, implicit $exec, !7\n",
    );
    let mut errors = Vec::new();
    let listing = Listing::parse(&section, &mut errors);
    assert_eq!(errors, []);
    assert_eq!(listing.text.len(), section.len());
    let objects: Vec<_> =
        listing.frame.iter().map(|it| (it.is_fixed, it.id, it.location, it.stack, it.is_dead)).collect();
    assert_eq!(objects, [(true, 0, Some(-8), 0, false), (false, 0, None, 1, true)]);
    assert_eq!(&section[listing.constants[0].value.range()], "<i8 1, i8 2>");
    assert_eq!((listing.jump_tables[0].blocks.len(), listing.live_ins.len()), (2, 2));
    assert!(listing.has_property("IsSSA"));
    let assembly = listing.body.instructions[3].operands.iter().map(|id| listing.body.operands[id].kind);
    let words: Vec<_> = assembly
        .filter_map(|kind| if let OperandKind::Immediate(word) = kind { Some(word) } else { None })
        .collect();
    assert_eq!(words, [1, 0xa, 0x8000_0009, 0x4_0016, 1, 0xc]);
}

#[test]
fn reads_debug_labels_located_bundles_and_odd_block_names() {
    let lines = "bb.0.a b (ir-block-address-taken %ir-block.a b, align 4):\n  DBG_LABEL \"retry\", debug-location !2; a.c:2\n  \
        BUNDLE debug-location !3; a.c:3:1 @[ a.c:9:1 ] {\n    A debug-location !3; a.c:3:1\n  }\n  B\n";
    let mut errors = Vec::new();
    let listing = Listing::parse(&print("f", lines), &mut errors);
    assert_eq!(errors, []);
    let inside: Vec<_> = listing.body.instructions.iter().map(|it| it.inside_bundle).collect();
    assert_eq!(inside, [false, false, true, false]);
}

#[test]
fn other_output_is_passed_over_but_no_definition_is() {
    let lines =
        "bb.0:\na.c:3:5: warning: x = 1\n    3 |   int x;\n      |       ^\n  A\n[1/2] Building  $eax = B";
    let section: &str = &print("\x1b[1mf\x1b[0m", lines);
    let code: Vec<_> = code_lines(section).map(|line| &section[line]).collect();
    assert_eq!(code[1..code.len() - 1], ["bb.0:", "  A", "[1/2] Building  $eax = B"]);
    assert_eq!(&section[Listing::parse(section, &mut Vec::new()).name], "f");
    let [found] = &sections(section)[..] else { panic!("not one section") };
    assert_eq!((&*found.function, found.is_whole), ("f", true));
}

#[test]
fn prints_that_run_into_each_other_are_not_whole() {
    let outer = print("f", &format!("bb.0:\n{}", print("g", "bb.0:\n  OF_G\n  OF_F")));
    let text = outer + &print("f", "bb.0:") + &print("f", "bb.0:").replace("function f.", "function f2.");
    let whole: Vec<_> = sections(&text).iter().map(|it| it.is_whole).collect();
    assert_eq!(whole, [false, false, true, false]);
}

#[test]
fn two_headers_on_a_line_spoil_only_their_own_section() {
    let text =
        format!("other output # Machine code for function f{}", print("g", "bb.0:")) + &print("h", "bb.0:");
    let whole: Vec<_> = sections(&text).iter().map(|it| it.is_whole).collect();
    assert_eq!(whole, [false, true]);
}

#[test]
fn reads_the_verifiers_entries() {
    let text = "\n*** Bad machine code: Illegal register ***\n- function:    f\n- basic block: %bb.3 loop (0x5f) [0B;64B)\n\
                - instruction: 16B\t%0:gr64 = A\n- operand 0:   %0:gr64\nExpected a GR32 register\nLLVM ERROR: Found 1\n";
    let [found] = &complaints(text)[..] else { panic!("not one entry") };
    assert_eq!(
        (&*found.message, &*found.function, found.block, found.operand),
        ("Illegal register", "f", Some(3), Some(0))
    );
    assert_eq!(found.instruction.as_deref(), Some("16B\t%0:gr64 = A"));
    assert_eq!(found.details, ["Expected a GR32 register"]);
}

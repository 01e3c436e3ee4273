//! Pass dumps that llc and clang print here, of ordinary C.

use mir_ide::batch::{self, File};
use mir_ide::dump::Dump;
use mir_ide::{Settings, facts};
use rayon::prelude::*;
use serde_json::Value;

use crate::compile::{compile_to_mir, messages, pipe, run};

const SOURCE: &str = include_str!("sources/ledger.c");
/// clang's options and llc's.
const TARGETS: [(&str, &str); 6] = [
    ("--target=aarch64-linux-gnu", ""),
    ("--target=aarch64-linux-gnu", "-global-isel"),
    (AMDGPU, ""),
    // With `-g` it prints frame directives that llc cannot read back.
    ("--target=hexagon", ""),
    ("--target=riscv64 -march=rv64gcv", ""),
    ("--target=x86_64-linux-gnu -g", ""),
];
const AMDGPU: &str = "--target=amdgcn-amd-amdhsa -mcpu=gfx1100 -nogpulib";
/// Each runs once, and no back end attaches a pass to it, which `-stop-after` would run too.
const STAGES: [&str; 4] = ["finalize-isel", "twoaddressinstruction", "prologepilog", "livedebugvalues"];
const GENERIC_STAGES: [&str; 2] = ["irtranslator", "regbankselect"];
/// Of the sections that their pass changed, every so many are extracted, unless `EVERY_SECTION` is set.
const EXTRACTED: usize = 8;

#[test]
fn every_section_is_read_has_the_facts_of_its_file_and_becomes_a_test() {
    TARGETS.par_iter().for_each(|&(target, selector)| {
        let module = pipe(&clang(&format!("{target} -emit-llvm")), SOURCE);
        let text = messages(&format!("llc-22 {selector} -print-after-all"), &module);
        let dump = read(&text, target);
        for stage in STAGES.iter().chain(GENERIC_STAGES.iter().filter(|_| !selector.is_empty())) {
            let file = compile_to_mir(&module, "", &format!("{selector} -stop-after={stage}"));
            let sections = (0..dump.sections.len()).filter(|&at| dump.sections[at].banner.pass() == *stage);
            let printed: Vec<_> = sections.flat_map(|at| facts_of(&text, Some(at + 1))).collect();
            let expected = facts_of(&file, None);
            assert!(printed.len() == expected.len() && expected.len() > 50, "{target} after {stage}");
            for (printed, expected) in printed.iter().zip(&expected) {
                assert_eq!(printed, expected, "{target} {selector} after {stage}");
            }
        }
        llc_loads_extracts(&dump, &format!("{target} {selector}"));
    });
}

#[test]
fn every_kind_of_dump_is_read() {
    const FEW: &str = "-filter-print-funcs=apply";
    let of_clang = [
        "--target=aarch64-linux-gnu -O0 -g -mllvm -print-before-all",
        "--target=i386-linux-gnu -fPIC -mllvm -print-changed",
        "--target=riscv32 -g -mllvm -print-changed=diff-quiet",
        "--target=hexagon -g -mllvm -print-changed=cdiff",
        "--target=x86_64-windows-msvc -mllvm -print-after=greedy,machine-cp",
    ];
    let of_llc = ["-enable-new-pm -print-after-all", "-enable-new-pm -print-changed", "-print-after=greedy"];
    of_clang.par_iter().for_each(|options| {
        read(&messages(&clang(&format!("{options} -mllvm {FEW}")), SOURCE), options);
    });
    let module = pipe(&clang(&format!("{AMDGPU} -emit-llvm")), SOURCE);
    of_llc.par_iter().for_each(|options| {
        llc_loads_extracts(&read(&messages(&format!("llc-22 {options} {FEW}"), &module), options), options);
    });
}

#[test]
fn the_verifiers_complaint_is_put_on_its_operand() {
    let file = "name: f\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    $eax = COPY $esi\n    RET 0, $eax\n";
    let log = String::from_utf8(run("llc-22 -x mir -mtriple=x86_64 -run-pass=none", file).stderr).unwrap();
    let findings = batch::check(&log, &Settings::default());
    let [found] = &findings[..] else { panic!("{findings:?} in {log}") };
    assert_eq!(found.diagnostic.message, "Using an undefined physical register");
    assert_eq!(found.diagnostic.span.start as usize, log.find("$esi").unwrap());
}

fn clang(options: &str) -> String {
    format!("clang-22 -O2 {options} -ffreestanding -S -o - -x c -")
}

fn read(text: &str, name: &str) -> Dump {
    let dump = Dump::new(text);
    assert_eq!(dump.sections.len(), text.matches("# End machine code").count(), "{name}");
    assert!(
        !dump.sections.is_empty() && dump.sections.iter().all(|it| !it.banner.title.is_empty()),
        "{name}"
    );
    assert_eq!(batch::check(text, &Settings::default()), [], "{name}");
    dump
}

/// Of each definition, without its place.
fn facts_of(text: &str, section: Option<usize>) -> Vec<Value> {
    let settings = Settings::default();
    let functions = facts::data(&File::or_dump(text, &settings, section).unwrap(), None);
    let mut definitions = Vec::new();
    assert_eq!(functions.faults, [""; 0]);
    for function in functions.results {
        let mut function = serde_json::to_value(function).unwrap();
        for mut definition in function["values"].as_array_mut().map(std::mem::take).unwrap() {
            definition.as_object_mut().unwrap().retain(|key, _| key != "line" && key != "column");
            definition["function"] = function["function"].clone();
            definitions.push(definition);
        }
    }
    definitions
}

fn llc_loads_extracts(dump: &Dump, name: &str) {
    let step = if std::env::var_os("EVERY_SECTION").is_some() { 1 } else { EXTRACTED };
    let chosen: Vec<_> =
        (0..dump.sections.len()).filter(|&at| dump.sections[at].is_changed).step_by(step).collect();
    let refusal = |&section: &usize| {
        let text = dump.extract(section, &Settings::default()).unwrap().text;
        let options = File::new(&text, &Settings::default()).loading_options()[0].join(" ");
        let output = run(&format!("llc-22 -x mir {options} -run-pass=none"), &text);
        (!output.status.success()).then(|| format!("{text}{}", String::from_utf8_lossy(&output.stderr)))
    };
    let refusals: Vec<_> = chosen.par_iter().filter_map(refusal).collect();
    println!("{name}: llc loads {} of {} extracts", chosen.len() - refusals.len(), chosen.len());
    assert!(10 * refusals.len() <= chosen.len(), "{name}: {}", refusals[0]);
}

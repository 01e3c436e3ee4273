//! What `facts` claims of each generated function's result, at each stage, against running the program.

use std::process::Command;

use serde_json::Value;

use crate::programs::{Program, Style};
use crate::tools::{AARCH64, HEXAGON, Machine, RISCV, X86, llc, run};

const FUNCTIONS: usize = 150;
/// With fewer known bits than this for each function, a test shows too little.
const FEWEST_KNOWN_BITS: usize = 8;
const SELECTED: [&str; 3] = ["finalize-isel", "twoaddressinstruction", "prologepilog"];

#[test]
fn generic_code() {
    check(&AARCH64, "-global-isel", &["irtranslator", "legalizer", "instruction-select"], "$x0");
}

#[test]
fn aarch64() {
    check(&AARCH64, "", &SELECTED, "$x0");
}

#[test]
fn hexagon() {
    check(&HEXAGON, "", &SELECTED, "$d0");
}

#[test]
fn riscv() {
    check(&RISCV, "", &SELECTED, "$x10");
}

#[test]
fn x86() {
    check(&X86, "", &SELECTED, "$rax");
}

/// `MIR_LSP_SEED` chooses other programs.
fn check(machine: &Machine, options: &str, passes: &[&str], result: &str) {
    let seed = std::env::var("MIR_LSP_SEED").map_or(1, |seed| seed.parse().unwrap());
    let (program, options) =
        (Program::new(seed, FUNCTIONS, Style::Scalar), format!("{} {options}", machine.options));
    let results = machine.results(&program, &llc(&format!("{options} -filetype=obj"), &program.text));
    for pass in passes {
        let printed =
            String::from_utf8(llc(&format!("{options} -stop-after={pass}"), &program.text)).unwrap();
        let mir = format!("# RUN: llc {options} -run-pass=none %s\n{printed}");
        let (lines, functions): (Vec<_>, _) = (mir.lines().collect(), facts(&mir));
        assert_eq!(functions.len(), FUNCTIONS);
        let mut known = 0;
        for (function, results) in functions.iter().zip(&results) {
            let values = function["values"].as_array().unwrap().iter();
            let mut returned = values.filter(|value| value["name"] == result && is_returned(&lines, value));
            let Some(claim) = returned.next_back() else { continue };
            known += claim["bits"].as_str().unwrap_or_default().matches(['0', '1']).count();
            for &result in results {
                assert!(
                    allows(claim, result),
                    "{} gives {result:#x} after {pass}: {claim}",
                    function["function"]
                );
            }
        }
        println!("{options}, after {pass}: {known} known bits");
        assert!(known >= FEWEST_KNOWN_BITS * FUNCTIONS, "{known} known bits after {pass}");
    }
}

fn facts(mir: &str) -> Vec<Value> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, mir).unwrap();
    let output =
        run(Command::new(env!("CARGO_BIN_EXE_mir-lsp")).args(["facts", "--format", "json"]).arg(file.path()));
    serde_json::Deserializer::from_slice(&output).into_iter().map(Result::unwrap).collect()
}

/// Whether the function's only return follows the definition at once.
fn is_returned(lines: &[&str], definition: &Value) -> bool {
    let is_return = |line: &&&str| line.contains("RET") || line.contains("jmpret");
    let (before, after) = lines.split_at(definition["line"].as_u64().unwrap() as usize);
    let rest = after[1..].iter().take_while(|&&line| line != "...");
    let start = before.iter().rev().take_while(|&&line| line != "---");
    is_return(&&after[0]) && !rest.chain(start).any(|line| is_return(&line))
}

fn allows(claim: &Value, result: u64) -> bool {
    let number = |text: &Value| text.as_str().unwrap().parse::<i128>().unwrap();
    let within = |range: &Value, value: i128| {
        range.is_null() || (number(&range[0])..=number(&range[1])).contains(&value)
    };
    let (signed, cell) = (result as i64, &claim["cell"]);
    let bits = claim["bits"].as_str().unwrap_or_default().chars().zip(format!("{result:064b}").into_bytes());
    let has_property = |property: &Value| match property.as_str().unwrap() {
        "nonzero" => signed != 0,
        "nonnegative" => signed >= 0,
        "nonpositive" => signed <= 0,
        _ => f64::from_bits(result).is_finite(),
    };
    bits.into_iter().all(|(claimed, actual)| claimed == '?' || claimed == char::from(actual))
        && claim["sign_bits"].as_u64() <= Some((signed ^ signed >> 63).leading_zeros().into())
        && (claim["nonzero"] != true || result != 0)
        && within(&claim["unsigned"], result.into())
        && within(&claim["signed"], signed.into())
        && match cell["kind"].as_str() {
            Some("top") => false,
            Some("constants") => {
                cell["values"].as_array().unwrap().iter().any(|it| number(it) == i128::from(result))
            }
            Some("properties") => cell["properties"].as_array().unwrap().iter().all(has_property),
            _ => true,
        }
}

//! Runs each opcode that has a formula in the tables, and compares what it computes with what `facts` claims.
//!
//! A trial gives physical registers values that are partly or wholly known, runs one instruction, and returns one
//! of the registers that it wrote, whole. That also checks what a narrow write does to the rest of a register.

mod aarch64;
mod amdgpu;
mod hexagon;
mod riscv;
mod x86;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;
use mir_analysis::values::{Description, describe};
use mir_machine::{Context, Function, Target};
use mir_target::{InstrDesc, InstrFlags, PhysReg, Release, Subtarget};
use serde_json::Value;

use crate::programs::Program;
use crate::tools::{Machine, llc, run};

/// For each opcode. In every other trial the operands are constants. `TRIALS` in the environment asks for more.
const TRIALS: usize = 4;

/// What it takes to try the instructions of one back end. Registers are named without `$`.
struct Isa {
    machine: Machine,
    triple: &'static str,
    features: &'static str,
    /// The registers that operands are drawn from, with their subregisters. The first is a general one.
    pool: &'static [&'static str],
    /// Those that are only named by `operand` or are implicit. They are set after the pool, in this order.
    others: &'static [&'static str],
    /// Lines that give one of those registers its value, made from the function's two arguments.
    set: fn(&str, &mut Draw) -> String,
    /// For each 64 bits of one of those registers, lines whose last definition is the function's result.
    get: fn(&str) -> Vec<String>,
    ret: &'static str,
    /// An operand of an opcode, by its name in the table. `None` draws a register from the pool, or an `imm`.
    operand: fn(&str, &str, &mut Rng) -> Option<String>,
    /// Lines that keep an opcode from trapping.
    prepare: fn(&str, &mut Rng) -> String,
    /// Whether the emulator can run an opcode that is written in this way.
    runs: fn(&str) -> bool,
}

/// A source of register values.
struct Draw<'a> {
    rng: &'a mut Rng,
    is_constant: bool,
}

/// The value `arguments[argument] & mask ^ bits`.
struct Word {
    argument: usize,
    mask: i64,
    bits: i64,
}

/// One function of the test program.
struct Trial {
    opcode: &'static str,
    instruction: String,
    body: String,
    /// Whether the formula leaves nothing open once the operands are constants.
    is_exact: bool,
}

impl Isa {
    fn check(&self) {
        let subtarget = Release::built_in(22).unwrap().subtarget(self.triple, "", self.features).unwrap();
        let count = std::env::var("TRIALS").map_or(TRIALS, |count| count.parse().unwrap());
        let (mut rng, mut trials) = (Rng::with_seed(1), Vec::new());
        for desc in subtarget.opcodes().map(|opcode| subtarget.desc(opcode)) {
            let Some(description) = self.description(desc) else { continue };
            for number in 0..count {
                let draw = &mut Draw { rng: &mut rng, is_constant: number % 2 == 0 };
                trials.extend(self.trials(subtarget, desc, &description, draw));
            }
        }
        assert!(trials.len() > 100 * count, "only {} trials", trials.len());
        let mut text = String::new();
        for (number, trial) in trials.iter().enumerate() {
            let body: String = trial.body.lines().map(|line| format!("  {}\n", line.trim())).collect();
            write!(text, "---\nname: f{number}\nbody: |\n{body}...\n").unwrap();
        }
        let options = format!("{} -mattr={} -x mir -O0", self.machine.options, self.features);
        let object = llc(&format!("{options} -start-before=postrapseudos -filetype=obj"), &text);
        let program = Program { text, function_count: trials.len() };
        judge(
            &trials,
            &facts([self.triple, "", self.features], &program),
            &self.machine.results(&program, &object),
        );
    }

    /// The entry of an opcode, if it has a formula and can be run.
    fn description(&self, desc: InstrDesc) -> Option<Description> {
        if desc.standard().is_some() || desc.name().starts_with("G_") || !(self.runs)(desc.name()) {
            return None;
        }
        let operands = vec!["0"; desc.operand_count()].join(", ");
        let text = format!("name: f\nbody: |\n  bb.0:\n    {} {operands}\n", desc.name());
        let function = Function::new(text.into(), &Context::new(Target::new(self.triple, "", "")));
        describe(function.instructions().next()?).filter(|description| !description.formula.is_empty())
    }

    /// One instruction, in a function for each part of what it writes.
    fn trials(
        &self,
        subtarget: Subtarget,
        desc: InstrDesc,
        entry: &Description,
        draw: &mut Draw,
    ) -> Vec<Trial> {
        let operands = self.operands(subtarget, desc, &entry.operands, draw.rng);
        let named = |operands: &[String]| -> Vec<PhysReg> {
            operands.iter().filter_map(|operand| subtarget.register(operand.strip_prefix('$')?)).collect()
        };
        let mut written = [&named(&operands[..desc.def_count()]), desc.implicit_defs()].concat();
        let is_branch = desc.is(InstrFlags::BRANCH);
        written.extend(subtarget.register(self.pool[0]).filter(|_| is_branch));
        let mentioned = [&named(&operands), &written, desc.implicit_uses()].concat();

        let instruction = spell(subtarget, desc, &operands);
        let mut start = String::from("bb.0:\n");
        start.extend(self.holding(subtarget, &mentioned).map(|register| (self.set)(register, draw) + "\n"));
        writeln!(start, "{}\n{instruction}", (self.prepare)(desc.name(), draw.rng)).unwrap();
        if is_branch {
            writeln!(start, "bb.1:\n{}\nbb.2:", (self.set)(self.pool[0], draw)).unwrap();
        }
        let is_open =
            |statement: &&str| ["unknown(", "within(", "load("].iter().any(|it| statement.contains(it));
        let is_exact = draw.is_constant && desc.def_count() > 0 && !entry.formula.iter().any(is_open);
        let trial = |end| Trial {
            opcode: desc.name(),
            instruction: instruction.clone(),
            body: format!("{start}{end}\n{}", self.ret),
            is_exact: is_exact && !desc.is(InstrFlags::MAY_STORE),
        };
        self.holding(subtarget, &written).flat_map(self.get).map(trial).collect()
    }

    fn operands(&self, subtarget: Subtarget, desc: InstrDesc, names: &[&str], rng: &mut Rng) -> Vec<String> {
        let pool: Vec<_> = self.pool.iter().map(|name| subtarget.register(name).unwrap()).collect();
        let mut operands: Vec<String> = Vec::new();
        for (position, (info, &name)) in desc.operands().zip(names).enumerate() {
            let given =
                if name == "target" { Some("%bb.2".into()) } else { (self.operand)(desc.name(), name, rng) };
            let operand = given.or_else(|| Some(operands[info.tied_to()?].clone())).or_else(|| {
                let Some(class) = info.class() else { return (self.operand)(desc.name(), "imm", rng) };
                let members = subtarget.class_members(class);
                let choices = members
                    .filter(|&member| pool.iter().any(|&whole| subtarget.is_sub_register_eq(whole, member)))
                    .map(|member| format!("${}", subtarget.register_name(member)))
                    .filter(|choice| position >= desc.def_count() || !operands.contains(choice));
                rng.choice(choices.collect::<Vec<_>>())
            });
            operands.push(operand.unwrap_or_else(|| panic!("no value for `{name}` of {}", desc.name())));
        }
        operands
    }

    /// The whole registers that these are parts of.
    fn holding(&self, subtarget: Subtarget, parts: &[PhysReg]) -> impl Iterator<Item = &'static str> {
        self.pool.iter().chain(self.others).copied().filter(move |name| {
            parts.iter().any(|&part| subtarget.overlap(subtarget.register(name).unwrap(), part))
        })
    }
}

/// The values of each function.
fn facts([triple, cpu, features]: [&str; 3], program: &Program) -> Vec<Value> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trials.mir");
    std::fs::write(&path, &program.text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_mir-lsp"));
    command.args(["facts", "--format=json", "--llvm=22", "--triple", triple]);
    command.args((!cpu.is_empty()).then(|| format!("--cpu={cpu}")));
    let output = run(command.arg(format!("--attrs={features}")).arg(path));
    let functions = serde_json::Deserializer::from_slice(&output).into_iter::<Value>();
    let functions: Vec<_> = functions.map(|function| function.unwrap()["values"].take()).collect();
    assert_eq!(functions.len(), program.function_count);
    functions
}

fn spell(subtarget: Subtarget, desc: InstrDesc, operands: &[String]) -> String {
    let (defs, uses) = operands.split_at(desc.def_count());
    let mut uses = uses.to_vec();
    for (keyword, registers) in [("implicit-def", desc.implicit_defs()), ("implicit", desc.implicit_uses())] {
        uses.extend(registers.iter().map(|&it| format!("{keyword} ${}", subtarget.register_name(it))));
    }
    format!(
        "{}{}{} {}",
        defs.join(", "),
        if defs.is_empty() { "" } else { " = " },
        desc.name(),
        uses.join(", ")
    )
}

/// No claim may be false, and an exact formula must give the low 32 bits of a register at least once.
fn judge(trials: &[Trial], facts: &[Value], results: &[Vec<u64>]) {
    let (mut refuted, mut report) = (BTreeSet::new(), String::new());
    let mut open: BTreeSet<_> = trials.iter().filter(|it| it.is_exact).map(|it| it.opcode).collect();
    for ((trial, values), results) in trials.iter().zip(facts).zip(results) {
        let claim = values.as_array().unwrap().last().unwrap();
        if trial.is_exact
            && claim["bits"].as_str().is_some_and(|bits| bits.rfind('?') < Some(bits.len() - 32))
        {
            open.remove(trial.opcode);
        }
        if let Some(result) = results.iter().find(|&&result| !admits(claim, result))
            && refuted.insert(trial.opcode)
        {
            writeln!(report, "{} gives {result:#x}, not {claim}, in\n{}\n", trial.instruction, trial.body)
                .unwrap();
        }
    }
    assert!(refuted.is_empty() && open.is_empty(), "{report}false: {refuted:?}\nnever a constant: {open:?}");
}

fn admits(claim: &Value, result: u64) -> bool {
    let bits = claim["bits"].as_str().unwrap();
    let result = result & u64::MAX >> (64 - bits.len());
    let actual = format!("{result:0width$b}", width = bits.len());
    let sign_bits = actual.bytes().take_while(|&bit| bit == actual.as_bytes()[0]).count() as u64;
    let is_result = |constant: &Value| {
        let text = constant.as_str().unwrap();
        let number = text.strip_prefix("0x").map_or(text.parse(), |digits| i128::from_str_radix(digits, 16));
        (number.unwrap() as u64 ^ result) << (64 - bits.len()) == 0
    };
    bits.chars().zip(actual.chars()).all(|(claimed, bit)| claimed == '?' || claimed == bit)
        && claim["sign_bits"].as_u64().is_none_or(|claimed| claimed <= sign_bits)
        && (claim["nonzero"] != true || result != 0)
        && claim["cell"]["kind"] != "top"
        && claim["cell"]["values"].as_array().is_none_or(|constants| constants.iter().any(is_result))
}

impl Draw<'_> {
    fn word(&mut self) -> Word {
        let mask = if self.is_constant { 0 } else { number(self.rng) };
        Word { argument: self.rng.usize(..2), mask, bits: number(self.rng) }
    }
}

/// Any 64 bits, and often a number at which a carry, a sign or a count changes.
fn number(rng: &mut Rng) -> i64 {
    let edge = 1i64 << [0, 7, 8, 15, 16, 31, 32, 63][rng.usize(..8)];
    match rng.u8(..8) {
        0 => rng.i64(-1..=1),
        1 => rng.i64(0..=66),
        2 => edge.wrapping_sub(rng.i64(0..=1)),
        3 => rng.i64(..) >> rng.u32(..64),
        _ => rng.i64(..),
    }
}

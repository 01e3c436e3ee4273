//! Random generic MIR with any CFG and with poison, run by an interpreter that shares nothing with the analysis.
//!
//! A block takes bytes from a few physical registers, computes, and puts some back.

use std::fmt::Write;

use num_bigint::{BigInt, BigUint};

use super::super::{Value, Values};
use super::function;
use crate::domain::tests::Random;

const VARIABLES: usize = 3;
const RUNS: usize = 60;
const MOST_BLOCKS_IN_A_RUN: usize = 80;
const OPCODES: [&str; 27] = [
    "G_ADD",
    "G_ADD",
    "nuw G_ADD",
    "nsw G_ADD",
    "G_SUB",
    "G_SUB",
    "nuw G_SUB",
    "nsw G_SUB",
    "G_MUL",
    "nsw G_MUL",
    "G_AND",
    "G_AND",
    "G_OR",
    "disjoint G_OR",
    "G_XOR",
    "G_SHL",
    "nuw G_SHL",
    "G_LSHR",
    "G_ASHR",
    "exact G_LSHR",
    "G_UMIN",
    "G_SMAX",
    "G_UMULH",
    "G_USUBSAT",
    "G_SADDSAT",
    "G_ROTL",
    "G_ABDS",
];
const PREDICATES: [&str; 6] = ["eq", "ne", "ult", "uge", "slt", "sgt"];

/// `None` is poison.
type Byte = Option<u8>;

/// Each defines the virtual register with its own number in the function.
enum Step {
    Constant(u8),
    Read(usize),
    Binary(&'static str, usize, usize),
    Compare(&'static str, usize, usize),
    Select(usize, usize, usize),
    Freeze(usize),
    Write(usize, usize),
}

struct Block {
    steps: std::ops::Range<usize>,
    /// The last step is the condition.
    successors: [usize; 2],
}

#[test]
fn every_value_of_random_programs_is_within_its_fact() {
    let cases = std::env::var("CASES").map_or(400, |cases| cases.parse().unwrap());
    let (mut random, mut with_facts) = (Random(7), 0);
    for _ in 0..cases {
        let (steps, blocks) = program(&mut random);
        let text = text(&steps, &blocks);
        let function = function("aarch64", &text);
        let values = Values::new(&function, &|| {});
        let mut seen = vec![[false; 256]; steps.len()];
        (0..RUNS).for_each(|_| run(&steps, &blocks, &mut random, &mut seen));
        for def in function.instructions().flat_map(|instruction| instruction.defs()) {
            let Ok(number) = def.name()[1..].parse::<usize>() else { continue };
            let fact = values.of(def).unwrap();
            with_facts += usize::from(fact.has_known_bits() && !matches!(steps[number], Step::Constant(_)));
            for byte in (0..=255).filter(|&byte| seen[number][usize::from(byte)]) {
                assert!(allows(&fact, byte), "%{number} can be {byte}, not only {fact:?}\n{text}");
            }
        }
    }
    assert!(with_facts > 3 * cases);
}

fn allows(fact: &Value, byte: u8) -> bool {
    let (unsigned, signed) = (BigUint::from(byte), BigInt::from(byte as i8));
    (&unsigned | &fact.unknown) == (&fact.ones | &fact.unknown)
        && (&fact.unsigned.0..=&fact.unsigned.1).contains(&&unsigned)
        && (fact.width == 1 || (&fact.signed.0..=&fact.signed.1).contains(&&signed))
        && fact.constants.as_ref().is_none_or(|constants| constants.contains(&unsigned))
}

fn program(random: &mut Random) -> (Vec<Step>, Vec<Block>) {
    let (count, mut steps, mut blocks) = (2 + random.below(6), Vec::new(), Vec::new());
    for number in 0..count {
        let start = steps.len();
        steps.extend((0..VARIABLES).map(Step::Read));
        let mut bytes: Vec<_> = (start..steps.len()).collect();
        for turn in (0..1 + random.below(7)).rev() {
            let [a, b, c, d] = [0, 1, 1, 1].map(|constants| {
                if random.below(2) < constants {
                    steps.push(Step::Constant(
                        [random.value(8) as u8, random.below(8) as u8][random.below(2)],
                    ));
                    return steps.len() - 1;
                }
                bytes[bytes.len() - 1 - random.below(bytes.len().min(4))]
            });
            let compare = Step::Compare(PREDICATES[random.below(PREDICATES.len())], a, b);
            match random.below(12) {
                _ if turn == 0 => {
                    let written = bytes.iter().rev().take(random.below(3));
                    steps.extend(written.map(|&byte| Step::Write(random.below(VARIABLES), byte)));
                    steps.push(compare);
                }
                0..=2 => {
                    let select = Step::Select(steps.len(), c, d);
                    steps.extend([compare, select]);
                }
                3 => steps.push(Step::Freeze(a)),
                _ => steps.push(Step::Binary(OPCODES[random.below(OPCODES.len())], a, b)),
            }
            bytes.push(steps.len() - 1);
        }
        let successors = [1 + random.below(count), number + 1 + random.below(2).min(count - number - 1)];
        blocks.push(Block { steps: start..steps.len(), successors });
    }
    (steps, blocks)
}

fn text(steps: &[Step], blocks: &[Block]) -> String {
    let mut text = String::new();
    for (number, Block { steps: range, successors: [yes, no] }) in blocks.iter().enumerate() {
        writeln!(text, "bb.{number}:").unwrap();
        for n in range.clone() {
            text += &match steps[n] {
                Step::Constant(byte) => format!("%{n}:_(s8) = G_CONSTANT i8 {}\n", byte as i8),
                Step::Read(variable) => format!("%{n}:_(s8) = COPY $b{variable}\n"),
                Step::Binary(opcode, a, b) => format!("%{n}:_(s8) = {opcode} %{a}, %{b}\n"),
                Step::Compare(predicate, a, b) => {
                    format!("%{n}:_(s1) = G_ICMP intpred({predicate}), %{a}, %{b}\n")
                }
                Step::Select(condition, a, b) => format!("%{n}:_(s8) = G_SELECT %{condition}, %{a}, %{b}\n"),
                Step::Freeze(a) => format!("%{n}:_(s8) = G_FREEZE %{a}\n"),
                Step::Write(variable, a) => format!("$b{variable} = COPY %{a}\n"),
            };
        }
        writeln!(text, "G_BRCOND %{}, %bb.{yes}\nG_BR %bb.{no}", range.end - 1).unwrap();
    }
    text + &format!("bb.{}:\nRET_ReallyLR", blocks.len())
}

/// Notes the bytes that each step gives, up to a branch on poison.
fn run(steps: &[Step], blocks: &[Block], random: &mut Random, seen: &mut [[bool; 256]]) {
    let mut variables: [Byte; VARIABLES] = std::array::from_fn(|_| Some(random.value(8) as u8));
    let (mut values, mut next): (Vec<Byte>, _) = (vec![None; steps.len()], 0);
    for _ in 0..MOST_BLOCKS_IN_A_RUN {
        let Some(block) = blocks.get(next) else { return };
        for n in block.steps.clone() {
            values[n] = match steps[n] {
                Step::Constant(byte) => Some(byte),
                Step::Read(variable) => variables[variable],
                Step::Binary(opcode, a, b) | Step::Compare(opcode, a, b) => {
                    values[a].zip(values[b]).and_then(|(a, b)| compute(opcode, a, b))
                }
                Step::Select(condition, a, b) => {
                    values[condition].and_then(|it| values[if it == 1 { a } else { b }])
                }
                Step::Freeze(a) => Some(values[a].unwrap_or(random.value(8) as u8)),
                Step::Write(variable, a) => std::mem::replace(&mut variables[variable], values[a]),
            };
            values[n].into_iter().for_each(|byte| seen[n][usize::from(byte)] = true);
        }
        let Some(condition) = values[block.steps.end - 1] else { return };
        next = block.successors[usize::from(condition == 0)];
    }
}

fn compute(opcode: &str, a: u8, b: u8) -> Byte {
    let (x, y) = (a as i8, b as i8);
    Some(match opcode {
        "G_ADD" => a.wrapping_add(b),
        "nuw G_ADD" => a.checked_add(b)?,
        "nsw G_ADD" => x.checked_add(y)? as u8,
        "G_SUB" => a.wrapping_sub(b),
        "nuw G_SUB" => a.checked_sub(b)?,
        "nsw G_SUB" => x.checked_sub(y)? as u8,
        "G_MUL" => a.wrapping_mul(b),
        "nsw G_MUL" => x.checked_mul(y)? as u8,
        "G_AND" => a & b,
        "G_OR" => a | b,
        "disjoint G_OR" => (a & b == 0).then_some(a | b)?,
        "G_XOR" => a ^ b,
        "G_SHL" => a.checked_shl(b.into())?,
        "nuw G_SHL" => a.checked_shl(b.into()).filter(|it| it >> b == a)?,
        "G_LSHR" => a.checked_shr(b.into())?,
        "exact G_LSHR" => a.checked_shr(b.into()).filter(|it| it << b == a)?,
        "G_ASHR" => x.checked_shr(b.into())? as u8,
        "G_UMIN" => a.min(b),
        "G_SMAX" => x.max(y) as u8,
        "G_UMULH" => ((u16::from(a) * u16::from(b)) >> 8) as u8,
        "G_USUBSAT" => a.saturating_sub(b),
        "G_SADDSAT" => x.saturating_add(y) as u8,
        "G_ROTL" => a.rotate_left(b.into()),
        "G_ABDS" => x.abs_diff(y),
        "eq" => (a == b).into(),
        "ne" => (a != b).into(),
        "ult" => (a < b).into(),
        "uge" => (a >= b).into(),
        "slt" => (x < y).into(),
        "sgt" => (x > y).into(),
        _ => unreachable!("{opcode}"),
    })
}

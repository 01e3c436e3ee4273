//! The cell of an instruction's result, for the few opcodes that the pass evaluates.

use mir_analysis::values::{self, Outcomes};
use mir_machine::{Instruction, Operand};

use super::cell::{Cell, Traits};
use super::solver::Solution;

/// How an opcode treats cells. What it makes of single values is in the shared semantics.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Rule {
    Copy,
    Pair,
    /// Every combination of values.
    Exact,
    Predicate(bool),
    And,
    Or,
    SetBit,
    Xor,
    Extract,
    Mux,
    Equal,
    Greater,
    GreaterUnsigned,
}

pub(super) fn rule(instruction: Instruction) -> Option<Rule> {
    Some(match instruction.name() {
        "COPY" => Rule::Copy,
        "REG_SEQUENCE" => Rule::Pair,
        "A2_tfrsi" | "A2_tfrpi" | "CONST32" | "CONST64" | "A2_combineii" | "A4_combineii" => Rule::Exact,
        "A2_sxtb" | "A2_sxth" | "A2_sxtw" | "A2_zxtb" | "A2_zxth" | "S2_vsplatrb" | "S2_vsplatrh" => {
            Rule::Exact
        }
        "S2_cl0" | "S2_cl1" | "S2_clb" | "S2_ct0" | "S2_ct1" => Rule::Exact,
        "S2_cl0p" | "S2_cl1p" | "S2_clbp" | "S2_ct0p" | "S2_ct1p" => Rule::Exact,
        "PS_true" => Rule::Predicate(true),
        "PS_false" => Rule::Predicate(false),
        "A2_and" | "A2_andp" | "A2_andir" => Rule::And,
        "A2_or" | "A2_orp" | "A2_orir" => Rule::Or,
        "S2_setbit_i" => Rule::SetBit,
        "A2_xor" | "A2_xorp" => Rule::Xor,
        "S2_extractu" | "S2_extractup" | "S4_extract" | "S4_extractp" => Rule::Extract,
        "C2_mux" | "C2_muxir" | "C2_muxri" | "C2_muxii" => Rule::Mux,
        "C2_cmpeq" | "C2_cmpeqi" | "C2_cmpeqp" => Rule::Equal,
        "C2_cmpgt" | "C2_cmpgti" | "C2_cmpgtp" => Rule::Greater,
        "C2_cmpgtu" | "C2_cmpgtui" | "C2_cmpgtup" => Rule::GreaterUnsigned,
        _ => return None,
    })
}

/// One of LLVM's steps, and what is wrong with it, if anything. A fault reads on from "because".
pub(super) type Step<T> = (T, Option<&'static str>);

pub(super) fn result(solution: &Solution, instruction: Instruction) -> Option<Step<Cell>> {
    let (rule, result) = (rule(instruction)?, instruction.operand(0)?);
    let sources = instruction.explicit_operands().skip(1);
    let cell = |position| Some(solution.cell(instruction.operand(position)?));
    let (cell, fault) = match rule {
        Rule::Copy => copy(result, instruction.operand(1)?, cell(1)?),
        Rule::Predicate(holds) => (Cell::of_predicate(holds), None),
        Rule::Mux => {
            let (holds, fault) = test(&cell(1)?)?;
            (cell(if holds { 2 } else { 3 })?, fault)
        }
        Rule::Equal | Rule::Greater | Rule::GreaterUnsigned => {
            let (holds, fault) = compare(rule, instruction, &cell(1)?, &cell(2)?)?;
            (Cell::of_predicate(holds), fault)
        }
        Rule::Pair => (pair(solution, instruction)?, None),
        Rule::Exact => (
            exact(instruction, &sources.clone().map(|source| solution.cell(source)).collect::<Vec<_>>())?,
            None,
        ),
        Rule::Extract
            if cell(2)? == Cell::of(0) && cell(1)? != Cell::Bottom || cell(1)?.truth() == Some(false) =>
        {
            (Cell::of(0), None)
        }
        Rule::Extract => (exact(instruction, &[cell(1)?, cell(2)?, cell(3)?])?, None),
        Rule::And | Rule::Or | Rule::SetBit => (mask(rule, instruction, cell(1)?, cell(2)?)?, None),
        Rule::Xor => match (cell(1)?, cell(2)?) {
            (Cell::Properties(traits), other) | (other, Cell::Properties(traits)) => {
                (traits.contains(Traits::ZERO).then_some(other)?, None)
            }
            (left, right) => (exact(instruction, &[left, right])?, None),
        },
    };
    let lacks_value = !matches!(rule, Rule::Copy | Rule::Mux)
        && sources.map(|it| solution.cell(it)).any(|it| it == Cell::TOP);
    Some(if !result.subregister().is_none() {
        (cell, Some("it takes the write of a half for a write of the whole register"))
    } else if lacks_value {
        (cell, Some("it reasons from a register that has no value"))
    } else {
        (cell, fault)
    })
}

/// Whether a jump or a mux finds its predicate true.
pub(super) fn test(predicate: &Cell) -> Option<Step<bool>> {
    let holds = predicate.truth()?;
    let is_wrong = holds && !predicate.traits().contains(Traits::ODD);
    Some((
        holds,
        is_wrong.then_some("it takes any non-zero predicate for true, although only bit 0 is tested"),
    ))
}

pub(super) fn is_predicate(operand: Operand) -> bool {
    operand.class().is_some_and(|class| operand.function.subtarget.class_name(class) == "predregs")
}

/// The cell of `isub_lo` or `isub_hi`.
pub(super) fn half(whole: &Cell, is_high: bool) -> Cell {
    match whole {
        Cell::Values(values) => values
            .iter()
            .map(|&value| Cell::of(if is_high { value >> 32 } else { (value as i32).into() }))
            .collect(),
        Cell::Properties(traits) if traits.contains(Traits::ZERO) => {
            Cell::Properties(*traits & (Traits::ZERO | Traits::SIGNS))
        }
        Cell::Properties(traits) if is_high => Cell::Properties(*traits & Traits::SIGNS),
        _ => Cell::Bottom,
    }
}

fn copy(result: Operand, source: Operand, cell: Cell) -> Step<Cell> {
    let fits_a_byte = match &cell {
        Cell::Values(values) => values.iter().all(|value| (0..256).contains(value)),
        Cell::Properties(traits) => {
            !traits.contains(Traits::NON_ZERO) && !traits.contains(Traits::NON_POSITIVE)
                || traits.contains(Traits::ZERO)
                || traits.contains(Traits::ODD) && !traits.contains(Traits::NON_POSITIVE)
        }
        Cell::Bottom => true,
    };
    let is_wrong = is_predicate(source) && !is_predicate(result) && !fits_a_byte;
    (cell, is_wrong.then_some("it carries more than 8 bits through a predicate"))
}

fn pair(solution: &Solution, sequence: Instruction) -> Option<Cell> {
    let half = |name: &str| {
        let index = sequence.function.subtarget.sub_reg_index(name)?;
        let position = [2, 4]
            .into_iter()
            .find(|&it| sequence.operand(it).and_then(Operand::subregister_index) == Some(index))?;
        Some(solution.cell(sequence.operand(position - 1)?))
    };
    let (low, high) = (half("isub_lo")?, half("isub_hi")?);
    let lows = low.values()?;
    Some(
        high.values()?
            .iter()
            .flat_map(|high| lows.iter().map(move |low| Cell::of(high << 32 | low & 0xffff_ffff)))
            .collect(),
    )
}

/// An `and` or an `or`, whose right side may decide it whatever the left one is.
fn mask(rule: Rule, instruction: Instruction, left: Cell, right: Cell) -> Option<Cell> {
    let is_wide = instruction.operand(0)?.size() == Some(64);
    let with = |&value: &i64| match (rule, value) {
        (Rule::And, 0) => Some(Cell::of(0)),
        (Rule::Or, 0) => Some(left.clone()),
        // LLVM compares with a 64-bit -1, which 32 ones are not.
        (Rule::And, -1) if is_wide => Some(left.clone()),
        (Rule::Or, -1) if is_wide => Some(Cell::of(-1)),
        _ => exact(instruction, &[left.clone(), Cell::of(value)]),
    };
    right.values()?.iter().map(with).collect()
}

/// `sources` has a cell for each explicit source. Only the first two can have several values.
fn exact(instruction: Instruction, sources: &[Cell]) -> Option<Cell> {
    let values = |position: usize| sources.get(position).map_or(Some(&[0][..]), Cell::values);
    let (firsts, seconds) = (values(0)?, values(1)?);
    let combinations = seconds.iter().flat_map(|&second| firsts.iter().map(move |&first| [first, second]));
    combinations.map(|inputs| compute(instruction, inputs).map(Cell::of)).collect()
}

fn compute(instruction: Instruction, inputs: [i64; 2]) -> Option<i64> {
    let bits =
        values::evaluate(instruction, |source| Some(*inputs.get(source.position().checked_sub(1)?)? as u64))?;
    Some(if instruction.operand(0)?.size() == Some(32) { (bits as i32).into() } else { bits as i64 })
}

fn compare(rule: Rule, instruction: Instruction, left: &Cell, right: &Cell) -> Option<Step<bool>> {
    let wanted = if rule == Rule::Equal { Outcomes::EQUAL } else { Outcomes::GREATER };
    let each = |values: &[i64], possible: &dyn Fn(i64) -> Option<Outcomes>| {
        let all = values.iter().try_fold(Outcomes::empty(), |all, &value| Some(all | possible(value)?))?;
        wanted.decide(all)
    };
    match (left, right) {
        (Cell::Values(_), Cell::Values(_)) => {
            let results = exact(instruction, &[left.clone(), right.clone()])?;
            Some((results == Cell::TOP || results.truth()?, None))
        }
        (Cell::Properties(traits), Cell::Values(values)) => {
            Some((each(values, &|value| against(rule, *traits, value))?, None))
        }
        (Cell::Values(values), Cell::Properties(traits)) => {
            let holds = each(values, &|value| against(rule, *traits, value).map(Outcomes::swapped))?;
            let is_inverted = rule == Rule::Equal;
            Some((
                holds != is_inverted,
                is_inverted.then_some("it evaluates `==` between a constant and a property cell as `!=`"),
            ))
        }
        (&Cell::Properties(left), &Cell::Properties(right))
            if rule != Rule::GreaterUnsigned && (left & right).contains(Traits::FINITE) =>
        {
            let is_below = |low: Traits, high: Traits| {
                low.contains(Traits::NON_POSITIVE)
                    && high.contains(Traits::NON_NEGATIVE)
                    && (low | high).contains(Traits::NON_ZERO)
            };
            let outcome = if is_below(left, right) {
                Outcomes::LESS
            } else {
                is_below(right, left).then_some(Outcomes::GREATER)?
            };
            Some((outcome == wanted, None))
        }
        _ => None,
    }
}

/// How a cell with `traits` compares with `value`, where LLVM can tell.
fn against(rule: Rule, traits: Traits, value: i64) -> Option<Outcomes> {
    let has = |wanted| traits.contains(Traits::FINITE | wanted);
    match rule {
        Rule::GreaterUnsigned => (value == 0 && has(Traits::NON_ZERO)).then_some(Outcomes::GREATER),
        _ if value < 0 && has(Traits::NON_NEGATIVE) => Some(Outcomes::GREATER),
        _ => (value > 0 && has(Traits::NON_POSITIVE)).then_some(Outcomes::LESS),
    }
}

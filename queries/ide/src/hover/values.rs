//! What a register or an immediate holds, where that comes from, and what an instruction computes.

mod formula;

use mir_analysis::values::{self, BigUint, Decision, Outcomes, Reason, Value, Values};
use mir_machine::{Instruction, Operand, Source};
use mir_syntax::Span;
use mir_syntax::body::OperandKind;
use mir_target::Standard;

use crate::facts::{brief, constant, either, grouped_bits, in_words, number, parts, verdict};
use crate::{Located, Markdown};

/// Bits are spelt out for values up to this wide.
const WIDEST_SPELT: u32 = 256;
const BITS_IN_A_LINE: usize = 64;
const MOST_ROWS: usize = 16;
const MOST_CONSTANTS: usize = 8;
const MOST_LINKS: usize = 4;
const MOST_RUNS: usize = 6;

pub(super) fn register(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let operand = at.function.operand_at(offset)?;
    let OperandKind::Register(syntax) = operand.kind() else { return None };
    let span = [syntax.name, syntax.subregister].into_iter().find(|span| span.touches(offset))?;
    let values = at.values();
    let value = values.of(operand).filter(|_| !operand.is_use() || !operand.is_undef())?;
    if value.is_never() {
        out.text("This never runs: the branches that lead here cannot be taken.");
        return Some(span);
    }
    let mut facts = Markdown::default();
    contents(values, operand, &value, &mut facts);
    if let Some(origin) = values.origin(operand) {
        poison(values, origin.instruction(), out);
    }
    if !facts.is_empty() {
        if !operand.subregister().is_none() {
            out.text("In ").code(&at.function.text[syntax.subregister]).text(":").paragraph();
        }
        out.append(facts).paragraph();
        provenance(at, operand, out);
    }
    if operand.instruction().operand(0) == Some(operand) || operand.is_def() && operand.is_implicit() {
        decision(at, operand.instruction(), out.paragraph());
    }
    demand(values, operand, &value, out.paragraph());
    (!out.is_empty()).then_some(span)
}

pub(super) fn immediate(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let operand = at.function.operand_at(offset).filter(|it| !it.instruction().is_inline_asm())?;
    let value = values::literal(operand)?;
    let description = values::describe(operand.instruction());
    if let Some(name) =
        description.and_then(|it| it.operands.get(operand.position()).copied()).filter(|it| !it.is_empty())
    {
        out.code(name).text(" · ");
    }
    let is_float = matches!(operand.kind(), OperandKind::FloatImmediate { .. });
    out.text(spellings(&value, is_float)?);
    let decoded = values::decode(operand);
    if let Some(decoded) = &decoded {
        out.paragraph().text("Stands for ").strong(spellings(decoded, false)?);
    }
    let meant = decoded.as_ref().unwrap_or(&value);
    if !is_float && looks_like_a_float(meant) {
        out.paragraph().text(format!("As a float: {}", constant(meant, &meant.ones, true)));
    }
    bits(meant, out);
    Some(operand.span())
}

pub(super) fn formula(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let instruction = at.function.instruction_at(offset).filter(|it| it.syntax().opcode.touches(offset))?;
    let description = values::describe(instruction).filter(|it| !it.formula.is_empty())?;
    out.block("text", description.formula.join("\n"));
    for condition in description.given {
        out.text("Poison unless ").code(condition).text(".").paragraph();
    }
    poison(at.values(), instruction, out);
    decision(at, instruction, out);
    Some(instruction.syntax().opcode)
}

fn poison(values: &Values, instruction: Instruction, out: &mut Markdown) {
    if let Some(condition) = values.broken_condition(instruction) {
        let is_vector = instruction.defs().any(|def| def.ty().is_some_and(|ty| ty.is_vector()));
        out.strong(if is_vector { "An element is always poison" } else { "Always poison" });
        out.text(": ").code(condition).text(" is false. Like LLVM, mir-lsp takes it as 0.").paragraph();
    }
}

/// A `float` or `double` of moderate size with a short fraction, as programs write them.
fn looks_like_a_float(value: &Value) -> bool {
    let is_short = value.ones.trailing_zeros() >= Some((value.width / 2).into());
    value.width >= 32
        && is_short
        && value.as_float(&value.ones).is_some_and(|it| (1e-4..1e10).contains(&it.abs()))
}

fn contents(values: &Values, operand: Operand, value: &Value, out: &mut Markdown) {
    let (parts, is_float) = (parts(values, operand), values.is_float(operand));
    let is_vector = operand.ty().is_some_and(|ty| ty.is_vector());
    if let flags @ [_, ..] = values::condition_flags(operand) {
        let known = flags.iter().filter(|(_, bit)| *bit < value.width && !value.unknown.bit((*bit).into()));
        let known: Vec<_> =
            known.map(|&(name, bit)| format!("{name} = {}", u8::from(value.ones.bit(bit.into())))).collect();
        if !known.is_empty() {
            out.strong(known.join(", "));
        }
        if !operand.is_implicit() {
            bits(value, out);
        }
        return;
    }
    if parts.is_empty() || is_vector && parts.iter().all(|(_, part)| part == value) {
        let words = spellings(value, is_float).or_else(|| in_words(value, is_float, MOST_CONSTANTS));
        if let Some(words) = words {
            out.text(if is_vector { "Each element: " } else { "" }).strong(words);
            let is_sign_open = value.unknown.bit((value.width - 1).into());
            if is_sign_open && value.sign_bits() > 1 {
                out.text(format!(" · {} sign bits", value.sign_bits()));
            }
        }
        return bits(value, out);
    }
    let mut rows: Vec<_> = (parts.chunk_by(|a, b| a.1 == b.1))
        .map(|run| match run {
            [(first, part), .., (last, _)] => (format!("{first}–{last}"), part),
            _ => (run[0].0.clone(), &run[0].1),
        })
        .collect();
    rows.retain(|(_, part)| part.has_known_bits() || brief(part, is_float).is_some());
    if rows.is_empty() {
        return;
    }
    let hidden = rows.len().saturating_sub(MOST_ROWS);
    rows.truncate(MOST_ROWS);
    if is_vector && value.has_known_bits() {
        rows.push(("all".into(), value));
    }
    let margin = rows.iter().map(|(label, _)| label.chars().count()).max().unwrap_or(0);
    let lines = rows.iter().map(|(label, part)| {
        let bits = if part.width as usize <= BITS_IN_A_LINE { grouped_bits(part) } else { String::new() };
        format!("{label:>margin$}  {bits}  {}", in_words(part, is_float, 4).unwrap_or_default())
            .trim_end()
            .to_owned()
    });
    let more = (hidden > 0).then(|| format!("and {hidden} more rows"));
    out.block("text", lines.chain(more).collect::<Vec<_>>().join("\n"));
}

fn bits(value: &Value, out: &mut Markdown) {
    if value.has_known_bits() && (2..=WIDEST_SPELT).contains(&value.width) {
        let grouped = grouped_bits(value);
        let groups: Vec<_> = grouped.split(' ').collect();
        let lines: Vec<_> = groups.rchunks(BITS_IN_A_LINE / 8).rev().map(|line| line.join(" ")).collect();
        let width = lines.iter().map(String::len).max().unwrap_or(0);
        out.block("text", lines.iter().map(|line| format!("{line:>width$}\n")).collect::<String>());
    }
}

/// A constant in each way that differs: `-1 = 4294967295 = 0xffffffff`.
fn spellings(value: &Value, is_float: bool) -> Option<String> {
    let bits = value.as_constant()?;
    let mut spellings = match value.as_float(bits).filter(|_| is_float) {
        Some(_) => vec![constant(value, bits, true)],
        None if value.width == 1 || is_float => vec![bits.to_string()],
        None if value.width > WIDEST_SPELT => vec![constant(value, bits, false)],
        None => vec![value.as_signed(bits).to_string(), bits.to_string()],
    };
    spellings.extend((*bits > BigUint::from(9u8) || is_float).then(|| format!("{bits:#x}")));
    spellings.dedup();
    Some(spellings.join(" = "))
}

fn provenance(at: &Located, operand: Operand, out: &mut Markdown) {
    let values = at.values();
    // The heading already links to a virtual register's one definition.
    let headed = operand.virtual_register().and_then(|register| at.function.only_definition(register));
    match values.origin(operand) {
        Some(origin) if origin == operand || Some(origin) == headed => {
            if let Some(formula) = formula::applied(origin) {
                out.text("From ").code(formula).text(". ");
            }
        }
        Some(origin) if origin.instruction().standard() == Some(Standard::COPY) => {}
        Some(origin) => {
            let instruction = origin.instruction();
            out.text("From ").code(format!("{} = {}", origin.name(), instruction.name())).text(", ");
            out.line_link(at.line(instruction.span().start)).text(". ");
        }
        None => writers(at, operand, out),
    }
    for branch in values.narrowing_branches(operand) {
        out.text("Narrowed by the branch on ")
            .line_link(at.line(at.function.instruction(branch).span().start))
            .text(". ");
    }
    if operand.register().is_some_and(|register| values::is_per_thread(operand.function, register)) {
        out.text("Holds for the wave's active lanes, where ").code("$exec").text(" is set.");
    }
}

/// Links to the instructions that a read is put together from, by parts or along several paths.
fn writers(at: &Located, read: Operand, out: &mut Markdown) {
    let sources = at.function.reaching().origins(read.id).into_iter();
    let mut lines: Vec<_> = sources
        .filter_map(|source| match source {
            Source::Definition(def) => Some(at.line(at.function.operand(def).span().start)),
            _ => None,
        })
        .collect();
    lines.dedup();
    for (position, &line) in lines.iter().take(MOST_LINKS).enumerate() {
        out.text(if position == 0 { "Written on " } else { ", " }).line_link(line);
    }
    if lines.len() > MOST_LINKS {
        out.text(format!(" and {} more", lines.len() - MOST_LINKS));
    }
    if !lines.is_empty() {
        out.text(". ");
    }
}

fn decision(at: &Located, instruction: Instruction, out: &mut Markdown) {
    let Some(Decision { truth, reason }) = at.values().decision(instruction) else { return };
    let verdict = verdict(instruction, truth);
    out.strong(verdict[..1].to_uppercase() + &verdict[1..]);
    match reason {
        Reason::Same => out.text(": both sides are the same value."),
        Reason::Repeated => out.text(": a branch on the way here compared the same two values."),
        Reason::Related => out.text(": the two sides are made from the same value in a way that settles it."),
        Reason::Operands => out.text("."),
        Reason::Sides { comparison, left, right } => {
            let differing = (&left.ones ^ &right.ones | &left.unknown | &right.unknown)
                ^ (&left.unknown | &right.unknown);
            let are_listed = left.constants.is_some() && right.constants.is_some();
            match differing.trailing_zeros() {
                Some(bit) if comparison.is_equality() && !are_listed => {
                    let [left, right] = [left, right].map(|side| u8::from(side.ones.bit(bit)));
                    out.text(format!(": bit {bit} is {left} on the left and {right} on the right."))
                }
                _ => {
                    let signed = comparison.signed
                        || comparison.outcomes == Outcomes::EQUAL
                            && left.signed.0 < left.unsigned.0.clone().into();
                    out.text(format!(
                        ": the left side is {}, the right {}.",
                        side(&left, signed),
                        side(&right, signed)
                    ))
                }
            }
        }
    };
}

/// A side of a comparison, in the comparison's own signedness.
fn side(value: &Value, signed: bool) -> String {
    let spelt = |bits: &BigUint| number(&if signed { value.as_signed(bits) } else { bits.clone().into() });
    match &value.constants {
        Some(constants) if constants.len() <= 4 => either(constants.iter().map(spelt).collect()),
        _ if signed => {
            let [min, max] = [&value.signed.0, &value.signed.1].map(number);
            format!(
                "{min} to {max}{}",
                if value.is_nonzero() && value.signed.0.sign() != value.signed.1.sign() {
                    " but not 0"
                } else {
                    ""
                }
            )
        }
        _ => format!("{} to {}", spelt(&value.unsigned.0), spelt(&value.unsigned.1)),
    }
}

/// Says which bits or elements matter, if some do and some do not. The lane table covers whole subregisters.
fn demand(values: &Values, operand: Operand, value: &Value, out: &mut Markdown) {
    let is_tuple = operand.ty().is_none() && value.width > 64;
    let Some(demanded) = values.demanded(operand).filter(|it| !is_tuple && *it != BigUint::ZERO) else {
        return;
    };
    let (width, count) = (u64::from(value.width), operand.ty().map_or(1, |ty| ty.element_count().into()));
    let is_used = |element: u64, bit: u64| demanded.bit(element * width + bit);
    if let Some(elements) = runs(count, |element| (0..width).any(|bit| is_used(element, bit)), false) {
        out.text(format!("Its users need only {elements}. "));
    }
    if let Some(bits) = runs(width, |bit| (0..count).any(|element| is_used(element, bit)), true) {
        out.text(format!("Its users need only {bits}."));
    }
}

/// The numbers below `count` that pass, as in "elements 0, 2–3" or "bits 15:8, 0"; `None` if all do.
fn runs(count: u64, passes: impl Fn(u64) -> bool, as_bits: bool) -> Option<String> {
    let passing: Vec<_> = (0..count).filter(|&number| passes(number)).collect();
    let runs = passing.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] if as_bits => format!("{last}:{first}"),
        [first, .., last] => format!("{first}–{last}"),
        _ => run[0].to_string(),
    });
    let runs: Vec<_> = if as_bits { runs.rev().collect() } else { runs.collect() };
    let noun = if as_bits { "bit" } else { "element" };
    (passing.len() as u64 != count).then(|| match passing.len() {
        1 => format!("{noun} {}", runs[0]),
        some if runs.len() > MOST_RUNS => format!("{some} of the {count} {noun}s"),
        _ => format!("{noun}s {}", runs.join(", ")),
    })
}

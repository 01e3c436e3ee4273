//! Inlay hints: names before operands, meanings after them, and facts and rewrites at the end of a line.

use mir_analysis::values;
use mir_machine::{Instruction, Operand};
use mir_syntax::Span;
use mir_syntax::body::OperandKind;
use mir_syntax::lines::line_end;

use crate::tokens::touched;
use crate::{Located, Snapshot, facts, immediates, signature};

/// With fewer operands than this, each is plain from the opcode.
const FEWEST_NAMED: usize = 4;
/// From here on a number is easier to read in hexadecimal.
const LARGE: u64 = 1 << 16;

#[derive(Debug, PartialEq)]
pub struct InlayHint {
    pub offset: u32,
    pub kind: InlayKind,
    pub label: String,
    pub tooltip: Option<String>,
}

/// In the order in which they stand at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InlayKind {
    /// The only kind that belongs to what follows it.
    OperandName,
    Immediate,
    Fact,
    Rewrite,
}

impl Snapshot {
    /// Those of the instructions and labels that `span` touches, in the order of the text.
    pub fn inlay_hints(&self, span: Span) -> Vec<InlayHint> {
        let mut hints = Vec::new();
        for at in self.functions_in(span) {
            self.poll();
            let first = hints.len();
            let within = span.relative_to(at.start);
            function_hints(&at, within, &mut hints);
            hints[first..].iter_mut().for_each(|hint| hint.offset += at.start);
        }
        hints.sort_by_key(|hint| (hint.offset, hint.kind));
        hints
    }
}

impl InlayHint {
    fn new(offset: u32, kind: InlayKind, label: String) -> InlayHint {
        InlayHint { offset, kind, label, tooltip: None }
    }
}

fn function_hints(at: &Located, span: Span, hints: &mut Vec<InlayHint>) {
    let (function, wanted) = (&at.function, &at.snapshot.settings().inlay_hints);
    let instructions = touched(&function.body.instructions.raw, span, |instruction| instruction.span);
    let blocks = touched(&function.body.blocks.raw, span, |block| block.label);
    if instructions.is_empty() && blocks.is_empty() {
        return;
    }
    for instruction in instructions.map(|id| function.instruction(id.into())) {
        if wanted.operand_names {
            hints.extend(operand_names(instruction));
        }
        if wanted.immediates {
            hints.extend(instruction.explicit_operands().filter_map(|operand| {
                Some(InlayHint::new(
                    operand.span().end,
                    InlayKind::Immediate,
                    format!("= {}", immediate(operand)?),
                ))
            }));
        }
        if let Some(label) = wanted.facts.then(|| fact(at, instruction)).flatten() {
            hints.push(InlayHint::new(
                end_of_line(at, instruction.span()),
                InlayKind::Fact,
                format!("; {label}"),
            ));
        }
    }
    // An error can hide an edge.
    if wanted.facts && at.is_valid() {
        let idle = blocks.map(|id| function.block(id.into())).filter(|block| !at.values().may_run(block.id));
        let ends = idle.map(|block| end_of_line(at, block.syntax().label));
        hints.extend(ends.map(|end| InlayHint::new(end, InlayKind::Fact, "; never runs".into())));
    }
    if wanted.rewrites {
        marks(at, span, hints);
    }
}

fn operand_names(instruction: Instruction) -> impl Iterator<Item = InlayHint> {
    let named = instruction.explicit_operands().filter_map(|operand| Some((operand, operand_name(operand)?)));
    // A lone 0 is an option that is off, such as the shift of an addition.
    let says_enough = named.clone().nth(1).is_some() || named.clone().any(|(it, _)| it.text() != "0");
    (named.filter(move |_| says_enough)).map(|(operand, name)| {
        InlayHint::new(operand.span().start, InlayKind::OperandName, format!("{name}:"))
    })
}

fn operand_name(operand: Operand) -> Option<&'static str> {
    let instruction = operand.instruction();
    let is_mute = matches!(operand.kind(), OperandKind::Immediate(_)) || operand.text() == "$noreg";
    let desc = instruction.desc().filter(|desc| is_mute && desc.operand_count() >= FEWEST_NAMED)?;
    let name = signature::operand_name(operand.function, desc, operand.position())?;
    let says_little = name.len() == 1 || name.trim_end_matches(char::is_numeric).ends_with("imm");
    (!says_little).then_some(name)
}

fn immediate(operand: Operand) -> Option<String> {
    let OperandKind::Immediate(written) = *operand.kind() else { return None };
    if operand.function.text[operand.span().end as usize..].trim_start_matches([' ', '\t']).starts_with("/*")
    {
        return None;
    }
    let decoded = || {
        let value = values::decode(operand)?;
        Some(format!("{:#x}", value.as_constant()?))
    };
    let hexadecimal = || {
        let is_large = written.unsigned_abs() >= LARGE && !operand.text().contains('x');
        is_large.then(|| match i32::try_from(written) {
            Ok(word) if operand.instruction().defs().next().and_then(Operand::size) == Some(32) => {
                format!("{word:#x}")
            }
            _ => format!("{}{:#x}", if written < 0 { "-" } else { "" }, written.unsigned_abs()),
        })
    };
    immediates::meaning(operand).or_else(decoded).or_else(hexadecimal)
}

fn fact(at: &Located, instruction: Instruction) -> Option<String> {
    let values = at.values();
    values.may_run(instruction.block().id).then_some(())?;
    Some(facts::notes(at, values, instruction).join("; ")).filter(|notes| !notes.is_empty())
}

/// One mark a line, however many rewrites it has.
fn marks(at: &Located, span: Span, hints: &mut Vec<InlayHint>) {
    let mut found = Vec::new();
    let proposals: Vec<_> = at.proposals(span).collect();
    for (pass, outcome) in &proposals {
        let inside = outcome.offered().filter(|rewrite| span.touches(rewrite.place.start));
        found.extend(inside.map(|rewrite| (end_of_line(at, rewrite.place), pass, rewrite)));
    }
    found.sort_by_key(|&(end, ..)| end);
    for line in found.chunk_by(|first, second| first.0 == second.0) {
        let (end, pass, rewrite) = line[0];
        let more = if line.len() > 1 { format!(", and {} more", line.len() - 1) } else { String::new() };
        hints.push(InlayHint {
            tooltip: Some(format!("{}: {}", pass.name, rewrite.reason).replace('`', "")),
            ..InlayHint::new(end, InlayKind::Rewrite, format!("⇒ {}{more}", rewrite.title.replace('`', "")))
        });
    }
}

fn end_of_line(at: &Located, span: Span) -> u32 {
    line_end(&at.function.text, span.start as usize) as u32
}

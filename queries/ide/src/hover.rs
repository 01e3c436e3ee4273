//! A hover is the sections that have something to say, in the order of `SECTIONS`.

mod block;
mod field;
mod lanes;
mod opcode;
mod operand;
mod proposals;
mod register;
mod target;
mod values;

use mir_syntax::Span;

use crate::{Located, Markdown, Origin, Snapshot, dump};

/// Writes what it knows of the cursor's place, given as an offset in the function. If that is anything,
/// it returns the span, in the function, that it is about.
type Section = fn(&Located, u32, &mut Markdown) -> Option<Span>;

/// Most useful first. Sections in one group run on without a rule between them.
const SECTIONS: &[&[Section]] = &[
    &[
        register::heading,
        lanes::table,
        target::physical_register,
        values::register,
        operand::meaning,
        values::immediate,
    ],
    &[proposals::proposals, proposals::hexagon_cell],
    &[target::aliases],
    &[
        opcode::describe,
        values::formula,
        target::other_name,
        block::describe,
        field::describe,
        operand::inline_assembly,
    ],
    &[operand::definition, operand::memory],
    &[dump::history_section],
];

#[derive(Debug, PartialEq)]
pub struct Hover {
    pub span: Span,
    pub content: Markdown,
}

impl Snapshot {
    pub fn hover(&self, offset: u32) -> Option<Hover> {
        let function = self.function_at(offset)?;
        let (mut span, mut content) = (None, Markdown::default());
        for group in SECTIONS {
            let mut text = Markdown::default();
            for section in *group {
                span = span.or(section(&function, offset - function.start, text.paragraph()));
            }
            content.section(text);
        }
        let span = span?.shifted(function.start);
        if self.summary().targets[0].origin == Origin::Inferred {
            let backend = function.function.subtarget.name();
            content.paragraph().text(format!("The target, {backend}, is inferred from the opcodes."));
        }
        Some(Hover { span, content })
    }
}

/// A paragraph such as "Predecessors: `%bb.0`, `%bb.2`", unless there is nothing to list.
fn list(out: &mut Markdown, title: &str, names: impl Iterator<Item = String>) {
    list_up_to(12, out, title, names);
}

fn list_up_to(most: usize, out: &mut Markdown, title: &str, mut names: impl Iterator<Item = String>) {
    for (position, name) in names.by_ref().take(most).enumerate() {
        if position == 0 { out.paragraph().text(format!("{title}: ")) } else { out.text(", ") }.code(name);
    }
    if let more @ 1.. = names.count() {
        out.text(format!(" and {more} more"));
    }
}

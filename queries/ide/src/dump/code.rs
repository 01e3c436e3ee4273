//! A section as lines of text, to be compared with others.

use mir_syntax::Span;
use mir_syntax::body::{OperandKind, RegisterFlags};
use mir_syntax::dump::Listing;
use mir_syntax::lines::line_start;
use rustc_hash::FxHashMap;

use super::{Dump, Event, EventKind};

/// The instructions of one section. Spans count from the start of the file.
pub(super) struct Code {
    section: usize,
    /// The section's first line.
    banner: Span,
    /// As it is in the file, and with all but the function blanked.
    raw: String,
    masked: String,
    pub instructions: Vec<Line>,
    /// By block number.
    pub labels: FxHashMap<u32, Span>,
}

pub(super) struct Line {
    pub span: Span,
    pub block: Option<u32>,
    pub operands: Vec<Span>,
    pub opcode: Span,
    /// The names of the registers that it defines.
    pub defs: Vec<Span>,
}

impl Code {
    pub fn new(dump: &Dump, section: usize) -> Code {
        let start = dump.sections[section].span.start;
        let raw = dump.text(section);
        let Listing { text, body, .. } = Listing::parse(&raw, &mut Vec::new());
        let instructions = body.instructions.iter().map(|instruction| {
            let operands = body.operands[instruction.operands.range()].iter();
            let defs = operands.clone().filter_map(|operand| match operand.kind {
                OperandKind::Register(it) if it.flags.contains(RegisterFlags::DEF) => {
                    Some(it.name.shifted(start))
                }
                _ => None,
            });
            Line {
                span: instruction.span.shifted(start),
                block: body.blocks[instruction.block].number,
                operands: operands.map(|operand| operand.span.shifted(start)).collect(),
                opcode: instruction.opcode.shifted(start),
                defs: defs.collect(),
            }
        });
        let banner = dump.lines.line_span(dump.lines.line(start));
        let labels = body
            .blocks
            .iter()
            .filter_map(|block| Some((block.number?, block.label.shifted(start))))
            .collect();
        Code {
            section,
            labels,
            banner: Span { start, ..banner },
            instructions: instructions.collect(),
            raw,
            masked: text,
        }
    }

    pub fn text(&self, span: Span) -> &str {
        &self.masked[(span.start - self.banner.start) as usize..][..span.len()]
    }

    /// `16B`, or empty.
    pub fn slot(&self, line: &Line) -> &str {
        let start = (line.span.start - self.banner.start) as usize;
        self.raw[line_start(&self.raw, start)..start].trim()
    }

    pub fn event(&self, kind: EventKind, positions: &[usize]) -> Event {
        let spans = positions.iter().map(|&position| self.instructions[position].span);
        let code = spans.clone().map(|span| self.text(span).to_owned()).collect();
        Event { kind, section: self.section, span: spans.min().unwrap_or(self.banner), code }
    }

    pub fn first_def(&self, line: &Line) -> Option<&str> {
        line.defs.first().map(|&def| self.text(def))
    }
}

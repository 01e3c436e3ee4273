//! The passes that made, changed and removed an instruction or a virtual register.

use mir_syntax::Span;
use mir_syntax::body::{OperandKind, RegisterFlags};
use mir_syntax::dump::Listing;
use mir_syntax::lines::line_start;
use rustc_hash::FxHashMap;

use super::Dump;
use super::pairing::Pairing;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Event {
    pub kind: EventKind,
    pub section: usize,
    /// In the file: the instruction as the pass left it, or the section's banner if it is gone.
    pub span: Span,
    /// The instruction, or a register's definitions; empty if it is gone.
    pub code: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// It is in the function's first section.
    Present,
    Made,
    Changed,
    /// To another block.
    Moved,
    Removed,
}

impl EventKind {
    pub fn word(self) -> &'static str {
        ["present", "made", "changed", "moved", "removed"][self as usize]
    }
}

impl Dump {
    /// Of the instruction on the line that holds `offset`; none if there is none. `poll` may unwind.
    pub fn instruction_history(&self, offset: u32, poll: &dyn Fn()) -> Option<Vec<Event>> {
        let here = self.section_at(offset).filter(|&section| self.sections[section].is_whole)?;
        let line = self.lines.line_span(self.lines.line(offset));
        let start = Code::new(self, here).instructions.iter().position(|it| line.touches(it.span.start))?;
        let changes: Vec<_> = self.changes_of(&self.sections[here].function).collect();
        let (earlier, later) = changes.split_at(changes.partition_point(|&section| section <= here));

        let mut events = Vec::new();
        let mut position = start;
        for &section in earlier.iter().rev() {
            poll();
            let new = Code::new(self, section);
            let Some(old) = self.sections[section].previous.map(|previous| Code::new(self, previous)) else {
                events.push(new.event(EventKind::Present, &[position]));
                break;
            };
            let pairing = Pairing::new(&old, &new);
            let Some(partner) = pairing.partners.iter().position(|&it| it == Some(position)) else {
                events.push(new.event(EventKind::Made, &[position]));
                break;
            };
            events.extend(pairing.change(partner).map(|kind| new.event(kind, &[position])));
            position = partner;
        }
        events.reverse();
        position = start;
        for &section in later {
            poll();
            let (old, new) = (Code::new(self, self.sections[section].previous?), Code::new(self, section));
            let pairing = Pairing::new(&old, &new);
            let Some(partner) = pairing.partners[position] else {
                events.push(new.event(EventKind::Removed, &[]));
                break;
            };
            events.extend(pairing.change(position).map(|kind| new.event(kind, &[partner])));
            position = partner;
        }
        Some(events)
    }

    /// Of the definitions of a virtual register such as `%7`.
    pub fn register_history(&self, function: &str, register: &str, poll: &dyn Fn()) -> Vec<Event> {
        let mut events: Vec<Event> = Vec::new();
        for section in self.changes_of(function) {
            poll();
            let code = Code::new(self, section);
            let defines = |&position: &usize| {
                code.instructions[position].defs.iter().any(|def| code.text(*def) == register)
            };
            let definitions: Vec<_> = (0..code.instructions.len()).filter(defines).collect();
            let before = events.last().map_or(&[][..], |event| &event.code);
            let kind = match (before, &definitions[..]) {
                ([], _) if self.sections[section].previous.is_none() => EventKind::Present,
                ([], _) => EventKind::Made,
                (_, []) => EventKind::Removed,
                _ => EventKind::Changed,
            };
            let event = code.event(kind, &definitions);
            if event.code != before {
                events.push(event);
            }
        }
        events
    }

    /// The whole sections of a function that differ from the one before.
    pub(super) fn changes_of(&self, function: &str) -> impl Iterator<Item = usize> {
        let sections = self.sections.iter().enumerate();
        sections
            .filter(move |(_, it)| it.is_whole && it.is_changed && *it.function == *function)
            .map(|(at, _)| at)
    }
}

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
    defs: Vec<Span>,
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

    fn event(&self, kind: EventKind, positions: &[usize]) -> Event {
        let spans = positions.iter().map(|&position| self.instructions[position].span);
        let code = spans.clone().map(|span| self.text(span).to_owned()).collect();
        Event { kind, section: self.section, span: spans.min().unwrap_or(self.banner), code }
    }

    pub fn first_def(&self, line: &Line) -> Option<&str> {
        line.defs.first().map(|&def| self.text(def))
    }
}

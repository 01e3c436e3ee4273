//! The passes that made, changed and removed an instruction or a virtual register.

use mir_syntax::Span;

use super::Dump;
use super::code::Code;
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

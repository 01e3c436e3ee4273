//! What an editor shows of a dump beyond what it shows of any function.

use mir_syntax::Span;
use mir_syntax::dump::code_lines;
use rustc_hash::FxHashMap;

use super::{Dump, Event, EventKind, LARGEST_SWEEP};
use crate::{Fold, Item, ItemKind, Located, Markdown, Snapshot};

const MOST_EVENTS_IN_A_HOVER: usize = 12;

impl Snapshot {
    /// The history of the virtual register at `offset`, or else of the instruction on its line.
    pub fn history(&self, offset: u32) -> Option<Vec<Event>> {
        let (dump, at) = (self.text().dump()?, self.function_at(offset)?);
        match register_at(&at, offset - at.start) {
            Some(name) => {
                Some(dump.register_history(&at.function.name, &at.function.text[name], &|| self.poll()))
            }
            None => dump.instruction_history(offset, &|| self.poll()),
        }
    }
}

/// The hover's section on the history of a virtual register or an opcode's instruction.
pub(crate) fn history_section(at: &Located, offset: u32, text: &mut Markdown) -> Option<Span> {
    let dump = at.snapshot.text().dump()?;
    let opcode = at.function.instruction_at(offset)?.syntax().opcode;
    let subject = register_at(at, offset).or(opcode.touches(offset).then_some(opcode))?;
    let size: usize =
        dump.changes_of(&at.function.name).map(|section| dump.sections[section].span.len()).sum();
    if size > LARGEST_SWEEP {
        text.text("Go to Implementations lists the passes that changed this.");
        return Some(subject);
    }
    let events = at.snapshot.history(at.start + offset)?;
    text.strong("History");
    let hidden = events.len().saturating_sub(MOST_EVENTS_IN_A_HOVER);
    for (position, event) in events.iter().enumerate() {
        // The first and the last say the most.
        if position == 1 && hidden > 0 {
            text.line_break().text(format!("… {hidden} more"));
        } else if position == 0 || position > hidden {
            text.line_break()
                .message(&dump.describe(event))
                .text(", ")
                .line_link(dump.lines.line(event.span.start));
        }
    }
    Some(subject)
}

impl Dump {
    /// Each function with its sections.
    pub(crate) fn items(&self) -> Vec<Item> {
        let mut functions: Vec<Item> = Vec::new();
        let mut positions = FxHashMap::default();
        for section in &self.sections {
            let span = Span { end: section.span.end - 1, ..section.span };
            let position = *positions.entry(&section.function).or_insert(functions.len());
            if position == functions.len() {
                let name =
                    Some(&*section.function).filter(|name| !name.trim().is_empty()).unwrap_or("(unnamed)");
                functions.push(Item::leaf(
                    name.into(),
                    String::new(),
                    ItemKind::Function,
                    span,
                    section.name,
                ));
            }
            let (kind, detail) = match (section.is_whole, section.is_changed) {
                (false, _) => (ItemKind::NoChange, "cut off"),
                (true, false) => (ItemKind::NoChange, "unchanged"),
                (true, true) => (ItemKind::Change, ""),
            };
            let pass =
                Some(section.banner.pass()).filter(|pass| !pass.trim().is_empty()).unwrap_or("(no pass)");
            let name = if section.banner.is_before { format!("before {pass}") } else { pass.into() };
            let function = &mut functions[position];
            function.children.push(Item::leaf(name, detail.into(), kind, span, Span::at(span.start)));
            function.span = function.span.cover(span);
        }
        functions
    }

    /// Each section and the output between sections; in a small dump, blocks too.
    pub(crate) fn folds(&self) -> Vec<Fold> {
        let mut folds = Vec::new();
        let mut previous_end = 0;
        for (position, section) in self.sections.iter().enumerate() {
            // A gap starts with the blank line after a section.
            let [after, before] = [previous_end, section.span.start].map(|offset| self.lines.line(offset));
            if after + 2 < before {
                let span = self
                    .lines
                    .line_span(after + u32::from(position > 0))
                    .cover(self.lines.line_span(before - 1));
                folds.push(Fold { span, is_comment: true });
            }
            folds.push(Fold { span: Span { end: section.span.end - 1, ..section.span }, is_comment: false });
            if self.lines.span().len() <= LARGEST_SWEEP {
                let text: &str = &self.text(position);
                let lines: Vec<_> = code_lines(text).collect();
                let blocks = lines.chunk_by(|_, &next| !text[next].starts_with(['b', '#']));
                let blocks = blocks.filter(|block| block.len() > 1 && text[block[0]].starts_with("bb."));
                let spans =
                    blocks.map(|block| block[0].cover(block[block.len() - 1]).shifted(section.span.start));
                folds.extend(spans.map(|span| Fold { span, is_comment: false }));
            }
            previous_end = section.span.end;
        }
        folds
    }

    /// "changed by `greedy`"
    pub fn describe(&self, event: &Event) -> String {
        let banner = &self.sections[event.section].banner;
        match event.kind {
            EventKind::Present if banner.title.is_empty() => "present in the first section".into(),
            EventKind::Present => {
                format!("present {} `{}`", if banner.is_before { "before" } else { "after" }, banner.pass())
            }
            kind => format!("{} by {}", kind.word(), self.cause(event.section, "`")),
        }
    }
}

fn register_at(at: &Located, offset: u32) -> Option<Span> {
    let operand = at.function.operand_at(offset)?;
    operand.virtual_register().map(|_| operand.name_span())
}

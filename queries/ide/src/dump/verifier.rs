//! Puts each of the verifier's complaints on the instruction that it means.

use mir_syntax::dump::Complaint;
use mir_syntax::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::Dump;
use super::code::Code;
use crate::codes::BAD_MACHINE_CODE;

impl Dump {
    /// Each with the section that it is in or about.
    pub(super) fn complaints(&self) -> Vec<(Diagnostic, Option<usize>)> {
        let mut found = Vec::new();
        // The verifier prints the function once, and then all that is wrong with it.
        let section_of =
            |it: &Complaint| self.sections.partition_point(|section| section.span.start < it.span.start);
        for group in
            self.complaints.chunk_by(|a, b| section_of(a) == section_of(b) && a.function == b.function)
        {
            let section = section_of(&group[0]).checked_sub(1);
            let section = section
                .filter(|&at| self.sections[at].is_whole && *self.sections[at].function == group[0].function);
            let code = section.map(|section| Code::new(self, section));
            let places = code.as_ref().map(Places::new);
            let mut repeats: FxHashMap<_, (usize, usize)> = FxHashMap::default();
            let key = |it: &'_ Complaint| (it.message.clone(), it.block, it.instruction.clone(), it.operand);
            group.iter().for_each(|complaint| repeats.entry(key(complaint)).or_default().1 += 1);
            for complaint in group {
                let (seen, total) = repeats.entry(key(complaint)).or_default();
                let spans = match (&places, section) {
                    (Some(places), _) if complaint.instruction.is_some() => {
                        places.find(complaint, *seen, *total)
                    }
                    (_, Some(section)) => vec![self.label(section, complaint, places.as_ref())],
                    _ => Vec::new(),
                };
                *seen += 1;
                found.push((diagnostic(complaint, &spans), section));
            }
        }
        found
    }

    /// The label of the complaint's block, or else the function's name.
    fn label(&self, section: usize, complaint: &Complaint, places: Option<&Places>) -> Span {
        let label = places.zip(complaint.block).and_then(|(places, block)| places.code.labels.get(&block));
        label.copied().unwrap_or(self.sections[section].name)
    }
}

/// A section's instructions by block and by what the verifier prints of them.
struct Places<'a> {
    code: &'a Code,
    by_text: FxHashMap<(Option<u32>, &'a str), Vec<usize>>,
}

impl Places<'_> {
    fn new(code: &Code) -> Places<'_> {
        let mut by_text: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (position, line) in code.instructions.iter().enumerate() {
            by_text.entry((line.block, essence(code.text(line.span)))).or_default().push(position);
        }
        Places { code, by_text }
    }

    /// The places that the complaint may mean. It is the `seen`th of `total` that read the same.
    fn find(&self, complaint: &Complaint, seen: usize, total: usize) -> Vec<Span> {
        const MOST_PLACES: usize = 10;
        let printed = complaint.instruction.as_deref().unwrap_or_default();
        let (slot, printed) = printed.split_once('\t').unwrap_or(("", printed));
        let Some(alike) = self.by_text.get(&(complaint.block, essence(printed))) else { return Vec::new() };
        let alike = if alike.len() == total { &alike[seen..=seen] } else { alike };
        let lines = alike.iter().map(|&position| &self.code.instructions[position]);
        let lines = lines.filter(|line| slot.is_empty() || self.code.slot(line) == slot).take(MOST_PLACES);
        lines
            .map(|line| {
                *complaint.operand.and_then(|operand| line.operands.get(operand)).unwrap_or(&line.span)
            })
            .collect()
    }
}

/// An instruction up to its metadata and IR values, which the verifier may number or spell differently.
fn essence(instruction: &str) -> &str {
    let ends =
        ["debug-location", "::", "!", "<0x", ";"].into_iter().filter_map(|mark| instruction.find(mark));
    instruction[..ends.min().unwrap_or(instruction.len())].trim_matches([' ', ','])
}

fn diagnostic(complaint: &Complaint, places: &[Span]) -> Diagnostic {
    let message =
        std::iter::once(&complaint.message).chain(&complaint.details).cloned().collect::<Vec<_>>().join("; ");
    let [first, others @ ..] = places else {
        return Diagnostic::new(&BAD_MACHINE_CODE, complaint.span, message);
    };
    let found =
        Diagnostic::new(&BAD_MACHINE_CODE, *first, message).related(complaint.span, "the verifier's entry");
    others
        .iter()
        .fold(found, |found, &other| found.related(other, "or it means this one, which reads the same"))
}

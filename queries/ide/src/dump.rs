//! A pass dump: an index of its sections, each of which is read only when a question is about it.

mod code;
mod editor;
mod extract;
mod history;
mod pairing;
mod verifier;

use std::ops::Range;
use std::sync::Arc;

use mir_machine::Function;
use mir_syntax::dump::{self, Banner, Complaint};
pub use mir_syntax::dump::{Section, is_dump};
use mir_syntax::ir::Module;
use mir_syntax::{Diagnostic, Span};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub(crate) use self::editor::history_section;
pub use self::extract::Extract;
pub use self::history::{Event, EventKind};
use crate::analysis::contain;
use crate::{Analysis, Finding, Lines, Settings, Summary, codes};

/// The most bytes of a dump that one question from an editor has read.
pub(crate) const LARGEST_SWEEP: usize = 2 << 20;
/// Even at `-O0` a pipeline has more passes over machine code.
const MOST_CHOSEN_PASSES: usize = 16;

/// Sections are known by their position among those of machine code.
pub struct Dump {
    pub lines: Lines,
    pub sections: Vec<Section>,
    modules: Vec<Span>,
    complaints: Vec<Complaint>,
    /// Whether it has too many passes to be of a chosen few, as from `-print-after=`.
    has_every_pass: bool,
}

impl Dump {
    pub fn new(text: &str) -> Dump {
        let index = || (dump::sections(text), dump::modules(text), dump::complaints(text));
        let (lines, (sections, modules, complaints)) = rayon::join(|| Lines::new(text), index);
        let passes: FxHashSet<_> = sections.iter().map(|section| &section.banner.title).collect();
        let has_every_pass = passes.len() > MOST_CHOSEN_PASSES;
        Dump { lines, sections, modules, complaints, has_every_pass }
    }

    /// The position of the section that users know by `number`, which counts from 1; with none, of all.
    pub fn numbered(&self, number: Option<usize>) -> Result<Range<usize>, String> {
        let total = self.sections.len();
        match number {
            None => Ok(0..total),
            Some(number) if (1..=total).contains(&number) => Ok(number - 1..number),
            Some(number) => Err(format!("there is no section {number}; the dump's last is {total}")),
        }
    }

    pub fn section_at(&self, offset: u32) -> Option<usize> {
        self.sections_in(Span::at(offset)).next()
    }

    pub(crate) fn sections_in(&self, span: Span) -> Range<usize> {
        let first = self.sections.partition_point(|section| section.span.end <= span.start);
        first..self.sections.partition_point(|section| section.span.start <= span.end).max(first)
    }

    /// The function as a section shows it, without slot indexes, diff marks and colours.
    pub fn code(&self, section: usize) -> String {
        let text = self.text(section);
        let line = |span: Span| {
            let gap = if text[span.range()].starts_with("bb.") { "\n" } else { "" };
            format!("{gap}{}\n", dump::without_colours(&text[span.range()]))
        };
        dump::code_lines(&text).map(line).collect()
    }

    /// "after Greedy Register Allocator (greedy)"
    pub fn heading(&self, section: usize) -> String {
        let Banner { is_before, title, id, .. } = &self.sections[section].banner;
        let id = id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
        match (title.is_empty(), is_before) {
            (true, _) => "no pass named".into(),
            (false, true) => format!("before {title}{id}"),
            (false, false) => format!("after {title}{id}"),
        }
    }

    /// The pass that made what is new in a section, as far as the dump tells, with its name between `quote`s.
    pub fn cause(&self, section: usize, quote: &str) -> String {
        let Section { banner, previous, .. } = &self.sections[section];
        let begun = previous.map(|previous| &self.sections[previous].banner).filter(|it| it.is_before);
        let name = |banner: &Banner| format!("{quote}{}{quote}", banner.pass());
        let is_exact = self.has_every_pass || banner.is_of_change;
        match begun {
            _ if banner.title.is_empty() => "an unnamed pass".into(),
            Some(begun) if banner.is_before && is_exact => name(begun),
            Some(begun) if banner.is_before => format!("{} or a later pass", name(begun)),
            None if banner.is_before => format!("a pass before {}", name(banner)),
            Some(begun) if begun.title == banner.title => name(banner),
            _ if is_exact => name(banner),
            _ => format!("{} or an earlier pass", name(banner)),
        }
    }

    /// Works on every whole section, on all cores. The results are in the order of the text.
    pub(crate) fn map<T: Send>(
        &self,
        settings: &Settings,
        work: impl Fn(usize, &Analysis) -> T + Sync,
    ) -> Vec<Result<T, String>> {
        let work = |section, summary: &Summary| contain(|| work(section, &self.analyse(section, summary)));
        self.each_whole(0..self.sections.len(), settings, work)
    }

    pub(crate) fn each_whole<T: Send>(
        &self,
        sections: Range<usize>,
        settings: &Settings,
        work: impl Fn(usize, &Summary) -> T + Sync,
    ) -> Vec<T> {
        let whole: Vec<_> = sections.filter(|&section| self.sections[section].is_whole).collect();
        let of_module = |sections: &[usize]| {
            let summary = self.summary(self.module_of(sections[0]), settings);
            sections.par_iter().map(|&section| work(section, &summary)).collect::<Vec<_>>()
        };
        whole.chunk_by(|&a, &b| self.module_of(a) == self.module_of(b)).flat_map(of_module).collect()
    }

    /// What the verifier said, and the sections that are cut off. This analyses nothing.
    pub(crate) fn findings(&self, settings: &Settings) -> Vec<Finding> {
        let cut =
            self.sections.iter().enumerate().filter(|(_, section)| !section.is_whole).map(|(at, section)| {
                let message =
                    format!("this print of `{}` is cut off, or mixed with another", section.function);
                (Diagnostic::new(&codes::UNREADABLE_DUMP, section.name, message), Some(at))
            });
        self.in_order(self.complaints().into_iter().chain(cut), settings)
    }

    /// As `findings`, and also each line of any section that cannot be read.
    pub(crate) fn all_findings(&self, settings: &Settings) -> Vec<Finding> {
        let unreadable = |section: usize, analysis: &Analysis| {
            let faults = analysis.function.diagnostics.iter().map(|fault| {
                let span = fault.span.shifted(self.sections[section].span.start);
                (Diagnostic::new(&codes::UNREADABLE_DUMP, span, &fault.message), Some(section))
            });
            self.in_order(faults, settings)
        };
        let mut findings = self.findings(settings);
        for outcome in self.map(settings, unreadable) {
            findings.extend(outcome.unwrap_or_else(|cause| vec![Finding::of_failure(&cause)]));
        }
        findings.sort_by_key(|finding| finding.diagnostic.span.start);
        findings
    }

    /// The latest print of the IR module before a section.
    pub(crate) fn module_of(&self, section: usize) -> Option<usize> {
        self.modules.partition_point(|module| module.start < self.sections[section].span.start).checked_sub(1)
    }

    pub(crate) fn summary(&self, module: Option<usize>, settings: &Settings) -> Summary {
        const SAMPLED_SECTIONS: usize = 8;
        const SAMPLED_LINES: u32 = 100;
        let module = module.map(|module| Arc::new(Module::of_dump(&self.lines.slice(self.modules[module]))));
        // Spread over the dump, since the first sections may hold only generic opcodes.
        let samples =
            self.sections.iter().rev().step_by(self.sections.len().div_ceil(SAMPLED_SECTIONS).max(1));
        let sample = |section: &Section| {
            let last =
                self.lines.line(section.span.end).min(self.lines.line(section.span.start) + SAMPLED_LINES);
            self.lines.slice(Span { end: self.lines.line_span(last).end, ..section.span })
        };
        let samples: Vec<_> = samples.map(sample).collect();
        Summary::new(&[], module, samples.iter().map(String::as_str), settings)
    }

    /// The section must be whole: part of a function would give false facts.
    pub(crate) fn analyse(&self, section: usize, summary: &Summary) -> Analysis {
        Analysis::of(Function::of_dump(&self.text(section), &summary.context(&summary.targets[0])))
    }

    fn text(&self, section: usize) -> String {
        self.lines.slice(self.sections[section].span)
    }

    fn in_order(
        &self,
        found: impl Iterator<Item = (Diagnostic, Option<usize>)>,
        settings: &Settings,
    ) -> Vec<Finding> {
        let finding = |(diagnostic, section): (Diagnostic, Option<usize>)| {
            let function = section.map(|section| Arc::from(&*self.sections[section].function));
            Some(Finding {
                severity: settings.severity(diagnostic.code)?,
                diagnostic,
                function,
                expected: false,
            })
        };
        let mut findings: Vec<_> = found.filter_map(finding).collect();
        findings.sort_by_key(|finding| finding.diagnostic.span.start);
        findings
    }
}

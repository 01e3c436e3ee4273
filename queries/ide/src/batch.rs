//! A file that is read once: no database, and all cores across its functions.

use std::ops::Range;
use std::sync::Arc;

use mir_syntax::Diagnostic;
use mir_syntax::ir::Module;
use mir_syntax::run::Llc;
use mir_syntax::stream::{self, DocumentKind};
use rayon::prelude::*;

use crate::analysis::contain;
use crate::dump::{Dump, is_dump};
use crate::llc::options;
use crate::outline::{self, Outline, Part};
use crate::report::Report;
use crate::{Analysis, Finding, Settings, Summary, findings, targets};

pub struct File<'a> {
    pub(crate) text: &'a str,
    settings: &'a Settings,
    documents: Vec<(stream::Document, Outline)>,
    /// The position of the IR module's document, and its faults.
    module: Option<(usize, Vec<Diagnostic>)>,
    /// In place of documents, a pass dump and the sections that are wanted.
    dump: Option<(Dump, Range<usize>)>,
    pub summary: Summary,
}

/// The findings of a file, in the order of the text.
pub fn check(text: &str, settings: &Settings) -> Vec<Finding> {
    let findings = || {
        if is_dump(text) {
            Dump::new(text).all_findings(settings)
        } else {
            File::new(text, settings).findings()
        }
    };
    contain(findings).unwrap_or_else(|cause| vec![Finding::of_failure(&cause)])
}

/// Says what the text is instead, if it is no MIR at all.
pub(crate) fn ensure_mir(text: &str) -> Result<(), String> {
    stream::foreign(text).map_or(Ok(()), |found| Err(found.message))
}

impl<'a> File<'a> {
    pub fn new(text: &'a str, settings: &'a Settings) -> File<'a> {
        let cut: Vec<_> = stream::documents(text).collect();
        let position = outline::module_position(cut.iter().map(|document| document.kind));
        let (parsed, documents): (_, Vec<_>) = rayon::join(
            || position.map(|position| Module::parse(&text[cut[position].span])),
            || cut.par_iter().map(|&it| (it, Outline::new(it.kind, &text[it.span]))).collect(),
        );
        let (module, faults) = parsed.unzip();
        let outlines: Vec<_> = documents.iter().map(|(_, outline)| outline).collect();
        let functions = cut.iter().filter(|it| it.kind == DocumentKind::Function).map(|it| &text[it.span]);
        let summary = Summary::new(&outlines, module.map(Arc::new), functions, settings);
        File { text, settings, documents, module: position.zip(faults), dump: None, summary }
    }

    /// As `new`, but the functions of a pass dump are its whole sections, or the one with this number.
    pub fn or_dump(
        text: &'a str,
        settings: &'a Settings,
        section: Option<usize>,
    ) -> Result<File<'a>, String> {
        if !is_dump(text) {
            ensure_mir(text)?;
            return section.map_or_else(
                || Ok(File::new(text, settings)),
                |_| Err("only a pass dump has sections".into()),
            );
        }
        let dump = Dump::new(text);
        let wanted = dump.numbered(section)?;
        let summary = dump.summary(dump.module_of(wanted.start), settings);
        Ok(File { text, settings, documents: Vec::new(), module: None, dump: Some((dump, wanted)), summary })
    }

    /// In a dump, the number and the heading of the section at `offset`.
    pub(crate) fn section_at(&self, offset: u32) -> Option<(usize, String)> {
        let (dump, _) = self.dump.as_ref()?;
        dump.section_at(offset).map(|section| (section + 1, dump.heading(section)))
    }

    /// The same in words: "section 3, after ...".
    pub(crate) fn section_name(&self, offset: u32) -> Option<String> {
        self.section_at(offset).map(|(number, heading)| format!("section {number}, {heading}"))
    }

    pub fn findings(&self) -> Vec<Finding> {
        let parts = self.parts();
        findings::foreign(&parts, self.settings).unwrap_or_else(|| {
            let reports: Vec<_> =
                parts.par_iter().enumerate().map(|(at, part)| self.report(at, part)).collect();
            findings::assemble(&parts, &reports.iter().collect::<Vec<_>>(), &self.summary, self.settings)
        })
    }

    /// For each target that a RUN line gives llc this very file for, the harmless options that decide how
    /// llc loads it.
    pub fn loading_options(&self) -> Vec<Vec<String>> {
        let runs: Vec<_> = self.documents.iter().flat_map(|(_, outline)| &outline.runs).collect();
        let lines = self.summary.targets.iter().filter_map(|choice| runs[*choice.runs.first()?].llc.as_ref());
        let loading = |llc: &Llc| {
            llc.options.iter().filter(|it| targets::affects_loading(it)).cloned().collect::<Vec<_>>()
        };
        lines.filter(|llc| llc.reads_this_file).map(|llc| options::sift(&loading(llc)).0).collect()
    }

    /// Does `work` on each function, given with its start. The results are in the order of the text.
    pub(crate) fn each_function<T: Send>(&self, work: impl Fn(u32, &Analysis) -> T + Sync) -> Vec<T> {
        if let Some((dump, wanted)) = &self.dump {
            let work = |section: usize, summary: &Summary| {
                work(dump.sections[section].span.start, &dump.analyse(section, summary))
            };
            return dump.each_whole(wanted.clone(), self.settings, work);
        }
        let functions = self.documents.par_iter().filter(|(it, _)| it.kind == DocumentKind::Function);
        functions
            .map(|(it, _)| work(it.span.start, &Analysis::new(self.text[it.span].into(), &self.summary)))
            .collect()
    }

    fn report(&self, position: usize, part: &Part) -> Report {
        if part.outline.kind == DocumentKind::Function {
            let text: Arc<str> = part.text.into();
            let first = || contain(|| Arc::new(Analysis::new(text.clone(), &self.summary)));
            return Report::of_function(&text, &self.summary, first, &|| {});
        }
        let module = self.module.as_ref().filter(|(at, _)| *at == position).map(|(_, faults)| &faults[..]);
        Report::of_text(part.outline.kind, part.text, module)
    }

    fn parts(&self) -> Vec<Part<'_>> {
        let documents = self.documents.iter();
        documents
            .map(|(it, outline)| Part { start: it.span.start, text: &self.text[it.span], outline })
            .collect()
    }
}

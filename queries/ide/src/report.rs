//! The diagnostics of one document, for all targets of its file.

use std::sync::Arc;

use mir_machine::Function;
use mir_syntax::codes::{HASH_COMMENT, SYNTAX, YAML};
use mir_syntax::stream::{self, DocumentKind};
use mir_syntax::{Diagnostic, Span, run};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{check, contain};
use crate::{Analysis, Summary, codes, releases};

/// A bit for each of the summary's targets.
pub(crate) type TargetSet = u64;
pub(crate) const EVERY_TARGET: TargetSet = TargetSet::MAX;

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Report {
    pub diagnostics: Vec<(Diagnostic, TargetSet)>,
    /// The first FileCheck directive of each prefix.
    pub prefixes: Vec<Span>,
}

impl Report {
    /// For a document that is no function. `module` has the reader's findings if this is the IR module.
    pub fn of_text(kind: DocumentKind, text: &str, module: Option<&[Diagnostic]>) -> Report {
        let mut diagnostics = stream::check(kind, text, module.is_some());
        diagnostics.extend_from_slice(module.unwrap_or_default());
        Report {
            diagnostics: diagnostics.into_iter().map(|diagnostic| (diagnostic, EVERY_TARGET)).collect(),
            prefixes: prefixes(text),
        }
    }

    /// `first` gives the function for the first target, which an editor may already have.
    pub fn of_function(
        text: &Arc<str>,
        summary: &Summary,
        first: impl FnOnce() -> Result<Arc<Analysis>, String>,
        poll: &dyn Fn(),
    ) -> Report {
        let checked = first().and_then(|first| {
            contain(|| {
                let mut report = Report::of_text(DocumentKind::Function, text, None);
                report.add(0, first.diagnostics().to_vec());
                for (index, choice) in summary.targets.iter().enumerate().skip(1) {
                    poll();
                    report.add(index, check(&Function::new(text.clone(), &summary.context(choice))));
                }
                releases::name_fitting_release(&mut report.diagnostics, &first.function, summary, poll);
                report.drop_echoes();
                report.diagnostics.extend(
                    first.proposal_diagnostics(summary, poll).into_iter().map(|it| (it, EVERY_TARGET)),
                );
                report
            })
        });
        checked.unwrap_or_else(|cause| Report::of_failure(text, &cause))
    }

    fn of_failure(text: &str, cause: &str) -> Report {
        let name = stream::function_name(text).map(|(_, span)| span).unwrap_or_default();
        Report { diagnostics: vec![(codes::failure(name, cause), EVERY_TARGET)], prefixes: Vec::new() }
    }

    /// A character that the YAML reader refuses is often one that the body's reader refuses too.
    fn drop_echoes(&mut self) {
        let mut places = FxHashSet::default();
        let is_of_reading = |found: &Diagnostic| [&YAML, &HASH_COMMENT, &SYNTAX].contains(&found.code);
        self.diagnostics.retain(|(found, _)| !is_of_reading(found) || places.insert(found.span.start));
    }

    /// One slip is one finding, even where each target words it in its own way.
    fn add(&mut self, target: usize, found: Vec<Diagnostic>) {
        if found.is_empty() {
            return;
        }
        let key = |diagnostic: &Diagnostic| (diagnostic.span, diagnostic.code.name);
        let known: FxHashMap<_, _> = self.diagnostics.iter().map(|(known, _)| key(known)).zip(0..).collect();
        for diagnostic in found {
            match known.get(&key(&diagnostic)) {
                Some(&index) => self.diagnostics[index].1 |= 1 << target,
                None => self.diagnostics.push((diagnostic, 1 << target)),
            }
        }
    }
}

/// A note such as `TODO:` looks like a directive too, so a bare word counts only if it is `CHECK`.
fn prefixes(text: &str) -> Vec<Span> {
    let mut seen = FxHashSet::default();
    let directives =
        run::check_prefixes(text).filter(|line| line.has_suffix || &text[line.prefix] == "CHECK");
    directives.map(|line| line.prefix).filter(|&prefix| seen.insert(&text[prefix])).collect()
}

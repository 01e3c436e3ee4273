//! Which passes run on a function, and their proposals as diagnostics, inlay marks and code actions.

use std::sync::OnceLock;

use mir_machine::Function;
use mir_rewrite::{Input, Outcome, PASSES, Pass, codes};
use mir_syntax::{Diagnostic, Severity, Span, TextEdit, apply_edits};

use crate::fix::Fixed;
use crate::outline::Part;
use crate::{Action, Analysis, Lines, Located, Settings, Snapshot, Summary, batch};

/// More single rewrites than this make a menu that no one reads.
const MOST_ACTIONS: usize = 20;

/// A place for what each pass says of one function.
pub(crate) struct Outcomes(Vec<OnceLock<Outcome>>);

/// A short note at the end of a line that a pass would rewrite.
#[derive(Debug, PartialEq)]
pub struct Mark {
    pub offset: u32,
    pub label: String,
    /// With code in backquotes.
    pub reason: String,
}

impl Default for Outcomes {
    fn default() -> Outcomes {
        Outcomes(PASSES.iter().map(|_| OnceLock::new()).collect())
    }
}

impl Analysis {
    /// `None` if the function has errors.
    pub(crate) fn outcome(&self, pass: &Pass) -> Option<&Outcome> {
        let position = PASSES.iter().position(|known| known.name == pass.name)?;
        let is_valid = self.diagnostics().iter().all(|found| found.code.severity != Severity::Error);
        is_valid.then(|| self.outcomes.0[position].get_or_init(|| pass.run(&Input::new(&self.function))))
    }

    /// Those of the passes that a RUN line or a setting names.
    pub(crate) fn proposal_diagnostics(&self, summary: &Summary) -> Vec<Diagnostic> {
        let named = PASSES.iter().filter(|pass| summary.names(pass));
        named.filter_map(|pass| Some(self.outcome(pass)?.diagnostics(pass))).flatten().collect()
    }
}

impl Summary {
    pub(crate) fn names(&self, pass: &Pass) -> bool {
        self.targets[0].passes.iter().any(|name| name == pass.name)
    }

    fn runs(&self, pass: &Pass, function: &Function) -> bool {
        self.names(pass) || pass.fits(function)
    }
}

impl Located<'_> {
    /// The passes that are named or that fit the function, with what they say.
    pub(crate) fn proposals(&self) -> impl Iterator<Item = (&'static Pass, &Outcome)> {
        let passes = PASSES.iter().filter(|pass| self.snapshot.summary().runs(pass, &self.function));
        passes.filter_map(|&pass| {
            self.snapshot.poll();
            Some((pass, self.outcome(pass)?))
        })
    }

    fn edits_in_file(&self, edits: Vec<TextEdit>) -> Vec<TextEdit> {
        shifted(edits, self.start)
    }
}

impl Snapshot {
    /// In the order of the text.
    pub fn marks(&self, span: Span) -> Vec<Mark> {
        let (mut marks, lines) = (Vec::new(), self.text().lines());
        for at in self.functions_in(span) {
            for (pass, outcome) in at.proposals() {
                let inside = outcome.offered().filter(|rewrite| span.touches(at.start + rewrite.place.start));
                marks.extend(inside.map(|rewrite| Mark {
                    offset: lines.line_span(at.line(rewrite.place.start)).end,
                    label: format!("⇒ {}", rewrite.title.replace('`', "")),
                    reason: format!("{}: {}", pass.name, rewrite.reason),
                }));
            }
        }
        marks.sort_by_key(|mark| mark.offset);
        marks
    }

    /// All that `pass` offers in the functions that it runs on.
    pub fn rewrite_file(&self, pass: &Pass, is_asked: bool) -> Vec<TextEdit> {
        let functions = self.functions_in(self.text().lines().span());
        let edits =
            functions.filter(|at| is_asked || self.summary().runs(pass, &at.function)).filter_map(|at| {
                self.poll();
                Some(at.edits_in_file(at.outcome(pass)?.offered_edits(&at.function)))
            });
        edits.flatten().collect()
    }
}

/// The rewrites on the lines of `span`, and for each pass that has one there, all its rewrites.
pub(crate) fn actions(snapshot: &Snapshot, span: Span, actions: &mut Vec<Action>) {
    let lines = snapshot.text().lines();
    let span = lines.line_span(lines.line(span.start)).cover(lines.line_span(lines.line(span.end)));
    let action = |title, edits| Action { title, edits, mends: None, preferred: false };
    let (mut singles, mut functions, mut passes) = (Vec::new(), Vec::new(), Vec::<&Pass>::new());
    for at in snapshot.functions_in(span) {
        let within = Span { start: span.start.saturating_sub(at.start), end: span.end - at.start };
        for (pass, outcome) in at.proposals() {
            let mut near =
                outcome.offered().filter(|rewrite| rewrite.involves(&at.function, within)).peekable();
            if near.peek().is_none() {
                continue;
            }
            for rewrite in near.take(MOST_ACTIONS - singles.len()) {
                let title = format!("{}: {}", pass.name, rewrite.title.replace('`', ""));
                singles.push(action(title, at.edits_in_file(rewrite.edits(&at.function))));
            }
            let title = format!("{}: rewrite the function {}", pass.name, at.function.name);
            functions.push(action(title, at.edits_in_file(outcome.offered_edits(&at.function))));
            passes.extend(passes.iter().all(|known| known.name != pass.name).then_some(pass));
        }
        if singles.len() == MOST_ACTIONS {
            break;
        }
    }
    actions.extend(singles.into_iter().chain(functions));
    for pass in passes {
        actions.push(action(
            format!("{}: rewrite the whole file", pass.name),
            snapshot.rewrite_file(pass, false),
        ));
    }
}

/// All that `pass` does to a file, as llc would.
pub(crate) fn fix(pass: &Pass, text: &str, settings: &Settings) -> Fixed {
    let rewritten = batch::File::new(text, settings).each_function(|start, analysis| {
        let function = &analysis.function;
        let Some(outcome) = analysis.outcome(pass) else {
            let left =
                format!("`{}` has errors, so it is not rewritten; `mir-lsp check` shows them", function.name);
            return (Vec::new(), Some(left));
        };
        let wrong = outcome.refusals.iter().any(|refusal| refusal.is_miscompiled);
        let left = wrong.then(|| {
            format!(
                "what LLVM would miscompile in `{}` is left as it is; `mir-lsp check --pass {}` says why",
                function.name, pass.name
            )
        });
        (shifted(outcome.edits(function), start), left)
    });
    let text = apply_edits(text, rewritten.iter().flat_map(|(edits, _)| edits));
    Fixed { text, left: rewritten.into_iter().filter_map(|(_, left)| left).collect() }
}

/// Ends each refusal that has a cause with the cause's line, which a function by itself does not know.
pub(crate) fn name_lines<'a>(parts: &[Part], diagnostics: impl Iterator<Item = &'a mut Diagnostic>) {
    let mut lines = None;
    for refusal in
        diagnostics.filter(|found| [&codes::NEAR_MISS, &codes::UNSAFE_REWRITE].contains(&found.code))
    {
        if let Some((cause, _)) = refusal.related.first() {
            let lines = lines
                .get_or_insert_with(|| Lines::new(&parts.iter().map(|part| part.text).collect::<String>()));
            refusal.message += &format!(" on line {}", lines.line(cause.start) + 1);
        }
    }
}

fn shifted(edits: Vec<TextEdit>, by: u32) -> Vec<TextEdit> {
    edits.into_iter().map(|edit| TextEdit { span: edit.span.shifted(by), ..edit }).collect()
}

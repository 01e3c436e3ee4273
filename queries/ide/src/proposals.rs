//! Which passes run on a function, and their proposals as diagnostics and code actions.

use std::sync::{Arc, OnceLock};

use mir_machine::Function;
use mir_rewrite::{Input, Outcome, PASSES, Pass, Rewrite, codes};
use mir_syntax::{Diagnostic, Severity, Span, TextEdit, apply_edits};

use crate::actions::certain_fixes;
use crate::cleanup::Cleanup;
use crate::fix::{self, Fixed};
use crate::outline::Part;
use crate::{Action, Analysis, Lines, Located, Settings, Snapshot, Summary, batch};

/// More single rewrites than this make a menu that no one reads.
const MOST_ACTIONS: usize = 20;
/// How many functions are asked whether a pass is worth listing.
const MOST_SAMPLED: usize = 16;

/// A place for what each pass says of one function.
pub(crate) struct Outcomes(Vec<OnceLock<Arc<Outcome>>>);

impl Default for Outcomes {
    fn default() -> Outcomes {
        Outcomes(PASSES.iter().map(|_| OnceLock::new()).collect())
    }
}

impl Analysis {
    /// Whether it may be rewritten, which a section of a dump never is.
    pub(crate) fn is_valid(&self) -> bool {
        !self.function.is_dump
            && self.diagnostics().iter().all(|found| found.code.severity != Severity::Error)
    }

    /// `None` if the function has errors.
    fn outcome(&self, pass: &Pass, poll: &dyn Fn()) -> Option<Arc<Outcome>> {
        self.outcome_within(pass, None, poll)
    }

    /// It may leave out what lies outside `scope`, which spares a hover most of a long function.
    fn outcome_within(&self, pass: &Pass, scope: Option<Span>, poll: &dyn Fn()) -> Option<Arc<Outcome>> {
        let position = PASSES.iter().position(|known| known.name == pass.name)?;
        let (scope, values) = (scope.filter(|_| pass.is_local), || self.values(poll));
        let run = || {
            poll();
            let mut input = Input::new(&self.function, &values);
            input.scope = scope.unwrap_or(input.scope);
            Arc::new(pass.run(&input))
        };
        self.is_valid()
            .then(|| if scope.is_some() { run() } else { self.outcomes.0[position].get_or_init(run).clone() })
    }

    /// Those of the passes that a RUN line or a setting names.
    pub(crate) fn proposal_diagnostics(&self, summary: &Summary, poll: &dyn Fn()) -> Vec<Diagnostic> {
        let named = PASSES.iter().filter(|pass| summary.names(pass));
        named
            .filter_map(|pass| Some(Vec::from_iter(self.outcome(pass, poll)?.diagnostics(pass))))
            .flatten()
            .collect()
    }
}

impl Summary {
    fn names(&self, pass: &Pass) -> bool {
        self.targets[0].passes.iter().any(|name| name == pass.name)
    }

    fn runs(&self, pass: &Pass, function: &Function) -> bool {
        self.names(pass) || pass.fits(function)
    }
}

impl Located<'_> {
    /// The passes that are named or that fit the function, with at least what they say of `scope`.
    pub(crate) fn proposals(&self, scope: Span) -> impl Iterator<Item = (&'static Pass, Arc<Outcome>)> {
        let passes = PASSES.iter().filter(|pass| self.snapshot.summary().runs(pass, &self.function));
        passes.filter_map(move |&pass| {
            Some((pass, self.outcome_within(pass, Some(scope), &|| self.snapshot.poll())?))
        })
    }

    /// The passes that have a rewrite at `span`, which is of the file, with what they say.
    fn proposals_at(&self, span: Span) -> impl Iterator<Item = (&'static Pass, Arc<Outcome>)> {
        let proposals = self.proposals(self.own(span));
        proposals.filter(move |(_, outcome)| self.rewrites_in(outcome, span).next().is_some())
    }

    fn rewrites_in<'a>(&'a self, outcome: &'a Outcome, span: Span) -> impl Iterator<Item = &'a Rewrite> {
        outcome.offered().filter(move |rewrite| rewrite.involves(&self.function, self.own(span)))
    }

    fn own(&self, span: Span) -> Span {
        Span { start: span.start.saturating_sub(self.start), end: span.end.saturating_sub(self.start) }
    }

    fn edits_in_file(&self, edits: Vec<TextEdit>) -> Vec<TextEdit> {
        shifted(edits, self.start)
    }
}

impl Snapshot {
    /// The name and the summary of each pass of `fix` that can run on the file's target.
    pub fn passes(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let runs = |pass: &Pass| {
            self.functions_in(self.text().lines().span())
                .take(MOST_SAMPLED)
                .any(|at| pass.can_run(&at.function))
        };
        fix::passes().filter(move |(name, _)| Pass::named(name).is_none_or(runs))
    }

    /// The edits of a pass of `fix` to the whole file, without those that gain nothing.
    pub fn run_pass(&self, name: &str) -> Result<Vec<TextEdit>, String> {
        fix::check_name(name)?;
        let Some(pass) = Pass::named(name) else {
            return Cleanup::named(name)
                .map_or_else(|| Ok(certain_fixes(&self.findings())), |it| self.clean_up(it));
        };
        let edits = self.functions_in(self.text().lines().span()).filter_map(|at| {
            Some(at.edits_in_file(at.outcome(pass, &|| self.poll())?.offered_edits(&at.function)))
        });
        Ok(edits.flatten().collect())
    }

    /// The passes that have a rewrite on the lines of `span`.
    pub fn passes_at(&self, span: Span) -> Vec<&'static str> {
        let (span, mut names) = (self.whole_lines(span), Vec::new());
        for at in self.functions_in(span).take(MOST_SAMPLED) {
            names.extend(at.proposals_at(span).map(|(pass, _)| pass.name));
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    fn whole_lines(&self, span: Span) -> Span {
        let lines = self.text().lines();
        lines.line_span(lines.line(span.start)).cover(lines.line_span(lines.line(span.end)))
    }
}

/// The rewrites on the lines of `span`, and for each pass that has one there, all those of the function.
pub(crate) fn actions(snapshot: &Snapshot, span: Span, actions: &mut Vec<Action>) {
    let span = snapshot.whole_lines(span);
    let action = |title, edits| Action { title, edits, mends: None, preferred: false };
    let (mut singles, mut functions) = (Vec::new(), Vec::new());
    for at in snapshot.functions_in(span) {
        for (pass, outcome) in at.proposals_at(span) {
            for rewrite in at.rewrites_in(&outcome, span).take(MOST_ACTIONS - singles.len()) {
                let title = format!("{}: {}", pass.name, rewrite.title.replace('`', ""));
                singles.push(action(title, at.edits_in_file(rewrite.edits(&at.function))));
            }
            let title = format!("{}: rewrite the function {}", pass.name, at.function.name);
            let whole = at.outcome(pass, &|| snapshot.poll()).unwrap_or(outcome);
            functions.push(action(title, at.edits_in_file(whole.offered_edits(&at.function))));
        }
        if singles.len() == MOST_ACTIONS {
            break;
        }
    }
    actions.extend(singles.into_iter().chain(functions));
}

/// All that `pass` does to a file, as llc would.
pub(crate) fn fix(pass: &Pass, text: &str, settings: &Settings) -> Fixed {
    let rewritten = batch::File::new(text, settings).each_function(|start, analysis| {
        let function = &analysis.function;
        let Some(outcome) = analysis.outcome(pass, &|| {}) else {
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

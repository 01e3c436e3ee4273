//! Which passes run on a function, and their proposals as diagnostics and code actions.

use std::sync::{Arc, OnceLock};

use mir_machine::Function;
use mir_rewrite::{Input, Outcome, PASSES, Pass, Rewrite};
use mir_syntax::{Diagnostic, Severity, Span, TextEdit};

use crate::{Action, Analysis, Located, Snapshot, Summary};

/// More single rewrites than this make a menu that no one reads.
const MOST_ACTIONS: usize = 20;
/// How many functions are asked whether a pass is worth listing.
pub(crate) const MOST_SAMPLED: usize = 16;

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
    pub(crate) fn outcome(&self, pass: &Pass, poll: &dyn Fn()) -> Option<Arc<Outcome>> {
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
        let proposals = self.proposals(span.relative_to(self.start));
        proposals.filter(move |(_, outcome)| self.rewrites_in(outcome, span).next().is_some())
    }

    fn rewrites_in<'a>(&'a self, outcome: &'a Outcome, span: Span) -> impl Iterator<Item = &'a Rewrite> {
        outcome
            .offered()
            .filter(move |rewrite| rewrite.involves(&self.function, span.relative_to(self.start)))
    }

    fn edits_in_file(&self, edits: Vec<TextEdit>) -> Vec<TextEdit> {
        edits.into_iter().map(|edit| edit.shifted(self.start)).collect()
    }
}

impl Snapshot {
    /// The passes that have a rewrite on the lines of `span`.
    pub fn passes_at(&self, span: Span) -> Vec<&'static str> {
        let (span, mut names) = (self.text().lines().whole_lines(span), Vec::new());
        for at in self.functions_in(span).take(MOST_SAMPLED) {
            names.extend(at.proposals_at(span).map(|(pass, _)| pass.name));
        }
        names.sort_unstable();
        names.dedup();
        names
    }
}

/// The rewrites on the lines of `span`, and for each pass that has one there, all those of the function.
pub(crate) fn actions(snapshot: &Snapshot, span: Span) -> Vec<Action> {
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
    singles.into_iter().chain(functions).collect()
}

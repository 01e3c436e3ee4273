//! What a pass has to say about a function.

use mir_machine::{Function, Instruction};
use mir_syntax::{Diagnostic, Span, TextEdit};

use crate::{Change, Pass, change, codes};

#[derive(Debug, Default)]
pub struct Outcome {
    pub rewrites: Vec<Rewrite>,
    pub refusals: Vec<Refusal>,
    /// Why the pass did not look at the function.
    pub obstacle: Option<&'static str>,
    /// All the rewrites at once, where that is more than their sum.
    pub(crate) together: Option<Vec<Change>>,
}

/// Text edits with a reason. Like all messages here, those have the user's tokens in backquotes.
#[derive(Debug)]
pub struct Rewrite {
    /// What it is mainly about.
    pub place: Span,
    /// An order in a few words: "mark `%3` dead".
    pub title: String,
    pub reason: String,
    /// Whether llc makes it although nothing is gained, so that only `fix` follows.
    pub is_moot: bool,
    pub(crate) changes: Vec<Change>,
}

/// Why a place is left alone.
#[derive(Debug)]
pub struct Refusal {
    pub place: Span,
    pub reason: String,
    /// The code that is in the way. "On line 14" can follow the reason.
    pub cause: Option<Span>,
    /// Whether LLVM's pass does rewrite it, wrongly.
    pub is_miscompiled: bool,
}

impl Outcome {
    /// All that the pass does, as llc would.
    pub fn edits(&self, function: &Function) -> Vec<TextEdit> {
        self.edits_where(function, |_| true)
    }

    /// All that is worth offering in an editor.
    pub fn offered_edits(&self, function: &Function) -> Vec<TextEdit> {
        self.edits_where(function, |rewrite| !rewrite.is_moot)
    }

    pub fn offered(&self) -> impl Iterator<Item = &Rewrite> {
        self.rewrites.iter().filter(|rewrite| !rewrite.is_moot)
    }

    pub fn diagnostics(&self, pass: &Pass) -> impl Iterator<Item = Diagnostic> {
        let rewrites = self.offered().map(|Rewrite { place, title, reason, .. }| {
            Diagnostic::new(&codes::REWRITE, *place, format!("{} would {title}: {reason}", pass.name))
        });
        rewrites.chain(self.refusals.iter().map(|refusal| {
            let code = if refusal.is_miscompiled { &codes::UNSAFE_REWRITE } else { &codes::NEAR_MISS };
            let mut diagnostic =
                Diagnostic::new(code, refusal.place, format!("{}{}", pass.name, refusal.message()));
            diagnostic.related.extend(refusal.cause.map(|cause| (cause, "the cause".into())));
            diagnostic
        }))
    }

    pub(crate) fn add(&mut self, verdict: Result<Rewrite, Refusal>) {
        match verdict {
            Ok(rewrite) => self.rewrites.push(rewrite),
            Err(refusal) => self.refusals.push(refusal),
        }
    }

    fn edits_where(&self, function: &Function, wanted: impl Fn(&Rewrite) -> bool) -> Vec<TextEdit> {
        match &self.together {
            Some(changes) => change::edits(function, changes),
            None => change::edits(
                function,
                self.rewrites.iter().filter(|it| wanted(it)).flat_map(|it| &it.changes),
            ),
        }
    }
}

impl Rewrite {
    pub(crate) fn new(
        place: Span,
        title: impl Into<String>,
        reason: impl Into<String>,
        changes: impl Into<Vec<Change>>,
    ) -> Rewrite {
        Rewrite { place, title: title.into(), reason: reason.into(), is_moot: false, changes: changes.into() }
    }

    /// This rewrite alone, in the order of the text.
    pub fn edits(&self, function: &Function) -> Vec<TextEdit> {
        change::edits(function, &self.changes)
    }

    /// Whether it is about the code at `span`, or changes an instruction there by name.
    pub fn involves(&self, function: &Function, span: Span) -> bool {
        let mut changed = self.changes.iter().filter_map(|change| change.subject(function));
        span.touches(self.place.start) || changed.any(|instruction| span.touches(instruction.span().start))
    }
}

impl Refusal {
    pub(crate) fn miss(place: Span, reason: impl Into<String>) -> Refusal {
        Refusal { place, reason: reason.into(), cause: None, is_miscompiled: false }
    }

    pub(crate) fn miscompile(place: Span, reason: impl Into<String>) -> Refusal {
        Refusal { is_miscompiled: true, ..Refusal::miss(place, reason) }
    }

    pub(crate) fn because_of(self, cause: Instruction) -> Refusal {
        Refusal { cause: Some(cause.span()), ..self }
    }

    /// What follows the name of the pass.
    pub fn message(&self) -> String {
        format!("{}: {}", if self.is_miscompiled { " would miscompile this" } else { "" }, self.reason)
    }
}

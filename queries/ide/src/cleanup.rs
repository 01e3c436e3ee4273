//! The clean-up passes, for an open file and for one that is read once.

use mir_rewrite::cleanup::File;
pub use mir_rewrite::cleanup::{CLEANUPS, Cleanup};
use mir_syntax::{Severity, Span, TextEdit, apply_edits};
use rustc_hash::FxHashSet;

use crate::analysis::contain;
use crate::fix::Fixed;
use crate::{Cancellation, OpenFile, Settings, Snapshot, batch, targets};

impl Snapshot {
    /// Whether it would change the function at the cursor, or else the next one.
    pub fn has_work_for(&self, cleanup: &Cleanup, offset: u32) -> bool {
        let documents = &self.text().documents()[self.text().documents_in(Span::at(offset)).start..];
        let function = documents.iter().find_map(|document| self.function_at(document.start));
        function.is_some_and(|at| (cleanup.applies_to)(&at.function))
    }

    /// The edits to the whole file, or why there can be none.
    pub(crate) fn clean_up(&self, cleanup: &Cleanup) -> Result<Vec<TextEdit>, String> {
        let functions: Vec<_> = self.functions_in(self.text().lines().span()).collect();
        let outlines: Vec<_> = self.parts().iter().map(|part| part.outline).collect();
        let choices =
            targets::choose(&outlines, None, std::iter::empty(), &Default::default(), self.summary().release);
        let edits = cleanup.edits(&File {
            module: self.module(),
            functions: functions.iter().map(|at| (at.start, &at.function)).collect(),
            targets: choices.into_iter().map(|choice| choice.target).collect(),
        })?;
        self.ensure_no_new_error(&edits).map(|()| edits)
    }

    fn ensure_no_new_error(&self, edits: &[TextEdit]) -> Result<(), String> {
        let settings = Settings { levels: Default::default(), passes: Vec::new(), ..self.settings().clone() };
        let errors = |text: &str| {
            let findings = batch::check(text, &settings).into_iter();
            findings.filter(|it| it.severity == Severity::Error).map(|it| it.diagnostic).collect::<Vec<_>>()
        };
        let text = self.text().lines().slice(self.text().lines().span());
        let after = if edits.is_empty() { Vec::new() } else { errors(&apply_edits(&text, edits)) };
        let before = if after.is_empty() { Vec::new() } else { errors(&text) };
        let known: FxHashSet<_> = before.iter().map(|old| old.code.name).collect();
        match after.iter().find(|new| !known.contains(new.code.name)) {
            Some(new) => {
                Err(format!("nothing is changed, since the result would have an error: {}", new.message))
            }
            None => Ok(()),
        }
    }
}

/// A file that is refused stays as it is.
pub(crate) fn apply(cleanup: &Cleanup, text: &str, settings: &Settings) -> Result<Fixed, String> {
    let file = OpenFile::new(text, settings.clone().into()).map_err(|error| error.to_string())?;
    let edits = || file.query(&Cancellation::default(), |snapshot| snapshot.clean_up(cleanup));
    let fixed = contain(|| match edits().expect("nothing cancels the question") {
        Ok(edits) => Fixed { text: apply_edits(text, &edits), left: Vec::new() },
        Err(reason) => Fixed { text: text.into(), left: vec![reason] },
    });
    fixed.map_err(|cause| format!("mir-lsp failed in {}: {cause}", cleanup.name))
}

//! Names that the back end lacks, and the nearest that it has.

use std::sync::{LazyLock, Mutex, PoisonError};

use mir_syntax::{Code, Diagnostic, Span, nearest_names};
use mir_target::Backend;
use rustc_hash::FxHashMap;

use super::{MOST_SEARCHES, Resolver};

/// Searching a smaller table is as fast as remembering the answer.
const SMALLEST_REMEMBERED_TABLE: usize = 200;
const MOST_REMEMBERED: usize = 4096;

impl Resolver<'_> {
    /// Whether the nearest names are still looked for, which this counts.
    pub(super) fn may_search(&mut self, name: Span) -> bool {
        let written = &self.text[name];
        self.searched.contains(written)
            || self.searched.len() < MOST_SEARCHES && self.searched.insert(written)
    }

    /// Without a back end, any name may be right.
    #[cold]
    pub(super) fn report_unknown<'k>(
        &mut self,
        code: &'static Code,
        what: &str,
        name: Span,
        known: impl IntoIterator<Item = &'k str>,
    ) {
        if self.subtarget.is_generic() {
            return;
        }
        let written = &self.text[name];
        let mut diagnostic =
            Diagnostic::new(code, name, format!("{} has no {what} `{written}`", self.subtarget.name()));
        if self.may_search(name) {
            let known = known.into_iter();
            diagnostic = if known.size_hint().0 < SMALLEST_REMEMBERED_TABLE {
                diagnostic.suggest(name, written, known)
            } else {
                let key = (self.subtarget.backend(), diagnostic.message.clone());
                let nearest = remembered(key, || nearest_names(written, known));
                diagnostic.suggest(name, written, nearest.iter().map(String::as_str))
            };
        }
        self.diagnostics.push(diagnostic);
    }
}

/// The back end, and the message about the name.
type Key = (Backend, String);

/// A file that is read for the wrong back end has the same unknown names in each of its functions.
fn remembered<'k>(key: Key, search: impl FnOnce() -> Vec<&'k str>) -> Vec<String> {
    static ANSWERS: LazyLock<Mutex<FxHashMap<Key, Vec<String>>>> = LazyLock::new(Mutex::default);
    let answers = || ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(nearest) = answers().get(&key) {
        return nearest.clone();
    }
    let nearest: Vec<_> = search().into_iter().map(String::from).collect();
    let mut answers = answers();
    if answers.len() == MOST_REMEMBERED {
        answers.clear();
    }
    answers.insert(key, nearest.clone());
    nearest
}

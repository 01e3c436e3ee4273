//! A file in an editor. An edit touches only the text and never waits; the database catches up on the
//! thread of the next question.

use std::panic::AssertUnwindSafe;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use mir_syntax::Span;
use salsa::{CancellationToken, Cancelled, Database};

use crate::database::{Db, Store};
use crate::{Settings, Snapshot, Text, TooLarge};

/// A clone is cheap and stays at its version, for questions on another thread. Edit only the original.
#[derive(Clone)]
pub struct OpenFile {
    text: Arc<Text>,
    settings: Arc<Settings>,
    revision: u64,
    shared: Arc<Mutex<Shared>>,
}

struct Shared {
    store: Store,
    revision: u64,
}

impl OpenFile {
    pub fn new(text: &str, settings: Arc<Settings>) -> Result<OpenFile, TooLarge> {
        OpenFile::with_database(text, settings, Db::default())
    }

    pub(crate) fn with_database(text: &str, settings: Arc<Settings>, db: Db) -> Result<OpenFile, TooLarge> {
        let shared = Arc::new(Mutex::new(Shared { store: Store::new(db), revision: 0 }));
        let mut file = OpenFile { text: Arc::default(), settings, revision: 0, shared };
        file.edit(Span::default(), text)?;
        Ok(file)
    }

    pub fn text(&self) -> &Text {
        &self.text
    }

    pub fn edit(&mut self, span: Span, text: &str) -> Result<(), TooLarge> {
        self.revision += 1;
        Arc::make_mut(&mut self.text).edit(span, text)
    }

    /// Returns whether that changed anything.
    pub fn configure(&mut self, settings: Arc<Settings>) -> bool {
        let differs = self.settings != settings;
        self.revision += u64::from(differs);
        self.settings = settings;
        differs
    }

    /// `None` if the question was cancelled, or one about a later version has begun. This may block.
    pub fn query<T>(&self, cancellation: &Cancellation, question: impl FnOnce(&Snapshot) -> T) -> Option<T> {
        let snapshot = {
            let mut shared = lock(&self.shared);
            if shared.revision > self.revision || matches!(*lock(&cancellation.0), Stage::Cancelled) {
                return None;
            }
            if shared.revision < self.revision {
                shared.store.update(&self.text, &self.settings);
                shared.revision = self.revision;
            }
            Snapshot::new(shared.store.db.clone(), self.text.clone(), self.settings.clone())
        };
        // salsa forgets a cancellation whenever its outermost query returns, so the whole question is one.
        let answer = || {
            snapshot.db.attach(|db| cancellation.start(db.cancellation_token()).then(|| question(&snapshot)))
        };
        Cancelled::catch(AssertUnwindSafe(answer)).ok().flatten()
    }
}

/// Stops one question from another thread.
#[derive(Clone, Default)]
pub struct Cancellation(Arc<Mutex<Stage>>);

#[derive(Default)]
enum Stage {
    #[default]
    Waiting,
    Running(CancellationToken),
    Cancelled,
}

impl Cancellation {
    pub fn cancel(&self) {
        if let Stage::Running(token) = std::mem::replace(&mut *lock(&self.0), Stage::Cancelled) {
            token.cancel();
        }
    }

    fn start(&self, token: CancellationToken) -> bool {
        let mut stage = lock(&self.0);
        let may_start = !matches!(*stage, Stage::Cancelled);
        if may_start {
            *stage = Stage::Running(token);
        }
        may_start
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

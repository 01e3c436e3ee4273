//! The open files: edits on the server's own thread, questions on others.

use std::collections::HashMap;
use std::sync::{Arc, MutexGuard, PoisonError};

use mir_ide::{Cancellation, OpenFile};
use tokio::sync::watch;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::{DidChangeTextDocumentParams, MessageType, TextDocumentItem, Url};

use super::convert::{self, File};
use super::{Editor, Server, diagnostics, settings};

#[derive(Default)]
pub struct Files {
    pub open: HashMap<Url, watch::Sender<Version>>,
    pub settings: settings::Sources,
    /// Whether the editor has asked for diagnostics, and so would show pushed ones twice.
    pub pulls_diagnostics: bool,
    /// The results that were opened in the editor.
    pub shown: Vec<tempfile::TempPath>,
}

/// An open file as it was at one moment.
#[derive(Clone)]
pub struct Version {
    pub uri: Url,
    pub number: i32,
    pub file: OpenFile,
    editor: Arc<Editor>,
}

impl Server {
    /// Answers `question` about the file as it is now, on another thread. A closed file has no answer.
    pub(super) async fn answer<T: Send + 'static>(
        &self,
        uri: &Url,
        question: impl FnOnce(&File) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let version = self.files().open.get(uri).map(|newest| newest.borrow().clone());
        match version {
            Some(version) => version.answer(question).await,
            None => Ok(None),
        }
    }

    pub(super) fn open(&self, item: TextDocumentItem) {
        let TextDocumentItem { uri, version: number, text, .. } = item;
        self.close(&uri);
        let mut files = self.files();
        let settings = self.settings_of(&uri, &mut files.settings);
        let Ok(file) = OpenFile::new(&text, settings) else { return self.refuse_as_too_large(&uri) };
        let (newest, versions) =
            watch::channel(Version { uri: uri.clone(), number, file, editor: self.editor().clone() });
        files.open.insert(uri, newest);
        tokio::spawn(diagnostics::publish_each(self.clone(), versions));
    }

    pub(super) fn change(&self, params: DidChangeTextDocumentParams) {
        let uri = params.text_document.uri;
        let mut files = self.files();
        let Some(newest) = files.open.get(&uri) else { return };
        let mut outcome = Ok(());
        newest.send_modify(|version| {
            version.number = params.text_document.version;
            outcome = params.content_changes.iter().try_for_each(|change| {
                let lines = version.file.text().lines();
                let range = change.range.map(|range| convert::span(lines, range, version.editor.encoding));
                version.file.edit(range.unwrap_or(lines.span()), &change.text)
            });
        });
        if outcome.is_err() {
            files.open.remove(&uri);
            self.refuse_as_too_large(&uri);
        }
    }

    pub(super) fn close(&self, uri: &Url) {
        self.files().open.remove(uri);
    }

    pub(super) fn files(&self) -> MutexGuard<'_, Files> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Shows a message without waiting, so that no later edit overtakes the caller.
    pub(super) fn tell(&self, kind: MessageType, message: String) {
        let client = self.client.clone();
        tokio::spawn(async move { client.show_message(kind, format!("mir-lsp: {message}")).await });
    }

    fn refuse_as_too_large(&self, uri: &Url) {
        self.tell(MessageType::ERROR, format!("{uri}: {}", mir_ide::TooLarge));
    }
}

impl Version {
    /// Dropping the future stops the work.
    pub async fn answer<T: Send + 'static>(
        self,
        question: impl FnOnce(&File) -> T + Send + 'static,
    ) -> Result<T> {
        let guard = CancelOnDrop(Cancellation::default());
        let cancellation = guard.0.clone();
        let work = tokio::task::spawn_blocking(move || {
            self.file.query(&cancellation, |snapshot| {
                question(&File { snapshot, uri: &self.uri, version: self.number, editor: &self.editor })
            })
        });
        match work.await {
            Ok(answer) => answer.ok_or_else(Error::content_modified),
            Err(panic) => Err(Error { message: panic.to_string().into(), ..Error::internal_error() }),
        }
    }
}

struct CancelOnDrop(Cancellation);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn open() -> Version {
        Version {
            uri: "untitled:a".parse().unwrap(),
            number: 1,
            file: OpenFile::new("name: f\n", Arc::default()).unwrap(),
            editor: Arc::new(Editor { capabilities: Default::default(), encoding: mir_ide::Encoding::Utf8 }),
        }
    }

    fn on_one_thread(test: impl Future<Output = ()>) {
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(test);
    }

    #[test]
    fn a_question_that_hangs_delays_no_edit_and_no_other_file() {
        let (started, has_started) = tokio::sync::oneshot::channel();
        let (release, is_released) = std::sync::mpsc::channel();
        let mut version = open();
        on_one_thread(async {
            let hanging = tokio::spawn(version.clone().answer(move |_| {
                started.send(()).unwrap();
                is_released.recv().unwrap()
            }));
            has_started.await.unwrap();
            version.file.edit(Default::default(), "name: g\n---\n").unwrap();
            assert_eq!(open().answer(|file| file.function_names().count()).await, Ok(1));
            release.send(7).unwrap();
            assert_eq!(hanging.await.unwrap(), Ok(7));
            assert_eq!(version.answer(|file| file.function_names().count()).await, Ok(2));
        });
    }

    #[test]
    fn a_panic_costs_one_answer() {
        let version = open();
        on_one_thread(async {
            let error = version.clone().answer::<()>(|_| panic!("a fault of ours")).await.unwrap_err();
            assert!(error.code.code() == -32603 && error.message.contains("a fault of ours"), "{error}");
            assert_eq!(version.answer(|file| file.function_names().count()).await, Ok(1));
        });
    }
}

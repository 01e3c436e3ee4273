//! Workspace symbols: the machine functions of the open files and of every `.mir` file in the folders.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;
use std::time::{Duration, Instant, SystemTime};

use mir_ide::{Encoding, ItemKind, LARGEST_FILE, Lines};
use mir_syntax::Span;
use rayon::prelude::*;
use tower_lsp::jsonrpc::{Error, Result};
use tower_lsp::lsp_types::*;

use super::{Server, convert, structure};

const MOST_SYMBOLS: usize = 200;
/// An editor asks again at each keystroke, and walking LLVM's tree takes longer than one.
const FRESH_FOR: Duration = Duration::from_secs(10);

/// The functions of the files on disk. Nothing is read until a symbol is asked for.
#[derive(Default)]
pub struct Index {
    folders: Vec<PathBuf>,
    files: HashMap<Url, Indexed>,
    read_at: Option<Instant>,
}

#[derive(Clone)]
struct Indexed {
    modified: Option<SystemTime>,
    functions: Vec<(String, Range)>,
}

pub fn capability() -> WorkspaceServerCapabilities {
    let folders = WorkspaceFoldersServerCapabilities {
        supported: Some(true),
        change_notifications: Some(OneOf::Left(true)),
    };
    WorkspaceServerCapabilities { workspace_folders: Some(folders), file_operations: None }
}

impl Server {
    pub(super) fn change_folders(&self, added: impl Iterator<Item = Url>, removed: &[WorkspaceFolder]) {
        let mut index = self.index.lock().unwrap_or_else(PoisonError::into_inner);
        index
            .folders
            .retain(|folder| removed.iter().all(|gone| gone.uri.to_file_path().as_ref() != Ok(folder)));
        index.folders.extend(added.filter_map(|uri| uri.to_file_path().ok()));
        index.folders.sort_unstable();
        index.folders.dedup();
        index.read_at = None;
    }

    pub(super) async fn workspace_symbols(&self, query: String) -> Result<Vec<SymbolInformation>> {
        let query = query.to_ascii_lowercase();
        let open: Vec<_> = self.files().open.values().map(|newest| newest.borrow().clone()).collect();
        let uris: Vec<_> = open.iter().map(|version| version.uri.clone()).collect();
        let mut found = Vec::new();
        for version in open {
            let query = query.clone();
            let search = version.answer(move |file| {
                let matching =
                    file.function_names().filter_map(|(name, span)| Some((rank(&query, name)?, name, span)));
                best(matching.collect())
                    .map(|(rank, name, span)| (rank, name.to_owned(), file.location(span)))
                    .collect::<Vec<_>>()
            });
            found.extend(search.await?);
        }
        let (index, encoding) = (self.index.clone(), self.editor().encoding);
        let on_disk = tokio::task::spawn_blocking(move || {
            let mut index = index.lock().unwrap_or_else(PoisonError::into_inner);
            index.refresh(encoding);
            let closed = index.files.iter().filter(|(uri, _)| !uris.contains(uri));
            let functions =
                closed.flat_map(|(uri, file)| file.functions.iter().map(move |(name, at)| (name, uri, *at)));
            let matching =
                functions.filter_map(|(name, uri, range)| Some((rank(&query, name)?, name, (uri, range))));
            let best = best(matching.collect());
            best.map(|(rank, name, (uri, range))| (rank, name.clone(), Location::new(uri.clone(), range)))
                .collect::<Vec<_>>()
        });
        found.extend(on_disk.await.map_err(|_| Error::internal_error())?);
        Ok(best(found)
            .map(|(_, name, at)| structure::information(name, ItemKind::Function, at, None))
            .collect())
    }
}

impl Index {
    fn refresh(&mut self, encoding: Encoding) {
        if self.read_at.is_some_and(|time| time.elapsed() < FRESH_FOR) {
            return;
        }
        let paths: Vec<_> =
            self.folders.iter().flat_map(|folder| crate::walk::mir_files(folder)).flatten().collect();
        self.files = paths.par_iter().filter_map(|path| self.read(path, encoding)).collect();
        self.read_at = Some(Instant::now());
    }

    fn read(&self, path: &Path, encoding: Encoding) -> Option<(Url, Indexed)> {
        let metadata =
            fs::metadata(path).ok().filter(|it| it.is_file() && it.len() <= LARGEST_FILE as u64)?;
        let (uri, modified) = (Url::from_file_path(path).ok()?, metadata.modified().ok());
        if let Some(known) = self.files.get(&uri).filter(|known| known.modified == modified) {
            return Some((uri, known.clone()));
        }
        let text = fs::read_to_string(path).ok()?;
        let lines = Lines::new(&text);
        let located = |(name, span): (String, Span)| (name, convert::range(&lines, span, encoding));
        Some((uri, Indexed { modified, functions: mir_ide::function_names(&text).map(located).collect() }))
    }
}

/// Less is better: the whole name, its start, a part of it, or its letters in order.
fn rank(query: &str, name: &str) -> Option<u8> {
    let mut letters = name.bytes();
    query.bytes().all(|wanted| letters.any(|letter| letter.to_ascii_lowercase() == wanted)).then(
        || match name.to_ascii_lowercase().find(query) {
            Some(0) => u8::from(name.len() > query.len()),
            Some(_) => 2,
            None => 3,
        },
    )
}

fn best<Name: Ord, Place>(mut found: Vec<(u8, Name, Place)>) -> impl Iterator<Item = (u8, Name, Place)> {
    found.sort_by(|first, second| (first.0, &first.1).cmp(&(second.0, &second.1)));
    found.into_iter().take(MOST_SYMBOLS)
}

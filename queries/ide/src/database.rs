//! The salsa database of one open file: an input for each document, and the queries over them.
//!
//! Each file has its own, so an edit never waits for another file's work and closing a file frees all
//! of it.

use std::sync::Arc;

use mir_syntax::Diagnostic;
use mir_syntax::ir::Module;
use mir_syntax::stream::DocumentKind;
use salsa::{Database, Setter};

use crate::analysis::contain;
use crate::dump::Dump;
use crate::outline::{Outline, module_position};
use crate::report::Report;
use crate::structure::function_item;
use crate::{Analysis, Document, Item, Settings, Summary, Text};

/// An edit that changes more documents than this is no typing.
const MOST_TYPED_IN: usize = 3;

#[salsa::db]
#[derive(Clone, Default)]
pub(crate) struct Db {
    pub storage: salsa::Storage<Self>,
}

#[salsa::db]
impl Database for Db {}

#[salsa::input(singleton)]
pub(crate) struct FileInput {
    pub documents: Vec<DocumentInput>,
    /// Of each document. As a query for each, they would all have to be checked after every edit.
    pub outlines: Vec<Arc<Outline>>,
    pub settings: Arc<Settings>,
    dump: Option<Arc<Dump>>,
}

/// After each edit salsa checks every dependency of every document's report, so this is one field, not three.
#[salsa::input]
pub(crate) struct DocumentInput {
    source: Source,
}

pub(crate) struct Source {
    kind: DocumentKind,
    text: Arc<str>,
    /// Checking keeps the resolved function only where the user types, since a hover is likely to follow.
    is_typed_in: bool,
}

#[salsa::tracked(returns(copy))]
fn module_document(db: &dyn Database) -> Option<DocumentInput> {
    let file = FileInput::get(db);
    module_position(file.outlines(db).iter().map(|outline| outline.kind)).map(|at| file.documents(db)[at])
}

#[salsa::tracked(no_eq)]
fn module(db: &dyn Database) -> Option<(Arc<Module>, Vec<Diagnostic>)> {
    let (module, faults) = Module::parse(&module_document(db)?.source(db).text);
    Some((Arc::new(module), faults))
}

#[salsa::tracked]
pub(crate) fn summary(db: &dyn Database) -> Summary {
    let file = FileInput::get(db);
    if let Some(dump) = file.dump(db) {
        return dump_summary(db, file, dump.module_of(0)).clone();
    }
    let outlines: Vec<_> = file.outlines(db).iter().map(|outline| &**outline).collect();
    let sources = file.documents(db).iter().map(|document| document.source(db));
    let functions =
        sources.filter(|source| source.kind == DocumentKind::Function).map(|source| &*source.text);
    let module = module(db).as_ref().map(|(module, _)| module.clone());
    Summary::new(&outlines, module, functions, file.settings(db))
}

#[salsa::tracked(no_eq, lru = 8)]
pub(crate) fn analysis(db: &dyn Database, document: DocumentInput) -> Result<Arc<Analysis>, String> {
    analyse(db, document)
}

#[salsa::tracked]
pub(crate) fn report(db: &dyn Database, document: DocumentInput) -> Report {
    let &Source { kind, ref text, is_typed_in } = document.source(db);
    if kind == DocumentKind::Function {
        let first = || if is_typed_in { analysis(db, document).clone() } else { analyse(db, document) };
        return Report::of_function(text, summary(db), first, &|| db.unwind_if_revision_cancelled());
    }
    let is_module = kind == DocumentKind::Module && module_document(db) == Some(document);
    let module = is_module.then(|| module(db).as_ref()).flatten();
    Report::of_text(kind, text, module.map(|(_, faults)| &faults[..]))
}

/// A function's entry in the outline, which editors ask for again after each edit.
#[salsa::tracked]
pub(crate) fn item(db: &dyn Database, document: DocumentInput) -> Option<Item> {
    let is_typed_in = document.source(db).is_typed_in;
    let analysis = if is_typed_in { analysis(db, document).clone() } else { analyse(db, document) };
    function_item(&analysis.ok()?.function)
}

/// As `analysis`, but not kept.
pub(crate) fn analyse(db: &dyn Database, document: DocumentInput) -> Result<Arc<Analysis>, String> {
    let (text, summary) = (document.source(db).text.clone(), summary(db));
    contain(|| Arc::new(Analysis::new(text, summary)))
}

/// The section has to be whole.
#[salsa::tracked(no_eq, lru = 8)]
pub(crate) fn section_analysis(db: &dyn Database, file: FileInput, section: usize) -> Option<Arc<Analysis>> {
    analyse_section(db, file, section)
}

/// As `section_analysis`, but not kept.
pub(crate) fn analyse_section(db: &dyn Database, file: FileInput, section: usize) -> Option<Arc<Analysis>> {
    let dump = file.dump(db).as_ref()?;
    let summary = dump_summary(db, file, dump.module_of(section));
    contain(|| Arc::new(dump.analyse(section, summary))).ok()
}

/// For the sections that follow one print of the IR module.
#[salsa::tracked(no_eq, lru = 4)]
fn dump_summary(db: &dyn Database, file: FileInput, module: Option<usize>) -> Summary {
    file.dump(db).as_ref().expect("only a dump has sections").summary(module, file.settings(db))
}

/// Owns a database and keeps its inputs in step with a text.
pub(crate) struct Store {
    pub db: Db,
    file: FileInput,
    /// salsa never frees an input, so those of deleted documents are blanked and used again.
    spare: Vec<DocumentInput>,
}

impl Store {
    pub fn new(db: Db) -> Store {
        Store {
            file: FileInput::new(&db, Vec::new(), Vec::new(), Arc::default(), None),
            db,
            spare: Vec::new(),
        }
    }

    /// Stops whoever still reads the database, if anything has changed.
    pub fn update(&mut self, text: &Text, settings: &Arc<Settings>) {
        let documents = text.documents();
        if self.file.dump(&self.db).as_ref().map(Arc::as_ptr) != text.dump().map(Arc::as_ptr) {
            self.file.set_dump(&mut self.db).to(text.dump().cloned());
        }
        if self.file.settings(&self.db) != settings {
            self.file.set_settings(&mut self.db).to(settings.clone());
        }
        let old = self.file.documents(&self.db).clone();
        let is_same = |(input, document): &(&DocumentInput, &Document)| self.holds(**input, document);
        let head = old.iter().zip(documents).take_while(is_same).count();
        let tail = old[head..].iter().rev().zip(documents[head..].iter().rev()).take_while(is_same).count();
        let (replaced, changed) = (head..old.len() - tail, &documents[head..documents.len() - tail]);
        let is_typed_in = !old.is_empty() && changed.len() <= MOST_TYPED_IN;

        // Setting a field reruns its readers even if the value is the same.
        let outlines: Vec<_> = changed.iter().map(|it| Arc::new(Outline::new(it.kind, &it.text))).collect();
        if self.file.outlines(&self.db)[replaced.clone()] != outlines {
            let mut all = self.file.outlines(&self.db).clone();
            all.splice(replaced.clone(), outlines);
            self.file.set_outlines(&mut self.db).to(all);
        }
        let mut reusable = old[replaced.clone()].iter().copied();
        let mut inputs = old[..head].to_vec();
        for document in changed {
            let source = Source { kind: document.kind, text: document.text.clone(), is_typed_in };
            let Some(input) = reusable.next().or_else(|| self.spare.pop()) else {
                inputs.push(DocumentInput::new(&self.db, source));
                continue;
            };
            if !self.holds(input, document) {
                input.set_source(&mut self.db).to(source);
            }
            inputs.push(input);
        }
        for unused in reusable {
            let blank = Source { kind: DocumentKind::Comments, text: Arc::default(), is_typed_in: false };
            unused.set_source(&mut self.db).to(blank);
            self.spare.push(unused);
        }
        inputs.extend(&old[replaced.end..]);
        if inputs != old {
            self.file.set_documents(&mut self.db).to(inputs);
        }
    }

    fn holds(&self, input: DocumentInput, document: &Document) -> bool {
        let source = input.source(&self.db);
        Arc::ptr_eq(&source.text, &document.text) && source.kind == document.kind
    }
}

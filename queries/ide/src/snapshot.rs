//! One version of an open file. Each feature adds its question in an `impl Snapshot` of its own module.

use std::ops::Deref;
use std::sync::Arc;

use mir_syntax::Span;
use mir_syntax::stream::DocumentKind;
use salsa::Database;

use crate::database::{self, Db, DocumentInput, FileInput};
use crate::dump::LARGEST_SWEEP;
use crate::outline::Part;
use crate::{Analysis, Finding, Settings, Summary, Text, findings};

const MOST_KEPT: usize = 16;

pub struct Snapshot {
    pub(crate) db: Db,
    text: Arc<Text>,
    settings: Arc<Settings>,
}

/// A function in its file. Its own spans count from `start`.
pub(crate) struct Located<'a> {
    pub snapshot: &'a Snapshot,
    pub start: u32,
    analysis: Arc<Analysis>,
}

impl Snapshot {
    pub(crate) fn new(db: Db, text: Arc<Text>, settings: Arc<Settings>) -> Snapshot {
        Snapshot { db, text, settings }
    }

    pub fn text(&self) -> &Text {
        &self.text
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    pub fn summary(&self) -> &Summary {
        database::summary(&self.db)
    }

    /// Unwinds if the answer is no longer wanted. Long loops call this.
    pub(crate) fn poll(&self) {
        self.db.unwind_if_revision_cancelled();
    }

    pub(crate) fn function_at(&self, offset: u32) -> Option<Located<'_>> {
        self.functions_in(Span::at(offset)).next()
    }

    /// The functions that `span` touches. A few are kept for the next question; a sweep over many is not.
    pub(crate) fn functions_in(&self, span: Span) -> impl Iterator<Item = Located<'_>> {
        self.documents_in(span).chain(self.sections_in(span))
    }

    /// Whether `functions_in` answers for `span`. Of a large dump, only the part in view is analysed.
    pub fn may_sweep(&self, span: Span) -> bool {
        self.text.dump().is_none() || span.len() <= LARGEST_SWEEP
    }

    fn sections_in(&self, span: Span) -> impl Iterator<Item = Located<'_>> {
        let sections =
            self.text.dump().filter(|_| self.may_sweep(span)).map_or(0..0, |dump| dump.sections_in(span));
        let (file, keeps) = (FileInput::get(&self.db), sections.len() <= MOST_KEPT);
        sections.filter_map(move |position| {
            let section = Some(&self.text.dump()?.sections[position]).filter(|section| section.is_whole)?;
            let analysis = if keeps {
                database::section_analysis(&self.db, file, position).clone()
            } else {
                database::analyse_section(&self.db, file, position)
            };
            Some(Located { snapshot: self, start: section.span.start, analysis: analysis? })
        })
    }

    fn documents_in(&self, span: Span) -> impl Iterator<Item = Located<'_>> {
        let positions = self.text.documents_in(span);
        let keeps = positions.len() <= MOST_KEPT;
        positions.filter_map(move |position| {
            let document =
                self.text.documents().get(position).filter(|it| it.kind == DocumentKind::Function)?;
            let input = self.inputs()[position];
            let analysis = if keeps {
                database::analysis(&self.db, input).clone()
            } else {
                database::analyse(&self.db, input)
            };
            Some(Located { snapshot: self, start: document.start, analysis: analysis.ok()? })
        })
    }

    /// In the order of the text.
    pub fn findings(&self) -> Vec<Finding> {
        if let Some(dump) = self.text.dump() {
            return dump.findings(&self.settings);
        }
        let parts = self.parts();
        findings::foreign(&parts, &self.settings).unwrap_or_else(|| {
            let reports: Vec<_> =
                self.inputs().iter().map(|&input| database::report(&self.db, input)).collect();
            findings::assemble(&parts, &reports, self.summary(), &self.settings)
        })
    }

    /// Every document with its outline, which has a function's name without resolving it.
    pub(crate) fn parts(&self) -> Vec<Part<'_>> {
        let documents = self.text.documents().iter().zip(FileInput::get(&self.db).outlines(&self.db));
        documents.map(|(it, outline)| Part { start: it.start, text: &it.text, outline }).collect()
    }

    pub(crate) fn inputs(&self) -> &[DocumentInput] {
        FileInput::get(&self.db).documents(&self.db)
    }
}

impl Located<'_> {
    pub(crate) fn values(&self) -> &mir_analysis::values::Values {
        self.analysis.values(&|| self.snapshot.poll())
    }

    /// The file's line, from 0, that holds an offset of this function.
    pub fn line(&self, offset: u32) -> u32 {
        self.snapshot.text.lines().line(self.start + offset)
    }
}

impl Deref for Located<'_> {
    type Target = Analysis;

    fn deref(&self) -> &Analysis {
        &self.analysis
    }
}

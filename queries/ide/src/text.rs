//! The text of an open file, cut into documents. An edit cuts again only around itself.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use mir_syntax::Span;
use mir_syntax::stream::{self, DocumentKind};

use crate::Lines;
use crate::dump::{Dump, is_dump};

/// In bytes.
pub const LARGEST_FILE: usize = 512 << 20;

#[derive(Debug)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the file is larger than the limit of {} MiB", LARGEST_FILE >> 20)
    }
}

#[derive(Clone, Default)]
pub struct Text {
    lines: Lines,
    /// None in a pass dump.
    documents: Vec<Document>,
    dump: Option<Arc<Dump>>,
}

/// A function, the IR module or the comments between them. The documents of a file tile it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Document {
    pub kind: DocumentKind,
    /// The offset in the file from which the document's own spans count.
    pub start: u32,
    pub text: Arc<str>,
}

impl Document {
    /// Its place in the file.
    pub fn span(&self) -> Span {
        Span::new(0, self.text.len()).shifted(self.start)
    }
}

impl Text {
    pub fn lines(&self) -> &Lines {
        &self.lines
    }

    pub fn documents(&self) -> &[Document] {
        &self.documents
    }

    pub fn dump(&self) -> Option<&Arc<Dump>> {
        self.dump.as_ref()
    }

    /// The indices of the documents that `span` touches; for an empty span, the one it lies in.
    pub fn documents_in(&self, span: Span) -> Range<usize> {
        let started_by = |offset| self.documents.partition_point(|document| document.start <= offset);
        started_by(span.start).saturating_sub(1)..started_by(span.end)
    }

    /// Replaces `span`, whose ends lie between characters.
    pub(crate) fn edit(&mut self, span: Span, new: &str) -> Result<(), TooLarge> {
        if self.lines.span().len() - span.len() + new.len() > LARGEST_FILE {
            return Err(TooLarge);
        }
        let touched = self.documents_in(span);
        if span == self.lines.span() {
            self.read(new);
            return Ok(());
        }
        self.lines.replace(span, new);
        if self.dump.is_some() {
            self.read(&self.lines.slice(self.lines.span()));
            return Ok(());
        }
        for later in &mut self.documents[touched.end..] {
            later.start = later.start - span.len() as u32 + new.len() as u32;
        }
        // The first line of a document decides where the one before it ends.
        let first = touched.start.saturating_sub(1);
        let mut last = touched.end;
        loop {
            let start = self.documents[first].start;
            let next = self.documents.get(last);
            let end = next.map_or(self.lines.span().end, |next| next.span().end);
            let replaced = first..self.documents.len().min(last + 1);
            let text = self.lines.slice(Span { start, end });
            if is_dump(&text) {
                self.read(&self.lines.slice(self.lines.span()));
                return Ok(());
            }
            let fresh = cut(&text, start, &self.documents[replaced.clone()]);
            // Once an untouched document starts where it did, all after it are as they were.
            if next.is_none() || fresh.last() == next {
                self.documents.splice(replaced, fresh);
                return Ok(());
            }
            last += last - first;
        }
    }

    fn read(&mut self, text: &str) {
        *self = if is_dump(text) {
            let dump = Dump::new(text);
            Text { lines: dump.lines.clone(), documents: Vec::new(), dump: Some(Arc::new(dump)) }
        } else {
            Text { lines: Lines::new(text), documents: cut(text, 0, &self.documents), dump: None }
        };
    }
}

/// Cuts `text`, which lies at `start`. A document that is also at either end of `old` shares its text
/// with that one, which is how the database sees at a glance that it is unchanged.
fn cut(text: &str, start: u32, old: &[Document]) -> Vec<Document> {
    let found: Vec<_> = stream::documents(text).collect();
    let document = |(index, found_here): (usize, &stream::Document)| {
        let own = &text[found_here.span];
        let same_places = [Some(index), (index + old.len()).checked_sub(found.len())];
        let unchanged =
            same_places.into_iter().filter_map(|place| old.get(place?)).find(|old| *old.text == *own);
        let text = unchanged.map_or_else(|| own.into(), |old| old.text.clone());
        Document { kind: found_here.kind, start: start + found_here.span.start, text }
    };
    found.iter().enumerate().map(document).collect()
}

//! Between byte spans and LSP's positions, ranges and edits.

use std::collections::HashMap;
use std::ops::Deref;

use mir_ide::{Encoding, LineColumn, Lines, Snapshot};
use mir_syntax::Span;
use tower_lsp::lsp_types::*;

use super::Editor;

/// What a handler gets: the `Snapshot` of one version, with conversions that fit it.
pub struct File<'a> {
    pub snapshot: &'a Snapshot,
    pub uri: &'a Url,
    pub version: i32,
    pub(super) editor: &'a Editor,
}

impl Deref for File<'_> {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        self.snapshot
    }
}

impl File<'_> {
    /// `None` past the last line.
    pub fn offset(&self, position: Position) -> Option<u32> {
        self.text().lines().offset(line_column(position), self.editor.encoding)
    }

    pub fn span(&self, range: Range) -> Span {
        span(self.text().lines(), range, self.editor.encoding)
    }

    pub fn range(&self, span: Span) -> Range {
        range(self.text().lines(), span, self.editor.encoding)
    }

    pub fn location(&self, span: Span) -> Location {
        Location::new(self.uri.clone(), self.range(span))
    }

    /// Names the version, so that the editor refuses the edit once the text has moved on. Neovim does that
    /// without announcing it, so only an editor that denies it gets a plain edit.
    pub fn workspace_edit(&self, edits: &[mir_syntax::TextEdit]) -> WorkspaceEdit {
        let edits = edits.iter().map(|edit| TextEdit::new(self.range(edit.span), edit.text.clone()));
        let workspace = self.editor.capabilities.workspace.as_ref();
        if workspace.and_then(|workspace| workspace.workspace_edit.as_ref()?.document_changes) == Some(false)
        {
            return WorkspaceEdit::new(HashMap::from([(self.uri.clone(), edits.collect())]));
        }
        let edit = TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier::new(self.uri.clone(), self.version),
            edits: edits.map(OneOf::Left).collect(),
        };
        WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(vec![edit])), ..Default::default() }
    }
}

/// UTF-8 where the client offers it, since spans are bytes; else LSP's default.
pub fn choose_encoding(capabilities: &ClientCapabilities) -> (Encoding, PositionEncodingKind) {
    let offered = capabilities.general.as_ref().and_then(|general| general.position_encodings.as_ref());
    if offered.is_some_and(|offered| offered.contains(&PositionEncodingKind::UTF8)) {
        (Encoding::Utf8, PositionEncodingKind::UTF8)
    } else {
        (Encoding::Utf16, PositionEncodingKind::UTF16)
    }
}

/// A range that is reversed or reaches past the end is brought into the text.
pub fn span(lines: &Lines, range: Range, encoding: Encoding) -> Span {
    let [start, end] = [range.start, range.end]
        .map(|at| lines.offset(line_column(at), encoding).unwrap_or(lines.span().end));
    Span { start: start.min(end), end: start.max(end) }
}

pub fn range(lines: &Lines, span: Span, encoding: Encoding) -> Range {
    Range::new(position(lines, span.start, encoding), position(lines, span.end, encoding))
}

fn position(lines: &Lines, offset: u32, encoding: Encoding) -> Position {
    let LineColumn { line, column } = lines.line_column(offset, encoding);
    Position::new(line, column)
}

fn line_column(position: Position) -> LineColumn {
    LineColumn { line: position.line, column: position.character }
}

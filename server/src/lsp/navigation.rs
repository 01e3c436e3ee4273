//! Definition, references, highlights and rename.

use mir_ide::Role;
use tower_lsp::lsp_types::*;

use super::convert::File;

pub fn rename_capability() -> OneOf<bool, RenameOptions> {
    OneOf::Right(RenameOptions {
        prepare_provider: Some(true),
        work_done_progress_options: Default::default(),
    })
}

pub fn definition(file: &File, position: Position) -> Option<GotoDefinitionResponse> {
    let offset = file.offset(position)?;
    if let Some((path, line)) = file.opcode_source(offset) {
        let start = Position::new(line - 1, 0);
        return Some(Location::new(Url::from_file_path(path).ok()?, Range::new(start, start)).into());
    }
    let spans = file.definitions(offset);
    Some(spans.into_iter().map(|span| file.location(span)).collect::<Vec<_>>().into())
}

pub fn references(file: &File, position: Position, context: ReferenceContext) -> Option<Vec<Location>> {
    let usages = file.references(file.offset(position)?).into_iter();
    let wanted = usages.filter(|usage| context.include_declaration || usage.role == Role::Read);
    Some(wanted.map(|usage| file.location(usage.span)).collect())
}

pub fn highlights(file: &File, position: Position) -> Option<Vec<DocumentHighlight>> {
    let highlights = file.highlights(file.offset(position)?).into_iter().map(|usage| {
        let kind = match usage.role {
            Role::Declaration => DocumentHighlightKind::TEXT,
            Role::Write => DocumentHighlightKind::WRITE,
            Role::Read => DocumentHighlightKind::READ,
        };
        DocumentHighlight { range: file.range(usage.span), kind: Some(kind) }
    });
    Some(highlights.collect())
}

pub fn prepare_rename(file: &File, position: Position) -> Option<Result<PrepareRenameResponse, String>> {
    Some(file.renamable(file.offset(position)?).map(|span| PrepareRenameResponse::Range(file.range(span))))
}

pub fn rename(file: &File, position: Position, name: &str) -> Option<Result<WorkspaceEdit, String>> {
    Some(file.rename(file.offset(position)?, name).map(|edits| file.workspace_edit(&edits)))
}

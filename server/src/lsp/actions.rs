//! `textDocument/codeAction`.

use mir_ide::{Action, ActionKind};
use tower_lsp::lsp_types::*;

use super::convert::File;
use super::diagnostics::diagnostic;
use super::{cleanups, dump};

const KINDS: [(ActionKind, CodeActionKind); 3] = [
    (ActionKind::QuickFix, CodeActionKind::QUICKFIX),
    (ActionKind::Rewrite, CodeActionKind::REFACTOR_REWRITE),
    (ActionKind::FixAll, CodeActionKind::SOURCE_FIX_ALL),
];

pub fn capability() -> CodeActionProviderCapability {
    let kinds =
        KINDS.into_iter().map(|(_, name)| name).chain(cleanups::kinds()).chain([dump::ACTION_KIND]).collect();
    CodeActionOptions { code_action_kinds: Some(kinds), resolve_provider: Some(true), ..Default::default() }
        .into()
}

pub fn actions(file: &File, range: Range, only: Option<Vec<CodeActionKind>>) -> Option<CodeActionResponse> {
    let is_wanted = |name: &CodeActionKind| {
        only.as_ref().is_none_or(|only| only.iter().any(|prefix| name.as_str().starts_with(prefix.as_str())))
    };
    if file.text().dump().is_some() {
        return dump::actions(file, range, is_wanted);
    }
    let mut response = Vec::new();
    for (kind, name) in KINDS.iter().filter(|(_, name)| is_wanted(name)) {
        let actions = file.actions(*kind, file.span(range));
        response.extend(actions.into_iter().map(|action| code_action(file, action, name.clone()).into()));
    }
    response.extend(cleanups::actions(file, range, is_wanted).into_iter().map(Into::into));
    Some(response)
}

fn code_action(file: &File, action: Action, kind: CodeActionKind) -> CodeAction {
    CodeAction {
        title: action.title,
        kind: Some(kind),
        diagnostics: action.mends.map(|finding| vec![diagnostic(file, &finding)]),
        edit: Some(file.workspace_edit(&action.edits)),
        is_preferred: action.preferred.then_some(true),
        ..Default::default()
    }
}

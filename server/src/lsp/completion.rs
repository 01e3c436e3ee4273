//! Completion and signature help.

use mir_ide::{Completion, CompletionKind};
use tower_lsp::lsp_types::*;

use super::convert::File;

pub fn capability() -> CompletionOptions {
    let triggers = ["%", "$", ".", ":", "@", "(", "=", "-", "+"];
    CompletionOptions { trigger_characters: Some(triggers.map(String::from).into()), ..Default::default() }
}

pub fn signature_capability() -> SignatureHelpOptions {
    SignatureHelpOptions {
        trigger_characters: Some([" ", ","].map(String::from).into()),
        ..Default::default()
    }
}

pub fn completion(file: &File, position: Position) -> Option<CompletionResponse> {
    let completions = file.completions(file.offset(position)?);
    let capabilities = file.editor.capabilities.text_document.as_ref().and_then(|it| it.completion.as_ref());
    let takes_snippets =
        capabilities.and_then(|it| it.completion_item.as_ref()?.snippet_support) == Some(true);
    let (range, typed) = (file.range(completions.span), file.text().lines().slice(completions.span));
    let items = completions.items.into_iter().enumerate().map(|(rank, completion)| {
        let Completion { label, kind, detail, documentation, snippet } = completion;
        let (format, text) = match snippet {
            Some(snippet) if takes_snippets => (InsertTextFormat::SNIPPET, snippet.with_stops()),
            Some(snippet) => (InsertTextFormat::PLAIN_TEXT, snippet.plain()),
            None => (InsertTextFormat::PLAIN_TEXT, label.clone()),
        };
        CompletionItem {
            kind: Some(item_kind(kind)),
            detail: Some(detail).filter(|detail| !detail.is_empty()),
            documentation: (!documentation.is_empty()).then_some(Documentation::String(documentation)),
            sort_text: Some(format!("{rank:03}")),
            // An editor filters again in its own way, and would drop a match from the middle of a name.
            filter_text: (!label.starts_with(&typed)).then(|| format!("{typed}{label}")),
            insert_text_format: Some(format),
            text_edit: Some(TextEdit::new(range, text).into()),
            label,
            ..Default::default()
        }
    });
    // The ranking and the context change with each letter.
    Some(CompletionList { is_incomplete: true, items: items.collect() }.into())
}

pub fn signature_help(file: &File, position: Position) -> Option<SignatureHelp> {
    let help = file.signature_help(file.offset(position)?)?;
    // The text is ASCII, so bytes count alike in each encoding.
    let parameters = help.operands.iter().map(|operand| ParameterInformation {
        label: ParameterLabel::LabelOffsets([operand.start as u32, operand.end as u32]),
        documentation: None,
    });
    let active_parameter = Some(help.active.unwrap_or(help.operands.len()) as u32);
    let parameters = Some(parameters.collect());
    let signature =
        SignatureInformation { label: help.text, documentation: None, parameters, active_parameter };
    Some(SignatureHelp { signatures: vec![signature], active_signature: Some(0), active_parameter })
}

fn item_kind(kind: CompletionKind) -> CompletionItemKind {
    match kind {
        CompletionKind::Opcode => CompletionItemKind::FUNCTION,
        CompletionKind::Register => CompletionItemKind::VARIABLE,
        CompletionKind::Class => CompletionItemKind::CLASS,
        CompletionKind::Block => CompletionItemKind::REFERENCE,
        CompletionKind::Field => CompletionItemKind::FIELD,
        CompletionKind::Keyword => CompletionItemKind::KEYWORD,
        CompletionKind::Value => CompletionItemKind::ENUM_MEMBER,
    }
}

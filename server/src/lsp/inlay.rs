//! `textDocument/inlayHint`.

use mir_ide::InlayKind;
use mir_syntax::Span;
use tower_lsp::lsp_types::{InlayHint, InlayHintKind, Range};

use super::convert::File;

pub fn hints(file: &File, range: Range) -> Vec<InlayHint> {
    let convert = |hint: mir_ide::InlayHint| {
        let is_name = hint.kind == InlayKind::OperandName;
        InlayHint {
            position: file.range(Span::at(hint.offset)).start,
            label: hint.label.into(),
            kind: Some(if is_name { InlayHintKind::PARAMETER } else { InlayHintKind::TYPE }),
            tooltip: hint.tooltip.map(Into::into),
            padding_left: (!is_name).then_some(true),
            padding_right: is_name.then_some(true),
            text_edits: None,
            data: None,
        }
    };
    file.inlay_hints(file.span(range)).into_iter().map(convert).collect()
}

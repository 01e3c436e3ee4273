//! `textDocument/hover`.

use tower_lsp::lsp_types::{Hover, HoverContents, MarkupContent, MarkupKind, Position};

use super::convert::File;

pub fn hover(file: &File, position: Position) -> Option<Hover> {
    let hover = file.hover(file.offset(position)?)?;
    let content =
        MarkupContent { kind: MarkupKind::Markdown, value: hover.content.render(file.uri.as_str()) };
    Some(Hover { contents: HoverContents::Markup(content), range: Some(file.range(hover.span)) })
}

//! Document symbols, folding ranges and selection ranges.

use mir_ide::{Item, ItemKind};
use tower_lsp::lsp_types::*;

use super::convert::File;

pub fn symbols(file: &File) -> Option<DocumentSymbolResponse> {
    let capabilities = file.editor.capabilities.text_document.as_ref();
    if capabilities.and_then(|it| it.document_symbol.as_ref()?.hierarchical_document_symbol_support)
        == Some(true)
    {
        return Some(DocumentSymbolResponse::Nested(
            file.items().into_iter().map(|it| nested(file, it)).collect(),
        ));
    }
    let mut symbols = Vec::new();
    for item in file.items() {
        symbols.push(information(item.name.clone(), item.kind, file.location(item.span), None));
        let children = item.children.into_iter();
        symbols.extend(
            children.map(|it| information(it.name, it.kind, file.location(it.span), Some(&item.name))),
        );
    }
    Some(DocumentSymbolResponse::Flat(symbols))
}

pub fn folds(file: &File) -> Option<Vec<FoldingRange>> {
    let lines = file.text().lines();
    let folds = file.folds().into_iter().map(|fold| FoldingRange {
        start_line: lines.line(fold.span.start),
        end_line: lines.line(fold.span.end),
        kind: fold.is_comment.then_some(FoldingRangeKind::Comment),
        ..Default::default()
    });
    Some(folds.collect())
}

pub fn selections(file: &File, positions: Vec<Position>) -> Option<Vec<SelectionRange>> {
    let selection = |position| {
        let outermost_first = file.selections(file.offset(position)?).into_iter().rev();
        outermost_first.fold(None, |parent: Option<SelectionRange>, span| {
            Some(SelectionRange { range: file.range(span), parent: parent.map(Box::new) })
        })
    };
    let nothing = |position| SelectionRange { range: Range::new(position, position), parent: None };
    Some(
        positions
            .into_iter()
            .map(|position| selection(position).unwrap_or_else(|| nothing(position)))
            .collect(),
    )
}

#[expect(deprecated, reason = "the struct cannot be built without its `deprecated` field")]
pub fn information(
    name: String,
    kind: ItemKind,
    location: Location,
    container: Option<&str>,
) -> SymbolInformation {
    let container_name = container.map(String::from);
    SymbolInformation {
        name,
        kind: symbol_kind(kind),
        tags: None,
        deprecated: None,
        location,
        container_name,
    }
}

#[expect(deprecated, reason = "the struct cannot be built without its `deprecated` field")]
fn nested(file: &File, item: Item) -> DocumentSymbol {
    DocumentSymbol {
        name: item.name,
        detail: Some(item.detail).filter(|detail| !detail.is_empty()),
        kind: symbol_kind(item.kind),
        tags: None,
        deprecated: None,
        range: file.range(item.span),
        selection_range: file.range(item.name_span),
        children: Some(item.children.into_iter().map(|child| nested(file, child)).collect()),
    }
}

fn symbol_kind(kind: ItemKind) -> SymbolKind {
    match kind {
        ItemKind::Module => SymbolKind::MODULE,
        ItemKind::Function => SymbolKind::FUNCTION,
        ItemKind::Variable => SymbolKind::VARIABLE,
        ItemKind::Block => SymbolKind::NAMESPACE,
        ItemKind::Constant => SymbolKind::CONSTANT,
        ItemKind::Change => SymbolKind::EVENT,
        ItemKind::NoChange => SymbolKind::NULL,
    }
}

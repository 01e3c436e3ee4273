//! The shape of a file: its symbols, what can be folded, and the ranges around a cursor.

use mir_machine::Function;
use mir_syntax::Span;
use mir_syntax::body::{OperandKind, ReferenceKind};
use mir_syntax::lines::lines_from;
use mir_syntax::stream::{self, DocumentKind};

use crate::{Document, Located, Snapshot};

#[derive(Debug, PartialEq)]
pub struct Item {
    pub name: String,
    pub detail: String,
    pub kind: ItemKind,
    pub span: Span,
    pub name_span: Span,
    pub children: Vec<Item>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Module,
    Function,
    Variable,
    Block,
    Constant,
    /// A section of a dump that its pass changed.
    Change,
    /// One that it did not.
    NoChange,
}

/// From the first line, which stays visible, to the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fold {
    pub span: Span,
    pub is_comment: bool,
}

/// The machine functions of a file that is not open, and where their names are.
pub fn function_names(text: &str) -> impl Iterator<Item = (String, Span)> {
    stream::documents(text).filter(|document| document.kind == DocumentKind::Function).filter_map(
        |document| {
            let (name, span) = stream::function_name(&text[document.span])?;
            Some((name.into_owned(), span.shifted(document.span.start)))
        },
    )
}

impl Snapshot {
    /// The IR module with its globals, and each function with its tables and blocks.
    pub fn items(&self) -> Vec<Item> {
        if let Some(dump) = self.text().dump() {
            return dump.items();
        }
        let functions = self.functions_in(self.text().lines().span()).filter_map(|at| function_item(&at));
        self.module_item().into_iter().chain(functions).collect()
    }

    pub fn folds(&self) -> Vec<Fold> {
        let mut folds = self.text().dump().map(|dump| dump.folds()).unwrap_or_default();
        self.text().documents().iter().for_each(|document| document_folds(document, &mut folds));
        folds.sort_by_key(|fold| (fold.span.start, !fold.span.end));
        folds.dedup_by_key(|fold| fold.span.start);
        folds
    }

    /// Ever larger spans around `offset`, up to the whole file.
    pub fn selections(&self, offset: u32) -> Vec<Span> {
        let text = self.text();
        let mut spans = vec![text.lines().span()];
        spans.extend(text.documents()[text.documents_in(Span::at(offset))].iter().map(trimmed));
        match self.function_at(offset) {
            Some(at) => {
                spans.extend(
                    function_spans(&at.function, offset - at.start).iter().map(|it| it.shifted(at.start)),
                );
            }
            None => {
                spans.push(text.lines().line_span(text.lines().line(offset)));
                spans.extend(self.subject(offset).map(|subject| subject.occurrence.span));
            }
        }
        spans.retain(|span| span.touches(offset) && !span.is_empty());
        spans.sort_by_key(|span| std::cmp::Reverse(span.len()));
        spans.dedup_by(|inner, outer| inner == outer || outer.cover(*inner) != *outer);
        spans.reverse();
        spans
    }

    fn module_item(&self) -> Option<Item> {
        let (start, module) = self.module()?;
        let globals = module.globals().map(|global| {
            let kind = if global.is_function() { ItemKind::Function } else { ItemKind::Variable };
            let name = module.text()[global.name_span()].into();
            Item::leaf(
                name,
                String::new(),
                kind,
                global.full_span().shifted(start),
                global.name_span().shifted(start),
            )
        });
        let span = Span::new(0, module.text().trim_end().len()).shifted(start);
        let triple = module.triple().unwrap_or_default().into();
        let module = Item::leaf("IR module".into(), triple, ItemKind::Module, span, Span::at(start));
        Some(Item { children: globals.collect(), ..module })
    }
}

impl Item {
    pub(crate) fn leaf(name: String, detail: String, kind: ItemKind, span: Span, name_span: Span) -> Item {
        Item { name, detail, kind, span: span.cover(name_span), name_span, children: Vec::new() }
    }
}

fn function_item(at: &Located) -> Option<Item> {
    let function = &at.function;
    let leaf = |name, detail, kind, span: Span, name_span: Span| {
        Item::leaf(name, detail, kind, span.shifted(at.start), name_span.shifted(at.start))
    };
    let name = function.root().get("name").filter(|_| !function.name.trim().is_empty())?;
    let entries = ReferenceKind::TABLES.into_iter().flat_map(|(table, prefix)| {
        let kind = if prefix.ends_with("stack") { ItemKind::Variable } else { ItemKind::Constant };
        let entries = function.table(table).iter();
        entries.map(move |it| leaf(format!("{prefix}.{}", it.id), it.name.clone(), kind, it.span, it.id_span))
    });
    let blocks = function.body.blocks.iter().filter(|block| !block.label.is_empty()).map(|block| {
        leaf(function.text[block.label].into(), String::new(), ItemKind::Block, block.span, block.label)
    });
    let span = Span::new(0, function.text.trim_end().len());
    let item = leaf(function.name.clone(), String::new(), ItemKind::Function, span, name.value_span());
    Some(Item { children: entries.chain(blocks).collect(), ..item })
}

/// By the lines alone, so that half-typed code folds as it did.
fn document_folds(document: &Document, folds: &mut Vec<Fold>) {
    let text = &*document.text;
    let mut add = |first: Span, last: Span, is_comment| {
        folds.extend(
            (first != last).then(|| Fold { span: first.cover(last).shifted(document.start), is_comment }),
        );
    };
    let lines: Vec<_> = lines_from(text, 0).collect();
    let is_comment = |line: &Span| text[*line].trim_start().starts_with([';', '#']);
    for run in lines.chunk_by(|first, second| is_comment(first) && is_comment(second)) {
        add(run[0], run[run.len() - 1], true);
    }
    // What is open, outermost first, by depth. A label holds its instructions however they are indented.
    let mut open: Vec<(usize, Span)> = Vec::new();
    let mut last = Span::default();
    let mut label_depth = None;
    let mut bundle_depth = 0;
    let is_marker = |line: &Span| ["---", "..."].iter().any(|marker| text[*line].starts_with(marker));
    let code = lines.iter().filter(|line| !is_comment(line) && !text[**line].trim().is_empty());
    for &line in code.clone().filter(|line| !is_marker(line)) {
        let content = text[line].trim();
        let indentation = text[line].len() - text[line].trim_start().len();
        let depth = match label_depth {
            _ if content.starts_with("bb.") => *label_depth.get_or_insert(indentation),
            Some(label) if indentation > 0 => label + 1 + bundle_depth,
            _ => {
                indentation
                    + usize::from(
                        content == "}" || content.ends_with(':') && document.kind == DocumentKind::Module,
                    )
            }
        };
        bundle_depth = if content.ends_with('{') {
            1
        } else if content == "}" {
            0
        } else {
            bundle_depth
        };
        while let Some((_, first)) = open.pop_if(|(outer, _)| *outer >= depth) {
            add(first, last, false);
        }
        open.push((depth, line));
        last = line;
    }
    open.into_iter().for_each(|(_, first)| add(first, last, false));
    // A folded function shows its name, and not a row of dashes.
    let first = code.clone().find(|line| document.kind == DocumentKind::Module || !is_marker(line));
    if let (Some(&first), Some(&last)) = (first, code.clone().next_back()) {
        add(first, last, false);
    }
}

fn function_spans(function: &Function, offset: u32) -> Vec<Span> {
    let mut spans = Vec::new();
    for field in function.all_fields() {
        let (key, value) = (field.node.key_span(), field.node.span());
        let entry = if key.is_empty() { value } else { key.cover(value) };
        spans
            .extend([key, field.node.value_span(), value, entry].into_iter().filter(|it| it.touches(offset)));
    }
    if let Some(block) = function.block_at(offset).map(|block| block.syntax()) {
        spans.extend(
            [block.span, block.label].into_iter().chain(block.successor_list).chain(block.live_in_list),
        );
        spans.extend(block.successors.iter().map(|successor| successor.span));
    }
    spans.extend(function.reference_at(offset).map(|id| function.body.references[id].span));
    if let Some(instruction) = function.instruction_at(offset) {
        let mut members = std::iter::successors(Some(instruction), |member| member.previous());
        let head = members.find(|member| !member.is_inside_bundle());
        spans.extend(head.and_then(|head| head.bundle().map(|member| member.span()).reduce(Span::cover)));
        spans.extend([instruction.span(), instruction.syntax().opcode]);
        spans.extend(instruction.memory_operands().iter().map(|operand| operand.span));
    }
    if let Some(operand) = function.operand_at(offset) {
        spans.push(operand.span());
        if let OperandKind::Register(register) = operand.kind() {
            spans.extend([register.name, register.subregister, register.class]);
        }
    }
    spans
}

fn trimmed(document: &Document) -> Span {
    Span::new(0, document.text.trim_end().len()).shifted(document.start)
}

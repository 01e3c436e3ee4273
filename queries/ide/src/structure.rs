//! The shape of a file: its symbols, and the ranges around a cursor.

use mir_machine::Function;
use mir_syntax::Span;
use mir_syntax::body::{OperandKind, ReferenceKind};
use mir_syntax::stream::{self, DocumentKind};

use crate::{Document, Snapshot, database};

#[derive(Clone, Debug, PartialEq)]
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
        let documents = self.text().documents().iter().zip(self.inputs());
        let functions = documents.filter(|(document, _)| document.kind == DocumentKind::Function).filter_map(
            |(document, &input)| Some(database::item(&self.db, input).clone()?.shifted(document.start)),
        );
        self.module_item().into_iter().chain(functions).collect()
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

    fn shifted(self, by: u32) -> Item {
        let children = self.children.into_iter().map(|child| child.shifted(by)).collect();
        Item { span: self.span.shifted(by), name_span: self.name_span.shifted(by), children, ..self }
    }
}

pub(crate) fn function_item(function: &Function) -> Option<Item> {
    let name = function.root().get("name").filter(|_| !function.name.trim().is_empty())?;
    let entries = ReferenceKind::TABLES.into_iter().flat_map(|(table, prefix)| {
        let kind = if prefix.ends_with("stack") { ItemKind::Variable } else { ItemKind::Constant };
        let entries = function.table(table).iter();
        entries.map(move |it| {
            Item::leaf(format!("{prefix}.{}", it.id), it.name.clone(), kind, it.span, it.id_span)
        })
    });
    let blocks = function.body.blocks.iter().filter(|block| !block.label.is_empty()).map(|block| {
        Item::leaf(function.text[block.label].into(), String::new(), ItemKind::Block, block.span, block.label)
    });
    let span = Span::new(0, function.text.trim_end().len());
    let item = Item::leaf(function.name.clone(), String::new(), ItemKind::Function, span, name.value_span());
    Some(Item { children: entries.chain(blocks).collect(), ..item })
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

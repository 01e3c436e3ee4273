//! An index of the embedded LLVM IR module: what it declares, and where.
//!
//! This is no IR parser. It knows where each declaration starts and ends, reads the few parts that
//! Machine IR refers to, and reports only errors that are certain. A function's body is read when first
//! asked for.

mod constant;
mod lexer;
mod locals;
mod mentions;
mod parser;
mod pointers;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

pub use self::constant::constant_fault;
pub use self::lexer::unescape;
use self::lexer::{Lexer, Token};
pub use self::mentions::{Mention, mentions};
pub use self::pointers::{result_address_space, typed_address_space};
use crate::stream::first_content;
use crate::yaml::block;
use crate::{Diagnostic, Span};

/// Spans count from the start of the module's document.
#[derive(Clone, Debug, Default)]
pub struct Module {
    text: Box<str>,
    triple: Option<Span>,
    datalayout: Option<Span>,
    globals: Vec<GlobalData>,
    names: Names,
    attribute_groups: FxHashMap<u32, Vec<Attribute>>,
    metadata: FxHashMap<u32, MetadataData>,
    gappy_features: OnceLock<Vec<Span>>,
}

/// A value's name without its sigil, quotes and escapes, or an unnamed value's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Name<'a> {
    Named(&'a str),
    Numbered(u32),
}

impl<'a> Name<'a> {
    pub fn new(number: Option<u32>, name: &'a str) -> Name<'a> {
        number.map_or(Name::Named(name), Name::Numbered)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GlobalKind {
    Function,
    Variable,
    /// An alias or an ifunc.
    Alias,
}

/// An argument, a block or an instruction's result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Local {
    pub kind: LocalKind,
    /// Its name where it is defined, or its first word if no name is written.
    pub span: Span,
    /// Whether its type is certainly not a pointer.
    pub never_pointer: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocalKind {
    Argument,
    Block,
    Alloca,
    Instruction,
}

impl Module {
    /// `text` is a document of the kind `Module`.
    pub fn parse(text: &str) -> (Module, Vec<Diagnostic>) {
        let mut module = Module { text: text.into(), ..Module::default() };
        let mut diagnostics = Vec::new();
        if let Some(header) =
            first_content(text, 0).filter(|content| text[content.offset..].starts_with(['|', '>']))
        {
            let content = block::scan_module(text, header.offset, &mut diagnostics).content;
            let mut ir_errors = Vec::new();
            parser::parse(Lexer::new(text, content), &mut module, &mut ir_errors);
            // A line that breaks the block need not be IR at all.
            if diagnostics.is_empty() {
                diagnostics = ir_errors;
            }
        }
        (module, diagnostics)
    }

    /// For a module that a pass has printed. Each print numbers metadata anew, so none of that is kept.
    pub fn of_dump(text: &str) -> Module {
        let mut module = Module { text: text.into(), ..Module::default() };
        parser::parse(Lexer::new(text, Span::new(0, text.len())), &mut module, &mut Vec::new());
        Module { metadata: FxHashMap::default(), ..module }
    }

    /// Empty if the file has no module; llc then makes up a function for each name.
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn triple(&self) -> Option<&str> {
        self.triple.map(|span| &self.text[span]).filter(|triple| !triple.is_empty())
    }

    pub(crate) fn first_parameter_attribute(&self, name: &str) -> Option<Span> {
        self.globals.iter().find_map(|global| {
            let mut lexer = Lexer::new(&self.text, global.parameters);
            while lexer.token != Token::End && lexer.word() != name {
                lexer.advance();
            }
            (lexer.token != Token::End).then_some(lexer.span)
        })
    }

    pub fn datalayout(&self) -> Option<&str> {
        self.datalayout.map(|span| &self.text[span])
    }

    pub fn globals(&self) -> impl Iterator<Item = Global<'_>> {
        self.globals.iter().map(|data| Global { module: self, data })
    }

    pub fn global(&self, name: Name) -> Option<Global<'_>> {
        Some(Global { module: self, data: &self.globals[self.names.get(name)?] })
    }

    pub fn function(&self, name: &str) -> Option<Global<'_>> {
        self.global(Name::Named(name)).filter(|global| global.is_function())
    }

    pub fn metadata(&self, number: u32) -> Option<Metadata<'_>> {
        let data = self.metadata.get(&number)?;
        Some(Metadata {
            kind: &self.text[data.kind],
            span: data.span,
            text: &self.text,
            operands: data.operands,
        })
    }

    /// The functions' `"target-features"` values that have an empty entry.
    pub(crate) fn gappy_features(&self) -> &[Span] {
        self.gappy_features.get_or_init(|| {
            let mut lists: Vec<_> =
                self.globals().filter_map(|it| it.attribute_span("target-features")).collect();
            lists.sort_unstable();
            lists.dedup();
            lists.retain(|&list| !list.is_empty() && self.text[list].split(',').any(str::is_empty));
            lists
        })
    }

    /// In no order.
    pub fn metadata_numbers(&self) -> impl Iterator<Item = u32> {
        self.metadata.keys().copied()
    }
}

impl PartialEq for Module {
    fn eq(&self, other: &Module) -> bool {
        self.text == other.text
    }
}

impl Eq for Module {}

#[derive(Clone, Copy)]
pub struct Global<'a> {
    module: &'a Module,
    data: &'a GlobalData,
}

impl<'a> Global<'a> {
    /// Without `@`, quotes and escapes.
    pub fn name(self) -> Cow<'a, str> {
        unescape(&self.module.text[self.data.name][1..])
    }

    /// With the `@`.
    pub fn name_span(self) -> Span {
        self.data.name
    }

    /// The declaration, without a function's body.
    pub fn span(self) -> Span {
        self.data.header
    }

    /// The text of [`Global::span`].
    pub fn declaration(self) -> &'a str {
        &self.module.text[self.span()]
    }

    /// The declaration with a function's body, up to its closing brace.
    pub fn full_span(self) -> Span {
        if self.data.body.is_empty() { self.span() } else { self.span().cover(self.data.body.shifted(1)) }
    }

    pub fn kind(self) -> GlobalKind {
        self.data.kind
    }

    pub fn is_function(self) -> bool {
        self.kind() == GlobalKind::Function
    }

    pub fn is_definition(self) -> bool {
        self.data.is_definition
    }

    /// In bytes, if it is written.
    pub fn alignment(self) -> Option<u64> {
        self.data.alignment
    }

    /// As written, or 0.
    pub fn address_space(self) -> u32 {
        self.data.address_space
    }

    /// The value of `"name"="value"` or `name(value)`, among its own attributes and its groups'. It is
    /// empty for an attribute that has none.
    pub fn attribute(self, name: &str) -> Option<&'a str> {
        self.attribute_span(name).map(|value| &self.module.text[value])
    }

    fn attribute_span(self, name: &str) -> Option<Span> {
        let is_named = |attribute: &&Attribute| &self.module.text[attribute.name] == name;
        self.all_attributes().rfind(is_named).map(|attribute| attribute.value)
    }

    /// As they are written.
    pub fn attributes(self) -> impl Iterator<Item = &'a str> {
        self.all_attributes().map(|attribute| &self.module.text[attribute.span])
    }

    fn all_attributes(self) -> impl DoubleEndedIterator<Item = &'a Attribute> {
        let groups = self.data.groups.iter().filter_map(|group| self.module.attribute_groups.get(group));
        self.data.attributes.iter().chain(groups.flatten())
    }

    pub fn has_attribute(self, name: &str) -> bool {
        self.attribute(name).is_some()
    }

    /// Unnamed values count from 0 in the order of the text, whatever numbers are written.
    pub fn local(self, name: Name) -> Option<&'a Local> {
        let locals = self.read_locals();
        Some(&locals.all[locals.names.get(name)?])
    }

    /// Where the block of this name starts.
    pub fn block(self, name: Name) -> Option<Span> {
        let text = &*self.module.text;
        let labels = self.data.labels.get_or_init(|| locals::labels(text, self.data.body));
        if let Name::Named(name) = name
            && let Ok(position) = labels.binary_search_by_key(&name, |&label| &text[label])
        {
            return Some(labels[position]);
        }
        self.local(name).filter(|local| local.kind == LocalKind::Block).map(|local| local.span)
    }

    /// In no order.
    pub fn locals(self) -> impl Iterator<Item = (Name<'a>, &'a Local)> {
        let locals = self.read_locals();
        locals.names.iter().map(|(name, index)| (name, &locals.all[index]))
    }

    fn read_locals(self) -> &'a locals::Locals {
        self.data.locals.get_or_init(|| locals::read(&self.module.text, self.data.parameters, self.data.body))
    }
}

/// A numbered metadata node.
#[derive(Clone, Copy)]
pub struct Metadata<'a> {
    /// Such as `DILocation`; empty for a tuple.
    pub kind: &'a str,
    /// From `!N` to the closing bracket.
    pub span: Span,
    text: &'a str,
    operands: Span,
}

impl<'a> Metadata<'a> {
    /// The texts between the commas: `i32 1`, `!2`, `line: 3`.
    pub fn operands(self) -> impl Iterator<Item = &'a str> {
        let mut lexer = Lexer::new(self.text, self.operands);
        std::iter::from_fn(move || {
            let mut operand = None;
            while !matches!(lexer.token, Token::End | Token::Punctuation(b',')) {
                let part = lexer.skip_tree();
                operand = Some(part.cover(operand.unwrap_or(part)));
            }
            lexer.advance();
            operand.map(|span| &self.text[span])
        })
    }

    /// The text after `name:`.
    pub fn field(self, name: &str) -> Option<&'a str> {
        self.operands().find_map(|operand| Some(operand.strip_prefix(name)?.strip_prefix(':')?.trim_start()))
    }
}

#[derive(Clone, Debug)]
struct GlobalData {
    kind: GlobalKind,
    name: Span,
    header: Span,
    is_definition: bool,
    alignment: Option<u64>,
    address_space: u32,
    attributes: Vec<Attribute>,
    groups: Vec<u32>,
    /// Both inside their brackets.
    parameters: Span,
    body: Span,
    labels: OnceLock<Vec<Span>>,
    locals: OnceLock<locals::Locals>,
}

#[derive(Clone, Copy, Debug)]
struct Attribute {
    span: Span,
    name: Span,
    value: Span,
}

#[derive(Clone, Copy, Debug)]
struct MetadataData {
    span: Span,
    kind: Span,
    operands: Span,
}

/// From names to indices.
#[derive(Clone, Debug, Default)]
struct Names {
    named: FxHashMap<Box<str>, usize>,
    numbered: FxHashMap<u32, usize>,
}

impl Names {
    fn get(&self, name: Name) -> Option<usize> {
        match name {
            Name::Named(name) => self.named.get(name).copied(),
            Name::Numbered(number) => self.numbered.get(&number).copied(),
        }
    }

    /// Returns the index that the name had before.
    fn insert(&mut self, name: Name, index: usize) -> Option<usize> {
        match name {
            Name::Named(name) => self.named.insert(name.into(), index),
            Name::Numbered(number) => self.numbered.insert(number, index),
        }
    }

    fn iter(&self) -> impl Iterator<Item = (Name<'_>, usize)> {
        let named = self.named.iter().map(|(name, &index)| (Name::Named(name), index));
        named.chain(self.numbered.iter().map(|(&number, &index)| (Name::Numbered(number), index)))
    }
}

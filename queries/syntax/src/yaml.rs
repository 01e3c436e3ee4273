//! The fields of a function document, as a flat tree over its text.
//!
//! This is the YAML that llc reads, which is not the standard's: a tab may indent, and the lines of a
//! `{ ... }` may start anywhere.

pub(crate) mod block;
mod parser;
mod scalar;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use crate::{Diagnostic, Span};

/// The nodes in the order of the text, each before its children.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fields {
    nodes: Vec<NodeData>,
    body: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// No value is written.
    Empty,
    Plain,
    Quoted,
    /// The lines after a `|`.
    Block,
    Map,
    List,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct NodeData {
    kind: Kind,
    /// Whether the node's own text has an error, so that further ones would only repeat it.
    broken: bool,
    /// Whether it is known to be one word, which needs no decoding.
    is_word: bool,
    /// Empty for the root and for items.
    key: Span,
    span: Span,
    /// The index after its last descendant.
    end: u32,
}

impl Fields {
    pub fn parse(text: &str) -> (Fields, Vec<Diagnostic>) {
        let (nodes, diagnostics) = parser::parse(text);
        let mut fields = Fields { nodes, body: None };
        let is_readable = |body: &Node| body.kind() == Kind::Block || body.is_verbatim();
        let body = fields.root(text).get("body").filter(is_readable);
        fields.body = body.map(Node::value_span);
        (fields, diagnostics)
    }

    /// `text` is the text that was parsed.
    pub fn root<'a>(&'a self, text: &'a str) -> Node<'a> {
        Node { text, nodes: &self.nodes, index: 0 }
    }

    /// The lines of `body`, with their indentation.
    pub fn body(&self) -> Option<Span> {
        self.body
    }
}

/// A value, with its key if it is an entry of a map.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    text: &'a str,
    nodes: &'a [NodeData],
    index: u32,
}

impl<'a> Node<'a> {
    pub fn kind(self) -> Kind {
        self.data().kind
    }

    pub fn is_scalar(self) -> bool {
        matches!(self.kind(), Kind::Plain | Kind::Quoted | Kind::Block)
    }

    /// Whether it is a scalar that means what it spells. Escapes and folded lines leave no text for a span to point into.
    pub fn is_verbatim(self) -> bool {
        matches!(self.kind(), Kind::Plain | Kind::Quoted) && matches!(self.as_str(), Cow::Borrowed(_))
    }

    /// Whether an error in this node's own text has been reported.
    pub fn is_broken(self) -> bool {
        self.data().broken
    }

    #[inline]
    pub fn get(self, key: &str) -> Option<Node<'a>> {
        let is_key =
            |span: Span| span.len() == key.len() && self.text.as_bytes()[span.range()] == *key.as_bytes();
        self.entries().find(|entry| is_key(entry.key_span()))
    }

    /// The entries of a map; none for any other node.
    pub fn entries(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.children(Kind::Map)
    }

    /// The items of a list; none for any other node.
    pub fn items(self) -> impl Iterator<Item = Node<'a>> + Clone {
        self.children(Kind::List)
    }

    /// The items of the list under `key`; none if it is absent.
    pub fn list(self, key: &str) -> impl Iterator<Item = Node<'a>> + Clone + use<'a> {
        self.get(key).into_iter().flat_map(Node::items)
    }

    /// Whether `key` is present and true.
    pub fn flag(self, key: &str) -> bool {
        self.get(key).and_then(Node::as_bool) == Some(true)
    }

    pub fn key(self) -> &'a str {
        &self.text[self.key_span()]
    }

    /// Inside any quotes; empty for the root and for items.
    pub fn key_span(self) -> Span {
        self.data().key
    }

    /// The value, with its quotes or brackets.
    pub fn span(self) -> Span {
        self.data().span
    }

    /// The value inside its quotes.
    pub fn value_span(self) -> Span {
        let span = self.span();
        if self.kind() == Kind::Quoted { Span { start: span.start + 1, end: span.end - 1 } } else { span }
    }

    /// A scalar's text, borrowed unless it has escapes or several lines; empty for other nodes.
    #[inline]
    pub fn as_str(self) -> Cow<'a, str> {
        if self.data().is_word { Cow::Borrowed(&self.text[self.span()]) } else { self.decode() }
    }

    fn decode(self) -> Cow<'a, str> {
        let written = &self.text[self.value_span()];
        match self.kind() {
            Kind::Plain => scalar::decode(written, None),
            Kind::Quoted => scalar::decode(written, self.text[self.span()].chars().next()),
            Kind::Block => Cow::Borrowed(written),
            Kind::Empty | Kind::Map | Kind::List => Cow::Borrowed(""),
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        scalar::boolean(&self.as_str())
    }

    pub fn as_int(self) -> Option<i64> {
        self.as_wide_int()?.try_into().ok()
    }

    /// Holds every signed and unsigned 64-bit value.
    pub fn as_wide_int(self) -> Option<i128> {
        scalar::integer(&self.as_str())
    }

    fn data(self) -> &'a NodeData {
        &self.nodes[self.index as usize]
    }

    fn children(self, kind: Kind) -> impl Iterator<Item = Node<'a>> + Clone {
        let (mut next, end) = (self.index + 1, if self.kind() == kind { self.data().end } else { 0 });
        std::iter::from_fn(move || {
            let child = (next < end).then_some(Node { index: next, ..self })?;
            next = child.data().end;
            Some(child)
        })
    }
}

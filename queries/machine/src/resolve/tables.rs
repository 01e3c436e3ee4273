//! The numbered things of a function: blocks, stack objects, constants, jump tables and metadata.

use std::collections::hash_map;

use mir_syntax::body::{self, Reference, ReferenceKind};
use mir_syntax::yaml::Node;
use mir_syntax::{Diagnostic, Span};

use super::Resolver;
use crate::codes::{REDEFINITION, UNDEFINED_REFERENCE};
use crate::{Entry, Referent};

impl Resolver<'_> {
    pub(super) fn number_blocks(&mut self) {
        for (id, block) in self.body.blocks.iter_enumerated() {
            let Some(number) = block.number else { continue };
            if let Some(Referent::Block(first)) =
                self.define(ReferenceKind::Block, number, Referent::Block(id))
            {
                self.report_redefinition(&format!("bb.{number}"), block.label, self.body.blocks[first].label);
            }
        }
    }

    pub(super) fn read_tables(&mut self, root: Node) {
        let jump_tables = root.get("jumpTable").into_iter().flat_map(|table| table.list("entries"));
        self.tables.fixed_stack =
            self.table(ReferenceKind::FixedStack, "%fixed-stack", root.list("fixedStack"));
        self.tables.stack = self.table(ReferenceKind::Stack, "%stack", root.list("stack"));
        self.tables.constants = self.table(ReferenceKind::Constant, "%const", root.list("constants"));
        self.tables.jump_tables = self.table(ReferenceKind::JumpTable, "%jump-table", jump_tables.clone());
        for table in jump_tables.filter(|&table| id_of(table).is_some()) {
            let referents =
                table.list("blocks").map(|block| self.field(block, &[ReferenceKind::Block], "a block"));
            let blocks = referents
                .filter_map(|referent| if let Referent::Block(id) = referent { Some(id) } else { None });
            let blocks = blocks.collect();
            self.tables.jump_targets.push(blocks);
        }
        for node in root.list("machineMetadataNodes") {
            let definition = self.text[node.value_span()].trim_start().strip_prefix('!').unwrap_or_default();
            if let Some(Ok(number)) = definition.split([' ', '=']).next().map(str::parse) {
                self.tables.metadata.entry(number).or_insert(node.value_span());
            }
        }
    }

    fn table<'n>(
        &mut self,
        kind: ReferenceKind,
        prefix: &str,
        items: impl Iterator<Item = Node<'n>>,
    ) -> Vec<Entry> {
        let mut entries: Vec<Entry> = Vec::new();
        for item in items {
            let Some((id, id_span)) = id_of(item) else { continue };
            if let Some(Referent::Entry(first)) = self.define(kind, id, Referent::Entry(entries.len() as u32))
            {
                self.report_redefinition(&format!("{prefix}.{id}"), id_span, entries[first as usize].id_span);
            }
            let unsigned = |key| item.get(key)?.as_int()?.try_into().ok();
            let name = item.get("name").map(|name| name.as_str().into_owned()).unwrap_or_default();
            let (size, alignment) = (unsigned("size"), unsigned("alignment"));
            let value = item.get("value").map(Node::value_span);
            entries.push(Entry { id, id_span, span: item.span(), name, size, alignment, value });
        }
        entries
    }

    /// Returns the earlier holder of the number, which keeps it.
    fn define(&mut self, kind: ReferenceKind, number: u32, referent: Referent) -> Option<Referent> {
        match self.numbered.entry((kind, number)) {
            hash_map::Entry::Occupied(earlier) => return Some(*earlier.get()),
            hash_map::Entry::Vacant(free) => free.insert(referent),
        };
        None
    }

    pub(super) fn report_redefinition(&mut self, name: &str, again: Span, first: Span) {
        let diagnostic = Diagnostic::new(&REDEFINITION, again, format!("`{name}` is defined twice"));
        self.diagnostics.push(diagnostic.related(first, "first defined here"));
    }

    /// Resolves a field whose value is one reference, of one of `kinds`.
    pub(super) fn field(&mut self, node: Node, kinds: &[ReferenceKind], what: &str) -> Referent {
        self.field_reference(node, kinds, what)
            .map_or(Referent::Unresolved, |reference| self.resolve(reference, None))
    }

    pub(super) fn field_reference(
        &mut self,
        node: Node,
        kinds: &[ReferenceKind],
        what: &str,
    ) -> Option<Reference> {
        if !node.is_verbatim() || node.is_broken() {
            return None;
        }
        let span = node.value_span();
        let reference = body::parse_reference(self.text, span, &mut Vec::new());
        let reference = reference.filter(|reference| kinds.contains(&reference.kind));
        if reference.is_none() {
            let message = format!("expected {what}, found `{}`", &self.text[span]);
            self.diagnostics.push(Diagnostic::new(&UNDEFINED_REFERENCE, node.span(), message));
        }
        reference
    }
}

pub(super) fn id_of(item: Node) -> Option<(u32, Span)> {
    let id = item.get("id")?;
    Some((id.as_int()?.try_into().ok()?, id.value_span()))
}

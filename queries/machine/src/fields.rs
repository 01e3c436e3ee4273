//! A function's fields, each with what the schema says of it.

use mir_syntax::schema::{self, Key, Value};
use mir_syntax::yaml::Node;

use crate::Function;

/// An entry of a map, or an item of a list.
#[derive(Clone, Copy)]
pub struct Field<'f> {
    pub node: Node<'f>,
    /// For an item, the key of its list.
    pub key: &'static Key,
    pub value: Value,
}

impl Function {
    /// The keys that a map of this type can have, for the function's back end and release.
    pub fn keys(&self, value: Value) -> impl Iterator<Item = &'static Key> + Clone + use<> {
        let keys = match value {
            Value::Map(keys) => keys,
            Value::FunctionInfo => schema::function_info(self.subtarget.name()).unwrap_or_default(),
            _ => &[],
        };
        let release = self.context.release.major();
        keys.iter().filter(move |key| key.is_in(release))
    }

    /// The entries of a map of this type, without those that the schema lacks.
    pub fn children<'f>(&self, node: Node<'f>, value: Value) -> impl Iterator<Item = Field<'f>> + use<'f> {
        let keys = self.keys(value);
        node.entries().filter_map(move |node| {
            let key = keys.clone().find(|key| key.name == node.key())?;
            Some(Field { node, key, value: key.value })
        })
    }

    /// Every field at any depth, in the order of the text.
    pub fn all_fields(&self) -> Vec<Field<'_>> {
        let mut fields = Vec::new();
        for field in self.children(self.root(), Value::Map(schema::FUNCTION)) {
            self.collect(field, &mut fields);
        }
        fields
    }

    /// The innermost field whose key or value a cursor at `offset` is on, other than the body's value.
    pub fn field_at(&self, offset: u32) -> Option<Field<'_>> {
        let is_here = |field: &Field| {
            let key = field.node.key_span();
            !key.is_empty() && key.touches(offset)
                || field.value != Value::Body && field.node.span().touches(offset)
        };
        let outermost = self.children(self.root(), Value::Map(schema::FUNCTION)).find(is_here);
        std::iter::successors(outermost, |outer| {
            self.children(outer.node, outer.value).chain(outer.items()).find(is_here)
        })
        .last()
    }

    /// Goes no deeper than the schema.
    fn collect<'f>(&self, field: Field<'f>, fields: &mut Vec<Field<'f>>) {
        fields.push(field);
        for child in self.children(field.node, field.value).chain(field.items()) {
            self.collect(child, fields);
        }
    }
}

impl<'f> Field<'f> {
    /// None unless it is a list.
    pub fn items(self) -> impl Iterator<Item = Field<'f>> {
        let value = if let Value::List(item) = self.value { Some(*item) } else { None };
        self.node.items().filter_map(move |node| Some(Field { node, value: value?, ..self }))
    }
}

//! `drop-defaults`: removes each field that says what llc would assume, and writes the classes of
//! `registers:` at the definitions.

use mir_machine::{Field, Function, Operand, Properties, Role, Symbol, VirtualId};
use mir_syntax::TextEdit;
use mir_syntax::body::OperandKind;
use mir_syntax::schema::Value;
use mir_syntax::yaml::Kind;
use mir_target::Standard;
use rustc_hash::FxHashSet;

use super::remove_nodes;

pub(super) fn edits(function: &Function) -> Vec<TextEdit> {
    let mut edits = Vec::new();
    let mut items = FxHashSet::default();
    let entries: Vec<_> = function.root().list("registers").collect();
    for id in inlinable_registers(function) {
        let Some(entry) = function.virtuals[id].entry.map(|position| entries[position as usize]) else {
            continue;
        };
        if let Some(class_edits) = inline_class(function, id, entry) {
            edits.extend(class_edits);
            items.insert(entry.span());
        }
    }
    let fields = function.all_fields().into_iter().filter(|field| !field.node.key_span().is_empty());
    let keys: FxHashSet<_> =
        fields.filter(|&it| is_default(function, it)).map(|it| it.node.key_span()).collect();
    edits.extend(remove_nodes(&function.text, function.root(), &|node| {
        if node.key_span().is_empty() {
            items.contains(&node.span())
        } else {
            keys.contains(&node.key_span())
        }
    }));
    edits
}

/// The edits to the body that make a register's entry in `registers:` needless, unless the entry says
/// more than the class.
pub fn inline_class(
    function: &Function,
    id: VirtualId,
    entry: mir_syntax::yaml::Node,
) -> Option<Vec<TextEdit>> {
    let has_hint = entry.get("preferred-register").is_some_and(|hint| !hint.value_span().is_empty());
    if has_hint || entry.list("flags").next().is_some() {
        return None;
    }
    let class = format!(":{}", entry.get("class")?.as_str());
    let annotate = |operand: Operand| match operand.kind() {
        OperandKind::Register(register) if register.class.is_empty() => {
            Some(TextEdit::insert(register.class_start(), class.as_str()))
        }
        _ => None,
    };
    Some(match function.virtuals[id].definition_count {
        0 => function.mentions(id).filter_map(annotate).collect(),
        _ => function.definitions(id).filter_map(annotate).collect(),
    })
}

/// Those that the body names, and those that nothing does.
fn inlinable_registers(function: &Function) -> Vec<VirtualId> {
    // With the last register gone, llc would take the function for one after allocation.
    if !function.operands().any(|operand| operand.virtual_register().is_some()) {
        return Vec::new();
    }
    let in_fields = function.field_occurrences().into_iter().filter(|it| it.role != Role::Declaration);
    let in_fields: FxHashSet<_> = in_fields.map(|occurrence| occurrence.symbol).collect();
    let is_inlinable =
        |&id: &VirtualId| function.mentions(id).next().is_some() || !in_fields.contains(&Symbol::Virtual(id));
    function.virtuals.indices().filter(is_inlinable).collect()
}

fn is_default(function: &Function, field: Field) -> bool {
    let Field { node, key, value } = field;
    if let Some(derived) = derived_value(function, key.name) {
        return node.as_bool() == Some(derived);
    }
    let Some(default) = key.default else { return false };
    match value {
        Value::List(_) | Value::OpenMap => {
            !node.is_scalar() && node.items().chain(node.entries()).next().is_none()
        }
        Value::Map(_) | Value::FunctionInfo => {
            let defaults = function.children(node, value).filter(|&child| is_default(function, child));
            !node.is_scalar() && defaults.count() == node.entries().count()
        }
        _ if node.kind() == Kind::Empty => default.is_empty(),
        Value::Bool => node.as_bool() == Some(default == "true"),
        Value::Unsigned(_) | Value::Signed(_) => {
            // Every frame is aligned to one byte.
            node.as_wide_int() == default.parse().ok()
                || key.name == "maxAlignment" && node.as_int() == Some(1)
        }
        _ => node.is_scalar() && node.as_str() == default,
    }
}

/// What llc works out from the body for a property that is left out.
fn derived_value(function: &Function, key: &str) -> Option<bool> {
    let is_ssa = |id| {
        let mut definitions = function.definitions(id);
        definitions.next().is_none_or(|first| first.subregister().is_none()) && definitions.next().is_none()
    };
    Some(match key {
        "noPhis" => !function.instructions().any(|instruction| instruction.is_phi()),
        "isSSA" => function.has(Properties::SSA) || function.virtuals.indices().all(is_ssa),
        "noVRegs" => function.virtuals.is_empty(),
        "hasFakeUses" => function.instructions().any(|it| it.standard() == Some(Standard::FAKE_USE)),
        _ => return None,
    })
}

//! What the remaining fields refer to: registers, blocks, stack objects, allocas and metadata.

use mir_syntax::body::{Reference, ReferenceKind};
use mir_syntax::ir::{LocalKind, Name};
use mir_syntax::schema::{self, Key, Value};
use mir_syntax::yaml::Node;
use mir_syntax::{Diagnostic, Fix, Span, TextEdit};
use mir_target::Family;

use super::{Resolver, amdgpu};
use crate::codes::{INVALID_FIELD, UNDEFINED_REFERENCE};

/// The fields whose references are only checked; those of the others are kept in the function.
const CHECKED: [&str; 6] =
    ["frameInfo", "fixedStack", "stack", "entry_values", "callSites", "machineFunctionInfo"];

impl Resolver<'_> {
    pub(super) fn check_fields(&mut self, root: Node) {
        for entry in root.entries().filter(|entry| CHECKED.contains(&entry.key())) {
            self.check_entry(entry, schema::FUNCTION);
        }
        root.list("stack").for_each(|object| self.check_alloca(object));
        root.list("stack").chain(root.list("fixedStack")).for_each(|object| self.check_stack_id(object));
        root.list("constants").for_each(|constant| self.check_constant(constant));
        root.list("machineMetadataNodes").for_each(|node| self.check_machine_metadata(node));
        if let (Family::Amdgpu, Some(info)) = (self.subtarget.family(), root.get("machineFunctionInfo")) {
            self.diagnostics.extend(amdgpu::check_function_info(info, self.subtarget));
        }
    }

    fn check_entry(&mut self, entry: Node, keys: &[Key]) {
        let release = self.context.release.major();
        let Some(key) = keys.iter().find(|key| key.name == entry.key() && key.is_in(release)) else { return };
        let is_unset =
            entry.value_span().is_empty() && (key.default == Some("") || key.value == Value::Metadata);
        if !is_unset {
            self.check_value(entry, key.value);
        }
    }

    fn check_value(&mut self, node: Node, value: Value) {
        match value {
            Value::Map(keys) => match shared_slot(node, self.text) {
                Some(diagnostic) => self.diagnostics.push(diagnostic),
                None => node.entries().for_each(|entry| self.check_entry(entry, keys)),
            },
            Value::List(item) => node.items().for_each(|node| self.check_value(node, *item)),
            Value::FunctionInfo => {
                if let Some(keys) = schema::function_info(self.subtarget.name()) {
                    self.check_value(node, Value::Map(keys));
                }
            }
            Value::Register => _ = self.physical_field(node),
            Value::Block => _ = self.field(node, &[ReferenceKind::Block], "a block such as `%bb.0`"),
            Value::StackObject => {
                _ = self.field(node, &[ReferenceKind::Stack], "a stack object such as `%stack.0`")
            }
            Value::FrameIndex => self.check_frame_index(node),
            Value::Metadata => self.check_debug_info(node),
            _ => {}
        }
    }

    fn check_frame_index(&mut self, node: Node) {
        let written = node.as_str();
        let (list, objects) = match written.starts_with("%stack.") {
            true => ("stack", &self.tables.stack),
            false => ("fixedStack", &self.tables.fixed_stack),
        };
        let position = written.split_once('.').and_then(|(_, digits)| digits.parse::<usize>().ok());
        if position.is_some_and(|position| position >= objects.len()) {
            let message = format!("`{list}:` has too few entries for `{written}`, which counts them from 0");
            self.diagnostics.push(Diagnostic::new(&UNDEFINED_REFERENCE, node.value_span(), message));
        }
    }

    fn check_debug_info(&mut self, node: Node) {
        use ReferenceKind::{InlineExpression, InlineLocation, Metadata};
        let wanted = match node.key() {
            "debug-info-variable" => "DILocalVariable",
            "debug-info-expression" => "DIExpression",
            _ => "DILocation",
        };
        let kinds = [Metadata, InlineExpression, InlineLocation];
        let Some(reference) = self.field_reference(node, &kinds, "metadata such as `!0`") else { return };
        self.resolve(reference, None);
        if self.metadata_kind(reference).is_some_and(|kind| kind != wanted) {
            let message = format!("`{}` needs a `!{wanted}`, which `{}` is not", node.key(), node.as_str());
            self.diagnostics.push(Diagnostic::new(&INVALID_FIELD, reference.span, message));
        }
    }

    /// Empty for a tuple; none if it is not defined.
    fn metadata_kind(&self, reference: Reference) -> Option<&str> {
        match reference.kind {
            ReferenceKind::InlineExpression => Some("DIExpression"),
            ReferenceKind::InlineLocation => Some("DILocation"),
            _ => {
                let number = reference.number?;
                let in_module = self.context.module.as_ref().and_then(|module| module.metadata(number));
                in_module.map(|node| node.kind).or(self.tables.metadata.get(&number).map(|_| ""))
            }
        }
    }

    fn check_alloca(&mut self, object: Node) {
        let Some(node) = object.get("name").filter(|node| node.is_scalar() && !node.value_span().is_empty())
        else {
            return;
        };
        let (name, span) = (node.as_str(), node.value_span());
        let found = match self.ir {
            Some(function)
                if function.local(Name::Named(&name)).is_some_and(|it| it.kind == LocalKind::Alloca) =>
            {
                return;
            }
            Some(function) => {
                let allocas = function.locals().filter(|(_, local)| local.kind == LocalKind::Alloca);
                let names = allocas
                    .filter_map(|(name, _)| if let Name::Named(name) = name { Some(name) } else { None });
                let found = Diagnostic::new(
                    &UNDEFINED_REFERENCE,
                    span,
                    format!("the IR function has no alloca `{name}`"),
                );
                if self.may_search(span) { found.suggest(span, &name, names) } else { found }
            }
            // Where the function is missing, that is the one error.
            None if self.context.module.is_some() => return,
            None => {
                let message = format!("the file has no IR module to define the alloca `{name}`");
                Diagnostic::new(&UNDEFINED_REFERENCE, span, message)
            }
        };
        self.diagnostics.push(found.possible_fix("Remove the name", TextEdit::replace(node.span(), "''")));
    }

    fn check_stack_id(&mut self, object: Node) {
        let Some(node) = object.get("stack-id") else { return };
        let (id, family) = (node.as_str(), self.subtarget.family());
        let is_supported = match &*id {
            "sgpr-spill" => family == Family::Amdgpu,
            "scalable-vector" => matches!(family, Family::AArch64 | Family::RiscV),
            "scalable-predicate-vector" => family == Family::AArch64,
            "wasm-local" => family == Family::WebAssembly,
            "noalloc" => family != Family::RiscV,
            _ => true,
        };
        if !is_supported && family != Family::Other {
            let message = format!("{} has no stack `{id}`", self.subtarget.name());
            self.diagnostics.push(Diagnostic::new(&INVALID_FIELD, node.value_span(), message));
        }
    }

    fn check_constant(&mut self, constant: Node) {
        let fault = match (
            constant.get("isTargetSpecific").filter(|it| it.as_bool() == Some(true)),
            constant.get("value"),
        ) {
            (Some(flag), value) => Some((
                value.unwrap_or(flag).span(),
                "llc prints target-specific constants but cannot read them".into(),
            )),
            (None, Some(value)) if value.is_scalar() && !value.is_broken() => {
                mir_syntax::ir::constant_fault(&value.as_str()).map(|message| (value.span(), message))
            }
            (None, None) if !constant.is_broken() => {
                Some((constant.span(), "a constant needs a `value`".into()))
            }
            _ => None,
        };
        self.diagnostics.extend(fault.map(|(span, message)| Diagnostic::new(&INVALID_FIELD, span, message)));
    }

    fn check_machine_metadata(&mut self, node: Node) {
        if !node.is_verbatim() || node.is_broken() {
            return;
        }
        let span = node.value_span();
        let references = mir_syntax::body::parse_metadata_definition(self.text, span, &mut self.diagnostics);
        let [defined, operands @ ..] = &references[..] else { return };
        let first = defined.number.and_then(|number| self.tables.metadata.get(&number).copied());
        if let Some(first) = first.filter(|&first| first != span) {
            self.report_redefinition(&self.text[defined.span], defined.span, first);
        }
        for &operand in operands {
            self.resolve(operand, None);
        }
    }
}

/// Where variables share a stack object, llc prints their nodes run together, as in `!4!5`.
fn shared_slot(object: Node, text: &str) -> Option<Diagnostic> {
    let variables = object.get("debug-info-variable")?.value_span();
    let count = text[variables].matches('!').count();
    if count < 2 || !text[variables].bytes().all(|byte| byte == b'!' || byte.is_ascii_digit()) {
        return None;
    }
    let message =
        format!("llc printed the {count} variables of this slot run together, and reads back only one");
    let mut diagnostic = Diagnostic::new(&INVALID_FIELD, variables, message);
    let fields =
        object.entries().filter(|entry| entry.key().starts_with("debug-info-")).map(Node::value_span);
    for (position, variable) in text[variables].split('!').skip(1).take(8).enumerate() {
        let keep = |span: Span| {
            let nodes: Vec<_> = text[span].split('!').skip(1).collect();
            (nodes.len() == count).then(|| TextEdit::replace(span, format!("!{}", nodes[position])))
        };
        let edits = fields.clone().filter_map(keep).collect();
        diagnostic.fixes.push(Fix { title: format!("Keep only `!{variable}`"), edits, certain: false });
    }
    Some(diagnostic)
}

#[cfg(test)]
mod tests;

//! `callSites` and `calledGlobals`, which name a call by its position.

use mir_syntax::ir::Name;
use mir_syntax::yaml::Node;
use mir_syntax::{Diagnostic, Span};
use mir_target::InstrFlags;

use crate::Function;
use crate::codes::{INVALID_FIELD, UNDEFINED_REFERENCE};

pub(super) fn check(function: &Function) -> Vec<Diagnostic> {
    let root = function.root();
    let places = root
        .list("callSites")
        .chain(root.list("calledGlobals"))
        .filter_map(|item| check_place(function, item));
    let callees = root.list("calledGlobals").filter_map(|item| check_callee(function, item.get("callee")?));
    places
        .chain(callees)
        .chain(root.get("callSites").and_then(|sites| check_option(function, sites)))
        .collect()
}

fn check_place(function: &Function, item: Node) -> Option<Diagnostic> {
    let position =
        |key| item.get(key).and_then(|node| Some((usize::try_from(node.as_int()?).ok()?, node.span())));
    let error = |span: Span, message: String| Diagnostic::new(&INVALID_FIELD, span, message);
    let ((block, block_span), (offset, offset_span)) = (position("bb")?, position("offset")?);
    let Some(block) = function.blocks().nth(block) else {
        let count = function.blocks().len();
        return Some(error(block_span, format!("`bb` counts blocks from 0, and the function has {count}")));
    };
    let Some(instruction) = block.instructions().nth(offset) else {
        let (name, count) = (block.name(), block.instructions().len());
        return Some(error(
            offset_span,
            format!("`offset` counts instructions from 0, and `{name}` has {count}"),
        ));
    };
    let is_wrong = !instruction.desc()?.is(InstrFlags::CALL) && !block.has_errors();
    let message =
        || format!("instruction {offset} of `{}` is `{}`, not a call", block.name(), instruction.name());
    is_wrong.then(|| error(offset_span, message()).related(instruction.span(), "this instruction"))
}

fn check_callee(function: &Function, callee: Node) -> Option<Diagnostic> {
    let (name, context) = (callee.as_str(), &function.context);
    let is_declared = match &context.module {
        Some(module) => module.global(Name::Named(&name)).is_some(),
        None => name == function.name || context.functions.contains_key(&*name),
    };
    let message = || format!("the IR module has no global `@{name}`");
    (callee.is_scalar() && !is_declared)
        .then(|| Diagnostic::new(&UNDEFINED_REFERENCE, callee.value_span(), message()))
}

fn check_option(function: &Function, sites: Node) -> Option<Diagnostic> {
    let target = &function.context.target;
    let is_on = |option| target.option(option).is_some_and(|value| !matches!(value, "0" | "false"));
    // Without options there is no RUN line, and whoever runs llc may give the one that is needed.
    let is_refused =
        !target.options.is_empty() && !is_on("emit-call-site-info") && !is_on("call-graph-section");
    let message = "llc refuses `callSites` unless its RUN line has `-emit-call-site-info`";
    (is_refused && sites.items().next().is_some())
        .then(|| Diagnostic::new(&INVALID_FIELD, sites.key_span(), message))
}

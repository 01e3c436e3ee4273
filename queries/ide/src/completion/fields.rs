//! The keys and values of a function's fields. The place is read from the text before the cursor alone.

use mir_machine::Function;
use mir_syntax::body::ReferenceKind;
use mir_syntax::lines::{line_end, line_start};
use mir_syntax::schema::{self, Key, Value};
use mir_syntax::yaml::Node;
use rustc_hash::FxHashSet;

use super::{Completion, CompletionKind, Offers, Snippet, registers};
use crate::cursor::is_in_word;

/// It starts its document, unless the text `above` has.
pub(super) fn new_function(above: &str) -> Completion {
    let (label, marker) = if above.trim_end().ends_with("---") { ("name", "") } else { ("---", "---\n") };
    let template = format!("{marker}name: «name»\ntracksRegLiveness: true\nbody: |\n  bb.0:\n    «»\n...\n");
    Completion {
        snippet: Some(Snippet::of(&template)),
        ..Completion::new(label, CompletionKind::Keyword, "new function")
    }
}

pub(super) fn complete(function: &Function, offset: u32) -> Offers<'_> {
    let (text, offset) = (&*function.text, offset as usize);
    let line = &text[line_start(text, offset)..offset];
    let head = line.trim_end_matches(is_in_word);
    let mut offers = Offers::new(&line[head.len()..]);
    let start = offset - offers.typed.len();
    if head.contains('#') {
        return offers;
    }
    if head.is_empty() && text[..start].trim_end().ends_with("\n...") || line.starts_with("--") {
        offers.offer("---", 0, || new_function(""));
        return offers;
    }
    let (path, is_value) = path_to(&text[..start]);
    let (mut value, mut node, mut key) = (Value::Map(schema::FUNCTION), Some(function.root()), None);
    for name in path {
        let Some(found) = function.keys(value).find(|key| key.name == name) else { return offers };
        (key, value, node) = (Some(found), found.value, node.and_then(|node| node.get(name)));
        if let Value::List(item) = value {
            let started = |item: &Node| item.span().start as usize <= offset;
            (value, node) = (*item, node.and_then(|list| list.items().take_while(started).last()));
        }
    }
    match key.filter(|_| is_value || function.keys(value).next().is_none()) {
        Some(key) => values(function, key, value, head.ends_with(['\'', '"']), &mut offers),
        None => {
            let has_colon =
                text[offset..line_end(text, offset)].trim_start_matches(is_in_word).starts_with(':');
            let is_written = |key: &&Key| {
                node.and_then(|map| map.get(key.name)).is_some_and(|it| !it.key_span().touches(offset as u32))
            };
            for key in function.keys(value).filter(|key| !is_written(key)) {
                offers.offer(key.name, u32::from(!key.required), || key_completion(function, key, has_colon));
            }
        }
    }
    offers
}

/// The keys that lead to the end of `text`, and whether a value comes next on the same line.
fn path_to(text: &str) -> (Vec<&str>, bool) {
    // Each key with its indentation, or without one inside brackets; an empty key is an open bracket.
    let mut open: Vec<(&str, Option<usize>)> = Vec::new();
    let mut is_value = false;
    for line in text.split('\n') {
        let code = line.trim_start_matches([' ', '\t', '-']);
        let is_bracketed = |open: &[(&str, _)]| open.iter().any(|(key, _)| key.is_empty());
        let is_last = std::ptr::eq(line.as_bytes().as_ptr_range().end, text.as_bytes().as_ptr_range().end);
        if code.starts_with('#') || code.trim().is_empty() && !is_last {
            continue;
        }
        let indentation = line.len() - code.len();
        if indentation == 0 || !is_bracketed(&open) {
            open.truncate(
                open.iter()
                    .position(|(_, outer)| outer.is_none_or(|it| it >= indentation))
                    .unwrap_or(open.len()),
            );
        }
        is_value = false;
        let mut word_start = 0;
        for (at, letter) in code.char_indices() {
            match letter {
                ':' if !is_value => {
                    open.push((code[word_start..at].trim(), (!is_bracketed(&open)).then_some(indentation)));
                    is_value = true;
                }
                '{' | '[' => open.push(("", None)),
                ',' => drop(open.pop_if(|(key, outer)| !key.is_empty() && outer.is_none())),
                '}' | ']' => {
                    open.truncate(open.iter().rposition(|(key, _)| key.is_empty()).unwrap_or(open.len()))
                }
                _ => continue,
            }
            (is_value, word_start) = (is_value && letter == ':', at + 1);
        }
    }
    (open.into_iter().map(|(key, _)| key).filter(|key| !key.is_empty()).collect(), is_value)
}

fn key_completion(function: &Function, key: &Key, has_colon: bool) -> Completion {
    let value = match key.value {
        Value::Bool => format!(" «{}»", key.default != Some("true")),
        Value::Body => " |\n  bb.0:\n    «»".into(),
        Value::Map(_) | Value::FunctionInfo => "\n  «»".into(),
        Value::List(&item @ Value::Map(_)) => {
            let needed = function.keys(item).filter(|key| key.required);
            let entries: Vec<_> =
                needed.map(|key| format!("{}: {}", key.name, placeholder(key.value))).collect();
            format!("\n  - {{ {} }}", entries.join(", "))
        }
        Value::List(_) => " [ «» ]".into(),
        value => format!(" {}", placeholder(value)),
    };
    Completion {
        documentation: key.description.into(),
        snippet: (!has_colon).then(|| Snippet::of(&format!("{}:{value}", key.name))),
        ..Completion::new(
            key.name,
            CompletionKind::Field,
            key.default.map(|it| format!("default: {it}")).unwrap_or_default(),
        )
    }
}

fn placeholder(value: Value) -> &'static str {
    match value {
        Value::Unsigned(_) | Value::Signed(_) => "«0»",
        Value::Register | Value::Block | Value::StackObject | Value::FrameIndex | Value::Metadata => "'«»'",
        _ => "«»",
    }
}

fn values(function: &Function, key: &Key, value: Value, is_quoted: bool, offers: &mut Offers) {
    // YAML lets no plain value start with `%`.
    let mut reference = |name: String, kind| {
        let snippet = (!is_quoted).then(|| Snippet::of(&format!("'{name}'")));
        offers.offer(&name, 0, || Completion { snippet, ..Completion::new(&name, kind, "") });
    };
    match value {
        Value::Bool => offers.add_all(["true", "false"], CompletionKind::Value),
        Value::Choice(choices) => offers.add_all(choices.iter().copied(), CompletionKind::Value),
        Value::Class => registers::classes(function, None, false, None, offers),
        Value::Block => {
            function.blocks().for_each(|block| reference(format!("%{}", block.name()), CompletionKind::Block))
        }
        Value::StackObject | Value::FrameIndex => {
            let objects = function.table(ReferenceKind::Stack).iter();
            objects.for_each(|object| reference(format!("%stack.{}", object.id), CompletionKind::Value));
        }
        Value::Text if key.name == "virtual-reg" => {
            let numbers = function.virtuals.iter().filter_map(|register| register.number);
            numbers.for_each(|number| reference(format!("%{number}"), CompletionKind::Register));
        }
        Value::Text if key.name == "name" && key.required => {
            let globals = function.context.module.iter().flat_map(|module| module.globals());
            for global in globals.filter(|global| global.is_function() && global.is_definition()) {
                offers.add(&global.name(), CompletionKind::Value, "");
            }
        }
        _ if value == Value::Register || key.name == "preferred-register" => {
            registers::physical(function, None, &FxHashSet::default(), offers);
        }
        _ => {}
    }
}

//! `renumber`: numbered registers and blocks count from 0 in the order of the body. Names stay.

use mir_machine::{Function, Occurrence, Symbol, VirtualId};
use mir_syntax::yaml::Node;
use mir_syntax::{Span, TextEdit, apply_edits};

pub(super) fn edits(function: &Function) -> Vec<TextEdit> {
    let numbers = register_numbers(function);
    let renumber = |occurrence: Occurrence| {
        let number = match occurrence.symbol {
            Symbol::Virtual(id) => numbers[id.index()]?,
            Symbol::Block(id) => id.raw(),
            _ => return None,
        };
        let (digits, number) = (occurrence.digits(&function.text), number.to_string());
        (function.text[digits] != number).then(|| TextEdit::replace(digits, number))
    };
    let mut edits: Vec<_> = function.occurrences().filter_map(renumber).collect();
    edits.sort_by_key(|edit| edit.span);
    sort_register_list(function, &numbers, edits)
}

/// By register. Those that only the fields name come last.
fn register_numbers(function: &Function) -> Vec<Option<u32>> {
    let first_mention = |&id: &VirtualId| {
        let instruction = function.mentions(id).next().map(|first| first.instruction());
        let mentions = function.mentions(id).take_while(|operand| Some(operand.instruction()) == instruction);
        mentions.map(|operand| operand.span().start).min().unwrap_or(u32::MAX)
    };
    let mut order: Vec<_> =
        function.virtuals.indices().filter(|&id| function.virtuals[id].number.is_some()).collect();
    order.sort_by_cached_key(first_mention);
    let mut numbers = vec![None; function.virtuals.len()];
    for (number, id) in (0..).zip(order) {
        numbers[id.index()] = Some(number);
    }
    numbers
}

/// llc numbers what it prints in the order of `registers:`, so the entries move with their numbers.
fn sort_register_list(function: &Function, numbers: &[Option<u32>], edits: Vec<TextEdit>) -> Vec<TextEdit> {
    let text = &*function.text;
    // A comment would end up beside another entry, and entries without braces may differ in indentation.
    let Some(list) = function.root().get("registers").filter(|list| is_sortable(text, *list)) else {
        return edits;
    };
    let places: Vec<_> = list.items().map(Node::span).collect();
    let listed = function.virtuals.iter_enumerated();
    let mut order: Vec<_> =
        listed.filter_map(|(id, it)| Some((numbers[id.index()], it.entry? as usize))).collect();
    order.sort_unstable();
    if order.len() != places.len() || order.is_sorted_by_key(|&(_, position)| position) {
        return edits;
    }
    let (within, mut edits): (Vec<_>, Vec<_>) =
        edits.into_iter().partition(|it| list.span().touches(it.span.start));
    for (&place, &(_, position)) in places.iter().zip(&order) {
        let source = places[position];
        let own = within[within.partition_point(|edit| edit.span.start < source.start)..].iter();
        let own: Vec<_> = (own.take_while(|edit| edit.span.end <= source.end))
            .map(|edit| {
                let span = Span { start: edit.span.start - source.start, end: edit.span.end - source.start };
                TextEdit { span, ..edit.clone() }
            })
            .collect();
        edits.push(TextEdit::replace(place, apply_edits(&text[source], &own)));
    }
    edits
}

fn is_sortable(text: &str, list: Node) -> bool {
    !super::yaml_edits::has_comment(text, list) && list.items().all(|item| text[item.span()].starts_with('{'))
}

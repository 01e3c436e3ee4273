//! Takes entries and items out of a function's fields.

use mir_syntax::lines::{line_end, line_start, next_line};
use mir_syntax::yaml::{Kind, Node};
use mir_syntax::{Span, TextEdit};

/// The edits that remove each node under `root` that `is_unwanted`, and each map or list of the top level
/// that this leaves empty. Comments stay, even after a line that goes.
pub fn remove_nodes(text: &str, root: Node, is_unwanted: &dyn Fn(Node) -> bool) -> Vec<TextEdit> {
    let is_emptied = |node: Node| children(node).next().is_some() && children(node).all(is_unwanted);
    let is_top_level = |node: Node| root.get(node.key()).is_some_and(|top| top.key_span() == node.key_span());
    let mut edits = Vec::new();
    remove_within(
        text,
        root,
        &|node| is_unwanted(node) || is_emptied(node) && is_top_level(node),
        &mut edits,
    );
    edits
}

/// Whether a comment stands within the node's lines.
pub(super) fn has_comment(text: &str, node: Node) -> bool {
    let span = extent(node);
    text[span.start as usize..line_end(text, span.end as usize)].contains('#')
}

/// The reader limits the depth of nodes.
fn remove_within(text: &str, parent: Node, is_unwanted: &dyn Fn(Node) -> bool, edits: &mut Vec<TextEdit>) {
    if is_bracketed(text, parent) {
        if has_unwanted(parent, is_unwanted) && !text[parent.span()].contains(" #") {
            edits.push(TextEdit::replace(parent.span(), bracketed(text, parent, is_unwanted)));
        }
        return;
    }
    let mut siblings = children(parent);
    while let Some(node) = siblings.next() {
        if !is_unwanted(node) {
            remove_within(text, node, is_unwanted, edits);
            continue;
        }
        let span = extent(node);
        let start = line_start(text, span.start as usize);
        let before = text[start..span.start as usize].trim_matches([' ', '\t', '"', '\'']);
        if before.is_empty() || before == "-" && parent.kind() == Kind::List {
            remove_lines(text, Span::new(start, next_line(text, span.end as usize)), edits);
        } else if let Some(next) = siblings.find(|&next| !is_unwanted(next)) {
            // The first entry of an item shares its line with the dash.
            let gone = Span { end: extent(next).start, ..span };
            let kept = text[gone].find('#').map_or("", |comment| &text[gone][comment..]);
            edits.push(TextEdit::replace(gone, kept));
            remove_within(text, next, is_unwanted, edits);
        }
    }
}

fn remove_lines(text: &str, lines: Span, edits: &mut Vec<TextEdit>) {
    let comments = text[lines].split_inclusive('\n').filter_map(|line| {
        let code = line.trim_start_matches([' ', '\t']);
        let comment = if code.starts_with('#') { code } else { &code[code.find(" #")? + 1..] };
        Some(format!("{}{comment}", &line[..line.len() - code.len()]))
    });
    edits.push(TextEdit::replace(lines, comments.collect::<String>()));
}

/// The node on one line, without what is unwanted.
fn bracketed(text: &str, node: Node, is_unwanted: &dyn Fn(Node) -> bool) -> String {
    if !has_unwanted(node, is_unwanted) {
        return text[node.span()].into();
    }
    let kept = children(node).filter(|&child| !is_unwanted(child)).map(|child| {
        let value = bracketed(text, child, is_unwanted);
        if node.kind() == Kind::Map { format!("{}: {value}", child.key()) } else { value }
    });
    let (inside, is_map) = (kept.collect::<Vec<_>>().join(", "), node.kind() == Kind::Map);
    let inside = if inside.is_empty() { inside } else { format!(" {inside} ") };
    if is_map { format!("{{{inside}}}") } else { format!("[{inside}]") }
}

fn has_unwanted(node: Node, is_unwanted: &dyn Fn(Node) -> bool) -> bool {
    children(node).any(|child| is_unwanted(child) || has_unwanted(child, is_unwanted))
}

fn is_bracketed(text: &str, node: Node) -> bool {
    text[node.span()].starts_with(['{', '['])
}

fn children<'a>(node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    node.entries().chain(node.items())
}

/// With its key.
fn extent(node: Node) -> Span {
    match (node.key_span(), node.kind()) {
        (key, _) if key.is_empty() => node.span(),
        (key, Kind::Empty) => key,
        (key, _) => key.cover(node.span()),
    }
}

//! Block scalars: the text after `body: |` and `--- |`.
//!
//! llc ends one at the first line that is indented too little and then trips over the rest. Here such a
//! line is one error, and the block runs on to the next field or marker.

use crate::lines::{line_end, lines_from, next_line, skip_indented, starts_blank};
use crate::stream::{CLOSING, OPENING, is_marker};
use crate::{Diagnostic, Span, TextEdit, codes, schema};

/// With a wider indentation it is quicker to look at each line.
const WIDEST_SKIPPED: usize = 8;

pub(crate) struct Block {
    /// Whole lines, with their indentation.
    pub(crate) content: Span,
    /// The line start at which reading goes on; comments may lie between the content and it.
    pub(crate) end: usize,
}

pub(crate) fn scan_module(text: &str, header: usize, diagnostics: &mut Vec<Diagnostic>) -> Block {
    scan(text, header, 0, |key, _| is_function_key(key), diagnostics)
}

/// `parent` is the column of the key whose value this is.
pub(super) fn scan_body(
    text: &str,
    header: usize,
    parent: usize,
    diagnostics: &mut Vec<Diagnostic>,
) -> Block {
    let is_field =
        |key: &str, value: &str| key != "successors" && !(key == "liveins" && value.starts_with('$'));
    let block = scan(text, header, parent, is_field, diagnostics);
    let is_instruction = |line: &str| line.contains(" = ") && !line.contains(';');
    if text.as_bytes()[header] == b'>' {
        let lines: Vec<_> = text[block.content].lines().collect();
        if lines.windows(2).any(|pair| is_instruction(pair[0]) && is_instruction(pair[1])) {
            let span = Span::new(header, header + 1);
            let found = Diagnostic::new(&codes::YAML, span, "`>` joins the lines of the body; it needs `|`");
            diagnostics.push(found.fix("Change to `|`", TextEdit::replace(span, "|")));
        }
    }
    block
}

fn scan(
    text: &str,
    header: usize,
    parent: usize,
    is_field: impl Fn(&str, &str) -> bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Block {
    let mut indent = read_header(text, header, diagnostics);
    let start = next_line(text, header);
    // The first of the comment lines that have ended the block, unless more of it follows.
    let mut interruption: Option<(Span, usize)> = None;
    let mut widest_blank = Span::default();
    let mut previous_was_stray = false;
    let mut end = text.len();
    let mut lines = lines_from(text, start);
    while let Some(line) = lines.next() {
        let bytes = &text.as_bytes()[line.range()];
        let spaces = bytes.iter().take_while(|&&byte| byte == b' ').count();
        if spaces == bytes.len() {
            widest_blank = if indent.is_none() && spaces > widest_blank.len() { line } else { widest_blank };
            continue;
        }
        if indent.is_none() && interruption.is_none() && spaces > parent {
            indent = Some(spaces);
            if widest_blank.len() > spaces {
                let message = "a blank line before the first text may not have more spaces than that text";
                let found = Diagnostic::new(&codes::YAML, widest_blank, message);
                diagnostics.push(found.fix("Remove the spaces", TextEdit::delete(widest_blank)));
            }
        }
        let inside = spaces > parent && indent.is_some_and(|indent| spaces >= indent);
        if inside && interruption.is_none() {
            previous_was_stray = false;
            // Nearly all lines are like this one.
            let margin = indent.unwrap_or(spaces).max(parent + 1);
            if margin <= WIDEST_SKIPPED {
                lines = lines_from(text, next_line(text, skip_indented(text, line.start as usize, margin)));
            }
            continue;
        }
        let rest = text[line].trim_start_matches([' ', '\t']);
        let margin = line.len() - rest.len();
        if rest.starts_with('#') || (rest.is_empty() && spaces <= parent) {
            interruption.get_or_insert((line, margin));
        } else if is_marker(bytes, OPENING)
            || is_marker(bytes, CLOSING)
            || (margin <= parent && split_field(rest).is_some_and(|(key, value)| is_field(key, value)))
        {
            end = line.start as usize;
            break;
        } else if !rest.is_empty() || interruption.is_none() {
            let (line, margin) = interruption.take().unwrap_or((line, margin));
            if !std::mem::replace(&mut previous_was_stray, !inside) {
                diagnostics.push(stray_line(text, line, margin, indent.unwrap_or(parent + 2)));
            }
        }
    }
    Block { content: Span::new(start, interruption.map_or(end, |(line, _)| line.start as usize)), end }
}

/// The indentation that a header such as `|2-` states.
fn read_header(text: &str, header: usize, diagnostics: &mut Vec<Diagnostic>) -> Option<usize> {
    let end = line_end(text, header);
    let line = &text[header + 1..end];
    let indicators =
        line.bytes().take(2).take_while(|byte| matches!(byte, b'+' | b'-' | b'1'..=b'9')).count();
    let rest = line[indicators..].trim_start_matches([' ', '\t']);
    if !rest.is_empty() && !rest.starts_with('#') {
        let span = Span::new(end - rest.len(), end);
        diagnostics.push(Diagnostic::new(
            &codes::YAML,
            span,
            "the text must start on the line after the `|`",
        ));
    }
    line[..indicators].trim_matches(['+', '-']).parse().ok()
}

/// The key and the value of a line that reads `key: value`.
pub(super) fn split_field(line: &str) -> Option<(&str, &str)> {
    let length = line.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    let value = line[length..].trim_start_matches(' ').strip_prefix(':')?;
    (length > 0 && starts_blank(value.as_bytes())).then(|| (&line[..length], value.trim_start()))
}

pub(super) fn is_function_key(key: &str) -> bool {
    schema::FUNCTION.iter().any(|known| known.name == key)
}

fn stray_line(text: &str, line: Span, margin: usize, indent: usize) -> Diagnostic {
    let margin = Span { start: line.start, end: line.start + margin as u32 };
    let rest = Span { start: margin.end, end: line.end };
    let spaces = " ".repeat(indent);
    if text[rest].starts_with('#') {
        let message =
            "this `#` comment ends the block for llc; inside it, comments are indented and start with `;`";
        let fix = TextEdit::replace(Span { start: line.start, end: rest.start + 1 }, spaces + ";");
        Diagnostic::new(&codes::HASH_COMMENT, rest, message).fix("Change to a `;` comment", fix)
    } else if text[margin].contains('\t') {
        let message = format!("a tab ends the block for llc; its lines start with {indent} spaces");
        Diagnostic::new(&codes::YAML, margin, message)
            .fix("Indent with spaces", TextEdit::replace(margin, spaces))
    } else {
        let message =
            format!("this line must be indented by at least {indent} spaces, like the block's first");
        let (found, fix) = (Diagnostic::new(&codes::YAML, rest, message), TextEdit::replace(margin, spaces));
        let may_be_field = split_field(&text[rest]).is_some_and(|(key, _)| is_function_key(key));
        if may_be_field {
            found.possible_fix("Indent the line", fix)
        } else {
            found.fix("Indent the line", fix)
        }
    }
}

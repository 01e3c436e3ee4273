//! Cuts a file into its YAML documents.
//!
//! Documents tile the text and start at line starts. Cutting can restart at any document's start; since
//! a document may end where the next one's first line says so, re-cut from the one before an edit.

use std::borrow::Cow;

use memchr::memmem;

use crate::lines::{after_bom, line_end, line_start, lines_from, next_line, starts_blank};
use crate::yaml::{self, block};
use crate::{Diagnostic, Span, TextEdit, codes};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DocumentKind {
    /// What llc skips: comments, blank lines and empty documents.
    Comments,
    /// The embedded LLVM IR.
    Module,
    Function,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Document {
    pub kind: DocumentKind,
    /// With the document's own `---` and `...` lines.
    pub span: Span,
}

pub fn documents(text: &str) -> impl Iterator<Item = Document> {
    let mut start = 0;
    // Kept between documents, or a file without `---` would be searched to its end for each one.
    let mut next_opening = 0;
    std::iter::from_fn(move || {
        if start == text.len() {
            return None;
        }
        let (kind, end) = match first_content(text, start) {
            None => (DocumentKind::Comments, text.len()),
            Some(content) if content.document > start => (DocumentKind::Comments, content.document),
            Some(content) if is_block(text, content.offset) => {
                let end = block::scan_module(text, content.offset, &mut Vec::new()).end;
                let closed = is_marker(&text.as_bytes()[end..], CLOSING);
                (DocumentKind::Module, if closed { next_line(text, end) } else { end })
            }
            Some(content) => {
                if next_opening <= content.offset {
                    next_opening = find_marker(text, content.offset, OPENING).unwrap_or(text.len());
                }
                let closing = find_marker(&text[..next_opening], content.offset, CLOSING);
                (DocumentKind::Function, closing.map_or(next_opening, |marker| next_line(text, marker)))
            }
        };
        let span = Span::new(start, end);
        start = end;
        Some(Document { kind, span })
    })
}

/// The `name` of a function document, read without the rest of it.
pub fn function_name(text: &str) -> Option<(Cow<'_, str>, Span)> {
    let content = first_content(text, 0)?.offset;
    // The name nearly always comes first. The line after it shows whether it is continued.
    let head = &text[..next_line(text, next_line(text, content))];
    [head, text].into_iter().find_map(|text| {
        let (fields, _) = yaml::Fields::parse(text);
        let name = fields.root(text).get("name").filter(|name| name.is_scalar())?;
        Some((Cow::Owned(name.as_str().into_owned()), name.value_span()))
    })
}

/// The faults of a document as a part of the stream. `is_first` says that only comments precede it.
pub fn check(kind: DocumentKind, text: &str, is_first: bool) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    if let Some((offset, character)) = first_control_character(text) {
        let span = Span::new(offset, offset + character.len_utf8());
        let message = format!("llc does not accept the character U+{:04X}", u32::from(character));
        diagnostics.push(
            Diagnostic::new(&codes::YAML, span, message).possible_fix("Remove it", TextEdit::delete(span)),
        );
    }
    let last = Span::new(line_start(text, text.len()), text.len());
    if [OPENING, CLOSING].contains(&&text[last]) {
        let message = format!("llc needs a line break after the last `{}`", &text[last]);
        let fix = TextEdit::insert(last.end, if text.contains("\r\n") { "\r\n" } else { "\n" });
        diagnostics.push(Diagnostic::new(&codes::YAML, last, message).fix("Add a line break", fix));
    }
    if kind == DocumentKind::Module
        && !is_first
        && let Some(content) = first_content(text, 0)
    {
        let span = Span::new(content.offset, content.offset + 1);
        diagnostics.push(Diagnostic::new(
            &codes::YAML,
            span,
            "the IR module must be the file's first document",
        ));
    }
    diagnostics
}

/// The one message for a file that is not LLVM MIR at all.
pub fn foreign(text: &str) -> Option<Diagnostic> {
    const RUST: [&str; 5] = ["// ", "fn ", "const ", "static ", "promoted["];
    const IR: [&str; 8] = ["; ", "define ", "declare ", "target ", "source_filename", "@", "%", "!"];
    let content = first_content(text, 0)?.offset;
    let line = Span::new(content, line_end(text, content));
    let starts_with = |starts: &[&str]| starts.iter().any(|start| text[line].starts_with(start));
    let message = if text[line].contains("*** IR Dump") {
        "this pass dump holds only LLVM IR, and no machine code"
    } else if starts_with(&RUST) {
        "this is rustc's MIR, not LLVM's Machine IR"
    } else if starts_with(&IR) {
        "this is plain LLVM IR, not Machine IR"
    } else if text[line].starts_with(['|', '>']) {
        return None;
    } else {
        "this is not LLVM Machine IR: it has no function with a `name:` or a `body:`"
    };
    let is_mir = |line: Span| {
        let rest = text[line].trim_start().trim_start_matches(['-', '{', ' ']);
        ["name:", "name :", "body: ", "body :"].iter().any(|key| rest.starts_with(key))
            || text[line].starts_with("--- |")
    };
    let opened = text[..content].lines().any(|line| is_marker(line.as_bytes(), OPENING));
    (!opened && !lines_from(text, content).any(is_mir))
        .then(|| Diagnostic::new(&codes::NOT_MIR, line, message))
}

pub(crate) const OPENING: &str = "---";
pub(crate) const CLOSING: &str = "...";

pub(crate) struct Content {
    /// Where its document starts: at the `---` line, if it has one.
    document: usize,
    pub(crate) offset: usize,
}

/// The first thing from the line start `from` on that is no comment, directive or marker.
pub(crate) fn first_content(text: &str, from: usize) -> Option<Content> {
    let mut opening = None;
    for line in lines_from(text, from) {
        let start = line.start as usize;
        let mut rest = &text[start.max(after_bom(text))..line.end as usize];
        if is_marker(rest.as_bytes(), OPENING) {
            (opening, rest) = (Some(start), &rest[OPENING.len()..]);
        } else if is_marker(rest.as_bytes(), CLOSING) {
            (opening, rest) = (None, &rest[CLOSING.len()..]);
        } else if rest.starts_with("%YAML") || rest.starts_with("%TAG") {
            continue;
        }
        let rest = rest.trim_start_matches([' ', '\t']);
        if !rest.is_empty() && !rest.starts_with('#') {
            return Some(Content {
                document: opening.unwrap_or(start),
                offset: line.end as usize - rest.len(),
            });
        }
    }
    None
}

/// Whether `line`, which may run on past its end, is the `marker` line.
pub(crate) fn is_marker(line: &[u8], marker: &str) -> bool {
    line.strip_prefix(marker.as_bytes()).is_some_and(starts_blank)
}

fn is_block(text: &str, offset: usize) -> bool {
    matches!(text.as_bytes()[offset], b'|' | b'>')
}

/// The first `marker` line that starts after `offset`.
fn find_marker(text: &str, offset: usize, marker: &str) -> Option<usize> {
    let bytes = &text.as_bytes()[offset..];
    let starts_line = |&at: &usize| at > 0 && matches!(bytes[at - 1], b'\n' | b'\r');
    let mut found = memmem::find_iter(bytes, marker).filter(starts_line);
    found.find(|&at| is_marker(&bytes[at..], marker)).map(|at| offset + at)
}

fn first_control_character(text: &str) -> Option<(usize, char)> {
    let unusual = |byte: u8| (byte.wrapping_sub(b' ') > b'~' - b' ') & (byte != b'\n');
    // A fold without an early exit is vectorised.
    let plain = |chunk: &&[u8]| !chunk.iter().fold(false, |any, &byte| any | unusual(byte));
    let start =
        text.as_bytes().chunks(64).take_while(plain).map(<[u8]>::len).sum::<usize>().max(after_bom(text));
    let refused = |character: char| match character {
        '\t' | '\n' | '\r' | '\u{85}' => false,
        _ => character.is_control() || matches!(character, '\u{feff}' | '\u{fffe}' | '\u{ffff}'),
    };
    text[start..]
        .char_indices()
        .find(|&(_, character)| refused(character))
        .map(|(at, found)| (start + at, found))
}

#[cfg(test)]
mod tests {
    use super::DocumentKind::{Comments, Function, Module};
    use super::*;

    fn cut(text: &str) -> Vec<(DocumentKind, &str)> {
        documents(text).map(|document| (document.kind, &text[document.span])).collect()
    }

    #[test]
    fn cuts_the_forms_that_llc_reads() {
        let parts = [
            (Comments, "\u{feff}# RUN: llc\n...\n"),
            (Module, "--- |\n  declare void @f()\n\n# ends the block\n"),
            (Function, "name: f\nbody: |\n  ; ... ---\n...\n"),
            (Comments, "---\n# empty\n...\n\n"),
            (Function, "--- # g\n\nname: g\n"),
            (Function, "--- { name: h }\n... # done\n"),
            (Function, "name: i"),
        ];
        for line_break in ["\n", "\r\n", "\r"] {
            let parts = parts.map(|(kind, text)| (kind, text.replace('\n', line_break)));
            for first in 0..parts.len() {
                let expected: Vec<_> =
                    parts[first..].iter().map(|(kind, text)| (*kind, text.as_str())).collect();
                assert_eq!(cut(&expected.iter().map(|part| part.1).collect::<String>()), expected);
            }
        }
    }

    #[test]
    fn finds_a_name_wherever_it_stands() {
        let name = |text| function_name(text).map(|(name, span)| (name.into_owned(), span.start));
        assert_eq!(name("---\nname: 'it''s' # c\nbody: |\n"), Some(("it's".into(), 11)));
        assert_eq!(name("legalized: true\n\nstack:\n  - name: x\nname: f\n"), Some(("f".into(), 42)));
        assert_eq!(name("---\nbody: |\n  name: x\n"), None);
    }

    #[test]
    fn reports_faults_of_the_stream() {
        let messages =
            |kind, text| check(kind, text, false).into_iter().map(|found| found.message).collect::<Vec<_>>();
        assert_eq!(messages(Function, "name: f\n..."), ["llc needs a line break after the last `...`"]);
        assert_eq!(messages(Comments, "# é\t\u{c}\n"), ["llc does not accept the character U+000C"]);
        assert_eq!(messages(Module, "--- |\n"), ["the IR module must be the file's first document"]);
    }

    #[test]
    fn tells_other_languages_apart() {
        let message = |text| foreign(text).map(|found| found.message).unwrap_or_default();
        assert!(message("// MIR for `main`\nfn main() -> () {\n}\n").contains("rustc"));
        assert!(message("; RUN: llc\ndefine void @f() {\nbody:\n  ret void\n}\n").contains("plain LLVM IR"));
        assert_eq!(message("; RUN: llc\n---\nname: f\n"), "");
        assert_eq!(message("---\nnam"), "");
        assert_eq!(message("# only a comment\n"), "");
    }
}

//! The `*** Bad machine code` entries of a verifier failure.

use memchr::memmem;

use super::without_colours;
use crate::Span;
use crate::lines::{line_end, lines_from, next_line};

const OPENING: &str = "*** Bad machine code: ";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Complaint {
    /// Its first line.
    pub span: Span,
    pub message: String,
    pub function: String,
    pub block: Option<u32>,
    /// With its slot index and a tab, if the function has slot indexes.
    pub instruction: Option<String>,
    pub operand: Option<usize>,
    /// The other lines, such as `Expected a GR32 register, but got a GR64 register`.
    pub details: Vec<String>,
}

pub fn complaints(text: &str) -> Vec<Complaint> {
    let mut complaints: Vec<Complaint> = Vec::new();
    for start in memmem::find_iter(text.as_bytes(), OPENING) {
        if complaints.last().is_none_or(|last| last.span.end as usize <= start) {
            complaints.push(complaint(text, start));
        }
    }
    complaints
}

fn complaint(text: &str, start: usize) -> Complaint {
    const MOST_LINES: usize = 16;
    let span = Span::new(start, line_end(text, start));
    let message =
        without_colours(&text[span][OPENING.len()..]).trim_end().trim_end_matches(" ***").to_owned();
    let mut complaint = Complaint { span, message, ..Complaint::default() };
    for line in lines_from(text, next_line(text, start)).take(MOST_LINES) {
        let line = without_colours(&text[line]);
        if line.is_empty()
            || line.contains("*** ")
            || line.starts_with("LLVM ERROR")
            || line.contains("fatal error")
        {
            break;
        }
        let field = line.strip_prefix("- ").and_then(|field| field.split_once(':'));
        match field.map(|(key, value)| (key, value.trim_matches(' '))) {
            Some(("function", name)) => complaint.function = name.to_owned(),
            Some(("basic block", block)) => {
                complaint.block =
                    block.strip_prefix("%bb.").and_then(|block| block.split(' ').next()?.parse().ok());
            }
            Some(("instruction", instruction)) => complaint.instruction = Some(instruction.to_owned()),
            Some((key, _)) if key.starts_with("operand ") => {
                complaint.operand = key["operand ".len()..].parse().ok()
            }
            Some((key, value)) => complaint.details.push(format!("{key}: {value}")),
            None => complaint.details.push(line.trim().to_owned()),
        }
    }
    complaint
}

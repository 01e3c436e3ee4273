//! One section of a dump, read.

use super::{ESCAPE, FOOTER, HEADER, code_lines, escape_length};
use crate::body::{self, Body};
use crate::{Diagnostic, Span};

/// Spans count from the start of the section.
#[derive(Debug, Default)]
pub struct Listing {
    /// The section with spaces in place of all that is not the function, so that no offset moves.
    pub text: String,
    pub name: Span,
    /// `IsSSA, TracksLiveness`
    pub properties: Span,
    pub frame: Vec<FrameObject>,
    pub constants: Vec<Constant>,
    pub jump_tables: Vec<JumpTable>,
    /// Each physical register with the virtual one that receives it.
    pub live_ins: Vec<(Span, Option<Span>)>,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameObject {
    pub span: Span,
    /// `fi#-3`
    pub label: Span,
    pub is_fixed: bool,
    /// The `N` of `%stack.N` or `%fixed-stack.N`.
    pub id: u32,
    pub is_dead: bool,
    /// None if it is of variable size.
    pub size: Option<u64>,
    pub alignment: Option<u64>,
    /// From the stack pointer on entry, which on some targets is not where `.mir` offsets count from.
    pub location: Option<i64>,
    /// LLVM's number for the stack that holds it.
    pub stack: u8,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constant {
    pub span: Span,
    pub label: Span,
    /// Without its type.
    pub value: Span,
    pub alignment: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JumpTable {
    pub span: Span,
    pub label: Span,
    pub blocks: Vec<Span>,
}

impl Listing {
    /// `diagnostics` gets the lines that cannot be read.
    pub fn parse(section: &str, diagnostics: &mut Vec<Diagnostic>) -> Listing {
        let lines: Vec<Span> = code_lines(section).collect();
        let text = mask(section, &lines);
        let mut listing = Listing::default();
        let first_block = lines.iter().position(|&line| text[line.range()].trim_start().starts_with("bb."));
        for &line in &lines[..first_block.unwrap_or(lines.len())] {
            listing.read_heading(&text, line);
        }
        if let Some(first) = first_block {
            let last =
                lines.iter().rfind(|line| !text[line.range()].contains(FOOTER)).unwrap_or(&lines[first]);
            listing.body = body::parse_dump(&text, lines[first].cover(*last), diagnostics);
        }
        Listing { text, ..listing }
    }

    pub fn has_property(&self, name: &str) -> bool {
        self.text[self.properties.range()].split(',').any(|property| property.trim() == name)
    }

    fn read_heading(&mut self, text: &str, span: Span) -> Option<()> {
        let place = |part: &str| {
            Span::new(0, part.len()).shifted((part.as_ptr().addr() - text.as_ptr().addr()) as u32)
        };
        let line = text[span].trim();
        if let Some(rest) = line.strip_prefix(HEADER) {
            let (name, properties) = rest.rsplit_once(':')?;
            (self.name, self.properties) = (place(name.trim()), place(properties));
            return Some(());
        }
        let (label, rest) = line.split_once(':')?;
        let (span, rest) = (place(line), rest.trim());
        if let Some(index) = label.strip_prefix("fi#") {
            // Fixed objects come first and count up to -1; their ids count from 0.
            let id = if index.starts_with('-') { self.frame.len() as u32 } else { index.parse().ok()? };
            self.frame.push(FrameObject {
                span,
                label: place(label),
                is_fixed: index.starts_with('-'),
                id,
                is_dead: rest.ends_with("dead"),
                size: number_after(rest, "size="),
                alignment: number_after(rest, "align="),
                location: rest.contains("[SP").then(|| number_after(rest, "[SP").unwrap_or(0)),
                stack: number_after(rest, "id=").unwrap_or(0),
            });
        } else if label.starts_with("cp#") {
            let (value, alignment) = rest.rsplit_once(", align=")?;
            self.constants.push(Constant {
                span,
                label: place(label),
                value: place(value),
                alignment: alignment.parse().ok(),
            });
        } else if label.starts_with("%jump-table.") {
            self.jump_tables.push(JumpTable {
                span,
                label: place(label),
                blocks: rest.split_whitespace().map(place).collect(),
            });
        } else if label == "Function Live Ins" {
            let live_in = |item: &str| {
                item.split_once(" in ").map_or((place(item), None), |(a, b)| (place(a), Some(place(b))))
            };
            self.live_ins = rest.split(", ").map(live_in).collect();
        }
        Some(())
    }
}

fn number_after<T: std::str::FromStr>(text: &str, key: &str) -> Option<T> {
    text.split_once(key)?.1.split([',', ' ', ']']).next()?.parse().ok()
}

fn mask(section: &str, lines: &[Span]) -> String {
    let blank = |masked: &mut String, part: &str| {
        masked.extend(
            part.bytes().map(|byte| if matches!(byte, b'\n' | b'\r') { char::from(byte) } else { ' ' }),
        );
    };
    let mut masked = String::with_capacity(section.len());
    for &line in lines {
        let skipped = &section[masked.len()..line.start as usize];
        blank(&mut masked, skipped);
        let mut parts = section[line].split(ESCAPE);
        masked.extend(parts.next());
        for part in parts {
            let (sequence, rest) = part.split_at(escape_length(part));
            masked.push(' ');
            blank(&mut masked, sequence);
            masked.push_str(rest);
        }
        if let Some(name) = unreadable_block_name(&masked[line.range()]) {
            masked.replace_range(name.shifted(line.start).range(), &" ".repeat(name.len()));
            if let Some(again) = addressed_block_name(&masked[line.range()]) {
                masked.replace_range(again.shifted(line.start).range(), &"_".repeat(again.len()));
            }
        }
    }
    let rest = &section[masked.len()..];
    blank(&mut masked, rest);
    masked
}

/// A label holds its IR block's name as it is, with whatever characters that has.
fn unreadable_block_name(line: &str) -> Option<Span> {
    let after_number = line.strip_prefix("bb.")?.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let name = after_number.strip_suffix(':')?;
    let name = name.strip_suffix(')').and_then(|name| name.rsplit_once(" (")).map_or(name, |(name, _)| name);
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.$".contains(&byte));
    (!is_plain).then(|| Span::new(0, name.len()).shifted((line.len() - after_number.len()) as u32))
}

fn addressed_block_name(label: &str) -> Option<Span> {
    let (_, rest) = label.split_once("%ir-block.")?;
    let length = rest.find(", ").or_else(|| rest.rfind(')'))?;
    Some(Span::new(0, length).shifted((label.len() - rest.len()) as u32))
}

//! What llc and clang print between passes: `-print-after-all` and its kin, and the verifier's failures.
//!
//! [`sections`] finds each print of a machine function in one quick sweep; [`Listing`] reads one of them.
//! All other text is passed over.

mod listing;
#[cfg(test)]
mod tests;
mod verifier;

use std::borrow::Cow;

use memchr::memmem;
use rustc_hash::FxHashMap;

pub use self::listing::{Constant, FrameObject, JumpTable, Listing};
pub use self::verifier::{Complaint, complaints};
use crate::Span;
use crate::lines::{line_end, line_start, lines_from, next_line};

const HEADER: &str = "# Machine code for function ";
const FOOTER: &str = "# End machine code for function ";
const BANNER: &str = "*** IR Dump ";
const ESCAPE: char = '\x1b';

/// One print of one machine function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    /// Whole lines, from the banner to `# End machine code`.
    pub span: Span,
    /// The function's name in the header.
    pub name: Span,
    pub function: Box<str>,
    pub banner: Banner,
    /// Whether it reaches its `# End machine code` unmixed with another. If not, nothing can be concluded.
    pub is_whole: bool,
    /// The whole section of the same function that comes before it.
    pub previous: Option<usize>,
    /// Whether it differs from that one in more than slot indexes.
    pub is_changed: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Banner {
    /// Whether it was printed before its pass ran.
    pub is_before: bool,
    /// Whether it is from `-print-changed`, which misses no pass that does anything.
    pub is_of_change: bool,
    /// `Machine Common Subexpression Elimination`; empty if there is no banner.
    pub title: Box<str>,
    /// `machine-cse`, which the new pass manager does not print.
    pub id: Option<Box<str>>,
}

impl Banner {
    /// The pass's shortest name.
    pub fn pass(&self) -> &str {
        self.id.as_deref().unwrap_or(&self.title)
    }
}

/// Whether `text` holds printed machine code. In a `.mir` file such a print is all comments.
pub fn is_dump(text: &str) -> bool {
    headers(text).next().is_some_and(|header| {
        let mut rest = lines_from(text, next_line(text, header)).map(|line| text[line].trim());
        !rest
            .find(|line| !line.is_empty())
            .is_some_and(|line| line.starts_with('#') && !line.starts_with(FOOTER))
    })
}

pub fn sections(text: &str) -> Vec<Section> {
    let mut sections: Vec<Section> = Vec::new();
    let mut latest: FxHashMap<Cow<str>, usize> = FxHashMap::default();
    let footers = memmem::Finder::new(FOOTER);
    let mut headers = headers(text).peekable();
    while let Some(header) = headers.next() {
        let rest = &text[header + HEADER.len()..line_end(text, header)];
        let written = rest.rsplit_once(':').map_or(rest, |(name, _)| name);
        let function = without_colours(written);
        let name = Span::new(0, written.len()).shifted((header + HEADER.len()) as u32);
        let limit = headers.peek().map_or(text.len(), |&next| line_start(text, next));
        let mut ends = footers.find_iter(&text.as_bytes()[header..limit]).map(|at| header + at);
        let is_own = |at: &usize| {
            let line = without_colours(&text[at + FOOTER.len()..line_end(text, *at)]);
            let rest = line.strip_prefix(&*function);
            rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        // A second end shows that two compilers wrote at once, and so that some lines are the other's.
        let footer = ends.next().filter(is_own).filter(|_| ends.next().is_none());
        let floor = sections.last().map_or(0, |last| last.span.end as usize);
        let (start, banner) = banner_before(text, floor, line_start(text, header));
        let end = footer.map_or_else(|| next_line(text, header), |footer| next_line(text, footer));
        let previous = latest.get(&function).copied();
        let is_changed = previous.is_none_or(|previous| {
            let Section { name: old_name, span: old, .. } = sections[previous];
            differs(
                &text[line_start(text, old_name.start as usize)..old.end as usize],
                &text[line_start(text, header)..end],
            )
        });
        if footer.is_some() {
            latest.insert(function.clone(), sections.len());
        }
        let (span, is_whole) = (Span::new(start, end), footer.is_some());
        sections.push(Section {
            span,
            name,
            function: function.into(),
            banner,
            is_whole,
            previous,
            is_changed,
        });
    }
    sections
}

/// The prints of a whole IR module, which name the target and hold the functions' attributes.
pub fn modules(text: &str) -> Vec<Span> {
    let starts = memmem::find_iter(text.as_bytes(), "; ModuleID = ").filter(|&at| line_start(text, at) == at);
    let mut starts = starts.peekable();
    let mut modules = Vec::new();
    while let Some(start) = starts.next() {
        let rest = &text.as_bytes()[start..starts.peek().copied().unwrap_or(text.len())];
        let length = memmem::find(rest, BANNER.as_bytes()).unwrap_or(rest.len());
        let length = memmem::find(&rest[..length], HEADER.as_bytes()).unwrap_or(length);
        modules.push(Span::new(start, line_start(text, start + length).max(start)));
    }
    modules
}

/// The lines of a section's function that are not blank, without slot indexes, diff marks and colours.
pub fn code_lines(section: &str) -> impl Iterator<Item = Span> {
    let header = headers(section).next().unwrap_or(section.len());
    let start = line_start(section, header);
    let is_diff = matches!(&*without_colours(&section[start..header]), " " | "+");
    let first = Span::new(header, line_end(section, header));
    let first = Span { end: first.start + trim_colours(&section[first]).len() as u32, ..first };
    let rest =
        lines_from(section, next_line(section, header)).filter_map(move |line| code(section, line, is_diff));
    std::iter::once(first).chain(rest)
}

/// `text` without its terminal escape sequences.
pub fn without_colours(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once(ESCAPE) else { return Cow::Borrowed(text) };
    Cow::Owned(rest.split(ESCAPE).fold(first.to_owned(), |plain, part| plain + &part[escape_length(part)..]))
}

/// The length of the `[0;31m` that follows an escape character.
fn escape_length(after: &str) -> usize {
    let Some(parameters) = after.strip_prefix('[') else { return 0 };
    let length = parameters.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b';').count();
    1 + length + usize::from(parameters[length..].starts_with(|last: char| last.is_ascii_alphabetic()))
}

fn skip_colours(mut text: &str) -> &str {
    while let Some(after) = text.strip_prefix(ESCAPE) {
        text = &after[escape_length(after)..];
    }
    text
}

fn trim_colours(mut text: &str) -> &str {
    while text.ends_with(['m', 'K'])
        && let Some((before, after)) = text.rsplit_once(ESCAPE)
        && escape_length(after) == after.len()
    {
        text = before;
    }
    text.trim_end()
}

/// The part of a line that belongs to the function; none if it is blank, removed or other output.
fn code(section: &str, line: Span, is_diff: bool) -> Option<Span> {
    const UNINDENTED: [&str; 10] = [
        "bb.",
        ";",
        FOOTER,
        "Frame Objects:",
        "Jump Tables:",
        "%jump-table.",
        "Constant Pool:",
        "Function Live Ins:",
        "save",
        "restore",
    ];
    let mut rest = skip_colours(&section[line]);
    if is_diff {
        rest = skip_colours(rest.strip_prefix([' ', '+'])?);
    }
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let after_index = if digits > 0 { rest[digits..].strip_prefix(['B', 'e', 'r', 'd'])? } else { rest };
    rest = after_index.strip_prefix('\t').unwrap_or(after_index);
    let start = line.end as usize - rest.len();
    let rest = trim_colours(rest);
    let is_code = (rest.starts_with("  ") && !is_quoted_source(rest))
        || UNINDENTED.iter().any(|known| skip_colours(rest).starts_with(known))
        || defines_register(rest);
    is_code.then(|| Span::new(start, start + rest.len()))
}

/// `  12 | int x;`, as compilers print it below a warning.
fn is_quoted_source(line: &str) -> bool {
    line.trim_start_matches(|it: char| it == ' ' || it.is_ascii_digit()).starts_with('|')
}

/// Other output can break a line in two. To pass over a definition would make facts false.
fn defines_register(line: &str) -> bool {
    let result = line.split_once(" = ").and_then(|(before, _)| before.rsplit(' ').next());
    result.is_some_and(|it| it.contains(['%', '$'])) || line.contains("-def ") || line.contains("<regmask")
}

fn differs(old: &str, new: &str) -> bool {
    let plain = |section| code_lines(section).map(move |line| without_colours(&section[line]));
    old != new && !plain(old).eq(plain(new))
}

/// The offsets of the headers, one at most on a line, but not of those that a diff removes or a comment quotes.
fn headers(text: &str) -> impl Iterator<Item = usize> {
    // Other output may precede a header on its line, but not without limit.
    const LONGEST_PREFIX: usize = 1000;
    memmem::find_iter(text.as_bytes(), HEADER).filter(move |&at| {
        let near = &text[text.floor_char_boundary(at.saturating_sub(LONGEST_PREFIX))..at];
        let start = line_start(near, near.len());
        let prefix = without_colours(&near[start..]);
        (start > 0 || at < LONGEST_PREFIX)
            && prefix != "-"
            && !prefix.contains(HEADER)
            && !prefix.trim_start().starts_with(['#', ';'])
    })
}

/// The banner among the few lines between `floor` and the header's line, and where the section starts.
fn banner_before(text: &str, floor: usize, header: usize) -> (usize, Banner) {
    const MOST_LINES: usize = 6;
    let earlier =
        |&start: &usize| (start > floor).then(|| line_start(text, start - 1)).filter(|&line| line < start);
    for start in std::iter::successors(earlier(&header), earlier).take(MOST_LINES) {
        let line = without_colours(&text[start..line_end(text, start)]);
        if let Some(banner) = read_banner(&line) {
            return (start, banner);
        } else if line.contains(BANNER) {
            break;
        }
    }
    (header, Banner::default())
}

fn read_banner(line: &str) -> Option<Banner> {
    let line = line.trim_end();
    // The verifier writes `# After Instruction Selection`.
    let words = match line.split_once(BANNER) {
        Some((_, rest)) => {
            rest.strip_suffix(" ***:").or_else(|| Some(rest.strip_suffix(" ***")?.rsplit_once(" on ")?.0))?
        }
        None => line.strip_prefix("# ")?.trim_end_matches('.'),
    };
    let (moment, name) = words.split_once(' ').filter(|(moment, _)| matches!(*moment, "Before" | "After"))?;
    if line.ends_with("no change ***") || line.ends_with("filtered out ***") {
        return None;
    }
    let named =
        name.strip_suffix(')').and_then(|name| name.rsplit_once(" (")).filter(|(_, id)| !id.contains(' '));
    let (title, id) = named.map_or((name, None), |(title, id)| (title, Some(id).filter(|id| !id.is_empty())));
    let is_of_change = line.starts_with(BANNER);
    Some(Banner { is_before: moment == "Before", is_of_change, title: title.into(), id: id.map(Into::into) })
}

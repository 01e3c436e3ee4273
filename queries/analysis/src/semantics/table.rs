//! A table's text, cut into entries by name. An entry is parsed when it is first needed.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::backends::{GENERIC, Native};
use super::parser::{self, Macro, Program};

pub struct Table {
    text: &'static str,
    natives: &'static [(&'static str, Native)],
    index: OnceLock<Index>,
}

#[derive(Default)]
struct Index {
    /// An opcode has several entries if releases differ in its operands.
    entries: FxHashMap<String, SmallVec<Entry, 1>>,
    macros: FxHashMap<&'static str, (&'static str, OnceLock<Macro>)>,
}

pub struct Entry {
    table: &'static Table,
    /// From the operands on, as written.
    text: &'static str,
    /// What the opcode's name chose for each `{variable}` of the text.
    bindings: Bindings,
    expanded: OnceLock<String>,
    program: OnceLock<Box<Program>>,
}

type Bindings = Vec<(&'static str, &'static str)>;

impl Table {
    pub const fn new(text: &'static str, natives: &'static [(&'static str, Native)]) -> Self {
        Self { text, natives, index: OnceLock::new() }
    }

    pub fn entry(&'static self, name: &str, operands: usize) -> Option<&'static Entry> {
        self.index().entries.get(name)?.iter().find(|entry| entry.program().takes(operands))
    }

    #[cfg(test)]
    pub fn entries(&'static self) -> impl Iterator<Item = (&'static str, &'static Entry)> {
        self.index()
            .entries
            .iter()
            .flat_map(|(name, entries)| entries.iter().map(move |entry| (&**name, entry)))
    }

    /// A `fn` of this table or of the generic one.
    pub fn function(&'static self, name: &str) -> Option<&'static Macro> {
        [self, &GENERIC].into_iter().find_map(|table| {
            let (text, parsed) = table.index().macros.get(name)?;
            Some(parsed.get_or_init(|| parser::function(text, table)))
        })
    }

    pub fn native(&self, name: &str) -> Option<Native> {
        self.natives.iter().find(|(known, _)| *known == name).map(|&(_, native)| native)
    }

    fn index(&'static self) -> &'static Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            for item in items(self.text) {
                if let Some(function) = item.strip_prefix("fn ") {
                    let (name, _) = function.split_once('(').unwrap_or_default();
                    index.macros.insert(name, (&function[name.len()..], OnceLock::new()));
                    continue;
                }
                let (patterns, text) = split_names(item);
                for (name, bindings) in patterns.into_iter().flat_map(expand) {
                    let entry = Entry {
                        table: self,
                        text,
                        bindings,
                        expanded: OnceLock::new(),
                        program: OnceLock::new(),
                    };
                    index.entries.entry(name).or_default().push(entry);
                }
            }
            index
        })
    }
}

impl Entry {
    pub fn program(&'static self) -> &'static Program {
        self.program.get_or_init(|| {
            let text = self.expanded.get_or_init(|| {
                let words: Vec<_> = self.text.split_whitespace().collect();
                let fill = |text: String, (variable, value): &(&str, &str)| {
                    text.replace(&format!("{{{variable}}}"), value)
                };
                self.bindings.iter().fold(words.join(" "), fill)
            });
            Box::new(parser::program(text, self.table))
        })
    }
}

/// Each line that starts with a word, together with the indented lines after it.
fn items(text: &str) -> impl Iterator<Item = &str> {
    let starts = text.match_indices('\n').map(|(at, _)| at + 1).filter(|&at| !text[at..].starts_with(' '));
    let mut start = 0;
    let items =
        starts.chain([text.len()]).map(move |end| text[std::mem::replace(&mut start, end)..end].trim());
    items.filter(|item| !item.is_empty() && !item.starts_with('#'))
}

/// The patterns of names at the start of an entry, and the rest. An operand's name starts in lower case.
fn split_names(item: &str) -> (Vec<&str>, &str) {
    let (mut patterns, mut rest) = (Vec::new(), item);
    while rest.starts_with(|first: char| first.is_ascii_uppercase() || first == '{')
        || rest.starts_with("llvm.")
    {
        let mut inside = false;
        let end = rest.find(|character: char| {
            inside = character == '{' || inside && character != '}';
            !inside && character.is_whitespace()
        });
        let (pattern, after) = rest.split_at(end.unwrap_or(rest.len()));
        patterns.push(pattern);
        rest = after.trim_start();
    }
    (patterns, rest)
}

/// The names that `ADD{W,X}rr` or `{op: AND=&, ORR=|}Wrr` stands for.
fn expand(pattern: &'static str) -> Vec<(String, Bindings)> {
    let Some((prefix, (group, rest))) =
        pattern.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
    else {
        return vec![(pattern.to_owned(), Vec::new())];
    };
    let (variable, choices) = group.split_once(':').unwrap_or(("", group));
    let tails = expand(rest);
    let names = choices.split(',').map(str::trim).flat_map(|choice| {
        let (spelling, value) = choice.split_once('=').unwrap_or((choice, choice));
        tails.iter().map(move |(tail, bindings)| {
            let own = (!variable.is_empty()).then_some((variable, value));
            ([prefix, spelling, tail].concat(), own.into_iter().chain(bindings.iter().copied()).collect())
        })
    });
    names.collect()
}

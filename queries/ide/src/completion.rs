//! Completion. Each context offers its candidates best first; `Completions` filters, ranks and bounds them.

mod amdgpu;
mod body;
mod fields;
mod opcodes;
mod registers;
mod run_lines;
mod snippet;

use mir_syntax::Span;
use mir_syntax::lines::line_start;
use mir_syntax::stream::DocumentKind;

use crate::Snapshot;
use crate::cursor::Cursor;

const MOST_ITEMS: usize = 100;

#[derive(Debug, Default, PartialEq)]
pub struct Completions {
    /// What an item replaces: the word at the cursor, up to the cursor.
    pub span: Span,
    /// Best first.
    pub items: Vec<Completion>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub detail: String,
    pub documentation: String,
    /// What is inserted in place of the label.
    pub snippet: Option<Snippet>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompletionKind {
    Opcode,
    Register,
    Class,
    Block,
    Field,
    Keyword,
    Value,
}

pub use self::snippet::Snippet;

impl Snapshot {
    pub fn completions(&self, offset: u32) -> Completions {
        let Some(document) = self.text().documents()[self.text().documents_in(Span::at(offset))].first()
        else {
            let mut items = vec![run_lines::new_line(), fields::new_function("")];
            items.retain(|_| self.text().lines().span().is_empty());
            return Completions { span: Span::at(offset), items };
        };
        let local = offset - document.start;
        let before = &document.text[line_start(&document.text, local as usize)..local as usize];
        let function = self.function_at(offset);
        let offers = if before.contains("RUN:") {
            run_lines::complete(self, document, local)
        } else if let Some(at) = &function {
            match Cursor::new(&at.function, local) {
                Some(cursor) => body::complete(&cursor),
                None => fields::complete(&at.function, local),
            }
        } else {
            let mut offers = Offers::new(before);
            if document.kind == DocumentKind::Comments {
                let above = &document.text[..local as usize - before.len()];
                if "# RUN".starts_with(before) {
                    offers.offer("# RUN:", u32::from(above.contains("RUN:")), run_lines::new_line);
                }
                if before.chars().all(|letter| letter == '-') {
                    offers.offer("---", 0, || fields::new_function(above));
                }
            }
            offers
        };
        Completions {
            span: Span { start: offset - offers.typed.len() as u32, end: offset },
            items: offers.finish(),
        }
    }
}

/// Collects the best candidates for what has been typed. Only those that may be shown are ever built.
struct Offers<'t> {
    typed: &'t str,
    kept: Vec<(Rank, Completion)>,
    /// Once the list has been full, what a candidate has to beat.
    worst: Option<Rank>,
    seen: usize,
}

/// How it matches, the context's own penalty, and the order of offering. Less is better.
type Rank = (Match, u32, usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    Whole,
    Start,
    /// At least one whole later word: `fma` in `V_FMA_F32`.
    Words,
    /// The start of a later word: `fma` in `V_FMAC_F32`.
    Word,
    /// In pieces that each start a word: `bufloadoff` in `BUFFER_LOAD_DWORD_OFFEN`.
    Pieces,
}

impl<'t> Offers<'t> {
    fn new(typed: &'t str) -> Offers<'t> {
        Offers { typed, kept: Vec::new(), worst: None, seen: 0 }
    }

    fn offer(&mut self, label: &str, penalty: u32, build: impl FnOnce() -> Completion) {
        self.offer_with(label, || penalty, build);
    }

    /// For a penalty that is worth working out only if the label matches.
    fn offer_with(&mut self, label: &str, penalty: impl FnOnce() -> u32, build: impl FnOnce() -> Completion) {
        let Some(quality) = matches(self.typed.as_bytes(), label.as_bytes()) else { return };
        self.seen += 1;
        let rank = (quality, penalty(), self.seen);
        if self.worst.is_some_and(|worst| rank > worst) {
            return;
        }
        self.kept.push((rank, build()));
        if self.kept.len() == 2 * MOST_ITEMS {
            self.trim();
            self.worst = self.kept.last().map(|(rank, _)| *rank);
        }
    }

    fn add(&mut self, label: &str, kind: CompletionKind, detail: &str) {
        self.offer(label, 0, || Completion::new(label, kind, detail));
    }

    fn add_all<'a>(&mut self, labels: impl IntoIterator<Item = &'a str>, kind: CompletionKind) {
        labels.into_iter().for_each(|label| self.add(label, kind, ""));
    }

    fn trim(&mut self) {
        self.kept.sort_by_key(|(rank, _)| *rank);
        self.kept.truncate(MOST_ITEMS);
    }

    fn finish(mut self) -> Vec<Completion> {
        self.trim();
        self.kept.into_iter().map(|(_, item)| item).collect()
    }
}

impl Completion {
    fn new(label: impl Into<String>, kind: CompletionKind, detail: impl Into<String>) -> Completion {
        Completion {
            label: label.into(),
            kind,
            detail: detail.into(),
            documentation: String::new(),
            snippet: None,
        }
    }
}

/// Case does not count.
fn matches(typed: &[u8], label: &[u8]) -> Option<Match> {
    let common = |typed: &[u8], label: &[u8]| {
        typed.iter().zip(label).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count()
    };
    if common(typed, label) == typed.len() {
        return Some(if typed.len() == label.len() { Match::Whole } else { Match::Start });
    }
    // Bit `n` is set if pieces of earlier words spell the first `n` letters.
    let (mut spelled, mut best) = (1u128, None);
    let mut start = 0;
    for word in label.split(|letter| !letter.is_ascii_alphanumeric()) {
        if common(typed, &label[start..]) == typed.len() {
            if typed.len() >= word.len() {
                return Some(Match::Words);
            }
            best = Some(Match::Word);
        }
        let mut ends = spelled;
        while ends != 0 {
            let end = ends.trailing_zeros() as usize;
            ends &= ends - 1;
            let from = end + usize::from(end > 0 && typed.get(end) == Some(&b'_'));
            let length = common(typed.get(from..).unwrap_or_default(), &label[start..]);
            spelled |= (from + 1..=from + length).filter_map(|it| 1u128.checked_shl(it as u32)).sum::<u128>();
        }
        start += word.len() + 1;
    }
    best.or((spelled.checked_shr(typed.len() as u32).is_some_and(|rest| rest != 0)).then_some(Match::Pieces))
}

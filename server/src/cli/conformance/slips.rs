//! Typing slips: one small change to one line of a body.

use fastrand::Rng;
use mir_syntax::stream::{self, DocumentKind};
use mir_syntax::{Span, TextEdit, apply_edits, lines, yaml};

pub struct Slip {
    pub text: String,
    /// From 1.
    pub line: u32,
    /// What the line has become.
    pub typed: String,
}

/// `None` if no function has a body.
pub fn make(text: &str, seed: u64) -> Option<Slip> {
    let mut random = Rng::with_seed(seed);
    let code = code_lines(text);
    let span = *random.choice(&code)?;
    let line = &text[span];
    let word = random.choice(words(line))?;
    let with_word_as = |new: &str| apply_edits(line, [&TextEdit::replace(word, new)]);
    let typed = match random.u8(..8) {
        0 => String::new(),
        1 => format!("{line}\n{line}"),
        2 => line.rsplit_once(',').map_or_else(|| format!("{line} 0"), |(kept, _)| kept.into()),
        3 => with_word_as(""),
        4 => with_word_as(&format!("{}{}", &line[word], random.alphanumeric())),
        // Most slips that only the verifier catches are a wrong word of the right kind.
        _ => {
            let others = code
                .iter()
                .flat_map(|&other| words(&text[other]).into_iter().map(move |it| &text[other][it]));
            let is_alike =
                |other: &&str| other.as_bytes()[0] == line[word].as_bytes()[0] && **other != line[word];
            with_word_as(random.choice(others.filter(is_alike).collect::<Vec<_>>()).unwrap_or("0"))
        }
    };
    let line = mir_ide::Lines::new(text).line(span.start) + 1;
    Some(Slip { text: apply_edits(text, [&TextEdit::replace(span, &*typed)]), line, typed })
}

fn code_lines(text: &str) -> Vec<Span> {
    let functions = stream::documents(text).filter(|document| document.kind == DocumentKind::Function);
    let bodies =
        functions.filter_map(|it| Some(yaml::Fields::parse(&text[it.span]).0.body()?.shifted(it.span.start)));
    let all = bodies.flat_map(|body| lines::lines_from(&text[..body.range().end], body.range().start));
    all.filter(|&line| text[line].trim_start().starts_with(|first: char| first != ';')).collect()
}

fn words(line: &str) -> Vec<Span> {
    let is_gap = |letter: char| !letter.is_ascii_alphanumeric() && !"%$_-".contains(letter);
    let gaps = line.match_indices(is_gap).chain([(line.len(), "")]);
    let pieces =
        gaps.scan(0, |start, (end, gap)| Some(Span::new(std::mem::replace(start, end + gap.len()), end)));
    pieces.filter(|piece| !piece.is_empty()).collect()
}

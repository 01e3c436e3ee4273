//! Splits a RUN line into commands and words, as lit's shell does.

use crate::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    /// Without quotes.
    pub text: String,
    pub span: Span,
}

#[derive(Default)]
pub(super) struct Command {
    /// Without redirections.
    pub(super) words: Vec<Word>,
    /// The file after `<`.
    pub(super) input: Option<String>,
}

/// The commands of the line that is made of `parts`.
pub(super) fn commands(text: &str, parts: &[Span]) -> Vec<Command> {
    let mut commands = Vec::new();
    let mut command = Command::default();
    let mut tokens = tokens(text, parts).into_iter();
    while let Some((word, is_operator)) = tokens.next() {
        match (&*word.text, is_operator) {
            ("<", true) => command.input = tokens.next().map(|(file, _)| file.text),
            (operator, true) if operator.contains('>') => _ = tokens.next(),
            (_, true) | ("%else", _) => commands.push(std::mem::take(&mut command)),
            ("%if", _) => _ = tokens.find(|(word, _)| word.text == "%{"),
            ("%{" | "%}", _) => {}
            _ => command.words.push(word),
        }
    }
    commands.push(command);
    commands
}

/// Words, each with whether it is an operator such as `|` or `2>&`.
fn tokens(text: &str, parts: &[Span]) -> Vec<(Word, bool)> {
    let mut tokens: Vec<(Word, bool)> = Vec::new();
    let mut quote = None;
    for part in parts {
        let mut joins = quote.is_some();
        let mut escaped = false;
        for (offset, character) in text[*part].char_indices() {
            let is_bare = quote.is_none() && !escaped;
            if is_bare && character.is_whitespace() {
                joins = false;
                continue;
            }
            let start = part.start as usize + offset;
            let is_operator = is_bare && matches!(character, '|' | '&' | ';' | '<' | '>');
            let continues = |(word, was_operator): &(Word, bool)| {
                *was_operator == is_operator || (character == '>' && matches!(&*word.text, "1" | "2"))
            };
            if !joins || !tokens.last().is_some_and(continues) {
                tokens.push((Word { text: String::new(), span: Span::new(start, start) }, is_operator));
            }
            joins = true;
            let last = tokens.len() - 1;
            let (word, operator) = &mut tokens[last];
            (word.span.end, *operator) = ((start + character.len_utf8()) as u32, is_operator);
            match character {
                _ if std::mem::take(&mut escaped) => word.text.push(character),
                '\\' if quote != Some('\'') => escaped = true,
                '\'' | '"' if quote.is_none() => quote = Some(character),
                _ if quote == Some(character) => quote = None,
                _ => word.text.push(character),
            }
        }
    }
    tokens
}

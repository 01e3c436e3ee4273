//! The content of a hover. Whatever is put in stays text: nothing from a file can become markup.

use std::fmt::Write;

/// Paragraphs and code blocks, built from left to right.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Markdown {
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Text(String),
    Strong(String),
    Code(String),
    /// A link to a line of the same file, from 0.
    Line(u32),
    Block {
        language: &'static str,
        text: String,
    },
    Break,
    Paragraph,
    Rule,
}

impl Markdown {
    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub fn text(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Piece::Text(text.into()))
    }

    pub fn strong(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Piece::Strong(text.into()))
    }

    pub fn code(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Piece::Code(text.into()))
    }

    /// Text in the style of a diagnostic's message, where backquotes mark code.
    pub fn message(&mut self, message: &str) -> &mut Self {
        for (index, part) in message.split('`').enumerate().filter(|(_, part)| !part.is_empty()) {
            if index % 2 == 0 {
                self.text(part)
            } else {
                self.code(part)
            };
        }
        self
    }

    /// "line 18", as a link. `line` counts from 0.
    pub fn line_link(&mut self, line: u32) -> &mut Self {
        self.push(Piece::Line(line))
    }

    /// Lines that keep their spacing.
    pub fn block(&mut self, language: &'static str, text: impl Into<String>) -> &mut Self {
        self.paragraph().push(Piece::Block { language, text: text.into() }).paragraph()
    }

    /// Starts a new line within the paragraph.
    pub fn line_break(&mut self) -> &mut Self {
        self.push(Piece::Break)
    }

    /// Starts a new paragraph, unless one has just started.
    pub fn paragraph(&mut self) -> &mut Self {
        match self.pieces.last() {
            None | Some(Piece::Paragraph) => self,
            Some(_) => self.push(Piece::Paragraph),
        }
    }

    pub(crate) fn append(&mut self, other: Markdown) -> &mut Self {
        self.pieces.extend(other.pieces);
        self
    }

    /// Adds `section` below a rule, if it says anything.
    pub(crate) fn section(&mut self, section: Markdown) {
        if !self.is_empty() && !section.is_empty() {
            self.paragraph().push(Piece::Rule).paragraph();
        }
        self.pieces.extend(section.pieces);
    }

    /// CommonMark whose links point into the file at `uri`.
    pub fn render(&self, uri: &str) -> String {
        let uri = uri.replace('(', "%28").replace(')', "%29").replace(' ', "%20");
        let mut out = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => escape(text, &mut out),
                Piece::Strong(text) => {
                    out += "**";
                    escape(text.trim(), &mut out);
                    out += "**";
                }
                Piece::Code(text) => {
                    let (quotes, text) = (fence(text, 1), text.replace(char::is_control, " "));
                    let pad = if text.contains('`') || text.is_empty() { " " } else { "" };
                    // Two runs of backquotes side by side would read as one.
                    let gap = if out.ends_with('`') { " " } else { "" };
                    let _ = write!(out, "{gap}{quotes}{pad}{text}{pad}{quotes}");
                }
                Piece::Line(line) => drop(write!(out, "[line {0}]({uri}#L{0})", line + 1)),
                Piece::Block { language, text } => {
                    let _ = write!(out, "{0}{language}\n{1}\n{0}", fence(text, 3), text.trim_end());
                }
                Piece::Break => out += "  \n",
                Piece::Paragraph => out += "\n\n",
                Piece::Rule => out += "---",
            }
        }
        out.trim_end().to_owned()
    }

    fn push(&mut self, piece: Piece) -> &mut Self {
        self.pieces.push(piece);
        self
    }
}

/// Escapes only what could be markup, since some editors show the backslashes.
fn escape(text: &str, out: &mut String) {
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let line = &out[out.rfind('\n').map_or(0, |at| at + 1)..];
        let next_is = |test: fn(char) -> bool| letters.clone().next().is_some_and(test);
        let is_markup = match letter {
            '\\' | '`' | '*' | '[' | ']' | '<' | '~' | '&' | '|' => true,
            '_' => !(line.ends_with(char::is_alphanumeric) && next_is(char::is_alphanumeric)),
            '#' | '>' | '-' | '+' | '=' => line.trim_start().is_empty(),
            '.' | ')' => !line.is_empty() && line.trim_start().bytes().all(|byte| byte.is_ascii_digit()),
            // A bare address becomes a link, and `!` before one of our links an image.
            ':' => next_is(|next| next == '/'),
            '!' => letters.peek().is_none(),
            _ => false,
        };
        if is_markup {
            out.push('\\');
        }
        out.push(if letter.is_control() { ' ' } else { letter });
    }
}

/// More backquotes than `text` has in a row.
fn fence(text: &str, at_least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

#[cfg(test)]
mod tests {
    use super::Markdown;

    fn rendered(build: impl FnOnce(&mut Markdown) -> &mut Markdown) -> String {
        build(&mut Markdown::default()).render("file:///a%20(1).mir")
    }

    #[test]
    fn names_stay_text() {
        assert_eq!(
            rendered(|out| out.text("# [a](b) <img> _x_ G_ADD\n1")),
            r"\# \[a\](b) \<img> \_x\_ G_ADD 1"
        );
        assert_eq!(rendered(|out| out.code("a`b")), "`` a`b ``");
        assert_eq!(rendered(|out| out.block("mir", "```\n<b>")), "````mir\n```\n<b>\n````");
        assert_eq!(rendered(|out| out.message("`%0` is *dead*")), r"`%0` is \*dead\*");
    }

    #[test]
    fn lines_are_links() {
        assert_eq!(
            rendered(|out| out.text("from ").line_link(17)),
            "from [line 18](file:///a%20%281%29.mir#L18)"
        );
    }
}

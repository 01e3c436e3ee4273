//! A finding about the text, and the declaration of its code.

use crate::{Span, TextEdit};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// llc would refuse the file.
    Error,
    /// llc loads it, but it is very likely a mistake.
    Warning,
    /// A proposed rewrite.
    Hint,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Hint => "hint",
        }
    }
}

/// A kind of finding. `mir-lsp explain` and the manual's list are made from these.
#[derive(Debug, PartialEq, Eq)]
pub struct Code {
    pub name: &'static str,
    pub severity: Severity,
    /// Markdown; the first sentence is the summary.
    pub explanation: &'static str,
}

impl Code {
    /// The explanation without the space that starts each line of a doc comment.
    pub fn text(&self) -> String {
        let lines = self.explanation.lines().map(|line| line.strip_prefix(' ').unwrap_or(line));
        lines.collect::<Vec<_>>().join("\n")
    }

    /// The first sentence, on one line.
    pub fn summary(&self) -> String {
        let text = self.text().replace('\n', " ");
        text.split_inclusive(". ").next().unwrap_or_default().trim_end().into()
    }
}

/// Declares a crate's codes, each with its explanation as the doc comment, and lists them in `ALL`.
#[macro_export]
macro_rules! codes {
    ($($(#[doc = $line:literal])+ $code:ident = $severity:ident $name:literal;)*) => {
        $(
            $(#[doc = $line])+
            pub static $code: $crate::Code = $crate::Code {
                name: $name,
                severity: $crate::Severity::$severity,
                explanation: concat!($($line, "\n"),+),
            };
        )*
        pub static ALL: &[&$crate::Code] = &[$(&$code),*];
    };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub code: &'static Code,
    pub span: Span,
    /// Plain text that starts in lower case, with the user's tokens in backquotes.
    pub message: String,
    pub related: Vec<(Span, String)>,
    pub fixes: Vec<Fix>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub edits: Vec<TextEdit>,
    /// Whether nothing else can be meant, so that `fix --pass quick-fixes` may apply it unasked.
    pub certain: bool,
}

impl Diagnostic {
    pub fn new(code: &'static Code, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { code, span, message: message.into(), related: Vec::new(), fixes: Vec::new() }
    }

    pub fn related(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        self.related.push((span, message.into()));
        self
    }

    /// Adds the one fix that can be meant.
    pub fn fix(self, title: impl Into<String>, edit: TextEdit) -> Diagnostic {
        self.with_fix(title.into(), edit, true)
    }

    /// Adds a fix that a person has to choose.
    pub fn possible_fix(self, title: impl Into<String>, edit: TextEdit) -> Diagnostic {
        self.with_fix(title.into(), edit, false)
    }

    /// The same finding, in a text that has `by` more bytes in front.
    pub fn shifted(mut self, by: u32) -> Diagnostic {
        let related = self.related.iter_mut().map(|(span, _)| span);
        let edited = self.fixes.iter_mut().flat_map(|fix| &mut fix.edits).map(|edit| &mut edit.span);
        related.chain(edited).chain([&mut self.span]).for_each(|span| *span = span.shifted(by));
        self
    }

    fn with_fix(mut self, title: String, edit: TextEdit, certain: bool) -> Diagnostic {
        self.fixes.push(Fix { title, edits: vec![edit], certain });
        self
    }
}

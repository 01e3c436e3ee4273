//! A hover is the sections that have something to say, in the order of `SECTIONS`.

mod register;

use mir_syntax::Span;

use crate::{Located, Markdown, Origin, Snapshot};

/// Writes what it knows of the cursor's place, given as an offset in the function. If that is anything,
/// it returns the span, in the function, that it is about.
type Section = fn(&Located, u32, &mut Markdown) -> Option<Span>;

/// Most useful first. Sections in one group run on without a rule between them.
const SECTIONS: &[&[Section]] = &[&[register::heading]];

#[derive(Debug, PartialEq)]
pub struct Hover {
    pub span: Span,
    pub content: Markdown,
}

impl Snapshot {
    pub fn hover(&self, offset: u32) -> Option<Hover> {
        let function = self.function_at(offset)?;
        let (mut span, mut content) = (None, Markdown::default());
        for group in SECTIONS {
            let mut text = Markdown::default();
            for section in *group {
                span = span.or(section(&function, offset - function.start, text.paragraph()));
            }
            content.section(text);
        }
        let span = span?.shifted(function.start);
        if self.summary().targets[0].origin == Origin::Inferred {
            let backend = function.function.subtarget.name();
            content.paragraph().text(format!("The target, {backend}, is inferred from the opcodes."));
        }
        Some(Hover { span, content })
    }
}

//! How a check says that it fails, and where the failures are kept.

use mir_machine::{Function, Instruction, Operand};
use mir_syntax::body::RegisterFlags;
use mir_syntax::{Diagnostic, Span, TextEdit};

pub(crate) type Verdict<T = ()> = Result<T, Diagnostic>;

/// A diagnostic at an operand, an instruction or a span, with a `format!` message.
macro_rules! finding {
    ($code:ident, $place:expr, $($message:tt)+) => {
        mir_syntax::Diagnostic::new(&crate::codes::$code, crate::verdict::Place::place(&$place), format!($($message)+))
    };
}

/// Returns a `finding!` as the error unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($finding:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(finding!($($finding)+));
        }
    };
}

pub(crate) trait Place {
    fn place(&self) -> Span;
}

impl Place for Span {
    fn place(&self) -> Span {
        *self
    }
}

impl Place for Operand<'_> {
    fn place(&self) -> Span {
        Operand::span(*self)
    }
}

/// Its opcode stands for the whole instruction.
impl Place for Instruction<'_> {
    fn place(&self) -> Span {
        self.syntax().opcode
    }
}

/// Adds the fix that takes `flag` off `operand`.
pub(crate) fn without_flag(diagnostic: Diagnostic, operand: Operand, flag: RegisterFlags) -> Diagnostic {
    let Some(span) = operand.flag_span(flag) else { return diagnostic };
    let title = format!("Remove `{}` from `{}`", operand.function.text[span].trim_end(), operand.name());
    diagnostic.fix(title, TextEdit::delete(span))
}

/// The error for a read that follows `end`, which is marked `killed` or `dead`.
pub(crate) fn after_end(read: Operand, end: Operand) -> Diagnostic {
    let (flag, word) =
        if end.is_dead() { (RegisterFlags::DEAD, "dead") } else { (RegisterFlags::KILLED, "killed") };
    let diagnostic = finding!(NOT_LIVE, read, "`{}` is read after it was marked `{word}`", read.name());
    without_flag(diagnostic.related(end.span(), format!("`{word}` here")), end, flag)
}

pub(crate) struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    /// By instruction: whether it is broken or has been rejected.
    unsound: Vec<bool>,
    cfg_is_complete: bool,
}

impl Findings {
    pub fn new(function: &Function) -> Findings {
        let unsound = function.instructions().map(Instruction::is_broken).collect();
        Findings { diagnostics: Vec::new(), unsound, cfg_is_complete: !function.cfg.incomplete }
    }

    pub fn is_sound(&self, instruction: Instruction) -> bool {
        !self.unsound[instruction.id.index()]
    }

    pub fn all_sound(&self) -> bool {
        self.cfg_is_complete && !self.unsound.contains(&true)
    }

    /// Whether the edges are those that the author means, as far as we can tell.
    pub fn trusts_cfg(&self) -> bool {
        self.cfg_is_complete
    }

    pub fn reject_edges(&mut self, diagnostic: Diagnostic) {
        self.cfg_is_complete = false;
        self.diagnostics.push(diagnostic);
    }

    /// Keeps quiet if the instruction has an error already, or if this one is about a register whose
    /// definition has: a wrong class or type there would otherwise be reported at every use.
    pub fn reject(&mut self, instruction: Instruction, diagnostic: Diagnostic) {
        let definition =
            |operand: Operand| instruction.function.virtuals[operand.virtual_register()?].first_definition;
        let follows = (instruction.uses().filter(|operand| operand.span() == diagnostic.span))
            .filter_map(|operand| Some(instruction.function.operand(definition(operand)?).instruction()))
            .any(|writer| !writer.is_broken() && !self.is_sound(writer));
        if !std::mem::replace(&mut self.unsound[instruction.id.index()], true) && !follows {
            self.diagnostics.push(diagnostic);
        }
    }
}

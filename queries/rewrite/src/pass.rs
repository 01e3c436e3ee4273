//! What a pass is, and what it is given.

use mir_analysis::values::Values;
use mir_machine::{Function, Properties};
use mir_syntax::Span;
use mir_target::{Family, InstrFlags};

use crate::{Change, Outcome, PASSES};

pub struct Pass {
    /// For one of LLVM's, its name in `-run-pass`.
    pub name: &'static str,
    pub summary: &'static str,
    /// Whether it looks only at the instructions in [`Input::scope`], since each rewrite stands alone.
    pub is_local: bool,
    /// Why it does nothing to a function even when it is named.
    pub(crate) obstacle: fn(&Function) -> Option<&'static str>,
    /// Whether the function is in the form that the pass meets in the pipeline.
    pub(crate) is_due: fn(&Function) -> bool,
    pub(crate) run: fn(&Input) -> Outcome,
}

pub struct Input<'a> {
    pub(crate) function: &'a Function,
    /// The text that is asked about; at first all of it.
    pub scope: Span,
    pub(crate) values: &'a dyn Fn() -> &'a Values,
}

impl<'a> Input<'a> {
    /// `values` is called only by a pass that needs them.
    pub fn new(function: &'a Function, values: &'a dyn Fn() -> &'a Values) -> Input<'a> {
        Input { function, scope: Span::new(0, function.text.len()), values }
    }
}

impl Pass {
    pub fn named(name: &str) -> Option<&'static Pass> {
        PASSES.iter().copied().find(|pass| pass.name == name)
    }

    /// Whether it would look at `function` if it were named.
    pub fn can_run(&self, function: &Function) -> bool {
        (self.obstacle)(function).is_none()
    }

    /// Whether it proposes rewrites for `function` without being named.
    pub fn fits(&self, function: &Function) -> bool {
        self.can_run(function) && (self.is_due)(function)
    }

    /// The function must have no errors.
    pub fn run(&self, input: &Input) -> Outcome {
        let stopped = |obstacle| Outcome { obstacle: Some(obstacle), ..Outcome::default() };
        if let Some(obstacle) = (self.obstacle)(input.function) {
            return stopped(obstacle);
        }
        let mut outcome = (self.run)(input);
        let loses_symbol = |changes: &Vec<Change>| changes.iter().any(|it| it.loses_symbol(input.function));
        if self.is_local {
            outcome.rewrites.retain(|rewrite| !loses_symbol(&rewrite.changes));
        }
        if outcome.rewrites.iter().map(|rewrite| &rewrite.changes).chain(&outcome.together).any(loses_symbol)
        {
            return stopped("it would erase an instruction that has a symbol");
        }
        outcome
    }
}

/// The obstacle to a pass that optimises for one back end.
pub(crate) fn outside(function: &Function, family: Family) -> Option<&'static str> {
    if function.subtarget.family() != family {
        return Some("it belongs to another back end");
    }
    function.ir().is_some_and(|ir| ir.has_attribute("optnone")).then_some("the function is `optnone`")
}

/// Whether the function has virtual registers, and instruction selection is done.
pub(crate) fn is_selected(function: &Function) -> bool {
    !function.virtuals.is_empty()
        && function
            .operands()
            .all(|operand| operand.virtual_register().is_none() || operand.class().is_some())
        && function.instructions().all(|instruction| !instruction.is(InstrFlags::PRE_ISEL_OPCODE))
}

pub(crate) fn is_selected_ssa(function: &Function) -> bool {
    function.has(Properties::SSA) && is_selected(function)
}

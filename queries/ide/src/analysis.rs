//! One function for the file's first target, with whatever has been worked out about it.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};

use mir_analysis::lanes::Lanes;
use mir_analysis::values::Values;
use mir_machine::Function;
use mir_syntax::Diagnostic;

use crate::Summary;
use crate::proposals::Outcomes;

/// An analysis is a `OnceLock` field here, so that only a question that needs it pays for it.
pub(crate) struct Analysis {
    pub function: Function,
    diagnostics: OnceLock<Vec<Diagnostic>>,
    lanes: OnceLock<Lanes>,
    values: OnceLock<Values>,
    pub(crate) outcomes: Outcomes,
}

impl Analysis {
    pub(crate) fn new(text: Arc<str>, summary: &Summary) -> Analysis {
        Analysis::of(Function::new(text, &summary.context(&summary.targets[0])))
    }

    pub(crate) fn of(function: Function) -> Analysis {
        Analysis {
            function,
            diagnostics: OnceLock::new(),
            lanes: OnceLock::new(),
            values: OnceLock::new(),
            outcomes: Outcomes::default(),
        }
    }

    pub(crate) fn lanes(&self) -> &Lanes {
        self.lanes.get_or_init(|| Lanes::new(&self.function))
    }

    pub(crate) fn values(&self, poll: &dyn Fn()) -> &Values {
        self.values.get_or_init(|| Values::new(&self.function, poll))
    }

    /// The parser's and the verifier's.
    pub(crate) fn diagnostics(&self) -> &[Diagnostic] {
        self.diagnostics.get_or_init(|| check(&self.function))
    }
}

pub(crate) fn check(function: &Function) -> Vec<Diagnostic> {
    // What the verifier forbids in a file may be normal between passes.
    let verified = if function.is_dump { Vec::new() } else { mir_verify::check(function) };
    let mut found: Vec<_> = function.diagnostics.iter().cloned().chain(verified).collect();
    found.iter_mut().for_each(|finding| mir_rewrite::upgrade::offer(function, finding));
    found
}

/// Turns a panic into its message, so that a fault of ours in one function leaves the others working.
pub(crate) fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload: Box<dyn Any + Send>| {
        let literal = payload.downcast_ref::<&str>().map(|message| message.to_string());
        // Anything but a message is a cancellation on its way out.
        literal.or_else(|| payload.downcast_ref().cloned()).unwrap_or_else(|| panic::resume_unwind(payload))
    })
}

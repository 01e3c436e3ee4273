//! `detect-dead-lanes`: marks `dead` what no one reads, and `undef` what has no value or goes nowhere.

#[cfg(test)]
mod tests;

use index_vec::{IndexVec, index_vec};
use mir_analysis::lanes::{AddedFlags, Lanes, Rules};
use mir_machine::{Function, Instruction, Operand, OperandId, Properties};
use mir_syntax::body::RegisterFlags;
use mir_target::{LaneMask, Standard};

use crate::pass::is_selected_ssa;
use crate::{Change, Input, Outcome, Pass, Refusal, Rewrite};

pub(crate) static PASS: Pass = Pass {
    name: "detect-dead-lanes",
    summary: "Marks definitions that no one reads `dead`, and reads of no value `undef`",
    is_local: false,
    obstacle,
    is_due: is_selected_ssa,
    run,
};

/// Each link in a chain of copies between register files takes a round. Stopping early only leaves flags out.
const MOST_ROUNDS: usize = 64;

fn obstacle(function: &Function) -> Option<&'static str> {
    let forced = function.context.target.option("enable-subreg-liveness");
    let is_on = |value| !matches!(value, "0" | "false" | "False" | "FALSE");
    let is_tracked = forced.map_or(function.subtarget.tracks_sub_reg_liveness(), is_on);
    (!is_tracked).then_some("this target does not track subregister liveness")
}

fn run(input: &Input) -> Outcome {
    let function = input.function;
    let llvm = Marks::new(function, Rules::Llvm);
    let sound = (!function.has(Properties::SSA)).then(|| Marks::new(function, Rules::Sound));
    let mut outcome = Outcome::default();
    for register in function.virtuals.indices() {
        let marked = function.mentions(register).filter(|operand| !llvm.flags[operand.id].is_empty());
        let is_wrong = |operand: &Operand| {
            sound.as_ref().is_some_and(|it| !it.flags[operand.id].contains(llvm.flags[operand.id]))
        };
        // LLVM looks only at the head of a bundle.
        if let Some(wrong) = marked.clone().filter(|it| !it.instruction().is_inside_bundle()).find(is_wrong) {
            outcome.refusals.push(miscompile(wrong, llvm.flags[wrong.id]));
        } else if marked.clone().all(|operand| !is_wrong(&operand) && !is_ambiguous(operand)) {
            propose(&llvm, &marked.collect::<Vec<_>>(), &mut outcome);
        }
    }
    outcome
}

/// The flags that the pass adds.
struct Marks {
    flags: AddedFlags,
    reasons: IndexVec<OperandId, Reason>,
}

#[derive(Clone, Copy, PartialEq)]
enum Reason {
    NeverWritten,
    NeverUsed,
}

impl Marks {
    fn new(function: &Function, rules: Rules) -> Marks {
        let count = function.body.operands.len();
        let mut marks = Marks {
            flags: index_vec![RegisterFlags::empty(); count],
            reasons: index_vec![Reason::NeverUsed; count],
        };
        for _ in 0..MOST_ROUNDS {
            let lanes = Lanes::assuming(function, rules, &marks.flags);
            let mut again = false;
            for operand in function.operands().filter(|operand| operand.class().is_some()) {
                again |= marks.mark(operand, &lanes, rules);
            }
            if !again {
                break;
            }
        }
        marks
    }

    /// Returns whether the analysis could not foresee the flag, so that another round may find more.
    fn mark(&mut self, operand: Operand, lanes: &Lanes, rules: Rules) -> bool {
        let Some(register) = operand.virtual_register() else { return false };
        let masks = lanes.of(register);
        let flags = &mut self.flags[operand.id];
        // The head of a bundle speaks for its members, which may read one another.
        if operand.is_def() && operand.instruction().is_inside_bundle() {
            return false;
        }
        if operand.is_def() && !operand.is_dead() && masks.used.is_empty() {
            *flags |= RegisterFlags::DEAD;
        }
        if !operand.reads() || flags.contains(RegisterFlags::UNDEF) {
            return false;
        }
        let valuable = masks.defined & masks.used;
        if operand.is_def() && rules == Rules::Sound {
            let is_alone = operand.function.virtuals[register].definition_count == 1;
            // On a definition, `undef` gives up the lanes that it does not write.
            flags.set(RegisterFlags::UNDEF, !valuable.intersects(!operand.lanes()) || is_alone);
            return false;
        }
        if !valuable.intersects(operand.lanes()) {
            *flags |= RegisterFlags::UNDEF;
            if !masks.defined.intersects(operand.lanes()) {
                self.reasons[operand.id] = Reason::NeverWritten;
            }
            return false;
        }
        let idle =
            rules.move_of(operand).filter(|moved| moved.backward(lanes.of(moved.result).used).is_empty());
        flags.set(RegisterFlags::UNDEF, idle.is_some());
        idle.is_some_and(|moved| moved.crosses_classes())
    }
}

/// `marked` are the operands of one register that get a flag.
fn propose(marks: &Marks, marked: &[Operand], outcome: &mut Outcome) {
    let changes = |operands: &[Operand]| -> Vec<_> {
        operands.iter().map(|operand| Change::AddFlag(operand.id, marks.flags[operand.id])).collect()
    };
    // A dead register may not be read, so its flags stand or fall together.
    if let Some(dead) = marked.iter().find(|operand| marks.flags[operand.id].contains(RegisterFlags::DEAD)) {
        let is_read = marked.iter().any(|operand| operand.is_use());
        let reason = if is_read {
            "none of its lanes reaches an instruction that uses it"
        } else {
            "nothing reads it"
        };
        let title = format!("mark `{}` dead", dead.name());
        return outcome.add(Ok(Rewrite::new(dead.span(), title, reason, changes(marked))));
    }
    for together in marked.chunk_by(|first, second| head(first.instruction()) == head(second.instruction())) {
        let first = together[0];
        let reason = match marks.reasons[first.id] {
            Reason::NeverWritten => "the lanes that it reads are never written",
            Reason::NeverUsed => "no lane of it is both written and used",
        };
        let title = format!("mark `{}` undef", spelling(first));
        outcome.add(Ok(Rewrite::new(first.span(), title, reason, changes(together))));
    }
}

fn miscompile(operand: Operand, flags: RegisterFlags) -> Refusal {
    let name = spelling(operand);
    let reason = if flags.contains(RegisterFlags::DEAD) {
        format!("it marks `{name}` dead, but the value is used through a copy that is not in SSA form")
    } else if operand.is_def() {
        format!("it marks `{name}` undef, which gives up other lanes that are still used")
    } else {
        format!(
            "it marks `{name}` undef, but the value is real and is used; a copy on its way is not in SSA form"
        )
    };
    Refusal::miscompile(operand.span(), reason)
}

/// Whether `operand` goes into or comes out of a REG_SEQUENCE that writes a lane twice.
fn is_ambiguous(operand: Operand) -> bool {
    let definition = operand.virtual_register().and_then(|id| operand.function.only_definition(id));
    overlaps(operand.instruction()) || definition.is_some_and(|definition| overlaps(definition.instruction()))
}

fn overlaps(instruction: Instruction) -> bool {
    let mut written = LaneMask::NONE;
    instruction.standard() == Some(Standard::REG_SEQUENCE)
        && instruction.operands().filter_map(Operand::subregister_index).any(|index| {
            let lanes = instruction.function.subtarget.index_lanes(index);
            let before = written;
            written |= lanes;
            before.intersects(lanes)
        })
}

fn head(instruction: Instruction) -> Option<Instruction> {
    std::iter::successors(Some(instruction), |member| member.previous())
        .find(|member| !member.is_inside_bundle())
}

/// `%7.sub0`
fn spelling(operand: Operand) -> String {
    let index = operand.function.subtarget.sub_reg_index_name(operand.subregister());
    format!("{}{}{index}", operand.name(), if index.is_empty() { "" } else { "." })
}

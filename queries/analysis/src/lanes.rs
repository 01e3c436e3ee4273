//! Which lanes of each virtual register hold a value, and which are ever read.
//!
//! Both masks start from what ordinary instructions write and read, and grow to a fixed point: defined lanes
//! flow forwards and used lanes backwards through the instructions that only move lanes about. They hold for
//! the register as a whole, not for a point in the function. In SSA form they equal those of LLVM's
//! `DeadLaneDetector`.

mod moves;
#[cfg(test)]
mod tests;

use index_vec::{IndexVec, index_vec};
use mir_machine::{Function, Operand, OperandId, VirtualId};
use mir_syntax::body::RegisterFlags;
use mir_target::{LaneMask, Standard};

pub use self::moves::Move;

pub struct Lanes {
    masks: IndexVec<VirtualId, Masks>,
}

/// Cut to the register's class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Masks {
    pub defined: LaneMask,
    pub used: LaneMask,
}

/// The two differ only out of SSA form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rules {
    Sound,
    /// As LLVM has it: nothing flows back through a register with several definitions, and the index on a
    /// definition is ignored.
    Llvm,
}

/// `dead` and `undef` flags to take as written.
pub type AddedFlags = IndexVec<OperandId, RegisterFlags>;

impl Lanes {
    pub fn new(function: &Function) -> Lanes {
        Lanes::assuming(function, Rules::Sound, &AddedFlags::new())
    }

    pub fn assuming(function: &Function, rules: Rules, added: &AddedFlags) -> Lanes {
        let count = function.virtuals.len();
        let masks = index_vec![Masks::default(); count];
        let mut solver =
            Solver { function, rules, added, masks, pending: Vec::new(), queued: index_vec![false; count] };
        for register in function.virtuals.indices() {
            solver.masks[register] = solver.initial(register);
            solver.enqueue(register);
        }
        while let Some(register) = solver.pending.pop() {
            solver.queued[register] = false;
            solver.spread(register);
        }
        Lanes { masks: solver.masks }
    }

    pub fn of(&self, register: VirtualId) -> Masks {
        self.masks[register]
    }
}

impl Rules {
    /// The move that takes `input` to a register whose used lanes flow back through it.
    pub fn move_of(self, input: Operand) -> Option<Move> {
        let mut moved = Move::of(input)?;
        if self == Rules::Llvm {
            input.function.only_definition(moved.result)?;
            moved.ignore_result_index();
        }
        Some(moved)
    }
}

struct Solver<'a> {
    function: &'a Function,
    rules: Rules,
    added: &'a AddedFlags,
    masks: IndexVec<VirtualId, Masks>,
    pending: Vec<VirtualId>,
    queued: IndexVec<VirtualId, bool>,
}

impl<'a> Solver<'a> {
    fn initial(&self, register: VirtualId) -> Masks {
        let all = self.function.lanes(register);
        if self.function.virtuals[register].in_broken_instruction {
            return Masks { defined: all, used: all };
        }
        let is_real_read = |&read: &Operand| {
            self.reads(read)
                && read.instruction().standard() != Some(Standard::KILL)
                && Move::of(read).is_none_or(|moved| moved.crosses_classes())
        };
        let used = self
            .function
            .uses(register)
            .filter(is_real_read)
            .fold(LaneMask::NONE, |used, it| used | it.lanes());
        Masks { defined: self.initially_defined(register) & all, used }
    }

    fn initially_defined(&self, register: VirtualId) -> LaneMask {
        let Some(definition) = self.function.only_definition(register) else { return LaneMask::ALL };
        if self.has(definition, RegisterFlags::DEAD) || writes_no_value(definition) {
            return LaneMask::NONE;
        } else if !moves::is_moved(definition) {
            return LaneMask::ALL;
        }
        let brought = self.inputs(definition).map(|moved| match moved.input.virtual_register() {
            Some(source) if !moved.crosses_classes() => match self.function.only_definition(source) {
                Some(its) if moves::is_moved(its) || writes_no_value(its) => LaneMask::NONE,
                _ => moved.forward(self.function.lanes(source)),
            },
            _ => moved.place(LaneMask::ALL),
        });
        brought.fold(LaneMask::NONE, |all, some| all | some)
    }

    fn spread(&mut self, register: VirtualId) {
        let (function, Masks { defined, used }) = (self.function, self.masks[register]);
        for definition in function.definitions(register).filter(|&definition| moves::is_moved(definition)) {
            for moved in self.inputs(definition) {
                if let Some(source) = moved.input.virtual_register() {
                    self.grow(
                        source,
                        Masks { used: moved.input_lanes(moved.backward(used)), ..Masks::default() },
                    );
                }
            }
        }
        if function.only_definition(register).is_some_and(moves::is_moved) {
            for read in function.uses(register) {
                if let Some(moved) = self.rules.move_of(read).filter(|_| self.reads(read)) {
                    self.grow(moved.result, Masks { defined: moved.forward(defined), ..Masks::default() });
                }
            }
        }
    }

    fn grow(&mut self, register: VirtualId, more: Masks) {
        let (old, all) = (self.masks[register], self.function.lanes(register));
        self.masks[register] =
            Masks { defined: old.defined | more.defined & all, used: old.used | more.used & all };
        if self.masks[register] != old {
            self.enqueue(register);
        }
    }

    fn enqueue(&mut self, register: VirtualId) {
        if !std::mem::replace(&mut self.queued[register], true) {
            self.pending.push(register);
        }
    }

    fn inputs(&self, definition: Operand<'a>) -> impl Iterator<Item = Move<'a>> + use<'a> {
        let (rules, added) = (self.rules, self.added);
        let inputs = definition
            .instruction()
            .uses()
            .filter(move |&input| input.register().is_some() && reads(added, input));
        inputs.filter_map(move |input| rules.move_of(input))
    }

    fn reads(&self, operand: Operand) -> bool {
        reads(self.added, operand)
    }

    fn has(&self, operand: Operand, flag: RegisterFlags) -> bool {
        (operand.flags() | added_to(self.added, operand)).contains(flag)
    }
}

fn writes_no_value(definition: Operand) -> bool {
    let instruction = definition.instruction();
    match instruction.standard() {
        Some(Standard::IMPLICIT_DEF) => true,
        Some(Standard::COPY) => !instruction.is_broken() && instruction.uses().all(Operand::is_undef),
        _ => false,
    }
}

fn reads(added: &AddedFlags, operand: Operand) -> bool {
    operand.reads() && !added_to(added, operand).contains(RegisterFlags::UNDEF)
}

fn added_to(added: &AddedFlags, operand: Operand) -> RegisterFlags {
    added.get(operand.id).copied().unwrap_or_default()
}

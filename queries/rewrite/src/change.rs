//! Changes to a function, in its own terms, so that those of several rewrites can be put together before
//! they become text.

mod layout;
mod render;

use mir_machine::{BlockId, Function, Instruction, InstructionId, Operand, OperandId, Register, VirtualId};
use mir_syntax::Ids;
use mir_syntax::body::{self, RegisterFlags};
use mir_target::{RegClass, Standard, SubRegIndex};

pub(crate) use self::render::edits;

/// A change within an instruction that another change erases is dropped.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Change {
    AddFlag(OperandId, RegisterFlags),
    RemoveFlag(OperandId, RegisterFlags),
    /// Takes `killed` off every use.
    KeepAlive(VirtualId),
    SetOpcode(InstructionId, &'static str),
    SetOperand(OperandId, Argument),
    /// Makes every use of a register a use of another.
    Forward(VirtualId, Name),
    /// With the rest of its bundle.
    Erase(InstructionId),
    InsertBefore(InstructionId, NewInstruction),
    InsertAfter(InstructionId, NewInstruction),
    /// Writes out those successors of a block that it keeps. The others lose their PHI inputs.
    KeepSuccessors(BlockId, Vec<BlockId>),
}

/// A new instruction.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NewInstruction {
    /// The instruction whose debug location it takes.
    pub origin: InstructionId,
    pub result: Option<Name>,
    pub opcode: &'static str,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Argument {
    Text(String),
    Register(Name, SubRegIndex, RegisterFlags),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Name {
    Old(Register),
    /// A virtual register that gets its number with the text, known by the operand that it is made for.
    New(OperandId, RegClass),
}

impl Change {
    /// Whether it erases an instruction that has a symbol, which other code may name.
    pub fn loses_symbol(&self, function: &Function) -> bool {
        matches!(*self, Change::Erase(id) if function.instruction(id).bundle().any(|it| it.syntax().has_symbol))
    }

    pub fn subject<'f>(&self, function: &'f Function) -> Option<Instruction<'f>> {
        match *self {
            Change::AddFlag(id, _) | Change::SetOperand(id, _) => Some(function.operand(id).instruction()),
            Change::SetOpcode(id, _) | Change::Erase(id) => Some(function.instruction(id)),
            _ => None,
        }
    }
}

/// Takes away the kill flags that would end the value of `read` before `later` reads it too.
pub(crate) fn keep_alive(read: Operand, later: Instruction) -> Vec<Change> {
    let function = read.function;
    let Some(Register::Physical(register)) = read.register() else {
        return Vec::from_iter(read.virtual_register().map(Change::KeepAlive));
    };
    let is_straight = read.instruction().block() == later.block();
    let first = if is_straight { Some(read.instruction()) } else { function.instructions().next() };
    let end = if is_straight { later.id } else { function.body.instructions.next_idx() };
    let between = Ids::new(first.map_or(end, |first| first.id.min(end)), end);
    let uses = between.iter().flat_map(|id| function.instruction(id).uses());
    let kills = uses.filter(|it| {
        it.is_killed() && it.physical_register().is_some_and(|it| function.subtarget.overlap(it, register))
    });
    kills.map(|kill| Change::RemoveFlag(kill.id, RegisterFlags::KILLED)).collect()
}

impl NewInstruction {
    pub fn new(
        origin: Instruction,
        result: Option<Name>,
        opcode: &'static str,
        arguments: impl Into<Vec<Argument>>,
    ) -> NewInstruction {
        NewInstruction { origin: origin.id, result, opcode, arguments: arguments.into() }
    }

    /// The change that puts it before its origin, or if that is a PHI, behind the last PHI. A landing pad is
    /// entered at its label, so there it follows that.
    pub fn beside(self, function: &Function) -> Change {
        let origin = function.instruction(self.origin);
        let rest = &function.body.instructions[origin.id..origin.block().syntax().instructions.end];
        let is_phi = |it: &body::Instruction| matches!(&function.text[it.opcode], "PHI" | "G_PHI");
        let Some(last) = rest.raw.partition_point(is_phi).checked_sub(1) else {
            return Change::InsertBefore(origin.id, self);
        };
        let last = function.instruction(origin.id + last);
        let is_pad = origin.block().syntax().flags.contains(body::BlockFlags::LANDING_PAD);
        let label = last.next().filter(|next| is_pad && next.standard() == Some(Standard::EH_LABEL));
        Change::InsertAfter(label.unwrap_or(last).id, self)
    }

    /// The changes that put it in place of its origin.
    pub fn in_place(self) -> [Change; 2] {
        [Change::Erase(self.origin), Change::InsertBefore(self.origin, self)]
    }
}

impl Argument {
    pub fn text(text: impl ToString) -> Argument {
        Argument::Text(text.to_string())
    }

    /// Another use of what `operand` names. Of its flags it keeps only `undef`.
    pub fn like(operand: Operand) -> Argument {
        Argument::part_of(operand, operand.subregister())
    }

    pub fn part_of(operand: Operand, index: SubRegIndex) -> Argument {
        match operand.register() {
            Some(register) => {
                Argument::Register(Name::Old(register), index, operand.flags() & RegisterFlags::UNDEF)
            }
            None => Argument::text(operand.text()),
        }
    }
}

//! An opcode: its operands, and what its descriptor says that it does.

use mir_syntax::Span;
use mir_target::InstrFlags;

use crate::{Located, Markdown, signature};

const PROPERTIES: [(InstrFlags, &str); 21] = [
    (InstrFlags::PRE_ISEL_OPCODE, "generic"),
    (InstrFlags::PSEUDO, "pseudo"),
    (InstrFlags::META, "emits no code"),
    (InstrFlags::CALL, "call"),
    (InstrFlags::RETURN, "return"),
    (InstrFlags::BRANCH, "branch"),
    (InstrFlags::INDIRECT_BRANCH, "indirect"),
    (InstrFlags::TERMINATOR, "terminator"),
    (InstrFlags::BARRIER, "never falls through"),
    (InstrFlags::DELAY_SLOT, "has a delay slot"),
    (InstrFlags::TRAP, "trap"),
    (InstrFlags::MAY_LOAD, "may load"),
    (InstrFlags::MAY_STORE, "may store"),
    (InstrFlags::MAY_RAISE_FP_EXCEPTION, "may raise an FP exception"),
    (InstrFlags::UNMODELED_SIDE_EFFECTS, "has side effects"),
    (InstrFlags::CONVERGENT, "convergent"),
    (InstrFlags::COMPARE, "compare"),
    (InstrFlags::COMMUTABLE, "commutable"),
    (InstrFlags::PREDICABLE, "predicable"),
    (InstrFlags::REMATERIALIZABLE, "rematerializable"),
    (InstrFlags::CHEAP_AS_A_MOVE, "as cheap as a move"),
];

pub(super) fn describe(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let instruction = at.function.instruction_at(offset).filter(|it| it.syntax().opcode.touches(offset))?;
    let desc = instruction.desc()?;
    out.block("mir", signature::of(&at.function, desc).text);
    let properties = PROPERTIES.iter().filter(|(flag, _)| desc.is(*flag)).map(|(_, words)| words.to_string());
    let properties: Vec<_> = properties.chain(desc.size().map(|size| format!("{size} bytes"))).collect();
    if !properties.is_empty() {
        out.text(properties.join(" · "));
    }
    Some(instruction.syntax().opcode)
}

//! Signature help: an opcode's operands, and the one that the cursor is in.

use std::ops::Range;

use mir_machine::{Function, Signature};
use mir_target::{InstrDesc, InstrFlags};

use crate::Snapshot;
use crate::cursor::{Cursor, Zone};

#[derive(Debug, PartialEq)]
pub struct SignatureHelp {
    pub text: String,
    /// Where each operand stands in `text`.
    pub operands: Vec<Range<usize>>,
    /// `None` past the last one.
    pub active: Option<usize>,
}

impl Snapshot {
    pub fn signature_help(&self, offset: u32) -> Option<SignatureHelp> {
        let at = self.function_at(offset)?;
        let cursor = Cursor::new(&at.function, offset - at.start)?;
        let (Zone::Definition(position) | Zone::Operand(position)) = cursor.zone else { return None };
        let desc = cursor.desc?;
        let Signature { text, operands } = of(&at.function, desc);
        let position = match cursor.zone {
            // A variadic opcode such as G_UNMERGE_VALUES has more definitions than it declares.
            Zone::Definition(_) => position.min(desc.def_count().saturating_sub(1)),
            _ if desc.is(InstrFlags::VARIADIC) => {
                (position - cursor.definitions + desc.def_count()).min(desc.operand_count())
            }
            _ => position - cursor.definitions + desc.def_count(),
        };
        Some(SignatureHelp { text, active: (position < operands.len()).then_some(position), operands })
    }
}

/// With the names of the operands, where they are known.
pub(crate) fn of(function: &Function, desc: InstrDesc) -> Signature {
    let plain = Signature::new(function.subtarget, desc);
    let mut named = Signature::default();
    let mut copied = 0;
    for (position, operand) in plain.operands.iter().enumerate() {
        named.text += &plain.text[copied..operand.start];
        let start = named.text.len();
        let adds = |&name: &&str| position < desc.operand_count() && name != &plain.text[operand.clone()];
        if let Some(name) = operand_name(function, desc, position).filter(adds) {
            named.text += &format!("{name}: ");
        }
        named.text += &plain.text[operand.clone()];
        named.operands.push(start..named.text.len());
        copied = operand.end;
    }
    named.text += &plain.text[copied..];
    named
}

pub(crate) fn operand_name(function: &Function, desc: InstrDesc, position: usize) -> Option<&'static str> {
    // The formulas use the table's names.
    mir_analysis::values::operand_name(function.subtarget, desc, position).or(desc.operand_name(position))
}

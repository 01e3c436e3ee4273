//! An opcode's operands in words.

use std::ops::Range;

use mir_target::{InstrDesc, InstrFlags, OperandInfo, OperandType, Subtarget};

/// Such as `gr32 = ADD32ri gr32 (tied), imm, implicit-def $eflags`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Signature {
    pub text: String,
    /// Where each declared operand, then each implicit one, stands in `text`.
    pub operands: Vec<Range<usize>>,
}

impl Signature {
    pub fn new(subtarget: Subtarget, desc: InstrDesc) -> Signature {
        let mut signature = Signature::default();
        let mut declared = desc.operands().map(|info| describe_operand(subtarget, info));
        signature.list(declared.by_ref().take(desc.def_count()), "");
        if desc.def_count() > 0 {
            signature.text += " = ";
        }
        signature.text += desc.name();
        let implicit = |flag, register: &_| format!("{flag} ${}", subtarget.register_name(*register));
        let defs = desc.implicit_defs().iter().map(|register| implicit("implicit-def", register));
        let uses = desc.implicit_uses().iter().map(|register| implicit("implicit", register));
        let more = desc.is(InstrFlags::VARIADIC).then(|| "...".to_owned());
        signature.list(declared.chain(more).chain(defs).chain(uses), " ");
        signature
    }

    fn list(&mut self, operands: impl Iterator<Item = String>, first_separator: &str) {
        for (position, operand) in operands.enumerate() {
            self.text += if position == 0 { first_separator } else { ", " };
            self.operands.push(self.text.len()..self.text.len() + operand.len());
            self.text += &operand;
        }
    }
}

/// What may stand in an operand's place, in a word or two.
pub fn describe_operand(subtarget: Subtarget, info: OperandInfo) -> String {
    let what = match (info.class(), info.operand_type()) {
        (Some(class), _) => subtarget.class_name(class).to_owned(),
        (None, OperandType::GenericType(index)) => format!("type{index}"),
        (None, _) if info.is_predicate() => "predicate".to_owned(),
        (None, OperandType::Register) => "register".to_owned(),
        (None, OperandType::Memory) => "offset".to_owned(),
        (None, OperandType::PcRelative) => "target".to_owned(),
        (None, OperandType::Unknown) => "operand".to_owned(),
        (None, _) => "imm".to_owned(),
    };
    if info.tied_to().is_some() { format!("{what} (tied)") } else { what }
}

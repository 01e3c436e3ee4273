//! Immediates that stand for words: condition codes, shifts, modifiers and counters.

mod aarch64;
mod amdgpu;
pub(crate) mod arm;
mod riscv;
mod x86;

use mir_machine::Operand;
use mir_syntax::body::OperandKind;
use mir_target::{Family, InstrDesc, OperandInfo, OperandType, Standard, Subtarget};

/// No list of conditions or modes is longer.
const MOST_CHOICES: i64 = 16;

/// One of an opcode's operands.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub subtarget: Subtarget,
    pub desc: InstrDesc,
    pub position: usize,
}

/// What a number means in its place, as an assembler would spell it. `None` where it means nothing special.
pub(crate) fn meaning(operand: Operand) -> Option<String> {
    let OperandKind::Immediate(value) = *operand.kind() else { return None };
    let instruction = operand.instruction();
    if instruction.standard().is_some() {
        return subregister_index(operand).or_else(|| assembly_group(operand));
    }
    // With an operand missing, positions say nothing.
    let desc =
        instruction.desc().filter(|it| instruction.explicit_operands().count() >= it.operand_count())?;
    Place { subtarget: operand.function.subtarget, desc, position: operand.position() }.meaning(value)
}

impl Place {
    /// Each value with its meaning, if there are only a few.
    pub fn choices(self) -> impl Iterator<Item = (i64, String)> {
        let count = if self.meaning(MOST_CHOICES).is_none() { MOST_CHOICES } else { 0 };
        (0..count).filter_map(move |value| Some((value, self.meaning(value)?)))
    }

    fn meaning(self, value: i64) -> Option<String> {
        match self.subtarget.family() {
            Family::AArch64 => aarch64::meaning(self, value),
            Family::Amdgpu => amdgpu::meaning(self, value),
            Family::Arm => arm::meaning(self, value),
            Family::RiscV => riscv::meaning(self, value),
            Family::X86 => x86::meaning(self, value),
            _ => None,
        }
    }

    /// Whether it has the back end's own operand type that `opcode` has at `position`. The numbers of those types
    /// vary with the release, so an example names them.
    fn is_typed_like(self, opcode: &str, position: usize) -> bool {
        let example = self.subtarget.opcode(opcode).and_then(|it| self.subtarget.desc(it).operand(position));
        let wanted = example.map(OperandInfo::operand_type).filter(|ty| matches!(ty, OperandType::Target(_)));
        wanted.is_some() && self.desc.operand(self.position).map(OperandInfo::operand_type) == wanted
    }

    fn is_last(self) -> bool {
        self.position + 1 == self.desc.operand_count()
    }
}

fn subregister_index(operand: Operand) -> Option<String> {
    let is_index = match operand.instruction().standard()? {
        Standard::REG_SEQUENCE => operand.position().is_multiple_of(2),
        Standard::EXTRACT_SUBREG => operand.position() == 2,
        Standard::INSERT_SUBREG | Standard::SUBREG_TO_REG => operand.position() == 3,
        _ => false,
    };
    let index = operand.subregister_index().filter(|index| is_index && !index.is_none())?;
    Some(operand.function.subtarget.sub_reg_index_name(index).into())
}

fn assembly_group(operand: Operand) -> Option<String> {
    let (instruction, subtarget) = (operand.instruction(), operand.function.subtarget);
    instruction.is_inline_asm().then_some(())?;
    let (_, flag) = instruction.asm_groups().find(|(word, _)| *word == operand)?;
    let class = flag.class(subtarget).map(|class| format!(":{}", subtarget.class_name(class)));
    let tie = flag.tied_group().map(|group| format!(" tied to ${group}"));
    Some(format!("{}{}", flag.kind()?, class.or(tie).unwrap_or_default()))
}

/// Word number `value` of a list with spaces, in which `-` stands for no word.
fn word(words: &str, value: i64) -> Option<String> {
    words.split(' ').nth(value.try_into().ok()?).filter(|&word| word != "-").map(String::from)
}

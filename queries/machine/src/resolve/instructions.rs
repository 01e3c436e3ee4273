//! Opcodes, register operands, ties and implicit operands.

use index_vec::IndexVec;
use mir_syntax::body::{self, OperandKind, ReferenceKind, RegisterFlags, RegisterOperand};
use mir_syntax::{Diagnostic, Span, TextEdit};
use mir_target::{InstrDesc, InstrFlags, OperandInfo, PhysReg, SubRegIndex};

use super::{Referents, Resolver};
use crate::codes::{INVALID_TIE, MISSING_IMPLICIT_OPERAND, UNDEFINED_REFERENCE, UNKNOWN_OPCODE};
use crate::function::{ResolvedOpcode, ResolvedOperand};
use crate::{Function, Instruction, InstructionId, Operand, OperandId, Referent, Register};

type Operands = IndexVec<OperandId, ResolvedOperand>;

impl Resolver<'_> {
    pub(super) fn instructions(
        &mut self,
        referents: &Referents,
    ) -> (IndexVec<InstructionId, ResolvedOpcode>, Operands) {
        let mut operands = IndexVec::with_capacity(self.body.operands.len());
        let mut opcodes = IndexVec::with_capacity(self.body.instructions.len());
        for (id, instruction) in self.body.instructions.iter_enumerated() {
            let desc = self.descriptor(instruction);
            let mut broken = instruction.broken || desc.is_none();
            broken |= referents[instruction.references.range()].raw.contains(&Referent::Unresolved);
            for operand in instruction.operands.iter() {
                let mut resolved = ResolvedOperand {
                    instruction: id,
                    register: None,
                    subregister: SubRegIndex::NONE,
                    tied: None,
                };
                if let OperandKind::Register(register) = &self.body.operands[operand].kind {
                    broken |= self.register_operand(operand, register, &mut resolved).is_none();
                }
                operands.push(resolved);
            }
            if let Some(desc) = desc.filter(|_| !broken) {
                broken = self.tie(instruction, desc, &mut operands).is_none();
                self.check_debug_location(instruction);
            }
            opcodes.push(ResolvedOpcode {
                opcode: desc.map(InstrDesc::opcode),
                standard: desc.and_then(InstrDesc::standard),
                broken,
            });
        }
        (opcodes, operands)
    }

    fn descriptor(&mut self, instruction: &body::Instruction) -> Option<InstrDesc> {
        let subtarget = self.subtarget;
        let opcode = subtarget.opcode(&self.text[instruction.opcode]);
        if opcode.is_none() && !instruction.broken {
            let known = subtarget.opcodes().map(|opcode| subtarget.opcode_name(opcode));
            self.report_unknown(&UNKNOWN_OPCODE, "opcode", instruction.opcode, known);
        }
        opcode.map(|opcode| subtarget.desc(opcode))
    }

    /// Fails if a name in the operand is not known.
    fn register_operand(
        &mut self,
        id: OperandId,
        operand: &RegisterOperand,
        resolved: &mut ResolvedOperand,
    ) -> Option<()> {
        match self.text.as_bytes()[operand.name.start as usize] {
            b'_' => return Some(()),
            b'$' => {
                let register =
                    self.physical_register(Span { start: operand.name.start + 1, ..operand.name })?;
                resolved.register = (!register.is_none()).then_some(Register::Physical(register));
                return Some(());
            }
            _ => {}
        }
        let virtual_id = self.virtual_register(operand.name);
        resolved.register = Some(Register::Virtual(virtual_id));
        let register = &mut self.virtuals.registers[virtual_id];
        register.in_broken_instruction |= self.body.instructions[resolved.instruction].broken;
        let is_def = operand.flags.contains(RegisterFlags::DEF);
        if is_def {
            register.definition_count += 1;
            register.first_definition.get_or_insert(id);
        }
        self.annotate(virtual_id, operand, self.body.operands[id].span);
        if !operand.subregister.is_empty() {
            resolved.subregister = self.subregister_index(operand.subregister)?;
        }
        Some(())
    }

    /// Ties the uses that the text or the descriptor ties to a definition.
    fn tie(
        &mut self,
        instruction: &body::Instruction,
        desc: InstrDesc,
        resolved: &mut Operands,
    ) -> Option<()> {
        let operands = &self.body.operands[instruction.operands.range()].raw;
        let resolved = &mut resolved[instruction.operands.range()].raw;
        let is_def = |position: usize| {
            let kind = operands.get(position).map(|operand| &operand.kind);
            matches!(kind, Some(OperandKind::Register(register)) if register.flags.contains(RegisterFlags::DEF))
        };
        for (position, operand) in operands.iter().enumerate() {
            let OperandKind::Register(register) = &operand.kind else { continue };
            let def = match register.tied_def.map(usize::from) {
                Some(def) if is_def(def) && resolved[def].tied.is_none() => def,
                Some(def) => {
                    let fault =
                        if is_def(def) { "is already tied to another use" } else { "is not a definition" };
                    self.diagnostics.push(Diagnostic::new(
                        &INVALID_TIE,
                        operand.span,
                        format!("operand {def} {fault}"),
                    ));
                    return None;
                }
                None if register.flags.intersects(RegisterFlags::DEF | RegisterFlags::IMPLICIT) => continue,
                None => match desc.operand(position).and_then(OperandInfo::tied_to) {
                    Some(def) if def < position => def,
                    _ => continue,
                },
            };
            (resolved[position].tied, resolved[def].tied) = (Some(def as u16), Some(position as u16));
        }
        Some(())
    }

    fn check_debug_location(&mut self, instruction: &body::Instruction) {
        let Some(location) = instruction.debug_location.map(|id| self.body.references[id]) else { return };
        let number = location.number.filter(|_| location.kind == ReferenceKind::Metadata);
        let node = number.and_then(|number| self.context.module.as_ref()?.metadata(number));
        if node.is_some_and(|node| node.kind != "DILocation") {
            let message = format!("`{}` is not a `!DILocation`", &self.text[location.span]);
            self.diagnostics.push(Diagnostic::new(&UNDEFINED_REFERENCE, location.span, message));
        }
    }
}

pub(super) fn check_implicit_operands(function: &mut Function) {
    for id in function.body.instructions.indices() {
        if let Some(diagnostic) = missing_implicit_operands(function.instruction(id)) {
            function.diagnostics.push(diagnostic);
            function.opcodes[id].broken = true;
        }
    }
}

fn missing_implicit_operands(instruction: Instruction) -> Option<Diagnostic> {
    let desc = instruction.desc().filter(|desc| !instruction.is_broken() && !desc.is(InstrFlags::CALL))?;
    let defs = desc.implicit_defs().iter().map(|&register| (register, true));
    let needed = defs.chain(desc.implicit_uses().iter().map(|&register| (register, false)));
    let gives = |operand: Operand, (register, is_def): (PhysReg, bool)| {
        operand.physical_register() == Some(register) && operand.is_def() == is_def
    };
    let missing = needed.clone().filter(|&need| !instruction.operands().rev().any(|it| gives(it, need)));
    let (first, first_is_def) = missing.clone().next()?;
    let missing: Vec<_> = missing.collect();

    let subtarget = instruction.function.subtarget;
    let spell = |&(register, is_def): &(PhysReg, bool)| {
        format!("implicit{} ${}", if is_def { "-def" } else { "" }, subtarget.register_name(register))
    };
    let list = missing.iter().map(spell).collect::<Vec<_>>().join(", ");
    let message = format!("`{}` needs `{list}`", instruction.name());
    let diagnostic = Diagnostic::new(&MISSING_IMPLICIT_OPERAND, instruction.syntax().opcode, message);
    // In wave32 llc prints `implicit $vcc_lo`, which it cannot read back.
    let near_miss = instruction.operands().filter(|operand| operand.is_implicit()).find(|&operand| {
        let is_part = operand.physical_register().is_some_and(|it| subtarget.is_sub_register_eq(first, it));
        is_part && operand.is_def() == first_is_def && !needed.clone().any(|need| gives(operand, need))
    });
    Some(match near_miss.filter(|_| missing.len() == 1) {
        Some(operand) => {
            let name = format!("${}", subtarget.register_name(first));
            diagnostic.fix(
                format!("Change `{}` to `{name}`", operand.name()),
                TextEdit::replace(operand.name_span(), name),
            )
        }
        None => diagnostic.fix(format!("Add `{list}`"), instruction.append_operands(&list)),
    })
}

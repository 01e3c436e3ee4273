//! One instruction: `defs = flags OPCODE operands, annotations :: memory operands {`.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{
    Instruction, InstructionFlags, Operand, OperandId, OperandKind, ReferenceKind, RegisterFlags,
    RegisterOperand,
};
use crate::codes::SYNTAX;
use crate::releases::Form;
use crate::{Diagnostic, Ids, Span, TextEdit};

/// What may follow the operands, in the only order that llc reads.
const ANNOTATIONS: [&str; 8] = [
    "pre-instr-symbol",
    "post-instr-symbol",
    "heap-alloc-marker",
    "pcsections",
    "cfi-type",
    "deactivation-symbol",
    "debug-instr-number",
    "debug-location",
];

impl Parser<'_> {
    pub(super) fn instruction(&mut self) {
        let start = self.token.span.start;
        let mut instruction = Instruction {
            span: Span::at(start),
            opcode: Span::at(start),
            flags: InstructionFlags::empty(),
            block: self.body.blocks.last_idx(),
            operands: Ids::empty_at(self.body.operands.next_idx()),
            memory_operands: Ids::empty_at(self.body.memory_operands.next_idx()),
            references: Ids::empty_at(self.body.references.next_idx()),
            debug_location: None,
            debug_number: 0,
            has_symbol: false,
            inside_bundle: self.open_bundle.is_some(),
            broken: false,
        };
        if self.instruction_parts(&mut instruction).is_err() {
            instruction.broken = true;
            self.salvage_registers(instruction.operands.start);
        }
        instruction.span = self.since(start);
        instruction.operands.end = self.body.operands.next_idx();
        instruction.memory_operands.end = self.body.memory_operands.next_idx();
        instruction.references.end = self.body.references.next_idx();
        if self.is_dump() && self.text[instruction.opcode].starts_with("INLINEASM") {
            self.count_assembly_groups(&instruction);
        }
        self.move_implicit_operands_last(&instruction);
        self.body.instructions.push(instruction);
        if self.at(b'{') {
            let brace = self.bump();
            if self.open_bundle.replace(brace).is_some() {
                self.note(Diagnostic::new(&SYNTAX, brace, "a bundle cannot be inside another"));
            }
        }
    }

    fn instruction_parts(&mut self, instruction: &mut Instruction) -> Parsed {
        if self.at_register_operand() {
            self.list(|parser| parser.register_operand(RegisterFlags::DEF))?;
            self.expect(b'=')?;
        }
        while let Some(flag) = InstructionFlags::of_keyword(self.word()) {
            instruction.flags |= flag;
            let keyword = self.bump();
            match flag {
                InstructionFlags::SAME_SIGN => self.meet(Form::SameSign, keyword),
                InstructionFlags::NUSW => self.meet(Form::NoUnsignedSignedWrap, keyword),
                InstructionFlags::IN_BOUNDS => self.meet(Form::InBounds, keyword),
                _ => {}
            }
        }
        if self.token.kind != Kind::Word || self.at_register_operand() {
            return self.expected("an opcode");
        }
        instruction.opcode = self.bump();
        let opcode = &self.text[instruction.opcode];
        let (is_inline_asm, mut group) = (opcode.starts_with("INLINEASM"), None);
        while !self.at_operands_end() && !ANNOTATIONS.contains(&self.word()) {
            if is_inline_asm { self.inline_asm_operand(&mut group) } else { self.operand() }?;
            if self.token.kind == Kind::Aside {
                self.assembly_flags();
            }
            self.separator()?;
        }
        if opcode == "SUBREG_TO_REG" {
            self.lengthen_subreg_to_reg(instruction);
        }
        if !self.at_operands_end() {
            self.annotations(instruction)?;
        }
        if self.token.kind == Kind::DoubleColon {
            self.bump();
            while !self.at_line_end() && !self.at(b'{') {
                self.memory_operand()?;
                self.separator()?;
            }
        }
        if self.at_line_end() || self.at(b'{') {
            Ok(())
        } else {
            self.expected("`::` or the end of the line")
        }
    }

    /// LLVM 23 dropped the unused immediate before the source. One of no width takes its place, so that the
    /// operands have the same positions in every release.
    fn lengthen_subreg_to_reg(&mut self, instruction: &Instruction) {
        let second = instruction.operands.start + 1;
        let kinds = |offset: usize| self.body.operands.get(second + offset).map(|operand| operand.kind);
        match (kinds(0), kinds(1)) {
            // llc does not mind if the first two of three operands are swapped.
            (Some(OperandKind::Register(_)), _)
                if kinds(2).is_some_and(|kind| !matches!(kind, OperandKind::Register(_))) => {}
            (Some(OperandKind::Immediate(_)), Some(OperandKind::Register(_))) => {
                self.meet(Form::LongSubregToReg, self.body.operands[second].span);
            }
            (
                Some(OperandKind::Register(_)),
                Some(OperandKind::Immediate(_) | OperandKind::Reference { .. }),
            ) if kinds(2).is_none_or(|kind| matches!(kind, OperandKind::Register(_))) => {
                self.meet(Form::ShortSubregToReg, instruction.opcode);
                let span = Span::at(instruction.opcode.end);
                let operand = Operand { span, kind: OperandKind::Immediate(0) };
                self.body.operands.insert(second, operand);
            }
            _ => {}
        }
    }

    fn at_operands_end(&self) -> bool {
        matches!(self.token.kind, Kind::Newline | Kind::End | Kind::DoubleColon | Kind::Punctuation(b'{'))
    }

    fn separator(&mut self) -> Parsed {
        if self.eat(b',') || self.at_operands_end() {
            return Ok(());
        }
        let diagnostic = self.unexpected("`,`");
        if matches!(self.token.kind, Kind::Bad(_) | Kind::Punctuation(b')' | b'}' | b'=' | b'.' | b':')) {
            return self.report(diagnostic);
        }
        self.report(diagnostic.possible_fix("Insert `,`", TextEdit::insert(self.previous_end, ",")))
    }

    fn annotations(&mut self, instruction: &mut Instruction) -> Parsed {
        for annotation in ANNOTATIONS {
            if !self.eat_word(annotation) {
                continue;
            }
            match annotation {
                "pre-instr-symbol" | "post-instr-symbol" => {
                    self.expect_kind(Kind::McSymbol, "a symbol such as `<mcsymbol name>`")?;
                    instruction.has_symbol = true;
                }
                "heap-alloc-marker" | "pcsections" => {
                    self.metadata_node()?;
                }
                "cfi-type" => {
                    self.integer::<u32>("a type id")?;
                }
                "deactivation-symbol" => {
                    self.meet(Form::DeactivationSymbol, self.token.span);
                    let kind = ReferenceKind::Global;
                    self.expect_reference(Kind::Reference(kind), kind, "a global")?;
                }
                "debug-instr-number" => instruction.debug_number = self.integer("an instruction number")?,
                _ => {
                    instruction.debug_location = Some(self.location()?);
                    break;
                }
            }
            self.eat(b',');
        }
        Ok(())
    }

    /// Keeps the registers on the rest of a broken line, so that they can be hovered over and nothing
    /// is concluded from their absence.
    fn salvage_registers(&mut self, first: OperandId) {
        let mut flags = RegisterFlags::empty();
        let mut may_be_defs = first;
        while !self.at_line_end() && !self.at(b'{') {
            if matches!(self.token.kind, Kind::VirtualRegister | Kind::PhysicalRegister) {
                let name = self.token.span;
                let kind = OperandKind::Register(RegisterOperand::bare(name, std::mem::take(&mut flags)));
                self.body.operands.push(Operand { span: name, kind });
            } else if self.at(b'=') {
                for operand in &mut self.body.operands[may_be_defs..] {
                    if let OperandKind::Register(register) = &mut operand.kind {
                        register.flags |= RegisterFlags::DEF;
                    }
                }
                may_be_defs = self.body.operands.next_idx();
            }
            flags |= self.token.register_flag.unwrap_or_default();
            self.bump();
        }
    }

    fn move_implicit_operands_last(&mut self, instruction: &Instruction) {
        let is_implicit = |operand: &Operand| matches!(&operand.kind, OperandKind::Register(register) if register.flags.contains(RegisterFlags::IMPLICIT));
        let operands = &mut self.body.operands[instruction.operands.range()].raw;
        // The clobbers of inline assembly are implicit, but keep their place after their flag words.
        if !operands.is_sorted_by_key(is_implicit) && !self.text[instruction.opcode].starts_with("INLINEASM")
        {
            operands.sort_by_key(is_implicit);
        }
    }
}

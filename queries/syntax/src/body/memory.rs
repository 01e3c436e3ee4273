//! Memory operands: `(volatile load acquire (s32) from %ir.p + 4, align 8, addrspace 1)`.

use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::{AtomicOrdering, MemoryFlags, MemoryOperand, ReferenceKind, Type};
use crate::releases::Form;

const ORDERINGS: [(&str, AtomicOrdering); 6] = [
    ("unordered", AtomicOrdering::Unordered),
    ("monotonic", AtomicOrdering::Monotonic),
    ("acquire", AtomicOrdering::Acquire),
    ("release", AtomicOrdering::Release),
    ("acq_rel", AtomicOrdering::AcquireRelease),
    ("seq_cst", AtomicOrdering::SequentiallyConsistent),
];

const ATTRIBUTES: [&str; 8] =
    ["align", "basealign", "addrspace", "!range", "!tbaa", "!alias.scope", "!noalias", "!noalias.addrspace"];

impl Parser<'_> {
    pub(super) fn memory_operand(&mut self) -> Parsed {
        let start = self.token.span.start;
        self.expect(b'(')?;
        let flags = self.memory_flags()?;
        if self.eat_word("syncscope") {
            self.parenthesized(|parser| parser.expect_kind(Kind::String, "a scope's name in quotes"))?;
        }
        let ordering = self.ordering();
        // A compare-and-swap has a second ordering for when it fails.
        self.ordering();
        let mut operand = MemoryOperand {
            span: self.since(start),
            flags,
            ty: self.memory_type()?,
            ordering,
            base: None,
            offset: 0,
            alignment: None,
            address_space: None,
            range: None,
        };
        if self.token.kind == Kind::Word {
            self.address(&mut operand)?;
        }
        while self.eat(b',') {
            self.memory_attribute(&mut operand)?;
        }
        self.expect(b')')?;
        operand.span = self.since(start);
        self.body.memory_operands.push(operand);
        Ok(())
    }

    fn memory_flags(&mut self) -> Parsed<MemoryFlags> {
        let mut flags = MemoryFlags::empty();
        while !flags.intersects(MemoryFlags::LOAD | MemoryFlags::STORE) {
            if self.token.kind == Kind::String {
                self.reference(ReferenceKind::MemoryFlag)?;
                continue;
            }
            let Some(flag) = MemoryFlags::of_keyword(self.word()) else {
                return self.expected_keyword(
                    "`load` or `store`",
                    MemoryFlags::KEYWORDS.iter().map(|(_, word)| *word),
                );
            };
            let keyword = self.bump();
            if flags.contains(flag) {
                self.misplaced_flag(keyword, "is already given");
            }
            flags |= flag;
        }
        if flags.contains(MemoryFlags::LOAD) && self.eat_word("store") {
            flags |= MemoryFlags::STORE;
        }
        Ok(flags)
    }

    fn ordering(&mut self) -> Option<AtomicOrdering> {
        ORDERINGS.iter().find(|(word, _)| self.eat_word(word)).map(|(_, ordering)| *ordering)
    }

    fn memory_type(&mut self) -> Parsed<Option<Type>> {
        if self.at(b'(') {
            self.parenthesized(Self::ty).map(Some)
        } else if self.token.kind == Kind::Integer {
            let bytes: u64 = self.integer("a size in bytes")?;
            Ok(u32::try_from(bytes.saturating_mul(8)).ok().map(Type::scalar))
        } else if self.eat_word("unknown-size") {
            Ok(None)
        } else {
            let keywords = ORDERINGS.iter().map(|(word, _)| *word).chain(["unknown-size", "syncscope"]);
            self.expected_keyword("a size such as `(s32)`, or `unknown-size`", keywords)
        }
    }

    fn address(&mut self, operand: &mut MemoryOperand) -> Parsed {
        use ReferenceKind as Of;
        let preposition =
            match (operand.flags.contains(MemoryFlags::LOAD), operand.flags.contains(MemoryFlags::STORE)) {
                (true, true) => "on",
                (true, false) => "from",
                (false, _) => "into",
            };
        if !self.eat_word(preposition) {
            return self.expected(&format!("`{preposition}`"));
        }
        match (self.token.kind, self.word()) {
            (
                Kind::Reference(
                    kind @ (Of::IrValue | Of::IrConstant | Of::Global | Of::Stack | Of::FixedStack),
                ),
                _,
            ) => {
                if kind == Of::IrConstant && self.spelling().ends_with(" poison`") {
                    self.meet(Form::PoisonAddress, self.token.span);
                }
                operand.base = Some(self.reference(kind)?);
            }
            (_, "stack" | "got" | "jump-table" | "constant-pool" | "unknown-address") => {
                self.bump();
            }
            (_, "call-entry") => {
                self.bump();
                if self.token.kind == Kind::Reference(Of::Global) {
                    self.reference(Of::Global)?;
                } else {
                    self.expect_kind(Kind::ExternalSymbol, "a global or an external symbol")?;
                }
            }
            (_, "custom") => {
                self.bump();
                self.expect_kind(Kind::String, "a name in quotes")?;
            }
            _ => return self.expected("an address such as `%ir.p` or `%stack.0`"),
        }
        operand.offset = self.offset()?;
        Ok(())
    }

    fn memory_attribute(&mut self, operand: &mut MemoryOperand) -> Parsed {
        let attribute = self.spelling();
        if !ATTRIBUTES.contains(&attribute) {
            return self.expected_keyword("`align`, `addrspace` or metadata such as `!range`", ATTRIBUTES);
        }
        if attribute == "!noalias.addrspace" {
            self.meet(Form::NoAliasAddressSpace, self.token.span);
        }
        let start = self.bump().start;
        match attribute {
            "align" | "basealign" => {
                let alignment = self.alignment()?;
                if attribute == "align" && operand.offset.cast_unsigned() & (alignment - 1) != 0 {
                    let message =
                        format!("offset {} is not aligned to {alignment}; use `basealign`", operand.offset);
                    return self.fail(self.since(start), message);
                }
                operand.alignment = Some(alignment);
            }
            "addrspace" => operand.address_space = Some(self.integer("an address space")?),
            "!range" => operand.range = Some(self.metadata_node()?),
            _ => {
                self.metadata_node()?;
            }
        }
        Ok(())
    }
}

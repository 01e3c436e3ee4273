//! Every place where a function names something that has a definition, in its fields and its body.

use mir_syntax::Span;
use mir_syntax::body::{self, Reference, ReferenceKind};
use mir_syntax::ir::{self, Name, unescape};
use mir_syntax::schema::Value;
use mir_target::PhysReg;
use rustc_hash::FxHashMap;

use crate::{
    BlockId, Entry, Field, Function, Operand, OperandId, ReferenceId, Referent, Register, VirtualId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    Virtual(VirtualId),
    Physical(PhysReg),
    Block(BlockId),
    /// A stack object, constant or jump table, by its position in its table.
    Entry(ReferenceKind, u32),
    /// Something in the IR module, by the offset of its definition there.
    Ir(u32),
    /// A node of `machineMetadataNodes:`, by its number.
    MachineMetadata(u32),
    /// In a file without a module, a function by its position.
    Function(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A label, the `id` of an entry, or the function's `name`.
    Declaration,
    Write,
    Read,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Occurrence {
    pub symbol: Symbol,
    pub role: Role,
    /// With any sigil.
    pub span: Span,
    /// Where it is a register operand.
    pub operand: Option<OperandId>,
}

impl Function {
    /// Those in the fields first; in no other order.
    pub fn occurrences(&self) -> impl Iterator<Item = Occurrence> {
        let labels = self.body.blocks.indices().filter_map(|id| self.label_occurrence(id));
        let references = self.body.references.indices().filter_map(|id| self.reference_occurrence(id));
        let operands = self.operands().filter_map(Operand::occurrence);
        self.field_occurrences().into_iter().chain(labels).chain(references).chain(operands)
    }

    pub fn occurrence_at(&self, offset: u32) -> Option<Occurrence> {
        let is_here = |occurrence: &Occurrence| occurrence.span.touches(offset);
        if !self.is_dump && !self.fields.body().is_some_and(|body| body.touches(offset)) {
            return self.field_occurrences().into_iter().find(is_here);
        }
        let label = self.block_at(offset).and_then(|block| self.label_occurrence(block.id)).filter(is_here);
        label
            .or_else(|| self.operand_at(offset)?.occurrence().filter(is_here))
            .or_else(|| self.reference_occurrence(self.reference_at(offset)?))
    }

    /// The last block that starts at or before `offset`.
    pub fn block_at(&self, offset: u32) -> Option<crate::Block<'_>> {
        let started = self.body.blocks.raw.partition_point(|block| block.span.start <= offset);
        Some(self.block(BlockId::new(started.checked_sub(1)?)))
    }

    /// The innermost reference of the body that a cursor at `offset` is on.
    pub fn reference_at(&self, offset: u32) -> Option<ReferenceId> {
        let started = self.body.references.raw.partition_point(|reference| reference.span.start <= offset);
        Some(ReferenceId::new(started.checked_sub(1)?))
            .filter(|&id| self.body.references[id].span.touches(offset))
    }

    /// The table that references of this kind point into; empty if there is none.
    pub fn table(&self, kind: ReferenceKind) -> &[Entry] {
        match kind {
            ReferenceKind::Stack => &self.tables.stack,
            ReferenceKind::FixedStack => &self.tables.fixed_stack,
            ReferenceKind::Constant => &self.tables.constants,
            ReferenceKind::JumpTable => &self.tables.jump_tables,
            _ => &[],
        }
    }

    pub fn reference_occurrence(&self, id: ReferenceId) -> Option<Occurrence> {
        let reference = self.body.references[id];
        let symbol = match self.referents[id] {
            Referent::Block(block) => Symbol::Block(block),
            Referent::Entry(position) => Symbol::Entry(reference.kind, position),
            Referent::Register(register) => register.into(),
            Referent::Ir(definition) => Symbol::Ir(definition.start),
            Referent::MachineMetadata(_) => Symbol::MachineMetadata(reference.number?),
            Referent::Implied if reference.kind == ReferenceKind::Global => {
                self.global_symbol(&unescape(&self.text[reference.name]))?
            }
            _ => return None,
        };
        Some(Occurrence::new(symbol, Role::Read, reference.span))
    }

    /// The mentions within a span of IR in this function's text: a constant or a metadata node.
    pub fn ir_occurrences(&self, span: Span) -> impl Iterator<Item = Occurrence> {
        ir::mentions(&self.text, span).filter_map(|mention| {
            let symbol = match mention.sigil {
                b'@' => self.global_symbol(&mention.name)?,
                b'!' => self.metadata_symbol(mention.name.parse().ok()?)?,
                _ => return None,
            };
            Some(Occurrence::new(symbol, Role::Read, mention.span))
        })
    }

    pub fn field_occurrences(&self) -> Vec<Occurrence> {
        let mut found = Vec::new();
        let mut numbered = FxHashMap::default();
        let mut declare = |symbol, span| found.push(Occurrence::new(symbol, Role::Declaration, span));
        for (id, register) in self.virtuals.iter_enumerated() {
            if register.entry.is_some() {
                declare(Symbol::Virtual(id), register.name);
            }
        }
        for (kind, _) in ReferenceKind::TABLES {
            for (position, entry) in self.table(kind).iter().enumerate() {
                declare(Symbol::Entry(kind, position as u32), entry.id_span);
            }
        }
        for Field { node, key, value } in self.all_fields() {
            let span = node.value_span();
            if !node.is_scalar() || span.is_empty() || value == Value::Body {
                continue;
            }
            let read = |symbol| Occurrence::new(symbol, Role::Read, span);
            match key.name {
                "name" if key.required => {
                    let symbol = self.global_symbol(&self.name);
                    found.extend(symbol.map(|symbol| Occurrence::new(symbol, Role::Declaration, span)));
                }
                "name" => {
                    let alloca = self.ir().and_then(|function| function.local(Name::Named(&node.as_str())));
                    found.extend(alloca.map(|alloca| read(Symbol::Ir(alloca.span.start))));
                }
                "callee" => found.extend(self.global_symbol(&node.as_str()).map(read)),
                "value" => found.extend(self.ir_occurrences(span)),
                "machineMetadataNodes" => found.extend(self.ir_occurrences(span).map(|mention| {
                    let role = if mention.span.start == span.start { Role::Declaration } else { Role::Read };
                    Occurrence { role, ..mention }
                })),
                _ if self.text[span].trim_start().starts_with(['%', '$', '!']) => {
                    let reference = body::parse_reference(&self.text, span, &mut Vec::new());
                    found.extend(reference.and_then(|it| self.field_symbol(it, &mut numbered)).map(read));
                }
                _ => {}
            }
        }
        let constants = self.body.references.iter().filter(|it| it.kind == ReferenceKind::IrConstant);
        found.extend(constants.flat_map(|constant| self.ir_occurrences(constant.name)));
        found
    }

    /// `numbered` is filled when first needed.
    fn field_symbol(
        &self,
        reference: Reference,
        numbered: &mut FxHashMap<(ReferenceKind, u32), Symbol>,
    ) -> Option<Symbol> {
        match reference.kind {
            ReferenceKind::PhysicalRegister => {
                let register = self.subtarget.register(&self.text[reference.name])?;
                return (!register.is_none()).then_some(Symbol::Physical(register));
            }
            ReferenceKind::Metadata => return self.metadata_symbol(reference.number?),
            _ if numbered.is_empty() => numbered.extend(self.numbered_symbols()),
            _ => {}
        }
        let number = reference.number.or_else(|| self.text[reference.span][1..].parse().ok())?;
        numbered.get(&(reference.kind, number)).copied()
    }

    fn numbered_symbols(&self) -> impl Iterator<Item = ((ReferenceKind, u32), Symbol)> {
        let registers = (self.virtuals.iter_enumerated())
            .filter_map(|(id, it)| Some(((ReferenceKind::VirtualRegister, it.number?), Symbol::Virtual(id))));
        let blocks = (self.body.blocks.iter_enumerated())
            .filter_map(|(id, block)| Some(((ReferenceKind::Block, block.number?), Symbol::Block(id))));
        let entries = ReferenceKind::TABLES.into_iter().flat_map(|(kind, _)| {
            (0..).zip(self.table(kind)).map(move |(at, entry)| ((kind, entry.id), Symbol::Entry(kind, at)))
        });
        registers.chain(blocks).chain(entries)
    }

    fn label_occurrence(&self, id: BlockId) -> Option<Occurrence> {
        let block = &self.body.blocks[id];
        block.number.map(|_| Occurrence::new(Symbol::Block(id), Role::Declaration, block.label))
    }

    fn global_symbol(&self, name: &str) -> Option<Symbol> {
        let Some(module) = &self.context.module else {
            return self.context.functions.get(name).copied().map(Symbol::Function);
        };
        let numbered = || module.global(Name::Numbered(name.parse().ok()?));
        module.global(Name::Named(name)).or_else(numbered).map(|global| Symbol::Ir(global.name_span().start))
    }

    fn metadata_symbol(&self, number: u32) -> Option<Symbol> {
        let in_module = self.context.module.as_ref().and_then(|module| module.metadata(number));
        let own = || self.tables.metadata.contains_key(&number).then_some(Symbol::MachineMetadata(number));
        in_module.map(|node| Symbol::Ir(node.span.start)).or_else(own)
    }
}

impl Operand<'_> {
    /// `None` unless it names a register.
    pub fn occurrence(self) -> Option<Occurrence> {
        let role = if self.is_def() { Role::Write } else { Role::Read };
        Some(Occurrence {
            symbol: self.register()?.into(),
            role,
            span: self.name_span(),
            operand: Some(self.id),
        })
    }
}

impl Occurrence {
    fn new(symbol: Symbol, role: Role, span: Span) -> Occurrence {
        Occurrence { symbol, role, span, operand: None }
    }

    /// The `3` of `%3`, `%bb.3.loop` or `id: 3`.
    pub fn digits(self, text: &str) -> Span {
        let written = &text[self.span];
        let number = written.trim_start_matches(|letter: char| !letter.is_ascii_digit());
        let start = self.span.end as usize - number.len();
        Span::new(start, start + number.find('.').unwrap_or(number.len()))
    }
}

impl From<Register> for Symbol {
    fn from(register: Register) -> Symbol {
        match register {
            Register::Virtual(id) => Symbol::Virtual(id),
            Register::Physical(register) => Symbol::Physical(register),
        }
    }
}

//! What a section of a pass dump has in place of a document's fields.

use mir_syntax::Span;
use mir_syntax::body::{self, Reference, ReferenceKind};
use mir_syntax::dump::Listing;
use mir_target::PhysReg;

use super::Resolver;
use crate::{Entry, Function, Properties, Referent, Register, VirtualId};

const PROPERTIES: [(&str, Properties); 9] = [
    ("IsSSA", Properties::SSA),
    ("NoPHIs", Properties::NO_PHIS),
    ("NoVRegs", Properties::NO_VREGS),
    ("TracksLiveness", Properties::TRACKS_LIVENESS),
    ("Legalized", Properties::LEGALIZED),
    ("RegBankSelected", Properties::REG_BANK_SELECTED),
    ("Selected", Properties::SELECTED),
    ("FailedISel", Properties::FAILED_ISEL),
    ("TracksDebugUserValues", Properties::TRACKS_DEBUG_USER_VALUES),
];

pub(super) fn properties(text: &str, listing: &Listing) -> Properties {
    let written = text[listing.properties].split(',').map(str::trim);
    written
        .filter_map(|name| PROPERTIES.iter().find(|(known, _)| *known == name))
        .map(|&(_, flag)| flag)
        .collect()
}

/// LLVM prints no line that cannot be parsed. Other output has broken into it, and its rest is lost.
pub(super) fn distrust_if_damaged(function: &mut Function) {
    if function.body.instructions.iter().any(|instruction| instruction.broken) {
        function.opcodes.iter_mut().for_each(|opcode| opcode.broken = true);
    }
}

impl Resolver<'_> {
    /// Fills the tables, and returns the function's live-ins.
    pub(super) fn read_listing(&mut self, listing: &Listing) -> Vec<(PhysReg, Option<VirtualId>)> {
        let entry = |id, id_span, span, size, alignment| Entry {
            id,
            id_span,
            span,
            name: String::new(),
            size,
            alignment,
            value: None,
        };
        for it in &listing.frame {
            let kind = if it.is_fixed { ReferenceKind::FixedStack } else { ReferenceKind::Stack };
            self.add_entry(kind, entry(it.id, it.label, it.span, it.size, it.alignment));
        }
        for (id, it) in (0..).zip(&listing.constants) {
            let constant = entry(id, it.label, it.span, None, it.alignment);
            self.add_entry(ReferenceKind::Constant, Entry { value: Some(it.value), ..constant });
        }
        for (id, table) in (0..).zip(&listing.jump_tables) {
            self.add_entry(ReferenceKind::JumpTable, entry(id, table.label, table.span, None, None));
            // A table that is no longer used may name blocks that are gone.
            let block = |&span: &Span| match self
                .numbered
                .get(&(ReferenceKind::Block, self.heading_reference(span)?.number?))
            {
                Some(&Referent::Block(block)) => Some(block),
                _ => None,
            };
            let blocks = table.blocks.iter().filter_map(block).collect();
            self.tables.jump_targets.push(blocks);
        }
        // A receiver that the body no longer names has no class to be found, so receivers are left out.
        let register =
            |&(physical, _): &(Span, _)| match self.resolve(self.heading_reference(physical)?, None) {
                Referent::Register(Register::Physical(register)) => Some((register, None)),
                _ => None,
            };
        listing.live_ins.iter().filter_map(register).collect()
    }

    fn add_entry(&mut self, kind: ReferenceKind, entry: Entry) {
        let table = match kind {
            ReferenceKind::FixedStack => &mut self.tables.fixed_stack,
            ReferenceKind::Stack => &mut self.tables.stack,
            ReferenceKind::Constant => &mut self.tables.constants,
            _ => &mut self.tables.jump_tables,
        };
        self.numbered.insert((kind, entry.id), Referent::Entry(table.len() as u32));
        table.push(entry);
    }

    fn heading_reference(&self, span: Span) -> Option<Reference> {
        body::parse_reference(self.text, span, &mut Vec::new())
    }

    /// For the references that a dump does not resolve as a file does.
    pub(super) fn resolve_in_dump(&self, reference: Reference) -> Option<Referent> {
        use ReferenceKind as Of;
        match reference.kind {
            Of::Global | Of::IrValue | Of::IrBlock | Of::AddressedIrBlock | Of::Metadata => {
                Some(Referent::Implied)
            }
            Of::TargetFlag if self.text[reference.span].starts_with('<') => Some(Referent::Implied),
            // Its name is its alloca's, which the list of objects does not give.
            Of::Stack => self.numbered.get(&(reference.kind, reference.number?)).copied(),
            Of::RegisterMask => {
                Some(self.printed_mask(&self.text[reference.span]).unwrap_or(Referent::Implied))
            }
            _ => None,
        }
    }

    /// The mask that `<regmask $a $b and 3 more...>` must be, if all that are printed so are the same.
    fn printed_mask(&self, printed: &str) -> Option<Referent> {
        let subtarget = self.subtarget;
        let words: Vec<_> = printed.split([' ', '>']).collect();
        let listed: Vec<_> = words.iter().filter_map(|word| word.strip_prefix('$')).collect();
        let more: usize = words.iter().find_map(|word| word.parse().ok()).unwrap_or(0);
        let mut masks = subtarget.register_masks().filter(|&mask| {
            let names = subtarget.preserved(mask).map(|register| subtarget.register_name(register));
            names.take(listed.len()).eq(listed.iter().copied())
                && subtarget.preserved(mask).count() == listed.len() + more
        });
        let first = masks.next()?;
        masks
            .all(|other| subtarget.preserved(other).eq(subtarget.preserved(first)))
            .then_some(Referent::RegisterMask(first))
    }
}

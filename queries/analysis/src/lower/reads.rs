//! The value that a register operand reads, put together from the definitions and merges that reach it.

use mir_machine::{BlockId, Instruction, InstructionId, Operand, Part, Reach, Register, Source};
use mir_target::{PhysReg, Standard, SubRegIndex};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Lowering;
use super::threads::Reader;
use crate::graph::{NONE, Node};

/// Merges that are nested deeper than this are finished later, which bounds the recursion.
const MERGE_DEPTH: u32 = 12;

/// A register, or the subregister of a virtual one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Place {
    register: Register,
    index: SubRegIndex,
}

pub type Sources = SmallVec<(Part, Source), 2>;
type Ways = SmallVec<(Node, Node), 4>;

/// A value that was needed before all of its inputs were lowered.
pub enum Deferred {
    Phi(InstructionId, Node),
    Merge(Place, Sources, BlockId, Node),
}

impl<'f> Lowering<'f> {
    #[inline]
    pub(super) fn read(&mut self, operand: Operand<'f>) -> Node {
        let Some(register) = operand.register() else { return NONE };
        let place = Place { register, index: operand.subregister() };
        if self.semantics.is_zero(operand) {
            return self.out.graph.constant(0, self.width(place));
        }
        let counts = |reach: &Reach| !self.semantics.is_phantom(reach.part) || self.is_half_saved(register);
        let reaches = self.function.reaching().of(operand.id).filter(counts);
        let reader = || Reader::Instruction(operand.instruction().id);
        let sources: Sources =
            reaches.map(|reach| (reach.part, self.seen(place, reach.source, reader))).collect();
        if operand.is_undef() || self.is_wild && !self.is_certain(operand, &sources) {
            return self.unknown(place);
        }
        let node = self.value(place, &sources, 0);
        match (&self.stretches, sources.first()) {
            (Some(stretches), Some(&(_, Source::Definition(def))))
                if stretches.mixes_rounds(self.function.operand(def), operand.instruction().id) =>
            {
                *self.shared.entry((place, sources)).or_insert_with(|| self.out.graph.another(node))
            }
            _ => node,
        }
    }

    /// Whether a call keeps the low bits of a register but not all of it, as with `$d8` in `$q8`.
    fn is_half_saved(&self, register: Register) -> bool {
        let (subtarget, Register::Physical(register)) = (self.function.subtarget, register) else {
            return false;
        };
        let masks = self.masks.get_or_init(|| {
            let mut seen = FxHashSet::default();
            self.function.operands().filter(|it| it.is_register_mask() && seen.insert(it.text())).collect()
        });
        masks.iter().filter(|mask| mask.preserves(register) == Some(false)).any(|mask| {
            subtarget.units(register).any(|unit| mask.preserves(subtarget.unit_root(unit)) == Some(true))
        })
    }

    /// An `undef` physical register still holds one value, which is why its `xor` with itself is zero.
    #[inline]
    pub(super) fn read_again(&self, operand: Operand<'f>) -> Option<Node> {
        let register = operand.physical_register().filter(|_| operand.is_undef() && operand.is_use())?;
        let mut earlier = operand.instruction().uses().take_while(|&it| it != operand);
        earlier
            .find(|it| it.is_undef() && it.physical_register() == Some(register))
            .map(|it| self.out.nodes[it.id])
    }

    pub(super) fn phi(&mut self, phi: Instruction<'f>) {
        let Some(def) = phi.operand(0).filter(|def| def.is_def()) else { return };
        let width = self.semantics.width(def);
        let is_whole =
            phi.explicit_operands().count() == 2 * phi.phi_inputs().count() + 1 && phi.operand_count() > 1;
        self.out.nodes[def.id] = if phi.is_broken() || !is_whole || width == 0 {
            self.out.graph.unknown(width)
        } else if phi.phi_inputs().all(|(_, from)| self.is_forward(from, phi.syntax().block)) {
            let ways = self.phi_ways(phi, width);
            self.merged(&ways, self.piece_count(def))
        } else {
            let node = self.open(width, self.piece_count(def));
            self.deferred.push(Deferred::Phi(phi.id, node));
            node
        };
    }

    pub(super) fn close(&mut self, deferred: Deferred) {
        let (node, ways) = match deferred {
            Deferred::Phi(phi, node) => {
                (node, self.phi_ways(self.function.instruction(phi), self.out.graph.width(node)))
            }
            Deferred::Merge(place, sources, block, node) => {
                (node, self.merge_ways(place, &sources, block, 0))
            }
        };
        let graph = &mut self.out.graph;
        for (offset, piece) in graph.leaves(node) {
            let width = graph.width(piece);
            let ways: Ways =
                ways.iter().map(|&(gate, value)| (gate, graph.extract(value, offset, width))).collect();
            graph.close_loop(piece, &ways);
        }
    }

    fn phi_ways(&mut self, phi: Instruction<'f>, width: u32) -> Ways {
        let mut ways = Ways::new();
        for (input, from) in phi.phi_inputs() {
            let value = self.read(input);
            let (gate, value) = self.along(value, from, phi.syntax().block);
            self.out.nodes[input.id] = value;
            ways.push((
                gate,
                if self.out.graph.width(value) == width { value } else { self.out.graph.unknown(width) },
            ));
        }
        ways
    }

    /// How many pieces a value is merged in: its elements, or the 32-bit parts of a wide register.
    fn piece_count(&self, def: Operand) -> u32 {
        match def.ty() {
            Some(ty) if ty.is_scalable() || !def.subregister().is_none() => 1,
            Some(ty) => ty.element_count(),
            None => words(self.semantics.width(def)),
        }
    }

    fn merged(&mut self, ways: &Ways, pieces: u32) -> Node {
        let graph = &mut self.out.graph;
        if pieces == 1 {
            return graph.merge(ways);
        }
        let size = graph.width(ways[0].1) / pieces;
        let merged = (0..pieces).map(|piece| {
            let ways: Ways =
                ways.iter().map(|&(gate, value)| (gate, graph.extract(value, piece * size, size))).collect();
            graph.merge(&ways)
        });
        let merged: Vec<_> = merged.collect();
        graph.concat(&merged)
    }

    fn open(&mut self, width: u32, pieces: u32) -> Node {
        let loops: SmallVec<_, 4> = (0..pieces).map(|_| self.out.graph.open_loop(width / pieces)).collect();
        self.out.graph.concat(&loops)
    }

    /// Whether no edge that the CFG lacks could bring another value.
    fn is_certain(&self, operand: Operand, sources: &Sources) -> bool {
        let reader = operand.instruction();
        operand.virtual_register().is_some_and(|register| self.function.only_definition(register).is_some())
            || sources.iter().all(|(_, source)| {
                matches!(source, Source::Definition(def) if self.function.operand(*def).instruction().block() == reader.block())
            })
    }

    fn value(&mut self, place: Place, sources: &[(Part, Source)], depth: u32) -> Node {
        let reaching = self.function.reaching();
        let together = |a, b| match (a, b) {
            (Source::Merge(a), Source::Merge(b)) => reaching.merge(a).block == reaching.merge(b).block,
            _ => a == b,
        };
        let Some(&(_, first)) = sources.first() else { return self.unknown(place) };
        let node = match first {
            _ if !sources.iter().all(|&(_, source)| together(source, first)) => {
                self.by_parts(place, sources, depth)
            }
            Source::Definition(def) => self.defined(place, self.function.operand(def)),
            Source::Merge(merge) => Some(self.merge(place, sources, reaching.merge(merge).block, depth)),
            Source::Entry | Source::Clobber(_) if self.is_steady(place.register) => {
                let (graph, width) = (&mut self.out.graph, self.semantics.register_width(place.register));
                Some(*self.shared.entry((place, sources.into())).or_insert_with(|| graph.unknown(width)))
            }
            _ => None,
        };
        node.filter(|&node| self.out.graph.width(node) == self.width(place))
            .unwrap_or_else(|| self.unknown(place))
    }

    /// What one definition left in a place, all of whose parts it wrote.
    fn defined(&mut self, place: Place, def: Operand) -> Option<Node> {
        // Two reads of an `IMPLICIT_DEF` need not agree.
        let is_undefined = def.instruction().standard() == Some(Standard::IMPLICIT_DEF);
        let node = Some(self.out.nodes[def.id]).filter(|&node| node != NONE && !is_undefined)?;
        let subtarget = self.function.subtarget;
        let range = |index| subtarget.index_range(index).map(|range| (range.offset, range.size));
        let (offset, size) = match (def.register()?, place.register) {
            (written, read) if written == read && def.subregister() == place.index => return Some(node),
            (Register::Physical(written), Register::Physical(read)) => {
                if let Some(index) = subtarget.sub_register_index(read, written) {
                    return self.semantics.widen(&mut self.out.graph, def, node, read, index);
                }
                range(subtarget.sub_register_index(written, read)?)?
            }
            _ if def.ty().is_some_and(|ty| ty.is_scalable()) => return None,
            (_, Register::Virtual(read)) if place.index.is_none() => {
                let any = subtarget.class_members(self.function.class(read)?).next()?;
                return self.semantics.widen(&mut self.out.graph, def, node, any, def.subregister());
            }
            _ => {
                let start = if def.subregister().is_none() { 0 } else { range(def.subregister())?.0 };
                let (offset, size) = range(place.index)?;
                (offset.checked_sub(start)?, size)
            }
        };
        self.out.graph.part(node, offset, size)
    }

    /// Reads each part by itself. Bits that belong to no part are unknown.
    fn by_parts(&mut self, place: Place, sources: &[(Part, Source)], depth: u32) -> Option<Node> {
        let subtarget = self.function.subtarget;
        let start = if place.index.is_none() { 0 } else { subtarget.index_range(place.index)?.offset };
        let mut parts = Vec::new();
        for source @ &(part, _) in sources {
            let Some((inner, index)) = self.place_of(place, part) else { continue };
            let Some(range) = subtarget.index_range(index) else { continue };
            // A write of the low part may have cleared this one, which the function's text does not show.
            if inner.register == place.register
                && range.offset > 0
                && (self.semantics.conventions.clears_above)(range.offset)
            {
                continue;
            }
            parts.push((
                range.offset.checked_sub(start)?,
                self.value(inner, std::slice::from_ref(source), depth),
            ));
        }
        let width = self.width(place);
        self.out.graph.assemble(&mut parts, width)
    }

    /// The smaller place that a part is, and its index in the register of `place`.
    fn place_of(&self, place: Place, part: Part) -> Option<(Place, SubRegIndex)> {
        let subtarget = self.function.subtarget;
        match part {
            Part::Unit(unit) => {
                let root: PhysReg = subtarget.unit_root(unit);
                let index = subtarget.sub_register_index(place.register.as_physical()?, root)?;
                Some((Place { register: Register::Physical(root), index: SubRegIndex::NONE }, index))
            }
            Part::Lanes(register, lanes) => {
                let (class, all) = (self.function.class(register)?, self.function.lanes(register));
                let lanes = lanes & subtarget.index_lanes(place.index);
                let index = subtarget.sub_reg_indices().find(|&index| {
                    subtarget.index_lanes(index) & all == lanes
                        && subtarget.subclass_with_sub_reg(class, index) == Some(class)
                })?;
                Some((Place { index, ..place }, index))
            }
        }
    }

    fn merge(&mut self, place: Place, sources: &[(Part, Source)], block: BlockId, depth: u32) -> Node {
        let key = (place, Sources::from(sources));
        if let Some(&node) = self.shared.get(&key) {
            return node;
        }
        let (width, dominators) = (self.width(place), self.function.dominators());
        let is_ready = |&from: &BlockId| !dominators.is_reachable(from) || self.is_forward(from, block);
        let node = if depth < MERGE_DEPTH && self.function.cfg.predecessors(block).iter().all(is_ready) {
            let ways = self.merge_ways(place, sources, block, depth + 1);
            if ways.is_empty() { self.unknown(place) } else { self.merged(&ways, words(width)) }
        } else {
            let node = self.open(width, words(width));
            self.deferred.push(Deferred::Merge(place, key.1.clone(), block, node));
            node
        };
        self.shared.insert(key, node);
        node
    }

    fn merge_ways(&mut self, place: Place, sources: &[(Part, Source)], block: BlockId, depth: u32) -> Ways {
        let reaching = self.function.reaching();
        let inputs = |source| if let Source::Merge(merge) = source { reaching.inputs(merge) } else { &[] };
        let mut ways = Ways::new();
        for (way, &(from, _)) in inputs(sources[0].1).iter().enumerate() {
            let source = |merge| {
                inputs(merge)
                    .get(way)
                    .filter(|input| input.0 == from)
                    .map_or(Source::Unknown, |input| input.1)
            };
            let seen = |merge| self.seen(place, source(merge), || Reader::EndOf(from.unwrap_or(block)));
            let incoming: Sources = sources.iter().map(|&(part, merge)| (part, seen(merge))).collect();
            let value = self.value(place, &incoming, depth);
            ways.push(match from {
                Some(from) => self.along(value, from, block),
                None => (self.out.gates[block], value),
            });
        }
        ways
    }

    #[inline]
    fn seen(&self, place: Place, source: Source, reader: impl FnOnce() -> Reader) -> Source {
        self.stretches.as_ref().map_or(source, |it| it.seen(self.function, place.register, source, reader()))
    }

    /// Whether two reads give the same value if nothing is written between them.
    fn is_steady(&self, register: Register) -> bool {
        let subtarget = self.function.subtarget;
        register.as_physical().is_some_and(|register| {
            subtarget.is_in_allocatable_class(register) && !subtarget.is_always_reserved(register)
                || self.semantics.conventions.steady_registers.contains(&subtarget.register_name(register))
        })
    }

    fn width(&self, place: Place) -> u32 {
        match place.index {
            SubRegIndex::NONE => self.semantics.register_width(place.register),
            index => self.function.subtarget.index_size(index).unwrap_or(0),
        }
    }

    fn unknown(&mut self, place: Place) -> Node {
        let width = self.width(place);
        self.out.graph.unknown(width)
    }
}

/// The number of 32-bit words of a register that is too wide to be one number.
fn words(width: u32) -> u32 {
    if width > 64 && width.is_multiple_of(32) { width / 32 } else { 1 }
}

//! What each instruction computes, written once in a table for each back end.
//!
//! An entry names an opcode's operands and lowers it to the graph's primitives; the same entry gives a hover
//! its formula. An opcode without an entry, or whose operands do not fit it, gives "unknown".
//! `docs/semantics.md` describes the language of the tables.

mod backends;
mod builtins;
mod flags;
mod immediates;
mod interpreter;
mod literals;
mod memory;
mod parser;
mod structural;
mod table;
#[cfg(test)]
mod tests;
mod vectors;

use std::cell::OnceCell;

use mir_machine::{BlockId, Constraint, Function, Instruction, Operand, Part, Register};
use mir_target::{InstrDesc, LaneMask, PhysReg, Standard, SubRegIndex, Subtarget};
use smallvec::SmallVec;

pub use self::backends::Conventions;
pub use self::immediates::decode;
use self::interpreter::Interpreter;
use self::table::Entry;
use crate::domain::{Comparison, Denormals};
use crate::graph::{Graph, NONE, Node};

/// Vectors with more elements than this count as unknown.
const MOST_ELEMENTS: u32 = 1024;
/// So do vectors and constants of more bits than this.
const MOST_BITS: u32 = 1 << 16;

/// The meaning of instructions in one function.
pub struct Semantics<'f> {
    pub function: &'f Function,
    pub conventions: &'static Conventions,
    /// For `float`, then for the other formats.
    denormals: [Denormals; 2],
    /// Whether the rounding mode may be changed.
    is_strict: bool,
    phantom_lanes: OnceCell<LaneMask>,
}

/// What an instruction does besides writing registers.
#[derive(Default)]
pub struct Effects {
    /// Where it goes, and when. The first that holds is taken.
    pub jumps: SmallVec<(BlockId, Node), 1>,
    pub test: Option<Test>,
    /// A `given` that never holds. The result is poison, for which 0 stands as it does in LLVM.
    pub broken: Option<&'static str>,
}

/// The condition that a compare, select or branch decides.
#[derive(Clone, Copy)]
pub struct Test {
    pub condition: Node,
    /// The comparison that it is, as written and before any simplification.
    pub compared: Option<(Comparison, Node, Node)>,
}

/// Why an entry could not be applied.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// An operand is not of the kind or in the range that the entry needs.
    Operand,
    Widths(u32, u32),
    /// The entry is wrong whatever the operands.
    Entry(&'static str),
}

/// How an opcode is described to a person.
pub struct Description {
    /// The name of each explicit operand, by position. Empty where it has none.
    pub operands: Vec<&'static str>,
    /// Its statements, such as `d = s + t`.
    pub formula: Vec<&'static str>,
    /// The conditions without which the result is poison.
    pub given: Vec<&'static str>,
}

/// The formula and operand names of an instruction's opcode or intrinsic.
pub fn describe(instruction: Instruction) -> Option<Description> {
    let entry = Conventions::of(instruction.function.subtarget).entry(instruction)?;
    let program = entry.program();
    let mut operands: Vec<_> =
        program.operands.iter().map(|operand| operand.name.trim_matches('_')).collect();
    if let Some(position) = instruction.operands().position(|operand| operand.intrinsic().is_some()) {
        operands.insert(position.min(operands.len()), "");
    }
    let (given, formula): (Vec<_>, Vec<_>) =
        program.statements.iter().map(|(text, _)| *text).partition(|text| text.starts_with("given "));
    let given =
        given.into_iter().filter(|text| !text.contains(" if ")).map(|text| &text["given ".len()..]).collect();
    Some(Description { operands, formula, given })
}

/// What the tables call an explicit operand of an opcode.
pub fn operand_name(subtarget: Subtarget, desc: InstrDesc, position: usize) -> Option<&'static str> {
    let table = if desc.standard().is_some() { &backends::GENERIC } else { Conventions::of(subtarget).table };
    let operands = &table.entry(desc.name(), desc.operand_count())?.program().operands;
    operands.get(position).map(|operand| operand.name).filter(|&name| name != "_")
}

/// The name and the bit of each condition flag, if the operand is the register that holds them.
pub fn condition_flags(operand: Operand) -> &'static [(&'static str, u32)] {
    let (register, flags) = Conventions::of(operand.function.subtarget).flags;
    if operand.name() == register { flags } else { &[] }
}

/// Whether the register holds a value for each thread, so that a fact is about the active ones only.
pub fn is_per_thread(function: &Function, register: Register) -> bool {
    let subtarget = function.subtarget;
    let name = match register {
        Register::Physical(register) => subtarget.register_name(register),
        Register::Virtual(id) => match function.virtuals[id].constraint {
            Constraint::Class(class) => subtarget.class_name(class),
            Constraint::Bank(bank) => subtarget.bank_name(bank),
            _ => return false,
        },
    };
    Conventions::of(subtarget).thread_registers.iter().any(|prefix| name.starts_with(prefix))
}

impl<'f> Semantics<'f> {
    pub fn new(function: &'f Function) -> Self {
        let conventions = Conventions::of(function.subtarget);
        let attribute = |name| function.ir().and_then(|ir| ir.attribute(name)).map(denormals);
        let all = attribute("denormal-fp-math").unwrap_or_default();
        let written = [attribute("denormal-fp-math-f32").unwrap_or(all), all];
        let is_strict = function.ir().is_some_and(|ir| ir.has_attribute("strictfp"));
        Self {
            function,
            conventions,
            is_strict,
            phantom_lanes: OnceCell::new(),
            denormals: (conventions.denormals)(function, written),
        }
    }

    /// Lowers one instruction. `nodes` has a place for each of its operands, with the values of its uses; those
    /// of the definitions that are understood are filled in. Where [`Self::reads_old`] says so, a definition's
    /// place starts with the value that it overwrites.
    pub fn lower(
        &self,
        graph: &mut Graph,
        instruction: Instruction<'f>,
        nodes: &mut [Node],
    ) -> Result<Effects, Fault> {
        if instruction.is_broken()
            || instruction.is_inside_bundle() && (self.conventions.shares_result)(instruction)
        {
            return Err(Fault::Operand);
        }
        if let Some(done) =
            instruction.standard().and_then(|opcode| self.structural(graph, instruction, opcode, nodes))
        {
            return done.map(|()| Effects::default());
        }
        let entry = self.conventions.entry(instruction).ok_or(Fault::Operand)?;
        Interpreter::new(self, graph, instruction, entry.program(), nodes).run(entry.program())
    }

    /// The value of a generic definition, less what its instruction's `nnan` and `ninf` make poison.
    #[inline]
    pub fn as_flagged(&self, graph: &mut Graph, def: Operand, node: Node) -> Node {
        use Standard::*;
        let instruction = def.instruction();
        let (classes, ty) = (flags::allowed_classes(instruction), def.ty());
        let is_integer = matches!(
            instruction.standard(),
            Some(G_FCMP | G_IS_FPCLASS | G_FPTOSI | G_FPTOUI | G_FPTOSI_SAT | G_FPTOUI_SAT)
                | Some(G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT | G_LROUND | G_LLROUND)
        );
        if classes.is_all() || is_integer || def.position() > 0 || node == NONE {
            return node;
        }
        let Some(ty) = ty.filter(|_| def.subregister().is_none()) else { return node };
        let elements = graph.split(node, if ty.is_scalable() { 1 } else { ty.element_count() });
        let kept: Vec<_> = elements.into_iter().map(|element| graph.of_classes(element, classes)).collect();
        if kept.is_empty() { node } else { graph.concat(&kept) }
    }

    /// Whether the instruction may leave a register that it defines as it was.
    pub fn reads_old(&self, instruction: Instruction) -> bool {
        match instruction.standard() {
            Some(opcode) => opcode == Standard::KILL,
            None => {
                self.conventions.entry(instruction).is_some_and(|entry: &Entry| entry.program().reads_old)
            }
        }
    }

    #[inline]
    pub fn is_zero(&self, operand: Operand) -> bool {
        let subtarget = self.function.subtarget;
        operand
            .physical_register()
            .is_some_and(|it| self.conventions.zero_registers.contains(&subtarget.register_name(it)))
    }

    /// Whether a part only stands for the upper bits of a register, so that writes do not list it.
    #[inline]
    pub fn is_phantom(&self, part: Part) -> bool {
        let (subtarget, is_phantom) = (self.function.subtarget, self.conventions.is_phantom);
        match part {
            Part::Unit(unit) => is_phantom(subtarget.register_name(subtarget.unit_root(unit))),
            Part::Lanes(_, lanes) => {
                let phantoms = self.phantom_lanes.get_or_init(|| {
                    let indices = subtarget
                        .sub_reg_indices()
                        .filter(|&it| is_phantom(subtarget.sub_reg_index_name(it)));
                    indices.fold(LaneMask::NONE, |all, index| all | subtarget.index_lanes(index))
                });
                phantoms.contains(lanes)
            }
        }
    }

    /// Whether writing this operand clears the bits above it in a wider register.
    fn clears_above(&self, def: Operand) -> bool {
        let instruction = def.instruction();
        (self.conventions.clears_above)(self.width(def))
            && instruction.standard().is_none()
            && !def.is_implicit()
            && !self.conventions.may_not_clear.contains(&instruction.name())
            && self.conventions.entry(instruction).is_some_and(|entry| !entry.program().statements.is_empty())
    }

    /// What an implicit definition holds if it is part of the instruction's first result, or the whole of which
    /// that is part. The allocator adds these. `nodes` has the values of the instruction's operands.
    pub fn alias(&self, graph: &mut Graph, def: Operand, nodes: &[Node]) -> Option<Node> {
        let subtarget = self.function.subtarget;
        let register = def.physical_register().filter(|_| def.is_implicit())?;
        let result = def.instruction().operand(0).filter(|it| it.is_def() && !it.is_implicit())?;
        let (written, node) = (result.physical_register()?, nodes[0]);
        if let Some(index) = subtarget.sub_register_index(written, register) {
            let range = subtarget.index_range(index).filter(|range| range.size == self.width(def))?;
            return graph.part(node, range.offset, range.size);
        }
        self.widen(graph, result, node, register, subtarget.sub_register_index(register, written)?)
    }

    /// The value of `whole` once `def` has written `node` to a subregister of it, if nothing is known of the rest.
    pub fn widen(
        &self,
        graph: &mut Graph,
        def: Operand,
        node: Node,
        whole: PhysReg,
        index: SubRegIndex,
    ) -> Option<Node> {
        let subtarget = self.function.subtarget;
        let range = subtarget.index_range(index).filter(|range| range.size == graph.width(node))?;
        let (part, width) =
            (subtarget.sub_register(whole, index)?, self.register_width(Register::Physical(whole)));
        // The other registers of a tuple are not cleared.
        let is_one_register = subtarget
            .units(whole)
            .all(|unit| subtarget.units(part).any(|own| own == unit) || self.is_phantom(Part::Unit(unit)));
        if is_one_register && self.clears_above(def) {
            return Some(graph.zero_extend(node, width));
        }
        graph.assemble(&mut [(range.offset, node)], width)
    }

    /// The width of the node for a register operand, or 0 if it has none. A scalable vector has one element.
    #[inline]
    pub fn width(&self, operand: Operand) -> u32 {
        match operand.register() {
            Some(register) if operand.subregister().is_none() => self.register_width(register),
            Some(_) => operand.size().unwrap_or(0),
            None => 0,
        }
    }

    #[inline]
    pub fn register_width(&self, register: Register) -> u32 {
        let function = self.function;
        let class = match register {
            Register::Physical(register) => function.subtarget.minimal_class(register),
            Register::Virtual(id) => match function.virtuals[id].ty {
                Some(ty) if ty.has_pointers() && !function.knows_pointer_sizes() => return 0,
                Some(ty) if ty.is_scalable() => return function.element_size(ty),
                Some(ty) if ty.element_count() > MOST_ELEMENTS => return 0,
                Some(ty) if function.element_size(ty) > MOST_BITS / ty.element_count().max(1) => return 0,
                Some(ty) => return function.element_size(ty) * ty.element_count(),
                None => function.class(id),
            },
        };
        class.map_or(0, |class| (self.conventions.class_width)(function.subtarget, class))
    }
}

/// Reads `output,input`. Flushing is allowed wherever either allows it.
fn denormals(modes: &str) -> Denormals {
    let kinds = modes.split(',').filter(|&mode| mode != "ieee" && !mode.is_empty()).map(|mode| match mode {
        "preserve-sign" => Denormals::PreserveSign,
        "positive-zero" => Denormals::PositiveZero,
        _ => Denormals::Dynamic,
    });
    kinds.reduce(|first, second| if first == second { first } else { Denormals::Dynamic }).unwrap_or_default()
}

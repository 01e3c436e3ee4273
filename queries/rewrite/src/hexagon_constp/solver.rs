//! Finds the cells and the instructions that can run. Edges are taken first in, first out, and a cell that
//! changes has its users visited at once, depth first.

use std::collections::VecDeque;

use index_vec::{IndexVec, index_vec};
use mir_machine::{Block, BlockId, Cfg, Function, Instruction, InstructionId, Operand, VirtualId};
use mir_syntax::body::BlockFlags;
use mir_target::{InstrFlags, Standard};
use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::Cell;
use super::evaluate::{self, Step};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Steps {
    Llvm,
    /// Those of LLVM's that are right. The others conclude nothing.
    Sound,
}

pub(super) struct Solution<'f> {
    function: &'f Function,
    steps: Steps,
    cells: IndexVec<VirtualId, Cell>,
    running: IndexVec<InstructionId, bool>,
    pub first_fault: Option<(Instruction<'f>, &'static str)>,
    edges: FxHashSet<(BlockId, BlockId)>,
    queue: VecDeque<(BlockId, BlockId)>,
    /// The inputs of PHIs by their edge. A PHI takes in one at a time, as it may have thousands.
    phi_inputs: FxHashMap<(BlockId, BlockId), Vec<Operand<'f>>>,
}

/// Where control goes from a block whose branches are all decided.
pub(super) struct Exit<'f> {
    /// The branches that run and are not taken.
    pub passed: Vec<Instruction<'f>>,
    pub taken: Option<(Instruction<'f>, BlockId)>,
}

impl<'f> Solution<'f> {
    pub fn new(function: &'f Function, steps: Steps) -> Solution<'f> {
        let mut solution = Solution {
            function,
            steps,
            cells: index_vec![Cell::TOP; function.virtuals.len()],
            running: index_vec![false; function.body.instructions.len()],
            first_fault: None,
            edges: FxHashSet::default(),
            queue: VecDeque::new(),
            phi_inputs: FxHashMap::default(),
        };
        for phi in function.instructions().filter(|instruction| instruction.is_phi()) {
            for (input, from) in phi.phi_inputs() {
                solution.phi_inputs.entry((from, phi.block().id)).or_default().push(input);
            }
        }
        function.blocks().take(1).for_each(|entry| solution.enter(entry));
        while let Some(edge) = solution.queue.pop_front() {
            if solution.edges.insert(edge) {
                for input in solution.phi_inputs.remove(&edge).unwrap_or_default() {
                    solution.running[input.instruction().id] = true;
                    solution.visit(input.instruction(), Some(input));
                }
                solution.enter(function.block(edge.1));
            }
        }
        solution
    }

    pub fn runs(&self, instruction: Instruction) -> bool {
        self.running[instruction.id]
    }

    pub fn is_entered(&self, block: Block) -> bool {
        block.id == Cfg::ENTRY || block.predecessors().any(|from| self.edges.contains(&(from.id, block.id)))
    }

    /// The cell of a register operand or of a plain immediate.
    pub fn cell(&self, operand: Operand) -> Cell {
        let Some(register) = operand.virtual_register() else {
            let is_wide = operand.instruction().operand(0).and_then(Operand::size) == Some(64);
            return operand
                .immediate()
                .map_or(Cell::Bottom, |value| Cell::of(if is_wide { value } else { (value as i32).into() }));
        };
        let subtarget = self.function.subtarget;
        match subtarget.sub_reg_index_name(operand.subregister()) {
            name if name.is_empty() || operand.is_def() => self.cells[register].clone(),
            name if operand.class().is_some_and(|class| subtarget.class_name(class) == "doubleregs") => {
                evaluate::half(&self.cells[register], name == "isub_hi")
            }
            _ => Cell::Bottom,
        }
    }

    /// Follows the branches of `block`. The error is the first that is not decided.
    pub fn exit(&self, block: Block<'f>) -> Result<Exit<'f>, Instruction<'f>> {
        let mut exit = Exit { passed: Vec::new(), taken: None };
        for branch in ending(block) {
            match self
                .accept(self.is_taken(branch))
                .zip(branch.operands().find_map(Operand::block))
                .ok_or(branch)?
            {
                (true, target) => return Ok(Exit { taken: Some((branch, target)), ..exit }),
                (false, _) => exit.passed.push(branch),
            }
        }
        let asm =
            block.instructions().find(|instruction| instruction.standard() == Some(Standard::INLINEASM_BR));
        asm.map_or(Ok(exit), Err)
    }

    fn is_taken(&self, branch: Instruction) -> Option<Step<bool>> {
        let sense = match branch.name() {
            "J2_jump" => return Some((true, None)),
            "J2_jumpt" | "J2_jumptnew" | "J2_jumptnewpt" => true,
            "J2_jumpf" | "J2_jumpfnew" | "J2_jumpfnewpt" => false,
            _ => return None,
        };
        let (holds, fault) = evaluate::test(&self.cell(branch.operand(0)?))?;
        Some((holds == sense, fault))
    }

    fn accept<T>(&self, step: Option<Step<T>>) -> Option<T> {
        step.filter(|(_, fault)| fault.is_none() || self.steps == Steps::Llvm)
            .map(|(conclusion, _)| conclusion)
    }

    fn note<T>(&mut self, instruction: Instruction<'f>, step: &Option<Step<T>>) {
        if let (None, Some((_, Some(fault)))) = (self.first_fault, step) {
            self.first_fault = Some((instruction, fault));
        }
    }

    fn enter(&mut self, block: Block<'f>) {
        for instruction in block.instructions().filter(|instruction| !instruction.is_debug()) {
            if instruction.is_phi() {
                self.running[instruction.id] = true;
                continue;
            }
            if self.runs(instruction) {
                return;
            }
            if is_branch(instruction) {
                return self.leave(block);
            }
            self.running[instruction.id] = true;
            self.visit(instruction, None);
        }
        self.queue.extend(block.successors().map(|successor| (block.id, successor.id)));
    }

    fn leave(&mut self, block: Block<'f>) {
        let exit = self.exit(block);
        let last = exit.as_ref().ok().and_then(|exit| exit.taken).map(|(branch, _)| branch.id);
        for branch in ending(block).take_while(|branch| last.is_none_or(|last| branch.id <= last)) {
            self.running[branch.id] = true;
            self.note(branch, &self.is_taken(branch));
        }
        match exit {
            Ok(exit) => self.queue.extend(exit.targets(block).map(|target| (block.id, target))),
            Err(_) => self.queue.extend(block.successors().map(|successor| (block.id, successor.id))),
        }
    }

    /// `input` is the operand that has something new to say.
    fn visit(&mut self, first: Instruction<'f>, input: Option<Operand<'f>>) {
        let mut users = Vec::new();
        let mut next = Some((first, input));
        while let Some((instruction, input)) = next {
            if is_branch(instruction) {
                self.leave(instruction.block());
            } else {
                let changed = self.update(instruction, input);
                users.extend(changed.into_iter().rev().map(|register| self.function.uses(register)));
            }
            next = None;
            while let (None, Some(pending)) = (next, users.last_mut()) {
                next =
                    pending.map(|read| (read.instruction(), Some(read))).find(|&(user, _)| self.runs(user));
                if next.is_none() {
                    users.pop();
                }
            }
        }
    }

    /// Returns the registers whose cells change.
    fn update(&mut self, instruction: Instruction<'f>, input: Option<Operand>) -> Vec<VirtualId> {
        let step = match input.filter(|_| instruction.is_phi()) {
            Some(input) => self.merge(input),
            None => evaluate::result(self, instruction),
        };
        self.note(instruction, &step);
        let mut result = self.accept(step);
        let mut changed = Vec::new();
        for register in instruction.defs().filter_map(Operand::virtual_register) {
            let met = self.cells[register].meet(&result.take().unwrap_or(Cell::Bottom));
            if met != self.cells[register] {
                self.cells[register] = met;
                changed.push(register);
            }
        }
        changed
    }

    /// What one input adds to the cell of its PHI.
    fn merge(&self, input: Operand) -> Option<Step<Cell>> {
        let phi = input.instruction();
        phi.operand(0).filter(|result| result.subregister().is_none())?;
        let from = phi.operand(input.position() + 1).and_then(Operand::block);
        let is_taken = from.is_some_and(|from| self.edges.contains(&(from, phi.block().id)));
        Some((if is_taken { self.cell(input) } else { Cell::TOP }, None))
    }
}

impl Exit<'_> {
    pub fn targets(&self, block: Block) -> impl Iterator<Item = BlockId> {
        let pads =
            block.successors().filter(|successor| successor.syntax().flags.contains(BlockFlags::LANDING_PAD));
        let next = block
            .next()
            .filter(|next| self.taken.is_none() && block.function.cfg.has_edge(block.id, next.id));
        self.taken.map(|(_, target)| target).into_iter().chain(pads.chain(next).map(|successor| successor.id))
    }
}

/// The first branch of `block` and all after it.
pub(super) fn ending(block: Block<'_>) -> impl Iterator<Item = Instruction<'_>> + Clone {
    block
        .instructions()
        .skip_while(|&instruction| !is_branch(instruction))
        .filter(|instruction| !instruction.is_debug())
}

pub(super) fn is_branch(instruction: Instruction) -> bool {
    !instruction.is_inside_bundle() && instruction.bundle().any(|member| member.is(InstrFlags::BRANCH))
}

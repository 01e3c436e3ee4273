//! `aarch64-simd-scalar`: does 64-bit arithmetic in SIMD registers where that saves copies between the banks.
//!
//! Instructions are decided in layout order, and each decision sees the earlier rewrites: the result of one
//! comes out of a SIMD register through a copy, which the next can skip.

mod banks;
#[cfg(test)]
mod tests;

use mir_machine::{Function, Instruction, InstructionId, LiveRange, Operand, Register};
use mir_syntax::body::RegisterFlags;
use mir_target::{Family, SubRegIndex};
use rustc_hash::{FxHashMap, FxHashSet};

use self::banks::Banks;
use crate::change::{Argument, Name, NewInstruction, keep_alive};
use crate::pass::{is_selected_ssa, outside};
use crate::{Change, Input, Outcome, Pass, Refusal, Rewrite};

pub(crate) static PASS: Pass = Pass {
    name: "aarch64-simd-scalar",
    summary: "Moves 64-bit integer arithmetic to SIMD registers where that saves copies",
    is_local: false,
    obstacle: |function| outside(function, Family::AArch64),
    is_due: is_selected_ssa,
    run,
};

fn simd_opcode(instruction: Instruction) -> Option<&'static str> {
    let opcode = match instruction.name() {
        "ADDXrr" => "ADDv1i64",
        "SUBXrr" => "SUBv1i64",
        "ANDXrr" => "ANDv8i8",
        "EORXrr" => "EORv8i8",
        "ORRXrr" => "ORRv8i8",
        _ => return None,
    };
    (!instruction.is_inside_bundle()).then_some(opcode)
}

fn run(input: &Input) -> Outcome {
    let function = input.function;
    let mut outcome = Outcome::default();
    let Some(banks) = Banks::new(function) else { return outcome };
    let mut state = State::new(function, banks);
    for instruction in function.instructions() {
        if let Some(opcode) = simd_opcode(instruction)
            && let (Some(result), Some(left), Some(right)) =
                (instruction.operand(0), instruction.operand(1), instruction.operand(2))
        {
            outcome.add(state.decide(opcode, result, [left, right]));
        }
    }
    outcome.together = Some(state.finish());
    outcome
}

/// Where the value of a source can be had in a SIMD register.
#[derive(Clone, Copy)]
enum Supply<'f> {
    /// In this input of a bank copy.
    Copy(Operand<'f>, SubRegIndex),
    /// In the SIMD result of the rewritten instruction that has this definition.
    Rewritten(Operand<'f>),
    Nowhere,
}

struct State<'f> {
    function: &'f Function,
    banks: Banks<'f>,
    tallies: FxHashMap<Register, Tally<'f>>,
    rewritten: FxHashSet<InstructionId>,
    /// The copies of SIMD results back to their old registers, as long as those are read.
    copies_back: FxHashMap<InstructionId, NewInstruction>,
    changes: Vec<Change>,
    ranges: FxHashMap<Register, LiveRange<'f>>,
}

/// The mentions of a register that one of the five opcodes names.
#[derive(Default)]
struct Tally<'f> {
    /// LLVM takes the last definition for the only one.
    definition: Option<Operand<'f>>,
    uses: Vec<Operand<'f>>,
    skipped_uses: usize,
    /// The copies that its users would save if it were in a SIMD register.
    savings: usize,
    /// Whether some user needs it in a general register.
    is_needed: bool,
}

impl<'f> State<'f> {
    fn new(function: &'f Function, banks: Banks<'f>) -> State<'f> {
        let candidates = function.instructions().filter(|&instruction| simd_opcode(instruction).is_some());
        let named = candidates.flat_map(Instruction::operands).filter_map(Operand::register);
        let mut tallies: FxHashMap<_, _> = named.map(|register| (register, Tally::default())).collect();
        for operand in function.operands().filter(|operand| !operand.instruction().is_debug()) {
            match operand.register().and_then(|register| tallies.get_mut(&register)) {
                Some(tally) if operand.is_def() => tally.definition = Some(operand),
                Some(tally) => {
                    let user = operand.instruction();
                    let saves = banks.copied(user).is_some() || simd_opcode(user).is_some();
                    let is_first = tally.uses.last().is_none_or(|last| last.instruction() != user);
                    tally.savings += usize::from(saves && is_first);
                    tally.is_needed |= !saves && !matches!(user.name(), "INSERT_SUBREG" | "INSvi64gpr");
                    tally.uses.push(operand);
                }
                None => {}
            }
        }
        let (rewritten, copies_back, changes, ranges) = Default::default();
        State { function, banks, tallies, rewritten, copies_back, changes, ranges }
    }

    fn decide(
        &mut self,
        opcode: &'static str,
        result: Operand<'f>,
        sources: [Operand<'f>; 2],
    ) -> Result<Rewrite, Refusal> {
        let instruction = result.instruction();
        let supplies = sources.map(|source| self.supply(source));
        let (cost, gain) = self.cost_and_gain(result, sources, supplies);
        let copies = if cost == 1 { "copy" } else { "copies" };
        let balance = format!("it costs {cost} {copies} between the register banks and gains {gain}");
        if cost > gain {
            return Err(Refusal::miss(instruction.span(), format!("not moved: {balance}")));
        }
        self.check(instruction, sources, supplies)?;

        let unshared = |supply| if let Supply::Rewritten(_) = supply { Supply::Nowhere } else { supply };
        let (mut alone, back) = self.build(opcode, result, sources, supplies.map(unshared));
        alone.push(Change::InsertBefore(instruction.id, back));
        for (source, supply) in sources.into_iter().zip(supplies) {
            if let (Supply::Copy(input, _), Some([_])) =
                (supply, self.tally(source).map(|tally| &tally.uses[..]))
            {
                alone.push(Change::Erase(input.instruction().id));
            }
        }

        let (changes, back) = self.build(opcode, result, sources, supplies);
        self.changes.extend(changes);
        self.copies_back.insert(instruction.id, back);
        self.rewritten.insert(instruction.id);
        // It now has a copy for each of its operands, even if they are one register.
        if let Some(twice) = sources[0].register().filter(|&first| sources[1].register() == Some(first)) {
            self.tallies.entry(twice).or_default().savings += 1;
        }
        self.skip_copies(sources, supplies);
        Ok(Rewrite::new(instruction.span(), format!("use `{opcode}`"), balance, alone))
    }

    fn supply(&self, source: Operand) -> Supply<'f> {
        match self.tally(source).and_then(|tally| tally.definition) {
            Some(definition) if self.rewritten.contains(&definition.instruction().id) => {
                Supply::Rewritten(definition)
            }
            Some(definition) => self
                .banks
                .copied(definition.instruction())
                .map_or(Supply::Nowhere, |(input, index)| Supply::Copy(input, index)),
            None => Supply::Nowhere,
        }
    }

    fn cost_and_gain(&self, result: Operand, sources: [Operand; 2], supplies: [Supply; 2]) -> (usize, usize) {
        let (mut cost, mut gain) = (3, 0);
        for (source, _) in
            sources.into_iter().zip(supplies).filter(|(_, supply)| !matches!(supply, Supply::Nowhere))
        {
            cost -= 1;
            gain += usize::from(self.is_last_use(source));
        }
        let (savings, is_needed) =
            self.tally(result).map_or((0, false), |tally| (tally.savings, tally.is_needed));
        (cost - usize::from(!is_needed), gain + savings)
    }

    /// What LLVM's pass takes for granted.
    fn check(
        &mut self,
        instruction: Instruction<'f>,
        sources: [Operand<'f>; 2],
        supplies: [Supply<'f>; 2],
    ) -> Result<(), Refusal> {
        let wrong = |reason: String| Refusal::miscompile(instruction.span(), reason);
        if !self.banks.has_simd {
            return Err(wrong("it uses Advanced SIMD, which this function may not".into()));
        }
        if let Some(operand) = instruction.operands().find(|operand| !operand.subregister().is_none()) {
            return Err(wrong(format!("it drops the subregister index of `{}`", operand.name())));
        }
        for (source, supply) in sources.into_iter().zip(supplies) {
            let Some(definition) = self.tally(source).and_then(|tally| tally.definition) else { continue };
            let (copy, name) = (definition.instruction(), source.name());
            if matches!(supply, Supply::Nowhere) {
                continue;
            }
            if source.reaching_definition() != Some(definition)
                || definition.position() != 0
                || copy.is_inside_bundle()
            {
                return Err(wrong(format!("it takes the value of `{name}` from the wrong write, the one"))
                    .because_of(copy));
            }
            if source.physical_register().is_some()
                && self.is_last_use(source)
                && let Some(reader) =
                    definition.readers().into_iter().find(|it| it.register() != source.register())
            {
                return Err(wrong(format!("it erases the write of `{name}`, of which a part is read"))
                    .because_of(reader.instruction()));
            }
            if let Supply::Copy(input, index) = supply {
                self.check_input(input, index, instruction)
                    .map_err(|(reason, cause)| wrong(reason).because_of(cause))?;
            }
        }
        Ok(())
    }

    /// Whether `reader` can read the input of a copy in place of its result.
    fn check_input(
        &mut self,
        input: Operand<'f>,
        index: SubRegIndex,
        reader: Instruction,
    ) -> Result<(), (String, Instruction<'f>)> {
        let (copy, name) = (input.instruction(), input.name());
        let Some(register) = input.register().filter(|&register| self.banks.is_simd(register, index)) else {
            return Err((format!("it reads the wrong part of `{name}`, the input of the copy"), copy));
        };
        let is_constant =
            register.as_virtual().is_some_and(|it| self.function.virtuals[it].definition_count == 1)
                && input.reaching_definition().is_some();
        if is_constant || input.is_undef() {
            return Ok(());
        }
        let range = self.ranges.entry(register).or_insert_with(|| LiveRange::new(self.function, register));
        if let Some(writer) = range.writer_between(copy, reader) {
            return Err((
                format!("it reads `{name}` here in place of its copy, after it is written again"),
                writer,
            ));
        }
        if register.as_physical().is_some()
            && copy.block() != reader.block()
            && range.before(reader).is_empty()
        {
            return Err((
                format!("it reads `{name}`, which is not live into this block, in place of its copy"),
                copy,
            ));
        }
        Ok(())
    }

    /// The changes that compute `result` in a SIMD register, and the copy back from there.
    fn build(
        &self,
        opcode: &'static str,
        result: Operand,
        sources: [Operand; 2],
        supplies: [Supply; 2],
    ) -> (Vec<Change>, NewInstruction) {
        let instruction = result.instruction();
        let new = |operand: Operand| Name::New(operand.id, self.banks.simd);
        let whole = |name, flags| Argument::Register(name, SubRegIndex::NONE, flags);
        let mut changes = vec![Change::Erase(instruction.id)];
        let mut arguments = Vec::new();
        for (source, supply) in sources.into_iter().zip(supplies) {
            arguments.push(match supply {
                Supply::Copy(input, index) => {
                    changes.extend(keep_alive(input, instruction));
                    Argument::part_of(input, index)
                }
                Supply::Rewritten(definition) => whole(new(definition), RegisterFlags::empty()),
                Supply::Nowhere => {
                    let copy =
                        NewInstruction::new(instruction, Some(new(source)), "COPY", [Argument::like(source)]);
                    changes.push(Change::InsertBefore(instruction.id, copy));
                    whole(new(source), RegisterFlags::KILLED)
                }
            });
        }
        changes.push(Change::InsertBefore(
            instruction.id,
            NewInstruction::new(instruction, Some(new(result)), opcode, arguments),
        ));
        (
            changes,
            NewInstruction::new(
                instruction,
                result.register().map(Name::Old),
                "COPY",
                [whole(new(result), RegisterFlags::KILLED)],
            ),
        )
    }

    /// Notes that `sources` no longer read their copies, and erases those that no one else does.
    fn skip_copies(&mut self, sources: [Operand; 2], supplies: [Supply; 2]) {
        let are_last = sources.map(|source| self.is_last_use(source));
        for ((source, supply), is_last) in sources.into_iter().zip(supplies).zip(are_last) {
            match supply {
                Supply::Nowhere => continue,
                Supply::Copy(input, _) => {
                    self.changes.extend(is_last.then(|| Change::Erase(input.instruction().id)))
                }
                Supply::Rewritten(definition) if is_last => {
                    drop(self.copies_back.remove(&definition.instruction().id))
                }
                Supply::Rewritten(definition) => {
                    if let Some(back) = self.copies_back.get_mut(&definition.instruction().id) {
                        let simd = Name::New(definition.id, self.banks.simd);
                        back.arguments =
                            vec![Argument::Register(simd, SubRegIndex::NONE, RegisterFlags::empty())];
                    }
                }
            }
            if let Some(tally) = source.register().and_then(|register| self.tallies.get_mut(&register)) {
                tally.skipped_uses += 1;
            }
        }
    }

    fn finish(mut self) -> Vec<Change> {
        self.changes.extend(self.copies_back.into_iter().map(|(id, copy)| Change::InsertBefore(id, copy)));
        self.changes
    }

    fn tally(&self, operand: Operand) -> Option<&Tally<'f>> {
        self.tallies.get(&operand.register()?)
    }

    fn is_last_use(&self, source: Operand) -> bool {
        self.tally(source).is_some_and(|tally| tally.uses.len() - tally.skipped_uses == 1)
    }
}

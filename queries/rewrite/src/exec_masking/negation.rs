//! A condition that goes through a vector register only to be negated:
//!
//! ```text
//! %v = V_CNDMASK_B32_e64 0, 0, 0, 1, cc
//! c = V_CMP_NE_U32 1, %v
//! $vcc = S_AND $exec, c                  =>    $vcc = S_ANDN2 $exec, cc
//! S_CBRANCH_VCCNZ                              S_CBRANCH_VCCNZ
//! ```

use mir_machine::{Block, Instruction, Operand, Register, Source};

use super::{Fold, State};
use crate::change::{Argument, keep_alive};
use crate::{Change, Refusal, Rewrite};

struct Chain<'f> {
    select: Instruction<'f>,
    compare: Instruction<'f>,
    and: Instruction<'f>,
    /// `cc` in the select, `%v` in the compare, and `c` in the S_AND.
    condition: Operand<'f>,
    selected: Operand<'f>,
    compared: Operand<'f>,
}

pub(super) fn fold<'f>(state: &mut State<'f>, block: Block<'f>) -> Fold {
    let chain = Chain::find(state, block)?;
    Some(chain.check_shape(state).and_then(|()| chain.rewrite(state)))
}

impl<'f> Chain<'f> {
    fn find(state: &State<'f>, block: Block<'f>) -> Option<Chain<'f>> {
        let written_by = |operand: Operand<'f>, names: &[&str]| {
            let writer = operand.reaching_definition().filter(|_| !operand.is_undef())?.instruction();
            (names.contains(&writer.name())
                && !writer.is_inside_bundle()
                && !state.erased.contains(&writer.id))
            .then_some(writer)
        };
        let branch = state.terminator(block, &["S_CBRANCH_VCCZ", "S_CBRANCH_VCCNZ"])?;
        let vcc = branch.uses().find(|operand| operand.physical_register() == Some(state.wave.vcc))?;
        let and = written_by(vcc, &[state.wave.and]).filter(|and| !state.negated.contains(&and.id))?;
        let (compared, compare) = and
            .uses()
            .find_map(|mask| Some((mask, written_by(mask, &["V_CMP_NE_U32_e32", "V_CMP_NE_U32_e64"])?)))?;
        let mut sources = compare
            .explicit_operands()
            .filter(|source| source.is_use() && source.virtual_register().is_some());
        let (selected, select) =
            sources.find_map(|source| Some((source, written_by(source, &["V_CNDMASK_B32_e64"])?)))?;
        let condition = select.operand(5).filter(|condition| condition.register().is_some())?;
        Some(Chain { select, compare, and, condition, selected, compared })
    }

    fn check_shape(&self, state: &State) -> Result<(), Refusal> {
        let miss = |reason: &str, cause| Err(self.miss(reason).because_of(cause));
        if !self.and.explicit_operands().skip(1).any(|mask| mask != self.compared && state.wave.is_exec(mask))
        {
            return Err(self.miss(&format!("the other operand is not `{}`", state.exec_name())));
        }
        if self.compare.block() != self.and.block() {
            return miss("the compare is in another block", self.compare);
        }
        if !self.compare.explicit_operands().any(|source| source.immediate() == Some(1)) {
            return miss("the compare is not with 1", self.compare);
        }
        if !(1..5).map(|position| self.select.operand(position)?.immediate()).eq([0, 0, 0, 1].map(Some)) {
            return miss("the select is not of plain 0 and 1", self.select);
        }
        // LLVM looks for one subrange with all the lanes that are read.
        let mut mentions =
            self.compared.virtual_register().into_iter().flat_map(|it| state.function.mentions(it));
        let splits = |other: &Operand| {
            let (theirs, ours) = (other.lanes(), self.compared.lanes());
            theirs.intersects(ours) && !theirs.contains(ours) && (other.is_def() || other.reads())
        };
        if let Some(part) = mentions.find(|other| splits(other) && !other.instruction().is_debug()) {
            return miss(&format!("a part of `{}` is named by itself", part.name()), part.instruction());
        }
        let reaching = state.function.reaching();
        let mut uses = self
            .selected
            .virtual_register()
            .into_iter()
            .flat_map(|register| state.function.mentions(register));
        let is_merged = |read: &Operand| {
            read.reads()
                && !read.instruction().is_debug()
                && reaching.of(read.id).any(|reach| matches!(reach.source, Source::Merge(_)))
        };
        match uses.find(is_merged) {
            Some(read) => {
                miss(&format!("several definitions of `{}` reach the read", read.name()), read.instruction())
            }
            None => Ok(()),
        }
    }

    fn rewrite(&self, state: &mut State<'f>) -> Result<Rewrite, Refusal> {
        let erases_compare = self.erases_compare(state)?;
        self.check_condition(state, erases_compare)?;
        if let Some(writer) = state.exec_writer(self.compare, self.and) {
            let reason = format!(
                "the compare gives 0 for lanes that are off, and `{}` is then written",
                state.exec_name()
            );
            return Err(Refusal::miscompile(self.and.span(), reason).because_of(writer));
        }
        let (left, right) = (self.and.syntax().operands.start + 1, self.and.syntax().operands.start + 2);
        let mut changes = vec![
            Change::SetOpcode(self.and.id, state.wave.and_not),
            Change::SetOperand(left, Argument::text(state.exec_name())),
            Change::SetOperand(right, Argument::like(self.condition)),
        ];
        changes.extend(keep_alive(self.condition, self.and));
        state.negated.insert(self.and.id);
        if let Some(register) = self.condition.register().filter(|_| !self.condition.is_undef()) {
            state.range(register).add_read(self.and);
        }

        if erases_compare {
            changes.push(state.erase(self.compare));
            let selected = self.selected.virtual_register();
            if selected.is_some_and(|register| state.remaining_uses(register).next().is_none())
                && self.is_only_write()
            {
                let erase = state.erase(self.select);
                let is_shared =
                    selected.is_some_and(|register| state.function.uses(register).nth(1).is_some());
                if is_shared { &mut state.jointly } else { &mut changes }.push(erase);
            }
        }
        let title = format!("fold the negation into `{}`", state.wave.and_not);
        let reason = format!("the select and the compare only negate `{}`", self.condition.name());
        Ok(Rewrite::new(self.and.span(), title, reason, changes))
    }

    /// Whether no write of other lanes builds on what the select writes.
    fn is_only_write(&self) -> bool {
        let register = self.selected.virtual_register();
        register
            .into_iter()
            .flat_map(|it| self.select.function.definitions(it))
            .all(|it| it.instruction() == self.select || !it.reads())
    }

    fn erases_compare(&self, state: &mut State<'f>) -> Result<bool, Refusal> {
        let readers = self.compare.defs().flat_map(Operand::readers);
        let other = readers
            .map(Operand::instruction)
            .find(|&reader| reader != self.and && !state.erased.contains(&reader.id));
        match self.compared.register() {
            Some(register @ Register::Virtual(_)) if state.range(register).after(self.and).is_empty() => {
                match other {
                    None => Ok(true),
                    Some(reader) => {
                        let reason = format!(
                            "it erases the compare, although `{}` is also read",
                            self.compared.name()
                        );
                        Err(Refusal::miscompile(self.and.span(), reason).because_of(reader))
                    }
                }
            }
            register => Ok(register == Some(Register::Physical(state.wave.vcc)) && other.is_none()),
        }
    }

    /// `cc` has to hold at the S_AND what it held at the select.
    fn check_condition(&self, state: &mut State<'f>, erases_compare: bool) -> Result<(), Refusal> {
        let Some(register) = self.condition.register() else { return Ok(()) };
        let (name, range) = (self.condition.name(), state.range(register));
        let (is_live_before, is_live_after) =
            (!range.before(self.and).is_empty(), !range.after(self.and).is_empty());
        let writer = match range.writer_between(self.select, self.and) {
            Some(writer) if writer == self.compare && erases_compare => {
                range.writer_between(self.select, self.compare)
            }
            writer => writer,
        };
        // LLVM compares the values that are live at both ends, and so is blind to one that dies on the way.
        let is_noticed = if is_live_before {
            is_live_after && !range.is_written_by(self.and) && writer.is_some()
        } else {
            !range.after(self.select).is_empty()
        };
        let crosses_blocks =
            register.as_physical().is_some() && self.select.block() != self.and.block() && !is_live_before;
        match writer {
            Some(writer) if is_noticed => Err(self.miss(&format!("`{name}` is written")).because_of(writer)),
            None if is_noticed => {
                Err(self
                    .miss(&format!("`{name}` has a last use on the way here, which LLVM takes for a change")))
            }
            _ if self.condition.is_undef() => Ok(()),
            Some(writer) => {
                let reason = format!("it reads the condition `{name}` here, after it is written");
                Err(Refusal::miscompile(self.and.span(), reason).because_of(writer))
            }
            None if crosses_blocks => Err(Refusal::miscompile(
                self.and.span(),
                format!("it reads `{name}`, which is not live into this block"),
            )),
            None => Ok(()),
        }
    }

    fn miss(&self, reason: &str) -> Refusal {
        Refusal::miss(self.and.span(), format!("not folded: {reason}"))
    }
}

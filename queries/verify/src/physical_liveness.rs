//! Physical registers are live where they are read, going by `liveins:`, definitions and flags.
//!
//! As in LLVM, liveness is kept by register rather than by unit: writing or listing a register makes it and its
//! subregisters live, and a read is satisfied by any one of its subregisters.

use fixedbitset::FixedBitSet;
use mir_machine::{Block, Function, Instruction, Operand, Referent, Register};
use mir_syntax::body::RegisterFlags;
use mir_syntax::{Diagnostic, TextEdit};
use mir_target::{PhysReg, Subtarget};

use crate::targets::TargetRules;
use crate::verdict::{Findings, after_end};

pub(crate) fn check(function: &Function, rules: &dyn TargetRules, findings: &mut Findings) {
    let subtarget = function.subtarget;
    let Some(pristine) = pristine_registers(function).filter(|_| !subtarget.is_generic()) else { return };
    let (mut live, mut scratch) = (LiveSet::new(subtarget), Default::default());
    for block in function.blocks().filter(|&block| has_known_live_ins(block)) {
        live.bits.clear();
        block
            .live_ins()
            .map(|(register, _)| register)
            .chain(pristine.iter().copied())
            .for_each(|it| live.set(it, true));
        let mut heads = block.instructions().filter(|instruction| !instruction.is_inside_bundle());
        let reaches_end = heads.all(|head| step(head, &mut scratch, &mut live, rules, findings));
        if reaches_end && findings.trusts_cfg() {
            check_live_out(block, &live, rules, findings);
        }
    }
}

fn has_known_live_ins(block: Block) -> bool {
    !block.syntax().broken && block.live_ins().count() == block.syntax().live_ins.len()
}

/// The callee-saved registers that the prologue does not save, which count as live everywhere.
/// `None` if the function has a calling convention whose list we do not know.
fn pristine_registers(function: &Function) -> Option<Vec<PhysReg>> {
    let root = function.root();
    let slots = root.list("stack").chain(root.list("fixedStack"));
    let saved: Vec<_> = (slots.filter_map(|slot| slot.get("callee-saved-register")))
        .filter_map(|name| function.subtarget.register(name.as_str().strip_prefix('$')?))
        .collect();
    if saved.is_empty() && !root.get("frameInfo").is_some_and(|info| info.flag("isCalleeSavedInfoValid")) {
        return Some(Vec::new());
    }
    let callee_saved = match &function.callee_saved {
        Some(listed) => listed,
        None if has_c_convention(function) => function.subtarget.callee_saved(),
        None => return None,
    };
    Some(callee_saved.iter().copied().filter(|register| !saved.contains(register)).collect())
}

fn has_c_convention(function: &Function) -> bool {
    let header = function.ir_header();
    let prefix = header.split('@').next().unwrap_or_default();
    let names_one = prefix
        .split(' ')
        .any(|word| word != "fastcc" && (word.ends_with("cc") || word.contains('_')) && word != "dso_local");
    let has_attribute = |name| function.ir().is_some_and(|ir| ir.has_attribute(name));
    !names_one
        && !header.contains("vscale")
        && !["interrupt", "no_caller_saved_registers"].into_iter().any(has_attribute)
}

/// Checks the reads of one bundle and applies its effects; false if those cannot be told. The lists are scratch space.
fn step(
    head: Instruction,
    [ends, starts]: &mut [Vec<PhysReg>; 2],
    live: &mut LiveSet,
    rules: &dyn TargetRules,
    findings: &mut Findings,
) -> bool {
    let is_unknown = |operand: Operand| operand.register().is_none() && operand.is_def();
    let (mut is_call, mut is_broken) = (false, false);
    ends.clear();
    starts.clear();
    let members = head.bundle();
    if members.clone().any(|it| it.is_broken() && (it.syntax().broken || it.operands().any(is_unknown))) {
        return false;
    }
    for member in members.filter(|member| !member.is_debug()) {
        for operand in member.operands() {
            let Some(register) = operand.physical_register() else { continue };
            if operand.is_def() {
                if operand.is_dead() { ends.push(register) } else { starts.push(register) }
            } else if operand.reads() {
                if !live.has_part_of(register)
                    && !rules.may_reserve(operand.function, register)
                    && !is_vouched_for(operand, register)
                {
                    findings.reject(member, not_live(operand, register, head));
                    live.set(register, true);
                }
                ends.extend(operand.is_killed().then_some(register));
            }
        }
        is_call |= !member.syntax().references.is_empty() && member.operands().any(Operand::is_register_mask);
        is_broken |= member.is_broken();
    }
    ends.iter().for_each(|&register| live.set(register, false));
    if is_call {
        for mask in head.bundle().flat_map(Instruction::operands).filter(|it| it.is_register_mask()) {
            live.retain(|register| mask.preserves(register) == Some(true));
        }
    }
    starts.iter().for_each(|&register| live.set(register, true));
    if is_broken {
        // The error about a missing implicit operand should stay the only one.
        for desc in head.bundle().filter(|member| member.is_broken()).filter_map(Instruction::desc) {
            desc.implicit_defs().iter().for_each(|&register| live.set(register, true));
        }
    }
    true
}

/// An implicit operand that names a register around this one answers for it.
fn is_vouched_for(operand: Operand, register: PhysReg) -> bool {
    let subtarget = operand.function.subtarget;
    let implicit = operand
        .instruction()
        .operands()
        .filter(|other| other.is_implicit())
        .filter_map(Operand::physical_register);
    implicit
        .filter(|&other| other != register)
        .any(|other| subtarget.units(register).all(|unit| subtarget.units(other).any(|it| it == unit)))
}

/// Looks back through the block for what ended the register's life.
#[cold]
fn not_live(operand: Operand, register: PhysReg, head: Instruction) -> Diagnostic {
    let (subtarget, name, block) = (operand.function.subtarget, operand.name(), head.block());
    for earlier in std::iter::successors(head.previous(), |later| later.previous()).take(MOST_LOOKED_BACK) {
        let ends = |other: &Operand| {
            (other.is_killed() || other.is_dead())
                && other.physical_register().is_some_and(|it| subtarget.overlap(it, register))
        };
        if earlier.clobbers(register) {
            return finding!(NOT_LIVE, operand, "`{name}` does not survive the call before it")
                .related(earlier.span(), "clobbered here");
        }
        if let Some(end) = earlier.operands().find(ends) {
            return after_end(operand, end);
        }
    }
    let diagnostic = finding!(
        NOT_LIVE,
        operand,
        "`{name}` is neither written earlier in `{}` nor one of its live-ins",
        block.name()
    );
    diagnostic
        .fix(format!("Add `{name}` to `liveins:`"), add_live_in(block, name))
        .possible_fix("Mark the read `undef`", operand.add_flag(RegisterFlags::UNDEF))
}

/// Keeps a block that is full of such errors from taking quadratic time.
const MOST_LOOKED_BACK: usize = 2000;

fn add_live_in(block: Block, name: &str) -> TextEdit {
    match (block.syntax().live_in_list, block.instructions().next()) {
        (Some(list), _) if block.syntax().live_ins.is_empty() => {
            TextEdit::insert(list.end, format!(" {name}"))
        }
        (Some(list), _) => TextEdit::insert(list.end, format!(", {name}")),
        (None, first) => {
            let before = first.map_or(block.span().end, |first| first.span().start);
            TextEdit::line_before(&block.function.text, before, &format!("liveins: {name}"))
        }
    }
}

/// LLVM follows a live-in back to the predecessors only for lone, unallocatable registers: condition flags.
fn check_live_out(block: Block, live: &LiveSet, rules: &dyn TargetRules, findings: &mut Findings) {
    let (function, subtarget) = (block.function, block.function.subtarget);
    for live_in in block.successors().flat_map(|successor| &successor.syntax().live_ins) {
        let Referent::Register(Register::Physical(register)) = function.referents[live_in.register] else {
            continue;
        };
        let is_lone =
            || subtarget.sub_registers(register).len() + subtarget.super_registers(register).len() == 0;
        let is_exempt = || {
            subtarget.is_in_allocatable_class(register) || rules.may_reserve(function, register) || !is_lone()
        };
        if !live.contains(register) && !register.is_none() && !is_exempt() {
            let span = function.body.references[live_in.register].span;
            let diagnostic = finding!(
                INVALID_LIVE_IN,
                span,
                "`{}` is not live at the end of `{}`",
                &function.text[span],
                block.name()
            );
            findings.diagnostics.push(diagnostic.related(block.syntax().label, "this predecessor"));
        }
    }
}

struct LiveSet {
    subtarget: Subtarget,
    bits: FixedBitSet,
}

impl LiveSet {
    fn new(subtarget: Subtarget) -> LiveSet {
        LiveSet { subtarget, bits: FixedBitSet::with_capacity(subtarget.register_count()) }
    }

    fn contains(&self, register: PhysReg) -> bool {
        self.bits.contains(register.index())
    }

    fn has_part_of(&self, register: PhysReg) -> bool {
        self.contains(register) || self.subtarget.sub_registers(register).any(|(_, part)| self.contains(part))
    }

    /// With its subregisters.
    #[inline]
    fn set(&mut self, register: PhysReg, live: bool) {
        self.bits.set(register.index(), live);
        self.subtarget.sub_registers(register).for_each(|(_, part)| self.bits.set(part.index(), live));
    }

    fn retain(&mut self, keep: impl Fn(PhysReg) -> bool) {
        let lost: Vec<_> = self.bits.ones().filter(|&index| !keep(PhysReg::new(index))).collect();
        lost.into_iter().for_each(|index| self.bits.remove(index));
    }
}

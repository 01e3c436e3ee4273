//! Each block's terminators against its successors, and what it may list as live-in.

use mir_machine::{Block, Cfg, Function, Instruction, Operand, Properties, Referent, Register};
use mir_syntax::{Diagnostic, Span, TextEdit, prune_list};
use mir_target::{InstrFlags, Standard};
use rustc_hash::FxHashSet;

use crate::targets::{TargetRules, Terminator};
use crate::verdict::{Findings, Verdict};

pub(crate) fn check(function: &Function, rules: &dyn TargetRules, findings: &mut Findings) {
    let has_phis = !function.has(Properties::NO_PHIS);
    for block in function.blocks().filter(|block| !block.syntax().broken) {
        let takes_allocatable = !has_phis || block.id == Cfg::ENTRY || block.is_entered_abnormally();
        if function.has(Properties::TRACKS_LIVENESS) {
            findings.diagnostics.extend(check_live_ins(block, takes_allocatable, rules).err());
        }
        let heads = block.instructions().filter(|instruction| !instruction.is_inside_bundle());
        let terminators = heads.skip_while(|&head| !is_terminator(head));
        if let Some((stray, diagnostic)) = after_terminator(terminators.clone(), findings) {
            findings.reject(stray, diagnostic);
        } else if block.instructions().all(|instruction| findings.is_sound(instruction))
            && let Err(diagnostic) = check_successors(block, terminators, rules)
        {
            findings.reject_edges(diagnostic);
        }
    }
}

fn is_terminator(head: Instruction) -> bool {
    head.bundle().any(|member| member.is(InstrFlags::TERMINATOR))
}

fn after_terminator<'f>(
    mut terminators: impl Iterator<Item = Instruction<'f>>,
    findings: &Findings,
) -> Option<(Instruction<'f>, Diagnostic)> {
    // The call of an invoke follows this marker, terminator though it is.
    let first =
        terminators.next().filter(|first| first.standard() != Some(Standard::G_INVOKE_REGION_START))?;
    let stray = terminators
        .find(|&head| !is_terminator(head) && head.bundle().all(|member| findings.is_sound(member)))?;
    let diagnostic = finding!(
        CONTROL_FLOW,
        stray,
        "`{}` is no terminator, so it cannot follow `{}`",
        stray.name(),
        first.name()
    );
    Some((stray, diagnostic.related(first.span(), "the block's first terminator")))
}

fn check_live_ins(block: Block, takes_allocatable: bool, rules: &dyn TargetRules) -> Verdict {
    let function = block.function;
    for live_in in &block.syntax().live_ins {
        let Referent::Register(Register::Physical(register)) = function.referents[live_in.register] else {
            continue;
        };
        let span = function.body.references[live_in.register].span;
        ensure!(!register.is_none(), INVALID_LIVE_IN, span, "`$noreg` is no register, so it cannot be live");
        let is_allocatable =
            function.subtarget.is_in_allocatable_class(register) && !rules.may_reserve(function, register);
        let rule =
            "while a function has PHIs, only its entry and landing pads can have an allocatable live-in";
        ensure!(
            takes_allocatable || !is_allocatable,
            INVALID_LIVE_IN,
            span,
            "{rule} such as `{}`",
            &function.text[span]
        );
    }
    Ok(())
}

fn check_successors<'f>(
    block: Block<'f>,
    terminators: impl Iterator<Item = Instruction<'f>>,
    rules: &dyn TargetRules,
) -> Verdict {
    let function = block.function;
    let listed = || {
        block.syntax().successors.iter().filter_map(|successor| match function.referents[successor.block] {
            Referent::Block(id) => Some((function.block(id), successor.span)),
            _ => None,
        })
    };
    if listed().count() < block.syntax().successors.len() {
        return Ok(());
    }
    let mut seen = FxHashSet::default();
    if let Some((again, span)) =
        listed().find(|(successor, _)| block.syntax().successors.len() > 1 && !seen.insert(successor.id))
    {
        let diagnostic = finding!(CONTROL_FLOW, span, "`{}` is listed twice", again.name());
        return Err(diagnostic.fix("Remove it", remove_successor(block, span)));
    }
    let Some(exit) = Exit::of(block, terminators, rules) else { return Ok(()) };

    let name = || block.name();
    for (operand, target) in exit.targets() {
        if !function.cfg.has_edge(block.id, target.id) {
            let diagnostic =
                finding!(CONTROL_FLOW, operand, "`{}` is not a successor of `{}`", target.name(), name());
            return Err(add_successor(diagnostic, block, target));
        }
    }
    if let (Some(condition), None) = (exit.conditional, exit.unconditional) {
        let branch = condition.instruction();
        let Some(next) = block.next() else {
            return Err(finding!(
                CONTROL_FLOW,
                branch,
                "when this branch is not taken, control runs off the function's end"
            ));
        };
        if !function.cfg.has_edge(block.id, next.id) {
            let diagnostic = finding!(
                CONTROL_FLOW,
                branch,
                "`{}` falls through to `{}`, which is not its successor",
                name(),
                next.name()
            );
            return Err(add_successor(diagnostic, block, next));
        }
    }
    let is_expected = |successor: Block| {
        successor.is_entered_abnormally()
            || exit.targets().any(|(_, target)| target == successor)
            || exit.unconditional.is_none() && block.next() == Some(successor)
    };
    let Some(stray) = block.successors().find(|&successor| !is_expected(successor)) else { return Ok(()) };
    let span = listed().find(|&(successor, _)| successor == stray).map(|(_, span)| span);
    let place = span.unwrap_or(block.syntax().label);
    let diagnostic = finding!(
        CONTROL_FLOW,
        place,
        "`{}` neither branches nor falls through to `{}`",
        name(),
        stray.name()
    );
    Err(match span {
        Some(span) => diagnostic.possible_fix("Remove the successor", remove_successor(block, span)),
        None => diagnostic,
    })
}

/// The branches that end a block, where the back end is sure to understand them.
#[derive(Default)]
struct Exit<'f> {
    /// Each is the operand that names the target.
    conditional: Option<Operand<'f>>,
    unconditional: Option<Operand<'f>>,
}

impl<'f> Exit<'f> {
    fn of(
        block: Block<'f>,
        terminators: impl Iterator<Item = Instruction<'f>>,
        rules: &dyn TargetRules,
    ) -> Option<Self> {
        let mut exit = rules.analyzes_branches(block).then(Exit::default)?;
        for terminator in terminators {
            let target = terminator.target();
            let is_first = exit.conditional.is_none();
            match rules
                .terminator(terminator)
                .filter(|_| exit.unconditional.is_none() && terminator.bundle().count() == 1)?
            {
                Terminator::Transparent if is_first => {}
                Terminator::Branch if terminator.is(InstrFlags::BARRIER) => {
                    exit.unconditional = Some(target?)
                }
                Terminator::Branch if is_first => exit.conditional = Some(target?),
                _ => return None,
            }
        }
        Some(exit)
    }

    fn targets(&self) -> impl Iterator<Item = (Operand<'f>, Block<'f>)> {
        let operands = self.conditional.into_iter().chain(self.unconditional);
        operands.filter_map(|operand| Some((operand, operand.function.block(operand.block()?))))
    }
}

fn add_successor(diagnostic: Diagnostic, block: Block, successor: Block) -> Diagnostic {
    let Some(list) = block.syntax().successor_list else { return diagnostic };
    let separator = if block.syntax().successors.is_empty() { " " } else { ", " };
    let edit = TextEdit::insert(list.end, format!("{separator}%{}", successor.name()));
    diagnostic.fix(format!("Add `%{}` to `successors:`", successor.name()), edit)
}

fn remove_successor(block: Block, span: Span) -> TextEdit {
    let items: Vec<_> = block.syntax().successors.iter().map(|it| (it.span, it.span != span)).collect();
    prune_list(span.start, &items).swap_remove(0)
}

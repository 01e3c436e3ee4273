//! A block: its place in the control-flow graph, and what is live into it.

use mir_machine::{Block, Cfg, Symbol};
use mir_syntax::Span;
use mir_target::LaneMask;

use super::list;
use crate::{Located, Markdown, probabilities};

pub(super) fn describe(at: &Located, offset: u32, out: &mut Markdown) -> Option<Span> {
    let function = &at.function;
    let occurrence = function.occurrence_at(offset)?;
    let Symbol::Block(id) = occurrence.symbol else { return None };
    let block = function.block(id);
    let count = block.instructions().len();
    out.code(&function.text[block.syntax().label]).text(" · ").line_link(at.line(block.span().start));
    out.text(format!(" · {count} instruction{}", if count == 1 { "" } else { "s" }));
    let dominators = (!function.cfg.incomplete).then(|| function.dominators());
    match dominators {
        _ if id == Cfg::ENTRY => out.text(" · entry"),
        Some(it) if !it.is_reachable(id) => out.text(" · unreachable"),
        Some(it)
            if block.predecessors().any(|from| it.is_reachable(from.id) && it.dominates(id, from.id)) =>
        {
            out.text(" · loop header")
        }
        _ => out,
    };
    list(out, "Predecessors", block.predecessors().map(|from| format!("%{}", from.name())));
    list(out, "Successors", successors(block));
    let dominator = dominators.and_then(|dominators| dominators.immediate(id));
    list(
        out,
        "Immediate dominator",
        dominator.into_iter().map(|id| format!("%{}", function.block(id).name())),
    );
    let live_ins = block.live_ins().map(|(register, lanes)| {
        let lanes = if lanes == LaneMask::ALL { String::new() } else { format!(":{:#x}", lanes.0) };
        format!("${}{lanes}", function.subtarget.register_name(register))
    });
    list(out, "Live-ins", live_ins);
    Some(occurrence.span)
}

fn successors(block: Block<'_>) -> impl Iterator<Item = String> {
    probabilities::successors(block).into_iter().map(move |(id, probability)| {
        let probability = probability.map(|it| format!(" ({it})")).unwrap_or_default();
        format!("%{}{probability}", block.function.block(id).name())
    })
}

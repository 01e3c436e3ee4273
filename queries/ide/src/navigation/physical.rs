//! A physical register holds many values in turn, under several names. These follow one value.

use mir_machine::{Function, Grouped, MergeId, Occurrence, Operand, OperandId, Source, Symbol};
use mir_syntax::Span;
use mir_target::PhysReg;
use rustc_hash::FxHashSet;

/// The writes, calls and live-ins from which `operand` can get its value.
pub(super) fn definitions(operand: Operand) -> Vec<Span> {
    let function = operand.function;
    let mut spans = Vec::new();
    for source in function.reaching().origins(operand.id) {
        match (source, operand.physical_register()) {
            (Source::Definition(id), _) => spans.push(function.operand(id).name_span()),
            (Source::Clobber(call), _) => spans.push(function.instruction(call).syntax().opcode),
            (Source::Entry, Some(register)) => {
                spans.extend(entry_live_ins(function, register).map(|it| it.span))
            }
            _ => {}
        }
    }
    spans
}

/// The writes that reach `operand` and all the reads that those reach. Without an operand, as in a
/// list of live-ins, every mention of an alias.
pub(super) fn occurrences(
    function: &Function,
    register: PhysReg,
    operand: Option<OperandId>,
) -> Vec<Occurrence> {
    let is_alias = |occurrence: &Occurrence| is_alias(function, occurrence, register);
    let Some(operand) = operand.map(|id| function.operand(id)) else {
        return function.occurrences().filter(is_alias).collect();
    };
    let reaching = function.reaching();
    let origins =
        if operand.is_def() { vec![Source::Definition(operand.id)] } else { reaching.origins(operand.id) };
    let live_ins = entry_live_ins(function, register).filter(|_| origins.contains(&Source::Entry));
    let sources = with_merges(function, &origins);
    let parts: FxHashSet<_> = reaching.of(operand.id).map(|reach| reach.part).collect();
    let shares_value = |other: &Operand| match other.is_def() {
        true => sources.contains(&Source::Definition(other.id)),
        false => {
            reaching.of(other.id).any(|reach| sources.contains(&reach.source) && parts.contains(&reach.part))
        }
    };
    let physical = function.operands().filter(|other| other.physical_register().is_some());
    physical
        .filter(|other| *other == operand || shares_value(other))
        .filter_map(Operand::occurrence)
        .chain(live_ins)
        .collect()
}

/// `origins`, and each merge that one of them flows into.
fn with_merges(function: &Function, origins: &[Source]) -> FxHashSet<Source> {
    let reaching = function.reaching();
    let mut sources: FxHashSet<_> = origins.iter().copied().collect();
    let merges = (0..reaching.merge_count()).map(MergeId::new);
    let edges = merges.flat_map(|merge| reaching.inputs(merge).iter().map(move |&(_, input)| (input, merge)));
    let mut pending: Vec<_> =
        edges.clone().filter(|(input, _)| sources.contains(input)).map(|(_, it)| it).collect();
    let between = edges.filter_map(
        |(input, merge)| if let Source::Merge(from) = input { Some((from, merge)) } else { None },
    );
    let fed: Grouped<MergeId, MergeId> = Grouped::new(reaching.merge_count(), between);
    while let Some(merge) = pending.pop() {
        if sources.insert(Source::Merge(merge)) {
            pending.extend(&fed[merge]);
        }
    }
    sources
}

fn entry_live_ins(function: &Function, register: PhysReg) -> impl Iterator<Item = Occurrence> {
    let live_ins = function.body.blocks.first().into_iter().flat_map(|entry| &entry.live_ins);
    let occurrences = live_ins.filter_map(|live_in| function.reference_occurrence(live_in.register));
    occurrences.filter(move |occurrence| is_alias(function, occurrence, register))
}

fn is_alias(function: &Function, occurrence: &Occurrence, register: PhysReg) -> bool {
    matches!(occurrence.symbol, Symbol::Physical(other) if function.subtarget.overlap(register, other))
}

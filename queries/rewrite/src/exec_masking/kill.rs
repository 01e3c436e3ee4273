//! The code that a shader's kill is lowered to.

use mir_machine::Operand;

use super::State;

/// Whether `definition` takes lanes out of the copy for a shader's kill, which takes them out of the mask itself
/// right after. It does no harm to do that two instructions earlier.
pub(super) fn is_kill(state: &State, definition: Operand, read: Operand) -> bool {
    let (wave, removal) = (state.wave, definition.instruction());
    let mut rest = std::iter::successors(removal.next(), |it| it.next()).filter(|it| !it.is_debug());
    let (Some(lanes), Some(terminate), Some(update)) = (removal.operand(2), rest.next(), rest.next()) else {
        return false;
    };
    let is_exec = |operand: Option<Operand>| operand.is_some_and(|operand| wave.is_exec(operand));
    let is_same = |first: Operand, second: Operand| {
        let reaching = state.function.reaching();
        first.register().is_some()
            && first.register() == second.register()
            && reaching.of(first.id).eq(reaching.of(second.id))
    };
    let is_complement = |kept: Operand| {
        lanes.reaching_definition().map(Operand::instruction).is_some_and(|made| {
            let sides =
                [(1, 2), (2, 1)].into_iter().take(if made.name().starts_with("S_XOR_B") { 2 } else { 1 });
            (made.name().starts_with("S_XOR_B") || made.name() == wave.and_not)
                && sides.filter_map(|(left, right)| made.operand(left).zip(made.operand(right))).any(
                    |(left, right)| {
                        update.operand(1).is_some_and(|exec| is_same(left, exec)) && is_same(right, kept)
                    },
                )
        })
    };
    let removes_them = match (update.name().trim_end_matches("_term"), update.operand(2)) {
        ("S_MOV_B32" | "S_MOV_B64", _) => !is_exec(update.operand(1)),
        (name, Some(mask)) if is_exec(update.operand(1)) => {
            name == wave.and_not && is_same(mask, lanes) || name == wave.and && is_complement(mask)
        }
        _ => false,
    };
    removal.name() == wave.and_not
        && removal.operand(1) == Some(read)
        && terminate.name() == "SI_EARLY_TERMINATE_SCC0"
        && is_exec(update.operand(0))
        && removes_them
}

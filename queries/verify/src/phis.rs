//! PHIs against their place in the block and against its predecessors.

use mir_machine::{Function, Instruction, Properties};
use mir_syntax::TextEdit;
use mir_syntax::body::RegisterFlags;

use crate::operands::leading;
use crate::verdict::{Findings, Verdict};

const FORBIDDEN_FLAGS: RegisterFlags =
    RegisterFlags::IMPLICIT.union(RegisterFlags::INTERNAL).union(RegisterFlags::EARLY_CLOBBER);

pub(crate) fn check(function: &Function, findings: &mut Findings) {
    let mut liveness_is_excused = function.has(Properties::TRACKS_LIVENESS);
    for phi in function.instructions().filter(|instruction| instruction.is_phi()) {
        if !findings.is_sound(phi) {
            continue;
        }
        let trusts_cfg = findings.trusts_cfg();
        if let Err(diagnostic) =
            check_form(phi).and_then(|()| if trusts_cfg { check_edges(phi) } else { Ok(()) })
        {
            findings.reject(phi, diagnostic);
        } else if !liveness_is_excused && trusts_cfg && has_live_input(phi) {
            liveness_is_excused = true;
            let diagnostic = finding!(
                NOT_LIVE,
                phi,
                "llc takes no input of a PHI for live without `tracksRegLiveness: true`"
            );
            findings.diagnostics.push(match turn_on_liveness(function) {
                Some(edit) => diagnostic.fix("Set `tracksRegLiveness: true`", edit),
                None => diagnostic,
            });
        }
    }
}

fn check_form(phi: Instruction) -> Verdict {
    if let Some(before) = phi.previous().filter(|before| !before.is_phi() && !before.is_broken()) {
        return Err(finding!(
            INVALID_PHI,
            phi,
            "a PHI cannot follow `{}`; PHIs come first in their block",
            before.name()
        ));
    }
    let [result] = leading(phi);
    ensure!(
        result.virtual_register().is_some(),
        INVALID_PHI,
        result,
        "the result of a PHI must be a virtual register"
    );
    let mut operands = phi.operands().skip(1);
    while let Some(value) = operands.next() {
        ensure!(
            value.is_register(),
            INVALID_PHI,
            value,
            "a PHI needs a register here, followed by its block"
        );
        ensure!(
            !value.flags().intersects(FORBIDDEN_FLAGS),
            INVALID_FLAG,
            value,
            "an input of a PHI cannot have this flag"
        );
        let from = operands.next();
        let is_block = from.is_some_and(|from| from.block().is_some());
        ensure!(
            is_block,
            INVALID_PHI,
            from.unwrap_or(value),
            "`{}` needs the block that it comes from",
            value.name()
        );
    }
    Ok(())
}

fn check_edges(phi: Instruction) -> Verdict {
    let (function, block) = (phi.function, phi.block());
    let mut sources = Vec::new();
    for operand in phi.operands() {
        let Some(from) = operand.block() else { continue };
        let is_edge = function.cfg.has_edge(from, block.id);
        ensure!(
            is_edge,
            INVALID_PHI,
            operand,
            "`{}` is not a predecessor of `{}`",
            operand.text(),
            block.name()
        );
        sources.push(from);
    }
    sources.sort_unstable();
    let missing = block.predecessors().find(|from| sources.binary_search(&from.id).is_err());
    match missing.filter(|_| function.dominators().is_reachable(block.id)) {
        Some(from) => {
            Err(finding!(INVALID_PHI, phi, "the PHI has no input from the predecessor `{}`", from.name())
                .related(from.syntax().label, "this predecessor"))
        }
        None => Ok(()),
    }
}

fn has_live_input(phi: Instruction) -> bool {
    phi.phi_inputs().any(|(value, from)| !value.is_undef() && phi.function.dominators().is_reachable(from))
}

fn turn_on_liveness(function: &Function) -> Option<TextEdit> {
    let root = function.root();
    match root.get("tracksRegLiveness") {
        Some(field) => Some(TextEdit::replace(field.span(), "true")),
        None => Some(TextEdit::line_before(
            &function.text,
            root.get("body")?.key_span().start,
            "tracksRegLiveness: true",
        )),
    }
}

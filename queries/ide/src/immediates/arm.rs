//! ARM: the condition of a predicated instruction.

use mir_target::OperandInfo;

use super::{Place, word};

pub(super) const CONDITIONS: &str = "eq ne hs lo mi pl vs vc hi ls ge lt gt le al nv";
/// The condition of an instruction that always runs, as most do.
pub(crate) const ALWAYS: i64 = 14;

pub(super) fn meaning(place: Place, value: i64) -> Option<String> {
    let position = match place.desc.name() {
        "t2IT" => 0,
        _ => place.desc.operands().position(OperandInfo::is_predicate)?,
    };
    word(CONDITIONS, value).filter(|_| place.position == position && value < ALWAYS)
}

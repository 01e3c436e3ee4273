//! X86: condition codes.

use super::{Place, word};

pub(super) fn meaning(place: Place, value: i64) -> Option<String> {
    let is_pseudo_move = place.desc.name().starts_with("CMOV_") && place.is_last();
    (is_pseudo_move || place.is_typed_like("JCC_1", 1))
        .then(|| word("o no b ae e ne be a s ns p np l ge le g", value))?
}

//! The probabilities of a block's edges.

use mir_machine::{Block, BlockId};
use rustc_hash::FxHashMap;

/// Each distinct successor, with a percentage if there is a choice and weights are written. llc scales them so that
/// they add up to one, and counts those that are left out as 0.
pub(crate) fn successors(block: Block) -> Vec<(BlockId, Option<String>)> {
    let written = &block.syntax().successors;
    let weight = |position: usize| written.get(position).and_then(|it| it.probability).map_or(0.0, f64::from);
    let mut targets = Vec::<(BlockId, f64)>::new();
    let mut positions = FxHashMap::default();
    for (index, successor) in block.successors().enumerate() {
        let position = *positions.entry(successor.id).or_insert_with(|| {
            targets.push((successor.id, 0.0));
            targets.len() - 1
        });
        targets[position].1 += weight(index);
    }
    let total: f64 = (0..written.len()).map(weight).sum();
    let is_known = total > 0.0 && targets.len() > 1 && written.len() == block.successors().len();
    targets
        .into_iter()
        .map(|(target, weight)| (target, is_known.then(|| percentage(weight / total))))
        .collect()
}

fn percentage(share: f64) -> String {
    match (share * 1000.0).round() / 10.0 {
        0.0 if share > 0.0 => "<0.1%".into(),
        100.0 if share < 1.0 => ">99.9%".into(),
        rounded => format!("{rounded}%"),
    }
}

//! Which instruction of a section is which of the section before.
//!
//! A dump gives instructions no identity, so they are paired by ever weaker likenesses. A weak likeness
//! counts only where it leaves no choice. Passes renumber blocks, so those are paired first.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::EventKind;
use super::code::{Code, Line};

/// Whether the instructions must be in the same block, and what they have in common; none if one cannot.
type Likeness = (bool, for<'a> fn(&'a Code, &'a Line) -> Option<[&'a str; 2]>);

const IN_BLOCK: bool = true;
const ANYWHERE: bool = false;

/// Strongest first.
const LIKENESSES: [Likeness; 9] = [
    (IN_BLOCK, |code, line| Some([code.slot(line), code.text(line.span)])),
    (IN_BLOCK, |code, line| Some([code.text(line.span), ""])),
    (ANYWHERE, |code, line| Some([code.text(line.span), ""])),
    (ANYWHERE, |code, line| Some([virtual_def(code, line)?, code.text(line.opcode)])),
    (ANYWHERE, |code, line| Some([virtual_def(code, line)?, ""])),
    (ANYWHERE, |code, line| Some([Some(code.slot(line)).filter(|it| it.len() > 1)?, code.text(line.opcode)])),
    (IN_BLOCK, |code, line| Some([code.first_def(line)?, code.text(line.opcode)])),
    (IN_BLOCK, |code, line| Some([code.text(line.opcode), ""])),
    (IN_BLOCK, |code, line| Some([code.first_def(line)?, ""])),
];

pub(super) struct Pairing<'a> {
    old: &'a Code,
    new: &'a Code,
    /// The new number of each old block.
    blocks: FxHashMap<u32, u32>,
    /// The new position of each old instruction.
    pub partners: Vec<Option<usize>>,
}

impl<'a> Pairing<'a> {
    pub fn new(old: &'a Code, new: &'a Code) -> Pairing<'a> {
        let partners = vec![None; old.instructions.len()];
        let mut pairing = Pairing { old, new, blocks: pair_blocks(old, new), partners };
        let mut is_taken = vec![false; new.instructions.len()];
        for (needs_block, likeness) in LIKENESSES {
            let key = |code, line, block: Option<u32>| {
                Some((if needs_block { Some(block?) } else { None }, likeness(code, line)?))
            };
            let olds = old.instructions.iter().enumerate().filter(|(at, _)| pairing.partners[*at].is_none());
            let news = new.instructions.iter().enumerate().filter(|(at, _)| !is_taken[*at]);
            let groups = group(
                olds.filter_map(|(at, line)| Some((key(old, line, pairing.block_of(line))?, at))),
                news.filter_map(|(at, line)| Some((key(new, line, line.block)?, at))),
            );
            for [olds, news] in groups {
                let reads_as_first = |code: &Code, at: &usize| {
                    code.text(code.instructions[*at].span) == old.text(old.instructions[olds[0]].span)
                };
                let are_copies = || {
                    olds.iter().all(|at| reads_as_first(old, at))
                        && news.iter().all(|at| reads_as_first(new, at))
                };
                if olds.len() == news.len() || are_copies() {
                    for (&position, &partner) in olds.iter().zip(&news) {
                        (pairing.partners[position], is_taken[partner]) = (Some(partner), true);
                    }
                }
            }
        }
        pairing
    }

    /// What became of the old instruction at `position`, if it is still there and not as it was.
    pub fn change(&self, position: usize) -> Option<EventKind> {
        let (line, partner) =
            (&self.old.instructions[position], &self.new.instructions[self.partners[position]?]);
        if self.old.text(line.span) != self.new.text(partner.span) {
            return Some(EventKind::Changed);
        }
        (self.block_of(line)? != partner.block?).then_some(EventKind::Moved)
    }

    fn block_of(&self, old: &Line) -> Option<u32> {
        self.blocks.get(&old.block?).copied()
    }
}

/// A block goes with its IR name, else with most of its instructions, where no other reads the same.
fn pair_blocks(old: &Code, new: &Code) -> FxHashMap<u32, u32> {
    let mut votes: FxHashMap<(u32, u32), usize> = FxHashMap::default();
    for (groups, weight) in
        [(group(texts(old), texts(new)), 1), (group(names(old), names(new)), usize::MAX / 2)]
    {
        for [olds, news] in groups {
            if let (&[from], &[to]) = (&olds[..], &news[..]) {
                *votes.entry((from, to)).or_default() += weight;
            }
        }
    }
    let mut votes = Vec::from_iter(votes);
    votes.sort_unstable_by_key(|&((from, to), count)| (count, from == to, from, to));
    let mut blocks: FxHashMap<_, _> = votes.into_iter().map(|(pair, _)| pair).collect();
    let claimed: FxHashSet<_> = blocks.values().copied().collect();
    for &number in old.labels.keys().filter(|it| new.labels.contains_key(it) && !claimed.contains(it)) {
        blocks.entry(number).or_insert(number);
    }
    blocks
}

fn texts(code: &Code) -> impl Iterator<Item = (&str, u32)> {
    code.instructions.iter().filter_map(|line| Some((code.text(line.span), line.block?)))
}

fn names(code: &Code) -> impl Iterator<Item = (&str, u32)> {
    code.labels.iter().filter_map(|(&number, &label)| Some((code.text(label).splitn(3, '.').nth(2)?, number)))
}

/// The old and the new values of each key that both sides have.
fn group<Key: Eq + Hash, Value>(
    olds: impl Iterator<Item = (Key, Value)>,
    news: impl Iterator<Item = (Key, Value)>,
) -> Vec<[Vec<Value>; 2]> {
    let mut groups: FxHashMap<Key, [Vec<Value>; 2]> = FxHashMap::default();
    olds.for_each(|(key, value)| groups.entry(key).or_default()[0].push(value));
    for (key, value) in news {
        groups.entry(key).and_modify(|[_, news]| news.push(value));
    }
    groups.into_values().filter(|[_, news]| !news.is_empty()).collect()
}

fn virtual_def<'a>(code: &'a Code, line: &Line) -> Option<&'a str> {
    code.first_def(line).filter(|def| def.starts_with('%'))
}

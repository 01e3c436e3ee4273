//! The pass's lattice: top, up to four values, the properties that more values share, and bottom.

use std::fmt;

use bitflags::bitflags;
use smallvec::SmallVec;

const MOST_VALUES: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Cell {
    /// Each is sign-extended from its width. Top has none.
    Values(SmallVec<i64, MOST_VALUES>),
    Properties(Traits),
    Bottom,
}

bitflags! {
    /// LLVM's properties, and two of ours that tell whether it treats a predicate rightly.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(super) struct Traits: u8 {
        const ZERO = 1;
        const NON_ZERO = 1 << 1;
        const NON_NEGATIVE = 1 << 2;
        const NON_POSITIVE = 1 << 3;
        const FINITE = 1 << 4;
        const ODD = 1 << 5;
        const LOW_BYTE_SET = 1 << 6;
    }
}

impl Traits {
    pub const SIGNS: Traits = Traits::NON_NEGATIVE.union(Traits::NON_POSITIVE);

    fn of(value: i64) -> Traits {
        let mut traits = Traits::FINITE | if value == 0 { Traits::ZERO } else { Traits::NON_ZERO };
        traits.set(Traits::NON_NEGATIVE, value >= 0);
        traits.set(Traits::NON_POSITIVE, value <= 0);
        traits.set(Traits::ODD, value & 1 == 1);
        traits.set(Traits::LOW_BYTE_SET, value & 0xff == 0xff);
        traits
    }
}

impl Cell {
    pub const TOP: Cell = Cell::Values(SmallVec::new());

    pub fn of(value: i64) -> Cell {
        Cell::Values(SmallVec::from([value]))
    }

    pub fn of_predicate(holds: bool) -> Cell {
        Cell::Properties(if holds {
            Traits::NON_ZERO | Traits::ODD | Traits::LOW_BYTE_SET
        } else {
            Traits::ZERO
        })
    }

    pub fn values(&self) -> Option<&[i64]> {
        if let Cell::Values(values) = self { Some(values) } else { None }
    }

    pub fn single(&self) -> Option<i64> {
        if let Some(&[value]) = self.values() { Some(value) } else { None }
    }

    /// Nothing is true of top.
    pub fn traits(&self) -> Traits {
        match self {
            Cell::Values(values) => values
                .iter()
                .map(|&value| Traits::of(value))
                .reduce(Traits::intersection)
                .unwrap_or(Traits::empty()),
            Cell::Properties(traits) => *traits,
            Cell::Bottom => Traits::empty(),
        }
    }

    /// How LLVM reads it as a predicate.
    pub fn truth(&self) -> Option<bool> {
        let traits = self.traits();
        traits.intersects(Traits::ZERO | Traits::NON_ZERO).then_some(traits.contains(Traits::NON_ZERO))
    }

    pub fn meet(&self, other: &Cell) -> Cell {
        match (self, other) {
            (Cell::Bottom, _) | (_, Cell::Bottom) => return Cell::Bottom,
            (top, cell) | (cell, top) if *top == Cell::TOP => return cell.clone(),
            (Cell::Values(ours), Cell::Values(theirs)) => {
                let new = theirs.iter().filter(|value| !ours.contains(value));
                if ours.len() + new.clone().count() <= MOST_VALUES {
                    return Cell::Values(ours.iter().chain(new).copied().collect());
                }
            }
            _ => {}
        }
        Cell::Properties(self.traits() & other.traits())
    }
}

impl FromIterator<Cell> for Cell {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Cell {
        cells.into_iter().fold(Cell::TOP, |all, cell| all.meet(&cell))
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const WORDS: [(Traits, &str); 4] = [
            (Traits::ZERO, "zero"),
            (Traits::NON_ZERO, "non-zero"),
            (Traits::NON_NEGATIVE, "≥ 0"),
            (Traits::NON_POSITIVE, "≤ 0"),
        ];
        let words: Vec<_> =
            WORDS.iter().filter(|(it, _)| self.traits().contains(*it)).map(|(_, word)| *word).collect();
        match self.values() {
            Some([]) => f.write_str("top"),
            Some([value]) => write!(f, "{value}"),
            Some(values) => {
                write!(f, "one of {{{}}}", values.iter().map(i64::to_string).collect::<Vec<_>>().join(", "))
            }
            None if words.is_empty() => f.write_str("bottom"),
            None => f.write_str(&words.join(", ")),
        }
    }
}

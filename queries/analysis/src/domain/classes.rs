//! Floating-point classes, and the bit patterns that they stand for.

use bitflags::bitflags;

use super::fact::Union;
use super::{Fact, Format, Piece, Word};

bitflags! {
    /// The bits are those of LLVM's `FPClassTest`, which `G_IS_FPCLASS` takes.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct FpClasses: u16 {
        const SNAN = 1;
        const QNAN = 1 << 1;
        const NINF = 1 << 2;
        const NNORM = 1 << 3;
        const NSUB = 1 << 4;
        const NZERO = 1 << 5;
        const PZERO = 1 << 6;
        const PSUB = 1 << 7;
        const PNORM = 1 << 8;
        const PINF = 1 << 9;
    }
}

impl FpClasses {
    pub const NAN: Self = Self::SNAN.union(Self::QNAN);
    pub const INFINITE: Self = Self::NINF.union(Self::PINF);
    pub const ZERO: Self = Self::NZERO.union(Self::PZERO);
    pub const SUBNORMAL: Self = Self::NSUB.union(Self::PSUB);

    /// LLVM's name for each class in the set.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        const NAMES: [&str; 10] =
            ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
        self.iter().map(|class| NAMES[class.bits().trailing_zeros() as usize])
    }
}

impl Format {
    /// Each class with the first and the last of its bit patterns, in ascending order. NaNs come twice.
    fn patterns(self) -> impl Iterator<Item = (FpClasses, u64, u64)> {
        let (normal, infinity, sign) = (1 << self.fraction, self.infinity(), self.sign());
        let quiet = infinity | normal >> 1;
        let magnitudes = [
            ([FpClasses::PZERO, FpClasses::NZERO], 0, 0),
            ([FpClasses::PSUB, FpClasses::NSUB], 1, normal - 1),
            ([FpClasses::PNORM, FpClasses::NNORM], normal, infinity - 1),
            ([FpClasses::PINF, FpClasses::NINF], infinity, infinity),
            ([FpClasses::SNAN; 2], infinity + 1, quiet - 1),
            ([FpClasses::QNAN; 2], quiet, sign - 1),
        ];
        [(0, 0), (1, sign)].into_iter().flat_map(move |(side, sign)| {
            magnitudes.map(|(classes, first, last)| (classes[side], first | sign, last | sign))
        })
    }
}

impl<W: Word> Fact<W> {
    /// What the value may be as a `half`, `float` or `double`. Other widths may be anything.
    pub fn classes(&self) -> FpClasses {
        match Format::of_width(self.width) {
            Some(_) => self.by_class().map(|(class, _)| class).collect(),
            None => FpClasses::all(),
        }
    }

    /// The values that are of these classes.
    pub fn of_classes(&self, classes: FpClasses) -> Self {
        if Format::of_width(self.width).is_none() {
            return *self;
        }
        Self::from_classes(self.by_class().filter(|(class, _)| classes.contains(*class)), self.width)
    }

    /// Tight pieces that make up the fact, each within one class.
    pub(super) fn by_class(&self) -> impl Iterator<Item = (FpClasses, Piece<W>)> {
        let patterns = Format::of_width(self.width).into_iter().flat_map(Format::patterns);
        patterns.filter(|(class, ..)| !self.excluded.contains(*class)).flat_map(|(class, first, last)| {
            self.pieces().filter_map(move |piece| Some((class, piece.within(W::of(first), W::of(last))?)))
        })
    }

    /// The union of pieces that do not wrap. Classes that fall between them stay excluded.
    pub(super) fn from_patterns(pieces: impl Iterator<Item = Piece<W>>, format: Format) -> Self {
        let parts = pieces.flat_map(|piece| {
            format.patterns().filter_map(move |(class, first, last)| {
                Some((class, piece.within(W::of(first), W::of(last))?))
            })
        });
        Self::from_classes(parts, format.width)
    }

    fn from_classes(parts: impl Iterator<Item = (FpClasses, Piece<W>)>, width: u32) -> Self {
        let (mut union, mut classes) = (Union::new(width), FpClasses::empty());
        for (class, piece) in parts {
            union.add_tight(piece);
            classes |= class;
        }
        let mut fact = union.finish();
        fact.excluded = !classes;
        fact
    }
}

//! Floating-point operations on facts.
//!
//! Within one class and one sign each operation is monotonic, so its results lie between those at the ends of
//! its operands. These are computed as `f64`, which has more than twice the precision of `float`, so rounding
//! once more is exact. NaN results are quiet, with any sign and payload.

use super::{Binary, Fact, Format, FpClasses, Outcomes, Piece, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Negate,
    Abs,
    CopySign,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    /// `a * b + c`, rounded once or twice.
    MulAdd,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    Round,
    RoundEven,
    Canonicalize,
    /// To another format.
    Convert,
    FromSigned,
    FromUnsigned,
    /// Towards zero, saturating, with zero for a NaN.
    ToSigned,
    ToUnsigned,
    /// A NaN operand gives a NaN.
    Minimum,
    Maximum,
    /// A quiet NaN operand gives the other operand, a signalling one may, and zeros are not ordered.
    MinNum,
    MaxNum,
    /// Any NaN operand gives the other operand.
    MinimumNum,
    MaximumNum,
    // The functions of a maths library, whose accuracy is not known.
    Exp,
    Log,
    SinCos,
    Pow,
    /// A float times a power of two.
    Scale,
    /// Any other computed result.
    Other,
}

/// What becomes of a subnormal operand or result. Flushing is allowed, never promised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Denormals {
    #[default]
    Kept,
    PreserveSign,
    PositiveZero,
    Dynamic,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct FloatMode {
    pub denormals: Denormals,
    /// Fast-math flags or a dynamic rounding mode allow results other than the nearest.
    pub inexact: bool,
    pub no_signed_zeros: bool,
}

/// The numbers of one class from the first to the second, in order of magnitude.
type Ends = [f64; 2];

struct Operand {
    numbers: Vec<Ends>,
    nans: FpClasses,
}

/// The results so far, as intervals of bit patterns.
struct Results {
    format: Format,
    patterns: Vec<(u64, u64)>,
    nan: bool,
}

impl Fact<u64> {
    /// The result of `operation`, which is `width` bits wide. Formats other than IEEE's give "unknown".
    /// If `twice`, the first two operands are one value, and so of one class.
    pub fn float(operation: FloatOp, mode: FloatMode, operands: &[Self], twice: bool, width: u32) -> Self {
        if operands.iter().any(Fact::is_never) {
            return Self::never(width);
        }
        if twice
            && let [a, _, rest @ ..] = operands
            && Format::of_width(a.width).is_some()
        {
            let cases = a.classes().iter().map(|class| {
                let mut case = a.of_classes(class);
                // Whatever a number is, its quotient by itself and its difference from itself are the same.
                if matches!(operation, FloatOp::Div | FloatOp::Sub)
                    && mode.denormals == Denormals::Kept
                    && !mode.inexact
                {
                    case = a
                        .by_class()
                        .find(|it| it.0 == class)
                        .map_or(case, |it| Self::constant(it.1.min, a.width));
                }
                Self::float(operation, mode, &[&[case; 2], rest].concat(), false, width)
            });
            return cases.fold(Self::never(width), |all, case| all.join(&case));
        }
        let result = match (operation, operands) {
            (FloatOp::ToSigned | FloatOp::ToUnsigned, [a]) => {
                a.to_integer(operation == FloatOp::ToSigned, width)
            }
            (FloatOp::Negate | FloatOp::Abs | FloatOp::CopySign, [a, rest @ ..]) => {
                a.with_sign(operation, rest.first())
            }
            _ => Format::of_width(width).and_then(|format| compute(operation, mode, operands, format)),
        };
        let result = result.unwrap_or(Self::unknown(width));
        match Format::of_width(width) {
            Some(format) if mode.no_signed_zeros && result.classes().intersects(FpClasses::ZERO) => {
                result.join(&Self::from_patterns([0, format.sign()].into_iter().map(Piece::constant), format))
            }
            _ => result,
        }
    }

    /// How a float of this fact can be ordered against one of the other.
    pub fn float_outcomes(&self, denormals: Denormals, other: &Self) -> Outcomes {
        let (Some(a), Some(b)) = (Operand::new(self, denormals), Operand::new(other, denormals)) else {
            return Outcomes::all();
        };
        let pairs = a.numbers.iter().flat_map(|&a| b.numbers.iter().map(move |&b| order(a, b)));
        let unordered = if (a.nans | b.nans).is_empty() { Outcomes::empty() } else { Outcomes::UNORDERED };
        pairs.collect::<Outcomes>() | unordered
    }

    /// The floats that can be ordered in one of these ways against one of `other`.
    pub fn float_such_that(&self, outcomes: Outcomes, denormals: Denormals, other: &Self) -> Self {
        let Some(format) = Format::of_width(self.width) else { return *self };
        let can = |first, last| {
            let part = Self::from_patterns([Piece::interval(first, last, self.width)].into_iter(), format);
            part.float_outcomes(denormals, other).intersects(outcomes)
        };
        let kept = self.by_class().filter(|(_, piece)| can(piece.min, piece.max)).filter_map(|(_, piece)| {
            // Bisect for the first pattern that can, then for the last.
            let (mut low, mut high) = (piece.min, piece.max);
            while low < high && !can(low, low) {
                let middle = low.midpoint(high);
                if can(low, middle) { high = middle } else { low = middle + 1 }
            }
            let first = low;
            high = piece.max;
            while low < high && !can(high, high) {
                let middle = low.midpoint(high) + 1;
                if can(middle, high) { low = middle } else { high = middle - 1 }
            }
            piece.within(first, high)
        });
        Self::from_patterns(kept, format)
    }

    /// The operands for which a negation or an absolute value gives this.
    pub fn before_sign_change(&self, operation: FloatOp) -> Option<Self> {
        let negated = self.with_sign(FloatOp::Negate, None)?;
        match operation {
            FloatOp::Negate => Some(negated),
            FloatOp::Abs => Some(self.join(&negated)),
            _ => None,
        }
    }

    /// These operations change the sign bit alone, even of a NaN.
    fn with_sign(&self, operation: FloatOp, source: Option<&Self>) -> Option<Self> {
        let sign = u64::sign_bit(self.width);
        let copied = source.map(|source| source.extracted(source.width - 1, 1));
        let signs = |own: u64| match operation {
            FloatOp::Negate => [own != 0, own == 0],
            _ => [0, 1].map(|sign| copied.map_or(sign == 0, |copied| copied.contains(sign))),
        };
        let Some(format) = Format::of_width(self.width) else {
            let flipped = self.binary(Binary::Xor, &Self::constant(sign, self.width));
            return (operation == FloatOp::Negate).then_some(flipped);
        };
        let pieces = self.by_class().flat_map(|(_, piece)| {
            [0, sign].into_iter().zip(signs(piece.min & sign)).filter(|(_, can)| *can).map(move |(new, _)| {
                let put = |pattern: u64| pattern & !sign | new;
                Piece { ones: put(piece.ones), min: put(piece.min), max: put(piece.max), ..piece }
            })
        });
        Some(Self::from_patterns(pieces, format))
    }

    fn to_integer(self, signed: bool, width: u32) -> Option<Self> {
        let operand = Operand::new(&self, Denormals::Kept)?;
        let limit = 1 << (width - u32::from(signed));
        let convert = |number: f64| (number as i128).clamp(if signed { -limit } else { 0 }, limit - 1);
        let nan = (!operand.nans.is_empty()).then_some([0.0; 2]);
        let intervals = operand.numbers.into_iter().chain(nan).map(|ends| {
            let [a, b] = ends.map(convert);
            Self::interval(a.min(b) as u64, a.max(b) as u64, width)
        });
        intervals.reduce(|all, next| all.join(&next))
    }
}

fn compute(operation: FloatOp, mode: FloatMode, facts: &[Fact<u64>], format: Format) -> Option<Fact<u64>> {
    use FloatOp::*;
    let mut results = Results { format, patterns: Vec::new(), nan: false };
    let operand = |index: usize| Operand::new(facts.get(index)?, mode.denormals);
    match operation {
        FromSigned | FromUnsigned => results.integers(facts.first()?, operation == FromSigned),
        Add | Sub | Mul | Div => results.arithmetic(operation, &operand(0)?, &operand(1)?),
        Minimum | Maximum | MinNum | MaxNum | MinimumNum | MaximumNum => {
            results.extreme(operation, &operand(0)?, &operand(1)?);
        }
        Rem => results.remainder(&operand(0)?, &operand(1)?),
        MulAdd => results.multiply_add(&operand(0)?, &operand(1)?, &operand(2)?),
        Pow | Scale | Other | Negate | Abs | CopySign | ToSigned | ToUnsigned => {
            results.of_first_sign(operation, operand(0));
        }
        _ => results.unary(operation, &operand(0)?),
    }
    let rounds = !matches!(operation, Floor | Ceil | Trunc | Round | Canonicalize | SinCos)
        && !matches!(operation, Minimum | Maximum | MinNum | MaxNum | MinimumNum | MaximumNum);
    if mode.inexact && rounds {
        results.loosen(operation);
    }
    Some(results.finish(mode.denormals))
}

impl Results {
    fn integers(&mut self, integer: &Fact<u64>, signed: bool) {
        let convert = |value: u64| {
            let value =
                if signed { i128::from(value.sign_extended(integer.width, 64) as i64) } else { value.into() };
            if self.format.width == 32 { f64::from(value as f32) } else { value as f64 }
        };
        let zero = integer.contains(0).then_some([0.0; 2]);
        let others = integer.pieces().filter_map(|piece| piece.within(1, u64::MAX));
        let all: Vec<_> = others.map(|piece| [convert(piece.min), convert(piece.max)]).chain(zero).collect();
        all.iter().for_each(|ends| self.between(ends));
    }

    fn unary(&mut self, operation: FloatOp, a: &Operand) {
        self.nan = !a.nans.is_empty();
        for &ends in &a.numbers {
            let [near, _] = ends;
            let rounded = match operation {
                FloatOp::Floor => f64::floor,
                FloatOp::Ceil => f64::ceil,
                FloatOp::Trunc => f64::trunc,
                FloatOp::Round => f64::round,
                FloatOp::RoundEven => f64::round_ties_even,
                _ => {
                    self.between(&match operation {
                        FloatOp::Sqrt => ends.map(f64::sqrt),
                        FloatOp::SinCos if near.is_infinite() => [f64::NAN; 2],
                        FloatOp::SinCos => [-2.0, 2.0],
                        FloatOp::Exp => [0.0, f64::INFINITY],
                        FloatOp::Log if near < 0.0 => [f64::NAN; 2],
                        FloatOp::Log if near == 0.0 => [f64::NEG_INFINITY; 2],
                        FloatOp::Log if near.is_infinite() => ends,
                        FloatOp::Log => [-2048.0, 2048.0],
                        _ => ends,
                    });
                    continue;
                }
            };
            // No whole number lies between zero and one.
            let [near, far] = ends.map(rounded);
            self.between(&[near]);
            self.between(&[if near == 0.0 && far != 0.0 { far.signum() } else { near }, far]);
        }
    }

    fn arithmetic(&mut self, operation: FloatOp, a: &Operand, b: &Operand) {
        self.nan |= !(a.nans | b.nans).is_empty();
        for (&[a0, a1], &b) in a.pairs(b) {
            let [b0, b1] = if operation == FloatOp::Sub { b.map(|end| -end) } else { b };
            let corners = [(a0, b0), (a0, b1), (a1, b0), (a1, b1)].map(|(a, b)| match operation {
                FloatOp::Mul => a * b,
                FloatOp::Div => a / b,
                _ => a + b,
            });
            let cancels = matches!(operation, FloatOp::Add | FloatOp::Sub) && a0 * b0.signum() < 0.0;
            if !cancels || !corners[0].is_finite() {
                self.between(&corners);
                continue;
            }
            // A sum is a multiple of the finer operand's last place, and exact cancellation gives +0.
            let finest = self.format.last_place(a0).min(self.format.last_place(b0));
            let (min, max) = bounds(&corners);
            if min < 0.0 {
                self.between(&[min, max.min(-finest)]);
            }
            if max > 0.0 {
                self.between(&[min.max(finest), max]);
            }
            if min <= 0.0 && 0.0 <= max {
                self.between(&[0.0]);
            }
        }
    }

    fn remainder(&mut self, a: &Operand, b: &Operand) {
        self.nan = !(a.nans | b.nans).is_empty();
        for (&[a0, a1], &[b0, b1]) in a.pairs(b) {
            let exact = a0 == a1 && b0 == b1 || (a0 % b0).is_nan();
            self.between(&if exact {
                [a0 % b0; 2]
            } else {
                [0.0, a1.abs().min(b1.abs())].map(|it| it.copysign(a0))
            });
        }
    }

    /// Covers the fused result and that of a multiplication followed by an addition.
    fn multiply_add(&mut self, a: &Operand, b: &Operand, c: &Operand) {
        let mut product = Results { format: self.format, patterns: Vec::new(), nan: false };
        product.arithmetic(FloatOp::Mul, a, b);
        let product = product.finish(Denormals::Kept);
        let classes = product.classes();
        // Unrounded, a product lies between the neighbours of the rounded one and keeps its sign.
        self.nan = classes.intersects(FpClasses::NAN) || !c.nans.is_empty();
        for (class, piece) in product.by_class().filter(|(class, _)| !FpClasses::NAN.contains(*class)) {
            let near = piece.min - u64::from(!FpClasses::ZERO.contains(class));
            let far = piece.max + u64::from(!FpClasses::INFINITE.contains(class));
            let [near, far] = [near, far].map(|pattern| self.format.decode(pattern));
            for &[c0, c1] in &c.numbers {
                self.between(&[near + c0, near + c1, far + c0, far + c1]);
                if (near + c0) * (far + c1) <= 0.0 && near.is_sign_negative() != c0.is_sign_negative() {
                    self.between(&[-0.0, 0.0]);
                }
            }
        }
    }

    fn extreme(&mut self, operation: FloatOp, a: &Operand, b: &Operand) {
        use FloatOp::*;
        let smaller = matches!(operation, Minimum | MinNum | MinimumNum);
        let pick = |a: f64, b: f64| if a.total_cmp(&b).is_lt() == smaller { a } else { b };
        for (&[a0, a1], &[b0, b1]) in a.pairs(b) {
            self.between(&[pick(a0, b0), pick(a0, b1), pick(a1, b0), pick(a1, b1)]);
            if a0 == 0.0 && b0 == 0.0 && matches!(operation, MinNum | MaxNum) {
                self.between(&[a0, b0]);
            }
        }
        for (one, other) in [(a, b), (b, a)].into_iter().filter(|(one, _)| !one.nans.is_empty()) {
            self.nan |= match operation {
                Minimum | Maximum => true,
                MinNum | MaxNum if one.nans.contains(FpClasses::SNAN) => true,
                _ => !other.nans.is_empty(),
            };
            if !matches!(operation, Minimum | Maximum) {
                other.numbers.iter().for_each(|ends| self.between(ends));
            }
        }
    }

    /// Operations of which at most the sign of the first operand tells anything.
    fn of_first_sign(&mut self, operation: FloatOp, a: Option<Operand>) {
        match (operation, a) {
            (FloatOp::Scale, Some(a)) => {
                self.nan = !a.nans.is_empty();
                for ends @ [near, _] in a.numbers {
                    let fixed = near == 0.0 || near.is_infinite();
                    self.between(&if fixed {
                        ends
                    } else {
                        [0.0, f64::INFINITY].map(|it| it.copysign(near))
                    });
                }
            }
            (FloatOp::Pow, Some(a)) if a.numbers.iter().all(|[near, _]| near.is_sign_positive()) => {
                self.between(&[f64::NAN, 0.0, f64::INFINITY]);
            }
            _ => self.between(&[f64::NAN, f64::NEG_INFINITY, f64::INFINITY]),
        }
    }

    /// Adds every float from the least of these numbers to the greatest. A NaN among them is added by itself.
    fn between(&mut self, numbers: &[f64]) {
        self.nan |= numbers.iter().any(|number| number.is_nan());
        let (min, max) = bounds(numbers);
        if min > max {
            return;
        }
        let (sign, min, max) = (self.format.sign(), self.format.encode(min), self.format.encode(max));
        match (min.has(sign), max.has(sign)) {
            (true, true) => self.patterns.push((max, min)),
            (true, false) => self.patterns.extend([(sign, min), (0, max)]),
            (false, _) => self.patterns.push((min, max)),
        }
    }

    /// Keeps what no way of rounding changes: the sign, and that a result is no NaN.
    fn loosen(&mut self, operation: FloatOp) {
        let (sign, infinity) = (self.format.sign(), self.format.infinity());
        let zero = self.patterns.iter().any(|&(first, _)| first & !sign == 0);
        for (first, last) in &mut self.patterns {
            if operation != FloatOp::Sqrt || *last & !sign != 0 {
                (*first, *last) = (*first & sign, *first & sign | infinity);
            }
        }
        if zero && matches!(operation, FloatOp::Add | FloatOp::Sub | FloatOp::MulAdd) {
            self.patterns.extend([(0, 0), (sign, sign)]);
        }
    }

    fn finish(mut self, denormals: Denormals) -> Fact<u64> {
        let format = self.format;
        let (sign, normal) = (format.sign(), 1 << format.fraction);
        for index in 0..self.patterns.len() {
            let (first, last) = self.patterns[index];
            if first & !sign < normal && last & !sign != 0 {
                let zeros = denormals.flushed(format.decode(last)).map(|zero| format.encode(zero));
                self.patterns.extend(zeros.map(|zero| (zero, zero)));
            }
        }
        if self.nan {
            let quiet = format.infinity() | normal >> 1;
            self.patterns.extend([(quiet, sign - 1), (quiet | sign, u64::mask(format.width))]);
        }
        Fact::from_patterns(
            self.patterns.iter().map(|&(min, max)| Piece::interval(min, max, format.width)),
            format,
        )
    }
}

impl Operand {
    fn new(fact: &Fact<u64>, denormals: Denormals) -> Option<Self> {
        let format = Format::of_width(fact.width)?;
        let mut operand = Self { numbers: Vec::new(), nans: FpClasses::empty() };
        for (class, piece) in fact.by_class() {
            if FpClasses::NAN.contains(class) {
                operand.nans |= class;
                continue;
            }
            let ends = [piece.min, piece.max].map(|pattern| format.decode(pattern));
            operand.numbers.push(ends);
            if FpClasses::SUBNORMAL.contains(class) {
                operand.numbers.extend(denormals.flushed(ends[0]).map(|zero| [zero; 2]));
            }
        }
        Some(operand)
    }

    fn pairs<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Ends, &'a Ends)> {
        self.numbers.iter().flat_map(|a| other.numbers.iter().map(move |b| (a, b)))
    }
}

impl Denormals {
    /// The zeros that a subnormal number of this sign may become.
    fn flushed(self, number: f64) -> impl Iterator<Item = f64> {
        let signed = matches!(self, Self::PreserveSign | Self::Dynamic).then_some(0.0f64.copysign(number));
        signed.into_iter().chain(matches!(self, Self::PositiveZero | Self::Dynamic).then_some(0.0))
    }
}

/// The least and the greatest, leaving out NaNs and with -0 below +0.
fn bounds(numbers: &[f64]) -> (f64, f64) {
    let numbers = numbers.iter().copied().filter(|number| !number.is_nan());
    let min = numbers.clone().min_by(f64::total_cmp).unwrap_or(f64::INFINITY);
    (min, numbers.max_by(f64::total_cmp).unwrap_or(f64::NEG_INFINITY))
}

fn order(a: Ends, b: Ends) -> Outcomes {
    let ((a_min, a_max), (b_min, b_max)) = (bounds(&a), bounds(&b));
    let mut outcomes = Outcomes::empty();
    outcomes.set(Outcomes::LESS, a_min < b_max);
    outcomes.set(Outcomes::GREATER, a_max > b_min);
    outcomes.set(Outcomes::EQUAL, a_min <= b_max && b_min <= a_max);
    outcomes
}

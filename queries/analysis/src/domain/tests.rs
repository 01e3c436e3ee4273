//! Each transfer function against concrete evaluation, over every piece of a small width.

use super::*;

pub const UNARY: [Unary; 5] =
    [Unary::Abs, Unary::CountOnes, Unary::LeadingZeros, Unary::TrailingZeros, Unary::ReverseBits];
pub const BINARY: [Binary; 19] = {
    use Binary::*;
    [
        Add, Sub, Mul, UMulHigh, SMulHigh, UDiv, SDiv, URem, SRem, And, Or, Xor, Shl, LShr, AShr, UMin, UMax,
        SMin, SMax,
    ]
};

/// A repeatable stream of numbers, rich in edge cases.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        self.0
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.next() >> 11) as usize % limit
    }

    pub fn value(&mut self, width: u32) -> u64 {
        let bits = (self.next() & u64::mask(width)) >> self.below(width as usize);
        [bits, !bits, bits << self.below(width as usize), self.next(), bits & 3][self.below(5)]
            & u64::mask(width)
    }

    /// Some values, and a fact that holds them.
    fn fact(&mut self, width: u32) -> (Vec<u64>, Fact<u64>) {
        let (base, free, added) = (self.value(width), self.value(width), self.below(2) == 0);
        let values: Vec<_> = (0..[1, 3, 12][self.below(3)])
            .map(|_| {
                if added {
                    base.plus(self.next() & free) & u64::mask(width)
                } else {
                    base ^ self.next() & free
                }
            })
            .collect();
        let fact = values.iter().fold(Fact::never(width), |all, &it| all.join(&Fact::constant(it, width)));
        (values, fact)
    }
}

/// Every tight piece of one sign, as a fact that does not list its values.
fn every_piece(width: u32) -> Vec<(Vec<u64>, Fact<u64>)> {
    let mut pieces = Vec::new();
    let all = 0..1u64 << width;
    for (ones, unknown) in all.clone().flat_map(|ones| (0..1 << (width - 1)).map(move |it| (ones, it))) {
        for (min, max) in all.clone().flat_map(|max| (0..=max).map(move |min| (min, max))) {
            let loose = Piece { ones, unknown, min, max };
            if ones & unknown != 0 {
                continue;
            }
            let members: Vec<_> = all.clone().filter(|&value| loose.contains(value)).collect();
            let tight = loose.within(0, u64::MAX);
            assert_eq!(tight.into_iter().flat_map(Piece::members).collect::<Vec<_>>(), members, "{loose:?}");
            if tight == Some(loose) {
                pieces.push((members, Fact::unlisted(loose, width)));
            }
        }
    }
    pieces
}

fn signed(value: u64, width: u32) -> i128 {
    (value.sign_extended(width, 64) as i64).into()
}

/// The result with no bound on its width, taking the operands as signed or as unsigned.
fn unbounded(operation: Binary, a: i128, b: i128, amount: u32, width: u32) -> Option<i128> {
    use Binary::*;
    Some(match operation {
        Add => a + b,
        Sub => a - b,
        Mul => a.wrapping_mul(b),
        UMulHigh | SMulHigh => a.wrapping_mul(b) >> width,
        UDiv | SDiv => a.checked_div(b)?,
        URem | SRem => a.checked_rem(b)?,
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Shl => a << amount,
        LShr | AShr => a >> amount,
        UMin | SMin => a.min(b),
        UMax | SMax => a.max(b),
    })
}

fn check_binary((left, a): &(Vec<u64>, Fact<u64>), (right, b): &(Vec<u64>, Fact<u64>)) {
    use Binary::*;
    let width = a.width;
    let pairs = || left.iter().flat_map(|&x| right.iter().map(move |&y| (x, y)));
    for operation in BINARY {
        let result = a.binary(operation, b);
        let promised =
            Promises::all().iter().map(|it| (it, a.promised(operation, it, b))).collect::<Vec<_>>();
        for (x, y) in pairs() {
            let amount = y.at_most(width);
            let as_unsigned = unbounded(operation, x.into(), y.into(), amount, width);
            let as_signed = unbounded(operation, signed(x, width), signed(y, width), amount, width);
            let exact = if matches!(operation, SMulHigh | SDiv | SRem | AShr | SMin | SMax) {
                as_signed
            } else {
                as_unsigned
            };
            let value = exact.map(|exact| exact as u64 & u64::mask(width));
            assert_eq!(operation.apply(x, y, width), value, "{x} {operation:?} {y}");
            let Some(value) = value else { continue };
            assert!(result.contains(value), "{x} {operation:?} {y}: {a:?} {b:?}");
            for (promise, result) in &promised {
                let kept = match (*promise, operation) {
                    (_, Shl | LShr | AShr) if amount == width => false,
                    (Promises::NO_UNSIGNED_WRAP, _) => as_unsigned == Some(value.into()),
                    (Promises::NO_SIGNED_WRAP, _) => as_signed == Some(signed(value, width)),
                    (Promises::DISJOINT, _) => x & y == 0,
                    (_, UDiv | SDiv) => value.times(y) & u64::mask(width) == x,
                    _ => x & u64::mask(amount) == 0,
                };
                assert!(!kept || result.contains(value), "{x} {promise:?} {operation:?} {y}: {a:?} {b:?}");
            }
            if (x, y) == (left[left.len() / 2], right[0]) {
                for result in [result, Fact::constant(value, width)] {
                    assert!(
                        a.before_binary(operation, Side::Left, b, &result).contains(x),
                        "{operation:?} {a:?} {b:?}"
                    );
                    assert!(
                        b.before_binary(operation, Side::Right, a, &result).contains(y),
                        "{operation:?} {a:?} {b:?}"
                    );
                }
            }
        }
    }
    for (bits, signed) in (1..7).flat_map(|bits| [(bits, false), (bits, true)]) {
        let comparison = Comparison { outcomes: Outcomes::from_bits_truncate(bits), signed };
        let (decided, kept) = (comparison.outcomes.decide(a.outcomes(signed, b)), a.such_that(comparison, b));
        for (x, y) in pairs() {
            let holds = comparison.apply(x, y, width);
            assert!(decided != Some(!holds) && (!holds || kept.contains(x)), "{x} {comparison:?} {y}");
        }
    }
    let (joined, met) = (a.join(b), a.meet(b));
    let widened = [joined.widened(a, false), joined.widened(a, true)];
    assert!(
        left.iter()
            .chain(right)
            .all(|&it| joined.contains(it) && widened.iter().all(|fact| fact.contains(it)))
    );
    assert!(left.iter().all(|it| !right.contains(it) || met.contains(*it)));
    if width <= 32 {
        let both = a.below(b);
        assert!(pairs().all(|(x, y)| both.contains(y << width | x)));
    }
}

fn check_unary((values, a): &(Vec<u64>, Fact<u64>)) {
    let width = a.width;
    for &x in values {
        for operation in UNARY.into_iter().chain((width % 16 == 0).then_some(Unary::SwapBytes)) {
            let value = operation.apply(x, width);
            assert!(a.unary(operation).contains(value), "{operation:?} {x}: {a:?}");
            assert!(
                a.before_unary(operation, &Fact::constant(value, width)).contains(x),
                "{operation:?} {x}"
            );
        }
        assert!(a.sign_extended(64).contains(signed(x, width) as u64));
        for (offset, size) in [(0, 1), (0, width - 1), (1, width - 1), (1, 2), (width - 1, 1)] {
            let field = x >> offset & u64::mask(size);
            assert!(a.extracted(offset, size).contains(field));
            assert!(a.before_extract(offset, &Fact::constant(field, size)).contains(x));
        }
    }
}

#[test]
fn every_piece_of_five_bits_through_each_unary_operation() {
    every_piece(5).iter().for_each(check_unary);
}

#[test]
fn every_pair_of_pieces_of_four_bits_through_each_binary_operation() {
    let pieces = every_piece(4);
    pieces.iter().for_each(|a| pieces.iter().for_each(|b| check_binary(a, b)));
}

#[test]
fn random_facts_of_larger_widths() {
    let mut random = Random(1);
    for width in [3, 7, 16, 32, 63, 64].repeat(400) {
        let (a, b) = (random.fact(width), random.fact(width));
        check_unary(&a);
        check_binary(&a, &b);
    }
}

#[test]
fn random_known_bits_without_ranges() {
    let mut random = Random(5);
    for width in [8, 16, 32, 64].into_iter().cycle().take(1200) {
        let [a, b] = [(); 2].map(|()| {
            let unknown = random.value(width) & random.next();
            let ones = random.value(width) & !unknown;
            let values = (0..6).map(|_| ones | random.next() & unknown).collect();
            (values, Fact::of(Piece::bits(ones, unknown), width))
        });
        check_binary(&a, &b);
        check_unary(&a);
    }
}

#[test]
fn a_late_row_of_a_product_reaches_its_low_bits() {
    let factor = (vec![0x804d, 0x805d], Fact::of(Piece::bits(0x804d, 0x2990), 16));
    check_binary(&factor, &factor);
}

#[test]
fn every_word_gives_the_same_facts() {
    let mut random = Random(2);
    for operation in BINARY.repeat(10) {
        let (a, b) = (random.fact(64).1, random.fact(64).1);
        fn in_word<W: Word>(a: &Fact<u64>, operation: Binary, b: &Fact<u64>) -> Fact<u64> {
            a.map(|&it| W::of(it)).binary(operation, &b.map(|&it| W::of(it))).map(|it| it.low())
        }
        assert_eq!(in_word::<u128>(&a, operation, &b), a.binary(operation, &b), "{operation:?}");
        assert_eq!(in_word::<Huge>(&a, operation, &b), a.binary(operation, &b), "{operation:?}");
    }
}

#[test]
fn bits_and_ranges_sharpen_one_another() {
    let multiples_of_eight = Fact::of(Piece::bits(0, 0xf8), 8);
    assert_eq!(multiples_of_eight.meet(&Fact::interval(1u64, 30, 8)).listed(), Some(&[8, 16, 24][..]));
    let sum = Fact::interval(100u64, 110, 8).binary(Binary::Add, &Fact::interval(0, 9, 8)).hull();
    assert_eq!((sum.ones, sum.unknown), (0b0110_0000, 0b0001_1111));
}

#[test]
fn floats_against_the_processor() {
    use FloatOp::*;
    type Concrete = fn(f32, f32, f32) -> f32;
    let operations: [(FloatOp, Concrete); 21] = [
        (Negate, |a, _, _| -a),
        (Abs, |a, _, _| a.abs()),
        (CopySign, |a, b, _| a.copysign(b)),
        (Add, |a, b, _| a + b),
        (Sub, |a, b, _| a - b),
        (Mul, |a, b, _| a * b),
        (Div, |a, b, _| a / b),
        (Rem, |a, b, _| a % b),
        (MulAdd, f32::mul_add),
        (MulAdd, |a, b, c| a * b + c),
        (Sqrt, |a, _, _| a.sqrt()),
        (Floor, |a, _, _| a.floor()),
        (Ceil, |a, _, _| a.ceil()),
        (Trunc, |a, _, _| a.trunc()),
        (Round, |a, _, _| a.round()),
        (RoundEven, |a, _, _| a.round_ties_even()),
        (MinNum, |a, b, _| a.min(b)),
        (MaxNum, |a, b, _| a.max(b)),
        (Exp, |a, _, _| a.exp()),
        (Log, |a, _, _| a.log2()),
        (FromSigned, |a, _, _| a.to_bits() as i32 as f32),
    ];
    let mut random = Random(3);
    for _ in 0..1500 {
        let [a, b, c] = [(); 3].map(|()| {
            let special = [0.0, 1.0, 0.5, f32::INFINITY, f32::MAX, f32::MIN_POSITIVE][random.below(6)];
            let special = u64::from(special.to_bits()) | random.next() & 1 << 31;
            if random.below(3) == 0 { (vec![special], Fact::constant(special, 32)) } else { random.fact(32) }
        });
        let samples: Vec<_> = (0..12)
            .map(|_| {
                [&a, &b, &c].map(|(values, _)| f32::from_bits(values[random.below(values.len())] as u32))
            })
            .collect();
        for (operation, concrete) in operations {
            let count = if operation == MulAdd {
                3
            } else if operation == Abs {
                1
            } else {
                2
            };
            let result = Fact::float(operation, FloatMode::default(), &[a.1, b.1, c.1][..count], false, 32);
            for &[x, y, z] in &samples {
                let value = concrete(x, y, z);
                let bits = Fact::constant(value.to_bits().into(), 32);
                let holds = if value.is_nan() {
                    result.classes().intersects(FpClasses::NAN)
                } else {
                    !result.meet(&bits).classes().is_empty()
                };
                assert!(holds, "{operation:?} {x:e} {y:e} {z:e} = {value:e}: {result:x?}");
            }
        }
        let (outcomes, less) = (
            a.1.float_outcomes(Denormals::Kept, &b.1),
            a.1.float_such_that(Outcomes::LESS, Denormals::Kept, &b.1),
        );
        let integer = Fact::float(ToSigned, FloatMode::default(), &[a.1], false, 32);
        for &[x, y, _] in &samples {
            assert!(
                x >= y
                    || x.is_nan()
                    || y.is_nan()
                    || outcomes.contains(Outcomes::LESS) && less.contains(x.to_bits().into())
            );
            assert!(integer.contains((x as i32 as u32).into()));
        }
    }
}

#[test]
fn every_half_keeps_its_pattern() {
    let half = Format::of_width(16).unwrap();
    assert!((0..=0x7c00).chain(0x8000..=0xfc00).all(|pattern| half.encode(half.decode(pattern)) == pattern));
    assert_eq!(
        [65519.9, 65520.0, 1.0 + 1.0 / 2048.0 + 1e-12].map(|it| half.encode(it)),
        [0x7bff, 0x7c00, 0x3c01]
    );
}

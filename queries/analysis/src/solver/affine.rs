//! Sums in which a quotient cancels against its dividend.
//!
//! Back ends divide by a constant with a multiplication and shifts, each in its own way, and take the remainder
//! as `x - q * c`. Ranges alone lose all of it. Here such a sum is written as a linear form with fractions as
//! factors: a shift right divides exactly, once the bits that it drops are taken off as one more unknown.

use num_bigint::{BigInt, BigUint};

use super::evaluate::Evaluator;
use crate::domain::{Binary, Fact, Word};
use crate::graph::{Expression, Node, Op};

/// Factors are multiples of two to the minus this.
const SCALE: u32 = 192;
const MOST_NODES: usize = 40;
/// How many operations before the multiplication are searched for the dividend.
const DIVIDEND_SEARCH: usize = 6;

/// The low `bits` of a node, taken as the one unknown that all else is made from.
#[derive(Clone, Copy)]
struct Dividend {
    node: Node,
    bits: u32,
}

/// A whole number that agrees with a value in its low `bits`.
#[derive(Clone)]
struct Form {
    /// The factor of each unknown, by its place in [`Expansion::ranges`].
    factors: Vec<BigInt>,
    constant: BigInt,
    bits: u32,
}

struct Expansion<'a> {
    evaluator: Evaluator<'a>,
    /// The least and the greatest value of each unknown.
    ranges: Vec<[u128; 2]>,
    forms: Vec<(Node, Form)>,
    steps: usize,
}

impl Evaluator<'_> {
    /// Sharpens `fact`, which is that of a sum with this product among its terms.
    pub fn cancelled(self, sum: Node, product: Node, fact: Fact<u64>) -> Fact<u64> {
        if fact.listed().is_some() {
            return fact;
        }
        self.dividends(product).into_iter().fold(fact, |fact, Dividend { node, bits }| {
            let cases = self.fact::<u128>(node).extracted(0, bits);
            let bounded = cases.pieces().try_fold(Fact::never(fact.width), |joined, case| {
                let mut expansion =
                    Expansion { evaluator: self, ranges: Vec::new(), forms: Vec::new(), steps: 0 };
                let form = expansion.unknown([case.min, case.max], bits);
                expansion.forms.push((self.graph.plain(node), form));
                let form = expansion.form(sum);
                Some(joined.join(&fact.before_extract(0, &expansion.fact(&form)?)))
            });
            bounded.unwrap_or(fact)
        })
    }

    /// What a product's operand is made from, through extensions and shifts. A shift right may belong to the
    /// division or to the dividend, so it gives two answers.
    fn dividends(self, product: Node) -> Vec<Dividend> {
        let graph = self.graph;
        let mut node = graph[product].operands[0];
        let (mut bits, mut found) = (graph.width(node), Vec::new());
        for _ in 0..DIVIDEND_SEARCH {
            let Expression { op, operands: [a, b, _], width } = graph[graph.plain(node)];
            let constant = graph.as_constant(b);
            let amount = constant.map(|amount| amount.at_most(width)).filter(|&amount| amount < width);
            bits = match (op, constant, amount) {
                _ if graph.width(a) > u128::BITS => break,
                (Op::Concat, Some(0), _) | (Op::SignExtend | Op::Extract { offset: 0 }, ..) => bits,
                (Op::Binary(Binary::And, _), Some(mask), _) if is_low_mask(mask) => bits.min(mask.length()),
                (Op::Binary(Binary::Shl, _), _, Some(amount)) => bits.min(width - amount),
                (Op::Binary(Binary::LShr | Binary::AShr, _), _, Some(offset))
                | (Op::Extract { offset }, ..) => {
                    found.push(Dividend { node, bits });
                    bits + offset
                }
                _ => break,
            }
            .min(graph.width(a));
            node = a;
        }
        found.push(Dividend { node, bits });
        found
    }
}

impl Expansion<'_> {
    fn form(&mut self, node: Node) -> Form {
        let plain = self.evaluator.graph.plain(node);
        if let Some((_, form)) = self.forms.iter().find(|(known, _)| *known == plain) {
            return form.clone();
        }
        self.steps += 1;
        let width = self.evaluator.graph.width(node);
        let form = self.expanded(plain).unwrap_or_else(|| {
            let hull = self.evaluator.fact::<u128>(node).hull();
            self.unknown([hull.min, hull.max], width)
        });
        let form = Form { bits: form.bits.min(width), ..form };
        self.forms.push((plain, form.clone()));
        form
    }

    fn expanded(&mut self, node: Node) -> Option<Form> {
        use Binary::*;
        let graph = self.evaluator.graph;
        let Expression { op, operands: [a, b, _], width } = graph[node];
        if self.steps > MOST_NODES || graph.width(a) > u128::BITS {
            return None;
        }
        let constant = graph.inputs(node).get(1).and_then(|&b| self.evaluator.fact::<u128>(b).as_constant());
        let signed = |constant: u128| BigInt::from(constant.sign_extended(width, u128::BITS) as i128);
        let operation = match op {
            Op::Constant(..) => return Some(Form::constant(signed(graph.as_constant(node)?.into()), width)),
            Op::SignExtend => return self.exact(a, graph.width(a), true),
            Op::Extract { offset: 0 } => return Some(self.form(a)),
            Op::Extract { offset } => {
                let form = self.form(a);
                return self.shifted_down(form, offset);
            }
            Op::Concat if graph[b].op == Op::Unknown => return Some(self.form(a)),
            Op::Concat => {
                let low = self.exact(a, graph.width(a), false)?;
                return Some(low.plus(self.form(b).shifted_up(graph.width(a))));
            }
            Op::Binary(operation, _) => operation,
            _ => return None,
        };
        Some(match (operation, constant) {
            (Add, _) => self.form(a).plus(self.form(b)),
            (Or, _) if self.are_disjoint(a, b) => self.form(a).plus(self.form(b)),
            (Sub, _) => self.form(a).plus(self.form(b).times(&(-1).into())),
            (Mul, Some(factor)) => self.form(a).times(&signed(factor)),
            (Shl, Some(amount)) => self.form(a).shifted_up(amount.at_most(width)),
            (LShr | AShr, Some(amount)) if amount < width.into() => {
                let form = self.exact(a, width, operation == AShr)?;
                self.shifted_down(form, amount as u32)?
            }
            (UMulHigh | SMulHigh, Some(factor)) => {
                let factor = if operation == SMulHigh { signed(factor) } else { factor.into() };
                let product = self.exact(a, width, operation == SMulHigh)?.times(&factor);
                self.shifted_down(product, width)?
            }
            (And, Some(mask)) if mask != 0 && is_low_mask(mask.down(mask.low_zeros())) => {
                let kept = self.exact(a, mask.length(), false)?;
                self.shifted_down(kept, mask.low_zeros())?.shifted_up(mask.low_zeros())
            }
            _ => return None,
        })
    }

    fn are_disjoint(&self, a: Node, b: Node) -> bool {
        let [a, b] = [a, b].map(|node| self.evaluator.fact::<u128>(node).hull().possible());
        !a.has(b)
    }

    /// The very number that the low `bits` of a node stand for, if they wrap round equally often for all inputs.
    fn exact(&mut self, node: Node, bits: u32, signed: bool) -> Option<Form> {
        let mut form = Some(self.form(node)).filter(|form| form.bits >= bits)?;
        let bias = BigInt::from(u8::from(signed)) << (bits - 1);
        let [fewest, most] = self.bounds(&form).map(|bound| (bound + &bias) >> bits);
        form.constant -= &fewest << (bits + SCALE);
        (fewest == most).then_some(Form { bits: u32::MAX, ..form })
    }

    /// Divides by a power of two, rounding down.
    fn shifted_down(&mut self, form: Form, amount: u32) -> Option<Form> {
        let bits = form.bits.checked_sub(amount).filter(|&bits| bits > 0)?;
        let [least, greatest] = self.bounds(&form).map(|bound| bound >> amount);
        if least == greatest {
            return Some(Form::constant(least, bits));
        }
        let dropped = self.unknown([0, u128::mask(amount)], u32::MAX);
        let mut form = form.plus(dropped.times(&(-1).into()));
        for number in form.factors.iter_mut().chain([&mut form.constant]) {
            if number.trailing_zeros().is_some_and(|zeros| zeros < amount.into()) {
                return None;
            }
            *number >>= amount;
        }
        Some(Form { bits, ..form })
    }

    fn unknown(&mut self, range: [u128; 2], bits: u32) -> Form {
        let mut factors = vec![BigInt::ZERO; self.ranges.len()];
        factors.push(BigInt::from(1) << SCALE);
        self.ranges.push(range);
        Form { factors, constant: BigInt::ZERO, bits }
    }

    /// The least and the greatest whole number that a form can be.
    fn bounds(&self, form: &Form) -> [BigInt; 2] {
        let [least, greatest] = [false, true].map(|upper| {
            let terms = form.factors.iter().zip(&self.ranges);
            terms.fold(form.constant.clone(), |sum, (factor, range)| {
                sum + factor * range[usize::from(upper != (*factor < BigInt::ZERO))]
            })
        });
        [-(-least >> SCALE), greatest >> SCALE]
    }

    /// The low bits of a value, unless they may be anything.
    fn fact(&self, form: &Form) -> Option<Fact<u64>> {
        let ([least, greatest], mask) = (self.bounds(form), BigInt::from(u64::mask(form.bits)));
        let low = |bound: &BigInt| u64::from_big(&BigUint::try_from(bound & &mask).unwrap_or_default());
        (least <= greatest && &greatest - &least < mask)
            .then(|| Fact::interval(low(&least), low(&greatest), form.bits))
    }
}

impl Form {
    fn constant(value: BigInt, bits: u32) -> Form {
        Form { factors: Vec::new(), constant: value << SCALE, bits }
    }

    fn plus(mut self, other: Form) -> Form {
        self.factors.resize(self.factors.len().max(other.factors.len()), BigInt::ZERO);
        self.factors.iter_mut().zip(other.factors).for_each(|(factor, more)| *factor += more);
        Form {
            factors: self.factors,
            constant: self.constant + other.constant,
            bits: self.bits.min(other.bits),
        }
    }

    fn times(mut self, by: &BigInt) -> Form {
        self.factors.iter_mut().chain([&mut self.constant]).for_each(|number| *number *= by);
        Form { bits: self.bits.saturating_add(by.trailing_zeros().unwrap_or(0) as u32), ..self }
    }

    fn shifted_up(self, amount: u32) -> Form {
        self.times(&(BigInt::from(1) << amount))
    }
}

fn is_low_mask<W: Word>(mask: W) -> bool {
    mask != W::ZERO && !mask.has(mask.plus(W::ONE))
}

//! Random expressions and loops, built through the simplifying constructors and judged by running them.

use super::solve;
use crate::domain::tests::{BINARY, Random, UNARY};
use crate::domain::{Binary, Comparison, Outcomes, Word};
use crate::graph::{Graph, Node};

const WIDTH: u32 = 6;
const WIDE: u32 = 2 * WIDTH;

/// Appends a random operation on earlier values, each of which comes with what it is in every run.
fn grow(graph: &mut Graph, random: &mut Random, values: &mut Vec<(Node, Vec<u64>)>) {
    let runs = values[0].1.len();
    let [(a, x), (b, y), (c, z), (d, w)] = [0, 1, 1, 1].map(|constants| {
        if random.below(3) < constants {
            let value = random.value(WIDTH);
            return (graph.constant(value.into(), WIDTH), vec![value; runs]);
        }
        values[values.len() - 1 - random.below(values.len().min(4))].clone()
    });
    let mut add = |node, value: &dyn Fn(usize) -> u64| values.push((node, (0..runs).map(value).collect()));
    let comparison = Comparison {
        outcomes: Outcomes::from_bits_truncate(1 + random.below(6) as u8),
        signed: random.below(2) == 0,
    };
    let holds = |run: usize| comparison.apply(x[run], y[run], WIDTH);
    let cut = 1 + random.below(WIDTH as usize - 1) as u32;
    match random.below(12) {
        0 => {
            let operation = UNARY[random.below(UNARY.len())];
            add(graph.unary(operation, a), &|run| operation.apply(x[run], WIDTH));
        }
        1 | 2 => {
            let condition = graph.compare(comparison, a, b);
            add(graph.select(condition, c, d), &|run| if holds(run) { z[run] } else { w[run] });
        }
        3 => {
            let (entry, condition) = (graph.truth(true), graph.compare(comparison, a, b));
            let ways = [(condition, c), (graph.not(condition), d)]
                .map(|(condition, value)| (graph.gate(entry, condition), graph.assume(value, condition)));
            add(graph.merge(&ways), &|run| if holds(run) { z[run] } else { w[run] });
        }
        4 => {
            let condition = graph.compare(comparison, a, b);
            add(graph.zero_extend(condition, WIDTH), &|run| holds(run).into());
        }
        5 => {
            let field = graph.extract(a, cut, WIDTH - cut);
            add(graph.sign_extend(field, WIDTH), &|run| x[run].down_signed(cut, WIDTH));
        }
        6 => {
            let field = graph.extract(b, 0, cut);
            add(graph.insert(a, field, 0), &|run| x[run] & !u64::mask(cut) | y[run] & u64::mask(cut));
        }
        _ => {
            let common = [Binary::Add, Binary::Sub, Binary::And, Binary::Or, Binary::Xor];
            let operation = if random.below(2) == 0 {
                common[random.below(5)]
            } else {
                BINARY[random.below(BINARY.len())]
            };
            if (0..runs).all(|run| operation.apply(x[run], y[run], WIDTH).is_some()) {
                add(graph.binary(operation, a, b), &|run| operation.apply(x[run], y[run], WIDTH).unwrap());
            }
        }
    }
}

#[test]
fn facts_of_random_expressions_hold_in_every_run() {
    let mut random = Random(4);
    for case in 0..6000 {
        let mut graph = Graph::with_capacity(0);
        let mut values: Vec<_> = (0..2)
            .map(|_| (graph.unknown(WIDTH), (0..200).map(|_| random.value(WIDTH)).collect::<Vec<_>>()))
            .collect();
        (0..14).for_each(|_| grow(&mut graph, &mut random, &mut values));
        let solution = solve(&graph, &|| {});
        for (node, runs) in values {
            let fact = solution.fact::<u64>(&graph, node);
            assert!(
                runs.iter().all(|&value| fact.contains(value)),
                "case {case}: {:?} is not {fact:?}",
                graph[node]
            );
        }
    }
}

#[test]
fn facts_of_random_loops_hold_in_every_round() {
    let mut random = Random(5);
    for case in 0..3000 {
        let mut graph = Graph::with_capacity(0);
        let carried = graph.open_loop(WIDTH);
        // Run number `n` is the round that starts with `n`.
        let mut values = vec![(carried, (0..1 << WIDTH).collect::<Vec<u64>>())];
        (0..4).for_each(|_| grow(&mut graph, &mut random, &mut values));
        let (next, steps) = values.last().unwrap().clone();
        let (first, last) = (random.value(WIDTH), random.value(WIDTH));
        let (entry, start, end) =
            (graph.truth(true), graph.constant(first.into(), WIDTH), graph.constant(last.into(), WIDTH));
        let comparison = Comparison::unsigned([Outcomes::LESS, Outcomes::UNEQUAL][case % 2]);
        let again = graph.compare(comparison, carried, end);
        let back = (graph.gate(entry, again), graph.assume(next, again));
        graph.close_loop(carried, &[(entry, start), back]);
        let solution = solve(&graph, &|| {});
        let rounds = std::iter::successors(Some(first), |&it| {
            comparison.apply(it, last, WIDTH).then(|| steps[it as usize])
        });
        for round in rounds.take(1 << WIDTH) {
            for (node, runs) in &values {
                assert!(solution.fact::<u64>(&graph, *node).contains(runs[round as usize]), "case {case}");
            }
        }
    }
}

/// Sums of shifted products in twice the width, as divisions by constants are written, for every dividend.
#[test]
fn facts_of_random_quotients_and_remainders_hold() {
    use Binary::*;
    let mut random = Random(6);
    for case in 0..3000 {
        let mut graph = Graph::with_capacity(0);
        let (input, signed) = (graph.unknown(WIDTH), random.below(2) == 0);
        let extend = if signed { Graph::sign_extend } else { Graph::zero_extend };
        let dividends =
            (0..1 << WIDTH).map(|it: u64| if signed { it.sign_extended(WIDTH, WIDE) } else { it });
        let mut values = vec![(extend(&mut graph, input, WIDE), dividends.collect::<Vec<_>>())];
        let mut apply = |operation: Binary, back: usize, right: Result<u64, usize>| {
            let (a, x) = values[back.min(values.len() - 1)].clone();
            let (b, y) = match right {
                Ok(constant) => (graph.constant(constant.into(), WIDE), vec![constant; x.len()]),
                Err(place) => values[place.min(values.len() - 1)].clone(),
            };
            let runs = x.iter().zip(y).map(|(&x, y)| operation.apply(x, y, WIDE).unwrap()).collect();
            values.push((graph.binary(operation, a, b), runs));
        };
        let (divisor, shift, last) = (3 + random.below(8) as u64, 5 + random.below(4) as u64, usize::MAX);
        apply([Mul, Mul, UMulHigh, SMulHigh][random.below(4)], last, Ok((1 << shift) / divisor + 1));
        apply(if signed { AShr } else { LShr }, last, Ok(shift));
        for _ in 0..random.below(4) {
            let operation = [Add, Sub, Or, And, Shl, LShr, AShr][random.below(7)];
            let constant = if operation.shifts() { random.below(12) as u64 } else { random.value(WIDE) };
            apply(operation, last, if random.below(2) == 0 { Ok(constant) } else { Err(random.below(5)) });
        }
        apply(Mul, last, Ok(divisor));
        apply(Sub, 0, Err(last));
        let solution = solve(&graph, &|| {});
        for (node, runs) in values {
            let fact = solution.fact::<u64>(&graph, node);
            assert!(runs.iter().all(|&value| fact.contains(value)), "case {case}: {fact:?}");
        }
    }
}

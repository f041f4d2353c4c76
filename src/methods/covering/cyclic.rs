//! Pairs for many parameters of many values, from one starter row (Meagher and Stevens).
//!
//! The array holds each rotation of the starter with each shift of its values, but for a few values that stay
//! fixed. It covers every pair if, at each distance, the starter shows every difference of two moving values, and each
//! fixed value both before and after a moving one. A few more rows pair the fixed values with each other.

use rand::rngs::Xoshiro256PlusPlus;

use super::search::draw;
use super::{Effort, Model, Row};

/// With fewer values, local search does as well. With more, the kinds of pair outnumber the bits of a mask.
const VALUES: std::ops::RangeInclusive<usize> = 5..=30;
const MAX_FIXED: usize = 3;
const TENURE: usize = 5;

/// An array, if a starter is found that promises fewer than `limit` rows.
pub fn construct(
    width: usize,
    values: usize,
    limit: usize,
    random: &mut Xoshiro256PlusPlus,
    effort: &Effort,
) -> Option<Vec<Row>> {
    if !VALUES.contains(&values) || width < values + 2 {
        return None;
    }
    (1..=MAX_FIXED).rev().find_map(|fixed| {
        let (moving, free) = (values - fixed, width - 2 * fixed);
        // Each fixed value takes two cells, and the pairs of the others must be enough for every difference.
        if free * (free - 1) < moving * (width - 1) || width * moving + 2 * fixed * fixed >= limit {
            return None;
        }
        let starter = starter(width, moving, fixed, random, effort)?;
        let rest = Model { strength: 2, weights: vec![vec![1; fixed]; width], rules: vec![], seed: 0 };
        let rest = rest.rows(effort, 2).ok()?;
        let turned = |turn: usize| {
            let cells = starter.iter().cycle().skip(turn / moving).take(width);
            cells.map(|&value| if value < moving { (value + turn) % moving } else { value }).collect()
        };
        let rest = rest.iter().map(|row| row.iter().map(|value| moving + value).collect());
        Some((0..width * moving).map(turned).chain(rest).collect())
    })
}

/// A tabu search that changes one cell at a time.
fn starter(
    width: usize,
    moving: usize,
    fixed: usize,
    random: &mut Xoshiro256PlusPlus,
    effort: &Effort,
) -> Option<Row> {
    let values = moving + fixed;
    let kind = |pair: usize| match (pair / values, pair % values) {
        (a, b) if a < moving && b < moving => 1 << ((a + moving - b) % moving),
        (a, b) if a < moving => 1 << b,
        (a, b) if b < moving => 1 << (a + fixed),
        _ => 0,
    };
    let kinds: Vec<u64> = (0..values * values).map(kind).collect();
    let all = (1u64 << (values + fixed)) - 1;
    let mut row: Row = (0..width).map(|_| draw(random, values)).collect();
    let mut frozen_until = vec![0; width * values];
    let may_go_on = effort.allowance(2);
    for now in (0..width * width * values * values * 4).take_while(|_| may_go_on()) {
        effort.spend(width * width * (values + 4) / 4);
        let ring = row.repeat(3);
        // For each cell and value, the kinds of pair that would be missing, over all distances.
        let (mut costs, mut is_done) = (vec![0; width * values], true);
        for distance in 1..=width / 2 {
            let shown = |place: usize| kinds[ring[place] * values + ring[place + distance]];
            let (once, twice, thrice) =
                (0..width).map(shown).fold((0, 0, 0), |(once, twice, thrice), bit| {
                    (once | bit, twice | once & bit, thrice | twice & bit)
                });
            is_done &= once == all;
            for (costs, place) in costs.chunks_mut(values).zip(width..) {
                let (before, after) = (shown(place - distance), shown(place));
                let missing = all & !once | (before | after) & !twice | before & after & !thrice;
                let (left, right) = (ring[place - distance], ring[place + distance]);
                let count = missing.count_ones();
                for (value, cost) in costs.iter_mut().enumerate() {
                    let (one, other) = (kinds[left * values + value], kinds[value * values + right]);
                    *cost += count - u32::from(missing & one != 0) - u32::from(missing & !one & other != 0);
                }
            }
        }
        if is_done {
            return Some(row);
        }
        let first = draw(random, costs.len());
        let is_open = |&change: &usize| {
            row[change / values] != change % values && (frozen_until[change] <= now || costs[change] == 0)
        };
        let change =
            (first..costs.len()).chain(0..first).filter(is_open).min_by_key(|&change| costs[change])?;
        let place = change / values;
        frozen_until[place * values + row[place]] = now + TENURE + draw(random, TENURE);
        row[place] = change % values;
    }
    None
}

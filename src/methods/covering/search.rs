//! Adds rows greedily until nothing is missing, then takes rows away and repairs the loss by local search.

use std::cmp::Reverse;

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

use super::solver::Solver;
use super::tally::Tally;
use super::{Cell, Effort, Refusal, Row};

const MAX_ROWS: usize = 20_000;
/// How many moves a changed cell stays as it is.
const TENURE: usize = 1;
/// The moves, for each tuple of the model, after which a repair is given up.
const PATIENCE: usize = 40;
/// How many rows are compared to find one to take away.
const CANDIDATES: usize = 32;

pub struct Search<'a> {
    pub solver: Solver<'a>,
    pub effort: &'a Effort,
    pub random: Xoshiro256PlusPlus,
}

pub fn draw(random: &mut Xoshiro256PlusPlus, below: usize) -> usize {
    random.random_range(0..below as u32) as usize
}

impl Search<'_> {
    /// Answers with the tuples that no legal row can hold.
    pub fn complete(&mut self, tally: &mut Tally) -> Result<Vec<u32>, Refusal> {
        let (sizes, mut impossible) = (tally.tuples.sizes, vec![]);
        while !tally.missing.is_empty() {
            self.effort.check()?;
            let tuple = tally.missing[draw(&mut self.random, tally.missing.len())];
            let cells = tally.tuples.cells(tuple);
            let mut row = None;
            if self.solver.allows(&cells)? {
                let start = sizes.iter().map(|&size| draw(&mut self.random, size)).collect();
                row = self.solver.mend(start, &cells)?;
            }
            let Some(row) = row else {
                tally.strike(tuple);
                impossible.push(tuple);
                continue;
            };
            if tally.rows.len() >= MAX_ROWS {
                return Err(Refusal(format!(
                    "This model needs more than {MAX_ROWS} rows. Lower the strength."
                )));
            }
            tally.push(row);
            let free = (0..sizes.len()).filter(|&parameter| cells.iter().all(|cell| cell.0 != parameter));
            for parameter in free.clone().chain(free) {
                self.improve(tally, tally.rows.len() - 1, parameter);
                self.effort.check()?;
            }
        }
        Ok(impossible)
    }

    fn improve(&self, tally: &mut Tally, row: usize, parameter: usize) {
        let mut best = (0, tally.rows[row][parameter]);
        for value in (0..tally.tuples.sizes[parameter]).filter(|&value| value != best.1).collect::<Vec<_>>() {
            let gain = tally.gain(row, (parameter, value));
            if gain > best.0 && self.may_set(tally, row, (parameter, value)) {
                best = (gain, value);
            }
        }
        tally.set(row, (parameter, best.1));
    }

    fn may_set(&self, tally: &mut Tally, row: usize, (parameter, value): Cell) -> bool {
        let old = std::mem::replace(&mut tally.rows[row][parameter], value);
        let is_legal = self.solver.accepts(&tally.rows[row], parameter);
        tally.rows[row][parameter] = old;
        is_legal
    }

    /// The fewest rows found that miss nothing, starting from a tally that misses nothing.
    pub fn shrink(
        &mut self,
        mut tally: Tally,
        floor: usize,
        may_go_on: impl Fn() -> bool,
    ) -> Result<Vec<Row>, Refusal> {
        let width = tally.tuples.sizes.len();
        let mut best = tally.rows.clone();
        while best.len() > floor && may_go_on() {
            let (count, first) = (best.len(), draw(&mut self.random, best.len()));
            let candidates = (first..first + CANDIDATES.min(count)).map(|row| row % count);
            tally.remove(candidates.min_by_key(|&row| tally.own(row)).unwrap_or(first));
            self.effort.spend(count * (width + 20));
            let mut frozen_until = vec![0; count * width];
            for now in 0..PATIENCE * tally.tuples.count {
                if tally.missing.is_empty() || !may_go_on() {
                    break;
                }
                self.step(&mut tally, &mut frozen_until, now)?;
            }
            if !tally.missing.is_empty() {
                break;
            }
            best.clone_from(&tally.rows);
        }
        Ok(best)
    }

    /// Covers one missing tuple, in the row where that loses least.
    fn step(&mut self, tally: &mut Tally, frozen_until: &mut [usize], now: usize) -> Result<(), Refusal> {
        let tuple = tally.missing[draw(&mut self.random, tally.missing.len())];
        let (cells, count, width) = (tally.tuples.cells(tuple), tally.rows.len(), tally.tuples.sizes.len());
        self.effort.spend(100 + 2 * count * cells.len());
        let mut best = None;
        for row in 0..count {
            let mut changes = cells.iter().filter(|&&(parameter, value)| tally.rows[row][parameter] != value);
            let (Some(&cell), None) = (changes.next(), changes.next()) else { continue };
            let until = frozen_until[row * width + cell.0];
            if until <= now && self.may_set(tally, row, cell) {
                best = best.max(Some((tally.gain(row, cell), Reverse(until), row, cell)));
            }
        }
        if let Some((_, _, row, cell)) = best {
            tally.set(row, cell);
            frozen_until[row * width + cell.0] = now + 1 + TENURE;
        } else {
            let row = draw(&mut self.random, count);
            if let Some(mended) = self.solver.mend(tally.rows[row].clone(), &cells)? {
                tally.replace(row, mended);
            }
        }
        Ok(())
    }

    /// Gives each cell the heaviest value that it can take without the loss of a tuple.
    pub fn favour(&self, tally: &mut Tally, weights: &[Vec<u32>]) {
        for (parameter, weights) in weights.iter().enumerate() {
            for row in 0..tally.rows.len() {
                for (value, &weight) in weights.iter().enumerate() {
                    let cell = (parameter, value);
                    let is_heavier =
                        weight > weights[tally.rows[row][parameter]] && self.effort.check().is_ok();
                    if is_heavier && tally.gain(row, cell) == 0 && self.may_set(tally, row, cell) {
                        tally.set(row, cell);
                    }
                }
            }
        }
    }
}

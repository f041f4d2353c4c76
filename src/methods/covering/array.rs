//! From a model to rows that are checked to cover it.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::search::Search;
use super::tally::Tally;
use super::tuples::Tuples;
use super::{Effort, Refusal, Row, Rule, Solver, algebra, cyclic};

pub struct Model {
    /// From 1 to the number of parameters.
    pub strength: usize,
    /// For each parameter, the weight of each value. A heavier value gets the cells that coverage leaves free.
    pub weights: Vec<Vec<u32>>,
    pub rules: Vec<Rule>,
    pub seed: u64,
}

impl Model {
    /// In ascending order, and none if no row is legal. `shares` is how many arrays the effort that is left must serve.
    pub fn rows(&self, effort: &Effort, shares: u64) -> Result<Vec<Row>, Refusal> {
        let sizes: Vec<usize> = self.weights.iter().map(Vec::len).collect();
        let tuples = Tuples::new(&sizes, self.strength)?;
        effort.spend(200 * tuples.sets.len() + 10 * sizes.iter().sum::<usize>());
        let may_go_on = effort.allowance(shares);
        let solver = Solver::new(&sizes, &self.rules, effort);
        let mut search = Search { solver, effort, random: Xoshiro256PlusPlus::seed_from_u64(self.seed) };
        if !search.solver.allows(&[])? {
            return Ok(vec![]);
        }
        let mut tally = Tally::new(&tuples, effort);
        let impossible = search.complete(&mut tally)?;
        let tally_of = |rows: Vec<Row>| {
            let mut tally = Tally::new(&tuples, effort);
            impossible.iter().for_each(|&tuple| tally.strike(tuple));
            rows.into_iter().for_each(|row| tally.push(row));
            tally
        };
        let mut floor = tally.floor();
        if self.strength == 2 && self.rules.is_empty() && sizes.iter().all(|&size| size == 2) {
            floor = algebra::binary(sizes.len()).len();
        }
        if tally.rows.len() > floor && may_go_on() {
            let mut other = tally_of(self.constructed(&sizes, tally.rows.len(), &mut search)?);
            if !other.rows.is_empty()
                && search.complete(&mut other).is_ok()
                && other.rows.len() < tally.rows.len()
            {
                tally = other;
            }
        }
        let mut rows = search.shrink(tally, floor, may_go_on)?;
        if self.weights.iter().flatten().any(|&weight| weight > 1) {
            let mut tally = tally_of(rows);
            search.favour(&mut tally, &self.weights);
            rows = tally.rows;
        }
        rows.sort_unstable();
        rows.dedup();
        if !self.is_covered(&tuples, &rows, &impossible) {
            return Err(Refusal("The rows failed their own check. This is a fault in Casebook.".into()));
        }
        Ok(rows)
    }

    /// Legal rows near to those of a construction, or none if no construction has fewer than `limit`.
    fn constructed(&self, sizes: &[usize], limit: usize, search: &mut Search) -> Result<Vec<Row>, Refusal> {
        let mut rows = algebra::construct(sizes, self.strength, limit);
        if self.strength == 2 {
            // Local search takes about a tenth off the greedy rows, and next to nothing off a cyclic array.
            let limit = rows.as_ref().map_or(limit, Vec::len).min(limit - limit / 10);
            let most = sizes.iter().copied().max().unwrap_or(0);
            rows = cyclic::construct(sizes.len(), most, limit, &mut search.random, search.effort).or(rows);
        }
        let folded = |row: Row| row.iter().zip(sizes).map(|(value, size)| value % size).collect();
        rows.into_iter()
            .flatten()
            .filter_map(|row| search.solver.mend(folded(row), &[]).transpose())
            .collect()
    }

    /// Counts afresh, and trusts nothing that the search kept.
    fn is_covered(&self, tuples: &Tuples, rows: &[Row], impossible: &[u32]) -> bool {
        let mut is_settled = vec![false; tuples.count];
        let held = rows.iter().flat_map(|row| tuples.of(row));
        held.chain(impossible.iter().copied()).for_each(|tuple| is_settled[tuple as usize] = true);
        !is_settled.contains(&false) && rows.iter().all(|row| self.rules.iter().all(|rule| rule.holds(row)))
    }
}

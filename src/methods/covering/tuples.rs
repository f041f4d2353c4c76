//! A number for every tuple: a value for each parameter of a set.

use super::{Cell, Refusal};

const MAX_TUPLES: usize = 1_000_000;

/// Every choice of `size` numbers below `count`, each ascending.
pub fn subsets(count: usize, size: usize) -> impl Iterator<Item = Vec<usize>> {
    std::iter::successors((size <= count).then(|| (0..size).collect()), move |last: &Vec<usize>| {
        let place = (0..size).rfind(|&place| last[place] < count - size + place)?;
        Some(last[..place].iter().copied().chain(last[place] + 1..).take(size).collect())
    })
}

pub struct Tuples<'a> {
    pub sizes: &'a [usize],
    pub count: usize,
    /// Each set's first tuple, and its parameters.
    pub sets: Vec<(usize, Vec<usize>)>,
    /// For each parameter: the sets that have it, and how far its next value moves their tuple.
    pub links: Vec<Vec<(u32, u32)>>,
}

impl<'a> Tuples<'a> {
    pub fn new(sizes: &'a [usize], strength: usize) -> Result<Self, Refusal> {
        let mut tuples = Self { sizes, count: 0, sets: vec![], links: vec![vec![]; sizes.len()] };
        for set in subsets(sizes.len(), strength) {
            let mut stride = 1usize;
            for &parameter in set.iter().rev() {
                tuples.links[parameter].push((tuples.sets.len() as u32, stride as u32));
                stride = stride.saturating_mul(sizes[parameter]);
            }
            if stride > MAX_TUPLES - tuples.count {
                let advice = "Lower the strength, or use fewer parameters or values.";
                return Err(Refusal(format!(
                    "There are more than {MAX_TUPLES} combinations to cover. {advice}"
                )));
            }
            tuples.sets.push((tuples.count, set));
            tuples.count += stride;
        }
        Ok(tuples)
    }

    /// The tuple that a row holds in each set.
    pub fn of(&self, row: &[usize]) -> impl Iterator<Item = u32> {
        self.sets.iter().map(|(first, set)| {
            (first + set.iter().fold(0, |sum, &parameter| sum * self.sizes[parameter] + row[parameter]))
                as u32
        })
    }

    pub fn cells(&self, tuple: u32) -> Vec<Cell> {
        let (first, set) = &self.sets[self.sets.partition_point(|(first, _)| *first <= tuple as usize) - 1];
        let mut rest = tuple as usize - first;
        let cell = |&parameter: &usize| {
            let value = rest % self.sizes[parameter];
            rest /= self.sizes[parameter];
            (parameter, value)
        };
        set.iter().rev().map(cell).collect()
    }
}

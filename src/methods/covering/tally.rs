//! Rows, with the tuples that they hold and miss kept up to date as cells change.

use super::tuples::Tuples;
use super::{Cell, Effort, Row};

pub struct Tally<'a> {
    pub tuples: &'a Tuples<'a>,
    effort: &'a Effort,
    pub rows: Vec<Row>,
    /// For each row, its tuple in each set.
    held: Vec<Vec<u32>>,
    /// For each tuple, how many rows hold it.
    counts: Vec<u32>,
    pub missing: Vec<u32>,
    /// For each missing tuple, its place in `missing`.
    places: Vec<u32>,
}

fn moved(tuple: u32, stride: u32, from: usize, to: usize) -> u32 {
    tuple - from as u32 * stride + to as u32 * stride
}

impl<'a> Tally<'a> {
    pub fn new(tuples: &'a Tuples<'a>, effort: &'a Effort) -> Self {
        effort.spend(10 * tuples.count);
        let all: Vec<u32> = (0..tuples.count as u32).collect();
        let counts = vec![0; tuples.count];
        Self { tuples, effort, rows: vec![], held: vec![], counts, missing: all.clone(), places: all }
    }

    /// Takes a missing tuple off the list.
    pub fn strike(&mut self, tuple: u32) {
        let place = self.places[tuple as usize];
        self.missing.swap_remove(place as usize);
        if let Some(&other) = self.missing.get(place as usize) {
            self.places[other as usize] = place;
        }
    }

    fn hold(&mut self, tuple: u32) {
        self.counts[tuple as usize] += 1;
        if self.counts[tuple as usize] == 1 {
            self.strike(tuple);
        }
    }

    fn release(&mut self, tuple: u32) {
        self.counts[tuple as usize] -= 1;
        if self.counts[tuple as usize] == 0 {
            self.places[tuple as usize] = self.missing.len() as u32;
            self.missing.push(tuple);
        }
    }

    pub fn push(&mut self, row: Row) {
        let held: Vec<u32> = self.tuples.of(&row).collect();
        self.effort.spend(16 * held.len());
        held.iter().for_each(|&tuple| self.hold(tuple));
        self.held.push(held);
        self.rows.push(row);
    }

    pub fn remove(&mut self, row: usize) {
        self.rows.swap_remove(row);
        self.held.swap_remove(row).into_iter().for_each(|tuple| self.release(tuple));
    }

    /// All at once, since a row on the way might hold a tuple that was struck off as impossible.
    pub fn replace(&mut self, row: usize, new: Row) {
        self.push(new);
        self.remove(row);
    }

    /// The row must stay legal.
    pub fn set(&mut self, row: usize, (parameter, to): Cell) {
        let from = std::mem::replace(&mut self.rows[row][parameter], to);
        if from == to {
            return;
        }
        let links = &self.tuples.links[parameter];
        self.effort.spend(4 * links.len());
        for &(set, stride) in links {
            let old = self.held[row][set as usize];
            let new = moved(old, stride, from, to);
            self.held[row][set as usize] = new;
            self.release(old);
            self.hold(new);
        }
    }

    /// How many tuples a row would gain by a new value in one cell, less those that it would lose.
    pub fn gain(&self, row: usize, (parameter, to): Cell) -> i64 {
        let (held, from, links) = (&self.held[row], self.rows[row][parameter], &self.tuples.links[parameter]);
        self.effort.spend(4 + links.len());
        let has = |tuple: u32, count: u32| i64::from(self.counts[tuple as usize] == count);
        let change = |&(set, stride): &(u32, u32)| {
            has(moved(held[set as usize], stride, from, to), 0) - has(held[set as usize], 1)
        };
        links.iter().map(change).sum()
    }

    /// How many tuples only this row holds.
    pub fn own(&self, row: usize) -> usize {
        self.effort.spend(self.held[row].len());
        self.held[row].iter().filter(|&&tuple| self.counts[tuple as usize] == 1).count()
    }

    /// The most tuples held in one set. No fewer rows can hold them.
    pub fn floor(&self) -> usize {
        let mut end = self.tuples.count;
        let held = self.tuples.sets.iter().rev().map(|&(first, _)| {
            self.counts[first..std::mem::replace(&mut end, first)].iter().filter(|&&count| count > 0).count()
        });
        held.max().unwrap_or(0)
    }
}

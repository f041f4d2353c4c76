//! The sampling plan: how many of the tests each stratum and each operation gets.

use std::cmp::Reverse;

use super::read::Profile;
use crate::aids::states::words::key;

#[derive(Clone, Copy, Default)]
pub struct Allotment {
    pub probability: f64,
    pub tests: usize,
}

pub struct Plan {
    pub strata: Vec<Allotment>,
    pub operations: Vec<Allotment>,
}

/// Strata are served first, so that many rare operations together get the tests that none would get alone.
pub fn plan(profile: &Profile) -> Plan {
    let tests = profile.tests.unwrap_or(0);
    let total: f64 = profile.operations.iter().map(|operation| operation.weight()).sum();
    let shares = profile
        .operations
        .iter()
        .map(|operation| Allotment { probability: operation.weight() / total, tests: 0 });
    let mut operations: Vec<_> = shares.collect();
    let mut strata = vec![Allotment::default(); profile.strata.len()];
    let mut members = vec![vec![]; strata.len()];
    for (index, operation) in profile.operations.iter().enumerate() {
        strata[operation.stratum].probability += operations[index].probability;
        members[operation.stratum].push((index, key(&operation.name)));
    }
    apportion(&mut strata, profile.strata.keys().cloned().enumerate().collect(), tests, tests);
    for (stratum, members) in strata.iter().zip(members) {
        apportion(&mut operations, members, tests, stratum.tests);
    }
    Plan { strata, operations }
}

/// Each member gets the whole part of its share of `tests`,
/// and the largest remainders get the rest of `available`.
fn apportion(all: &mut [Allotment], mut members: Vec<(usize, String)>, tests: usize, mut available: usize) {
    // Quotas are counted in billionths, so that equal remainders tie and their names decide.
    const ONE: u64 = 1_000_000_000;
    let quota = |allotment: Allotment| (allotment.probability * tests as f64 * ONE as f64).round() as u64;
    members.sort_by_cached_key(|(index, name)| (Reverse(quota(all[*index]) % ONE), name.clone()));
    for &(index, _) in &members {
        all[index].tests = (quota(all[index]) / ONE) as usize;
        available = available.saturating_sub(all[index].tests);
    }
    for &(index, _) in members.iter().take(available) {
        all[index].tests += 1;
    }
}

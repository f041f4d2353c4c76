//! The order in which to join modules, from the top down or from the bottom up.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::graph::DiGraph;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::check;
use crate::error::{Error, Result};
use crate::text;

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct IntegrationInput {
    /// Every module, with those that it calls.
    pub calls: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct IntegrationAnswer {
    /// Each module's stage, from 1.
    pub top_down: BTreeMap<String, usize>,
    pub bottom_up: BTreeMap<String, usize>,
    /// How many modules need a stub from the top down.
    pub stubs: usize,
    /// How many modules a driver stands for from the bottom up.
    pub drivers: usize,
}

/// Each list has an entry for each module.
#[derive(Debug)]
pub struct Stages {
    /// Modules that call each other in a cycle share a number.
    pub cluster: Vec<usize>,
    pub top_down: Vec<usize>,
    pub bottom_up: Vec<usize>,
    pub stubs: usize,
    pub drivers: usize,
}

pub fn order(input: &IntegrationInput) -> Result<IntegrationAnswer> {
    check::that(!input.calls.is_empty(), "calls", "Name at least one module.")?;
    check::length("calls", input.calls.len().max(input.calls.values().map(Vec::len).sum()))?;
    let names: Vec<_> = input.calls.keys().collect();
    let mut calls = vec![];
    for (from, callees) in input.calls.values().enumerate() {
        for callee in callees {
            let unknown = |_| {
                let (caller, callee) = (text::quoted(names[from]), text::quoted(callee));
                Error::field("calls", format!("{caller} calls {callee}, which must be a key too."))
            };
            calls.push((from, names.binary_search(&callee).map_err(unknown)?));
        }
    }
    let Stages { top_down, bottom_up, stubs, drivers, .. } = stages(names.len(), &calls);
    let named = |stages| input.calls.keys().cloned().zip(stages).collect();
    Ok(IntegrationAnswer { top_down: named(top_down), bottom_up: named(bottom_up), stubs, drivers })
}

pub fn stages(modules: usize, calls: &[(usize, usize)]) -> Stages {
    let mut graph = DiGraph::<(), (), usize>::default();
    let nodes: Vec<_> = (0..modules).map(|_| graph.add_node(())).collect();
    graph.extend_with_edges(calls.iter().map(|&(from, to)| (nodes[from], nodes[to])));
    // This one does not recurse. It lists callees before their callers.
    let mut cluster = vec![0; modules];
    for (number, members) in petgraph::algo::kosaraju_scc(&graph).iter().enumerate() {
        members.iter().for_each(|member| cluster[member.index()] = number);
    }
    let outer = calls.iter().filter(|&&(from, to)| cluster[from] != cluster[to]);
    let links: BTreeSet<_> = outer.clone().map(|&(from, to)| (cluster[from], cluster[to])).collect();
    let (mut down, mut up) = (vec![1; modules], vec![1; modules]);
    links.iter().rev().for_each(|&(from, to)| down[to] = down[to].max(down[from] + 1));
    links.iter().for_each(|&(from, to)| up[from] = up[from].max(up[to] + 1));
    let (callers, callees): (BTreeSet<_>, BTreeSet<_>) = outer.copied().unzip();
    let [top_down, bottom_up] = [down, up].map(|stages| cluster.iter().map(|&own| stages[own]).collect());
    Stages { cluster, top_down, bottom_up, stubs: callees.len(), drivers: callers.len() }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;
    use crate::methods::testing::assert_refused;

    fn ordered(calls: serde_json::Value) -> Result<IntegrationAnswer> {
        order(&serde_json::from_value(json!({ "calls": calls })).unwrap())
    }

    #[test]
    fn a_cycle_shares_a_stage() {
        let answer = ordered(json!({"app": ["lexer"], "lexer": ["parser"], "parser": ["lexer"]})).unwrap();
        assert_eq!(json!(answer.top_down), json!({"app": 1, "lexer": 2, "parser": 2}));
        assert_eq!((answer.bottom_up["app"], answer.stubs, answer.drivers), (2, 1, 1));
    }

    #[test]
    fn every_module_must_be_a_key() {
        assert_refused(ordered(json!({"app": ["log"]})), "calls: “app” calls “log”");
        assert_refused(ordered(json!({})), "calls: Name");
    }

    #[test]
    fn a_long_chain_needs_no_deep_stack() {
        assert_eq!(
            stages(30_001, &Vec::from_iter((0..30_000).map(|from| (from, from + 1)))).bottom_up[0],
            30_001
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..Default::default() })]

        #[test]
        fn stages_follow_their_definition(calls in prop::collection::vec((0..7usize, 0..7usize), 0..12)) {
            let mut reach: BTreeSet<_> = (0..7).map(|module| (module, module)).collect();
            for &(from, to) in calls.iter().cycle().take(7 * calls.len()) {
                for start in 0..7 {
                    reach.extend(reach.contains(&(start, from)).then_some((start, to)));
                }
            }
            let joined = |a, b| reach.contains(&(a, b)) && reach.contains(&(b, a));
            let outer = || calls.iter().filter(|call| !joined(call.0, call.1));
            let found = stages(7, &calls);
            for own in 0..7 {
                prop_assert!((0..7).all(|other| joined(own, other) == (found.cluster[own] == found.cluster[other])));
                let above = outer().filter(|call| joined(own, call.1)).map(|call| found.top_down[call.0]);
                let below = outer().filter(|call| joined(own, call.0)).map(|call| found.bottom_up[call.1]);
                prop_assert_eq!(found.top_down[own], 1 + above.max().unwrap_or(0));
                prop_assert_eq!(found.bottom_up[own], 1 + below.max().unwrap_or(0));
            }
            prop_assert_eq!(found.stubs, (0..7).filter(|&own| outer().any(|call| call.1 == own)).count());
            prop_assert_eq!(found.drivers, (0..7).filter(|&own| outer().any(|call| call.0 == own)).count());
        }
    }
}

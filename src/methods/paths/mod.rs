//! McCabe's complexity, and a basis of the paths through a flow graph.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Number;
use utoipa::ToSchema;

use super::check;
use crate::error::{Error, Result};
use crate::text;

mod graph;
pub use graph::{FlowGraph, Stray};

/// Within this, the count of paths is a finite number.
pub const MAX_EDGES: usize = 1_500;
pub const ADVISED_COMPLEXITY: usize = 10;
const MAX_ANSWER_BYTES: u64 = 20_000_000;

#[derive(Clone, Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PathsInput {
    pub entry: String,
    pub exit: String,
    /// Each is from and to. Parallel edges count.
    #[schema(value_type = Vec<Vec<String>>)]
    pub edges: Vec<(String, String)>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PathsAnswer {
    pub complexity: usize,
    /// All the walks from entry to exit. It is exact up to 2^53.
    #[schema(value_type = Option<f64>)]
    pub path_count: Option<Number>,
    /// Independent walks, as the nodes that they pass. The first is the baseline.
    pub paths: Vec<Vec<String>>,
    /// The same walks as positions in `edges`, from 0, which tells parallel edges apart.
    pub path_edges: Vec<Vec<usize>>,
    /// The reason for a null, and a warning of a complexity over 10.
    pub notes: Vec<String>,
}

pub fn find(input: &PathsInput) -> Result<PathsAnswer> {
    check::at_most("edges", input.edges.len() as u64, MAX_EDGES as u64)?;
    check::that(input.entry != input.exit, "exit", "Must differ from the entry.")?;
    let mut names = vec![&input.entry, &input.exit];
    let mut places = BTreeMap::from([(&input.entry, 0), (&input.exit, 1)]);
    let mut place = |name| {
        *places.entry(name).or_insert_with(|| {
            names.push(name);
            names.len() - 1
        })
    };
    let edges: Vec<_> = input.edges.iter().map(|(from, to)| (place(from), place(to))).collect();
    check::that(edges.iter().any(|edge| edge.0 == 0), "entry", "No edge leaves it.")?;
    check::that(edges.iter().any(|edge| edge.1 == 1), "exit", "No edge leads to it.")?;
    let graph = FlowGraph::new(names.len(), edges, 0, 1).map_err(|stray| {
        let (node, fault) = match stray {
            Stray::Unreached(node) => (node, "cannot be reached from the entry"),
            Stray::Trapped(node) => (node, "has no way to the exit"),
        };
        Error::field("edges", format!("{} {fault}.", text::quoted(names[node])))
    })?;

    let path_edges: Vec<_> = graph.basis().map(|(_, walk)| walk).collect();
    let bytes = path_edges.iter().flat_map(|walk| graph.visits(walk)).map(|node| names[node].len() as u64);
    check::that(
        bytes.sum::<u64>() <= MAX_ANSWER_BYTES,
        "edges",
        "The paths are too long. Shorten the names.",
    )?;
    let paths = path_edges.iter().map(|walk| graph.visits(walk).map(|node| names[node].clone()).collect());
    let (complexity, path_count) = (graph.complexity(), graph.path_count());
    let mut notes = vec![];
    if path_count.is_none() {
        notes.push("There is a loop, so the paths cannot be counted.".into());
    }
    if complexity > ADVISED_COMPLEXITY {
        notes.push(format!("The complexity is over {ADVISED_COMPLEXITY}."));
    }
    Ok(PathsAnswer { complexity, path_count, paths: paths.collect(), path_edges, notes })
}

#[cfg(test)]
mod tests;

//! A flow graph as it was written.

use super::{Aim, Goal, steps};
use crate::aids::dot;
use crate::aids::source::{fault, fault_at};
use crate::error::Result;
use crate::methods::paths::{FlowGraph, MAX_EDGES, Stray};
use crate::text;

pub struct Model {
    pub dot: dot::Graph,
    /// The nodes and edges of `dot`, then one last node, and an edge to it from each of `exits`.
    pub graph: FlowGraph,
    pub exits: Vec<usize>,
    /// Whether each node asks something, and so is no result.
    pub asks: Vec<bool>,
}

impl Model {
    pub fn read(model: &str) -> Result<Self> {
        let dot = dot::read(model)?;
        if let all @ [first, second, ..] = &dot.separate_clusters()[..] {
            return Err(fault(format!(
                "This holds {} functions, each in its own cluster, starting with {} and {}. A flow is one \
                 function. Keep one “subgraph” block and delete the others, or make a design for each.",
                all.len(),
                text::quoted(first),
                text::quoted(second),
            )));
        }
        let count = dot.nodes.len();
        if let Some(extra) = dot.edges.get(MAX_EDGES) {
            return Err(fault_at(
                extra.line,
                format!("A flow can have at most {MAX_EDGES} arrows. Split it."),
            ));
        }
        let (mut entered, mut ways) = (vec![false; count], vec![0; count]);
        for edge in &dot.edges {
            entered[edge.to] = true;
            ways[edge.from] += 1;
        }
        let entry = match dot.attributes.get("entry") {
            Some(given) => (dot.nodes.iter().position(|node| node.name == given.text))
                .or_else(|| dot.nodes.iter().position(|node| text::same(&node.name, &given.text)))
                .ok_or_else(|| given.fault("The entry must be the name of a node."))?,
            None => (0..count).find(|&node| !entered[node] && ways[node] > 0).unwrap_or(dot.edges[0].from),
        };
        let exits: Vec<_> = (0..count).filter(|&node| ways[node] == 0).collect();
        if exits.is_empty() {
            return Err(fault("The flow never ends. Add an arrow to a last node, which no arrow leaves."));
        }
        let edges =
            dot.edges.iter().map(|edge| (edge.from, edge.to)).chain(exits.iter().map(|&exit| (exit, count)));
        let graph = FlowGraph::new(count + 1, edges.collect(), entry, count).map_err(|stray| {
            let start = dot.nodes[entry].quoted();
            let (node, cause) = match stray {
                Stray::Unreached(node) => (node, format!("cannot be reached from the start, {start}. Add an arrow to it, check its spelling, or name the start with entry=name.")),
                Stray::Trapped(node) => (node, "never leads to an end. Add an arrow out of its loop.".into()),
            };
            // An exit that is not reached comes before the last node.
            let node = &dot.nodes[node.min(count - 1)];
            fault_at(node.line, format!("{} {cause}", node.quoted()))
        })?;
        let asks =
            |node: &dot::Node| node.shown().ends_with(['?', '？']) || node.attributes.has("shape", "diamond");
        let asks = dot.nodes.iter().zip(ways).map(|(node, ways)| ways > 1 && asks(node)).collect();
        Ok(Self { dot, graph, exits, asks })
    }

    pub fn quoted(&self, node: usize) -> String {
        text::quoted(self.dot.nodes[node].shown())
    }

    pub fn key(&self, node: usize) -> String {
        text::fold(&self.dot.nodes[node].name)
    }

    pub fn route(&self, walk: &[usize]) -> String {
        let nodes = self.graph.visits(walk).filter_map(|node| self.dot.nodes.get(node));
        let names: Vec<_> = nodes.map(|node| text::cut_middle(&node.name, 40, "…")).collect();
        text::cut_middle(&names.join(" → "), 1_000, " … ").into()
    }

    /// A basis path is known by the one choice in which it departs from earlier ones.
    pub fn path_goal(&self, flip: Option<usize>, walk: Vec<usize>) -> Goal {
        let (identity, name) = match flip.and_then(|edge| self.dot.edges.get(edge)) {
            None => {
                let end = walk.last().map_or(self.graph.entry, |&edge| self.graph.edges[edge].0);
                ("main path".into(), format!("Main path, to {}", self.quoted(end)))
            }
            Some(edge) if edge.label.is_empty() => (
                format!("path|{}|to {}", self.key(edge.from), self.key(edge.to)),
                format!("Path from {} to {}", self.quoted(edge.from), self.quoted(edge.to)),
            ),
            Some(edge) => (
                format!("path|{}|{}", self.key(edge.from), text::fold(&edge.label)),
                format!("Path: {}", steps::condition(self, edge)),
            ),
        };
        Goal { identity, name, aim: Aim::Path(walk) }
    }
}

//! Directed graphs in Graphviz's DOT language, as people and tools write it.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::{Diagram, source};
use crate::error::{Error, Result};
use crate::text;

mod labels;
mod parser;
#[cfg(test)]
mod tests;
mod tokens;

const NODE_LIMIT: usize = 5_000;
const EDGE_LIMIT: usize = 10_000;

/// By their names in lower case.
#[derive(Clone, Debug, Default)]
pub struct Attributes(BTreeMap<String, Value>);

#[derive(Clone, Debug)]
pub struct Value {
    pub text: String,
    pub line: usize,
    is_html: bool,
}

#[derive(Debug, Default)]
pub struct Graph {
    pub attributes: Attributes,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// The names of the outermost clusters.
    clusters: Vec<String>,
}

#[derive(Debug)]
pub struct Node {
    pub name: String,
    /// Where it is first named.
    pub line: usize,
    /// As one line of plain text.
    pub label: Option<String>,
    pub attributes: Attributes,
    cluster: Option<usize>,
}

#[derive(Debug)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub line: usize,
    /// As one line of plain text, which may be empty.
    pub label: String,
    pub attributes: Attributes,
    port: Option<String>,
}

pub fn read(model: &str) -> Result<Graph> {
    let mut graph = parser::parse(tokens::split(model)?)?;
    // Tools add invisible edges to steer the layout.
    graph.edges.retain(|edge| !edge.attributes.has("style", "invis"));
    if graph.edges.is_empty() {
        return Err(source::fault("There is no arrow yet. Write one as: first -> second"));
    }
    let mut ports = vec![];
    for node in &mut graph.nodes {
        let (label, fields) = labels::of_node(node);
        node.label = label;
        ports.push(fields);
    }
    for edge in &mut graph.edges {
        // LLVM names a branch in the field of the record that it leaves.
        let field = || ports[edge.from].get(edge.port.as_ref()?).cloned();
        let label = edge.attributes.text("label").or_else(|| edge.attributes.text("xlabel"));
        edge.label = label.or_else(field).unwrap_or_default();
        if edge.attributes.has("dir", "back") {
            (edge.from, edge.to) = (edge.to, edge.from);
        }
    }
    Ok(graph)
}

impl Graph {
    /// The outermost clusters that hold an edge, and that no edge enters or leaves.
    pub fn separate_clusters(&self) -> Vec<&str> {
        let mut separate = BTreeMap::new();
        for edge in &self.edges {
            let ends = [edge.from, edge.to].map(|node| self.nodes[node].cluster);
            for cluster in ends.into_iter().flatten() {
                *separate.entry(cluster).or_insert(true) &= ends[0] == ends[1];
            }
        }
        separate.into_iter().filter(|it| it.1).map(|it| self.clusters[it.0].as_str()).collect()
    }

    pub fn diagram(&self, ends: Vec<usize>) -> Diagram {
        let nodes = self.nodes.iter().map(|node| node.shown().to_owned()).collect();
        let edges = self.edges.iter().map(|edge| (edge.from, edge.to, edge.label.clone())).collect();
        Diagram { nodes, edges, ends }
    }
}

impl Node {
    pub fn shown(&self) -> &str {
        self.label.as_deref().filter(|label| !label.is_empty()).unwrap_or(&self.name)
    }

    pub fn quoted(&self) -> String {
        text::quoted(&self.name)
    }
}

impl Attributes {
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// As one line of plain text, unless it is empty.
    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).map(labels::plain).filter(|text| !text.is_empty())
    }

    /// Whether the value holds a word, which is given in lower case.
    pub fn has(&self, name: &str, word: &str) -> bool {
        self.get(name).is_some_and(|value| text::fold(&value.text).contains(word))
    }
}

impl Value {
    pub fn fault(&self, cause: impl Display) -> Error {
        source::fault_at(self.line, cause)
    }
}

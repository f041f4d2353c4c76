//! DOT's statements.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::tokens::{Kind, Token};
use super::{Attributes, EDGE_LIMIT, Edge, Graph, NODE_LIMIT, Node, labels};
use crate::aids::source::fault_at;
use crate::error::Result;
use crate::text;

mod words;

const DEPTH_LIMIT: usize = 32;
/// A default is copied to every node or edge, so a short text could otherwise fill the memory.
const COPIED_BYTES_LIMIT: usize = 8_000_000;

#[derive(Default)]
struct Parser {
    tokens: VecDeque<Token>,
    /// Of the last token taken.
    line: usize,
    graph: Graph,
    by_name: BTreeMap<String, usize>,
    by_folded_name: BTreeMap<String, usize>,
    /// A strict graph's one edge for each pair of nodes.
    strict: Option<BTreeMap<(usize, usize), usize>>,
    copied_bytes: usize,
}

#[derive(Default)]
struct Scope {
    node: Attributes,
    edge: Attributes,
    depth: usize,
}

/// Nodes, each with its port.
type End = Vec<(usize, Option<String>)>;

pub fn parse(tokens: Vec<Token>) -> Result<Graph> {
    let mut parser = Parser { tokens: tokens.into(), line: 1, ..Parser::default() };
    parser.strict = parser.take("strict").then(BTreeMap::new);
    if !parser.sees(1, "[") && parser.take("graph") {
        return Err(parser.fault("The arrows need a direction. Write digraph in place of graph."));
    }
    if parser.take("digraph") {
        parser.block(Scope::default())?;
    } else {
        parser.statements(Scope::default())?;
    }
    parser.take(";");
    match parser.tokens.front() {
        Some(extra) => {
            Err(fault_at(extra.line, "This is past the end of the graph. Remove it, or an extra }."))
        }
        None => Ok(parser.graph),
    }
}

impl Parser {
    fn block(&mut self, scope: Scope) -> Result<BTreeSet<usize>> {
        if !self.take("{") {
            self.word("{")?;
            self.take("{").then_some(()).ok_or_else(|| self.wants("{"))?;
        }
        if scope.depth > DEPTH_LIMIT {
            return Err(self.fault(&format!("Braces can be nested at most {DEPTH_LIMIT} deep.")));
        }
        let line = self.line;
        let members = self.statements(scope)?;
        self.take("}")
            .then_some(members)
            .ok_or_else(|| fault_at(line, "This { has no end. Add } after its contents."))
    }

    /// Gives the nodes that they name.
    fn statements(&mut self, mut scope: Scope) -> Result<BTreeSet<usize>> {
        let mut members = BTreeSet::new();
        while !self.tokens.is_empty() && !self.sees(0, "}") {
            if self.sees(1, "[") && self.take("node") {
                scope.node.0.extend(self.attributes()?.0);
            } else if self.sees(1, "[") && self.take("edge") {
                scope.edge.0.extend(self.attributes()?.0);
            } else if self.sees(1, "=") || self.sees(1, "[") && self.take("graph") {
                let given = if self.sees(0, "[") { self.attributes()?.0 } else { [self.attribute()?].into() };
                self.graph.attributes.0.extend(given.into_iter().filter(|_| scope.depth == 0));
            } else if !self.take(";") {
                members.extend(self.chain(&scope)?.iter().flatten().map(|end| end.0));
            }
        }
        Ok(members)
    }

    /// Nodes, or edges from each end to the next.
    fn chain(&mut self, scope: &Scope) -> Result<Vec<End>> {
        let (mut ends, mut lines) = (vec![self.end(scope)?], vec![]);
        while self.take("->") {
            lines.push(self.line);
            ends.push(self.end(scope)?);
        }
        if self.take("--") {
            return Err(self.fault("An arrow needs a direction. Write -> in place of --."));
        }
        let given = self.attributes()?;
        for &(node, _) in ends[0].iter().filter(|_| lines.is_empty()) {
            let copy = self.copy(&given)?;
            self.graph.nodes[node].attributes.0.extend(copy.0);
        }
        for (pair, line) in ends.windows(2).zip(lines) {
            for ((from, port), &(to, _)) in
                pair[0].iter().flat_map(|from| pair[1].iter().map(move |to| (from, to)))
            {
                let (from, next) = (*from, self.graph.edges.len());
                let edge =
                    self.strict.as_mut().map_or(next, |known| *known.entry((from, to)).or_insert(next));
                if edge == EDGE_LIMIT {
                    return Err(self.fault(&format!("A graph can have at most {EDGE_LIMIT} arrows.")));
                } else if edge == next {
                    let (attributes, port) = (self.copy(&scope.edge)?, port.clone());
                    self.graph.edges.push(Edge { from, to, line, label: String::new(), attributes, port });
                }
                let copy = self.copy(&given)?;
                self.graph.edges[edge].attributes.0.extend(copy.0);
            }
        }
        Ok(ends)
    }

    fn end(&mut self, scope: &Scope) -> Result<End> {
        if self.take("subgraph") || self.sees(0, "{") {
            let inner = Scope {
                node: self.copy(&scope.node)?,
                edge: self.copy(&scope.edge)?,
                depth: scope.depth + 1,
            };
            let name = self.tokens.front().map(|token| &token.text);
            let cluster = name.filter(|name| scope.depth == 0 && name.starts_with("cluster")).cloned();
            let members = self.block(inner)?;
            if let Some(name) = cluster {
                for &node in &members {
                    self.graph.nodes[node].cluster = Some(self.graph.clusters.len());
                }
                self.graph.clusters.push(name);
            }
            return Ok(members.into_iter().map(|node| (node, None)).collect());
        }
        let mut nodes = vec![];
        while nodes.is_empty() || self.take(",") {
            let (node, mut port) = (self.node(scope)?, None);
            while self.take(":") {
                let word = self.word("a port after the colon")?;
                port.get_or_insert_with(|| text::bounded(&word.text, text::NAME_LIMIT).into());
            }
            nodes.push((node, port));
        }
        Ok(nodes)
    }

    /// Tools quote names, and may tell them apart by letter case. People seldom do either.
    fn node(&mut self, scope: &Scope) -> Result<usize> {
        let Token { kind, text: name, line } = self.word("a name")?;
        let (folded, next) = (text::fold(&name), self.graph.nodes.len());
        let alike = || self.by_folded_name.get(&folded).filter(|_| kind == Kind::Bare);
        match self.by_name.get(&name).or_else(alike) {
            Some(&known) => return Ok(known),
            None if folded.is_empty() => return Err(self.fault("A name cannot be empty.")),
            None if next == NODE_LIMIT => {
                return Err(self.fault(&format!("A graph can have at most {NODE_LIMIT} nodes.")));
            }
            None => {}
        }
        let attributes = self.copy(&scope.node)?;
        self.graph.nodes.push(Node {
            name: labels::tidy(&name.replace("\\n", " ")),
            line,
            label: None,
            cluster: None,
            attributes,
        });
        self.by_folded_name.entry(folded).or_insert(next);
        self.by_name.insert(name, next);
        Ok(next)
    }

    fn copy(&mut self, attributes: &Attributes) -> Result<Attributes> {
        self.copied_bytes +=
            32 + attributes.0.iter().map(|(name, value)| 32 + name.len() + value.text.len()).sum::<usize>();
        let fits = self.copied_bytes <= COPIED_BYTES_LIMIT;
        fits.then(|| attributes.clone()).ok_or_else(|| {
            self.fault("The graph is too large. Shorten the settings that nodes or arrows share.")
        })
    }
}

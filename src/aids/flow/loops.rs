//! Loops, and walks that make a given number of passes. A pass starts with an edge from the head into the loop.

use std::collections::BTreeSet;

use petgraph::algo::{dominators, is_cyclic_directed};
use petgraph::graph::DiGraph;

use super::{Aim, Goal, Model};
use crate::aids::Worked;
use crate::error::Result;

const PASS_LIMIT: usize = 1_000;

pub struct Loop {
    /// The one node by which it is entered.
    head: usize,
    /// Whether each node is in it.
    holds: Vec<bool>,
    /// From the head back to it.
    round: Vec<usize>,
    /// An edge from the head that leaves it. Without one, there is always a pass.
    skip: Option<usize>,
    max: Option<usize>,
    pub beyond: Option<String>,
}

pub fn find(model: &Model, worked: &mut Worked) -> Result<Vec<Loop>> {
    let graph = &model.graph;
    let whole = DiGraph::<(), (), usize>::from_edges(&graph.edges);
    let dominators = dominators::simple_fast(&whole, graph.entry.into());
    let returns = |&(from, to): &(usize, usize)| {
        dominators.dominators(from.into()).is_some_and(|mut all| all.any(|node| node.index() == to))
    };
    let (back, forward): (Vec<_>, Vec<_>) = graph.edges.iter().copied().partition(returns);
    if is_cyclic_directed(&DiGraph::<(), (), usize>::from_edges(forward)) {
        worked.warn(
            "A loop can be entered at more than one node, so its passes are not counted. Give it one way in.",
        );
    }
    let mut loops = vec![];
    for (head, node) in model.dot.nodes.iter().enumerate() {
        let mut waiting: Vec<_> = back.iter().filter(|edge| edge.1 == head).map(|edge| edge.0).collect();
        let (max, beyond) = (node.attributes.get("max"), node.attributes.get("beyond"));
        if let (Some(beyond), None) = (beyond, max) {
            return Err(beyond.fault("Give the most passes too, such as max=5."));
        } else if let (Some(max), true) = (max, waiting.is_empty()) {
            return Err(max.fault(format!(
                "No loop starts at {}. Put max on the node that the loop comes back to.",
                node.quoted()
            )));
        } else if waiting.is_empty() {
            continue;
        }
        let max = max.map(|max| {
            let passes = max.text.trim().parse().ok().filter(|passes| (1..=PASS_LIMIT).contains(passes));
            passes.ok_or_else(|| max.fault(format!("max must be a whole number from 1 to {PASS_LIMIT}.")))
        });
        let mut holds = vec![false; graph.leaving.len()];
        holds[head] = true;
        while let Some(member) = waiting.pop() {
            if !std::mem::replace(&mut holds[member], true) {
                waiting.extend(graph.entering[member].iter().map(|&edge| graph.edges[edge].0));
            }
        }
        let round = graph.ways_from(head, |node| holds[node])(head).unwrap_or_default();
        let skip = graph.leaving[head].iter().copied().find(|&edge| !holds[graph.edges[edge].1]);
        loops.push(Loop {
            head,
            holds,
            round,
            skip,
            max: max.transpose()?,
            beyond: node.attributes.text("beyond"),
        });
    }
    if let Some(open) = loops.iter().find(|own| own.max.is_some() && own.beyond.is_none()) {
        let name = model.dot.nodes[open.head].quoted();
        worked.say(format!("To test one pass too many, say what happens then: add beyond=\"…\" to {name}."));
    }
    Ok(loops)
}

impl Loop {
    pub fn goals(&self, index: usize, model: &Model) -> Vec<Goal> {
        let goal = |key: &str, what: &str, aim| Goal {
            identity: format!("loop|{}|{key}", model.key(self.head)),
            name: format!("Loop at {}: {what}", model.quoted(self.head)),
            aim,
        };
        let possible = usize::from(self.skip.is_none())..=self.max.unwrap_or(2);
        let counts = BTreeSet::from_iter([0, 1, 2, possible.end() - 1, *possible.end()]);
        let within = counts.into_iter().filter(|passes| possible.contains(passes)).map(|passes| {
            let aim = Aim::Passes(index, passes);
            match passes {
                0 => goal("0", "no pass", aim),
                1 => goal("1", "1 pass", aim),
                2 => goal("2", "2 passes", aim),
                _ if Some(passes) == self.max => goal("most", &format!("{passes} passes, the most"), aim),
                _ => goal("below", &format!("{passes} passes, one below the most"), aim),
            }
        });
        let beyond = self.beyond.as_ref().map(|_| goal("beyond", "one pass too many", Aim::Beyond(index)));
        within.chain(beyond).collect()
    }

    pub fn walk(&self, passes: usize, model: &Model) -> Vec<usize> {
        let graph = &model.graph;
        let (rounds, from) =
            self.skip.map_or_else(|| (passes - 1, self.head), |edge| (passes, graph.edges[edge].1));
        [graph.way_to(self.head), self.round.repeat(rounds), Vec::from_iter(self.skip), graph.way_on(from)]
            .concat()
    }

    /// Makes the most passes, and stops at the choice that asks for another.
    pub fn overrun(&self, model: &Model) -> Vec<usize> {
        let mut walk =
            [model.graph.way_to(self.head), self.round.repeat(self.max.unwrap_or_default())].concat();
        walk.extend(self.skip.and(self.round.first()));
        let choice = walk.iter().rposition(|&edge| model.graph.leaving[model.graph.edges[edge].0].len() > 1);
        walk.truncate(choice.map_or(walk.len(), |choice| choice + 1));
        walk
    }

    /// How many passes a walk makes, each time that it comes to the loop.
    pub fn passes(&self, walk: &[usize], model: &Model) -> Vec<usize> {
        let (mut counts, mut count) = (vec![], 0);
        for (from, to) in walk.iter().map(|&edge| model.graph.edges[edge]) {
            count += usize::from(from == self.head && self.holds[to]);
            if self.holds[from] && !self.holds[to] {
                counts.push(std::mem::take(&mut count));
            }
        }
        counts
    }
}

//! A cause-effect graph, and the effects of each combination of its causes.

use indexmap::IndexMap;
use itertools::Itertools;

use super::expression::Expression;
use crate::aids::source;
use crate::aids::worked::Diagram;
use crate::error::Result;
use crate::text::quoted;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Cause,
    Between,
    Effect,
}

#[derive(Debug)]
pub struct Node {
    pub name: String,
    pub text: String,
    pub role: Role,
    pub line: usize,
    pub definition: Option<Expression>,
    pub masked_by: Vec<usize>,
}

impl Node {
    fn inputs(&self) -> impl Iterator<Item = (usize, String)> {
        let masks = self.masked_by.iter().map(|&other| (other, "masks".into()));
        self.definition.iter().flat_map(Expression::inputs).chain(masks)
    }
}

#[derive(Debug)]
pub enum Constraint {
    Exclusive(Vec<usize>),
    Inclusive(Vec<usize>),
    Requires(usize, usize),
}

impl Constraint {
    fn truth(&self, nodes: &[u64]) -> u64 {
        // Where at least one holds, and where at least two do.
        let tally = |list: &[usize]| {
            list.iter().fold((0, 0), |(one, two), &it| (one | nodes[it], two | one & nodes[it]))
        };
        match self {
            Self::Exclusive(list) => !tally(list).1,
            Self::Inclusive(list) => tally(list).0,
            Self::Requires(a, b) => !nodes[*a] | nodes[*b],
        }
    }
}

#[derive(Debug, Default)]
pub struct Graph {
    /// By the keys of their names.
    pub nodes: IndexMap<String, Node>,
    pub constraints: Vec<Constraint>,
}

impl Graph {
    pub fn all(&self, role: Role) -> Vec<usize> {
        self.nodes.values().positions(|node| node.role == role).collect()
    }

    /// For each combination that is permitted, a bit for each effect. The last cause changes fastest.
    pub fn evaluate(&self) -> Result<Vec<Option<u64>>> {
        let (order, causes, effects) = (self.order()?, self.all(Role::Cause), self.all(Role::Effect));
        let (count, mut truths, mut results) = (1usize << causes.len(), vec![0; self.nodes.len()], vec![]);
        for start in (0..count).step_by(64) {
            for (place, &cause) in causes.iter().rev().enumerate() {
                truths[cause] = (0..64).map(|bit| ((start as u64 + bit) >> place & 1) << bit).sum();
            }
            for &index in &order {
                if let Node { definition: Some(definition), masked_by, .. } = &self.nodes[index] {
                    truths[index] =
                        masked_by.iter().fold(definition.truth(&truths), |left, &by| left & !truths[by]);
                }
            }
            let permitted =
                self.constraints.iter().fold(!0, |all, constraint| all & constraint.truth(&truths));
            results.extend((0..count.min(64)).map(|bit| {
                let holding =
                    effects.iter().enumerate().map(|(place, &effect)| (truths[effect] >> bit & 1) << place);
                (permitted >> bit & 1 == 1).then(|| holding.sum::<u64>())
            }));
        }
        Ok(results)
    }

    /// The nodes, each after those that it depends on.
    fn order(&self) -> Result<Vec<usize>> {
        let inputs = self.nodes.values().map(|node| node.inputs().map(|it| it.0).collect_vec()).collect_vec();
        let (mut order, mut placed) = (vec![], vec![false; inputs.len()]);
        while let Some(mut node) = placed.iter().position(|placed| !placed) {
            let mut steps = 0;
            while let Some(&earlier) = inputs[node].iter().find(|&&input| !placed[input]) {
                (node, steps) = (earlier, steps + 1);
                if steps > inputs.len() {
                    let Node { name, line, .. } = &self.nodes[node];
                    let cause = format!(
                        "{} depends on itself, through “=” or “masks”. Break the circle.",
                        quoted(name)
                    );
                    return Err(source::fault_at(*line, cause));
                }
            }
            placed[node] = true;
            order.push(node);
        }
        Ok(order)
    }

    pub fn diagram(&self) -> Diagram {
        let nodes = self.nodes.values().enumerate();
        let edges = nodes.flat_map(|(to, node)| node.inputs().map(move |(from, label)| (from, to, label)));
        let requirements = self.constraints.iter().filter_map(|constraint| match *constraint {
            Constraint::Requires(from, to) => Some((from, to, "requires".into())),
            _ => None,
        });
        Diagram {
            nodes: self.nodes.values().map(|node| node.name.clone()).collect(),
            edges: edges.chain(requirements).unique().collect(),
            ends: self.all(Role::Effect),
        }
    }
}

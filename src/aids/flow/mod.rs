//! Basis paths, loop cases and definition-use pairs from a flow graph.

use std::collections::BTreeSet;

use serde_json::json;

use super::{CASE_LIMIT, Generated, Worked};
use crate::error::Result;
use crate::methods::paths::ADVISED_COMPLEXITY;
use crate::text::{self, counted};

mod data;
mod loops;
mod model;
mod steps;
#[cfg(test)]
mod tests;

use data::Data;
use loops::Loop;
use model::Model;

pub const EXAMPLE: &str = include_str!("example.dot");
pub const HELP: &str = "\
Write a graph in DOT, or paste one function's graph from a tool.

- `pay [label=\"The form is shown\"]` says what happens at a node. A label that ends in `?` is a question.
- `pay -> paid [label=\"Pay by card\"]` is an arrow, with the condition or action that leads along it. \
Label every arrow of a choice, and put the usual one first.
- The flow starts at the node that no arrow enters, or at `entry=name`. It ends wherever no arrow leaves.
- `max=5`, on the node that a loop comes back to, is its most passes. `beyond=\"…\"` says what happens on \
trying one more.
- `def=\"total, tax\"` lists the data that a node sets, and `use=\"total\"` the data that it reads first.
- `#` starts a comment.";

/// The most text in all the steps of a model's cases, and the most edges that they walk.
const TEXT_LIMIT: usize = 5_000_000;
const WALK_LIMIT: usize = 100_000;

struct Goal {
    /// The identity and the title of a case that is made for it.
    identity: String,
    name: String,
    aim: Aim,
}

enum Aim {
    Path(Vec<usize>),
    /// A loop, and a number of passes through it.
    Passes(usize, usize),
    /// One pass more than a loop allows.
    Beyond(usize),
    Pair(data::Pair),
}

struct Analysis {
    model: Model,
    loops: Vec<Loop>,
    data: Data,
    goals: Vec<Goal>,
}

pub fn work(model: &str) -> Result<Worked> {
    let mut worked = Worked { goal_noun: "coverage item", ..Worked::default() };
    let analysis = Analysis::new(Model::read(model)?, &mut worked)?;
    match analysis.cases() {
        Ok(cases) => worked.cases = cases,
        Err(obstacle) => worked.obstacle = Some(obstacle),
    }
    let Analysis { model, goals, loops, data } = analysis;
    let mut first_cases = vec![""; goals.len()];
    for case in worked.cases.iter().rev() {
        case.covers.iter().flatten().for_each(|&goal| first_cases[goal] = &case.title);
    }
    let (mut paths, mut others) = (vec![], vec![]);
    for (goal, case) in goals.iter().zip(first_cases) {
        match &goal.aim {
            Aim::Path(walk) => paths.push((goal.name.clone(), walk)),
            _ => others.push([goal.name.clone(), case.to_owned()]),
        }
    }
    let paths = paths.into_iter().map(|(name, walk)| [name, model.route(walk)]);
    worked.tabulate("Basis paths", ["Path", "Nodes"], paths);
    worked.tabulate("Loops and definition-use pairs", ["To cover", "First case that covers it"], others);
    worked.figures = json!({
        "complexity": model.graph.complexity(),
        "path_count": model.graph.path_count(),
        "loops": loops.len(),
        "definition_use_pairs": data.pairs.len(),
    });
    worked.diagram = Some(model.dot.diagram([vec![model.graph.entry], model.exits].concat()));
    worked.goals = goals.into_iter().map(|goal| goal.name).collect();
    Ok(worked)
}

impl Analysis {
    fn new(model: Model, worked: &mut Worked) -> Result<Self> {
        let complexity = model.graph.complexity();
        let all =
            model.graph.path_count().map_or("A loop leaves the number of all paths open.".into(), |count| {
                format!("The number of all paths is {count}.")
            });
        let (start, paths) = (model.quoted(model.graph.entry), counted(complexity, "basis path"));
        worked.say(format!("McCabe complexity is {complexity}: {paths} from {start}. {all}"));
        if complexity > ADVISED_COMPLEXITY {
            worked
                .warn(format!("The complexity is over {ADVISED_COMPLEXITY}. Consider splitting this flow."));
        }
        let (loops, data) = (loops::find(&model, worked)?, Data::read(&model, worked)?);
        worked.say("The graph cannot show whether conditions rule each other out, so check that each path can happen.");

        let mut goals: Vec<_> = model.graph.basis().map(|(flip, walk)| model.path_goal(flip, walk)).collect();
        goals.extend(loops.iter().enumerate().flat_map(|(index, own)| own.goals(index, &model)));
        goals.extend(data.pairs.iter().map(|&pair| data.goal(pair, &model)));
        let (mut identities, mut names) = (BTreeSet::new(), BTreeSet::new());
        for goal in &mut goals {
            goal.identity = distinct(&goal.identity, &mut identities);
            goal.name = distinct(&goal.name, &mut names);
        }
        Ok(Self { model, loops, data, goals })
    }

    /// A case for each goal that no earlier case covers, or else the obstacle.
    fn cases(&self) -> Result<Vec<Generated>, String> {
        steps::check_labels(&self.model)?;
        let (mut cases, mut covered, mut size, mut length) = (vec![], vec![false; self.goals.len()], 0, 0);
        for (index, goal) in self.goals.iter().enumerate() {
            if covered[index] {
                continue;
            }
            let (walk, beyond) = self.walk(&goal.aim);
            let steps = steps::along(&self.model, &walk, beyond)?;
            size += steps.iter().map(|(action, expected)| action.len() + expected.len()).sum::<usize>();
            length += walk.len();
            if cases.len() == CASE_LIMIT || size > TEXT_LIMIT || length > WALK_LIMIT {
                return Err(
                    "The cases would be too many or too long. Split the flow into smaller ones.".into()
                );
            }
            let covers = if beyond.is_some() { vec![index] } else { self.covers(&walk) };
            covers.iter().for_each(|&goal| covered[goal] = true);
            let (identity, title, text) =
                (goal.identity.clone(), goal.name.clone(), steps::start(&self.model));
            cases.push(Generated {
                identity,
                title,
                text,
                steps,
                covers: vec![covers],
                ..Generated::default()
            });
        }
        Ok(cases)
    }

    /// With what happens in place of its last node, if it tries to pass a loop's bound.
    fn walk(&self, aim: &Aim) -> (Vec<usize>, Option<&str>) {
        match *aim {
            Aim::Path(ref walk) => (walk.clone(), None),
            Aim::Passes(index, passes) => (self.loops[index].walk(passes, &self.model), None),
            Aim::Beyond(index) => {
                (self.loops[index].overrun(&self.model), self.loops[index].beyond.as_deref())
            }
            Aim::Pair(pair) => (self.data.walk(pair, &self.model), None),
        }
    }

    fn covers(&self, walk: &[usize]) -> Vec<usize> {
        let passes: Vec<_> = self.loops.iter().map(|own| own.passes(walk, &self.model)).collect();
        let pairs = self.data.exercised(walk, &self.model);
        let covers = |goal: &usize| match &self.goals[*goal].aim {
            Aim::Path(path) => path == walk,
            Aim::Passes(index, count) => passes[*index].contains(count),
            Aim::Beyond(_) => false,
            Aim::Pair(pair) => pairs.contains(pair),
        };
        (0..self.goals.len()).filter(covers).collect()
    }
}

/// Short enough for a title, and numbered if it is taken.
fn distinct(name: &str, taken: &mut BTreeSet<(String, usize)>) -> String {
    let name = text::bounded(name, text::NAME_LIMIT - 10).into_owned();
    let last = taken.range((name.clone(), 0)..(name.clone(), usize::MAX)).next_back();
    let number = last.map_or(1, |last| last.1 + 1);
    taken.insert((name.clone(), number));
    if number == 1 { name } else { format!("{name} ({number})") }
}

//! Cause-effect graphs, which reduce to decision tables.

mod expression;
mod graph;
mod language;
#[cfg(test)]
mod tests;

use indexmap::IndexSet;
use itertools::Itertools;
use serde_json::json;

use self::graph::{Graph, Node, Role};
use self::language::Model;
use super::decisions::suite::{Condition, Logic};
use super::source;
use super::worked::{CASE_LIMIT, Worked};
use crate::error::Result;
use crate::methods::decisions::reduction::{join, reduce};
use crate::methods::decisions::space::Space;
use crate::text::{counted, quoted};

pub const EXAMPLE: &str = include_str!("example.txt");
pub const HELP: &str = include_str!("help.md");

const MAX_OUTCOMES: usize = 1 << 16;

pub fn work(model: &str) -> Result<Worked> {
    let Model { graph, settings, otherwise } = language::read(model)?;
    let [causes, effects] = [Role::Cause, Role::Effect]
        .map(|role| graph.all(role).into_iter().map(|it| &graph.nodes[it]).collect_vec());
    let (mut sets, mut grid) = (IndexSet::new(), vec![]);
    for set in graph.evaluate()? {
        grid.push(set.map(|set| sets.insert_full(set).0 as u32));
        if sets.len() > MAX_OUTCOMES {
            return Err(source::fault(format!(
                "The effects combine in over {MAX_OUTCOMES} ways. Split the model."
            )));
        }
    }
    // The last action is what happens otherwise.
    let actions = |&set: &u64| match set {
        0 => vec![effects.len()],
        _ => (0..effects.len()).filter(|effect| set >> effect & 1 == 1).collect(),
    };
    let wording = |node: &&Node| if node.text.is_empty() { node.name.clone() } else { node.text.clone() };
    let logic = Logic {
        settings,
        conditions: causes.iter().map(|cause| Condition::yes_or_no(&cause.name, &wording(cause))).collect(),
        space: Space::new(vec![2; causes.len()]).map_err(source::fault)?,
        actions: effects.iter().map(wording).chain([otherwise.clone()]).collect(),
        outcomes: sets.iter().map(actions).collect(),
        grid,
    };
    let mut rules = reduce(&logic.space, &logic.grid).take(CASE_LIMIT + 1).collect_vec();
    let whole = rules.len() <= CASE_LIMIT;
    if whole {
        join(&mut rules, &logic.grid);
    }

    let mut worked = Worked { diagram: Some(graph.diagram()), ..Default::default() };
    let combinations = logic.grid.iter().flatten().count();
    worked.figures = json!({
        "causes": causes.len(), "effects": effects.len(),
        "combinations": combinations, "rules": whole.then_some(rules.len()),
    });
    let size = if whole { counted(rules.len(), "rule") } else { format!("more than {CASE_LIMIT} rules") };
    worked
        .say(format!("The graph reduces to {size}, for {}.", counted(combinations, "permitted combination")));
    let rows = rules
        .iter()
        .zip(1..)
        .map(|((when, first), at)| (at.to_string(), when.clone(), logic.outcome(*first, "; ")));
    logic.tabulate(&mut worked, "Decision table", ["Rule", "Effects"], rows);
    warn_of_idle_nodes(&graph, sets.iter().fold(0, |all, set| all | set), &mut worked);

    let silent = sets.get_index_of(&0).filter(|_| otherwise.is_empty());
    if combinations == 0 {
        worked.obstacle = Some("The constraints permit no combination of causes. Remove one of them.".into());
    } else if let Some(node) = effects.iter().find(|effect| effect.text.is_empty()) {
        worked.obstacle =
            Some(format!("Say what happens, after “effect {}:” on line {}.", node.name, node.line));
    } else if let Some(each) = silent.and_then(|set| logic.grid.iter().position(|&it| it == Some(set as u32)))
    {
        let inputs = logic.describe(&logic.exactly(each));
        worked.obstacle =
            Some(format!("No effect follows from {inputs}. Say what happens on a line “otherwise:”."));
    }
    logic.generate(&rules, &mut worked);
    Ok(worked)
}

/// Takes a bit for each effect that can happen.
fn warn_of_idle_nodes(graph: &Graph, possible: u64, worked: &mut Worked) {
    for (_, effect) in
        graph.all(Role::Effect).into_iter().enumerate().filter(|(bit, _)| possible >> bit & 1 == 0)
    {
        worked.warn(format!("{} can never happen.", quoted(&graph.nodes[effect].name)));
    }
    let definitions = graph.nodes.values().filter_map(|node| node.definition.as_ref());
    let used: IndexSet<usize> = definitions.flat_map(|it| it.inputs()).map(|(node, _)| node).collect();
    for node in graph.all(Role::Between).into_iter().filter(|node| !used.contains(node)) {
        worked.warn(format!("{} is not an effect, and nothing uses it.", quoted(&graph.nodes[node].name)));
    }
    for node in graph.all(Role::Cause).into_iter().filter(|node| !used.contains(node)) {
        worked.say(format!("No expression uses the cause {}.", quoted(&graph.nodes[node].name)));
    }
}

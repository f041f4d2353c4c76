//! A walk as steps: arrows say what to do, and nodes what should happen. Each error is an obstacle.

use std::collections::BTreeSet;

use super::Model;
use crate::aids::dot::{Edge, Node};
use crate::aids::worked::STEP_LIMIT;
use crate::text;

/// Labels that mean nothing without their node.
const ANSWERS: [&str; 9] = ["yes", "no", "y", "n", "true", "false", "t", "f", "else"];

pub fn check_labels(model: &Model) -> Result<(), String> {
    // A name of several words says as much as a label.
    let unlabelled = |node: &&Node| node.label.is_none() && !node.name.contains(' ');
    if let Some(node) = model.dot.nodes.iter().find(unlabelled) {
        let (line, name) = (node.line, node.quoted());
        return Err(format!("Line {line}: Say what happens at {name}: give that node a [label=\"…\"]."));
    }
    let mut seen = BTreeSet::new();
    for edge in model.dot.edges.iter().filter(|edge| model.graph.leaving[edge.from].len() > 1) {
        if edge.label.is_empty() || !seen.insert((edge.from, text::fold(&edge.label))) {
            let [from, to] = [edge.from, edge.to].map(|node| model.dot.nodes[node].quoted());
            return Err(format!(
                "Line {}: Say when {from} leads to {to}: give that arrow a [label=\"…\"] unlike the others that leave {from}.",
                edge.line
            ));
        }
    }
    Ok(())
}

pub fn start(model: &Model) -> String {
    result(model, model.graph.entry).map(|start| format!("At the start: {start}")).unwrap_or_default()
}

pub fn condition(model: &Model, edge: &Edge) -> String {
    let (from, label) = (model.dot.nodes[edge.from].shown(), &edge.label);
    if model.asks[edge.from] || ANSWERS.iter().any(|answer| answer.eq_ignore_ascii_case(label)) {
        format!("{from}{} {label}", if from.ends_with(['?', '？', ':']) { "" } else { ":" })
    } else {
        label.clone()
    }
}

/// Conditions gather until something happens, and results until the next condition. `last` replaces what
/// happens at the last node.
pub fn along(model: &Model, walk: &[usize], last: Option<&str>) -> Result<Vec<(String, String)>, String> {
    let (mut steps, mut size) = (Vec::<(Vec<String>, Vec<&str>)>::new(), 0);
    let edges: Vec<_> = walk.iter().filter_map(|&edge| model.dot.edges.get(edge)).collect();
    for (index, edge) in edges.iter().enumerate() {
        let condition = (!edge.label.is_empty()).then(|| condition(model, edge));
        let result = last.filter(|_| index + 1 == edges.len()).or_else(|| result(model, edge.to));
        size += condition.as_ref().map_or(0, String::len) + result.map_or(0, str::len);
        match steps.last_mut() {
            Some((actions, results)) if condition.is_none() || results.is_empty() => {
                actions.extend(condition);
                results.extend(result);
            }
            None if condition.is_none() && result.is_none() => {}
            _ => {
                let action =
                    condition.unwrap_or_else(|| format!("Start from {}", model.quoted(model.graph.entry)));
                steps.push((vec![action], Vec::from_iter(result)));
            }
        }
        if steps.len() > STEP_LIMIT || size > text::PROSE_LIMIT {
            return Err(format!(
                "A case would be too long: the limits are {STEP_LIMIT} steps and {} characters. Lower a loop's max, or split the flow.",
                text::PROSE_LIMIT
            ));
        }
    }
    if steps.last().is_none_or(|(_, results)| results.is_empty()) {
        let end = &model.dot.nodes[edges.last().map_or(model.graph.entry, |edge| edge.to)];
        return Err(format!(
            "Line {}: Say how the flow ends: give {} a label with a result.",
            end.line,
            end.quoted()
        ));
    }
    Ok(steps.into_iter().map(|(actions, results)| (actions.join("\n"), results.join("\n"))).collect())
}

fn result(model: &Model, node: usize) -> Option<&str> {
    let Node { label, name, .. } = &model.dot.nodes[node];
    Some(label.as_deref().unwrap_or(name)).filter(|result| !result.is_empty() && !model.asks[node])
}

//! Integration order, stubs and drivers from a call graph.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;

use super::{CASE_LIMIT, Worked, dot};
use crate::aids::worked::STEP_LIMIT;
use crate::error::Result;
use crate::methods::integration::{self, Stages};
use crate::text::{self, counted};

mod step;
#[cfg(test)]
mod tests;

use step::Step;

pub const EXAMPLE: &str = include_str!("example.dot");
pub const HELP: &str = "\
Write a graph in DOT, or paste one from a tool.

- `Desk -> Loans` says that one module calls another. Put quotes around a name with spaces.
- `Desk -> Loans [label=\"lend a book\", expect=\"The loan is recorded\"]` adds what is asked, and what \
should come of it.
- `order=\"top-down\"` or `order=\"bottom-up\"` chooses the order of the cases. The default is top-down.
- `#` starts a comment.";

#[derive(Clone, Copy, PartialEq)]
enum Order {
    TopDown,
    BottomUp,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Call {
    from: usize,
    to: usize,
    label: String,
    expect: Option<String>,
}

/// Modules and calls are sorted by name, so the order of the lines changes no case.
struct Model {
    names: Vec<String>,
    calls: Vec<Call>,
    order: Order,
    stages: Stages,
}

pub fn work(model: &str) -> Result<Worked> {
    let graph = dot::read(model)?;
    let model = Model::new(&graph)?;
    let Model { names, calls, stages, .. } = &model;
    let mut worked = Worked { goal_noun: "call", diagram: Some(graph.diagram(vec![])), ..Worked::default() };
    let depth = counted(stages.top_down.iter().copied().max().unwrap_or_default(), "stage");
    let (modules, stubs, drivers) =
        (counted(names.len(), "module"), counted(stages.stubs, "stub"), counted(stages.drivers, "driver"));
    worked.say(format!("{modules} in {depth}. Top-down needs {stubs}, and bottom-up {drivers}."));

    let (steps, alone): (Vec<_>, Vec<_>) =
        step::plan(&model, model.order).into_iter().partition(|step| step.length() > 0);
    let clusters: Vec<_> = steps.iter().filter(|step| step.members.len() > 1).collect();
    if !clusters.is_empty() {
        worked.say("Modules that call each other in a cycle form a cluster, and are integrated together.");
    }
    if !alone.is_empty() {
        let alone = model.list(alone.iter().flat_map(|step| step.members.iter().copied()));
        worked.warn(format!(
            "No call joins these to the rest, so they have no case: {}.",
            text::cut_middle(&alone, 500, " … ")
        ));
    }
    let unsaid = calls.iter().filter(|call| call.expect.is_none()).count();
    if unsaid > 0 {
        worked.warn(format!(
            "No result is given for {}, so the cases check only that each arrives and returns. Add expect=\"…\" to the arrows.",
            counted(unsaid, "call")
        ));
    }
    for (order, caption, column) in
        [(Order::TopDown, "Top-down order", "Stubs for"), (Order::BottomUp, "Bottom-up order", "Drivers for")]
    {
        let row = |step: Step| {
            [step.stage.to_string(), model.list(step.members.iter().copied()), step.stand_ins(&model, order)]
        };
        worked.tabulate(
            caption,
            ["Stage", "Integrate", column],
            step::plan(&model, order).into_iter().map(row),
        );
    }
    worked.tabulate(
        "Clusters",
        ["Modules"],
        clusters.iter().map(|step| [model.list(step.members.iter().copied())]),
    );

    let named = |stages: &[usize]| json!(BTreeMap::from_iter(names.iter().zip(stages)));
    worked.figures = json!({
        "top_down": named(&stages.top_down),
        "bottom_up": named(&stages.bottom_up),
        "stubs": stages.stubs,
        "drivers": stages.drivers,
        "clusters": clusters.len(),
    });
    worked.goals = calls
        .iter()
        .map(|call| format!("{} → {}{}", names[call.from], names[call.to], call.purpose()))
        .collect();
    if steps.len() > CASE_LIMIT || steps.iter().any(|step| step.length() > STEP_LIMIT) {
        worked.obstacle = Some(format!(
            "This needs over {CASE_LIMIT} cases, or a case of over {STEP_LIMIT} steps. Group the modules, or split the graph."
        ));
    } else {
        worked.cases = steps.iter().map(|step| step.case(&model)).collect();
    }
    Ok(worked)
}

impl Model {
    fn new(graph: &dot::Graph) -> Result<Self> {
        let order = match graph.attributes.get("order") {
            None => Order::TopDown,
            Some(given) => match text::fold(&given.text).replace([' ', '-', '_'], "").as_str() {
                "topdown" => Order::TopDown,
                "bottomup" => Order::BottomUp,
                _ => return Err(given.fault("Write order=\"top-down\" or order=\"bottom-up\".")),
            },
        };
        // Tools number their nodes afresh each time, so a module is known by its label.
        let mut by_name = BTreeMap::new();
        for (index, node) in graph.nodes.iter().enumerate() {
            let mut name = text::bounded(node.shown(), 100).into_owned();
            if by_name.contains_key(&name) {
                name = format!("{name} ({})", text::bounded(&node.name, 60));
            }
            if by_name.insert(name, index).is_some() {
                return Err(super::source::fault_at(
                    node.line,
                    format!("Give {} a label of its own.", node.quoted()),
                ));
            }
        }
        let mut places = vec![0; by_name.len()];
        by_name.values().enumerate().for_each(|(place, &node)| places[node] = place);
        let call = |edge: &dot::Edge| Call {
            from: places[edge.from],
            to: places[edge.to],
            label: edge.label.clone(),
            expect: edge.attributes.text("expect"),
        };
        let calls = Vec::from_iter(graph.edges.iter().map(call).collect::<BTreeSet<_>>());
        let stages =
            integration::stages(places.len(), &Vec::from_iter(calls.iter().map(|call| (call.from, call.to))));
        Ok(Self { names: by_name.into_keys().collect(), calls, order, stages })
    }

    fn list(&self, modules: impl IntoIterator<Item = usize>) -> String {
        Vec::from_iter(BTreeSet::from_iter(modules).into_iter().map(|module| self.names[module].as_str()))
            .join(", ")
    }
}

impl Call {
    /// Its label, to follow the names of its modules.
    fn purpose(&self) -> String {
        if self.label.is_empty() { String::new() } else { format!(": {}", self.label) }
    }
}

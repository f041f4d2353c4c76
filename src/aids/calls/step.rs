//! One step of integration: a module or a cluster joins those before it.

use std::collections::BTreeMap;

use super::{Call, Model, Order};
use crate::aids::Generated;
use crate::text;

const LIST_LIMIT: usize = 20_000;

#[derive(Default)]
pub struct Step {
    pub stage: usize,
    pub members: Vec<usize>,
    /// The calls whose two ends are both real for the first time.
    joined: Vec<usize>,
    /// The calls whose other end is still a stub or a driver.
    simulated: Vec<usize>,
}

/// By stage, then by name.
pub fn plan(model: &Model, order: Order) -> Vec<Step> {
    let cluster = &model.stages.cluster;
    let stages = if order == Order::TopDown { &model.stages.top_down } else { &model.stages.bottom_up };
    let mut steps = BTreeMap::<usize, Step>::new();
    for (module, &stage) in stages.iter().enumerate() {
        steps
            .entry(cluster[module])
            .or_insert_with(|| Step { stage, ..Step::default() })
            .members
            .push(module);
    }
    for (index, call) in model.calls.iter().enumerate() {
        let [first, last] = order.ends(call).map(|module| cluster[module]);
        steps.entry(last).or_default().joined.push(index);
        if first != last {
            steps.entry(first).or_default().simulated.push(index);
        }
    }
    let mut steps: Vec<_> = steps.into_values().collect();
    steps.sort_by_key(|step| (step.stage, step.members.first().copied()));
    steps
}

impl Order {
    /// The end that is integrated first, then the other.
    fn ends(self, call: &Call) -> [usize; 2] {
        if self == Self::TopDown { [call.from, call.to] } else { [call.to, call.from] }
    }
}

impl Step {
    pub fn length(&self) -> usize {
        self.joined.len() + self.simulated.len()
    }

    pub fn stand_ins(&self, model: &Model, order: Order) -> String {
        model.list(self.simulated.iter().map(|&call| order.ends(&model.calls[call])[1]))
    }

    /// It does not give its stage, which a change far away can shift.
    pub fn case(&self, model: &Model) -> Generated {
        let top_down = model.order == Order::TopDown;
        let (order, stand_ins) =
            if top_down { ("top-down", "Stubs for") } else { ("bottom-up", "Drivers for") };
        let members = model.list(self.members.iter().copied());
        let earlier = self.joined.iter().map(|&call| model.order.ends(&model.calls[call])[0]);
        let lists = [
            ("Already integrated", model.list(earlier.filter(|module| !self.members.contains(module)))),
            ("Add the real", members.clone()),
            (stand_ins, self.stand_ins(model, model.order)),
        ];
        let lines = lists.iter().filter(|(_, list)| !list.is_empty());
        let lines =
            lines.map(|(lead, list)| format!("{lead}: {}.", text::cut_middle(list, LIST_LIMIT, " … ")));

        let joined = self.joined.iter().map(|&call| check(model, call, None));
        let simulated = self.simulated.iter().map(|&call| check(model, call, Some(model.order)));
        let bounded = |text: String| text::bounded(&text, text::NAME_LIMIT).into_owned();
        Generated {
            identity: bounded(format!("{order}|{members}")),
            title: bounded(format!("Integrate {members}, {order}")),
            text: Vec::from_iter(lines).join("\n"),
            steps: if top_down {
                joined.chain(simulated).collect()
            } else {
                simulated.chain(joined).collect()
            },
            covers: vec![self.joined.clone()],
            ..Generated::default()
        }
    }
}

/// The step for a call, where `simulated` says which end is not real yet.
fn check(model: &Model, call: usize, simulated: Option<Order>) -> (String, String) {
    let call = &model.calls[call];
    let (from, to, purpose) = (&model.names[call.from], &model.names[call.to], call.purpose());
    let from = if simulated == Some(Order::BottomUp) { &format!("the driver for {from}") } else { from };
    if simulated == Some(Order::TopDown) {
        // A stub does none of the work, so only the caller's part can be checked.
        let answer = call.expect.as_ref().map(|expect| format!("\nHave the stub answer as if: {expect}"));
        return (
            format!("Make {from} call the stub for {to}{purpose}{}", answer.unwrap_or_default()),
            format!("The stub for {to} receives the call, and {from} carries on with its answer"),
        );
    }
    let arrives = || format!("{to} receives the call, and returns to {from}");
    (format!("Make {from} call {to}{purpose}"), call.expect.clone().unwrap_or_else(arrives))
}

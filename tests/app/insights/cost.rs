//! Earned value, and the cost of quality.

use super::*;

const COST: &str = "/insights/cost?plan=P";

#[test]
fn earned_value_sets_finished_work_against_the_schedule_and_the_hours() {
    let tasks = json!([{"task": "Design", "hours": 50, "due": day(-1).0}, {"task": "Run", "hours": 150, "start": day(-9).0, "due": day(20).0}]);
    let world = with_plan(json!({"tasks": tasks}));
    assert_eq!(panel(&world, COST, "earned_value")["figures"]["forecast"], Value::Null);
    hours(&world, 2, 70.0, json!({"plan": "P", "activity": "planning", "task": "design", "done": 100}));
    hours(&world, 1, 20.0, json!({"plan": "P", "task": "Run", "done": 20}));
    hours(&world, 3, 30.0, json!({"plan": "P", "task": "Run", "done": 5}));
    hours(&world, 1, 500.0, json!({"plan": "P", "activity": "rework"}));
    let figures = panel(&world, COST, "earned_value")["figures"].clone();
    for (name, value) in [
        ("planned_value", 100.0),
        ("earned_value", 80.0),
        ("actual_cost", 120.0),
        ("schedule_index", 0.8),
        ("cost_index", 0.667),
        ("forecast", 300.0),
    ] {
        near(&figures[name], value);
    }
    world.edit("/plans/P", json!({"tasks": [{"task": "Design", "hours": 50}]}));
    assert_eq!(panel(&world, COST, "earned_value")["figures"]["schedule_index"], Value::Null);
}

#[test]
fn the_cost_of_quality_is_in_hours_until_every_activity_has_a_rate() {
    let world = with_plan(json!({"currency": "EUR", "rates": [{"activity": "rework", "cost": 4}]}));
    for (activity, spent) in
        [("planning", 5.0), ("testing", 15.0), ("rework", 10.0), ("support", 10.0), ("operation", 999.0)]
    {
        hours(&world, 1, spent, json!({"plan": "P", "activity": activity}));
    }
    says(
        &panel(&world, COST, "cost_of_quality"),
        "40 hours in all, of which 50% is the cost of failure. For money",
    );
    world.edit("/plans/P", json!({"rates": [{"activity": "rework", "cost": 4}, {"cost": 2}]}));
    let cost = panel(&world, COST, "cost_of_quality");
    says(&cost, "100 EUR in all, of which 60%");
    assert_eq!(
        cost["figures"]["costs"],
        json!({"prevention": 10.0, "appraisal": 30.0, "internal_failure": 40.0, "external_failure": 20.0})
    );
}

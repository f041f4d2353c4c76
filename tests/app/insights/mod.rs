//! The manager's views.

mod cost;
mod defects;
mod overview;
mod shares;
mod stopping;

use crate::support::*;

const SUBJECTS: [&str; 4] = ["/overview", "/insights/stopping", "/insights/defects", "/insights/cost"];

#[track_caller]
fn panel(api: &Api, path: &str, name: &str) -> Value {
    let panel = api.get(path)["panels"][name].clone();
    assert!(panel.is_object(), "{path} has no panel {name}");
    panel
}

/// These columns of a panel's first table.
fn table(panel: &Value, columns: &[usize]) -> Vec<String> {
    lines(std::slice::from_ref(panel), "", columns)
}

#[track_caller]
fn says(panel: &Value, words: &str) {
    assert!(text(&panel["sentence"]).contains(words), "{} does not say {words:?}", panel["sentence"]);
}

#[track_caller]
fn near(actual: &Value, expected: f64) {
    assert!(
        actual.as_f64().is_some_and(|actual| (actual - expected).abs() < 1e-3),
        "{actual} is not {expected}"
    );
}

/// A project with the plan P, which began 100 days ago.
fn with_plan(mut fields: Value) -> World {
    let world = World::new();
    fields["starts_on"] = json!(day(-100).0);
    world.add("plans", "P", fields);
    world
}

/// A confirmed incident.
fn defect(api: &Api, days_ago: i64, mut fields: Value) -> String {
    (fields["title"], fields["found_on"]) = (json!("A fault"), json!(day(-days_ago).0));
    fields.as_object_mut().unwrap().entry("status").or_insert(json!("open"));
    text(&api.post("/incidents", fields)["key"])
}

fn hours(api: &Api, days_ago: i64, hours: f64, mut fields: Value) -> Value {
    (fields["day"], fields["hours"]) = (json!(day(-days_ago).0), json!(hours));
    api.post("/efforts", fields)
}

#[test]
fn an_empty_project_has_a_true_sentence_for_every_figure_and_no_number_from_nothing() {
    let world = with_plan(json!({"tasks": [{"task": "Test", "hours": 0}]}));
    let pages = world.pages();
    for path in
        SUBJECTS.iter().flat_map(|path| ["", "?plan=P", "?build=none"].map(|scope| format!("{path}{scope}")))
    {
        for (name, panel) in world.get(&path)["panels"].as_object().unwrap() {
            assert!(
                ["sentence", "assumptions", "path"].iter().all(|part| !text(&panel[part]).is_empty()),
                "{path} {name}"
            );
            assert_ne!(panel["state"], "met", "{path} {name}");
        }
        let page = pages.get(&path);
        assert!(!["NaN", " inf", "-0 "].iter().any(|bad| page.contains(bad)), "{path}");
    }
}

#[test]
fn the_demonstration_shows_every_figure_from_its_own_records_as_a_page_a_pdf_and_csv() {
    let world = World::new();
    world.admin.post("/demo", Value::Null);
    let demo = Api { base: format!("{}/projects/demo", world.admin.base), ..world.admin.clone() };
    let mut charts = 0;
    for subject in SUBJECTS {
        let path = format!("{subject}?plan=TP-1");
        let printed = crate::files::pdf_pages(&demo, &format!("{path}&format=pdf")).concat();
        for (name, panel) in demo.get(&path)["panels"].as_object().unwrap() {
            assert!(printed.contains(&text(&panel["title"])), "{name}");
            let lacks = [
                "This takes",
                "no estimate",
                "has no milestones",
                "No defect",
                "No hours",
                "No run",
                "too little",
            ]
            .map(|words| text(&panel["sentence"]).contains(words));
            assert!(!lacks.contains(&true) || name == "removal", "{name}: {}", panel["sentence"]);
            let sheets = panel["blocks"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|block| block["type"] == "table" || block["type"] == "plot");
            for (block, number) in sheets.zip(1..) {
                let file = demo
                    .call("GET", &format!("{path}&panel={name}&format=csv&table={number}"), Value::Null)
                    .text();
                let Some(points) = block["chart"]["points"].as_array() else { continue };
                assert!(
                    file.lines().count() == points.len() + 1 && file.contains(&text(&points[0]["label"])),
                    "{name}: {file}"
                );
                charts += 1;
            }
        }
    }
    assert_eq!(charts, 10);
    says(
        &panel(&demo, "/insights/defects?plan=TP-0", "removal"),
        "Testing found 42, and 2 escaped: it removed 95.4%",
    );
    let report = sections(&demo, "/summaries/SUM-2");
    assert_eq!(column(&report, "The five stop criteria", 0), ["unmet", "met", "unmet", "unmet", "met"]);
    assert_eq!(column(&report, "Every model", 0).len(), 3);
    assert!(
        crate::files::pdf_pages(&demo, "/summaries/SUM-2/document?format=pdf")
            .concat()
            .contains("By hours of testing")
    );
    assert_eq!(demo.call("GET", "/summaries/SUM-2/document?format=docx", Value::Null).status, 200);
}

#[test]
fn a_question_that_makes_no_sense_is_refused_with_its_cause() {
    let world = with_plan(json!({}));
    hours(&world, 1, 1.0, json!({}));
    for (path, status, cause) in [
        ("/overview?plan=Q", 404, "no plan"),
        ("/overview?since=yesterday", 422, "since: “yesterday” is not a time"),
        ("/overview?panel=pie", 422, "not one of: readiness"),
        ("/overview?format=csv", 422, "Name the panel"),
        ("/overview?format=csv&panel=readiness&table=0", 422, "has 1 table"),
        ("/insights/stopping?objective=-1", 422, "objective"),
        ("/insights/stopping?objective=NaN", 422, "objective"),
        ("/insights/incidents?which=colour:red", 422, "not a term"),
        ("/insights/pies", 404, "Nothing is at"),
    ] {
        world.call("GET", path, Value::Null).refused(status, cause);
    }
    for (path, body, cause) in [
        ("/efforts", json!({"hours": -1}), "hours: Give a number"),
        ("/efforts", json!({"hours": 1, "day": day(3).0}), "day: Give a day"),
        ("/efforts", json!({"hours": 1, "plan": "P", "task": "Other"}), "task: Name a plan"),
        ("/efforts", json!({"hours": 1, "done": 50}), "done: Choose a task"),
        ("/planted-faults", json!({"description": "A", "incident": "P"}), "There is no incident"),
        ("/incidents", json!({"title": "A", "found_on": day(3).0}), "found_on: This day has not come"),
        (
            "/incidents",
            json!({"title": "A", "status": "closed", "found_on": day(-1).0, "resolved_on": day(-2).0}),
            "resolved_on: This lies before",
        ),
        ("/plans", json!({"title": "A", "kloc": 0}), "kloc: Give a number"),
        ("/plans", json!({"title": "A", "tasks": [{"start": day(2).0, "due": day(1).0}]}), "tasks[0].due"),
        (
            "/plans",
            json!({"title": "A", "exit_criteria": [{"kind": "detection_rate"}]}),
            "limit: Give the defects in an hour",
        ),
        (
            "/plans",
            json!({"title": "A", "exit_criteria": [{"kind": "cases_run", "days": 3}]}),
            "Only detection_rate",
        ),
    ] {
        world.call("POST", path, body).refused(422, cause);
    }
}

//! A tester's work in a project of 100,000 cases.

use std::time::Duration;

use reqwest::blocking::Client;
use serde_json::{Value, json};

use crate::api::Api;
use crate::reports::Suite;
use crate::{compare, import, median, show, timed};

const CASES: usize = 100_000;
const TENTH: usize = CASES / 10;

pub fn measure(api: &Api, url: &str, pages: &Client) {
    let project = api.new_project("repository");
    for number in 0..100 {
        project
            .post("/requirements", json!({"key": format!("R-{number}"), "title": format!("Thing {number}")}));
    }
    let first = import(&project, "build=1", Suite { tests: CASES, requirements: 100 }.report(0, 0));
    project.call("PUT", "/custom-fields", json!({"kind": "case", "name": "effort", "type": "number"})).ok();
    println!("\n{CASES} cases{:>61}{:>11}", "API", "page");
    show("Importing them, each with a link", first);

    let bulk = |body: Value| timed(|| assert_eq!(project.post("/bulk/cases", body)["matched"], TENTH));
    let mut sorting: Vec<Duration> = (0..10)
        .map(|part| {
            let keys: Vec<String> = (1..=TENTH).map(|n| format!("TC-{}", (n - 1) * 10 + part + 1)).collect();
            let priority = ["critical", "high", "medium", "low"][part % 4];
            let fields =
                json!({"folder": format!("Part {part}"), "priority": priority, "custom": {"effort": part}});
            bulk(json!({"action": "edit", "keys": keys, "fields": fields, "add_tags": [format!("t{part}")]}))
        })
        .collect();
    sorting.sort();
    show("Editing four fields of 10,000", sorting[5]);
    let part = |number: usize| format!("tag:t{number}");
    show(
        "Tagging all 10,000 that match",
        median(|round| bulk(json!({"action": "edit", "q": part(round), "add_tags": ["seen"]}))),
    );
    show(
        "Linking 10,000",
        median(|round| bulk(json!({"action": "link", "q": part(round), "requirement": "R-0"}))),
    );

    show("Unlinking 10,000", bulk(json!({"action": "unlink", "q": part(1), "requirement": "R-0"})));

    let mut run = String::new();
    let start = |round| {
        let body =
            json!({"from": "filter", "q": part(round), "build": "2", "testers": ["bench@example.test"]});
        timed(|| run = project.post("/runs/start", body)["items"][0]["key"].as_str().unwrap().to_owned())
    };
    show("Starting a run of 10,000", median(start));
    let record = |round: usize| {
        let result = json!({"case": format!("TC-{}", round * 10 + 7), "outcome": "passed"});
        timed(|| project.post(&format!("/runs/{run}/results"), result))
    };
    show("Recording a result in it", median(record));

    let reads = [
        ("The runner", format!("/runs/{run}/lines"), format!("/runs/{run}")),
        ("The list", "/cases".into(), String::new()),
        ("  by title", "/cases?sort=title".into(), String::new()),
        ("  by last verdict", "/cases?sort=verdict".into(), String::new()),
        ("  filtered by words", "/cases?q=refund+12".into(), String::new()),
        ("  by folder and priority", "/cases?q=folder:%22Part+1%22+priority:high".into(), String::new()),
        ("  by a custom field", "/cases?q=effort:%3E4".into(), String::new()),
        ("  by verdict", "/cases?q=verdict:failed".into(), String::new()),
        ("  by requirement", "/cases?q=requirement:R-7".into(), String::new()),
        ("Search", "/search?q=odule_12+refund".into(), String::new()),
        (
            "The picker, after one letter",
            "/search?q=e&kind=case&limit=12".into(),
            "/suggestions?q=e&kind=case&limit=12".into(),
        ),
    ];
    compare(&project, pages, &format!("{url}/p/repository"), &reads);
    let after_an_edit = |round: usize| {
        project.edit("/cases/TC-1", json!({"title": format!("Edit {round}")}));
        timed(|| project.get("/cases?sort=title"))
    };
    show("The list by title, just after an edit", median(after_an_edit));
    show(
        "What needs retesting",
        timed(|| project.post("/runs/start", json!({"automated": true, "dry_run": true}))),
    );
    show("Copying 10,000", bulk(json!({"action": "copy", "q": part(9)})));
    show("Archiving 10,000", bulk(json!({"action": "archive", "q": part(8)})));
}

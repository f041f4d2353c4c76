//! The eight IEEE 829 documents.

use crate::support::*;

const SECTIONS: [(&str, &str); 8] = [
    (
        "plans",
        "Test plan identifier; Introduction; Test items; Features to be tested; Features not to be tested; Approach; \
         Item pass/fail criteria; Suspension criteria and resumption requirements; Test deliverables; Testing tasks; \
         Environmental needs; Responsibilities; Staffing and training needs; Schedule; Risks and contingencies; Approvals",
    ),
    (
        "designs",
        "Test design specification identifier; Features to be tested; Approach refinements; Test identification; Feature pass/fail criteria",
    ),
    (
        "cases",
        "Test case specification identifier; Test items; Input specifications; Output specifications; Environmental needs; \
         Special procedural requirements; Intercase dependencies",
    ),
    ("procedures", "Test procedure specification identifier; Purpose; Special requirements; Procedure steps"),
    ("transmittals", "Transmittal report identifier; Transmitted items; Location; Status; Approvals"),
    ("runs", "Test log identifier; Description; Activity and event entries"),
    ("incidents", "Test incident report identifier; Summary; Incident description; Impact"),
    (
        "summaries",
        "Test summary report identifier; Summary; Variances; Comprehensiveness assessment; Summary of results; Evaluation; \
         Summary of activities; Approvals",
    ),
];

fn sections(api: &Api, path: &str) -> Vec<Value> {
    api.get(&format!("{path}/document?format=json"))["sections"].as_array().unwrap().clone()
}

/// One column of the table with this caption, in any section.
fn column(sections: &[Value], caption: &str, column: usize) -> Vec<String> {
    let blocks = sections.iter().flat_map(|section| section["blocks"].as_array().unwrap());
    let tables = blocks.filter(|block| block["caption"] == caption && block["type"] == "table");
    tables.flat_map(|table| table["rows"].as_array().unwrap()).map(|row| text(&row[column]["text"])).collect()
}

#[test]
fn each_section_has_its_own_field_in_the_api_the_form_and_every_rendering() {
    let world = World::new();
    let pages = world.pages();
    for (collection, titles) in SECTIONS {
        let path = format!("/{collection}/{collection}");
        world.add(collection, collection, json!({}));
        let empty = sections(&world, &path);
        assert_eq!(
            empty.iter().map(|section| text(&section["title"])).collect::<Vec<_>>().join("; "),
            titles
        );
        let fields: Vec<String> = empty[1..].iter().map(|section| text(&section["field"])).collect();
        let written: Vec<String> =
            (0..fields.len()).map(|number| format!("Words for section {number}.")).collect();
        let form = pages.get(&format!("{path}/edit"));
        assert!(
            fields.iter().all(|field| form.contains(&format!(r#"<textarea name="{field}""#))),
            "{collection}"
        );
        let typed = fields.iter().zip(&written).map(|(field, words)| (field.as_str(), words.as_str()));
        pages.post(
            &format!("{path}/edit"),
            &typed.chain([("title", "Filled"), ("revision", "1")]).collect::<Vec<_>>(),
        );

        assert_eq!(
            sections(&world, &path)[1..].iter().map(|section| text(&section["text"])).collect::<Vec<_>>(),
            written
        );
        let file = world.call("GET", &format!("{path}/document?format=html"), Value::Null).text();
        for rendering in [file, pages.get(&format!("{path}/document")), pages.get(&format!("{path}/details"))]
        {
            assert!(written.iter().all(|words| rendering.contains(words)), "{collection}");
        }
    }
    world.add("requirements", "R", json!({}));
    world.call("GET", "/requirements/R/document", Value::Null).refused(404, "not one of the eight");
}

#[test]
fn a_procedure_has_ten_kinds_of_step() {
    let world = World::new();
    let kinds = [
        "Log",
        "Set up",
        "Start",
        "Proceed",
        "Measure",
        "Shut down",
        "Restart",
        "Stop",
        "Wrap up",
        "Contingencies",
    ];
    world.add("procedures", "P", json!({"steps": kinds.map(|kind| json!({"kind": kind, "text": "Do it"}))}));
    assert_eq!(column(&sections(&world, "/procedures/P"), "Steps", 1), kinds);
    assert_eq!(world.get("/procedures/P")["steps"][1], json!({"kind": "set_up", "text": "Do it"}));
    world
        .call("POST", "/procedures", json!({"title": "T", "steps": [{"kind": "dance"}]}))
        .refused(422, "steps[0].kind");
}

#[test]
fn documents_list_the_records_that_they_are_linked_to() {
    let world = World::new();
    world.admin.post("/demo", Value::Null);
    let read = |path: &str| sections(&world.admin, &format!("/projects/demo{path}"));
    assert_eq!(
        (
            column(&read("/plans/TP-1"), "Designs", 0),
            column(&read("/plans/TP-1"), "Requirements in scope", 0).len()
        ),
        (vec!["TD-1".into()], 27)
    );
    assert_eq!(column(&read("/designs/TD-1"), "Procedures", 0), ["PROC-1"]);
    assert_eq!(column(&read("/cases/TC-2"), "Verifies", 0), ["REQ-11"]);
    assert_eq!(column(&read("/transmittals/TR-1"), "Incidents", 0), ["INC-1", "INC-2"]);
    assert_eq!(column(&read("/runs/LOG-19"), "Results", 4), ["passed", "passed", "blocked"]);
}

#[test]
fn a_summary_shows_the_current_results_gaps_and_open_incidents_of_its_plan_and_build() {
    let world = World::new();
    for key in ["GOOD", "BAD", "BARE", "ELSEWHERE"] {
        world.add("requirements", key, json!({}));
    }
    world.add("plans", "P", json!({"requirements": ["GOOD", "BAD", "BARE"]}));
    world.import(
        "build=1",
        &[test_of("GOOD", "a", "passed"), test_of("BAD", "b", "failed"), test("c", "failed", &[])],
    );
    world.import("build=2", &[test("b", "passed", &[])]);
    world.post("/waivers", json!({"subjects": [{"case": "TC-3"}], "reason": "Being rewritten"}));
    for (key, status, severity) in
        [("MINOR", "deferred", "minor"), ("WORST", "fixed", "critical"), ("DONE", "closed", "critical")]
    {
        world.add("incidents", key, json!({"status": status, "severity": severity}));
    }
    world.add("summaries", "S", json!({"plan": "P", "build": "1"}));
    let report = sections(&world, "/summaries/S");
    assert_eq!(
        report[1]["blocks"][0]["text"],
        "On build 1, 1 of 3 requirements is verified. 2 incidents are open."
    );
    for (caption, keys) in [
        ("Requirements that failed", &["BAD"][..]),
        ("Requirements with no case", &["BARE"]),
        ("Open incidents", &["WORST", "MINOR"]),
        ("Resolved incidents", &["DONE"]),
        ("Waivers", &["TC-3"]),
        ("Runs that this report rests on", &["LOG-1"]),
    ] {
        assert_eq!(column(&report, caption, 0), keys, "{caption}");
    }
    world.import("build=1", &[test("b", "passed", &[])]);
    assert!(world.pages().get("/summaries/S").contains("On build 1, 2 of 3 requirements are verified."));
}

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
    assert_eq!(column(&read("/transmittals/TR-1"), "Incidents that it should fix", 0), ["INC-1", "INC-2"]);
    assert_eq!(
        column(&read("/runs/LOG-19"), "Entries", 4),
        ["", "passed", "passed", "passed", "blocked", ""]
    );
}

#[test]
fn a_case_names_those_that_must_run_earlier_but_never_in_a_cycle() {
    let world = World::new();
    world.add("cases", "A", json!({}));
    world.add("cases", "B", json!({"prerequisites": [{"case": "a", "reason": "It makes the account"}]}));
    world.add("cases", "C", json!({"prerequisites": [{"case": "B"}, {"case": "A"}]}));
    assert_eq!(
        lines(&sections(&world, "/cases/B"), "Cases that must run earlier", &[0, 1, 2]),
        ["A | About A | It makes the account"]
    );
    assert!(world.pages().get("/cases/A").contains("Must run before"));
    for (rows, cause) in [
        (json!([{"case": "B"}]), "cycle among prerequisites: A → B → A"),
        (json!([{"case": "A"}]), "A → A"),
        (json!([{"case": "Z"}]), "no case “Z”"),
        (json!([{"reason": "None named"}]), "prerequisites[0]: Name a case"),
        (json!([{"case": "B"}, {"case": "b"}]), "Two rows name the same case"),
    ] {
        world.call("PATCH", "/cases/A", json!({"revision": 1, "prerequisites": rows})).refused(422, cause);
    }
}

#[test]
fn a_log_and_an_incident_say_where_they_come_from_and_what_was_blocked() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.add("cases", "A", json!({"verifies": ["R"]}));
    world.add("cases", "AFTER", json!({"prerequisites": [{"case": "A"}]}));
    for key in ["NAMED", "OTHER", "ABSENT"] {
        world.add("cases", key, json!({}));
    }
    world.add("procedures", "WHOLE", json!({"cases": ["A", "AFTER"]}));
    world.add("procedures", "PART", json!({"cases": ["OTHER", "ABSENT"]}));
    world.add("transmittals", "T", json!({"build": "abc"}));
    world.put("/builds/abc/names/rc1");
    world.add("runs", "RUN", json!({"build": "rc1", "environment": "linux"}));
    world.record("RUN", "A", "failed");
    let result =
        world.post("/runs/RUN/results", json!({"case": "A", "outcome": "failed", "comment": "Again"}));
    assert_eq!(
        world.post(&format!("/results/{}/incident", text(&result["id"])), Value::Null)["key"],
        "INC-1"
    );
    for (case, comment) in [("AFTER", ""), ("NAMED", "See inc-1."), ("OTHER", "See INC-10.")] {
        world.post("/runs/RUN/results", json!({"case": case, "outcome": "blocked", "comment": comment}));
    }

    let log = sections(&world, "/runs/RUN");
    assert_eq!([fact(&log, "Handed over by"), fact(&log, "Procedures")], ["T", "WHOLE"]);
    assert_eq!(column(&log, "Incidents", 0), ["INC-1"]);
    let incident = sections(&world, "/incidents/INC-1");
    assert_eq!(
        ["Handed over by", "Procedures", "Case", "Test log"].map(|label| fact(&incident, label)),
        ["T", "WHOLE", "A", "RUN"]
    );
    assert_eq!(
        lines(&incident, "What was recorded", &[1, 4, 5]),
        ["admin | failed | ", "admin | failed | Again"]
    );
    assert_eq!(column(&incident, "Cases that it has blocked", 2), ["AFTER", "NAMED"]);
    assert_eq!(column(&incident, "Requirements that its case verifies", 0), ["R"]);
}

#[test]
fn a_document_says_how_complete_it_is_and_what_belongs_in_a_gap() {
    let world = World::new();
    world.add("cases", "C", json!({}));
    let completeness = || world.get("/cases/C/document")["completeness"].clone();
    assert_eq!(completeness(), json!({"filled": 0, "total": 6}));
    world.edit("/cases/C", json!({"outputs": "A receipt", "steps": [{"action": "Pay"}]}));
    assert_eq!(completeness(), json!({"filled": 2, "total": 6}));
    let page = world.pages().get("/cases/C/document");
    assert!(
        ["2 of 6 sections filled", "Unusual set-up", "edit?section=special_requirements"]
            .iter()
            .all(|words| page.contains(words))
    );
}

#[test]
fn a_project_has_its_own_starting_text_for_each_kind() {
    let world = World::new();
    let pages = world.pages();
    for (collection, _) in crate::items::KINDS {
        world
            .call(
                "PUT",
                &format!("/starting-texts/{collection}"),
                json!({"text": format!("Our {collection} start so")}),
            )
            .ok();
        assert!(pages.get(&format!("/{collection}/new")).contains(&format!("Our {collection} start so")));
    }
    assert!(!pages.get("/cases/new?text=Given").contains("start so"));
    world
        .call("PUT", "/starting-texts/plans", json!({"branch": "main"}))
        .refused(422, "branch: This takes no starting text");
    world
        .call("PUT", "/starting-texts/plans", json!({"risks": [{"impact": "vast"}]}))
        .refused(422, "risks[0].impact");

    world.add("plans", "P", json!({"approach": "Risk first", "risks": [{"risk": "Rain"}]}));
    assert_eq!(world.get("/plans/P")["text"], "", "a program gets just what it sent");
    assert!(pages.get("/starting-texts/plans?from=P").contains("Risk first"));
    pages.post(
        "/starting-texts/plans",
        &[("approach", "Risk first"), ("risks.risk", "Rain"), ("risks.risk", "")],
    );
    assert_eq!(
        world.get("/starting-texts/plans"),
        json!({"approach": "Risk first", "risks": [{"risk": "Rain"}]})
    );
    assert_eq!(world.post("/plans/P/summaries", json!({}))["text"], "Our summaries start so");
}

#[test]
fn as_of_a_baseline_every_document_reads_as_it_did_then() {
    let world = World::new();
    world.admin.post("/demo", Value::Null);
    let demo = Api { base: format!("{}/projects/demo", world.admin.base), ..world.admin.clone() };
    let paths = [
        "/plans/TP-1",
        "/designs/TD-1",
        "/cases/TC-2",
        "/procedures/PROC-1",
        "/transmittals/TR-1",
        "/runs/LOG-18",
        "/incidents/INC-3",
        "/summaries/SUM-2",
    ];
    // Links into the past name their instant.
    let read = |query: &str| {
        paths.map(|path| {
            let json =
                serde_json::to_string_pretty(&sections(&demo, &format!("{path}?live=true&{query}"))).unwrap();
            json.lines().filter(|line| !line.contains(r#""path": "#)).collect::<Vec<_>>().join("\n")
        })
    };
    let then = read("");
    demo.post("/baselines", json!({"name": "Freeze"}));

    demo.import(
        "build=2.4.0-rc3&environment=Chrome",
        &[test_of("REQ-11", "new", "failed"), "<error/>".into()],
    );
    demo.record("LOG-18", "TC-2", "passed");
    demo.delete(&format!("/results/{}", demo.column("/runs/LOG-18/results", "id")[0]));
    demo.add("incidents", "LATER", json!({"run": "LOG-18", "fixed_in": "2.4.0-rc3"}));
    demo.add("procedures", "SECOND", json!({"design": "TD-1", "cases": ["TC-2"]}));
    demo.put("/builds/2.4.0-rc3/names/final");
    demo.upload("/incidents/INC-3/attachments?filename=later.txt", "later").ok();
    for path in paths.iter().chain(&["/cases/TC-1", "/requirements/REQ-11", "/incidents/INC-1"]) {
        demo.edit(path, json!({"title": "Changed"}));
    }
    demo.edit("/designs/TD-1", json!({"plan": null}));
    for path in
        ["/cases/TC-2/verifies/REQ-11", "/cases/TC-3", "/runs/LOG-19", "/transmittals/TR-1", "/waivers/1"]
    {
        demo.delete(path);
    }
    assert!(read("").iter().zip(&then).all(|(now, then)| now != then));
    for (past, then) in read("baseline=freeze").iter().zip(&then) {
        assert_eq!(past, then);
    }
    assert!(text(&demo.get("/cases/TC-2/document?baseline=Freeze")["as_of"]).starts_with("as of"));
    demo.call("GET", "/incidents/LATER/document?baseline=Freeze", Value::Null).refused(404, "at that time");
    demo.call("GET", "/plans/TP-1/document?baseline=Freeze&review=1", Value::Null).refused(422, "review");
}

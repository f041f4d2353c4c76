//! From a design's model to cases, and back to the model's coverage.

use crate::roles::{ROLES, check};
use crate::support::*;

pub const TABLE: &str =
    "do: Check out\nMember | Large | then Delivery\nyes | - | free\nno | yes | 2.00\nno | no | 4.50";

fn with_design(technique: &str, model: &str) -> World {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.add("plans", "P", json!({}));
    world.add(
        "designs",
        "D",
        json!({"technique": technique, "model": model, "requirements": ["R"], "plan": "P"}),
    );
    world
}

fn generate(api: &Api, asked: Value) -> Vec<String> {
    let effects = api.post("/designs/D/generate", asked)["items"].as_array().unwrap().clone();
    effects.iter().map(|case| format!("{} {}", text(&case["effect"]), text(&case["key"]))).collect()
}

fn goals(api: &Api, build: &str) -> String {
    let goals = api.get(&format!("/designs/D/coverage?build={build}"))["goals"].clone();
    let present = goals.as_object().unwrap().iter().filter(|(_, count)| **count != 0);
    let mut present = Vec::from_iter(present.map(|(verdict, count)| format!("{verdict} {count}")));
    present.sort();
    present.join(", ")
}

#[test]
fn every_techniques_example_generates_linked_cases_that_cover_its_whole_model() {
    let world = World::new();
    let techniques = world.admin.items("/techniques");
    assert_eq!(techniques.len(), 9);
    for (number, described) in techniques.iter().enumerate() {
        let (project, name) = (world.admin.new_project(&format!("p{number}")), text(&described["technique"]));
        let typed = json!({"technique": name, "model": described["example"]});
        let preview = world.admin.post("/methods/model", typed.clone());
        let is_a_graph =
            ["cause_effect", "state_model", "flow_graph", "call_graph", "usage_model"].contains(&&*name);
        assert_eq!(preview["blocks"][0]["type"] == "diagram", is_a_graph, "{name}");
        project.add("requirements", "R", json!({}));
        project.add("designs", "D", typed);
        project.edit("/designs/D", json!({"requirements": ["R"]}));
        let made = generate(&project, json!({}));
        assert!(!made.is_empty() && made.len() == preview["cases"].as_array().unwrap().len(), "{name}");
        assert_eq!(project.items("/cases?q=requirement:R").len(), made.len(), "{name}");
        let steps = project.get("/cases/TC-1")["steps"].clone();
        assert!(
            steps.as_array().unwrap().iter().all(|step| step["action"] != "" && step["expected"] != ""),
            "{name}"
        );
        assert!(generate(&project, json!({})).iter().all(|effect| effect.starts_with("unchanged")), "{name}");
        assert!(
            goals(&project, "").starts_with("not_run") && !goals(&project, "").contains(','),
            "{name}: {}",
            goals(&project, "")
        );
        if is_a_graph {
            assert!(
                crate::files::pdf_pages(&project, "/designs/D/document?format=pdf")
                    .concat()
                    .contains(&text(&described["name"]))
            );
            assert_eq!(project.call("GET", "/designs/D/document?format=docx", Value::Null).status, 200);
        }
    }
}

#[test]
fn generating_again_keeps_keys_and_history_and_never_overwrites_an_edit() {
    let world = with_design("decision_table", TABLE);
    assert_eq!(
        (generate(&world, json!({"dry_run": true})), world.items("/cases").len()),
        (vec!["created null".to_owned(); 3], 0)
    );
    generate(&world, json!({}));
    let run = text(&world.post("/designs/D/runs", json!({"build": "1"}))["key"]);
    [("TC-1", "passed"), ("TC-2", "passed"), ("TC-3", "failed")]
        .iter()
        .for_each(|(case, outcome)| drop(world.record(&run, case, outcome)));
    assert_eq!([goals(&world, "1"), goals(&world, "2")], ["failed 1, passed 2", "not_run 3"]);

    let mine = json!([{"action": "My own way", "expected": "It costs 3.00"}]);
    world.edit("/cases/TC-2", json!({"steps": mine}));
    world.edit("/cases/TC-3", json!({"priority": "high", "text": "My remark"}));
    world.edit("/designs/D", json!({"model": TABLE.replace("2.00", "3.00").replace("4.50", "5.00")}));
    assert_eq!(goals(&world, "1"), "passed 1, uncovered 2");
    assert!(world.pages().get("/designs/D").contains("2 cases</a> out of step"));
    world.call("POST", "/designs/D/generate", json!({"revision": 1})).refused(409, "edited meanwhile");
    world.call("POST", "/designs/D/runs", json!({})).refused(409, "Generate them first");
    assert_eq!(generate(&world, json!({})), ["unchanged TC-1", "conflict TC-2", "updated TC-3"]);
    let (kept, updated) = (world.get("/cases/TC-2"), world.get("/cases/TC-3"));
    assert!(
        kept["steps"][0]["action"] == "My own way"
            && updated["text"] == "My remark"
            && updated["steps"].to_string().contains("5.00")
    );
    assert_eq!(
        (world.items("/cases/TC-3/results").len(), generate(&world, json!({}))[1].as_str()),
        (1, "conflict TC-2")
    );
    generate(&world, json!({"reconciled": ["tc-2"]}));
    assert_eq!(
        (world.get("/cases/TC-2")["steps"].clone(), goals(&world, "1")),
        (kept["steps"].clone(), "failed 1, passed 1, stale 1".into())
    );
}

#[test]
fn cases_that_the_model_loses_are_archived_unless_edited_and_come_back_with_their_keys() {
    let world = with_design("decision_table", TABLE);
    generate(&world, json!({}));
    world.edit("/cases/TC-2", json!({"title": "Mine"}));
    world.delete("/cases/TC-1/verifies/R");
    world.edit(
        "/designs/D",
        json!({"model": TABLE.replace("no | yes | 2.00\nno | no | 4.50", "values Member: yes, no\nvalues Large: yes, no")}),
    );
    assert_eq!(generate(&world, json!({})), ["unchanged TC-1", "released TC-2", "archived TC-3"]);
    assert_eq!(
        (world.column("/cases?q=requirement:R", "key"), generate(&world, json!({}))),
        (vec!["TC-2".into()], vec!["unchanged TC-1".into()])
    );
    assert_eq!(world.get("/designs/D/coverage")["warnings"].as_array().unwrap().len(), 1, "its gaps");
    world.delete("/cases/TC-1");
    world.edit("/designs/D", json!({"model": TABLE}));
    assert_eq!(generate(&world, json!({})), ["declined TC-1", "unchanged TC-2", "restored TC-3"]);
    assert_eq!(world.column("/cases", "key"), ["TC-2", "TC-3"]);
    world.delete("/cases/TC-2");
    assert_eq!(generate(&world, json!({}))[1], "declined TC-2");
}

#[test]
fn a_rename_in_the_model_keeps_each_key_and_its_failure() {
    let world = with_design("decision_table", &format!("\u{feff}{TABLE}"));
    generate(&world, json!({}));
    world.record(&text(&world.post("/designs/D/runs", json!({}))["key"]), "TC-2", "failed");
    world.edit("/designs/D", json!({"model": TABLE.replace("Member", "Is a member")}));
    assert_eq!(generate(&world, json!({})), ["updated TC-1", "updated TC-2", "updated TC-3"]);
    assert_eq!(
        (goals(&world, ""), generate(&world, json!({}))[1].as_str()),
        ("failed 1, not_run 2".into(), "unchanged TC-2")
    );
}

#[test]
fn a_persons_own_steps_keep_no_pass_when_the_model_moves_on_and_never_stand_for_another_rule() {
    let world = with_design("decision_table", TABLE);
    generate(&world, json!({}));
    world.edit("/cases/TC-2", json!({"title": "Mine", "steps": [{"action": "My way", "expected": "2.00"}]}));
    let run = text(&world.post("/designs/D/runs", json!({}))["key"]);
    ["TC-1", "TC-2", "TC-3"].iter().for_each(|case| drop(world.record(&run, case, "passed")));
    generate(&world, json!({}));
    assert_eq!(world.verdicts("")["R"], "passed");
    world.edit("/designs/D", json!({"model": TABLE.replace("2.00", "9.00")}));
    for _ in 0..2 {
        assert_eq!(generate(&world, json!({}))[1], "conflict TC-2");
        assert_eq!(world.verdicts("")["R"], "stale");
        assert_eq!(world.get("/cases/TC-2")["revision"], 3);
    }
    world.call("POST", "/designs/D/runs", json!({})).refused(409, "settle any conflict");
    world.edit("/designs/D", json!({"model": TABLE.replace("no | yes", "no | huge")}));
    let effects = generate(&world, json!({}));
    assert!(
        effects.contains(&"created TC-4".into()) && effects.contains(&"released TC-2".into()),
        "{effects:?}"
    );
}

#[test]
fn a_changed_precondition_makes_a_pass_stale_though_the_description_was_edited() {
    let model = "given: power\na -> b: Push / It opens\notherwise: skip";
    let world = with_design("state_model", model);
    generate(&world, json!({}));
    world.edit("/cases/TC-1", json!({"text": "With power, at the back door"}));
    world.record(&text(&world.post("/designs/D/runs", json!({}))["key"]), "TC-1", "passed");
    assert_eq!(world.verdicts("")["R"], "passed");
    world.edit("/designs/D", json!({"model": model.replace("power", "no power")}));
    assert_eq!(generate(&world, json!({})), ["conflict TC-1"]);
    assert_eq!(world.verdicts("")["R"], "stale");
}

#[test]
fn a_data_sets_values_reach_the_tester_as_they_were_typed() {
    let world =
        with_design("combinations", "# do: Open {Path}\n# expect: It opens\nPath: C:\\tmp\\*.*\nMode: a");
    generate(&world, json!({}));
    let run = text(&world.post("/designs/D/runs", json!({}))["key"]);
    assert!(world.pages().get(&format!("/runs/{run}")).contains("Open <code>C:\\tmp\\*.*</code>"));
}

#[test]
fn a_faulty_model_is_kept_and_points_at_its_line_but_generates_nothing() {
    let world = with_design("decision_table", &format!("\n\n{TABLE}\nyes | no | free | more"));
    world.call("POST", "/designs/D/generate", json!({})).refused(422, "Line 8");
    let pages = world.pages();
    assert!(
        ["", "/model", "/generate", "/document"]
            .iter()
            .all(|page| pages.get(&format!("/designs/D{page}")).contains("Line 8"))
    );
    pages.post("/designs/D/edit", &[("revision", "1"), ("title", "Renamed")]);
    assert_eq!(world.get("/designs/D")["technique"], "decision_table");
    world.edit("/designs/D", json!({"model": format!("{TABLE}\nyes | no | 9.00")}));
    world
        .call("POST", "/designs/D/generate", json!({}))
        .refused(422, "line 3 and line 6 match the same inputs");
    assert!(world.items("/cases").is_empty());
    world
        .admin
        .call("POST", "/methods/model", json!({"technique": "classes", "model": "x".repeat(200_001)}))
        .refused(422, "limit is 200000");
}

#[test]
fn markup_in_a_model_stays_text() {
    let world = with_design("state_model", "otherwise: skip\n<script>a -> *b*: <img src=x> / [c](//d)\n");
    generate(&world, json!({}));
    let pages = world.pages();
    for path in ["/designs/D/model", "/designs/D/generate", "/designs/D/document", "/cases/TC-1"] {
        let page = pages.get(path);
        assert!(
            !["<script>a", "<img src=x", "<em>", "href=\"//d"].iter().any(|markup| page.contains(markup)),
            "{path}"
        );
    }
}

#[test]
fn combinations_are_a_data_set_that_is_covered_row_by_row_or_a_plans_environments() {
    let world = with_design(
        "combinations",
        "# do: Open it on {OS} in {Browser}\n# expect: It opens\nOS: linux, mac\nBrowser: one, two\nIF [OS] = \"mac\" THEN [Browser] = \"one\";",
    );
    generate(&world, json!({}));
    let (rows, run) = (
        world.get("/cases/TC-1")["data"].clone(),
        text(&world.post("/designs/D/runs", json!({"build": "1"}))["key"]),
    );
    for (row, outcome) in [(1, "passed"), (2, "failed")] {
        world.post(
            &format!("/runs/{run}/results"),
            json!({"case": "TC-1", "variant": rows[row][0], "outcome": outcome}),
        );
    }
    assert_eq!(goals(&world, "1"), "failed 1, not_run 1, passed 1");
    let mut edited = rows.clone();
    edited[1][1] = json!("another");
    world.edit("/cases/TC-1", json!({"data": edited, "editorial": true}));
    assert_eq!(goals(&world, "1"), "failed 1, not_run 1, uncovered 1");
    world.put("/designs/D/environments");
    assert_eq!(world.get("/plans/P")["environments"].as_array().unwrap().len(), 3);
}

#[test]
fn a_usage_models_random_tests_alone_demonstrate_reliability() {
    let world = with_design(
        "usage_model",
        "random: 30\nstart: out\nend: done\nout -> in: Sign in / It opens\nin -> in: Look / It shows\nin -> done: Leave / It closes",
    );
    generate(&world, json!({}));
    world.call("POST", "/designs/D/runs", json!({"random": true})).refused(422, "Name the build");
    for random in [false, true] {
        let run = text(&world.post("/designs/D/runs", json!({"build": "1", "random": random}))["key"]);
        world.post(&format!("/runs/{run}/bulk-results"), json!({"outcome": "passed"}));
    }
    let shown = world.get("/insights/stopping?plan=P")["panels"]["random_tests"]["figures"].clone();
    assert!(
        shown["runs"] == 30 && (shown["reliability_lower"].as_f64().unwrap() - 0.905).abs() < 1e-3,
        "{shown}"
    );
}

#[test]
fn each_call_takes_its_role() {
    let world = with_design("decision_table", TABLE);
    let users = ROLES.map(|role| world.member(&format!("a-{role}"), role).0);
    for (least, method, path, body) in [
        ("tester", "POST", "/designs/D/generate", json!({})),
        ("viewer", "GET", "/designs/D/coverage", Value::Null),
        ("tester", "POST", "/designs/D/runs", json!({})),
        ("tester", "PUT", "/checklists", json!({"name": "Ours", "questions": ["Why?"]})),
        ("viewer", "GET", "/maturity", Value::Null),
        ("manager", "PATCH", "/maturity", json!({"policy": "We test."})),
    ] {
        check(path, least, |role| users[role].call(method, path, body.clone()).status);
    }
}

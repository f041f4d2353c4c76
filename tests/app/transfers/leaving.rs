//! Exports, and what happens when they come back.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{bring, counts, edited, fetch, texts};
use crate::support::*;

/// Text that spreadsheets, CSV, HTML or the reader's own guesses could take for something else.
fn awkward() -> impl Strategy<Value = String> {
    let pieces = [
        "=1+1", "-", "+", "@a", "'", "\"", ",", ";", "\t", "\n", "\n\n", " ", "  ", "<b>x</b>", "&amp;",
        "1. ", "2. ", "007", "1e3", "TRUE", "é", "e\u{301}", "日本", "\u{a0}", "_x000D_", "/", " > ", "\\",
        "|", "a",
    ];
    vec(prop::sample::select(pieces.to_vec()), 0..6).prop_map(|pieces| pieces.concat())
}

fn case() -> impl Strategy<Value = Value> {
    let step = (awkward(), awkward(), prop::option::of(-9.0..9.0)).prop_map(|(action, expected, min): (_, _, Option<f64>)| json!({"action": action, "expected": expected, "min": min}));
    let priority = prop::option::of(prop::sample::select(vec!["low", "critical"]));
    (vec(awkward(), 7), vec(step, 0..4), priority).prop_map(|(texts, steps, priority)| {
        let line = |index: usize| texts[index].replace(['\n', '\t'], " ");
        json!({
            "title": line(0) + "x", "text": texts[1], "inputs": texts[2], "folder": line(3), "tags": [line(4).replace(',', "") + "t"], "custom": {"Device": line(5)},
            "data": [["row", "value"], ["one", line(6)]], "steps": steps, "priority": priority, "owner": "admin@example.test", "test_type": "resource_usage", "estimate": 1.5,
        })
    })
}

#[test]
fn a_round_trip_through_a_spreadsheet_changes_nothing() {
    let world = World::new();
    world.call("PUT", "/custom-fields", json!({"kind": "case", "name": "Device", "type": "text"})).ok();
    world.add("shared_steps", "S", json!({"steps": [{"action": "Sign in"}]}));
    world.add("requirements", "TOP", json!({"heading": true}));
    world.add("requirements", "R", json!({"parent": "TOP", "priority": "high", "text": "=A1\n\n- one"}));
    world.add("cases", "LONG", json!({"text": "word ".repeat(8_000), "steps": [{"shared": "S"}], "verifies": ["R"], "aliases": ["C9"]}));
    let config = Config {
        cases: 6,
        failure_persistence: None,
        max_shrink_iters: 0,
        rng_seed: RngSeed::Fixed(829),
        ..Config::default()
    };
    let check = |cases: Vec<Value>| {
        cases.into_iter().for_each(|case| drop(world.post("/cases", case)));
        for (collection, format) in
            [("cases", "csv"), ("cases", "xlsx"), ("requirements", "csv"), ("requirements", "xlsx")]
        {
            let done = bring(
                &world,
                &format!("{collection}?dry_run=true"),
                fetch(&world, &format!("/{collection}?format={format}")),
            );
            let changed: Vec<&Value> =
                done["rows"].as_array().unwrap().iter().filter(|row| row["action"] != "leave").collect();
            assert_eq!(
                (changed, &done["warnings"], counts(&done)[2] as usize),
                (vec![], &json!([]), world.items(&format!("/{collection}")).len()),
                "{format}"
            );
        }
        Ok(())
    };
    TestRunner::new(config).run(&vec(case(), 25), check).unwrap();
}

#[test]
fn an_edited_export_changes_just_its_edits_and_keeps_those_made_meanwhile() {
    let world = World::new();
    world.call("PUT", "/custom-fields", json!({"kind": "case", "name": "Device", "type": "text"})).ok();
    world.add("cases", "A", json!({"steps": [{"action": "Pay"}], "custom": {"Device": "Phone"}}));
    ["B", "C", "D"].iter().for_each(|key| world.add("cases", key, json!({"text": "Old"})));
    let file = fetch(&world, "/cases?format=csv");
    ["B", "C", "D"]
        .iter()
        .for_each(|key| drop(world.edit(&format!("/cases/{key}"), json!({"text": "Meanwhile"}))));
    let file = edited(
        &file,
        &[
            ("A", "Step 1 expected", "Paid"),
            ("A", "Device", ""),
            ("B", "Priority", "low"),
            ("C", "Description", "In the sheet"),
        ],
    );
    let done = bring(&world, "cases", file.clone());
    assert_eq!((counts(&done), &done["conflicts"]), ([0, 2, 2], &json!(1)));
    assert_eq!(texts(&world, "cases"), ["", "Meanwhile", "Meanwhile", "Meanwhile"]);
    let (a, b) = (world.get("/cases/A"), world.get("/cases/B"));
    assert_eq!(
        json!([a["steps"][0]["expected"], a["custom"]["Device"], b["priority"]]),
        json!(["Paid", null, "low"])
    );

    let other = Api::new(&world.site.server.url, world.token.clone()).new_project("q");
    other.add("cases", "A", json!({"title": "Another project's"}));
    assert_eq!(counts(&bring(&other, "cases", file)), [4, 0, 0]);
    assert_eq!(other.get("/cases/A")["revision"], 1);
}

#[test]
fn reqif_is_valid_carries_verdicts_and_comes_back_unchanged() {
    let world = World::new();
    world.add("requirements", "TOP", json!({"heading": true}));
    world.add("requirements", "R", json!({"parent": "TOP", "title": "a < b & c", "priority": "high", "text": "It is **bold**.\n\n- one\n- two\n\n| a | b |\n|---|---|\n| 1 | 2 |"}));
    world.import("", &[test_of("R", "a", "failed")]);
    let (file, pipeline) = (fetch(&world, "/requirements?format=reqif"), Pipeline::new(&world));
    let checked = pipeline
        .write("all.reqif", &file)
        .tool(project_path("target/producers/bin/reqif"), &["validate", "--use-reqif-schema", "all.reqif"]);
    assert!(checked.code == 0 && checked.out.contains("0 errors, 0 schema issues"), "{}", checked.out);
    let again = bring(&world, "requirements?dry_run=true", file.clone());
    assert_eq!((counts(&again), &again["new_fields"]), ([0, 0, 2], &json!([])), "{again}");

    let other = Api::new(&world.site.server.url, world.token.clone()).new_project("q");
    assert!(String::from_utf8_lossy(&file).contains(r#"THE-VALUE="failed""#));
    bring(&other, "requirements", file);
    let copy = other.get("/requirements/R");
    assert_eq!(
        json!([copy["parent"], copy["title"], copy["priority"], other.get("/requirements/TOP")["heading"]]),
        json!(["TOP", "a < b & c", "high", true])
    );
}

#[test]
fn cases_from_gherkin_leave_as_gherkin_with_their_edits() {
    let world = World::new();
    world.add("cases", "OTHER", json!({}));
    world.call("GET", "/cases?format=gherkin", Value::Null).refused(422, "None of these cases");
    let feature = "# language: de\nFunktionalität: Kasse\n\n  @smoke\n  Szenario: Zahlen\n    Angenommen ein Korb\n    Wenn ich zahle\n    Dann ist er leer\n";
    bring(&world, "cases", feature);
    assert_eq!(counts(&bring(&world, "cases", fetch(&world, "/cases?format=gherkin"))), [0, 0, 1]);
    world.edit("/cases/TC-1", json!({"title": "Bezahlen"}));
    let mut zip = zip::ZipArchive::new(std::io::Cursor::new(fetch(&world, "/cases?format=gherkin"))).unwrap();
    assert_eq!(
        std::io::read_to_string(zip.by_index(0).unwrap()).unwrap(),
        feature.replace("Zahlen", "Bezahlen")
    );
    assert_eq!(zip.len(), 1);
}

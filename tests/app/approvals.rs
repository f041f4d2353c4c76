//! Reviews, signatures and evidence bundles.

use std::io::{Cursor, Read, Write};

use zip::{ZipArchive, ZipWriter};

use crate::support::*;

pub const ADMIN: &str = "admin@example.test";

fn answer(pages: &Pages, reviews: &[&Value], approves: &str, password: &str) -> Reply {
    let ids: Vec<String> = reviews.iter().map(ToString::to_string).collect();
    let form = [
        ("approves", approves),
        ("meaning", "I approve this"),
        ("reason", "Too thin"),
        ("password", password),
    ];
    pages.submit(
        "/reviews/answer",
        &ids.iter().map(|id| ("reviews", id.as_str())).chain(form).collect::<Vec<_>>(),
    )
}

#[track_caller]
pub fn sign(pages: &Pages, review: &Value) {
    let reply = answer(pages, &[review], "true", PASSWORD);
    assert_eq!(reply.status, 303, "{}", reply.text());
}

pub fn submit(api: &Api, key: &str, approvers: &[&str]) -> Value {
    api.post("/reviews", json!({"keys": [key], "approvers": approvers}))["items"][0]["id"].clone()
}

pub fn with_summary() -> World {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.add("plans", "P", json!({}));
    world.import("build=1", &[test_of("R", "a", "passed")]);
    world.add("summaries", "S", json!({"plan": "P", "build": "1"}));
    world
}

#[test]
fn what_is_signed_never_moves() {
    let world = with_summary();
    let (pages, second) = (world.pages(), world.pages_of(&world.member("second", "manager").1));
    let review = submit(&world, "S", &[ADMIN, "second@example.test"]);
    world.import("build=1", &[test("a", "failed", &[])]);
    sign(&pages, &review);
    assert_eq!(world.get("/summaries/S/document")["state"], "in_review");
    sign(&second, &review);
    let signed = world.get("/summaries/S/document");
    assert_eq!((&signed["state"], &signed["front"][0]["good"]), (&json!("approved"), &json!(true)));
    assert_eq!(world.get("/summaries/S/document?live=true")["front"][0]["good"], false);
    let file = world.call("GET", "/summaries/S/document?format=html", Value::Null).text();
    assert!(
        file.contains("I approve this") && file.contains(&world.column("/summaries/S/reviews", "hash")[0])
    );

    world.admin.call("PATCH", "/me", json!({"name": "Renamed"})).ok();
    world.call("PATCH", "/settings", json!({"name": "Another product"})).ok();
    world.delete("/requirements/R");
    world.edit("/summaries/S", json!({"text": "Second thoughts"}));
    assert_eq!(
        (
            &world.get("/summaries/S/document")["state"],
            world.get(&format!("/summaries/S/document?review={review}"))
        ),
        (&json!("draft"), signed)
    );
    sign(&pages, &submit(&world, "S", &[ADMIN]));
    assert_eq!(world.column("/summaries/S/reviews", "state"), ["approved", "superseded"]);
    assert!(!pages.get("/summaries/S/document").contains("have since moved"));
    assert!(pages.get(&format!("/summaries/S/document?review={review}")).contains("have since moved"));
}

#[test]
fn only_a_named_manager_with_their_password_answers_and_only_once() {
    let world = with_summary();
    let (pages, other) = (world.pages(), world.pages_of(&world.member("other", "manager").1));
    let (viewer, _) = world.member("viewer", "viewer");
    viewer.call("POST", "/reviews", json!({"keys": ["S"], "approvers": [ADMIN]})).refused(403, "tester");
    for approvers in [json!([]), json!(["viewer@example.test"]), json!(["nobody@example.test"])] {
        world
            .call("POST", "/reviews", json!({"keys": ["S"], "approvers": approvers}))
            .refused(422, "approvers");
    }
    let review = submit(&world, "S", &[ADMIN]);
    assert_eq!(
        [
            answer(&pages, &[&review], "true", "a wrong one").status,
            answer(&other, &[&review], "true", PASSWORD).status
        ],
        [422, 409]
    );
    let with_token = world.client.post(world.site.url("/p/p/reviews/answer")).bearer_auth(&world.token);
    assert_eq!(
        Reply::of(with_token.form(&[
            ("reviews", "1"),
            ("approves", "true"),
            ("meaning", "Yes"),
            ("password", PASSWORD)
        ]))
        .status,
        401
    );
    assert_eq!(
        [
            answer(&pages, &[&review], "false", PASSWORD).status,
            answer(&pages, &[&review], "true", PASSWORD).status
        ],
        [303, 409]
    );
    assert_eq!(world.items("/summaries/S/reviews")[0]["signatures"][0]["meaning"], "Too thin");

    let overtaken = submit(&world, "S", &[ADMIN]);
    world.edit("/summaries/S", json!({"text": "Changed"}));
    assert_eq!(answer(&pages, &[&overtaken], "true", PASSWORD).status, 409);
    assert_eq!(world.column("/summaries/S/reviews", "state"), ["lapsed", "rejected"]);
}

#[test]
fn requirements_and_cases_are_approved_in_bulk_but_not_by_their_authors() {
    let world = with_summary();
    let (_, link) = world.member("second", "manager");
    world.call("PATCH", "/settings", json!({"authors_cannot_approve": true})).ok();
    world
        .call("POST", "/reviews", json!({"keys": ["R", "TC-1"], "approvers": [ADMIN]}))
        .refused(422, "admin is an author of R");
    let pages = world.pages_of(&link);
    pages.post("/reviews", &[("keys", "R"), ("keys", "TC-1"), ("approvers", "second@example.test")]);
    assert!(pages.get("/reviews").contains("Tick TC-1"));
    assert_eq!(answer(&pages, &[&json!(1), &json!(2)], "true", PASSWORD).status, 303);
    assert_eq!(
        [world.column("/requirements/R/reviews", "state"), world.column("/cases/TC-1/reviews", "state")],
        [["approved"]; 2]
    );
}

#[test]
fn a_gate_can_require_that_its_plan_is_approved() {
    let world = with_summary();
    world.edit("/plans/P", json!({"exit_criteria": [{"kind": "plan_approved"}]}));
    let (review, before) = (submit(&world, "P", &[ADMIN]), world.instant());
    sign(&world.pages(), &review);
    assert_eq!(
        [&world.get("/plans/P/gate")["ready"], &world.get(&format!("/plans/P/gate?at={before}"))["ready"]],
        [true, false]
    );
    world.edit("/plans/P", json!({"text": "Changed"}));
    assert_eq!(world.get("/plans/P/gate")["ready"], false);
}

#[test]
fn a_later_rejection_or_an_archival_ends_a_review_for_good() {
    let world = with_summary();
    let pages = world.pages();
    world.edit("/plans/P", json!({"exit_criteria": [{"kind": "plan_approved"}]}));
    sign(&pages, &submit(&world, "P", &[ADMIN]));
    let approved = world.instant();
    assert_eq!(answer(&pages, &[&submit(&world, "P", &[ADMIN])], "false", PASSWORD).status, 303);
    assert_eq!(
        json!([world.get("/plans/P/gate")["ready"], world.get("/plans/P/document")["state"]]),
        json!([false, "draft"])
    );
    assert_eq!(world.get(&format!("/plans/P/gate?at={approved}"))["ready"], true);
    submit(&world, "P", &[ADMIN]);
    world.delete("/plans/P");
    world.post("/plans/P/restore", Value::Null);
    assert_eq!(world.column("/plans/P/reviews", "state"), ["lapsed", "rejected", "superseded"]);
}

#[test]
fn a_gate_can_require_approved_requirements_and_cases_whose_signatures_cover_every_field() {
    let world = with_summary();
    world.edit("/requirements/R", json!({"priority": "low"}));
    world.edit(
        "/plans/P",
        json!({"exit_criteria": [{"kind": "requirements_approved"}, {"kind": "cases_approved"}]}),
    );
    let met = || {
        world.get("/plans/P/gate")["criteria"]
            .as_array()
            .unwrap()
            .iter()
            .map(|criterion| criterion["met"] == true)
            .collect::<Vec<_>>()
    };
    let pages = world.pages();
    for (key, after) in [("R", [true, false]), ("TC-1", [true, true])] {
        sign(&pages, &submit(&world, key, &[ADMIN]));
        assert_eq!(met(), after);
    }
    world.edit("/requirements/R", json!({"priority": "high"}));
    assert_eq!(met(), [false, true]);
    assert_eq!(fact(&sections(&world, "/requirements/R?review=1"), "Priority"), "Low");
}

#[test]
fn the_links_of_a_frozen_document_lead_to_the_figures_that_it_shows() {
    let world = with_summary();
    submit(&world, "S", &[ADMIN]);
    world.import("build=1", &[test("a", "failed", &[])]);
    let counts = world.get("/summaries/S/document")["front"][2].clone();
    assert_eq!(
        json!([counts["counts"]["passed"], world.get(&text(&counts["path"]))["summary"]["passed"]]),
        json!([1, 1])
    );
}

pub fn unzip(bytes: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let read = |index| {
        let (mut entry, mut bytes) = (zip.by_index(index).unwrap(), vec![]);
        entry.read_to_end(&mut bytes).unwrap();
        (entry.name().to_owned(), bytes)
    };
    (0..ZipArchive::new(Cursor::new(bytes)).unwrap().len()).map(read).collect()
}

pub fn zipped(files: &[(String, Vec<u8>)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// What `casebook verify` prints for a zip, as an error if it fails.
pub fn verify(world: &World, zip: Vec<u8>) -> Result<String, String> {
    let path = world.site.instance.folder.path().join("bundle.zip");
    std::fs::write(&path, zip).unwrap();
    let output = world.site.instance.try_run(&["verify", path.to_str().unwrap()]);
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(printed) } else { Err(printed) }
}

#[test]
fn a_bundle_holds_the_evidence_as_it_was_and_any_tampering_fails_it() {
    let world = with_summary();
    world.upload("/cases/TC-1/attachments?filename=prüfung 1.png", "picture").ok();
    world.call("GET", "/summaries/S/bundle", Value::Null).refused(409, "approved");
    let review = submit(&world, "S", &[ADMIN]);
    world.import("build=1", &[test("a", "failed", &[])]);
    world.upload("/cases/TC-1/attachments?filename=later.txt", "later").ok();
    sign(&world.pages(), &review);
    let files = unzip(&world.call("GET", "/summaries/S/bundle", Value::Null).body);
    let names = "attachments/TC-1/1-prüfung_1.png changes.jsonl documents/2-P.html documents/3-LOG-1.html matrix.csv plan/content.json results.json \
                 summary/document.html summary/document.json summary/signatures.json MANIFEST.sha256";
    assert_eq!(files.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>().join(" "), names);
    let content = |index: usize| String::from_utf8_lossy(&files[index].1).into_owned();
    assert!(
        content(4).contains("passed")
            && !content(3).contains("Failed<")
            && !content(6).contains("failed")
            && content(1).lines().last().unwrap().contains("review.sign")
    );

    world.import("build=2", &[test("a", "error", &[])]);
    assert!(unzip(&world.call("GET", "/summaries/S/bundle", Value::Null).body) == files);
    let recorded = world.items("/summaries/S/reviews").remove(0);
    let printed = verify(&world, zipped(&files)).unwrap();
    assert!(
        printed.contains(&format!("Bundle: {}", text(&recorded["bundles"][0])))
            && printed.contains(&text(&recorded["hash"]))
    );

    let mut changed = files.clone();
    changed[4].1.push(b' ');
    let with = |name: &str| zipped(&[&[(name.to_owned(), b"more".to_vec())], &files[..]].concat());
    // The library will not write one name twice.
    let mut twice = with("matrix.CSV");
    while let Some(start) = twice.windows(10).position(|name| name == b"matrix.CSV") {
        twice[start..start + 10].make_ascii_lowercase();
    }
    for (tampered, cause) in [
        (zipped(&changed), "matrix.csv has been changed"),
        (zipped(&files[1..]), "prüfung_1.png is missing"),
        (with("extra.txt"), "extra.txt has been added"),
        (with("extra/"), "extra/ has been added"),
        (with("extra\\"), "has been added"),
        (twice, "under the name of another"),
    ] {
        assert!(verify(&world, tampered).unwrap_err().contains(cause), "{cause}");
    }
}

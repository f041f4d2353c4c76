//! The ways in which tests name cases and requirements.

use crate::imports::passing;
use crate::support::*;

#[test]
fn a_key_in_a_title_names_a_case_or_a_requirement_if_there_is_one() {
    let world = World::new();
    world.add("requirements", "REQ-1", json!({}));
    world.add("cases", "MAN-1", json!({}));
    let reply = world.import("", &passing(&["pays @REQ-1", "refunds @MAN-1", "reads [UTF-8] text"]));
    assert_eq!((&reply["cases_created"], &reply["warnings"]), (&json!(2), &json!([])));
    assert_eq!(
        (world.verdicts("")["REQ-1"].as_str(), world.items("/cases/MAN-1/results").len()),
        ("passed", 1)
    );
}

#[test]
fn ids_in_names_and_bare_ids_count_only_once_a_project_asks() {
    let world = World::new();
    for id in ["C99", "C1", "C7"] {
        world.add("cases", &format!("OLD-{id}"), json!({"aliases": [id]}));
    }
    let tests = [
        &passing(&["test_c99_mode", "test_sum[1,2]", "test_C7_login"])[..],
        &[test("bare", "passed", &[("test_id", "1")])],
    ]
    .concat();
    let credited = |build: &str| {
        world.import(build, &tests);
        ["C99", "C1", "C7"].map(|id| world.items(&format!("/cases/{id}/results")).len())
    };
    assert_eq!(credited("build=1"), [0, 0, 0]);
    world.pages().post("/import-settings", &[("ids_in_names", "true"), ("run_name_pattern", "")]);
    assert_eq!(credited("build=2"), [0, 0, 1]);
    world.call("PUT", "/import-settings", json!({"ids_in_names": true, "bare_ids": true})).ok();
    assert_eq!(credited("build=3"), [0, 1, 2]);
}

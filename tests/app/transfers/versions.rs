//! The same file again, a newer version of it, and taking an import back.

use super::{bring, counts};
use crate::support::*;

const FIRST: &str = "ID,Title,Text\nSYS-1,Pay,By card\nSYS-2,Refund,For 60 days\nSYS-3,Print,A receipt\n";
const SECOND: &str = "ID,Title,Text\nSYS-2,Refund,For 90 days\nSYS-1,Pay,By card\nSYS-4,Mail,A receipt\n";

fn verified() -> World {
    let world = World::new();
    bring(&world, "requirements?filename=spec.csv", FIRST);
    world.import(
        "",
        &["SYS-1", "SYS-2", "SYS-3"].map(|key| test_of(key, &format!("checks {}", &key[4..]), "passed")),
    );
    world
}

#[test]
fn the_same_file_changes_nothing_and_a_newer_one_only_what_differs() {
    let world = verified();
    let changes = world.items("/changes").len();
    assert_eq!(
        (counts(&bring(&world, "requirements", FIRST)), world.items("/changes").len()),
        ([0, 0, 3], changes)
    );

    let preview = bring(&world, "requirements?dry_run=true", SECOND);
    assert_eq!((counts(&preview), text(&preview["missing_items"][0]["key"])), ([1, 1, 1], "SYS-3".into()));
    assert!(
        preview["rows"][0]["action"] == "update" && text(&preview["rows"][0]["diff"]).contains("90"),
        "{preview}"
    );
    assert_eq!(bring(&world, "requirements", SECOND)["archived"], 0);
    assert_eq!(world.column("/requirements", "revision"), ["1", "2", "1", "1"]);
    assert_eq!(Vec::from_iter(world.verdicts("").into_values()), ["passed", "stale", "passed", "uncovered"]);
    assert_eq!(bring(&world, "requirements?archive_missing=true", SECOND)["archived"], 1);
    assert_eq!(world.column("/requirements", "key"), ["SYS-1", "SYS-2", "SYS-4"]);
}

#[test]
fn what_a_person_has_edited_since_is_kept_and_shown_as_a_conflict() {
    let world = verified();
    world.edit("/requirements/SYS-1", json!({"text": "By card or cash"}));
    world.edit("/requirements/SYS-2", json!({"text": "For 30 days", "title": "Pay back"}));
    let says =
        |key: &str| ["title", "text"].map(|field| text(&world.get(&format!("/requirements/{key}"))[field]));
    for _ in 0..2 {
        let done = bring(&world, "requirements", SECOND);
        assert!(done["conflicts"] == 1 && text(&done["warnings"]).contains("SYS-2: Text"), "{done}");
        assert_eq!([says("SYS-1"), says("SYS-2")], [["Pay", "By card or cash"], ["Pay back", "For 30 days"]]);
    }
    bring(&world, "requirements?conflicts=file", SECOND);
    assert_eq!([says("SYS-1"), says("SYS-2")], [["Pay", "By card or cash"], ["Pay back", "For 90 days"]]);
    assert_eq!(bring(&world, "requirements", SECOND)["conflicts"], 0);
}

#[test]
fn another_file_that_numbers_its_rows_alike_overwrites_nothing() {
    let world = World::new();
    bring(&world, "cases?filename=export.csv", "ID,Title\n1,Pay\n2,Refund\n3,Print\n");
    assert_eq!(
        counts(&bring(&world, "cases?filename=export.csv", "ID,Title\n1,Log in\n2,Log out\n3,Register\n")),
        [3, 0, 0]
    );
    assert_eq!(
        counts(&bring(&world, "cases?filename=v2.csv", "ID,Title\n1,Log in\n2,Log out\n3,Sign up\n")),
        [0, 1, 2]
    );
    assert_eq!(world.column("/cases", "title"), ["Pay", "Refund", "Print", "Log in", "Log out", "Sign up"]);
}

#[test]
fn a_case_with_no_id_is_known_by_its_title_when_it_moves() {
    let world = World::new();
    bring(&world, "cases", "Folder,Title\nA,Pay\nA,Same\nB,Same\nB,Print\n");
    assert_eq!(counts(&bring(&world, "cases", "Folder,Title\nB,Same\nC,Pay\nA,Same\nB,Print\n")), [0, 1, 3]);
    assert_eq!(world.column("/cases", "folder"), ["C", "A", "B", "B"]);
}

#[test]
fn an_import_is_undone_but_for_what_has_been_edited_and_can_be_made_again() {
    let world = verified();
    let second = bring(&world, "requirements?archive_missing=true", SECOND)["id"].clone();
    let undo = |id: &Value| world.call("DELETE", &format!("/transfers/{id}"), Value::Null);
    let first = world.items("/transfers")[1]["id"].clone();
    undo(&first).refused(409, "Undo that first");
    assert_eq!(undo(&second).ok(), json!({"archived": 1, "restored": 2, "left_alone": []}));
    assert_eq!(world.column("/requirements", "text"), ["By card", "For 60 days", "A receipt"]);
    undo(&second).refused(404, "no import");

    world.edit("/requirements/SYS-3", json!({"text": "Two receipts"}));
    assert_eq!(undo(&first).ok(), json!({"archived": 2, "restored": 0, "left_alone": ["SYS-3"]}));
    assert_eq!(world.column("/requirements", "key"), ["SYS-3"]);
    assert_eq!(bring(&world, "requirements", FIRST)["created"], 2);
    assert_eq!(world.column("/requirements", "key"), ["SYS-1", "SYS-2", "SYS-3"]);
    assert_eq!(world.column("/requirements", "text"), ["By card", "For 60 days", "Two receipts"]);
}

//! The same file again, a newer version of it, and taking an import back.

use super::{bring, counts, texts};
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
    assert_eq!(texts(&world, "requirements"), ["By card", "For 60 days", "A receipt"]);
    undo(&second).refused(404, "no import");

    world.edit("/requirements/SYS-3", json!({"text": "Two receipts"}));
    assert_eq!(undo(&first).ok(), json!({"archived": 2, "restored": 0, "left_alone": ["SYS-3"]}));
    assert_eq!(world.column("/requirements", "key"), ["SYS-3"]);
    assert_eq!(bring(&world, "requirements", FIRST)["created"], 2);
    assert_eq!(world.column("/requirements", "key"), ["SYS-1", "SYS-2", "SYS-3"]);
    assert_eq!(texts(&world, "requirements"), ["By card", "For 60 days", "Two receipts"]);
}

#[test]
fn where_only_a_person_can_tell_whether_it_is_a_version_they_are_asked() {
    let world = World::new();
    let file = |noun: &str, last: &str| {
        format!("Title,Text\nCreate,A new {noun}\nDelete,An old {noun}\n{last},Two of them\n")
    };
    let first = bring(&world, "cases?filename=customers.csv", file("customer", "Merge"))["id"].clone();
    assert_eq!(bring(&world, "cases?dry_run=true", file("invoice", "Print"))["unclear"], true);
    world.upload("/cases/import", file("invoice", "Print")).refused(409, "version_of");
    assert_eq!(counts(&bring(&world, "cases?version_of=0", file("invoice", "Print"))), [3, 0, 0]);
    assert_eq!(
        counts(&bring(&world, &format!("cases?version_of={first}"), file("client", "Merge"))),
        [0, 2, 1]
    );

    bring(&world, "cases?filename=tests.csv", "ID,Title\n1,Smoke\n2,A\n3,B\n4,C\n");
    world
        .upload("/cases/import?filename=tests.csv", "ID,Title\n1,Smoke\n2,D\n3,E\n4,F\n")
        .refused(409, "version_of");
    assert_eq!(counts(&bring(&world, "cases", "ID,Title\n1,G\n2,H\n")), [2, 0, 0]);
}

#[test]
fn a_requirement_is_known_by_its_key_even_if_most_of_its_file_has_changed() {
    let world = verified();
    assert_eq!(
        counts(&bring(&world, "requirements", "ID,Title\nSYS-1,Settle\nSYS-2,Give back\nSYS-3,Print\n")),
        [0, 2, 1]
    );
    assert_eq!(
        counts(&bring(&world, "requirements", "ID,Title,Acceptance criteria\nSYS-3,Emit,Within 2 s\n")),
        [0, 1, 0]
    );
    assert_eq!(Vec::from_iter(world.verdicts("").into_values()), ["stale"; 3]);
}

#[test]
fn rows_that_are_renumbered_renamed_or_joined_keep_their_items() {
    let world = World::new();
    bring(&world, "cases", "ID,Title,Text\n1,Log in,a\n2,Pay,b\n3,Refund,c\n");
    let second = "ID,Title,Text\n1,Log in,a\n2,Log out,d\n3,Pay,b\n4,Refund,c\n";
    assert_eq!([0, 1].map(|_| bring(&world, "cases", second)["created"].clone()), [1, 0]);
    bring(&world, "cases", "Folder,Title,Text\nA,Print,e\nA,Mail,f\n");
    assert_eq!(counts(&bring(&world, "cases", "Folder,Title,Text\nB,Print,e\nB,Mail,f\n")), [0, 2, 0]);
    let joined =
        bring(&world, "cases", "Title,Text\nLog in,a\nLog out,d\nPay,b\nRefund,new\nPrint,e\nMail,f\n");
    assert_eq!((counts(&joined), &joined["conflicts"]), ([0, 1, 5], &json!(0)));
    assert_eq!(world.column("/cases", "title"), ["Log in", "Pay", "Refund", "Log out", "Print", "Mail"]);
}

#[test]
fn undoing_frees_keys_for_the_right_file() {
    let world = World::new();
    let file = "ID,Title,Summary text\nS-1,a,One\nS-2,b,Two\nS-3,c,Three\n";
    world.delete(&format!("/transfers/{}", bring(&world, "requirements", file)["id"]));
    bring(&world, "requirements?column=Summary%20text=title&column=Title=ignore", file);
    assert_eq!(
        [world.column("/requirements", "key"), world.column("/requirements", "title")],
        [["S-1", "S-2", "S-3"], ["One", "Two", "Three"]]
    );
}

#[test]
fn links_follow_the_file_but_not_against_a_person() {
    let world = World::new();
    bring(&world, "requirements", FIRST);
    let linked =
        || ["SYS-1", "SYS-2", "SYS-3"].map(|key| world.items(&format!("/cases?q=requirement:{key}")).len());
    let file = |names: &str| format!("ID,Title,Requirements\nC1,Pay,\"{names}\"\n");
    bring(&world, "cases", file("SYS-1, SYS-3"));
    let export = super::fetch(&world, "/cases?format=csv");
    world.delete("/cases/C1/verifies/SYS-3");
    for unchanged in [file("SYS-1, SYS-3").into(), export.clone(), "ID,Title\nC1,Pay\n".into()] {
        assert_eq!((counts(&bring(&world, "cases", unchanged)), linked()), ([0, 0, 1], [1, 0, 0]));
    }
    for moved in [file("SYS-2, SYS-3").into(), super::edited(&export, &[("TC-1", "Requirement", "SYS-2")])] {
        let id = bring(&world, "cases", moved)["id"].clone();
        assert_eq!(linked(), [0, 1, 0]);
        world.delete(&format!("/transfers/{id}"));
        assert_eq!(linked(), [1, 0, 0]);
    }
}

#[test]
fn an_id_that_two_requirements_answer_to_links_to_neither() {
    let world = World::new();
    world.post("/requirements", json!({"title": "Brakes"}));
    bring(&world, "requirements", "ID,Title\nREQ-1,Log in\nMy 2,Log out\n");
    let done = bring(&world, "cases", "Title,Requirements\nLogs in,REQ-1\n");
    assert!(text(&done["warnings"]).contains("could be REQ-1 or REQ-2"), "{done}");
    assert_eq!(Vec::from_iter(world.verdicts("").into_values()), ["uncovered"; 3]);
}

#[test]
fn what_a_file_has_no_column_for_stays() {
    let world = World::new();
    bring(&world, "cases", "ID,Title,Description,Steps\nC1,Pay,Kept,\"1. One\n2. Two\"\n");
    assert_eq!(
        [0, 1].map(|_| counts(&bring(&world, "cases", "ID,Title,Trivia\nC1,Pay,\"a\nb\"\n"))),
        [[0, 1, 0], [0, 0, 1]]
    );
    let done = bring(&world, "cases", "Mine,Key,Title,From project,Step 2\n,TC-1,Paid,p,Second\n");
    assert!(text(&done["warnings"]).contains("lacks the column Step 1"), "{done}");
    assert_eq!(counts(&bring(&world, "cases", "Key,Title\nTC-1,Another team's\n")), [1, 0, 0]);
    let case = world.get("/cases/TC-1");
    assert_eq!(
        json!([case["title"], case["text"], case["steps"][1]["action"]]),
        json!(["Paid", "Kept\n\n**Trivia**\n\na\nb", "Two"])
    );
}

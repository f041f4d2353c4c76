//! Lists, custom fields, folders, views and bulk actions.

use crate::support::*;

fn with_cases() -> World {
    let world = World::new();
    world.member("tina", "tester");
    for (name, sort, choices) in [
        ("Team", "choice", json!(["Web", "Core"])),
        ("Cost", "number", json!([])),
        ("Due day", "date", json!([])),
        ("Note", "text", json!([])),
        ("Expert", "user", json!([])),
    ] {
        world
            .call(
                "PUT",
                "/custom-fields",
                json!({"kind": "case", "name": name, "type": sort, "choices": choices}),
            )
            .ok();
    }
    world.add("requirements", "TOP", json!({}));
    world.add("requirements", "R", json!({"parent": "TOP"}));
    let custom = json!({"team": "core", "Cost": "10", "Due day": "2027-03-01", "Note": "=1+1, slow", "Expert": "TINA@example.test"});
    world.add("cases", "A", json!({"title": "zebra", "folder": " Shop / Card entry", "priority": "low", "tags": ["Smoke"], "owner": "me", "verifies": ["R"], "custom": custom}));
    world.add("cases", "B", json!({"folder": "Shop", "priority": "high", "test_type": "security", "level": "system", "custom": {"Cost": 9, "Team": "Web"}}));
    world.add("cases", "C", json!({"folder": "Shopping", "text": "std::vec"}));
    world.import("", &[test("a", "failed", &[])]);
    world
}

fn keys(world: &World, query: &str) -> String {
    world.column(&format!("/cases?limit=2&{query}"), "key").join(" ")
}

#[test]
fn a_list_filters_and_sorts_by_every_column_across_pages() {
    let world = with_cases();
    for (query, expected) in [
        ("q=folder:shop", "A B"),
        (r#"q=folder:"Shop/Card entry""#, "A"),
        ("q=folder:none", "TC-1"),
        ("q=tag:smoke", "A"),
        ("q=-tag:smoke automated:no", "B C"),
        ("q=priority:high,low", "A B"),
        ("q=owner:me", "A"),
        ("q=type:security level:system", "B"),
        ("q=verdict:failed", "TC-1"),
        ("q=requirement:TOP", "A"),
        ("q=requirement:none about", "B C"),
        ("q=team:core", "A"),
        ("q=cost:>9", "A"),
        ("q=due_day:<=2027-03-01", "A"),
        ("q=note:SLOW", "A"),
        ("q=expert:tina@example.test", "A"),
        ("q=std::ve", "C"),
        ("sort=priority", "B A C TC-1"),
        ("sort=-cost", "A B C TC-1"),
        ("sort=team", "B A C TC-1"),
        ("sort=title", "B C TC-1 A"),
        ("sort=-key", "TC-1 C B A"),
        ("sort=verdict", "TC-1 A B C"),
    ] {
        assert_eq!(keys(&world, query), expected, "{query}");
    }
    world.import("", &[test("a", "passed", &[])]);
    assert_eq!(keys(&world, "q=verdict:failed"), "");
    for (query, cause) in [
        ("q=priority:urgent", "choose from critical"),
        ("q=cost:many", "give a number"),
        ("sort=colour", "no column"),
    ] {
        world.call("GET", &format!("/cases?{query}"), Value::Null).refused(422, cause);
    }
    let pages = world.pages();
    assert!(pages.get("/cases?q=priority:urgent").contains("choose from critical"));
    assert_eq!(
        pages.fetch("/cases?form=filters&q=word+tag:old+-tag:x&by.folder=Card+entry").header("location"),
        "/p/p/cases?q=word+-tag%3Ax+folder%3A%22Card+entry%22"
    );
}

#[test]
fn custom_fields_are_checked_merged_exported_and_kept_when_archived() {
    let world = with_cases();
    let edited = world.edit("/cases/A", json!({"custom": {"cost": null}}));
    assert_eq!(
        edited["custom"],
        json!({"Team": "Core", "Due day": "2027-03-01", "Note": "=1+1, slow", "Expert": "tina@example.test"})
    );
    for (custom, cause) in [
        (json!({"Team": "None"}), "custom.Team"),
        (json!({"Size": 1}), "no such custom field"),
        (json!({"Expert": "x@example.test"}), "not the email of a member"),
    ] {
        world.call("PATCH", "/cases/A", json!({"revision": 2, "custom": custom})).refused(422, cause);
    }
    for (field, cause) in [
        (json!({"kind": "case", "name": "Priority", "type": "text"}), "already"),
        (json!({"kind": "case", "name": "cost", "type": "text"}), "cannot change"),
    ] {
        world.call("PUT", "/custom-fields", field).refused(422, cause);
    }
    let csv = world
        .call("GET", "/cases?format=csv&q=tag:smoke&columns=note,expert,requirement,verdict", Value::Null)
        .text();
    assert_eq!(
        csv.split_once(", change ").unwrap().0,
        "\u{feff}Key,Title,Note,Expert,Requirement,Verdict,Revision,From project\nA,zebra,\"'=1+1, slow\",tina@example.test,R,Not run,2,\"p"
    );
    world
        .call(
            "PUT",
            "/custom-fields",
            json!({"kind": "case", "name": "Team", "type": "choice", "choices": ["Web"], "archived": true}),
        )
        .ok();
    world.admin.delete("/users/tina@example.test");
    let pages = world.pages();
    pages.post("/cases/A/edit", &[("revision", "2"), ("title", "Renamed"), ("custom.Cost", "2.5")]);
    let document = sections(&world, "/cases/A");
    assert_eq!(
        ["Team", "Cost", "Expert"].map(|label| fact(&document, label)),
        [
            "Core",
            "2.5",
            &format!("Erased user {}", world.site.database.sql("SELECT id::text FROM users WHERE erased")[0])
        ]
    );
}

#[test]
fn a_bulk_action_takes_all_that_match_and_is_whole_or_nothing() {
    let world = with_cases();
    let bulk = |body: Value| world.call("POST", "/bulk/cases", body);
    let edit = json!({"action": "edit", "q": "folder:Shop", "total": 2, "fields": {"priority": "high", "owner": null, "custom": {"Cost": null}}, "add_tags": ["new"], "remove_tags": ["smoke"]});
    assert_eq!(bulk(edit).ok()["keys"], json!(["A", "B"]));
    assert_eq!(keys(&world, "q=priority:high tag:new -tag:smoke owner:none cost:none -team:none"), "A B");
    let before = world.instant();
    bulk(json!({"action": "archive", "q": "", "total": 3})).refused(409, "4 now match");
    bulk(json!({"action": "archive", "keys": ["A", "Z"]})).refused(422, "no case “Z”");
    bulk(json!({"action": "archive"})).refused(422, "Choose some items");
    bulk(json!({"action": "edit", "keys": ["A"], "fields": {"title": "Same"}}))
        .refused(422, "cannot be set in bulk");
    assert_eq!(world.instant(), before);

    bulk(json!({"action": "link", "q": "automated:no", "requirement": "R"})).ok();
    bulk(json!({"action": "unlink", "keys": ["B"], "requirement": "R"})).ok();
    assert_eq!(
        bulk(json!({"action": "copy", "keys": ["A", "B"], "fields": {"folder": "Next"}})).ok()["keys"],
        json!(["TC-2", "TC-3"])
    );
    assert_eq!(
        (keys(&world, "q=requirement:R").as_str(), &world.get("/cases/TC-2")["title"]),
        ("A C TC-2", &json!("zebra"))
    );
    world
        .pages()
        .post("/bulk/cases", &[("action", "archive"), ("all", "true"), ("q", "folder:Next"), ("total", "2")]);
    assert_eq!(keys(&world, "archived=true"), "TC-2 TC-3");
    bulk(json!({"action": "restore", "q": ""})).ok();
    assert_eq!(keys(&world, "archived=true"), "");

    world.add("incidents", "I", json!({"fixed_in": "1"}));
    world.add("incidents", "J", json!({}));
    world
        .call("POST", "/bulk/incidents", json!({"action": "edit", "q": "", "fields": {"status": "fixed"}}))
        .refused(422, "J: Name the build");
    assert_eq!(world.get("/incidents/I")["revision"], 1);
}

#[test]
fn copying_takes_the_same_right_as_creating() {
    let world = with_cases();
    world.add("plans", "P", json!({"exit_criteria": [{"kind": "cases_run"}]}));
    world
        .member("viewer", "viewer")
        .0
        .call("POST", "/bulk/cases", json!({"action": "copy", "keys": ["A"]}))
        .refused(403, "tester");
    world
        .member("tom", "tester")
        .0
        .call("POST", "/bulk/plans", json!({"action": "copy", "keys": ["P"]}))
        .refused(403, "manager");
    world.post("/bulk/plans", json!({"action": "copy", "keys": ["P"]}));
    assert_eq!(world.get("/plans/TP-1")["title"], "About P (copy)");
}

#[test]
fn a_folder_moves_with_all_in_it_and_is_removed_only_when_empty() {
    let world = with_cases();
    let tree = || {
        world
            .items("/folders")
            .iter()
            .map(|folder| format!("{} {}", text(&folder["path"]), folder["cases"]))
            .collect::<Vec<_>>()
    };
    world.post("/folders", json!({"path": "Shop/Empty"}));
    assert_eq!(tree(), ["Shop 2", "Shop/Card entry 1", "Shop/Empty 0", "Shopping 1"]);
    world
        .call("PATCH", "/folders", json!({"path": "Shop", "to": "Shop/Empty/Shop"}))
        .refused(422, "into itself");
    world.call("PATCH", "/folders", json!({"path": "shop", "to": "Web/Store"})).ok();
    world.call("DELETE", "/folders?path=Web", Value::Null).refused(409, "holds 2 cases");
    world.delete("/folders?path=Web/Store/Empty");
    assert_eq!(tree(), ["Shopping 1", "Web 2", "Web/Store 2", "Web/Store/Card entry 1"]);
    assert_eq!(world.column("/cases/A/revisions", "substantive"), ["false"; 2]);
}

#[test]
fn a_view_is_shared_and_only_its_author_or_a_manager_changes_it() {
    let world = with_cases();
    let (tom, ann) = (world.member("tom", "tester").0, world.member("ann", "tester").0);
    tom.call(
        "PUT",
        "/views/cases",
        json!({"name": "Mine", "q": "priority:high", "sort": "title", "columns": "team"}),
    )
    .ok();
    assert_eq!(keys(&world, &ann.column("/views/cases", "query")[0]), "B");
    ann.call("PUT", "/views/cases", json!({"name": "mine"})).refused(403, "someone else's");
    ann.call("PUT", "/views/cases", json!({"name": "Other", "columns": "colour"})).refused(422, "no column");
    world.delete("/views/cases/Mine");
    assert!(tom.items("/views/cases").is_empty());
}

#[test]
fn a_search_puts_the_key_first_and_titles_before_text() {
    let world = World::new();
    world.add("requirements", "R", json!({"text": "A refund"}));
    world.add("incidents", "I", json!({"title": "Refunds fail"}));
    world.add("shared_steps", "FUND", json!({"title": "Other"}));
    assert_eq!(world.column("/search?q=fund", "key"), ["FUND", "I", "R"]);
}

#[test]
fn a_term_without_a_value_and_a_path_too_long_to_store_are_refused() {
    let world = World::new();
    world.add("cases", "C", json!({}));
    for q in ["tag:", "-tag:,", "folder:\"\""] {
        world.call("POST", "/bulk/cases", json!({"action": "archive", "q": q})).refused(422, "Give a value");
    }
    let path = |length: u32| {
        String::from_iter((0..length).filter_map(|n| char::from_u32(0x2_0000 + n * 7_919 % 40_000)))
    };
    world.post("/folders", json!({"path": path(400)}));
    world.call("POST", "/folders", json!({"path": path(401)})).refused(422, "400");
}

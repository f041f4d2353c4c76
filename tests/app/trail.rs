//! The audit trail, and what an administrator can remove for good.

use sha2::{Digest, Sha256};

use crate::support::*;

#[test]
fn each_write_is_one_change_in_order() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.edit("/requirements/R", json!({"text": "More"}));
    world.edit("/requirements/R", json!({"text": "More"}));
    world.import("", &[test_of("R", "a", "passed"), test("b", "passed", &[])]);
    world.member("tester", "tester").0.delete("/cases/TC-1");
    let actions =
        ["item.archive", "member.set", "results.import", "item.edit", "item.create", "project.create"];
    assert_eq!(world.column("/changes?limit=4", "action"), actions);
    assert_eq!(world.column("/changes", "number"), ["6", "5", "4", "3", "2", "1"]);
    assert_eq!(
        world.column("/changes?item=R", "summary"),
        ["Saved revision 2 of R: text", "Created the requirement R"]
    );
    assert_eq!(world.column("/changes?q=archived", "author"), ["tester"]);
}

#[test]
fn writes_at_once_form_one_chain_whose_times_rise() {
    let world = World::new();
    let api = &world.project;
    std::thread::scope(|scope| {
        for _ in 0..30 {
            scope.spawn(|| api.post("/cases", json!({"title": "At once"})));
        }
    });
    let times: Vec<chrono::DateTime<chrono::Utc>> =
        world.column("/changes", "time").iter().map(|time| time.parse().unwrap()).collect();
    assert!(times.is_sorted_by(|later, earlier| later > earlier));
    let check = world.get("/changes/check");
    assert_eq!(
        (&check["changes"], &check["broken_at"], world.items("/cases").len()),
        (&json!(31), &Value::Null, 30)
    );
}

#[test]
fn hashes_are_as_documented_and_cover_the_stored_content() {
    let world = World::new();
    world.add("cases", "C", json!({}));
    let stored = world.site.database.sql("SELECT content::text FROM revisions").remove(0);
    assert_eq!(world.column("/cases/C/revisions", "hash"), [hex::encode(Sha256::digest(&stored))]);
    let changes = world.items("/changes");
    let time = chrono::DateTime::parse_from_rfc3339(&text(&changes[0]["time"])).unwrap().timestamp_micros();
    let content = hex::encode(Sha256::digest(Sha256::digest(&stored)));
    let user = &world.site.database.sql("SELECT id::text FROM users")[0];
    let line = format!(
        "{}\n2\n{time}\n{user}\nitem.create\n1\n0\n{content}\n\nCreated the case C",
        text(&changes[1]["hash"])
    );
    assert_eq!(changes[0]["hash"], hex::encode(Sha256::digest(line)));
}

#[test]
fn an_altered_or_missing_change_breaks_the_chain() {
    let world = World::new();
    for key in ["A", "B", "C"] {
        world.add("cases", key, json!({}));
    }
    world.site.database.sql("DELETE FROM changes WHERE number = 3");
    assert_eq!(world.get("/changes/check")["broken_at"], 3);
    world.site.database.sql("UPDATE changes SET summary = 'Something else' WHERE number = 2");
    assert_eq!(world.get("/changes/check")["broken_at"], 2);
    assert!(world.pages().get("/changes?check=true").contains("Change 2 is missing, or does not match"));
}

#[test]
fn erasing_a_person_leaves_the_chain_whole() {
    let world = World::new();
    let (tester, _) = world.member("leaver", "tester");
    tester.add("cases", "C", json!({}));
    world.admin.delete("/users/leaver@example.test");
    tester.call("GET", "/cases", Value::Null).refused(401, "token");
    let id = &world.site.database.sql("SELECT id::text FROM users WHERE erased")[0];
    assert_eq!(world.column("/changes", "summary")[0], format!("Removed the member Erased user {id}"));
    assert!(!world.get("/changes").to_string().contains("leaver"));
    assert_eq!(
        (&world.get("/cases/C")["author"], &world.get("/changes/check")["broken_at"]),
        (&json!(format!("Erased user {id}")), &Value::Null)
    );
    assert_eq!(world.admin.column("/purges", "summary"), [format!("Erased the name and email of user {id}")]);
    world.admin.call("DELETE", "/users/admin@example.test", Value::Null).refused(409, "yourself");
}

fn stored_files(world: &World) -> usize {
    let projects = std::fs::read_dir(world.site.instance.folder.path().join("attachments")).unwrap();
    projects.map(|project| std::fs::read_dir(project.unwrap().path()).unwrap().count()).sum()
}

#[test]
fn a_purged_attachment_is_gone_once_nothing_else_has_its_content() {
    let world = World::new();
    world.add("cases", "C", json!({}));
    for _ in 0..2 {
        world.upload("/cases/C/attachments?filename=secret.txt", "the same bytes").ok();
    }
    world.delete("/attachments/1?purge=true");
    world.call("GET", "/attachments/1", Value::Null).refused(404, "no attachment");
    assert_eq!(world.call("GET", "/attachments/2", Value::Null).text(), "the same bytes");
    world.delete("/attachments/2?purge=true");
    assert_eq!(
        (stored_files(&world), world.column("/changes", "summary").remove(0).as_str()),
        (0, "Purged attachment 2, secret.txt")
    );
}

#[test]
fn a_purged_project_leaves_no_row_and_no_file() {
    let world = World::new();
    world.add("cases", "KEPT", json!({}));
    world.admin.post("/demo", Value::Null);
    world.site.database.sql("CREATE TABLE their_own AS SELECT 2 AS project_id");
    world.admin.call("DELETE", "/projects/demo?confirm=p", Value::Null).refused(422, "confirm");
    world.admin.delete("/projects/demo?confirm=demo");
    let tables = world
        .site
        .database
        .sql("SELECT table_name::text FROM information_schema.columns WHERE column_name = 'project_id' AND table_name <> 'their_own'");
    for table in &tables {
        assert_eq!(
            world.site.database.sql(&format!("SELECT count(*)::text FROM {table} WHERE project_id <> 1")),
            ["0"],
            "{table}"
        );
    }
    assert_eq!(world.site.database.sql("SELECT project_id::text FROM their_own"), ["2"]);
    assert!(tables.len() > 20 && stored_files(&world) == 0);
    assert_eq!(
        (world.admin.column("/purges", "summary"), world.column("/cases", "key")),
        (vec!["Purged the project demo".into()], vec!["KEPT".into()])
    );
}

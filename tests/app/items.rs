//! What every kind of item can do.

use reqwest::blocking::multipart::{Form, Part};

use crate::support::*;

pub const KINDS: [(&str, &str); 9] = [
    ("requirements", "REQ"),
    ("plans", "TP"),
    ("designs", "TD"),
    ("cases", "TC"),
    ("procedures", "PROC"),
    ("transmittals", "TR"),
    ("runs", "LOG"),
    ("incidents", "INC"),
    ("summaries", "SUM"),
];

#[test]
fn every_kind_is_created_edited_found_and_archived() {
    let world = World::new();
    for (collection, prefix) in KINDS {
        let created = world.call("POST", &format!("/{collection}"), json!({"title": "Find 🔍 me"}));
        let (key, list) = (format!("{prefix}-1"), format!("/{collection}"));
        let path = format!("{list}/{key}");
        assert_eq!(
            (created.status, &created.ok()["key"], &created.ok()["revision"], &created.ok()["text"]),
            (201, &json!(key), &json!(1), &json!(""))
        );
        assert_eq!(world.edit(&path, json!({"text": "Eine PRÜFUNG"}))["title"], "Find 🔍 me");
        assert_eq!(world.column(&format!("{list}?q=prüf+🔍"), "key"), [key.as_str()]);
        assert!(world.items(&format!("{list}?q=prüf+absent")).is_empty());
        world.delete(&path);
        assert!(world.items(&list).is_empty());
        assert_eq!(world.column(&format!("{list}?archived=true"), "key"), [key.as_str()]);
        world.call("PATCH", &path, json!({"revision": 2, "title": "No"})).refused(409, "archived");
        world.post(&format!("{path}/restore"), Value::Null);
        assert_eq!(world.get(&path)["archived"], false);
    }
    assert_eq!(world.items("/search?q=prüfung&limit=2").len(), KINDS.len());
    assert_eq!(world.column("/search?q=prüfung&kind=case", "key"), ["TC-1"]);
}

#[test]
fn keys_are_unique_whatever_the_case_never_reused_and_sort_as_people_count() {
    let world = World::new();
    for key in ["SRS-4.10", "SRS-4.2.1", "tc-7", "SRS-4.2"] {
        world.add("requirements", key, json!({}));
    }
    assert_eq!(world.column("/requirements?limit=1", "key"), ["SRS-4.2", "SRS-4.2.1", "SRS-4.10", "tc-7"]);
    assert_eq!(world.get("/requirements/srs-4.2")["key"], "SRS-4.2");
    world.delete("/requirements/SRS-4.2");
    world
        .call("POST", "/cases", json!({"key": "srs-4.2", "title": "Again"}))
        .refused(409, "taken by the requirement SRS-4.2");
    assert_eq!(world.post("/cases", json!({"title": "Generated"}))["key"], "TC-8");
    for key in ["a/b", "new", "-1", "TC-1152921504606846975"] {
        world.call("POST", "/cases", json!({"key": key, "title": "Odd"})).refused(422, "key: ");
    }
    world.call("PATCH", "/cases/TC-8", json!({"revision": 1, "key": "X"})).refused(422, "never changes");
    world.call("GET", "/cases/tc-7", Value::Null).refused(404, "There is no case");
}

#[test]
fn an_alias_names_its_item_everywhere() {
    let world = World::new();
    world.add("cases", "TC-1", json!({"aliases": ["C123"]}));
    assert_eq!(world.get("/cases/c123")["key"], "TC-1");
    assert_eq!(
        world.post("/runs", json!({"title": "Run", "cases": ["C123", "tc-1"]}))["cases"],
        json!(["TC-1"])
    );
    world.call("POST", "/cases", json!({"key": "C123", "title": "Taken"})).refused(409, "TC-1");
    world.call("POST", "/cases", json!({"aliases": ["tc-1"], "title": "Taken"})).refused(409, "TC-1");
    assert_eq!(world.import("", &[test("login", "passed", &[("test_id", "C123")])])["cases_created"], 0);
    assert_eq!(world.edit("/cases/C123", json!({"aliases": ["C124"]}))["aliases"], json!(["C124"]));
}

#[test]
fn revisions_say_what_changed_and_whether_it_was_substantive() {
    let world = World::new();
    world.add("cases", "C", json!({"text": "Refund for 60 days"}));
    assert_eq!(
        world.edit("/cases/C", json!({"text": "Refund for 60 days\r\n", "steps": [{"action": ""}]}))["revision"],
        1
    );
    world.edit("/cases/C", json!({"text": "Refund for 90 days"}));
    world.edit("/cases/C", json!({"title": "Reworded", "editorial": true}));
    world.edit("/cases/C", json!({"priority": "High", "tags": ["a", "A", "b"]}));
    world.edit("/cases/C", json!({"steps": [{"action": "Pay"}], "priority": null}));
    assert_eq!([world.items("/cases?q=tag:b").len(), world.items("/cases?q=priority:high").len()], [1, 0]);
    assert_eq!(
        world.column("/cases/C/revisions?limit=2", "substantive"),
        ["true", "false", "false", "true", "false"]
    );
    let revisions = world.items("/cases/C/revisions?limit=2");
    let parts = json!([
        {"change": "kept", "text": "Refund for "},
        {"change": "removed", "text": "60"},
        {"change": "added", "text": "90"},
        {"change": "kept", "text": " days"},
    ]);
    assert_eq!(revisions[3]["changes"], json!([{"field": "text", "label": "Description", "parts": parts}]));
    assert_eq!(
        (&revisions[1]["content"]["tags"], &revisions[2]["editorial"], &revisions[0]["author"]),
        (&json!(["a", "b"]), &json!(true), &json!("admin"))
    );
    assert!(world.pages().get("/cases/C/revisions").contains("<del>60</del><ins>90</ins>"));
}

#[test]
fn of_saves_from_one_revision_only_one_wins() {
    let world = World::new();
    world.add("cases", "C", json!({}));
    let api = &world.project;
    let mut statuses: Vec<u16> = std::thread::scope(|scope| {
        let saves: Vec<_> = (0..6)
            .map(|n| {
                scope.spawn(move || {
                    api.call("PATCH", "/cases/C", json!({"revision": 1, "text": n.to_string()})).status
                })
            })
            .collect();
        saves.into_iter().map(|save| save.join().unwrap()).collect()
    });
    statuses.sort();
    assert_eq!(statuses, [200, 409, 409, 409, 409, 409]);
}

#[test]
fn bad_input_names_its_cause_and_stores_nothing() {
    let world = World::new();
    world.add("requirements", "A", json!({}));
    world.add("requirements", "B", json!({"parent": "A"}));
    world.add("requirements", "C", json!({"parent": "b"}));
    world.add("plans", "P", json!({}));
    let before = world.instant();
    for (path, body, cause) in [
        ("/cases", json!({"title": "T", "titel": "T"}), "titel: Unknown field"),
        (
            "/cases",
            json!({"title": "T", "steps": [{"action": "a"}, {"expect": "b"}]}),
            "steps[1].expect: Unknown field",
        ),
        ("/cases", json!({"title": " "}), "title: Give it a title"),
        ("/cases", json!({"title": 7}), "title: Give text"),
        ("/cases", json!({"title": "T", "text": "a\u{0}b"}), "text: Text cannot hold the character NUL"),
        ("/cases", json!({"title": "x".repeat(4_001)}), "title: This has 4001 characters"),
        ("/cases", json!({"title": "T", "priority": "soon"}), "critical, high, medium, low"),
        ("/cases", json!({"title": "T", "tags": "a"}), "tags: Give a list"),
        ("/cases", json!({"title": "T", "verifies": ["A", "Z"]}), "verifies: There is no requirement “Z”"),
        ("/runs", json!({"title": "T", "build": "new build", "plan": "A"}), "plan: There is no plan “A”"),
        ("/waivers", json!({"subjects": [], "reson": "R"}), "unknown field `reson`"),
    ] {
        world.call("POST", path, body).refused(422, cause);
    }
    world
        .call("PATCH", "/requirements/A", json!({"revision": 1, "parent": "C"}))
        .refused(422, "cycle among parents: A → C → B → A");
    world
        .call("PATCH", "/plans/P", json!({"revision": 1, "parent": "P"}))
        .refused(422, "cycle among parents: P → P");
    world.call("PATCH", "/plans/P", json!({"title": "T"})).refused(422, "missing field `revision`");
    world.upload("/cases", "{\"title\": ").refused(400, "line 1 column 10");
    world.upload("/cases", "[]").refused(400, "JSON object");
    for (path, status, cause) in [
        ("/cases?limt=5", 422, "limt: Unknown query parameter"),
        ("/cases/TC-1?x=1", 422, "This call takes: none"),
        ("/cases?limit=1001", 422, "limit: Give a number from 1 to 1000"),
        ("/changes?q=%00", 422, "NUL"),
        ("/matrix?cursor=x", 422, "cursor"),
        ("/matrix?at=yesterday", 422, "at: “yesterday” is not a time"),
        ("/matrix?plan=Z", 404, "no plan"),
        ("/things", 404, "no collection"),
        ("/results/one", 404, "not the id of a result"),
        ("/cases/C/nothing/here", 404, "Nothing is at this address"),
    ] {
        world.call("GET", path, Value::Null).refused(status, cause);
    }
    world.call("PUT", "/cases", Value::Null).refused(405, "method");
    assert_eq!((world.instant(), world.items("/builds").len()), (before, 0));
}

#[test]
fn an_oversized_body_is_refused_before_it_is_sent() {
    use std::io::{Read, Write};
    let world = World::new();
    world.add("cases", "C", json!({}));
    for (path, limit) in [("cases", 8), ("cases/C/attachments", 100), ("imports", 1024)] {
        let mut socket =
            std::net::TcpStream::connect(world.site.server.url.trim_start_matches("http://")).unwrap();
        let head = format!(
            "Host: here\r\nConnection: close\r\nAuthorization: Bearer {}\r\nContent-Length: {}",
            world.token,
            (limit << 20) + 1
        );
        write!(socket, "POST /api/v1/projects/p/{path} HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
        let mut reply = String::new();
        socket.read_to_string(&mut reply).unwrap();
        assert!(
            reply.starts_with("HTTP/1.1 413") && reply.contains(&format!("limit of {limit} MiB")),
            "{reply}"
        );
    }
}

#[test]
fn links_are_seen_from_both_ends() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.add("plans", "P", json!({}));
    world.add("cases", "C", json!({"verifies": ["R"]}));
    world.add("designs", "D", json!({"plan": "P", "cases": ["C"]}));
    world.put("/plans/P/links/C");
    world.put("/cases/C/links/P");
    let links = |path: &str| {
        let link = |link: &Value| {
            format!(
                "{} {} {}",
                if link["outgoing"] == true { "to" } else { "from" },
                text(&link["item"]["key"]),
                text(&link["relation"])
            )
        };
        world.items(&format!("{path}/links?limit=2")).iter().map(link).collect::<Vec<_>>()
    };
    assert_eq!(links("/cases/C"), ["from D design.cases", "from P related", "to R verifies"]);
    assert_eq!(links("/requirements/R"), ["from C verifies"]);
    assert_eq!(links("/designs/D"), ["to C design.cases", "to P design.plan"]);
    world.edit("/designs/D", json!({"cases": []}));
    world.delete("/cases/C/links/P");
    world.delete("/cases/C/verifies/R");
    assert!(links("/cases/C").is_empty());
    assert_eq!(links("/plans/P"), ["from D design.plan"]);
    world.call("DELETE", "/cases/C/verifies/R", Value::Null).refused(404, "no such link");
}

#[test]
fn comments_keep_their_order_and_author() {
    let world = World::new();
    world.add("incidents", "I", json!({}));
    world.post("/incidents/I/comments", json!({"text": "First"}));
    world.member("tester", "tester").0.post("/incidents/I/comments", json!({"text": "**Second**"}));
    world.call("POST", "/incidents/I/comments", json!({"text": " "})).refused(422, "text");
    assert_eq!(world.column("/incidents/I/comments", "author"), ["admin", "tester"]);
    assert!(world.pages().get("/incidents/I").contains("<strong>Second</strong>"));
}

#[test]
fn attachments_keep_their_names_and_bytes_and_never_run() {
    let world = World::new();
    world.add("cases", "C", json!({}));
    let bytes: Vec<u8> = (0..3_000_000u32).map(|n| (n % 251) as u8).collect();
    assert_eq!(world.upload("/cases/C/attachments?filename=prüfung.png", bytes.clone()).status, 201);
    let files = Form::new()
        .percent_encode_noop()
        .part("file", Part::text("<script>1</script>").file_name("../prüfung.html"))
        .part("file", Part::text("<svg/>").file_name("a.svg"));
    Reply::of(world.request("POST", "/cases/C/attachments").multipart(files)).ok();
    assert_eq!(world.column("/cases/C/attachments", "name"), ["prüfung.png", "prüfung.html", "a.svg"]);

    let picture = world.call("GET", "/attachments/1", Value::Null);
    assert!(picture.body == bytes);
    assert_eq!(
        [picture.header("content-type"), picture.header("content-disposition")],
        ["image/png", "inline; filename*=UTF-8''pr%C3%BCfung.png"]
    );
    for id in [2, 3] {
        let file = world.call("GET", &format!("/attachments/{id}"), Value::Null);
        assert_eq!(
            [file.header("content-type"), file.header("content-security-policy")],
            ["application/octet-stream", "sandbox"]
        );
    }
    world.delete("/attachments/2");
    assert_eq!(world.column("/cases/C/attachments", "id"), ["1", "3"]);
}

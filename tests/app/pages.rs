//! Pages as a browser without scripts gets them.

use std::collections::HashSet;

use crate::items::KINDS;
use crate::support::*;

/// Follows every link from a page, but only a few of each shape, and returns the pages.
pub fn crawl(pages: &Pages, start: &str) -> Vec<(String, String)> {
    let (mut pending, mut shapes, mut found) = (vec![start.to_owned()], HashSet::new(), vec![]);
    while let Some(path) = pending.pop() {
        let page = pages.get(&path);
        for link in page.split(" href=\"").skip(1).filter_map(|rest| rest.split(['"', '#']).next()) {
            let link = link.replace("&amp;", "&").replace("&#38;", "&");
            let link = if link.starts_with('?') {
                format!("{}{link}", path.split('?').next().unwrap())
            } else {
                link
            };
            let (place, query) = link.split_once('?').unwrap_or((&link, ""));
            let mut names: Vec<_> = query.split('&').filter_map(|pair| pair.split('=').next()).collect();
            names.sort();
            let shape = (place.replace(|letter: char| letter.is_ascii_digit(), ""), names.concat());
            if link.starts_with(start)
                && names.len() < 3
                && !link.contains("/attachments/")
                && !link.contains("format=")
                && shapes.insert(shape)
            {
                pending.push(link);
            }
        }
        found.push((path, page));
    }
    found
}

#[test]
fn every_link_in_the_demonstration_and_in_an_empty_project_leads_to_a_page() {
    let world = World::new();
    let pages = Pages { base: world.site.url(""), ..world.pages() };
    assert_eq!(pages.post("/demo", &[]), "/p/demo");
    assert!(crawl(&pages, "/p/demo").len() > 80);
    let empty = crawl(&pages, "/p/p");
    assert!(empty[0].1.contains("curl --fail-with-body"));
    for (collection, _) in KINDS {
        assert!(
            empty.iter().any(
                |(path, page)| *path == format!("/p/p/{collection}") && page.contains("Create the first")
            ),
            "{collection}"
        );
    }
}

#[test]
fn markup_in_users_text_stays_text_on_every_page() {
    let world = World::new();
    let markup = r#""'></textarea><script>alert(1)</script><img src=x>"#;
    let escaped = markup.replace('<', "&lt;").replace('"', "&quot;");
    world.admin.call("PATCH", "/me", json!({"name": markup})).ok();
    world.call("PATCH", "/settings", json!({"name": markup})).ok();
    for (collection, prefix) in KINDS {
        world.add(
            collection,
            &format!("{prefix}-1"),
            json!({"title": markup, "text": markup, "tags": [markup]}),
        );
        world.post(&format!("/{collection}/{prefix}-1/comments"), json!({"text": markup}));
    }
    world.edit("/cases/TC-1", json!({"steps": [{"action": markup, "expected": markup}]}));
    world.edit("/runs/LOG-1", json!({"cases": ["TC-1"], "build": markup, "environment": markup}));
    world.put("/cases/TC-1/verifies/REQ-1");
    world.edit("/requirements/REQ-1", json!({"text": format!("{markup} again")}));
    world.post(
        "/runs/LOG-1/results",
        json!({"case": "TC-1", "outcome": "failed", "variant": markup, "comment": markup}),
    );
    world.post("/waivers", json!({"subjects": [{"case": "TC-1", "variant": markup}], "reason": markup}));
    let report = format!(
        r#"<testsuite name="{escaped}"><error message="{escaped}"/><testcase name="{escaped}"><failure>{escaped}</failure></testcase></testsuite>"#
    );
    Reply::of(
        world
            .request("POST", "/imports")
            .query(&[("job", markup), ("run", markup), ("filename", markup)])
            .body(report),
    )
    .ok();
    Reply::of(
        world.request("POST", "/cases/TC-1/attachments").query(&[("filename", "<img src=x>.png")]).body("a"),
    )
    .ok();
    for (path, page) in crawl(&Pages { base: world.site.url(""), ..world.pages() }, "/p/p").iter() {
        assert!(!page.contains("<script>alert") && !page.contains("<img src=x>"), "{path}");
    }
}

#[test]
fn a_refused_form_comes_back_with_what_was_typed() {
    let world = World::new();
    let form = [
        ("title", "Typed title"),
        ("text", "Typed text"),
        ("steps.action", "Typed step"),
        ("steps.expected", ""),
        ("verifies", "REQ-9"),
    ];
    let reply = world.pages().submit("/cases/new", &form);
    assert_eq!(reply.status, 422);
    assert!(
        ["There is no requirement", "Typed title", "Typed text", "Typed step", "REQ-9"]
            .iter()
            .all(|words| reply.text().contains(words))
    );
}

#[test]
fn a_stale_save_shows_both_versions_and_keeps_the_users_text() {
    let world = World::new();
    world.add("requirements", "R", json!({"text": "For 60 days"}));
    world.edit("/requirements/R", json!({"title": "Their title", "text": "For 90 days"}));
    let reply = world
        .pages()
        .submit("/requirements/R/edit", &[("revision", "1"), ("title", "About R"), ("text", "For 120 days")]);
    let page = reply.text();
    assert_eq!((reply.status, &world.get("/requirements/R")["revision"]), (409, &json!(2)));
    for part in [
        "<del>60</del><ins>90</ins>",
        "For 120 days</textarea>",
        r#"value="Their title""#,
        r#"name="revision" value="2""#,
        "both changed <strong>Text<",
    ] {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn saving_a_form_unchanged_makes_no_revision() {
    let world = World::new();
    world.add("cases", "C", json!({"text": "One\ntwo", "steps": [{"action": "Do"}], "tags": ["a", "b"]}));
    let form =
        [("revision", "1"), ("title", "About C"), ("text", "One\r\ntwo"), ("tags", "a, b"), ("priority", "")];
    let steps =
        [("steps.action", "Do"), ("steps.expected", ""), ("steps.action", ""), ("steps.expected", "")];
    world.pages().post("/cases/C/edit", &[&form[..], &steps].concat());
    assert_eq!(world.get("/cases/C")["revision"], 1);
}

#[test]
fn searching_for_a_key_opens_its_item() {
    let world = World::new();
    world.add("cases", "Prüfung-1", json!({}));
    let pages = world.pages();
    assert_eq!(pages.fetch("/search?q=PRÜFUNG-1").header("location"), "/p/p/cases/Pr%C3%BCfung-1");
    assert!(pages.get("/search?q=üfung").contains("About Prüfung-1"));
}

//! Uploads of many files, and compressed ones.

use reqwest::blocking::multipart::{Form, Part};

use crate::imports::passing;
use crate::support::*;

const TAP: &[u8] = b"TAP version 13\n1..2\nok 1 - adds\nnot ok 2 - divides\n";

fn attachments(world: &World, run: &Value, name: &str) -> Vec<(String, String)> {
    let result = &world.column(&format!("/runs/{}/results?q={name}", text(&run["run"])), "id")[0];
    let files = world.get(&format!("/results/{result}"))["attachments"].as_array().unwrap().clone();
    files
        .iter()
        .map(|file| {
            (
                text(&file["name"]),
                world.call("GET", &format!("/attachments/{}", file["id"]), Value::Null).text(),
            )
        })
        .collect()
}

#[test]
fn a_zip_holds_reports_of_several_formats_with_their_attachments() {
    let world = World::new();
    let report = junit(&[
        attaching("second", "shots/b/page.txt"),
        attaching("first", "/home/ci/out/shots/a/page.txt"),
        attaching("lost", "gone.png"),
    ]);
    let archive = zip(&[
        ("out/junit.xml", report.as_bytes()),
        ("out/node.tap.gz", &gzip(TAP)),
        ("out/shots/a/page.txt", b"A"),
        ("out/shots/b/page.txt", b"B"),
        ("out/pom.xml", b"<project/>"),
        ("__MACOSX/out/._junit.xml", b"\0\x05"),
    ]);
    world.import("", &passing(&["lost", "first"]));
    let reply = world.upload("/imports", archive.clone()).ok();
    assert_eq!(
        (&reply["results"]["total"], &reply["results"]["failed"], &reply["attachments"]),
        (&json!(5), &json!(1), &json!(2))
    );
    assert_eq!(
        reply["warnings"],
        json!([
            "Passed over, as no test report: “out/pom.xml”.",
            "Attachments that a report names, but the upload does not hold: “gone.png”."
        ])
    );
    for (name, content) in [("first", "A"), ("second", "B")] {
        assert_eq!(attachments(&world, &reply, name), [("page.txt".into(), content.into())]);
    }
    let listed = &world.items("/imports")[0];
    assert_eq!(
        (text(&listed["format"]), text(&listed["filename"])),
        ("junit, tap".into(), "out/junit.xml, out/node.tap.gz".into())
    );
    assert_eq!(world.upload("/imports", archive).status, 200);
}

#[test]
fn an_attachment_is_never_read_as_a_report() {
    let world = World::new();
    let (inner, trace) =
        (junit(&passing(&["inner"])), zip(&[("traced.xml", junit(&passing(&["traced"])).as_bytes())]));
    let files = [
        ("inner.xml", inner.clone().into_bytes()),
        ("cut.xml", inner[..40].into()),
        ("trace.zip", trace),
        (
            "junit.xml",
            junit(&[
                attaching("a", "inner.xml"),
                attaching("b", "cut.xml"),
                attaching("c", "trace.zip"),
                attaching("d", "junit.xml"),
            ])
            .into(),
        ),
    ];
    let form = files
        .into_iter()
        .fold(Form::new(), |form, (name, content)| form.part("file", Part::bytes(content).file_name(name)));
    let reply = Reply::of(world.request("POST", "/imports").multipart(form)).ok();
    assert_eq!((&reply["results"]["total"], &reply["attachments"]), (&json!(4), &json!(4)));
    assert_eq!(attachments(&world, &reply, "shop.a"), [("inner.xml".into(), inner)]);
    assert!(reply["warnings"].to_string().contains("not read for results"));
}

#[test]
fn damage_anywhere_refuses_the_whole_upload_and_the_page_says_why() {
    let world = World::new();
    let good = junit(&passing(&["a"]));
    let (packed, archive) = (gzip(&good), zip(&[("good.xml", good.as_bytes())]));
    let mut wrong_sum = packed.clone();
    wrong_sum[packed.len() - 6] ^= 1;
    let refused = [
        (
            zip(&[("good.xml", good.as_bytes()), ("b/cut.xml", &good.as_bytes()[..60])]),
            "“b/cut.xml”: Line 1: The file is cut off",
        ),
        (
            zip(&[("good.xml", good.as_bytes()), ("crashed.xml", b"")]),
            "“crashed.xml”: This is not a test report: it is empty",
        ),
        (
            zip(&[("a.txt", b"Hello"), ("b.txt", b"there")]),
            "holds no test report. Passed over, as no test report: “a.txt”, “b.txt”",
        ),
        (zip(&[("good.xml", good.as_bytes()), ("full-disk.xml", &[0; 99])]), "“full-disk.xml”"),
        (
            zip(&[
                ("good.xml", good.as_bytes()),
                ("noisy.xml", format!("Picked up options\n{good}").as_bytes()),
            ]),
            "“noisy.xml”",
        ),
        (
            zip(&[("good.xml", good.as_bytes()), ("ctrf.json", br#"{"results":{"tool":{"na"#)]),
            "“ctrf.json”: Line 1: The file is cut off",
        ),
        (archive[..archive.len() - 9].to_vec(), "archive is damaged"),
        (packed[..packed.len() - 4].to_vec(), "archive is damaged"),
        (wrong_sum, "archive is damaged"),
    ];
    for (upload, cause) in &refused {
        world.upload("/imports?build=7&job=unit", upload.clone()).refused(422, cause);
    }
    assert!(["/cases", "/runs", "/builds", "/imports"].iter().all(|list| world.items(list).is_empty()));
    assert_eq!(world.column("/refusals", "subject"), ["7 · unit"; 9]);
    assert!(world.pages().get("/imports?refusals=all").contains("“b/cut.xml”: Line 1"));
    assert_eq!(world.upload("/imports", packed).ok()["results"]["passed"], 1);
}

#[test]
fn a_zip_that_would_unpack_past_the_limit_is_refused_unread() {
    let mut archive = zip(&[("junit.xml", b"<testsuite/>")]);
    let entry = archive.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    archive[entry + 24..entry + 28].copy_from_slice(&(3_u32 << 30).to_le_bytes());
    World::new().upload("/imports", archive).refused(413, "unpacks to more than 2 GiB");
}

#[test]
fn allure_results_are_one_report_with_steps_tries_and_attachments() {
    let world = World::new();
    let result = |start: u32, status: &str| {
        let steps = json!([{"name": "Open the basket", "status": "passed"}]);
        let files = json!([{"name": "page.txt", "source": "9-attachment.txt", "type": "text/plain"}]);
        json!({"uuid": start.to_string(), "historyId": "h", "name": "pays", "fullName": "shop.pays", "status": status, "start": start, "stop": start + 5, "steps": steps, "attachments": files}).to_string()
    };
    let (first, second) = (result(1, "failed"), result(20, "passed"));
    let archive = zip(&[
        ("r/2-result.json", second.as_bytes()),
        ("r/1-result.json", first.as_bytes()),
        ("r/9-attachment.txt", b"Paid"),
    ]);
    let reply = world.upload("/imports", archive).ok();
    assert_eq!(
        (&reply["format"], &reply["results"]["passed"], &reply["warnings"]),
        (&json!("allure"), &json!(1), &json!([]))
    );
    assert_eq!(attachments(&world, &reply, "pays")[0].1, "Paid");
    let page = world.pages().get("/results/1.0.1");
    assert!(["Open the basket", "Another try", "page.txt"].iter().all(|words| page.contains(words)));
}

#[test]
fn a_report_keeps_its_results_if_only_its_name_is_like_an_attachments() {
    let (attaching, failing) =
        (junit(&[attaching("a", "/tmp/case-1/results.xml")]), junit(&[test("b", "failed", &[])]));
    let reply = World::new()
        .upload("/imports", zip(&[("unit/a.xml", attaching.as_bytes()), ("results.xml", failing.as_bytes())]))
        .ok();
    assert_eq!((&reply["results"]["failed"], &reply["attachments"]), (&json!(1), &json!(0)));
}

#[test]
fn names_that_a_suite_passes_down_to_every_test_cannot_fill_the_memory() {
    let categories: String =
        (0..100).map(|number| format!("<property name='Category' value='{number:0190}'/>")).collect();
    let tests = "<test-case name='a' result='Passed'/>".repeat(14_000);
    let report = format!(
        "<test-run><test-suite type='TestFixture' name='s'><properties>{categories}</properties>{tests}</test-suite></test-run>"
    );
    World::new().upload("/imports", gzip(report)).refused(413, "256 MiB of names");
}

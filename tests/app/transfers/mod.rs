//! Cases and requirements coming in from files, and going out again.

mod leaving;
mod run_sheets;
mod versions;

use crate::support::*;

/// Imports a file of cases or requirements. `to` is the collection, and perhaps a query.
fn bring(api: &Api, to: &str, content: impl Into<Vec<u8>>) -> Value {
    let (collection, query) = to.split_once('?').unwrap_or((to, ""));
    api.upload(&format!("/{collection}/import?{query}"), content).ok()
}

fn counts(done: &Value) -> [u64; 3] {
    ["created", "updated", "unchanged"].map(|name| done[name].as_u64().unwrap())
}

fn texts(world: &World, collection: &str) -> Vec<String> {
    let keys = world.column(&format!("/{collection}"), "key");
    keys.iter().map(|key| text(&world.get(&format!("/{collection}/{key}"))["text"])).collect()
}

fn fetch(api: &Api, path: &str) -> Vec<u8> {
    let reply = api.call("GET", path, Value::Null);
    assert_eq!(reply.status, 200, "{}", reply.text());
    reply.body
}

/// A CSV file with these cells changed, each named by its row's first cell and its column's header.
fn edited(csv: &[u8], cells: &[(&str, &str, &str)]) -> Vec<u8> {
    let records = csv::ReaderBuilder::new().has_headers(false).from_reader(csv).into_records();
    let mut rows: Vec<Vec<String>> =
        records.map(|row| row.unwrap().iter().map(String::from).collect()).collect();
    for (first, header, value) in cells {
        let column = rows[0].iter().position(|name| name == header).expect(header);
        rows.iter_mut().find(|row| row[0] == *first).expect(first)[column] = value.to_string();
    }
    let mut writer = csv::Writer::from_writer(vec![]);
    rows.iter().for_each(|row| writer.write_record(row).unwrap());
    writer.into_inner().unwrap()
}

const CASES: &str = "ID,Title,Section,Priority,Tags,References,Steps,Expected Result,Device\n\
    C123,Pay by card,Checkout > Cards,High,\"smoke, money\",PAY-1,Open the cart,It lists one item,Phone\n\
    ,,,,,,<p>Press <b>Pay</b></p>,It is paid,\n\
    C124,Refund,Checkout,Whenever,,PAY-9,,,\n";

#[test]
fn a_sheet_brings_folders_steps_links_fields_and_ids_that_ci_can_keep_using() {
    let world = World::new();
    world.add("requirements", "PAY-1", json!({}));
    let preview = bring(&world, "cases?dry_run=true", CASES);
    assert_eq!((counts(&preview), &preview["id"], world.items("/cases").len()), ([2, 0, 0], &Value::Null, 0));

    let done = bring(&world, "cases", CASES);
    assert_eq!(done["warnings"], preview["warnings"]);
    let warnings = text(&done["warnings"]);
    assert!(
        warnings.contains("Line 4: There is no requirement “PAY-9”") && warnings.contains("Whenever"),
        "{warnings}"
    );
    let case = world.get("/cases/C123");
    assert_eq!(
        json!([
            case["key"],
            case["folder"],
            case["priority"],
            case["tags"],
            case["custom"]["Device"],
            case["steps"][1]["action"],
            case["steps"][1]["expected"]
        ]),
        json!(["TC-1", "Checkout/Cards", "high", ["smoke", "money"], "Phone", "Press **Pay**", "It is paid"])
    );
    assert_eq!(world.get("/cases/C124")["custom"]["Original priority"], "Whenever");
    world.import("", &[test("pay", "passed", &[("test_id", "C123")])]);
    assert_eq!((world.verdicts("")["PAY-1"].as_str(), world.items("/cases").len()), ("passed", 2));

    world.add("requirements", "PAY-9", json!({}));
    assert_eq!(counts(&bring(&world, "cases", CASES)), [0, 1, 1], "the missing link is made");
    assert_eq!(world.column("/cases?q=requirement:PAY-9", "title"), ["Refund"]);
}

#[test]
fn a_role_can_be_chosen_and_remembered() {
    let (world, file) = (World::new(), "Alpha;Beta\nFirst;x\n");
    world.upload("/cases/import", file).refused(422, "The columns found are “Alpha”, “Beta”");
    world.upload("/cases/import?column=Alpha=headline", file).refused(422, "headline");
    bring(&world, "cases?column=alpha=title&column=Beta=tags&remember=true", file);
    bring(&world, "cases", "ALPHA,beta\nSecond,y\n");
    assert_eq!(
        (world.column("/cases", "title"), &world.get("/cases/TC-2")["tags"]),
        (vec!["First".into(), "Second".into()], &json!(["y"]))
    );
}

#[test]
fn a_fault_in_a_late_row_stores_nothing() {
    let world = World::new();
    let rows: String = (1..=2_100).map(|number| format!("Case {number},x,Go,1,2\n")).collect();
    let file = format!("Title,Device,Step 1,Step 1 at least,Step 1 at most\n{rows}Wrong,x,Go,2,1\n");
    world.upload("/cases/import", file).refused(422, "Line 2102");
    world
        .upload("/requirements/import", "ID,Title,Parent\nA-1,One,A-2\nA-2,Two,A-1\n")
        .refused(422, "among its own parents");
    for path in ["/cases", "/requirements", "/custom-fields", "/transfers"] {
        assert_eq!(world.items(path), [] as [Value; 0], "{path}");
    }
}

#[test]
fn pictures_in_a_reqif_archive_become_attachments_once() {
    let world = World::new();
    world.add("requirements", "SYS-1", json!({"text": "See PICTURE"}));
    let reqif = String::from_utf8(fetch(&world, "/requirements?format=reqif")).unwrap();
    let reqif = reqif
        .replace("PICTURE", r#"<xhtml:object data="files/plan.png" type="image/png">A plan</xhtml:object>"#);
    let archive = zip(&[("all.reqif", reqif.as_bytes()), ("files/plan.png", b"\x89PNG\r\n\x1a\n")]);
    let other = Api::new(&world.site.server.url, world.token.clone()).new_project("q");
    assert_eq!(
        [0, 1].map(|_| counts(&bring(&other, "requirements", archive.clone()))),
        [[1, 0, 0], [0, 0, 1]]
    );
    assert!(
        text(&other.get("/requirements/SYS-1")["text"]).ends_with("](/p/q/attachments/1)"),
        "{}",
        other.get("/requirements/SYS-1")
    );
    assert_eq!(
        (fetch(&other, "/attachments/1"), other.items("/requirements/SYS-1/attachments").len()),
        (b"\x89PNG\r\n\x1a\n".into(), 1)
    );
}

#[test]
fn the_command_line_previews_and_imports() {
    let world = World::new();
    let pipeline = Pipeline::new(&world);
    pipeline.write("spec.md", "# PAY-1: Pay by card\n\nCards are taken.\n").write("cases.csv", CASES);
    assert!(pipeline.casebook(&["import-requirements", "spec.md"]).out.contains("Done: created 1"));
    let preview = pipeline.casebook(&["import-cases", "cases.csv", "--dry-run", "--column", "Device=tags"]);
    assert!(preview.out.contains("Device = tags") && world.items("/cases").is_empty(), "{}", preview.out);
    assert_eq!(pipeline.casebook(&["import-cases", "cases.csv"]).code, 0);
    assert_eq!(world.column("/cases?q=requirement:PAY-1", "title"), ["Pay by card"]);
    assert_ne!(pipeline.casebook(&["import-cases", "absent.csv"]).code, 0);
}

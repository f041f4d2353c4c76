//! An untidy spreadsheet, from the preview to the cases and back.

use super::signed_in;
use crate::support::*;

/// With a title above the header, a merged cell, an empty row, and a step in each row.
fn untidy() -> Vec<u8> {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    let (sheet, plain) =
        (workbook.add_worksheet().set_name("Checkout").unwrap(), rust_xlsxwriter::Format::new());
    sheet.merge_range(0, 0, 0, 4, "Acceptance tests, second draft", &plain).unwrap();
    sheet
        .write_row(2, 0, ["TC ID", "TEST CASE NAME ", "test steps", "Expected result", "Marks", "prio"])
        .unwrap();
    sheet.merge_range(3, 1, 4, 1, "Pay by card", &plain).unwrap();
    sheet
        .write(3, 0, "T-01")
        .unwrap()
        .write_row(3, 2, ["Open the cart", "It has one item", "money", "High"])
        .unwrap();
    sheet.write_row(4, 2, ["Press Pay", "It is paid"]).unwrap();
    sheet
        .write_row(
            6,
            0,
            ["T-02", "Refund", "1. Find the order\n2. Refund it", "2. It is paid back", "", "Some day"],
        )
        .unwrap();
    workbook.save_to_buffer().unwrap()
}

#[test]
fn an_untidy_spreadsheet_is_previewed_corrected_imported_and_undone() {
    let (world, folder) = (World::new(), tempfile::tempdir().unwrap());
    let path = folder.path().join("acceptance.xlsx");
    std::fs::write(&path, untidy()).unwrap();
    let browser = signed_in(&world);
    browser
        .open(&world.site.url("/p/p/cases"))
        .click("Import")
        .fill("Drop a file here", path.to_str().unwrap())
        .click("Preview");
    browser.sees("2 to create").sees("Checkout, line 7").sees("New custom fields: Marks");
    assert_eq!((browser.value("Role of test steps"), world.items("/cases").len()), ("step_action".into(), 0));
    browser.script("document.querySelector('[aria-label=\"Role of Marks\"] [value=tags]').selected = true; document.querySelector('[name=role]').dispatchEvent(new Event('change', {bubbles: true}))");
    browser.awaits("!document.body.innerText.includes('fields: Marks')").sees("2 to create");
    browser.click("Import cases").sees("2 created");
    let cases = ["T-01", "T-02"].map(|alias| world.get(&format!("/cases/{alias}")));
    assert_eq!(
        json!([
            cases[0]["aliases"],
            cases[0]["tags"],
            cases[0]["steps"][1]["action"],
            cases[1]["steps"][1]["expected"]
        ]),
        json!([["T-01"], ["money"], "Press Pay", "It is paid back"])
    );
    let id = &world.items("/transfers")[0]["id"];
    assert!(
        world
            .pages_of(&world.member("other", "tester").1)
            .post(&format!("/transfers/{id}/undo"), &[])
            .contains("changes")
    );
    assert_eq!(world.items("/cases").len(), 0);
}

#[test]
fn a_run_sheet_is_taken_and_brought_back() {
    let (world, folder) = (World::new(), tempfile::tempdir().unwrap());
    world.add("cases", "A", json!({}));
    world.add("runs", "RUN", json!({"cases": ["A"]}));
    let browser = signed_in(&world);
    let (_, sheet) =
        browser.open(&world.site.url("/p/p/runs/RUN")).click("Work offline").click("CSV").downloaded();
    let path = folder.path().join("filled.csv");
    std::fs::write(&path, String::from_utf8(sheet).unwrap().replace("About A,,,", "About A,,,failed"))
        .unwrap();
    browser
        .fill("Drop the sheet here", path.to_str().unwrap())
        .click("Record its results")
        .sees("1 result recorded");
    assert_eq!(world.column("/runs/RUN/lines", "outcome"), ["failed"]);
}

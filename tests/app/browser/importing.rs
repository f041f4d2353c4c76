//! From dropped reports to an incident and a quarantine.

use super::signed_in;
use crate::support::*;

#[test]
fn dropped_reports_are_imported_and_their_failures_dealt_with() {
    let world = World::new();
    world.import("build=1", &[test("pay", "passed", &[]), test_with("refund", "<flakyFailure/>")]);
    let browser = signed_in(&world);
    let drop = |report: &str| {
        let event = "new DragEvent('drop', {dataTransfer: data, bubbles: true, cancelable: true})";
        browser.script(&format!(
            "const data = new DataTransfer(); data.items.add(new File([{}], 'junit.xml')); document.querySelector('h1').dispatchEvent({event})",
            json!(report)
        ));
        browser.fill("Build", "2").click("Import")
    };
    browser.open(&world.site.url("/p/p/imports"));
    drop("<testsuite><testcase").sees("The file is cut off");
    drop(&junit(&[test("pay", "error", &[]), test("refund", "error", &[])]))
        .sees("New failures 2")
        .click("Raise one")
        .click("Create the incident")
        .sees("2 tests fail: no connection")
        .click("Back to the run")
        .awaits("document.querySelector('#causes .key')?.textContent === 'INC-1'");
    browser
        .go("Test health")
        .click("Choose TC-2")
        .click("Quarantine the ticked tests")
        .sees("quarantined until");
    browser.go("Import results").sees("Refused").sees("“junit.xml”: Line 1");
}

//! From a decision table to a verdict, and through an inspection.

use super::chromium::Chromium;
use super::{signed_in, signed_in_by};
use crate::support::*;

#[test]
fn a_decision_table_becomes_cases_and_a_verdict_in_the_matrix() {
    let world = World::new();
    let browser = signed_in(&world);
    browser
        .open(&world.site.url("/p/p/requirements/new"))
        .fill("Title", "Delivery is charged correctly")
        .sees("By what measure?");
    browser.click("Create the requirement").sees("REQ-1").go("Designs").press("n");
    browser
        .fill("Title", "Delivery")
        .pick("Requirements", "Deliv", "REQ-1")
        .click("Create it, and write its model");
    browser
        .click("Decision table")
        .sees("How to write it")
        .script("document.querySelector('.code').value = ''");
    browser
        .fill("Model", crate::designs::TABLE)
        .sees("3 cases")
        .fill("Model", "\nyes | no | free | more")
        .sees("Line 6");
    browser.script(
        "const model = document.querySelector('.code'); model.value = model.value.replace(/\\n.*more$/, '')",
    );
    browser
        .click("Save, and see its cases")
        .sees("What generating would do")
        .click("Generate the cases")
        .sees("3 cases as the model has them");
    browser.fill("On the build", "1").click("Run the cases").sees("TC-1");
    for left in (0..3).rev() {
        browser.press("p").awaits(&format!("document.querySelectorAll('.cases .not_run').length == {left}"));
    }
    browser.awaits("document.querySelector('#progress').innerText.includes('3 of 3')");
    browser.go("Matrix").sees("Passed 1");
    browser.open(&world.site.url("/p/p/designs/TD-1")).sees("3 (100%) passed");
}

#[test]
fn three_reviewers_take_an_inspection_to_a_decision() {
    let world = World::new();
    world.add("requirements", "R", json!({"text": "A refund is paid back."}));
    let author = signed_in(&world);
    let reviewers: Vec<Chromium> = Vec::from_iter(["Ann", "Bo", "Cy"].map(|name| {
        let (api, link) = world.member(&name.to_lowercase(), "tester");
        let browser = signed_in_by(&link);
        Api { base: world.admin.base.clone(), ..api }.call("PATCH", "/me", json!({"name": name})).ok();
        browser
    }));
    world.admin.call("PATCH", "/me", json!({"name": "Writer"})).ok();
    author
        .open(&world.site.url("/p/p/requirements/R/reviews"))
        .click("Start an inspection")
        .sees("Entry check");
    for (name, role) in [("Writer", "Author"), ("Ann", "Moderator"), ("Bo", "Inspector"), ("Cy", "Reader")] {
        author
            .fill("Person", name)
            .fill("Role", role)
            .click("Set their role")
            .sees(&format!("{name}, {}", role.to_lowercase()));
    }
    author
        .fill("Checklist", "Requirements")
        .click("It is ready: begin preparation")
        .sees("Each reviewer reads alone");
    for (browser, finding) in
        reviewers.iter().zip(["To which card?", "No time is given", "Which card is meant?"])
    {
        browser
            .open(&world.site.url("/p/p/work"))
            .click("REV-1")
            .sees("A refund is paid back.")
            .sees("None yet.");
        browser
            .fill("Minutes that it took", "20")
            .fill("Where", "R: Text")
            .fill("What is wrong", finding)
            .click("Note it")
            .sees("Take it back");
        browser.awaits("document.activeElement.name == 'text' && document.querySelector('[name=anchor]').value == 'R: Text'").click("I have prepared")
            .awaits("document.querySelector('[name=minutes]').value == ''");
    }
    let (moderator, page) = (&reviewers[0], world.site.url("/p/p/inspections/REV-1"));
    moderator.open(&page).script("window.confirm = () => true");
    moderator.click("Open the meeting").sees("No time is given");
    moderator
        .fill("Finding 3 repeats", "1")
        .click("Merge finding 3")
        .sees("Repeats 1")
        .sees("too little overlap");
    moderator
        .fill("Minutes of the meeting", "30")
        .click("End the meeting")
        .sees("The author puts each defect right");
    author.open(&page).click("Make finding 2 an incident").sees("INC-1");
    author
        .fill("How finding 1 was put right", "Named the card")
        .click("Resolve finding 1")
        .sees("Put right: Named the card");
    author.fill("Minutes of rework", "10").click("The rework is done").sees("checks the rework");
    moderator.open(&page).script("window.confirm = () => true");
    moderator
        .sees("nothing under review has a new revision")
        .fill("Why", "The card is named")
        .fill("Decision", "Accept after")
        .click("Decide")
        .sees("As evidence for the case");
    moderator.click("Review report").sees("Accept after rework").sees("3 person-hours");
}

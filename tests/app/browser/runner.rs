//! The runner, by keyboard.

use super::chromium::Chromium;
use super::{ESCAPE, signed_in, signed_in_by};
use crate::support::*;

fn with_run(cases: usize) -> World {
    let (world, keys) = (World::new(), (1..=cases).map(|number| format!("C-{number}")).collect::<Vec<_>>());
    keys.iter().for_each(|key| {
        world.add("cases", key, json!({"steps": [{"action": "Open"}, {"action": "Pay", "expected": "Paid"}]}))
    });
    world.add("runs", "RUN", json!({"cases": keys}));
    world
}

#[track_caller]
fn on(browser: &Chromium, case: usize) -> &Chromium {
    browser.awaits(&format!("document.querySelector('[data-card=C-{case}]')"))
}

#[test]
fn twenty_cases_are_run_by_keyboard_alone() {
    let world = with_run(20);
    let browser = signed_in(&world);
    browser.open(&world.site.url("/p/p/runs/RUN"));
    on(&browser, 1).press("c").press("Kept").press(ESCAPE).press("j");
    on(&browser, 2).press("k");
    on(&browser, 1).press("b").sees("1 of 20 done").press("u").sees("0 of 20 done");
    on(&browser, 1).press("s");
    on(&browser, 2).press("n").press("x").press("Declined").press(ESCAPE).press("p");
    (3..20).for_each(|case| _ = on(&browser, case).press("p"));
    on(&browser, 20)
        .press("n")
        .press("x")
        .press("It hangs")
        .press(ESCAPE)
        .press("i")
        .sees("Create the incident");
    assert!(browser.value("Incident description").ends_with("Paid\n\n**What happened**\n\nIt hangs"));
    let results = world.items("/runs/RUN/results");
    let said =
        |index: usize| format!("{} {}", text(&results[index]["outcome"]), text(&results[index]["message"]));
    assert_eq!(
        (results.len(), [0, 1, 2].map(said)),
        (20, ["skipped Kept", "failed Step 2: Declined", "passed null"].map(String::from))
    );
    assert!(results.iter().all(|result| result["duration_ms"].is_number()));
}

#[test]
fn two_testers_in_one_run_see_each_others_results() {
    let world = with_run(4);
    let (first, second) = (signed_in(&world), signed_in_by(&world.member("tina", "tester").1));
    first
        .open(&world.site.url("/p/p/runs/RUN/lines"))
        .tick("All in the run that have no result")
        .click("Assign")
        .tick("admin")
        .tick("tina");
    first.click("Assign them").sees("tina: 2 left").click("Results");
    second.go("My work").click("About RUN");
    on(&second, 3).press("c").press("Half typed");
    on(&first, 1).press("f");
    second.sees("1 of 4 done").sees("Failed C-1").press(ESCAPE).press("p");
    first.sees("2 of 4 done").sees("Half typed");
    on(&first, 2).press("p");
    on(&first, 4).click("Close the run").sees("Reopen the run");
    second.sees("Reopen the run");
}

#[test]
fn entries_are_kept_through_a_lost_network_and_a_lost_answer_and_stored_once() {
    let world = with_run(4);
    let (browser, page) = (signed_in(&world), world.site.url("/p/p/runs/RUN"));
    browser.open(&page).awaits(
        "performance.getEntriesByType('resource').filter((one) => one.name.includes('/card')).length === 4",
    );
    browser.script("const real = fetch; window.fetch = (to, how) => real(to, how).then((answer) => how.method === 'POST' ? Promise.reject() : answer)");
    browser.press("p").sees("1 entry is kept here").set_offline(true);
    on(&browser, 2).press("c").press("Offline").press(ESCAPE).press("f");
    on(&browser, 3).press("p");
    on(&browser, 4).press("u").sees("The server cannot be reached. 4 entries are kept here");
    assert_eq!(world.column("/runs/RUN/results", "case"), ["C-1"]);
    browser
        .open("about:blank")
        .set_offline(false)
        .open(&page)
        .awaits("!Object.keys(localStorage).some((key) => key.startsWith('outbox'))");
    assert_eq!(
        [world.column("/runs/RUN/results", "case"), world.column("/runs/RUN/results", "comment")],
        [["C-1", "C-2"], ["null", "Offline"]]
    );

    browser.open(&page);
    world.delete("/cases/C-3");
    on(&browser, 3)
        .press("c")
        .press("Too late")
        .press(ESCAPE)
        .press("p")
        .sees("Not recorded: C-3 passed. C-3 is archived. You wrote: Too late");
}

#[test]
fn an_exploration_has_a_clock_and_its_notes_become_incidents() {
    let world = World::new();
    let browser = signed_in(&world);
    browser
        .open(&world.site.url("/p/p/runs"))
        .click("Explore")
        .fill("Charter", "Break the refunds")
        .fill("Build", "1")
        .click("Start");
    browser
        .click("Start the clock")
        .sees("Began exploring")
        .sees("of 60 min")
        .fill("Your note", "A cent is lost");
    super::repository::paste_picture(&browser).click("Add an anomaly").sees("Anomaly A cent is lost");
    assert_eq!(world.column("/runs/LOG-1/attachments", "name"), ["shot.png"]);
    browser.script("document.querySelector('.log a[href*=incidents]').click()");
    browser.click("Create the incident").sees("Comments").awaits("document.querySelector('.prose img')");
    let incident = world.get("/incidents/INC-1");
    assert_eq!([&incident["title"], &incident["run"], &incident["build"]], ["A cent is lost", "LOG-1", "1"]);
}

#[test]
fn no_pass_replaces_a_failure_that_its_tester_has_not_seen() {
    let world = with_run(3);
    let browser = signed_in(&world);
    let fail = |case| {
        world.post("/runs/RUN/results", json!({"case": case, "outcome": "failed", "comment": "Burnt"}))
    };
    browser.open(&world.site.url("/p/p/runs/RUN"));
    fail("C-1");
    browser.awaits("document.querySelector('[data-recorded]').textContent.includes('Burnt')").press("p");
    on(&browser, 2).sees("Passed attempt 2 C-1").set_offline(true).press("p").sees("1 entry is kept here");
    fail("C-2");
    browser.set_offline(false).sees("Not recorded: C-2 passed. Someone has recorded it as failed meanwhile.");
    assert_eq!(world.column("/runs/RUN/lines", "outcome"), ["passed", "failed", "null"]);
    browser.click("Replace that result").sees("Passed attempt 2 C-2");
}

#[test]
fn a_slip_of_the_hand_records_nothing_that_was_not_meant() {
    let world = with_run(3);
    world.edit("/cases/C-1", json!({"steps": [{"action": "Time it", "unit": "s", "min": 10, "max": 20}]}));
    world.put("/runs/RUN/cases/C-1");
    let browser = signed_in(&world);
    browser.open(&world.site.url("/p/p/runs/RUN"));
    on(&browser, 1)
        .press("n")
        .press("1,5")
        .awaits("document.activeElement.validationMessage.includes('comma')");
    browser.press("\u{e003}\u{e003}1.5").press(ESCAPE).press("p").sees("C-1 failed");
    on(&browser, 2).script("document.querySelector('[data-key=p]').dispatchEvent(new MouseEvent('click', {detail: 2, bubbles: true, cancelable: true}))");
    on(&browser, 2).press("j");
    on(&browser, 3).press("i").sees("Create the incident");
    assert_eq!(world.column("/runs/RUN/lines", "outcome"), ["failed", "null", "failed"]);
}

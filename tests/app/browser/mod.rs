mod accessibility;
mod chromium;
mod designing;
mod importing;
mod managing;
mod moving;
mod repository;
mod runner;

use crate::support::*;
use chromium::Chromium;

const ESCAPE: &str = "\u{e00c}";

fn signed_in(world: &World) -> Chromium {
    signed_in_by(&world.link)
}

fn signed_in_by(link: &str) -> Chromium {
    let browser = Chromium::start();
    browser.open(link).fill("Password", PASSWORD).click("Continue").sees("Projects");
    browser
}

#[test]
fn the_main_job_from_the_set_up_link_to_a_summary_report() {
    let (site, browser) = (Site::start(), Chromium::start());
    browser
        .open(site.server.set_up_link.as_ref().unwrap())
        .fill("Email", "lead@example.test")
        .fill("Your name", "Test Lead");
    browser.fill("Password", PASSWORD).click("Continue");
    browser
        .fill("Name", "Online Shop")
        .click("Create the project")
        .sees("/api/v1/projects/online-shop/imports");

    browser
        .go("Requirements")
        .click("Create the first requirement")
        .fill("Title", "Refunds are limited")
        .click("Create the requirement");
    browser.sees("No case verifies it").click("Write a case").fill("Title", "Refund too much");
    browser
        .fill("Do", "Refund 120.00 of 100.00")
        .fill("Do", "Open the ledger")
        .click("Create the case")
        .sees("2 Open the ledger");
    for title in ["Cards are checked", "Payouts are exported"] {
        browser
            .go("Requirements")
            .press("n")
            .fill("Title", title)
            .click("Create the requirement")
            .sees("No case verifies it");
    }
    browser
        .go("Plans")
        .click("New plan")
        .fill("Title", "Release 1")
        .click("Create the plan")
        .sees("Requirements in scope");

    browser
        .go("Cases")
        .click("Tick TC-1")
        .click("Start a run with these")
        .sees("1 case, about 4 min")
        .fill("Build", "1.0");
    browser.pick("Plan", "release", "TP-1").click("Start").sees("0 of 1 done");
    browser.press("c").press("The refund went through").press(ESCAPE).press("f").sees("1 of 1 done");
    browser.press("i").sees("Create the incident");
    assert!(browser.value("Incident description").contains("The refund went through"));
    browser.click("Create the incident").sees("Failed: Refund too much");

    let report = site.instance.folder.path().join("junit.xml");
    std::fs::write(&report, junit(&[test_of("REQ-2", "check_digit", "passed")])).unwrap();
    browser
        .go("Import results")
        .fill("Drop reports and their attachments here, or a zip of them", report.to_str().unwrap())
        .fill("Build", "1.0")
        .click("Import")
        .sees("shop.check_digit");

    browser
        .go("Matrix")
        .sees("1 of 3 requirements verified")
        .sees("It failed on build 1.0 (LOG-1")
        .sees("INC-1")
        .sees("Nothing verifies this yet");
    browser
        .go("Reports")
        .click("New summary")
        .fill("Title", "Is 1.0 ready?")
        .pick("Plan", "TP", "TP-1")
        .fill("Build", "1.0")
        .click("Create the summary");
    browser
        .click("Test summary report")
        .sees("On build 1.0, 1 of 3 requirements is verified. 1 incident is open.");
    browser
        .sees("Requirements with no case Requirement Title Priority Verdict Why REQ-3")
        .sees("Open incidents Incident Title Severity Status Fixed in INC-1");
}

#[test]
fn typing_survives_an_error_a_closed_tab_a_conflict_and_an_expired_sign_in() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    let (browser, form) = (signed_in(&world), world.site.url("/p/p/requirements/R/edit"));
    browser
        .open(&form)
        .fill("Text", "My careful words")
        .fill("Aliases", "a/b")
        .click("Save")
        .sees("“a/b” cannot be a key");
    assert_eq!(
        browser.script("return document.querySelector('.problem').previousElementSibling.name"),
        "aliases"
    );

    world.edit("/requirements/R", json!({"title": "Their title"}));
    browser
        .open("about:blank")
        .open(&form)
        .fill("Tags", "typed before restoring")
        .open(&form)
        .sees("You worked on “Their title”");
    browser
        .click("Discard it")
        .click("Restore it")
        .fill("Aliases", "\u{e003}\u{e003}")
        .click("Save")
        .sees("Not saved yet");
    assert_eq!([browser.value("Title"), browser.value("Text")], ["Their title", "My careful words"]);

    world.site.database.sql("UPDATE sessions SET expires_at = now()");
    browser.click("Save").sees("You are signed out");
    world.site.database.sql("UPDATE sessions SET expires_at = now() + interval '1 hour'");
    browser.click("Save").sees("Comments");
    let saved = world.get("/requirements/R");
    assert_eq!(
        [&saved["title"], &saved["text"], &saved["aliases"][0]],
        ["Their title", "My careful words", "a"]
    );
}

#[test]
fn the_demonstration_loads_with_one_click_and_its_matrix_can_be_worked() {
    let world = World::new();
    let browser = signed_in(&world);
    browser.click("Load the demonstration").sees("What stands in the way").go("Matrix").sees("Why stale");
    browser
        .click("TC-3 still verifies it")
        .click("TC-4 still verifies it")
        .sees("Refund one day too late")
        .click("Show what is below REQ-10");
    assert_eq!(
        browser.script(
            "return [document.querySelectorAll('.suspect').length, document.getElementById('REQ-11').hidden]"
        ),
        json!([0, true])
    );
    browser.fill("Plan", "Release 2.4").sees("which the plan asks for");
    browser.open(&world.site.url("/api/docs/"));
    browser.script("document.body.append(document.createElement('main')); document.querySelector('main').append(document.querySelector('#swagger-ui'))");
    browser.sees("Import a test report");
}

#[test]
fn from_a_plan_to_a_signed_summary_and_its_bundle() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.add("plans", "P", json!({}));
    world.import("build=1", &[test_of("R", "a", "passed")]);
    let browser = signed_in(&world);
    browser.open(&world.site.url("/p/p/plans/P")).click("Release gate").sees("Ready to release: 4 of 4");
    browser.click("Draft the summary").sees("About P, build 1").sees("Ready to release");
    browser.click("Review and approval").tick("admin").click("Put up for approval").sees("In review");
    browser.fill("Your password", "a wrong one").click("Sign").sees("This is not your password");
    browser
        .fill("Your password", &("\u{e003}".repeat(11) + PASSWORD))
        .click("Sign")
        .sees("admin Manager Signed I approve this");

    world.import("build=1", &[test("a", "failed", &[])]);
    browser
        .click("Test summary report")
        .sees("The live figures have since moved")
        .sees("Approved")
        .sees("Ready to release: 4 of 4");
    browser.click("Review and approval").sees("Evidence bundle");
    let (name, bytes) = browser.click("Evidence bundle").downloaded();
    assert_eq!(name, "SUM-1-evidence.zip");
    let printed = crate::approvals::verify(&world, bytes).unwrap();
    browser
        .click("Review and approval")
        .sees(printed.split("Bundle: ").nth(1).unwrap().lines().next().unwrap());
}

#[test]
fn a_file_says_that_it_is_under_way_and_why_it_failed() {
    let world = World::new();
    world.add("plans", "P", json!({}));
    let browser = signed_in(&world);
    browser.open(&world.site.url("/p/p/plans/P/document"));
    let shown = browser.script("document.querySelector('[href*=docx]').click(); return document.querySelector('[role=status]:has(progress)').innerText");
    assert_eq!((text(&shown).trim(), browser.downloaded().0.as_str()), ("Making the file…", "P.docx"));
    browser.script("document.querySelector('[href*=html]').href += '&baseline=Gone'");
    browser.click("HTML").sees("There is no baseline “Gone”").sees("Test plan identifier");
}

#[test]
fn an_accepted_transmittal_leads_to_its_retest_and_archiving_asks_why() {
    let world = World::new();
    world.add("cases", "C", json!({}));
    world.add("incidents", "I", json!({"case": "C", "fixed_in": "2"}));
    world.add("transmittals", "T", json!({"build": "2"}));
    let browser = signed_in(&world);
    browser.open(&world.site.url("/p/p/transmittals/T")).click("Accept it").click("Retest the fixes: 1 case");
    browser.click("Create the run").sees("Retest of About T").sees("0 of 1 done");
    browser
        .click("Archive")
        .click("Cancel")
        .click("Archive")
        .fill("Why?", "A mistake\u{e007}")
        .sees("Restore");
    assert_eq!(world.column("/changes?q=archived", "reason"), ["A mistake"]);
}

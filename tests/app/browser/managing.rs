//! A manager's way from the overview to the rows, and to a link for an outsider.

use super::signed_in;
use crate::support::*;

#[test]
fn a_manager_enters_hours_plants_a_fault_follows_a_figure_and_shares_a_report() {
    let world = crate::approvals::with_summary();
    world.add("incidents", "I", json!({"status": "open", "severity": "critical", "component": "Cart"}));
    let browser = signed_in(&world);
    browser.open(&world.site.url("/p/p")).sees("Not ready to release").sees("What stands in the way");
    browser.click("Hours").fill("Hours", "7.5").click("Enter the hours").sees("Withdraw");
    browser
        .click("Planted faults")
        .fill("What is wrong, and where", "Off by one")
        .click("Register the fault")
        .sees("Fault 1");
    browser.click("When to stop").sees("1 defect in 7.5 hours").sees("1 planted fault still in the product");
    browser.click("Defects").sees("Defects by component");
    browser.script(
        "document.querySelector('#components svg a').dispatchEvent(new MouseEvent('click', {bubbles: true}))",
    );
    browser.sees("1 among the confirmed defects; component: cart").click("CSV of Incidents");
    assert!(String::from_utf8(browser.downloaded().1).unwrap().contains("I,About I,Critical"));

    let (second, link) = world.member("second", "manager");
    crate::approvals::sign(
        &world.pages_of(&link),
        &crate::approvals::submit(&second, "S", &["second@example.test"]),
    );
    browser
        .open(&world.site.url("/p/p/summaries/S/reviews"))
        .fill("For whom", "The customer")
        .click("Make a read-only link")
        .sees("Copy it now");
    let url = text(&browser.script("return document.querySelector('.copyable pre').textContent"));
    browser.click("Back to its approvals, where you can revoke it").sees("for The customer");
    assert_eq!(Reply::of(world.client.get(&url)).status, 200);
    browser.click("Revoke").awaits("!document.body.innerText.includes('for The customer')");
    browser.open(&url).sees("expired or been revoked");
}

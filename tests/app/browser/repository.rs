//! Writing and arranging cases, and the board.

use super::chromium::Chromium;
use super::signed_in;
use crate::support::*;

const ENTER: &str = "\u{e007}";
const ALT: &str = "\u{e00a}";
const UP: &str = "\u{e013}";

fn paste<'a>(browser: &'a Chromium, filling: &str) -> &'a Chromium {
    let event = "new ClipboardEvent('paste', {clipboardData: data, bubbles: true, cancelable: true})";
    browser.script(&format!(
        "const data = new DataTransfer(); {filling}; document.activeElement.dispatchEvent({event})"
    ));
    browser
}

pub fn paste_picture(browser: &Chromium) -> &Chromium {
    paste(browser, "data.items.add(new File(['picture'], 'shot.png', {type: 'image/png'}))")
        .awaits("document.activeElement.value.includes('/attachments/')")
}

/// WebDriver cannot drag natively, so this sends the events that a drag does.
fn drag<'a>(browser: &'a Chromium, from: &str, to: &str) -> &'a Chromium {
    let events = format!("[['{from}', 'dragstart'], ['{to}', 'dragover'], ['{to}', 'drop']]");
    browser.awaits(&format!("document.querySelector('{from}')"));
    browser.script(&format!("for (const [where, name] of {events}) document.querySelector(where).dispatchEvent(new DragEvent(name, {{bubbles: true}}))"));
    browser
}

#[test]
fn cases_are_typed_one_after_another_dragged_into_folders_and_edited_in_bulk() {
    let world = World::new();
    world.post("/folders", json!({"path": "Shop"}));
    let browser = signed_in(&world);
    browser
        .open(&world.site.url("/p/p/cases"))
        .click("New folder")
        .fill("Name", "Cards")
        .click("Make the folder")
        .sees("Rename, move or remove");
    browser.press("a").press(&["One", "Two", "Three", ""].join(ENTER)).sees("TC-3 Three");
    assert_eq!(world.column("/cases?q=folder:Cards", "title"), ["One", "Two", "Three"]);
    drag(browser.go("Cases"), "[data-case=TC-1]", "[data-folder=Shop]").sees("Shop 1");
    drag(&browser, "[data-folder=Cards]", "[data-folder=Shop]").sees("Shop 3");
    browser
        .go("Cases")
        .click("Tick TC-1")
        .tick("All 3 that match")
        .click("Edit, move, tag or copy")
        .fill("Add tags", "smoke")
        .click("Change them")
        .sees("Tags");
    assert_eq!(world.column("/cases?q=tag:smoke", "folder"), ["Shop", "Shop/Cards", "Shop/Cards"]);
    browser
        .press("/")
        .press("hre")
        .awaits("document.querySelector('[aria-selected=true]')")
        .press(ENTER)
        .sees("Comments")
        .sees("Three TC-3");
}

#[test]
fn steps_are_pasted_from_a_spreadsheet_moved_by_keyboard_and_take_pictures() {
    let world = World::new();
    let browser = signed_in(&world);
    browser.open(&world.site.url("/p/p/cases/new")).fill("Title", "Pay").fill("Do", "");
    browser.script("document.querySelector('[name=\"steps.action\"]').focus()");
    paste(
        &browser,
        r#"data.setData('text/plain', 'Open\tIt opens\r\n"Say ""hi""\ntwice"\t\tms\t\t300\r\n')"#,
    );
    browser.fill("Do", "Start").press(&[ALT, UP].concat()).press(&[ALT, ENTER].concat());
    paste_picture(&browser).click("Create the case").sees("Comments");
    let steps = world.get("/cases/TC-1")["steps"].clone();
    assert_eq!(
        [0, 1, 2, 3].map(|index| text(&steps[index]["action"])),
        ["Open", "Start", "![shot.png](/p/p/attachments/1)", "Say \"hi\"\ntwice"]
    );
    assert_eq!(
        json!([steps[0]["expected"], steps[3]["max"], world.column("/cases/TC-1/attachments", "name")]),
        json!(["It opens", 300.0, ["shot.png"]])
    );
}

#[test]
fn a_card_is_dragged_across_the_board_and_a_mention_is_completed() {
    let world = World::new();
    world.member("tina", "tester");
    world.add("incidents", "I", json!({}));
    let browser = signed_in(&world);
    browser.open(&world.site.url("/p/p/incidents")).click("Board");
    drag(&browser, "[data-incident=I]", "[data-status=fixed]")
        .fill("In the build", &["2", ENTER].concat())
        .sees("Fixed 1");
    browser
        .open(&world.site.url("/p/p/incidents/I"))
        .sees("Fixed in 2, and waiting")
        .fill("Your comment", "Look, @ti\u{e004}")
        .click("Comment")
        .sees("Look, @tina");
}

#[test]
fn a_title_outlasts_the_network_and_an_unticked_row_is_left_out() {
    let world = World::new();
    world.add("cases", "C", json!({}));
    let browser = signed_in(&world);
    browser.open(&world.site.url("/p/p/cases")).set_offline(true).press("a").press(&format!("Kept{ENTER}"));
    browser.sees("Kept Not added.").set_offline(false).click("Try again").sees("TC-1 Kept");
    browser.go("Cases").click("Tick all").tick("All 2 that match").click("Tick C").sees("1 ticked");
}

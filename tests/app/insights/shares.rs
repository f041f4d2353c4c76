//! Links to an approved summary, for people with no account.

use crate::approvals::{ADMIN, sign, submit, with_summary};
use crate::roles::{ROLES, check};
use crate::support::*;

fn read(world: &World, share: &Value) -> Reply {
    Reply::of(world.client.get(text(&share["url"])))
}

#[test]
fn a_link_shows_the_signed_report_and_nothing_else_until_it_ends() {
    let world = with_summary();
    let review = submit(&world, "S", &[ADMIN]);
    world.call("POST", "/summaries/S/shares", json!({})).refused(409, "not approved");
    sign(&world.pages(), &review);
    world.call("POST", "/summaries/S/shares", json!({"days": 0})).refused(422, "days");
    let users = ROLES.map(|role| world.member(&format!("a-{role}"), role).0);
    for (method, path) in
        [("POST", "/summaries/S/shares"), ("GET", "/summaries/S/shares"), ("DELETE", "/shares/1")]
    {
        check(path, "manager", |role| users[role].call(method, path, Value::Null).status);
    }
    let [revoked, expired, orphaned, kept] = [&world.project, &world.project, &users[3], &world.project]
        .map(|api| api.post("/summaries/S/shares", json!({"reader": "The customer"})));
    world.import("build=1", &[test("a", "failed", &[])]);
    world.edit("/summaries/S", json!({"text": "Written later"}));
    let page = read(&world, &revoked);
    assert!(page.text().contains("Ready to release") && page.text().contains("I approve this"));
    assert!(!page.text().contains("Written later") && !page.text().contains("<a "), "{}", page.text());
    assert_eq!([page.header("cache-control"), page.header("referrer-policy")], ["no-store", "no-referrer"]);
    let secret = text(&kept["url"]).rsplit('/').next().unwrap().to_owned();
    assert!(
        !world.get("/summaries/S/shares").to_string().contains(&secret)
            && !world.get("/changes").to_string().contains(&secret)
    );

    world.delete(&format!("/shares/{}", revoked["id"]));
    world.site.database.sql(&format!("UPDATE shares SET expires_at = now() WHERE id = {}", expired["id"]));
    world.call("PUT", "/members/a-manager@example.test", json!({"role": "tester"})).ok();
    let guessed = json!({"url": world.site.url("/shared/0")});
    assert_eq!(
        [&revoked, &expired, &orphaned, &guessed, &kept].map(|share| read(&world, share).status),
        [404, 404, 404, 404, 200]
    );
    world.delete("/summaries/S");
    assert_eq!(read(&world, &kept).status, 404);
}

//! Mentions, watching, and what waits for a person.

use crate::support::*;

#[test]
fn people_are_told_of_mentions_assignments_and_what_they_watch_but_only_while_they_are_members() {
    let world = World::new();
    let ((tina, _), (outsider, _)) = (world.member("tina", "tester"), world.member("outsider", ""));
    let [own, outside] =
        [&tina, &outsider].map(|api| Api { token: api.token.clone(), ..world.admin.clone() });
    world.add("cases", "C", json!({}));
    world.post("/cases/C/comments", json!({"text": "Ask @Tina, or @outsider."}));
    world.post("/cases/C/comments", json!({"text": "Unheard"}));
    tina.call("PUT", "/cases/C/watch", json!({"watching": true})).ok();
    world.edit("/cases/C", json!({"priority": "low"}));
    tina.post("/cases/C/comments", json!({"text": "My own"}));
    tina.call("PUT", "/cases/C/watch", json!({"watching": false})).ok();
    tina.post("/cases/C/comments", json!({"text": "Still not watching"}));
    world.delete("/cases/C");
    let other = world.admin.new_project("other");
    other.call("PUT", "/members/tina@example.test", json!({"role": "tester"})).ok();
    other.add("incidents", "I", json!({"assignee": "tina@example.test"}));
    world.add("plans", "P", json!({}));
    world.call("PUT", "/members/tina@example.test", json!({"role": "manager"})).ok();
    world.post("/reviews", json!({"keys": ["P"], "approvers": ["tina@example.test"]}));
    assert_eq!(
        own.column("/me/inbox", "text"),
        ["asks you to approve", "made you the assignee of", "changed the priority of", "mentioned you in"]
    );
    assert_eq!(
        [own.column("/me/work", "project"), own.column("/me/work", "duty")],
        [["other", "p"], ["fix", "approve"]]
    );
    assert!(outside.items("/me/inbox").is_empty());
    own.post("/me/inbox/read", json!({"last": own.items("/me/inbox")[2]["id"]}));
    assert_eq!(own.column("/me/inbox", "read"), ["false", "false", "true", "true"]);
    world.delete("/members/tina@example.test");
    assert_eq!(own.column("/me/inbox", "project"), ["other"]);
}

//! Webhooks and the job queue, against a receiver on loopback.

use base64::prelude::*;
use hmac::{Hmac, KeyInit, Mac};
use nix::sys::signal::Signal;

use crate::roles::{ROLES, check};
use crate::support::stand_in::{Received, StandIn, answer, eventually};
use crate::support::*;

fn hooked(events: &[&str]) -> (World, StandIn, Value) {
    let (world, receiver) = (World::allowing("127.0.0.1"), StandIn::receiver());
    let webhook = world
        .post("/webhooks", json!({"url": format!("{}/in/private-path", receiver.url), "events": events}));
    (world, receiver, webhook)
}

fn is_signed(message: &Received, secret: &Value) -> bool {
    let key = BASE64_STANDARD.decode(text(secret).strip_prefix("whsec_").unwrap()).unwrap();
    let signed = [message.header("webhook-id"), message.header("webhook-timestamp"), &message.body].join(".");
    let tag =
        BASE64_STANDARD.decode(message.header("webhook-signature").strip_prefix("v1,").unwrap()).unwrap();
    Hmac::<sha2::Sha256>::new_from_slice(&key).unwrap().chain_update(signed).verify_slice(&tag).is_ok()
}

/// The newest delivery, once it has had this many attempts.
fn after_attempts(world: &World, attempts: i32) -> Value {
    eventually(|| world.get("/deliveries")["items"][0]["attempts"] == attempts);
    world.get("/deliveries")["items"][0].clone()
}

#[test]
fn chosen_events_arrive_signed_and_nothing_else_does() {
    let (world, receiver, webhook) = hooked(&["results", "incidents"]);
    world.add("cases", "C", json!({}));
    world.call("POST", "/incidents", json!({"title": "Rolled back", "case": "NONE"})).refused(422, "no case");
    world.add("incidents", "I", json!({"severity": "critical"}));
    world.import("", &[test("a", "failed", &[])]);
    let messages = receiver.wait_for(2);
    assert_eq!(world.column("/deliveries", "event"), ["results.import", "item.create"]);
    let (link, payload) = (world.site.url("/p/p/incidents/I"), messages[0].json());
    assert_eq!(
        [&payload["type"], &payload["data"]["summary"], &payload["data"]["url"]],
        ["item.create", "Created the incident I", &link]
    );
    assert_eq!(
        payload["data"]["items"],
        json!([{"kind": "incident", "key": "I", "title": "About I", "revision": 1, "status": null, "severity": "critical", "url": link}])
    );
    assert_eq!(messages[1].json()["data"]["url"], world.site.url("/p/p/runs/LOG-1"));
    assert!(messages.iter().all(|message| is_signed(message, &webhook["secret"])));

    let path = format!("/webhooks/{}", webhook["id"]);
    let renewed = world.post(&format!("{path}/secret"), Value::Null);
    assert_eq!(world.post(&format!("{path}/test"), Value::Null)["state"], "delivered");
    let test = &receiver.received()[2];
    assert!(is_signed(test, &renewed["secret"]) && !is_signed(test, &webhook["secret"]));
    assert!(!world.get("/webhooks").to_string().contains("whsec_"));
    assert!(!world.get("/changes").to_string().contains("private-path"));
}

#[test]
fn what_happens_during_a_pause_is_never_sent() {
    let (world, receiver, webhook) = hooked(&["items"]);
    for (key, paused) in [("BEFORE", true), ("DURING", false), ("AFTER", false)] {
        world.add("cases", key, json!({}));
        let settings = json!({"url": webhook["url"], "events": ["items"], "paused": paused});
        world.call("PUT", &format!("/webhooks/{}", webhook["id"]), settings).ok();
    }
    let keys: Vec<_> =
        receiver.wait_for(2).iter().map(|message| text(&message.json()["data"]["items"][0]["key"])).collect();
    assert_eq!(keys, ["BEFORE", "AFTER"]);
}

#[test]
fn a_failed_delivery_is_tried_again_then_given_up_and_can_be_sent_by_hand() {
    let (world, receiver, _) = hooked(&["items"]);
    receiver.once("", answer(503, &[("retry-after", "7200")], json!("Down for repairs")));
    world.add("cases", "C", json!({}));
    let delivery = after_attempts(&world, 1);
    assert_eq!((&delivery["state"], &delivery["status"]), (&json!("pending"), &json!(503)));
    assert!(text(&delivery["cause"]).contains("Down for repairs"));
    eventually(|| {
        !world.site.database.sql("SELECT kind FROM jobs WHERE run_at > now() + interval '1 hour'").is_empty()
    });
    for attempt in 2..=10 {
        receiver.once("", answer(500, &[("retry-after", "7200")], Value::Null));
        world.hurry_jobs();
        assert_eq!(after_attempts(&world, attempt)["state"], if attempt < 10 { "pending" } else { "failed" });
    }
    eventually(|| world.site.database.sql("SELECT kind FROM jobs").is_empty());
    let again = world.post(&format!("/deliveries/{}/redeliver", delivery["id"]), Value::Null);
    assert_eq!((&again["state"], &again["cause"]), (&json!("delivered"), &Value::Null));
    let messages = receiver.received();
    assert_eq!(messages.len(), 11);
    assert!(
        messages
            .iter()
            .all(|sent| delivery["message_id"] == sent.header("webhook-id") && sent.body == messages[0].body)
    );

    receiver.once("", answer(410, &[], Value::Null));
    world.add("cases", "D", json!({}));
    assert_eq!(after_attempts(&world, 1)["state"], "failed");
}

#[test]
fn loopback_is_refused_unless_allowed_and_no_redirect_is_followed() {
    let (world, receiver) = (World::new(), StandIn::receiver());
    let add =
        |world: &World, url: &str| world.call("POST", "/webhooks", json!({"url": url, "events": ["items"]}));
    let test = |world: &World, url: &str| {
        world.post(&format!("/webhooks/{}/test", add(world, url).ok()["id"]), Value::Null)
    };
    for host in ["127.0.0.1", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"] {
        add(&world, &receiver.url.replace("127.0.0.1", host)).refused(422, "private or loopback");
    }
    add(&world, &receiver.url.replace("http", "ftp")).refused(422, "url: Give an address");
    let by_name = receiver.url.replace("127.0.0.1", "localhost");
    assert!(text(&test(&world, &by_name)["cause"]).starts_with("localhost is a private or loopback address"));

    let mut world = World::allowing("127.0.0.1");
    receiver.once("/moved", answer(307, &[("location", &receiver.url)], Value::Null));
    assert!(
        text(&test(&world, &format!("{}/moved", receiver.url))["cause"])
            .contains("Redirects are not followed")
    );
    world.site.instance.options.pop();
    world.restart();
    assert!(
        text(&world.post("/deliveries/1/redeliver", Value::Null)["cause"]).contains("private or loopback")
    );
    assert_eq!(receiver.received().len(), 1);
}

#[test]
fn a_delivery_outlives_a_stop_and_a_crash() {
    let (mut world, receiver, _) = hooked(&["items"]);
    let pause = receiver.pause.blocking_write();
    world.add("cases", "C", json!({}));
    receiver.wait_for(1);
    assert!(world.site.server.stop(Signal::SIGTERM));
    assert_eq!(world.site.database.sql("SELECT kind FROM jobs WHERE holder IS NULL"), ["deliver"]);
    world.restart();
    receiver.wait_for(2);
    world.site.server.stop(Signal::SIGKILL);
    drop(pause);
    world.site.database.sql("UPDATE jobs SET leased_until = now()");
    world.restart();
    assert_eq!(after_attempts(&world, 1)["state"], "delivered");
}

#[test]
fn two_servers_send_each_event_once_and_a_stuck_receiver_holds_up_no_other() {
    let (world, stuck, _) = hooked(&["items"]);
    let (_pause, _second, receiver) =
        (stuck.pause.blocking_write(), world.site.instance.serve(), StandIn::receiver());
    world.post("/webhooks", json!({"url": receiver.url, "events": ["items"]}));
    for number in 0..40 {
        world.add("cases", &format!("C{number}"), json!({}));
    }
    eventually(|| world.get("/deliveries?q=delivered")["total"] == 40);
    let mut changes: Vec<_> =
        receiver.received().iter().map(|sent| sent.json()["data"]["change"].as_i64().unwrap()).collect();
    changes.sort();
    assert_eq!(changes, (4..44).collect::<Vec<_>>());
    world.call("DELETE", "?confirm=p", Value::Null).ok();
}

#[test]
fn the_log_keeps_the_newest() {
    let (world, _receiver, webhook) = hooked(&["items"]);
    world.site.database.sql(
        "INSERT INTO deliveries (project_id, webhook_id, state) SELECT project_id, id, 'delivered' FROM webhooks, generate_series(1, 600)",
    );
    world.post(&format!("/webhooks/{}/test", webhook["id"]), Value::Null);
    let ids = world.column("/deliveries", "id");
    assert_eq!((ids.len(), ids[0].as_str(), ids[499].as_str()), (500, "601", "102"));
}

#[test]
fn only_managers_see_and_set_webhooks() {
    let (world, receiver, _) = hooked(&["results"]);
    let members = ROLES.map(|role| world.member(&format!("a-{role}"), role));
    let settings = json!({"url": receiver.url, "events": ["runs"]});
    let other = world.admin.new_project("other");
    for (method, path, body) in [
        ("GET", "/webhooks", Value::Null),
        ("POST", "/webhooks", settings.clone()),
        ("PUT", "/webhooks/2", settings),
        ("POST", "/webhooks/2/secret", Value::Null),
        ("POST", "/webhooks/2/test", Value::Null),
        ("GET", "/deliveries?webhook=2", Value::Null),
        ("POST", "/deliveries/1/redeliver", Value::Null),
        ("DELETE", "/webhooks/2", Value::Null),
    ] {
        if path != "/webhooks" {
            other.call(method, path, body.clone()).refused(404, "There is no");
        }
        check(path, "manager", |role| members[role].0.call(method, path, body.clone()).status);
    }
    world.call("POST", "/webhooks", json!({"url": receiver.url})).refused(422, "events: Choose");

    let pages = members.map(|(_, link)| world.pages_of(&link));
    let form = [("url", receiver.url.as_str()), ("events", "runs"), ("events", "items")];
    assert!(pages[3].submit("/webhooks/new", &form).text().contains("whsec_"));
    assert_eq!(world.items("/webhooks")[1]["events"], json!(["runs", "items"]));
    assert!(
        pages[3].get("/integrations").contains("private-path")
            && !pages[2].get("/integrations").contains("private-path")
    );
    for path in
        ["/webhooks/new", "/webhooks/1", "/webhooks/1/secret", "/webhooks/1/test", "/deliveries/2/redeliver"]
    {
        check(path, "manager", |role| pages[role].submit(path, &form).status);
    }
    for path in ["/webhooks/new", "/webhooks/1"] {
        check(path, "manager", |role| pages[role].fetch(path).status);
    }
    assert!(
        pages[3].get("/webhooks/1").contains("Answered 200.")
            && !pages[3].get("/webhooks/1").contains("whsec_")
    );
    check("removing", "manager", |role| pages[role].submit("/webhooks/1/remove", &[]).status);
}

#[test]
fn a_pause_holds_back_retries_until_it_ends() {
    let (world, receiver, webhook) = hooked(&["items"]);
    let pause = |paused: bool| {
        world
            .call("PUT", "/webhooks/1", json!({"url": webhook["url"], "events": ["items"], "paused": paused}))
            .ok()
    };
    receiver.once("", answer(503, &[("retry-after", "7200")], Value::Null));
    world.add("cases", "C", json!({}));
    after_attempts(&world, 1);
    pause(true);
    world.hurry_jobs();
    eventually(|| world.site.database.sql("SELECT kind FROM jobs").is_empty());
    assert_eq!(receiver.received().len(), 1);
    pause(false);
    assert_eq!(after_attempts(&world, 2)["state"], "delivered");
}

#[test]
fn deliveries_behind_a_stuck_receiver_expire_and_are_trimmed() {
    let (world, receiver, _) = hooked(&["items"]);
    let _pause = receiver.pause.blocking_write();
    world.site.database.sql(
        "INSERT INTO deliveries (project_id, webhook_id) SELECT project_id, id FROM webhooks, generate_series(1, 601);
         INSERT INTO jobs SELECT project_id, 'deliver', id, 'webhook 1', now() FROM deliveries",
    );
    receiver.wait_for(1);
    world.site.database.sql("UPDATE deliveries SET created_at = now() - interval '49 hours' WHERE id <= 600");
    eventually(|| world.get("/deliveries")["total"] == 501);
    assert_eq!(world.column("/deliveries?q=pending", "id"), ["601"]);
    assert_eq!(world.get("/deliveries")["items"][1]["cause"], "It was given up after 48 hours.");
    assert_eq!(world.site.database.sql("SELECT subject::text FROM jobs"), ["601"]);
}

#[test]
fn what_has_arrived_stays_delivered_when_sending_it_again_fails() {
    let (world, receiver, _) = hooked(&["items"]);
    world.post("/webhooks/1/test", Value::Null);
    for status in [500, 410] {
        receiver.once("", answer(status, &[], Value::Null));
        let again = world.post("/deliveries/1/redeliver", Value::Null);
        assert_eq!((&again["state"], &again["status"]), (&json!("delivered"), &json!(status)));
    }
}

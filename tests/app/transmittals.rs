//! Handing a build over, and retesting its fixes.

use crate::support::*;

#[test]
fn accepting_a_transmittal_offers_a_run_of_the_cases_that_showed_its_incidents() {
    let world = World::new();
    for key in ["A", "B", "C"] {
        world.add("cases", key, json!({}));
    }
    world.add("plans", "P", json!({}));
    world.add("incidents", "NAMED", json!({"case": "A", "environment": "mac"}));
    world.add("incidents", "FIXED", json!({"case": "A", "fixed_in": "rc1", "status": "fixed"}));
    world.add("incidents", "BARE", json!({"fixed_in": "rc1"}));
    world.add("incidents", "OTHER", json!({"case": "C", "fixed_in": "rc2"}));
    world.put("/incidents/FIXED/links/B");
    world.put("/builds/rc1/names/9f2c");
    let items = json!([{"name": "App", "version": "1.0", "location": "https://example.test/a_b_.zip", "checksum": "sha256:ab"}]);
    world.add(
        "transmittals",
        "T",
        json!({"build": "9F2C", "plan": "P", "incidents": ["NAMED"], "items": items}),
    );
    let report = sections(&world, "/transmittals/T");
    assert_eq!(lines(&report, "Items", &[0, 1, 2]), ["App | 1.0 | sha256:ab"]);
    assert_eq!(column(&report, "Incidents that it should fix", 0), ["BARE", "FIXED", "NAMED"]);
    assert_eq!([fact(&report, "Also known as"), fact(&report, "Accepted for testing")], ["rc1", ""]);
    assert!(world.pages().get("/transmittals/T").contains(r#"href="https://example.test/a_b_.zip""#));

    let accepted = world.call("PUT", "/transmittals/T/acceptance", Value::Null).ok();
    assert_eq!(world.call("PUT", "/transmittals/T/acceptance", Value::Null).ok(), accepted);
    assert_eq!(accepted["incidents_without_a_case"], json!(["BARE"]));
    assert_eq!(
        json!([accepted["retests"][1]["environment"], accepted["retests"][1]["cases"]]),
        json!(["mac", ["A"]])
    );
    let run = world.post("/runs", accepted["retests"][0].clone());
    assert_eq!(json!([run["cases"], run["build"], run["plan"]]), json!([["A", "B"], "9f2c", "P"]));
    assert!(fact(&sections(&world, "/transmittals/T"), "Accepted for testing").ends_with("by Tester"));
    world.edit("/transmittals/T", json!({"build": "rc2"}));
    assert_eq!(world.get("/transmittals/T/acceptance")["accepted"], Value::Null);
}

//! Shared steps, data sets, measurements, and restoring revisions.

use base64::prelude::*;

use crate::support::*;

fn with_case(fields: Value) -> World {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    world.add("shared_steps", "S", json!({"steps": [{"action": "Sign in as {user}"}]}));
    world.add("cases", "C", fields);
    world.put("/cases/C/verifies/R");
    world.add("runs", "RUN", json!({"cases": ["C"], "build": "1", "environment": "linux"}));
    world
}

#[test]
fn changing_shared_steps_revises_their_callers_and_makes_their_passes_stale() {
    let world = with_case(json!({"steps": [{"shared": "s"}, {"action": "Pay"}, {"shared": "S"}]}));
    assert_eq!(
        lines(&sections(&world, "/cases/C"), "Steps", &[1, 3]),
        ["Sign in as {user} | S", "Pay | ", "Sign in as {user} | S"]
    );
    world.record("RUN", "C", "passed");
    world.edit("/shared_steps/S", json!({"title": "Renamed"}));
    world.edit("/shared_steps/S", json!({"steps": [{"action": "Log in"}], "editorial": true}));
    assert_eq!(world.verdicts("")["R"], "passed");
    world.edit("/shared_steps/S", json!({"steps": [{"action": "Log in"}, {"action": "Confirm"}]}));
    assert_eq!((world.verdicts("")["R"].as_str(), &world.get("/cases/C")["revision"]), ("stale", &json!(3)));
    assert_eq!(world.edit("/cases/C", json!({"called_steps": []}))["revision"], 3);
    assert!(
        world.pages().get("/runs/RUN?case=C").contains("Sign in as"),
        "the run keeps the revision that joined it"
    );
    world
        .call("PATCH", "/cases/C", json!({"revision": 3, "steps": [{"shared": "S", "action": "Too"}]}))
        .refused(422, "steps[0].shared");
}

#[test]
fn each_row_of_a_data_set_is_a_variant_that_is_owed_where_another_was_run() {
    let world = with_case(json!({"steps": [{"shared": "S"}], "data": "user\tpin\nAnn\t1\nBo\t2\nCy\t3"}));
    let record = |variant: &str| {
        world.call("POST", "/runs/RUN/results", json!({"case": "C", "outcome": "passed", "variant": variant}))
    };
    assert_eq!(world.column("/runs/RUN/lines", "line"), ["C Ann", "C Bo", "C Cy"]);
    assert!(world.pages().get("/runs/RUN?case=C+Bo").contains("Sign in as Bo"));
    record("").refused(422, "Name a row of C's data set: Ann, Bo, Cy");
    record("ann").ok();
    record("Bo").ok();
    let row = world.items("/matrix").remove(0);
    assert_eq!(
        json!([row["verdict"], row["reason"]]),
        json!(["not_run", "C: The row “Cy” of its data set has not been run in linux."])
    );
    world.post("/waivers", json!({"subjects": [{"case": "C", "variant": "Cy"}], "reason": "Left"}));
    assert_eq!(world.verdicts("")["R"], "passed");
    world.add("runs", "MAC", json!({"environment": "mac"}));
    world.post("/runs/MAC/results", json!({"case": "C", "outcome": "passed", "variant": "Ann"}));
    assert_eq!([&world.verdicts("")["R"], &world.verdicts("environment=linux")["R"]], ["not_run", "passed"]);
    for (data, cause) in
        [("a,b\nx,1\nX,2", "first cell of row 3"), ("a\nx\ty", "Row 2 has 2 cells"), ("a,A\nx,1", "Column 2")]
    {
        world.call("PATCH", "/cases/C", json!({"revision": 1, "data": data})).refused(422, cause);
    }
}

#[test]
fn a_measured_value_decides_the_outcome_and_is_charted_across_builds() {
    let world =
        with_case(json!({"steps": [{"action": "Open"}, {"action": "Time it", "unit": "ms", "max": 300}]}));
    let record = |run: &str, steps: Value| {
        world.call(
            "POST",
            &format!("/runs/{run}/results"),
            json!({"case": "C", "outcome": "passed", "steps": steps}),
        )
    };
    record("RUN", json!([])).refused(422, "steps[1].value: Step 2 is a measurement");
    record("RUN", json!([{"value": 1}])).refused(422, "Step 1 takes no such value");
    world
        .call("POST", "/runs/RUN/bulk-results", json!({"outcome": "passed"}))
        .refused(422, "C has a measurement");
    assert_eq!(record("RUN", json!([{}, {"value": 300}])).ok()["outcome"], "passed");
    world.add("runs", "NEXT", json!({"build": "2", "environment": "linux"}));
    let mistake = record("NEXT", json!([{}, {"value": 3}])).ok();
    world.delete(&format!("/results/{}", text(&mistake["id"])));
    let slow = record("NEXT", json!([{}, {"value": 300.5, "outcome": "passed"}])).ok();
    assert_eq!([&slow["outcome"], &slow["message"]], ["failed", "Step 2: measured 300.5"]);
    assert_eq!(
        [world.column("/cases/C/measurements", "build"), world.column("/cases/C/measurements", "value")],
        [["1", "2"], ["300.0", "300.5"]]
    );
    let page = world.pages().get("/cases/C");
    assert!(page.contains("Outside its limits 300.5"));
    let csv = page.split("data:text/csv;base64,").nth(1).unwrap().split('"').next().unwrap();
    let csv = String::from_utf8(BASE64_STANDARD.decode(csv).unwrap()).unwrap();
    assert!(csv.lines().count() == 3 && csv.lines().last().unwrap().contains("300.5"), "{csv}");
}

#[test]
fn restoring_a_revision_saves_it_as_a_new_one() {
    let world = with_case(json!({"text": "First", "owner": "me"}));
    world.call("PUT", "/custom-fields", json!({"kind": "case", "name": "Note", "type": "text"})).ok();
    world.edit(
        "/cases/C",
        json!({"text": "Second", "owner": null, "priority": "low", "custom": {"Note": "Later"}}),
    );
    world.call("POST", "/cases/C/revisions/1/restore", json!({"revision": 1})).refused(409, "revision 2");
    world.post("/cases/C/revisions/1/restore", json!({"revision": 2}));
    let hashes = world.column("/cases/C/revisions", "hash");
    assert_eq!((hashes.len(), &hashes[0]), (3, &hashes[2]));
}

#[test]
fn called_steps_count_towards_the_limit_of_steps() {
    let (world, steps) = (World::new(), |count| json!({"steps": vec![json!({"action": "Go"}); count]}));
    world.add("shared_steps", "S", steps(500));
    world.add("cases", "C", json!({"steps": [{"shared": "S"}, {"shared": "S"}]}));
    let three = json!({"revision": 1, "steps": [{"shared": "S"}, {"shared": "S"}, {"action": "Stop"}]});
    world.call("PATCH", "/cases/C", three).refused(422, "1001 steps");
    world
        .call("PATCH", "/shared_steps/S", json!({"revision": 1, "steps": steps(501)["steps"]}))
        .refused(422, "1002 steps");
}

//! The calculators, through the API.

use crate::support::*;

#[test]
fn anyone_signed_in_can_use_each_method() {
    let world = World::new();
    let (api, _) = world.site.add_user("outsider@example.test", &[]);
    for (method, input, figure, expected) in [
        (
            "fault-seeding",
            json!({"seeded": 12, "seeded_found": 9, "real_found": 6, "claim": 8}),
            "/total",
            8.0,
        ),
        ("capture-recapture", json!({"reviewers": {"a": ["x", "y"], "b": ["y", "z"]}}), "/chapman", 3.5),
        ("availability", json!({"uptime": 90, "repairs": [4, 6]}), "/availability", 0.9),
        (
            "reliability-bound",
            json!({"runs": 9, "failures": 0, "confidence": 0.95, "target": 0.99}),
            "/runs_needed",
            299.0,
        ),
        (
            "reliability-growth",
            json!({"intervals": [1, 2, 3], "counts": [32, 16, 8]}),
            "/models/goel-okumoto/a",
            64.0,
        ),
    ] {
        let answer = api.post(&format!("/methods/{method}"), input);
        assert!((answer.pointer(figure).unwrap().as_f64().unwrap() - expected).abs() < 1e-4, "{answer}");
    }
    let answer = api.post("/methods/reliability-growth", json!({"times": [], "end": 8}));
    assert_eq!(answer["models"], json!({"goel-okumoto": null, "musa-okumoto": null, "delayed-s": null}));
    assert_eq!(answer["advice"], "too_little_data");
}

#[test]
fn malformed_input_and_strangers_are_refused() {
    let world = World::new();
    for (method, input, words) in [
        ("fault-seeding", json!({"seeded": -1, "seeded_found": 0, "real_found": 0, "claim": 0}), "seeded: "),
        ("capture-recapture", json!({"reviewers": {"a": ["x"]}}), "At least 2"),
        ("availability", json!({"uptime": 1, "repairs": [], "downtime": 1}), "downtime"),
        (
            "reliability-bound",
            json!({"runs": 1, "failures": 0, "confidence": 95, "target": 0.9}),
            "confidence: ",
        ),
        ("reliability-growth", json!({"times": [2, 1], "end": 8}), "times[1]: "),
    ] {
        world.admin.call("POST", &format!("/methods/{method}"), input).refused(422, words);
    }
    let stranger = Api { token: String::new(), ..world.admin.clone() };
    stranger.call("POST", "/methods/availability", json!({"uptime": 1, "repairs": []})).refused(401, "");
}

#[test]
fn a_queue_of_calculations_holds_up_no_other_request() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    let parameters = Value::from_iter((0..13).map(|number| (format!("p{number}"), json!(["a", "b", "c"]))));
    let (input, (answered, answers)) =
        (json!({"strength": 2, "parameters": parameters}), std::sync::mpsc::channel());
    let queued = 12 * std::thread::available_parallelism().unwrap().get();
    std::thread::scope(|scope| {
        for _ in 0..queued {
            let (api, input, answered) = (world.admin.clone(), input.clone(), answered.clone());
            scope.spawn(move || answered.send(api.call("POST", "/methods/covering-array", input).status));
        }
        assert_eq!(answers.recv(), Ok(200));
        // A workbook is heavy work too, of the other queue.
        assert_eq!(world.call("GET", "/matrix?format=xlsx", Value::Null).status, 200);
        let overtaken = queued - 1 - answers.try_iter().count();
        assert!(overtaken > queued / 4, "only {overtaken} of {queued} were still waiting");
    });
}

//! Covering arrays of the six usual pairwise models, and generating cases from a model.

use serde_json::{Map, Value, json};

use crate::api::Api;
use crate::{median, show, timed};

/// Each is counts of values, with how many parameters have that many.
const MODELS: [&[(usize, usize)]; 6] = [
    &[(3, 4)],
    &[(3, 13)],
    &[(4, 15), (3, 17), (2, 29)],
    &[(4, 1), (3, 39), (2, 35)],
    &[(2, 100)],
    &[(10, 20)],
];

pub fn measure(api: &Api) {
    for model in MODELS {
        let sizes = model.iter().flat_map(|(values, parameters)| vec![*values; *parameters]);
        let parameters: Map<String, Value> = sizes
            .zip(1..)
            .map(|(size, number)| (format!("p{number}"), (0..size).map(|value| value.to_string()).collect()))
            .collect();
        let (input, mut answers) = (json!({"strength": 2, "parameters": parameters}), Vec::new());
        let time = median(|_| timed(|| answers.push(api.post("/methods/covering-array", input.clone()))));
        assert!(answers.iter().all(|answer| *answer == answers[0]));
        let name = Vec::from_iter(model.iter().map(|(values, parameters)| format!("{values}^{parameters}")))
            .join(" ");
        show(&format!("Pairwise {name}: {} rows", answers[0]["rows"].as_array().unwrap().len()), time);
    }
    let project = api.new_project("designs");
    let model = |word: &str| {
        format!(
            "random: 900\nstart: out\nend: done\nout -> in: Sign in / It {word}\nin -> in: Look [80%] / It shows\nin -> done: Leave / It closes"
        )
    };
    project.post("/requirements", json!({"key": "R", "title": "Sessions work"}));
    project.post("/designs", json!({"key": "D", "title": "Use", "requirements": ["R"], "technique": "usage_model", "model": model("opens")}));
    show("Generating 901 cases", timed(|| project.post("/designs/D/generate", json!({}))));
    show("Their model's coverage", median(|_| timed(|| project.get("/designs/D/coverage"))));
    project.edit("/designs/D", json!({"model": model("starts")}));
    show("Updating them all", timed(|| project.post("/designs/D/generate", json!({}))));
}

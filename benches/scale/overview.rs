//! The manager's views, with a million results and 10,000 incidents.

use chrono::{TimeDelta, Utc};
use reqwest::blocking::Client;
use serde_json::json;

use crate::api::Api;
use crate::process::{Instance, Serving};
use crate::reports::Suite;
use crate::{
    CASES, ENVIRONMENTS, REQUIREMENTS, add_requirements, compare, import, median, restart, show, timed,
};

const BUILDS: usize = 17;
const INCIDENTS: usize = 10_000;
const DAYS: f64 = 200.0;

pub fn measure(instance: &Instance, server: &mut Serving, token: &str, pages: &Client) {
    let project = Api::new(&server.url, token.to_owned()).new_project("overview");
    let day = |since_start: f64| Utc::now().date_naive() - TimeDelta::days((DAYS - since_start) as i64);
    add_requirements(&project);
    let criteria = json!([{"kind": "requirements_passed"}, {"kind": "no_failed_cases"}, {"kind": "open_incidents"}, {"kind": "failure_intensity", "limit": 0.1}]);
    project.post("/plans", json!({"key": "P", "title": "Release", "environments": ENVIRONMENTS, "starts_on": day(0.0), "exit_criteria": criteria}));
    let suite = Suite { tests: CASES, requirements: REQUIREMENTS };
    let report = |build: usize, place: usize| {
        import(
            &project,
            &format!("build=b{build}&environment={}", ENVIRONMENTS[place]),
            suite.report(3 * build + place, build),
        )
    };
    (0..3 * BUILDS).for_each(|number| _ = report(number / 3, number % 3));
    for number in 0..INCIDENTS {
        let found = day(DAYS * (number as f64 / INCIDENTS as f64).powi(2));
        let (status, severity) =
            (["open", "closed", "closed", "closed"][number % 4], ["critical", "major", "minor"][number % 3]);
        project.post("/incidents", json!({
            "title": format!("Fault {number}"), "description": "Steps to repeat it. ".repeat(50), "status": status, "severity": severity,
            "found_on": found, "component": format!("Part {}", number % 37), "case": format!("TC-{}", number + 1),
        }));
    }
    (0..DAYS as usize)
        .for_each(|number| drop(project.post("/efforts", json!({"day": day(number as f64), "hours": 40}))));

    println!("\n{} results, {INCIDENTS} incidents{:>41}{:>11}", 3 * BUILDS * CASES, "API", "page");
    let paths = [
        ("The overview of a plan", "/overview?plan=P".to_owned()),
        ("The overview of a build", format!("/overview?plan=P&build=b{}", BUILDS - 1)),
        ("The overview of the project", "/overview".into()),
        ("When to stop", "/insights/stopping?plan=P".into()),
        ("Defects", "/insights/defects?plan=P".into()),
        ("The gate", "/plans/P/gate".into()),
    ];
    compare(
        &project,
        pages,
        &format!("{}/p/overview", server.url),
        &paths.map(|(what, path)| (what, path, String::new())),
    );
    let after_a_build = |round| {
        (0..3).for_each(|place| _ = report(BUILDS + round, place));
        timed(|| project.get("/overview?plan=P"))
    };
    show("The overview, just after a new build", median(after_a_build));
    let project = restart(instance, server, token, "overview");
    show("The overview, as the first request after a start", timed(|| project.get("/overview?plan=P")));
}

//! The stop criteria, and the estimates behind them.

use super::*;

const STOPPING: &str = "/insights/stopping?plan=P";

/// The five criteria's states.
fn states(api: &Api) -> String {
    table(&panel(api, STOPPING, "criteria"), &[0]).join(" ")
}

/// Ten hours on each day up to yesterday, which find so many defects.
fn campaign(api: &Api, counts: &[usize]) {
    for (count, days_ago) in counts.iter().zip((1..=counts.len() as i64).rev()) {
        hours(api, days_ago, 10.0, json!({}));
        (0..*count).for_each(|_| drop(defect(api, days_ago, json!({}))));
    }
}

fn first_criterion(api: &Api) -> String {
    let found = &api.get("/plans/P/gate")["criteria"][0];
    format!("{}: {}", text(&found["state"]), text(&found["actual"]))
}

#[test]
fn planned_tests_and_coverage_come_from_the_matrix_and_the_plans_goals() {
    let world = with_plan(json!({}));
    assert_eq!(states(&world), ["lacking_data"; 5].join(" "));
    world.add("requirements", "R", json!({}));
    world.import("build=1", &[test_of("R", "a", "passed"), test("b", "skipped", &[])]);
    assert!(states(&world).starts_with("unmet met "));
    world.import("build=1", &[test("b", "passed", &[])]);
    world.edit(
        "/plans/P",
        json!({"exit_criteria": [{"kind": "requirements_tested"}, {"kind": "line_coverage", "limit": 1}]}),
    );
    assert!(states(&world).starts_with("met lacking_data "));
    world.upload("/builds/1/coverage", crate::code::COBERTURA).ok();
    assert!(states(&world).starts_with("met met "));
}

#[test]
fn the_predicted_number_comes_from_earlier_releases_and_only_real_confirmed_faults_count() {
    let world = with_plan(json!({"kloc": 5, "exit_criteria": [{"kind": "defects_found"}]}));
    assert!(first_criterion(&world).starts_with("lacking_data"));
    world.add("plans", "OLD", json!({"starts_on": day(-200).0, "released_on": day(-110).0, "kloc": 10}));
    (0..4).for_each(|_| drop(defect(&world, 150, json!({}))));
    let real = defect(&world, 5, json!({}));
    for unreal in [
        json!({"status": "new"}),
        json!({"status": "rejected"}),
        json!({"duplicate_of": real}),
        json!({"defect_class": "test_harness"}),
        json!({"found_in": "operation"}),
        json!({"plan": "OLD"}),
    ] {
        defect(&world, 5, unreal);
    }
    let rejected = format!("/incidents/{}", defect(&world, 5, json!({"status": "rejected"})));
    world.edit(&rejected, json!({"status": "closed"}));
    world.import("", &[test("a", "failed", &[])]);
    assert_eq!(first_criterion(&world), "unmet: 1 of 2, going by OLD");
    let before = world.instant();
    world.edit(&rejected, json!({"status": "open"}));
    assert_eq!(first_criterion(&world), "met: 2 of 2, going by OLD");
    assert_eq!(panel(&world, &format!("{STOPPING}&at={before}"), "criteria")["figures"]["defects"], 1);
}

#[test]
fn the_detection_rate_must_be_low_twice_and_is_doubted_while_reports_wait() {
    let world = with_plan(
        json!({"exit_criteria": [{"kind": "detection_rate", "limit": 0.15, "days": 1, "severity": "major"}]}),
    );
    campaign(&world, &[3, 2, 1]);
    assert_eq!(first_criterion(&world), "unmet: 0.2 (2 in 10 h), then 0.1 (1 in 10 h)");
    hours(&world, 0, 10.0, json!({}));
    (0..5).for_each(|_| drop(defect(&world, 0, json!({"severity": "minor"}))));
    assert_eq!(first_criterion(&world), "met: 0.1 (1 in 10 h), then 0 (0 in 10 h)");
    world.add("incidents", "FRESH", json!({}));
    assert!(
        first_criterion(&world).starts_with("lacking_data")
            && first_criterion(&world).contains("1 new incident must first")
    );
}

#[test]
fn planted_faults_are_hidden_stay_out_of_real_counts_and_hold_the_gate_until_removed() {
    let world = with_plan(
        json!({"exit_criteria": [{"kind": "fault_seeding", "limit": 80}, {"kind": "open_incidents", "limit": 4}]}),
    );
    world.add("requirements", "R", json!({}));
    world.import("", &[test_of("R", "a", "passed")]);
    (0..4).for_each(|_| drop(defect(&world, 1, json!({}))));
    let mut faults = Vec::new();
    for number in 1..=5 {
        let incident = (number < 5).then(|| defect(&world, 1, json!({})));
        faults.push(json!({"description": "The secret place", "incident": incident}));
        world.post("/planted-faults", faults[number - 1].clone());
        assert_eq!(states(&world).ends_with(" met"), number == 5);
    }
    let figures = panel(&world, STOPPING, "seeding")["figures"].clone();
    assert_eq!(
        [&figures["real_found"], &figures["total"], &figures["remaining"]],
        [&json!(4), &json!(5.0), &json!(1.0)]
    );
    world.call("PUT", "/planted-faults/5", faults[0].clone()).refused(422, "already found planted fault 1");
    let gate = world.get("/plans/P/gate");
    assert_eq!(
        [&gate["criteria"][1]["actual"], &gate["criteria"][2]["actual"]],
        ["4 open", "5 planted faults not removed"]
    );
    for (mut fault, id) in faults.into_iter().zip(1..) {
        assert_eq!(world.get("/plans/P/gate")["ready"], false);
        fault["removed"] = json!(true);
        world.call("PUT", &format!("/planted-faults/{id}"), fault).ok();
    }
    assert_eq!(world.get("/plans/P/gate")["ready"], true);
    let (tester, link) = world.member("tester", "tester");
    let pages = Pages { base: world.site.url(""), ..world.pages_of(&link) };
    let seen = crate::pages::crawl(&pages, "/p/p").into_iter().map(|(_, page)| page);
    assert!(
        !seen
            .chain(["/changes", STOPPING].map(|path| tester.get(path).to_string()))
            .any(|page| page.contains("secret place"))
    );
}

#[test]
fn stopping_is_advised_only_when_growth_is_shown_on_sound_records() {
    let world = with_plan(json!({"exit_criteria": [{"kind": "failure_intensity", "limit": 0.05}]}));
    let counts = [9, 7, 5, 3, 2, 1, 1, 0, 1, 0, 0, 0];
    campaign(&world, &counts);
    let growth = panel(&world, STOPPING, "growth");
    let ends = Vec::from_iter((1..=12).map(|day| 10 * day));
    let alone = world
        .admin
        .post("/methods/reliability-growth", json!({"intervals": ends, "counts": counts, "objective": 0.05}));
    assert_eq!((&growth["figures"]["analysis"], &growth["figures"]["can_stop"]), (&alone, &json!(true)));
    assert!(
        lines(&[growth], "Every model", &[5]).iter().all(|check| check.contains("predicted and 1 found"))
    );
    assert!(first_criterion(&world).starts_with("met"));
    says(&panel(&world, &format!("{STOPPING}&objective=0.0001"), "growth"), "more hours");
    (0..9).for_each(|_| drop(defect(&world, 50, json!({}))));
    assert!(first_criterion(&world).starts_with("lacking_data"));
    let growth = panel(&world, STOPPING, "growth");
    says(&growth, "but 9 of the 38 failures were found while no hours");
    assert_eq!(growth["figures"]["can_stop"], false);
}

#[test]
fn thin_or_worsening_data_gives_no_comfort_and_thin_data_no_number() {
    let world = World::new();
    for (name, counts, words, state) in [
        ("none", &[0, 0, 0][..], "too little data", "lacking_data"),
        ("one", &[1, 0, 0, 0, 0, 0], "too little data", "lacking_data"),
        ("at-once", &[9], "too little data", "lacking_data"),
        ("first-day", &[9, 0, 0, 0], "no model can say", "lacking_data"),
        ("worse", &[0, 1, 2, 5, 9], "coming more often", "unmet"),
    ] {
        let project = world.admin.new_project(name);
        project.add(
            "plans",
            "P",
            json!({"starts_on": day(-9).0, "exit_criteria": [{"kind": "failure_intensity", "limit": 100}]}),
        );
        campaign(&project, counts);
        let growth = panel(&project, STOPPING, "growth");
        says(&growth, words);
        assert!(
            first_criterion(&project).starts_with(state) && !text(&growth["sentence"]).contains("remain"),
            "{name}"
        );
        assert_eq!(column(&[growth], "Every model", 0).is_empty(), words == "too little data", "{name}");
    }
}

#[test]
fn effort_is_timed_work_by_hand_or_entered_hours_and_never_both_or_cis() {
    let world = with_plan(json!({}));
    let testing = || panel(&world, STOPPING, "criteria")["figures"]["hours"].clone();
    world.add("cases", "C", json!({}));
    world.add("plans", "OTHER", json!({}));
    for (run, plan) in [("RUN", "P"), ("ELSEWHERE", "OTHER")] {
        world.add("runs", run, json!({"plan": plan}));
    }
    let record = |run: &str, minutes: u32| {
        world.post(
            &format!("/runs/{run}/results"),
            json!({"case": "C", "outcome": "passed", "duration_ms": minutes * 60_000}),
        )
    };
    record("RUN", 30);
    record("ELSEWHERE", 30);
    world.delete(&format!("/results/{}", text(&record("RUN", 30)["id"])));
    world.import("", &[test("a", "passed", &[]).replace("0.25", "9000")]);
    near(&testing(), 0.5);
    record("RUN", 900);
    near(&testing(), 2.5);
    world.add("runs", "LOOK", json!({"charter": "Look around", "time_box": 0.0001}));
    world.post("/runs/LOOK/comments", json!({"text": "Began"}));
    world
        .site
        .database
        .sql("UPDATE changes SET time = time - interval '1 minute' WHERE action = 'comment.add'");
    world.edit("/runs/LOOK", json!({"time_box": 0.6}));
    for _ in 0..2 {
        world.put("/runs/LOOK/closed");
        world.delete("/runs/LOOK/closed");
    }
    near(&testing(), 2.51);
    let entered = hours(&world, 0, 6.0, json!({}));
    near(&testing(), 6.0);
    world.delete(&format!("/efforts/{}", entered["id"]));
    world.delete("/runs/RUN");
    near(&testing(), 0.01);
}

#[test]
fn two_teams_are_compared_through_their_runs_duplicates_and_sightings() {
    let world = with_plan(json!({}));
    world.add("cases", "C", json!({}));
    let failure = |team: &str| {
        world.add("runs", team, json!({"team": team}));
        text(&world.record(team, "C", "failed")["id"])
    };
    let raised = world.post(&format!("/results/{}/incident", failure("Red")), json!({"status": "open"}));
    says(&panel(&world, STOPPING, "teams"), "takes defects from two teams");
    (0..4).for_each(|_| drop(defect(&world, 1, json!({"teams": ["blue"]}))));
    says(&panel(&world, STOPPING, "teams"), "no overlap there is no estimate");
    world.post(&format!("/results/{}/incidents/{}", failure("Blue"), text(&raised["key"])), Value::Null);
    let red = [(); 3].map(|()| defect(&world, 1, json!({"teams": ["red"]})));
    defect(&world, 1, json!({"teams": ["Blue"], "duplicate_of": red[0]}));
    says(
        &panel(&world, STOPPING, "teams"),
        "Blue found 6, Red found 4, with 2 in common. That suggests about 12 in all, of which no team has found 4",
    );
}

#[test]
fn availability_comes_from_outages_and_reliability_from_random_runs_on_one_build() {
    let world = with_plan(json!({}));
    [120, 480, 240, 360]
        .into_iter()
        .for_each(|minutes| drop(defect(&world, 1, json!({"downtime": minutes}))));
    says(&panel(&world, STOPPING, "availability"), "no estimate");
    hours(&world, 1, 980.0, json!({"activity": "operation", "plan": "P"}));
    let estimates = panel(&world, STOPPING, "availability")["figures"]["estimates"].clone();
    [("mttf", 245.0), ("mttr", 5.0), ("mtbf", 250.0), ("availability", 0.98)]
        .iter()
        .for_each(|(name, value)| near(&estimates[name], *value));

    let random = |build: &str, tests: Vec<String>| {
        let run = text(&world.import(&format!("build={build}"), &tests)["run"]);
        world.edit(&format!("/runs/{run}"), json!({"random": true}));
    };
    random("1", vec![test("use", "passed", &[]); 299]);
    world.import("build=1", &[test("chosen", "failed", &[])]);
    says(
        &panel(&world, STOPPING, "random_tests"),
        "299 random tests on 1, with 0 failures, show with 95% confidence that at least 99% of uses",
    );
    random(
        "2",
        vec![
            test("use", "passed", &[]),
            test("use", "failed", &[]),
            test("use", "skipped", &[]),
            test_with("other", "<flakyFailure/>"),
        ],
    );
    says(&panel(&world, STOPPING, "random_tests"), "4 random tests on 2, with 2 failures");
}

#[test]
fn a_quiet_record_is_doubted_where_the_defects_may_be_elsewhere() {
    let world = World::new();
    type Spoil = fn(&Api);
    let spoilers: [(&str, Spoil); 5] = [
        ("must first be confirmed", |api| {
            drop(defect(api, 500, json!({"status": "new", "found_in": "operation"})))
        }),
        ("after the plan's day of release", |api| {
            api.edit("/plans/P", json!({"released_on": day(-100).0}));
            defect(api, 99, json!({"plan": "P"}));
        }),
        ("of other plans", |api| {
            api.add("plans", "OTHER", json!({}));
            defect(api, 100, json!({"plan": "OTHER"}));
        }),
        ("the last hours of testing are of", |api| {
            drop(api.call("PATCH", "/settings", json!({"silent_days_by_hand": 90})).ok())
        }),
        ("it takes two periods", |api| drop(defect(api, 1, json!({})))),
    ];
    for (number, (words, spoil)) in spoilers.into_iter().enumerate() {
        let project = world.admin.new_project(&format!("p{number}"));
        project.call("PATCH", "/settings", json!({"silent_days_by_hand": 200})).ok();
        project.add("plans", "P", json!({"starts_on": day(-101).0, "exit_criteria": [{"kind": "detection_rate", "limit": 0.1, "days": 1}]}));
        [100, 101].into_iter().for_each(|days_ago| drop(hours(&project, days_ago, 20.0, json!({}))));
        assert!(first_criterion(&project).starts_with("met"));
        spoil(&project);
        let found = first_criterion(&project);
        assert!(found.starts_with("lacking_data") && found.contains(words), "{words}: {found}");
    }
}

#[test]
fn a_late_burst_or_an_earlier_releases_planted_faults_open_no_gate() {
    let world = with_plan(json!({"exit_criteria": [{"kind": "failure_intensity", "limit": 0.05}]}));
    campaign(&world, &[4, 12, 14, 9, 5, 2, 1, 0, 0, 0, 0, 0, 0, 4]);
    assert!(
        first_criterion(&world).starts_with("lacking_data")
            && first_criterion(&world).contains("the latest third of the testing found 4")
    );
    (0..5).for_each(|_| {
        drop(world.post(
            "/planted-faults",
            json!({"description": "Old", "incident": defect(&world, 150, json!({}))}),
        ))
    });
    assert!(states(&world).ends_with("lacking_data"));
}

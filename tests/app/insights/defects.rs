//! What is learned from defects.

use super::*;

const DEFECTS: &str = "/insights/defects?plan=P";

#[test]
fn pareto_charts_and_phases_lead_to_their_rows_and_export_text_as_text() {
    let world = with_plan(json!({}));
    let odd = "=Pay \"now\", <b>";
    for (count, component, class) in [
        (5, odd, "code_data"),
        (3, "Cart", "design_data"),
        (1, "cart", "design_data"),
        (1, "Mail", "code_algorithm"),
    ] {
        let fields = json!({"component": component, "defect_class": class, "cause": "oversight", "introduced_in": "coding", "found_in": if count == 5 { "unit_testing" } else { "system_testing" }});
        (0..count).for_each(|_| drop(defect(&world, 1, fields.clone())));
    }
    defect(&world, 1, json!({}));
    let components = panel(&world, DEFECTS, "components");
    says(&components, "2 of 3 hold 90% of the 10 defects that have a component. 1 defect has no component.");
    let rows = |path: &Value| panel(&world, &text(path), "incidents")["figures"]["count"].as_i64().unwrap();
    assert_eq!(
        Vec::from_iter(
            components["blocks"][0]["chart"]["points"]
                .as_array()
                .unwrap()
                .iter()
                .map(|point| rows(&point["path"]))
        ),
        [5, 4, 1]
    );
    let file = world.call("GET", &format!("{DEFECTS}&panel=components&format=csv"), Value::Null).text();
    assert_eq!(
        Vec::from_iter(file.lines().skip(1)),
        [r#""'=Pay ""now"", <b>",5,,50"#, "Cart,4,,90", "Mail,,1,100"]
    );
    assert!(!world.pages().get(DEFECTS).contains("<b>"));
    says(&panel(&world, DEFECTS, "causes"), "1 of 1 hold 100%");
    let phases = panel(&world, DEFECTS, "phases");
    assert_eq!(
        (table(&phases, &[0, 1, 2]), rows(&phases["blocks"][0]["rows"][0][1]["path"])),
        (vec!["Coding | 5 | 5".into()], 5)
    );

    let prevention = |owner: Value| {
        world.call(
            "PUT",
            "/preventions",
            json!({"defect_class": "code_data", "cause": "Haste", "action": "Review", "owner": owner}),
        )
    };
    prevention(Value::Null).refused(422, "owner: Name the member");
    prevention(json!("admin@example.test")).ok();
    let learned = panel(&world, DEFECTS, "prevention");
    assert_eq!(
        (table(&learned, &[0, 1, 2, 3, 4]), &learned["figures"]["without_action"]),
        (vec!["Code data | 5 | Haste | Review | Tester".into()], &json!(["design_data"]))
    );
    world.call("PUT", "/preventions", json!({"defect_class": "code_data"})).ok();
    assert!(world.items("/preventions").is_empty());
}

#[test]
fn removal_efficiency_waits_for_the_field_and_counts_escapes_only_within_the_stated_days() {
    let world = with_plan(json!({"kloc": 3}));
    (0..9).for_each(|_| drop(defect(&world, 80, json!({}))));
    let removal = || panel(&world, DEFECTS, "removal");
    says(&removal(), "no estimate before a release");
    world.edit("/plans/P", json!({"released_on": day(-60).0}));
    assert_eq!(removal()["figures"]["efficiency"], Value::Null);
    defect(&world, 50, json!({"found_in": "operation"}));
    says(&removal(), "so far: it removed at most 90%");
    defect(&world, 5, json!({"plan": "P"}));
    assert_eq!(removal()["figures"]["escaped"], 2);
    world.edit("/plans/P", json!({"watch_days": 30}));
    says(&removal(), "Testing found 9, and 1 escaped: it removed 90%");
    near(&panel(&world, DEFECTS, "density")["figures"]["per_kloc"], 10.0 / 3.0);
}

#[test]
fn reopening_and_time_to_fix_follow_from_revisions() {
    let world = with_plan(json!({}));
    let paths = [8, 4, 2, 1]
        .map(|days_ago| format!("/incidents/{}", defect(&world, days_ago, json!({"severity": "major"}))));
    for path in &paths[..3] {
        world.edit(path, json!({"status": "fixed", "fixed_in": "2", "resolved_on": day(-1).0}));
    }
    assert_eq!(world.edit(&paths[0], json!({"status": "open"}))["resolved_on"], Value::Null);
    world.edit(&paths[0], json!({"status": "closed"}));
    defect(&world, 9, json!({"status": "closed", "severity": "major"}));
    says(&panel(&world, DEFECTS, "reopening"), "1 of the 4 defects that had been fixed came back: 25%");
    says(
        &panel(&world, DEFECTS, "time_to_fix"),
        "Of 3 fixed, half took at most 3 days and nine in ten at most 8 days. 1 still wait",
    );
}

//! Code coverage and mutation reports.

use crate::support::*;

pub const COBERTURA: &str = r#"<coverage><packages><package name="shop"><classes><class name="Cart" filename="cart.py" complexity="7">
    <methods><method name="total" signature="" complexity="5"><lines><line number="3" hits="0"/><line number="4" hits="0"/></lines></method></methods>
    <lines><line number="1" hits="1"/><line number="2" hits="1" branch="true" condition-coverage="50% (1/2)"/><line number="3" hits="0"/><line number="4" hits="0"/></lines>
    </class></classes></package></packages></coverage>"#;
const OTHER_SHARD: &str = "SF:cart.py\nDA:1,0\nDA:3,2\nend_of_record\nSF:pay.py\nDA:1,1\nend_of_record\n";

fn stryker(statuses: [&str; 3]) -> String {
    let mutants = statuses.iter().zip(1..).map(|(status, line)| {
        let place = json!({"line": line, "column": 1});
        json!({"id": line.to_string(), "mutatorName": "BooleanLiteral", "status": status, "location": {"start": place, "end": place}})
    });
    json!({"schemaVersion": "1", "files": {"cart.js": {"language": "javascript", "source": "", "mutants": mutants.collect::<Vec<_>>()}}}).to_string()
}

#[test]
fn shards_merge_a_repeat_changes_nothing_and_a_mistake_can_be_withdrawn() {
    let world = World::new();
    let lines = |reply: Value| (text(&reply["lines_covered"]), text(&reply["lines_total"]));
    assert_eq!(lines(world.upload("/builds/release%2F1/coverage", COBERTURA).ok()), ("2".into(), "4".into()));
    assert_eq!(
        lines(world.upload("/builds/RELEASE%2F1/coverage", gzip(OTHER_SHARD)).ok()),
        ("4".into(), "5".into())
    );
    assert_eq!(world.upload("/builds/release%2F1/coverage", COBERTURA).status, 200);
    let gap = &world.get("/builds/release%2F1/coverage")["gaps"][0];
    assert!(
        text(&gap["name"]).contains("total") && gap["lines_missed"] == 1 && gap["complexity"] == 5.0,
        "{gap}"
    );
    let pages = world.pages();
    assert!(pages.get("/code").contains("<strong>80%</strong>"));
    world.delete("/code-reports/2");
    assert_eq!(lines(world.get("/builds/release%2F1/coverage")), ("2".into(), "4".into()));
    pages.post("/code-reports/1/withdraw", &[("reason", "Wrong build")]);
    world.call("GET", "/builds/release%2F1/coverage", Value::Null).refused(404, "no coverage report");

    let shards =
        [stryker(["Killed", "Survived", "NoCoverage"]), stryker(["Survived", "Timeout", "NoCoverage"])];
    let reply = world
        .upload(
            "/builds/2/mutation",
            zip(&[("a.json", shards[0].as_bytes()), ("b.json", shards[1].as_bytes()), ("c.txt", b"Hi")]),
        )
        .ok();
    assert_eq!(
        (&reply["detected"], &reply["mutants"], &reply["warnings"]),
        (&json!(2), &json!(3), &json!(["Passed over, as no mutation report: “c.txt”."]))
    );
    world.upload("/builds/3/mutation", COBERTURA).refused(422, "no mutation report");
    world.upload("/builds/3/coverage?filename=c.xml", &COBERTURA[..200]).refused(422, "“c.xml”: Line 2");
    assert_eq!((world.items("/builds").len(), world.items("/refusals").len()), (2, 2));
}

#[test]
fn their_figures_can_be_exit_criteria_and_never_come_from_an_older_build() {
    let world = World::new();
    world.add("requirements", "R", json!({}));
    let criteria = json!([{"kind": "line_coverage", "limit": 80}, {"kind": "branch_coverage", "limit": 50}, {"kind": "mutation_score", "limit": 60}]);
    world.add("plans", "P", json!({"exit_criteria": criteria}));
    let states = |query: &str| {
        world.get(&format!("/plans/P/gate?{query}"))["criteria"]
            .as_array()
            .unwrap()
            .iter()
            .map(|one| text(&one["state"]))
            .collect::<Vec<_>>()
    };
    world.import("build=1", &[test_of("R", "a", "passed")]);
    world.upload("/builds/1/coverage", COBERTURA).ok();
    let then = world.instant();
    assert_eq!(states(""), ["unmet", "met", "lacking_data"]);
    world.upload("/builds/1/coverage", OTHER_SHARD).ok();
    world.upload("/builds/1/mutation", stryker(["Killed", "Killed", "Survived"])).ok();
    assert_eq!(world.get("/plans/P/gate?build=1")["criteria"][0]["actual"], "4 of 5 (80%), on build 1");
    assert_eq!((states(""), &states(&format!("at={then}"))[0]), (vec!["met".into(); 3], &"unmet".into()));
    world.import("build=2", &[test("a", "passed", &[])]);
    assert_eq!([states(""), states("build=1")], [["lacking_data"; 3], ["met"; 3]]);
}

#[test]
fn the_chart_follows_the_builds_of_main_branches() {
    let world = World::new();
    for (build, branch, report) in
        [("one", "main", COBERTURA), ("side", "fix", COBERTURA), ("two", "main", OTHER_SHARD)]
    {
        world.import(&format!("build={build}&branch={branch}"), &[test("a", "passed", &[])]);
        world.upload(&format!("/builds/{build}/coverage"), report).ok();
    }
    assert_eq!(world.column("/code?limit=2", "on_side_branch"), ["false", "true", "false"]);
    let page = world.pages().get("/code?build=side");
    assert!(
        page.contains("one: Lines covered 50")
            && page.contains("two: Lines covered 66.6")
            && !page.contains("side: Lines")
            && page.contains("most complex")
    );
}

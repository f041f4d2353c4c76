//! Results that were written down in a run's sheet.

use super::{edited, fetch};
use crate::support::*;

fn with_sheet() -> (World, Vec<u8>) {
    let world = World::new();
    for key in ["A", "B", "C", "M"] {
        world.add("requirements", &format!("R-{key}"), json!({}));
        let steps = if key == "M" {
            json!([{"action": "Wait"}, {"action": "Weigh", "unit": "g", "max": 5}])
        } else {
            json!([{"action": "Pay", "expected": "Paid"}])
        };
        world.add(
            "cases",
            key,
            json!({"steps": steps, "outputs": "A receipt", "verifies": [format!("R-{key}")]}),
        );
    }
    world.add("runs", "RUN", json!({"cases": ["A", "B", "C", "M"], "build": "1"}));
    let sheet = fetch(&world, "/runs/RUN/sheet?csv=true");
    (world, sheet)
}

fn outcomes(world: &World) -> Vec<String> {
    world.column("/runs/RUN/lines", "outcome")
}

#[test]
fn a_filled_sheet_is_recorded_once() {
    let (world, sheet) = with_sheet();
    for part in ["2. Weigh\n    Measure: At most 5 g", "Output specifications: A receipt"] {
        assert!(String::from_utf8_lossy(&sheet).contains(part), "{part}");
    }
    assert_eq!(world.upload("/runs/RUN/sheet", fetch(&world, "/runs/RUN/sheet")).ok()["recorded"], 0);
    let cells = [
        ("A", "Outcome", " PASS "),
        ("B", "Outcome", "Blocked"),
        ("B", "Comment", "No power"),
        ("M", "Outcome", "passed"),
        ("M", "Measured values", "5,5"),
    ];
    let filled = edited(&sheet, &cells);
    assert_eq!(
        world.upload("/runs/RUN/sheet", filled.clone()).ok(),
        json!({"recorded": 3, "left_alone": 0, "warnings": []})
    );
    assert_eq!(outcomes(&world), ["passed", "blocked", "null", "failed"]);
    let again = world.upload("/runs/RUN/sheet", filled).ok();
    assert_eq!(json!([again["recorded"], again["left_alone"]]), json!([0, 3]));
    let results = world.items("/runs/RUN/results");
    assert_eq!((results.len(), &results[1]["comment"]), (3, &json!("No power")));
    assert_eq!(world.column("/cases/M/measurements", "value"), ["5.5"]);
}

#[test]
fn a_sheet_hides_no_later_failure_and_passes_no_revision_that_it_did_not_show() {
    let (world, sheet) = with_sheet();
    world.record("RUN", "A", "failed");
    world.record("RUN", "B", "passed");
    world.edit("/cases/C", json!({"steps": [{"action": "Refund"}]}));
    world.put("/runs/RUN/cases/C");
    world.put("/cases/C/verifies/R-C");
    let done = world
        .upload(
            "/runs/RUN/sheet",
            edited(
                &sheet,
                &[("A", "Outcome", "passed"), ("B", "Outcome", "failed"), ("C", "Outcome", "passed")],
            ),
        )
        .ok();
    assert!(
        done["recorded"] == 2 && text(&done["warnings"]).contains("Line 2: A has been recorded as failed"),
        "{done}"
    );
    assert_eq!(
        Vec::from_iter(world.verdicts("build=1").into_values()),
        ["failed", "failed", "stale", "not_run"]
    );
}

#[test]
fn a_fault_names_its_line_and_nothing_is_recorded() {
    let (world, sheet) = with_sheet();
    for (cell, words) in [
        (("B", "Outcome", "fine"), "Line 3: “fine” is not passed"),
        (("A", "Run", "q/RUN"), "not of p/RUN"),
        (("M", "Outcome", "passed"), "Line 5: Step 2 is a measurement"),
        (("M", "Measured values", "1,250"), "decimals or thousands"),
        (("M", "Measured values", "1; 2"), "more values"),
    ] {
        world
            .upload("/runs/RUN/sheet", edited(&sheet, &[("A", "Outcome", "passed"), cell]))
            .refused(422, words);
    }
    world.upload("/runs/RUN/sheet", "Case,Outcome\nA,failed\nA,passed\n").refused(422, "An earlier row");
    world.upload("/runs/RUN/sheet", "Title\nPay\n").refused(422, "no run sheet");
    assert_eq!(outcomes(&world), ["null"; 4]);
}

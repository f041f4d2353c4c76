//! Cases with steps coming in from a spreadsheet, and leaving again.

use serde_json::Value;

use crate::api::Api;
use crate::process::{Instance, Serving};
use crate::{restart, show, show_peak_memory, timed};

/// Each case has four steps, one in each row. With `edits`, one in a hundred differs.
fn sheet(cases: usize, edits: bool) -> String {
    let rows = (0..cases).flat_map(|case| {
        (0..4).map(move |step| {
            let own = match step {
                0 => format!("C{case},Pay with saved card number {case},Shop > Area {} > Part {},High,\"smoke, team {}\",Phone", case % 20, case % 300, case % 7),
                _ => ",,,,,".into(),
            };
            let word = if edits && case % 100 == 0 { "shown" } else { "listed" };
            format!("{own},Open order {case} and choose entry {step} of the menu,The total of order {case} is {word} with its tax\n")
        })
    });
    std::iter::once("ID,Title,Section,Priority,Tags,Device,Steps,Expected Result\n".into())
        .chain(rows)
        .collect()
}

pub fn measure(instance: &Instance, server: &mut Serving, token: &str) {
    for cases in [5_000, 50_000] {
        let key = format!("moving{cases}");
        Api::new(&server.url, token.to_owned()).new_project(&key);
        let project = restart(instance, server, token, &key);
        let bring = |what: &str, query: &str, file: Vec<u8>, (count, expected): (&str, usize)| {
            let import =
                || assert_eq!(project.upload(&format!("/cases/import?{query}"), file).ok()[count], expected);
            show(&format!("{cases} cases with steps: {what}"), timed(import));
        };
        bring("preview", "dry_run=true", sheet(cases, false).into(), ("created", cases));
        bring("import", "", sheet(cases, false).into(), ("created", cases));
        show_peak_memory(server);
        bring("the same file again", "", sheet(cases, false).into(), ("unchanged", cases));
        bring("a version with 1% changed", "", sheet(cases, true).into(), ("updated", cases / 100));
        let mut export = vec![];
        show(
            &format!("{cases} cases with steps: export as XLSX"),
            timed(|| export = project.call("GET", "/cases?format=xlsx", Value::Null).body),
        );
        bring("that export back in", "", export, ("unchanged", cases));
        show_peak_memory(server);
    }
    let backup = instance.folder.path().join("all.backup");
    let time = timed(|| instance.run(&["backup", backup.to_str().unwrap()]));
    show(&format!("backup of the instance, {} MB", backup.metadata().unwrap().len() / 1_000_000), time);
    let empty = Instance::new(None);
    show("its restore, with a new database", timed(|| empty.run(&["restore", backup.to_str().unwrap()])));
}

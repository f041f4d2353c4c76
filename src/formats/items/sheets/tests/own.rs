use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{CASES, REQUIREMENTS, cases, doubts, steps, xlsx};
use crate::formats::items::Step;
use crate::formats::items::sheets::read;

fn csv(rows: &[Vec<String>]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(vec![]);
    for row in rows {
        let is_formula =
            |cell: &str| cell.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r']);
        writer
            .write_record(
                row.iter().map(|cell| if is_formula(cell) { format!("'{cell}") } else { cell.clone() }),
            )
            .unwrap();
    }
    writer.into_inner().unwrap()
}

fn export() -> impl Strategy<Value = Vec<Vec<String>>> {
    let cell = "([ \t\n'=@,;\"|-]|1\\. |<p>|</p>|Title){0,5}[a-zé高][ \n\"]{0,2}";
    prop::collection::vec(prop::collection::vec(cell, 6), 1..5).prop_map(|rows| {
        let header = ["Key", "Title", "Description", "Summary", "Step 1", "Step 1 expected"];
        [vec![header.map(String::from).into()], rows].concat()
    })
}

#[test]
fn an_export_is_taken_at_its_word() {
    let parsed = cases(
        "KEY,title,Revision,Priority,Requirement,Steps,Verdict,Step 1,Step 1 unit,Step 1 at least,Step 1 at most,\
         Step 2 calls\nTC-1,'=Pay,3,Major,\"REQ-1, REQ-2\",few,Passed,1. Measure,V,'-1,2,SS-1\nTC-2,,1,,,,,More\n,New",
    );
    let [pay, new] = &parsed.entries[..] else { panic!("{parsed:?}") };
    assert_eq!((&*pay.id, pay.is_key, pay.revision, new.is_key), ("TC-1", true, Some(3), false));
    assert_eq!((&*pay.fields["title"], &*pay.fields["priority"]), ("=Pay", "Major"));
    assert_eq!(pay.verifies, ["REQ-1", "REQ-2"]);
    assert_eq!(pay.others, [("Steps".into(), "few".into())]);
    let [action, unit, min, max, shared] = ["1. Measure", "V", "-1", "2", "SS-1"].map(String::from);
    let written = [Step { action, unit, min, max, ..Step::default() }, Step { shared, ..Step::default() }];
    assert_eq!(pay.steps, Some(written.into()));
    assert_eq!(doubts(&parsed), ["Line 3: This row has no title, and was left out: “TC-2 | 1 | More”."]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn what_was_exported_is_read(rows in export()) {
        for parsed in [cases(csv(&rows)), cases(xlsx(&[("Cases", rows.clone())]))] {
            prop_assert_eq!((parsed.entries.len(), parsed.doubts.len()), (rows.len() - 1, 0));
            for (entry, row) in parsed.entries.iter().zip(&rows[1..]) {
                let (action, expected) = steps(entry)[0];
                let read = [&entry.fields["title"], &entry.fields["text"], &entry.others[0].1, action, expected];
                prop_assert_eq!(&read[..], &row[1..]);
            }
        }
    }

    #[test]
    fn a_damaged_file_gives_no_entry_without_a_title(rows in export(), place: prop::sample::Index, byte: u8) {
        let foreign = csv(&rows)[b"Key".len()..].to_vec();
        for mut file in [foreign, xlsx(&[("Cases", rows)])] {
            *place.get_mut(&mut file) = byte;
            for (parsed, _) in [CASES, REQUIREMENTS].iter().flat_map(|options| read(&file, options)) {
                prop_assert!(parsed.entries.iter().all(|entry| !entry.fields["title"].is_empty()));
            }
        }
    }
}

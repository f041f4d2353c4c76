use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::write;
use crate::formats::items::Wanted::Cases;
use crate::formats::items::tests::{others, parse, refusal, steps, zipped};
use crate::formats::items::{Entry, Step, read_document};

const FEATURE: &str = r#"#language:de
@shop
Funktionalität: Kauf/Verkauf
  * für alle

  Grundlage: Laden
    Angenommen ein Korb
      | Ware | a\|b |
      | Tee  | 2    |

  @REQ-5
  Regel: Karten
    @C12 @TEST_SH-3 @REQ_SH-1
    Szenariogrundriss: Zahlen
      Wenn ich <Summe> in <b> zahle
        ```json
        """
          Szenario: keines
        ```
      Dann ist <Summe> bezahlt
      Und ich gehe

      @schnell
      Beispiele: Klein
        | Summe |
        | 1     |
      Beispiele:
        | Summe |
        | 1     |
"#;

fn placeless(file: impl AsRef<[u8]>) -> Vec<Entry> {
    parse(file, Cases).entries.into_iter().map(|entry| Entry { place: String::new(), ..entry }).collect()
}

fn read_back(entries: &[Entry]) -> Vec<Entry> {
    let files = write(entries);
    placeless(zipped(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>()))
}

#[test]
fn an_outline_is_one_case_with_a_data_set() {
    let case = &placeless(FEATURE)[0];
    assert_eq!((&*case.id, case.verifies.join(" ")), ("C12", "REQ-5 SH-1".into()));
    assert_eq!(
        ["folder", "tags", "aliases", "data"].map(|name| case.field(name)),
        ["Kauf∕Verkauf/Karten", "shop, REQ-5, REQ_SH-1", "SH-3", "Example,Summe\n1,1\n2,1"]
    );
    assert!(
        case.field("text").ends_with(
            "**Background**\n\nAngenommen ein Korb\n\n| Ware | a\\|b |\n| --- | --- |\n| Tee | 2 |"
        )
    );
    let action = "Wenn ich {Summe} in <b> zahle\n\n```json\n\"\"\"\n  Szenario: keines\n```";
    assert_eq!(steps(case), [[action, "Dann ist {Summe} bezahlt\n\nUnd ich gehe"]]);
    assert_eq!(others(case).last().unwrap(), "Example groups=Klein @schnell (1); (1)");
}

#[test]
fn a_zip_is_written_as_it_was_read() {
    let entries =
        placeless(zipped(&[("a/pay.feature", FEATURE), ("b.feature", "Feature: B\nScenario: One\n* go")]));
    assert_eq!(
        write(&entries).iter().map(|(path, _)| path).collect::<Vec<_>>(),
        ["a/pay.feature", "b.feature"]
    );
    assert_eq!(read_back(&entries), entries);
}

#[test]
fn an_edited_case_is_still_gherkin() {
    let step = Step { action: "Open\nPay".into(), expected: "Paid".into(), ..Step::default() };
    let mut case = Entry {
        id: "TC-1".into(),
        steps: Some(vec![step]),
        verifies: vec!["R-2".into()],
        ..Entry::default()
    };
    case.fields.extend([("title", "Pay".into()), ("text", "# Note".into()), ("folder", "../Shop".into())]);
    let text = "Feature: Shop\n\n  @TEST_TC-1 @REQ_R-2\n  Scenario: Pay\n    &#35; Note\n    When Open\n    And Pay\n    Then Paid\n";
    assert_eq!(write(&[case]), [("shop.feature".into(), text.into())]);
}

#[test]
fn a_no_break_space_may_follow_a_keyword() {
    assert_eq!(steps(&placeless("Feature: A\nScenario: B\nGiven\u{a0}c")[0]), [["Given\u{a0}c", ""]]);
}

#[test]
fn damage_is_refused_with_its_line() {
    for (rest, message) in [
        ("oops", "Line 4: Expected a step or the next scenario, but found “oops”."),
        ("```\ntext", "Line 4: This doc string is never closed."),
        ("|a|b|\n|c|", "Line 5: This row has 1 cell, but the table's first has 2."),
    ] {
        assert_eq!(refusal(format!("Feature: A\nScenario: B\nGiven c\n{rest}"), Cases), message);
    }
    assert_eq!(
        refusal(zipped(&[("a.feature", "# language: xx")]), Cases),
        "a.feature: Line 1: Gherkin has no language “xx”."
    );
}

fn scenario() -> impl Strategy<Value = String> {
    let argument = r#"(|"""\n([a`|#é ]{0,5}\n){0,3}"""\n|(\| [a<>,"-]{0,3} \| (<x>|\\n|\\\\) \|\n){1,3})"#;
    let step = format!("(Given|When|Then|And|\\*) (a|<x>|é <y>)\n{argument}");
    let examples = r#"(@e\n)?Examples:( A)?\n\| x \| y \|\n(\| [ab,"]{0,2} \| [12] \|\n){1,3}"#;
    let pattern = format!(
        "(Rule: [AB]\n)?(@(C1|t|REQ-1)\n)?Scenario: [a-c]\n(Text\n)?({step}){{0,4}}({examples}){{0,2}}"
    );
    prop::string::string_regex(&pattern).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_was_read_is_written(scenarios in prop::collection::vec(scenario(), 1..4)) {
        let entries = placeless(format!("Feature: F\n{}", scenarios.concat()));
        prop_assert_eq!(read_back(&entries), entries);
    }

    #[test]
    fn a_damaged_file_yields_no_more_cases_than_it_has_titles(place in 0..FEATURE.len(), byte: u8) {
        let mut file = Vec::from(FEATURE);
        file[place] = byte;
        prop_assert!(read_document(&file, Cases).ok().flatten().is_none_or(|read| read.entries.len() <= FEATURE.matches("Szenario").count()));
    }
}

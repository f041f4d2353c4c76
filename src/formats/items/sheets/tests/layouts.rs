use super::{cases, field, steps};
use crate::formats::items::sheets::values::prose;

#[test]
fn testrail_mixes_its_templates() {
    let parsed = cases(
        "ID,Title,Estimate,Expected Result,Preconditions,Priority,References,Section,Section Hierarchy,Steps,\
         Steps (Expected Result),Steps (Step)\n\
         C12,Pay,1m 30s,,Signed in,4,\"R-1, R-2\",Cards,Shop > Cards,1. Open Expected Result: Form,Form,Open\n\
         ,,,,,,,,,,Paid,Submit\n\
         C13,Browse,,A list,,2 - Low,,Shop,Shop,Look,,\n",
    );
    let [pay, browse] = &parsed.entries[..] else { panic!("{parsed:?}") };
    assert_eq!((&*pay.id, pay.is_key, &*pay.fields["estimate"]), ("C12", false, "1.5"));
    assert_eq!(pay.verifies, ["R-1", "R-2"]);
    assert_eq!(field(&parsed, "folder"), ["Shop/Cards", "Shop"]);
    assert_eq!(field(&parsed, "priority"), ["critical", "low"]);
    assert_eq!(field(&parsed, "text"), ["**Preconditions**\n\nSigned in", ""]);
    assert_eq!(steps(pay), [("Open", "Form"), ("Submit", "Paid")]);
    assert_eq!(steps(browse), [("Look", "A list")]);
    assert_eq!(parsed.doubts, []);
}

#[test]
fn xray_repeats_the_id_on_each_step() {
    let parsed = cases(
        "Issue ID;Test Summary;Test Priority;Action;Data;Result\n1;Pay;2;Type;4242;Shown\n1;;2;Send;;Paid",
    );
    assert_eq!(steps(&parsed.entries[0]), [("Type\n\nData: 4242", "Shown"), ("Send", "Paid")]);
    assert_eq!((field(&parsed, "priority"), parsed.doubts.len()), (vec!["high"], 0));
}

#[test]
fn zephyr_scale_starts_with_a_key_that_is_not_ours() {
    let parsed = cases(
        "Key,Name,Folder,Labels,Coverage (Issues),Test Script (Step-by-Step) - Step,\
         Test Script (Step-by-Step) - Expected Result\nS-T1,Pay,/Shop/Cards,a;b,S-4,Press <strong>Pay</strong>,Paid",
    );
    let entry = &parsed.entries[0];
    assert_eq!((&*entry.id, entry.is_key, &*entry.verifies[0]), ("S-T1", false, "S-4"));
    assert_eq!((&*entry.fields["folder"], &*entry.fields["tags"]), ("Shop/Cards", "a, b"));
    assert_eq!(steps(entry), [("Press **Pay**", "Paid")]);
}

#[test]
fn qase_declares_suites_and_quotes_steps() {
    let parsed = cases(
        r#"v2.id,title,priority,steps_actions,steps_result,suite_id,suite_parent_id,suite,suite_without_cases
,,,,,1,,Shop,1
,,,,,2,1,Cards,1
12,Pay,undefined,"1. ""Open\nthe form""
2. ""Send""","1. """"
2. ""Paid""",2,,Cards,"#,
    );
    let entry = &parsed.entries[0];
    assert_eq!(
        (&*entry.id, &*entry.fields["folder"], &*entry.fields["priority"]),
        ("Q-12", "Shop/Cards", "")
    );
    assert_eq!(steps(entry), [("Open\nthe form", ""), ("Send", "Paid")]);
    assert_eq!((parsed.entries.len(), parsed.doubts.len(), entry.others.len()), (1, 0, 0));
}

#[test]
fn azure_has_steps_in_rows_or_as_xml() {
    let rows = cases(
        "ID,Work Item Type,Title,Test Step,Step Action,Step Expected,Area Path,Priority\n\
         7,Test Case,Pay,,,,Shop\\Cards,1\n,,,1,Open,Form,,\n,,,2,Send,,,",
    );
    assert_eq!((field(&rows, "folder"), field(&rows, "priority")), (vec!["Shop/Cards"], vec!["critical"]));
    let xml = cases(
        "Title\tSteps\nPay\t<steps id=\"0\"><step id=\"2\"><parameterizedString>&lt;P&gt;Open&lt;/P&gt;\
         </parameterizedString><parameterizedString>Form</parameterizedString></step><step id=\"3\">\
         <parameterizedString>Send</parameterizedString><parameterizedString/></step></steps>",
    );
    for parsed in [rows, xml] {
        assert_eq!(steps(&parsed.entries[0]), [("Open", "Form"), ("Send", "")]);
    }
}

#[test]
fn lists_in_one_cell_are_paired_by_number() {
    for (actions, expected, pairs) in [
        ("1. A\n2) B\nStep 3: C", "1. x\n3. z", &[("A", "x"), ("B", ""), ("C", "z")][..]),
        ("1. A\n2. B", "Done", &[("A", ""), ("B", "Done")]),
        ("1. A\n  1. a\n  2. b\n2. B", "", &[("A\n  1. a\n  2. b", ""), ("B", "")]),
        ("1. A", "1. x\n2. y", &[("A", "1. x\n2. y")]),
        ("1.5 V in\n2.5 V out", "", &[("1.5 V in\n2.5 V out", "")]),
    ] {
        let parsed = cases(format!("Title,Steps,Expected\nT,\"{actions}\",\"{expected}\""));
        assert_eq!(steps(&parsed.entries[0]), pairs);
    }
}

#[test]
fn steps_may_have_columns_of_their_own() {
    let parsed = cases("Name,Step 1,Expected 1,Step 2,Expected 2\nPay,Open,Form,Send,\nLook");
    assert_eq!(steps(&parsed.entries[0]), [("Open", "Form"), ("Send", "")]);
    assert_eq!(parsed.entries[1].steps, Some(vec![]));
    assert_eq!(cases("Name\nPay").entries[0].steps, None);
}

#[test]
fn a_repeated_title_is_a_new_case_unless_its_step_number_goes_on() {
    let parsed = cases("Title,Step,Action,Result\nPay,1,Open,Pass\nPay,2,Send,Pass\nPay,1,Look,Fail");
    let all: Vec<_> = parsed.entries.iter().map(steps).collect();
    assert_eq!(all, [vec![("Open", ""), ("Send", "")], vec![("Look", "")]]);
}

#[test]
fn only_html_is_converted() {
    assert_eq!(prose("<p>Press <b>Pay</b></p>"), "Press **Pay**");
    for plain in ["a < b", "type <name>", "send <id>7</id>", "a <br> is escaped", "type `<b>x</b>`"] {
        assert_eq!(prose(plain), plain);
    }
}

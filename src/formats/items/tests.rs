use std::io::{Cursor, Write};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Wanted::{Cases, Requirements};
use super::{Entry, Parsed, Wanted, html, read_document};
use crate::error::Error;

const TESTRAIL: &str = "<suite><name>Shop</name><sections><section><name>Pay/Refund</name>
<description>Money</description><sections><section><name>Cards</name><cases><case><id>C12</id>
<title>Pay in café</title><type>Smoke</type><priority>4 - Must Test</priority><estimate>1h 30s</estimate>
<references>REQ-1, REQ-2</references><custom><preconds>A card:
      - valid</preconds><browsers><item><id>1</id><value>Edge</value></item><item><id>2</id><value>Safari</value></item></browsers>
<steps_separated><step><index>1</index><content>Pay</content><expected>&lt;p&gt;&lt;b&gt;Paid&lt;/b&gt;&lt;/p&gt;</expected></step>
</steps_separated></custom></case></cases></section></sections></section></sections></suite>";

pub fn parse(file: impl AsRef<[u8]>, wanted: Wanted) -> Parsed {
    read_document(file.as_ref(), wanted).unwrap().unwrap()
}

pub fn refusal(file: impl AsRef<[u8]>, wanted: Wanted) -> String {
    read_document(file.as_ref(), wanted).unwrap_err().to_string()
}

pub fn zipped(files: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(vec![]));
    for (path, content) in files {
        zip.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

pub fn others(entry: &Entry) -> Vec<String> {
    entry.others.iter().map(|(name, value)| format!("{name}={value}")).collect()
}

pub fn steps(entry: &Entry) -> Vec<[&str; 2]> {
    entry.steps.iter().flatten().map(|step| [&*step.action, &step.expected]).collect()
}

#[test]
fn testrail_brings_sections_steps_and_custom_fields() {
    let Parsed { format, entries, doubts } = parse(TESTRAIL, Cases);
    let case = &entries[0];
    assert_eq!((format, &*case.id, case.verifies.join(" ")), ("testrail-xml", "C12", "REQ-1 REQ-2".into()));
    assert_eq!(
        ["folder", "priority", "estimate", "test_type", "text"].map(|name| case.field(name)),
        ["Pay∕Refund/Cards", "high", "60.5", "Smoke", "**Preconditions**\n\nA card:\n- valid"]
    );
    assert_eq!(steps(case), [["Pay", "**Paid**"]]);
    assert_eq!(others(case), ["Browsers=Edge, Safari"]);
    assert_eq!(
        [&doubts[0].text, &doubts[1].text],
        ["The suite's name, “Shop”, is left out.", "The section's description is left out."]
    );
}

#[test]
fn encodings_and_line_ends_make_no_difference() {
    for (file, wanted) in [(TESTRAIL, Cases), ("# R-1 Déjà payé\n\nLe café\nest réglé.", Requirements)]
    {
        let windows = format!("\u{feff}{}", file.replace('\n', "\r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        assert_eq!(parse(wide, wanted), parse(file, wanted));
    }
    let latin = encoding_rs::WINDOWS_1252.encode("# R-1 Le café est déjà payé").0;
    assert_eq!(parse(latin, Requirements).entries[0].field("title"), "Le café est déjà payé");
}

#[test]
fn testlink_brings_cases_with_links_and_files() {
    let file = r#"<testsuite name=""><testsuite name="Pay"><testcase internalid="90" name="By card">
<externalid>4</externalid><fullexternalid>SH-4</fullexternalid><importance>3</importance><execution_type>2</execution_type>
<summary><![CDATA[<p>See <img src="data:image/png;base64,QUJD"></p>]]></summary><steps>Pay</steps><expectedresults>a &lt; b</expectedresults>
<keywords><keyword name="smoke"/></keywords><requirements><requirement><doc_id>R-1</doc_id></requirement></requirements>
<custom_fields><custom_field><name>Team</name><value>Till</value></custom_field></custom_fields>
<attachments><attachment><name>log.txt</name><content>aGk=</content></attachment></attachments></testcase></testsuite></testsuite>"#;
    let case = &parse(file, Cases).entries[0];
    assert_eq!([&case.id, &case.inner_id, &case.verifies[0]], ["SH-4", "90", "R-1"]);
    assert_eq!(
        ["folder", "priority", "tags", "text"].map(|name| case.field(name)),
        ["Pay", "high", "smoke", "See ![](file:0)\n\n[log.txt](file:1)"]
    );
    assert_eq!((&*case.files[0].name, &*case.files[0].content), ("file-1.png", &b"ABC"[..]));
    assert_eq!(steps(case), [["Pay", "a < b"]]);
    assert_eq!(others(case), ["Execution type=Automated", "Team=Till"]);
}

#[test]
fn testlink_brings_requirements_under_their_headings() {
    let file = "<requirement-specification><req_spec title='Pay' doc_id='S'>
<requirement><docid>R-1</docid><title>Cards</title><status>V</status></requirement>
<requirement><docid>R-2</docid><description>Cash is taken.</description></requirement>
<relation><source>R-1</source><destination>R-2</destination><type>2</type></relation></req_spec></requirement-specification>";
    let entries = parse(file, Requirements).entries;
    assert_eq!(outline(&entries), ["S|Pay|yes|None", "R-1|Cards||Some(0)", "R-2|Cash is taken.||Some(0)"]);
    assert_eq!(others(&entries[1]), ["Status=Valid", "Relations=Blocks: R-2"]);
    assert_eq!(entries[1].related, [2]);
}

pub fn outline(entries: &[Entry]) -> Vec<String> {
    let line = |entry: &Entry| {
        format!("{}|{}|{}|{:?}", entry.id, entry.field("title"), entry.field("heading"), entry.parent)
    };
    entries.iter().map(line).collect()
}

#[test]
fn markdown_headings_with_keys_are_requirements() {
    let file = "# Shop\n## SRS-4.2 Pay\nBy card.\n### Why\n```\n## REQ-9 Quoted\n```\n### [REQ-1] Refund\n## **REQ-2**: Ship\n## Q3 plans";
    let entries = parse(file, Requirements).entries;
    assert_eq!(
        outline(&entries),
        [
            "|Shop|yes|None",
            "SRS-4.2|Pay||Some(0)",
            "REQ-1|Refund||Some(1)",
            "REQ-2|Ship||Some(0)",
            "|Q3 plans|yes|Some(0)"
        ]
    );
    assert_eq!(entries[1].field("text"), "By card.\n### Why\n```\n## REQ-9 Quoted\n```");
    assert_eq!(entries[2].place, "Line 8");
}

#[test]
fn spreadsheets_are_left_to_their_reader() {
    let sheets = [
        "Title,Text\nPay,\"See\n\n## REQ-1 Pay\n\"",
        "Feature:,Checkout\nTitle,Steps\nPay,Press",
        "#,Title\n1,Pay",
        "",
    ];
    for file in sheets.map(Vec::from).into_iter().chain([zipped(&[("xl/workbook.xml", "<workbook/>")])]) {
        assert_eq!(read_document(&file, Cases).unwrap(), None);
    }
}

#[test]
fn a_refusal_names_its_cause() {
    assert_eq!(refusal("<REQ-IF/>", Cases), "This file holds requirements, not cases.");
    assert_eq!(refusal(TESTRAIL, Requirements), "This file holds cases, not requirements.");
    assert!(refusal("<project/>", Cases).starts_with("This XML starts with <project>"));
    assert!(refusal("<testsuite><testcase name='a' time='1'/></testsuite>", Cases).contains("test results"));
    assert!(
        refusal("<sections>\n<section></case>", Cases).starts_with("Line 2: The file is not well-formed")
    );
}

#[test]
fn limits_are_kept() {
    let mut zip = zipped(&[("a.feature", "Feature: A")]);
    let directory = zip.windows(4).position(|mark| mark == b"PK\x01\x02").unwrap();
    zip[directory + 27] = 0x7f;
    let many = format!("Feature: A\n{}", "Scenario:\n".repeat(200_001));
    for file in [zip, many.into()] {
        assert!(matches!(read_document(&file, Cases), Err(Error::TooLarge(_))));
    }
}

#[test]
fn html_keeps_tables_and_deeply_nested_text() {
    let table = "<table><tr><td colspan=2>A</td><td>B</td></tr><tr><th>1</th><td><del>2</del></td><td>3</td></tr></table>";
    assert_eq!(html::markdown(table), "| A |   | B |\n| - | - | - |\n| 1 | ~~2~~ | 3 |");
    for tags in ["<div>", "<span><p></span></p>", "<table><td>"] {
        assert!(html::markdown(&format!("{}deep", tags.repeat(5_000))).contains("deep"), "{tags}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn xml_that_is_cut_anywhere_yields_nothing(cut in 0..TESTRAIL.len()) {
        prop_assert!(!matches!(read_document(&TESTRAIL.as_bytes()[..cut], Cases), Ok(Some(_))));
    }

    #[test]
    fn damaged_xml_never_gains_cases(place in 0..TESTRAIL.len(), byte: u8) {
        let mut file = Vec::from(TESTRAIL);
        file[place] = byte;
        prop_assert!(read_document(&file, Cases).ok().flatten().is_none_or(|read| read.entries.len() <= 1));
    }
}

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::write;
use crate::formats::items::Entry;
use crate::formats::items::Wanted::Requirements;
use crate::formats::items::tests::{others, outline, parse, zipped};

const TIME: &str = "2026-03-01T10:00:00Z";
const MODULE: &str = r#"<REQ-IF><CORE-CONTENT><REQ-IF-CONTENT>
<DATATYPES><ENUM-VALUE IDENTIFIER="e" LONG-NAME="Agreed"/></DATATYPES>
<SPEC-TYPES><SPEC-RELATION-TYPE IDENTIFIER="r" LONG-NAME="Refines"/><SPEC-OBJECT-TYPE IDENTIFIER="t"><SPEC-ATTRIBUTES>
<ATTRIBUTE-DEFINITION-STRING IDENTIFIER="i" LONG-NAME="ReqIF.ForeignID"/><ATTRIBUTE-DEFINITION-XHTML IDENTIFIER="x" LONG-NAME="ReqIF.Text"/>
<ATTRIBUTE-DEFINITION-STRING IDENTIFIER="c" LONG-NAME="ReqIF.ChapterName"/>
<ATTRIBUTE-DEFINITION-ENUMERATION IDENTIFIER="s" LONG-NAME="State"><DEFAULT-VALUE><ATTRIBUTE-VALUE-ENUMERATION>
<VALUES><REF>e</REF></VALUES></ATTRIBUTE-VALUE-ENUMERATION></DEFAULT-VALUE></ATTRIBUTE-DEFINITION-ENUMERATION>
</SPEC-ATTRIBUTES></SPEC-OBJECT-TYPE></SPEC-TYPES><SPEC-OBJECTS>
<SPEC-OBJECT IDENTIFIER="a"><TYPE><REF>t</REF></TYPE><VALUES>
<ATTRIBUTE-VALUE-STRING THE-VALUE="1"><DEFINITION><REF>i</REF></DEFINITION></ATTRIBUTE-VALUE-STRING>
<ATTRIBUTE-VALUE-STRING THE-VALUE="Pay"><DEFINITION><REF>c</REF></DEFINITION></ATTRIBUTE-VALUE-STRING></VALUES></SPEC-OBJECT>
<SPEC-OBJECT IDENTIFIER="b"><TYPE><REF>t</REF></TYPE><VALUES>
<ATTRIBUTE-VALUE-STRING THE-VALUE="2"><DEFINITION><REF>i</REF></DEFINITION></ATTRIBUTE-VALUE-STRING>
<ATTRIBUTE-VALUE-XHTML><DEFINITION><REF>x</REF></DEFINITION><THE-VALUE><h:div><h:p>Take <h:b>cards</h:b>.</h:p>
<h:object data="f/a%20b.ole" type="text/rtf"><h:object data="f/a.png" type="image/png">OLE</h:object></h:object>
</h:div></THE-VALUE></ATTRIBUTE-VALUE-XHTML></VALUES></SPEC-OBJECT><SPEC-OBJECT IDENTIFIER="stray"/></SPEC-OBJECTS>
<SPEC-RELATIONS><SPEC-RELATION><TYPE><REF>r</REF></TYPE><SOURCE><REF>b</REF></SOURCE><TARGET><REF>a</REF></TARGET></SPEC-RELATION></SPEC-RELATIONS>
<SPECIFICATIONS><SPECIFICATION IDENTIFIER="d" LONG-NAME="Shop"><CHILDREN><SPEC-HIERARCHY><OBJECT><REF>a</REF></OBJECT>
<CHILDREN><SPEC-HIERARCHY><OBJECT><REF>b</REF></OBJECT></SPEC-HIERARCHY></CHILDREN></SPEC-HIERARCHY></CHILDREN></SPECIFICATION></SPECIFICATIONS>
</REQ-IF-CONTENT></CORE-CONTENT></REQ-IF>"#;

#[test]
fn an_archive_brings_hierarchy_attributes_files_and_relations() {
    let read =
        parse(zipped(&[("m/a.reqif", MODULE), ("m/f/a b.ole", "ole"), ("m/f/a.png", "png")]), Requirements);
    assert_eq!(outline(&read.entries), ["1|Pay|yes|None", "2|Take cards.||Some(0)"]);
    let entry = &read.entries[1];
    assert_eq!(entry.field("text"), "Take **cards**.\n\n[a%20b.ole](file:0) ![a.png](file:1)");
    assert_eq!((&*entry.files[0].name, &*entry.files[1].content), ("a b.ole", &b"png"[..]));
    assert_eq!((&*entry.inner_id, entry.is_key, &entry.related[..]), ("b", false, &[0][..]));
    assert_eq!(others(entry), ["State=Agreed", "Specification=Shop", "Relations=Refines: 1"]);
    assert_eq!(read.doubts.len(), 1);
    assert_eq!(read.doubts[0].text, "The object “stray” is in no specification, and is left out.");
}

#[test]
fn an_id_that_all_share_is_none() {
    let read = parse(MODULE.replace(r#"THE-VALUE="2""#, r#"THE-VALUE="1""#), Requirements);
    assert_eq!([&read.entries[0].id, &read.entries[1].id], ["", ""]);
    assert_eq!(read.doubts[0].text, "It refers to “f/a%20b.ole”, which the file does not hold.");
}

fn requirement(number: usize, text: &str, is_heading: bool) -> Entry {
    let mut entry = Entry {
        id: format!("REQ-{number}"),
        is_key: true,
        parent: number.checked_sub(1),
        ..Entry::default()
    };
    let heading = if is_heading { "yes" } else { "" };
    for (name, value) in [
        ("title", "A <b> & \"c\""),
        ("text", text),
        ("heading", heading),
        ("priority", "high"),
        ("tags", "a, b"),
    ] {
        entry.put(name, value);
    }
    entry.keep("Title", text);
    entry.keep("Priority", "a custom field");
    entry
}

#[test]
fn text_that_another_tool_changed_wins_over_the_markdown() {
    let file =
        String::from_utf8(write("Shop", TIME, &[requirement(0, "Take __cards__", false)]).unwrap()).unwrap();
    assert_eq!(
        parse(file.replace(">cards<", ">cash<"), Requirements).entries[0].field("text"),
        "Take **cash**"
    );
}

#[test]
fn the_deepest_hierarchy_that_is_written_can_be_read() {
    let entries: Vec<_> = (0..91).map(|number| requirement(number, "", false)).collect();
    assert_eq!(
        parse(write("Shop", TIME, &entries[..90]).unwrap(), Requirements).entries[89].parent,
        Some(88)
    );
    assert_eq!(
        write("Shop", TIME, &entries).unwrap_err().to_string(),
        "Requirements are nested over 90 deep."
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn what_was_written_is_read(given in prop::collection::vec((r"([aé*_`<>&#|\n\t -]|!?\[a\]\(b%\)|<b>|\n\|a\|\n\|-\|\n){0,20}", any::<bool>()), 0..4)) {
        let entries: Vec<_> = given.iter().enumerate().map(|(number, (text, is_heading))| requirement(number, text, *is_heading)).collect();
        let mut judged = entries.clone();
        judged.iter_mut().for_each(|entry| entry.keep("Verdict", "Passed"));
        let file = String::from_utf8(write("Shop", TIME, &judged).unwrap()).unwrap();
        prop_assert_eq!(file.matches(r#"THE-VALUE="Passed""#).count(), entries.len());
        let read = parse(file, Requirements);
        prop_assert_eq!(read.doubts, []);
        let bare = read.entries.into_iter().map(|entry| Entry { place: String::new(), inner_id: String::new(), ..entry });
        prop_assert_eq!(bare.collect::<Vec<_>>(), entries);
    }
}

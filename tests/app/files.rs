//! Documents and the matrix as PDF, DOCX and XLSX, read back with other programs.

use std::io::{Cursor, Write};
use std::process::Command;

use calamine::{Reader, Xlsx};

use crate::support::*;

const HOSTILE: &str = r#"#include "x" <script>alert(1)</script> =SUM(A1) $a_b$ @ref"#;

fn fetch(api: &Api, path: &str, content_type: &str) -> Vec<u8> {
    let reply = api.call("GET", path, Value::Null);
    assert!(
        reply.status == 200 && reply.header("content-type").contains(content_type),
        "{path}: {}",
        reply.text()
    );
    reply.body
}

/// The words on each page.
fn pdf_pages(api: &Api, path: &str) -> Vec<String> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&fetch(api, path, "application/pdf")).unwrap();
    let output = Command::new("pdftotext")
        .arg("-layout")
        .arg(file.path())
        .arg("-")
        .output()
        .expect("pdftotext is installed");
    let pages = String::from_utf8(output.stdout).unwrap();
    pages.split_terminator('\x0c').map(|page| page.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

/// A DOCX's XML, and its text.
fn docx(api: &Api, path: &str) -> (String, String) {
    let mut archive = zip::ZipArchive::new(Cursor::new(fetch(api, path, "wordprocessingml"))).unwrap();
    let xml = std::io::read_to_string(archive.by_name("word/document.xml").unwrap()).unwrap();
    let text: String = xml.split('<').filter_map(|part| Some(part.split_once('>')?.1)).collect();
    (xml, quick_xml::escape::unescape(&text).unwrap().into_owned())
}

#[test]
fn a_summary_has_its_verdict_first_and_a_header_on_every_other_page() {
    let world = World::new();
    world.admin.post("/demo", Value::Null);
    let pages = pdf_pages(&world.admin, "/projects/demo/summaries/SUM-1/document?format=pdf");
    assert!(
        ["Release 2.4, candidate 3", "Not ready to release: 2 of 4", "Passed 13", "No suite error stands"]
            .iter()
            .all(|words| pages[0].contains(words)),
        "{}",
        pages[0]
    );
    assert!(pages[1].contains("Contents") && pages[1].contains("Comprehensiveness assessment"));
    assert!(pages[1..].iter().all(|page| page.starts_with("SUM-1, revision 1 · Draft")
        && page.ends_with(&format!("of {}", pages.len()))));

    let (xml, text) = docx(&world.admin, "/projects/demo/summaries/SUM-1/document?format=docx");
    assert_eq!(xml.matches(r#"w:val="Heading1""#).count(), 8);
    assert!(
        xml.contains("<w:tblHeader")
            && ["Not ready to release", "Concurrent refunds overdraw a payment"]
                .iter()
                .all(|words| text.contains(words))
    );
}

#[test]
fn a_whole_plan_is_one_file() {
    let world = World::new();
    world.admin.post("/demo", Value::Null);
    let path = "/projects/demo/plans/TP-1/document?whole=true&format=";
    let titles = [
        "TP-1 Release 2.4",
        "TD-1 Refund limits",
        "TC-4 Refund one day too late",
        "PROC-1 Test refunds",
        "TR-1 Release candidate 3",
        "SUM-1 Release 2.4",
    ];
    for text in [
        pdf_pages(&world.admin, &format!("{path}pdf")).concat(),
        docx(&world.admin, &format!("{path}docx")).1,
    ] {
        assert!(titles.map(|title| text.find(title).unwrap_or_else(|| panic!("no {title}"))).is_sorted());
    }
    world.admin.call("GET", &format!("{path}html"), Value::Null).refused(422, "whole");
}

#[test]
fn users_text_stays_text_in_every_format() {
    let world = World::new();
    let written = format!(
        "{HOSTILE}\n\n1. First\n   - Nested \u{1b} entry\n\n| A | B |\n|-|-|\n| In a cell |\n\n    #panic(\"code\")\n\nשלום 测试"
    );
    world.add("cases", "C", json!({"title": HOSTILE, "text": written, "steps": [{"action": "**Bold** step", "expected": "#panic()"}]}));
    let (xml, in_docx) = docx(&world, "/cases/C/document?format=docx");
    assert!(!xml.contains('\u{1b}') && xml.contains("<w:bidi") && in_docx.contains("שלום 测试"));
    for text in [pdf_pages(&world, "/cases/C/document?format=pdf").concat(), in_docx] {
        for words in [HOSTILE, "First", "Nested", "In a cell", "#panic(\"code\")", "Bold step", "#panic()"] {
            assert!(text.contains(words), "no {words} in {text}");
        }
    }
    world.add("requirements", "R", json!({"title": "=SUM(A1)"}));
    world.put("/cases/C/verifies/R");
    let mut workbook = Xlsx::new(Cursor::new(fetch(&world, "/matrix?format=xlsx", "spreadsheetml"))).unwrap();
    let sheet = workbook.worksheet_range("Matrix").unwrap();
    assert_eq!([1, 5, 7].map(|column| sheet[(1, column)].to_string()), ["=SUM(A1)", "not_run", HOSTILE]);
    assert!(workbook.worksheet_formula("Matrix").unwrap().is_empty());
}

#[test]
fn a_long_matrix_repeats_its_header_on_each_page() {
    let world = World::new();
    (1..=70).for_each(|number| world.add("requirements", &format!("R-{number}"), json!({})));
    let pages = pdf_pages(&world, "/matrix?format=pdf");
    assert!(
        pages.len() > 2 && pages[1..].iter().all(|page| page.contains("Requirement Title Verdict Cases Why"))
    );
    assert!(pages[0].contains("No case 70") && pages[pages.len() - 1].contains("R-70 About R-70 No case"));
}

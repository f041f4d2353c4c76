//! Documents and the matrix as PDF, DOCX and XLSX, read back with other programs.

use std::io::{Cursor, Write};
use std::process::Command;

use calamine::{Reader, Xlsx};

use crate::approvals::{ADMIN, sign, submit};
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
pub fn pdf_pages(api: &Api, path: &str) -> Vec<String> {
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
    let pages = pdf_pages(&world.admin, "/projects/demo/summaries/SUM-2/document?format=pdf");
    assert!(
        ["Release 2.4, candidate 3", "Not ready to release: 3 of 7", "Passed 13", "No suite error stands"]
            .iter()
            .all(|words| pages[0].contains(words)),
        "{}",
        pages[0]
    );
    assert!(pages[1].contains("Contents") && pages[1].contains("Comprehensiveness assessment"));
    assert!(pages[1..].iter().all(|page| page.starts_with("SUM-2, revision 1 · Draft")
        && page.ends_with(&format!("of {}", pages.len()))));

    let (xml, text) = docx(&world.admin, "/projects/demo/summaries/SUM-2/document?format=docx");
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
        "SUM-2 Release 2.4, candidate 3",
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

#[test]
fn each_document_in_a_whole_plan_has_its_own_header_and_state() {
    let world = World::new();
    world.add("plans", "P", json!({}));
    world.add("designs", "D", json!({"plan": "P"}));
    sign(&world.pages(), &submit(&world, "P", &[ADMIN]));
    let pages = pdf_pages(&world, "/plans/P/document?format=pdf&whole=true");
    assert!(pages[0].contains("Approved · with 1 more document, of which 1 in draft"));
    assert!(
        pages[2].starts_with("P, revision 1 · Approved")
            && pages[pages.len() - 1].starts_with("D, revision 1 · Draft")
    );
    for text in [pages.concat(), docx(&world, "/plans/P/document?format=docx").1] {
        assert!(
            text.contains("Signed") && text.contains(&world.column("/plans/P/reviews", "hash")[0]),
            "{text}"
        );
    }
}

#[test]
fn nothing_runs_off_the_page_and_odd_text_does_not_stop_a_pdf() {
    let world = World::new();
    let text = format!(
        "{} `{}`\n\n1.\n2. ```\n   {}\n   ```\n\ne{} [link](https://example.test/{})",
        "q".repeat(300),
        "z".repeat(300),
        "j".repeat(300),
        "\u{301}".repeat(20_000),
        "a".repeat(100_000)
    );
    world.add("cases", "C", json!({"title": "W".repeat(80), "text": text}));
    let pages = pdf_pages(&world, "/cases/C/document?format=pdf");
    let text = pages.concat();
    assert_eq!(pages[0].matches('W').count(), 80);
    assert!(['q', 'z', 'j'].iter().all(|letter| text.matches(*letter).count() >= 300), "{text}");
    assert!(text.contains("1. 2. jjj") && text.contains("link") && !text.contains('\u{200b}'), "{text}");
}

#[test]
fn attached_pictures_are_drawn_in_every_format_and_others_are_described() {
    let world = World::new();
    let mut jpeg = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(1_800, 90, [200, 0, 0].into())
        .write_to(&mut jpeg, image::ImageFormat::Jpeg)
        .unwrap();
    let text =
        "![Red](/p/p/attachments/1) ![Damaged](/p/p/attachments/2) ![Outside](https://example.test/a.png)";
    world.add("cases", "C", json!({"text": text, "steps": [{"action": "![](/p/p/attachments/1)"}]}));
    world.upload("/cases/C/attachments?filename=red.jpg", jpeg.into_inner()).ok();
    world.upload("/cases/C/attachments?filename=cut.png", "no picture").ok();

    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(&fetch(&world, "/cases/C/document?format=pdf", "application/pdf")).unwrap();
    let listed = Command::new("pdfimages").arg("-list").arg(file.path()).output().unwrap().stdout;
    assert_eq!(
        String::from_utf8(listed).unwrap().split_whitespace().filter(|word| *word == "1600").count(),
        2
    );
    let (xml, in_docx) = docx(&world, "/cases/C/document?format=docx");
    assert_eq!(xml.matches("<pic:pic").count(), 2);
    for text in [pdf_pages(&world, "/cases/C/document?format=pdf").concat(), in_docx] {
        assert!(text.contains("[picture: Damaged] [picture: Outside]") && !text.contains("Red]"), "{text}");
    }
    let html = String::from_utf8(fetch(&world, "/cases/C/document?format=html", "html")).unwrap();
    assert_eq!((html.matches("<img src=\"data:image/png").count(), html.matches("a.png").count()), (2, 0));
}

#[test]
fn a_summary_lists_exceptions_and_its_workbook_has_every_row_as_it_was_frozen() {
    let world = World::new();
    world.add("plans", "P", json!({}));
    let tests =
        |outcome| (0..130).map(|number| test(&format!("t{number}"), outcome, &[])).collect::<Vec<_>>();
    world.import("build=1", &tests("failed"));
    world.edit("/cases/TC-1", json!({"title": "=SUM(A1)"}));
    world.post("/plans/P/summaries", json!({}));
    submit(&world, "SUM-1", &[ADMIN]);
    world.import("build=1", &tests("passed"));
    assert_eq!(column(&sections(&world, "/summaries/SUM-1"), "Cases that failed", 0).len(), 100);
    assert!(docx(&world, "/summaries/SUM-1/document?format=docx").1.contains("and 30 more"));
    let mut workbook =
        Xlsx::new(Cursor::new(fetch(&world, "/summaries/SUM-1/document?format=xlsx", "spreadsheetml")))
            .unwrap();
    for name in ["Cases failed", "All cases"] {
        let sheet = workbook.worksheet_range(name).unwrap();
        assert_eq!((sheet.height(), sheet[(1, 1)].to_string().as_str()), (131, "=SUM(A1)"));
        assert!(workbook.worksheet_formula(name).unwrap().is_empty());
    }
    assert_eq!(workbook.worksheet_range("About").unwrap()[(1, 1)], "SUM-1, revision 1 · Draft, in review");
}

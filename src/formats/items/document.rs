//! Tells which format a document is in, and hands it to that reader.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::archive::Archive;
use super::collect::{self, Collector};
use super::files::Files;
use super::tree::Node;
use super::{Parsed, Wanted, gherkin, markdown, reqif, testlink, testrail};
use crate::error::{Error, Result};
use crate::formats::head::{self, Shape};
use crate::formats::input::Input;
use crate::text;

/// None if the file is in none of these formats, and so may be a spreadsheet.
pub fn read_document(bytes: &[u8], wanted: Wanted) -> Result<Option<Parsed>> {
    let mut found = Collector::default();
    let format = if bytes.starts_with(b"PK\x03\x04") {
        read_zip(bytes, wanted, &mut found)?
    } else {
        let start = head::recognise(&mut Input::new(bytes), |head| match &head.shape {
            Shape::Xml { root, .. } => Some(Start::Xml(root.clone())),
            Shape::XmlStart(_) if head.text.starts_with("<?xml") => Some(Start::Xml(String::new())),
            Shape::Binary => Some(Start::Binary),
            _ => None,
        });
        match start? {
            // Markdown may open with HTML, such as a logo.
            Ok(Start::Xml(root)) if !["div", "p", "img", "a", "h1"].contains(&&*root) => {
                Some(read_xml(bytes, &root, wanted, &mut found)?)
            }
            Ok(Start::Binary) => None,
            _ => read_text(&decoded(bytes), wanted, &mut found)?,
        }
    };
    Ok(format.map(|format| found.finish(format)))
}

enum Start {
    Xml(String),
    Binary,
}

fn expect(held: Wanted, wanted: Wanted) -> Result<()> {
    match held {
        _ if held == wanted => Ok(()),
        Wanted::Cases => Err(Error::Invalid("This file holds cases, not requirements.".into())),
        Wanted::Requirements => Err(Error::Invalid("This file holds requirements, not cases.".into())),
    }
}

fn read_xml(bytes: &[u8], root: &str, wanted: Wanted, found: &mut Collector) -> Result<&'static str> {
    type Read = fn(&Node, &mut Collector) -> Result<()>;
    let (format, held, read): (_, _, Read) = match root {
        "REQ-IF" => ("reqif", Wanted::Requirements, |root, found| reqif::read(root, Files::default(), found)),
        "suite" | "sections" => ("testrail-xml", Wanted::Cases, testrail::read),
        "testsuite" | "testcases" => ("testlink-xml", Wanted::Cases, testlink::read_cases),
        "requirement-specification" | "requirements" => {
            ("testlink-xml", Wanted::Requirements, testlink::read_requirements)
        }
        "" => return Err(Node::parse(bytes).err().unwrap_or_else(|| other_xml(root))),
        _ => return Err(other_xml(root)),
    };
    expect(held, wanted)?;
    let tree = Node::parse(bytes)?;
    read(&tree, found)?;
    if found.entries.is_empty() && held == Wanted::Requirements && format != "reqif" && !tree.is_empty() {
        return Err(other_xml(root));
    }
    Ok(format)
}

pub fn other_xml(root: &str) -> Error {
    let root = text::cut_middle(root, 60, "…");
    Error::Invalid(format!(
        "This XML starts with <{root}>, and is neither ReqIF nor an export from TestRail or TestLink."
    ))
}

fn read_text(text: &str, wanted: Wanted, found: &mut Collector) -> Result<Option<&'static str>> {
    if gherkin::is_gherkin(text) {
        expect(Wanted::Cases, wanted)?;
        gherkin::read(text, "", found).map(|()| Some("gherkin"))
    } else if let Some(headings) = markdown::headings(text) {
        expect(Wanted::Requirements, wanted)?;
        markdown::read(text, &headings, found).map(|()| Some("markdown"))
    } else {
        Ok(None)
    }
}

fn read_zip(bytes: &[u8], wanted: Wanted, found: &mut Collector) -> Result<Option<&'static str>> {
    let mut archive = Archive::open(bytes)?;
    let (features, specifications) = (archive.paths(".feature"), archive.paths(".reqif"));
    let (format, held, paths) = match (features.is_empty(), specifications.is_empty(), wanted) {
        (true, true, _) => return Ok(None),
        (false, true, _) | (false, false, Wanted::Cases) => ("gherkin", Wanted::Cases, features),
        _ => ("reqif", Wanted::Requirements, specifications),
    };
    expect(held, wanted)?;
    archive.check_size()?;
    for path in &paths {
        let content = archive.file(path)?.unwrap_or_default();
        let read = match held {
            Wanted::Cases => gherkin::read(&decoded(&content), path, found),
            Wanted::Requirements => Node::parse(&*content).and_then(|root| {
                reqif::read(&root, Files { archive: Some(&mut archive), document: path }, found)
            }),
        };
        read.map_err(|error| match error {
            Error::Invalid(cause) => Error::Invalid(format!("{path}: {cause}")),
            other => other,
        })?;
    }
    for path in archive.unread() {
        found.doubt("", format!("{} in the zip is left out.", text::quoted(&path)));
    }
    Ok(Some(format))
}

fn decoded(bytes: &[u8]) -> String {
    let encoding = if str::from_utf8(bytes).is_ok() {
        encoding_rs::UTF_8
    } else {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        detector.guess(None, Utf8Detection::Allow)
    };
    collect::plain(&encoding.decode(bytes).0).into_owned()
}

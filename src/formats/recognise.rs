//! Which format of test report a file is in.

use super::head::{Head, Shape};
use super::{Format, allure, ctrf, cucumber, go, tap};

pub enum Kind {
    Report(Format),
    Companion,
    /// Allure's set-up and teardown steps.
    Container,
    /// It ends within what would be a report's first tag or first value.
    CutOff,
}

/// Each root, with the elements that can come first in it if other kinds of file have that root too.
const ROOTS: [(&str, &[&str], Format); 11] = [
    ("testsuites", &[], Format::Junit),
    ("testsuite", &[], Format::Junit),
    ("test-run", &[], Format::Nunit),
    ("test-results", &[], Format::Nunit),
    ("assemblies", &["", "assembly"], Format::Xunit),
    ("assembly", &["collection", "class", "errors"], Format::Xunit),
    ("TestRun", &[], Format::Trx),
    ("testng-results", &[], Format::Testng),
    ("robot", &["", "suite"], Format::Robot),
    ("events", &["", "infrastructure", "started"], Format::OpenTestReporting),
    ("execution", &["", "infrastructure", "root"], Format::OpenTestReporting),
];

pub fn kind(head: &Head, wanted: Option<Format>) -> Option<Kind> {
    match &head.shape {
        Shape::Json(outline) if allure::is_container(outline) => return Some(Kind::Container),
        Shape::Json(outline) if allure::is_companion(outline) => return Some(Kind::Companion),
        Shape::XmlStart(name) if head.is_whole && is_cut_root(name, head.text) => return Some(Kind::CutOff),
        _ => {}
    }
    let format = match (format(head), wanted) {
        (Some(found), _) => Some(found).filter(|found| wanted.is_none_or(|wanted| wanted == *found)),
        (None, wanted) => wanted.filter(|wanted| could_be(head, *wanted)),
    };
    let is_cut_json = || {
        head.is_whole
            && matches!(head.shape, Shape::Json(_))
            && serde_json::from_str::<serde::de::IgnoredAny>(head.text).is_err_and(|cause| cause.is_eof())
    };
    format.map(Kind::Report).or_else(|| is_cut_json().then_some(Kind::CutOff))
}

fn format(head: &Head) -> Option<Format> {
    match &head.shape {
        Shape::Xml { root, .. } if is_test_link(root, head.text) => None,
        Shape::Xml { root, child } => ROOTS
            .iter()
            .find(|(name, first, _)| name == root && (first.is_empty() || first.contains(&child.as_str())))
            .map(|(.., format)| *format),
        Shape::Json(outline) if ctrf::recognises(outline) => Some(Format::Ctrf),
        Shape::Json(outline) if cucumber::features::recognises(outline) => Some(Format::CucumberJson),
        Shape::Json(outline) if cucumber::messages::recognises(outline) => Some(Format::CucumberMessages),
        Shape::Json(outline) if allure::recognises(outline) => Some(Format::Allure),
        // The first event may be cut off.
        Shape::Json(outline) if outline["Action"] == "start" && outline["Time"].is_string() => {
            Some(Format::GoTestJson)
        }
        Shape::Json(_) | Shape::Text if go::recognises(head.text) => Some(Format::GoTestJson),
        Shape::Json(_) | Shape::Text if tap::recognises(head.text) => Some(Format::Tap),
        _ => None,
    }
}

fn is_cut_root(name: &str, text: &str) -> bool {
    let is_declared = text.starts_with("<?xml") || "<?xml".starts_with(text);
    (is_declared || !name.is_empty()) && ROOTS.iter().any(|(root, ..)| root.starts_with(name))
}

/// TestLink exports test cases under JUnit's element names, and every one would read as a pass.
fn is_test_link(root: &str, text: &str) -> bool {
    root == "testsuite"
        && ["<node_order>", "<details>", "<testcase internalid=", "<preconditions>"].iter().any(|mark| {
            text.find(mark)
                .is_some_and(|at| !text[..at].contains("classname=") && !text[..at].contains(" tests="))
        })
}

/// Less is asked of a file whose format was given.
fn could_be(head: &Head, format: Format) -> bool {
    match (&head.shape, format) {
        (Shape::Xml { root, .. }, _) => ROOTS.iter().any(|known| (known.0, known.2) == (root, format)),
        (Shape::Json(outline), Format::CucumberJson) => outline.is_array(),
        (Shape::Json(outline), Format::Ctrf) => outline.get("results").is_some(),
        (Shape::Json(outline), Format::Allure) => outline.get("uuid").is_some(),
        (Shape::Json(_) | Shape::Text, Format::CucumberMessages) => head.text.contains("{\"testRunStarted\""),
        (Shape::Json(_) | Shape::Text, Format::Tap) => tap::occurs_in(head.text),
        _ => false,
    }
}

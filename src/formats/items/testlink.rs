//! TestLink's XML exports of cases and of requirements. Their texts are HTML.

use super::collect::{self, Collector};
use super::files::{self, Files};
use super::tree::Node;
use super::{Entry, File, Step};
use crate::error::{Error, Result};
use crate::text;

// TestLink writes these as numbers, from 1.
const IMPORTANCES: &[&str] = &["low", "medium", "high"];
const EXECUTION_TYPES: &[&str] = &["Manual", "Automated"];
const CASE_STATES: &[&str] =
    &["Draft", "Ready for review", "Review in progress", "Rework", "Obsolete", "Future", "Final"];
const SPECIFICATION_TYPES: &[&str] =
    &["Section", "User requirement specification", "System requirement specification"];
const REQUIREMENT_TYPES: &[&str] = &[
    "Informational",
    "Feature",
    "Use case",
    "User interface",
    "Non-functional",
    "Constraint",
    "System function",
];
// These it writes as their first letters.
const REQUIREMENT_STATES: &[&str] =
    &["Draft", "Review", "Finish", "Implemented", "Valid", "Not testable", "Obsolete"];

pub fn read_cases(root: &Node, found: &mut Collector) -> Result<()> {
    read_suite(root, "", found)
}

fn read_suite(suite: &Node, outer: &str, found: &mut Collector) -> Result<()> {
    let folder = collect::subfolder(outer, suite.attribute("name"));
    found.spend(folder.len())?;
    let mut number = 0;
    for node in &suite.children {
        match &*node.name {
            "testsuite" => read_suite(node, &folder, found)?,
            // A JUnit report has the same root, but its cases have none of TestLink's parts.
            "testcase" if is_result(node) => {
                return Err(Error::Invalid(
                    "This file holds test results, not cases. Upload it to a run.".into(),
                ));
            }
            "testcase" => {
                number += 1;
                let place = format!("{folder}, case {number}").trim_start_matches(", ").to_owned();
                let mut entry =
                    Entry { place, inner_id: node.attribute("internalid").into(), ..Entry::default() };
                entry.put("folder", &folder);
                read_case(node, &mut entry, found)?;
                found.add(entry)?;
            }
            name if name == "node_order" || node.is_empty() => {}
            name => found.doubt(&folder, format!("The suite's {} is left out.", text::quoted(name))),
        }
    }
    Ok(())
}

fn is_result(case: &Node) -> bool {
    ["classname", "time"].iter().any(|name| !case.attribute(name).is_empty())
}

fn read_case(case: &Node, entry: &mut Entry, found: &mut Collector) -> Result<()> {
    let (mut steps, mut whole) = (vec![], Step::default());
    entry.put("title", case.attribute("name"));
    entry.put("tags", "");
    for (name, label) in [("summary", ""), ("preconditions", "Preconditions")] {
        let text = prose(case.text_of(name), entry, found)?;
        entry.describe(label, &text);
    }
    entry.id = case.child("fullexternalid").or(case.child("externalid")).map_or("", |id| &id.text).into();
    for field in &case.children {
        let value = &*field.text;
        match &*field.name {
            "summary" | "preconditions" | "externalid" | "fullexternalid" => {}
            "importance" => entry.put("priority", collect::priority(numbered(IMPORTANCES, value))),
            "estimated_exec_duration" => entry.put("estimate", value),
            "execution_type" | "executiontype" => {
                entry.keep("Execution type", numbered(EXECUTION_TYPES, value))
            }
            "status" => entry.keep("Status", numbered(CASE_STATES, value)),
            "keywords" => entry.put("tags", names(field, found)),
            "platforms" => entry.keep("Platforms", &names(field, found)),
            "requirements" => {
                let ids = field.children.iter().map(|link| link.text_of("doc_id"));
                entry.verifies.extend(ids.filter(|id| !id.is_empty()).map(String::from));
            }
            "steps" if field.children.is_empty() => whole.action = prose(value, entry, found)?,
            "expectedresults" => whole.expected = prose(value, entry, found)?,
            "steps" => {
                for step in &field.children {
                    let action = prose(step.text_of("actions"), entry, found)?;
                    let expected = prose(step.text_of("expectedresults"), entry, found)?;
                    steps.push(Step { action, expected, ..Step::default() });
                    if step.text_of("execution_type") == "2" {
                        found.doubt("", "Which single steps are automated is left out.");
                    }
                }
            }
            _ => read_other(field, entry, found)?,
        }
    }
    entry.steps = Some(steps.into_iter().chain([whole]).filter(|step| *step != Step::default()).collect());
    Ok(())
}

fn names(list: &Node, found: &mut Collector) -> String {
    let names = list.children.iter().map(|node| {
        let name = node.attribute("name");
        if !node.text_of("notes").is_empty() {
            found.doubt("", format!("The notes on {} are left out.", text::quoted(name)));
        }
        name.replace(',', " ")
    });
    names.collect::<Vec<_>>().join(", ")
}

pub fn read_requirements(root: &Node, found: &mut Collector) -> Result<()> {
    let mut relations = vec![];
    read_within(root, None, &mut relations, found)?;
    let indexes: foldhash::HashMap<_, _> =
        found.entries.iter().enumerate().rev().map(|(index, entry)| (entry.id.clone(), index)).collect();
    let relations = relations.into_iter().map(|relation| {
        let ends = ["source", "destination"].map(|end| relation.text_of(end));
        let kind = numbered(&["Parent of", "Blocks", "Related to"], relation.text_of("type"));
        (kind, ends.map(|id| indexes.get(id).copied().ok_or(id)))
    });
    found.relate(relations)
}

fn read_within<'a>(
    outer: &'a Node,
    parent: Option<usize>,
    relations: &mut Vec<&'a Node>,
    found: &mut Collector,
) -> Result<()> {
    for node in &outer.children {
        let (id, title, types) = match &*node.name {
            "req_spec" => (node.attribute("doc_id"), node.attribute("title"), SPECIFICATION_TYPES),
            "requirement" => (node.text_of("docid"), node.text_of("title"), REQUIREMENT_TYPES),
            name => {
                relations.extend((name == "relation").then_some(node));
                continue;
            }
        };
        let place =
            if id.is_empty() { format!("Requirement {}", found.entries.len() + 1) } else { id.into() };
        let mut entry = Entry { place, id: id.into(), parent, ..Entry::default() };
        entry.put("title", title);
        entry.put("text", "");
        entry.put("heading", if *node.name == *"req_spec" { "yes" } else { "" });
        for field in &node.children {
            match (&*field.name, &*field.text) {
                ("docid" | "title" | "req_spec" | "requirement" | "relation", _) => {}
                ("scope" | "description", html) => {
                    let text = prose(html, &mut entry, found)?;
                    entry.describe("", &text);
                }
                ("type", number) => entry.keep("Type", numbered(types, number)),
                ("status", "W") => entry.keep("Status", "Rework"),
                ("status", letter) if letter.len() == 1 => {
                    let state = REQUIREMENT_STATES.iter().find(|state| state.starts_with(letter));
                    entry.keep("Status", state.unwrap_or(&letter));
                }
                _ => read_other(field, &mut entry, found)?,
            }
        }
        let index = found.add(entry)?;
        read_within(node, Some(index), relations, found)?;
    }
    Ok(())
}

fn read_other(field: &Node, entry: &mut Entry, found: &mut Collector) -> Result<()> {
    match &*field.name {
        // The file's order says the same.
        "node_order" => {}
        "custom_fields" => {
            for custom in &field.children {
                let value = custom.text_of("value");
                let value = if value.contains("</") { prose(value, entry, found)? } else { value.into() };
                entry.keep(custom.text_of("name"), &value);
            }
        }
        "attachments" => {
            for attachment in &field.children {
                let name = attachment.text_of("name");
                let content = files::from_base64(attachment.text_of("content").as_bytes());
                let Some(content) = content.filter(|content| !content.is_empty()) else {
                    found.doubt(&entry.place, files::missing(name));
                    continue;
                };
                entry
                    .describe("", &format!("[{}](file:{})", name.replace(['[', ']'], ""), entry.files.len()));
                entry.files.push(File { name: name.into(), content });
            }
        }
        name if field.children.is_empty() => entry.keep(&text::label(name), &field.text),
        name => found.doubt(&entry.place, format!("{} is left out.", text::quoted(name))),
    }
    Ok(())
}

fn numbered<'a>(names: &[&'a str], number: &'a str) -> &'a str {
    number.parse::<usize>().ok().and_then(|number| names.get(number.checked_sub(1)?)).unwrap_or(&number)
}

/// With its editor turned off, TestLink keeps plain lines.
fn prose(html: &str, entry: &mut Entry, found: &mut Collector) -> Result<String> {
    let is_plain = !["</", "/>", "<br", "<p", "<img"].iter().any(|mark| html.contains(mark));
    let html = if is_plain { &html.replace('<', "&lt;").replace('\n', "<br>") } else { html };
    Files::default().markdown(html, entry, found)
}

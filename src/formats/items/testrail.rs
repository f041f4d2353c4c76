//! TestRail's XML export of a suite. Its texts are Markdown, or HTML from its newer editor.

use std::sync::LazyLock;

use regex::Regex;

use super::collect::{self, Collector};
use super::files::{self, Files};
use super::tree::Node;
use super::{Entry, Step, document};
use crate::error::Result;
use crate::text;

static DURATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)([0-9]+(?:\.[0-9]+)?)\s*([wdhms])[a-z]*[\s,]*").expect("a valid pattern")
});
static ATTACHMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"index\.php\?/attachments/get/[\w-]+").expect("a valid pattern"));

pub fn read(root: &Node, found: &mut Collector) -> Result<()> {
    let sections = if *root.name == *"sections" { Some(root) } else { root.child("sections") };
    // In a project with one suite, TestRail calls that Master.
    if !["", "Master"].contains(&root.text_of("name")) {
        found.doubt("", format!("The suite's name, {}, is left out.", text::quoted(root.text_of("name"))));
    }
    if !root.text_of("description").is_empty() {
        found.doubt("", "The suite's description is left out.");
    }
    read_sections(&sections.ok_or_else(|| document::other_xml(&root.name))?.children, "", found)
}

fn read_sections(sections: &[Node], outer: &str, found: &mut Collector) -> Result<()> {
    for section in sections {
        let folder = collect::subfolder(outer, section.text_of("name"));
        found.spend(folder.len())?;
        if !section.text_of("description").is_empty() {
            found.doubt(&folder, "The section's description is left out.");
        }
        for (number, case) in (1..).zip(section.within(&["cases"])) {
            let mut entry = Entry { place: format!("{folder}, case {number}"), ..Entry::default() };
            entry.put("folder", &folder);
            read_case(case, &mut entry, found)?;
            found.add(entry)?;
        }
        read_sections(section.within(&["sections"]), &folder, found)?;
    }
    Ok(())
}

fn read_case(case: &Node, entry: &mut Entry, found: &mut Collector) -> Result<()> {
    let (mut steps, mut whole) = (vec![], Step::default());
    entry.put("text", "");
    let own = case.children.iter().filter(|field| *field.name != *"custom");
    for field in own.chain(case.within(&["custom"])) {
        let value = &*field.text;
        match &*field.name {
            "id" if value.parse::<u64>().is_ok() => entry.id = format!("C{value}"),
            "id" => entry.id = value.into(),
            "title" => entry.put("title", value),
            "type" => entry.put("test_type", value),
            "priority" => entry.put("priority", priority(value)),
            "estimate" => entry.put("estimate", minutes(value).unwrap_or_else(|| value.into())),
            "references" => entry.verifies.extend(text::comma_list(value).map(String::from)),
            "labels" | "tags" => entry.put("tags", choices(field)),
            name @ ("preconds" | "mission" | "goals") => {
                let text = prose(value, entry, found)?;
                entry.describe(&label(name), &text);
            }
            "steps" => whole.action = prose(value, entry, found)?,
            "expected" => whole.expected = prose(value, entry, found)?,
            _ if field.child("step").is_some() => {
                for step in &field.children {
                    steps.push(read_step(step, entry, found)?);
                }
            }
            name => {
                let value = prose(&choices(field), entry, found)?;
                entry.keep(&label(name), &value);
            }
        }
    }
    entry.steps = Some([whole].into_iter().chain(steps).filter(|step| *step != Step::default()).collect());
    Ok(())
}

fn read_step(node: &Node, entry: &mut Entry, found: &mut Collector) -> Result<Step> {
    let mut step = Step::default();
    for part in &node.children {
        let text = prose(&part.text, entry, found)?;
        match &*part.name {
            "index" => {}
            "content" => collect::add_part(&mut step.action, "", &text),
            "expected" => step.expected = text,
            name => collect::add_part(&mut step.action, &label(name), &text),
        }
    }
    Ok(step)
}

fn label(name: &str) -> String {
    match name {
        "preconds" => "Preconditions".into(),
        "assignedto" => "Assigned to".into(),
        "refs" => "References".into(),
        name => text::label(name),
    }
}

/// A drop-down has an `id` and a `value`, and a multi-select has an `item` for each.
fn choices(field: &Node) -> String {
    match field.child("value") {
        Some(value) => value.text.to_string(),
        None if field.children.is_empty() => field.text.to_string(),
        None => field.children.iter().map(choices).collect::<Vec<_>>().join(", "),
    }
}

fn prose(value: &str, entry: &mut Entry, found: &mut Collector) -> Result<String> {
    if value.starts_with('<') && ["</p>", "</li>", "</div>", "</table>"].iter().any(|tag| value.contains(tag))
    {
        return Files::default().markdown(value, entry, found);
    }
    for attachment in ATTACHMENT.find_iter(value) {
        found.doubt(&entry.place, files::missing(attachment.as_str()));
    }
    // Indented further lines would be code in Markdown, so what they all share goes.
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let shared = value.lines().skip(1).filter(|line| !line.trim().is_empty()).map(indent).min().unwrap_or(0);
    Ok(value.lines().map(|line| &line[indent(line).min(shared)..]).collect::<Vec<_>>().join("\n"))
}

/// A bare number is the id of a standard priority. Older installations have a scale of five, from "1 - Don't Test" to "5 - Must Test".
fn priority(word: &str) -> &str {
    match word {
        "4" | "5 - Must Test" => "critical",
        "3" | "4 - Must Test" => "high",
        "2" | "3 - Test If Time" => "medium",
        "1" | "2 - Test If Time" | "1 - Don't Test" => "low",
        word => collect::priority(word),
    }
}

/// From seconds, or from a length such as `1h 30m`. A day has eight hours, and a week five days.
fn minutes(estimate: &str) -> Option<String> {
    let seconds = estimate.parse::<u32>().map(f64::from).ok().or_else(|| {
        let parts = DURATION.captures_iter(estimate).map(|part| {
            let unit = "smhdw".find(&part[2].to_lowercase())?;
            Some(part[1].parse::<f64>().ok()? * [1.0, 60.0, 3_600.0, 28_800.0, 144_000.0][unit])
        });
        (!estimate.is_empty() && DURATION.replace_all(estimate, "").is_empty()).then(|| parts.sum())?
    })?;
    Some(((seconds / 0.6).round() / 100.0).to_string())
}

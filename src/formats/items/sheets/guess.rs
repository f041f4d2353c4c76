//! Which tool wrote a sheet, and which role each column has.

use super::roles::Known;
use super::table::{Head, cell};
use super::{values, words};
use crate::formats::items::Wanted;
use crate::text::{fold, same};

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Casebook,
    TestRail,
    Qase,
    Azure,
    Jira,
    Unknown,
}

impl Tool {
    pub fn of(heads: &[Head]) -> Self {
        let has = |word: &&str| heads.iter().any(|head| head.word == *word);
        let any = |words: &[&str]| words.iter().any(has);
        if any(&["stepsactions", "suitewithoutcases"]) {
            Self::Qase
        } else if any(&["workitemtype", "areapath"]) {
            Self::Azure
        } else if any(&["sectionhierarchy", "sectiondepth", "stepsstep"])
            || ["title", "section", "type", "preconditions"].iter().all(has)
        {
            Self::TestRail
        } else if any(&["issuekey", "issueid", "issuetype"]) {
            Self::Jira
        } else {
            Self::Unknown
        }
    }

    /// Whether the column only says what follows from others, so that nothing is lost with it.
    pub fn derives(self, head: &Head) -> bool {
        match self {
            Self::Casebook => ["Automated", "Verdict", "Saved"].iter().any(|name| same(name, &head.name)),
            Self::Qase => ["suiteid", "suiteparentid", "suitewithoutcases"].contains(&&*head.word),
            _ => false,
        }
    }
}

pub fn assign(heads: &mut [Head], rows: &[(usize, Vec<String>)], tool: Tool, known: &Known) {
    let mut roles: Vec<_> = heads.iter().map(|head| known.chosen(&head.name)).collect();
    for (head, role) in heads.iter_mut().zip(&mut roles) {
        let step = words::numbered_step(&head.word).filter(|_| known.wanted == Wanted::Cases);
        let step =
            step.filter(|(_, part)| tool != Tool::Casebook || role.is_some() || is_own_step(head, part));
        *role = role.or(step.map(|(_, part)| part)).or(tool.derives(head).then_some("ignore"));
        if role.is_some_and(|role| role.starts_with("step_")) {
            head.step = step.map(|(number, _)| number);
        }
    }
    if tool == Tool::Casebook {
        by_labels(heads, &mut roles, known);
    } else {
        by_words(heads, rows, &mut roles, tool, known);
    }
    for (head, role) in heads.iter_mut().zip(roles) {
        head.role = role.unwrap_or("other");
    }
}

fn is_own_step(head: &Head, part: &str) -> bool {
    fold(&head.name).starts_with("step ") && part != "step_data"
}

fn by_labels(heads: &[Head], roles: &mut [Option<&'static str>], known: &Known) {
    let verifies = Some(("verifies", "Requirement")).filter(|_| known.wanted == Wanted::Cases);
    for (role, label) in
        [("key", "Key"), ("revision", "Revision")].iter().chain(&verifies).chain(&known.fields)
    {
        if !roles.contains(&Some(role))
            && let Some(column) = heads.iter().position(|head| same(&head.name, label))
        {
            roles[column].get_or_insert(role);
        }
    }
}

fn by_words(
    heads: &[Head],
    rows: &[(usize, Vec<String>)],
    roles: &mut [Option<&'static str>],
    tool: Tool,
    known: &Known,
) {
    for (role, words) in &known.words {
        // TestRail has columns of steps for each of its templates, and Jira a column for each label.
        let takes_all = matches!(*role, "more_text" | "subfolder" | "tags" | "inputs" | "outputs")
            || tool == Tool::TestRail && matches!(*role, "step_action" | "step_expected");
        if !takes_all && roles.contains(&Some(role)) {
            continue;
        }
        let has_steps = roles.contains(&Some("step_action"));
        let mut found: Vec<_> = (heads.iter().enumerate())
            .filter(|(column, _)| roles[*column].is_none())
            .filter_map(|(column, head)| {
                let rank = words.iter().position(|word| *word == head.word)?;
                let values = rows.iter().map(|(_, row)| cell(row, column)).filter(|value| !value.is_empty());
                fits(role, head, values.take(1000), has_steps).then_some((
                    head.sample.is_empty(),
                    rank,
                    column,
                ))
            })
            .collect();
        found.sort_unstable();
        // With no steps to belong to, these describe the whole case.
        let role = match *role {
            "step_expected" if !has_steps && known.is_field("outputs") => "outputs",
            "step_data" if !has_steps && known.is_field("inputs") => "inputs",
            role => role,
        };
        for (.., column) in found.into_iter().take(if takes_all { usize::MAX } else { 1 }) {
            roles[column] = Some(role);
        }
    }
    // Where steps have names as well, those are part of the action.
    let name = heads.iter().position(|head| head.word == "stepname");
    if let Some(column) = name.filter(|_| known.wanted == Wanted::Cases) {
        roles[column].get_or_insert("step_action");
    }
}

/// Whether the values bear out a header that has several meanings.
fn fits<'a>(role: &str, head: &Head, mut values: impl Iterator<Item = &'a str>, has_steps: bool) -> bool {
    let is_number = |value: &str| value.bytes().all(|byte| byte.is_ascii_digit() || b".-".contains(&byte));
    match (role, &*head.word) {
        ("step_action", _) => head.sample.is_empty() || !values.all(is_number),
        ("step_number" | "outline", _) => values.all(is_number),
        // Xray and Zephyr call what is expected the result. Others mean how the test went.
        ("step_expected", "result" | "testresult") => has_steps && !values.all(values::is_outcome),
        ("step_data", "data") => has_steps,
        ("title", "heading") => !values.all(|value| values::flag(value).is_some()),
        _ => true,
    }
}

//! Sections and cases. A case with the key or alias `C123` is case 123.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ids::{self, Numbered};
use super::{Caller, page};
use crate::error::{Error, Result};
use crate::projects::Access;

#[derive(Serialize, Deserialize)]
pub struct Section {
    name: String,
    parent_id: Option<i64>,
}

impl Numbered for Section {
    const KIND: &'static str = "section";
}

#[derive(Serialize, Deserialize)]
pub struct Case {
    title: String,
    /// `classname.name`.
    #[serde(alias = "custom_case_automation_id")]
    custom_automation_id: Option<String>,
    pub refs: Option<String>,
    #[serde(default)]
    section_id: i64,
    #[serde(default)]
    section: String,
}

impl Numbered for Case {
    const KIND: &'static str = "case";
}

impl Case {
    /// The class and the name that the report gave the test, so that it is the same test as in any other import.
    pub fn group_and_name(&self) -> (&str, &str) {
        let Some(whole) = &self.custom_automation_id else { return (&self.section, &self.title) };
        // The title is the name's last words, with spaces for its dots and the like. So the name starts no later than they do.
        let is_kept = |letter: &char| !letter.is_whitespace() && !";:>/.|".contains(*letter);
        let mut letters = whole.char_indices().rev().filter(|(_, letter)| is_kept(letter));
        let title_start = self.title.chars().rev().filter(is_kept).try_fold(whole.len(), |_, letter| {
            letters.next().filter(|(_, own)| *own == letter).map(|(at, _)| at)
        });
        match whole[..title_start.unwrap_or(whole.len())]
            .rfind('.')
            .map(|dot| (&whole[..dot], &whole[dot + 1..]))
        {
            Some(("" | "None", name)) => (&self.section, name),
            Some(split) => split,
            None => ("", whole),
        }
    }

    fn shown(&self, access: &Access, id: i64) -> Value {
        // Clients read the automation id as HTML.
        let automation = self.custom_automation_id.as_ref().map(|text| text.replace('&', "&amp;"));
        json!({"id": id, "suite_id": access.project_id(), "section_id": self.section_id, "title": self.title, "refs": self.refs, "custom_automation_id": automation})
    }
}

fn shown_section(access: &Access, id: i64, section: &Section) -> Value {
    json!({"id": id, "suite_id": access.project_id(), "name": section.name, "parent_id": section.parent_id})
}

pub async fn sections(access: &Access) -> Result<Value> {
    Ok(page(
        "sections",
        ids::list(access, None)
            .await?
            .iter()
            .map(|(id, section)| shown_section(access, *id, section))
            .collect(),
    ))
}

pub async fn add_section(access: &Access, section: Section) -> Result<Value> {
    Ok(shown_section(access, ids::add(access, &section).await?, &section))
}

pub async fn delete_section(caller: &Caller, id: i64) -> Result<Value> {
    ids::forget::<Section>(&ids::get::<Section>(caller, id).await?.0, &[id]).await.map(|()| json!({}))
}

pub async fn all(access: &Access) -> Result<Vec<Value>> {
    let added = ids::list::<Case>(access, None).await?;
    Ok([with_old_ids(access, None).await?, added.iter().map(|(id, case)| case.shown(access, *id)).collect()]
        .concat())
}

async fn with_old_ids(access: &Access, only: Option<i64>) -> Result<Vec<Value>> {
    let found = sqlx::query!(
        r#"SELECT substr(named.folded_key, 2)::bigint AS "number!", title
           FROM (SELECT folded_key, item_id FROM aliases WHERE project_id = $1 UNION ALL SELECT folded_key, id FROM items WHERE project_id = $1) named,
                LATERAL (SELECT kind, title FROM items WHERE project_id = $1 AND id = item_id LIMIT 1) item
           WHERE named.folded_key ~ '^c[0-9]{1,9}$' AND kind = 'case' AND ($2::bigint IS NULL OR named.folded_key = 'c' || $2) ORDER BY 1"#,
        access.project_id(),
        only
    );
    let case =
        |title| Case { title, custom_automation_id: None, refs: None, section_id: 0, section: String::new() };
    Ok(found
        .fetch_all(access.pool())
        .await?
        .into_iter()
        .map(|row| case(row.title).shown(access, row.number))
        .collect())
}

pub async fn one(caller: &Caller, id: i64) -> Result<Value> {
    if let Ok((access, case)) = ids::get::<Case>(caller, id).await {
        return Ok(case.shown(&access, id));
    }
    for project in caller.projects().await? {
        if let Some(case) = with_old_ids(&caller.project(project.id.into()).await?, Some(id)).await?.pop() {
            return Ok(case);
        }
    }
    Err(Error::NotFound(format!("This token reaches no case with the key or alias C{id}.")))
}

pub async fn add(caller: &Caller, section_id: i64, case: Case) -> Result<Value> {
    let (access, section) = ids::get::<Section>(caller, section_id).await?;
    let case = Case { section_id, section: section.name, ..case };
    Ok(case.shown(&access, ids::add(&access, &case).await?))
}

#[derive(Deserialize)]
pub struct Deletion {
    case_ids: Vec<i64>,
}

pub async fn delete(access: &Access, deletion: Deletion) -> Result<Value> {
    ids::forget::<Case>(access, &deletion.case_ids).await.map(|()| json!({}))
}

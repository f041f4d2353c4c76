//! The questions that reviewers ask. A review keeps its own copy, so editing a list changes no review.

pub mod api;
pub mod pages;

use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::projects::{Access, Role};
use crate::text;

const QUESTION_LIMIT: usize = 200;
/// Each list is its name and its questions, line by line.
const STARTING: &str = include_str!("starting.txt");

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Checklist {
    pub name: String,
    /// With none, the list is taken away.
    pub questions: Vec<String>,
}

pub async fn list(db: &mut PgConnection, project: i32) -> Result<Vec<Checklist>> {
    let own = sqlx::query_as!(
        Checklist,
        "SELECT DISTINCT ON (folded_name) name, questions FROM checklists WHERE project_id = $1 ORDER BY folded_name, since DESC",
        project
    );
    let mut all = own.fetch_all(db).await?;
    for (name, questions) in STARTING.split("\n\n").filter_map(|list| list.split_once('\n')) {
        if all.iter().all(|own| !text::same(&own.name, name)) {
            all.push(Checklist {
                name: name.into(),
                questions: questions.lines().map(String::from).collect(),
            });
        }
    }
    all.retain(|checklist| !checklist.questions.is_empty());
    all.sort_by_cached_key(|checklist| text::fold(&checklist.name));
    Ok(all)
}

/// Those of the list with this name, or none without a name.
pub async fn questions(db: &mut PgConnection, project: i32, name: Option<&str>) -> Result<Vec<String>> {
    let Some(name) = text::name("checklist", name)? else { return Ok(vec![]) };
    let found = list(db, project).await?.into_iter().find(|checklist| text::same(&checklist.name, &name));
    found
        .map(|checklist| checklist.questions)
        .ok_or_else(|| Error::field("checklist", format!("There is no checklist {}.", text::quoted(&name))))
}

pub async fn set(access: &Access, given: Checklist) -> Result<Checklist> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let questions = given
        .questions
        .iter()
        .filter(|question| !question.trim().is_empty())
        .map(|question| text::line("questions", question, text::TITLE_LIMIT));
    let new = Checklist {
        name: text::required("name", &given.name, text::NAME_LIMIT)?,
        questions: questions.collect::<Result<_>>()?,
    };
    if new.questions.len() > QUESTION_LIMIT {
        return Err(Error::field(
            "questions",
            format!("A checklist has at most {QUESTION_LIMIT} questions."),
        ));
    }
    change.cover(serde_json::to_vec(&new)?);
    sqlx::query!(
        "INSERT INTO checklists VALUES ($1, $2, $3, $4, $5)",
        access.project_id(),
        text::fold(&new.name),
        new.name,
        &new.questions,
        change.number()
    )
    .execute(change.db())
    .await?;
    change
        .commit(Entry::new("checklist.set", format!("Saved the checklist {}", text::quoted(&new.name))))
        .await
        .map(|()| new)
}

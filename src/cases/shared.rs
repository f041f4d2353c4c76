//! Shared steps. A case keeps a copy of those that it calls, so that changing them is a revision of the case.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::changes::Change;
use crate::error::{Error, Result};
use crate::items::store::{self, Weight};
use crate::items::{Content, Item, Kind};
use crate::{links, text};

const STEP_LIMIT: usize = 1_000;

fn copies(key: &str, shared: &Content) -> impl Iterator<Item = Content> {
    shared.rows("steps").into_iter().map(move |mut step| {
        step.set("shared", key);
        step
    })
}

/// Brings the copy in a case that is being saved up to date.
pub async fn copy_in(change: &mut Change<'_>, case: &mut Content) -> Result<()> {
    let keys: BTreeSet<String> = case
        .rows("steps")
        .iter()
        .filter_map(|step| step.0.get("shared").and_then(Value::as_str).map(str::to_owned))
        .collect();
    let mut called = Vec::new();
    for key in &keys {
        called.extend(copies(
            key,
            &store::get(change.project_id(), change.db(), Some(Kind::SharedStep), key).await?.content,
        ));
    }
    set_called(case, called)
}

fn set_called(case: &mut Content, called: Vec<Content>) -> Result<()> {
    let length = |step: &Content| match step.text("shared") {
        "" => 1,
        key => called.iter().filter(|called| called.text("shared") == key).count(),
    };
    let count: usize = case.rows("steps").iter().map(length).sum();
    if count > STEP_LIMIT {
        let title = text::quoted(case.text("title"));
        let detail =
            format!("With those that it calls, {title} would have {count} steps. The most is {STEP_LIMIT}.");
        return Err(Error::field("steps", detail));
    }
    case.set("called_steps", called);
    Ok(())
}

/// Revises every case that calls shared steps, as editorially as those were.
pub async fn pass_on(change: &mut Change<'_>, shared: &Item, new: &Content, weight: Weight) -> Result<()> {
    if shared.content.0.0.get("steps") == new.0.get("steps") {
        return Ok(());
    }
    let (project, relation) = (change.project_id(), links::field_relation(Kind::Case, "steps"));
    let ids = sqlx::query_scalar!(
        "SELECT source FROM links WHERE project_id = $1 AND target = $2 AND relation = $3 AND until IS NULL",
        project,
        shared.id,
        relation
    );
    let ids = ids.fetch_all(change.db()).await?;
    let callers = store::load(project, change.db(), &ids).await?;
    let edits = callers.iter().map(|case| {
        let (mut content, mut called) = (case.content.0.clone(), case.content.rows("called_steps"));
        called.retain(|step| step.text("shared") != shared.key);
        called.extend(copies(&shared.key, new));
        called.sort_by(|a, b| a.text("shared").cmp(b.text("shared")));
        set_called(&mut content, called)?;
        Ok((case, content))
    });
    store::revise(change, Kind::Case, &edits.collect::<Result<Vec<_>>>()?, weight).await
}

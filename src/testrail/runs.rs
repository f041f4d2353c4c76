//! Runs.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::ids::{self, Numbered};
use super::run_names::Pattern;
use super::{Caller, page};
use crate::changes::Why;
use crate::error::{Error, Result};
use crate::imports::{settings, uploads};
use crate::items::{self, Content, Kind, archive, save};
use crate::projects::Access;
use crate::results::withdraw;
use crate::{kinds, runs, text};

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub key: String,
    /// A client updates a run each time that it is about to send results there, and in TestRail the newest count.
    pub attempt: i32,
    /// The token that made it, if that is only for importing.
    maker: Option<i32>,
    case_ids: Vec<i64>,
    refs: Option<String>,
}

impl Numbered for Run {
    const KIND: &'static str = "run";
}

#[derive(Deserialize)]
pub struct Sent {
    name: Option<String>,
    description: Option<String>,
    case_ids: Option<Vec<i64>>,
    refs: Option<String>,
}

pub async fn add(caller: &Caller, access: &Access, sent: Sent) -> Result<Value> {
    let (name, pattern) = (
        sent.name.unwrap_or_default(),
        settings::get(access.pool(), access.project_id()).await?.run_name_pattern,
    );
    // Results with no branch would count as from a main one, so a name that does not fit is not let through.
    let content = Pattern::new(&pattern)?.read(&name).ok_or_else(|| {
        Error::field(
            "name",
            format!(
                "{} does not fit this project's pattern of run names, {}.",
                text::quoted(&name),
                text::quoted(&pattern)
            ),
        )
    })?;
    let content = Content::of(kinds::Run { text: sent.description.unwrap_or_default(), ..content });
    let key = save::create(access, Kind::Run, content.into()).await?.key;
    let run = Run {
        key,
        attempt: 1,
        maker: caller.bearer.only_import,
        case_ids: sent.case_ids.unwrap_or_default(),
        refs: sent.refs,
    };
    shown(access, ids::add(access, &run).await?, &run).await
}

async fn shown(access: &Access, id: i64, run: &Run) -> Result<Value> {
    let item = items::get(access, Some(Kind::Run), &run.key).await?;
    Ok(json!({
        "id": id, "project_id": access.project_id(), "suite_id": access.project_id(), "name": item.title(), "description": item.content.text("text"),
        "refs": run.refs, "plan_id": null, "config_ids": [], "include_all": false, "url": format!("{}{}", access.app().url, access.path(&item.path())),
    }))
}

pub async fn show(caller: &Caller, id: i64) -> Result<Value> {
    let (access, run) = ids::get(caller, id).await?;
    shown(&access, id, &run).await
}

pub async fn tests(caller: &Caller, id: i64) -> Result<Value> {
    let (_, run) = ids::get::<Run>(caller, id).await?;
    Ok(page(
        "tests",
        run.case_ids.iter().map(|case| json!({"id": case, "case_id": case, "run_id": id})).collect(),
    ))
}

pub async fn update(caller: &Caller, id: i64, sent: Sent) -> Result<Value> {
    let (access, run) = ids::get::<Run>(caller, id).await?;
    let run = Run {
        attempt: run.attempt + 1,
        case_ids: sent.case_ids.unwrap_or(run.case_ids),
        refs: sent.refs.or(run.refs),
        ..run
    };
    ids::replace(&access, id, &run).await?;
    shown(&access, id, &run).await
}

pub async fn close(caller: &Caller, id: i64) -> Result<Value> {
    let (access, run) = ids::get::<Run>(caller, id).await?;
    runs::set_closed(&access, &run.key, true).await?;
    shown(&access, id, &run).await
}

/// Nothing is deleted: its uploads are withdrawn, and it is archived.
pub async fn delete(caller: &Caller, id: i64) -> Result<Value> {
    let (access, run) = ids::get::<Run>(caller, id).await?;
    if caller.bearer.only_import.is_some_and(|token| run.maker != Some(token)) {
        return Err(Error::Forbidden(
            "This token is only for importing, and can delete no run but its own.".into(),
        ));
    }
    let why = Why::from(Some("Deleted through the TestRail API".to_owned()));
    for upload in uploads::of_run(&access, items::get(&access, Some(Kind::Run), &run.key).await?.id).await? {
        withdraw::upload(&access, upload.id, why.clone()).await?;
    }
    archive::set(&access, Some(Kind::Run), &[&run.key], true, why).await.map(|()| json!({}))
}

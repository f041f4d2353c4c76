//! Cases and requirements from files: read, previewed and applied by one pipeline, in one change.

pub mod api;
pub mod export;
mod identify;
mod kinship;
mod merge;
mod origins;
pub mod pages;
mod reading;
mod relations;
mod store;
pub mod undo;
mod values;
mod verifying;
mod waiting;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::formats::items::sheets::Column;
use crate::formats::items::{Doubt, Parsed};
use crate::items::diff::FieldDiff;
use crate::items::{Kind, Reference, archive};
use crate::projects::{Access, Role};
use crate::text;

pub const SIZE_LIMIT: usize = 200 << 20;
/// Of each sort, so many are spelled out. All are counted.
const ROWS_SHOWN: usize = 200;
const WARNINGS_SHOWN: usize = 1_000;

#[derive(Clone, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct Options {
    /// Only say what would happen.
    #[serde(default)]
    #[param(required = false)]
    pub dry_run: bool,
    /// The name of a file that is sent as the raw body.
    pub filename: Option<String>,
    /// It is always recognised from the content.
    #[serde(rename = "format")]
    pub _format: Option<String>,
    /// For a spreadsheet: a column's header, `=`, and its role. It can be given many times.
    #[serde(default)]
    #[param(required = false)]
    pub column: Vec<String>,
    /// Use these roles in later imports too.
    #[serde(default)]
    #[param(required = false)]
    pub remember: bool,
    /// Archive the items that an earlier version of the file held, and this one does not.
    #[serde(default)]
    #[param(required = false)]
    pub archive_missing: bool,
    /// Whose value stands where both the file and a person have changed a field. By default the person's does, and the conflict shows again.
    #[param(inline)]
    pub conflicts: Option<Side>,
    /// The id of the first import of the file of which this is a version, or 0 if it is a new file. It is needed only where the content leaves that open.
    pub version_of: Option<i64>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    File,
    Casebook,
}

#[derive(Default, Serialize, ToSchema)]
pub struct Transferred {
    /// The id by which it can be undone, unless nothing was stored.
    pub id: Option<i64>,
    pub format: String,
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// How many items have a field that both the file and a person have changed.
    pub conflicts: usize,
    /// How many an earlier version of the file held, and this one does not.
    pub missing: usize,
    pub archived: usize,
    pub new_fields: Vec<String>,
    pub warnings: Vec<String>,
    /// For a spreadsheet.
    pub columns: Vec<Column>,
    /// In a dry run: the first 200 of each action.
    pub rows: Vec<Row>,
    pub missing_items: Vec<Reference>,
    /// The first import of the file of which this was taken to be a version.
    pub version_of: Option<i64>,
    /// The earlier files that it resembles.
    pub earlier: Vec<Earlier>,
    /// In a dry run: `version_of` has to be given. The counts are for a new file.
    pub unclear: bool,
}

#[derive(Clone, Serialize, ToSchema)]
#[schema(as = EarlierFile)]
pub struct Earlier {
    pub id: i64,
    pub filename: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = TransferredRow)]
pub struct Row {
    #[schema(inline)]
    pub action: Action,
    pub place: String,
    pub key: String,
    pub title: String,
    /// From what Casebook has to what the file says.
    pub diff: Vec<FieldDiff>,
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Conflict,
    Update,
    Create,
    Leave,
}

/// What was left out or guessed.
#[derive(Default)]
struct Doubts(Vec<Doubt>);

impl Doubts {
    fn add(&mut self, place: &str, text: impl Into<String>) {
        self.0.push(Doubt { place: place.into(), text: text.into() });
    }

    /// Those that differ only in their place are one warning.
    fn warnings(self) -> Vec<String> {
        let (mut order, mut places) = (vec![], foldhash::HashMap::<String, Vec<String>>::default());
        for Doubt { place, text } in self.0 {
            places
                .entry(text)
                .or_insert_with_key(|text| {
                    order.push(text.clone());
                    vec![]
                })
                .extend(Some(place).filter(|place| !place.is_empty()));
        }
        let more = order.len().saturating_sub(WARNINGS_SHOWN);
        let said = order.into_iter().take(WARNINGS_SHOWN).map(|text| match &places[&text][..] {
            [] => text,
            all if all.len() <= 5 => format!("{}: {text}", all.join("; ")),
            all => format!("{}; and {} more: {text}", all[..5].join("; "), all.len() - 5),
        });
        said.map(|warning| warning.replace('\0', "␀"))
            .chain((more > 0).then(|| format!("There are {more} more warnings.")))
            .collect()
    }
}

pub async fn import(
    access: &Access,
    kind: Kind,
    content: Arc<[u8]>,
    options: &Options,
) -> Result<Transferred> {
    access.require(Role::Tester)?;
    let filename = text::cut_middle(
        &text::one_line(options.filename.as_deref().unwrap_or_default()),
        text::NAME_LIMIT,
        "…",
    )
    .into_owned();
    let (Parsed { format, mut entries, doubts }, columns) =
        reading::read(access, kind, content, options).await?;
    // A preview is worked out in a change too, which is never committed.
    let (mut change, mut doubts) = (Change::begin(access, Role::Tester).await?, Doubts(doubts));
    let plan =
        identify::plan(&mut change, kind, (&filename, options.version_of), &mut entries, &mut doubts).await?;
    if plan.is_unclear {
        let id = plan.earlier[0].id;
        let question = format!(
            "This file shares ids or titles with that of import {id}, and may or may not be a version of it."
        );
        if !options.dry_run {
            return Err(Error::Conflict(format!(
                "{question} Give version_of: {id} if it is, and 0 if it is not."
            )));
        }
        doubts.0.insert(0, Doubt { place: String::new(), text: question });
    }
    let mut done = Transferred {
        format: format.into(),
        columns,
        missing: plan.missing.len(),
        version_of: plan.source,
        earlier: plan.earlier.clone(),
        unclear: plan.is_unclear,
        ..Transferred::default()
    };
    let mut stored = store::all(&mut change, kind, &entries, &plan, options, &mut done, &mut doubts).await?;
    done.warnings = doubts.warnings();
    done.missing_items = plan.missing.iter().take(ROWS_SHOWN).cloned().collect();
    done.archived = if options.archive_missing { done.missing } else { 0 };
    if options.dry_run {
        return Ok(done);
    }
    if done.archived > 0 {
        archive::set_within(&mut change, &Vec::from_iter(&plan.missing), true).await?;
        stored = true;
    }
    if options.remember {
        reading::remember(&mut change, kind, options).await?;
    }
    if !stored {
        return change.keep_unrecorded().await.map(|()| done);
    }
    done.id = Some(change.number());
    origins::record_transfer(&mut change, kind, plan.source, &filename, format).await?;
    let summary = format!(
        "Imported {} from {}: {} created, {} updated, {} archived",
        kind.collection(),
        if filename.is_empty() { "a file".into() } else { text::quoted(&filename) },
        done.created,
        done.updated,
        done.archived
    );
    change.commit(Entry::new("item.import", summary)).await.map(|()| done)
}

//! Hours of work: those that a manager enters, and those that Casebook times.

pub mod api;
pub mod pages;
pub mod timed;

use chrono::{NaiveDate, TimeDelta};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::changes::{Change, Entry, Why};
use crate::error::{Error, Result};
use crate::graph::View;
use crate::items::Kind;
use crate::kinds::Activity;
use crate::projects::{Access, Role};
use crate::text;

const MOST_HOURS: f64 = 100_000.0;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEffort {
    /// With none, today.
    pub day: Option<NaiveDate>,
    /// With none, testing. `operation` is no work: it is how long the product was up and in use.
    #[schema(inline)]
    pub activity: Option<Activity>,
    /// Of all people together.
    pub hours: f64,
    /// With none, the hours count for every plan that was under way on that day.
    pub plan: Option<String>,
    /// One of the plan's tasks, by its text.
    pub task: Option<String>,
    /// How much of that task is now finished, in percent.
    pub done: Option<f64>,
    pub note: Option<String>,
}

#[derive(Clone, Serialize, ToSchema)]
pub struct Effort {
    pub id: i32,
    pub day: NaiveDate,
    #[schema(inline)]
    pub activity: Activity,
    pub hours: f64,
    pub plan: Option<String>,
    pub task: String,
    pub done: Option<f64>,
    pub note: String,
    #[serde(skip)]
    pub plan_id: Option<i32>,
}

pub async fn add(access: &Access, new: NewEffort) -> Result<Effort> {
    let mut change = Change::begin(access, Role::Manager).await?;
    let (graph, today) = (change.graph().await?, change.began().date_naive());
    let day = new.day.unwrap_or(today);
    // It may be tomorrow already where the manager is.
    if day > today + TimeDelta::days(1) || day < NaiveDate::default() {
        return Err(Error::field("day", "Give a day from 1970 up to today."));
    }
    if !(0.0..=MOST_HOURS).contains(&new.hours) {
        return Err(Error::field("hours", "Give a number from 0 to 100,000."));
    }
    let plan = graph.named(Kind::Plan, "plan", new.plan.as_deref())?;
    let tasks = plan.iter().filter_map(|plan| plan.plan).flat_map(|plan| &plan.tasks);
    let task = match new.task.as_deref().map(text::one_line).filter(|task| !task.is_empty()) {
        None => String::new(),
        Some(given) => {
            tasks.map(|task| task.name()).find(|task| text::same(task, &given)).ok_or_else(|| {
                Error::field("task", format!("Name a plan that has the task {}.", text::quoted(&given)))
            })?
        }
    };
    if new.done.is_some_and(|done| task.is_empty() || !(0.0..=100.0).contains(&done)) {
        return Err(Error::field("done", "Choose a task, and give a percentage from 0 to 100."));
    }
    let mut effort = Effort {
        id: 0,
        day,
        activity: new.activity.unwrap_or(Activity::Testing),
        hours: new.hours,
        plan: plan.map(|plan| plan.key.into()),
        plan_id: plan.map(|plan| plan.id),
        task,
        done: new.done,
        note: text::line("note", &new.note.unwrap_or_default(), text::TITLE_LIMIT)?,
    };
    effort.id = store(&mut change, &effort, None).await?;
    let summary = format!("Entered {} hours of {} on {day}", effort.hours, effort.activity);
    change.commit(Entry::new("effort.add", summary)).await.map(|()| effort)
}

/// Hours that follow from other records, as part of their change.
pub async fn note(
    change: &mut Change<'_>,
    activity: Activity,
    hours: f64,
    plan: Option<i32>,
    note: String,
) -> Result<()> {
    let effort = Effort { plan_id: plan, note, ..Effort::of(change.began().date_naive(), activity, hours) };
    if hours > 0.0 { store(change, &effort, None).await.map(drop) } else { Ok(()) }
}

impl Effort {
    fn of(day: NaiveDate, activity: Activity, hours: f64) -> Self {
        Self {
            id: 0,
            day,
            activity,
            hours,
            plan: None,
            plan_id: None,
            task: String::new(),
            done: None,
            note: String::new(),
        }
    }
}

async fn store(change: &mut Change<'_>, effort: &Effort, run: Option<i32>) -> Result<i32> {
    change.cover(serde_json::to_vec(effort)?);
    let id = sqlx::query_scalar!(
        "INSERT INTO efforts SELECT $1, coalesce(max(id), 0) + 1, $2, $3, $4, $5, $6, $7, $8, $9, $10 FROM efforts WHERE project_id = $1 RETURNING id",
        change.project_id(),
        effort.plan_id,
        run,
        effort.day,
        effort.activity as Activity,
        effort.hours,
        effort.task,
        effort.done,
        effort.note,
        change.number()
    );
    Ok(id.fetch_one(change.db()).await?)
}

pub async fn withdraw(access: &Access, id: i64, why: Why) -> Result<()> {
    let mut change = Change::begin(access, Role::Manager).await?;
    let ended = sqlx::query!(
        "UPDATE efforts SET until = $3 WHERE project_id = $1 AND id = $2::bigint AND run_id IS NULL AND until IS NULL RETURNING hours, activity, day",
        access.project_id(),
        id,
        change.number()
    );
    let ended = ended.fetch_optional(change.db()).await?;
    let ended = ended.ok_or_else(|| Error::NotFound(format!("There is no entry {id} of hours.")))?;
    let summary = format!("Withdrew {} hours of {} on {}", ended.hours, ended.activity, ended.day);
    change.commit(Entry { why, ..Entry::new("effort.withdraw", summary) }).await
}

/// Those that managers have entered, the latest first.
pub async fn entered(access: &Access, graph: &View) -> Result<Vec<Effort>> {
    let all = sqlx::query_as!(
        Effort,
        r#"SELECT id, day, activity AS "activity: Activity", hours, task, done, note, plan_id,
                  (SELECT key FROM items WHERE project_id = $1 AND id = plan_id) AS plan
           FROM efforts WHERE project_id = $1 AND run_id IS NULL AND since <= $2 AND (until IS NULL OR until > $2) ORDER BY day DESC, id DESC"#,
        access.project_id(),
        graph.moment.change
    );
    Ok(all.fetch_all(access.pool()).await?)
}

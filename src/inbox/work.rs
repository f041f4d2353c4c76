//! "My work": what waits for a person, in all their projects.

use serde::Serialize;
use utoipa::ToSchema;

use crate::accounts::User;
use crate::app::App;
use crate::approvals;
use crate::error::Result;
use crate::items::Kind;
use crate::lists::catalog;
use crate::projects::{self, Access};
use crate::{inspections, text};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Duty {
    /// Cases in a run that is not closed.
    Run,
    /// An incident that is assigned to you.
    Fix,
    /// A fixed incident that you raised.
    Retest,
    /// Your part in a walkthrough or an inspection.
    Review,
    Approve,
}

#[derive(Serialize, ToSchema)]
pub struct Task {
    #[schema(inline)]
    pub duty: Duty,
    pub project: String,
    pub key: String,
    pub title: String,
    pub detail: String,
    /// The page on which it is done, from the site's root.
    pub path: String,
}

impl Task {
    pub fn is_like(&self, other: &Self) -> bool {
        self.duty == other.duty
    }
}

impl Duty {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Run => "Cases to run",
            Self::Fix => "Incidents assigned to you",
            Self::Retest => "Fixes to retest",
            Self::Review => "Reviews",
            Self::Approve => "Waiting for your signature",
        }
    }
}

pub async fn list(app: &App, user: &User) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for project in projects::list(app, user).await? {
        tasks.extend(of_project(&Access::check(app, &app.pool, user, &project.key).await?).await?);
    }
    tasks.sort_by_key(|task| task.duty);
    Ok(tasks)
}

async fn of_project(access: &Access) -> Result<Vec<Task>> {
    let (project, me) = (access.project_id(), access.user().id);
    let task = |duty, key: &str, title: &str, detail, path: String| Task {
        duty,
        project: access.project().key.clone(),
        key: key.into(),
        title: title.into(),
        detail,
        path: access.path(&path),
    };
    let runs = sqlx::query!(
        r#"SELECT key, title, count(*) AS "lines!", sum(estimate_s) AS "seconds!" FROM run_lines
           JOIN runs ON (runs.project_id, runs.id) = ($1, run_id) JOIN items ON (items.project_id, items.id) = ($1, run_id)
           WHERE run_lines.project_id = $1 AND assignee = $2 AND outcome IS NULL AND NOT closed AND NOT archived GROUP BY run_id, key, title ORDER BY run_id"#,
        project,
        me
    );
    let mut tasks = Vec::from_iter(runs.fetch_all(access.pool()).await?.into_iter().map(|run| {
        let detail = format!(
            "{}, about {}",
            text::counted(run.lines as usize, "case"),
            text::rough_duration(run.seconds)
        );
        task(Duty::Run, &run.key, &run.title, detail, Kind::Run.path(&run.key) + "?assignee=me")
    }));
    let incidents = catalog::of(access, Kind::Incident).await?;
    let fixed: Vec<i32> = incidents
        .current()
        .filter(|incident| incident.value("status") == Some("fixed"))
        .map(|incident| incident.id)
        .collect();
    let raised = sqlx::query_scalar!(
        "SELECT revisions.item_id FROM revisions JOIN changes ON (changes.project_id, changes.number) = ($1, change)
         WHERE revisions.project_id = $1 AND revisions.item_id = ANY($3) AND revisions.number = 1 AND user_id = $2",
        project,
        me,
        &fixed
    );
    let (raised, mine) = (raised.fetch_all(access.pool()).await?, format!("@{me}"));
    tasks.extend(incidents.current().filter_map(|incident| {
        let (duty, detail) = match incident.value("status") {
            Some(status @ ("new" | "open")) if incident.value("assignee") == Some(&mine) => (
                Duty::Fix,
                text::label(
                    &[incident.value("severity"), Some(status)]
                        .into_iter()
                        .flatten()
                        .collect::<Vec<_>>()
                        .join(", "),
                ),
            ),
            _ if raised.contains(&incident.id) => {
                (Duty::Retest, format!("Fixed in {}", incident.value("fixed_in")?))
            }
            _ => return None,
        };
        Some(task(duty, &incident.key, &incident.title, detail, Kind::Incident.path(&incident.key)))
    }));
    tasks.extend(inspections::list(access).await?.into_iter().filter_map(|review| {
        Some(task(
            Duty::Review,
            &review.key,
            &review.title,
            review.duty(me)?.into(),
            Kind::Inspection.path(&review.key),
        ))
    }));
    tasks.extend(approvals::waiting(access).await?.into_iter().map(|review| {
        task(
            Duty::Approve,
            &review.key,
            &review.title,
            format!("Revision {}, from {}", review.revision, review.submitted_by),
            review.kind.path(&review.key) + "/reviews",
        )
    }));
    Ok(tasks)
}

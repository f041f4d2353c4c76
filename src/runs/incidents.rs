//! Incidents that come from results, and finding them again.

use crate::error::Result;
use crate::items::{Content, Kind, revisions};
use crate::kinds::{self, Case, Severity, Status};
use crate::projects::Access;
use crate::results::ResultId;
use crate::results::listing::{self, Full};
use crate::{links, text};

/// An incident that says what was done, what was expected and what happened.
pub async fn draft(access: &Access, result: ResultId) -> Result<Content> {
    let Full { row, details } = listing::get(access, result).await?;
    let case: Case = revisions::content(access, row.case_id, row.revision).await?.typed()?;
    let step = |(index, step): (usize, &kinds::Step)| match step.expected.as_str() {
        "" => format!("{}. {}", index + 1, text::one_line(&step.action)),
        expected => format!("{}. {} → {}", index + 1, text::one_line(&step.action), text::one_line(expected)),
    };
    let indented = |output: &str| {
        text::cut_middle(output, 10_000, "\n[… cut …]\n")
            .lines()
            .map(|line| format!("    {line}\n"))
            .collect::<String>()
    };
    let parts = [
        ("Variant", row.variant.clone().unwrap_or_default()),
        (
            "Steps, and what was expected",
            case.steps.iter().enumerate().map(step).collect::<Vec<_>>().join("\n"),
        ),
        (
            "What happened",
            [details.comment, indented(&details.message)].join("\n\n").trim_matches('\n').to_owned(),
        ),
        ("Trace", indented(&details.trace)),
    ];
    let written = parts
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(label, text)| format!("**{label}**\n\n{}", text.trim_end()));
    Ok(Content::of(kinds::Incident {
        title: format!(
            "{}: {}",
            text::label(&row.outcome.to_string()),
            text::cut_middle(&row.title, 200, "…")
        ),
        text: format!(
            "From [a result]({}) of {}, at its revision {}, on {}.",
            access.path(&format!("/results/{}", row.id)),
            row.case,
            row.revision,
            row.executed_at.format("%-d %b %Y at %H:%M UTC")
        ),
        description: text::cut_middle(&written.collect::<Vec<_>>().join("\n\n"), text::PROSE_LIMIT, "…")
            .into_owned(),
        status: Some(Status::New),
        case: Some(row.case),
        run: Some(row.run),
        build: row.build,
        environment: row.environment,
        ..kinds::Incident::default()
    }))
}

pub struct Brief {
    pub key: String,
    pub title: String,
    pub status: Status,
    pub severity: Option<Severity>,
    pub case: Option<String>,
    pub fixed_in: Option<String>,
    /// The change that gave it this status.
    pub status_since: i64,
}

/// The incidents as of a change, or only those about some cases, most severe first.
pub async fn list(access: &Access, change: i64, cases: Option<&[i32]>) -> Result<Vec<Brief>> {
    let rows = sqlx::query!(
        r#"SELECT key, content AS "content: sqlx::types::Json<kinds::Incident>", (
                   SELECT change FROM revisions WHERE project_id = $1 AND item_id = id AND number = 1 + coalesce((
                       SELECT max(number) FROM revisions WHERE project_id = $1 AND item_id = id AND number < revision.number
                         AND content->>'status' IS DISTINCT FROM revision.content->>'status'), 0)
               ) AS "change!" FROM items,
               LATERAL (SELECT * FROM revisions WHERE project_id = $1 AND item_id = id AND change + 0 <= $2 ORDER BY number DESC LIMIT 1) revision
           WHERE items.project_id = $1 AND kind = 'incident' AND NOT unlisted
             AND ($3::integer[] IS NULL OR id IN (
                 SELECT source FROM links WHERE project_id = $1 AND target = ANY($3) AND relation = $4 AND until IS NULL AND since <= $2))
             AND (SELECT true FROM archivals WHERE (project_id, subject, archivals.id) = ($1, 'item', items.id)
                  AND since <= $2 AND (until IS NULL OR until > $2)) IS NULL
           ORDER BY id"#,
        access.project_id(),
        change,
        cases,
        links::field_relation(Kind::Incident, "case")
    );
    let briefs = rows.map(|row| {
        let kinds::Incident { title, status, severity, case, fixed_in, .. } = row.content.0;
        Brief {
            key: row.key,
            title,
            status: status.unwrap_or(Status::New),
            severity,
            case,
            fixed_in,
            status_since: row.change,
        }
    });
    let mut briefs = briefs.fetch_all(access.pool()).await?;
    briefs.sort_by_key(|brief| (brief.severity.is_none(), brief.severity));
    Ok(briefs)
}

pub async fn open(access: &Access, change: i64, cases: Option<&[i32]>) -> Result<Vec<Brief>> {
    Ok(list(access, change, cases).await?.into_iter().filter(|incident| incident.status.is_open()).collect())
}

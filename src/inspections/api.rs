use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::measures::{self, Measures};
use super::progress::{Decision, Duty, Finding, Perspective};
use super::subjects::Subject;
use super::{Action, Phase};
use crate::app::App;
use crate::error::Result;
use crate::items::{self, Glossary, Key, Kind};
use crate::kinds::Inspection;
use crate::projects::Access;
use crate::web::{Json, Path};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new().routes(routes!(show, act))
}

#[derive(Serialize, ToSchema)]
struct ReviewProgress {
    #[schema(inline)]
    phase: Phase,
    subjects: Vec<Subject>,
    people: Vec<Reviewer>,
    checklist: Vec<String>,
    /// Until the meeting, only your own.
    findings: Vec<Noted>,
    /// Null until the meeting.
    measures: Option<Measures>,
    #[schema(inline)]
    decision: Option<Decision>,
}

#[derive(Serialize, ToSchema)]
struct Reviewer {
    name: String,
    #[schema(inline)]
    role: Duty,
    #[schema(inline)]
    perspective: Option<Perspective>,
    /// Of their preparation, once it is finished.
    minutes: Option<f64>,
}

#[derive(Serialize, ToSchema)]
struct Noted {
    author: String,
    #[serde(flatten)]
    finding: Finding,
}

/// How far this review has got, and the findings that you may see
#[utoipa::path(get, path = "/inspections/{key}/progress", tag = "inspections", responses((status = 200, body = ReviewProgress)))]
async fn show(access: Access, Path(Key { key }): Path<Key>) -> Result<Json<ReviewProgress>> {
    let (item, glossary) =
        (items::get(&access, Some(Kind::Inspection), &key).await?, Glossary::of(&access).await?);
    let progress = super::progress(access.pool(), access.project_id(), item.id, i64::MAX).await?;
    let people = progress.people.iter().map(|person| Reviewer {
        name: glossary.name(person.id).into(),
        role: person.role,
        perspective: person.perspective,
        minutes: person.minutes,
    });
    let findings = progress
        .visible_to(Some(access.user().id))
        .into_iter()
        .map(|finding| Noted { author: glossary.name(finding.by).into(), finding: finding.clone() });
    Ok(Json(ReviewProgress {
        phase: progress.phase(),
        people: people.collect(),
        findings: findings.collect(),
        measures: measures::of(&progress, item.content.typed::<Inspection>()?.size)?,
        decision: progress.decision.map(|(decision, _)| decision),
        subjects: progress.subjects,
        checklist: progress.checklist,
    }))
}

/// Do the next thing in this review
#[utoipa::path(post, path = "/inspections/{key}/progress", tag = "inspections", responses((status = 200, body = ReviewProgress)))]
async fn act(access: Access, path: Path<Key>, Json(action): Json<Action>) -> Result<Json<ReviewProgress>> {
    super::act(&access, &path.0.key, action).await?;
    show(access, path).await
}

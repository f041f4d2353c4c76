//! What a build's reports come to. Earlier figures are kept, for views of the past.

use serde::Serialize;
use sqlx::PgConnection;
use sqlx::types::Json;
use utoipa::ToSchema;

use super::Sort;
use crate::changes::Change;
use crate::error::Result;
use crate::formats::coverage::{self, Coverage};
use crate::formats::mutation::{self, Mutation};
use crate::projects::Access;
use crate::verdicts::{self, Scope};
use crate::web::{Listing, Paging};
use crate::{graph, text};

#[derive(Serialize, ToSchema)]
pub struct Figures<Totals, Gap> {
    #[serde(flatten)]
    pub totals: Totals,
    /// The most complex uncovered code, or the first mutants that were not detected.
    pub gaps: Vec<Gap>,
}

/// Merges the reports that stand, and stores the outcome. A report that was `added` only has to join the last outcome.
pub async fn work_out<S: Sort>(change: &mut Change<'_>, build: i32, added: bool) -> Result<S::Totals> {
    let project = change.project_id();
    let stored = sqlx::query_scalar!(
        r#"WITH cleared AS (UPDATE code_figures SET content = NULL WHERE (project_id, build_id, sort) = ($1, $2, $3) AND content IS NOT NULL)
           SELECT content AS "content!" FROM code_figures WHERE (project_id, build_id, sort) = ($1, $2, $3) AND content IS NOT NULL AND $4
           UNION ALL SELECT content FROM code_reports WHERE (project_id, build_id, sort) = ($1, $2, $3) AND until IS NULL AND (NOT $4 OR since = $5)"#,
        project,
        build,
        S::NAME,
        added,
        change.number()
    );
    let stored = stored.fetch_all(change.db()).await?;
    let any = !stored.is_empty();
    let merging = change.access().app().compute(move || {
        let mut merged = S::default();
        for content in stored {
            merged.merge(postcard::from_bytes(&zstd::decode_all(&content[..])?)?);
        }
        Ok((merged.figures(), merged.packed()?))
    });
    let ((totals, gaps), content) = merging.await?;
    sqlx::query!(
        "INSERT INTO code_figures VALUES ($1, $2, $3, $4, $5, $6, $7)",
        project,
        build,
        S::NAME,
        change.number(),
        any.then_some(serde_json::to_value(totals)?),
        any.then_some(serde_json::to_value(gaps)?),
        content
    )
    .execute(change.db())
    .await?;
    Ok(totals)
}

pub async fn at<S: Sort>(
    db: &mut PgConnection,
    project: i32,
    build: i32,
    change: i64,
) -> Result<Option<Figures<S::Totals, S::Gap>>> {
    let found = sqlx::query!(
        "SELECT totals, gaps FROM code_figures WHERE project_id = $1 AND build_id = $2 AND sort = $3 AND change <= $4 ORDER BY change DESC LIMIT 1",
        project,
        build,
        S::NAME,
        change
    );
    let Some((totals, gaps)) = found.fetch_optional(db).await?.and_then(|row| row.totals.zip(row.gaps))
    else {
        return Ok(None);
    };
    Ok(Some(Figures { totals: serde_json::from_value(totals)?, gaps: serde_json::from_value(gaps)? }))
}

#[derive(Default, Serialize, ToSchema)]
pub struct Measured {
    pub build: String,
    pub coverage: Option<coverage::Totals>,
    pub mutation: Option<mutation::Totals>,
    /// Whether it has runs, and all are on side branches.
    pub on_side_branch: bool,
    #[serde(skip)]
    id: i32,
}

/// One of the three shares that can be charted, and held to a limit.
#[derive(Clone, Copy, strum::VariantArray)]
pub enum Share {
    Lines,
    Branches,
    Mutants,
}

impl Share {
    pub fn label(self) -> &'static str {
        ["Lines covered", "Branches covered", "Mutants detected"][self as usize]
    }
}

impl Measured {
    /// A part and its whole, which is 0 where no report says.
    pub fn share(&self, share: Share) -> (usize, usize) {
        let (coverage, mutation) = (self.coverage.unwrap_or_default(), self.mutation.unwrap_or_default());
        match share {
            Share::Lines => (coverage.lines_covered, coverage.lines_total),
            Share::Branches => (coverage.branches_covered, coverage.branches_total),
            Share::Mutants => (mutation.detected, mutation.mutants),
        }
    }

    pub fn percent(&self, share: Share) -> Option<f64> {
        text::percent(self.share(share).0, self.share(share).1)
    }

    pub async fn of(access: &Access, id: i32, build: String, change: i64) -> Result<Self> {
        let (project, db) = (access.project_id(), &mut *access.connection().await?);
        let coverage = at::<Coverage>(db, project, id, change).await?.map(|figures| figures.totals);
        let mutation = at::<Mutation>(db, project, id, change).await?.map(|figures| figures.totals);
        Ok(Self { build, coverage, mutation, on_side_branch: false, id })
    }

    /// Of the scope's build, or else of its latest: an older build's figures would be out of date.
    pub async fn in_scope(access: &Access, scope: &Scope) -> Result<Self> {
        match scope.build.clone().or(verdicts::recent_builds(access, scope, 1).await?.pop()) {
            Some(build) => Self::of(access, build.id, build.name, scope.graph.moment.change).await,
            None => Ok(Self::default()),
        }
    }
}

/// The builds that have had reports, the most recently named first.
pub async fn list(access: &Access, paging: &Paging) -> Result<Listing<Measured>> {
    let (graph, words) = (graph::now(access).await?, text::like_patterns(paging.words()));
    let rows = sqlx::query!(
        r#"WITH measured AS (SELECT DISTINCT build_id AS id FROM code_figures WHERE project_id = $1 AND (cardinality($2::text[]) = 0
                             OR build_id IN (SELECT build_id FROM build_names WHERE project_id = $1 AND folded_name LIKE ALL($2))))
           SELECT id, (SELECT name FROM builds WHERE project_id = $1 AND id = page.id) AS "build!", (SELECT count(*) FROM measured) AS "total!",
                  (SELECT totals FROM code_figures WHERE (project_id, build_id, sort) = ($1, id, 'coverage') ORDER BY change DESC LIMIT 1) AS "coverage: Json<coverage::Totals>",
                  (SELECT totals FROM code_figures WHERE (project_id, build_id, sort) = ($1, id, 'mutation') ORDER BY change DESC LIMIT 1) AS "mutation: Json<mutation::Totals>",
                  (SELECT array_agg(DISTINCT coalesce(branch, '')) FROM runs WHERE project_id = $1 AND build_id = page.id) AS branches
           FROM (SELECT id FROM measured WHERE id < $3 ORDER BY id DESC LIMIT $4) page ORDER BY id DESC"#,
        access.project_id(),
        &words,
        paging.after()?.unwrap_or(i32::MAX),
        paging.fetch()
    );
    let rows = rows.fetch_all(access.pool()).await?;
    let total = rows.first().map_or(0, |row| row.total);
    let measured = rows.into_iter().map(|row| Measured {
        build: row.build,
        coverage: row.coverage.map(|totals| totals.0),
        mutation: row.mutation.map(|totals| totals.0),
        on_side_branch: row.branches.is_some_and(|branches| {
            !branches.iter().any(|branch| branch.is_empty() || graph.counts_as_main(branch))
        }),
        id: row.id,
    });
    Ok(paging.keyset(measured.collect(), total, |one| one.id.to_string()))
}

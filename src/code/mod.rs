//! Code coverage and mutation testing. Reports belong to a build, whose figures are those of all its reports merged.

pub mod api;
pub mod figures;
pub mod pages;
mod sorts;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use utoipa::ToSchema;

pub use sorts::Sort;

use crate::changes::{Change, Entry, Why};
use crate::error::{Error, Result};
use crate::formats::coverage::Coverage;
use crate::formats::mutation::Mutation;
use crate::imports::refusals;
use crate::imports::unpack::{self, Unpacked};
use crate::projects::{Access, Role};
use crate::web::upload::File;
use crate::{builds, text};

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Added<Totals> {
    /// Of all the build's reports of this sort together.
    #[serde(flatten)]
    pub totals: Totals,
    /// The id by which the upload can be withdrawn.
    pub report: i32,
    /// Whether the build had it already, so that nothing changed.
    pub repeat: bool,
    pub warnings: Vec<String>,
}

/// Waits for an upload's files, and adds them to a build. A refusal is noted for the import page.
pub async fn add<S: Sort>(
    access: &Access,
    build: &str,
    files: impl Future<Output = Result<Vec<File>>>,
) -> Result<Added<S::Totals>> {
    access.require(Role::Tester)?;
    let work = async {
        let (build, files) = (text::required("build", build, text::NAME_LIMIT)?, files.await?);
        store::<S>(access, &build, access.app().compute(move || read::<S>(files)).await?).await
    };
    refusals::noting(access, &[&Some(S::NAME.into()), &Some(build.into())], work).await
}

struct Upload {
    format: String,
    filename: Option<String>,
    content: Vec<u8>,
    fingerprint: Vec<u8>,
    warnings: Vec<String>,
}

fn read<S: Sort>(files: Vec<File>) -> Result<Upload> {
    let fingerprint = Sha256::digest(files.iter().flat_map(|file| file.hash).collect::<Vec<_>>()).to_vec();
    let (mut upload, mut merged, mut format) = (Unpacked::new(files)?, S::default(), None);
    let (mut reports, mut others) = (vec![], vec![]);
    for file in 0..upload.files.len() {
        if upload.files[file].is_zip {
            continue;
        }
        let found = upload.read(file, S::read)?;
        if found.is_some() { &mut reports } else { &mut others }.push(file);
        if let Some((found, report)) = found {
            format.get_or_insert(found);
            merged.merge(report);
        }
    }
    Ok(Upload {
        format: format.ok_or_else(|| {
            Error::Invalid(format!("The upload holds no {} report. Casebook reads {}.", S::NAME, S::FORMATS))
        })?,
        filename: upload.filename(reports)?,
        content: merged.packed()?,
        warnings: unpack::listed(&format!("Passed over, as no {} report", S::NAME), upload.paths(others))
            .into_iter()
            .collect(),
        fingerprint,
    })
}

async fn store<S: Sort>(access: &Access, build: &str, upload: Upload) -> Result<Added<S::Totals>> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let (project, build) = (access.project_id(), builds::named(&mut change, build).await?);
    let same = sqlx::query_scalar!(
        "SELECT id FROM code_reports WHERE project_id = $1 AND build_id = $2 AND sort = $3 AND fingerprint = $4 AND until IS NULL",
        project,
        build.id,
        S::NAME,
        upload.fingerprint
    );
    if let Some(report) = same.fetch_optional(change.db()).await? {
        let totals =
            figures::at::<S>(change.db(), project, build.id, i64::MAX).await?.map(|figures| figures.totals);
        return Ok(Added { totals: totals.unwrap_or_default(), report, repeat: true, warnings: vec![] });
    }
    change.cover(&upload.content);
    let report = sqlx::query_scalar!(
        "INSERT INTO code_reports SELECT $1, coalesce(max(id), 0) + 1, $2, $3, $4, $5, $6, $7, $8 FROM code_reports WHERE project_id = $1 RETURNING id",
        project,
        build.id,
        S::NAME,
        upload.format,
        upload.filename,
        upload.fingerprint,
        upload.content,
        change.number()
    );
    let report = report.fetch_one(change.db()).await?;
    let totals = figures::work_out::<S>(&mut change, build.id, true).await?;
    change
        .commit(Entry::new(
            "code.import",
            format!("Added the {} report {report} to the build {}", S::NAME, build.name),
        ))
        .await?;
    Ok(Added { totals, report, repeat: false, warnings: upload.warnings })
}

pub async fn withdraw(access: &Access, id: i32, why: Why) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let report = sqlx::query!(
        "UPDATE code_reports SET until = $3 WHERE project_id = $1 AND id = $2 AND until IS NULL RETURNING build_id, sort",
        access.project_id(),
        id,
        change.number()
    );
    let report = report
        .fetch_optional(change.db())
        .await?
        .ok_or_else(|| Error::NotFound(format!("There is no report {id} that stands.")))?;
    match &*report.sort {
        Coverage::NAME => {
            figures::work_out::<Coverage>(&mut change, report.build_id, false).await.map(drop)?
        }
        _ => figures::work_out::<Mutation>(&mut change, report.build_id, false).await.map(drop)?,
    }
    change
        .commit(Entry {
            why,
            ..Entry::new("code.withdraw", format!("Withdrew the {} report {id}", report.sort))
        })
        .await
}

#[derive(Serialize, ToSchema)]
pub struct CodeReport {
    pub id: i32,
    /// `coverage` or `mutation`.
    pub sort: String,
    pub format: String,
    pub filename: Option<String>,
    pub time: DateTime<Utc>,
    pub withdrawn: bool,
}

pub async fn reports(access: &Access, build: i32) -> Result<Vec<CodeReport>> {
    let reports = sqlx::query_as!(
        CodeReport,
        r#"SELECT id, sort, format, filename, until IS NOT NULL AS "withdrawn!", (SELECT time FROM changes WHERE project_id = $1 AND number = since) AS "time!"
           FROM code_reports WHERE project_id = $1 AND build_id = $2 ORDER BY id"#,
        access.project_id(),
        build
    );
    Ok(reports.fetch_all(access.pool()).await?)
}

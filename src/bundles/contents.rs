//! What goes into a bundle, and the record of each one that was made.

use foldhash::HashSet;
use serde_json::json;

use super::Bundle;
use crate::approvals::{self, Review, State};
use crate::attachments;
use crate::changes::{Change, Entry, trail};
use crate::documents::Records;
use crate::documents::export::standalone;
use crate::documents::version::{self, Version, Wanted};
use crate::error::{Error, Result};
use crate::incidents;
use crate::items::{self, Kind, revisions};
use crate::kinds::Summary;
use crate::matrix::cases::{CaseFilter, Cases};
use crate::matrix::{self, Matrix, VerdictFilter};
use crate::projects::{Access, Role};
use crate::verdicts::{ScopeQuery, tree};
use crate::web::Paging;

/// A bundle is made in memory.
const ATTACHMENT_LIMIT: i64 = 500 << 20;

impl Bundle {
    /// The bundle of an approved summary, by default its newest revision. Its hash is recorded.
    pub async fn of(access: &Access, key: &str, wanted: Option<i32>) -> Result<Self> {
        let item = items::get(access, Some(Kind::Summary), key).await?;
        let reviews = approvals::of_item(access, item.id).await?;
        let review = wanted
            .map_or(version::standing(&reviews, &item), |id| reviews.iter().find(|review| review.id == id));
        let review = review.filter(|review| matches!(review.state, State::Approved | State::Superseded));
        let review = review.ok_or_else(|| {
            Error::Conflict(format!(
                "A bundle is made of an approved summary, and this version of {} is not. For an earlier one, give its `review`.",
                item.key
            ))
        })?;
        let bundle = Self::gather(access, review).await?;
        let mut change = Change::begin(access, Role::Viewer).await?;
        let hash = bundle.hash();
        let recorded = sqlx::query!(
            "INSERT INTO bundles VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
            access.project_id(),
            review.id,
            hash,
            change.number()
        );
        if recorded.execute(change.db()).await?.rows_affected() > 0 {
            change
                .commit(Entry::on(
                    item.id,
                    "bundle.make",
                    format!("Made the evidence bundle {hash} of {}", item.key),
                ))
                .await?;
        }
        Ok(bundle)
    }

    /// Everything is read as it stood when the summary was put up.
    async fn gather(access: &Access, review: &Review) -> Result<Self> {
        let Summary { plan, build, .. } =
            revisions::content(access, review.item_id, review.revision).await?.typed()?;
        let scope = ScopeQuery {
            plan,
            build,
            at: Some(crate::changes::Instant(review.submitted_at)),
            ..ScopeQuery::default()
        };
        let matrix = Matrix::load(access, &scope, None).await?;
        let mut bundle = Self::default();
        bundle.add_document(access, "summary", review).await?;
        let plan = matrix.plan();
        if let Some(plan) = plan {
            let signed_by_then = |of_plan: &&Review| {
                of_plan.revision == plan.revision
                    && of_plan
                        .signatures
                        .iter()
                        .all(|one| one.approves == Some(true) && one.change < Some(review.change))
            };
            match approvals::of_item(access, plan.id).await?.iter().find(signed_by_then) {
                Some(approved) => bundle.add_document(access, "plan", approved).await?,
                None => bundle.add(
                    "plan/content.json",
                    serde_json::to_vec_pretty(&revisions::content(access, plan.id, plan.revision).await?)?,
                ),
            }
        }
        bundle.add_cited(access, review, &matrix).await?;
        bundle.add("matrix.csv", matrix::export::whole_csv(access, &matrix).await?);
        let cases = Cases::of(&matrix)
            .page(access, &VerdictFilter::default(), &CaseFilter::default(), &Paging::everything())
            .await?;
        bundle.add("results.json", serde_json::to_vec_pretty(&cases.items)?);
        let signed =
            review.signatures.iter().filter_map(|signature| signature.change).max().unwrap_or(review.change);
        bundle.add("changes.jsonl", trail::export(access, signed).await?);

        let mut items: HashSet<i32> = tree::linked_cases(&matrix.rows);
        items.extend(matrix.rows.iter().map(|row| row.id).chain(matrix.evaluation.deciding_runs()));
        items.extend(plan.map(|plan| plan.id).into_iter().chain([review.item_id]));
        let files = attachments::as_of(access, &Vec::from_iter(items), review.change).await?;
        if files.iter().map(|file| file.size).sum::<i64>() > ATTACHMENT_LIMIT {
            return Err(Error::TooLarge(format!(
                "The attachments come to over {} MiB, which is too much for a bundle.",
                ATTACHMENT_LIMIT >> 20
            )));
        }
        for file in files {
            bundle.add(
                format!("attachments/{}/{}-{}", plain(&file.key), file.id, plain(&file.name)),
                attachments::read(access, &file.hash).await?,
            );
        }
        Ok(bundle)
    }

    /// The plan and its specifications, the build's transmittals, the logs that decide, and the open incidents.
    async fn add_cited(&mut self, access: &Access, review: &Review, matrix: &Matrix) -> Result<()> {
        let (records, build) =
            (Records::frozen_by(access, review).await?, matrix.evaluation.scope.build.as_ref());
        let mut cited =
            records.naming_build(Kind::Transmittal, "build", build.map(|build| build.name.as_str())).await?;
        let mut ids = Vec::from_iter(matrix.evaluation.deciding_runs());
        if let Some(plan) = matrix.plan() {
            ids.push(plan.id);
            cited.extend(
                records
                    .documents_of(plan.id)
                    .await?
                    .into_iter()
                    .filter(|item| matches!(item.kind, Kind::Design | Kind::Procedure)),
            );
        }
        let open = incidents::open(access, records.change(), None).await?;
        ids.extend(
            records.ids(&open.iter().map(|incident| incident.key.as_str()).collect::<Vec<_>>()).await?,
        );
        cited.extend(records.active(&ids).await?);
        for item in &cited {
            let document = Version::read(&records, item, Wanted::Standing).await?.document;
            self.add(
                format!("documents/{}-{}.html", item.id, plain(&item.key)),
                standalone(access, document).await?,
            );
        }
        Ok(())
    }

    async fn add_document(&mut self, access: &Access, folder: &str, review: &Review) -> Result<()> {
        self.add(format!("{folder}/document.json"), approvals::frozen_bytes(access, review).await?);
        self.add(
            format!("{folder}/document.html"),
            standalone(access, approvals::frozen(access, review).await?).await?,
        );
        let signed = json!({"key": review.key, "revision": review.revision, "hash": review.hash, "signatures": review.signatures});
        self.add(format!("{folder}/signatures.json"), serde_json::to_vec_pretty(&signed)?);
        Ok(())
    }
}

/// A name that any file system takes.
fn plain(name: &str) -> String {
    name.replace(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter), "_")
}

//! What has changed since the previous summary of the same plan.

use crate::approvals;
use crate::baselines::compare::{self, Compared, Difference};
use crate::changes::Instant;
use crate::documents::Records;
use crate::documents::model::{Block, Cell};
use crate::error::Result;
use crate::incidents::{self, Brief};
use crate::items::{Item, Kind};
use crate::kinds::Summary;
use crate::matrix::Matrix;
use crate::text;
use crate::web::pages::query;

pub struct Previous {
    item: Item,
    differences: Vec<Compared>,
    /// The keys of the incidents that were open then.
    open: Vec<String>,
    /// The page with the whole comparison.
    path: String,
}

impl Previous {
    /// The last one created before this. It is read as it was last put up for approval, or else as it was last saved.
    pub async fn load(records: &Records<'_>, item: &Item, matrix: &Matrix) -> Result<Option<Self>> {
        let Some(plan) = matrix.plan() else { return Ok(None) };
        let others = records.referrers(Kind::Summary, "plan", &[plan.id]).await?.into_iter();
        let Some(other) = others.filter(|other| other.id < item.id).max_by_key(|other| other.id) else {
            return Ok(None);
        };
        let reviews = approvals::of_item(records.access, other.id).await?;
        let frozen = reviews
            .iter()
            .find(|review| review.change <= records.change() && review.revision == other.revision);
        let then = Records::at(
            records.access,
            Some(Instant(frozen.map_or(other.updated_at, |review| review.submitted_at))),
        )
        .await?;
        let Summary { build, .. } = other.content.typed()?;
        let scope = then.scope(Some(plan.key.into()), build);
        let (from, to) = (scope.build.as_deref().unwrap_or_default(), item.content.text("build"));
        let sides = [
            ("plan", plan.key),
            ("from_build", from),
            ("from_at", &then.instant()),
            ("to_build", to),
            ("to_at", &records.instant()),
        ];
        Ok(Some(Self {
            differences: compare::between(&then.matrix(&scope).await?, matrix),
            open: incidents::open(records.access, then.change(), None)
                .await?
                .into_iter()
                .map(|incident| incident.key.clone())
                .collect(),
            path: format!("/comparison?{}", query(sides)),
            item: other,
        }))
    }

    pub fn sentence<'a>(&self, open: impl Iterator<Item = &'a Brief>) -> Block {
        let kinds = [
            Difference::Fixed,
            Difference::Improved,
            Difference::Broken,
            Difference::Changed,
            Difference::Added,
            Difference::Removed,
        ];
        let counts = kinds.map(|kind| {
            (kind, self.differences.iter().filter(|row| row.differences.contains(&kind)).count())
        });
        let counts: Vec<String> = counts
            .iter()
            .filter(|(_, count)| *count > 0)
            .map(|(kind, count)| format!("{count} {kind}"))
            .collect();
        let requirements = if counts.is_empty() { "no difference".into() } else { counts.join(", ") };
        let open: Vec<&String> = open.map(|incident| &incident.key).collect();
        let opened = open.iter().filter(|key| !self.open.contains(key)).count();
        let build = Some(self.item.content.text("build"))
            .filter(|build| !build.is_empty())
            .map_or_else(String::new, |build| format!(", on build {build}"));
        Block::sentence(format!(
            "The previous summary was {}{build}. Requirements since then: {requirements}. Incidents: {opened} newly open, {} no longer open.",
            self.item.key,
            self.open.len() + opened - open.len()
        ))
    }

    pub fn table(&self, records: &Records) -> Option<Block> {
        let rows = self.differences.iter().map(|row| {
            let differences: Vec<String> = row.differences.iter().map(ToString::to_string).collect();
            [
                Cell::key(Kind::Requirement, &row.key),
                Cell::brief(&row.title),
                Cell::plain(text::label(&differences.join(", "))),
                Cell::verdict(row.before),
                Cell::verdict(row.after),
            ]
        });
        records.table(
            "Changes since the previous summary",
            &["Requirement", "Title", "Difference", "Then", "Now"],
            rows,
            self.path.clone(),
        )
    }
}

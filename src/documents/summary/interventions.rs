//! What people did in a report's period that could have made green out of red.

use foldhash::{HashMap, HashSet};
use sqlx::types::Json;

use super::Report;
use crate::changes::trail;
use crate::documents::derived::why;
use crate::documents::model::{Block, Cell};
use crate::error::Result;
use crate::items::{Content, Kind};
use crate::results::retracted::{self, Retracted};
use crate::text::{self, counted};
use crate::verdicts::tree::Selection;

/// The fields that can change a verdict or the gate without making any evidence stale.
const TELLING: [(Kind, &[&str]); 4] = [
    (Kind::Requirement, &["parent", "heading", "priority"]),
    (
        Kind::Plan,
        &[
            "parent",
            "requirements",
            "exclusions",
            "environments",
            "environment_tags",
            "branch",
            "no_carry_over",
            "exit_criteria",
        ],
    ),
    (Kind::Case, &["tags"]),
    (Kind::Incident, &["severity", "status"]),
];

/// The change, what it was done to, and what was done.
type Step = (i64, Cell, String);

/// Which requirements, cases and plans bear on the report, or would if they were not archived.
struct Bearing<'a> {
    report: &'a Report<'a>,
    selection: Selection,
    linked: HashSet<i32>,
}

impl Bearing<'_> {
    fn on(&self, kind: Kind, id: i32) -> bool {
        let (graph, evaluation) = (&self.report.records.graph, &self.report.matrix.evaluation);
        match kind {
            Kind::Requirement => self.selection.covers(graph, id),
            Kind::Case => {
                self.linked.contains(&id)
                    || evaluation.archived.contains_key(&id)
                    || evaluation.case(id).is_some_and(|case| !case.cells.is_empty())
            }
            Kind::Plan => {
                evaluation.scope.plan.is_some_and(|plan| graph.lineage(id).any(|above| above.id == plan))
            }
            _ => kind == Kind::Incident,
        }
    }
}

impl Report<'_> {
    pub(super) async fn interventions(&self) -> Result<Option<Block>> {
        let graph = &self.records.graph;
        let requirements = self.matrix.rows.iter().filter_map(|row| graph.item(row.id));
        let linked = requirements
            .flat_map(|requirement| graph.links(&requirement).map(|link| link.case).collect::<Vec<_>>());
        let bearing = Bearing {
            report: self,
            selection: Selection::of(&self.matrix.evaluation.scope),
            linked: linked.collect(),
        };
        let mut steps = self.archivals(&bearing).await?;
        steps.extend(self.ended_links(&bearing).await?);
        steps.extend(self.retractions().await?);
        steps.extend(self.edits(&bearing).await?);
        steps.extend(self.settings().await?);
        steps.sort_by_key(|(change, ..)| -change);
        let made = trail::authorships(
            self.records.access,
            steps.iter().take(self.records.limit).map(|(change, ..)| *change).collect(),
        )
        .await?;
        let rows = steps.into_iter().map(|(change, subject, what)| {
            let made = &made[&change];
            [subject, Cell::brief(&what), Cell::plain(&made.author), Cell::time(made.time), why(&made.reason)]
        });
        Ok(self.records.table(
            "Changes that could have made green out of red",
            &["Item", "What was done", "By", "When", "Why"],
            rows,
            "/changes".into(),
        ))
    }

    async fn archivals(&self, bearing: &Bearing<'_>) -> Result<Vec<Step>> {
        let graph = &self.records.graph;
        let found = sqlx::query!(
            r#"SELECT archivals.id, since, kind AS "kind?: Kind", key AS "key?" FROM archivals
               LEFT JOIN LATERAL (SELECT kind, key FROM items WHERE subject = 'item' AND project_id = $1 AND id = archivals.id LIMIT 1) item ON true
               WHERE project_id = $1 AND since > $2 AND since <= $3 AND (until IS NULL OR until > $3) ORDER BY id"#,
            self.records.access.project_id(),
            self.since,
            self.records.change()
        );
        let steps = found.fetch_all(self.records.access.pool()).await?.into_iter().filter_map(|row| {
            let Some((kind, key)) = row.kind.zip(row.key) else {
                return Some((
                    row.since,
                    Cell::plain(graph.environment_name(row.id)?),
                    "Archived the environment.".into(),
                ));
            };
            let title = graph
                .item(row.id)
                .map_or_else(String::new, |item| format!(" {}", text::quoted(&item.outline.title)));
            let what = match (
                graph.item(graph.successor(row.id)).filter(|next| {
                    next.id != row.id && !self.matrix.evaluation.archived.contains_key(&row.id)
                }),
                self.matrix.evaluation.archived.get(&row.id),
            ) {
                (Some(next), _) => format!("Merged the case{title} into {}.", next.key),
                (_, Some(verdict)) => format!("Archived the case{title}, which {}.", verdict.predicate()),
                _ => format!("Archived the {kind}{title}."),
            };
            bearing.on(kind, row.id).then(|| (row.since, Cell::key(kind, &key), what))
        });
        Ok(steps.collect())
    }

    /// Confirming a suspect link ends it too, and starts another.
    async fn ended_links(&self, bearing: &Bearing<'_>) -> Result<Vec<Step>> {
        let graph = &self.records.graph;
        let found = sqlx::query!(
            r#"SELECT source, target, max(until) AS "until!" FROM links
               WHERE project_id = $1 AND relation = 'verifies' AND until > $2 AND until <= $3 GROUP BY source, target ORDER BY source, target"#,
            self.records.access.project_id(),
            self.since,
            self.records.change()
        );
        let steps = found.fetch_all(self.records.access.pool()).await?.into_iter().filter_map(|row| {
            let (case, requirement) = (graph.item(row.source)?, graph.item(row.target)?);
            let evaluation = &self.matrix.evaluation;
            let verdict = evaluation
                .case(case.id)
                .map(|case| case.verdict)
                .or(evaluation.archived.get(&case.id).copied());
            let standing =
                verdict.map_or_else(String::new, |verdict| format!(" The case {}.", verdict.predicate()));
            let what = match graph.link(requirement.id, case.id) {
                None => format!("Ended its link to {}.{standing}", requirement.key),
                Some(link) if link.since == row.until => {
                    format!("Confirmed that it still verifies {}, which had changed.", requirement.key)
                }
                Some(_) => return None,
            };
            bearing
                .on(Kind::Requirement, requirement.id)
                .then(|| (row.until, Cell::key(Kind::Case, case.key), what))
        });
        Ok(steps.collect())
    }

    async fn retractions(&self) -> Result<Vec<Step>> {
        let all = retracted::list(self.records.access, &self.matrix.evaluation.scope, self.since).await?;
        let runs = all
            .iter()
            .filter_map(|(_, gone)| if let Retracted::Many { run, .. } = gone { Some(*run) } else { None });
        let runs: HashMap<i32, Cell> = self
            .records
            .items(&runs.collect::<Vec<_>>())
            .await?
            .iter()
            .map(|run| (run.id, Cell::item(run)))
            .collect();
        let steps = all.into_iter().map(|(change, gone)| match gone {
            Retracted::Result(result) => (
                change,
                Cell::key(Kind::Case, &result.case),
                format!("Withdrew a result ({}) in {}.", result.outcome, result.run),
            ),
            Retracted::Many { run, upload, results, bad } => {
                let done = if upload { "Withdrew an upload" } else { "Archived the run" };
                (
                    change,
                    runs[&run].clone(),
                    format!("{done}, with {}: {bad} failed or blocked.", counted(results, "result")),
                )
            }
        });
        Ok(steps.collect())
    }

    async fn edits(&self, bearing: &Bearing<'_>) -> Result<Vec<Step>> {
        let found = sqlx::query!(
            r#"SELECT item_id, kind AS "kind: Kind", key, number, change, editorial, content AS "new: Json<Content>",
                      (SELECT content FROM revisions WHERE (project_id, item_id, number) = ($1, edit.item_id, edit.number - 1)) AS "old!: Json<Content>"
               FROM revisions edit, LATERAL (SELECT kind, key FROM items WHERE project_id = $1 AND id = item_id LIMIT 1) item
               WHERE project_id = $1 AND number > 1 AND change > $2 AND change <= $3 AND kind IN ('requirement', 'plan', 'case', 'incident')"#,
            self.records.access.project_id(),
            self.since,
            self.records.change()
        );
        let tags_matter = self
            .matrix
            .plan()
            .and_then(|plan| plan.plan)
            .is_some_and(|plan| !plan.environment_tags.is_empty());
        let steps = found.fetch_all(self.records.access.pool()).await?.into_iter().filter_map(|row| {
            let editorial = row.editorial && matches!(row.kind, Kind::Requirement | Kind::Case);
            let telling = TELLING.iter().find(|(kind, _)| *kind == row.kind)?.1;
            let fields = row.old.differences(&row.new, row.kind).filter(|field| match field.name {
                "tags" if !tags_matter => false,
                // One that was fixed and then verified is among the results.
                "status" => match (row.old.text("status"), row.new.text("status")) {
                    ("verified" | "rejected" | "duplicate", "closed") => false,
                    (_, "verified") => row.new.text("fixed_in").is_empty(),
                    (_, status) => matches!(status, "closed" | "rejected" | "duplicate"),
                },
                "priority" | "severity" if !row.old.0.0.contains_key(field.name) => false,
                name => telling.contains(&name) || editorial && field.widget.is_substantive(),
            });
            let said = |content: &Content, field| {
                Some(content.plain(field)).filter(|value| !value.is_empty()).unwrap_or("none".into())
            };
            let fields =
                fields.map(|field| match field.widget.is_brief() && !field.widget.is_substantive() {
                    true => format!(
                        "{}, from {} to {}",
                        text::fold(field.label),
                        said(&row.old, field),
                        said(&row.new, field)
                    ),
                    false => text::fold(field.label),
                });
            let fields = fields.collect::<Vec<_>>().join("; ");
            let former_parent = self.records.graph.find(row.kind, row.old.text("parent"));
            let bears = bearing.on(row.kind, row.item_id)
                || former_parent.is_some_and(|parent| bearing.on(row.kind, parent.id));
            let manner =
                if editorial { " It is marked as editorial, so the evidence stayed fresh." } else { "" };
            let subject =
                Cell { path: Some(row.kind.path(&row.key) + "/revisions"), ..Cell::key(row.kind, &row.key) };
            (bears && !fields.is_empty())
                .then(|| (row.change, subject, format!("Revision {} changed: {fields}.{manner}", row.number)))
        });
        Ok(steps.collect())
    }

    async fn settings(&self) -> Result<Vec<Step>> {
        let changes = sqlx::query_scalar!(
            r#"SELECT change AS "change!" FROM (
                   SELECT change, ROW(main_branches, silent_days_imported, silent_days_by_hand)::text AS rule,
                          lag(ROW(main_branches, silent_days_imported, silent_days_by_hand)::text) OVER (ORDER BY change) AS before
                   FROM settings WHERE project_id = $1
               ) settings WHERE change > $2 AND change <= $3 AND rule <> before"#,
            self.records.access.project_id(),
            self.since,
            self.records.change()
        );
        let what = "Changed the main branches, or the days after which a pass goes stale.";
        let changes = changes.fetch_all(self.records.access.pool()).await?.into_iter();
        Ok(changes
            .map(|change| (change, Cell::link("Settings", "/settings".into()), what.to_owned()))
            .collect())
    }
}

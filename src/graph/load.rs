//! Brings a graph up to date. Every query stops at `upto`, so nothing that its own transaction has
//! yet to commit can get in.

use std::sync::Arc;

use futures_util::TryStreamExt;
use sqlx::PgConnection;

use super::{Graph, NEVER, Node, Outline, Place, Span, Test, Version, test_identity};
use crate::error::{Error, Result};
use crate::items::Kind;
use crate::kinds::Plan;
use crate::projects::settings::Settings;
use crate::waivers::{Target, Waiver};
use crate::{cases, text};

/// What happened between two changes. It is fetched whole before any of it is applied, so that a
/// request which is dropped half way leaves the graph as it was.
pub struct News {
    upto: i64,
    revisions: Vec<Revised>,
    listed: Vec<(i32, i64)>,
    links: Vec<((i32, i32, i64), i64)>,
    tests: Vec<Test>,
    merges: Vec<(i32, i32, i64)>,
    environments: Vec<Place>,
    archivals: Vec<(bool, i32, Span)>,
    settings: Vec<(i64, Settings)>,
    waivers: Vec<Waiver>,
}

struct Revised {
    id: i32,
    kind: Kind,
    key: String,
    /// Whether it was created unlisted.
    unlisted: bool,
    automation: Option<u128>,
    substantive: bool,
    version: Version,
}

impl News {
    pub async fn fetch(db: &mut PgConnection, project: i32, after: i64, upto: i64) -> Result<Self> {
        let span = |since, until: Option<i64>| Span {
            since,
            until: until.filter(|until| *until <= upto).unwrap_or(NEVER),
        };
        let listed = sqlx::query!(
            r#"SELECT id, listed_since AS "since!" FROM items WHERE project_id = $1 AND listed_since > $2 AND listed_since <= $3"#,
            project,
            after,
            upto
        );
        let links = sqlx::query!(
            r#"SELECT target AS "target!", source AS "source!", since AS "since!", until FROM links
               WHERE project_id = $1 AND relation = 'verifies' AND since > $2 AND since <= $3
               UNION ALL
               SELECT target, source, since, until FROM links
               WHERE project_id = $1 AND relation = 'verifies' AND until > $2 AND until <= $3"#,
            project,
            after,
            upto
        );
        // Tests are numbered in the order of their changes, so the new ones are at the end of the index.
        let tests = sqlx::query!(
            "SELECT case_id, by_hand, variant FROM tests
             WHERE project_id = $1 AND since <= $3
               AND id > coalesce((SELECT id FROM tests WHERE project_id = $1 AND since <= $2 AND $2 > 0 ORDER BY id DESC LIMIT 1), 0)
             ORDER BY id",
            project,
            after,
            upto
        );
        let merges = sqlx::query!(
            "SELECT test_id, into_id, since FROM merges WHERE project_id = $1 AND since > $2 AND since <= $3",
            project,
            after,
            upto
        );
        let environments = sqlx::query!(
            "SELECT name, since FROM environments WHERE project_id = $1 AND since > $2 AND since <= $3 ORDER BY id",
            project,
            after,
            upto
        );
        let archivals = sqlx::query!(
            "SELECT subject, id, since, until FROM archivals WHERE project_id = $1 AND since <= $3 AND (since > $2 OR until > $2)",
            project,
            after,
            upto
        );
        let settings = sqlx::query!(
            "SELECT change, main_branches, silent_days_imported, silent_days_by_hand, authors_cannot_approve FROM settings
             WHERE project_id = $1 AND change > $2 AND change <= $3 ORDER BY change",
            project,
            after,
            upto
        );
        let waivers = sqlx::query!(
            "SELECT id, case_id, environment_id, variant, reason, last_day, until_next_result, since, until FROM waivers
             WHERE project_id = $1 AND since <= $3 AND (since > $2 OR until > $2)",
            project,
            after,
            upto
        );
        Ok(Self {
            upto,
            revisions: revisions(db, project, after, upto).await?,
            listed: listed.map(|row| (row.id, row.since)).fetch_all(&mut *db).await?,
            links: links
                .map(|row| ((row.target, row.source, row.since), span(row.since, row.until).until))
                .fetch_all(&mut *db)
                .await?,
            tests: tests
                .map(|row| Test {
                    case: row.case_id,
                    by_hand: row.by_hand,
                    variant: row.variant.into(),
                    merged: None,
                })
                .fetch_all(&mut *db)
                .await?,
            merges: merges.map(|row| (row.test_id, row.into_id, row.since)).fetch_all(&mut *db).await?,
            environments: environments
                .map(|row| Place { name: row.name, since: row.since, archivals: vec![] })
                .fetch_all(&mut *db)
                .await?,
            archivals: archivals
                .map(|row| (row.subject == "item", row.id, span(row.since, row.until)))
                .fetch_all(&mut *db)
                .await?,
            settings: settings
                .map(|row| {
                    let (silent_days_imported, silent_days_by_hand) =
                        (row.silent_days_imported, row.silent_days_by_hand);
                    (
                        row.change,
                        Settings {
                            main_branches: row.main_branches,
                            authors_cannot_approve: row.authors_cannot_approve,
                            silent_days_imported,
                            silent_days_by_hand,
                        },
                    )
                })
                .fetch_all(&mut *db)
                .await?,
            waivers: waivers
                .map(|row| Waiver {
                    id: row.id,
                    target: Target {
                        case: row.case_id,
                        environment: row.environment_id,
                        variant: row.variant,
                    },
                    reason: row.reason,
                    last_day: row.last_day,
                    until_next_result: row.until_next_result,
                    span: span(row.since, row.until),
                })
                .fetch_all(&mut *db)
                .await?,
        })
    }

    pub fn apply(self, graph: &mut Graph) {
        graph.change = self.upto;
        graph.keys.reserve(self.revisions.len());
        self.revisions.into_iter().for_each(|revised| graph.revise(revised));
        for (id, since) in self.listed {
            graph.node(id).into_iter().for_each(|node| node.listed_since = since);
        }
        graph.links.extend(self.links);
        graph.test_ids.reserve(self.tests.len());
        for test in self.tests {
            graph
                .test_ids
                .insert(test_identity(test.case, test.by_hand, &test.variant), graph.tests.len() as i32 + 1);
            graph.tests.push(test);
        }
        for (test, into, since) in self.merges {
            graph.tests[test as usize - 1].merged = Some((into, since));
            graph.successors.insert(graph.tests[test as usize - 1].case, graph.tests[into as usize - 1].case);
        }
        graph.environments.extend(self.environments);
        for (of_item, id, span) in self.archivals {
            let archivals = match of_item {
                true => graph.node(id).map(|node| &mut node.archivals),
                false => Some(&mut graph.environments[id as usize - 1].archivals),
            };
            if let Some(archivals) = archivals {
                archivals.retain(|known| known.since != span.since);
                archivals.push(span);
            }
        }
        graph.settings.extend(self.settings);
        graph.waivers.extend(self.waivers.into_iter().map(|waiver| (waiver.id, waiver)));
    }
}

async fn revisions(db: &mut PgConnection, project: i32, after: i64, upto: i64) -> Result<Vec<Revised>> {
    let rows = sqlx::query!(
        r#"SELECT id, kind AS "kind: Kind", key, unlisted OR listed_since IS NOT NULL AS "unlisted!", automation,
                  number, change, substantive, content::text AS "content!"
           FROM revisions, LATERAL (SELECT * FROM items WHERE project_id = $1 AND id = item_id LIMIT 1) item
           WHERE revisions.project_id = $1 AND change > $2 AND change <= $3 AND kind IN ('requirement', 'case', 'plan')"#,
        project,
        after,
        upto
    );
    let parsed = rows.fetch(db).map_err(Error::from).and_then(async |row| {
        let mut outline: Outline = serde_json::from_str(&row.content)?;
        if row.kind == Kind::Case && (row.automation.is_none() || row.number > 1) {
            outline.script = Some(cases::outline(serde_json::from_str(&row.content)?).into());
        }
        let plan =
            (row.kind == Kind::Plan).then(|| serde_json::from_str::<Box<Plan>>(&row.content)).transpose()?;
        Ok(Revised {
            id: row.id,
            kind: row.kind,
            key: row.key,
            unlisted: row.unlisted,
            automation: row.automation.and_then(|bytes| bytes.try_into().ok()).map(u128::from_be_bytes),
            substantive: row.substantive,
            version: Version { change: row.change, substantive_change: 0, outline, plan },
        })
    });
    let mut revisions: Vec<Revised> = parsed.try_collect().await?;
    revisions.sort_by_key(|revised| (revised.version.change, revised.id));
    Ok(revisions)
}

impl Graph {
    fn node(&mut self, id: i32) -> Option<&mut Node> {
        self.nodes.get_mut(id as usize)?.as_mut().map(Arc::make_mut)
    }

    fn revise(&mut self, Revised { id, kind, key, unlisted, automation, substantive, mut version }: Revised) {
        if self.nodes.len() <= id as usize {
            self.nodes.resize(id as usize + 1, None);
        }
        let node = Arc::make_mut(self.nodes[id as usize].get_or_insert_with(|| {
            self.keys.insert(text::fold(&key).into(), id);
            self.automated.extend(automation.map(|identity| (identity, id)));
            match kind {
                Kind::Requirement => self.requirements.push(id),
                Kind::Case => self.cases.push(id),
                _ => self.plans.push(id),
            }
            let listed_since = if unlisted { NEVER } else { version.change };
            Arc::new(Node {
                kind,
                key: key.into(),
                listed_since,
                automated: automation.is_some(),
                versions: Vec::with_capacity(1),
                archivals: vec![],
            })
        }));
        if let Some(previous) = node.versions.last() {
            version.substantive_change =
                if substantive { version.change } else { previous.substantive_change };
            for alias in &previous.outline.aliases {
                self.keys.remove(text::fold(alias).as_str());
            }
        }
        self.keys.extend(version.outline.aliases.iter().map(|alias| (text::fold(alias).into(), id)));
        node.versions.push(version);
    }
}

//! Takes a file's links to requirements in, as its fields are: only what it has changed since its last version.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::Doubts;
use super::identify::{ORIGINAL_ID, Target};
use super::origins::{Said, hash};
use crate::changes::Change;
use crate::error::Result;
use crate::formats::items::Entry;
use crate::graph::View;
use crate::items::Kind;
use crate::links::{self, VERIFIES};
use crate::text;

pub struct Verifying {
    graph: View,
    /// The requirements whose id in their file could not be their key, by that id, folded.
    renamed: HashMap<String, Vec<i32>>,
    /// For each case, every link that it has had: the requirement, and from and until which change.
    history: HashMap<i32, Vec<(i32, i64, i64)>>,
    /// Each is an entry and a requirement.
    made: Vec<(usize, i32)>,
    ended: Vec<(usize, i32)>,
}

fn slot(requirement: i64) -> i64 {
    hash(&format!("verifies\0{requirement}"))
}

impl Verifying {
    pub async fn new(change: &mut Change<'_>) -> Result<Self> {
        let (project, graph) = (change.project_id(), change.graph().await?);
        let mut this = Self {
            graph,
            renamed: HashMap::default(),
            history: HashMap::default(),
            made: vec![],
            ended: vec![],
        };
        let requirements = sqlx::query!(
            "SELECT id, (SELECT content -> 'custom' ->> $2 FROM revisions WHERE (project_id, item_id, number) = ($1, id, revision)) AS original
             FROM items WHERE project_id = $1 AND kind = 'requirement' AND NOT archived",
            project,
            ORIGINAL_ID
        );
        for (id, original) in requirements
            .fetch_all(change.db())
            .await?
            .into_iter()
            .filter_map(|row| Some((row.id, row.original?)))
        {
            this.renamed.entry(text::fold(&original)).or_default().push(id);
        }
        let links = sqlx::query!(
            "SELECT source, target, since, until FROM links WHERE project_id = $1 AND relation = 'verifies'",
            project
        );
        for link in links.fetch_all(change.db()).await? {
            this.history.entry(link.source).or_default().push((
                link.target,
                link.since,
                link.until.unwrap_or(i64::MAX),
            ));
        }
        Ok(this)
    }

    /// A refusal says why.
    fn requirement(&self, name: &str, is_own: bool) -> Result<i32, String> {
        let by_key = self.graph.find(Kind::Requirement, name).map(|found| found.id);
        let by_old_id = self
            .renamed
            .get(&text::fold(name))
            .filter(|_| !is_own || by_key.is_none())
            .into_iter()
            .flatten()
            .copied();
        let found: Vec<_> = BTreeSet::from_iter(by_key.into_iter().chain(by_old_id))
            .into_iter()
            .filter_map(|id| self.graph.active(id))
            .collect();
        match &found[..] {
            [only] if !only.outline.heading => Ok(only.id),
            [one, other, ..] => Err(format!(
                "{} could be {} or {}, which was imported with that id, so no link was made.",
                text::quoted(name),
                one.key,
                other.key
            )),
            _ => Err(format!(
                "There is no requirement {} that can be verified, so no link was made. Import it, and then this file again.",
                text::quoted(name)
            )),
        }
    }

    /// Says whether the entry's links change, and notes them in `said`.
    pub fn follow(
        &mut self,
        index: usize,
        entry: &Entry,
        target: &Target,
        said: &mut Said,
        doubts: &mut Doubts,
    ) -> bool {
        let (case, counts) = (target.item.unwrap_or(0), (self.made.len(), self.ended.len()));
        let mut before: BTreeSet<i32> =
            said.extract_if(.., |name, id| *name == slot(*id)).map(|(_, id)| id as i32).collect();
        if let Some(then) = target.exported_at {
            let held = self
                .history
                .get(&case)
                .into_iter()
                .flatten()
                .filter(|(_, since, until)| (*since..*until).contains(&then));
            before.extend(held.map(|(requirement, ..)| *requirement));
        }
        let found = entry.verifies.iter().map(|name| {
            self.requirement(name, target.is_own).map_err(|why| doubts.add(&entry.place, why)).ok()
        });
        let found: Vec<Option<i32>> = found.collect();
        let mut now: BTreeSet<i32> = found.iter().flatten().copied().collect();
        if found.contains(&None) {
            now.extend(&before);
        }
        let holds = |requirement: i32| self.graph.link(requirement, case).is_some();
        self.made.extend(now.difference(&before).filter(|new| !holds(**new)).map(|new| (index, *new)));
        for old in
            before.difference(&now).filter(|old| holds(**old)).filter_map(|old| self.graph.active(*old))
        {
            doubts.add(&entry.place, format!("It no longer names {}, so that link ends.", old.key));
            self.ended.push((index, old.id));
        }
        said.extend(now.into_iter().map(|id| (slot(id.into()), id.into())));
        counts != (self.made.len(), self.ended.len())
    }

    /// `ids` has the item of each entry.
    pub async fn store(self, change: &mut Change<'_>, ids: &[i32]) -> Result<()> {
        let pairs = |links: Vec<(usize, i32)>| -> Vec<(i32, i32)> {
            links.into_iter().map(|(index, requirement)| (ids[index], requirement)).collect()
        };
        links::store::end(change, VERIFIES, &pairs(self.ended)).await?;
        links::store::make(change, VERIFIES, &pairs(self.made)).await.map(drop)
    }
}

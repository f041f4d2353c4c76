//! What a result says beyond its outcome. A batch's details are compressed together, in chunks, so
//! that a message which a thousand tests share takes the room of little more than one.

use std::io::{Read, Seek, Write};
use std::path::Path;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use sqlx::PgConnection;
use tempfile::SpooledTempFile;
use utoipa::ToSchema;

use super::Outcome;
use crate::cases::StepResult;
use crate::changes::Change;
use crate::error::Result;

/// Reading one result unpacks about this much.
const CHUNK_SIZE: usize = 64 << 10;
/// How much is held in memory, and sent in one statement.
const BUFFER_SIZE: usize = 4 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(default)]
pub struct Detail {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub trace: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub output: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub comment: String,
    /// For a result by hand: what happened at each step.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<StepResult>,
    /// The other tries of a test that its runner repeated.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tries: Vec<Try>,
    /// The steps that a test runner reported, each before those within it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reported_steps: Vec<ReportedStep>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ReportedStep {
    /// 0 for a step of the test itself.
    pub depth: u8,
    pub text: String,
    pub outcome: Option<Outcome>,
    pub duration_ms: Option<i32>,
}

impl Detail {
    /// What the test runner said, or else what happened at the first step that went wrong.
    pub fn headline(&self) -> String {
        let bad =
            self.steps.iter().zip(1..).find(|(step, _)| step.outcome.is_some_and(|outcome| outcome.is_bad()));
        bad.map_or_else(
            || self.message.clone(),
            |(step, number)| {
                let parts = [
                    step.value.map(|value| format!("measured {value}")),
                    Some(step.actual.clone()),
                    Some(self.comment.clone()),
                ];
                let said: Vec<String> = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect();
                format!("Step {number}: {}", said.join(". ")).trim_end_matches([':', ' ']).to_owned()
            },
        )
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Try {
    pub outcome: Outcome,
    pub message: String,
    pub trace: String,
}

/// The details of a batch that has yet to be stored.
pub struct Details {
    count: i32,
    pending: Vec<u8>,
    first_pending: i32,
    /// The first entry and the length of each chunk in `spool`.
    chunks: Vec<(i32, usize)>,
    spool: SpooledTempFile,
}

impl Details {
    pub fn new(spool_dir: &Path) -> Self {
        Self {
            count: 0,
            pending: vec![],
            first_pending: 0,
            chunks: vec![],
            spool: tempfile::spooled_tempfile_in(BUFFER_SIZE, spool_dir),
        }
    }

    /// Returns the entry's number, unless there is nothing to keep.
    pub fn add(&mut self, detail: &Detail) -> Result<Option<i32>> {
        if *detail == Detail::default() {
            return Ok(None);
        }
        serde_json::to_writer(&mut self.pending, detail)?;
        self.pending.push(b'\n');
        self.count += 1;
        if self.pending.len() >= CHUNK_SIZE {
            self.close_chunk()?;
        }
        Ok(Some(self.count - 1))
    }

    fn close_chunk(&mut self) -> Result<()> {
        if !self.pending.is_empty() {
            let packed = zstd::bulk::compress(&self.pending, 1)?;
            self.spool.write_all(&packed)?;
            self.chunks.push((self.first_pending, packed.len()));
            self.first_pending = self.count;
            self.pending.clear();
        }
        Ok(())
    }

    pub async fn store(mut self, change: &mut Change<'_>, batch: i32) -> Result<()> {
        self.close_chunk()?;
        self.spool.rewind()?;
        for group in self.chunks.chunks(BUFFER_SIZE / CHUNK_SIZE) {
            let (firsts, mut packed): (Vec<i32>, Vec<Vec<u8>>) =
                group.iter().map(|(first, length)| (*first, vec![0; *length])).unzip();
            for chunk in &mut packed {
                self.spool.read_exact(chunk)?;
                change.cover(chunk);
            }
            sqlx::query!(
                "INSERT INTO details SELECT $1, $2, * FROM unnest($3::integer[], $4::bytea[])",
                change.project_id(),
                batch,
                &firsts,
                &packed
            )
            .execute(change.db())
            .await?;
        }
        Ok(())
    }
}

/// Reads the details that are `wanted`, each a batch and an entry, and keeps what `keep` makes of each.
pub async fn read<T>(
    db: &mut PgConnection,
    project: i32,
    wanted: &[(i32, i32)],
    keep: impl Fn(Detail) -> T,
) -> Result<HashMap<(i32, i32), T>> {
    let mut found = HashMap::default();
    if wanted.is_empty() {
        return Ok(found);
    }
    let (batches, entries): (Vec<i32>, Vec<i32>) = wanted.iter().copied().unzip();
    let chunks = sqlx::query!(
        r#"SELECT batch AS "batch!", start AS "first!", wanted AS "wanted!",
                  (SELECT entries FROM details WHERE (project_id, batch_id, first) = ($1, batch, start)) AS "entries!"
           FROM (
               SELECT batch, (SELECT max(first) FROM details WHERE project_id = $1 AND batch_id = batch AND first <= entry) AS start,
                      array_agg(entry) AS wanted
               FROM unnest($2::integer[], $3::integer[]) AS asked (batch, entry) GROUP BY 1, 2
           ) chunk"#,
        project,
        &batches,
        &entries
    );
    for chunk in chunks.fetch_all(db).await? {
        let text = std::io::read_to_string(zstd::Decoder::new(&chunk.entries[..])?)?;
        for (entry, line) in
            (chunk.first..).zip(text.lines()).filter(|(entry, _)| chunk.wanted.contains(entry))
        {
            found.insert((chunk.batch, entry), keep(serde_json::from_str(line)?));
        }
    }
    Ok(found)
}

//! Results as arrays: one row for each batch and range of 256 tests.

use chrono::{DateTime, Utc};
use foldhash::{HashMap, HashSet};
use futures_util::TryStreamExt;
use sqlx::PgConnection;

use super::record::NewResult;
use super::{Batch, Outcome, Recorded, ResultId, Stamp};
use crate::changes::Change;
use crate::error::Result;

const RANGE_SIZE: i32 = 256;

pub fn range_of(test: i32) -> i32 {
    test / RANGE_SIZE
}

pub fn offset_of(test: i32) -> i16 {
    (test % RANGE_SIZE) as i16
}

pub fn test_at(range: i32, offset: i16) -> i32 {
    range * RANGE_SIZE + i32::from(offset)
}

pub fn outcome_of(byte: u8) -> Outcome {
    Outcome::from_repr(byte).unwrap_or(Outcome::Error)
}

/// The ranges that hold these tests, each once.
pub fn ranges_of(tests: impl IntoIterator<Item = i32>) -> Vec<i32> {
    tests.into_iter().map(range_of).collect::<HashSet<_>>().into_iter().collect()
}

/// The ids that a batch's results get, from their tests in the order in which they were reported.
pub fn ids(batch: i32, tests: &[i32]) -> Vec<ResultId> {
    let mut order: Vec<usize> = (0..tests.len()).collect();
    order.sort_by_key(|index| tests[*index]);
    let mut ids = vec![ResultId { batch, range: 0, slot: 0 }; tests.len()];
    for block in order.chunk_by(|a, b| range_of(tests[*a]) == range_of(tests[*b])) {
        for (index, slot) in block.iter().zip(1..) {
            ids[*index] = ResultId { batch, range: range_of(tests[*index]), slot };
        }
    }
    ids
}

/// Stores results that are sorted by test.
pub async fn write(
    change: &mut Change<'_>,
    batch: i32,
    executed_at: DateTime<Utc>,
    results: &[NewResult],
) -> Result<()> {
    // PostgreSQL has no arrays of unequal arrays, so each column is sent flat and cut up there.
    let (mut ranges, mut firsts, mut lasts) = (vec![], vec![], vec![0]);
    for block in results.chunk_by(|a, b| range_of(a.test) == range_of(b.test)) {
        let before = lasts[lasts.len() - 1];
        ranges.push(range_of(block[0].test));
        firsts.push(before + 1);
        lasts.push(before + block.len() as i32);
    }
    let tests: Vec<i16> = results.iter().map(|result| offset_of(result.test)).collect();
    let outcomes: Vec<u8> = results.iter().map(|result| result.outcome as u8).collect();
    let durations: Vec<i32> = results.iter().map(|result| result.duration_ms.unwrap_or(-1)).collect();
    let details: Vec<i32> = results.iter().map(|result| result.detail.unwrap_or(-1)).collect();
    let numbers = results
        .iter()
        .zip(&durations)
        .zip(&details)
        .map(|((result, duration), detail)| [result.test, result.outcome as i32, *duration, *detail]);
    change
        .cover(numbers.flat_map(|numbers| numbers.map(i32::to_be_bytes)).collect::<Vec<_>>().as_flattened());
    sqlx::query!(
        "INSERT INTO blocks (project_id, batch_id, executed_at, range, tests, outcomes, durations, details)
         SELECT $1, $2, $3, range, ($7::smallint[])[first:last], substr($8::bytea, first, last - first + 1),
                ($9::integer[])[first:last], ($10::integer[])[first:last]
         FROM unnest($4::integer[], $5::integer[], $6::integer[]) AS block (range, first, last)",
        change.project_id(),
        batch,
        executed_at,
        &ranges,
        &firsts,
        &lasts[1..],
        &tests,
        &outcomes,
        &durations,
        &details
    )
    .execute(change.db())
    .await?;
    Ok(())
}

/// A batch as of some change.
pub struct Loaded {
    /// With the results that had not been withdrawn.
    pub batch: Batch,
    pub withdrawn: Vec<Recorded>,
    pub run_archived: bool,
}

/// The results of these batches that count as of a change: not withdrawn, and not in an archived run.
pub async fn standing(
    db: &mut PgConnection,
    project: i32,
    batches: &[i32],
    ranges: Option<&[i32]>,
    change: i64,
) -> Result<Vec<Batch>> {
    let loaded = load(db, project, batches, ranges, change).await?.into_iter();
    Ok(loaded
        .filter(|loaded| !loaded.run_archived && !loaded.batch.results.is_empty())
        .map(|loaded| loaded.batch)
        .collect())
}

/// These batches in order, with their results in `ranges`, or with all.
pub async fn load(
    db: &mut PgConnection,
    project: i32,
    batches: &[i32],
    ranges: Option<&[i32]>,
    change: i64,
) -> Result<Vec<Loaded>> {
    if batches.is_empty() {
        return Ok(vec![]);
    }
    let heads = sqlx::query!(
        r#"SELECT batch.id, run_id, job, attempt, by_hand, executed_at, revisions_as_of, place_time, place_batch,
                  coalesce(withdrawn_since <= $3, false) AS "withdrawn!",
                  (SELECT environment_id FROM runs WHERE project_id = $1 AND id = run_id) AS environment_id,
                  (SELECT true FROM archivals WHERE (project_id, subject, id) = ($1, 'item', run_id)
                   AND since <= $3 AND (until IS NULL OR until > $3)) IS NOT NULL AS "run_archived!"
           FROM (SELECT DISTINCT unnest($2::integer[]) AS id) wanted,
                LATERAL (SELECT * FROM batches WHERE project_id = $1 AND id = wanted.id AND change <= $3 LIMIT 1) batch
           ORDER BY batch.id"#,
        project,
        batches,
        change
    )
    .fetch_all(&mut *db)
    .await?;
    let ids: Vec<i32> = heads.iter().map(|head| head.id).collect();
    let withdrawn = sqlx::query_as!(
        ResultId,
        "SELECT batch_id AS batch, range, slot FROM withdrawals WHERE project_id = $1 AND batch_id = ANY($2) AND since <= $3",
        project,
        &ids,
        change
    );
    let withdrawn: HashSet<ResultId> = withdrawn.fetch_all(&mut *db).await?.into_iter().collect();
    let mut results = read(db, project, &ids, ranges).await?;
    let loaded = heads.into_iter().map(|head| {
        let stamp = Stamp {
            executed: (head.executed_at, head.id).into(),
            build: (head.place_time, head.place_batch).into(),
            run: head.run_id,
            environment: head.environment_id.unwrap_or(0),
            job: head.job,
            attempt: head.attempt,
            by_hand: head.by_hand,
            revisions_as_of: head.revisions_as_of,
        };
        let mut results = results.remove(&head.id).unwrap_or_default();
        let is_withdrawn = |result: &mut Recorded| {
            head.withdrawn || !withdrawn.is_empty() && withdrawn.contains(&ResultId::of(&stamp, result))
        };
        let withdrawn = results.extract_if(.., is_withdrawn).collect();
        Loaded { batch: Batch { stamp, results }, withdrawn, run_archived: head.run_archived }
    });
    Ok(loaded.collect())
}

async fn read(
    db: &mut PgConnection,
    project: i32,
    batches: &[i32],
    ranges: Option<&[i32]>,
) -> Result<HashMap<i32, Vec<Recorded>>> {
    let mut blocks = sqlx::query!(
        "SELECT batch_id, range, tests, outcomes FROM unnest($2::integer[]) AS wanted, LATERAL (
             SELECT * FROM blocks WHERE project_id = $1 AND batch_id = wanted AND ($3::integer[] IS NULL OR range + 0 = ANY($3)) ORDER BY range
         ) block",
        project,
        batches,
        ranges
    )
    .fetch(db);
    let mut results: HashMap<i32, Vec<Recorded>> = HashMap::default();
    while let Some(block) = blocks.try_next().await? {
        let slots = block.tests.iter().zip(&block.outcomes).zip(1..);
        let unpacked = slots.map(|((offset, outcome), slot)| Recorded {
            test: test_at(block.range, *offset),
            outcome: outcome_of(*outcome),
            slot,
        });
        results.entry(block.batch_id).or_default().extend(unpacked);
    }
    Ok(results)
}

/// How long the results of some batches took.
pub struct Durations(HashMap<(i32, i32), Vec<i32>>);

impl Durations {
    pub async fn load(db: &mut PgConnection, project: i32, batches: &[i32]) -> Result<Self> {
        let blocks = sqlx::query!(
            "SELECT batch_id, range, durations FROM unnest($2::integer[]) AS wanted,
                    LATERAL (SELECT * FROM blocks WHERE project_id = $1 AND batch_id = wanted OFFSET 0) block",
            project,
            batches
        );
        Ok(Self(
            blocks
                .map(|block| ((block.batch_id, block.range), block.durations))
                .fetch(db)
                .try_collect()
                .await?,
        ))
    }

    pub fn of(&self, id: ResultId) -> Option<i32> {
        self.0.get(&(id.batch, id.range))?.get(id.slot as usize - 1).copied().filter(|length| *length >= 0)
    }
}

/// A run's batches in order: all, or only those by hand, or only the uploads.
pub async fn of_run(
    db: &mut PgConnection,
    project: i32,
    run: i32,
    by_hand: Option<bool>,
    change: i64,
) -> Result<Vec<Loaded>> {
    let ids = sqlx::query_scalar!(
        "SELECT id FROM batches WHERE project_id = $1 AND run_id = $2 AND ($3::boolean IS NULL OR by_hand = $3)",
        project,
        run,
        by_hand
    );
    let ids = ids.fetch_all(&mut *db).await?;
    load(db, project, &ids, None, change).await
}

/// Those of a run's batches by hand that hold any of these tests, with just the results near those.
pub async fn holding(
    db: &mut PgConnection,
    project: i32,
    run: i32,
    tests: &[i32],
    change: i64,
) -> Result<Vec<Loaded>> {
    let (ranges, offsets) =
        (ranges_of(tests.iter().copied()), tests.iter().map(|test| offset_of(*test)).collect::<Vec<_>>());
    let ids = sqlx::query_scalar!(
        "SELECT id FROM batches JOIN blocks ON (blocks.project_id, batch_id) = ($1, id)
         WHERE batches.project_id = $1 AND run_id = $2 AND by_hand AND range = ANY($3) AND tests && $4",
        project,
        run,
        &ranges,
        &offsets
    );
    let ids = ids.fetch_all(&mut *db).await?;
    load(db, project, &ids, Some(&ranges), change).await
}

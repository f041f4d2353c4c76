//! The SQL of links. A pair is a source and a target.

use super::{Link, VERIFIES};
use crate::changes::Change;
use crate::error::Result;
use crate::items::{Kind, Reference};
use crate::projects::Access;
use crate::text;
use crate::web::{Listing, Paging};

/// Makes those of the links that do not hold already, and says how many that were.
pub async fn make(change: &mut Change<'_>, relation: &str, pairs: &[(i32, i32)]) -> Result<u64> {
    let Some((sources, targets)) = prepare(change, relation, pairs) else { return Ok(0) };
    let made = sqlx::query!(
        "INSERT INTO links (project_id, relation, since, source, target)
         SELECT $1, $2, $3, * FROM unnest($4::integer[], $5::integer[]) AS pair (source, target)
         ON CONFLICT DO NOTHING",
        change.project_id(),
        relation,
        change.number(),
        &sources,
        &targets
    );
    Ok(made.execute(change.db()).await?.rows_affected())
}

/// Ends those of the links that hold, and says how many that were.
pub async fn end(change: &mut Change<'_>, relation: &str, pairs: &[(i32, i32)]) -> Result<u64> {
    let Some((sources, targets)) = prepare(change, relation, pairs) else { return Ok(0) };
    // `IS TRUE` makes the pairs a hash table. As a join, they can be read once for each link while statistics lag.
    let ended = sqlx::query!(
        "UPDATE links SET until = $3 WHERE project_id = $1 AND relation = $2 AND source = ANY($4) AND until IS NULL
           AND ((source, target) IN (SELECT * FROM unnest($4::integer[], $5::integer[]))) IS TRUE",
        change.project_id(),
        relation,
        change.number(),
        &sources,
        &targets
    );
    Ok(ended.execute(change.db()).await?.rows_affected())
}

/// Gives new items, numbered from `first`, the links that start at these, other than `related` and a review's `rests_on`.
pub async fn copy(change: &mut Change<'_>, originals: &[i32], first: i32) -> Result<()> {
    change.alters_graph();
    sqlx::query!(
        "INSERT INTO links (project_id, source, relation, target, since)
         SELECT $1, $3::integer + place - 1, relation, target, $4 FROM unnest($2::integer[]) WITH ORDINALITY AS original (id, place)
         JOIN links ON project_id = $1 AND source = original.id AND relation NOT IN ('related', 'rests_on') AND until IS NULL",
        change.project_id(),
        originals,
        first,
        change.number()
    )
    .execute(change.db())
    .await?;
    Ok(())
}

/// Makes a link hold from this change on, whether or not it held before.
pub async fn renew(change: &mut Change<'_>, relation: &str, pair: (i32, i32)) -> Result<()> {
    end(change, relation, &[pair]).await?;
    make(change, relation, &[pair]).await.map(drop)
}

fn prepare(change: &mut Change<'_>, relation: &str, pairs: &[(i32, i32)]) -> Option<(Vec<i32>, Vec<i32>)> {
    if pairs.is_empty() {
        return None;
    }
    if relation == VERIFIES {
        change.alters_graph();
    }
    Some(pairs.iter().copied().unzip())
}

/// The links with these relations that start or end at an item, whose other end is not archived.
pub async fn list(
    access: &Access,
    item: i32,
    outgoing: &[String],
    incoming: &[String],
    paging: &Paging,
) -> Result<Listing<Link>> {
    let start: u32 = paging.after()?.unwrap_or(0);
    let rows = sqlx::query!(
        r#"SELECT relation AS "relation!", outgoing AS "outgoing!", id, kind AS "kind: Kind", key, title, count(*) OVER () AS "total!"
           FROM (
               SELECT relation, true AS outgoing, target AS other FROM links
               WHERE project_id = $1 AND source = $2 AND relation = ANY($3) AND until IS NULL
               UNION ALL
               SELECT relation, false, source FROM links WHERE project_id = $1 AND target = $2 AND relation = ANY($4) AND until IS NULL
           ) link, LATERAL (SELECT * FROM items WHERE project_id = $1 AND id = other LIMIT 1) item
           WHERE NOT archived AND lower(key || ' ' || title) LIKE ALL($5)
           ORDER BY relation, outgoing AND relation <> 'related', kind, sort_key LIMIT $6 OFFSET $7"#,
        access.project_id(),
        item,
        outgoing,
        incoming,
        &text::like_patterns(paging.words()),
        paging.fetch(),
        i64::from(start)
    )
    .fetch_all(access.pool())
    .await?;
    let total = rows.first().map_or(0, |row| row.total);
    let page = paging.keyset(rows, total, |_| (start as usize + paging.limit()).to_string());
    Ok(page.map(|row| Link {
        relation: row.relation,
        outgoing: row.outgoing,
        item: Reference { id: row.id, kind: row.kind, key: row.key, title: row.title, archived: false },
    }))
}

/// A link that held at some moment.
pub struct Held {
    pub source: i32,
    pub target: i32,
    /// The change that made it.
    pub since: i64,
}

/// The links with a relation that held as of a change, and start at one of `sources` or end at one of `targets`.
pub async fn held(
    access: &Access,
    relation: &str,
    sources: &[i32],
    targets: &[i32],
    change: i64,
) -> Result<Vec<Held>> {
    let links = sqlx::query_as!(
        Held,
        r#"SELECT source AS "source!", target AS "target!", since AS "since!" FROM (
               SELECT * FROM links WHERE project_id = $1 AND source = ANY($3) AND relation = $2
               UNION ALL SELECT * FROM links WHERE project_id = $1 AND target = ANY($4) AND relation = $2
           ) link WHERE since <= $5 AND (until IS NULL OR until > $5) ORDER BY source, target"#,
        access.project_id(),
        relation,
        sources,
        targets,
        change
    );
    Ok(links.fetch_all(access.pool()).await?)
}

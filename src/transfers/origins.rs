//! Which file each item came from, and what that said of it.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::changes::Change;
use crate::error::Result;
use crate::items::Kind;

/// The hash of each field's value, by the hash of its name. An empty field is absent.
pub type Said = BTreeMap<i64, i64>;

pub fn hash(text: &str) -> i64 {
    xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as i64
}

#[derive(Clone, PartialEq)]
pub struct Origin {
    pub identity: i64,
    pub title: i64,
    pub item: i32,
    pub said: Said,
    /// Whether every import that held it has been undone.
    pub undone: bool,
}

/// All the versions of one file.
#[derive(Default)]
pub struct Source {
    pub filenames: Vec<String>,
    /// By identity.
    pub origins: HashMap<i64, Origin>,
}

/// By the number of their first import.
pub async fn sources(change: &mut Change<'_>, kind: Kind) -> Result<BTreeMap<i64, Source>> {
    let (project, mut sources) = (change.project_id(), BTreeMap::<i64, Source>::new());
    // Later rows replace earlier ones, so those that stand come last.
    let transfers = sqlx::query!(
        r#"SELECT change, source, filename, undone_by IS NOT NULL AS "undone!" FROM transfers WHERE project_id = $1 AND kind = $2 ORDER BY undone_by IS NULL, change"#,
        project,
        kind as Kind
    );
    for transfer in transfers.fetch_all(change.db()).await? {
        let source = sources.entry(transfer.source).or_default();
        source.filenames.push(transfer.filename);
        let rows = sqlx::query!(
            "SELECT identity, title, item_id, said FROM origins WHERE project_id = $1 AND change = $2",
            project,
            transfer.change
        );
        source.origins.extend(rows.fetch_all(change.db()).await?.into_iter().map(|row| {
            let said = row.said.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
            (
                row.identity,
                Origin {
                    identity: row.identity,
                    title: row.title,
                    item: row.item_id,
                    said,
                    undone: transfer.undone,
                },
            )
        }));
    }
    Ok(sources)
}

pub async fn record(change: &mut Change<'_>, origins: &[Origin]) -> Result<()> {
    let written = |said: &Said| {
        format!(
            "{{{}}}",
            said.iter().map(|(name, value)| format!("{name},{value}")).collect::<Vec<_>>().join(",")
        )
    };
    sqlx::query!(
        "INSERT INTO origins SELECT $1, $2, identity, title, item, said::bigint[]
         FROM unnest($3::bigint[], $4::bigint[], $5::integer[], $6::text[]) AS new (identity, title, item, said)",
        change.project_id(),
        change.number(),
        &origins.iter().map(|origin| origin.identity).collect::<Vec<_>>(),
        &origins.iter().map(|origin| origin.title).collect::<Vec<_>>(),
        &origins.iter().map(|origin| origin.item).collect::<Vec<_>>(),
        &origins.iter().map(|origin| written(&origin.said)).collect::<Vec<_>>()
    )
    .execute(change.db())
    .await?;
    Ok(())
}

pub async fn record_transfer(
    change: &mut Change<'_>,
    kind: Kind,
    source: Option<i64>,
    filename: &str,
    format: &str,
) -> Result<()> {
    let number = change.number();
    sqlx::query!(
        "INSERT INTO transfers VALUES ($1, $2, $3, $4, $5, $6)",
        change.project_id(),
        number,
        kind as Kind,
        source.unwrap_or(number),
        filename,
        format
    )
    .execute(change.db())
    .await?;
    Ok(())
}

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

/// How an entry of a file can be recognised. The numbers are hashes.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Marks {
    /// What tells it from the others in its file.
    pub identity: i64,
    pub title: i64,
    /// Its text and steps.
    pub body: i64,
    /// Whether it has an id that is more than a row's number.
    pub named: bool,
}

#[derive(Clone, PartialEq)]
pub struct Origin {
    pub marks: Marks,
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
            "SELECT identity, title, body, named, item_id, said FROM origins WHERE project_id = $1 AND change = $2",
            project,
            transfer.change
        );
        let rows = rows.fetch_all(change.db()).await?;
        let items: foldhash::HashSet<i32> = rows.iter().map(|row| row.item_id).collect();
        source.origins.retain(|_, origin| !items.contains(&origin.item));
        source.origins.extend(rows.into_iter().map(|row| {
            let said = row.said.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect();
            let marks = Marks { identity: row.identity, title: row.title, body: row.body, named: row.named };
            (row.identity, Origin { marks, item: row.item_id, said, undone: transfer.undone })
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
        "INSERT INTO origins SELECT $1, $2, identity, title, body, named, item, said::bigint[]
         FROM unnest($3::bigint[], $4::bigint[], $5::bigint[], $6::boolean[], $7::integer[], $8::text[]) AS new (identity, title, body, named, item, said)",
change.project_id(),
        change.number(),
        &origins.iter().map(|origin| origin.marks.identity).collect::<Vec<_>>(),
        &origins.iter().map(|origin| origin.marks.title).collect::<Vec<_>>(),
&origins.iter().map(|origin| origin.marks.body).collect::<Vec<_>>(),
&origins.iter().map(|origin| origin.marks.named).collect::<Vec<_>>(),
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

/// The items that are archived because their import was undone.
pub async fn taken_back(change: &mut Change<'_>) -> Result<foldhash::HashSet<i32>> {
    let items = sqlx::query_scalar!(
        "SELECT id FROM archivals WHERE project_id = $1 AND subject = 'item' AND until IS NULL AND since IN (SELECT undone_by FROM transfers WHERE project_id = $1)",
        change.project_id()
    );
    Ok(items.fetch_all(change.db()).await?.into_iter().collect())
}

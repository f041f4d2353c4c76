//! Lists and search.

use serde::Deserialize;
use strum::VariantArray;
use utoipa::IntoParams;

use super::{Item, Kind, Reference, store};
use crate::error::Result;
use crate::projects::Access;
use crate::text;
use crate::web::paging::bad_cursor;
use crate::web::{Listing, Paging};

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ListFilter {
    /// List the archived items instead of the others.
    #[serde(default)]
    #[param(required = false)]
    pub archived: bool,
}

pub async fn list(
    access: &Access,
    kind: Kind,
    filter: &ListFilter,
    paging: &Paging,
) -> Result<Listing<Item>> {
    let (project, db) = (access.project_id(), &mut *access.connection().await?);
    let (longest, words) = patterns(paging.words());
    let after = hex::decode(paging.cursor.as_deref().unwrap_or_default())
        .ok()
        .and_then(|bytes| String::from_utf8(bytes).ok())
        .ok_or_else(bad_cursor)?;
    let rows = sqlx::query!(
        "SELECT id, sort_key FROM items
         WHERE project_id = $1 AND kind = $2 AND archived = $3 AND NOT unlisted
           AND ($4::text IS NULL OR search LIKE $4 AND search LIKE ALL($5)) AND sort_key > $6
         ORDER BY sort_key LIMIT $7",
        project,
        kind as Kind,
        filter.archived,
        longest,
        &words,
        after,
        paging.fetch()
    )
    .fetch_all(&mut *db)
    .await?;
    let total = sqlx::query_scalar!(
        r#"SELECT count(*) AS "total!" FROM items
           WHERE project_id = $1 AND kind = $2 AND archived = $3 AND NOT unlisted
             AND ($4::text IS NULL OR search LIKE $4 AND search LIKE ALL($5))"#,
        project,
        kind as Kind,
        filter.archived,
        longest,
        &words
    )
    .fetch_one(&mut *db)
    .await?;
    let page = paging.keyset(rows, total, |row| hex::encode(&row.sort_key));
    let ids: Vec<i32> = page.items.iter().map(|row| row.id).collect();
    Ok(page.with(store::load(project, db, &ids).await?))
}

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SearchFilter {
    /// Only items of this kind.
    #[param(inline)]
    pub kind: Option<Kind>,
}

/// Items of any kind that hold the words: the one whose key they are, then by kind and key.
pub async fn search(access: &Access, filter: &SearchFilter, paging: &Paging) -> Result<Listing<Reference>> {
    let (longest, words) = patterns(paging.words());
    let kinds = Kind::VARIANTS.iter().filter(|kind| filter.kind.is_none_or(|only| only == **kind));
    let kinds: Vec<String> = kinds.map(Kind::to_string).collect();
    let start: u32 = paging.after()?.unwrap_or(0);
    let rows = sqlx::query!(
        r#"SELECT id, kind AS "kind: Kind", key, title, count(*) OVER () AS "total!" FROM items
           WHERE project_id = $1 AND kind = ANY($2) AND NOT archived AND NOT unlisted
             AND ($3::text IS NULL OR search LIKE $3 AND search LIKE ALL($4))
           ORDER BY folded_key <> $5, array_position($2, kind), sort_key LIMIT $6 OFFSET $7"#,
        access.project_id(),
        &kinds,
        longest,
        &words,
        text::fold(paging.words()),
        paging.fetch(),
        i64::from(start)
    )
    .fetch_all(access.pool())
    .await?;
    let total = rows.first().map_or(0, |row| row.total);
    let page = paging.keyset(rows, total, |_| (start as usize + paging.limit()).to_string());
    Ok(page.map(|row| Reference {
        id: row.id,
        kind: row.kind,
        key: row.key,
        title: row.title,
        archived: false,
    }))
}

/// The index serves `LIKE` but not `LIKE ALL`, so the longest word is also given alone.
fn patterns(words: &str) -> (Option<String>, Vec<String>) {
    let all = text::like_patterns(words);
    (all.iter().max_by_key(|pattern| pattern.len()).cloned(), all)
}

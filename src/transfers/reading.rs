//! Hands a file to its reader, with the roles that people have chosen for its columns.

use std::sync::Arc;

use super::Options;
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::formats::items::sheets::{self, Column};
use crate::formats::items::{self, Parsed, Wanted};
use crate::items::Kind;
use crate::items::fields::{Field, Widget};
use crate::projects::Access;
use crate::text;

/// Those of a kind's fields that one cell can hold.
pub fn fields(kind: Kind) -> impl Iterator<Item = &'static Field> {
    kind.spec().shape.fields.iter().filter(|field| !matches!(field.widget, Widget::Table(_) | Widget::Custom))
}

fn with_options<T>(kind: Kind, chosen: &[(String, String)], work: impl FnOnce(&sheets::Options) -> T) -> T {
    let wanted = if kind == Kind::Case { Wanted::Cases } else { Wanted::Requirements };
    work(&sheets::Options {
        wanted,
        fields: &fields(kind).map(|field| (field.name, field.label)).collect::<Vec<_>>(),
        chosen,
    })
}

pub fn roles(kind: Kind) -> Vec<(&'static str, &'static str)> {
    with_options(kind, &[], sheets::roles)
}

fn given(options: &Options) -> Result<Vec<(String, String)>> {
    let pairs = options.column.iter().map(|pair| match pair.rsplit_once('=') {
        Some((header, role)) => Ok((header.trim().to_owned(), role.trim().to_owned())),
        None => {
            Err(Error::field("column", format!("{} is not a header, `=` and a role.", text::quoted(pair))))
        }
    });
    pairs.collect()
}

/// Those given now, and those remembered for other headers.
async fn chosen(access: &Access, kind: Kind, options: &Options) -> Result<Vec<(String, String)>> {
    let given = given(options)?;
    let stored = sqlx::query!(
        "SELECT folded_name, role FROM column_roles WHERE project_id = $1 AND kind = $2",
        access.project_id(),
        kind as Kind
    );
    let mut all = stored.map(|row| (row.folded_name, row.role)).fetch_all(access.pool()).await?;
    all.retain(|(remembered, _)| !given.iter().any(|(header, _)| text::same(header, remembered)));
    Ok([all, given].concat())
}

pub async fn read(
    access: &Access,
    kind: Kind,
    content: Arc<[u8]>,
    options: &Options,
) -> Result<(Parsed, Vec<Column>)> {
    let chosen = chosen(access, kind, options).await?;
    let work = move || {
        with_options(kind, &chosen, |options| match items::read_document(&content, options.wanted)? {
            Some(parsed) => Ok((parsed, vec![])),
            None => sheets::read(&content, options),
        })
    };
    access.app().compute(work).await
}

/// The columns of a spreadsheet that could not be read, so that a person can give them roles.
pub async fn columns(
    access: &Access,
    kind: Kind,
    content: Arc<[u8]>,
    options: &Options,
) -> Result<Vec<Column>> {
    let chosen = chosen(access, kind, options).await?;
    let work = move || {
        with_options(kind, &chosen, |options| match items::read_document(&content, options.wanted) {
            Ok(None) => Ok(sheets::columns(&content, options).unwrap_or_default()),
            _ => Ok(vec![]),
        })
    };
    access.app().compute(work).await
}

pub async fn remember(change: &mut Change<'_>, kind: Kind, options: &Options) -> Result<()> {
    let pairs = given(options)?.into_iter().filter(|(header, _)| header.len() <= text::NAME_LIMIT);
    let (headers, roles): (Vec<String>, Vec<String>) =
        pairs.map(|(header, role)| (text::fold(&header), role)).unzip();
    sqlx::query!(
        "INSERT INTO column_roles SELECT DISTINCT ON (header) $1, $2, * FROM unnest($3::text[], $4::text[]) AS given (header, role)
         ON CONFLICT (project_id, kind, folded_name) DO UPDATE SET role = excluded.role",
        change.project_id(),
        kind as Kind,
        &headers,
        &roles
    )
    .execute(change.db())
    .await?;
    Ok(())
}

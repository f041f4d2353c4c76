//! Files attached to items, stored by the hash of their content.

pub mod api;
pub mod pages;
pub mod shelf;

use std::io::Read;

use axum::body::Body;
use axum::extract::Request;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use chrono::{DateTime, Utc};
use object_store::ObjectStoreExt;
use object_store::path::Path;
use serde::Serialize;
use sqlx::PgConnection;
use utoipa::ToSchema;

use crate::accounts::Admin;
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::items::{self, Content, Item, Kind};
use crate::projects::{Access, Role};
use crate::text;
use crate::web::download;
use crate::web::upload::{File, Upload};

pub const SIZE_LIMIT: usize = 100 << 20;
/// Types that a browser shows without running anything. All others are only ever saved.
const PICTURES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

#[derive(Serialize, ToSchema)]
pub struct Attachment {
    pub id: i32,
    pub name: String,
    pub size: i64,
    pub sha256: String,
    pub author: String,
    pub time: DateTime<Utc>,
}

impl Attachment {
    pub fn is_picture(&self) -> bool {
        picture_type(&self.name).is_some()
    }

    pub fn kibibytes(&self) -> i64 {
        (self.size + 1023) / 1024
    }
}

fn picture_type(name: &str) -> Option<&'static str> {
    mime_guess::from_path(name).first_raw().filter(|guessed| PICTURES.contains(guessed))
}

pub fn folder(project: i32) -> Path {
    Path::from(project.to_string())
}

pub fn location_in(project: i32, hash: &[u8]) -> Path {
    Path::from(format!("{}/{}", folder(project), hex::encode(hash)))
}

fn location(access: &Access, hash: &[u8]) -> Path {
    location_in(access.project_id(), hash)
}

/// The project and the hash of each file that one project has in the store, or that all have.
pub async fn stored_files(db: &mut PgConnection, project: Option<i32>) -> Result<Vec<(i32, Vec<u8>)>> {
    let files = sqlx::query!(
        "SELECT DISTINCT project_id, hash FROM attachments WHERE ($1::integer IS NULL OR project_id = $1) AND NOT purged ORDER BY 1, 2",
        project
    );
    Ok(files.map(|file| (file.project_id, file.hash)).fetch_all(db).await?)
}

/// Attaches the files in a request's body.
pub async fn receive(
    access: &Access,
    item: Option<(Kind, &str)>,
    request: Request,
    name: Option<String>,
) -> Result<Vec<Attachment>> {
    access.require(Role::Tester)?;
    let item = match item {
        Some((kind, key)) => Some(items::get(access, Some(kind), key).await?),
        None => None,
    };
    add(access, item.as_ref(), Upload::receive(access.app(), request, name, SIZE_LIMIT).await?.only_files()?)
        .await
}

/// With no item, they wait for the first that is saved with their address in its text.
pub async fn add(access: &Access, item: Option<&Item>, files: Vec<File>) -> Result<Vec<Attachment>> {
    let names = files.iter().map(name_of).collect::<Result<Vec<_>>>()?;
    if files.is_empty() {
        return Err(Error::field("file", "Choose a file."));
    }
    // The files are written under the project's lock, so that a purge cannot take one that is being attached.
    let mut change = Change::begin(access, Role::Tester).await?;
    let mut ids = Vec::new();
    for (mut file, name) in files.into_iter().zip(&names) {
        let mut bytes = Vec::with_capacity(file.size);
        file.content.read_to_end(&mut bytes)?;
        access.app().files.put(&location(access, &file.hash), bytes.into()).await?;
        change.cover(file.hash);
        let id = sqlx::query_scalar!(
            "INSERT INTO attachments (project_id, id, item_id, name, size, hash, since)
             SELECT $1, coalesce(max(id), 0) + 1, $2, $3, $4, $5, $6 FROM attachments WHERE project_id = $1 RETURNING id",
            access.project_id(),
            item.map(|item| item.id),
 name,
            file.size as i64,
            &file.hash,
            change.number()
        );
        ids.push(id.fetch_one(change.db()).await?);
    }
    let summary = format!("Attached {} to {}", names.join(", "), item.map_or("a form", |item| &item.key));
    change.commit(Entry { item: item.map(|item| item.id), ..Entry::new("attachment.add", summary) }).await?;
    load(access, None, None, &ids).await
}

/// Gives an item the pasted pictures that its content shows.
pub async fn adopt(change: &mut Change<'_>, item: i32, content: &Content) -> Result<()> {
    let (text, start) = (serde_json::to_string(content)?, change.access().path("/attachments/"));
    let ids: Vec<i32> =
        text.split(&start).skip(1).filter_map(|rest| rest.split(')').next()?.parse().ok()).collect();
    if !ids.is_empty() {
        sqlx::query!(
            "UPDATE attachments SET item_id = $2 WHERE project_id = $1 AND id = ANY($3) AND item_id IS NULL AND result IS NULL",
            change.project_id(),
            item,
            &ids
        )
        .execute(change.db())
        .await?;
    }
    Ok(())
}

fn name_of(file: &File) -> Result<String> {
    let name = file.name.as_deref().and_then(|path| path.rsplit(['/', '\\']).next());
    text::required("filename", name.unwrap_or("attachment"), 255)
}

pub async fn list(access: &Access, item: &Item) -> Result<Vec<Attachment>> {
    load(access, Some(item.id), None, &[]).await
}

async fn load(
    access: &Access,
    item: Option<i32>,
    result: Option<String>,
    ids: &[i32],
) -> Result<Vec<Attachment>> {
    let attachments = sqlx::query_as!(
        Attachment,
        r#"SELECT file.id, file.name, size, encode(file.hash, 'hex') AS "sha256!", users.name AS author, time
           FROM attachments file JOIN changes ON (changes.project_id, number) = ($1, since) JOIN users ON users.id = user_id
           WHERE file.project_id = $1 AND (file.item_id = $2 OR file.id = ANY($3) OR result = $4) AND until IS NULL ORDER BY file.id"#,
        access.project_id(),
        item,
        ids,
        result
    );
    Ok(attachments.fetch_all(access.pool()).await?)
}

pub struct Stored {
    pub id: i32,
    /// The key of its item.
    pub key: String,
    pub name: String,
    pub size: i64,
    pub hash: Vec<u8>,
}

impl Stored {
    pub fn path(&self) -> String {
        format!("/attachments/{}", self.id)
    }

    pub fn is_picture(&self) -> bool {
        picture_type(&self.name).is_some()
    }
}

/// The attachments that these items had as of a change, other than any that were purged since.
pub async fn as_of(access: &Access, items: &[i32], change: i64) -> Result<Vec<Stored>> {
    let stored = sqlx::query_as!(
        Stored,
        "SELECT file.id, key, name, size, hash FROM attachments file JOIN items ON (items.project_id, items.id) = ($1, item_id)
         WHERE file.project_id = $1 AND item_id = ANY($2) AND since <= $3 AND (until IS NULL OR until > $3) AND NOT purged ORDER BY file.id",
        access.project_id(),
        items,
        change
    );
    Ok(stored.fetch_all(access.pool()).await?)
}

/// The first attachment of an item with each of these contents, and the highest id that any attachment has.
pub async fn by_content(
    change: &mut Change<'_>,
    hashes: &[[u8; 32]],
) -> Result<(foldhash::HashMap<[u8; 32], i32>, i32)> {
    let project = change.project_id();
    let found = sqlx::query!(
        "SELECT hash, id FROM attachments WHERE project_id = $1 AND item_id IS NOT NULL AND hash = ANY($2) ORDER BY id DESC",
        project,
        hashes as _
    );
    let found = found
        .fetch_all(change.db())
        .await?
        .into_iter()
        .filter_map(|row| Some((row.hash.try_into().ok()?, row.id)));
    let last = sqlx::query_scalar!("SELECT max(id) FROM attachments WHERE project_id = $1", project)
        .fetch_one(change.db())
        .await?;
    Ok((found.collect(), last.unwrap_or(0)))
}

pub async fn read(access: &Access, hash: &[u8]) -> Result<Vec<u8>> {
    Ok(access.app().files.get(&location(access, hash)).await?.bytes().await?.into())
}

struct Found {
    name: String,
    size: i64,
    hash: Vec<u8>,
}

async fn find(access: &Access, id: i32) -> Result<Option<Found>> {
    let file = sqlx::query_as!(
        Found,
        "SELECT name, size, hash FROM attachments WHERE project_id = $1 AND id = $2 AND NOT purged",
        access.project_id(),
        id
    );
    Ok(file.fetch_optional(access.pool()).await?)
}

/// The content of an attachment that is named like a picture.
pub async fn picture(access: &Access, id: i32) -> Result<Option<Vec<u8>>> {
    let Some(file) = find(access, id).await?.filter(|file| picture_type(&file.name).is_some()) else {
        return Ok(None);
    };
    read(access, &file.hash).await.map(Some)
}

pub async fn open(access: &Access, id: i32) -> Result<Response> {
    let file = find(access, id).await?.ok_or_else(|| missing(id))?;
    let content = access.app().files.get(&location(access, &file.hash)).await?.into_stream();
    let picture = picture_type(&file.name);
    let headers = [
        (header::CONTENT_SECURITY_POLICY, "sandbox".to_owned()),
        (header::CONTENT_LENGTH, file.size.to_string()),
    ];
    let kind = download(&file.name, picture.unwrap_or("application/octet-stream"), picture.is_some());
    Ok((kind, headers, Body::from_stream(content)).into_response())
}

/// Takes an attachment off its item. Its file stays, unless an administrator asks to `purge` it.
pub async fn remove(access: &Access, id: i32, purge: bool) -> Result<()> {
    if purge {
        Admin::check(access.user())?;
    }
    let mut change = Change::begin(access, Role::Tester).await?;
    let file = sqlx::query!(
        "UPDATE attachments SET until = coalesce(until, $3), purged = $4
         WHERE project_id = $1 AND id = $2 AND NOT purged AND (until IS NULL OR $4) RETURNING item_id, name, hash",
        access.project_id(),
        id,
        change.number(),
        purge
    )
    .fetch_optional(change.db())
    .await?
    .ok_or_else(|| missing(id))?;
    crate::inspections::evidence::overrule(&mut change, |subject| subject.attachment() == Some(id)).await?;
    let (action, verb) =
        if purge { ("attachment.purge", "Purged") } else { ("attachment.remove", "Removed") };
    change
        .commit(Entry {
            item: file.item_id,
            ..Entry::new(action, format!("{verb} attachment {id}, {}", file.name))
        })
        .await?;
    if purge { delete_if_unused(access, &file.hash).await } else { Ok(()) }
}

async fn delete_if_unused(access: &Access, hash: &[u8]) -> Result<()> {
    let mut lock = Change::begin(access, Role::Tester).await?;
    let used = sqlx::query!(
        "SELECT id FROM attachments WHERE project_id = $1 AND hash = $2 AND NOT purged LIMIT 1",
        access.project_id(),
        hash
    );
    if used.fetch_optional(lock.db()).await?.is_none() {
        access.app().files.delete(&location(access, hash)).await?;
    }
    Ok(())
}

fn missing(id: i32) -> Error {
    Error::NotFound(format!("There is no attachment {id}."))
}

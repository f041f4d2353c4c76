//! Files that come with imports, such as a result's screenshots.

use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;

use axum::extract::Request;
use foldhash::HashMap;
use futures_util::{StreamExt, TryStreamExt, stream};
use object_store::ObjectStoreExt;
use sha2::{Digest, Sha256};
use tempfile::SpooledTempFile;

use super::{Attachment, SIZE_LIMIT};
use crate::changes::{Change, Entry};
use crate::error::{Error, Result};
use crate::projects::{Access, Role};
use crate::results::ResultId;
use crate::text;
use crate::web::upload::Upload;

const IN_MEMORY: usize = 4 << 20;
/// Each write waits for the disk, so several are under way at a time.
const WRITES_AT_A_TIME: usize = 4;

/// The contents of many files, each once, waiting in one spool.
pub struct Shelf {
    spool: SpooledTempFile,
    /// Where each content starts, and its size.
    contents: HashMap<[u8; 32], (u64, usize)>,
}

#[derive(Clone, Copy)]
pub enum Owner {
    Item(i32),
    Result(ResultId),
}

pub struct Shelved {
    pub owner: Owner,
    pub name: String,
    pub hash: [u8; 32],
}

impl Shelf {
    pub fn new(spool_dir: &Path) -> Self {
        Self { spool: tempfile::spooled_tempfile_in(IN_MEMORY, spool_dir), contents: HashMap::default() }
    }

    /// Returns the content's hash, unless it is too large to attach.
    pub fn add(&mut self, content: impl Read) -> std::io::Result<Option<[u8; 32]>> {
        let mut bytes = Vec::new();
        if content.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes)? > SIZE_LIMIT {
            return Ok(None);
        }
        let hash = Sha256::digest(&bytes).into();
        if !self.contents.contains_key(&hash) {
            self.contents.insert(hash, (self.spool.stream_position()?, bytes.len()));
            self.spool.write_all(&bytes)?;
        }
        Ok(Some(hash))
    }

    pub async fn store(self, change: &mut Change<'_>, files: &[Shelved]) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let (Self { mut spool, contents }, access) = (self, change.access());
        let loaded = stream::iter(contents.clone()).map(move |(hash, (start, size))| {
            let mut bytes = vec![0; size];
            spool.seek(SeekFrom::Start(start))?;
            spool.read_exact(&mut bytes)?;
            Ok::<_, Error>((super::location(access, &hash), bytes))
        });
        let write = |(location, bytes): (_, Vec<u8>)| async move {
            if access.app().files.head(&location).await.is_err() {
                access.app().files.put(&location, bytes.into()).await?;
            }
            Ok(())
        };
        loaded.try_for_each_concurrent(WRITES_AT_A_TIME, write).await?;
        files.iter().for_each(|file| change.cover(file.hash));
        let name = |file: &Shelved| {
            text::cut_middle(&text::one_line(&file.name.replace('\0', "")), 255, "…").into_owned()
        };
        let owners = files.iter().map(|file| match file.owner {
            Owner::Item(id) => (Some(id), None),
            Owner::Result(id) => (None, Some(id.to_string())),
        });
        let (items, results): (Vec<_>, Vec<_>) = owners.unzip();
        sqlx::query!(
            "INSERT INTO attachments (project_id, since, id, result, name, size, hash, item_id)
             SELECT $1, $2, (SELECT coalesce(max(id), 0) FROM attachments WHERE project_id = $1) + number, result, name, size, hash, item
             FROM unnest($3::text[], $4::text[], $5::bigint[], $6::bytea[], $7::integer[]) WITH ORDINALITY AS new (result, name, size, hash, item, number)",
            change.project_id(),
            change.number(),
            &results as _,
            &files.iter().map(name).collect::<Vec<_>>(),
            &files.iter().map(|file| contents[&file.hash].1 as i64).collect::<Vec<_>>(),
            &files.iter().map(|file| file.hash.to_vec()).collect::<Vec<_>>(), &items as _
        )
        .execute(change.db())
        .await?;
        Ok(())
    }
}

pub async fn of_result(access: &Access, result: ResultId) -> Result<Vec<Attachment>> {
    super::load(access, None, Some(result.to_string()), &[]).await
}

/// Attaches the files in a request's body to a result that is stored already, unless it has them. Returns the last one's id.
pub async fn receive(access: &Access, result: ResultId, request: Request) -> Result<Option<i32>> {
    access.require(Role::Tester)?;
    let files = Upload::receive(access.app(), request, None, SIZE_LIMIT).await?.only_files()?;
    let (known, mut shelf, mut new) =
        (of_result(access, result).await?, Shelf::new(&access.app().spool_dir), vec![]);
    for file in files {
        let (name, hash) = (super::name_of(&file)?, file.hash);
        if !known.iter().any(|known| known.name == name && known.sha256 == hex::encode(hash)) {
            shelf.add(file.content)?;
            new.push(Shelved { owner: Owner::Result(result), name, hash });
        }
    }
    if !new.is_empty() {
        let mut change = Change::begin(access, Role::Tester).await?;
        shelf.store(&mut change, &new).await?;
        let names: Vec<&str> = new.iter().map(|file| file.name.as_str()).collect();
        change
            .commit(Entry::new("attachment.add", format!("Attached {} to result {result}", names.join(", "))))
            .await?;
    }
    Ok(of_result(access, result).await?.last().map(|file| file.id))
}

//! Receives files, as the raw body or as multipart, before anything is done with them.

use std::io::{Seek, Write};
use std::pin::pin;

use axum::body::Bytes;
use axum::extract::{FromRequest, Multipart, Request};
use axum::http::header;
use futures_util::{Stream, StreamExt};
use sha2::{Digest, Sha256};
use tempfile::SpooledTempFile;

use super::extract::{check_length, too_large};
use crate::app::App;
use crate::error::{Error, Result};

/// A larger file waits on disk.
const IN_MEMORY: usize = 1 << 20;
const PART_LIMIT: usize = 500;

pub struct File {
    pub name: Option<String>,
    pub size: usize,
    pub hash: [u8; 32],
    pub content: SpooledTempFile,
}

#[derive(Default)]
pub struct Upload {
    pub files: Vec<File>,
    /// The parts of a form that are not files.
    pub fields: Vec<(String, String)>,
}

impl File {
    pub fn from_bytes(name: &str, bytes: &[u8]) -> Result<Self> {
        let mut content = tempfile::spooled_tempfile(IN_MEMORY);
        content.write_all(bytes)?;
        content.rewind()?;
        Ok(Self {
            name: Some(name.to_owned()),
            size: bytes.len(),
            hash: Sha256::digest(bytes).into(),
            content,
        })
    }
}

impl Upload {
    /// Reads a whole body of at most `limit` bytes. `name` names a file that has no name of its own.
    pub async fn receive(app: &App, request: Request, name: Option<String>, limit: usize) -> Result<Self> {
        check_length(&request, limit)?;
        let mut receiver = Receiver { app, limit, received: 0 };
        let content_type = request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        if !content_type.is_some_and(|value| value.starts_with("multipart/form-data")) {
            let file = receiver.file(name, request.into_body().into_data_stream()).await?;
            return Ok(Self { files: vec![file], fields: vec![] });
        }
        let mut upload = Self::default();
        let mut parts = Multipart::from_request(request, &()).await.map_err(unreadable)?;
        while let Some(part) = parts.next_field().await.map_err(unreadable)? {
            if upload.files.len() + upload.fields.len() == PART_LIMIT {
                return Err(Error::TooLarge(format!("The upload has more than {PART_LIMIT} parts.")));
            }
            let (field, file_name) =
                (part.name().unwrap_or_default().to_owned(), part.file_name().map(str::to_owned));
            let file = receiver.file(file_name, part).await?;
            match file.name.as_deref() {
                // A browser sends this for a file field that was left empty.
                Some("") if file.size == 0 => {}
                Some(_) => upload.files.push(file),
                None if file.content.is_rolled() => {
                    return Err(Error::field(field, "This is too long for a field."));
                }
                None => {
                    upload.fields.push((field, std::io::read_to_string(file.content).map_err(unreadable)?))
                }
            }
        }
        Ok(upload)
    }

    /// The name and the content of a request's only part.
    pub fn only_file(self) -> Result<(Option<String>, std::sync::Arc<[u8]>)> {
        let Ok([mut file]) = <[File; 1]>::try_from(self.only_files()?) else {
            return Err(Error::field("file", "Choose one file."));
        };
        let mut content = Vec::with_capacity(file.size);
        std::io::Read::read_to_end(&mut file.content, &mut content)?;
        Ok((file.name, content.into()))
    }

    /// The files of an API call, whose parameters belong in the query.
    pub fn only_files(self) -> Result<Vec<File>> {
        match self.fields.into_iter().next() {
            Some((field, _)) => {
                Err(Error::field(field, "This part is not a file. Give parameters in the query."))
            }
            None => Ok(self.files),
        }
    }
}

struct Receiver<'a> {
    app: &'a App,
    limit: usize,
    received: usize,
}

impl Receiver<'_> {
    async fn file(
        &mut self,
        name: Option<String>,
        chunks: impl Stream<Item = Result<Bytes, impl ToString>>,
    ) -> Result<File> {
        let mut content = tempfile::spooled_tempfile_in(IN_MEMORY, &self.app.spool_dir);
        let (mut hash, before) = (Sha256::new(), self.received);
        let mut chunks = pin!(chunks);
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(unreadable)?;
            self.received += chunk.len();
            if self.received > self.limit {
                return Err(too_large(self.limit));
            }
            hash.update(&chunk);
            content.write_all(&chunk)?;
        }
        content.rewind()?;
        Ok(File { name, size: self.received - before, hash: hash.finalize().into(), content })
    }
}

fn unreadable(cause: impl ToString) -> Error {
    Error::Malformed(format!("The upload did not arrive whole: {}.", cause.to_string()))
}

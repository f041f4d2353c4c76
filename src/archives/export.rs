//! One project, out to an archive.

use std::fs::File;

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use indicatif::ProgressBar;
use tokio::io::AsyncReadExt;

use super::reader::CHUNK;
use super::writer;
use crate::error::Result;
use crate::projects::{Access, Role};
use crate::web;

pub async fn export(access: &Access, file: &mut File, progress: &ProgressBar) -> Result<()> {
    access.require(Role::Manager)?;
    writer::write(access.app(), Some(access.project_id()), file, progress).await
}

/// The archive is whole before any of it is sent, so a slow client holds no snapshot open.
pub async fn download(access: Access) -> Result<Response> {
    let name = format!("{}.casebook.zip", access.project().key);
    let file = super::aside(async move || {
        let mut file = tempfile::tempfile_in(&access.app().spool_dir)?;
        export(&access, &mut file, &ProgressBar::hidden()).await.map(|()| file)
    })
    .await?;
    let length = [(header::CONTENT_LENGTH, file.metadata()?.len())];
    let chunks = futures_util::stream::try_unfold(tokio::fs::File::from_std(file), |mut file| async {
        let mut chunk = Vec::with_capacity(CHUNK);
        file.read_buf(&mut chunk).await.map(|read| (read > 0).then_some((chunk, file)))
    });
    Ok((web::download(&name, "application/zip", false), length, Body::from_stream(chunks)).into_response())
}

//! The style sheet and scripts, from inside the binary.

use std::sync::LazyLock;

use axum::http::header;
use axum::response::IntoResponse;
use rust_embed::Embed;

use super::Path;
use crate::error::{Error, Result};

#[derive(Embed)]
#[folder = "static"]
struct Assets;

/// Changes with any of the files, so that browsers may keep them for good.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let hashes =
        Assets::iter().filter_map(|path| Assets::get(&path)).flat_map(|file| file.metadata.sha256_hash());
    format!("{:x}", xxhash_rust::xxh3::xxh3_64(&hashes.collect::<Vec<u8>>()))
});

pub const STYLE_SHEETS: [&str; 5] = ["base.css", "parts.css", "pages.css", "insights.css", "design.css"];

pub fn url(path: &str) -> String {
    format!("/static/{}/{path}", *VERSION)
}

/// The style sheet's text, for documents that must stand alone.
pub fn style_sheet() -> String {
    STYLE_SHEETS
        .into_iter()
        .filter_map(Assets::get)
        .map(|file| String::from_utf8_lossy(&file.data).into_owned())
        .collect()
}

pub async fn serve(Path((_, path)): Path<(String, String)>) -> Result<impl IntoResponse> {
    let file = Assets::get(&path).ok_or_else(|| Error::NotFound("There is no such file.".into()))?;
    let content_type = mime_guess::from_path(&path).first_or_octet_stream().to_string();
    Ok((
        [(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, "max-age=31536000, immutable".into())],
        file.data,
    ))
}

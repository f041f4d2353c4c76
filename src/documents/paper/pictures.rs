//! The pictures in written text. Only the project's own attachments are drawn: nothing is fetched.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use foldhash::HashMap;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, ImageResult};

use super::{Paper, Picture};
use crate::attachments;
use crate::error::{Error, Result};
use crate::projects::Access;

/// In pixels: about 240 to the inch across a page.
const LONGEST_SIDE: u32 = 1_600;
const DECODED_LIMIT: u64 = 256 << 20;
/// Of all the pictures in one file, as they are stored in it.
const TOTAL_LIMIT: usize = 100 << 20;

/// The id of the attachment at an address, if it is one.
pub fn attachment(access: &Access, address: &str) -> Option<i32> {
    address
        .strip_prefix(&access.app().url)
        .unwrap_or(address)
        .strip_prefix(&access.path("/attachments/"))?
        .parse()
        .ok()
}

/// Each picture once, as a PNG file.
#[derive(Default)]
struct Album {
    files: Vec<Vec<u8>>,
    known: HashMap<i32, Option<Picture>>,
}

impl Album {
    /// None if it has been purged, or is no picture that can be read.
    async fn picture(&mut self, access: &Access, id: i32) -> Result<Option<Picture>> {
        if let Some(known) = self.known.get(&id) {
            return Ok(*known);
        }
        let stored = attachments::picture(access, id).await?;
        let fitted = access.app().compute(move || Ok(stored.and_then(|bytes| fit(bytes).ok()))).await?;
        let picture = fitted.map(|(file, width, height)| {
            self.files.push(file);
            Picture { index: self.files.len() - 1, width, height }
        });
        if self.files.iter().map(Vec::len).sum::<usize>() > TOTAL_LIMIT {
            return Err(too_large());
        }
        self.known.insert(id, picture);
        Ok(picture)
    }
}

/// Upright, and no larger than paper needs.
fn fit(bytes: Vec<u8>) -> ImageResult<(Vec<u8>, u32, u32)> {
    let mut decoder = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(DECODED_LIMIT);
    limits.reserve(decoder.total_bytes())?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    if picture.width().max(picture.height()) > LONGEST_SIDE {
        picture = picture.thumbnail(LONGEST_SIDE, LONGEST_SIDE);
    }
    picture.apply_orientation(orientation);
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, ImageFormat::Png)?;
    Ok((file.into_inner(), picture.width(), picture.height()))
}

pub async fn load(access: &Access, mut paper: Paper) -> Result<Paper> {
    let mut album = Album::default();
    for span in paper.spans().filter(|span| span.attachment.is_some()).collect::<Vec<_>>() {
        span.picture = album.picture(access, span.attachment.unwrap_or_default()).await?;
    }
    Ok(Paper { pictures: album.files, ..paper })
}

/// Puts the pictures into markup that Casebook made, where typed text cannot look like an `img`.
pub async fn embed(access: &Access, html: String) -> Result<String> {
    const START: &str = "<img src=\"";
    let (mut album, mut parts) = (Album::default(), html.split(START));
    let mut embedded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (address, rest) = part.split_once('"').unwrap_or((part, ""));
        let picture = match attachment(access, address) {
            Some(id) => album.picture(access, id).await?,
            None => None,
        };
        let data = picture.map(|picture| {
            format!("data:image/png;base64,{}", BASE64_STANDARD.encode(&album.files[picture.index]))
        });
        // With no address, a browser shows the description.
        embedded.extend([START, &data.unwrap_or_default(), "\"", rest]);
        if embedded.len() > 2 * TOTAL_LIMIT {
            return Err(too_large());
        }
    }
    Ok(embedded)
}

fn too_large() -> Error {
    Error::TooLarge(format!(
        "The pictures come to over {} MiB, which is too much for one file.",
        TOTAL_LIMIT >> 20
    ))
}

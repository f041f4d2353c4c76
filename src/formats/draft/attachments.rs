//! The files that a test points to or embeds.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::{Draft, MARK_LIMIT};
use crate::formats::{Attached, Source, tidy};
use crate::text;

pub const ATTACHMENT_LIMIT: usize = 100;
/// For all the attachments that are embedded in one test.
const EMBEDDED_LIMIT: usize = 32 << 20;

impl Draft {
    pub fn attach_path(&mut self, name: &str, path: &str) {
        self.attach_typed_path(name, "", path);
    }

    pub fn attach_typed_path(&mut self, name: &str, media_type: &str, path: &str) {
        let path = tidy::printable(path.trim());
        if !path.is_empty() && path.len() <= MARK_LIMIT {
            let file = tidy::file_name(&path);
            let name = file_name(
                if name.trim().is_empty() { file } else { name },
                extension(file).unwrap_or(extension_of(media_type)),
            );
            self.attach(Attached { name, source: Source::Path(path.into_owned()) });
        }
    }

    pub fn attach_bytes(&mut self, name: &str, media_type: &str, bytes: Vec<u8>) {
        let numbered = format!("attachment-{}", self.attachments.len() + 1);
        let name = file_name(if name.trim().is_empty() { &numbered } else { name }, extension_of(media_type));
        self.attach(Attached { name, source: Source::Bytes(bytes) });
    }

    pub fn attach_base64(&mut self, name: &str, media_type: &str, data: &str) {
        match base64(data) {
            Some(bytes) => self.attach_bytes(name, media_type, bytes),
            // Some producers encode only what is not text.
            None if media_type.starts_with("text/") || media_type.ends_with("json") => {
                self.attach_bytes(name, media_type, data.into())
            }
            None => self.output_lines("[An attachment was left out: it is too large, or not Base64.]"),
        }
    }

    pub fn attach(&mut self, attached: Attached) {
        let kept = &self.test.attachments;
        let is_repeat = matches!(attached.source, Source::Path(_))
            && kept.iter().any(|other| other.source == attached.source);
        if kept.iter().chain([&attached]).map(Attached::weight).sum::<usize>() > EMBEDDED_LIMIT {
            self.output_lines("[An attachment was left out: the test has too much embedded in it.]");
        } else if kept.len() < ATTACHMENT_LIMIT && !is_repeat {
            self.test.attachments.push(attached);
        }
    }
}

impl Attached {
    pub(super) fn weight(&self) -> usize {
        match &self.source {
            Source::Path(path) => path.len(),
            Source::Bytes(bytes) => bytes.len(),
        }
    }
}

pub fn base64(data: &str) -> Option<Vec<u8>> {
    let decode = |data: &str| STANDARD_NO_PAD.decode(data.trim().trim_end_matches('=')).ok();
    decode(data).or_else(|| decode(&data.lines().map(str::trim).collect::<String>()))
}

fn extension_of(media_type: &str) -> &str {
    match media_type.split(';').next().unwrap_or_default().trim() {
        // The library lists a type's extensions by the alphabet, not by use.
        "text/plain" => "txt",
        "text/html" => "html",
        "text/xml" | "application/xml" => "xml",
        "image/jpeg" => "jpg",
        "video/mp4" => "mp4",
        "" | "application/octet-stream" => "",
        other => mime_guess::get_mime_extensions_str(other).and_then(|all| all.first()).unwrap_or(&""),
    }
}

fn extension(name: &str) -> Option<&str> {
    name.rsplit_once('.').map(|(_, ending)| ending).filter(|ending| ending.len() < 10)
}

fn file_name(name: &str, ending: &str) -> String {
    let name = text::one_line(&tidy::printable(name)).replace(['/', '\\'], "_");
    let name = text::cut_middle(&name, text::NAME_LIMIT - 20, "…");
    let is_typed =
        extension(&name).is_some_and(|own| own == ending || mime_guess::from_ext(own).first_raw().is_some());
    if ending.is_empty() || is_typed { name.into_owned() } else { format!("{name}.{ending}") }
}

//! The pictures and other files that rich text embeds or refers to.

use std::sync::{Arc, LazyLock};

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use regex::Regex;

use super::archive::Archive;
use super::collect::Collector;
use super::{Entry, File, html};
use crate::error::Result;
use crate::formats::tidy;
use crate::text;

static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"<(?:img|a)\s(?:[^<>]*?\s)??(?:src|href)="([^"]+)""#).expect("a valid pattern")
});

/// Where the files of one document are looked for.
#[derive(Default)]
pub struct Files<'a, 'b> {
    pub archive: Option<&'a mut Archive<'b>>,
    /// The document's own path in the archive.
    pub document: &'a str,
}

impl Files<'_, '_> {
    /// HTML as Markdown, with the files that it refers to added to the entry.
    pub fn markdown(&mut self, html: &str, entry: &mut Entry, found: &mut Collector) -> Result<String> {
        let (mut linked, mut done, mut numbers) = (String::new(), 0, HashMap::default());
        for reference in REFERENCE.captures_iter(html).filter_map(|parts| parts.get(1)) {
            let address = reference.as_str();
            let is_elsewhere =
                address.starts_with('#') || (address.contains(':') && !address.starts_with("data:"));
            if is_elsewhere {
                continue;
            }
            if !numbers.contains_key(address) {
                let Some(file) = self.find(address, entry.files.len())? else {
                    found.doubt(&entry.place, missing(address));
                    continue;
                };
                numbers.insert(address, entry.files.len());
                entry.files.push(file);
            }
            linked += &format!("{}file:{}", &html[done..reference.start()], numbers[address]);
            done = reference.end();
        }
        Ok(html::markdown(&(linked + &html[done..])))
    }

    fn find(&mut self, address: &str, number: usize) -> Result<Option<File>> {
        let address = quick_xml::escape::unescape(address).unwrap_or(address.into());
        if let Some(data) = address.strip_prefix("data:") {
            return Ok(embedded(data, number));
        }
        let Some(archive) = &mut self.archive else { return Ok(None) };
        let folder = self.document.trim_end_matches(|c| c != '/');
        for path in [&*address, &percent_decode_str(&address).decode_utf8_lossy()] {
            let path = path.trim_start_matches("./").replace('\\', "/");
            for path in [format!("{folder}{path}"), path] {
                if let Some(content) = archive.file(&path)? {
                    return Ok(Some(File { name: tidy::file_name(&path).to_owned(), content }));
                }
            }
        }
        Ok(None)
    }
}

pub fn missing(address: &str) -> String {
    format!("It refers to {}, which the file does not hold.", text::quoted(address))
}

/// What follows `data:`.
fn embedded(data: &str, number: usize) -> Option<File> {
    let (kind, payload) = data.split_once(',')?;
    let payload: Vec<u8> = percent_decode_str(payload).collect();
    let content = if kind.ends_with(";base64") { from_base64(&payload)? } else { payload.into() };
    let media_type = kind.split(';').next().unwrap_or_default();
    let known = mime_guess::get_mime_extensions_str(media_type).unwrap_or_default();
    let extension = known.iter().find(|extension| media_type.ends_with(**extension)).or(known.first());
    Some(File { name: format!("file-{}.{}", number + 1, extension.unwrap_or(&"bin")), content })
}

pub fn from_base64(text: &[u8]) -> Option<Arc<[u8]>> {
    let digits: Vec<u8> =
        text.iter().copied().filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=').collect();
    BASE64_STANDARD_NO_PAD.decode(digits).ok().map(Arc::from)
}

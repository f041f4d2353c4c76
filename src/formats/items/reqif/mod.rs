//! ReqIF, in which requirement tools exchange their documents.

mod read;
#[cfg(test)]
mod tests;
mod values;
mod write;
mod xhtml;

pub(super) use self::read::read;
pub use self::write::write;

/// Marks a file whose ids are Casebook's keys.
const TOOL: &str = "Casebook";
/// The attribute that holds a text as it was written, where XHTML would not give it back.
const MARKDOWN: &str = "Casebook.Markdown";

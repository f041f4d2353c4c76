//! Readers of files of cases and requirements. They are pure, and all yield one type.

mod archive;
mod collect;
mod document;
mod files;
pub mod gherkin;
mod html;
mod markdown;
pub mod reqif;
pub mod sheets;
mod testlink;
mod testrail;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

pub use self::document::read_document;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    Cases,
    Requirements,
}

#[derive(Debug, Default, PartialEq)]
pub struct Parsed {
    /// Such as `reqif` or `xlsx`.
    pub format: &'static str,
    /// In the file's order, each parent before its children.
    pub entries: Vec<Entry>,
    pub doubts: Vec<Doubt>,
}

/// One case or requirement, as a file gives it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// Where it is, for messages: `Checkout, line 12`.
    pub place: String,
    /// The id by which people know it, if it has one. It need not be unique.
    pub id: String,
    /// What the other tool knows it by from one export to the next, if that is not `id`.
    pub inner_id: String,
    /// Whether `id` is a key of Casebook's own, as in its exports, and if so at which revision.
    pub is_key: bool,
    pub revision: Option<i32>,
    /// By Casebook's names, as text. `title` is never empty, and `text` is Markdown. A field that the file
    /// has no place for is absent, and one that it leaves empty is there.
    pub fields: BTreeMap<&'static str, String>,
    /// None if the file has no place for steps.
    pub steps: Option<Vec<Step>>,
    /// All its other values, under the file's names for them.
    pub others: Vec<(String, String)>,
    /// An earlier entry. A parent that is named by its id or key is the field `parent`.
    pub parent: Option<usize>,
    /// The ids or keys of the requirements that it verifies.
    pub verifies: Vec<String>,
    /// The entries to which it has a relation.
    pub related: Vec<usize>,
    /// Its text refers to the first as `file:0`, in a Markdown link or picture.
    pub files: Vec<File>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Step {
    pub action: String,
    pub expected: String,
    pub unit: String,
    pub min: String,
    pub max: String,
    /// The key of the shared steps that it calls.
    pub shared: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct File {
    pub name: String,
    pub content: std::sync::Arc<[u8]>,
}

/// Something that was left out or guessed.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct Doubt {
    /// Empty if it is about the whole file.
    pub place: String,
    pub text: String,
}

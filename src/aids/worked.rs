//! What every design aid makes of its model.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;

/// The most cases that one model can generate.
pub const CASE_LIMIT: usize = 1_000;
/// The most steps in one of them.
pub const STEP_LIMIT: usize = 1_000;
/// The most rows in one of its tables.
pub const ROW_LIMIT: usize = 200;

#[derive(Debug, Default)]
pub struct Worked {
    /// What it found, the gist first.
    pub remarks: Vec<Remark>,
    pub tables: Vec<Table>,
    pub diagram: Option<Diagram>,
    /// Its numbers, by name, for programs.
    pub figures: Value,
    /// What it calls one thing to cover, such as "transition".
    pub goal_noun: &'static str,
    /// The names of all that a test can cover.
    pub goals: Vec<String>,
    pub cases: Vec<Generated>,
    /// Why no cases can be made yet, such as a contradiction or an expected result that is missing.
    pub obstacle: Option<String>,
    /// For a covering array: each row as the name of an environment.
    pub environments: Vec<String>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Remark {
    pub text: String,
    /// Whether it tells of something that should be put right.
    pub warns: bool,
}

/// Its cells are plain text.
#[derive(Clone, Debug, Default)]
pub struct Table {
    pub caption: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// How many rows it would have without `ROW_LIMIT`.
    pub total: usize,
}

/// Reviews store it as JSON for good, like the rest of a document.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Diagram {
    pub nodes: Vec<String>,
    /// From, to, and a label that may be empty.
    pub edges: Vec<(usize, usize, String)>,
    /// The nodes at which walks start or end.
    pub ends: Vec<usize>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Generated {
    /// What makes it the same case after the model has changed. No two cases of a model share it.
    pub identity: String,
    pub title: String,
    /// What must hold before it starts. Like the steps, it is plain text.
    pub text: String,
    /// What to do, and what should happen. Neither is empty.
    pub steps: Vec<(String, String)>,
    /// A data set: a header, and rows that are each named by their first cell. Steps name its columns as `{column}`.
    pub data: Vec<Vec<String>>,
    /// The goals that it covers, as indices: one list, or one for each row of its data set.
    pub covers: Vec<Vec<usize>>,
    /// Whether it was drawn at random from real use, so that its result says something of reliability.
    pub random: bool,
}

impl Worked {
    pub fn say(&mut self, text: impl Into<String>) {
        self.remarks.push(Remark { text: text.into(), warns: false });
    }

    pub fn warn(&mut self, text: impl Into<String>) {
        self.remarks.push(Remark { text: text.into(), warns: true });
    }

    /// Adds a table of the first rows, unless there are none.
    pub fn tabulate(
        &mut self,
        caption: &str,
        columns: impl IntoIterator<Item = impl ToString>,
        rows: impl IntoIterator<Item = impl Into<Vec<String>>>,
    ) {
        let mut all = rows.into_iter();
        let rows: Vec<Vec<String>> = all.by_ref().take(ROW_LIMIT).map(Into::into).collect();
        let (columns, total) =
            (columns.into_iter().map(|name| name.to_string()).collect(), rows.len() + all.count());
        self.tables.extend((total > 0).then(|| Table { caption: caption.into(), columns, rows, total }));
    }
}

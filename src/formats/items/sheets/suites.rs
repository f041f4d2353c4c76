//! Qase's suites, which it declares in rows of their own and which name their parents by id.

use foldhash::HashMap;

use super::guess::Tool;
use super::table::{Table, cell};

/// Parents may form a circle.
const DEPTH_LIMIT: usize = 32;

pub struct Suites<'a> {
    id: usize,
    /// The name and the parent for each id.
    all: HashMap<&'a str, (&'a str, &'a str)>,
}

impl<'a> Suites<'a> {
    pub fn of(table: &'a Table) -> Option<Self> {
        let column = |word: &str| table.heads.iter().position(|head| head.word == word);
        let (id, parent, name) = (column("suiteid")?, column("suiteparentid")?, column("suite")?);
        let mut all = HashMap::default();
        for (_, row) in table.rows.iter().filter(|(_, row)| !cell(row, id).is_empty()) {
            all.entry(cell(row, id)).or_insert((cell(row, name), cell(row, parent)));
        }
        (table.tool == Tool::Qase && table.heads[name].role == "folder").then_some(Self { id, all })
    }

    /// The path of the suite that a row names.
    pub fn path(&self, row: &[String]) -> Option<String> {
        let first = self.all.get(cell(row, self.id))?;
        let upwards = std::iter::successors(Some(first), |(_, parent)| self.all.get(parent));
        let mut names: Vec<_> = upwards.take(DEPTH_LIMIT).map(|(name, _)| *name).collect();
        names.reverse();
        Some(names.join("/"))
    }
}

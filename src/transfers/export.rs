//! Cases and requirements as files that can be edited elsewhere, and imported again.

use std::io::{Cursor, Write};

use foldhash::{HashMap, HashSet};

use super::reading;
use crate::error::{Error, Result};
use crate::formats::items::sheets::Column;
use crate::formats::items::{Entry, Step, gherkin, reqif};
use crate::items::fields::Widget;
use crate::items::glossary::Spelling;
use crate::items::{Content, Glossary, Item, Kind, scalar};
use crate::lists::columns::slug;
use crate::projects::Access;
use crate::verdicts::Verdict;

/// These two say what a row's key means, and which edits have been made since.
pub const PROJECT: &str = "From project";
pub const REVISION: &str = "Revision";
/// Each column of a step, with what follows `Step 1` in its header.
const STEP_PARTS: [(&str, &str); 6] = [
    ("action", ""),
    ("expected", " expected"),
    ("unit", " unit"),
    ("min", " at least"),
    ("max", " at most"),
    ("shared", " calls"),
];

const AFTER: &str = ", change ";

/// The project that a row was exported from, and its last change then.
pub fn read_stamp(cell: &str) -> (&str, Option<i64>) {
    cell.split_once(AFTER).map_or((cell, None), |(project, change)| (project, change.trim().parse().ok()))
}

fn step_header(number: usize, part: usize) -> String {
    format!("Step {}{}", number + 1, STEP_PARTS[part].1)
}

/// The folded headers of a sheet's columns of steps.
pub type StepColumns = HashSet<String>;

pub fn step_columns(all: &[Column]) -> StepColumns {
    all.iter()
        .filter(|column| column.role.starts_with("step_"))
        .map(|column| crate::text::fold(&column.name))
        .collect()
}

/// A column that was taken out of an export, though this content has a value for it.
pub fn lacking(columns: &StepColumns, content: &Content) -> Option<String> {
    let steps = step_parts(content).into_iter().enumerate();
    let mut needed = steps.flat_map(|(number, parts)| {
        (0..parts.len())
            .filter(move |part| !parts[*part].is_empty())
            .map(move |part| step_header(number, part))
    });
    needed.find(|header| !columns.contains(&crate::text::fold(header)))
}

fn can_return(kind: Kind) -> bool {
    matches!(kind, Kind::Case | Kind::Requirement)
}

/// Whether exports have a column with this slug, beside the list's own.
pub fn has_column(kind: Kind, name: &str) -> bool {
    let is_step = name
        .strip_prefix("step_")
        .is_some_and(|rest| rest.starts_with(|letter: char| letter.is_ascii_digit()));
    can_return(kind)
        && (is_step
            || [PROJECT, REVISION]
                .into_iter()
                .chain(reading::fields(kind).map(|field| field.label))
                .any(|label| slug(label) == name))
}

/// The columns that follow a list's own in a sheet.
pub struct Rest {
    stamp: String,
    /// Whether the long fields and the steps are wanted too.
    is_whole: bool,
    /// For each row: its cells before the steps, and the parts of each step.
    rows: Vec<(Vec<String>, Vec<[String; 6]>)>,
    kind: Kind,
}

impl Rest {
    pub async fn new(access: &Access, kind: Kind, is_whole: bool) -> Result<Self> {
        let stamp =
            format!("{}{AFTER}{}", access.project().key, crate::graph::now(access).await?.moment.change);
        Ok(Self { stamp, is_whole, rows: vec![], kind })
    }

    fn long_fields(&self) -> impl Iterator<Item = &'static crate::items::fields::Field> {
        reading::fields(self.kind)
            .filter(|field| self.is_whole && matches!(field.widget, Widget::Prose | Widget::Grid))
    }

    pub fn add(&mut self, item: &Item) {
        if can_return(self.kind) {
            let cells = self
                .long_fields()
                .map(|field| item.content.plain(field))
                .chain([item.revision.to_string(), self.stamp.clone()]);
            self.rows.push((cells.collect(), if self.is_whole { step_parts(&item.content) } else { vec![] }));
        }
    }

    /// `lines` has the header, and then a line for each item that was added.
    pub fn append_to(self, lines: &mut [Vec<String>]) {
        if !can_return(self.kind) {
            return;
        }
        let used = self.rows.iter().flat_map(|(_, steps)| steps.iter().enumerate());
        let used = used.flat_map(|(number, parts)| {
            (0..parts.len())
                .filter(|part| *part < 2 || !parts[*part].is_empty())
                .map(move |part| (number, part))
        });
        let used: std::collections::BTreeSet<(usize, usize)> = used.collect();
        let labels =
            self.long_fields().map(|field| field.label).chain([REVISION, PROJECT]).map(str::to_owned);
        lines[0].extend(labels.chain(used.iter().map(|(number, part)| step_header(*number, *part))));
        for (line, (cells, steps)) in lines[1..].iter_mut().zip(self.rows) {
            line.extend(cells.into_iter().chain(used.iter().map(|(number, part)| {
                steps.get(*number).map(|parts| parts[*part].clone()).unwrap_or_default()
            })));
        }
    }
}

fn step_parts(content: &Content) -> Vec<[String; 6]> {
    content
        .rows("steps")
        .iter()
        .map(|step| STEP_PARTS.map(|(name, _)| step.0.get(name).map(scalar).unwrap_or_default()))
        .collect()
}

fn entry(item: &Item, glossary: &Glossary) -> Entry {
    let content = glossary.spell(item.kind, item.content.0.clone(), Spelling::Email);
    let plain = |field: &'static crate::items::fields::Field| match field.widget {
        Widget::Choice(_) | Widget::Flag => content.plain(field).to_lowercase(),
        _ => content.plain(field),
    };
    let steps = step_parts(&item.content)
        .into_iter()
        .map(|[action, expected, unit, min, max, shared]| Step { action, expected, unit, min, max, shared });
    Entry {
        id: item.key.clone(),
        fields: reading::fields(item.kind).map(|field| (field.name, plain(field))).collect(),
        steps: Some(steps.collect()),
        others: content.custom().map(|(name, value)| (name.clone(), scalar(value))).collect(),
        ..Entry::default()
    }
}

/// Parents come before their children. One that the filter leaves out is passed over.
pub fn reqif(
    access: &Access,
    items: &[Item],
    glossary: &Glossary,
    verdicts: &HashMap<i32, Verdict>,
) -> Result<Vec<u8>> {
    let (keys, mut children): (HashSet<&str>, HashMap<&str, Vec<&Item>>) =
        (items.iter().map(|item| &*item.key).collect(), HashMap::default());
    for item in items.iter().rev() {
        children.entry(keys.get(item.content.text("parent")).unwrap_or(&"")).or_default().push(item);
    }
    let mut below =
        |key: &str, parent| children.remove(key).into_iter().flatten().map(move |item| (item, parent));
    let (mut pending, mut entries): (Vec<(&Item, Option<usize>)>, _) = (below("", None).collect(), vec![]);
    while let Some((item, parent)) = pending.pop() {
        pending.extend(below(&item.key, Some(entries.len())));
        let mut entry = Entry { parent, ..entry(item, glossary) };
        let verdict = verdicts.get(&item.id).map(|verdict| ("Verdict".into(), verdict.to_string()));
        entry.others.extend(verdict.into_iter().chain([
            (REVISION.into(), item.revision.to_string()),
            (PROJECT.into(), access.project().key.clone()),
        ]));
        entries.push(entry);
    }
    reqif::write(
        &access.project().name,
        &chrono::Utc::now().to_rfc3339_opts(chrono::SecondsFormat::Secs, true),
        &entries,
    )
}

/// A zip of feature files, with those of the cases that came from Gherkin.
pub async fn gherkin(access: &Access, items: &[Item], glossary: &Glossary) -> Result<Vec<u8>> {
    let came = sqlx::query_scalar!(
        "SELECT item_id FROM transfers JOIN origins USING (project_id, change) WHERE project_id = $1 AND format = 'gherkin'",
        access.project_id()
    );
    let came: HashSet<i32> = came.fetch_all(access.pool()).await?.into_iter().collect();
    let entries: Vec<Entry> = items
        .iter()
        .filter(|item| came.contains(&item.id))
        .map(|item| Entry { id: String::new(), ..entry(item, glossary) })
        .collect();
    if entries.is_empty() {
        return Err(Error::Invalid(
            "None of these cases was imported from Gherkin. Export them as CSV or XLSX.".into(),
        ));
    }
    let mut zip = zip::ZipWriter::new(Cursor::new(vec![]));
    for (path, feature) in gherkin::write(&entries) {
        zip.start_file(path, zip::write::SimpleFileOptions::default()).map_err(anyhow::Error::from)?;
        zip.write_all(feature.as_bytes())?;
    }
    Ok(zip.finish().map_err(anyhow::Error::from)?.into_inner())
}

//! A table's rows as entries.

use super::grid::check_cells;
use super::guess::Tool;
use super::outline::Outline;
use super::suites::Suites;
use super::table::{Table, cell};
use super::{steps, values};
use crate::error::{Error, Result};
use crate::formats::items::{Doubt, Entry, Parsed, Wanted};
use crate::text::{comma_list, label, one_line, quoted};

const ENTRY_LIMIT: usize = 200_000;

pub fn read(table: &Table, wanted: Wanted, parsed: &mut Parsed) -> Result<()> {
    let Parsed { entries, doubts, .. } = parsed;
    outside(table, doubts);
    let has_steps = table.heads.iter().any(|head| steps::is_part(head.role));
    let (suites, mut outline) = (Suites::of(table), Outline::of(table));
    let (mut rows, first) = (table.rows.iter().peekable(), entries.len());
    while let Some((line, row)) = rows.next() {
        let suite = suites.as_ref().and_then(|suites| suites.path(row));
        if wanted == Wanted::Requirements
            && let Some(heading) = heading(table, *line, row)
        {
            outline.heading(entries.len());
            entries.push(heading);
        } else if let Some(mut entry) = entry(table, *line, row, wanted, doubts) {
            if has_steps {
                let mut all = vec![&row[..]];
                while let Some((line, next)) = rows.next_if(|(_, next)| continues(table, row, next)) {
                    doubts.extend(lost_in_step(table, row, *line, next));
                    all.push(next);
                }
                entry.steps = Some(steps::read(table, &all));
            }
            entry.fields.extend(suite.map(|path| ("folder", path)));
            entry.parent = outline.parent(entries.len(), &table.joined(row, "outline", "."));
            entries.push(entry);
        } else if suite.is_none() || table.values(row, "id").next().is_some() {
            doubts.push(
                table.doubt(*line, format!("This row has no title, and was left out: {}.", shown(row))),
            );
        }
        if entries.len() > ENTRY_LIMIT {
            return Err(Error::TooLarge("This file has more than 200,000 items. Split it.".into()));
        }
        check_cells((entries.len() - first) * table.columns("other").len())?;
    }
    Ok(())
}

/// Names what lies above the header, beyond it, or in a column that is left out.
fn outside(table: &Table, doubts: &mut Vec<Doubt>) {
    for (line, row) in &table.banner {
        doubts.push(
            table.doubt(*line, format!("This row is above the header, and was left out: {}.", shown(row))),
        );
    }
    for head in table.columns("ignore").iter().map(|&column| &table.heads[column]) {
        if !head.sample.is_empty() && !table.tool.derives(head) {
            let text = format!("The column {} was left out.", quoted(&head.name));
            doubts.push(Doubt { place: table.sheet.clone(), text });
        }
    }
    for (line, row) in table.rows.iter().filter(|(_, row)| row.len() > table.heads.len()) {
        let cells = shown(&row[table.heads.len()..]);
        doubts.push(table.doubt(*line, format!("Cells beyond the last header were left out: {cells}.")));
    }
}

fn shown(cells: &[String]) -> String {
    let values: Vec<_> = cells.iter().filter(|cell| !cell.is_empty()).map(|cell| one_line(cell)).collect();
    quoted(&values.join(" | "))
}

/// A row whose only value is a name in the id column. One word with a digit is an id, not a name.
fn heading(table: &Table, line: usize, row: &[String]) -> Option<Entry> {
    let (_, name) = table.values(row, "id").next()?;
    let is_name = name.contains(' ') || !name.contains(|letter: char| letter.is_ascii_digit());
    (is_name && row.iter().filter(|cell| !cell.is_empty()).count() == 1).then(|| Entry {
        place: table.place(line),
        fields: [("title", one_line(name).into()), ("heading", "yes".into())].into(),
        ..Entry::default()
    })
}

/// The column that tells a new item from a further step.
fn title_role(table: &Table) -> &'static str {
    if table.has("title") { "title" } else { "text" }
}

/// Whether a row is a further step of the case that starts at `first`.
fn continues(table: &Table, first: &[String], row: &[String]) -> bool {
    let repeats = |role| table.columns(role).iter().all(|&at| ["", cell(first, at)].contains(&cell(row, at)));
    let has_title = table.values(row, title_role(table)).next().is_some();
    let is_later_step = || table.joined(row, "step_number", "").parse().is_ok_and(|number: u32| number > 1);
    !table.is_own()
        && (!has_title || repeats(title_role(table)) && is_later_step())
        && repeats("id")
        && repeats("key")
        && (table.heads.iter().zip(row)).any(|(head, value)| !value.is_empty() && steps::is_part(head.role))
}

fn lost_in_step(table: &Table, first: &[String], line: usize, row: &[String]) -> Option<Doubt> {
    let lost: Vec<_> = (table.heads.iter().zip(row).enumerate())
        .filter(|(column, (_, value))| !value.is_empty() && *value != cell(first, *column))
        .filter(|(_, (head, _))| !head.role.starts_with("step_") && head.role != "ignore")
        .map(|(_, (head, value))| format!("{} in {}", quoted(&one_line(value)), quoted(&head.name)))
        .collect();
    (!lost.is_empty()).then(|| {
        table.doubt(line, format!("This row is a further step, so this was left out: {}.", lost.join(", ")))
    })
}

/// None if the row has no title.
fn entry(
    table: &Table,
    line: usize,
    row: &[String],
    wanted: Wanted,
    doubts: &mut Vec<Doubt>,
) -> Option<Entry> {
    let mut entry = Entry { place: table.place(line), ..Entry::default() };
    identify(table, row, &mut entry);
    fill_fields(table, row, &mut entry);
    let title = entry.fields.get("title").map_or("", String::as_str);
    let text = entry.fields.get("text").map_or("", String::as_str);
    let may_make_title = !table.is_own() && (wanted == Wanted::Requirements || !table.has("title"));
    if may_make_title && (title.is_empty() || title == entry.id) && !text.trim().is_empty() {
        entry.fields.insert("title", values::title_from(text));
    } else if title.is_empty() {
        return None;
    } else if text.is_empty() && table.values(row, "title").any(|(head, _)| head.word == "objectheading") {
        // DOORS gives an object either a heading or a text.
        entry.fields.insert("heading", "yes".into());
    }
    if let Some((_, revision)) = table.values(row, "revision").next() {
        entry.revision = revision.trim().parse().ok();
        if entry.revision.is_none() {
            doubts.push(table.doubt(line, format!("The revision {} is no whole number.", quoted(revision))));
        }
    }
    let verifies = table.joined(row, "verifies", ",");
    entry.verifies = match table.tool {
        Tool::Casebook => comma_list(&verifies).map(String::from).collect(),
        _ => values::list(&verifies).map(String::from).collect(),
    };
    let other =
        |&at: &usize| (table.heads[at].name.clone(), values::field("other", cell(row, at), table.tool));
    entry.others = table.columns("other").iter().map(other).collect();
    Some(entry)
}

fn identify(table: &Table, row: &[String], entry: &mut Entry) {
    let key = table.joined(row, "key", "-");
    entry.is_key = !key.is_empty();
    entry.id = one_line(&if entry.is_key { key } else { table.joined(row, "id", "-") }).into();
    if !matches!(table.tool, Tool::Casebook | Tool::Unknown) {
        entry.id.truncate(values::whole(&entry.id).len());
    }
    if table.tool == Tool::Qase && entry.id.parse::<u64>().is_ok() {
        entry.id.insert_str(0, "Q-");
    }
}

fn fill_fields(table: &Table, row: &[String], entry: &mut Entry) {
    for &name in &table.fields {
        let value = table.joined(row, name, if matches!(name, "folder" | "tags") { "\n" } else { "\n\n" });
        entry.fields.insert(name, values::field(name, &value, table.tool));
    }
    if table.has("subfolder") {
        let folder = entry.fields.entry("folder").or_default();
        *folder = values::field(
            "folder",
            &format!("{folder}/{}", table.joined(row, "subfolder", "/")),
            Tool::Unknown,
        );
    }
    if table.has("more_text") {
        let text = entry.fields.entry("text").or_default();
        for (head, value) in table.values(row, "more_text") {
            // The header's letter case must make no difference.
            let label = label(&head.name.to_lowercase());
            steps::append(text, &format!("**{label}**\n\n{}", values::prose(value)));
        }
    }
}

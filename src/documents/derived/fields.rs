//! The parts of documents that come from an item's own fields, links and attachments.

use super::Blocks;
use crate::documents::Records;
use crate::documents::model::{Block, Cell, Fact, Style};
use crate::error::Result;
use crate::items::fields::{Field, Widget};
use crate::items::glossary::Spelling;
use crate::items::{Content, Item, Kind, Reference, scalar};
use crate::kinds::Case;
use crate::text;
use crate::verdicts::ScopeQuery;
use crate::{attachments, cases, folders};

pub async fn facts(records: &Records<'_>, item: &Item) -> Result<Vec<Fact>> {
    let mut facts = vec![
        Fact::new("Key", [Cell::item(item)]),
        Fact::new("Revision", [Cell::link(item.revision, item.path() + "/revisions")]),
        Fact::new("Saved", [Cell::time(item.updated_at), Cell::plain(format!("by {}", item.author))]),
    ];
    let content = records.glossary.spell(item.kind, item.content.0.clone(), Spelling::Name);
    for field in item
        .kind
        .spec()
        .shape
        .fields
        .iter()
        .filter(|field| field.widget.is_brief() && !["title", "custom"].contains(&field.name))
    {
        let mut values = cells(field, &content);
        if let Some(kind) = field.widget.refers_to() {
            values.extend(records.references(kind, &item.content.keys(field)).await?.iter().map(title));
        }
        facts.extend((!values.is_empty()).then(|| Fact::new(field.label, values)));
    }
    facts.extend(content.custom().map(|(name, value)| Fact::new(name, [Cell::plain(scalar(value))])));
    Ok(facts)
}

/// A short field's values.
pub fn cells(field: &Field, content: &Content) -> Vec<Cell> {
    let value = content.text(field.name);
    let cell = || match field.widget {
        Widget::Item(kind) => Cell::key(kind, value),
        Widget::Build => build(value),
        Widget::Prose => Cell::new(Style::Markdown, value),
        Widget::Folder => Cell::link(value, folders::page(value)),
        Widget::Date => Cell::day(value.parse().ok()),
        _ => Cell::plain(content.plain(field)),
    };
    content.0.contains_key(field.name).then(cell).into_iter().collect()
}

pub fn build(name: &str) -> Cell {
    Cell::link(name, ScopeQuery { build: Some(name.into()), ..ScopeQuery::default() }.path("/matrix"))
}

pub fn title(item: &Reference) -> Cell {
    Cell::brief(&format!("{}{}", item.title, if item.archived { " (archived)" } else { "" }))
}

/// A field that holds a table or keys. It is part of what is signed, so it is never cut short.
pub async fn field(records: &Records<'_>, item: &Item, name: &str) -> Result<Option<Block>> {
    let Some(field) = item.kind.spec().shape.field(name) else { return Ok(None) };
    if matches!(field.widget, Widget::Prose) {
        return Ok(Block::facts([Fact::new(field.label, cells(field, &item.content))]));
    }
    let named = match field.widget.refers_to() {
        Some(kind) => records.references(kind, &item.content.keys(field)).await?,
        None => vec![],
    };
    let Widget::Table(columns) = field.widget else { return Ok(references(field.label, named)) };
    let cell = |row: &Content, column| cells(column, row).pop().unwrap_or_else(|| Cell::plain(""));
    let mut labels: Vec<_> = columns.iter().map(|column| column.label).collect();
    let mut rows: Vec<Vec<Cell>> = item
        .content
        .rows(name)
        .iter()
        .map(|row| columns.iter().map(|column| cell(row, column)).collect())
        .collect();
    if field.lists_items() {
        labels.insert(1, "Title");
        rows.iter_mut().zip(&named).for_each(|(row, other)| row.insert(1, title(other)));
    } else {
        labels.insert(0, "#");
        rows.iter_mut().zip(1..).for_each(|(row, number)| row.insert(0, Cell::plain(number)));
    }
    Ok(Block::table(field.label, &labels, rows))
}

pub fn script(item: &Item) -> Result<Blocks> {
    let case: Case = item.content.typed()?;
    let steps = cases::script(&case, "");
    let calls = steps.iter().any(|step| step.shared.is_some());
    let rows = steps.iter().zip(1..).map(|(step, number)| {
        let expected = [step.expected.clone(), cases::limits(step)]
            .into_iter()
            .filter(|part| !part.is_empty())
            .collect::<Vec<_>>()
            .join("\n");
        let from = calls
            .then(|| step.shared.as_ref().map_or(Cell::plain(""), |key| Cell::key(Kind::SharedStep, key)));
        [Cell::plain(number), Cell::new(Style::Markdown, &step.action), Cell::new(Style::Markdown, expected)]
            .into_iter()
            .chain(from)
            .collect::<Vec<_>>()
    });
    let data = case.data.split_first().map(|(header, rows)| Block::Table {
        caption: "Data set".into(),
        columns: header.clone(),
        rows: rows.iter().map(|row| row.iter().map(Cell::plain).collect()).collect(),
        more: None,
    });
    Ok(vec![Block::table("Steps", &["#", "Do", "Expect", "From"][..3 + usize::from(calls)], rows), data])
}

pub fn references(caption: &str, items: impl IntoIterator<Item = Reference>) -> Option<Block> {
    Block::table(
        caption,
        &["Key", "Title"],
        items.into_iter().map(|item| [Cell::key(item.kind, &item.key), title(&item)]),
    )
}

pub async fn referrers(records: &Records<'_>, item: &Item, kind: Kind, field: &str) -> Result<Option<Block>> {
    Ok(references(
        &text::label(kind.collection()),
        records.referrers(kind, field, &[item.id]).await?.iter().map(Item::reference),
    ))
}

pub fn verifies(records: &Records, caption: &str, case: i32) -> Option<Block> {
    references(caption, records.graph.verified_by(case).map(|(requirement, _)| requirement.reference()))
}

/// Documents of several kinds.
pub fn documents(caption: &str, items: &[Item]) -> Option<Block> {
    let row = |item: &Item| {
        [
            Cell::item(item),
            Cell::plain(item.kind.spec().document),
            Cell::brief(item.title()),
            Cell::plain(item.revision),
        ]
    };
    Block::table(caption, &["Key", "Document", "Title", "Revision"], items.iter().map(row))
}

/// With their hashes, so that a signature binds to them too.
pub async fn attachments(records: &Records<'_>, item: &Item) -> Result<Option<Block>> {
    let files = attachments::as_of(records.access, &[item.id], records.change()).await?.into_iter();
    let rows = files.map(|file| [Cell::link(&file.name, file.path()), Cell::plain(hex::encode(&file.hash))]);
    Ok(Block::table("Attachments", &["Name", "SHA-256"], rows))
}

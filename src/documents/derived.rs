//! The parts of documents that come from an item's own fields and links.

use super::Derived;
use super::model::{Block, Cell, Fact, Style};
use crate::error::Result;
use crate::gate::Gate;
use crate::graph;
use crate::items::fields::{Field, Widget};
use crate::items::{Content, Item, Kind, Reference, store};
use crate::links::{self, Listed};
use crate::projects::Access;
use crate::results::suite_errors::{self, SuiteError};
use crate::runs::sheet::{Order, ResultFilter, Sheet};
use crate::text;
use crate::verdicts::{Scope, ScopeQuery, tree};
use crate::web::Paging;

/// A longer table says how many rows it leaves out, and where they are.
pub const ROW_LIMIT: usize = 200;

pub async fn facts(access: &Access, item: &Item) -> Result<Vec<Fact>> {
    let own = [
        Fact { label: "Key".into(), values: vec![Cell::key(item.kind, &item.key)] },
        Fact {
            label: "Revision".into(),
            values: vec![Cell::link(item.revision, item.path() + "/revisions")],
        },
        Fact {
            label: "Saved".into(),
            values: vec![Cell::time(item.updated_at), Cell::plain(format!("by {}", item.author))],
        },
    ];
    let brief =
        item.kind.spec().shape.fields.iter().filter(|field| field.widget.is_brief() && field.name != "title");
    let named: Vec<&str> = brief
        .clone()
        .filter(|field| field.widget.refers_to().is_some())
        .flat_map(|field| item.content.texts(field.name))
        .collect();
    let found = store::resolve(access.project_id(), &mut *access.connection().await?, &named).await?;
    let fields = brief.map(|field| {
        let other =
            field.widget.refers_to().and_then(|_| found.get(&text::fold(item.content.text(field.name))));
        let title = other.map(|other| Cell::plain(text::cut_middle(&other.title, 200, "…")));
        Fact {
            label: field.label.into(),
            values: cells(field, &item.content).into_iter().chain(title).collect(),
        }
    });
    Ok(own.into_iter().chain(fields.filter(|fact| !fact.values.is_empty())).collect())
}

/// A short field's values.
pub fn cells(field: &Field, content: &Content) -> Vec<Cell> {
    let cell = |value: &str| match field.widget {
        Widget::Item(kind) => Cell::key(kind, value),
        Widget::Build => Cell::link(
            value,
            format!(
                "/matrix?{}",
                ScopeQuery { build: Some(value.into()), ..ScopeQuery::default() }.encoded()
            ),
        ),
        Widget::Prose => Cell::new(Style::Markdown, value),
        _ => Cell::plain(content.plain(field)),
    };
    match (field.widget, content.texts(field.name).first()) {
        (Widget::Flag, _) if content.0.contains_key(field.name) => vec![cell("")],
        (_, value) => value.map(|value| cell(value)).into_iter().collect(),
    }
}

pub async fn block(access: &Access, item: &Item, part: Derived) -> Result<Option<Block>> {
    match part {
        Derived::Field(name) => field(access, item, name).await,
        Derived::Referrers(kind) => {
            let links = links::list(access, item, Listed::BesideFields, &Paging::everything())
                .await?
                .items
                .into_iter();
            let named = links
                .filter(|link| link.item.kind == kind && link.relation != links::RELATED)
                .map(|link| link.item);
            Ok(references(&text::label(kind.collection()), named))
        }
        Derived::Verifies => Ok(references(
            "Verifies",
            graph::now(access).await?.verified_by(item.id).map(|(requirement, _)| requirement.reference()),
        )),
        Derived::PlanRequirements => {
            let query = ScopeQuery { plan: Some(item.key.clone()), ..ScopeQuery::default() };
            let scope = Scope::resolve(access, &query, None).await?;
            let rows = tree::rows(&scope, None);
            let shown = rows
                .iter()
                .take(ROW_LIMIT)
                .filter_map(|row| scope.graph.item(row.id))
                .map(|requirement| requirement.reference());
            Ok(references("Requirements in scope", shown)
                .map(|table| table.out_of(rows.len(), format!("/matrix?{}", query.encoded()))))
        }
        Derived::RunEntries => run_entries(access, item).await,
        Derived::SuiteErrors => Ok(suite_error_table(suite_errors::of_run(access, item.id).await?)),
        Derived::Gate => {
            let gate =
                Gate::load(access, &ScopeQuery { plan: Some(item.key.clone()), ..ScopeQuery::default() })
                    .await?;
            Ok(criteria_table("Exit criteria, by each test's newest results", &gate))
        }
        Derived::Report(_) => Ok(None),
    }
}

async fn field(access: &Access, item: &Item, name: &str) -> Result<Option<Block>> {
    let Some(field) = item.kind.spec().shape.field(name) else { return Ok(None) };
    if let Widget::Table(columns) = field.widget {
        let cell = |row: &Content, column| cells(column, row).pop().unwrap_or_else(|| Cell::plain(""));
        let rows = item.content.rows(name).into_iter().zip(1..);
        let rows = rows.map(|(row, number)| {
            [Cell::plain(number)]
                .into_iter()
                .chain(columns.iter().map(|column| cell(&row, column)))
                .collect::<Vec<_>>()
        });
        let labels: Vec<_> = ["#"].into_iter().chain(columns.iter().map(|column| column.label)).collect();
        return Ok(Block::table(field.label, &labels, rows));
    }
    let keys = item.content.texts(name);
    let mut found = store::resolve(access.project_id(), &mut *access.connection().await?, &keys).await?;
    Ok(references(field.label, keys.iter().filter_map(|key| found.remove(&text::fold(key)))))
}

fn references(caption: &str, items: impl IntoIterator<Item = Reference>) -> Option<Block> {
    let row = |item: Reference| {
        [
            Cell::key(item.kind, &item.key),
            Cell::plain(if item.archived { item.title + " (archived)" } else { item.title }),
        ]
    };
    Block::table(caption, &["Key", "Title"], items.into_iter().map(row))
}

async fn run_entries(access: &Access, run: &Item) -> Result<Option<Block>> {
    let filter = ResultFilter { withdrawn: true, ..ResultFilter::default() };
    let results = Sheet::load(access, run.id, None)
        .await?
        .results(access, &filter, Order::Recorded, &Paging::first(1_000))
        .await?;
    let rows = results.items.into_iter().map(|result| {
        let variant = result.variant.map_or_else(String::new, |variant| format!(" [{variant}]"));
        let withdrawn = if result.withdrawn { "(withdrawn) " } else { "" };
        [
            Cell::time(result.executed_at),
            Cell::plain(result.author),
            Cell::key(Kind::Case, &result.case),
            Cell::plain(result.title + &variant),
            Cell {
                path: Some(format!("/results/{}", result.id)),
                ..Cell::new(Style::Status, result.outcome)
            },
            Cell::plain(format!("{withdrawn}{}", result.message.unwrap_or_default())),
        ]
    });
    let table = Block::table("Results", &["Time", "By", "Case", "Title", "Outcome", "Observed"], rows);
    Ok(table.map(|table| table.out_of(results.total, run.path() + "?all=true")))
}

pub fn suite_error_table(errors: Vec<SuiteError>) -> Option<Block> {
    let row = |error: SuiteError| {
        [
            Cell::key(Kind::Run, &error.run),
            Cell::optional(error.environment),
            Cell::plain(error.suite),
            Cell::plain(error.message),
        ]
    };
    Block::table(
        "Suite errors: failures outside any test",
        &["Run", "Environment", "Suite", "Message"],
        errors.into_iter().map(row),
    )
}

pub fn criteria_table(caption: &str, gate: &Gate) -> Option<Block> {
    let rows = gate.criteria.iter().map(|criterion| {
        [
            Cell::new(Style::Status, criterion.state),
            Cell::plain(&criterion.name),
            Cell::link(&criterion.actual, criterion.path.clone()),
        ]
    });
    Block::table(caption, &["State", "Criterion", "Actual"], rows)
}

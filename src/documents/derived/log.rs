//! What a test log takes from the records.

use super::{Blocks, fields};
use crate::documents::Records;
use crate::documents::model::{Block, Cell, Fact, Style};
use crate::error::Result;
use crate::items::{Item, Kind};
use crate::kinds::Run;
use crate::results::listing::Row;
use crate::results::suite_errors::{self, Among, SuiteError};
use crate::runs::sheet::{Order, ResultFilter, Sheet};
use crate::web::Paging;
use crate::{links, runs, text};

/// A log is its entries, so it shows more rows than other tables do.
const ENTRY_LIMIT: usize = 1_000;

#[derive(Clone, Copy)]
pub enum LogPart {
    Setting,
    Entries,
}

pub async fn blocks(records: &Records<'_>, run: &Item, part: LogPart) -> Result<Blocks> {
    match part {
        LogPart::Setting => setting(records, run).await,
        LogPart::Entries => entries(records, run).await,
    }
}

/// What was handed over for it, and the procedures that it runs whole.
async fn setting(records: &Records<'_>, item: &Item) -> Result<Blocks> {
    let run: Run = item.content.typed()?;
    let cases = links::store::held(records.access, runs::CASES, &[item.id], &[], records.change()).await?;
    let cases: Vec<i32> = cases.iter().map(|link| link.target).collect();
    let mut procedures = records.referrers(Kind::Procedure, "cases", &cases).await?;
    procedures.retain(|procedure| {
        let mut own = procedure
            .content
            .texts("cases")
            .into_iter()
            .filter_map(|key| records.graph.find(Kind::Case, key));
        own.all(|case| cases.binary_search(&case.id).is_ok())
    });
    let transmittals = records.naming_build(Kind::Transmittal, "build", run.build.as_deref()).await?;
    Ok(vec![Block::facts([
        Fact::new("Build tested", run.build.as_deref().map(fields::build)),
        Fact::new("Handed over by", transmittals.iter().map(Cell::item)),
        Fact::new("Tested in", run.environment.map(Cell::plain)),
        Fact::new("Procedures", procedures.iter().map(Cell::item)),
    ])])
}

async fn entries(records: &Records<'_>, run: &Item) -> Result<Blocks> {
    let (access, change) = (records.access, records.change());
    let errors = suite_errors::standing(
        &mut *access.connection().await?,
        access.project_id(),
        Among::Run(run.id),
        change,
    )
    .await?;
    let (filter, paging) = (
        ResultFilter { withdrawn: true, ..ResultFilter::default() },
        Paging::first(records.limit.max(ENTRY_LIMIT)),
    );
    let results = Sheet::load(access, run.id, Some(change))
        .await?
        .results(access, &filter, Order::Recorded, &paging)
        .await?;
    let others = runs::log::entries(access, &records.graph, run.id, false, &paging).await?;
    let (total, mut table) =
        (results.total + others.total, results.items.into_iter().map(result_row).collect::<Vec<_>>());
    table.extend(others.items.into_iter().rev().map(|entry| {
        let (sort, style) = if entry.is_note() {
            (text::label(&entry.action), Style::Markdown)
        } else {
            ("Change".into(), Style::Plain)
        };
        [
            Cell::time(entry.time),
            Cell::plain(entry.author),
            Cell::plain(""),
            Cell::plain(sort),
            Cell::plain(""),
            Cell::new(style, entry.text),
        ]
    }));
    table.sort_by(|a, b| a[0].text.cmp(&b[0].text));
    let table = Block::table("Entries", &["Time", "By", "Case", "What", "Outcome", "Observed"], table);
    Ok(vec![
        suite_error_table(records, errors),
        table.map(|table| table.out_of(total, run.path() + "?all=true")),
    ])
}

fn result_row(result: Row) -> [Cell; 6] {
    let variant = result.variant.as_ref().map_or_else(String::new, |variant| format!(" [{variant}]"));
    let withdrawn = if result.withdrawn { "(withdrawn) " } else { "" };
    [
        Cell::time(result.executed_at),
        Cell::plain(&result.author),
        Cell::key(Kind::Case, &result.case),
        Cell::plain(format!("{}{variant}", result.title)),
        outcome(&result),
        Cell::plain(format!("{withdrawn}{}", result.message.unwrap_or_default())),
    ]
}

pub fn result_table(caption: &str, results: Vec<Row>) -> Option<Block> {
    Block::table(
        caption,
        &["Time", "By", "Case", "Title", "Outcome", "Observed"],
        results.into_iter().map(result_row),
    )
}

pub fn outcome(result: &Row) -> Cell {
    Cell { path: Some(format!("/results/{}", result.id)), ..Cell::new(Style::Status, result.outcome) }
}

pub fn suite_error_table(records: &Records, errors: Vec<SuiteError>) -> Option<Block> {
    let path = errors.last().map(|error| Kind::Run.path(&error.run)).unwrap_or_default();
    let row = |error: SuiteError| {
        [
            Cell::key(Kind::Run, &error.run),
            Cell::optional(error.environment),
            Cell::brief(&error.suite),
            Cell::brief(&error.message),
        ]
    };
    records.table(
        "Suite errors: failures outside any test",
        &["Run", "Environment", "Suite", "Message"],
        errors.into_iter().map(row),
        path,
    )
}

//! A design's model: what it comes to, the cases that it generates, and how far those have got.

pub mod api;
mod coverage;
pub mod generate;
mod merge;
pub mod pages;
mod renames;
mod steps;
mod uses;

use std::sync::Arc;

use crate::aids::{Technique, Worked};
use crate::app::App;
use crate::documents::model::{Block, Cell};
use crate::error::{Error, Result};
use crate::items::{self, Item, Kind};
use crate::kinds::Design;
use crate::projects::Access;
use crate::text;

/// By technique and text, which decide the outcome alone.
pub type WorkedModels = moka::sync::Cache<(u8, String), Arc<Worked>>;

pub async fn work(app: &App, technique: Technique, model: &str) -> Result<Arc<Worked>> {
    let key = (technique as u8, text::code("model", model)?);
    if let Some(known) = app.worked_models.get(&key) {
        return Ok(known);
    }
    let model = key.1.clone();
    let worked = Arc::new(app.calculate(move || (technique.aid().work)(&model)).await?);
    app.worked_models.insert(key, worked.clone());
    Ok(worked)
}

/// A design whose model has been worked out.
pub struct Modelled {
    item: Item,
    design: Design,
    worked: Arc<Worked>,
}

impl Modelled {
    pub async fn load(access: &Access, key: &str) -> Result<Self> {
        let item = items::get(access, Some(Kind::Design), key).await?;
        let design: Design = item.content.typed()?;
        let technique = design
            .technique
            .ok_or_else(|| Error::field("technique", format!("{} has no model yet.", item.key)))?;
        Ok(Self { worked: work(access.app(), technique, &design.model).await?, item, design })
    }
}

/// Its picture and its tables.
fn blocks(worked: &Worked) -> Vec<Block> {
    let tables = worked.tables.iter().map(|table| Block::Table {
        caption: table.caption.clone(),
        columns: table.columns.clone(),
        rows: table.rows.iter().map(|row| row.iter().map(Cell::plain).collect()).collect(),
        more: (table.total > table.rows.len())
            .then(|| Cell::plain(format!("and {} more", table.total - table.rows.len()))),
    });
    worked.diagram.iter().filter_map(Block::diagram).chain(tables).collect()
}

/// For its document: the model as it was typed, and what that comes to.
pub async fn for_a_document(access: &Access, item: &Item) -> Result<Vec<Block>> {
    let Design { technique: Some(technique), model, .. } = item.content.typed()? else { return Ok(vec![]) };
    let indented = text::as_code_block(&model);
    let mut all = vec![Block::Prose { text: format!("**{}**\n\n{indented}", technique.aid().name) }];
    match work(access.app(), technique, &model).await {
        Ok(worked) => all
            .extend(worked.remarks.iter().map(|remark| Block::sentence(&remark.text)).chain(blocks(&worked))),
        Err(Error::InvalidField { detail, .. }) => {
            all.push(Block::sentence(format!("The model has a fault. {detail}")))
        }
        Err(other) => return Err(other),
    }
    Ok(all)
}

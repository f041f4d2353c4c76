//! What each kind of document takes from the records. The summary report has a module of its own.

pub mod fields;
pub mod incident;
pub mod log;
pub mod plan;
pub mod schedule;
pub mod transmittal;

use super::model::{Block, Cell};

/// A section's blocks. A table with no rows is none.
pub type Blocks = Vec<Option<Block>>;

pub fn or_say(blocks: Blocks, if_none: &str) -> Blocks {
    if blocks.iter().all(Option::is_none) { vec![Some(Block::sentence(if_none))] } else { blocks }
}

/// A reason, or what a reader is told where a person gave none.
pub fn why(reason: &str) -> Cell {
    Cell::brief(if reason.is_empty() { "No reason was given." } else { reason })
}

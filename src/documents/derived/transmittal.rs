//! What a transmittal report takes from the records.

use super::{Blocks, fields};
use crate::documents::Records;
use crate::documents::model::{Block, Cell, Fact, Style};
use crate::error::Result;
use crate::items::{Item, Kind};
use crate::kinds::{Incident, Status, Transmittal};
use crate::{builds, transmittals};

#[derive(Clone, Copy)]
pub enum TransmittalPart {
    Items,
    Locations,
    Fixes,
    Acceptance,
}

pub async fn blocks(records: &Records<'_>, item: &Item, part: TransmittalPart) -> Result<Blocks> {
    let Transmittal { build, items, .. } = item.content.typed()?;
    Ok(match part {
        TransmittalPart::Items => {
            let names =
                builds::names(records.access, build.as_deref().unwrap_or_default(), records.change()).await?;
            let other_names = names.iter().filter(|name| Some(*name) != build.as_ref());
            let rows = items.iter().map(|row| [&row.name, &row.version, &row.checksum].map(Cell::plain));
            vec![
                Block::facts([
                    Fact::new("Build", build.as_deref().map(fields::build)),
                    Fact::new("Also known as", other_names.map(Cell::plain)),
                ]),
                Block::table("Items", &["Item", "Version", "Checksum"], rows),
            ]
        }
        TransmittalPart::Locations => {
            let rows = items
                .iter()
                .filter(|row| !row.location.is_empty())
                .map(|row| [Cell::plain(&row.name), location(&row.location)]);
            vec![Block::table("Where to get them", &["Item", "Location"], rows)]
        }
        TransmittalPart::Fixes => {
            let row = |item: &Item| -> Result<_> {
                let Incident { title, severity, status, case, .. } = item.content.typed()?;
                let case = case.map_or(Cell::plain(""), |case| Cell::key(Kind::Case, &case));
                Ok([
                    Cell::item(item),
                    Cell::brief(&title),
                    Cell::label(severity),
                    Cell::label(status.or(Some(Status::New))),
                    case,
                ])
            };
            let rows =
                transmittals::fixes(records, item).await?.iter().map(row).collect::<Result<Vec<_>>>()?;
            vec![Block::table(
                "Incidents that it should fix",
                &["Incident", "Title", "Severity", "Status", "Case"],
                rows,
            )]
        }
        TransmittalPart::Acceptance => {
            let accepted = transmittals::acceptance(records, item).await?.into_iter();
            let values = accepted
                .flat_map(|accepted| [Cell::time(accepted.time), Cell::plain(format!("by {}", accepted.by))]);
            vec![Block::facts([Fact::new("Accepted for testing", values)])]
        }
    })
}

/// A web address becomes a link.
fn location(text: &str) -> Cell {
    let is_address = ["https://", "http://"].iter().any(|scheme| text.starts_with(scheme))
        && !text.contains([' ', '<', '>']);
    if is_address { Cell::new(Style::Markdown, format!("<{text}>")) } else { Cell::plain(text) }
}

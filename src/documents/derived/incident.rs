//! What an incident report takes from the records.

use super::{Blocks, fields, log};
use crate::attachments;
use crate::documents::Records;
use crate::documents::model::{Block, Cell, Fact};
use crate::error::Result;
use crate::graph::Seen;
use crate::items::{Item, Kind};
use crate::kinds::Incident;
use crate::results::Outcome;
use crate::results::listing::Row;
use crate::runs::sheet::{Order, ResultFilter, Sheet};
use crate::text;
use crate::web::Paging;

#[derive(Clone, Copy)]
pub enum IncidentPart {
    References,
    Observations,
    Impact,
}

pub async fn blocks(records: &Records<'_>, item: &Item, part: IncidentPart) -> Result<Blocks> {
    let incident: Incident = item.content.typed()?;
    let case = incident.case.as_deref().and_then(|key| records.graph.find(Kind::Case, key));
    match part {
        IncidentPart::References => references(records, &incident, case).await,
        IncidentPart::Observations => observations(records, item, &incident).await,
        IncidentPart::Impact => impact(records, item, &incident, case).await,
    }
}

async fn references(records: &Records<'_>, incident: &Incident, case: Option<Seen<'_>>) -> Result<Blocks> {
    let procedures = records.referrers(Kind::Procedure, "cases", case.map(|case| case.id).as_slice()).await?;
    let transmittals = records.naming_build(Kind::Transmittal, "build", incident.build.as_deref()).await?;
    Ok(vec![Block::facts([
        Fact::new("Found on build", incident.build.as_deref().map(fields::build)),
        Fact::new("Handed over by", transmittals.iter().map(Cell::item)),
        Fact::new("Procedures", procedures.iter().map(Cell::item)),
        Fact::new("Case", case.map(|case| Cell::key(Kind::Case, case.key))),
        Fact::new("Test log", incident.run.as_deref().map(|key| Cell::key(Kind::Run, key))),
    ])])
}

/// Each try of its case in its run, and its pictures.
async fn observations(records: &Records<'_>, item: &Item, incident: &Incident) -> Result<Blocks> {
    let tries = match &incident.case {
        Some(case) => {
            in_its_run(
                records,
                incident,
                ResultFilter { case: Some(case.clone()), ..ResultFilter::default() },
                records.first_page(),
            )
            .await?
        }
        None => vec![],
    };
    let files = attachments::as_of(records.access, &[item.id], records.change()).await?;
    let pictures = files
        .iter()
        .filter(|file| file.is_picture())
        .map(|file| (file.id, records.access.path(&file.path())));
    let unseen = pictures.filter(|(_, path)| {
        ![&incident.text, &incident.description].iter().any(|text| text.contains(&format!("({path})")))
    });
    let pictures =
        unseen.map(|(id, path)| Some(Block::Prose { text: format!("![Attachment {id}]({path})") }));
    Ok([log::result_table("What was recorded", tries)].into_iter().chain(pictures).collect())
}

/// A blocked result in its run is put down to it if it is of its case or of one that needs that, or if it names it.
async fn impact(
    records: &Records<'_>,
    item: &Item,
    incident: &Incident,
    case: Option<Seen<'_>>,
) -> Result<Blocks> {
    let own = case.map(|case| case.id);
    let dependants = records.referrers(Kind::Case, "prerequisites", own.as_slice()).await?;
    let filter = ResultFilter { outcome: Some(Outcome::Blocked), current: true, ..ResultFilter::default() };
    let mut blocked = in_its_run(records, incident, filter, Paging::everything()).await?;
    blocked.retain(|result| {
        let words = text::fold(result.message.as_deref().unwrap_or_default());
        let mut words = words.split(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter));
        own == Some(result.case_id)
            || dependants.iter().any(|case| case.id == result.case_id)
            || words.any(|word| word.trim_end_matches('.') == text::fold(&item.key))
    });
    Ok(vec![
        own.and_then(|case| fields::verifies(records, "Requirements that its case verifies", case)),
        log::result_table("Cases that it has blocked", blocked),
        fields::references("Cases that must run after its case", dependants.iter().map(Item::reference)),
    ])
}

async fn in_its_run(
    records: &Records<'_>,
    incident: &Incident,
    filter: ResultFilter,
    paging: Paging,
) -> Result<Vec<Row>> {
    let Some(run) = records.ids(incident.run.as_deref().as_slice()).await?.pop() else { return Ok(vec![]) };
    let sheet = Sheet::load(records.access, run, Some(records.change())).await?;
    Ok(sheet.results(records.access, &filter, Order::Recorded, &paging).await?.items)
}

//! Incidents in columns, by status.

use std::sync::Arc;

use askama::Template;
use askama_web::WebTemplate;

use crate::error::Result;
use crate::items::fields::Widget;
use crate::items::{Kind, glossary};
use crate::lists::Listed;
use crate::lists::catalog::Entry;
use crate::lists::head::Head;
use crate::web::{Frame, Here, filters};

const STATUSES: [&str; 6] = ["new", "open", "fixed", "verified", "deferred", "closed"];
const CARDS: usize = 50;

#[derive(Template, WebTemplate)]
#[template(path = "incidents/board.html")]
pub struct BoardPage {
    frame: Frame,
    here: Here,
    head: Head,
    columns: Vec<Column>,
}

struct Column {
    status: &'static str,
    total: usize,
    /// Most severe first, each with its assignee's name.
    cards: Vec<(Arc<Entry>, String)>,
}

pub async fn page(listed: &Listed<'_>, frame: Frame, here: Here, head: Head) -> Result<BoardPage> {
    let ids: foldhash::HashSet<i32> =
        listed.matching(here.get("q"), head.archived).await?.iter().map(|entry| entry.id).collect();
    let severities = listed.column("severity").map(|column| column.choices()).unwrap_or_default();
    let column = |status| {
        let mut all: Vec<_> = listed
            .catalog
            .entries
            .iter()
            .filter(|entry| ids.contains(&entry.id) && entry.value("status") == Some(status))
            .collect();
        all.sort_by_key(|entry| {
            severities
                .iter()
                .position(|severity| entry.value("severity") == Some(severity))
                .unwrap_or(usize::MAX)
        });
        let assignee = |entry: &Entry| {
            entry
                .value("assignee")
                .and_then(glossary::person_id)
                .map_or("", |id| listed.glossary.name(id))
                .to_owned()
        };
        Column {
            status,
            total: all.len(),
            cards: all.into_iter().take(CARDS).map(|entry| (entry.clone(), assignee(entry))).collect(),
        }
    };
    Ok(BoardPage { frame, columns: STATUSES.map(column).into(), here, head })
}

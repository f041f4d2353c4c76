use askama::Template;
use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};

use super::raise::{self, Similar};
use crate::app::App;
use crate::error::Result;
use crate::items::form_pages::FormPage;
use crate::items::{self, Item, Kind};
use crate::projects::Access;
use crate::results::ResultId;
use crate::results::listing::{self, Inclusion, Row};
use crate::web::pages::query;
use crate::web::{Frame, Paging, Path, filters, redirect};
use crate::{builds, graph};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/results/{id}/incident", get(raise_new))
        .route("/results/{id}/incidents/{key}", post(seen_again))
}

#[derive(Template)]
#[template(path = "incidents/similar.html")]
struct Offer {
    frame: Frame,
    result: ResultId,
    similar: Vec<Similar>,
}

async fn raise_new(access: Access, Path((_, result)): Path<(String, ResultId)>) -> Result<FormPage> {
    let mut page = FormPage::prefilled(&access, Kind::Incident, raise::draft(&access, result).await?).await?;
    page.lead =
        Offer { frame: Frame::new(&access, "", ""), result, similar: raise::similar(&access, result).await? }
            .render()?;
    Ok(page)
}

async fn seen_again(
    access: Access,
    Path((_, id, key)): Path<(String, ResultId, String)>,
) -> Result<Redirect> {
    Ok(redirect(&access.path(&raise::seen_again(&access, id, &key).await?.path())))
}

#[derive(Template)]
#[template(path = "incidents/panel.html")]
struct Panel<'a> {
    frame: Frame,
    item: &'a Item,
    status: &'a str,
    builds: Vec<String>,
    /// The query of the form for its retest.
    retest: String,
    /// A failure of its case since it was thought to be fixed.
    relapse: Option<Row>,
}

impl Panel<'_> {
    /// The statuses that usually come next and need nothing more, each with its verb.
    fn moves(&self) -> &'static [(&'static str, &'static str)] {
        match self.status {
            "new" => &[("open", "Confirm"), ("deferred", "Defer"), ("rejected", "Reject")],
            "open" => &[("deferred", "Defer"), ("rejected", "Reject")],
            "fixed" => &[("verified", "Mark as verified"), ("open", "Reopen")],
            "verified" => &[("closed", "Close"), ("open", "Reopen")],
            _ => &[("open", "Reopen")],
        }
    }
}

/// What stands at the top of an incident's page, as markup.
pub async fn panel(access: &Access, item: &Item) -> Result<String> {
    let (text, frame) = (|field| item.content.text(field), items::pages::frame(access, item));
    let title = format!("Retest of {}", item.key);
    let retest = query([
        ("title", title.as_str()),
        ("cases", text("case")),
        ("build", text("fixed_in")),
        ("environment", text("environment")),
    ]);
    let status = Some(text("status")).filter(|status| !status.is_empty()).unwrap_or("new");
    let relapse =
        if crate::kinds::Status::is_thought_fixed(status) { relapse(access, item).await? } else { None };
    Ok(Panel { frame, item, status, builds: builds::recent_names(access).await?, retest, relapse }
        .render()?)
}

/// Its case's newest result, if that is a failure since the incident was last saved, and not on a build from before the fix.
async fn relapse(access: &Access, item: &Item) -> Result<Option<Row>> {
    let Some(case) =
        graph::now(access).await?.find(Kind::Case, item.content.text("case")).map(|case| case.id)
    else {
        return Ok(None);
    };
    let newest = listing::history(access, case, Inclusion::default(), &Paging::first(1)).await?.items.pop();
    let Some(row) = newest.filter(|row| row.outcome.is_failure() && row.recorded_at > item.updated_at) else {
        return Ok(None);
    };
    let (db, mut places) = (&mut *access.connection().await?, Vec::new());
    for name in [row.build.as_deref().unwrap_or_default(), item.content.text("fixed_in")] {
        places.push(builds::find(db, access.project_id(), name, i64::MAX).await?.map(|build| build.place));
    }
    Ok((!matches!(places[..], [Some(tested), Some(fixing)] if fixing.is_none() || tested < fixing))
        .then_some(row))
}

use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::routing::get;
use chrono::{DateTime, NaiveDate, TimeDelta, Utc};

use super::Window;
use super::flaky::{self, Flaky};
use super::missing::{self, Missing};
use super::slow::{self, Slow, Trend};
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::text;
use crate::web::{Frame, Here, Listing, Paging, Query, filters};

/// What the form offers as the length of a quarantine.
const QUARANTINE: TimeDelta = TimeDelta::days(14);

pub fn routes() -> Router<App> {
    Router::new()
        .route("/health", get(flaky_page))
        .route("/health/slow", get(slow_page))
        .route("/health/missing", get(missing_page))
}

fn frame(access: &Access) -> Frame {
    Frame::new(access, "Test health", "/health")
}

#[derive(Template, WebTemplate)]
#[template(path = "health/flaky.html")]
struct FlakyPage {
    frame: Frame,
    here: Here,
    extent: Option<(usize, DateTime<Utc>)>,
    tests: Listing<Flaky>,
    until: NaiveDate,
}

async fn flaky_page(access: Access, here: Here, Query(paging): Query<Paging>) -> Result<FlakyPage> {
    let window = Window::load(&access).await?;
    let (tests, until) =
        (flaky::list(&access, &window, &paging).await?, (Utc::now() + QUARANTINE).date_naive());
    Ok(FlakyPage { frame: frame(&access), here, extent: window.extent(), tests, until })
}

#[derive(Template, WebTemplate)]
#[template(path = "health/slow.html")]
struct SlowPage {
    frame: Frame,
    here: Here,
    extent: Option<(usize, DateTime<Utc>)>,
    tests: Listing<Slow>,
    trend: Trend,
}

async fn slow_page(
    access: Access,
    here: Here,
    Query(trend): Query<Trend>,
    Query(paging): Query<Paging>,
) -> Result<SlowPage> {
    let window = Window::load(&access).await?;
    let tests = slow::list(&access, &window, trend, &paging).await?;
    Ok(SlowPage { frame: frame(&access), here, extent: window.extent(), tests, trend })
}

#[derive(Template, WebTemplate)]
#[template(path = "health/missing.html")]
struct MissingPage {
    frame: Frame,
    here: Here,
    tests: Listing<Missing>,
}

async fn missing_page(access: Access, here: Here, Query(paging): Query<Paging>) -> Result<MissingPage> {
    Ok(MissingPage { frame: frame(&access), here, tests: missing::list(&access, &paging).await? })
}

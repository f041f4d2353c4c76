use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::get;

use super::compare::{self, Compared, Sides};
use super::{Baseline, NewBaseline};
use crate::app::App;
use crate::builds;
use crate::error::{Error, Result};
use crate::projects::Access;
use crate::web::{Form, Frame, Here, Listing, Paging, Query, filters, redirect};

pub fn routes() -> Router<App> {
    Router::new().route("/baselines", get(list).post(create)).route("/comparison", get(comparison))
}

#[derive(Template, WebTemplate)]
#[template(path = "baselines/list.html")]
struct BaselinesPage {
    frame: Frame,
    baselines: Vec<Baseline>,
}

async fn list(access: Access) -> Result<BaselinesPage> {
    Ok(BaselinesPage {
        frame: Frame::new(&access, "Baselines", "/baselines"),
        baselines: super::list(&access).await?,
    })
}

async fn create(access: Access, Form(new): Form<NewBaseline>) -> Result<Redirect> {
    super::create(&access, new).await.map(|_| redirect(&access.path("/baselines")))
}

#[derive(Template, WebTemplate)]
#[template(path = "baselines/comparison.html")]
struct ComparisonPage {
    frame: Frame,
    here: Here,
    baselines: Vec<Baseline>,
    builds: Vec<String>,
    /// Or what is still needed to compare.
    rows: Result<Listing<Compared>, String>,
}

async fn comparison(
    access: Access,
    here: Here,
    Query(sides): Query<Sides>,
    Query(paging): Query<Paging>,
) -> Result<ComparisonPage> {
    let rows = match compare::compare(&access, &sides, &paging).await {
        Err(Error::InvalidField { detail, .. } | Error::NotFound(detail)) => Err(detail),
        other => Ok(other?),
    };
    let (baselines, builds) = (super::list(&access).await?, builds::recent_names(&access).await?);
    Ok(ComparisonPage {
        frame: Frame::new(&access, "Comparison", "/baselines"),
        here,
        baselines,
        builds,
        rows,
    })
}

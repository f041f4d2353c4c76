use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};

use super::sign::{self, Answer};
use super::{Review, State, Submission};
use crate::app::App;
use crate::error::Result;
use crate::items::form::Sent;
use crate::items::{self, Item, Key, Kind};
use crate::projects::members::{self, Member};
use crate::projects::{Access, Role};
use crate::shares::{self, Share};
use crate::web::{Form, Frame, Here, Path, extract, filters, redirect};
use crate::{bulk, inspections};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/reviews", get(waiting).post(submit))
        .route("/reviews/choose", post(choose_approvers))
        .route("/reviews/answer", post(answer))
        .route("/summaries/{key}/bundle", get(crate::bundles::api::bundle))
        .route("/{collection}/{key}/reviews", get(of_item))
}

async fn managers(access: &Access) -> Result<Vec<Member>> {
    Ok(members::list(access).await?.into_iter().filter(|member| member.role == Role::Manager).collect())
}

#[derive(Template, WebTemplate)]
#[template(path = "approvals/waiting.html")]
struct WaitingPage {
    frame: Frame,
    reviews: Vec<Review>,
    under_way: Vec<inspections::Listed>,
    user: i32,
    /// The items that were ticked in a list, to be put up.
    keys: Vec<String>,
    managers: Vec<Member>,
}

async fn waiting(access: Access) -> Result<WaitingPage> {
    let mut under_way = inspections::list(&access).await?;
    under_way.retain(|review| review.progress.phase() != inspections::Phase::Decided);
    Ok(WaitingPage {
        frame: Frame::new(&access, "Reviews", "/reviews"),
        under_way,
        user: access.user().id,
        reviews: super::waiting(&access).await?,
        keys: vec![],
        managers: managers(&access).await?,
    })
}

async fn choose_approvers(access: Access, Form(pairs): Form<Vec<(String, String)>>) -> Result<WaitingPage> {
    let sent = Sent(pairs);
    let (kind, (keys, q)) =
        (extract::decode(serde_json::Value::from(sent.one("kind")))?, bulk::pages::choice(&sent));
    let keys = bulk::choose(&access, kind, &keys, q.as_deref(), false)
        .await?
        .into_iter()
        .map(|item| item.key)
        .collect();
    Ok(WaitingPage { keys, ..waiting(access).await? })
}

async fn submit(access: Access, Form(submission): Form<Submission>) -> Result<Redirect> {
    Ok(redirect(&access.path(&match &super::submit(&access, &submission).await?[..] {
        [only] => only.kind.path(&only.key) + "/reviews",
        _ => "/reviews".into(),
    })))
}

async fn answer(access: Access, here: Here, Form(answer): Form<Answer>) -> Result<Redirect> {
    sign::answer(&access, answer).await.map(|()| here.back(&access.path("/reviews")))
}

#[derive(Template, WebTemplate)]
#[template(path = "approvals/of_item.html")]
struct ReviewsPage {
    frame: Frame,
    item: Item,
    reviews: Vec<Review>,
    user: i32,
    /// For a manager: the links to a summary.
    shares: Vec<Share>,
    keys: Vec<String>,
    managers: Vec<Member>,
}

impl ReviewsPage {
    fn is_approved(&self) -> bool {
        self.reviews.iter().any(|review| review.state == State::Approved)
    }
}

async fn of_item(access: Access, kind: Kind, Path(Key { key }): Path<Key>) -> Result<ReviewsPage> {
    let item = items::get(&access, Some(kind), &key).await?;
    Ok(ReviewsPage {
        frame: items::pages::frame(&access, &item),
        reviews: super::of_item(&access, item.id).await?,
        user: access.user().id,
        shares: if access.role() == Role::Manager { shares::list(&access, item.id).await? } else { vec![] },
        keys: vec![item.key.clone()],
        managers: managers(&access).await?,
        item,
    })
}

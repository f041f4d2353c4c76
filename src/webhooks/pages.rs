use askama::Template;
use askama_web::WebTemplate;
use axum::Router;
use axum::response::Redirect;
use axum::routing::{get, post};
use strum::VariantArray;

use super::deliveries::{self, Delivery, DeliveryFilter};
use super::events::Topic;
use super::{Webhook, WebhookSettings};
use crate::app::App;
use crate::error::Result;
use crate::integrations;
use crate::projects::{Access, Role};
use crate::web::{Form, Frame, Here, Id, Listing, Paging, Path, Query, filters, redirect};

pub fn routes() -> Router<App> {
    Router::new()
        .route("/webhooks/new", get(new).post(create))
        .route("/webhooks/{id}", get(show).post(update))
        .route("/webhooks/{id}/secret", post(renew_secret))
        .route("/webhooks/{id}/test", post(test))
        .route("/webhooks/{id}/remove", post(remove))
        .route("/deliveries/{id}/redeliver", post(redeliver))
}

#[derive(Template, WebTemplate)]
#[template(path = "webhooks/new.html")]
struct NewPage {
    frame: Frame,
    webhook: Webhook,
}

#[derive(Template, WebTemplate)]
#[template(path = "webhooks/secret.html")]
struct SecretPage {
    frame: Frame,
    webhook: Webhook,
}

#[derive(Template, WebTemplate)]
#[template(path = "webhooks/show.html")]
struct WebhookPage {
    frame: Frame,
    here: Here,
    webhook: Webhook,
    log: Listing<Delivery>,
}

fn to_webhook(access: &Access, id: i64) -> Redirect {
    redirect(&access.path(&format!("/webhooks/{id}")))
}

fn secret_page(access: &Access, webhook: Webhook) -> SecretPage {
    SecretPage { frame: integrations::frame(access, "The webhook's secret"), webhook }
}

async fn new(access: Access) -> Result<NewPage> {
    access.require(Role::Manager)?;
    let events = vec![Topic::Results, Topic::Incidents];
    let webhook =
        Webhook { id: 0, url: String::new(), events, paused: false, last_attempt: None, secret: None };
    Ok(NewPage { frame: integrations::frame(&access, "New webhook"), webhook })
}

async fn create(access: Access, Form(settings): Form<WebhookSettings>) -> Result<SecretPage> {
    Ok(secret_page(&access, super::create(&access, settings).await?))
}

async fn show(
    access: Access,
    here: Here,
    Path(Id { id }): Path<Id>,
    Query(paging): Query<Paging>,
) -> Result<WebhookPage> {
    let webhook = super::get(&access, id).await?;
    let log = deliveries::list(&access, &DeliveryFilter { webhook: Some(id) }, &paging.or_limit(25)).await?;
    let frame = integrations::frame(&access, &format!("Webhook to {}", super::host(&webhook.url)));
    Ok(WebhookPage { frame, here, webhook, log })
}

async fn update(
    access: Access,
    Path(Id { id }): Path<Id>,
    Form(settings): Form<WebhookSettings>,
) -> Result<Redirect> {
    super::update(&access, id, settings).await.map(|_| to_webhook(&access, id))
}

async fn renew_secret(access: Access, Path(Id { id }): Path<Id>) -> Result<SecretPage> {
    Ok(secret_page(&access, super::renew_secret(&access, id).await?))
}

async fn test(access: Access, Path(Id { id }): Path<Id>) -> Result<Redirect> {
    deliveries::test(&access, id).await.map(|_| to_webhook(&access, id))
}

async fn remove(access: Access, Path(Id { id }): Path<Id>) -> Result<Redirect> {
    super::remove(&access, id).await.map(|()| integrations::back(&access))
}

async fn redeliver(access: Access, here: Here, Path(Id { id }): Path<Id>) -> Result<Redirect> {
    let delivery = deliveries::send_now(&access, id).await?;
    Ok(here.back(&access.path(&format!("/webhooks/{}", delivery.webhook))))
}

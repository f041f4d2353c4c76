use axum::http::StatusCode;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::deliveries::{self, Delivery, DeliveryFilter};
use super::{Webhook, WebhookSettings};
use crate::app::App;
use crate::error::Result;
use crate::projects::Access;
use crate::web::{Id, Json, Listing, Paging, Path, Query};

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(list, create))
        .routes(routes!(update, remove))
        .routes(routes!(renew_secret))
        .routes(routes!(test))
        .routes(routes!(log))
        .routes(routes!(redeliver))
}

/// List the webhooks (managers)
#[utoipa::path(get, path = "/webhooks", tag = "integrations", params(Paging), responses((status = 200, body = Listing<Webhook>)))]
async fn list(access: Access, Query(paging): Query<Paging>) -> Result<Json<Listing<Webhook>>> {
    paging.slice(super::list(&access).await?, |webhook| webhook.url.clone()).map(Json)
}

/// Add a webhook, and learn its secret (managers)
#[utoipa::path(post, path = "/webhooks", tag = "integrations", responses((status = 201, body = Webhook)))]
async fn create(
    access: Access,
    Json(settings): Json<WebhookSettings>,
) -> Result<(StatusCode, Json<Webhook>)> {
    Ok((StatusCode::CREATED, Json(super::create(&access, settings).await?)))
}

/// Change or pause a webhook (managers)
#[utoipa::path(put, path = "/webhooks/{id}", tag = "integrations", responses((status = 200, body = Webhook)))]
async fn update(
    access: Access,
    Path(Id { id }): Path<Id>,
    Json(settings): Json<WebhookSettings>,
) -> Result<Json<Webhook>> {
    super::update(&access, id, settings).await.map(Json)
}

/// Remove a webhook and its log (managers)
#[utoipa::path(delete, path = "/webhooks/{id}", tag = "integrations", responses((status = 204)))]
async fn remove(access: Access, Path(Id { id }): Path<Id>) -> Result<StatusCode> {
    super::remove(&access, id).await.map(|()| StatusCode::NO_CONTENT)
}

/// Replace a webhook's secret (managers)
#[utoipa::path(post, path = "/webhooks/{id}/secret", tag = "integrations", responses((status = 200, body = Webhook)))]
async fn renew_secret(access: Access, Path(Id { id }): Path<Id>) -> Result<Json<Webhook>> {
    super::renew_secret(&access, id).await.map(Json)
}

/// Send a test, and wait for its outcome (managers)
#[utoipa::path(post, path = "/webhooks/{id}/test", tag = "integrations", responses((status = 200, body = Delivery)))]
async fn test(access: Access, Path(Id { id }): Path<Id>) -> Result<Json<Delivery>> {
    deliveries::test(&access, id).await.map(Json)
}

/// List the webhooks' deliveries, newest first (managers)
#[utoipa::path(get, path = "/deliveries", tag = "integrations", params(DeliveryFilter, Paging), responses((status = 200, body = Listing<Delivery>)))]
async fn log(
    access: Access,
    Query(filter): Query<DeliveryFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Listing<Delivery>>> {
    deliveries::list(&access, &filter, &paging).await.map(Json)
}

/// Send a delivery again, and wait for its outcome (managers)
#[utoipa::path(post, path = "/deliveries/{id}/redeliver", tag = "integrations", responses((status = 200, body = Delivery)))]
async fn redeliver(access: Access, Path(Id { id }): Path<Id>) -> Result<Json<Delivery>> {
    deliveries::send_now(&access, id).await.map(Json)
}

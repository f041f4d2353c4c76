use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::availability::{self, AvailabilityAnswer, AvailabilityInput};
use super::bound::{self, BoundAnswer, BoundInput};
use super::growth::{self, GrowthAnswer, GrowthInput};
use super::recapture::{self, RecaptureAnswer, RecaptureInput};
use super::seeding::{self, SeedingAnswer, SeedingInput};
use crate::accounts::User;
use crate::app::App;
use crate::error::Result;
use crate::web::Json;

pub fn routes() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(fault_seeding))
        .routes(routes!(capture_recapture))
        .routes(routes!(reliability_growth))
        .routes(routes!(mean_times))
        .routes(routes!(reliability_bound))
}

async fn calculate<I: Send + 'static, A: Send + 'static>(
    method: fn(&I) -> Result<A>,
    input: I,
) -> Result<Json<A>> {
    tokio::task::spawn_blocking(move || method(&input)).await?.map(Json)
}

/// Estimate the real faults from the share of planted ones found
#[utoipa::path(post, path = "/methods/fault-seeding", tag = "methods", responses((status = 200, body = SeedingAnswer)))]
async fn fault_seeding(_user: User, Json(input): Json<SeedingInput>) -> Result<Json<SeedingAnswer>> {
    calculate(seeding::estimate, input).await
}

/// Estimate all defects from the overlap of independent reviewers
#[utoipa::path(post, path = "/methods/capture-recapture", tag = "methods", responses((status = 200, body = RecaptureAnswer)))]
async fn capture_recapture(_user: User, Json(input): Json<RecaptureInput>) -> Result<Json<RecaptureAnswer>> {
    calculate(recapture::estimate, input).await
}

/// Fit reliability growth models to failures, and advise whether to stop testing
#[utoipa::path(post, path = "/methods/reliability-growth", tag = "methods", responses((status = 200, body = GrowthAnswer)))]
async fn reliability_growth(_user: User, Json(input): Json<GrowthInput>) -> Result<Json<GrowthAnswer>> {
    calculate(growth::analyse, input).await
}

/// Work out MTTF, MTTR, MTBF and availability
#[utoipa::path(post, path = "/methods/availability", tag = "methods", responses((status = 200, body = AvailabilityAnswer)))]
async fn mean_times(_user: User, Json(input): Json<AvailabilityInput>) -> Result<Json<AvailabilityAnswer>> {
    calculate(availability::estimate, input).await
}

/// Work out the reliability that a series of random tests demonstrates
#[utoipa::path(post, path = "/methods/reliability-bound", tag = "methods", responses((status = 200, body = BoundAnswer)))]
async fn reliability_bound(_user: User, Json(input): Json<BoundInput>) -> Result<Json<BoundAnswer>> {
    calculate(bound::estimate, input).await
}

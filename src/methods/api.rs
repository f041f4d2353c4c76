use axum::extract::State;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::availability::{self, AvailabilityAnswer, AvailabilityInput};
use super::bound::{self, BoundAnswer, BoundInput};
use super::boundaries::{self, BoundariesAnswer, BoundariesInput};
use super::covering::{self, CoveringAnswer, CoveringInput};
use super::decisions::{self, DecisionsAnswer, DecisionsInput};
use super::growth::{self, GrowthAnswer, GrowthInput};
use super::integration::{self, IntegrationAnswer, IntegrationInput};
use super::paths::{self, PathsAnswer, PathsInput};
use super::recapture::{self, RecaptureAnswer, RecaptureInput};
use super::seeding::{self, SeedingAnswer, SeedingInput};
use super::usage::{self, UsageAnswer, UsageInput};
use crate::accounts::User;
use crate::app::App;
use crate::error::Result;
use crate::web::Json;
use crate::wording::{self, Hints, Wording};

/// A handler and a route for each calculator.
macro_rules! calculators {
    ($($name:ident: $path:literal, $method:path, $input:ident => $answer:ident, $summary:literal;)*) => {
        pub fn routes() -> OpenApiRouter<App> {
            OpenApiRouter::new()$(.routes(routes!($name)))*
        }
        $(
            #[utoipa::path(post, path = $path, tag = "methods", summary = $summary, request_body = $input, responses((status = 200, body = $answer)))]
            async fn $name(State(app): State<App>, _user: User, Json(input): Json<$input>) -> Result<Json<$answer>> {
                app.calculate(move || $method(&input)).await.map(Json)
            }
        )*
    };
}

calculators! {
    fault_seeding: "/methods/fault-seeding", seeding::estimate, SeedingInput => SeedingAnswer,
        "Estimate the real faults from the share of planted ones found";
    capture_recapture: "/methods/capture-recapture", recapture::estimate, RecaptureInput => RecaptureAnswer,
        "Estimate all defects from the overlap of independent reviewers";
    reliability_growth: "/methods/reliability-growth", growth::analyse, GrowthInput => GrowthAnswer,
        "Fit reliability growth models to failures, and advise whether to stop testing";
    mean_times: "/methods/availability", availability::estimate, AvailabilityInput => AvailabilityAnswer,
        "Work out MTTF, MTTR, MTBF and availability";
    reliability_bound: "/methods/reliability-bound", bound::estimate, BoundInput => BoundAnswer,
        "Work out the reliability that a series of random tests demonstrates";
    boundary_values: "/methods/boundary-values", boundaries::find, BoundariesInput => BoundariesAnswer,
        "List the boundary values of a range";
    decision_table: "/methods/decision-table", decisions::examine, DecisionsInput => DecisionsAnswer,
        "Check a decision table for gaps, contradictions and redundancy";
    covering_array: "/methods/covering-array", covering::cover, CoveringInput => CoveringAnswer,
        "Find few rows that cover every allowed combination of some strength";
    basis_paths: "/methods/basis-paths", paths::find, PathsInput => PathsAnswer,
        "Find a flow graph's complexity and basis paths";
    integration_order: "/methods/integration-order", integration::order, IntegrationInput => IntegrationAnswer,
        "Order a call graph's modules for integration, and count the stubs and drivers";
    usage_model: "/methods/usage-model", usage::analyse, UsageInput => UsageAnswer,
        "Work out a Markov usage model's statistics, and its shortest covering suite";
    vague_words: "/methods/wording", wording::check, Wording => Hints,
        "Point out wording in a requirement that is hard to test";
}

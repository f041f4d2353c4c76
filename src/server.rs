//! Puts the routes together, and serves them.

use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::serve::ListenerExt;
use axum::{Router, middleware};
use sqlx::PgPool;
use tokio::signal::unix::{SignalKind, signal};
use tower_http::CompressionLevel;
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::compression::CompressionLayer;
use tower_http::csrf::CsrfLayer;
use tower_http::set_header::SetResponseHeaderLayer;
use utoipa_axum::router::OpenApiRouter;

use crate::accounts::invitations;
use crate::app::App;
use crate::error::Error;
use crate::*;

const GRACE_PERIOD: Duration = Duration::from_secs(10);
const CONTENT_POLICY: &str = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'";

pub async fn serve(
    pool: PgPool,
    data_dir: &Path,
    address: SocketAddr,
    public_url: Option<String>,
    outbound: outbound::Outbound,
) -> Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let listener = tokio::net::TcpListener::bind(address)
        .await
        .with_context(|| format!("cannot listen on {address}"))?;
    let address = listener.local_addr()?;
    let own_url = match address.ip().is_unspecified() {
        true => format!("http://localhost:{}", address.port()),
        false => format!("http://{address}"),
    };
    let app = App::new(pool, data_dir, &public_url.unwrap_or(own_url), outbound)?;
    sqlx::query!(
        "INSERT INTO instance (url) VALUES ($1) ON CONFLICT (only_row) DO UPDATE SET url = $1",
        app.url
    )
    .execute(&app.pool)
    .await?;
    if let Some(link) = invitations::set_up_link(&app).await? {
        println!("Open this one-time link to make the administrator: {link}");
    }
    println!("Casebook is listening on http://{address}");

    let worker = jobs::Worker::start(app.clone());
    let (stop, stopped) = tokio::sync::oneshot::channel();
    let listener = listener.tap_io(|socket| drop(socket.set_nodelay(true)));
    let serving =
        axum::serve(listener, router(app)).with_graceful_shutdown(async { stopped.await.unwrap_or(()) });
    let serving = tokio::spawn(serving.into_future());
    tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    let _ = stop.send(());
    let _ = tokio::join!(tokio::time::timeout(GRACE_PERIOD, serving), worker.stop());
    Ok(())
}

fn router(app: App) -> Router {
    let always = |name, value| SetResponseHeaderLayer::if_not_present(name, HeaderValue::from_static(value));
    Router::new()
        .merge(pages())
        .merge(web::openapi::serve(api()))
        .merge(testrail::routes())
        .route("/healthz", get(liveness))
        .route("/static/{version}/{*path}", get(web::assets::serve))
        .method_not_allowed_fallback(async || Error::WrongMethod)
        .fallback(async || Error::NotFound("Nothing is at this address.".into()))
        .layer(CsrfLayer::new())
        .layer(CatchPanicLayer::custom(|_| Error::Internal(anyhow!("a request panicked")).into_response()))
        .layer(middleware::from_fn(web::pages::present))
        // Each extractor of a body has its own limit, and a message that states it.
        .layer(DefaultBodyLimit::disable())
        .layer(always(header::CONTENT_SECURITY_POLICY, CONTENT_POLICY))
        .layer(always(header::X_CONTENT_TYPE_OPTIONS, "nosniff"))
        .layer(always(header::REFERRER_POLICY, "same-origin"))
        .layer(always(header::CACHE_CONTROL, "private, no-cache"))
        .layer(CompressionLayer::new().quality(CompressionLevel::Fastest))
        .with_state(app)
}

fn pages() -> Router<App> {
    let project = Router::new()
        .merge(approvals::pages::routes())
        .merge(attachments::pages::routes())
        .merge(baselines::pages::routes())
        .merge(builds::pages::routes())
        .merge(changes::pages::routes())
        .merge(code::pages::routes())
        .merge(health::pages::routes())
        .merge(comments::pages::routes())
        .merge(documents::pages::routes())
        .merge(environments::pages::routes())
        .merge(gate::pages::routes())
        .merge(imports::pages::routes())
        .merge(items::pages::routes())
        .merge(links::pages::routes())
        .merge(matrix::pages::routes())
        .merge(projects::pages::project_routes())
        .merge(results::pages::routes())
        .merge(runs::pages::routes())
        .merge(starting_texts::pages::routes())
        .merge(transfers::pages::routes())
        .merge(transmittals::pages::routes())
        .merge(bulk::pages::routes())
        .merge(custom_fields::pages::routes())
        .merge(folders::pages::routes())
        .merge(incidents::pages::routes())
        .merge(lists::pages::routes())
        .merge(inbox::pages::project_routes())
        .merge(integrations::routes())
        .merge(mirrors::pages::routes())
        .merge(trackers::pages::routes())
        .merge(webhooks::pages::routes())
        .merge(checklists::pages::routes())
        .merge(designs::pages::routes())
        .merge(inspections::pages::routes())
        .merge(maturity::pages::routes())
        .merge(efforts::pages::routes())
        .merge(insights::pages::routes())
        .merge(planted::pages::routes())
        .merge(preventions::pages::routes())
        .merge(shares::pages::project_routes())
        .merge(waivers::pages::routes());
    Router::new()
        .merge(accounts::pages::routes())
        .merge(archives::pages::routes())
        .merge(inbox::pages::routes())
        .merge(projects::pages::routes())
        .merge(shares::pages::routes())
        .nest("/p/{project}", project)
}

fn api() -> OpenApiRouter<App> {
    let project = OpenApiRouter::new()
        .merge(approvals::api::routes())
        .merge(attachments::api::routes())
        .merge(baselines::api::routes())
        .merge(builds::api::routes())
        .merge(bundles::api::routes())
        .merge(changes::api::routes())
        .merge(causes::api::routes())
        .merge(code::api::routes())
        .merge(health::api::routes())
        .merge(comments::api::routes())
        .merge(documents::api::routes())
        .merge(environments::api::routes())
        .merge(gate::api::routes())
        .merge(imports::api::routes())
        .merge(items::api::routes())
        .merge(links::api::routes())
        .merge(matrix::api::routes())
        .merge(projects::api::project_routes())
        .merge(results::api::routes())
        .merge(runs::api::routes())
        .merge(starting_texts::api::routes())
        .merge(transfers::api::routes())
        .merge(transmittals::api::routes())
        .merge(bulk::api::routes())
        .merge(custom_fields::api::routes())
        .merge(folders::api::routes())
        .merge(incidents::api::routes())
        .merge(lists::api::routes())
        .merge(cases::api::routes())
        .merge(inbox::api::project_routes())
        .merge(mirrors::api::routes())
        .merge(trackers::api::routes())
        .merge(webhooks::api::routes())
        .merge(checklists::api::routes())
        .merge(designs::api::project_routes())
        .merge(inspections::api::routes())
        .merge(maturity::api::routes())
        .merge(efforts::api::routes())
        .merge(insights::api::project_routes())
        .merge(planted::api::routes())
        .merge(preventions::api::routes())
        .merge(shares::api::routes())
        .merge(waivers::api::routes());
    let all = OpenApiRouter::new()
        .merge(accounts::api::routes())
        .merge(archives::api::routes())
        .merge(inbox::api::routes())
        .merge(insights::api::routes())
        .merge(designs::api::routes())
        .merge(methods::api::routes())
        .merge(projects::api::routes());
    OpenApiRouter::new().nest("/api/v1", all.nest("/projects/{project}", project))
}

async fn liveness(State(app): State<App>) -> (StatusCode, &'static str) {
    match tokio::time::timeout(Duration::from_secs(3), sqlx::raw_sql("SELECT 1").execute(&app.pool)).await {
        Ok(Ok(_)) => (StatusCode::OK, "ok\n"),
        _ => (StatusCode::SERVICE_UNAVAILABLE, "the database cannot be reached\n"),
    }
}

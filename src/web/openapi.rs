//! The API's description, made from its handlers, and the check of query parameters against it.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderValue, header};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::get;
use serde_json::{Map, Value, json};
use tower_http::set_header::SetResponseHeaderLayer;
use utoipa::PartialSchema;
use utoipa_axum::router::OpenApiRouter;
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::Json;
use crate::app::App;
use crate::error::{Error, Problem, Result};
use crate::items;

const DOCUMENT_PATH: &str = "/api/v1/openapi.json";
/// Swagger UI styles its elements inline.
const BROWSER_POLICY: &str =
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; frame-ancestors 'none'";

/// The names of the query parameters of each method and route.
type Parameters = HashMap<(String, String), Vec<String>>;

pub fn serve(api: OpenApiRouter<App>) -> Router<App> {
    let (routes, document) = api.split_for_parts();
    let mut document = json!(document);
    let parameters = Arc::new(query_parameters(&mut document));
    items::schema::spell_out_collections(&mut document);
    complete(&mut document);
    let document = Arc::new(document);
    let browser =
        Router::from(SwaggerUi::new("/api/docs").config(Config::from(DOCUMENT_PATH).validator_url("none")));
    let policy = SetResponseHeaderLayer::overriding(
        header::CONTENT_SECURITY_POLICY,
        HeaderValue::from_static(BROWSER_POLICY),
    );
    routes
        .route_layer(middleware::from_fn_with_state(parameters, refuse_unknown_parameters))
        .route(DOCUMENT_PATH, get(async move || Json(document)))
        .merge(browser.layer(policy))
}

fn operations(document: &mut Value) -> impl Iterator<Item = (&String, &String, &mut Map<String, Value>)> {
    document["paths"].as_object_mut().into_iter().flatten().flat_map(|(path, methods)| {
        let methods = methods.as_object_mut().into_iter().flatten();
        methods.filter_map(move |(method, operation)| Some((path, method, operation.as_object_mut()?)))
    })
}

fn query_parameters(document: &mut Value) -> Parameters {
    let named = operations(document).map(|(path, method, operation)| {
        let all = operation.get("parameters").and_then(Value::as_array).into_iter().flatten();
        let names = all
            .filter(|parameter| parameter["in"] == "query")
            .filter_map(|parameter| parameter["name"].as_str());
        ((method.to_uppercase(), path.clone()), names.map(str::to_owned).collect())
    });
    named.collect()
}

async fn refuse_unknown_parameters(
    State(parameters): State<Arc<Parameters>>,
    route: MatchedPath,
    request: Request,
    next: Next,
) -> Result<Response> {
    if let Some(query) = request.uri().query()
        && let Some(known) = parameters.get(&(request.method().to_string(), route.as_str().to_owned()))
        && let Some((name, _)) = form_urlencoded::parse(query.as_bytes())
            .find(|(name, _)| !known.iter().any(|known| known == name))
    {
        let taken = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        return Err(Error::field(name, format!("Unknown query parameter. This call takes: {taken}.")));
    }
    Ok(next.run(request).await)
}

/// Adds what holds for every call: the token, problem documents, and the parameters in its path.
fn complete(document: &mut Value) {
    for (path, method, operation) in operations(document) {
        let names = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let mut parameters: Vec<Value> = names
            .map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "string"}}))
            .collect();
        let described = operation.get("parameters").and_then(Value::as_array).into_iter().flatten();
        parameters.extend(described.filter(|parameter| parameter["in"] != "path").cloned());
        operation.insert("parameters".into(), parameters.into());
        let words =
            path.split('/').skip(3).map(|part| part.replace('{', "by_").replace('}', "").replace('-', "_"));
        operation
            .insert("operationId".into(), format!("{method}_{}", words.collect::<Vec<_>>().join("_")).into());
        operation["responses"]["default"] = json!({
            "description": "A refusal, with its cause",
            "content": {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}},
        });
    }
    document["info"] = json!({"title": "Casebook", "version": env!("CARGO_PKG_VERSION"), "description": env!("CARGO_PKG_DESCRIPTION")});
    document["components"]["schemas"]["Problem"] = json!(Problem::schema());
    document["components"]["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
    document["security"] = json!([{"token": []}]);
}

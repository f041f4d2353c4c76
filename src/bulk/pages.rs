use axum::Router;
use axum::response::Redirect;
use axum::routing::post;
use serde_json::{Value, json};

use super::{Action, Bulk};
use crate::app::App;
use crate::error::Result;
use crate::items::form::Sent;
use crate::items::{Content, Kind};
use crate::projects::Access;
use crate::web::{Form, Here, extract, redirect};

pub fn routes() -> Router<App> {
    Router::new().route("/bulk/{collection}", post(apply))
}

/// The keys that a list's form ticks, or else its filter.
pub fn choice(sent: &Sent) -> (Vec<String>, Option<String>) {
    if sent.one("all").is_empty() {
        (sent.list("keys"), None)
    } else {
        (vec![], Some(sent.one("q").to_owned()))
    }
}

async fn apply(
    access: Access,
    kind: Kind,
    here: Here,
    Form(pairs): Form<Vec<(String, String)>>,
) -> Result<Redirect> {
    let sent = Sent(pairs.into_iter().filter(|(_, value)| !value.trim().is_empty()).collect());
    let (action, (keys, q)): (Action, _) = (extract::decode(Value::from(sent.one("action")))?, choice(&sent));
    let mut bulk = Bulk {
        action,
        keys,
        q,
        total: sent.one("total").parse().ok(),
        fields: Default::default(),
        add_tags: vec![],
        remove_tags: vec![],
        requirement: sent.all("requirement").next().map(str::to_owned),
        reason: Some(sent.one("reason").into()),
    };
    if matches!(action, Action::Edit | Action::Copy) {
        let cleared = sent.all("clear").map(|name| {
            name.split_once('.')
                .map_or((name.into(), Value::Null), |(field, name)| (field.into(), json!({name: null})))
        });
        bulk.fields = Content(cleared.collect()).patched(sent.some(kind));
        (bulk.add_tags, bulk.remove_tags) = (sent.list("add_tags"), sent.list("remove_tags"));
    }
    Ok(match (action, &super::apply(&access, kind, bulk).await?.keys[..]) {
        (Action::Copy, [only]) => redirect(&access.path(&kind.path(only))),
        _ => here.back(&access.path(&format!("/{}", kind.collection()))),
    })
}

//! Copies, which are new items: they have no results, comments or approvals.

use super::edit::Patch;
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::items::save::{self, Draft};
use crate::items::store::{self, NewItem};
use crate::items::{Content, Item, Kind, keys};
use crate::{links, text};

/// Other kinds than cases are created one by one.
const LIMIT: usize = 1_000;

/// Returns the new keys.
pub async fn copy(change: &mut Change<'_>, kind: Kind, items: &[Item], patch: &Patch) -> Result<Vec<String>> {
    if kind == Kind::Run {
        return Err(Error::field("action", "A run is not copied. Start one from it."));
    }
    let contents = items.iter().map(|item| content(item, patch)).collect::<Result<Vec<_>>>()?;
    if kind == Kind::Case {
        return cases(change, items, contents).await;
    }
    if items.len() > LIMIT {
        return Err(Error::TooLarge(format!(
            "At most {LIMIT} {} can be copied at a time.",
            kind.collection()
        )));
    }
    let mut keys = Vec::new();
    for content in contents {
        keys.push(save::create_within(change, kind, Draft::from(content)).await?.1);
    }
    Ok(keys)
}

/// A copy that stays beside its original says that it is one.
fn content(item: &Item, patch: &Patch) -> Result<Content> {
    let mut content = patch.on(item)?;
    content.0.remove("aliases");
    // A copy has none of its original's results, and so no retest.
    if content.0.remove("verified_in").is_some() {
        content.0.remove("status");
    }
    if content.text("folder") == item.content.text("folder") {
        content
            .set("title", format!("{} (copy)", text::cut_middle(item.title(), text::TITLE_LIMIT - 7, "…")));
    }
    Ok(content)
}

/// Each verifies, calls and needs what its original does.
async fn cases(change: &mut Change<'_>, originals: &[Item], contents: Vec<Content>) -> Result<Vec<String>> {
    let keys = keys::generate(change, Kind::Case, contents.len()).await?;
    let new: Vec<NewItem> =
        keys.zip(contents).map(|(key, content)| NewItem { key, content, automation: None }).collect();
    let (first, none) = (store::insert(change, Kind::Case, &new, false).await?, Content::default());
    links::store::copy(change, &originals.iter().map(|item| item.id).collect::<Vec<_>>(), first).await?;
    save::follow_short_fields(
        change,
        Kind::Case,
        &(first..).zip(&new).map(|(id, item)| (id, &none, &item.content)).collect::<Vec<_>>(),
    )
    .await?;
    Ok(new.into_iter().map(|item| item.key).collect())
}

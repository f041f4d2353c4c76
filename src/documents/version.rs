//! Which version of a document is read: the live one, one of the past, or one that a review froze.

use serde_json::Value;

use super::model::{Block, without_paths};
use super::{Document, Extent, Records};
use crate::approvals::{self, Review, State};
use crate::error::{Error, Result};
use crate::items::Item;

pub struct Version {
    pub document: Document,
    /// None unless it is frozen.
    pub review: Option<Review>,
}

#[derive(Clone, Copy)]
pub enum Wanted {
    /// The frozen one, if the revision is in review or approved. In the past, if it was approved by then.
    Standing,
    Live,
    Review(i32),
}

/// The review that speaks for an item's newest revision, unless that is a draft.
pub fn standing<'a>(reviews: &'a [Review], item: &Item) -> Option<&'a Review> {
    reviews.iter().find(|review| {
        review.revision == item.revision && matches!(review.state, State::InReview | State::Approved)
    })
}

impl Version {
    pub async fn read(records: &Records<'_>, item: &Item, wanted: Wanted) -> Result<Self> {
        let reviews = approvals::of_item(records.access, item.id).await?;
        let approved_by_then = |review: &&Review| {
            review.revision == item.revision
                && review.approved_since.is_some_and(|since| since <= records.change())
        };
        let id = match wanted {
            Wanted::Review(id) => Some(id),
            Wanted::Live => None,
            Wanted::Standing if records.is_past() => {
                reviews.iter().find(approved_by_then).map(|review| review.id)
            }
            Wanted::Standing => standing(&reviews, item).map(|review| review.id),
        };
        let Some(id) = id else {
            let mut document = super::compose(records, item, Extent::Whole).await?;
            document.as_of = records
                .is_past()
                .then(|| format!("as of {}", records.graph.moment.time.format("%-d %b %Y, %H:%M UTC")));
            if item.kind.spec().shape.field("approvals").is_some() {
                document.add_to_approvals([Block::sentence("Nobody has signed this version.")]);
            }
            return Ok(Self { document, review: None });
        };
        let review = reviews.into_iter().find(|review| review.id == id);
        let review = review.ok_or_else(|| Error::NotFound(format!("{} has no review {id}.", item.key)))?;
        Ok(Self { document: approvals::frozen(records.access, &review).await?, review: Some(review) })
    }

    /// Whether the records now say something other than what was frozen. `item` is as it is now.
    pub async fn has_moved(&self, now: &Records<'_>, item: &Item) -> Result<bool> {
        let Some(review) = self.review.as_ref() else { return Ok(false) };
        let frozen: Document = serde_json::from_str(&approvals::frozen_bytes(now.access, review).await?)?;
        // It may have been edited since, so the figures are worked out for the revision that was frozen.
        let revision = Records::frozen_by(now.access, review).await?.item(item).await?;
        Ok(figures(&frozen)? != figures(&super::compose(now, &revision, Extent::Whole).await?)?)
    }
}

/// Without the identifier, which names people by their present name, and without links, which name an instant.
fn figures(document: &Document) -> Result<Value> {
    Ok(without_paths(serde_json::to_value(&document.sections[1..])?))
}

//! Which version of a document is read: the live one, or one that a review froze.

use super::{Document, Extent};
use crate::approvals::{self, Review, State};
use crate::error::{Error, Result};
use crate::items::Item;
use crate::projects::Access;

pub struct Version {
    pub document: Document,
    /// None for the live one.
    pub review: Option<Review>,
}

/// The review that speaks for an item's newest revision, unless that is a draft.
pub fn standing<'a>(reviews: &'a [Review], item: &Item) -> Option<&'a Review> {
    reviews.iter().find(|review| {
        review.revision == item.revision && matches!(review.state, State::InReview | State::Approved)
    })
}

impl Version {
    /// The review with the id `wanted`, or else the standing one, unless the `live` figures are asked for.
    pub async fn read(access: &Access, item: &Item, wanted: Option<i32>, live: bool) -> Result<Self> {
        let reviews = approvals::of_item(access, item.id).await?;
        let id = wanted.or(standing(&reviews, item).filter(|_| !live).map(|review| review.id));
        let Some(id) = id else {
            return Ok(Self { document: super::compose(access, item, Extent::Whole).await?, review: None });
        };
        let review = reviews.into_iter().find(|review| review.id == id);
        let review = review.ok_or_else(|| Error::NotFound(format!("{} has no review {id}.", item.key)))?;
        Ok(Self { document: approvals::frozen(access, &review).await?, review: Some(review) })
    }

    /// Whether the records now say something other than what was frozen.
    pub async fn has_moved(&self, access: &Access, item: &Item) -> Result<bool> {
        let Some(review) = self.review.as_ref().filter(|review| review.revision == item.revision) else {
            return Ok(false);
        };
        let frozen: Document = serde_json::from_str(&approvals::frozen_bytes(access, review).await?)?;
        let live = super::compose(access, item, Extent::Whole).await?;
        // The first section only says who saved it, by their present name.
        Ok(serde_json::to_value(&frozen.sections[1..])? != serde_json::to_value(&live.sections[1..])?)
    }
}

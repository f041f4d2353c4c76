//! One search over every kind of item.

use serde::Deserialize;
use strum::VariantArray;
use utoipa::IntoParams;

use super::{catalog, filter, terms};
use crate::error::Result;
use crate::items::{Kind, Reference};
use crate::projects::Access;
use crate::text;
use crate::web::{Listing, Paging};

#[derive(Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SearchFilter {
    /// Only items of this kind.
    #[param(inline)]
    pub kind: Option<Kind>,
}

/// Items that hold all the words: the one whose key they are, then those with them in their key or title, then the rest.
pub async fn search(access: &Access, filter: &SearchFilter, paging: &Paging) -> Result<Listing<Reference>> {
    let typed = text::fold(paging.words());
    let words: Vec<String> = terms::parse(&typed, |_| false).into_iter().map(|term| term.value).collect();
    let tests: Vec<_> = words.iter().map(|word| filter::has_word(word)).collect();
    let mut catalogs = Vec::new();
    for kind in Kind::VARIANTS.iter().filter(|kind| filter.kind.is_none_or(|only| only == **kind)) {
        catalogs.push(catalog::of(access, *kind).await?);
    }
    let mut ranked: [Vec<&catalog::Entry>; 3] = Default::default();
    for entry in catalogs
        .iter()
        .flat_map(|catalog| catalog.current())
        .filter(|entry| tests.iter().all(|test| test(entry)))
    {
        let (key, title) = entry.key_and_title();
        let in_name = || words.iter().all(|word| title.contains(word) || key.contains(word));
        let is_named = key == typed || entry.values("aliases").any(|alias| text::same(alias, &typed));
        ranked[if is_named { 0 } else { 2 - usize::from(in_name()) }].push(entry);
    }
    let page = Paging { q: None, ..paging.clone() }.slice(ranked.concat(), |_| String::new())?;
    Ok(page.map(|entry| entry.reference()))
}

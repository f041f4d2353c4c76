//! Links between items, read from both ends.
//!
//! A case *verifies* a requirement, any two items can be *related*, and each field that names an
//! item is mirrored as a link whose relation is `kind.field`.

pub mod api;
pub mod pages;
pub mod store;

use std::collections::HashSet;

use serde::Serialize;
use strum::VariantArray;
use utoipa::ToSchema;

use crate::changes::{Change, Entry, Why};
use crate::error::{Error, Result};
use crate::graph::View;
use crate::items::{self, Item, Kind, Reference, references};
use crate::projects::{Access, Role};
use crate::text;
use crate::web::{Listing, Paging};

pub const VERIFIES: &str = "verifies";
pub const RELATED: &str = "related";

pub fn field_relation(kind: Kind, field: &str) -> String {
    format!("{kind}.{field}")
}

/// Links a case to a requirement, or confirms their link if it is suspect.
pub async fn verify(access: &Access, case: &str, requirement: &str) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let (case, requirement) =
        both(&mut change, (Some(Kind::Case), case), (Some(Kind::Requirement), requirement)).await?;
    case.require_active()?;
    requirement.require_active()?;
    let graph = change.graph().await?;
    refuse_heading(&graph, "requirement", requirement.id)?;
    let (action, summary) = match graph.link(requirement.id, case.id) {
        Some(link) if !link.suspect => return Ok(()),
        Some(_) => {
            ("link.confirm", format!("Confirmed that {} still verifies {}", case.key, requirement.key))
        }
        None => ("link.make", format!("Linked {} to {}, which it verifies", case.key, requirement.key)),
    };
    store::renew(&mut change, VERIFIES, (case.id, requirement.id)).await?;
    items::store::list_cases(&mut change, &[case.id]).await?;
    change.commit(Entry::on(case.id, action, summary)).await
}

/// Links a new case to these requirements.
pub async fn verify_all(change: &mut Change<'_>, case: i32, requirements: &[String]) -> Result<()> {
    if requirements.is_empty() {
        return Ok(());
    }
    let named = verifiable(change, "verifies", requirements).await?;
    store::make(
        change,
        VERIFIES,
        &named.iter().map(|requirement| (case, requirement.id)).collect::<Vec<_>>(),
    )
    .await?;
    Ok(())
}

/// The requirements with these keys, none of which may be archived or a heading.
pub async fn verifiable(change: &mut Change<'_>, field: &str, keys: &[String]) -> Result<Vec<Reference>> {
    let keys: Vec<&str> = keys.iter().map(String::as_str).collect();
    let (named, graph) = (
        references::named_items(change, field, Kind::Requirement, &keys, &HashSet::new()).await?,
        change.graph().await?,
    );
    named.iter().try_for_each(|requirement| refuse_heading(&graph, field, requirement.id))?;
    Ok(named)
}

fn refuse_heading(graph: &View, field: &str, requirement: i32) -> Result<()> {
    match graph.item(requirement).filter(|requirement| requirement.outline.heading) {
        Some(heading) => Err(Error::field(
            field,
            format!("{} is a heading. Link the case to a requirement below it.", heading.key),
        )),
        None => Ok(()),
    }
}

/// A heading's links count for nothing, so a requirement that has some cannot become one.
pub fn refuse_linked_heading(graph: &View, requirement: i32) -> Result<()> {
    let linked = graph
        .item(requirement)
        .and_then(|found| graph.links(&found).find_map(|link| graph.active(link.case)));
    match linked {
        Some(case) => Err(Error::field(
            "heading",
            format!("{} verifies this, and a heading has no cases. Unlink its cases first.", case.key),
        )),
        None => Ok(()),
    }
}

pub async fn stop_verifying(access: &Access, case: &str, requirement: &str, why: Why) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let (case, requirement) =
        both(&mut change, (Some(Kind::Case), case), (Some(Kind::Requirement), requirement)).await?;
    end(change, VERIFIES, &case, &requirement, why).await
}

pub async fn relate(access: &Access, kind: Kind, key: &str, other: &str) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let (item, other) = both(&mut change, (Some(kind), key), (None, other)).await?;
    if item.id == other.id {
        return Err(Error::field("other", "An item cannot be related to itself."));
    }
    // It has no direction, so it is always stored the same way round.
    if store::make(&mut change, RELATED, &[(item.id.min(other.id), item.id.max(other.id))]).await? == 0 {
        return Ok(());
    }
    change.commit(Entry::on(item.id, "link.make", format!("Related {} to {}", item.key, other.key))).await
}

pub async fn unrelate(access: &Access, kind: Kind, key: &str, other: &str) -> Result<()> {
    let mut change = Change::begin(access, Role::Tester).await?;
    let (item, other) = both(&mut change, (Some(kind), key), (None, other)).await?;
    let (source, target) = if item.id < other.id { (item, other) } else { (other, item) };
    end(change, RELATED, &source, &target, Why::default()).await
}

async fn end(mut change: Change<'_>, relation: &str, source: &Item, target: &Item, why: Why) -> Result<()> {
    if store::end(&mut change, relation, &[(source.id, target.id)]).await? == 0 {
        return Err(Error::NotFound(format!("{} has no such link to {}.", source.key, target.key)));
    }
    let summary = format!("Ended the link from {} to {} ({relation})", source.key, target.key);
    change.commit(Entry { why, ..Entry::on(source.id, "link.end", summary) }).await
}

async fn both(
    change: &mut Change<'_>,
    first: (Option<Kind>, &str),
    second: (Option<Kind>, &str),
) -> Result<(Item, Item)> {
    let project = change.project_id();
    let first = items::store::get(project, change.db(), first.0, first.1).await?;
    Ok((first, items::store::get(project, change.db(), second.0, second.1).await?))
}

#[derive(Serialize, ToSchema)]
pub struct Link {
    /// `verifies`, `related`, or the field that makes the link, such as `design.plan`.
    pub relation: String,
    /// Whether the link starts at this item.
    pub outgoing: bool,
    /// The item at its other end.
    pub item: Reference,
}

impl Link {
    pub fn is_like(&self, other: &Self) -> bool {
        self.label() == other.label()
    }

    /// What the other item is to this one.
    pub fn label(&self) -> String {
        match (self.relation.split_once('.'), self.outgoing) {
            (Some((_, field)), true) => text::label(field),
            (Some((_, "parent")), false) => "Children".into(),
            (Some((_, "duplicate_of")), false) => "Duplicates".into(),
            (Some((_, "steps")), false) => "Called by".into(),
            (Some((_, "exclusions")), false) => "Excluded by".into(),
            (Some((_, "prerequisites")), false) => "Must run before".into(),
            (Some(_), false) => text::label(self.item.kind.collection()),
            (None, false) if self.relation == VERIFIES => "Verified by".into(),
            (None, _) => text::label(&self.relation),
        }
    }
}

#[derive(PartialEq)]
pub enum Listed {
    All,
    /// Without those that an item's page shows in other places: its own fields, and `verifies`.
    BesideFields,
}

/// An item's links in both directions. The runs that name it are left out, since they pile up for
/// ever: a case has its history for that, and a plan the list of runs.
pub async fn list(access: &Access, item: &Item, listed: Listed, paging: &Paging) -> Result<Listing<Link>> {
    let fields = |kind: Kind| {
        kind.spec()
            .shape
            .fields
            .iter()
            .filter_map(move |field| Some((field_relation(kind, field.name), field.widget.refers_to()?)))
    };
    let (mut outgoing, mut incoming) = (vec![RELATED.to_owned()], vec![RELATED.to_owned()]);
    let others = Kind::VARIANTS.iter().filter(|kind| **kind != Kind::Run).flat_map(|kind| fields(*kind));
    incoming.extend(others.filter(|(_, target)| *target == item.kind).map(|(relation, _)| relation));
    if listed == Listed::All {
        outgoing.extend(fields(item.kind).map(|(relation, _)| relation).chain([VERIFIES.to_owned()]));
        incoming.push(VERIFIES.to_owned());
    }
    store::list(access, item.id, &outgoing, &incoming, paging).await
}

//! Goes through a file's entries, some at a time so that memory stays small, and stores them unless it is a dry run.

use std::collections::HashMap;

use super::export;
use super::identify::{Plan, Target};
use super::merge::{self, Base, Merged};
use super::origins::{self, Origin, Said};
use super::relations::Relations;
use super::values::Fitter;
use super::verifying::Verifying;
use super::{Action, Doubts, Options, ROWS_SHOWN, Row, Transferred};
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::formats::items::Entry;
use crate::items::store::{self, NewItem};
use crate::items::{Content, Glossary, Item, Kind, archive, diff, revisions, save_many};
use crate::{custom_fields, kinds};

const AT_A_TIME: usize = 2_000;

/// Returns whether anything was stored.
pub async fn all(
    change: &mut Change<'_>,
    kind: Kind,
    entries: &[Entry],
    plan: &Plan,
    options: &Options,
    done: &mut Transferred,
    doubts: &mut Doubts,
) -> Result<bool> {
    let glossary = Glossary::load(change.access(), change.db()).await?;
    let relations = Relations::new(change, kind, entries, &plan.targets).await?;
    // A sheet with no column for links says nothing of them.
    let has_links = kind == Kind::Case
        && (done.columns.is_empty() || done.columns.iter().any(|column| column.role == "verifies"));
    let verifying = if has_links { Some(Verifying::new(change).await?) } else { None };
    let step_columns = export::step_columns(&done.columns);
    let mut work = Work {
        verifying,
        step_columns,
        kind,
        options,
        fitter: Fitter::new(kind, &glossary),
        glossary: &glossary,
        relations,
        done,
        doubts,
        shown: [0; 4],
    };
    let (project, mut origins) = (change.project_id(), Vec::new());
    for first in (0..entries.len()).step_by(AT_A_TIME) {
        let some = first..entries.len().min(first + AT_A_TIME);
        let ids: Vec<i32> = plan.targets[some.clone()].iter().filter_map(|target| target.item).collect();
        let items: HashMap<i32, Item> =
            store::load(project, change.db(), &ids).await?.into_iter().map(|item| (item.id, item)).collect();
        let mut writes = Writes::default();
        for index in some {
            let (entry, target) = (&entries[index], &plan.targets[index]);
            let item = target.item.map(|id| &items[&id]);
            let exported = match (item.filter(|_| target.is_own), entry.revision) {
                (Some(item), Some(revision)) if (1..item.revision).contains(&revision) => {
                    Some(revisions::read(change.db(), project, item.id, revision).await?)
                }
                _ => None,
            };
            let Some(said) = work.take(index, entry, target, item, exported.as_ref(), &mut writes)? else {
                continue;
            };
            let origin = Origin { marks: target.marks, item: target.item.unwrap_or(0), said, undone: false };
            origins.extend(
                (!target.is_own && target.origin.as_ref() != Some(&origin)).then_some((index, origin)),
            );
        }
        if !options.dry_run {
            for field in &work.fitter.new_fields[work.done.new_fields.len()..] {
                custom_fields::store(change, field).await?;
            }
            writes.store(change, kind, &mut work.relations).await?;
        }
        work.done.new_fields = work.fitter.new_fields.iter().map(|field| field.name.clone()).collect();
    }
    let Work { relations, verifying, done, .. } = work;
    relations.refuse_cycles()?;
    if options.dry_run || done.created + done.updated == 0 && origins.is_empty() {
        return Ok(false);
    }
    let origins: Vec<Origin> =
        origins.into_iter().map(|(index, origin)| Origin { item: relations.ids[index], ..origin }).collect();
    origins::record(change, &origins).await?;
    if let Some(verifying) = verifying {
        verifying.store(change, &relations.ids).await?;
    }
    relations.store(change).await.map(|()| true)
}

struct Work<'a> {
    kind: Kind,
    options: &'a Options,
    glossary: &'a Glossary,
    fitter: Fitter<'a>,
    relations: Relations<'a>,
    verifying: Option<Verifying>,
    step_columns: export::StepColumns,
    done: &'a mut Transferred,
    doubts: &'a mut Doubts,
    /// How many rows of each action have been spelled out.
    shown: [usize; 4],
}

#[derive(Default)]
struct Writes<'a> {
    /// The entry of each new item.
    entries: Vec<usize>,
    new: Vec<NewItem>,
    edits: Vec<(&'a Item, Content)>,
    /// Those that were archived when their import was undone.
    revived: Vec<&'a Item>,
}

impl Work<'_> {
    /// Returns what the file says of the item, unless that is archived.
    fn take<'a>(
        &mut self,
        index: usize,
        entry: &Entry,
        target: &Target,
        item: Option<&'a Item>,
        exported: Option<&Content>,
        writes: &mut Writes<'a>,
    ) -> Result<Option<Said>> {
        let is_revived = target.is_revived;
        if item.is_some_and(|item| item.archived) && !is_revived {
            self.doubts.add(&entry.place, format!("{} is archived, and was left alone.", target.key));
            self.done.unchanged += 1;
            return Ok(None);
        }
        let (none, nothing) = (Content::default(), Said::new());
        let current = item.filter(|_| !is_revived).map_or(&none, |item| &item.content);
        let mut values = self.fitter.values(entry, target.is_own, current, self.doubts)?;
        self.relations.fill_in(index, &mut values, self.doubts);
        if target.is_own
            && values.contains_key("steps")
            && let Some(column) = export::lacking(&self.step_columns, exported.unwrap_or(current))
        {
            self.doubts.add(
                &entry.place,
                format!("The sheet lacks the column {column}, so the steps were left alone."),
            );
            values.remove("steps");
        }
        if exported.is_some() {
            self.doubts.add(&entry.place, "It has been changed since this export. Only cells that differ from the export count, so export it afresh to put an old value back.");
        }
        let base = match &target.origin {
            _ if target.is_own => Base::Exported(exported.unwrap_or(current)),
            Some(origin) if !origin.undone && !is_revived => Base::Said(&origin.said),
            _ => Base::Said(&nothing),
        };
        let Merged { mut content, conflict, mut said } =
            merge::merge(current.clone(), &base, values, self.options.conflicts);
        if *current == none {
            content.set(
                "aliases",
                item.map_or(target.aliases.iter().map(String::as_str).collect(), |item| {
                    item.content.texts("aliases")
                }),
            );
        }
        if content != *current {
            kinds::check(self.kind, &content)
                .map_err(|error| Error::Invalid(format!("{}, {error}", entry.place)))?;
        }
        self.relations.follow(index, item.map(|item| &*item.content), &content);
        let has_new_links = self
            .verifying
            .as_mut()
            .is_some_and(|links| links.follow(index, entry, target, &mut said, self.doubts));
        let changed = || content.differences(current, self.kind);
        if self.kind == Kind::Requirement
            && *current != none
            && content.0.get("custom") != current.0.get("custom")
            && !changed().any(|field| field.widget.is_substantive())
        {
            self.doubts.add(
                &entry.place,
                "A custom field has changed and the text has not, so its links do not turn suspect.",
            );
        }
        let action = match () {
            () if *current == none => Action::Create,
            () if content != *current || has_new_links => Action::Update,
            () => Action::Leave,
        };
        *match action {
            Action::Create => &mut self.done.created,
            Action::Update => &mut self.done.updated,
            _ => &mut self.done.unchanged,
        } += 1;
        if let Some(taken) = &conflict {
            self.done.conflicts += 1;
            self.show(Action::Conflict, entry, target, Some((current, taken)));
            if self.options.conflicts.is_none() {
                let fields: Vec<_> = content.differences(taken, self.kind).map(|field| field.label).collect();
                self.doubts.add(
                    &entry.place,
                    format!(
                        "Both the file and a person have changed {}: {}. What the person wrote stays.",
                        target.key,
                        fields.join(", ")
                    ),
                );
            }
        } else {
            self.show(action, entry, target, (action == Action::Update).then_some((current, &content)));
        }
        writes.revived.extend(item.filter(|_| is_revived));
        match item {
            Some(item) => writes.edits.extend((content != *item.content).then_some((item, content))),
            None => {
                writes.entries.push(index);
                writes.new.push(NewItem { key: target.key.clone(), content, automation: None });
            }
        }
        Ok(Some(said))
    }

    fn show(
        &mut self,
        action: Action,
        entry: &Entry,
        target: &Target,
        contents: Option<(&Content, &Content)>,
    ) {
        if self.options.dry_run && self.shown[action as usize] < ROWS_SHOWN {
            self.shown[action as usize] += 1;
            let diff = contents
                .map(|(old, new)| diff::between(self.kind, self.glossary, old, new))
                .unwrap_or_default();
            self.done.rows.push(Row {
                action,
                place: entry.place.clone(),
                key: target.key.clone(),
                title: entry.fields["title"].clone(),
                diff,
            });
        }
    }
}

impl Writes<'_> {
    async fn store(self, change: &mut Change<'_>, kind: Kind, relations: &mut Relations<'_>) -> Result<()> {
        if !self.revived.is_empty() {
            let revived: Vec<_> = self.revived.iter().map(|item| item.reference()).collect();
            archive::set_within(change, &Vec::from_iter(&revived), false).await?;
        }
        for (index, id) in self.entries.iter().zip(save_many::create(change, kind, self.new).await?) {
            relations.ids[*index] = id;
        }
        save_many::revise(change, kind, self.edits).await
    }
}

use foldhash::HashMap;

use super::{ATTEMPTS, CASE, COMMENT, OUTCOME, REVISION, RUN, VALUES, VARIANT};
use crate::cases;
use crate::error::Result;
use crate::items::fields::Widget;
use crate::items::{Content, Item, Kind, revisions, store};
use crate::kinds::Case;
use crate::projects::Access;
use crate::runs::lines::{LineFilter, Lines};

const HEADER: [&str; 13] = [
    CASE,
    VARIANT,
    "Title",
    "Description",
    "Steps",
    OUTCOME,
    VALUES,
    COMMENT,
    "Tester",
    "Outcome so far",
    ATTEMPTS,
    REVISION,
    RUN,
];

/// The header, and a row for each line, with its case as the run holds it.
pub async fn rows(access: &Access, run: &Item, filter: &LineFilter) -> Result<Vec<Vec<String>>> {
    let (lines, mut rows) =
        (Lines::of(access, run.id, filter).await?, vec![HEADER.map(String::from).to_vec()]);
    let (project, mut db) = (access.project_id(), access.connection().await?);
    for some in lines.all.chunks(2_000) {
        let items =
            store::load(project, &mut db, &some.iter().map(|line| line.case).collect::<Vec<_>>()).await?;
        let items: HashMap<i32, Item> = items.into_iter().map(|item| (item.id, item)).collect();
        for (line, seen) in some.iter().filter_map(|line| Some((line, lines.graph.active(line.case)?))) {
            let (item, revision, shown) =
                (&items[&line.case], seen.revision_at(line.joined), lines.show(line));
            let content = if revision == item.revision {
                item.content.0.clone()
            } else {
                revisions::read(&mut db, project, item.id, revision).await?
            };
            let case: Case = content.typed()?;
            let filled = |name| cases::fill(&case, &line.variant, content.text(name));
            let parts = prose(&content).map(|(label, name)| {
                if label.is_empty() { filled(name) } else { format!("{label}: {}", filled(name)) }
            });
            let (before, steps) = (parts.collect::<Vec<_>>().join("\n\n"), steps(&case, &line.variant));
            let so_far = shown.outcome.map(|outcome| outcome.to_string()).unwrap_or_default();
            let cells = [
                seen.key,
                &line.variant,
                content.text("title"),
                &before,
                steps.trim(),
                "",
                "",
                "",
                &shown.tester,
                &so_far,
                &line.attempt.to_string(),
                &revision.to_string(),
                &super::name(access, &run.key),
            ];
            rows.push(cells.map(String::from).to_vec());
        }
    }
    Ok(rows)
}

/// The label and name of each long field that has text. The description needs no label.
fn prose(content: &Content) -> impl Iterator<Item = (&'static str, &'static str)> {
    let fields = Kind::Case
        .spec()
        .shape
        .fields
        .iter()
        .filter(|field| matches!(field.widget, Widget::Prose) && !content.text(field.name).is_empty());
    fields.map(|field| (if field.name == "text" { "" } else { field.label }, field.name))
}

fn steps(case: &Case, variant: &str) -> String {
    let written = cases::script(case, variant).into_iter().zip(1..).map(|(step, number): (_, usize)| {
        let notes = [("Expected", step.expected.clone()), ("Measure", cases::limits(&step))]
            .into_iter()
            .filter(|(_, note)| !note.is_empty());
        notes.fold(format!("{number}. {}", step.action), |all, (name, note)| {
            format!("{all}\n    {name}: {note}")
        })
    });
    written.collect::<Vec<_>>().join("\n")
}

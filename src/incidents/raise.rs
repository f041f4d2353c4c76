//! From a result to an incident: a new one, or one that is known.

use foldhash::HashSet;
use serde::Serialize;
use utoipa::ToSchema;

use crate::changes::{Change, Entry};
use crate::comments::{self, NewComment};
use crate::error::{Error, Result};
use crate::items::{Content, Item, Kind, revisions, save, store};
use crate::kinds::{Case, Incident, Run, Status};
use crate::lists::catalog;
use crate::projects::{Access, Role};
use crate::results::listing::{self, Full, Row};
use crate::results::{Outcome, ResultId};
use crate::{cases, causes, links, text};

const SIMILAR_SHOWN: usize = 5;

/// An incident that says what was done, what was expected and what happened. Pasted pictures come with the text.
pub async fn draft(access: &Access, result: ResultId) -> Result<Content> {
    let Full { row, details, .. } = listing::get(access, result).await?;
    let (case, variant): (Case, _) = (
        revisions::content(access, row.case_id, row.revision).await?.typed()?,
        row.variant.clone().unwrap_or_default(),
    );
    let script = cases::script(&case, &variant);
    let bad = details.steps.iter().position(|step| step.outcome.is_some_and(|outcome| outcome.is_bad()));
    let steps = script[..bad.map_or(script.len(), |bad| bad + 1).min(script.len())].iter().zip(1..).map(
        |(step, number)| {
            let expected =
                Some(text::one_line(&step.expected)).filter(|expected| bad.is_none() && !expected.is_empty());
            format!(
                "{number}. {}{}",
                text::one_line(&step.action),
                expected.map_or_else(String::new, |expected| format!(" → {expected}"))
            )
        },
    );
    let indented = |output: &str| text::as_code_block(&text::cut_middle(output, 10_000, "\n[… cut …]\n"));
    let joined = |parts: Vec<String>| {
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
    };
    let at_fault = bad.and_then(|bad| script.get(bad).zip(details.steps.get(bad)));
    let actual = at_fault.map(|(step, done)| {
        [
            done.value.map(|value| format!("Measured {value} {}", step.unit)).unwrap_or_default(),
            done.actual.clone(),
        ]
    });
    let parts = [
        ("Steps", steps.collect::<Vec<_>>().join("\n")),
        (
            "Expected",
            at_fault
                .map(|(step, _)| joined(vec![step.expected.clone(), cases::limits(step)]))
                .unwrap_or_default(),
        ),
        (
            "What happened",
            joined(
                actual
                    .into_iter()
                    .flatten()
                    .chain([details.comment.clone(), indented(&details.message)])
                    .collect(),
            ),
        ),
        ("Trace", indented(&details.trace)),
    ];
    let written = parts
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(label, text)| format!("**{label}**\n\n{}", text.trim_end()));
    let at_step = bad.map_or_else(String::new, |bad| format!(" at step {}", bad + 1));
    let (title, others) = match causes::of_result(access, &row).await?.filter(|cause| cause.failures > 1) {
        Some(cause) => (
            format!(
                "{} tests fail: {}",
                cause.failures,
                text::cut_middle(details.message.lines().next().unwrap_or("no message"), 200, "…")
            ),
            format!(
                " In its run, [{} failures]({}?cause={}) have this cause.",
                cause.failures,
                access.path(&Kind::Run.path(&row.run)),
                cause.id
            ),
        ),
        None => {
            let case_title = cases::fill(&case, &variant, &row.title);
            (
                format!(
                    "{}{at_step}: {}",
                    text::label(&row.outcome.to_string()),
                    text::cut_middle(&case_title, 200, "…")
                ),
                String::new(),
            )
        }
    };
    let run = run_of(access, &row).await?;
    Ok(Content::of(Incident {
        title,
        plan: run.plan,
        teams: text::comma_list(&run.team).map(String::from).collect(),
        text: format!("From {}.{others}", citation(access, &row)),
        description: text::cut_middle(&joined(written.collect()), text::PROSE_LIMIT, "…").into_owned(),
        status: Some(Status::New),
        case: Some(row.case),
        run: Some(row.run),
        build: row.build,
        environment: row.environment,
        variant,
        ..Incident::default()
    }))
}

async fn run_of(access: &Access, row: &Row) -> Result<Run> {
    crate::items::get(access, Some(Kind::Run), &row.run).await?.content.typed()
}

fn citation(access: &Access, row: &Row) -> String {
    let path = access.path(&format!("/results/{}", row.id));
    format!(
        "[a result]({path}) of {}, at its revision {}, on {}",
        row.case,
        row.revision,
        row.executed_at.format("%-d %b %Y at %H:%M UTC")
    )
}

#[derive(Serialize, ToSchema)]
pub struct Similar {
    pub key: String,
    pub title: String,
    pub status: String,
    pub same_case: bool,
    pub same_cause: bool,
    /// Whether it was thought to be fixed, so that seeing it again reopens it.
    pub reopens: bool,
}

/// The incidents of the result's cause and of its case, and open ones that hold at least half of the longer words of its title or of its message.
pub async fn similar(access: &Access, result: ResultId) -> Result<Vec<Similar>> {
    let (row, incidents) =
        (listing::get(access, result).await?.row, catalog::of(access, Kind::Incident).await?);
    let words = |text: &str| -> HashSet<String> {
        text::fold(text)
            .split(|letter: char| !letter.is_alphanumeric())
            .filter(|word| word.chars().count() > 3)
            .take(50)
            .map(str::to_owned)
            .collect()
    };
    let sought = [words(&row.title), words(row.message.as_deref().unwrap_or_default())];
    let of_cause = causes::of_result(access, &row).await?.and_then(|cause| cause.incident);
    let found = incidents.current().filter_map(|incident| {
        let (status, same_case) = (incident.value("status")?, incident.value("case") == Some(&row.case));
        let reopens = Status::is_thought_fixed(status);
        let is_open = ["new", "open", "deferred", "fixed"].contains(&status);
        let share = |words: &HashSet<String>| {
            100 * words.iter().filter(|word| incident.words.contains(*word)).count() / words.len().max(2)
        };
        let same_cause = of_cause.as_ref().is_some_and(|known| *known.key == *incident.key);
        let score = if same_cause {
            300
        } else if same_case && (is_open || reopens) {
            200 + usize::from(is_open)
        } else if is_open {
            sought.iter().map(share).max()?
        } else {
            0
        };
        (score >= 50).then(|| {
            (
                score,
                Similar {
                    key: incident.key.to_string(),
                    title: incident.title.to_string(),
                    status: status.into(),
                    same_case,
                    same_cause,
                    reopens,
                },
            )
        })
    });
    let mut found: Vec<_> = found.collect();
    found.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    Ok(found.into_iter().take(SIMILAR_SHOWN).map(|(_, similar)| similar).collect())
}

/// Says that a result shows a known incident, which is reopened if it was thought to be fixed.
pub async fn seen_again(access: &Access, result: ResultId, key: &str) -> Result<Item> {
    let row = listing::get(access, result).await?.row;
    let run = run_of(access, &row).await?;
    let mut change = Change::begin(access, Role::Tester).await?;
    if row.outcome == Outcome::Passed {
        return Err(Error::Conflict(format!("Result {result} is a pass, so it shows no incident.")));
    }
    let item = store::get(access.project_id(), change.db(), Some(Kind::Incident), key).await?;
    item.require_active()?;
    let reopens = Status::is_thought_fixed(item.content.text("status"));
    let mut content = item.content.0.clone();
    if reopens {
        content.set("status", Status::Open);
        content.0.remove("fixed_in");
    }
    content.set(
        "teams",
        item.content.texts("teams").into_iter().chain(text::comma_list(&run.team)).collect::<Vec<_>>(),
    );
    if reopens || !run.team.is_empty() {
        save::revise_within(&mut change, &item, content.0, false).await?;
    }
    causes::known::adopt(
        &mut change,
        item.id,
        &row.run,
        &row.case,
        row.variant.as_deref().unwrap_or_default(),
    )
    .await?;
    if item.content.text("case") != row.case {
        links::store::make(
            &mut change,
            links::RELATED,
            &[(item.id.min(row.case_id), item.id.max(row.case_id))],
        )
        .await?;
    }
    let place: String = row.places().map(|(label, value)| format!(" {label}: {value}.")).collect();
    let text = format!(
        "Seen again in {}.{place}\n\n{}",
        citation(access, &row),
        text::cut_middle(row.message.as_deref().unwrap_or_default(), 10_000, "…")
    );
    comments::add_within(&mut change, &item, &NewComment { text: text.trim_end().into(), anomaly: false })
        .await?;
    change
        .commit(Entry::on(
            item.id,
            "incident.recur",
            format!(
                "Saw {} again in {}{}",
                item.key,
                row.run,
                if reopens { ", and reopened it" } else { "" }
            ),
        ))
        .await?;
    crate::items::get(access, Some(Kind::Incident), key).await
}

//! What has changed since the build before, or since an instant.

use serde_json::{Map, Value, json};

use super::builds::Builds;
use crate::approvals;
use crate::baselines::compare::{self, Compared, Difference};
use crate::changes::Instant;
use crate::documents::Records;
use crate::documents::model::{Block, Cell};
use crate::error::{Error, Result};
use crate::incidents::Brief;
use crate::insights::export::Format;
use crate::insights::rows::{Among, Facet};
use crate::insights::{Inquiry, Panel, visits};
use crate::items::Kind;
use crate::kinds::Status;
use crate::matrix::Matrix;
use crate::matrix::cases::Cases;
use crate::text::counted;
use crate::verdicts::Verdict;

const ASSUMPTIONS: &str = "Two builds are compared as their results stand now, and a case that either did not run is no change. \
    A visit is a look at this overview; looks under half an hour apart are one.";

/// Two states of the matrix, and the incidents that came between.
struct Sides<'a> {
    before: &'a Matrix,
    after: &'a Matrix,
    raised: Vec<&'a Brief>,
    words: String,
}

fn between_builds<'a>(inquiry: &'a Inquiry, builds: &'a Builds) -> Result<Sides<'a>, &'static str> {
    let (Some(before), [.., earlier, last]) = (&builds.before, &builds.all[..]) else {
        return Err("There is no earlier build to compare with.");
    };
    let raised = inquiry.matching(Among::All, &[(Facet::Build, &last.name)]);
    Ok(Sides {
        before,
        after: builds.last(inquiry),
        raised,
        words: format!("{} against {}.", last.name, earlier.name),
    })
}

/// The scope's matrix at the instant that was asked for, or why there is none.
async fn earlier(inquiry: &Inquiry<'_>, since: &str) -> Result<Result<Matrix, &'static str>> {
    let (records, access) = (&inquiry.records, inquiry.records.access);
    let instant = match since {
        "visit" => visits::last(access).await?,
        given => Some(Instant::try_from(given.to_owned()).map_err(|cause| Error::field("since", cause))?.0),
    };
    let Some(instant) = instant else { return Ok(Err("This is your first visit.")) };
    let then = Records::at(access, Some(Instant(instant.min(records.graph.moment.time)))).await?;
    if inquiry.matrix.plan().is_some_and(|plan| plan.created() > then.change()) {
        return Ok(Err("The plan was written after that."));
    }
    then.matrix(&then.scope(inquiry.scope.plan.clone(), inquiry.scope.build.clone())).await.map(Ok)
}

fn since<'a>(inquiry: &'a Inquiry, before: &'a Matrix) -> Sides<'a> {
    let (then, mut raised) = (before.graph().moment, inquiry.incidents(Among::All));
    raised.retain(|incident| incident.life.raised > then.change);
    Sides {
        before,
        after: &inquiry.matrix,
        raised,
        words: format!("Against {}.", then.time.format("%-d %b %Y, %H:%M UTC")),
    }
}

/// One sort of change: its name in the API, its noun, what is said of that, and its rows.
struct Moved(&'static str, &'static str, &'static str, Vec<[Cell; 4]>);

fn moved(sides: &Sides) -> [Moved; 6] {
    let after = sides.after;
    let row = |kind, key: &str, title: &str, then, now| {
        [Cell::key(kind, key), Cell::brief(title), Cell::verdict(then), Cell::verdict(now)]
    };
    let mut cases = Cases::of(after).all().to_vec();
    cases.retain(|(case, now)| {
        sides.before.evaluation.case(case.id).is_none_or(|then| then.verdict != now.verdict)
    });
    cases.sort_by_key(|(case, _)| case.id);
    let cases = |wanted: fn(Option<Verdict>, Verdict) -> bool| {
        let all = cases.iter().map(|(case, now)| {
            (case, sides.before.evaluation.case(case.id).map(|then| then.verdict), now.verdict)
        });
        let all = all.filter(|(_, then, now)| wanted(*then, *now));
        all.map(|(case, then, now)| row(Kind::Case, case.key, &case.outline.title, then, Some(now))).collect()
    };
    let compared = compare::between(sides.before, after);
    let requirements = |wanted: fn(&Compared) -> bool| {
        compared
            .iter()
            .filter(|one| wanted(one))
            .map(|one| row(Kind::Requirement, &one.key, &one.title, one.before, one.after))
            .collect()
    };
    let raised =
        sides.raised.iter().map(|incident| row(Kind::Incident, &incident.key, &incident.title, None, None));
    [
        Moved("newly_failing", "case", "newly failing", cases(|_, now| now == Verdict::Failed)),
        Moved(
            "passing_again",
            "case",
            "passing again",
            cases(|then, now| then == Some(Verdict::Failed) && now == Verdict::Passed),
        ),
        Moved(
            "no_longer_verified",
            "requirement",
            "no longer verified",
            requirements(|one| {
                one.before == Some(Verdict::Passed) && one.differences.contains(&Difference::Broken)
            }),
        ),
        Moved(
            "newly_verified",
            "requirement",
            "newly verified",
            requirements(|one| one.differences.contains(&Difference::Fixed)),
        ),
        Moved(
            "added_or_changed",
            "requirement",
            "added or changed",
            requirements(|one| {
                one.differences.iter().any(|sort| matches!(sort, Difference::Added | Difference::Changed))
            }),
        ),
        Moved("raised", "incident", "raised", raised.collect()),
    ]
}

pub async fn panel(inquiry: &Inquiry<'_>, builds: &Builds) -> Result<Panel> {
    let then;
    let (title, sides) = match inquiry.question.since.as_deref() {
        None => ("Since the last build", between_builds(inquiry, builds)),
        Some(given) => {
            then = earlier(inquiry, given).await?;
            let title = if given == "visit" { "Since your last visit" } else { "Since then" };
            (title, then.as_ref().map(|before| since(inquiry, before)).map_err(|reason| *reason))
        }
    };
    let path = inquiry.alone("changes");
    let (mut figures, mut lines, mut tables) = (Map::new(), Vec::new(), Vec::new());
    let mut line = |name: &str, count, what: String, step: &str, path: String| {
        figures.insert(name.into(), json!(count));
        lines.extend((count > 0).then(|| [Cell::plain(what), Cell::link(step, path)]));
    };
    for Moved(name, noun, what, rows) in sides.iter().flat_map(moved) {
        let what = format!("{} {what}", counted(rows.len(), noun));
        line(name, rows.len(), what.clone(), "See which", path.clone());
        if inquiry.question.panel.is_some() {
            tables.extend(inquiry.records.table(
                &what,
                &["Item", "Title", "Then", "Now"],
                rows.into_iter(),
                path.clone(),
            ));
        }
    }
    let (fixed, to_retest) = (
        Status::Fixed.to_string(),
        inquiry.figures.cycle.open().filter(|incident| incident.status == Status::Fixed).count(),
    );
    let rows = inquiry.rows(Among::Open, &[(Facet::Status, &fixed)]);
    line(
        "to_retest",
        to_retest,
        format!("{} waiting for a retest", counted(to_retest, "fixed incident")),
        "Retest",
        rows,
    );
    // A report is for others to read.
    if !inquiry.records.is_past() && inquiry.question.format != Some(Format::Pdf) {
        let to_sign = approvals::waiting(inquiry.records.access).await?.len();
        line(
            "to_sign",
            to_sign,
            format!("{} waiting for your signature", counted(to_sign, "document")),
            "Read and sign",
            "/reviews".into(),
        );
    }
    let sentence = sides.map_or_else(String::from, |sides| {
        sides.words + if lines.is_empty() { " Nothing has changed." } else { "" }
    });
    let mut panel = Panel::new("changes", title, ASSUMPTIONS, path)
        .says(sentence)
        .with(Value::Object(figures))
        .shows(Block::table("", &["Change", "Next"], lines));
    panel.blocks.extend(tables);
    Ok(Panel { width: 5, ..panel })
}

//! Two estimates of the faults that remain, from what else the same testing found.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use serde_json::json;

use crate::documents::model::{Block, Cell};
use crate::error::Result;
use crate::gate::Finding;
use crate::gate::stopping::FEWEST_SEEDS;
use crate::incidents::Brief;
use crate::insights::rows::Among;
use crate::insights::{Inquiry, Panel};
use crate::items::Kind;
use crate::methods::recapture::{self, RecaptureInput};
use crate::text::{self, counted};

/// How many steps from a duplicate its original is looked for.
const LONGEST_CHAIN: usize = 20;

pub fn seeding(inquiry: &Inquiry, finding: &Finding) -> Result<Panel> {
    let assumptions = "Mills' estimate: testing finds the same share of real faults as of planted ones. That holds only if the planted ones \
        are as hard to find, and the testers do not know them.";
    let panel = Panel {
        state: Some(finding.state),
        ..Panel::new("seeding", "Fault seeding", assumptions, inquiry.rows(Among::Caught, &[]))
    };
    let Some((input, answer)) = inquiry.figures.cycle.seeding()? else {
        return Ok(panel.says("No fault has been planted. A manager can register some."));
    };
    let estimate = answer.total.zip(answer.remaining).filter(|_| input.seeded >= FEWEST_SEEDS as u64);
    let outlook = match estimate {
        Some(_) if input.seeded_found == input.seeded => {
            format!(
                "By Richards' formula, the confidence that none remains is {:.0}%. It takes many more planted faults than real ones to be high.",
                (100.0 * answer.confidence).floor()
            )
        }
        Some((total, remaining)) => {
            format!("That suggests about {total:.0} real faults in all, of which {remaining:.0} remain.")
        }
        None => format!("An estimate takes {FEWEST_SEEDS} planted faults, and at least one of them found."),
    };
    let in_place = inquiry.figures.cycle.seeds_in_place;
    let warning = (in_place > 0)
        .then(|| Block::sentence(format!("{} still in the product.", counted(in_place, "planted fault"))));
    Ok(panel
        .says(format!("Testing found {} of {} planted, and {}. {outlook}", input.seeded_found, input.seeded, counted(input.real_found as usize, "real fault")))
        .with(json!({
            "seeded": input.seeded, "seeded_found": input.seeded_found, "real_found": input.real_found, "in_place": in_place, "claim": input.claim,
            "total": estimate.map(|(total, _)| total), "remaining": estimate.map(|(_, remaining)| remaining), "confidence": estimate.map(|_| answer.confidence),
        }))
        .shows(warning))
}

/// The teams that found each defect, by themselves or through a duplicate of it.
fn finders<'a>(inquiry: &'a Inquiry) -> Vec<(&'a Brief, BTreeSet<String>)> {
    let all: HashMap<&str, &Brief> =
        inquiry.incidents(Among::All).into_iter().map(|incident| (&*incident.key, incident)).collect();
    let mut teams: HashMap<i32, BTreeSet<String>> = HashMap::default();
    for incident in all.values().filter(|incident| !incident.teams.is_empty()) {
        let chain =
            std::iter::successors(Some(incident), |incident| all.get(incident.duplicate_of.as_deref()?));
        let original = chain.take(LONGEST_CHAIN).last().unwrap_or(incident);
        teams.entry(original.id).or_default().extend(incident.teams.iter().map(|team| text::fold(team)));
    }
    inquiry.figures.cycle.caught().filter_map(|defect| Some((defect, teams.remove(&defect.id)?))).collect()
}

pub fn teams(inquiry: &Inquiry) -> Result<Panel> {
    let assumptions = "Capture-recapture: the more that independent teams find the same defects, the fewer they have both missed. A team \
        found a defect if the incident, or a duplicate of it, names the team. Teams that work alike, or talk, make the estimate too low.";
    let (panel, found) =
        (Panel::new("teams", "Independent teams", assumptions, inquiry.alone("teams")), finders(inquiry));
    let mut reviewers: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (defect, team) in
        found.iter().flat_map(|(defect, teams)| teams.iter().map(move |team| (defect, team)))
    {
        reviewers.entry(team.clone()).or_default().push(defect.key.clone());
    }
    if reviewers.len() < 2 {
        return Ok(
            panel.says("This takes defects from two teams. Name the team in its runs, or in its incidents.")
        );
    }
    let counts: BTreeMap<&String, usize> = reviewers.iter().map(|(team, keys)| (team, keys.len())).collect();
    let (each, counts) = (
        Vec::from_iter(
            counts.iter().take(10).map(|(team, count)| format!("{} found {count}", text::label(team))),
        )
        .join(", "),
        json!(counts),
    );
    let (shared, answer) = (
        found.iter().filter(|(_, teams)| teams.len() > 1).count(),
        recapture::estimate(&RecaptureInput { reviewers })?,
    );
    let total = answer.highest();
    let remaining = total.map(|total| (total - answer.found as f64).max(0.0));
    let outlook = total.zip(remaining).map_or(
        "With no overlap there is no estimate, and many may remain.".into(),
        |(total, remaining)| {
            format!("That suggests about {total:.0} in all, of which no team has found {remaining:.0}.")
        },
    );
    let rows = found.iter().map(|(defect, teams)| {
        [
            Cell::key(Kind::Incident, &defect.key),
            Cell::brief(&defect.title),
            Cell::plain(Vec::from_iter(teams.iter().map(|team| text::label(team))).join(", ")),
        ]
    });
    let table = inquiry.records.table("", &["Defect", "Title", "Found by"], rows, inquiry.alone("teams"));
    Ok(panel
        .says(format!("{each}, with {shared} in common. {outlook}"))
        .with(json!({"teams": counts, "shared": shared, "remaining": remaining, "estimates": answer}))
        .shows(table.filter(|_| inquiry.question.panel.is_some())))
}

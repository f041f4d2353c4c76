//! Reliability growth over the hours of testing.

use serde_json::json;

use crate::charts::{Chart, Layout, Mark, Point};
use crate::cycles::estimates::Growth;
use crate::documents::model::{Block, Cell};
use crate::error::Result;
use crate::gate::{Figures, Measure};
use crate::insights::rows::Among;
use crate::insights::{Inquiry, Panel, Subject};
use crate::methods::growth::{Estimate, GrowthAdvice, GrowthAnswer, Model, ModelFit};
use crate::text::{self, counted, figure};

const TITLE: &str = "Defects found, and still to come";
const ASSUMPTIONS: &str = "Failures are confirmed incidents, each fault once, and never CI's results. Effort is timed testing by hand, or hours \
    that a manager entered. The models assume that faults are fixed as they are found, that little new code arrives, and that an hour of \
    testing is as searching now as it was at first. They can only speak of faults that this testing could find. Intervals hold nine times in ten.";
const PAST_POINTS: usize = 60;
const FUTURE_POINTS: u32 = 8;

fn range(figures: Option<Estimate>, show: fn(f64) -> String) -> String {
    figures.map_or("No estimate".into(), |Estimate { estimate, low, high }| {
        let high = high.map_or("or more".into(), |high| format!("to {}", show(high)));
        format!("{} ({} {high})", show(estimate), show(low))
    })
}

fn whole_number(number: f64) -> String {
    figure(number.round())
}

impl Growth {
    /// The advice, which no model's figures go with unless growth is shown.
    fn sentence(&self) -> String {
        let Some(answer) = &self.answer else {
            return "No hours of testing are recorded, so nothing can be said of growth. Time results in the runner, or enter hours.".into();
        };
        let advice = match (&self.doubt, answer.advice) {
            (Some(doubt), GrowthAdvice::Stop) => format!("The best model meets the objective, but {doubt}."),
            (Some(doubt), _) => format!("{} Besides, {doubt}.", answer.sentence),
            (None, _) => answer.sentence.clone(),
        };
        let best = answer.best.zip(answer.best_fit()).filter(|_| answer.shows_growth());
        let outlook = best.map(|(model, fit)| {
            let remaining =
                fit.remaining.map(|_| format!("about {} remain", range(fit.remaining, whole_number)));
            let further = fit
                .further
                .filter(|further| further.estimate > 0.0)
                .map(|_| format!("the objective takes {} more hours", range(fit.further, whole_number)));
            let parts = Vec::from_iter(
                remaining.or(Some("there is no finite total".into())).into_iter().chain(further),
            );
            format!(" By {}, {}.", model.label(), parts.join(", and "))
        });
        format!(
            "{} found in {} hours. {advice}{}",
            answer.failures,
            figure(answer.end),
            outlook.unwrap_or_default()
        )
    }

    /// What was found, with the curves of these models, which reach on by half as many hours again.
    fn chart(&self, answer: &GrowthAnswer, models: &[Model]) -> Option<Block> {
        let sums = self.grouped.counts.iter().scan(0.0, |sum, count| {
            *sum += *count as f64;
            Some(*sum)
        });
        let mut past: Vec<(f64, f64)> = self.grouped.ends.iter().copied().zip(sums).collect();
        past = past
            .rchunks(past.len().div_ceil(PAST_POINTS))
            .map(|chunk| chunk[chunk.len() - 1])
            .chain([(0.0, 0.0)])
            .rev()
            .collect();
        let fits = Vec::from_iter(
            models.iter().filter_map(|model| Some((*model, answer.models.get(model)?.as_ref()?))),
        );
        let best = answer.best_fit().filter(|_| answer.shows_growth());
        let future = (1..=FUTURE_POINTS)
            .filter(|_| best.is_some())
            .map(|step| answer.end * (1.0 + 0.5 * f64::from(step) / f64::from(FUTURE_POINTS)));
        let hours: Vec<f64> = past.iter().map(|(hours, _)| *hours).chain(future).collect();
        let bands = Vec::from_iter(hours.iter().map(|time| match best? {
            _ if *time < answer.end => None,
            _ if *time == answer.end => Some((f64::from(answer.failures), f64::from(answer.failures))),
            fit => fit.band(*time),
        }));
        let chart = Chart::new(
            TITLE,
            "Hours of testing",
            Layout::Curves,
            hours.iter().copied().map(Point::at),
        )
        .with("Found", Mark::Line, "ink", past.iter().map(|(_, found)| *found));
        let chart = fits.into_iter().fold(chart, |chart, (model, fit)| {
            let tone = if answer.best == Some(model) {
                "accent"
            } else {
                ["stale", "blocked", "passed"][model as usize]
            };
            chart.with(
                model.label(),
                Mark::Dashes,
                tone,
                hours.iter().map(|time| text::rounded(fit.expected(*time))),
            )
        });
        let chart = chart
            .with("At least", Mark::Low, "accent", bands.iter().map(|band| band.map(|(low, _)| low)))
            .with("At most", Mark::High, "accent", bands.iter().map(|band| band.map(|(_, high)| high)));
        Block::plot(Chart { now: best.map(|_| past.len() - 1), ..chart }).filter(|_| answer.failures > 0)
    }

    fn warnings(&self, answer: &GrowthAnswer) -> Option<Block> {
        let trend = answer.laplace.filter(|_| answer.trend.is_some());
        let trend = trend.map(|factor| format!("The Laplace factor is {factor:.2}: growth is shown at −1.96 or below, and deterioration from 1.96."));
        let left_out = self.grouped.left_out;
        let left_out = (left_out > 0).then(|| {
            format!("{} from before the first recorded hours left out.", counted(left_out, "failure"))
        });
        let all = Vec::from_iter(
            trend
                .into_iter()
                .chain(left_out)
                .chain(answer.notes.iter().filter(|_| answer.trend.is_some()).cloned()),
        );
        (!all.is_empty()).then(|| Block::sentence(all.join(" ")))
    }

    /// With too little data, the models' numbers are not shown at all.
    fn blocks(&self) -> Vec<Block> {
        let Some(answer) = &self.answer else { return vec![] };
        let shown = if answer.trend.is_some() { &Model::ALL[..] } else { &[] };
        let rows = shown.iter().map(|model| {
            let name =
                format!("{}{}", model.label(), if answer.best == Some(*model) { " (best fit)" } else { "" });
            let cells = match answer.models.get(model).and_then(Option::as_ref) {
                Some(fit) => figures_of(fit),
                None => [
                    "",
                    "No estimate",
                    "No estimate",
                    "No estimate",
                    answer.unfitted.get(model).map_or("", String::as_str),
                ]
                .map(String::from),
            };
            Vec::from_iter([name].into_iter().chain(cells).map(Cell::plain))
        });
        let columns = [
            "Model",
            "AIC",
            "Failures an hour now",
            "Faults remaining",
            "Hours to the objective",
            "Its prediction of the latest third",
        ];
        [self.chart(answer, shown), Block::table("Every model", &columns, rows), self.warnings(answer)]
            .into_iter()
            .flatten()
            .collect()
    }
}

fn figures_of(fit: &ModelFit) -> [String; 5] {
    let holdout = fit.holdout.map_or("None: the first two thirds give no fit".into(), |check| {
        let held =
            if (check.low..=check.high).contains(&f64::from(check.actual)) { "within" } else { "outside" };
        format!(
            "{} predicted and {} found, {held} its range of {} to {}",
            figure(check.predicted),
            check.actual,
            check.low,
            check.high
        )
    });
    [
        format!("{:.1}", fit.aic),
        range(fit.intensity, figure),
        range(fit.remaining, whole_number),
        range(fit.further, whole_number),
        holdout,
    ]
}

fn of_plan(figures: &Figures) -> Option<f64> {
    figures.goal(Measure::FailureIntensity).limit
}

fn begin(inquiry: &Inquiry, title: &str, path: String) -> Result<(Growth, Panel)> {
    let objective = inquiry.question.objective.or(of_plan(&inquiry.figures));
    let growth = inquiry.figures.cycle.growth(objective)?;
    let figures = json!({
        "objective": objective, "days": growth.grouped.days, "intervals": growth.grouped.ends, "counts": growth.grouped.counts,
        "left_out": growth.grouped.left_out, "doubt": growth.doubt, "analysis": growth.answer,
        "can_stop": growth.doubt.is_none() && growth.answer.as_ref().is_some_and(|answer| answer.advice == GrowthAdvice::Stop),
    });
    let panel = Panel::new("growth", title, ASSUMPTIONS, path).says(growth.sentence()).with(figures);
    Ok((growth, panel))
}

/// For the overview: only the best model is drawn.
pub(in crate::insights) fn brief(inquiry: &Inquiry) -> Result<Panel> {
    let (growth, panel) = begin(inquiry, TITLE, inquiry.scope.path(Subject::Stopping.path()) + "#growth")?;
    let best = |answer: &GrowthAnswer| Vec::from_iter(answer.best.filter(|_| answer.shows_growth()));
    Ok(panel.shows(growth.answer.as_ref().and_then(|answer| growth.chart(answer, &best(answer)))))
}

pub(super) fn whole(inquiry: &Inquiry) -> Result<Panel> {
    let (growth, panel) = begin(inquiry, "Reliability growth", inquiry.rows(Among::Failures, &[]))?;
    Ok(Panel { blocks: growth.blocks(), ..panel.full_width() })
}

pub fn for_a_report(figures: &Figures) -> Result<Vec<Block>> {
    let growth = figures.cycle.growth(of_plan(figures))?;
    let opening = growth.answer.as_ref().map(|_| Block::sentence(growth.sentence()));
    let closing =
        growth.answer.as_ref().and_then(|answer| answer.trend).map(|_| Block::sentence(ASSUMPTIONS));
    Ok(opening.into_iter().chain(growth.blocks()).chain(closing).collect())
}

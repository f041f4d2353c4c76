//! A test cycle: the incidents, hours and planted faults that belong to a plan, or to a whole project.
//! Stop criteria and defect figures all count from here. docs/insights.md states what belongs.

pub mod estimates;
pub mod rates;

use std::collections::BTreeMap;
use std::sync::Arc;

use chrono::{NaiveDate, TimeDelta};
use foldhash::{HashMap, HashSet};

use crate::changes::trail;
use crate::efforts::timed::{self, Timed};
use crate::efforts::{self, Effort};
use crate::error::Result;
use crate::graph::{Seen, View};
use crate::incidents::{self, Brief};
use crate::items::Kind;
use crate::kinds::{Activity, Phase, Plan, Status};
use crate::planted::{self, Seed};
use crate::projects::Access;

/// How many earlier releases a forecast rests on.
const RELEASES_COMPARED: usize = 3;

pub struct Cycle {
    pub span: Span,
    /// The whole project's, but for those that found a planted fault. Most severe first.
    pub project_incidents: Vec<Arc<Brief>>,
    /// Those of them that belong to it.
    pub incidents: Vec<Arc<Brief>>,
    pub entered: Vec<Effort>,
    pub timed: Vec<Timed>,
    pub seeds: Vec<Seed>,
    /// The whole project's planted faults that are still in the product.
    pub seeds_in_place: usize,
    pub forecast: Option<Forecast>,
    /// The day as of which it is read, and for how many days after its last hours it still speaks.
    today: NaiveDate,
    days_fresh: i64,
}

/// How many defects earlier releases suggest.
pub struct Forecast {
    pub defects: f64,
    pub plans: Vec<String>,
}

/// What a plan claims. With no plan, that is everything.
#[derive(Default)]
pub struct Span {
    /// The plan and its sub-plans, by id and key.
    family: Vec<(i32, String)>,
    pub start: Option<NaiveDate>,
    pub released: Option<NaiveDate>,
    /// The last day on which a defect in the field counts against it.
    pub watched_until: Option<NaiveDate>,
}

impl Span {
    fn of(graph: &View, plan: &Seen, written: NaiveDate, entered: &[Effort]) -> Self {
        let family: Vec<_> = graph.family(plan.id).map(|plan| (plan.id, plan.key.to_owned())).collect();
        let own = entered.iter().filter(|effort| family.iter().any(|(id, _)| effort.plan_id == Some(*id)));
        let start = plan.plan.and_then(|plan| plan.starts_on).unwrap_or(written);
        let released =
            plan.plan.and_then(|plan| plan.released_on).filter(|day| *day <= graph.moment.time.date_naive());
        Self {
            start: own.map(|effort| effort.day).chain([start]).min(),
            watched_until: released
                .zip(plan.plan)
                .map(|(day, plan)| day + TimeDelta::days(plan.days_watched())),
            released,
            family,
        }
    }

    pub fn takes_plan(&self, plan: Option<i32>) -> bool {
        self.family.is_empty() || plan.is_none_or(|plan| self.family.iter().any(|(id, _)| *id == plan))
    }

    /// What happens in the field belongs to the release that is out, and all else to the one being tested.
    fn takes_day(&self, day: NaiveDate, in_the_field: bool) -> bool {
        match (self.start, self.released) {
            (None, _) => true,
            (_, released) if in_the_field => {
                released.is_some_and(|released| day >= released) && Some(day) <= self.watched_until
            }
            (Some(start), released) => day >= start && released.is_none_or(|released| day <= released),
        }
    }

    fn takes(&self, incident: &Brief) -> bool {
        match &incident.plan {
            Some(plan) if !self.family.is_empty() => self.family.iter().any(|(_, key)| key == plan),
            _ => self.takes_day(incident.found(), incident.found_in == Some(Phase::Operation)),
        }
    }

    /// Whether it was found only after the release.
    pub fn escaped(&self, incident: &Brief) -> bool {
        incident.found_in == Some(Phase::Operation) || self.released.is_some_and(|day| incident.found() > day)
    }

    /// Whether it is a confirmed fault of the product that was found before the release.
    pub fn caught(&self, incident: &Brief) -> bool {
        incident.is_defect() && !incident.is_of_a_test() && !self.escaped(incident)
    }
}

impl Cycle {
    pub async fn load(access: &Access, graph: &View, plan: Option<Seen<'_>>) -> Result<Self> {
        let change = graph.moment.change;
        let (mut entered, mut seeds) =
            (efforts::entered(access, graph).await?, planted::seeds(access, change).await?);
        let planted: HashSet<i32> = seeds.iter().filter_map(|seed| seed.incident).collect();
        let mut project_incidents = incidents::list(access, change, None).await?;
        let matched = project_incidents.extract_if(.., |incident| planted.contains(&incident.id));
        let days_found: HashMap<i32, NaiveDate> =
            matched.map(|incident| (incident.id, incident.found())).collect();

        let earlier = plan.map(|plan| earlier_releases(graph, &plan)).unwrap_or_default();
        let written =
            trail::authorships(access, plan.iter().chain(&earlier).map(Seen::created).collect()).await?;
        let span_of =
            |plan: &Seen| Span::of(graph, plan, written[&plan.created()].time.date_naive(), &entered);
        let span = plan.as_ref().map(span_of).unwrap_or_default();
        let found = earlier.iter().map(|other| {
            let span = span_of(other);
            (
                other,
                project_incidents
                    .iter()
                    .filter(|incident| span.takes(incident) && span.caught(incident))
                    .count(),
            )
        });
        let forecast = forecast(plan.and_then(|plan| plan.plan), found.collect());

        let mut timed = timed::since(access, span.start, change).await?;
        timed.retain(|timed| {
            span.takes_plan(timed.plan_id) && (timed.plan_id.is_some() || span.takes_day(timed.day, false))
        });
        entered.retain(|effort| {
            let in_the_field = matches!(effort.activity, Activity::Support | Activity::Operation);
            span.takes_plan(effort.plan_id)
                && (effort.plan_id.is_some() || span.takes_day(effort.day, in_the_field))
        });

        let seeds_in_place = seeds.iter().filter(|seed| !seed.removed).count();
        seeds.retain(|seed| {
            let day = seed
                .incident
                .and_then(|id| days_found.get(&id))
                .map_or(seed.registered, |found| seed.registered.min(*found));
            span.takes_plan(seed.plan) && (seed.plan.is_some() || span.takes_day(day, false))
        });
        let incidents = project_incidents.iter().filter(|incident| span.takes(incident)).cloned().collect();
        let (today, days_fresh) =
            (graph.moment.time.date_naive(), graph.settings().silent_days_by_hand.into());
        Ok(Self {
            today,
            days_fresh,
            span,
            project_incidents,
            incidents,
            entered,
            timed,
            seeds,
            seeds_in_place,
            forecast,
        })
    }

    /// The whole project's open incidents: any of them can stand in the way of a release.
    pub fn open(&self) -> impl Iterator<Item = &Brief> + Clone {
        self.project_incidents.iter().map(|incident| &**incident).filter(|incident| incident.status.is_open())
    }

    /// The confirmed incidents, each fault once.
    pub fn defects(&self) -> impl Iterator<Item = &Brief> + Clone {
        self.incidents.iter().map(|incident| &**incident).filter(|incident| incident.is_defect())
    }

    /// The defects of the product that testing found.
    pub fn caught(&self) -> impl Iterator<Item = &Brief> + Clone {
        self.defects().filter(|incident| self.span.caught(incident))
    }

    /// Those that it did not, and that were found while the release was watched.
    pub fn escaped(&self) -> impl Iterator<Item = &Brief> + Clone {
        let is_in_time =
            |incident: &Brief| self.span.watched_until.is_none_or(|last| incident.found() <= last);
        self.defects().filter(move |incident| {
            self.span.escaped(incident) && !incident.is_of_a_test() && is_in_time(incident)
        })
    }

    /// Those of them that were found by running the product, and not by reading.
    pub fn failures(&self) -> impl Iterator<Item = &Brief> + Clone {
        self.caught().filter(|incident| !incident.by_review)
    }

    /// The incidents that nobody has yet confirmed or rejected, whenever they were found, unless they are another plan's.
    pub fn unconfirmed(&self) -> impl Iterator<Item = &Brief> + Clone {
        self.open().filter(|incident| {
            incident.status == Status::New && (incident.plan.is_none() || self.span.takes(incident))
        })
    }

    /// The hours of testing on each day that has any: the timed or the entered ones, whichever are more.
    pub fn testing(&self) -> BTreeMap<NaiveDate, f64> {
        let mut days: BTreeMap<NaiveDate, [f64; 2]> = BTreeMap::new();
        self.timed.iter().for_each(|timed| days.entry(timed.day).or_default()[0] += timed.hours);
        for effort in self.entered.iter().filter(|effort| effort.activity == Activity::Testing) {
            days.entry(effort.day).or_default()[1] += effort.hours;
        }
        let days = days.into_iter().map(|(day, [timed, entered])| (day, timed.max(entered)));
        // Less than a second would be lost in the sum of all the hours before it.
        days.filter(|(_, hours)| *hours > 1e-4).collect()
    }

    pub fn hours(&self, activity: Activity) -> f64 {
        match activity {
            Activity::Testing => self.testing().values().fold(0.0, |sum, hours| sum + hours),
            _ => self
                .entered
                .iter()
                .filter(|effort| effort.activity == activity)
                .fold(0.0, |sum, effort| sum + effort.hours),
        }
    }
}

/// The latest released plans of the same level, other than its own relatives.
fn earlier_releases<'a>(graph: &'a View, own: &Seen) -> Vec<Seen<'a>> {
    let released = |plan: &Seen| plan.plan?.released_on;
    let (level, until) =
        (own.plan.map(|plan| plan.level), released(own).unwrap_or(graph.moment.time.date_naive()));
    let is_above = |upper: i32, lower: i32| graph.lineage(lower).any(|plan| plan.id == upper);
    let mut earlier = Vec::from_iter(graph.all(Kind::Plan).filter(|other| {
        released(other).is_some_and(|day| day <= until)
            && other.plan.map(|plan| plan.level) == level
            && !other.archived
            && !is_above(own.id, other.id)
            && !is_above(other.id, own.id)
    }));
    earlier.sort_by_key(|plan| std::cmp::Reverse(released(plan)));
    earlier.truncate(RELEASES_COMPARED);
    earlier
}

/// Their mean, in proportion to size where every plan states one. A release with no defects on record says nothing.
fn forecast(own: Option<&Plan>, mut earlier: Vec<(&Seen, usize)>) -> Option<Forecast> {
    earlier.retain(|(_, defects)| *defects > 0);
    let sizes: Option<f64> = earlier.iter().map(|(plan, _)| plan.plan?.kloc).sum();
    let share = own?.kloc.zip(sizes).map_or(1.0 / earlier.len() as f64, |(own, all)| own / all);
    (!earlier.is_empty()).then(|| Forecast {
        defects: share * earlier.iter().map(|(_, defects)| *defects as f64).sum::<f64>(),
        plans: earlier.iter().map(|(plan, _)| plan.key.to_owned()).collect(),
    })
}

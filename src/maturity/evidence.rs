//! What a project's own records say that bears on a goal. They are offered, and the team judges.

use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;
use utoipa::ToSchema;

use crate::cycles::Cycle;
use crate::error::Result;
use crate::graph::{self, View};
use crate::inspections::{self, Phase};
use crate::items::{Glossary, Kind};
use crate::kinds::Activity;
use crate::lists::catalog::{self, Catalog};
use crate::projects::{Access, Role};
use crate::{approvals, preventions, text};

#[derive(Clone, Copy)]
pub enum Record {
    Policy,
    Incidents,
    Plans,
    PlansWithCriteria,
    ReleasedPlans,
    ModelledDesigns,
    CasesWithLevel,
    OwnedCases,
    AutomatedCases,
    LinkedRequirements,
    Testers,
    TrainingHours,
    TestingHours,
    Summaries,
    ApprovedSummaries,
    DecidedReviews,
    ClassifiedDefects,
    Preventions,
    RandomRuns,
    PlantedFaults,
}

#[derive(Serialize, ToSchema)]
#[schema(as = MaturityEvidence)]
pub struct Evidence {
    pub what: &'static str,
    pub count: f64,
    /// The page with those records, within the project.
    pub path: &'static str,
}

pub struct Holdings {
    graph: View,
    catalogs: HashMap<Kind, Arc<Catalog>>,
    cycle: Cycle,
    approved: Vec<i32>,
    policy_words: usize,
    testers: usize,
    decided_reviews: usize,
    preventions: usize,
}

impl Holdings {
    pub async fn load(access: &Access, policy: &str) -> Result<Self> {
        let (graph, mut catalogs) = (graph::now(access).await?, HashMap::default());
        for kind in [Kind::Design, Kind::Case, Kind::Run, Kind::Summary] {
            catalogs.insert(kind, catalog::of(access, kind).await?);
        }
        Ok(Self {
            cycle: Cycle::load(access, &graph, None).await?,
            approved: approvals::approved_revisions(access, i64::MAX)
                .await?
                .into_iter()
                .map(|(item, _)| item)
                .collect(),
            policy_words: policy.split_whitespace().count(),
            testers: Glossary::of(access)
                .await?
                .members()
                .filter(|person| person.role >= Some(Role::Tester))
                .count(),
            decided_reviews: inspections::list(access)
                .await?
                .iter()
                .filter(|review| review.progress.phase() == Phase::Decided)
                .count(),
            preventions: preventions::list(access, i64::MAX)
                .await?
                .iter()
                .filter(|one| !one.action.is_empty())
                .count(),
            graph,
            catalogs,
        })
    }

    pub fn evidence(&self, record: Record) -> Evidence {
        let all = |kind| self.catalogs[&kind].current();
        let with = |kind, field| all(kind).filter(|entry| entry.value(field).is_some()).count();
        let active = |kind| self.graph.all(kind).filter(|item| !item.archived);
        let plans = || active(Kind::Plan).filter_map(|plan| plan.plan);
        let hours = |what, activity| Evidence {
            what,
            count: text::rounded(self.cycle.hours(activity)),
            path: "/insights/cost?panel=hours",
        };
        let (what, count, path) = match record {
            Record::TrainingHours => return hours("Hours of training", Activity::Training),
            Record::TestingHours => return hours("Hours of testing", Activity::Testing),
            Record::Policy => ("Words in the test policy", self.policy_words, "/maturity#policy"),
            Record::Incidents => ("Incidents", self.cycle.incidents.len(), "/incidents"),
            Record::Plans => ("Plans", plans().count(), "/plans"),
            Record::PlansWithCriteria => (
                "Plans with their own exit criteria",
                plans().filter(|plan| !plan.exit_criteria.is_empty()).count(),
                "/plans",
            ),
            Record::ReleasedPlans => (
                "Released plans to compare",
                plans().filter(|plan| plan.released_on.is_some()).count(),
                "/plans",
            ),
            Record::ModelledDesigns => {
                ("Designs with a model", with(Kind::Design, "technique"), "/designs?q=-technique:none")
            }
            Record::CasesWithLevel => {
                ("Cases that state their level", with(Kind::Case, "level"), "/cases?q=-level:none")
            }
            Record::OwnedCases => ("Cases with an owner", with(Kind::Case, "owner"), "/cases?q=-owner:none"),
            Record::AutomatedCases => (
                "Automated cases",
                all(Kind::Case).filter(|case| case.automated).count(),
                "/cases?q=automated:yes",
            ),
            Record::LinkedRequirements => (
                "Requirements with a case",
                active(Kind::Requirement).filter(|one| self.graph.links(one).next().is_some()).count(),
                "/matrix",
            ),
            Record::Testers => ("Testers and managers", self.testers, "/settings"),
            Record::Summaries => ("Summary reports", all(Kind::Summary).count(), "/summaries"),
            Record::ApprovedSummaries => (
                "Approved summary reports",
                all(Kind::Summary).filter(|one| self.approved.contains(&one.id)).count(),
                "/summaries",
            ),
            Record::DecidedReviews => ("Reviews that were decided", self.decided_reviews, "/inspections"),
            Record::ClassifiedDefects => (
                "Defects with a class",
                self.cycle.defects().filter(|defect| defect.defect_class.is_some()).count(),
                "/insights/defects",
            ),
            Record::Preventions => ("Preventive actions", self.preventions, "/preventions"),
            Record::RandomRuns => ("Runs of random tests", with(Kind::Run, "random"), "/runs?q=random:yes"),
            Record::PlantedFaults => ("Planted faults", self.cycle.seeds.len(), "/insights/stopping#seeding"),
        };
        Evidence { what, count: count as f64, path }
    }
}

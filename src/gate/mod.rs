//! The release gate: whether a plan's exit criteria are met. Pages, reports, the API and the
//! command line all show this one evaluation.

pub mod api;

mod criteria;
mod doubts;
mod figures;
mod judge;
pub mod pages;
pub mod stopping;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use criteria::{Criterion, Measure};
pub use figures::Figures;

use crate::error::Result;
use crate::matrix::Matrix;
use crate::projects::Access;
use crate::verdicts::ScopeQuery;

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Gate {
    /// Whether every criterion is met.
    pub ready: bool,
    pub criteria: Vec<Finding>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = GateCriterion)]
pub struct Finding {
    pub name: String,
    pub met: bool,
    pub state: State,
    /// The figure, in words.
    pub actual: String,
    /// The page with the rows behind the figure, within the project.
    pub path: String,
    /// What was judged, unless the gate added it by itself.
    #[serde(skip)]
    pub criterion: Criterion,
}

impl Finding {
    /// `met` is none where that cannot be told.
    fn new(name: impl Into<String>, met: Option<bool>, actual: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            met: met == Some(true),
            state: met.map_or(State::LackingData, |met| if met { State::Met } else { State::Unmet }),
            actual: actual.into(),
            path: String::new(),
            criterion: Criterion::default(),
        }
    }

    /// One that would be met lacks data while there is a reason to doubt it.
    fn doubted(self, doubt: Option<String>) -> Self {
        match doubt {
            Some(doubt) if self.met => Self::new(self.name, None, format!("{}, but {doubt}", self.actual)),
            _ => self,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[schema(as = CriterionState)]
pub enum State {
    Met,
    Unmet,
    LackingData,
}

impl Gate {
    pub async fn load(access: &Access, scope: &ScopeQuery) -> Result<Self> {
        Self::of(access, &Matrix::load(access, scope, None).await?, scope).await
    }

    pub async fn of(access: &Access, matrix: &Matrix, scope: &ScopeQuery) -> Result<Self> {
        Figures::load(access, matrix).await?.gate(scope)
    }

    pub fn met(&self) -> usize {
        self.criteria.iter().filter(|criterion| criterion.met).count()
    }

    /// Unmet if any criterion is.
    pub fn state(&self) -> State {
        let any = |state: &State| self.criteria.iter().any(|criterion| criterion.state == *state);
        [State::Unmet, State::LackingData].into_iter().find(any).unwrap_or(State::Met)
    }

    pub fn verdict(&self) -> String {
        let verdict = if self.ready { "Ready to release" } else { "Not ready to release" };
        format!("{verdict}: {} of {} exit criteria met.", self.met(), self.criteria.len())
    }
}

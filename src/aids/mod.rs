//! Design aids. Each reads a model that is written as text, and works out its cases. They are pure.

mod calls;
mod causes;
mod classes;
mod combinations;
mod decisions;
mod dot;
mod flow;
mod profile;
mod source;
mod states;
mod usage;
mod worked;

pub use worked::{CASE_LIMIT, Diagram, Generated, Remark, Worked};

use crate::error::Result;
use crate::items::fields::choice;

choice! { Technique { Classes, DecisionTable, CauseEffect, StateModel, Combinations, FlowGraph, CallGraph, OperationalProfile, UsageModel } }

pub struct Aid {
    pub name: &'static str,
    /// When to choose it.
    pub purpose: &'static str,
    /// Its language, in Markdown.
    pub help: &'static str,
    pub example: &'static str,
    pub work: fn(&str) -> Result<Worked>,
}

impl Technique {
    pub const ALL: [Self; 9] = {
        use Technique::*;
        [
            Classes,
            DecisionTable,
            CauseEffect,
            StateModel,
            Combinations,
            FlowGraph,
            CallGraph,
            OperationalProfile,
            UsageModel,
        ]
    };

    pub fn aid(self) -> Aid {
        macro_rules! aid {
            ($module:ident, $name:literal, $purpose:literal) => {
                Aid {
                    name: $name,
                    purpose: $purpose,
                    help: $module::HELP,
                    example: $module::EXAMPLE,
                    work: $module::work,
                }
            };
        }
        match self {
            Self::Classes => {
                aid!(classes, "Classes and boundaries", "For inputs with ranges, lengths and sets of values.")
            }
            Self::DecisionTable => {
                aid!(decisions, "Decision table", "For rules that combine several conditions.")
            }
            Self::CauseEffect => {
                aid!(causes, "Cause-effect graph", "For logic that is easier to write as and, or and not.")
            }
            Self::StateModel => {
                aid!(states, "State model", "For behaviour that depends on what happened before.")
            }
            Self::Combinations => aid!(
                combinations,
                "Combinations",
                "For many settings or environments, in few rows. It reads PICT's files."
            ),
            Self::FlowGraph => {
                aid!(flow, "Flow graph", "For the paths, loops and data flow of a routine. It reads DOT.")
            }
            Self::CallGraph => {
                aid!(calls, "Call graph", "For the order in which to integrate modules. It reads DOT.")
            }
            Self::OperationalProfile => {
                aid!(profile, "Operational profile", "For testing each operation as often as it is used.")
            }
            Self::UsageModel => {
                aid!(usage, "Usage model", "For random sessions that follow real use, and show reliability.")
            }
        }
    }
}

//! Casebook: requirements, IEEE 829 documents, results, and the matrix that joins them.
//! `docs/architecture.md` is the map of these modules.

pub mod cli;
pub mod database;

mod accounts;
mod app;
mod approvals;
mod attachments;
mod baselines;
mod builds;
mod bulk;
mod bundles;
mod cases;
mod causes;
mod changes;
mod code;
mod comments;
mod custom_fields;
mod demo;
mod documents;
mod environments;
mod error;
mod folders;
mod formats;
mod gate;
mod graph;
mod health;
mod imports;
mod inbox;
mod incidents;
mod items;
mod kinds;
mod links;
mod lists;
mod matrix;
mod pipeline;
mod projects;
mod results;
mod runs;
mod server;
mod starting_texts;
mod testrail;
mod text;
mod transmittals;
mod verdicts;
mod waivers;
mod web;

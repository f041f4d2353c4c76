//! Tests of the real binary, over HTTP, against PostgreSQL and Chromium.

mod accounts;
mod approvals;
mod browser;
mod cases;
mod demo;
mod documents;
#[cfg(feature = "pdf")]
mod files;
mod gate;
mod imports;
mod inbox;
mod incidents;
mod items;
mod lists;
mod matrix;
mod mirrors;
mod openapi;
mod pages;
mod plans;
mod roles;
mod running;
mod runs;
mod starting;
mod summaries;
mod support;
mod trackers;
mod trail;
mod transmittals;
mod uploads;
mod verdict_model;
mod webhooks;

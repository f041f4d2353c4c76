//! Tests of the real binary, over HTTP, against PostgreSQL and Chromium.

mod accounts;
mod approvals;
mod browser;
mod demo;
mod documents;
#[cfg(feature = "pdf")]
mod files;
mod gate;
mod imports;
mod items;
mod matrix;
mod openapi;
mod pages;
mod roles;
mod runs;
mod starting;
mod support;
mod trail;
mod verdict_model;

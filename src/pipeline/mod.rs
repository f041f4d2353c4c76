//! The commands that a pipeline runs. They are clients of a server's API.

mod ci;
mod client;
mod files;
pub mod gate;
pub mod import;
pub mod items;

//! What all pages and API calls have in common.

pub mod assets;
pub mod extract;
pub mod filters;
pub mod frame;
pub mod openapi;
pub mod pages;
pub mod paging;
pub mod upload;

pub use extract::{Form, Id, Json, Path, Query};
pub use frame::Frame;
pub use pages::{Here, download, redirect};
pub use paging::{Listing, Paging};

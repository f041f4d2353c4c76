//! What surrounds every page: its title, the menu, and who is reading.

use crate::accounts::User;
use crate::projects::{Access, Project, Role};

/// A project's menu: groups of labels and paths.
const MENU: [(&str, &[(&str, &str)]); 4] = [
    ("", &[("Overview", ""), ("My work", "/work")]),
    (
        "Specify",
        &[
            ("Requirements", "/requirements"),
            ("Cases", "/cases"),
            ("Designs", "/designs"),
            ("Procedures", "/procedures"),
        ],
    ),
    ("Test", &[("Plans", "/plans"), ("Builds", "/builds"), ("Runs", "/runs"), ("Incidents", "/incidents")]),
    (
        "Assess",
        &[
            ("Matrix", "/matrix"),
            ("Reviews", "/reviews"),
            ("Reports", "/summaries"),
            ("Insights", "/insights"),
        ],
    ),
];

/// What is folded away below it.
const MORE: [(&str, &str); 10] = [
    ("Inbox", "/inbox"),
    ("Shared steps", "/shared_steps"),
    ("Transmittals", "/transmittals"),
    ("Test health", "/health"),
    ("Code coverage", "/code"),
    ("Baselines", "/baselines"),
    ("Audit trail", "/changes"),
    ("Import results", "/imports"),
    ("Integrations", "/integrations"),
    ("Settings", "/settings"),
];

#[derive(Default)]
pub struct Frame {
    pub title: String,
    pub user: Option<User>,
    pub project: Option<Project>,
    /// The start of every path in the project.
    pub base: String,
    /// The menu entry that is current, as its path.
    pub section: String,
    pub can_write: bool,
    pub can_manage: bool,
}

impl Frame {
    pub fn bare(title: &str) -> Self {
        Self { title: title.to_owned(), ..Self::default() }
    }

    pub fn of_user(user: &User, title: &str, section: &str) -> Self {
        Self { user: Some(user.clone()), section: section.to_owned(), ..Self::bare(title) }
    }

    pub fn new(access: &Access, title: &str, section: &str) -> Self {
        Self {
            project: Some(access.project().clone()),
            base: access.path(""),
            can_write: access.role() >= Role::Tester,
            can_manage: access.role() >= Role::Manager,
            ..Self::of_user(access.user(), title, section)
        }
    }

    pub fn is_admin(&self) -> bool {
        self.user.as_ref().is_some_and(|user| user.admin)
    }

    pub fn menu(&self) -> &'static [(&'static str, &'static [(&'static str, &'static str)])] {
        &MENU
    }

    pub fn more(&self) -> &'static [(&'static str, &'static str)] {
        &MORE
    }

    pub fn is_in_more(&self) -> bool {
        MORE.iter().any(|(_, path)| *path == self.section)
    }

    pub fn asset(&self, path: &str) -> String {
        super::assets::url(path)
    }
}

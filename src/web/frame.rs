//! What surrounds every page: its title, the menu, and who is reading.

use crate::accounts::User;
use crate::projects::{Access, Project, Role};

/// A project's menu: groups of labels and paths.
const MENU: [(&str, &[(&str, &str)]); 5] = [
    ("", &[("Overview", ""), ("My work", "/work"), ("Inbox", "/inbox")]),
    (
        "Specify",
        &[
            ("Requirements", "/requirements"),
            ("Cases", "/cases"),
            ("Shared steps", "/shared_steps"),
            ("Designs", "/designs"),
            ("Procedures", "/procedures"),
        ],
    ),
    (
        "Test",
        &[
            ("Plans", "/plans"),
            ("Builds", "/builds"),
            ("Transmittals", "/transmittals"),
            ("Runs", "/runs"),
            ("Incidents", "/incidents"),
        ],
    ),
    (
        "Assess",
        &[
            ("Matrix", "/matrix"),
            ("Insights", "/insights"),
            ("Test health", "/health"),
            ("Code coverage", "/code"),
            ("Baselines", "/baselines"),
            ("Reports", "/summaries"),
            ("Reviews", "/reviews"),
            ("Audit trail", "/changes"),
        ],
    ),
    (
        "Project",
        &[("Import results", "/imports"), ("Integrations", "/integrations"), ("Settings", "/settings")],
    ),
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

    pub fn asset(&self, path: &str) -> String {
        super::assets::url(path)
    }
}

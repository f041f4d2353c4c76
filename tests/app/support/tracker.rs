//! Stand-ins for GitHub, GitLab and Jira, after their API documents. Each gives two issues to a page.

use std::ops::Deref;
use std::sync::{Arc, Mutex};

use axum::http::Response;
use base64::prelude::*;

use super::stand_in::{Received, StandIn, answer, eventually};
use super::*;

pub const SERVICES: [&str; 4] = ["github", "gitlab", "jira_cloud", "jira_data_center"];
pub const TOKEN: &str = "tracker-token-829";
const EMAIL: &str = "bot@example.test";
const PAGE: usize = 2;

#[derive(Clone, Default)]
pub struct Issue {
    pub title: String,
    pub text: String,
    /// In Jira, its priority.
    pub label: String,
    pub closed: bool,
    pub declined: bool,
    pub deleted: bool,
    pub edits: usize,
}

pub struct Tracker {
    pub service: &'static str,
    issues: Arc<Mutex<Vec<Issue>>>,
    server: StandIn,
}

impl Deref for Tracker {
    type Target = StandIn;

    fn deref(&self) -> &StandIn {
        &self.server
    }
}

impl Tracker {
    pub fn start(service: &'static str) -> Self {
        let issues = Arc::<Mutex<Vec<Issue>>>::default();
        let held = issues.clone();
        Self {
            service,
            issues,
            server: StandIn::start(move |request| serve(service, &mut held.lock().unwrap(), request)),
        }
    }

    /// Files an issue. They are numbered from 1.
    pub fn file(&self, title: &str, label: &str) {
        self.issues.lock().unwrap().push(Issue {
            title: title.into(),
            label: label.into(),
            ..Issue::default()
        });
    }

    pub fn edit(&self, number: usize, edit: impl FnOnce(&mut Issue)) {
        let issue = &mut self.issues.lock().unwrap()[number - 1];
        edit(issue);
        issue.edits += 1;
    }

    pub fn issues(&self) -> Vec<Issue> {
        self.issues.lock().unwrap().clone()
    }

    pub fn is_jira(&self) -> bool {
        self.service.starts_with("jira")
    }

    pub fn cite(&self, number: usize) -> String {
        format!("{}{number}", if self.is_jira() { "SHOP-" } else { "acme/shop#" })
    }

    pub fn settings(&self) -> Value {
        let (project, email) = (
            if self.is_jira() { "shop" } else { "acme/shop" },
            (self.service == "jira_cloud").then_some(EMAIL),
        );
        json!({"service": self.service, "url": self.url, "project": project, "email": email, "token": TOKEN})
    }

    /// What it would answer now to a request.
    pub fn answer_to(&self, request: &Received) -> Response<String> {
        serve(self.service, &mut self.issues.lock().unwrap(), request)
    }

    /// Adds it to a project, and returns its id.
    pub fn add_to(&self, project: &Api) -> Value {
        project.post("/trackers", self.settings())["id"].clone()
    }

    /// Adds it with a mirror of its open issues, waits for the first sync, and returns the mirror's path.
    pub fn mirror_in(&self, project: &Api, kind: &str) -> String {
        let query = match self.service {
            "github" => "is:open",
            "gitlab" => "state=opened",
            _ => "statusCategory != Done order by rank",
        };
        let mirror = json!({"name": "Open", "tracker": self.add_to(project), "kind": kind, "query": query});
        let id = project.post("/mirrors", mirror)["id"].clone();
        eventually(|| !project.column("/mirrors", "state").contains(&"pending".into()));
        format!("/mirrors/{id}")
    }
}

fn describe(service: &str, number: usize, issue: &Issue) -> Value {
    let Issue { title, label, closed, declined, .. } = issue;
    let (id, text) = (9_000 + number, Some(&issue.text).filter(|text| !text.is_empty()));
    let time = format!("2026-03-01T10:{:02}:00", issue.edits);
    match service {
        "github" => json!({
            "id": id, "number": number, "title": title, "body": text, "labels": [{"name": label}], "updated_at": time + "Z",
            "created_at": "2026-02-27T09:00:00Z",
            "state": if *closed { "closed" } else { "open" },
            "state_reason": closed.then_some(if *declined { "not_planned" } else { "completed" }),
        }),
        "gitlab" => json!({
            "id": id, "iid": number, "title": title, "description": text, "labels": [label], "severity": "UNKNOWN",
            "state": if *closed { "closed" } else { "opened" }, "moved_to_id": null, "updated_at": time + ".081Z",
            "created_at": "2026-02-27T09:00:00.081Z",
        }),
        _ => json!({"id": id.to_string(), "key": format!("SHOP-{number}"), "fields": {
            "summary": title, "description": text, "labels": [], "priority": {"name": label}, "updated": time + ".000+0100",
            "created": "2026-02-27T10:00:00.000+0100",
            "status": {"name": "Anything", "statusCategory": {"key": if *closed { "done" } else { "indeterminate" }}},
            "resolution": closed.then(|| json!({"name": if *declined { "Won't Do" } else { "Done" }})),
        }}),
    }
}

fn serve(service: &str, issues: &mut Vec<Issue>, request: &Received) -> Response<String> {
    let basic = format!("Basic {}", BASE64_STANDARD.encode(format!("{EMAIL}:{TOKEN}")));
    let (bearer, gitlab) = (format!("Bearer {TOKEN}"), "/api/v4/projects/acme%2Fshop/issues");
    let (header, credentials, collection, search) = match service {
        "github" => ("authorization", &*bearer, "/api/v3/repos/acme/shop/issues", "/api/v3/search/issues"),
        "gitlab" => ("private-token", TOKEN, gitlab, gitlab),
        "jira_cloud" => ("authorization", &*basic, "/rest/api/2/issue", "/rest/api/2/search/jql"),
        _ => ("authorization", &*bearer, "/rest/api/2/issue", "/rest/api/2/search"),
    };
    if request.header(header) != credentials || request.header("user-agent").is_empty() {
        return answer(401, &[], json!({"message": format!("Bad credentials: {}", request.header(header))}));
    }
    let path = request.path.as_str();
    if request.method == "POST" && path == collection {
        let sent = request.json();
        let pick = |places: [&str; 3]| text(places.iter().find_map(|place| sent.pointer(place)).unwrap());
        let (title, label) = (
            pick(["/title", "/fields/summary", ""]),
            pick(["/labels/0", "/labels", "/fields/issuetype/name"]),
        );
        issues.push(Issue {
            title,
            label,
            text: pick(["/body", "/description", "/fields/description"]),
            ..Issue::default()
        });
        let mut created = describe(service, issues.len(), &issues[issues.len() - 1]);
        created.as_object_mut().unwrap().remove("fields");
        return answer(201, &[], created);
    }
    if path == search {
        return page(service, issues, request);
    }
    if [collection, "/rest/api/2/myself", "/rest/api/2/project/SHOP"].contains(&path) {
        return answer(200, &[], json!({}));
    }
    let number = path
        .strip_prefix(collection)
        .and_then(|rest| rest.trim_start_matches(['/', 'S', 'H', 'O', 'P', '-']).parse().ok());
    match number
        .and_then(|number: usize| Some((number, issues.get(number - 1).filter(|issue| !issue.deleted)?)))
    {
        Some((number, issue)) => answer(200, &[], describe(service, number, issue)),
        None => answer(404, &[], json!({"message": "Not Found"})),
    }
}

fn page(service: &str, issues: &[Issue], request: &Received) -> Response<String> {
    let given = |name| request.query.get(name).map_or("", String::as_str);
    let only_open = given("q") == "repo:acme/shop is:issue is:open"
        || given("state") == "opened"
        || given("jql") == r#"project = "SHOP" AND (statusCategory != Done) ORDER BY created ASC, key ASC"#;
    let found = issues.iter().zip(1..).filter(|(issue, _)| !(issue.deleted || only_open && issue.closed));
    let found: Vec<_> = found.map(|(issue, number)| describe(service, number, issue)).collect();
    let start = match service {
        "jira_cloud" => given("nextPageToken").trim_start_matches("at=").parse().unwrap_or(0),
        "jira_data_center" => given("startAt").parse().unwrap_or(0),
        _ => (given("page").parse().unwrap_or(1) - 1) * PAGE,
    };
    let (shown, has_more): (Vec<_>, _) =
        (found.iter().skip(start).take(PAGE).collect(), start + PAGE < found.len());
    let link = |page: usize, relation: &str| {
        let kept = request.query.iter().filter(|(name, _)| *name != "page");
        let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(kept).finish();
        format!(
            r#"<http://{}{}?{query}&page={page}>; rel="{relation}""#,
            request.header("host"),
            request.path
        )
    };
    let links = [link(1, "first"), link(start / PAGE + 2, if has_more { "next" } else { "last" })].join(", ");
    let linked = |body| answer(200, &[("link", &links)], body);
    match service {
        "github" => linked(json!({"total_count": found.len(), "incomplete_results": false, "items": shown})),
        "gitlab" => answer(200, &[("link", &links), ("x-total", &found.len().to_string())], json!(shown)),
        "jira_cloud" if has_more => answer(
            200,
            &[],
            json!({"issues": shown, "isLast": false, "nextPageToken": format!("at={}", start + PAGE)}),
        ),
        "jira_cloud" => answer(200, &[], json!({"issues": shown, "isLast": true})),
        _ => answer(
            200,
            &[],
            json!({"issues": shown, "startAt": start, "maxResults": PAGE, "total": found.len()}),
        ),
    }
}

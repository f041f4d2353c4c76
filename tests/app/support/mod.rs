mod api;
mod database;
mod documents;
mod pipeline;
mod process;
pub mod stand_in;
pub mod tracker;

use std::collections::BTreeMap;
use std::ops::Deref;

use nix::sys::signal::Signal;
use reqwest::blocking::Client;
pub use serde_json::{Value, json};

pub use api::{Api, Reply, join};
pub use database::Database;
pub use documents::*;
pub use pipeline::*;
pub use process::{Instance, Serving};

pub const PASSWORD: &str = "correct horse battery";

/// A server with a database of its own.
pub struct Site {
    pub server: Serving,
    pub instance: Instance,
    pub database: Database,
}

impl Site {
    pub fn start() -> Self {
        let database = Database::new();
        let instance = Instance::new(Some(&database.url()));
        Self { server: instance.serve(), instance, database }
    }

    /// Adds a user, and returns their API and their link for choosing a password.
    pub fn add_user(&self, email: &str, flags: &[&str]) -> (Api, String) {
        let link = self.instance.run(&[&["user", "add", email], flags].concat());
        (Api::new(&self.server.url, self.instance.run(&["token", "add", email])), link)
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.server.url)
    }
}

/// A site with the project `p`. It derefs to that project's API, as the administrator.
pub struct World {
    pub project: Api,
    pub admin: Api,
    pub link: String,
    pub site: Site,
}

impl World {
    pub fn new() -> Self {
        Self::on(Site::start())
    }

    fn on(site: Site) -> Self {
        let (admin, link) = site.add_user("admin@example.test", &["--admin"]);
        Self { project: admin.new_project("p"), admin, link, site }
    }

    /// A new user's API for the project and their link. An empty role leaves them outside it.
    pub fn member(&self, name: &str, role: &str) -> (Api, String) {
        let email = format!("{name}@example.test");
        let (api, link) = self.site.add_user(&email, &[]);
        if !role.is_empty() {
            self.call("PUT", &format!("/members/{email}"), json!({"role": role})).ok();
        }
        (Api { token: api.token, ..self.project.clone() }, link)
    }

    /// The administrator's browser, as far as cookies go.
    pub fn pages(&self) -> Pages {
        self.pages_of(&self.link)
    }

    pub fn pages_of(&self, link: &str) -> Pages {
        Pages { client: join(link, PASSWORD), base: self.site.url("/p/p") }
    }

    pub fn restart(&mut self) {
        let old = self.site.server.url.clone();
        self.site.server.stop(Signal::SIGTERM);
        self.site.server = self.site.instance.serve();
        for api in [&mut self.project, &mut self.admin] {
            api.base = api.base.replace(&old, &self.site.server.url);
        }
    }
}

impl Deref for World {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.project
    }
}

pub struct Pages {
    pub client: Client,
    pub base: String,
}

impl Pages {
    pub fn fetch(&self, path: &str) -> Reply {
        Reply::of(self.client.get(format!("{}{path}", self.base)))
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> String {
        let reply = self.fetch(path);
        assert_eq!(reply.status, 200, "{path}: {}", reply.text());
        reply.text()
    }

    pub fn submit(&self, path: &str, form: &[(&str, &str)]) -> Reply {
        Reply::of(self.client.post(format!("{}{path}", self.base)).form(form))
    }

    /// Sends a form that must be accepted, and returns where it leads.
    #[track_caller]
    pub fn post(&self, path: &str, form: &[(&str, &str)]) -> String {
        let reply = self.submit(path, form);
        assert_eq!(reply.status, 303, "{path}: {}", reply.text());
        reply.header("location")
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> String {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap()).to_owned()
    }

    /// Checks that this is a problem document with a status, whose detail holds some words.
    #[track_caller]
    pub fn refused(&self, status: u16, words: &str) {
        assert_eq!(
            (self.status, self.header("content-type").as_str()),
            (status, "application/problem+json"),
            "{}",
            self.text()
        );
        let problem: Value = serde_json::from_slice(&self.body).unwrap();
        assert!(problem["detail"].as_str().unwrap().contains(words), "{problem} does not say {words:?}");
    }
}

impl Api {
    #[track_caller]
    pub fn delete(&self, path: &str) {
        self.call("DELETE", path, Value::Null).ok();
    }

    /// Every page of a list.
    #[track_caller]
    pub fn items(&self, path: &str) -> Vec<Value> {
        let mut page = self.get(path);
        let mut items = page["items"].as_array().unwrap().clone();
        while let Some(cursor) = page["next"].as_str() {
            page = Reply::of(self.request("GET", path).query(&[("cursor", cursor)])).ok();
            items.extend(page["items"].as_array().unwrap().clone());
        }
        assert_eq!(page["total"], items.len(), "{path}");
        items
    }

    /// One field of each entry in a list, as text.
    #[track_caller]
    pub fn column(&self, path: &str, field: &str) -> Vec<String> {
        self.items(path).iter().map(|item| text(&item[field])).collect()
    }

    /// Creates an item that has only a key, and these fields.
    #[track_caller]
    pub fn add(&self, collection: &str, key: &str, fields: Value) {
        let mut item = json!({"key": key, "title": format!("About {key}")});
        fields.as_object().into_iter().flatten().for_each(|(name, value)| item[name] = value.clone());
        self.post(&format!("/{collection}"), item);
    }

    #[track_caller]
    pub fn import(&self, query: &str, tests: &[String]) -> Value {
        self.upload(&format!("/imports?{query}"), junit(tests)).ok()
    }

    #[track_caller]
    pub fn record(&self, run: &str, case: &str, outcome: &str) -> Value {
        self.post(&format!("/runs/{run}/results"), json!({"case": case, "outcome": outcome}))
    }

    #[track_caller]
    pub fn verdicts(&self, scope: &str) -> BTreeMap<String, String> {
        self.items(&format!("/matrix?{scope}"))
            .iter()
            .map(|row| (text(&row["key"]), text(&row["verdict"])))
            .collect()
    }

    /// The time of the last change.
    pub fn instant(&self) -> String {
        text(&self.get("/changes?limit=1")["items"][0]["time"])
    }
}

pub fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

pub fn days_ago(days: i64) -> String {
    (chrono::Utc::now() - chrono::TimeDelta::days(days)).to_rfc3339_opts(chrono::SecondsFormat::Micros, true)
}

pub fn junit(tests: &[String]) -> String {
    format!(r#"<testsuites><testsuite name="suite">{}</testsuite></testsuites>"#, tests.concat())
}

/// A `testcase` of the class `shop`.
pub fn test(name: &str, outcome: &str, properties: &[(&str, &str)]) -> String {
    let properties: String = properties
        .iter()
        .map(|(name, value)| format!(r#"<property name="{name}" value="{value}"/>"#))
        .collect();
    let outcome = match outcome {
        "passed" => "",
        "failed" => r#"<failure message="expected 2, got 3">at total()</failure>"#,
        "error" => r#"<error message="no connection"/>"#,
        "skipped" => "<skipped/>",
        other => panic!("JUnit has no outcome {other}"),
    };
    format!(
        r#"<testcase classname="shop" name="{name}" time="0.25"><properties>{properties}</properties>{outcome}</testcase>"#
    )
}

/// A test that names a requirement.
pub fn test_of(requirement: &str, name: &str, outcome: &str) -> String {
    test(name, outcome, &[("requirements", requirement)])
}

/// A `testcase` of the class `shop` with these children.
pub fn test_with(name: &str, children: &str) -> String {
    format!(r#"<testcase classname="shop" name="{name}">{children}</testcase>"#)
}

pub fn attaching(name: &str, path: &str) -> String {
    test_with(name, &format!("<system-out>[[ATTACHMENT|{path}]]</system-out>"))
}

//! A client that calls the API as an outside program would.

use std::time::Duration;

use reqwest::blocking::{Client, RequestBuilder};
use reqwest::header::HeaderMap;
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Api {
    pub client: Client,
    /// What every path is appended to.
    pub base: String,
    pub token: String,
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn of(request: RequestBuilder) -> Self {
        let response = request.send().unwrap();
        Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body: response.bytes().unwrap().into(),
        }
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    /// The JSON of a success, or null if it has no body.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!(self.status < 300, "{}: {}", self.status, self.text());
        if self.body.is_empty() { Value::Null } else { serde_json::from_slice(&self.body).unwrap() }
    }
}

impl Api {
    pub fn new(url: &str, token: String) -> Self {
        let client = Client::builder().no_proxy().timeout(Duration::from_secs(300)).build().unwrap();
        Self { client, base: format!("{url}/api/v1"), token }
    }

    pub fn request(&self, method: &str, path: &str) -> RequestBuilder {
        self.client.request(method.parse().unwrap(), format!("{}{path}", self.base)).bearer_auth(&self.token)
    }

    /// A null body is not sent.
    pub fn call(&self, method: &str, path: &str, body: Value) -> Reply {
        let request = self.request(method, path);
        Reply::of(if body.is_null() { request } else { request.json(&body) })
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call("GET", path, Value::Null).ok()
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        self.call("POST", path, body).ok()
    }

    #[track_caller]
    pub fn put(&self, path: &str) {
        self.call("PUT", path, Value::Null).ok();
    }

    /// Changes an item, from its newest revision.
    #[track_caller]
    pub fn edit(&self, path: &str, mut fields: Value) -> Value {
        fields["revision"] = self.get(path)["revision"].clone();
        self.call("PATCH", path, fields).ok()
    }

    pub fn upload(&self, path: &str, bytes: impl Into<Vec<u8>>) -> Reply {
        Reply::of(self.request("POST", path).body(bytes.into()))
    }

    pub fn new_project(&self, key: &str) -> Self {
        self.post("/projects", json!({"key": key, "name": key}));
        Self { base: format!("{}/projects/{key}", self.base), ..self.clone() }
    }
}

/// A client with cookies, signed in by choosing a password through a one-time link.
pub fn join(link: &str, password: &str) -> Client {
    let client = Client::builder()
        .no_proxy()
        .cookie_store(true)
        .redirect(reqwest::redirect::Policy::none())
        .build()
        .unwrap();
    let reply = Reply::of(client.post(link).form(&[("name", "Tester"), ("password", password)]));
    assert_eq!(reply.status, 303, "{}", reply.text());
    client
}

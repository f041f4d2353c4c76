//! A server on loopback that plays another system, and keeps what it is sent.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, Method, Response, Uri};
use tokio::runtime::Runtime;

use super::*;

#[derive(Clone)]
pub struct Received {
    pub method: Method,
    pub path: String,
    pub query: HashMap<String, String>,
    pub headers: HeaderMap,
    pub body: String,
}

impl Received {
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", |value| value.to_str().unwrap())
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

pub fn answer(status: u16, headers: &[(&str, &str)], body: Value) -> Response<String> {
    let start = Response::builder().status(status);
    headers
        .iter()
        .fold(start, |answer, (name, value)| answer.header(*name, *value))
        .body(body.to_string())
        .unwrap()
}

#[derive(Default)]
struct Script {
    received: Vec<Received>,
    planned: VecDeque<(String, Response<String>)>,
}

pub struct StandIn {
    pub url: String,
    script: Arc<Mutex<Script>>,
    /// While a test holds this, requests arrive but are not answered.
    pub pause: Arc<tokio::sync::RwLock<()>>,
    _runtime: Runtime,
}

impl StandIn {
    pub fn start(usual: impl Fn(&Received) -> Response<String> + Clone + Send + Sync + 'static) -> Self {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let stand_in = Self { url, script: Arc::default(), pause: Arc::default(), _runtime: runtime };
        let (script, pause) = (stand_in.script.clone(), stand_in.pause.clone());
        let handler = async move |method: Method, uri: Uri, headers: HeaderMap, body: String| {
            let query =
                form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes()).into_owned().collect();
            let request = Received { method, path: uri.path().into(), query, headers, body };
            script.lock().unwrap().received.push(request.clone());
            drop(pause.read().await);
            let planned =
                script.lock().unwrap().planned.pop_front_if(|(part, _)| uri.to_string().contains(&*part));
            planned.map_or_else(|| usual(&request), |(_, answer)| answer)
        };
        stand_in._runtime.spawn(axum::serve(listener, axum::Router::new().fallback(handler)).into_future());
        stand_in
    }

    pub fn receiver() -> Self {
        Self::start(|_| answer(200, &[], Value::Null))
    }

    /// Answers the next request whose address holds `part` in another way.
    pub fn once(&self, part: &str, answer: Response<String>) {
        self.script.lock().unwrap().planned.push_back((part.into(), answer));
    }

    pub fn received(&self) -> Vec<Received> {
        self.script.lock().unwrap().received.clone()
    }

    #[track_caller]
    pub fn wait_for(&self, count: usize) -> Vec<Received> {
        eventually(|| self.received().len() >= count);
        self.received()
    }
}

/// Waits for work in the background. The deadline only keeps a broken build from hanging.
#[track_caller]
pub fn eventually(mut is_done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(90);
    while !is_done() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(50));
    }
}

impl World {
    /// A world whose server may reach stand-ins.
    pub fn allowing(hosts: &str) -> Self {
        let database = Database::new();
        let mut instance = Instance::new(Some(&database.url()));
        instance.options.push(format!("--allow-hosts={hosts}"));
        Self::on(Site { server: instance.serve(), instance, database })
    }

    /// Lets the time pass that jobs are waiting for, once none is running.
    pub fn hurry_jobs(&self) {
        eventually(|| self.site.database.sql("SELECT kind FROM jobs WHERE holder IS NOT NULL").is_empty());
        self.site.database.sql("UPDATE jobs SET run_at = now()");
    }
}

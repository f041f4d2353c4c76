//! Times imports and the heavy reads on the release binary, over HTTP, with its private PostgreSQL
//! and durability on. Run it with `cargo bench`, perhaps followed by `formats`, `moving`, `imports`, `history`,
//! `overview`, `designs` or `repository`; docs/performance.md has the figures.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/app/support/api.rs"]
mod api;
mod designs;
mod formats;
mod moving;
mod overview;
mod pipeline;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/app/support/process.rs"]
mod process;
mod reports;
mod repository;

use std::time::{Duration, Instant};

use casebook::database::cluster::Cluster;
use nix::sys::signal::Signal;
use reqwest::blocking::Client;
use serde_json::{Value, json};
use sqlx::{ConnectOptions, PgConnection};

use api::{Api, Reply};
use process::{Instance, Serving};
use reports::Suite;

const ROUNDS: usize = 7;
const ENVIRONMENTS: [&str; 3] = ["linux", "windows", "macos"];
const REQUIREMENTS: usize = 2_000;
const CASES: usize = 20_000;

fn main() {
    let instance = Instance::new(None);
    let mut server = instance.serve();
    let link = instance.run(&["user", "add", "bench@example.test", "--admin"]);
    let pages = api::join(&link, "only for the benchmark");
    let token = instance.run(&["token", "add", "bench@example.test"]);

    let parts: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let wanted = |part: &str| parts.is_empty() || parts.iter().any(|given| given == part);
    if wanted("formats") {
        pipeline::readers();
    }
    if wanted("moving") {
        moving::measure(&instance, &mut server, &token);
    }
    if wanted("imports") {
        imports(&instance, &mut server, &token);
        pipeline::commands(&instance, &server.url, &token);
    }
    if wanted("history") {
        history(&instance, &mut server, &token, &pages);
    }
    if wanted("overview") {
        overview::measure(&instance, &mut server, &token, &pages);
    }
    if wanted("designs") {
        designs::measure(&Api::new(&server.url, token.clone()));
    }
    if wanted("repository") {
        repository::measure(&Api::new(&server.url, token), &server.url, &pages);
        show_peak_memory(&server);
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn median(round: impl FnMut(usize) -> Duration) -> Duration {
    let mut times: Vec<Duration> = (0..ROUNDS).map(round).collect();
    times.sort();
    times[ROUNDS / 2]
}

fn show(what: &str, time: Duration) {
    println!("{what:<62}{:>8.0} ms", time.as_secs_f64() * 1_000.0);
}

/// Times each read through the API, and then its page, which has the same path unless it names one.
fn compare(project: &Api, pages: &Client, base: &str, reads: &[(&str, String, String)]) {
    for (what, call, page) in reads {
        let page = format!("{base}{}", if page.is_empty() { call } else { page });
        let times = [project.request("GET", call), pages.get(page)].map(|request| {
            let read = || assert_eq!(Reply::of(request.try_clone().unwrap()).status, 200, "{what}");
            median(|_| timed(read)).as_secs_f64() * 1_000.0
        });
        println!("{what:<62}{:>8.0} ms{:>8.0} ms", times[0], times[1]);
    }
}

/// Starts the server again, so that it has nothing in memory.
fn restart(instance: &Instance, server: &mut Serving, token: &str, project: &str) -> Api {
    server.stop(Signal::SIGTERM);
    *server = instance.serve();
    let api = Api::new(&server.url, token.to_owned());
    Api { base: format!("{}/projects/{project}", api.base), ..api }
}

fn show_peak_memory(server: &Serving) {
    let status = std::fs::read_to_string(format!("/proc/{}/status", server.child.id())).unwrap_or_default();
    if let Some(kibibytes) = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok())
    {
        println!("{:<62}{:>8} MB", "  the server's peak memory", kibibytes * 1_024 / 1_000_000);
    }
}

fn import(project: &Api, query: &str, report: String) -> Duration {
    timed(|| project.upload(&format!("/imports?{query}"), report).ok())
}

fn imports(instance: &Instance, server: &mut Serving, token: &str) {
    let api = Api::new(&server.url, token.to_owned());
    let small = Suite { tests: 1_000, requirements: 0 };
    let mut projects = (0..).map(|round| api.new_project(&format!("small-{round}")));
    show(
        "Import 1,000 results, new cases",
        median(|round| import(&projects.next().unwrap(), "build=0", small.report(round, 0))),
    );
    let project = projects.next().unwrap();
    show(
        "Import 1,000 results, known cases",
        median(|round| import(&project, &format!("build={round}"), small.report(round, 0))),
    );

    let (large, project) = (Suite { tests: 100_000, requirements: 0 }, api.new_project("large"));
    show("Import 100,000 results, new cases", import(&project, "build=first", large.report(0, 0)));
    let floor = bare_copy(instance);
    let known = median(|round| import(&project, &format!("build={round}"), large.report(round, 0)));
    show("Bare COPY of 100,000 rows into a table with two indexes", floor);
    show(
        &format!(
            "Import 100,000 results, known cases ({:.2} times the COPY)",
            known.as_secs_f64() / floor.as_secs_f64()
        ),
        known,
    );
    show_peak_memory(server);
    let project = restart(instance, server, token, "large");
    show(
        "  the same, as the first request after a start",
        import(&project, "build=cold", large.report(9, 0)),
    );

    let shards: Vec<String> =
        (0..8).map(|shard| large.shard(0, shard * 12_500..(shard + 1) * 12_500, 0)).collect();
    let at_once = timed(|| {
        std::thread::scope(|scope| {
            for (job, report) in shards.into_iter().enumerate() {
                let project = &project;
                scope.spawn(move || import(project, &format!("build=sharded&run=ci&job={job}"), report));
            }
        });
    });
    assert_eq!(project.get(&format!("/runs/{}/results?limit=1", newest_run(&project)))["total"], 100_000);
    show("  the same, as eight uploads at once", at_once);
}

fn newest_run(project: &Api) -> String {
    project.get("/runs?limit=1")["items"][0]["key"].as_str().unwrap().to_owned()
}

fn bare_copy(instance: &Instance) -> Duration {
    let cluster = Cluster::open(instance.folder.path(), process::BINARY.as_ref()).unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let mut db: PgConnection = runtime.block_on(cluster.connection().connect()).unwrap();
    let line = |n| {
        format!(
            "{n}\t{}\t{}\t{}\t{}\texpected 200, got {}\n",
            n / 10_000,
            n % 10_000,
            i32::from(n % 20 == 0),
            n % 997,
            n % 600
        )
    };
    let rows: String = (0..100_000).map(line).collect();
    let table = "CREATE TABLE bare (id bigint PRIMARY KEY, run bigint, test bigint, outcome smallint, duration integer, message text);
                 CREATE INDEX ON bare (test, run)";
    median(|_| {
        runtime.block_on(async {
            for statement in [table, "CHECKPOINT"] {
                sqlx::raw_sql(statement).execute(&mut db).await.unwrap();
            }
            let start = Instant::now();
            let mut copy = db.copy_in_raw("COPY bare FROM STDIN").await.unwrap();
            copy.send(rows.as_bytes()).await.unwrap();
            copy.finish().await.unwrap();
            let time = start.elapsed();
            sqlx::raw_sql("DROP TABLE bare").execute(&mut db).await.unwrap();
            time
        })
    })
}

fn add_requirements(project: &Api) {
    for number in 0..REQUIREMENTS {
        let parent = (number % 20 != 0).then(|| format!("R-{}", number - number % 20));
        project.post("/requirements", json!({"key": format!("R-{number}"), "title": format!("The product does thing {number}"), "parent": parent}));
    }
}

fn history(instance: &Instance, server: &mut Serving, token: &str, pages: &Client) {
    let mut project = Api::new(&server.url, token.to_owned()).new_project("history");
    add_requirements(&project);
    project.post("/plans", json!({"key": "P", "title": "Release", "environments": ENVIRONMENTS}));
    let suite = Suite { tests: CASES, requirements: REQUIREMENTS };
    let (mut builds, mut old_instant) = (0, Value::Null);
    for size in [5, 50] {
        for build in builds..size {
            for (seed, environment) in (3 * build..).zip(ENVIRONMENTS) {
                import(
                    &project,
                    &format!("build=b{build}&environment={environment}&branch=main"),
                    suite.report(seed, build),
                );
            }
            project.edit(
                &format!("/requirements/R-{}", 7 * build),
                json!({"text": format!("As of build {build}")}),
            );
            if build == 2 {
                old_instant = project.get("/changes?limit=1")["items"][0]["time"].clone();
            }
        }
        builds = size;
        println!(
            "\n{REQUIREMENTS} requirements, {CASES} cases, 3 environments, {size} builds{:>17}{:>11}",
            "API", "page"
        );
        let summary = project
            .post("/summaries", json!({"title": "Summary", "plan": "P", "build": format!("b{}", size - 1)}));
        let (run, summary) = (newest_run(&project), summary["key"].as_str().unwrap());
        let reads = [
            ("A run of 20,000", format!("/runs/{run}/results"), format!("/runs/{run}")),
            (
                "What it changed",
                format!("/runs/{run}/differences"),
                format!("/runs/{run}?difference=new_failure"),
            ),
            ("Its causes", format!("/runs/{run}/causes"), format!("/runs/{run}?causes=all")),
            ("Flaky tests", "/health/flaky".into(), "/health".into()),
            ("Slow tests", "/health/slow".into(), String::new()),
            ("Missing tests", "/health/missing".into(), String::new()),
            ("The uploads", "/imports".into(), String::new()),
            ("A case's history", "/cases/TC-10000/results".into(), String::new()),
            ("The matrix, no scope", "/matrix".into(), String::new()),
            ("The matrix, a plan", "/matrix?plan=P".into(), String::new()),
            ("The matrix, an old build", "/matrix?build=b2".into(), String::new()),
            (
                "The matrix, an old instant",
                format!("/matrix?at={}", old_instant.as_str().unwrap()),
                String::new(),
            ),
            ("The matrix by case", "/matrix/cases".into(), String::new()),
            ("The matrix as CSV", "/matrix?format=csv".into(), String::new()),
            ("The matrix as XLSX", "/matrix?format=xlsx".into(), String::new()),
            ("The release gate", "/plans/P/gate".into(), String::new()),
            ("A summary report", format!("/summaries/{summary}/document"), String::new()),
            ("A test plan", "/plans/P/document".into(), String::new()),
            ("A test log of 20,000", format!("/runs/{run}/document"), String::new()),
            ("A case", "/cases/TC-10000".into(), String::new()),
            ("The list of cases", "/cases".into(), String::new()),
        ];
        compare(&project, pages, &format!("{}/p/history", server.url), &reads);
        for (what, path) in [
            ("summary as PDF", format!("/summaries/{summary}/document?format=pdf")),
            ("summary as DOCX", format!("/summaries/{summary}/document?format=docx")),
            ("summary as XLSX", format!("/summaries/{summary}/document?format=xlsx")),
            ("matrix as PDF", "/matrix?format=pdf".into()),
        ] {
            show(
                &format!("The {what}"),
                timed(|| assert_eq!(project.call("GET", &path, Value::Null).status, 200)),
            );
        }
        std::thread::scope(|scope| {
            scope.spawn(|| project.call("GET", "/matrix?format=pdf", Value::Null));
            std::thread::sleep(Duration::from_millis(300));
            show("The matrix, while a PDF is being typeset", median(|_| timed(|| project.get("/matrix"))));
        });
        let by_hand = project.post("/runs", json!({"title": "By hand", "build": "b0", "cases": (1..=200).map(|n| format!("TC-{n}")).collect::<Vec<_>>()}));
        let results = format!("/runs/{}/results", by_hand["key"].as_str().unwrap());
        show(
            "Recording a result by hand",
            median(|round| {
                timed(|| {
                    project.post(&results, json!({"case": format!("TC-{}", round + 1), "outcome": "passed"}))
                })
            }),
        );
        show(
            "Linking a case",
            median(|round| timed(|| project.put(&format!("/cases/TC-{}/verifies/R-{size}", round + 1)))),
        );
        let withdraw = |round| {
            let upload = project
                .upload(
                    &format!("/imports?build=b{}&environment=linux&branch=main", size - 1),
                    suite.report(1_000 + round, size - 1),
                )
                .ok();
            timed(|| project.call("DELETE", &format!("/imports/{}", upload["upload"]), Value::Null).ok())
        };
        show("Withdrawing an upload of 20,000", median(withdraw));
        project = restart(instance, server, token, "history");
        show("The matrix, as the first request after a start", timed(|| project.get("/matrix")));
    }
}

//! Starting, stopping, and the private PostgreSQL.

use std::path::Path;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use reqwest::blocking::Client;

use crate::support::*;

fn database_runs(data_dir: &Path) -> bool {
    data_dir.join("postgresql/data/postmaster.pid").exists()
}

fn admin(instance: &Instance) -> String {
    instance.run(&["user", "add", "admin@example.test", "--admin"]);
    instance.run(&["token", "add", "admin@example.test"])
}

#[test]
fn the_private_database_starts_with_the_server_and_stops_with_it() {
    for signal in [Signal::SIGTERM, Signal::SIGINT] {
        let instance = Instance::new(None);
        let mut server = instance.serve();
        assert_eq!(Reply::of(Client::new().get(format!("{}/healthz", server.url))).status, 200);
        assert!(database_runs(instance.folder.path()));
        assert!(server.stop(signal));
        assert!(!database_runs(instance.folder.path()));
    }
}

#[test]
fn after_kill_9_nothing_is_left_running_and_nothing_is_lost() {
    let instance = Instance::new(None);
    let (token, mut server) = (admin(&instance), instance.serve());
    Api::new(&server.url, token.clone()).new_project("p").import("build=1", &[test("kept", "failed", &[])]);
    server.stop(Signal::SIGKILL);
    let deadline = Instant::now() + Duration::from_secs(60);
    while database_runs(instance.folder.path()) {
        assert!(Instant::now() < deadline, "the keeper did not stop PostgreSQL");
        std::thread::sleep(Duration::from_millis(20));
    }
    let server = instance.serve();
    assert_eq!(Api::new(&server.url, token).column("/projects/p/runs/LOG-1/results", "outcome"), ["failed"]);
}

#[test]
fn commands_work_without_a_server_in_a_folder_with_a_long_and_odd_name() {
    let mut instance = Instance::new(None);
    let data_dir = instance.folder.path().join(format!("my data, {}", "x".repeat(120)));
    std::fs::set_permissions(&instance.folder, std::os::unix::fs::PermissionsExt::from_mode(0o711)).unwrap();
    instance.options = vec![format!("--data-dir={}", data_dir.display())];
    assert!(admin(&instance).starts_with("cb_"));
    assert_eq!(instance.run(&["demo"]), "http://127.0.0.1:8290/p/demo");
    assert!(!database_runs(&data_dir));
}

#[test]
fn the_private_database_is_durable_and_closed_to_the_network() {
    let settings = "SELECT current_setting(name) FROM unnest(array['fsync', 'synchronous_commit', 'listen_addresses']) AS name";
    assert_eq!(Database::new().sql(settings), ["on", "on", ""]);
}

#[test]
fn commands_say_what_is_wrong() {
    let site = Site::start();
    site.add_user("one@example.test", &[]);
    for (words, cause) in [
        (&["user", "add", "One@example.test"][..], "already an account"),
        (&["user", "add", "no address"], "not an email address"),
        (&["token", "add", "other@example.test"], "No account has the email"),
        (&["demo"], "no administrator yet"),
        (&["serve", "--listen", site.server.url.trim_start_matches("http://")], "cannot listen on"),
        (&["serve", "--public-url", "example.test/casebook"], "a scheme and a host"),
    ] {
        let output = site.instance.try_run(words);
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{words:?}: {output:?}"
        );
    }
}

#[test]
fn the_binary_holds_its_static_files() {
    let site = Site::start();
    let page = Reply::of(Client::new().get(site.url("/sign-in"))).text();
    let paths: Vec<&str> = page.split('"').filter(|part| part.starts_with("/static/")).collect();
    assert!(paths.len() >= 3);
    for path in paths {
        let file = Reply::of(Client::new().get(site.url(path)));
        assert!(file.status == 200 && !file.body.is_empty(), "{path}");
    }
}

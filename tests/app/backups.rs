//! Backups, and archives of projects.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use casebook::database::MIGRATOR;
use sha2::{Digest, Sha256};

use crate::approvals::{ADMIN, sign, submit, unzip, verify, zipped};
use crate::support::tracker::{TOKEN, Tracker};
use crate::support::*;

type Entries = BTreeMap<String, Vec<u8>>;

/// The project `p` with a signed summary, an attachment, and a case that Ann owns.
fn fill(world: World) -> World {
    world.member("ann", "tester");
    world.add("requirements", "R", json!({"text": "Tab\t, back\\slash,\n\\.\nand ü"}));
    world.add("cases", "C", json!({"owner": "ann@example.test"}));
    world.add("plans", "P", json!({}));
    world.import("build=1", &[test_of("R", "a", "passed")]);
    world.upload("/cases/C/attachments?filename=a.bin", [0, 159, 255]).ok();
    world.add("summaries", "S", json!({"plan": "P", "build": "1"}));
    sign(&world.pages(), &submit(&world, "S", &[ADMIN]));
    world
}

fn bytes(api: &Api, path: &str) -> Vec<u8> {
    let reply = api.call("GET", path, Value::Null);
    assert_eq!(reply.status, 200, "{path}: {}", reply.text());
    reply.body
}

/// The copy reads as the original does, and its signature and trail verify.
fn assert_same(world: &World, copy: &Api) {
    for path in
        ["/requirements/R/revisions", "/cases/C/attachments", "/summaries/S/document", "/runs/LOG-1/results"]
    {
        assert_eq!(copy.get(path), world.get(path), "{path}");
    }
    assert_eq!(copy.verdicts("")["R"], "passed");
    assert_eq!(bytes(copy, "/attachments/1"), [0, 159, 255]);
    assert_eq!(copy.column("/summaries/S/reviews", "state"), ["approved"]);
    verify(world, bytes(copy, "/summaries/S/bundle")).unwrap();
    assert_eq!(copy.get("/changes/check")["broken_at"], Value::Null);
}

fn rows(site: &Site) -> BTreeMap<String, Vec<String>> {
    let all = "SELECT schemaname || '.' || tablename FROM pg_tables
               WHERE schemaname NOT IN ('pg_catalog', 'information_schema') AND tablename NOT IN ('_sqlx_migrations', 'instance')";
    let tables = site.database.sql(all).into_iter();
    let each: Vec<_> = tables
        .map(|name| {
            format!("SELECT '{name} ' || coalesce(t::text, '') FROM (SELECT) one LEFT JOIN {name} t ON true")
        })
        .collect();
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for line in site.database.sql(&format!("{} ORDER BY 1", each.join(" UNION ALL "))) {
        let (table, row) = line.split_once(' ').unwrap();
        rows.entry(table.to_owned()).or_default().push(row.to_owned());
    }
    rows
}

fn files(instance: &Instance) -> Entries {
    let folder = instance.folder.path();
    let paths = glob::glob(&format!("{}/attachments/*/*", folder.display())).unwrap().map(Result::unwrap);
    paths
        .map(|path| (path.strip_prefix(folder).unwrap().display().to_string(), std::fs::read(path).unwrap()))
        .collect()
}

fn backup(instance: &Instance) -> Vec<u8> {
    instance.run(&["backup", "out.zip"]);
    std::fs::read(place(instance, "out.zip")).unwrap()
}

fn place(instance: &Instance, name: &str) -> PathBuf {
    instance.folder.path().join(name)
}

fn restore(instance: &Instance, zip: &[u8]) -> Result<(), String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, zip).unwrap();
    let output = instance.try_run(&["restore", file.path().to_str().unwrap()]);
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

fn project_at(url: &str, user: &Api, key: &str) -> Api {
    Api { base: format!("{url}/api/v1/projects/{key}"), ..user.clone() }
}

fn edited(zip: &[u8], edit: impl FnOnce(&mut Entries, &mut Value)) -> Vec<u8> {
    let mut entries: Entries = unzip(zip).into_iter().collect();
    let mut manifest = serde_json::from_slice(&entries["manifest.json"]).unwrap();
    edit(&mut entries, &mut manifest);
    entries.insert("manifest.json".into(), manifest.to_string().into());
    zipped(&entries.into_iter().collect::<Vec<_>>())
}

/// With other rows in a table, and a manifest that agrees.
fn with_rows(zip: &[u8], table: &str, edit: impl FnOnce(&str) -> String) -> Vec<u8> {
    edited(zip, |entries, manifest| {
        let rows = entries.get_mut(&format!("tables/{table}.tsv")).unwrap();
        *rows = edit(str::from_utf8(rows).unwrap()).into();
        manifest["tables"][table]["size"] = rows.len().into();
        manifest["tables"][table]["sha256"] = hex::encode(Sha256::digest(rows)).into();
    })
}

/// As a release with only the first six migrations wrote it.
fn older(zip: &[u8]) -> Vec<u8> {
    let sql: String = MIGRATOR.iter().take(6).map(|migration| migration.sql.as_str()).collect();
    edited(zip, |_, manifest| {
        manifest["schema"] = 6.into();
        let tables = manifest["tables"].as_object_mut().unwrap();
        tables.retain(|name, _| sql.contains(&format!("CREATE TABLE {name} ")));
        assert!(!tables.contains_key("issues"));
    })
}

#[test]
fn a_restored_backup_has_every_table_and_attachment_by_way_of_a_private_database() {
    let world = fill(World::new());
    world.admin.post("/demo", Value::Null);
    world.admin.new_project("gone").delete("?confirm=gone");
    let (private, target) = (Instance::new(None), Site::start());
    restore(&private, &backup(&world.site.instance)).unwrap();
    assert_eq!(
        place(&world.site.instance, "out.zip").metadata().unwrap().permissions().mode() & 0o777,
        0o600
    );
    let zip = backup(&private);
    restore(&target.instance, &zip).unwrap();

    assert_eq!(rows(&target), rows(&world.site));
    assert_eq!(files(&target.instance), files(&world.site.instance));
    assert_eq!(target.database.sql("SELECT url FROM instance"), [target.url("")]);
    let listed = unzip(&zip).into_iter().filter(|(name, _)| name.starts_with("tables/")).count();
    assert_eq!(listed, rows(&target).len() + 1, "every table, and `instance`");
    assert_same(&world, &project_at(&target.server.url, &world, "p"));
    Api::new(&target.server.url, world.token.clone()).new_project("next");
    assert_eq!(target.database.sql("SELECT id::text FROM projects WHERE key = 'next'"), ["4"]);
    assert!(restore(&target.instance, &zip).unwrap_err().contains("not empty"));
}

#[test]
fn a_backup_under_writes_is_of_one_moment() {
    let (world, done) = (World::new(), AtomicBool::new(false));
    world.add("cases", "C", json!({}));
    let (api, instance) = (&world.project, &world.site.instance);
    let output = std::thread::scope(|scope| {
        scope.spawn(|| {
            for number in (0..).take_while(|_| !done.load(Ordering::Relaxed)) {
                api.post("/cases", json!({"title": "T"}));
                api.upload("/cases/C/attachments", format!("{number}")).ok();
            }
        });
        let output = instance.try_run(&["backup", "out.zip"]);
        done.store(true, Ordering::Relaxed);
        output
    });
    assert!(output.status.success(), "{output:?}");
    let target = Site::start();
    restore(&target.instance, &std::fs::read(place(instance, "out.zip")).unwrap()).unwrap();
    let count = |rows: &str| target.database.sql(&format!("SELECT count(*)::text FROM {rows}")).remove(0);
    let (cases, attached) =
        (count("changes WHERE action = 'item.create'"), count("changes WHERE action = 'attachment.add'"));
    assert_eq!([count("items"), count("revisions")], [cases.clone(), cases]);
    assert_eq!(
        [count("attachments"), files(&target.instance).len().to_string()],
        [attached.clone(), attached]
    );
}

#[test]
fn a_damaged_or_newer_backup_stores_nothing_and_an_older_one_is_migrated() {
    let (world, target) = (fill(World::new()), Site::start());
    let (zip, before) = (backup(&world.site.instance), rows(&target));
    let file = format!("files/1/{}", hex::encode(Sha256::digest([0, 159, 255])));
    let mut flipped = zip.clone();
    flipped[zip.windows(3).rposition(|bytes| bytes == [0, 159, 255]).unwrap()] = 1;
    for (broken, words) in [
        (zip[..zip.len() / 2].to_vec(), "damaged"),
        (flipped, "damaged"),
        (
            edited(&zip, |entries, _| entries.get_mut("tables/links.tsv").unwrap().clear()),
            "links.tsv does not match",
        ),
        (edited(&zip, |entries, _| drop(entries.remove(&file))), "0 of 1 attachments"),
        (edited(&zip, |_, manifest| manifest["schema"] = 9_999.into()), "newer release"),
        (
            edited(&zip, |_, manifest| *manifest = json!({"format": 2, "schema": 1, "release": "9.0"})),
            "(9.0)",
        ),
        (with_rows(&zip, "signatures", |rows| rows.repeat(2)), "duplicate key"),
        (bytes(&world, "/archive"), "casebook project import"),
    ] {
        let message = restore(&target.instance, &broken).unwrap_err();
        assert!(message.contains(words), "{message} does not say {words}");
    }
    assert_eq!((rows(&target), files(&target.instance)), (before, Entries::new()));

    restore(&target.instance, &older(&zip)).unwrap();
    assert_eq!(rows(&target), rows(&world.site));
    assert_same(&world, &project_at(&target.server.url, &world, "p"));
    Api::new(&target.server.url, world.token.clone()).new_project("next");
}

#[test]
fn a_backup_that_fails_leaves_the_last_one() {
    let world = fill(World::new());
    let (instance, good) = (&world.site.instance, backup(&world.site.instance));
    let lost = files(instance).into_keys().next().unwrap();
    std::fs::remove_file(place(instance, &lost)).unwrap();
    let message = String::from_utf8(instance.try_run(&["backup", "out.zip"]).stderr).unwrap();
    assert!(message.contains(&format!("{lost} is missing")), "{message}");
    assert_eq!(std::fs::read(place(instance, "out.zip")).unwrap(), good);
    assert_eq!(glob::glob(&place(instance, "*.partial").to_string_lossy()).unwrap().count(), 0);
}

#[test]
fn a_project_moves_with_its_history_and_gives_nobody_access() {
    let (world, other) = (fill(World::new()), World::new());
    let (zip, (stranger, _)) = (bytes(&world, "/archive"), other.site.add_user("bo@example.test", &[]));
    stranger.upload("/archives?key=q", zip.clone()).refused(403, "administrator");
    other.admin.upload("/archives", zip.clone()).refused(409, "already a project with the key p");
    assert_eq!(other.admin.upload("/archives?key=q", zip.clone()).ok()["key"], "q");

    let copy = project_at(&other.site.server.url, &other, "q");
    let (trail, theirs) = (copy.items("/changes"), world.items("/changes"));
    assert_eq!((&trail[0]["action"], &trail[1..]), (&json!("project.import"), &theirs[..]));
    assert_same(&world, &copy);
    assert_eq!(copy.edit("/cases/C", json!({"title": "Moved"}))["owner"], "ann@example.test");
    assert_eq!(copy.column("/members", "email"), [ADMIN]);
    let id = &world.site.database.sql("SELECT id::text FROM users WHERE admin")[0];
    assert_eq!(
        other
            .site
            .database
            .sql("SELECT email FROM users WHERE NOT admin AND password_hash IS NULL ORDER BY email"),
        [&format!("{ADMIN}.{id}.invalid"), "ann@example.test", "bo@example.test"]
    );

    other.site.instance.run(&["project", "export", "q", "q.zip"]);
    let path = place(&other.site.instance, "q.zip");
    let link = world.site.instance.run(&["project", "import", path.to_str().unwrap(), "--key=back"]);
    assert_eq!(link, world.site.url("/p/back"));
    assert_same(&world, &project_at(&world.site.server.url, &world, "back"));
    assert_eq!(world.site.database.sql("SELECT email FROM users WHERE admin"), [ADMIN]);

    let form = reqwest::blocking::multipart::Form::new().text("key", "old");
    let form = form.part("file", reqwest::blocking::multipart::Part::bytes(older(&zip)).file_name("p.zip"));
    let reply = Reply::of(other.pages().client.post(other.site.url("/archives")).multipart(form));
    assert_eq!(reply.header("location"), "/p/old/settings", "{}", reply.text());
    assert_same(&world, &project_at(&other.site.server.url, &other, "old"));
}

#[test]
fn every_table_of_a_project_arrives_unless_it_is_meant_to_stay() {
    let world = World::new();
    world.admin.post("/demo", Value::Null);
    let zip = bytes(&world.admin, "/projects/demo/archive");
    world.admin.upload("/archives?key=copy", zip.clone()).ok();
    let (entries, sql) = (unzip(&zip), |statement: &str| world.site.database.sql(statement));
    let tables = sql(
        "SELECT table_name::text FROM information_schema.columns WHERE column_name = 'project_id' ORDER BY 1",
    );
    let (carried, left): (Vec<_>, Vec<_>) = tables
        .into_iter()
        .partition(|table| entries.iter().any(|(name, _)| *name == format!("tables/{table}.tsv")));
    assert_eq!(
        left.join(" "),
        "deliveries filings jobs matches members mirrors notifications refusals shares testrail_ids trackers visits waiting_files webhooks"
    );
    for table in &carried {
        let of = |project| {
            sql(&format!(
                "SELECT (to_jsonb(t) - 'project_id')::text FROM {table} t WHERE project_id = {project} ORDER BY 1"
            ))
        };
        let mut copied = of(3);
        copied.retain(|row| !row.contains("project.import"));
        assert_eq!(copied, of(2), "{table}");
    }
    // Any other reference without the project in it could lead into another project.
    let loose = sql(&format!(
        "SELECT conname::text FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY('{{{}}}'::regclass[])
         AND confrelid <> 'users'::regclass AND pg_get_constraintdef(oid) NOT LIKE 'FOREIGN KEY (project_id%'",
        carried.join(",")
    ));
    assert_eq!(loose, ["issues_tracker_id_fkey"]);
}

#[test]
fn an_archive_holds_no_secret_and_starts_no_work() {
    let (world, tracker) = (fill(World::allowing("127.0.0.1")), Tracker::start("github"));
    tracker.file("Broken", "bug");
    tracker.mirror_in(&world, "incident");
    world.post("/webhooks", json!({"url": format!("{}/private-path", tracker.url), "events": ["results"]}));
    world.admin.new_project("unrelated");
    world.member("outsider", "");
    let zip = bytes(&world, "/archive");
    let all =
        String::from_utf8_lossy(&unzip(&zip).into_iter().flat_map(|(_, bytes)| bytes).collect::<Vec<_>>())
            .into_owned();
    let hashes = world
        .site
        .database
        .sql("SELECT encode(secret, 'hex') FROM webhooks UNION SELECT encode(hash, 'hex') FROM tokens");
    for secret in
        hashes.iter().map(String::as_str).chain([TOKEN, "$argon2", "private-path", "unrelated", "outsider"])
    {
        assert!(!all.contains(secret), "{secret}");
    }
    world.admin.upload("/archives?key=q", zip).ok();
    let copy = project_at(&world.site.server.url, &world, "q");
    let work = "SELECT kind FROM jobs WHERE project_id = 3 UNION SELECT kind FROM mirror_states WHERE project_id = 3 AND until IS NULL";
    assert!(world.site.database.sql(work).is_empty() && copy.items("/webhooks").is_empty());
    assert_eq!(copy.get("/incidents/INC-1/issue"), Value::Null);
    tracker.add_to(&copy);
    assert_eq!(copy.get("/incidents/INC-1/issue")["key"], tracker.cite(1));
}

#[test]
fn an_altered_archive_is_refused_and_cannot_reach_another_project() {
    let (world, other) = (fill(World::new()), World::new());
    let (zip, before) = (bytes(&world, "/archive"), rows(&other.site));
    let replaced = |table, old: &str, new: &str| with_rows(&zip, table, |rows| rows.replace(old, new));
    let taken = &other.site.database.sql("SELECT id::text FROM users")[0];
    for (broken, status, words) in [
        (b"no zip".to_vec(), 422, "no archive"),
        (backup(&world.site.instance), 422, "casebook restore"),
        (replaced("changes", "Created the plan", "Made the plan"), 422, "broken at change 5"),
        (replaced("revisions", "About R", "About X"), 422, "of R does not match"),
        (replaced("reviews", "About S", "About X"), 422, "of S does not match"),
        (replaced("items", "\tplan\t", "\tscheme\t"), 422, "scheme"),
        (with_rows(&zip, "tests", |rows| rows.replacen("1\t1\t", "1\t7\t", 1)), 422, "not numbered"),
        (with_rows(&zip, "links", |_| "not a row\n".into()), 422, "invalid input"),
        (with_rows(&zip, "projects", |rows| format!("{rows}2\tx\tX\n")), 422, "exactly one"),
        (
            with_rows(&zip, "users", |rows| format!("{rows}{taken}\tcy@example.test\tCy\tf\tf\n")),
            409,
            "same id",
        ),
        (
            edited(&zip, |_, manifest| manifest["tables"]["items"]["columns"][0] = "other".into()),
            422,
            "not those of",
        ),
        (edited(&zip, |_, manifest| manifest["schema"] = 0.into()), 422, "not those of"),
    ] {
        other.admin.upload("/archives?key=q", broken).refused(status, words);
    }
    assert_eq!((rows(&other.site), files(&other.site.instance)), (before, Entries::new()));

    // `p` has the id 1 on both instances.
    let raised = with_rows(&zip, "users", |rows| rows.replace("\tf\tf\n", "\tt\tf\n"));
    other.admin.upload("/archives?key=q", with_rows(&raised, "aliases", |_| "1\tstray\t1\n".into())).ok();
    assert_eq!(other.site.database.sql("SELECT key FROM aliases JOIN projects ON id = project_id"), ["q"]);
    assert_eq!(other.site.database.sql("SELECT email FROM users WHERE admin"), [ADMIN]);
    assert!(other.items("/cases").is_empty());
}

#[test]
fn a_backup_shows_its_progress_on_a_terminal() {
    let world = World::new();
    let file = world.site.instance.folder.path().join("all.zip");
    let backup = world.site.instance.command(&["backup", file.to_str().unwrap()]);
    let mut terminal = std::process::Command::new("python3");
    terminal
        .args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"])
        .arg(backup.get_program())
        .args(backup.get_args());
    terminal.envs(backup.get_envs().filter_map(|(name, value)| Some((name, value?)))).env("TERM", "xterm");
    let shown =
        String::from_utf8(terminal.current_dir(world.site.instance.folder.path()).output().unwrap().stdout)
            .unwrap();
    assert!(shown.contains("B/s") && shown.contains("Wrote"), "{shown}");
}

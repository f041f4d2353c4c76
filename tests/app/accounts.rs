use reqwest::blocking::Client;

use crate::support::*;

fn stranger(site: &Site) -> Pages {
    Pages {
        client: Client::builder()
            .cookie_store(true)
            .redirect(reqwest::redirect::Policy::none())
            .build()
            .unwrap(),
        base: site.url(""),
    }
}

fn sign_in(pages: &Pages, email: &str, password: &str) -> Reply {
    pages.submit("/sign-in", &[("email", email), ("password", password)])
}

#[test]
fn the_set_up_link_makes_one_administrator() {
    let mut site = Site::start();
    let (pages, link) =
        (stranger(&site), site.server.set_up_link.clone().unwrap().replace(&site.server.url, ""));
    let form = |password| [("email", "First@Example.test"), ("name", "First"), ("password", password)];
    assert!(pages.submit(&link, &form("short")).text().contains("from 10 to 1000 characters"));
    assert_eq!(pages.post(&link, &form(PASSWORD)), "/");
    assert!(pages.get("/users").contains("first@example.test"));
    assert_eq!(stranger(&site).submit(&link, &form(PASSWORD)).status, 404);
    site.server = site.instance.serve();
    assert_eq!(site.server.set_up_link, None);
}

#[test]
fn the_set_up_link_dies_once_there_is_an_administrator() {
    let world = World::new();
    assert_eq!(Reply::of(Client::new().get(world.site.server.set_up_link.as_ref().unwrap())).status, 404);
}

#[test]
fn an_invitation_works_once_and_expires() {
    let world = World::new();
    let member = world.call("PUT", "/members/new@example.test", json!({"role": "tester"})).ok();
    let link = text(&member["invitation"]);
    assert!(world.pages_of(&link).get("/cases").contains("New case"));
    assert_eq!(Reply::of(Client::new().get(&link)).status, 404);

    let link = text(&world.admin.post("/users", json!({"email": "late@example.test"}))["link"]);
    world.site.database.sql("UPDATE invitations SET expires_at = now()");
    assert_eq!(Reply::of(Client::new().get(&link)).status, 404);
}

#[test]
fn only_an_administrator_can_make_an_account() {
    let world = World::new();
    let (manager, _) = world.member("manager", "manager");
    manager
        .call("PUT", "/members/new@example.test", json!({"role": "viewer"}))
        .refused(404, "An administrator can invite it");
    Api { token: manager.token, ..world.admin.clone() }
        .call("POST", "/users", json!({"email": "new@example.test"}))
        .refused(403, "administrator");
}

#[test]
fn secrets_are_stored_only_as_hashes() {
    let world = World::new();
    let (_, link) = world.member("invited", "");
    world.pages();
    let pages = stranger(&world.site);
    let cookie = sign_in(&pages, "admin@example.test", PASSWORD).header("set-cookie");
    let tables = ["users", "tokens", "sessions", "invitations"]
        .map(|table| world.site.database.sql(&format!("SELECT row::text FROM {table} row")).concat())
        .concat();
    for secret in
        [PASSWORD, &world.token[3..], link.rsplit('/').next().unwrap(), &cookie["casebook=".len()..][..48]]
    {
        assert!(!tables.contains(secret) && !tables.contains(&hex::encode(secret)), "{secret}");
    }
    assert!(tables.contains("$argon2id$"));
}

#[test]
fn the_cookie_is_safe_and_signing_out_ends_it() {
    let world = World::new();
    world.pages();
    let pages = stranger(&world.site);
    assert_eq!(pages.fetch("/p/p/cases?q=a").header("location"), "/sign-in?next=%2Fp%2Fp%2Fcases%3Fq%3Da");
    let cookie = sign_in(&pages, " ADMIN@example.test", PASSWORD).header("set-cookie");
    assert!(
        cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax") && !cookie.contains("Secure"),
        "{cookie}"
    );
    assert_eq!(pages.fetch("/api/v1/projects").status, 401);
    pages.post("/sign-out", &[]);
    let replayed = stranger(&world.site)
        .client
        .get(world.site.url("/account"))
        .header("cookie", cookie.split(';').next().unwrap());
    assert_eq!(Reply::of(replayed).status, 303);

    let behind_proxy = pages
        .client
        .post(world.site.url("/sign-in"))
        .header("origin", "https://casebook.example.test")
        .header("sec-fetch-site", "same-origin");
    assert!(
        Reply::of(behind_proxy.form(&[("email", "admin@example.test"), ("password", PASSWORD)]))
            .header("set-cookie")
            .contains("Secure")
    );
}

#[test]
fn signing_in_leads_only_to_this_site() {
    let world = World::new();
    world.pages();
    for (next, expected) in [
        ("/p/p", "/p/p"),
        ("https://other.test", "/"),
        ("//other.test", "/"),
        ("/\\other.test", "/%5Cother.test"),
        ("/\t/other.test", "/%09/other.test"),
    ] {
        assert_eq!(
            stranger(&world.site)
                .post("/sign-in", &[("email", "admin@example.test"), ("password", PASSWORD), ("next", next)]),
            expected
        );
    }
}

#[test]
fn guessing_is_throttled_alike_for_known_and_unknown_emails() {
    let world = World::new();
    world.pages();
    let pages = stranger(&world.site);
    for email in ["admin@example.test", "nobody@example.test"] {
        let statuses: Vec<u16> = (0..11).map(|_| sign_in(&pages, email, "a wrong guess").status).collect();
        assert_eq!(statuses, [vec![422; 10], vec![429]].concat());
    }
    assert_eq!(sign_in(&pages, "admin@example.test", PASSWORD).status, 429);
    world.site.database.sql("UPDATE sign_in_attempts SET resets_at = now()");
    assert_eq!(sign_in(&pages, "admin@example.test", PASSWORD).status, 303);
}

#[test]
fn a_form_from_another_site_is_refused() {
    let world = World::new();
    let pages = world.pages();
    for (name, value) in
        [("sec-fetch-site", "cross-site"), ("sec-fetch-site", "same-site"), ("origin", "http://other.test")]
    {
        let reply = Reply::of(
            pages
                .client
                .post(world.site.url("/p/p/cases/new"))
                .header(name, value)
                .form(&[("title", "Forged")]),
        );
        assert!(reply.status == 403 && reply.text().contains("another site"));
    }
    assert!(world.items("/cases").is_empty());
}

#[test]
fn a_new_password_ends_other_sign_ins() {
    let world = World::new();
    let (old, new) = (Pages { base: world.site.url(""), ..world.pages() }, stranger(&world.site));
    sign_in(&new, "admin@example.test", PASSWORD);
    assert_eq!(
        new.submit("/account/password", &[("current", "not the password"), ("password", "another password")])
            .status,
        422
    );
    new.post("/account/password", &[("current", PASSWORD), ("password", "another password")]);
    assert_eq!((old.fetch("/account").status, new.fetch("/account").status), (303, 200));
    join(&world.site.instance.run(&["user", "reset", "admin@example.test"]), "a third password");
    assert_eq!(new.fetch("/account").status, 303);
    assert_eq!(sign_in(&old, "admin@example.test", "a third password").status, 303);
}

#[test]
fn a_token_works_until_it_is_revoked() {
    let world = World::new();
    let made = world.admin.post("/tokens", json!({"name": "Nightly"}));
    let api = Api { token: text(&made["token"]), ..world.admin.clone() };
    assert_eq!(api.get("/me")["email"], "admin@example.test");
    let (other, _) = world.site.add_user("other@example.test", &[]);
    other.call("DELETE", &format!("/tokens/{}", made["id"]), Value::Null).refused(404, "no token");
    world.admin.delete(&format!("/tokens/{}", made["id"]));
    api.call("GET", "/me", Value::Null).refused(401, "revoked");
}

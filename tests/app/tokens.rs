//! The limits of API tokens.

use crate::support::*;

fn limited(world: &World, terms: Value) -> Api {
    Api { token: text(&world.admin.post("/tokens", terms)["token"]), ..world.admin.clone() }
}

#[test]
fn a_pipelines_token_is_refused_every_call_but_its_own() {
    let world = World::new();
    let pipeline = limited(&world, json!({"name": "CI", "project": "P", "import_only": true}));
    let mut allowed = vec![];
    for (path, methods) in world.admin.get("/openapi.json")["paths"].as_object().unwrap() {
        let filled: String = path
            .replace("{project}", "p")
            .split(['{', '}'])
            .enumerate()
            .map(|(index, part)| [part, "1"][index % 2])
            .collect();
        for method in methods.as_object().unwrap().keys().map(|method| method.to_uppercase()) {
            if pipeline.call(&method, &filled["/api/v1".len()..], Value::Null).status != 403 {
                allowed.push(format!("{method} {}", path.replace("/api/v1/projects/{project}", "")));
            }
        }
    }
    allowed.sort();
    assert_eq!(
        allowed,
        [
            "GET ",
            "GET /plans/{key}/gate",
            "POST /builds/{build}/coverage",
            "POST /builds/{build}/mutation",
            "POST /imports"
        ]
    );
    assert_eq!(pipeline.upload("/projects/p/imports", junit(&[])).status, 201);
}

#[test]
fn a_token_for_one_project_reaches_no_other_and_cannot_make_a_wider_one() {
    let world = World::new();
    world.admin.new_project("other");
    let token = world.site.instance.run(&["token", "add", "admin@example.test", "--project", "p"]);
    let narrow = Api { token, ..world.admin.clone() };
    assert_eq!(narrow.post("/projects/p/cases", json!({"title": "New"}))["key"], "TC-1");
    for (method, path) in
        [("GET", "/projects/other/cases"), ("GET", "/projects"), ("POST", "/tokens"), ("GET", "/users")]
    {
        narrow.call(method, path, Value::Null).refused(403, "limited to the project p");
    }
    world
        .admin
        .call("POST", "/tokens", json!({"name": "CI", "project": "none"}))
        .refused(404, "There is no project");
    world.delete("?confirm=p");
    world.admin.new_project("p");
    narrow.call("GET", "/projects/p", Value::Null).refused(401, "unknown");
}

#[test]
fn a_token_works_through_its_last_day() {
    let world = World::new();
    let today = &days_ago(0)[..10];
    world
        .admin
        .call("POST", "/tokens", json!({"name": "Old", "expires": &days_ago(2)[..10]}))
        .refused(422, "already over");
    let pages = Pages { base: world.site.url(""), ..world.pages() };
    let page =
        pages.submit("/account/tokens", &[("name", "Brief"), ("project", ""), ("expires", today)]).text();
    let brief = Api { token: page[page.find("cb_").unwrap()..][..51].into(), ..world.admin.clone() };
    assert_eq!(brief.get("/tokens")["items"][1]["expires"], today);
    world.site.database.sql("UPDATE tokens SET last_day = last_day - 1");
    brief.call("GET", "/me", Value::Null).refused(401, "has expired");
    assert!(pages.get("/account").contains("expired"));
}

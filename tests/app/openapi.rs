use std::collections::HashSet;

use crate::support::*;

fn references<'a>(value: &'a Value, found: &mut Vec<&'a str>) {
    found.extend(value["$ref"].as_str());
    let inner = value
        .as_object()
        .into_iter()
        .flat_map(|fields| fields.values())
        .chain(value.as_array().into_iter().flatten());
    inner.for_each(|inner| references(inner, found));
}

#[test]
fn the_description_is_whole_and_names_each_kinds_fields() {
    let world = World::new();
    let document = Api { token: String::new(), ..world.admin.clone() }.get("/openapi.json");
    let mut found = vec![];
    references(&document, &mut found);
    let dangling: Vec<_> =
        found.iter().filter(|reference| document.pointer(&reference[1..]).is_none()).collect();
    assert!(found.len() > 100 && dangling.is_empty(), "{dangling:?}");
    let mut ids = HashSet::new();
    for (path, methods) in document["paths"].as_object().unwrap() {
        for operation in methods.as_object().unwrap().values() {
            assert!(
                operation["summary"].is_string() && ids.insert(text(&operation["operationId"])),
                "{path}"
            );
        }
    }
    for (collection, _) in crate::items::KINDS {
        let item = world.post(&format!("/{collection}"), json!({"title": "T"}));
        let schema = &document["paths"][format!("/api/v1/projects/{{project}}/{collection}")]["post"]["responses"]
            ["201"]["content"]["application/json"]["schema"];
        let properties = &document.pointer(&text(&schema["$ref"])[1..]).unwrap()["properties"];
        assert!(properties.as_object().unwrap().keys().eq(item.as_object().unwrap().keys()), "{collection}");
    }
}

#[test]
fn every_described_read_answers() {
    let world = World::new();
    world.admin.post("/demo", Value::Null);
    let document = world.admin.get("/openapi.json");
    let reads =
        document["paths"].as_object().unwrap().iter().filter(|(_, methods)| methods["get"].is_object());
    let review = &world
        .admin
        .post("/projects/demo/reviews", json!({"keys": ["SUM-1"], "approvers": ["admin@example.test"]}))["items"]
        [0]["id"];
    crate::approvals::sign(&Pages { base: world.site.url("/p/demo"), ..world.pages() }, review);
    for (path, _) in reads {
        let key = crate::items::KINDS
            .iter()
            .find(|(collection, _)| path.contains(&format!("/{collection}/")))
            .map_or(if path.contains("/inspections/") { "REV" } else { "SS" }, |(_, prefix)| prefix);
        let key = if key == "REQ" { "REQ-11".into() } else { format!("{key}-1") };
        let id = if path.contains("/results/") { "1.0.1" } else { "1" };
        let path = path
            .replace("/api/v1", "")
            .replace("{project}", "demo")
            .replace("{key}", &key)
            .replace("{id}", id)
            .replace("TD-1/coverage", "TD-2/coverage")
            .replace("{subject}", "stopping")
            .replace("{build}", "2.4.0-rc3")
            .replace("/comparison", "/comparison?from_build=2.4.0-a1");
        assert_eq!(world.admin.call("GET", &path, Value::Null).status, 200, "{path}");
    }
}

use crate::items::KINDS;
use crate::support::*;

#[test]
fn the_demonstration_has_every_kind_of_item_and_every_verdict() {
    let world = World::new();
    assert_eq!(world.site.instance.run(&["demo"]), world.site.url("/p/demo"));
    let demo = Api { base: format!("{}/projects/demo", world.admin.base), ..world.admin.clone() };
    assert!(KINDS.iter().all(|(collection, _)| !demo.items(&format!("/{collection}")).is_empty()));
    for scope in ["", "plan=TP-1", "plan=TP-1&build=2.4.0-rc3"] {
        let summary = demo.get(&format!("/matrix?{scope}"))["summary"].clone();
        assert!(
            summary.as_object().unwrap().values().all(|count| count.as_i64() > Some(0)),
            "{scope}: {summary}"
        );
    }
    assert_eq!((demo.items("/builds").len(), demo.items("/waivers").len()), (8, 1));
    assert!(
        ["silent", "unlinked"]
            .iter()
            .all(|only| !demo.items(&format!("/matrix/cases?only={only}")).is_empty())
    );
    assert_eq!(world.admin.post("/demo", Value::Null)["key"], "demo-2");
}

//! axe-core, on one page of each sort in the demonstration.

use std::collections::BTreeMap;

use super::chromium::Chromium;
use crate::pages::crawl;
use crate::support::*;

const AUDIT: &str = "return axe.run({runOnly: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa', 'wcag22aa'], resultTypes: ['violations']}).then((found) => \
    found.violations.filter((fault) => ['serious', 'critical'].includes(fault.impact)).map((fault) => `${fault.id}: ${fault.nodes[0].html}`))";

fn audit(theme: &str) {
    let world = World::new();
    let pages = Pages { base: world.site.url(""), ..world.pages() };
    pages.post("/demo", &[]);
    // Pages of one sort differ only in their collection, key or query.
    let sort = |path: &str| {
        let parts = path
            .split('?')
            .next()
            .unwrap()
            .split('/')
            .skip(3)
            .map(|part| part.replace(|letter: char| !letter.is_ascii_lowercase(), ""));
        let parts: Vec<String> = parts.collect();
        let is_shared = parts.len() == 3 && ["edit", "reviews", "revisions"].contains(&parts[2].as_str())
            || parts[..].starts_with(&["startingtexts".into()]);
        if is_shared {
            format!("{}:{}", parts.len(), parts.get(2).map_or("", String::as_str))
        } else {
            parts.join("/")
        }
    };
    let found: BTreeMap<String, String> =
        crawl(&pages, "/p/demo").into_iter().map(|(path, _)| (sort(&path), path)).collect();
    let more = [
        "/",
        "/account",
        "/users",
        "/p/demo/runs/LOG-19",
        "/p/demo/runs/LOG-20",
        "/p/demo/cases/TC-6",
        "/p/demo/incidents?view=board",
        "/p/demo/missing",
    ];
    assert!(found.len() > 40);

    let (browser, mut faults) = (Chromium::start(), vec![]);
    let axe =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/node_modules/axe-core/axe.min.js"))
            .expect("`npm ci` has been run");
    for path in ["/sign-in"].into_iter().chain(more).chain(found.values().map(String::as_str)) {
        browser
            .open(&world.site.url(path))
            .script(&format!("document.documentElement.style.colorScheme = '{theme}'; {axe}"));
        faults.extend(
            browser.script(AUDIT).as_array().expect(path).iter().map(|fault| format!("{path}: {fault}")),
        );
        if path == "/sign-in" {
            browser
                .fill("Email", "admin@example.test")
                .fill("Password", PASSWORD)
                .click("Sign in")
                .sees("Projects");
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn no_page_has_a_serious_fault_in_the_light_theme() {
    audit("light");
}

#[test]
fn no_page_has_a_serious_fault_in_the_dark_theme() {
    audit("dark");
}

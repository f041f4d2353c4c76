//! Makes a case of each scenario.

use foldhash::HashSet;

use super::language::Kind;
use super::parse::{self, Block};
use super::{EXAMPLES, FILE, LANGUAGE, LEVELS, RULE, examples, steps};
use crate::error::Result;
use crate::formats::items::Entry;
use crate::formats::items::collect::{self, Collector};
use crate::text;

/// What a feature or a rule gives to each of its scenarios.
struct Scope<'a> {
    name: &'a str,
    tags: &'a [&'a str],
    description: String,
    background: String,
    background_name: String,
}

/// `path` is the file's in a zip, or else empty.
pub fn read(text: &str, path: &str, found: &mut Collector) -> Result<()> {
    let feature = parse::parse(text)?;
    if feature.has_comments {
        found.doubt(path, "Comments are left out.");
    }
    let (directory, file) = path.rsplit_once('/').unwrap_or(("", path));
    let mut scopes = Vec::<Scope>::new();
    for blocks in feature.blocks.chunk_by(|_, next| matches!(next.kind, Kind::Background | Kind::Examples)) {
        let (block, rest) = (&blocks[0], &blocks[1..]);
        if block.kind != Kind::Scenario {
            scopes.truncate(1);
            scopes.push(scope(block, rest.first()));
            continue;
        }
        let place = if path.is_empty() {
            format!("Line {}", block.line)
        } else {
            format!("{path}, line {}", block.line)
        };
        let mut entry = Entry { place, ..Entry::default() };
        entry.put("title", block.name);
        entry.put("text", block.description());
        entry.put(
            "folder",
            scopes
                .iter()
                .fold(directory.into(), |folder: String, scope| collect::subfolder(&folder, scope.name)),
        );
        entry.keep(LANGUAGE, if feature.language == "en" { "" } else { feature.language });
        entry.keep(FILE, if file == super::file_name(scopes[0].name) { "" } else { file });
        entry.keep(RULE, scopes.get(1).map_or("", |rule| rule.name));
        for (scope, level) in scopes.iter().zip(&LEVELS) {
            entry.describe(level.description, &scope.description);
            entry.describe(level.background, &scope.background);
            entry.keep(level.tags, &scope.tags.join(", "));
            entry.keep(level.background_name, &scope.background_name);
        }
        read_tags(&scopes, block, &mut entry);
        read_steps(block, rest, &mut entry, found)?;
        found.add(entry)?;
    }
    Ok(())
}

fn scope<'a>(block: &'a Block, background: Option<&Block>) -> Scope<'a> {
    let steps = background.iter().flat_map(|background| &background.steps).map(|(_, step)| &**step);
    let about = background.map(|background| format!("{} {}", background.name, background.description()));
    Scope {
        name: if block.name.is_empty() { "Untitled" } else { block.name },
        tags: &block.tags,
        description: block.description(),
        background: steps.collect::<Vec<_>>().join("\n\n"),
        background_name: text::one_line(&about.unwrap_or_default()).into(),
    }
}

fn read_tags(scopes: &[Scope], scenario: &Block, entry: &mut Entry) {
    let (mut ids, mut tags) =
        (vec![], scopes.iter().flat_map(|scope| scope.tags).copied().collect::<Vec<_>>());
    for tag in &scenario.tags {
        match tag
            .strip_prefix("TEST_")
            .filter(|id| !id.is_empty())
            .or(super::is_testrail_id(tag).then_some(tag))
        {
            Some(id) => ids.push(id),
            None => tags.push(tag),
        }
    }
    let mut seen = HashSet::default();
    tags.retain(|tag| seen.insert(*tag));
    entry.verifies = tags.iter().filter_map(|tag| super::requirement(tag)).map(String::from).collect();
    entry.put("tags", tags.join(", "));
    entry.id = ids.first().copied().unwrap_or_default().into();
    if ids.len() > 1 {
        entry.put("aliases", ids[1..].join(", "));
    }
}

fn read_steps(scenario: &Block, tables: &[Block], entry: &mut Entry, found: &mut Collector) -> Result<()> {
    if tables.iter().any(|table| !table.description().is_empty()) {
        found.doubt(&entry.place, "The description of its examples is left out.");
    }
    let (tables, empty): (Vec<_>, Vec<_>) = tables.iter().partition(|table| table.rows.len() > 1);
    if !empty.is_empty() {
        found.doubt(&entry.place, "A table of examples with no values is left out.");
    }
    let grid = examples::merged(&tables)?;
    let columns: HashSet<&str> = grid.iter().take(1).flatten().map(String::as_str).collect();
    let filled = |step: &str| steps::rebracketed(step, &columns, ['<', '>'], ['{', '}']);
    entry.steps = Some(steps::paired(scenario.steps.iter().map(|(role, step)| (*role, filled(step)))));
    entry.put("data", if grid.is_empty() { String::new() } else { examples::to_csv(&grid) });
    entry.keep(EXAMPLES, &examples::groups(&tables));
    Ok(())
}

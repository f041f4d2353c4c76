//! Cases as feature files.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::language::{Kind, Language};
use super::steps::keyword;
use super::{EXAMPLES, FILE, LANGUAGE, LEVELS, RULE, examples, steps};
use crate::formats::items::Entry;
use crate::text;

/// A feature or a rule, as one case has it. Cases that differ in it cannot share it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Scope<'a> {
    name: String,
    tags: Vec<&'a str>,
    description: &'a str,
    background: &'a str,
    background_name: &'a str,
}

struct Case<'a> {
    entry: &'a Entry,
    path: String,
    feature: Scope<'a>,
    rule: Option<Scope<'a>>,
    description: &'a str,
}

/// The path and the text of each file.
pub fn write(entries: &[Entry]) -> Vec<(String, String)> {
    let mut uses = HashMap::<String, usize>::default();
    let key = |case: &Case<'_>| (case.path.clone(), other(case.entry, LANGUAGE).to_owned());
    let files = grouped(entries.iter().map(Case::new), |case| (key(case), case.feature.clone()));
    let files = files.into_iter().map(|(((first_choice, code), feature), cases)| {
        let mut path = first_choice.clone();
        while let Some(count) = uses.get_mut(&path.to_lowercase()) {
            *count += 1;
            path = format!("{}_{count}.feature", path.trim_end_matches(".feature"));
        }
        uses.insert(path.to_lowercase(), 1);
        (path, feature_file(&code, &feature, cases))
    });
    files.collect()
}

/// In the order in which each key first comes.
fn grouped<T, K: Clone + Eq + Hash>(
    items: impl Iterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let (mut groups, mut places) = (Vec::<(K, Vec<T>)>::new(), HashMap::default());
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with_key(|key| {
            groups.push((key.clone(), vec![]));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups
}

fn other<'a>(entry: &'a Entry, name: &str) -> &'a str {
    entry.others.iter().find(|(found, _)| text::same(found, name)).map_or("", |(_, value)| value)
}

impl<'a> Case<'a> {
    fn new(entry: &'a Entry) -> Self {
        let mut folders: Vec<&str> =
            entry.field("folder").split('/').filter(|name| !name.is_empty()).collect();
        let rule = if other(entry, RULE).is_empty() || folders.len() < 2 { None } else { folders.pop() };
        let feature = folders.pop().unwrap_or("Untitled");
        let mut rest = entry.field("text");
        let mut cut = |label: &str| {
            let (before, part) = rest.rsplit_once(&format!("**{label}**\n")).unwrap_or((rest, ""));
            rest = before;
            part.trim()
        };
        let tags: HashSet<&str> = text::comma_list(entry.field("tags")).collect();
        let mut scope = |name: &str, depth: usize| Scope {
            name: name.replace('∕', "/"),
            tags: text::comma_list(other(entry, LEVELS[depth].tags))
                .filter(|tag| tags.contains(tag))
                .collect(),
            background: cut(LEVELS[depth].background),
            description: cut(LEVELS[depth].description),
            background_name: other(entry, LEVELS[depth].background_name),
        };
        let (rule, feature) = (rule.map(|name| scope(name, 1)), scope(feature, 0));
        let named = Some(other(entry, FILE)).filter(|name| name.ends_with(".feature"));
        let file = named.map_or_else(|| super::file_name(&feature.name), String::from);
        // No path may lead out of the folder that it is unpacked in.
        let parts = folders.into_iter().chain([&*file]).filter(|part| !part.trim_matches('.').is_empty());
        let path = parts.map(|part| part.replace(['/', '\\', ':'], "_")).collect::<Vec<_>>().join("/");
        Self { entry, path, feature, rule, description: rest.trim() }
    }

    fn tags(&self) -> Vec<String> {
        let entry = self.entry;
        let ids = text::comma_list(&entry.id).chain(text::comma_list(entry.field("aliases")));
        let ids = ids.filter(|id| !id.contains(char::is_whitespace));
        let ids = ids.map(|id| if super::is_testrail_id(id) { id.into() } else { format!("TEST_{id}") });
        let tags = || text::comma_list(entry.field("tags"));
        let inherited: HashSet<&str> =
            self.rule.iter().chain([&self.feature]).flat_map(|scope| &scope.tags).copied().collect();
        let tagged: HashSet<&str> = tags().filter_map(super::requirement).collect();
        let links = entry
            .verifies
            .iter()
            .filter(|key| !tagged.contains(key.as_str()))
            .map(|key| format!("REQ_{key}"));
        ids.chain(tags().filter(|tag| !inherited.contains(tag)).map(String::from)).chain(links).collect()
    }
}

fn feature_file(code: &str, feature: &Scope, mut cases: Vec<Case>) -> String {
    let named = Language::named(code);
    let mut file = Writer { language: named.unwrap_or(Language::english()), text: String::new(), depth: 0 };
    if named.is_some() {
        file.line(0, &format!("# language: {code}"));
    }
    file.scope(Kind::Feature, feature);
    // Every scenario below a rule belongs to it.
    cases.sort_by_key(|case| case.rule.is_some());
    for cases in cases.chunk_by(|case, next| case.rule == next.rule) {
        file.depth = 1;
        cases[0].rule.iter().for_each(|rule| file.scope(Kind::Rule, rule));
        cases.iter().for_each(|case| file.scenario(case));
    }
    file.text
}

struct Writer {
    language: &'static Language,
    text: String,
    depth: usize,
}

impl Writer {
    fn line(&mut self, deeper: usize, line: &str) {
        let indent = if line.is_empty() { 0 } else { self.depth + deeper };
        self.text.extend([&"  ".repeat(indent), line, "\n"]);
    }

    fn title(&mut self, tags: &[impl AsRef<str>], keyword: &str, name: &str) {
        if self.depth > 0 {
            self.line(0, "");
        }
        if !tags.is_empty() {
            let tags = tags.iter().map(|tag| format!("@{}", tag.as_ref().replace([' ', '@'], "_")));
            self.line(0, &tags.collect::<Vec<_>>().join(" "));
        }
        self.line(0, format!("{keyword}: {}", text::one_line(name)).trim_end());
    }

    fn description(&mut self, kind: Kind, description: &str) {
        for line in description.lines() {
            let mut letters = line.trim_start().chars();
            match letters.next().filter(|_| !self.language.line(line).describes(kind)) {
                // As a character reference, it is the same to Markdown and no keyword to Gherkin.
                Some(first) => self.line(1, &format!("&#{};{}", u32::from(first), letters.as_str())),
                None => self.line(1, line),
            }
        }
    }

    fn steps(&mut self, markdown: &str, keywords: &[String]) {
        steps::lines(markdown, keyword(keywords), self.language).iter().for_each(|line| self.line(1, line));
    }

    fn scope(&mut self, kind: Kind, scope: &Scope) {
        let language = self.language;
        self.title(
            &scope.tags,
            keyword(if kind == Kind::Rule { &language.rule } else { &language.feature }),
            &scope.name,
        );
        self.description(kind, scope.description);
        self.depth += 1;
        if !scope.background.is_empty() || !scope.background_name.is_empty() {
            self.title(&[""; 0], keyword(&language.background), scope.background_name);
            self.steps(scope.background, &language.given);
        }
    }

    fn scenario(&mut self, case: &Case) {
        let (language, grid) = (self.language, examples::from_csv(case.entry.field("data")));
        // The first word for a scenario is mostly the one for "Example".
        let word = if grid.is_empty() { language.scenario.last() } else { language.scenario_outline.first() };
        self.title(&case.tags(), word.map_or("", |word| word), case.entry.field("title"));
        self.description(Kind::Scenario, case.description);
        let columns: HashSet<&str> = grid.iter().take(1).flatten().map(String::as_str).collect();
        for step in case.entry.steps.iter().flatten() {
            for (text, keywords) in [(&step.action, &language.when), (&step.expected, &language.then)] {
                self.steps(&steps::rebracketed(text, &columns, ['{', '}'], ['<', '>']), keywords);
            }
        }
        let Some((header, rows)) = grid.split_first() else { return };
        self.depth += 1;
        for group in examples::grouped(other(case.entry, EXAMPLES), rows) {
            let tags: Vec<&str> =
                group.tags.split('@').map(str::trim).filter(|tag| !tag.is_empty()).collect();
            self.title(&tags, keyword(&language.examples), group.name);
            [header].into_iter().chain(group.rows).for_each(|row| self.line(1, &steps::row(row)));
        }
        self.depth -= 1;
    }
}

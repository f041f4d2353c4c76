//! Finds the case of each reported test, creates those that are new, and makes the links that tests name.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::report::Reported;
use super::settings::{self, ImportSettings};
use crate::changes::Change;
use crate::error::Result;
use crate::formats::naming;
use crate::graph::View;
use crate::items::store::{self, NewItem};
use crate::items::{Content, Kind, keys};
use crate::links::{self, VERIFIES};
use crate::results::record::{NewResult, Tests};
use crate::text;

const VARIANT_LIMIT: usize = 1_000;
const WARNING_LIMIT: usize = 50;
/// How many cases are sent to the database at a time, which bounds the memory that they take.
const CASES_AT_A_TIME: usize = 10_000;

pub struct Matched {
    pub results: Vec<NewResult>,
    /// For each result, the index of the test that reported it.
    pub origins: Vec<usize>,
    pub cases_created: usize,
    pub warnings: Vec<String>,
}

/// `on_main` says whether the run may make links and list cases.
pub async fn resolve(
    change: &mut Change<'_>,
    graph: &View,
    reported: &[Reported],
    on_main: bool,
) -> Result<Matched> {
    let project = change.project_id();
    let settings = settings::get(change.db(), project).await?;
    let mut matcher =
        Matcher { graph, settings, warnings: BTreeSet::new(), requirements: HashMap::default() };
    let mut unknown: HashSet<u128> = HashSet::default();
    let is_new = |test: &&Reported| {
        graph.automated_case(test.identity).is_none()
            && matcher.named_cases(test).is_empty()
            && unknown.insert(test.identity)
    };
    let new: Vec<&Reported> = reported.iter().filter(is_new).collect();
    let created = create_cases(change, &new, !on_main).await?;

    let mut tests = Tests::new(graph, false);
    let (mut results, mut unlisted, mut new_links) =
        (Vec::with_capacity(reported.len()), vec![], BTreeSet::new());
    let mut origins = Vec::with_capacity(reported.len());
    for (origin, test) in reported.iter().enumerate() {
        let named = matcher.named_cases(test);
        let full_name = if named.is_empty() { String::new() } else { test.full_name() };
        let own = named.is_empty().then(|| {
            (graph.automated_case(test.identity).unwrap_or_else(|| created[&test.identity]), &*test.variant)
        });
        for (case, variant) in named.iter().map(|case| (*case, full_name.as_str())).chain(own) {
            let case = graph.successor(case);
            let id = tests.id(case, &text::bounded(variant, VARIANT_LIMIT));
            results.push(NewResult {
                test: id,
                outcome: test.outcome,
                duration_ms: test.duration_ms,
                detail: test.detail,
            });
            origins.push(origin);
            let known = graph.item(case);
            unlisted.extend(known.filter(|case| !case.listed).map(|case| case.id));
            if let Some(archived) = known.filter(|case| case.archived) {
                matcher.warnings.insert(format!(
                    "{} is archived. Its results are kept, but count in no verdict.",
                    archived.key
                ));
                continue;
            }
            let keys = test.names.iter().flat_map(|names| {
                names
                    .requirements
                    .iter()
                    .chain(names.keys.iter().filter(|key| graph.find(Kind::Requirement, key).is_some()))
            });
            for key in keys {
                // A link that a person ended, or that is suspect, is left as it is.
                new_links.extend(
                    matcher
                        .requirement(key)
                        .filter(|named| !graph.were_linked(*named, case))
                        .map(|named| (case, named)),
                );
            }
        }
    }
    tests.store(change).await?;
    if on_main {
        store::list_cases(change, &unlisted).await?;
        links::store::make(change, VERIFIES, &Vec::from_iter(new_links)).await?;
    }
    let unshown = matcher.warnings.len().saturating_sub(WARNING_LIMIT);
    let warnings = matcher
        .warnings
        .into_iter()
        .take(WARNING_LIMIT)
        .chain((unshown > 0).then(|| format!("There are {unshown} more warnings like these.")));
    Ok(Matched { results, origins, cases_created: created.len(), warnings: warnings.collect() })
}

struct Matcher<'a> {
    graph: &'a View,
    settings: ImportSettings,
    warnings: BTreeSet<String>,
    /// What each key that has been looked up can be linked to.
    requirements: HashMap<&'a str, Option<i32>>,
}

impl<'a> Matcher<'a> {
    /// The cases that a test names and that exist, each once.
    fn named_cases(&mut self, test: &Reported) -> BTreeSet<i32> {
        let mut keys = if self.settings.ids_in_names { naming::testrail_ids(&test.name()) } else { vec![] };
        if let Some(names) = &test.names {
            keys.extend(names.cases.iter().cloned());
            keys.extend(names.keys.iter().filter(|key| self.graph.find(Kind::Case, key).is_some()).cloned());
            keys.extend(
                names.bare_ids.iter().filter(|_| self.settings.bare_ids).map(|digits| format!("C{digits}")),
            );
        }
        let found = keys.iter().filter_map(|key| {
            let case = self.graph.find(Kind::Case, key);
            if case.is_none() {
                self.warnings.insert(format!(
                    "There is no case {}. The tests that name it are matched by their own names.",
                    text::quoted(key)
                ));
            }
            case
        });
        found.map(|case| case.id).collect()
    }

    fn requirement(&mut self, key: &'a str) -> Option<i32> {
        *self.requirements.entry(key).or_insert_with(|| {
            let problem = match self.graph.find(Kind::Requirement, key) {
                None => format!("There is no requirement {}", text::quoted(key)),
                Some(found) if found.archived => format!("{} is archived", found.key),
                Some(found) if found.outline.heading => format!("{} is a heading", found.key),
                Some(found) => return Some(found.id),
            };
            self.warnings.insert(format!("{problem}, so no link to it was made."));
            None
        })
    }
}

/// Returns their ids by identity.
async fn create_cases(
    change: &mut Change<'_>,
    tests: &[&Reported],
    unlisted: bool,
) -> Result<HashMap<u128, i32>> {
    let mut created = HashMap::default();
    for tests in tests.chunks(CASES_AT_A_TIME) {
        let keys = keys::generate(change, Kind::Case, tests.len()).await?;
        let new: Vec<NewItem> = tests
            .iter()
            .zip(keys)
            .map(|(test, key)| NewItem { key, content: content_of(test), automation: Some(test.identity) })
            .collect();
        let first = store::insert(change, Kind::Case, &new, unlisted).await?;
        created.extend(tests.iter().map(|test| test.identity).zip(first..));
    }
    Ok(created)
}

fn content_of(test: &Reported) -> Content {
    let title = text::cut_middle(&text::one_line(&test.title()), text::TITLE_LIMIT, "…").into_owned();
    let mut content = Content([("title".to_owned(), title.into())].into_iter().collect());
    if let Some(names) = test.names.as_ref().filter(|names| !names.tags.is_empty()) {
        let tagged = content.0.clone().into_iter().chain([("tags".to_owned(), names.tags.clone().into())]);
        // Tags that no case could have are not worth refusing the results for.
        content = Content::checked(Kind::Case, tagged.collect()).unwrap_or(content);
    }
    content
}

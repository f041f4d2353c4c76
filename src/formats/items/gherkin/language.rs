//! What each line of Gherkin is. `languages.json` is Cucumber's table of keywords; see `languages.LICENSE`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

static LANGUAGES: LazyLock<BTreeMap<&str, Language>> =
    LazyLock::new(|| serde_json::from_str(include_str!("languages.json")).expect("a valid table"));

/// A step's keyword ends in a space where the language puts one.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Language {
    pub feature: Vec<String>,
    pub rule: Vec<String>,
    pub background: Vec<String>,
    pub scenario: Vec<String>,
    pub scenario_outline: Vec<String>,
    pub examples: Vec<String>,
    pub given: Vec<String>,
    pub when: Vec<String>,
    pub then: Vec<String>,
    pub and: Vec<String>,
    but: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Feature,
    Rule,
    Background,
    Scenario,
    Examples,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Action,
    Outcome,
    /// As the step before it.
    Further,
}

#[derive(Debug, PartialEq)]
pub enum Line<'a> {
    Comment,
    Tags,
    Title(Kind, &'a str),
    Step(Role),
    Row,
    Fence,
    Text,
}

impl Language {
    pub fn named(code: &str) -> Option<&'static Self> {
        LANGUAGES.iter().find(|(known, _)| known.eq_ignore_ascii_case(code)).map(|(_, language)| language)
    }

    pub fn english() -> &'static Self {
        &LANGUAGES["en"]
    }

    /// The first language in which this line starts a feature.
    pub fn of_feature(line: &str) -> Option<&'static str> {
        let starts = |code: &&str| matches!(LANGUAGES[code].line(line), Line::Title(Kind::Feature, _));
        ["en"].into_iter().chain(LANGUAGES.keys().copied()).find(starts)
    }

    pub fn line<'a>(&self, line: &'a str) -> Line<'a> {
        let line = line.trim();
        match line.as_bytes() {
            [b'#', ..] => return Line::Comment,
            [b'@', ..] => return Line::Tags,
            [b'|', ..] => return Line::Row,
            [b'"', b'"', b'"', ..] | [b'`', b'`', b'`', ..] => return Line::Fence,
            _ => {}
        }
        let titles = [
            (Kind::Feature, &self.feature),
            (Kind::Rule, &self.rule),
            (Kind::Background, &self.background),
            (Kind::Scenario, &self.scenario),
            (Kind::Scenario, &self.scenario_outline),
            (Kind::Examples, &self.examples),
        ];
        if let Some((word, name)) = line.split_once(':')
            && let Some((kind, _)) =
                titles.iter().find(|(_, keywords)| keywords.iter().any(|known| known == word))
        {
            return Line::Title(*kind, name.trim());
        }
        // Text that is copied from a web page has no-break spaces.
        let line = line.replace('\u{a0}', " ");
        let roles = [
            (Role::Action, &self.given),
            (Role::Action, &self.when),
            (Role::Outcome, &self.then),
            (Role::Further, &self.and),
            (Role::Further, &self.but),
        ];
        let keywords = roles
            .into_iter()
            .flat_map(|(role, keywords)| keywords.iter().map(move |keyword| (role, keyword)));
        // Of equals the last wins, so `*`, which every list has, goes on from the step before.
        let longest = keywords
            .filter(|(_, keyword)| line.starts_with(*keyword))
            .max_by_key(|(_, keyword)| keyword.len());
        longest.map_or(Line::Text, |(role, _)| Line::Step(role))
    }
}

impl Line<'_> {
    /// Whether it is free text below the title of such a block.
    pub fn describes(&self, kind: Kind) -> bool {
        match self {
            Line::Text | Line::Fence => true,
            Line::Row => kind != Kind::Examples,
            Line::Step(_) => !matches!(kind, Kind::Background | Kind::Scenario),
            Line::Title(Kind::Examples, _) => !matches!(kind, Kind::Scenario | Kind::Examples),
            _ => false,
        }
    }
}

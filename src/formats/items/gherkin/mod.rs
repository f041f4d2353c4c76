//! Gherkin's feature files. Each scenario is a case that holds all it takes to write the scenario again.

mod examples;
mod language;
mod parse;
mod read;
mod steps;
#[cfg(test)]
mod tests;
mod write;

pub(super) use self::parse::is_gherkin;
pub(super) use self::read::read;
pub use self::write::write;

// Names in `others`. Each value is one line.
const LANGUAGE: &str = "Gherkin language";
const FILE: &str = "Feature file";
const RULE: &str = "Rule";
const EXAMPLES: &str = "Example groups";

/// The names under which a case keeps what its feature or its rule says.
struct Level {
    /// Labels in the text.
    description: &'static str,
    background: &'static str,
    /// Names in `others`.
    tags: &'static str,
    background_name: &'static str,
}

const LEVELS: [Level; 2] = [
    Level {
        description: "About the feature",
        background: "Background",
        tags: "Feature tags",
        background_name: "Background name",
    },
    Level {
        description: "About the rule",
        background: "Background of the rule",
        tags: "Rule tags",
        background_name: "Rule background name",
    },
];

/// The name of a feature's file, unless a case says otherwise.
fn file_name(feature: &str) -> String {
    let folded: String = feature.to_lowercase().chars().take(60).collect();
    let words: Vec<&str> =
        folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!("{}.feature", if words.is_empty() { "untitled".into() } else { words.join("_") })
}

fn is_testrail_id(word: &str) -> bool {
    word.strip_prefix('C')
        .is_some_and(|digits| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The requirement that a tag such as `REQ_SHOP-5` or `REQ-5` names.
fn requirement(tag: &str) -> Option<&str> {
    let is_key = |(prefix, number): (&str, &str)| {
        prefix.starts_with(char::is_uppercase)
            && prefix.chars().all(|c| c.is_uppercase() || c.is_ascii_digit() || "-_".contains(c))
            && number.split('.').all(|part| part.parse::<u64>().is_ok())
    };
    let named = tag.strip_prefix("REQ_").filter(|key| !key.is_empty());
    named.or(tag.rsplit_once('-').is_some_and(is_key).then_some(tag))
}

//! Words in a requirement that no test can check. They are pointed out, and never refused.

use std::sync::LazyLock;

use askama::Template;
use askama_web::WebTemplate;
use regex::Regex;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::error::Result;
use crate::text;

/// Each is a pattern of whole words, with what to do about them.
const VAGUE: [(&str, &str); 7] = [
    (
        "TB[DCS]|to be (?:decided|defined|determined|confirmed|specified)|TODO",
        "This is still open. Decide it before it is tested.",
    ),
    (
        "fast(?:er)?|quick(?:ly)?|slow(?:ly)?|rapid(?:ly)?|prompt(?:ly)|timely|instant(?:ly)?|as soon as possible|in real[- ]time|responsive",
        "How soon? Give a time, and the load under which it holds.",
    ),
    (
        "(?:as|if|where|when) (?:appropriate|applicable|necessary|needed|required|possible|practical)|as far as possible|normally|usually|typically|ideally",
        "This leaves a way out. Say exactly when it applies.",
    ),
    (
        "user[- ]friendly|easy|easily|intuitive(?:ly)?|seamless(?:ly)?|robust|flexible|efficient(?:ly)?|reliable|scalable|state[- ]of[- ]the[- ]art|graceful(?:ly)?",
        "People judge this differently. Say what can be observed or measured.",
    ),
    (
        "appropriate(?:ly)?|adequate(?:ly)?|sufficient(?:ly)?|reasonabl[ey]|acceptabl[ey]|suitabl[ey]|proper(?:ly)?|correctly|optimal(?:ly)?|minimi[sz]e|maximi[sz]e",
        "By what measure? Give the limit or the rule.",
    ),
    (
        "several|a few|a lot of|lots of|numerous|various|approximately|roughly|significant(?:ly)?|large (?:number|amount)s?",
        "How many? Give a number or a range.",
    ),
    (
        "etc|and so on|and/or|but not limited to",
        "The list is open, so no test can be complete. Name every case.",
    ),
];

#[derive(Deserialize, ToSchema)]
pub struct Wording {
    #[serde(default)]
    pub title: String,
    #[serde(default)]
    pub text: String,
}

#[derive(Serialize, ToSchema)]
pub struct Vagueness {
    /// As they were written, each once.
    pub words: Vec<String>,
    pub advice: &'static str,
}

#[derive(Serialize, ToSchema, Template, WebTemplate)]
#[template(path = "items/wording.html")]
pub struct Hints {
    pub hints: Vec<Vagueness>,
}

pub fn check(Wording { title, text }: &Wording) -> Result<Hints> {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| {
        let groups = VAGUE.map(|(words, _)| format!("({})", words.replace(' ', r"\s"))).join("|");
        // Code, addresses and paths are skipped, since `fast` may be the name of a mode.
        Regex::new(&format!(r"(?is)```.*?```|`[^`\n]*`|(?:\b\w+://|\B/)\S+|\b(?:{groups})\b"))
            .expect("a pattern")
    });
    let (whole, mut hints) = (
        text::prose("title", title)? + "\n" + &text::prose("text", text)?,
        VAGUE.map(|(_, advice)| Vagueness { words: vec![], advice }),
    );
    for found in PATTERN.captures_iter(&whole) {
        for (hint, words) in hints
            .iter_mut()
            .zip(found.iter().skip(1))
            .filter_map(|(hint, words)| Some((hint, words?.as_str())))
        {
            if !hint.words.iter().any(|known| text::same(known, words)) {
                hint.words.push(words.into());
            }
        }
    }
    Ok(Hints { hints: hints.into_iter().filter(|hint| !hint.words.is_empty()).collect() })
}

impl Wording {
    pub fn of(content: &crate::items::Content) -> Self {
        Self { title: content.title().into(), text: content.text("text").into() }
    }
}

#[cfg(test)]
mod tests {
    fn found(text: &str) -> Vec<String> {
        super::check(&super::Wording { title: String::new(), text: text.into() })
            .unwrap()
            .hints
            .into_iter()
            .flat_map(|hint| hint.words)
            .collect()
    }

    #[test]
    fn vague_words_are_found_whole_and_once() {
        assert_eq!(
            found("Fast, and retried as appropriate; fast. The limit is TBD, etc."),
            ["TBD", "Fast", "as appropriate", "etc"]
        );
        assert_eq!(
            found("See /etc/hosts and https://example.test/fast, as\nneeded.\n```\nslow\n```"),
            ["as\nneeded"]
        );
        assert!(
            found("Breakfast is fetched within 2 s in the mode `fast`, and the property is kept.").is_empty()
        );
    }
}

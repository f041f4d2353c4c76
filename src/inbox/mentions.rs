//! Mentions: `@` and a member's email, or the part of it before its own `@` if no other member shares that.

use crate::changes::Change;
use crate::error::Result;
use crate::items::fields::Widget;
use crate::items::glossary::Person;
use crate::items::{Content, Glossary, Kind};
use crate::text;

fn handle<'a>(glossary: &Glossary, person: &'a Person) -> &'a str {
    let short = person.email.split('@').next().unwrap_or_default();
    let is_shared =
        glossary.members().any(|other| other.id != person.id && other.email.split('@').next() == Some(short));
    if is_shared { &person.email } else { short }
}

/// Each member's handle and name, as JSON for a page.
pub fn handles(glossary: &Glossary) -> String {
    serde_json::json!(
        glossary.members().map(|person| [handle(glossary, person), &person.name]).collect::<Vec<_>>()
    )
    .to_string()
}

/// What follows each `@` that starts a word.
fn named(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && !"@.-_+".contains(letter));
    words
        .filter_map(|word| Some(text::fold(word.strip_prefix('@')?.trim_end_matches(['.', '-', '_']))))
        .collect()
}

/// Tells those whom a text mentions, and did not `before`.
pub async fn in_text(change: &mut Change<'_>, item: i32, before: &str, text: &str) -> Result<()> {
    let (old, mut new) = (named(before), named(text));
    new.retain(|name| !old.contains(name));
    if new.is_empty() {
        return Ok(());
    }
    let glossary = Glossary::load(change.access(), change.db()).await?;
    let mentioned = glossary
        .members()
        .filter(|person| new.iter().any(|name| *name == person.email || name == handle(&glossary, person)));
    super::tell(change, &mentioned.map(|person| (person.id, item)).collect::<Vec<_>>(), "mentioned you in")
        .await
}

pub async fn in_content(
    change: &mut Change<'_>,
    kind: Kind,
    item: i32,
    old: &Content,
    new: &Content,
) -> Result<()> {
    let written = |content: &Content| {
        let fields = kind.spec().shape.fields.iter().filter(|field| matches!(field.widget, Widget::Prose));
        fields.map(|field| content.text(field.name)).collect::<Vec<_>>().join("\n")
    };
    in_text(change, item, &written(old), &written(new)).await
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_mention_starts_a_word_and_leaves_its_punctuation() {
        assert_eq!(
            super::named("Ask @Ann.Lee. (Or **@bo@example.test**, not me@example.test)"),
            ["ann.lee", "bo@example.test"]
        );
    }
}

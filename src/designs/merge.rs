//! What generating again does to one case, so that nothing that a person wrote is lost. It is pure.

use std::sync::LazyLock;

use regex::Regex;
use serde::Serialize;
use serde_json::json;
use utoipa::ToSchema;

use crate::aids::Generated;
use crate::error::Result;
use crate::items::{Content, Kind};

const FIELDS: [&str; 4] = ["title", "text", "steps", "data"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum Effect {
    /// A person and the model have changed the same field. The person's stays.
    Conflict,
    /// The model no longer has it, but a person has edited it, so it stays as an ordinary case.
    Released,
    Created,
    Updated,
    /// It was archived when the model lost it, and the model has it again.
    Restored,
    Archived,
    /// A person archived it.
    Declined,
    Unchanged,
}

/// A model's words are plain, and a case's are Markdown.
fn escaped(plain: &str) -> String {
    static MARKUP: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)[\\*`\[~]|\b_|_\b|&[#\w]+;|^[-+>#=]|<\w+[:@]").expect("a pattern"));
    MARKUP.replace_all(plain, r"\$0").into_owned()
}

/// A generated case as it would be stored.
pub fn content(case: &Generated) -> Result<Content> {
    // A data set's values are put into the steps as they are, so those that look like Markdown go in as code.
    let columns = case.data.first().into_iter().flatten().enumerate();
    let marked =
        columns.filter(|(place, _)| case.data[1..].iter().any(|row| escaped(&row[*place]) != row[*place]));
    let marked = Vec::from_iter(marked.map(|(_, name)| format!("{{{name}}}")));
    let shown = |plain: &str| {
        marked
            .iter()
            .fold(escaped(plain), |text, column| text.replace(&escaped(column), &format!("`` {column} ``")))
    };
    let steps = case
        .steps
        .iter()
        .map(|(action, expected)| json!({"action": shown(action), "expected": shown(expected)}));
    let fields = json!({"title": case.title, "text": escaped(&case.text), "steps": Vec::from_iter(steps), "data": case.data});
    Content::checked(Kind::Case, Content::of(fields).0)
}

pub fn is_edited(base: &Content, current: &Content) -> bool {
    FIELDS.iter().any(|field| base.0.get(*field) != current.0.get(*field))
}

/// Whether a tester would do or expect something else.
pub fn tests_otherwise(one: &Content, other: &Content) -> bool {
    ["steps", "data"].iter().any(|field| one.0.get(*field) != other.0.get(*field))
}

/// Whether the model has changed more than a title since `latest`, to something that the case does not say.
pub fn overtakes(latest: &Content, current: &Content, new: &Content) -> bool {
    FIELDS[1..].iter().any(|field| [latest, current].iter().all(|old| old.0.get(*field) != new.0.get(*field)))
}

pub struct Merged {
    pub content: Content,
    /// A field in conflict keeps its old base, so that it is pointed out until someone has seen to it.
    pub base: Content,
    pub effect: Effect,
}

/// With `reconciled`, the person's version of a field in conflict is taken as up to date.
pub fn merge(base: &Content, current: &Content, new: &Content, reconciled: bool) -> Merged {
    let mut merged = Merged { content: current.clone(), base: base.clone(), effect: Effect::Unchanged };
    for field in FIELDS {
        let [base, current, new] = [base, current, new].map(|content| content.0.get(field));
        if new == base {
            continue;
        }
        if current == base {
            merged.content.set(field, new);
        } else if current != new && !reconciled {
            merged.effect = Effect::Conflict;
            continue;
        }
        merged.base.set(field, new);
        merged.effect = merged.effect.min(Effect::Updated);
    }
    merged
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::Event;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn an_edit_is_never_overwritten_and_merging_twice_changes_nothing(versions in any::<[[bool; 2]; 6]>()) {
            let [base, current, new] = [0, 2, 4].map(|at| Content::of(json!({"title": versions[at], "text": versions[at + 1]})));
            let merged = merge(&base, &current, &new, false);
            for field in ["title", "text"] {
                let winner = if current.0[field] == base.0[field] { &new } else { &current };
                prop_assert_eq!(&merged.content.0[field], &winner.0[field]);
            }
            let again = merge(&merged.base, &merged.content, &new, false);
            prop_assert!(again.content == merged.content && again.effect != Effect::Updated);
            prop_assert_eq!(merge(&base, &current, &new, true).base, new);
        }

        #[test]
        fn a_models_words_are_shown_as_they_were_typed(plain in r"[-#>a*_`\[\]()~&;\\<]{1,3}( ?[a*_`\[\]()~&;\\<>]{1,3}){0,3}") {
            let shown: String = crate::web::filters::markdown_events(&escaped(&plain))
                .filter_map(|event| if let Event::Text(text) = event { Some(text.to_string()) } else { None })
                .collect();
            prop_assert_eq!(shown, plain);
        }
    }
}

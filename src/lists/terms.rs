//! The language of filters: words, and terms such as `priority:high,critical`, `-tag:slow` or `folder:"Card entry"`. It is pure.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub struct Term {
    pub negated: bool,
    /// None for a word or a phrase.
    pub field: Option<String>,
    pub value: String,
}

impl Term {
    pub fn on(field: &str, value: &str) -> Self {
        Self { negated: false, field: Some(field.into()), value: value.into() }
    }
}

/// Only a known name before a colon makes a term, so that `std::vec` and addresses are words.
/// Within quotes, two quotes stand for one.
pub fn parse(typed: &str, is_field: impl Fn(&str) -> bool) -> Vec<Term> {
    let mut quoted = false;
    let parts = typed.split(|letter: char| {
        quoted ^= letter == '"';
        letter.is_whitespace() && !quoted
    });
    let terms = parts.map(|part| {
        let (negated, rest) = part.strip_prefix('-').map_or((false, part), |rest| (true, rest));
        match rest.split_once(':').map(|(name, value)| (name.to_lowercase(), value)) {
            Some((name, value)) if is_field(&name) => {
                Term { negated, field: Some(name), value: unquoted(value) }
            }
            _ => Term { negated: false, field: None, value: unquoted(part) },
        }
    });
    terms.filter(|term| term.field.is_some() || !term.value.is_empty()).collect()
}

fn unquoted(text: &str) -> String {
    match text.strip_prefix('"') {
        Some(rest) => rest.strip_suffix('"').unwrap_or(rest).replace("\"\"", "\""),
        None => text.to_owned(),
    }
}

pub fn write<'a>(terms: impl IntoIterator<Item = &'a Term>) -> String {
    terms.into_iter().map(Term::to_string).collect::<Vec<_>>().join(" ")
}

impl fmt::Display for Term {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if let Some(field) = &self.field {
            write!(out, "{}{field}:", if self.negated { "-" } else { "" })?;
        }
        match self.value.contains(|letter: char| {
            letter.is_whitespace() || letter == '"' || letter == ':' && self.field.is_none()
        }) {
            true => write!(out, "\"{}\"", self.value.replace('"', "\"\"")),
            false => out.write_str(&self.value),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Term, parse, write};

    #[test]
    fn only_known_names_make_terms() {
        let terms = parse(r#"std::vec  -Tag:"a b" -1 "two words" tag:"#, |name| name == "tag");
        let word = |value: &str| Term { negated: false, field: None, value: value.into() };
        assert_eq!(
            terms,
            [
                word("std::vec"),
                Term { negated: true, ..Term::on("tag", "a b") },
                word("-1"),
                word("two words"),
                Term::on("tag", "")
            ]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn terms_are_read_as_they_were_written(parts in prop::collection::vec((0..3, "[a:\" -]{1,5}"), 0..4)) {
            let terms: Vec<Term> = parts.into_iter().map(|(sort, value)| Term { negated: sort == 2, field: (sort > 0).then(|| "a".into()), value }).collect();
            prop_assert_eq!(parse(&write(&terms), |name| name == "a"), terms);
        }
    }
}

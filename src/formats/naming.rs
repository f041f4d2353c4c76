//! The ways in which a test names its case and its requirements, in every format.

use super::{Names, tidy};
use crate::text;

/// For each kind of name, in one test.
const COUNT_LIMIT: usize = 100;

impl Names {
    /// A property, a trait, a label or an annotation, whose name is in lower case.
    pub(super) fn property(&mut self, name: &str, value: &str) {
        let values = text::comma_list(value);
        match name {
            "test_key" | "allure_id" | "as_id" | "tms" => values.for_each(|key| add(&mut self.cases, key)),
            "test_id" => values.for_each(|id| match id {
                _ if is_testrail_id(id) => add(&mut self.cases, id),
                _ if is_number(id) => add(&mut self.bare_ids, id),
                _ => {}
            }),
            "testrail_case_id" => values.for_each(|id| self.numbered("C", id.trim_start_matches(['C', 'c']))),
            "qaseid" | "qase_id" | "qase.id" => self.numbered("Q-", value),
            "requirements" | "requirement" => values.for_each(|key| add(&mut self.requirements, key)),
            "tags" | "tag" | "category" | "testcategory" => values.for_each(|tag| self.tag(tag)),
            _ if name.starts_with("testrail_case_field") || name.starts_with("testrail_result_field") => {
                self.property("requirements", value.trim().strip_prefix("refs:").unwrap_or_default())
            }
            _ => {}
        }
    }

    pub(super) fn tag(&mut self, tag: &str) {
        let tag = tag.trim().trim_start_matches('@');
        let keyed = |prefix| {
            tag.strip_prefix(prefix).filter(|key: &&str| {
                key.starts_with(char::is_alphabetic) && key.contains(|c: char| c.is_ascii_digit())
            })
        };
        if let Some(key) = keyed("TEST_") {
            add(&mut self.cases, key);
        } else if let Some(key) = keyed("REQ_") {
            add(&mut self.requirements, key);
        } else if is_testrail_id(tag) || tag.strip_prefix("Q-").is_some_and(is_number) {
            add(&mut self.cases, tag);
        } else if !self.setting(tag) {
            if is_key(tag) {
                add(&mut self.keys, tag);
            }
            add(&mut self.tags, tag);
        }
    }

    /// A tag with a value, such as `allure.id:123`. Returns whether it is one that is known.
    fn setting(&mut self, tag: &str) -> bool {
        let Some((name, value)) = tag.split_once([':', '=']) else { return false };
        let name = name.to_ascii_lowercase();
        match name.strip_prefix("allure.label.").unwrap_or(&name) {
            "allure.id" => self.property("as_id", value),
            "refs" => self.property("requirements", value),
            name @ ("as_id" | "allure_id" | "qaseid" | "qase.id" | "requirement" | "requirements"
            | "test_key") => self.property(name, value),
            _ => return false,
        }
        true
    }

    /// Finds `@REQ-5`, `[REQ-5]` and `@allure.id:123` in a title.
    pub(super) fn title(&mut self, title: &str) {
        for at in memchr::memchr2_iter(b'@', b'[', title.as_bytes()) {
            let (before, rest) = (&title[..at], &title[at + 1..]);
            let until =
                |is_in: fn(char) -> bool| rest.split_at(rest.find(|c| !is_in(c)).unwrap_or(rest.len()));
            let mut key = |word: &str| {
                if is_key(word) && word.starts_with(|c: char| c.is_ascii_uppercase()) {
                    add(&mut self.keys, word);
                }
            };
            if title.as_bytes()[at] == b'[' {
                let (list, after) = until(|c| c.is_ascii_alphanumeric() || "-_., ".contains(c));
                list.split(',').filter(|_| after.starts_with(']')).for_each(|word| key(word.trim()));
            } else if !before.ends_with(char::is_alphanumeric) {
                // Go writes the spaces of a title as underscores.
                key(until(|c| c.is_ascii_alphanumeric() || "-.".contains(c)).0.trim_end_matches(['.', '-']));
                self.setting(until(|c| !c.is_whitespace() && c != '@').0);
            }
        }
    }

    /// Takes Qase's `(Qase ID: 1,2)` or `(Qase PROJ: 1)` off the end of a name.
    pub(super) fn strip_suffixes(&mut self, name: &mut String) {
        while let Some((before, inside)) = name.strip_suffix(')').and_then(|name| name.rsplit_once("(Qase "))
        {
            let Some((project, ids)) = inside.split_once(':') else { return };
            self.numbered(&[if project == "ID" { "Q" } else { project }, "-"].concat(), ids);
            name.truncate(before.trim_end().len());
        }
    }

    /// Adds what a suite passes down to its tests.
    pub(super) fn inherit(&mut self, outer: &Self) {
        let Self { cases, requirements, tags, keys, bare_ids } = self;
        let inherited = [&outer.cases, &outer.requirements, &outer.tags, &outer.keys, &outer.bare_ids];
        for (own, inherited) in [cases, requirements, tags, keys, bare_ids].into_iter().zip(inherited) {
            if own.is_empty() {
                own.clone_from(inherited);
            } else {
                inherited.iter().for_each(|name| add(own, name));
            }
        }
    }

    pub fn all(&self) -> impl Iterator<Item = &String> {
        [&self.cases, &self.requirements, &self.tags, &self.keys, &self.bare_ids].into_iter().flatten()
    }

    fn numbered(&mut self, prefix: &str, numbers: &str) {
        for number in text::comma_list(numbers).filter(|number| is_number(number)).take(COUNT_LIMIT) {
            add(&mut self.cases, &[prefix, number].concat());
        }
    }
}

fn add(names: &mut Vec<String>, name: &str) {
    if names.len() < COUNT_LIMIT {
        let name = tidy::printable(name.trim());
        let name = text::bounded(&name, text::NAME_LIMIT);
        if !name.is_empty() && !names.iter().any(|known| *known == name) {
            names.push(name.into_owned());
        }
    }
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

pub(super) fn is_testrail_id(word: &str) -> bool {
    word.strip_prefix('C').is_some_and(is_number)
}

/// Whether a word is shaped like `REQ-5` or `SRS-UI-4.2.1`.
pub(super) fn is_key(word: &str) -> bool {
    word.rsplit_once('-').is_some_and(|(prefix, number)| {
        prefix.starts_with(|c: char| c.is_ascii_alphabetic())
            && prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
            && number.split('.').all(is_number)
    })
}

/// The cases that TestRail's `trcli --case-matcher name` finds in a name, but only with a capital C on
/// each: `test_c99_mode` is about a language, and `test_sum[1,2]` about numbers.
pub fn testrail_ids(name: &str) -> Vec<String> {
    let in_brackets = name.split('[').skip(1).find_map(|rest| {
        let ids: Vec<&str> = rest.split_once(']')?.0.split(',').map(str::trim).collect();
        ids.iter().all(|id| is_testrail_id(id)).then_some(ids)
    });
    let call = name.strip_suffix(')').and_then(|name| name.split_once('('));
    let words: Vec<&str> = call.map_or(name, |(name, _)| name).split(' ').collect();
    let parts: Vec<&str> = words.iter().flat_map(|word| word.split('_')).collect();
    let in_a_row = || {
        let mut rows = words.iter().map(|word| word.split('_').collect::<Vec<_>>());
        rows.find_map(|parts| {
            parts.split(|part| !is_testrail_id(part)).find(|row| row.len() > 1).map(<[&str]>::to_vec)
        })
    };
    let alone = || words.iter().chain(&parts).find(|word| is_testrail_id(word)).map(|id| vec![*id]);
    let mut ids = vec![];
    in_brackets.or_else(in_a_row).or_else(alone).into_iter().flatten().for_each(|id| add(&mut ids, id));
    ids
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(names: &Names) -> [String; 5] {
        [&names.cases, &names.requirements, &names.tags, &names.keys, &names.bare_ids]
            .map(|names| names.join(" "))
    }

    #[test]
    fn tags_and_properties_name_cases_and_requirements() {
        let mut names = Names::default();
        let tags = "@TEST_CALC-12 @REQ_CALC-5 @C7 @Q-1 @QaseID=2,3 @allure.id:9 allure.label.as_id:10 SRS-4.2.1 @TEST_ONLY c99";
        tags.split(' ').for_each(|tag| names.tag(tag));
        names.property("test_id", "C7, C8, 44");
        names.property("testrail_case_field", "refs:R-1,R-2");
        assert_eq!(
            listed(&names),
            [
                "CALC-12 C7 Q-1 Q-2 Q-3 9 10 C8",
                "CALC-5 R-1 R-2",
                "SRS-4.2.1 TEST_ONLY c99",
                "SRS-4.2.1",
                "44"
            ]
        );
    }

    #[test]
    fn titles_hold_keys_and_lose_only_qases_suffix() {
        let (mut names, mut name) = (
            Names::default(),
            "[R-1, R-2] pays_@R-3_now @R-4. a@R-5 [py-3.9] (Qase SHOP: 1) (Qase ID: 2,3)".to_owned(),
        );
        names.strip_suffixes(&mut name);
        names.title(&name);
        assert!(name.ends_with("[py-3.9]"));
        assert_eq!(listed(&names), ["Q-2 Q-3 SHOP-1", "", "", "R-1 R-2 R-3 R-4", ""]);
    }

    #[test]
    fn testrails_ids_need_their_capital() {
        for (name, ids) in [
            ("[C1, C2] pays C3", "C1 C2"),
            ("test_C1_C2_pays", "C1 C2"),
            ("pays_C1 C2 C3", "C2"),
            ("test_pays_C1(int)", "C1"),
            ("test_c99_mode", ""),
            ("test_sum[1,2]", ""),
            ("C1: pays", ""),
            ("@C1 testC2", ""),
        ] {
            assert_eq!(testrail_ids(name).join(" "), ids, "{name}");
        }
    }
}

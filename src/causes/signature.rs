//! What failures with one cause have in common. It is pure.
//!
//! That is the first line that says anything, less its numbers, ids, paths and times. A line such as
//! "expected 2, got 3" could be any failure's, so it is taken together with where it happened.

use std::sync::LazyLock;

use foldhash::HashSet;
use regex::Regex;

use crate::formats::TestResult;

const LINES_READ: usize = 40;
const LINE_LIMIT: usize = 400;
/// What test runners put before the error itself.
static HEADING_WORDS: Vocabulary = LazyLock::new(|| {
    vocabulary(
        "at cont error fail failed failure fails message panicked pause retry run test text thread trace type",
    )
});
/// What assertions of any kind say.
static ASSERTION_WORDS: Vocabulary = LazyLock::new(|| {
    vocabulary(
        "a actual and are assert assertion be but deep did differ does e empty equal equality equals err error \
    exception expect expected expecting failed failure false got in is left locator match nil none not null object of page received \
    right should strictly that the to true undefined value values want was were",
    )
});
static TIME_WORDS: Vocabulary = LazyLock::new(|| {
    vocabulary(
        "mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov dec am pm utc gmt ms s µs ns",
    )
});
/// What pytest and Jest put before an error that a fixture, a promise or a function raised.
const WRAPPERS: [&str; 4] =
    ["failed on setup with ", "failed on teardown with ", "Rejected to value: ", "Error message: "];
/// Playwright says the same of every element that it misses, and names the element further down.
const SOUGHT: [&str; 3] = ["Locator: ", "- waiting for locator", "- waiting for getBy"];
const LIBRARIES: [&str; 7] =
    ["node_modules", "node:", "site-packages", "/rustc/", "org.junit", "org.testng", "org.assertj"];

static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r#"'[^']*'|"[^"]*"|<[^>]*>|`[^`]*`"#));
/// pytest's account of a value: "where 3 = total(1, 2)".
static CALLED: LazyLock<Regex> = LazyLock::new(|| pattern(r"\+ +where .* = ([A-Za-z_][A-Za-z0-9_.]*)\("));

type Vocabulary = LazyLock<HashSet<&'static [u8]>>;

fn vocabulary(words: &'static str) -> HashSet<&'static [u8]> {
    words.split(' ').map(str::as_bytes).collect()
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is fixed")
}

pub struct Failure<'a> {
    pub group: &'a str,
    pub name: &'a str,
    pub variant: [&'a str; 2],
    pub message: &'a str,
    pub trace: &'a str,
}

impl<'a> Failure<'a> {
    pub fn of(test: &'a TestResult) -> Self {
        let (name, parameters) = test.split_name();
        let (message, trace) = (&test.detail.message, &test.detail.trace);
        Self { group: &test.group, name, variant: [parameters, &test.project], message, trace }
    }

    pub fn signature(&self) -> i64 {
        xxhash_rust::xxh3::xxh3_64(self.masked().as_bytes()) as i64
    }

    fn masked(&self) -> String {
        let all = self.message.lines().chain(self.trace.lines()).take(LINES_READ);
        let lines: Vec<&str> =
            all.map(|line| line[..line.floor_char_boundary(LINE_LIMIT)].trim_start()).collect();
        let after = |labels: &[&str]| {
            lines.iter().find_map(|line| labels.iter().find_map(|label| line.strip_prefix(label)))
        };
        let says_something = |line: &&str| {
            let rest = self
                .variant
                .iter()
                .chain([&self.name])
                .fold(line.to_string(), |line, own| without(&line, own));
            words(&rest).any(|word| !is_among(word, &HEADING_WORDS) && !self.group.contains(word))
        };
        let wrapped = after(&WRAPPERS).map(|inner| inner.trim_matches(['"', '[', ']']));
        let line = wrapped.or_else(|| lines.iter().copied().find(says_something)).unwrap_or_default();
        // A name that is a plain word, such as "refund", is as likely to be a part of the error.
        let name = Some(self.name).filter(|name| name.contains(['_', ':', ' ']) || name.len() > 12);
        let line = without(&without(line, name.unwrap_or_default()), self.variant[0]);
        let compares = ["ssert", "xpect", "XPECT"].iter().any(|word| line.contains(word));
        let line = if compares { QUOTED.replace_all(&line, " ") } else { line.as_str().into() };
        let words: Vec<&str> = words(&line)
            .filter(|word| *word != "Error")
            .chain(after(&SOUGHT).into_iter().flat_map(words))
            .collect();
        let telling = words.iter().filter(|word| !is_assertion_word(word)).count();
        if telling < 2 { format!("{} in {}", words.join(" "), self.place(&lines)) } else { words.join(" ") }
    }

    /// The function whose value was wrong, or else the innermost of the project's own files.
    fn place(&self, lines: &[&'a str]) -> &'a str {
        let called = lines
            .iter()
            .filter(|line| line.contains('='))
            .find_map(|line| Some(CALLED.captures(line)?.get(1)?.as_str()));
        let own_file = |line: &&'a str| {
            source_file(line).filter(|_| !LIBRARIES.iter().any(|library| line.contains(library)))
        };
        let file = || match lines.iter().find_map(own_file)? {
            // Python alone puts the innermost call last.
            first if first.ends_with(".py") => lines.iter().rev().find_map(own_file),
            first => Some(first),
        };
        called.or_else(file).unwrap_or(self.group)
    }
}

/// A line without each place where `part` stands as a whole word.
fn without(line: &str, part: &str) -> String {
    if part.is_empty() || part.len() > line.len() {
        return line.to_owned();
    }
    let (mut kept, mut from) = (String::new(), 0);
    for (at, _) in line.match_indices(part) {
        if !line[..at].ends_with(char::is_alphanumeric)
            && !line[at + part.len()..].starts_with(char::is_alphanumeric)
        {
            kept.extend([&line[from..at], " "]);
            from = at + part.len();
        }
    }
    kept + &line[from..]
}

/// The words of a line that are no number, id, path or time. Of an address, only the host is kept.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let pieces = line.split_whitespace().map(|piece| {
        piece.split_once("://").map_or(piece, |(_, rest)| rest.split('/').next().unwrap_or(rest))
    });
    let is_path = |piece: &&str| piece.contains(['/', '\\', '@']) || source_file(piece).is_some();
    let all = pieces
        .filter(move |piece| !is_path(piece))
        .flat_map(|piece| piece.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter)));
    let is_id = |word: &str| {
        word.contains(char::is_numeric)
            || word.len() >= 6 && word.chars().all(|letter| letter.is_ascii_hexdigit())
    };
    all.filter(move |word| word.contains(char::is_alphabetic) && !is_id(word) && !is_among(word, &TIME_WORDS))
}

fn is_among(word: &str, known: &Vocabulary) -> bool {
    let mut buffer = [0; 16];
    buffer.get_mut(..word.len()).is_some_and(|lower| {
        lower.copy_from_slice(word.as_bytes());
        lower.make_ascii_lowercase();
        known.contains(&*lower)
    })
}

/// The name of the first file that is given with a line: `cart.js:9`, `Cart.cs:line 9` or `cart.py", line 9`.
fn source_file(line: &str) -> Option<&str> {
    line.match_indices('.').find_map(|(dot, _)| {
        let rest = line[dot + 1..].trim_start_matches(|letter: char| letter.is_ascii_lowercase());
        let end = line.len() - rest.len();
        let number = [":line ", "\", line ", ":"].iter().find_map(|mark| rest.strip_prefix(mark))?;
        let start = line[..dot]
            .trim_end_matches(|letter: char| letter.is_alphanumeric() || "_.-".contains(letter))
            .len();
        (number.starts_with(|letter: char| letter.is_ascii_digit()) && start < dot && end > dot + 1)
            .then(|| &line[start..end])
    })
}

/// Also `AssertionError`, and matchers such as `toBeVisible`.
fn is_assertion_word(word: &str) -> bool {
    is_among(word, &ASSERTION_WORDS)
        || word.starts_with("Assertion")
        || ["org", "opentest", "java", "lang", "junit"].contains(&word)
        || word.strip_prefix("to").is_some_and(|rest| rest.starts_with(char::is_uppercase))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::Failure;

    fn masked(name: &str, message: &str, trace: &str) -> String {
        Failure { group: "shop", name, variant: ["", ""], message, trace }.masked()
    }

    #[test]
    fn headings_and_the_tests_own_name_are_passed_over() {
        for (name, message, trace) in [
            (
                "cart::adds",
                "thread 'cart::adds' (4711) panicked at src/cart.rs:10:5",
                "the stock service is down",
            ),
            (
                "pays by card",
                "pay.spec.ts:3:1 pays by card",
                "  pay.spec.ts:3:1 › pays by card ───\n\n the stock service is down",
            ),
            ("TestPay", "Failed", "=== RUN   TestPay\n    pay_test.go:12: the stock service is down"),
            ("test_pay", "the stock service is down: test_pay", ""),
            ("stock", "the stock service is down", ""),
        ] {
            assert_eq!(masked(name, message, trace), "the stock service is down", "{name}");
        }
    }

    #[test]
    fn a_line_that_could_be_any_failures_is_told_apart_by_its_place() {
        let java = "at org.junit.Assert.fail(Assert.java:89)\nat shop.CartTest.adds(CartTest.java:12)";
        assert_eq!(masked("a", "expected: <ab cd> but was: <3>", java), "expected but was in CartTest.java");
        assert_eq!(masked("a", "assert 3 == 4\n +  where 3 = total(1, 2)", ""), "assert in total");
        assert_eq!(masked("a", "KeyError", "test_a.py:3: in a\ncart.py:9: KeyError"), "KeyError in cart.py");
        assert_eq!(masked("a", "assert False", ""), "assert False in shop");
    }

    #[test]
    fn an_error_is_the_same_however_it_was_caught() {
        for message in [
            "Error: connect ECONNREFUSED 10.0.0.1:5432",
            "failed on setup with \"Error: connect ECONNREFUSED 10.0.0.1:5432\"",
            "Error: expect(received).resolves.toBe()\n\nReceived promise rejected\nRejected to value: [Error: connect ECONNREFUSED 10.0.0.1:5432]",
            "Error: expect(received).not.toThrow()\n\nError name:    \"Error\"\nError message: \"connect ECONNREFUSED 10.0.0.1:5432\"",
        ] {
            assert_eq!(masked("a", message, ""), "connect ECONNREFUSED");
        }
    }

    #[test]
    fn each_missing_element_is_a_cause_of_its_own() {
        let missing = |element| {
            masked(
                "a",
                "page.click: Timeout 500ms exceeded.",
                &format!("Call log:\n  - waiting for locator('#{element}')"),
            )
        };
        assert_ne!(missing("pay"), missing("logout"));
    }

    #[test]
    fn other_words_and_other_hosts_are_other_causes() {
        assert_ne!(masked("a", "KeyError: 'currency'", ""), masked("a", "KeyError: 'timeout'", ""));
        assert_ne!(
            masked("a", "no answer from http://stock/a", ""),
            masked("a", "no answer from http://mail/a", "")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn numbers_ids_paths_and_times_make_no_difference(
            number: f32, id in "[0-9][0-9a-f]{7}-[0-9a-f]{4}-4[0-9a-f]{3}", path in r"(/|C:\\)[a-z]{1,8}(/[a-z]{1,8}){0,3}",
            time in "(Mon|Tue) (Jan|Dec) [12][0-9] 1[0-9]:[0-5][0-9]|20[0-9]{2}-01-0[1-9]T10:00:00Z",
        ) {
            let message = format!("order {id} of {number} not found in {path} on {time}");
            prop_assert_eq!(masked("a", &message, ""), "order of not found in on");
        }

        #[test]
        fn any_text_has_a_signature(name in ".{0,5}", message in ".{0,500}") {
            prop_assert!(masked(&name, &message, "").len() <= 2 * message.len() + 20);
        }
    }
}

//! What failures with one cause have in common. It is pure.
//!
//! That is the first line that says anything, less its numbers, ids, paths and times. A line such as
//! "expected 2, got 3" could be any failure's, so it is taken together with where it happened.

use std::sync::LazyLock;

use regex::Regex;

use crate::formats::TestResult;

const LINES_READ: usize = 40;
const LINE_LIMIT: usize = 400;
/// What test runners put before the error itself.
const HEADING_WORDS: &str =
    "at cont error fail failed failure fails message panicked pause retry run test text thread trace type";
/// What assertions of any kind say.
const ASSERTION_WORDS: &str = "a actual and are assert assertion be but deep did differ does e empty equal equality equals err error \
    exception expect expected expecting failed failure false got in is left locator match nil none not null object of page received \
    right should strictly that the to true undefined value values want was were";
const TIME_WORDS: &str =
    "mon tue wed thu fri sat sun jan feb mar apr may jun jul aug sep oct nov dec am pm utc gmt ms s µs ns";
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
static SOURCE_FILE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"([A-Za-z0-9_.-]+\.[a-z]{1,5})(?::|:line |., line )[0-9]"));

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

    fn lines(&self) -> impl Iterator<Item = &'a str> {
        let all = self.message.lines().chain(self.trace.lines()).take(LINES_READ);
        all.map(|line| &line[..line.floor_char_boundary(LINE_LIMIT)])
    }

    fn masked(&self) -> String {
        let says_something = |line: &&str| {
            let rest = self
                .variant
                .iter()
                .chain([&self.name])
                .fold(line.to_string(), |line, own| without(&line, own));
            words(&rest).any(|word| !is_among(word, HEADING_WORDS) && !self.group.contains(word))
        };
        let wrapped = self
            .lines()
            .find_map(|line| WRAPPERS.iter().find_map(|wrapper| line.trim_start().strip_prefix(wrapper)));
        let line = wrapped
            .map(|inner| inner.trim_matches(['"', '[', ']']))
            .or_else(|| self.lines().find(says_something))
            .unwrap_or_default();
        // A name that is a plain word, such as "refund", is as likely to be a part of the error.
        let name = Some(self.name).filter(|name| name.contains(['_', ':', ' ']) || name.len() > 12);
        let line = without(&without(line, name.unwrap_or_default()), self.variant[0]);
        let compares = ["ssert", "xpect", "XPECT"].iter().any(|word| line.contains(word));
        let line = if compares { QUOTED.replace_all(&line, " ") } else { line.as_str().into() };
        let sought = self
            .lines()
            .find_map(|line| SOUGHT.iter().find_map(|label| line.trim_start().strip_prefix(label)));
        let words: Vec<&str> =
            words(&line).filter(|word| *word != "Error").chain(sought.into_iter().flat_map(words)).collect();
        let telling = words.iter().filter(|word| !is_assertion_word(word)).count();
        if telling < 2 { format!("{} in {}", words.join(" "), self.place()) } else { words.join(" ") }
    }

    /// The function whose value was wrong, or else the innermost of the project's own files.
    fn place(&self) -> &'a str {
        let first = |pattern: &Regex, line: &'a str| Some(pattern.captures(line)?.get(1)?.as_str());
        let own = self.lines().filter(|line| !LIBRARIES.iter().any(|library| line.contains(library)));
        let mut files = own.filter_map(|line| first(&SOURCE_FILE, line)).peekable();
        // Python alone puts the innermost call last.
        let file =
            if files.peek().is_some_and(|file| file.ends_with(".py")) { files.last() } else { files.next() };
        self.lines().find_map(|line| first(&CALLED, line)).or(file).unwrap_or(self.group)
    }
}

/// A line without each place where `part` stands as a whole word.
fn without(line: &str, part: &str) -> String {
    if part.is_empty() {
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
    let is_path = |piece: &&str| {
        piece.contains(['/', '\\', '@'])
            || piece.contains('.') && piece.contains(':') && SOURCE_FILE.is_match(piece)
    };
    let all = pieces
        .filter(move |piece| !is_path(piece))
        .flat_map(|piece| piece.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter)));
    let is_id = |word: &str| {
        word.contains(char::is_numeric)
            || word.len() >= 6 && word.chars().all(|letter| letter.is_ascii_hexdigit())
    };
    all.filter(move |word| word.contains(char::is_alphabetic) && !is_id(word) && !is_among(word, TIME_WORDS))
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|known| known.eq_ignore_ascii_case(word))
}

/// Also `AssertionError`, and matchers such as `toBeVisible`.
fn is_assertion_word(word: &str) -> bool {
    is_among(word, ASSERTION_WORDS)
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

//! Checks and small conversions for text that people and programs send.

use std::borrow::Cow;

use crate::error::{Error, Result};

pub const NAME_LIMIT: usize = 200;
pub const TITLE_LIMIT: usize = 4_000;
pub const PROSE_LIMIT: usize = 200_000;

/// The form in which keys and names are compared.
pub fn fold(text: &str) -> String {
    text.trim().to_lowercase()
}

/// Whether two names are the same, whatever their letter case.
pub fn same(a: &str, b: &str) -> bool {
    a.eq_ignore_ascii_case(b) || !(a.is_ascii() && b.is_ascii()) && fold(a) == fold(b)
}

/// Text of many lines, with the line ends of a browser's form made plain.
pub fn prose(field: &str, text: &str) -> Result<String> {
    checked(field, with_line_feeds(text).trim_start_matches('\n').trim_end(), PROSE_LIMIT)
}

/// The same, but every line keeps its number.
pub fn code(field: &str, text: &str) -> Result<String> {
    checked(field, with_line_feeds(text.trim_start_matches('\u{feff}')).trim_end(), PROSE_LIMIT)
}

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Markdown that shows some text just as it is.
pub fn as_code_block(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).collect()
}

/// One line, which may be empty.
pub fn line(field: &str, text: &str, limit: usize) -> Result<String> {
    checked(field, &one_line(text), limit)
}

/// One line that is not empty.
pub fn required(field: &str, text: &str, limit: usize) -> Result<String> {
    let text = line(field, text, limit)?;
    if text.is_empty() { Err(Error::field(field, "Fill this in.")) } else { Ok(text) }
}

/// A short name, where an empty one means none.
pub fn name(field: &str, text: Option<&str>) -> Result<Option<String>> {
    Ok(Some(line(field, text.unwrap_or_default(), NAME_LIMIT)?).filter(|name| !name.is_empty()))
}

/// A branch's name without the prefix that some CI systems put before it.
pub fn branch(name: &str) -> &str {
    ["refs/heads/", "origin/"].iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name)
}

/// The entries of a list that was typed with commas.
pub fn comma_list(text: &str) -> impl Iterator<Item = &str> {
    text.split([',', '\n']).map(str::trim).filter(|entry| !entry.is_empty())
}

pub fn one_line(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.contains(['\n', '\r']) {
        text.replace("\r\n", " ").replace(['\n', '\r'], " ").into()
    } else {
        text.into()
    }
}

fn checked(field: &str, text: &str, limit: usize) -> Result<String> {
    if text.contains('\0') {
        return Err(Error::field(field, "Text cannot hold the character NUL."));
    }
    match text.chars().count() {
        length if length > limit => {
            Err(Error::field(field, format!("This has {length} characters, and the limit is {limit}.")))
        }
        _ => Ok(text.to_owned()),
    }
}

/// Keeps the start and the end, which is where names differ and where logs say the most.
pub fn cut_middle<'a>(text: &'a str, limit: usize, mark: &str) -> Cow<'a, str> {
    if text.len() <= limit || text.chars().nth(limit).is_none() {
        return text.into();
    }
    let half = (limit - mark.chars().count()) / 2;
    let head = text.char_indices().nth(half).map_or(0, |(index, _)| index);
    let tail = text.char_indices().nth_back(half - 1).map_or(0, |(index, _)| index);
    [&text[..head], mark, &text[tail..]].concat().into()
}

/// A name of at most `limit` characters, which stays distinct from other long names.
pub fn bounded(name: &str, limit: usize) -> Cow<'_, str> {
    if name.len() <= limit {
        return name.into();
    }
    cut_middle(name, limit, &format!("…{:016x}…", xxhash_rust::xxh3::xxh3_64(name.as_bytes())))
}

/// Text as a message quotes it.
pub fn quoted(text: &str) -> String {
    format!("“{}”", cut_middle(text, 100, "…"))
}

/// "1 case" or "2 cases".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A length of time, in its two largest units.
pub fn duration(length: chrono::TimeDelta) -> String {
    match length.num_seconds() {
        ..60 => format!("{:.1} s", length.as_seconds_f64()),
        seconds @ ..3_600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds @ ..172_800 => format!("{} h {} min", seconds / 3_600, seconds / 60 % 60),
        seconds => format!("{} days {} h", seconds / 86_400, seconds / 3_600 % 24),
    }
}

/// How long a test took.
pub fn milliseconds(length: i32) -> String {
    if length < 1_000 { format!("{length} ms") } else { format!("{:.1} s", f64::from(length) / 1_000.0) }
}

/// An estimate, to the minute above.
pub fn rough_duration(seconds: i64) -> String {
    match (seconds + 59) / 60 {
        minutes @ ..60 => format!("{minutes} min"),
        minutes if minutes % 60 == 0 => format!("{} h", minutes / 60),
        minutes => format!("{} h {} min", minutes / 60, minutes % 60),
    }
}

/// A name such as `not_run`, as a label: "Not run".
pub fn label(name: &str) -> String {
    let name = if name == "uncovered" { "no case" } else { name };
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A share, rounded down so that a near miss never reads as a limit.
pub fn percent(part: usize, whole: usize) -> Option<f64> {
    (1_000 * part).checked_div(whole).map(|per_mille| per_mille as f64 / 10.0)
}

/// An estimate or a rate, to three digits, or whole if it has more.
pub fn rounded(number: f64) -> f64 {
    let shown = if number.abs() >= 100.0 { format!("{number:.0}") } else { format!("{number:.2e}") };
    shown.parse().unwrap_or(number) + 0.0
}

pub fn figure(number: f64) -> String {
    match rounded(number) {
        number if number != 0.0 && !(1e-6..1e12).contains(&number.abs()) => format!("{number:.1e}"),
        number => number.to_string(),
    }
}

pub fn day(day: chrono::NaiveDate) -> String {
    day.format("%-d %b %Y").to_string()
}

/// Whether `text` holds every word of a search, whatever the letter case.
pub fn matches(words: &str, text: &str) -> bool {
    let text = fold(text);
    fold(words).split_whitespace().all(|word| text.contains(word))
}

/// One `LIKE` pattern for each word of a search.
pub fn like_patterns(words: &str) -> Vec<String> {
    let escaped = fold(words).replace('\\', "\\\\").replace('%', "\\%").replace('_', "\\_");
    escaped.split_whitespace().map(|word| format!("%{word}%")).collect()
}

/// Whether a spreadsheet would take a cell for a formula, but for any apostrophes before it.
pub fn is_like_a_formula(cell: &str) -> bool {
    cell.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_keeps_both_ends_within_the_limit() {
        assert_eq!(cut_middle("äbcdefghiö", 7, "…"), "äbc…hiö");
        assert_eq!(cut_middle("äöüäöüä", 7, "…"), "äöüäöüä");
    }

    #[test]
    fn code_keeps_its_lines_however_they_end() {
        assert_eq!(code("model", "\u{feff}\ra\r\nb\rc\n").unwrap(), "\na\nb\nc");
    }

    #[test]
    fn search_words_are_never_wildcards() {
        assert_eq!(like_patterns("100% A_b"), ["%100\\%%", "%a\\_b%"]);
    }
}

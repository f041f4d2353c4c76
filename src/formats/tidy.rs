//! Makes what test runners write fit to store and to show.

use std::borrow::Cow;

use crate::results::Outcome;
use crate::text;

pub const MESSAGE_LIMIT: usize = 2_000;
pub const OUTPUT_LIMIT: usize = 65_536;
/// For names that are copied to many tests, or kept by the thousand.
const NAME_LIMIT: usize = 500;
pub const CUT: &str = "\n[… cut …]\n";

/// Without colour codes, and with a visible mark for NUL, which PostgreSQL's text cannot hold.
pub fn printable(text: &str) -> Cow<'_, str> {
    // XML cannot hold the escape character either, so pytest writes it as `#x1B`.
    if memchr::memchr3(0, 0x1b, b'\r', text.as_bytes()).is_none() && !text.contains("#x1B[") {
        return text.into();
    }
    let text = text.replace('\0', "␀").replace("\r\n", "\n").replace('\r', "\n").replace("#x1B[", "\x1b[");
    if !text.contains('\x1b') {
        return text.into();
    }
    // The library drops tabs too, and they indent stack traces.
    text.split('\t').map(strip_ansi_escapes::strip_str).collect::<Vec<_>>().join("\t").into()
}

/// The strict check comes first because it is many times faster.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed)
}

/// A name that stays distinct from others however long it was.
pub fn name(name: &str) -> String {
    text::bounded(&printable(name.trim()), NAME_LIMIT).into_owned()
}

/// A source file's path, the same from every operating system.
pub fn source_path(path: &str) -> String {
    name(path.trim().replace('\\', "/").trim_start_matches("./"))
}

/// Adds to text that is being collected, without letting it grow far past what will be kept.
pub fn collect(collected: &mut String, more: &str) {
    const SLACK: usize = 2 * OUTPUT_LIMIT;
    collected.push_str(&text::cut_middle(more, SLACK, CUT));
    if collected.len() > 8 * SLACK {
        *collected = text::cut_middle(collected, SLACK, CUT).into_owned();
    }
}

pub fn start_paragraph(collected: &mut String) {
    if !collected.is_empty() {
        collected.push_str("\n\n");
    }
}

/// A problem with no message takes the first line of its trace. A Rust panic says what is wrong on the line after that.
pub fn finish_problem(message: &mut String, trace: &mut String) {
    finish(trace, OUTPUT_LIMIT);
    if message.trim().is_empty() {
        trace.lines().next().unwrap_or_default().clone_into(message);
    }
    let is_heading = |line: &str| {
        line.starts_with("thread '") && line.contains(" panicked at ") && !line.contains(['\n', ','])
    };
    if is_heading(message)
        && let Some(said) = trace.lines().skip_while(|line| !is_heading(line)).nth(1)
    {
        said.clone_into(message);
    }
    finish(message, MESSAGE_LIMIT);
}

/// The name of a suite within another.
pub fn nested(outer: &str, inner: &str) -> String {
    let inner = inner.trim();
    name(&[outer, if outer.is_empty() || inner.is_empty() { "" } else { " › " }, inner].concat())
}

pub fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

/// An absolute path differs between machines, so only its file's name may name a test.
pub fn portable(path: &str) -> &str {
    let is_absolute =
        path.starts_with('/') || path.get(1..3).is_some_and(|drive| [":\\", ":/"].contains(&drive));
    if is_absolute { file_name(path) } else { path }
}

pub fn is_script(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, ending)| ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"].contains(&ending))
}

/// The outcome that a report's word for one means, in any format.
pub fn outcome(word: &str) -> Option<Outcome> {
    let mut letters = [0; 20];
    let length = letters
        .iter_mut()
        .zip(word.bytes().filter(u8::is_ascii_alphabetic))
        .map(|(to, letter)| *to = letter | 0x20)
        .count();
    match &letters[..length] {
        b"pass" | b"passed" | b"success" | b"successful" | b"passedbutrunaborted" | b"warning" => {
            Some(Outcome::Passed)
        }
        b"fail" | b"failed" | b"failure" | b"ambiguous" => Some(Outcome::Failed),
        b"error" | b"errored" | b"broken" | b"timeout" | b"timedout" | b"aborted" | b"cancelled"
        | b"invalid" | b"notrunnable" | b"disconnected" | b"hookerror" => Some(Outcome::Error),
        b"notrun" | b"disabled" | b"skip" | b"skipped" | b"suppressed" | b"ignored" | b"pending"
        | b"untested" | b"undefined" => Some(Outcome::Skipped),
        _ => None,
    }
}

/// Where a format always states the outcome, a word that is not known is never a pass.
pub fn stated(word: &str) -> Outcome {
    outcome(word).unwrap_or(Outcome::Skipped)
}

pub fn rounded(milliseconds: f64) -> Option<i32> {
    (milliseconds.is_finite() && milliseconds >= 0.0).then(|| milliseconds.round() as i32)
}

/// Hours, minutes and seconds as in `00:01:02.5`, or as in `PT1M2.5S`.
pub fn clock(length: &str) -> Option<i32> {
    let mut seconds = 0.0;
    if let Some(parts) = length.strip_prefix("PT") {
        for part in parts.split_inclusive(['H', 'M', 'S']) {
            let unit = if part.ends_with('H') {
                3_600.0
            } else if part.ends_with('M') {
                60.0
            } else {
                1.0
            };
            seconds += unit * part.trim_end_matches(['H', 'M', 'S']).parse::<f64>().ok()?;
        }
    } else {
        for part in length.split(':') {
            seconds = seconds * 60.0 + part.parse::<f64>().ok()?;
        }
    }
    rounded(seconds * 1_000.0)
}

pub fn finish(collected: &mut String, limit: usize) {
    if !collected.is_empty() {
        *collected = text::cut_middle(printable(collected).trim(), limit, CUT).into_owned();
    }
}

/// Seconds as some locale writes them. Of a point and a comma, the last is the decimal mark.
pub fn milliseconds(seconds: &str) -> Option<i32> {
    let seconds = seconds.trim().trim_end_matches('s');
    let plain: Cow<str> = match (seconds.rfind(','), seconds.rfind('.')) {
        (None, _) => seconds.into(),
        (comma, point) if comma > point => seconds.replace('.', "").replace(',', ".").into(),
        _ => seconds.replace(',', "").into(),
    };
    rounded(plain.parse::<f64>().ok()? * 1_000.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_in_any_locale() {
        let read = ["1,200.5", "1.200,5", "0,25", "0.", "1e-3", " 2s", "", "NaN", "-1"].map(milliseconds);
        assert_eq!(
            read,
            [Some(1_200_500), Some(1_200_500), Some(250), Some(0), Some(1), Some(2_000), None, None, None]
        );
    }

    #[test]
    fn colour_codes_go_and_tabs_stay() {
        assert_eq!(printable("\x1b[31mred\x1b[0m\r\n\tat a\0b\r#x1B[1mbold"), "red\n\tat a␀b\nbold");
    }

    #[test]
    fn long_output_keeps_its_start_and_its_end() {
        let mut output = String::from("start ");
        (0..300_000).for_each(|_| collect(&mut output, "some words "));
        collect(&mut output, "end");
        finish(&mut output, OUTPUT_LIMIT);
        assert!(
            output.starts_with("start some")
                && output.ends_with("words end")
                && output.matches(CUT).count() == 1
        );
        assert!(output.chars().count() <= OUTPUT_LIMIT);
    }
}

//! The block of YAML after a test's line. Producers write much that is not valid YAML, so only its
//! outermost keys are read, line by line.

use crate::formats::tidy;

#[derive(Default)]
pub struct Diagnostics {
    pub message: String,
    /// All of it but the duration, which would make each failure look different.
    pub text: String,
    pub duration_ms: Option<i32>,
    /// Node's runner writes a suite with no tests, and a file that did not load, as it writes a test.
    pub is_suite: bool,
    pub failed_in_hook: bool,
    in_message: bool,
}

impl Diagnostics {
    /// For a line without the block's indentation.
    pub fn add(&mut self, line: &str) {
        if line.is_empty() || line.starts_with(' ') {
            if self.in_message {
                // Vitest has the message within `error`.
                let nested = line
                    .trim_start()
                    .strip_prefix("message: ")
                    .map(unquoted)
                    .inspect(|_| self.message.clear());
                self.in_message = nested.is_none();
                tidy::collect(
                    &mut self.message,
                    &[nested.unwrap_or(line.strip_prefix("  ").unwrap_or(line)), "\n"].concat(),
                );
            }
        } else {
            let (key, value) = line.split_once(':').unwrap_or_default();
            let value = unquoted(value);
            self.in_message = false;
            match key {
                "duration_ms" => return self.duration_ms = value.parse().ok().and_then(tidy::rounded),
                // node-tap may give nothing but a difference.
                "message" | "error" | "diff" if self.message.is_empty() => {
                    self.in_message = true;
                    if !matches!(value, "|" | "|-" | "|+" | ">" | ">-" | ">+") {
                        value.clone_into(&mut self.message);
                    }
                }
                "type" => self.is_suite |= value == "suite",
                "exitCode" => self.is_suite = true,
                "failureType" => self.failed_in_hook = value == "hookFailed",
                _ => {}
            }
        }
        tidy::collect(&mut self.text, line);
        self.text.push('\n');
    }
}

fn unquoted(value: &str) -> &str {
    let value = value.trim();
    ['\'', '"', '`']
        .iter()
        .find_map(|quote| value.strip_prefix(*quote)?.strip_suffix(*quote))
        .unwrap_or(value)
}

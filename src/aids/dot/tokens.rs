//! DOT's words and signs.

use crate::aids::source::fault_at;
use crate::error::Result;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Bare,
    Quoted,
    Html,
    Sign,
}

#[derive(Debug)]
pub struct Token {
    pub kind: Kind,
    pub text: String,
    pub line: usize,
}

impl Token {
    /// Whether it is this sign or keyword.
    pub fn is(&self, word: &str) -> bool {
        matches!(self.kind, Kind::Bare | Kind::Sign) && self.text.eq_ignore_ascii_case(word)
    }
}

pub fn split(model: &str) -> Result<Vec<Token>> {
    let model = model.replace("\r\n", "\n");
    let (mut rest, mut line, mut tokens) = (model.trim_start_matches('\u{feff}'), 1, vec![]);
    while let Some(first) = rest.chars().next() {
        let open = |what, end| {
            fault_at(line, format!("The {what} that starts here has no end. Add {end} after it."))
        };
        let (kind, length) = match first {
            _ if first.is_whitespace() => (None, first.len_utf8()),
            _ if first == '#' || rest.starts_with("//") => (None, rest.find('\n').unwrap_or(rest.len())),
            _ if rest.starts_with("/*") => {
                (None, rest[2..].find("*/").ok_or_else(|| open("comment", "*/"))? + 4)
            }
            _ if is_arrow(rest) => (Some(Kind::Sign), 2),
            '{' | '}' | '[' | ']' | '=' | ';' | ',' | ':' | '+' => (Some(Kind::Sign), 1),
            '"' => (Some(Kind::Quoted), quoted_length(rest).ok_or_else(|| open("text", "\""))?),
            '<' => (Some(Kind::Html), html_length(rest).ok_or_else(|| open("label", ">"))?),
            _ => (Some(Kind::Bare), bare_length(rest)),
        };
        if length == 0 {
            let sign = text::quoted(&first.escape_debug().to_string());
            return Err(fault_at(
                line,
                format!("Text with {sign} in it needs straight double quotes around it."),
            ));
        }
        let (taken, after) = rest.split_at(length);
        tokens.extend(kind.map(|kind| {
            let text = match kind {
                Kind::Quoted => taken[1..length - 1].replace("\\\n", "").replace("\\\"", "\""),
                Kind::Html => taken[1..length - 1].to_owned(),
                Kind::Bare | Kind::Sign => taken.to_owned(),
            };
            Token { kind, text, line }
        }));
        (rest, line) = (after, line + taken.matches('\n').count());
    }
    Ok(tokens)
}

fn is_arrow(text: &str) -> bool {
    text.starts_with("->") || text.starts_with("--")
}

/// Unlike Graphviz, it lets a name hold dots and hyphens.
fn bare_length(text: &str) -> usize {
    let fits = |letter: char| {
        letter.is_alphanumeric()
            || "_.-".contains(letter)
            || !(letter.is_ascii() || letter.is_whitespace() || letter.is_control() || "“”".contains(letter))
    };
    text.char_indices()
        .find(|&(at, letter)| !fits(letter) || is_arrow(&text[at..]))
        .map_or(text.len(), |end| end.0)
}

fn quoted_length(text: &str) -> Option<usize> {
    let mut escaped = false;
    let end = text.bytes().skip(1).position(|byte| {
        let ends = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        ends
    });
    Some(end? + 2)
}

fn html_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'<') - i32::from(byte == b'>');
        depth == 0
    });
    Some(end? + 1)
}

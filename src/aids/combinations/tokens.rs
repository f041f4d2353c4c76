//! The words and signs of constraints.

use crate::aids::source::Line;
use crate::error::Result;

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'a> {
    /// In square brackets.
    Name(&'a str),
    /// In quotes.
    Text(String),
    /// A keyword, a number or a sign.
    Word(&'a str),
}

const SIGNS: [&str; 12] = ["<>", "<=", ">=", "<", ">", "=", "(", ")", "{", "}", ",", ";"];

pub fn read(line: Line<'_>) -> Result<Vec<Token<'_>>> {
    let (mut rest, mut tokens) = (line.text.trim(), vec![]);
    while !rest.is_empty() {
        let (token, after) = if let Some(inside) = rest.strip_prefix('[') {
            let (name, after) = inside.split_once(']').ok_or_else(|| line.fault("Close the [ with a ]."))?;
            (Token::Name(name.trim()), after)
        } else if let Some(inside) = rest.strip_prefix('"') {
            text(inside).ok_or_else(|| line.fault("Close the quotes."))?
        } else {
            let sign = |at: usize| SIGNS.iter().find(|sign| rest[at..].starts_with(**sign));
            let ends = |&(at, letter): &(usize, char)| {
                letter.is_whitespace() || "[\"".contains(letter) || sign(at).is_some()
            };
            let word = || rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at);
            let (word, after) = rest.split_at(sign(0).map_or_else(word, |sign| sign.len()));
            (Token::Word(word), after)
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    Ok(tokens)
}

/// A backslash keeps a quote or another backslash as it is.
fn text(inside: &str) -> Option<(Token<'_>, &str)> {
    let (mut letters, mut text) = (inside.chars(), String::new());
    loop {
        match letters.next()? {
            '"' => return Some((Token::Text(text), letters.as_str())),
            '\\' if letters.as_str().starts_with(['"', '\\']) => text.extend(letters.next()),
            letter => text.push(letter),
        }
    }
}

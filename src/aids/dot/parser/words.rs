//! Takes signs, words and lists of attributes from the tokens.

use super::Parser;
use crate::aids::dot::tokens::{Kind, Token};
use crate::aids::dot::{Attributes, Value};
use crate::aids::source::fault_at;
use crate::error::{Error, Result};
use crate::text;

impl Parser {
    pub fn attributes(&mut self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        while self.take("[") {
            while !self.take("]") {
                if !self.take(",") && !self.take(";") {
                    attributes.0.extend([self.attribute()?]);
                }
            }
        }
        Ok(attributes)
    }

    pub fn attribute(&mut self) -> Result<(String, Value)> {
        let name = self.word("] or a setting such as label=\"…\"")?.text;
        if !self.take("=") {
            let name = text::quoted(&name);
            return Err(self.fault(&format!(
                "{name} needs = and a value. Put quotes around text with spaces, and end the list with ]."
            )));
        }
        let Token { kind, text: value, line } = self.word("a value after =")?;
        Ok((text::fold(&name), Value { text: value, line, is_html: kind == Kind::Html }))
    }

    pub fn word(&mut self, wanted: &str) -> Result<Token> {
        let mut word =
            self.tokens.pop_front_if(|token| token.kind != Kind::Sign).ok_or_else(|| self.wants(wanted))?;
        self.line = word.line;
        while word.kind == Kind::Quoted && self.take("+") {
            let more = self.tokens.pop_front_if(|token| token.kind == Kind::Quoted);
            word.text += &more.ok_or_else(|| self.wants("text in quotes after +"))?.text;
        }
        Ok(word)
    }

    pub fn sees(&self, ahead: usize, word: &str) -> bool {
        self.tokens.get(ahead).is_some_and(|token| token.is(word))
    }

    pub fn take(&mut self, word: &str) -> bool {
        self.tokens.pop_front_if(|token| token.is(word)).map(|token| self.line = token.line).is_some()
    }

    pub fn wants(&self, wanted: &str) -> Error {
        let next = self.tokens.front().map_or("the end".into(), |token| text::quoted(&token.text));
        self.fault(&format!("Write {wanted} before {next}."))
    }

    pub fn fault(&self, cause: &str) -> Error {
        fault_at(self.line, cause)
    }
}

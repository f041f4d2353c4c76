//! The comparisons that constraints are made of.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use wildmatch::WildMatch;

use super::constraints::Reader;
use super::key::Key;
use super::parameters;
use super::tokens::Token;
use crate::error::Result;
use crate::methods::covering::Rule;
use crate::text::quoted;

/// Of the values that are compared in all the constraints.
const MAX_COMPARISONS: usize = 2_000_000;
const RELATIONS: [(&str, &[Ordering]); 6] = [
    ("=", &[Equal]),
    ("<>", &[Less, Greater]),
    ("<", &[Less]),
    ("<=", &[Less, Equal]),
    (">", &[Greater]),
    (">=", &[Greater, Equal]),
];

impl Reader<'_> {
    pub fn parameter(&mut self) -> Result<usize> {
        let Some(Token::Name(name)) = self.next() else {
            return Err(self.fault("Write a parameter as Size: 1, 2 and a condition as [Size] = 1."));
        };
        parameters::find(self.parameters, name)
            .ok_or_else(|| self.fault(format!("There is no parameter {}.", quoted(name))))
    }

    /// What follows a parameter's name.
    pub fn term(&mut self, parameter: usize) -> Result<Rule> {
        let keys = &self.keys[parameter];
        if self.takes("LIKE") {
            let pattern = self.value()?.text;
            self.count(keys.iter().map(|key| 1 + key.text.len() * pattern.len() / 16).sum())?;
            let pattern = WildMatch::new(&pattern);
            return Ok(Rule::Among(parameter, keys.iter().map(|key| pattern.matches(&key.text)).collect()));
        }
        if self.takes("IN") {
            self.needs("{", "Follow IN with values in braces, such as {1, 2}.")?;
            let values = self.list(",", |reader| reader.value_of(parameter))?;
            self.needs("}", "Put commas between the values, and a } after them.")?;
            return self.among(parameter, &values, &[Equal]);
        }
        let Some((sign, wanted)) = RELATIONS.into_iter().find(|(sign, _)| self.takes(sign)) else {
            return Err(self.fault("Follow the parameter with =, <>, <, <=, >, >=, IN or LIKE."));
        };
        let is_ordering = !["=", "<>"].contains(&sign);
        let check_kind = |reader: &Self, other: &Key| match keys[0].number.is_some() == other.number.is_some()
        {
            false if is_ordering => Err(reader.fault(format!("{sign} cannot compare a number with text."))),
            _ => Ok(()),
        };
        if let [(_, Token::Name(_)), ..] = self.tokens {
            let other = self.parameter()?;
            let others = &self.keys[other];
            check_kind(self, &others[0])?;
            let with = |(value, key)| {
                let matching = self.among(parameter, std::slice::from_ref(key), wanted)?;
                self.count(others.len())?;
                Ok(Rule::All(vec![Rule::is(other, value, others.len()), matching]))
            };
            return others.iter().enumerate().map(with).collect::<Result<_>>().map(Rule::Any);
        }
        let is_text = keys[0].number.is_none() && matches!(self.tokens, [(_, Token::Text(_)), ..]);
        let value = if is_ordering { self.value() } else { self.value_of(parameter) }?;
        if !is_text {
            check_kind(self, &value)?;
        }
        self.among(parameter, &[value], wanted)
    }

    fn value(&mut self) -> Result<Key> {
        match self.next() {
            Some(Token::Text(text)) => Ok(Key::new(text)),
            Some(Token::Word(word)) if Key::new(word).number.is_some() => Ok(Key::new(word)),
            _ => Err(self.fault("A value must be a number, or text in straight quotes such as \"red\".")),
        }
    }

    /// Warns of one that the parameter does not have.
    fn value_of(&mut self, parameter: usize) -> Result<Key> {
        let value = self.value()?;
        self.count(self.keys[parameter].len())?;
        if !self.keys[parameter].iter().any(|key| key.compare(&value).is_eq()) {
            let (name, value) = (quoted(self.parameters[parameter].name), quoted(&value.text));
            self.worked.warn(format!("Line {}: {name} has no value whose first name is {value}.", self.line));
        }
        Ok(value)
    }

    fn among(&mut self, parameter: usize, values: &[Key], wanted: &[Ordering]) -> Result<Rule> {
        self.count(20 + self.keys[parameter].len() * values.len())?;
        let passes = |key: &Key| values.iter().any(|value| wanted.contains(&key.compare(value)));
        Ok(Rule::Among(parameter, self.keys[parameter].iter().map(passes).collect()))
    }

    fn count(&mut self, comparisons: usize) -> Result<()> {
        self.comparisons += comparisons;
        if self.comparisons > MAX_COMPARISONS {
            return Err(self.fault("The constraints compare too many values. Use fewer of either."));
        }
        Ok(())
    }
}

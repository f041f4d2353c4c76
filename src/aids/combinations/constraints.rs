//! PICT's constraint grammar. NOT binds most tightly, then AND, then OR.

use super::key::Key;
use super::parameters::Parameter;
use super::tokens::Token;
use crate::aids::source;
use crate::aids::worked::Worked;
use crate::error::{Error, Result};
use crate::methods::covering::Rule;

const MAX_DEPTH: usize = 50;

pub struct Reader<'a> {
    /// Those still to read, each with its line.
    pub tokens: &'a [(usize, Token<'a>)],
    /// That of the last token read.
    pub line: usize,
    pub parameters: &'a [Parameter<'a>],
    pub keys: &'a [Vec<Key>],
    pub comparisons: usize,
    pub worked: &'a mut Worked,
}

/// Each rule with the line on which it starts.
pub fn read(
    tokens: &[(usize, Token)],
    parameters: &[Parameter],
    worked: &mut Worked,
) -> Result<Vec<(usize, Rule)>> {
    let keys: Vec<Vec<Key>> = parameters.iter().map(Key::all).collect();
    let mut reader = Reader { tokens, line: 0, parameters, keys: &keys, comparisons: 0, worked };
    let mut rules = vec![];
    while let Some(&(line, _)) = reader.tokens.first() {
        rules.push((line, reader.constraint()?));
    }
    Ok(rules)
}

impl<'a> Reader<'a> {
    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        source::fault_at(self.line, cause)
    }

    pub fn next(&mut self) -> Option<&'a Token<'a>> {
        let (line, token) = self.tokens.split_off_first()?;
        self.line = *line;
        Some(token)
    }

    pub fn takes(&mut self, word: &str) -> bool {
        matches!(self.tokens, [(_, Token::Word(next)), ..] if next.eq_ignore_ascii_case(word))
            && self.next().is_some()
    }

    pub fn needs(&mut self, word: &str, cause: &str) -> Result<()> {
        if self.takes(word) { Ok(()) } else { Err(self.fault(cause)) }
    }

    fn constraint(&mut self) -> Result<Rule> {
        let is_conditional = self.takes("IF");
        let mut rule = self.predicate(0)?;
        if is_conditional {
            self.needs("THEN", "Follow the condition with THEN, or join the next one with AND or OR.")?;
            let mut branches = vec![Rule::Any(vec![rule.clone().negated(), self.predicate(0)?])];
            if self.takes("ELSE") {
                branches.push(Rule::Any(vec![rule, self.predicate(0)?]));
            }
            rule = Rule::All(branches);
        }
        self.needs(";", "End the constraint with a semicolon.").map(|()| rule)
    }

    pub fn list<T>(
        &mut self,
        between: &str,
        mut entry: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut entries = vec![entry(self)?];
        while self.takes(between) {
            entries.push(entry(self)?);
        }
        Ok(entries)
    }

    fn predicate(&mut self, depth: usize) -> Result<Rule> {
        self.list("OR", |reader| reader.list("AND", |reader| reader.clause(depth)).map(Rule::All))
            .map(Rule::Any)
    }

    fn clause(&mut self, depth: usize) -> Result<Rule> {
        if depth > MAX_DEPTH {
            Err(self.fault(format!("Brackets and NOT can go {MAX_DEPTH} deep at most.")))
        } else if self.takes("NOT") {
            self.clause(depth + 1).map(Rule::negated)
        } else if self.takes("(") {
            let rule = self.predicate(depth + 1)?;
            self.needs(")", "Close the ( with a ).").map(|()| rule)
        } else {
            let parameter = self.parameter()?;
            if self.takes("NOT") { self.term(parameter).map(Rule::negated) } else { self.term(parameter) }
        }
    }
}

//! Expressions of AND, OR and NOT, which bind in the order NOT, AND, OR.

use std::iter::Peekable;

use crate::text::quoted;

const MAX_DEPTH: usize = 50;

#[derive(Clone, Debug)]
pub enum Expression {
    Node(usize),
    Not(Box<Expression>),
    All(Vec<Expression>),
    Any(Vec<Expression>),
}

type Lookup<'a> = &'a dyn Fn(&str) -> Result<usize, String>;

impl Expression {
    pub fn read(text: &str, find: Lookup) -> Result<Self, String> {
        let text = text.to_lowercase().replace('(', " ( ").replace(')', " ) ");
        let mut parser = Parser { words: text.split_whitespace().peekable(), find };
        let expression = parser.any(0)?;
        match parser.words.next() {
            None => Ok(expression),
            Some(")") => Err("Remove a “)”, or add its “(”.".into()),
            Some(word) => Err(format!("Put “and” or “or” before {}.", quoted(word))),
        }
    }

    /// Its truth in 64 combinations at once, with one bit for each.
    pub fn truth(&self, nodes: &[u64]) -> u64 {
        match self {
            Self::Node(node) => nodes[*node],
            Self::Not(inner) => !inner.truth(nodes),
            Self::All(parts) => parts.iter().fold(!0, |all, part| all & part.truth(nodes)),
            Self::Any(parts) => parts.iter().fold(0, |any, part| any | part.truth(nodes)),
        }
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Node(_) => 1,
            Self::Not(inner) => 1 + inner.size(),
            Self::All(parts) | Self::Any(parts) => 1 + parts.iter().map(Self::size).sum::<usize>(),
        }
    }

    /// The nodes that it names, each with the operators that lead from it to the result, such as "not, and".
    pub fn inputs(&self) -> Vec<(usize, String)> {
        let (parts, operator) = match self {
            Self::Node(node) => return vec![(*node, String::new())],
            Self::Not(inner) => (std::slice::from_ref(&**inner), "not"),
            Self::All(parts) => (&parts[..], "and"),
            Self::Any(parts) => (&parts[..], "or"),
        };
        let label =
            |inner: String| if inner.is_empty() { operator.into() } else { format!("{inner}, {operator}") };
        parts.iter().flat_map(Self::inputs).map(|(node, inner)| (node, label(inner))).collect()
    }
}

struct Parser<'a> {
    words: Peekable<std::str::SplitWhitespace<'a>>,
    find: Lookup<'a>,
}

impl Parser<'_> {
    fn any(&mut self, depth: usize) -> Result<Expression, String> {
        self.joined("or", Expression::Any, |parser| {
            parser.joined("and", Expression::All, |parser| parser.one(depth))
        })
    }

    fn joined(
        &mut self,
        word: &str,
        join: fn(Vec<Expression>) -> Expression,
        part: impl Fn(&mut Self) -> Result<Expression, String>,
    ) -> Result<Expression, String> {
        let mut parts = vec![part(self)?];
        while self.words.next_if_eq(&word).is_some() {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn one(&mut self, depth: usize) -> Result<Expression, String> {
        match self.words.next() {
            _ if depth > MAX_DEPTH => Err(format!("Nest brackets and “not” at most {MAX_DEPTH} deep.")),
            None => Err("Add a name at the end.".into()),
            Some(word @ ("and" | "or" | ")")) => Err(format!("Put a name before “{word}”.")),
            Some("not") => Ok(Expression::Not(self.one(depth + 1)?.into())),
            Some("(") => {
                let inner = self.any(depth + 1)?;
                self.words.next_if_eq(&")").map(|_| inner).ok_or_else(|| "Add a “)”, “and” or “or”.".into())
            }
            Some(name) => (self.find)(name).map(Expression::Node),
        }
    }
}

//! A sentence in which keys lead to their pages. Programs and exports get its plain text.

use std::fmt;
use std::ops::Add;

use askama::Template;
use serde::{Serialize, Serializer};

/// Runs of text, each perhaps with a path within the project.
#[derive(Clone)]
pub struct Reason(Vec<(String, Option<String>)>);

impl Reason {
    pub fn link(key: &str, path: String) -> Self {
        Self(vec![(key.to_owned(), Some(path))])
    }

    /// As markup, where `base` starts every link.
    pub fn linked<'a>(&'a self, base: &'a str) -> Linked<'a> {
        Linked { parts: &self.0, base }
    }
}

#[derive(Template)]
#[template(path = "matrix/reason.html")]
pub struct Linked<'a> {
    parts: &'a [(String, Option<String>)],
    base: &'a str,
}

impl askama::filters::HtmlSafe for Linked<'_> {}

impl From<&str> for Reason {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<String> for Reason {
    fn from(text: String) -> Self {
        Self(vec![(text, None)])
    }
}

impl<More: Into<Self>> Add<More> for Reason {
    type Output = Self;

    fn add(mut self, more: More) -> Self {
        self.0.extend(more.into().0);
        self
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|(text, _)| out.write_str(text))
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

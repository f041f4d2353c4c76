//! What a column can be taken for.

use std::collections::HashMap;

use super::{Options, words};
use crate::error::{Error, Result};
use crate::formats::items::Wanted;
use crate::text::{fold, quoted};

const NAMES: &[(&str, &str)] =
    &[("id", "Id in another tool"), ("key", "Key in Casebook"), ("revision", "Revision in Casebook")];
const OF_CASES: &[(&str, &str)] = &[
    ("more_text", "More description, under its header"),
    ("subfolder", "Subfolder"),
    ("verifies", "Requirements that it verifies"),
    ("step_action", "Step: do"),
    ("step_expected", "Step: expect"),
    ("step_data", "Step: data"),
    ("step_unit", "Step: unit"),
    ("step_min", "Step: at least"),
    ("step_max", "Step: at most"),
    ("step_shared", "Step: calls shared steps"),
    ("step_number", "Step: number"),
];
const OF_REQUIREMENTS: &[(&str, &str)] =
    &[("more_text", "More text, under its header"), ("outline", "Outline level")];
const REST: &[(&str, &str)] = &[("other", "Custom field"), ("ignore", "Leave out")];

/// Each role with its label.
pub fn roles(options: &Options) -> Vec<(&'static str, &'static str)> {
    let of_kind = if options.wanted == Wanted::Cases { OF_CASES } else { OF_REQUIREMENTS };
    [&fields(options), NAMES, of_kind, REST].concat()
}

fn fields(options: &Options) -> Vec<(&'static str, &'static str)> {
    let title = Some(("title", "Title")).filter(|_| options.fields.iter().all(|(name, _)| *name != "title"));
    title.into_iter().chain(options.fields.iter().copied()).collect()
}

/// The headers that mean something in one import.
pub struct Known {
    pub wanted: Wanted,
    pub fields: Vec<(&'static str, &'static str)>,
    /// Roles in the order in which they choose a column, each with its words, the likeliest first.
    pub words: Vec<(&'static str, Vec<String>)>,
    chosen: HashMap<String, &'static str>,
}

impl Known {
    pub fn new(options: &Options) -> Result<Self> {
        let roles: Vec<_> = roles(options).into_iter().map(|(role, _)| role).collect();
        let choice =
            |(header, role): &(String, String)| match roles.iter().find(|known| **known == fold(role)) {
                Some(role) => Ok((fold(header), *role)),
                None => Err(Error::Invalid(format!(
                    "The column {} cannot be {}. The roles are {}.",
                    quoted(header),
                    quoted(role),
                    roles.join(", ")
                ))),
            };
        let chosen = options.chosen.iter().map(choice).collect::<Result<_>>()?;
        let fields = fields(options);
        let mut words: Vec<(_, Vec<_>)> = words::of(options.wanted)
            .iter()
            .filter(|(role, _)| roles.contains(role))
            .map(|(role, words)| (*role, words.split(' ').map(String::from).collect()))
            .collect();
        for (name, label) in &fields {
            let own = [words::word(label), words::word(name)];
            match words.iter_mut().find(|(role, _)| role == name) {
                Some((_, words)) => drop(words.splice(..0, own)),
                None => words.push((name, own.into())),
            }
        }
        Ok(Self { wanted: options.wanted, fields, words, chosen })
    }

    pub fn chosen(&self, header: &str) -> Option<&'static str> {
        self.chosen.get(&fold(header)).copied()
    }

    pub fn is_field(&self, role: &str) -> bool {
        self.fields.iter().any(|(name, _)| *name == role)
    }

    /// The role that a header would have if it stood alone.
    pub fn role(&self, header: &str) -> Option<&'static str> {
        self.chosen(header).or_else(|| {
            let word = words::word(header);
            let role = self.words.iter().find(|(_, words)| words.contains(&word)).map(|(role, _)| *role);
            role.or_else(|| words::numbered_step(&word).map(|(_, role)| role))
        })
    }
}

//! Reads the settings, and the headings that start inputs.

use super::input::{Input, Kind, UNKNOWN};
use super::scale::Scale;
use crate::aids::decisions::script::{Script, after, key, phrase, set};
use crate::aids::source::{self, Line};
use crate::error::Result;

const MAX_INPUTS: usize = 50;
const MAX_CLASSES: usize = 1_000;
const MAX_RANDOM: usize = 20;

const KINDS: [(&str, Kind); 6] = [
    ("integer", Kind::Ordered(Scale::Integer)),
    ("decimal", Kind::Ordered(Scale::Decimal)),
    ("date", Kind::Ordered(Scale::Date)),
    ("length", Kind::Ordered(Scale::Length)),
    ("set", Kind::Set),
    ("text", Kind::Text),
];

#[derive(Debug, Default)]
pub struct Model {
    pub script: Script,
    pub if_valid: String,
    pub if_invalid: String,
    /// Whether to take one value from each class, in place of its boundary values.
    pub classes_only: bool,
    /// How many values to draw from each range.
    pub random: usize,
    pub seed: String,
    pub inputs: Vec<(Kind, Input)>,
}

pub fn read(text: &str) -> Result<Model> {
    let mut model = Model::default();
    for line in source::lines(text) {
        if model.read_setting(line)? {
            continue;
        }
        let rest = model.read_heading(line)?.unwrap_or(line.text);
        let Some((kind, input)) = model.inputs.last_mut() else { return Err(line.fault(UNKNOWN)) };
        if !rest.is_empty() {
            input.read(*kind, line, rest)?;
        }
        if model.inputs.iter().map(|(_, input)| input.size()).sum::<usize>() > MAX_CLASSES {
            return Err(line.fault(format!("List at most {MAX_CLASSES} classes in all. Split the model.")));
        }
    }
    if model.inputs.is_empty() { Err(source::fault(UNKNOWN)) } else { Ok(model) }
}

impl Model {
    fn read_setting(&mut self, line: Line) -> Result<bool> {
        if let Some(count) = line.setting("random") {
            let count = count.parse().ok().filter(|&count| count <= MAX_RANDOM);
            self.random = count.ok_or_else(|| line.fault(format!("Give a count from 0 to {MAX_RANDOM}.")))?;
        } else if let Some(cover) = line.setting("cover") {
            self.classes_only = match key(cover).as_str() {
                "boundaries" => false,
                "classes" => true,
                _ => return Err(line.fault("Write “cover: boundaries” or “cover: classes”.")),
            };
        } else {
            return Ok(self.script.read(line)?
                || set(line, "if valid", &mut self.if_valid)?
                || set(line, "if invalid", &mut self.if_invalid)?
                || set(line, "seed", &mut self.seed)?);
        }
        Ok(true)
    }

    /// If the line starts an input, what follows its kind.
    fn read_heading<'a>(&mut self, line: Line<'a>) -> Result<Option<&'a str>> {
        let is_name = |name: &str| !name.contains("->") && !name.contains('→') && key(name) != "invalid";
        let Some((name, rest)) = line.text.split_once(':').filter(|(name, _)| is_name(name)) else {
            return Ok(None);
        };
        let Some((kind, rest)) = KINDS.iter().find_map(|&(word, kind)| Some((kind, after(word, rest)?)))
        else {
            return Ok(None);
        };
        let name = phrase(line, name)?;
        if name.is_empty() || self.inputs.iter().any(|(_, input)| key(&input.name) == key(&name)) {
            return Err(line.fault("Give this input a name of its own."));
        }
        if self.inputs.len() == MAX_INPUTS {
            return Err(line.fault(format!("Use at most {MAX_INPUTS} inputs. Split the model.")));
        }
        self.inputs.push((kind, Input { name, line: line.number, ..Default::default() }));
        Ok(Some(rest))
    }
}

//! One operation of a profile, and the lines that describe it.

use indexmap::IndexMap;

use crate::aids::source::Line;
use crate::aids::states::words::{SENTENCE_LIMIT, key, phrase};
use crate::error::Result;
use crate::text::{NAME_LIMIT, comma_list, quoted};

const MAX_STEPS: usize = 30;
const MAX_INPUTS: usize = 20;
const MAX_VALUES: usize = 1_000;
const MAX_RATE: f64 = 1e15;

#[derive(Clone, Copy)]
pub enum Part {
    Rate,
    Do,
    Expect,
    Vary,
    Critical,
}

pub const PARTS: [(&str, Part); 5] = [
    ("rate", Part::Rate),
    ("do", Part::Do),
    ("expect", Part::Expect),
    ("vary", Part::Vary),
    ("critical", Part::Critical),
];

#[derive(Default)]
pub struct Operation {
    pub name: String,
    pub line: usize,
    pub stratum: usize,
    /// For each group, its share times its rate. Empty until a rate is given.
    pub use_by_group: Vec<Option<f64>>,
    /// Each line, what to do, and what to expect.
    pub steps: Vec<(usize, String, Option<String>)>,
    /// The name and values of each input that is drawn at random, by its key.
    pub inputs: IndexMap<String, (String, Vec<String>)>,
    pub critical: bool,
}

impl Operation {
    pub fn weight(&self) -> f64 {
        self.use_by_group.iter().flatten().fold(0.0, |sum, part| sum + part)
    }

    pub fn add(
        &mut self,
        part: Part,
        line: Line,
        text: &str,
        groups: &IndexMap<String, (String, f64)>,
    ) -> Result<()> {
        match part {
            Part::Rate => self.rates(line, text, groups)?,
            Part::Do => {
                self.steps.push((line.number, phrase(line, "what to do", text, SENTENCE_LIMIT)?, None))
            }
            Part::Expect => match self.steps.last_mut() {
                Some((.., result @ None)) => {
                    *result = Some(phrase(line, "what to expect", text, SENTENCE_LIMIT)?)
                }
                _ => return Err(line.fault("Put a “do:” line above each “expect:” line.")),
            },
            Part::Vary => self.vary(line, text)?,
            Part::Critical => match key(text).as_str() {
                answer @ ("yes" | "no") => self.critical = answer == "yes",
                _ => return Err(line.fault("After “critical:”, write yes or no.")),
            },
        }
        if self.steps.len() > MAX_STEPS || self.inputs.len() > MAX_INPUTS {
            let limits = format!("An operation has at most {MAX_STEPS} steps and {MAX_INPUTS} inputs.");
            return Err(line.fault(format!("{limits} Split this one.")));
        }
        Ok(())
    }

    fn rates(&mut self, line: Line, text: &str, groups: &IndexMap<String, (String, f64)>) -> Result<()> {
        let forms = "Write “rate: 5” or “rate: Staff = 5, Guests = 0.2”.";
        let form = || line.fault(format!("{forms} A rate is from 0 to {MAX_RATE:e}, with no comma in it."));
        self.use_by_group.resize(groups.len(), None);
        let mut set = |group: usize, rate: &str| {
            let rate =
                rate.trim().parse().ok().filter(|rate| (0.0..=MAX_RATE).contains(rate)).ok_or_else(form)?;
            match self.use_by_group[group].replace(groups[group].1 * rate) {
                Some(_) => Err(line.fault("This gives the same users a second rate. Keep one.")),
                None => Ok(()),
            }
        };
        if !text.contains('=') {
            return (0..groups.len()).try_for_each(|group| set(group, text));
        }
        comma_list(text).try_for_each(|entry| {
            let (name, rate) = entry.split_once('=').ok_or_else(form)?;
            let unknown = || {
                line.fault(format!("There is no group {}. Add a “group:” line for it.", quoted(name.trim())))
            };
            set(groups.get_index_of(&key(name)).ok_or_else(unknown)?, rate)
        })
    }

    fn vary(&mut self, line: Line, text: &str) -> Result<()> {
        let (name, values) = text.split_once('=').unwrap_or((text, ""));
        let name = phrase(line, "the input's name", name, NAME_LIMIT)?;
        let values = comma_list(values).map(|value| phrase(line, "each value", value, NAME_LIMIT));
        let values = values.collect::<Result<Vec<_>>>()?;
        if !(1..=MAX_VALUES).contains(&values.len()) {
            return Err(
                line.fault(format!("Write “vary: Size = small, large”, with at most {MAX_VALUES} values."))
            );
        }
        match self.inputs.insert(key(&name), (name, values)) {
            Some(_) => Err(line.fault("This operation has that input already. Keep one.")),
            None => Ok(()),
        }
    }
}

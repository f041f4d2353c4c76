//! Casebook's own settings. They are comments, so that the model stays valid for PICT.

use super::parameters::{self, Parameter};
use crate::aids::source::{self, Line};
use crate::aids::worked::Worked;
use crate::error::Result;
use crate::methods::covering::MAX_STRENGTH;
use crate::text::quoted;

#[derive(Default)]
pub struct Step<'a> {
    pub line: usize,
    pub action: &'a str,
    pub expected: Vec<&'a str>,
    /// What should happen instead in a row with an invalid value.
    pub refused: Vec<&'a str>,
}

#[derive(Default)]
pub struct Settings<'a> {
    pub strength: usize,
    pub seed: u64,
    pub title: &'a str,
    pub given: Vec<&'a str>,
    pub steps: Vec<Step<'a>>,
    /// The parameters that the text names in braces.
    pub named: Vec<usize>,
}

impl<'a> Settings<'a> {
    pub fn read(model: &'a str, parameters: &[Parameter], worked: &mut Worked) -> Result<Self> {
        let inputs = parameters.iter().filter(|parameter| !parameter.is_result()).count();
        if inputs == 0 {
            return Err(source::fault("Add a parameter, such as “Colour: red, green, blue”."));
        }
        let mut settings = Self { strength: inputs.min(2), ..Self::default() };
        for (text, number) in model.lines().zip(1..) {
            let Some(text) = text.trim().strip_prefix('#') else { continue };
            let line = Line { number, text };
            let setting = |name| line.setting(name).filter(|value| !value.is_empty());
            let mut pass_over =
                |cause| worked.warn(format!("Line {number}: {cause}, so this is only a comment."));
            if let Some(strength) = setting("strength") {
                let most = inputs.min(MAX_STRENGTH);
                match strength.parse() {
                    Ok(strength) if (1..=most).contains(&strength) => settings.strength = strength,
                    Ok(_) => return Err(line.fault(format!("The strength must be from 1 to {most}."))),
                    Err(_) => pass_over("The strength is not a whole number"),
                }
                continue;
            } else if let Some(seed) = setting("seed") {
                match seed.parse() {
                    Ok(seed) => settings.seed = seed,
                    Err(_) => pass_over("The seed is not a whole number"),
                }
                continue;
            } else if let Some(title) = setting("title") {
                settings.title = title;
                continue;
            } else if let Some(given) = setting("given") {
                settings.given.push(given);
            } else if let Some(action) = setting("do") {
                settings.steps.push(Step { line: number, action, ..Step::default() });
            } else if let Some(result) = setting("expect").or_else(|| setting("refused")) {
                let Some(step) = settings.steps.last_mut() else {
                    pass_over("No “# do:” line comes before it");
                    continue;
                };
                if setting("expect").is_some() {
                    step.expected.push(result)
                } else {
                    step.refused.push(result)
                }
            } else {
                continue;
            }
            for name in in_braces(text) {
                match parameters::find(parameters, name) {
                    Some(parameter) => settings.named.push(parameter),
                    None => worked.warn(format!(
                        "Line {number}: There is no parameter {}, so it stays in its braces.",
                        quoted(name)
                    )),
                }
            }
        }
        settings.named.sort_unstable();
        settings.named.dedup();
        Ok(settings)
    }
}

pub fn in_braces(text: &str) -> impl Iterator<Item = &str> {
    text.split('{').skip(1).filter_map(|part| Some(part.split_once('}')?.0.trim()))
}

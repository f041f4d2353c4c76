//! A PICT model file.

use super::constraints;
use super::parameters::Parameter;
use super::settings::Settings;
use super::tokens::{self, Token};
use crate::aids::source;
use crate::aids::worked::Worked;
use crate::error::Result;
use crate::methods::covering::Rule;

pub struct Pict<'a> {
    /// The inputs, and after them the results.
    pub parameters: Vec<Parameter<'a>>,
    pub inputs: usize,
    /// Those that name only inputs, each with its line.
    pub constraints: Vec<(usize, Rule)>,
    /// Those that name a result. They never rule a row out.
    pub outcomes: Vec<Rule>,
    pub settings: Settings<'a>,
}

impl<'a> Pict<'a> {
    pub fn read(model: &'a str, worked: &mut Worked) -> Result<Self> {
        let model = model.trim_start_matches('\u{feff}');
        let (mut parameters, mut words) = (vec![], vec![]);
        for line in source::lines(model) {
            let is_between_constraints = matches!(words.last(), None | Some((_, Token::Word(";"))));
            if line.text.contains('\0') {
                return Err(line.fault("Remove the character NUL."));
            } else if is_between_constraints && line.text.trim_start().starts_with('{') {
                let advice = "Remove this line. To combine more thoroughly, add “# strength: 3”.";
                return Err(line.fault(format!("Sub-models are not supported. {advice}")));
            } else if line.text.split_once(':').is_some_and(|(name, _)| !name.contains(['[', '"'])) {
                parameters.push(Parameter::read(line, &parameters, worked)?);
            } else {
                words.extend(tokens::read(line)?.into_iter().map(|token| (line.number, token)));
            }
        }
        parameters.sort_by_key(Parameter::is_result);
        let inputs = parameters.partition_point(|parameter| !parameter.is_result());
        let (constraints, outcomes): (Vec<_>, Vec<_>) = constraints::read(&words, &parameters, worked)?
            .into_iter()
            .partition(|(_, rule)| rule.parameters().iter().all(|&parameter| parameter < inputs));
        let outcomes = outcomes.into_iter().map(|(_, rule)| rule).collect();
        Ok(Self {
            settings: Settings::read(model, &parameters, worked)?,
            parameters,
            inputs,
            constraints,
            outcomes,
        })
    }

    pub fn sizes(&self) -> Vec<usize> {
        self.parameters.iter().map(|parameter| parameter.values.len()).collect()
    }
}

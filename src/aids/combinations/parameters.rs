//! The lines `Name: value, value`.

use crate::aids::source::Line;
use crate::aids::worked::Worked;
use crate::error::Result;
use crate::methods::covering::{MAX_PARAMETERS, MAX_VALUES};
use crate::text::{self, NAME_LIMIT, quoted};

#[derive(Clone, Copy)]
pub struct Value<'a> {
    /// The first of its names, which is the one that constraints use.
    pub name: &'a str,
    /// All its names, with `|` between them.
    names: &'a str,
    pub weight: u32,
    pub is_invalid: bool,
}

pub struct Parameter<'a> {
    pub name: &'a str,
    folded: String,
    pub values: Vec<Value<'a>>,
}

impl<'a> Value<'a> {
    fn read(text: &'a str) -> Self {
        let weighted = text.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
        let weighted = weighted.and_then(|(names, weight)| Some((names, weight.trim().parse().ok()?)));
        let (marked, weight) = weighted.unwrap_or((text, 1));
        let names = marked.strip_prefix('~').unwrap_or(marked);
        let name = names.split('|').next().unwrap_or(names).trim();
        Self { name, names, weight, is_invalid: marked.starts_with('~') }
    }

    /// Its names take turns.
    pub fn alias(&self, turn: usize) -> &'a str {
        self.names.split('|').nth(turn % self.names.split('|').count()).unwrap_or(self.name).trim()
    }
}

impl<'a> Parameter<'a> {
    pub fn read(line: Line<'a>, earlier: &[Self], worked: &mut Worked) -> Result<Self> {
        let (name, list) = line.text.split_once(':').unwrap_or_default();
        let name = name.trim();
        let require = |holds: bool, cause: &str| if holds { Ok(()) } else { Err(line.fault(cause)) };
        let is_short = |text: &str| text.chars().count() <= NAME_LIMIT;
        require(
            earlier.len() < MAX_PARAMETERS,
            &format!("A model can have {MAX_PARAMETERS} parameters at most."),
        )?;
        require(!name.is_empty(), "Put the parameter's name before the colon.")?;
        require(is_short(name), &format!("Shorten the name to {NAME_LIMIT} characters."))?;
        require(find(earlier, name).is_none(), &format!("There is already a parameter {}.", quoted(name)))?;
        let has_order = name.rsplit_once('@').is_some_and(|(_, order)| order.trim().parse::<u32>().is_ok());
        require(
            !has_order,
            "A parameter cannot have its own strength. Remove the @, and use “# strength:”.",
        )?;
        require(!list.trim().is_empty(), "List the values after the colon, with commas between them.")?;
        let (mut values, mut repeated) = (Vec::<Value>::new(), None);
        for entry in list.split(',').map(str::trim) {
            require(is_short(entry), &format!("Shorten {} to {NAME_LIMIT} characters.", quoted(entry)))?;
            let inner = entry.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
            let reused = inner.and_then(|name| find(earlier, name.trim()));
            for value in
                reused.map_or_else(|| vec![Value::read(entry)], |other| earlier[other].values.clone())
            {
                if values.iter().any(|other| other.name == value.name) {
                    require(
                        reused.is_none(),
                        &format!("{} repeats the value {}.", quoted(entry), quoted(value.name)),
                    )?;
                    repeated = Some(value.name);
                    continue;
                }
                if value.name.is_empty() {
                    worked.say(format!("Line {}: {} has an empty value.", line.number, quoted(name)));
                }
                if reused.is_none() && inner.is_some() {
                    let cause = "names no earlier parameter, so it is taken as a value";
                    worked.say(format!("Line {}: {} {cause}.", line.number, quoted(entry)));
                }
                values.push(value);
            }
            require(
                values.len() <= MAX_VALUES,
                &format!("A parameter can have {MAX_VALUES} values at most."),
            )?;
        }
        if let Some(value) = repeated {
            worked.warn(format!("Line {}: {} is listed twice, and counts once.", line.number, quoted(value)));
        }
        require(values.iter().any(|value| !value.is_invalid), "Add a valid value: one without ~.")?;
        Ok(Self { name, folded: text::fold(name), values })
    }

    /// Whether the constraints work out its value, rather than the array choosing it.
    pub fn is_result(&self) -> bool {
        self.name.starts_with('$')
    }
}

pub fn find(parameters: &[Parameter], name: &str) -> Option<usize> {
    let folded = text::fold(name);
    parameters.iter().position(|parameter| parameter.folded == folded)
}

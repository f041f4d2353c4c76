//! What a row must satisfy.

#[derive(Clone, Debug)]
pub enum Rule {
    /// A parameter, and whether each of its values passes.
    Among(usize, Vec<bool>),
    Not(Box<Rule>),
    All(Vec<Rule>),
    Any(Vec<Rule>),
}

impl Rule {
    pub fn is(parameter: usize, value: usize, size: usize) -> Self {
        Self::Among(parameter, (0..size).map(|other| other == value).collect())
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn holds(&self, row: &[usize]) -> bool {
        match self {
            Self::Among(parameter, passes) => passes[row[*parameter]],
            Self::Not(rule) => !rule.holds(row),
            Self::All(rules) => rules.iter().all(|rule| rule.holds(row)),
            Self::Any(rules) => rules.iter().any(|rule| rule.holds(row)),
        }
    }

    /// The parameter of each term.
    pub fn parameters(&self) -> Vec<usize> {
        match self {
            Self::Among(parameter, _) => vec![*parameter],
            Self::Not(rule) => rule.parameters(),
            Self::All(rules) | Self::Any(rules) => rules.iter().flat_map(Self::parameters).collect(),
        }
    }

    /// The same rule, where each parameter has only the values that are listed for it.
    pub fn within(&self, values: &[Vec<usize>]) -> Self {
        let each = |rules: &[Self]| rules.iter().map(|rule| rule.within(values)).collect();
        match self {
            Self::Among(parameter, passes) => {
                Self::Among(*parameter, values[*parameter].iter().map(|&value| passes[value]).collect())
            }
            Self::Not(rule) => rule.within(values).negated(),
            Self::All(rules) => Self::All(each(rules)),
            Self::Any(rules) => Self::Any(each(rules)),
        }
    }
}

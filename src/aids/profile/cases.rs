//! A profile's cases: those of the sampling plan, and one more for each critical operation.

use indexmap::IndexMap;

use super::operation::Operation;
use super::plan::Plan;
use super::read::Profile;
use crate::aids::states::machine::excess;
use crate::aids::states::words::{SENTENCE_LIMIT, key, title};
use crate::aids::usage::chance::Draws;
use crate::aids::worked::Generated;
use crate::text::quoted;

const FILLED_LIMIT: usize = 2 * SENTENCE_LIMIT;

/// The name and the drawn value of each input, by its key.
type Drawn<'a> = IndexMap<&'a String, (&'a String, &'a String)>;

/// The cases, or the obstacle to them.
pub fn generate(profile: &Profile, plan: &Plan) -> Result<Vec<Generated>, String> {
    let all = || profile.operations.iter().enumerate();
    let sampled = all()
        .flat_map(|(index, _)| (1..=plan.operations[index].tests).map(move |number| (index, Some(number))));
    let critical = all().filter(|(_, operation)| operation.critical).map(|(index, _)| (index, None));
    let wanted: Vec<_> = sampled.chain(critical).collect();
    if profile.tests.is_none() || wanted.is_empty() {
        return Err("Say how many tests to share out, with a line such as “tests: 50”.".into());
    }
    if let Some(excess) = excess(wanted.len(), 0) {
        return Err(format!("{excess} Ask for fewer tests, or mark fewer operations as critical."));
    }
    wanted.into_iter().map(|(index, number)| case(profile, index, number)).collect()
}

/// A critical operation's own case has no number.
fn case(profile: &Profile, index: usize, number: Option<usize>) -> Result<Generated, String> {
    let operation = &profile.operations[index];
    let kind = number.map_or("critical".into(), |number| format!("sample {number}"));
    let identity = format!("{kind} {}", key(&operation.name));
    let draws = |input: &str| Draws::new(profile.seed, &format!("{identity}\n{input}"));
    let groups = profile.groups.values().zip(&operation.use_by_group);
    let group = draws("").pick(groups.map(|((name, _), weight)| (name, weight.unwrap_or(0.0))));
    let group = group.filter(|name| !name.is_empty());
    let drawn = operation.inputs.iter().filter_map(|(key, (name, values))| {
        Some((key, (name, draws(key).pick(values.iter().map(|value| (value, 1.0)))?)))
    });
    let drawn: Drawn = drawn.collect();
    let inputs = drawn.values().map(|(name, value)| format!("{name}: {value}"));
    let text =
        profile.given.iter().cloned().chain(group.map(|name| format!("User group: {name}"))).chain(inputs);
    let text = text.collect::<Vec<_>>().join("\n");
    let who = group.map(|name| format!(", by {name}")).unwrap_or_default();
    Ok(Generated {
        title: title(&format!("{}{who} ({kind})", operation.name)),
        identity,
        text,
        steps: steps(operation, &drawn)?,
        covers: vec![vec![index]],
        random: number.is_some(),
        ..Generated::default()
    })
}

fn steps(operation: &Operation, drawn: &Drawn) -> Result<Vec<(String, String)>, String> {
    if operation.steps.is_empty() {
        let (line, name) = (operation.line, quoted(&operation.name));
        return Err(format!(
            "Line {line} does not say how to test {name}. Add “do:” and “expect:” lines below it."
        ));
    }
    let step = |(line, action, result): &(usize, String, Option<String>)| match result {
        Some(result) => fill(action, drawn).zip(fill(result, drawn)).ok_or_else(|| {
            format!(
                "With its values, the step on line {line} has over {FILLED_LIMIT} characters. Shorten it."
            )
        }),
        None => Err(format!("Line {line} does not say what should happen. Add an “expect:” line below it.")),
    };
    operation.steps.iter().map(step).collect()
}

/// Puts each input's value in place of its name in braces, unless that makes the text too long.
fn fill(text: &str, drawn: &Drawn) -> Option<String> {
    let mut parts = text.split('{');
    let mut filled = String::from(parts.next()?);
    for part in parts {
        match part.split_once('}').and_then(|(name, rest)| Some((drawn.get(&key(name))?.1, rest))) {
            Some((value, rest)) => filled.extend([value, rest]),
            None => filled.extend(["{", part]),
        }
    }
    (filled.chars().count() <= FILLED_LIMIT).then_some(filled)
}

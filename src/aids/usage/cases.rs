//! A usage model's cases: the covering suite, and then the random tests.

use xxhash_rust::xxh3::xxh3_128;

use super::chance::Draws;
use crate::aids::states::arrows::Machine;
use crate::aids::states::machine::{TOTAL_STEP_LIMIT, distinct, excess};
use crate::aids::states::words::title;
use crate::aids::worked::{Generated, STEP_LIMIT};
use crate::methods::usage::chain::Chain;
use crate::text::counted;

/// The cases, or the obstacle to them.
pub fn generate(
    machine: &Machine,
    chain: &Chain,
    suite: &[Vec<usize>],
    random: usize,
    seed: u64,
) -> Result<Vec<Generated>, String> {
    if let Some(line) =
        machine.transitions.iter().filter(|arc| arc.result.is_none()).map(|arc| arc.line.number).min()
    {
        return Err(format!(
            "Line {line} does not say what should happen. End it with a slash and the result."
        ));
    }
    if suite.iter().any(|walk| walk.len() > STEP_LIMIT) {
        return Err(format!(
            "A test of the covering suite has more than {STEP_LIMIT} steps. Split the model."
        ));
    }
    let (mut steps, mut sample) = (suite.iter().map(Vec::len).sum(), vec![]);
    if let Some(excess) = excess(suite.len(), steps) {
        return Err(format!("{excess} Split the model."));
    }
    if let Some(excess) = excess(suite.len() + random, 0) {
        return Err(format!("{excess} Ask for fewer random tests."));
    }
    for number in 1..=random {
        let walk = draw(chain, seed, number).ok_or_else(|| {
            format!(
                "Random test {number} has more than {STEP_LIMIT} steps. Leaving it out, cutting it or trying \
                 another seed would bias the sample. Model a shorter use, such as a single task."
            )
        })?;
        steps += walk.len();
        if steps > TOTAL_STEP_LIMIT {
            return Err(format!(
                "With random test {number}, the limit of {TOTAL_STEP_LIMIT} steps is passed. Ask for fewer."
            ));
        }
        sample.push(walk);
    }
    let covering = suite.iter().map(|walk| case(machine, walk, "cover", "Covering test"));
    let drawn = sample.iter().zip(1..).map(|(walk, number)| {
        let case = case(machine, walk, &format!("random {seed} {number}"), &format!("Random test {number}"));
        Generated { text: format!("{}\nDrawn with the seed {seed}.", case.text), random: true, ..case }
    });
    Ok(covering.chain(drawn).collect())
}

/// None if the walk does not end within the limit.
fn draw(chain: &Chain, seed: u64, number: usize) -> Option<Vec<usize>> {
    let (mut draws, mut state, mut walk) = (Draws::new(seed, &number.to_string()), chain.start, vec![]);
    while state != chain.end && walk.len() < STEP_LIMIT {
        let arc =
            draws.pick(chain.graph.leaving[state].iter().map(|&arc| (arc, chain.probabilities[arc])))?;
        state = chain.graph.arcs[arc].1;
        walk.push(arc);
    }
    (state == chain.end).then_some(walk)
}

/// A walk that takes other arcs is another case.
fn case(machine: &Machine, walk: &[usize], kind: &str, name: &str) -> Generated {
    let arcs = || walk.iter().map(|&arc| &machine.transitions[arc]);
    let route = arcs().map(|arc| arc.identity.as_str()).collect::<Vec<_>>().join("\n");
    let events = arcs().map(|arc| arc.event.as_str()).collect::<Vec<_>>().join(", ");
    Generated {
        identity: format!("{kind} {:032x}", xxh3_128(route.as_bytes())),
        title: title(&format!("{name} ({}): {events}", counted(walk.len(), "step"))),
        covers: vec![distinct(walk.iter().copied())],
        ..machine.case(walk)
    }
}

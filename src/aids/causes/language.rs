//! Reads a cause-effect graph. Its lines may come in any order.

use itertools::Itertools;

use super::expression::Expression;
use super::graph::{Constraint, Graph, Node, Role};
use crate::aids::decisions::script::{after, entries, key, phrase, set};
use crate::aids::decisions::suite::Settings;
use crate::aids::source::{self, Line};
use crate::error::Result;
use crate::text::quoted;

const MAX_CAUSES: usize = 20;
const MAX_EFFECTS: usize = 64;
const MAX_BETWEEN: usize = 200;
/// Names and operators, in expressions and constraints.
const MAX_TERMS: usize = 5_000;

#[derive(Debug, Default)]
pub struct Model {
    pub graph: Graph,
    pub settings: Settings,
    /// What happens when no effect does.
    pub otherwise: String,
}

pub fn read(text: &str) -> Result<Model> {
    let (mut model, mut relations) = (Model::default(), vec![]);
    for line in source::lines(text) {
        let roles = [("cause", Role::Cause), ("effect", Role::Effect)];
        if let Some((rest, role)) =
            roles.iter().find_map(|&(word, role)| Some((after(word, line.text)?, role)))
        {
            let (name, text) = rest.split_once(':').unwrap_or((rest, ""));
            model.graph.declare(line, name.trim(), text, role)?;
        } else if !(model.settings.read(line)? || set(line, "otherwise", &mut model.otherwise)?) {
            relations.push(line);
        }
    }
    let graph = &mut model.graph;
    for &line in &relations {
        if let Some((name, _)) = line.text.split_once('=').filter(|(name, _)| graph.find(name).is_err()) {
            graph.declare(line, name.trim(), "", Role::Between)?;
        }
    }
    let mut terms = 0;
    for line in relations {
        terms += graph.relate(line).map_err(|cause| line.fault(cause))?;
        if terms > MAX_TERMS {
            return Err(line.fault(format!("Use at most {MAX_TERMS} names and operators in all.")));
        }
    }
    if let Some(node) =
        graph.nodes.values().find(|node| node.role == Role::Effect && node.definition.is_none())
    {
        return Err(source::fault_at(
            node.line,
            format!("Say when this happens, on a line “{} = …”.", node.name),
        ));
    }
    if graph.all(Role::Cause).is_empty() || graph.all(Role::Effect).is_empty() {
        return Err(source::fault("Add a cause and an effect, such as “cause paid: The bill is paid”."));
    }
    Ok(model)
}

impl Graph {
    fn declare(&mut self, line: Line, name: &str, text: &str, role: Role) -> Result<()> {
        let is_word =
            !name.is_empty() && !name.contains(|it: char| it.is_whitespace() || "(),=:".contains(it));
        if !is_word || ["and", "or", "not", "requires", "masks", "cause", "effect"].contains(&&*key(name)) {
            return Err(
                line.fault("Use a name of one word that is not a keyword, as in “cause paid: It is paid”.")
            );
        }
        let (limit, nouns) = match role {
            Role::Cause => (MAX_CAUSES, "causes"),
            Role::Between => (MAX_BETWEEN, "intermediate nodes"),
            Role::Effect => (MAX_EFFECTS, "effects"),
        };
        if self.all(role).len() == limit {
            return Err(line.fault(format!("Use at most {limit} {nouns}. Split the model.")));
        }
        let (name, text) = (phrase(line, name)?, phrase(line, text)?);
        let node = Node { name, text, role, line: line.number, definition: None, masked_by: vec![] };
        match self.nodes.insert(key(&node.name), node) {
            Some(first) => {
                Err(line.fault(format!("Line {} has this name too. Rename one of them.", first.line)))
            }
            None => Ok(()),
        }
    }

    fn find(&self, name: &str) -> Result<usize, String> {
        let unknown =
            || format!("Nothing is named {}. Correct it, or add it as a cause.", quoted(name.trim()));
        self.nodes.get_index_of(&key(name)).ok_or_else(unknown)
    }

    fn find_all(&self, names: &str, role: Role) -> Result<Vec<usize>, String> {
        let found = entries(names).map(|name| match self.find(name)? {
            node if self.nodes[node].role == role => Ok(node),
            _ => Err(format!(
                "{} cannot be here. Masks join effects; other constraints join causes.",
                quoted(name)
            )),
        });
        found.process_results(|found| found.unique().collect())
    }

    /// Reads a definition or a constraint, and counts its terms.
    fn relate(&mut self, line: Line) -> Result<usize, String> {
        if let Some((name, text)) = line.text.split_once('=') {
            let (index, expression) = (self.find(name)?, Expression::read(text, &|name| self.find(name))?);
            let (node, size) = (&mut self.nodes[index], expression.size());
            if node.role == Role::Cause || node.definition.replace(expression).is_some() {
                return Err(format!(
                    "{} is a cause, or already has a line with “=”. Rename it.",
                    quoted(&node.name)
                ));
            }
            return Ok(size);
        }
        let text = key(line.text);
        for (word, at_most, at_least) in
            [("exclusive", true, false), ("inclusive", false, true), ("exactly one", true, true)]
        {
            let Some(names) = after(word, &text) else { continue };
            let causes = self.find_all(names, Role::Cause)?;
            if causes.len() < 2 {
                return Err("List two or more causes, with commas between them.".into());
            }
            self.constraints.extend(at_most.then(|| Constraint::Exclusive(causes.clone())));
            self.constraints.extend(at_least.then(|| Constraint::Inclusive(causes.clone())));
            return Ok(causes.len());
        }
        for (word, role) in [(" requires ", Role::Cause), (" masks ", Role::Effect)] {
            let Some((left, right)) = text.split_once(word) else { continue };
            let (left, right) = (self.find_all(left, role)?, self.find_all(right, role)?);
            for (&from, &to) in left.iter().cartesian_product(&right) {
                match role {
                    Role::Cause => self.constraints.push(Constraint::Requires(from, to)),
                    _ => self.nodes[to].masked_by.push(from),
                }
            }
            return Ok(left.len() * right.len());
        }
        Err("Write a cause, an effect, “name = …”, a constraint or a setting, or start a comment with #."
            .into())
    }
}

//! Definition-use pairs: where a value is set, and where it can be read before it is set again.

use std::collections::{BTreeMap, BTreeSet};

use super::{Aim, Goal, Model};
use crate::aids::{Worked, source};
use crate::error::Result;
use crate::text;

/// The most entries in all the `def` and `use` lists.
const MENTION_LIMIT: usize = 1_000;
const PAIR_LIMIT: usize = 5_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pair {
    variable: usize,
    set_at: usize,
    read_at: usize,
}

pub struct Data {
    names: Vec<String>,
    /// The variables of each node. It reads before it sets.
    sets: Vec<BTreeSet<usize>>,
    reads: Vec<BTreeSet<usize>>,
    pub pairs: Vec<Pair>,
}

impl Data {
    pub fn read(model: &Model, worked: &mut Worked) -> Result<Self> {
        let none = vec![BTreeSet::new(); model.graph.leaving.len()];
        let mut data = Self { names: vec![], sets: none.clone(), reads: none, pairs: vec![] };
        let (mut known, mut mentions) = (BTreeMap::new(), 0);
        for (index, node) in model.dot.nodes.iter().enumerate() {
            for (attribute, lists) in [("def", &mut data.sets), ("use", &mut data.reads)] {
                let Some(value) = node.attributes.get(attribute) else { continue };
                for name in text::comma_list(&value.text) {
                    mentions += 1;
                    if mentions > MENTION_LIMIT {
                        return Err(value
                            .fault(format!("def and use can list at most {MENTION_LIMIT} names in all.")));
                    }
                    let name = text::bounded(&text::one_line(name), 60).replace(char::is_control, " ");
                    lists[index].insert(*known.entry(text::fold(&name)).or_insert_with(|| {
                        data.names.push(name);
                        data.names.len() - 1
                    }));
                }
            }
        }
        data.pairs = data.find_pairs(model, worked)?;
        Ok(data)
    }

    fn find_pairs(&self, model: &Model, worked: &mut Worked) -> Result<Vec<Pair>> {
        let (mut pairs, mut unread, mut unset, entry) = (vec![], vec![], vec![], model.graph.entry);
        for (variable, name) in self.names.iter().enumerate() {
            let having = |lists: &[BTreeSet<usize>]| {
                Vec::from_iter((0..lists.len()).filter(|&node| lists[node].contains(&variable)))
            };
            let place = |node: usize| format!("{} at {}", text::quoted(name), model.dot.nodes[node].quoted());
            let (setters, readers) = (having(&self.sets), having(&self.reads));
            for &set_at in &setters {
                let (way, before) = (self.clear_ways(variable, set_at, model), pairs.len());
                let reached = readers.iter().filter(|&&read_at| way(read_at).is_some());
                pairs.extend(reached.map(|&read_at| Pair { variable, set_at, read_at }));
                unread.extend((pairs.len() == before).then(|| place(set_at)));
                if pairs.len() > PAIR_LIMIT {
                    return Err(source::fault(format!(
                        "There are over {PAIR_LIMIT} definition-use pairs. Split the flow."
                    )));
                }
            }
            let way = self.clear_ways(variable, entry, model);
            let early = |node: usize| node == entry || !setters.contains(&entry) && way(node).is_some();
            unset.extend(readers.into_iter().filter(|&node| early(node)).map(place));
        }
        for (fault, places) in [("Can be read before it is set", unset), ("Set, but never read", unread)] {
            if !places.is_empty() {
                worked.warn(format!("{fault}: {}.", text::cut_middle(&places.join(", "), 500, " … ")));
            }
        }
        Ok(pairs)
    }

    fn clear_ways(
        &self,
        variable: usize,
        start: usize,
        model: &Model,
    ) -> impl Fn(usize) -> Option<Vec<usize>> {
        model.graph.ways_from(start, move |node| !self.sets[node].contains(&variable))
    }

    pub fn goal(&self, pair: Pair, model: &Model) -> Goal {
        let (name, from, to) = (&self.names[pair.variable], pair.set_at, pair.read_at);
        Goal {
            identity: format!("data|{}|{}|{}", text::fold(name), model.key(from), model.key(to)),
            name: format!("Value of {name}: set at {}, read at {}", model.quoted(from), model.quoted(to)),
            aim: Aim::Pair(pair),
        }
    }

    pub fn walk(&self, pair: Pair, model: &Model) -> Vec<usize> {
        let clear = self.clear_ways(pair.variable, pair.set_at, model)(pair.read_at).unwrap_or_default();
        [model.graph.way_to(pair.set_at), clear, model.graph.way_on(pair.read_at)].concat()
    }

    pub fn exercised(&self, walk: &[usize], model: &Model) -> BTreeSet<Pair> {
        let (mut pairs, mut last_set) = (BTreeSet::new(), vec![None; self.names.len()]);
        for node in model.graph.visits(walk) {
            let pair =
                |&variable: &usize| Some(Pair { variable, set_at: last_set[variable]?, read_at: node });
            pairs.extend(self.reads[node].iter().filter_map(pair));
            self.sets[node].iter().for_each(|&variable| last_set[variable] = Some(node));
        }
        pairs
    }
}

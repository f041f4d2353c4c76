//! The language of an operational profile.

use indexmap::IndexMap;

use super::operation::{Operation, PARTS};
use crate::aids::source::{self, Line};
use crate::aids::states::words::{Settings, key, phrase};
use crate::aids::usage::chance;
use crate::aids::worked::CASE_LIMIT;
use crate::error::Result;
use crate::text::{NAME_LIMIT, quoted};

const MAX_GROUPS: usize = 50;
const MAX_OPERATIONS: usize = 2_000;

pub struct Profile {
    /// Each name and share, by its key. A profile that names none has one without a name.
    pub groups: IndexMap<String, (String, f64)>,
    /// Each name, by its key. Operations before the first stratum are in one without a name.
    pub strata: IndexMap<String, String>,
    pub operations: Vec<Operation>,
    pub tests: Option<usize>,
    pub seed: u64,
    pub given: Option<String>,
}

pub fn read(model: &str) -> Result<Profile> {
    let groups = groups(model)?;
    let (mut strata, mut stratum, mut settings) = (IndexMap::new(), String::new(), Settings::default());
    let mut operations = IndexMap::<String, Operation>::new();
    for line in source::lines(model).filter(|line| line.setting("group").is_none()) {
        if let Some(name) = line.setting("stratum") {
            stratum = phrase(line, "the stratum's name", name, NAME_LIMIT)?;
        } else if let Some(name) = line.setting("operation") {
            let name = phrase(line, "the operation's name", name, NAME_LIMIT)?;
            let entry = strata.entry(key(&stratum));
            let operation =
                Operation { name, line: line.number, stratum: entry.index(), ..Operation::default() };
            entry.or_insert_with(|| stratum.clone());
            if let Some(earlier) = operations.insert(key(&operation.name), operation) {
                return Err(
                    line.fault(format!("Line {} has this operation already. Rename one.", earlier.line))
                );
            }
            if operations.len() > MAX_OPERATIONS {
                return Err(
                    line.fault(format!("The limit is {MAX_OPERATIONS} operations. Split the profile."))
                );
            }
        } else if let Some((part, text)) =
            PARTS.iter().find_map(|&(name, part)| Some((part, line.setting(name)?)))
        {
            let (_, operation) =
                operations.last_mut().ok_or_else(|| line.fault("Put an “operation:” line above this."))?;
            operation.add(part, line, text, &groups)?;
        } else {
            settings.add(line)?;
        }
    }
    let (tests, seed, given) =
        (settings.number("tests", CASE_LIMIT)?, chance::seed(&mut settings)?, settings.sentence("given")?);
    let names = "group, stratum, operation, rate, do, expect, vary, critical, tests, seed or given";
    settings.finish(&format!("Start it with {names}, and a colon."))?;
    if let Some(operation) =
        operations.values().find(|operation| operation.use_by_group.is_empty() && !operation.critical)
    {
        let cause =
            format!("{} has no rate. Add a line such as “rate: 5” below it.", quoted(&operation.name));
        return Err(source::fault_at(operation.line, cause));
    }
    if operations.values().all(|operation| operation.weight() == 0.0) {
        return Err(source::fault("Add an “operation:” line, and below it a “rate:” of more than 0."));
    }
    Ok(Profile { groups, strata, operations: operations.into_values().collect(), tests, seed, given })
}

/// In the order of their keys, so that moving a line changes no draw.
fn groups(model: &str) -> Result<IndexMap<String, (String, f64)>> {
    let mut given = IndexMap::<String, (Line, String, Option<f64>)>::new();
    for (line, text) in source::lines(model).filter_map(|line| Some((line, line.setting("group")?))) {
        let (name, share) = text.split_once('=').map_or((text, None), |(name, share)| (name, Some(share)));
        if name.contains([',', '%']) {
            return Err(line.fault("Write one group a line, as “group: Staff = 10%”."));
        }
        let name = phrase(line, "the group's name", name, NAME_LIMIT)?;
        let share = share.map(|share| chance::share(line, share)).transpose()?;
        if let Some((earlier, ..)) = given.insert(key(&name), (line, name, share)) {
            return Err(line.fault(format!("Line {} has this group already. Keep one.", earlier.number)));
        }
        if given.len() > MAX_GROUPS {
            return Err(line.fault(format!("The limit is {MAX_GROUPS} groups. Merge some.")));
        }
    }
    let Some((_, &(first, ..))) = given.first() else {
        return Ok([(String::new(), (String::new(), 1.0))].into());
    };
    given.sort_keys();
    let shares: Vec<_> = given.values().map(|group| group.2).collect();
    let shares = chance::complete(first, "The groups' shares", &shares)?;
    Ok(given.into_iter().zip(shares).map(|((key, (_, name, _)), share)| (key, (name, share))).collect())
}

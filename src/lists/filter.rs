//! Which items a filter's terms let through.

use std::cmp::Ordering;

use foldhash::HashSet;
use memchr::memmem::Finder;

use super::Listed;
use super::catalog::Entry;
use super::columns::{self, Column, Source};
use super::terms::Term;
use crate::error::{Error, Result};
use crate::items::fields::Widget;
use crate::items::{self, Kind};
use crate::verdicts::Verdict;
use crate::{folders, graph, text};

pub type Test<'a> = Box<dyn Fn(&Entry) -> bool + Send + Sync + 'a>;

pub fn has_word<'a>(word: &str) -> Test<'a> {
    let finder = Finder::new(&text::fold(word)).into_owned();
    Box::new(move |entry| finder.find(entry.words.as_bytes()).is_some())
}

/// A term passes an item that has any of its values.
pub async fn test<'a>(listed: &'a Listed<'a>, term: &'a Term) -> Result<Test<'a>> {
    let Some(column) = term.field.as_ref().and_then(|name| listed.column(name)) else {
        return Ok(has_word(&term.value));
    };
    if term.value.trim_matches([',', ' ']).is_empty() {
        return Err(Error::field(
            "q",
            format!("Give a value after {}:, or none for those without one.", column.name),
        ));
    }
    // Free text and folders may hold commas themselves.
    let is_whole = column.choices().is_empty()
        && matches!(
            column.stored(),
            Some((_, Widget::Folder | Widget::Address | Widget::Build | Widget::Branch))
        );
    let mut any = Vec::new();
    for value in if is_whole { vec![term.value.as_str()] } else { text::comma_list(&term.value).collect() } {
        any.push(one(listed, column, value).await?);
    }
    Ok(Box::new(move |entry| any.iter().any(|test| test(entry)) != term.negated))
}

async fn one<'a>(listed: &'a Listed<'a>, column: &'a Column, given: &str) -> Result<Test<'a>> {
    let refuse = |detail: String| Error::field("q", format!("{}:{given} – {detail}", column.name));
    let (choices, is_none) = (column.choices(), given == "none");
    let value = match choices.iter().find(|choice| columns::slug(choice) == columns::slug(given)) {
        Some(choice) => choice.clone(),
        None if choices.is_empty() || is_none => given.to_owned(),
        None => return Err(refuse(format!("choose from {}.", choices.join(", ")))),
    };
    let Some((name, widget)) = column.stored() else { return derived(listed, column, value).await };
    if value == "none" && !choices.contains(&value) || matches!(widget, Widget::Flag) && value == "no" {
        return Ok(Box::new(move |entry| entry.value(name).is_none()));
    }
    let passes: Box<dyn Fn(&str) -> bool + Send + Sync> = match widget {
        Widget::Person => {
            let person = listed
                .glossary
                .find(&value)
                .ok_or_else(|| refuse("give a member's email, me or none.".into()))?
                .stored();
            Box::new(move |own| own == person)
        }
        Widget::Folder => {
            let folder = folders::tidy("q", &value)?;
            Box::new(move |own| folders::below(own, &folder).is_some())
        }
        Widget::Number => {
            let (orders, number) = comparison(&value);
            let number: f64 =
                number.parse().map_err(|_| refuse("give a number, perhaps after <, <=, > or >=.".into()))?;
            Box::new(move |own| own.parse::<f64>().is_ok_and(|own| orders.contains(&own.total_cmp(&number))))
        }
        Widget::Date => {
            let (orders, day) = comparison(&value);
            let day = day
                .parse::<chrono::NaiveDate>()
                .map_err(|_| refuse("give a day such as 2027-01-31, perhaps after <, <=, > or >=.".into()))?
                .to_string();
            Box::new(move |own| orders.contains(&own.cmp(&day)))
        }
        Widget::Address if choices.is_empty() => {
            Box::new(move |own| text::fold(own).contains(&text::fold(&value)))
        }
        _ => Box::new(move |own| text::same(own, &value)),
    };
    Ok(Box::new(move |entry| entry.values(name).any(&passes)))
}

fn comparison(value: &str) -> (&'static [Ordering], &str) {
    use Ordering::*;
    let signs: [(&str, &[Ordering]); 4] =
        [("<=", &[Less, Equal]), (">=", &[Greater, Equal]), ("<", &[Less]), (">", &[Greater])];
    signs
        .into_iter()
        .find_map(|(sign, orders)| Some((orders, value.strip_prefix(sign)?)))
        .unwrap_or((&[Equal], value))
}

async fn derived<'a>(listed: &'a Listed<'a>, column: &Column, value: String) -> Result<Test<'a>> {
    match column.source {
        Source::Verdict => {
            let (verdicts, wanted) =
                (listed.verdicts().await?, serde_json::from_value::<Verdict>(value.into()).ok());
            Ok(Box::new(move |entry| verdicts.get(&entry.id).copied() == wanted))
        }
        Source::Requirement => {
            let (graph, is_none) = (graph::now(listed.access).await?, value == "none");
            let missing = || Error::field("q", items::no_such(Some(Kind::Requirement), &value));
            let root = if is_none {
                None
            } else {
                Some(graph.find(Kind::Requirement, &value).ok_or_else(missing)?.id)
            };
            let below = graph.all(Kind::Requirement).filter(|other| {
                !other.archived
                    && root.is_none_or(|root| graph.lineage(other.id).any(|above| above.id == root))
            });
            let linked: HashSet<i32> = below
                .flat_map(|requirement| graph.links(&requirement).map(|link| link.case).collect::<Vec<_>>())
                .collect();
            Ok(Box::new(move |entry| linked.contains(&entry.id) != is_none))
        }
        _ => {
            let wanted = value == "yes";
            Ok(Box::new(move |entry| entry.automated == wanted))
        }
    }
}

//! Takes what a file has changed into an item, without overwriting what a person has changed. It is pure.

use serde_json::Value;

use super::Side;
use super::origins::{Said, hash};
use super::values::{self, Values};
use crate::documents::workbook;
use crate::items::Content;

/// What the file and the item last had in common.
pub enum Base<'a> {
    /// What the file's last version said.
    Said(&'a Said),
    /// The revision that was exported.
    Exported(&'a Content),
}

pub struct Merged {
    pub content: Content,
    /// The content with the file's value in each field that is in conflict, if any is.
    pub conflict: Option<Content>,
    /// What the file's next version is compared with.
    pub said: Said,
}

fn hashed(value: &Value) -> Option<i64> {
    (!value.is_null()).then(|| hash(&value.to_string()))
}

pub fn merge(current: Content, base: &Base, values: Values, side: Option<Side>) -> Merged {
    let (mut content, mut contested) = (current, vec![]);
    let mut said = if let Base::Said(said) = base { (*said).clone() } else { Said::new() };
    for (slot, mut value) in values {
        let name = hash(&slot);
        let before = match base {
            Base::Said(said) => said.get(&name).copied(),
            Base::Exported(exported) => {
                mend_cuts(&mut value, values::get(exported, &slot));
                hashed(values::get(exported, &slot))
            }
        };
        let (file, own) = (hashed(&value), hashed(values::get(&content, &slot)));
        let is_contested = file != before && own != before && own != file;
        if is_contested {
            contested.push((slot.clone(), value.clone()));
        }
        if file != before && (!is_contested || side == Some(Side::File)) {
            values::set(&mut content, &slot, value);
        }
        if !is_contested || side.is_some() {
            match file {
                Some(file) => said.insert(name, file),
                None => said.remove(&name),
            };
        }
    }
    let conflict = (!contested.is_empty()).then(|| {
        let mut taken = content.clone();
        contested.into_iter().for_each(|(slot, value)| values::set(&mut taken, &slot, value));
        taken
    });
    Merged { content, conflict, said }
}

/// A text that was too long for its cell comes back cut, which is no edit.
fn mend_cuts(value: &mut Value, exported: &Value) {
    match (value, exported) {
        (Value::String(text), Value::String(whole)) if *text == workbook::as_cell(whole) => {
            text.clone_from(whole)
        }
        (Value::Array(rows), Value::Array(whole)) => {
            rows.iter_mut().zip(whole).for_each(|(row, whole)| mend_cuts(row, whole))
        }
        (Value::Object(cells), whole) => {
            cells.iter_mut().for_each(|(name, cell)| mend_cuts(cell, &whole[name]))
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const SLOTS: [&str; 3] = ["text", "folder", "custom.Device"];

    fn version() -> impl Strategy<Value = Values> {
        let value = prop::sample::select(vec![Value::Null, "a".into(), "b".into(), "c".into()]);
        prop::array::uniform3(value)
            .prop_map(|values| SLOTS.map(String::from).into_iter().zip(values).collect())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_persons_edit_stays_and_the_files_others_arrive_once(first in version(), edited in version(), second in version()) {
            let Merged { mut content, said, .. } = merge(Content::default(), &Base::Said(&Said::new()), first.clone(), None);
            edited.iter().for_each(|(slot, value)| values::set(&mut content, slot, value.clone()));
            let once = merge(content, &Base::Said(&said), second.clone(), None);
            for slot in SLOTS {
                prop_assert_eq!(values::get(&once.content, slot), if edited[slot] == first[slot] { &second[slot] } else { &edited[slot] });
            }
            let all_differ = |slot| first[slot] != edited[slot] && edited[slot] != second[slot] && second[slot] != first[slot];
            prop_assert_eq!(once.conflict.is_some(), SLOTS.into_iter().any(all_differ));
            let twice = merge(once.content.clone(), &Base::Said(&once.said), second, None);
            prop_assert!((twice.content, twice.conflict) == (once.content, once.conflict));
        }
    }
}

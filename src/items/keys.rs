//! Keys and aliases: their form, their order, and handing them out.

use strum::VariantArray;

use super::Kind;
use crate::changes::Change;
use crate::error::{Error, Result};
use crate::text;

const LENGTH_LIMIT: usize = 80;
/// Generated keys count on from the highest that was chosen, and need room to do so.
const NUMBER_LIMIT: i64 = 999_999_999_999_999;
/// These follow a collection in an address, just as a key does.
const RESERVED: [&str; 5] = ["new", "import", "start", "preview", "choose"];

pub fn checked(field: &str, given: &str) -> Result<String> {
    let key = text::required(field, given, LENGTH_LIMIT)?;
    if !key.starts_with(char::is_alphanumeric)
        || !key.chars().all(|letter| letter.is_alphanumeric() || "-_.:".contains(letter))
    {
        let advice = "Start with a letter or digit, and use only those and - _ . :";
        return Err(Error::field(field, format!("{} cannot be a key. {advice}", text::quoted(&key))));
    }
    if RESERVED.contains(&text::fold(&key).as_str()) {
        return Err(Error::field(
            field,
            format!("The word {} is reserved. Choose another key.", text::quoted(&key)),
        ));
    }
    Ok(key)
}

/// Text whose byte order is the order in which people count: each number is led by its length.
pub fn sort_key(key: &str) -> String {
    let folded = text::fold(key);
    let mut sortable = Vec::with_capacity(2 * folded.len() + 4);
    for part in folded.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if part[0].is_ascii_digit() {
            let digits = &part[part.iter().take_while(|digit| **digit == b'0').count()..];
            sortable.extend([b'0' + (digits.len() / 10) as u8, b'0' + (digits.len() % 10) as u8]);
            sortable.extend(digits);
        } else {
            sortable.extend(part);
        }
    }
    // The key itself tells `A-1` from `A-01`.
    [&String::from_utf8_lossy(&sortable), " ", &folded].concat()
}

pub async fn generate(
    change: &mut Change<'_>,
    kind: Kind,
    count: usize,
) -> Result<impl Iterator<Item = String> + use<>> {
    let (prefix, count) = (kind.spec().prefix, count as i64);
    let last = sqlx::query_scalar!(
        "INSERT INTO key_counters AS counter VALUES ($1, $2, $3)
         ON CONFLICT (project_id, prefix) DO UPDATE SET last = counter.last + $3 RETURNING last",
        change.project_id(),
        prefix,
        count
    )
    .fetch_one(change.db())
    .await?;
    Ok((last - count + 1..=last).map(move |number| format!("{prefix}-{number}")))
}

/// Makes sure that a key chosen by a person is free, and that it will never be generated.
pub async fn claim(change: &mut Change<'_>, key: &str) -> Result<()> {
    if let Some(holder) =
        super::store::resolve(change.project_id(), change.db(), &[key]).await?.into_values().next()
    {
        return Err(Error::Conflict(format!(
            "The key {key} is taken by the {} {}. Keys are never reused.",
            holder.kind, holder.key
        )));
    }
    reserve(change, &[key]).await
}

/// Makes sure that these keys will never be generated.
pub async fn reserve(change: &mut Change<'_>, keys: &[&str]) -> Result<()> {
    let mut highest = std::collections::BTreeMap::new();
    for (prefix, number) in keys.iter().filter_map(|key| key.rsplit_once('-')) {
        let generated = Kind::VARIANTS
            .iter()
            .map(|kind| kind.spec().prefix)
            .find(|known| known.eq_ignore_ascii_case(prefix));
        if let (Some(prefix), Ok(number)) = (generated, number.parse::<i64>()) {
            highest.entry(prefix).and_modify(|highest| *highest = number.max(*highest)).or_insert(number);
        }
    }
    for (prefix, number) in highest {
        if number > NUMBER_LIMIT {
            return Err(Error::field(
                "key",
                format!("After {prefix}-, a number can be at most {NUMBER_LIMIT}."),
            ));
        }
        sqlx::query!(
            "INSERT INTO key_counters AS counter VALUES ($1, $2, $3)
             ON CONFLICT (project_id, prefix) DO UPDATE SET last = greatest(counter.last, $3)",
            change.project_id(),
            prefix,
            number
        )
        .execute(change.db())
        .await?;
    }
    Ok(())
}

/// Stores aliases that are free, each with its item.
pub async fn add_aliases(change: &mut Change<'_>, aliases: &[(&str, i32)]) -> Result<()> {
    let (folded, items): (Vec<String>, Vec<i32>) =
        aliases.iter().map(|(alias, item)| (text::fold(alias), *item)).unzip();
    sqlx::query!(
        "INSERT INTO aliases SELECT $1, * FROM unnest($2::text[], $3::integer[])",
        change.project_id(),
        &folded,
        &items
    )
    .execute(change.db())
    .await?;
    Ok(())
}

/// Takes an item's aliases from `old` to `new`.
pub async fn set_aliases(change: &mut Change<'_>, item: i32, old: &[&str], new: &[&str]) -> Result<()> {
    if old == new {
        return Ok(());
    }
    let project = change.project_id();
    sqlx::query!("DELETE FROM aliases WHERE project_id = $1 AND item_id = $2", project, item)
        .execute(change.db())
        .await?;
    for alias in new {
        claim(change, alias).await?;
        add_aliases(change, &[(alias, item)]).await?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::sort_key;

    #[test]
    fn keys_sort_as_people_count() {
        let ordered =
            ["SRS-4", "srs-4.2", "SRS-4.2.1", "SRS-4.10", "SRS-10", "TC-02", "TC-2", "TC-2a", "TC-11", "Ü-1"];
        assert!(ordered.is_sorted_by_key(|key| sort_key(key)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn numbered_keys_sort_by_their_numbers(a in prop::collection::vec(0..2_000u64, 1..4), b in prop::collection::vec(0..2_000u64, 1..4)) {
            let key = |numbers: &[u64]| sort_key(&format!("R-{}", numbers.iter().map(u64::to_string).collect::<Vec<_>>().join(".")));
            prop_assert_eq!(key(&a).cmp(&key(&b)), a.cmp(&b));
        }
    }
}

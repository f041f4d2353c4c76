//! A data set: rows of text, given as lists or as lines that were typed or pasted from a spreadsheet.

use foldhash::HashSet;
use serde_json::{Value, json};

use super::content::scalar;
use crate::error::{Error, Result};
use crate::text;

const ROW_LIMIT: usize = 1_000;
const COLUMN_LIMIT: usize = 50;

/// Checks and tidies one. The first row names the columns, and the first cell of each other row names that row.
pub fn read(given: Value, place: &str) -> Result<Value> {
    let refuse = |detail: String| Err(Error::field(place, detail));
    let rows: Vec<Vec<String>> = match given {
        Value::String(typed) => parse(&typed)?,
        Value::Array(rows)
            if rows.iter().all(|row| {
                row.as_array()
                    .is_some_and(|cells| cells.iter().all(|cell| cell.is_string() || cell.is_number()))
            }) =>
        {
            rows.iter().filter_map(Value::as_array).map(|cells| cells.iter().map(scalar).collect()).collect()
        }
        _ => {
            return refuse("Give a list of rows that are lists of text, or the same as lines of CSV.".into());
        }
    };
    let mut rows: Vec<(usize, Vec<String>)> = (1..).zip(rows).collect();
    for (_, row) in &mut rows {
        *row = row.iter().map(|cell| text::line(place, cell, text::TITLE_LIMIT)).collect::<Result<_>>()?;
        row.truncate(row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
    }
    rows.retain(|(_, row)| !row.is_empty());
    let Some(((_, header), body)) = rows.split_first_mut() else { return Ok(Value::Null) };
    if body.is_empty() || body.len() > ROW_LIMIT || header.len() > COLUMN_LIMIT {
        return refuse(format!(
            "Give a row of up to {COLUMN_LIMIT} column names, and from 1 to {ROW_LIMIT} rows below it."
        ));
    }
    let (mut columns, mut names) = (HashSet::default(), HashSet::default());
    if let Some(index) = header
        .iter()
        .position(|name| name.is_empty() || name.contains(['{', '}']) || !columns.insert(text::fold(name)))
    {
        return refuse(format!("Column {} needs a name of its own, without braces.", index + 1));
    }
    for (number, row) in body.iter_mut() {
        if row.len() > header.len() {
            return refuse(format!(
                "Row {number} has {} cells, but only {} columns are named.",
                row.len(),
                header.len()
            ));
        }
        if row[0].is_empty()
            || row[0].chars().count() > text::NAME_LIMIT
            || !names.insert(text::fold(&row[0]))
        {
            return refuse(format!(
                "The first cell of row {number} names it in results, so it must differ from the others, in 1 to {} characters. Add a first column for names.",
                text::NAME_LIMIT
            ));
        }
        row.resize(header.len(), String::new());
    }
    Ok(rows.into_iter().map(|(_, row)| json!(row)).collect())
}

/// The line of names shows what separates the cells.
fn parse(typed: &str) -> Result<Vec<Vec<String>>> {
    let header = typed.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
    let delimiter =
        [b'\t', b',', b';'].into_iter().find(|mark| header.as_bytes().contains(mark)).unwrap_or(b'\t');
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(typed.as_bytes());
    Ok(reader.into_deserialize().collect::<Result<_, _>>()?)
}

/// As lines that `read` takes back. One that is refused in a form is still the text that was typed.
pub fn write(grid: &Value) -> String {
    let Ok(rows) = serde_json::from_value::<Vec<Vec<String>>>(grid.clone()) else { return scalar(grid) };
    let is_plain = rows.first().is_some_and(|header| header.len() > 1 && !header.concat().contains('\t'));
    let mut writer = csv::WriterBuilder::new()
        .delimiter(if is_plain { b',' } else { b'\t' })
        .flexible(true)
        .from_writer(Vec::new());
    for row in &rows {
        // An empty cell at the end shows the separator, even where there is one column.
        let _ = writer.write_record(row.iter().map(String::as_str).chain((!is_plain).then_some("")));
    }
    String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::{read, write};

    #[test]
    fn rows_read_the_same_however_they_were_pasted() {
        for typed in [
            "name,amount\nEUR,\"1,5\"",
            "\u{feff}name\tamount\t\r\n\r\nEUR\t1,5\t\r\n",
            "\nname; amount\nEUR; 1,5\n;\n",
        ] {
            assert_eq!(
                read(typed.into(), "data").unwrap(),
                json!([["name", "amount"], ["EUR", "1,5"]]),
                "{typed}"
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(829), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_form_gives_back_what_it_was_shown(rows in prop::collection::vec(prop::collection::vec("[ab,;\t\" ]{1,4}", 1..3), 2..4)) {
            if let Ok(stored) = read(json!(rows), "data") {
                prop_assert_eq!(read(write(&stored).into(), "data").unwrap(), stored);
            }
        }
    }
}

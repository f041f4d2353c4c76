//! An outline's tables of examples as one data set, and back.

use foldhash::HashSet;

use super::parse::Block;
use crate::error::{Error, Result};
use crate::text;

const COLUMN_LIMIT: usize = 200;

/// The first row names the columns.
pub type Grid = Vec<Vec<String>>;

/// Empty if no table has a row of values.
pub fn merged(tables: &[&Block]) -> Result<Grid> {
    let mut header = Vec::<String>::new();
    for name in tables.iter().flat_map(|table| &table.rows[0]) {
        if header.len() == COLUMN_LIMIT {
            return Err(Error::TooLarge(format!(
                "Line {}: The examples have too many columns.",
                tables[0].line
            )));
        }
        if !header.contains(name) {
            header.push(name.clone());
        }
    }
    let mut grid = vec![];
    for table in tables {
        let places: Vec<_> =
            header.iter().map(|name| table.rows[0].iter().position(|own| own == name)).collect();
        let cells = |row: &Vec<String>| {
            places.iter().map(|place| place.map_or(String::new(), |place| row[place].clone())).collect()
        };
        grid.extend(table.rows[1..].iter().map(cells));
    }
    Ok(if grid.is_empty() { grid } else { named([vec![header], grid].concat()) })
}

/// With a first column of numbers, unless the first cells can name the rows.
fn named(mut grid: Grid) -> Grid {
    let mut seen = HashSet::default();
    let mut is_name = |cell: &String| {
        (1..=text::NAME_LIMIT).contains(&cell.chars().count()) && seen.insert(text::fold(cell))
    };
    if !grid[1..].iter().all(|row| row.first().is_some_and(&mut is_name)) {
        let name =
            if grid[0].iter().any(|name| text::same(name, "Example")) { "Example number" } else { "Example" };
        for (number, row) in grid.iter_mut().enumerate() {
            row.insert(0, if number == 0 { name.into() } else { number.to_string() });
        }
    }
    grid
}

pub fn to_csv(grid: &Grid) -> String {
    let mut writer = csv::Writer::from_writer(vec![]);
    for row in grid {
        // The rows are equally long, and memory does not fail.
        let _ = writer.write_record(row);
    }
    String::from_utf8(writer.into_inner().unwrap_or_default()).unwrap_or_default()
}

/// Without the column of numbers that reading would add again.
pub fn from_csv(data: &str) -> Grid {
    let delimiter =
        if data.lines().next().is_some_and(|header| header.contains('\t')) { b'\t' } else { b',' };
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .flexible(true)
        .delimiter(delimiter)
        .from_reader(data.as_bytes());
    let mut grid: Grid = reader.into_deserialize().flatten().collect();
    let width = grid.first().and_then(|header| header.iter().rposition(|name| !name.is_empty()));
    let Some(last) = width.filter(|_| grid.len() > 1) else { return vec![] };
    grid.iter_mut().for_each(|row| row.resize(last + 1, String::new()));
    let bare: Grid = grid.iter().map(|row| row[1..].to_vec()).collect();
    if last > 0 && named(bare.clone()) == grid { bare } else { grid }
}

/// The name, tags and number of rows of each table: `Paid @fast (2); Refused (3)`. Empty for one bare table.
pub fn groups(tables: &[&Block]) -> String {
    if matches!(tables, [only] if only.name.is_empty() && only.tags.is_empty()) {
        return String::new();
    }
    let groups = tables.iter().map(|table| {
        let tags: String = table.tags.iter().map(|tag| format!(" @{tag}")).collect();
        format!("{}{tags} ({})", table.name.replace('@', "＠"), table.rows.len() - 1).trim().replace(';', ",")
    });
    groups.collect::<Vec<_>>().join("; ")
}

pub struct Group<'a> {
    pub name: &'a str,
    pub tags: &'a str,
    pub rows: &'a [Vec<String>],
}

/// Shares rows out among groups. The last takes those that were added since.
pub fn grouped<'a>(groups: &'a str, mut rows: &'a [Vec<String>]) -> Vec<Group<'a>> {
    let (mut found, mut groups) = (vec![], groups.split(';').peekable());
    while let Some(group) = groups.next().filter(|_| !rows.is_empty()) {
        let (label, count) = group.trim_end_matches(')').rsplit_once('(').unwrap_or((group, ""));
        let count = count.parse().ok().filter(|_| groups.peek().is_some()).unwrap_or(rows.len());
        let (name, tags) = label.split_at(label.find('@').unwrap_or(label.len()));
        let (own, rest) = rows.split_at(count.min(rows.len()));
        found.push(Group { name: name.trim(), tags: tags.trim(), rows: own });
        rows = rest;
    }
    found
}

//! What surrounds a pasted table: a title, the rows "Conditions" and "Actions", and headings that start with `#`.

use super::cells::Cell;
use super::script::after;
use crate::aids::source::{self, Line};
use crate::aids::worked::Worked;
use crate::error::{Error, Result};

const SEPARATORS: [char; 2] = ['|', '\t'];

fn filled(line: Line<'_>) -> impl Iterator<Item = &str> {
    line.text.split(SEPARATORS).map(str::trim).filter(|text| !text.is_empty())
}

/// The lines that start with `#` and have cells: those that are rows, and those that stay comments.
pub fn hashed(model: &str) -> (Vec<Line<'_>>, Vec<Line<'_>>) {
    let all = model.lines().zip(1..).map(|(text, number)| Line { number, text: text.trim_end() });
    let first =
        source::lines(model).find(|line| line.text.contains(SEPARATORS)).map_or(0, |line| line.number);
    all.filter(|&line| line.text.trim_start().starts_with('#') && filled(line).count() > 1).partition(
        |&line| {
            let heads = line.number < first && filled(line).any(|text| after("then", text).is_some());
            filled(line).next().is_some_and(|text| after("# of", text).is_some() || text == "#" && heads)
        },
    )
}

/// The lines from the first that has several cells.
pub fn untitled<'a, 'b>(lines: &'b [Line<'a>], worked: &mut Worked) -> Result<&'b [Line<'a>]> {
    let Some(start) = lines.iter().position(|&line| filled(line).count() > 1) else {
        return match lines.iter().find(|line| line.text.contains([',', ';'])) {
            Some(line) => {
                Err(line.fault("Separate the cells with “|” or tabs, not with commas or semicolons."))
            }
            None => Ok(lines),
        };
    };
    if let Some(title) = lines[..start].iter().find(|line| !line.text.eq_ignore_ascii_case("conditions")) {
        worked.say(format!(
            "The table starts on line {}, so line {} is taken as a title.",
            lines[start].number, title.number
        ));
    }
    Ok(&lines[start..])
}

/// Removes the rows that only say "Conditions" or "Actions", and gives the row at which the actions start.
pub fn take_sections(rows: &mut Vec<Vec<Cell>>) -> Option<usize> {
    let bare = |row: &[Cell]| row[1..].iter().all(|cell| cell.text.is_empty());
    rows.retain(|row| !(row[0].is_any_of(&["conditions"]) && bare(row)));
    let repeats_labels =
        |row: &[Cell]| row[1..].iter().map(|it| it.text).eq(rows[0][1..].iter().map(|it| it.text));
    let is_actions =
        |row: &Vec<Cell>| row[0].is_any_of(&["actions", "action"]) && (bare(row) || repeats_labels(row));
    let at = rows.iter().skip(1).position(is_actions)? + 1;
    rows.remove(at);
    Some(at)
}

/// Why the table does not show where its actions start.
pub fn no_actions(first: Line, rows: &[Vec<Cell>], comments: &[Line]) -> Error {
    let is_then = |text: &str| after("then", text).is_some();
    let find = |is: &dyn Fn(&Cell) -> bool| rows.iter().flatten().copied().find(is);
    if let Some(line) = comments.iter().find(|&&line| filled(line).any(is_then)) {
        line.fault("This starts with “#”, so it is a comment. Start the first heading with a word instead.")
    } else if let Some(cell) = find(&|cell| is_then(cell.text)) {
        cell.fault("The headings must be the first row or column. Remove what comes before them.")
    } else if let Some(cell) = find(&|cell| cell.is_any_of(&["actions"])) {
        cell.fault(
            "“Actions” marks the actions only on a row of its own. Otherwise, keep one row or column of \
             headings, and start the first action's with “then”.",
        )
    } else {
        first.fault("Start the heading of the first action with “then”, as in “Member | then Discount”.")
    }
}

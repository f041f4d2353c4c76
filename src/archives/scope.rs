//! What of the database a project's archive holds: every table with a `project_id`, but for these.

use super::Kind;
use super::tables::Table;

/// They hold rights, secrets, work for other systems, or numbers that count across an instance.
const LEFT_BEHIND: &str = "members notifications refusals testrail_ids waiting_files \
    jobs webhooks deliveries trackers filings mirrors matches shares visits";
const OF_A_PERSON: [&str; 5] = ["id", "email", "name", "admin", "erased"];

pub fn is_carried(table: &Table) -> bool {
    table.is_a_projects() && !LEFT_BEHIND.split_whitespace().any(|name| name == table.name)
}

/// The tables and columns that an archive of this kind has.
pub fn held(kind: Kind, all: &[Table]) -> Vec<Table> {
    let mut tables = all.to_vec();
    if kind == Kind::Project {
        tables.retain_mut(|table| {
            if table.name == "users" {
                table.columns.retain(|column| OF_A_PERSON.contains(&column.as_str()));
            }
            is_carried(table) || ["users", "projects"].contains(&table.name.as_str())
        });
    }
    tables
}

/// The query for a table's rows, of one project or of all.
pub fn rows(table: &Table, project: Option<i32>, all: &[Table]) -> String {
    let select = |replaced: &[(&str, &str)], condition: String| {
        format!("SELECT {} FROM {} WHERE {condition}", table.list(replaced), table.name)
    };
    let Some(project) = project else { return select(&[], "true".into()) };
    let own = format!("project_id = {project}");
    match table.name.as_str() {
        "projects" => select(&[], format!("id = {project}")),
        "users" => {
            let named = all.iter().filter(|table| table.is_a_projects()).flat_map(|table| {
                table.people.iter().map(|column| format!("SELECT {column} FROM {} WHERE {own}", table.name))
            });
            select(&[("admin", "false")], format!("id IN ({})", named.collect::<Vec<_>>().join(" UNION ")))
        }
        // As if their tracker had been removed, so that adding it again brings the links back.
        "issues" => {
            let home = "coalesce(former_home, (SELECT url || ' ' || lower(project) FROM trackers WHERE id = tracker_id))";
            select(&[("tracker_id", "NULL"), ("former_home", home)], own)
        }
        _ => select(&[], own),
    }
}

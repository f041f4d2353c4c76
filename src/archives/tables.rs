//! The tables as PostgreSQL's catalog describes them, so that a new one needs no code here.
//! Every name that goes into a statement comes from here, and none from an archive.

use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, PgConnection, Row};

use crate::database::MIGRATOR;
use crate::error::Result;

#[derive(Clone)]
pub struct Table {
    pub name: String,
    pub columns: Vec<String>,
    /// The column that a sequence fills.
    pub identity: Option<String>,
    /// The columns that refer to `users`.
    pub people: Vec<String>,
    parents: Vec<String>,
}

/// Those of the current schema, each after the ones that it refers to.
pub async fn all(db: &mut PgConnection) -> Result<Vec<Table>> {
    let mut left = sqlx::query_as!(
        Table,
        r#"SELECT relname::text AS "name!",
                  array(SELECT attname::text FROM pg_attribute
                        WHERE attrelid = own.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum) AS "columns!",
                  (SELECT attname::text FROM pg_attribute WHERE attrelid = own.oid AND attidentity <> '' AND NOT attisdropped) AS identity,
                  array(SELECT attname::text FROM pg_constraint JOIN pg_attribute ON (attrelid, attnum) = (conrelid, conkey[1])
                        WHERE conrelid = own.oid AND confrelid = to_regclass('users')) AS "people!",
                  array(SELECT parent.relname::text FROM pg_constraint JOIN pg_class parent ON parent.oid = confrelid
                        WHERE conrelid = own.oid AND confrelid <> own.oid) AS "parents!"
           FROM pg_class own JOIN pg_namespace ON pg_namespace.oid = relnamespace
           WHERE nspname = current_schema() AND relkind IN ('r', 'p') AND NOT relispartition ORDER BY relname"#
    )
    .fetch_all(db)
    .await?;
    left.retain(Table::is_ours);
    let mut ordered = vec![];
    while !left.is_empty() {
        let waits = |table: &Table| left.iter().any(|other| table.parents.contains(&other.name));
        let next = left.iter().position(|table| !waits(table)).unwrap_or(0);
        ordered.push(left.remove(next));
    }
    Ok(ordered)
}

impl Table {
    /// An outside database may hold other programs' tables too.
    fn is_ours(&self) -> bool {
        let makings = [format!("CREATE TABLE {} ", self.name), format!("RENAME TO {};", self.name)];
        MIGRATOR.iter().any(|migration| makings.iter().any(|making| migration.sql.as_str().contains(making)))
    }

    pub fn is_a_projects(&self) -> bool {
        self.columns.iter().any(|column| column == "project_id")
    }

    /// Its columns for a statement, each as its name or as the expression that is given for it.
    pub fn list(&self, replaced: &[(&str, &str)]) -> String {
        let shown = |column: &String| match replaced.iter().find(|(name, _)| name == column) {
            Some((_, expression)) => expression.to_string(),
            None => format!("\"{column}\""),
        };
        self.columns.iter().map(shown).collect::<Vec<_>>().join(", ")
    }

    fn sequence(&self) -> Option<(&str, String)> {
        let column = self.identity.as_deref()?;
        Some((column, format!("pg_get_serial_sequence('{}', '{column}')", self.name)))
    }

    pub async fn last_id(&self, db: &mut PgConnection) -> Result<Option<i64>> {
        let Some((_, sequence)) = self.sequence() else { return Ok(None) };
        Ok(run(db, format!("SELECT pg_sequence_last_value({sequence})")).await?[0].try_get(0)?)
    }

    /// Makes its next id follow both `last` and its rows.
    pub async fn count_on_from(&self, db: &mut PgConnection, last: Option<i64>) -> Result<()> {
        let Some((column, sequence)) = self.sequence() else { return Ok(()) };
        let last = last.map_or("NULL".into(), |last| last.to_string());
        let statement =
            format!("SELECT setval({sequence}, greatest(max({column}), {last})) FROM {}", self.name);
        run(db, statement).await.map(drop)
    }
}

pub async fn run(db: &mut PgConnection, statement: String) -> Result<Vec<PgRow>> {
    Ok(sqlx::raw_sql(AssertSqlSafe(statement)).fetch_all(db).await?)
}

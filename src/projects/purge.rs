//! Removing a whole project for good.

use futures_util::{StreamExt, TryStreamExt};
use sqlx::AssertSqlSafe;

use super::Access;
use crate::accounts::{Admin, erase};
use crate::attachments;
use crate::error::{Error, Result};

/// Every table with a project's rows.
const TABLES: &str = "members changes settings key_counters items aliases revisions archivals links comments attachments \
    builds build_names environments tests merges runs batches uploads blocks details suite_errors withdrawals \
    lanes lane_batches snapshots waivers starting_texts baselines reviews signatures bundles \
    custom_fields folders views watchers notifications run_lines receipts measurements fixes \
    import_settings refusals failures known_causes code_reports code_figures testrail_ids \
    jobs webhooks deliveries trackers issues filings mirrors matches mirror_states \
    transfers origins column_roles waiting_files efforts planted_faults preventions shares visits \
    generated_cases inspection_events checklists assessments";

/// `confirmation` must repeat the project's key.
pub async fn purge(access: &Access, confirmation: &str) -> Result<()> {
    let (admin, project) = (Admin::check(access.user())?, access.project());
    if confirmation != project.key {
        return Err(Error::field("confirm", format!("Give the project's key, {}, to confirm.", project.key)));
    }
    let mut transaction = access.pool().begin().await?;
    sqlx::query!("SELECT id FROM projects WHERE id = $1 FOR UPDATE", project.id)
        .fetch_optional(&mut *transaction)
        .await?;
    // One statement, so that the foreign keys are checked only at its end.
    let deletions: Vec<String> = TABLES
        .split_whitespace()
        .map(|table| format!("from_{table} AS (DELETE FROM {table} WHERE project_id = $1)"))
        .collect();
    let statement =
        AssertSqlSafe(format!("WITH {} DELETE FROM projects WHERE id = $1", deletions.join(", ")));
    sqlx::query(statement).bind(project.id).execute(&mut *transaction).await?;
    erase::note_purge(&mut transaction, &admin, &format!("Purged the project {}", project.key)).await?;
    transaction.commit().await?;
    access.app().graphs.forget(project.id);

    let files = &access.app().files;
    let stored = files.list(Some(&attachments::folder(project.id))).map_ok(|file| file.location).boxed();
    files.delete_stream(stored).try_collect::<Vec<_>>().await?;
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_table_with_a_projects_rows_is_forgotten() {
        let sql: String = crate::database::MIGRATOR.iter().map(|migration| migration.sql.as_str()).collect();
        let tables =
            sql.split("CREATE TABLE ").filter_map(|definition| definition.split_once(" (\n    project_id "));
        assert!(tables.map(|(name, _)| name).eq(super::TABLES.split_whitespace()));
    }
}

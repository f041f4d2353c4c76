//! What the page of an imported run opens on: what changed, and why tests failed.

use super::changed::{Comparison, Difference, Earlier};
use super::sheet::Sheet;
use crate::causes::{Cause, Groups};
use crate::error::Result;
use crate::projects::Access;
use crate::results::listing::Row;
use crate::web::{Listing, Paging};

const TESTS_SHOWN: usize = 5;
const CAUSES_SHOWN: usize = 10;
const MOST_CAUSES_SHOWN: usize = 500;

pub struct Digest {
    pub against: Option<Earlier>,
    pub differences: Vec<(Difference, Listing<Row>)>,
    pub causes: Listing<Cause>,
}

impl Digest {
    /// With `only`, it holds a page of the tests that differ in that way. Otherwise it holds the first few of each.
    pub async fn of(
        access: &Access,
        run: i32,
        sheet: &Sheet,
        only: Option<(Difference, &Paging)>,
        all_causes: bool,
    ) -> Result<Self> {
        let (comparison, few, mut differences) =
            (Comparison::of(access, run, sheet).await?, Paging::first(TESTS_SHOWN), vec![]);
        for difference in
            comparison.tests.keys().filter(|difference| only.is_none_or(|(only, _)| only == **difference))
        {
            let page = comparison
                .page(access, sheet, Some(*difference), only.map_or(&few, |(_, paging)| paging))
                .await?;
            differences.push((*difference, page.rows.map(|row| row.result)));
        }
        let shown = Paging::first(if all_causes { MOST_CAUSES_SHOWN } else { CAUSES_SHOWN });
        let causes = Groups::of(access, sheet).await?.page(access, sheet, &shown).await?;
        Ok(Self { against: comparison.against, differences, causes })
    }
}

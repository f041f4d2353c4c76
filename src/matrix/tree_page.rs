//! The list of requirements, which is a tree.

use askama::Template;
use askama_web::WebTemplate;

use super::{Matrix, RequirementRow, VerdictFilter};
use crate::error::Result;
use crate::items::Kind;
use crate::items::fields::Widget;
use crate::lists::head::Head;
use crate::projects::Access;
use crate::verdicts::ScopeQuery;
use crate::web::{Frame, Here, Listing, Paging, filters};

#[derive(Template, WebTemplate)]
#[template(path = "matrix/tree.html")]
pub struct TreePage {
    frame: Frame,
    here: Here,
    head: Head,
    rows: Listing<RequirementRow>,
}

pub async fn page(access: &Access, frame: Frame, here: Here, head: Head, paging: Paging) -> Result<TreePage> {
    let matrix = Matrix::load(access, &ScopeQuery::default(), paging.pinned_change()?).await?;
    let rows = matrix.page(access, &VerdictFilter::default(), &paging.or_limit(200)).await?;
    Ok(TreePage { frame, here, head, rows })
}

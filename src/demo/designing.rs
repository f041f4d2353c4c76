//! The demonstration's models, and a review that is being planned.

use serde_json::json;

use super::from;
use crate::designs::generate;
use crate::error::Result;
use crate::inspections;
use crate::items::{Kind, save};
use crate::projects::Access;

const TAX: &str = "\
given: A merchant had one paid order last month.
do: Open its invoice

Registered for tax | Number changed since | then Tax number
no                 | -                    | none is shown
yes                | no                   | the present one
yes                | yes                  | the one that it had on that day";

const PAYMENT: &str = "\
start: new
otherwise: It is refused, and the payment stays as it is

new -> authorised: Authorise / The amount is held on the card
authorised -> captured: Capture / The amount is booked
authorised -> cancelled: Cancel / The hold is lifted
captured -> captured: Refund a part / The balance falls by that part
captured -> refunded: Refund the rest / The balance is zero";

pub async fn add(access: &Access) -> Result<()> {
    let designs = [
        json!({"key": "TD-2", "title": "Tax numbers on invoices", "requirements": ["REQ-60"], "technique": "decision_table", "model": TAX}),
        json!({"key": "TD-3", "title": "The life of a payment", "requirements": ["REQ-34"], "technique": "state_model", "model": PAYMENT}),
    ];
    for design in designs {
        save::create(access, Kind::Design, from(design)?).await?;
    }
    generate::generate(access, "TD-2", from(json!({}))?).await?;
    let review = inspections::start(access, vec!["REQ-12".into(), "TC-3".into()], false).await?;
    inspections::act(
        access,
        &review.key,
        from(json!({"action": "appoint", "person": "me", "role": "moderator"}))?,
    )
    .await
}

//! PDF, typeset in a child process: that bounds its time, and gives its memory back afterwards.

use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::Semaphore;

use super::Paper;
use crate::error::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(120);
/// One at a time leaves a core for pages.
static TYPESETTERS: Semaphore = Semaphore::const_new(1);

pub async fn render(paper: &Paper) -> Result<Vec<u8>> {
    let (json, _turn) = (serde_json::to_vec(paper)?, TYPESETTERS.acquire().await?);
    let mut command = Command::new(std::env::current_exe()?);
    let mut child = command
        .arg("typeset")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let work = async {
        if let Some(mut input) = child.stdin.take() {
            // A child that stops reading has failed, and says why below.
            let _ = input.write_all(&json).await;
        }
        child.wait_with_output().await
    };
    let too_long = |_| {
        Error::TooLarge(format!(
            "The PDF took over {} seconds. Export less at a time, or as DOCX.",
            TIME_LIMIT.as_secs()
        ))
    };
    let output = tokio::time::timeout(TIME_LIMIT, work).await.map_err(too_long)??;
    if !output.status.success() {
        let cause = String::from_utf8_lossy(&output.stderr);
        return Err(Error::Invalid(format!(
            "The PDF could not be made ({}): {}",
            output.status,
            cause.trim().trim_start_matches("casebook: ")
        )));
    }
    Ok(output.stdout)
}

/// The child's whole life: a `Paper` on standard input becomes a PDF on standard output.
#[cfg(feature = "pdf")]
pub fn typeset() -> anyhow::Result<()> {
    let json = std::io::read_to_string(std::io::stdin())?;
    let pdf = casebook_pdf::typeset(json.into_bytes()).map_err(anyhow::Error::msg)?;
    Ok(std::io::Write::write_all(&mut std::io::stdout(), &pdf)?)
}

#[cfg(not(feature = "pdf"))]
pub fn typeset() -> anyhow::Result<()> {
    anyhow::bail!("this Casebook was built without its feature `pdf`")
}

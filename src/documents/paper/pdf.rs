//! PDF, typeset in a child process: that bounds its time, and gives its memory back afterwards.

use std::process::Stdio;
use std::time::Duration;

use serde::Serializer;
use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use tokio::sync::Semaphore;
use unicode_segmentation::UnicodeSegmentation;

use super::Paper;
use crate::error::{Error, Result};

const TIME_LIMIT: Duration = Duration::from_secs(120);
/// One at a time leaves a core for pages.
static TYPESETTERS: Semaphore = Semaphore::const_new(1);

pub async fn render(paper: &Paper) -> Result<Vec<u8>> {
    let too_long = |_| {
        Error::TooLarge(format!(
            "The PDF took over {} seconds. Export less at a time, or as DOCX.",
            TIME_LIMIT.as_secs()
        ))
    };
    let busy = |_| Error::Throttled("The server is busy with other PDFs. Try again, or export DOCX.".into());
    let input = postcard::to_stdvec(&(serde_json::to_string(paper)?, &paper.pictures))?;
    let _turn = tokio::time::timeout(TIME_LIMIT, TYPESETTERS.acquire()).await.map_err(busy)??;
    let mut command = Command::new(std::env::current_exe()?);
    let mut child = command
        .arg("typeset")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let work = async {
        if let Some(mut pipe) = child.stdin.take() {
            // A child that stops reading has failed, and says why below.
            let _ = pipe.write_all(&input).await;
        }
        child.wait_with_output().await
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

/// Text as a list of pieces, between which a line may break, so that a long name or a hash stays inside its column.
pub fn in_pieces<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    const LONG_WORD: usize = 24;
    const PIECE: usize = 12;
    // No script has this many marks on one letter, and thousands would take minutes to set.
    const MARKS: usize = 32;
    let mut pieces = vec![String::new()];
    for word in text.split_inclusive([' ', '\n']) {
        if word.chars().nth(LONG_WORD).is_none() {
            pieces.last_mut().into_iter().for_each(|piece| piece.push_str(word));
            continue;
        }
        for part in word.split_inclusive(['_', '.', '/']) {
            for letters in part.graphemes(true).collect::<Vec<_>>().chunks(PIECE) {
                pieces.push(letters.iter().flat_map(|letter| letter.chars().take(MARKS)).collect());
            }
        }
    }
    serializer.collect_seq(pieces)
}

/// The child's whole life: a `Paper` on standard input becomes a PDF on standard output.
#[cfg(feature = "pdf")]
pub fn typeset() -> anyhow::Result<()> {
    let mut input = Vec::new();
    std::io::Read::read_to_end(&mut std::io::stdin(), &mut input)?;
    let (json, pictures) = postcard::from_bytes(&input)?;
    let pdf = casebook_pdf::typeset(json, pictures).map_err(anyhow::Error::msg)?;
    Ok(std::io::Write::write_all(&mut std::io::stdout(), &pdf)?)
}

#[cfg(not(feature = "pdf"))]
pub fn typeset() -> anyhow::Result<()> {
    anyhow::bail!("this Casebook was built without its feature `pdf`")
}

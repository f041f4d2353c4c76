//! `casebook verify`: checks a bundle with no server and no database.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};
use zip::ZipArchive;

use super::MANIFEST;

/// The most that is read of a file which has to be held in memory.
const TEXT_LIMIT: u64 = 16 << 20;

pub fn run(path: &Path) -> Result<()> {
    let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
    let mut zip = ZipArchive::new(file).context("this is not a zip file")?;
    // The library shows one entry for each name, and another program might unpack the other.
    let entries = count_entries(File::open(path)?, zip.central_directory_start())?;
    ensure!(entries == zip.len(), "a file has been added under the name of another");
    let manifest = text(&mut zip, MANIFEST)?;
    let lines = manifest.lines().map(|line| {
        line.split_once("  ").map(|(hash, path)| (path, hash)).context("the manifest is damaged")
    });
    let listed = lines.collect::<Result<BTreeMap<&str, &str>>>()?;
    let mut found = BTreeMap::new();
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index)?;
        let name = entry.name().to_owned();
        let is_folder = name.ends_with('/') && entry.read(&mut [0])? == 0;
        if !is_folder && name != MANIFEST {
            let hash = hash(&mut entry).with_context(|| format!("{name} is damaged"))?;
            match listed.get(name.as_str()) {
                None => bail!("{name} has been added"),
                Some(listed) => ensure!(*listed == hash, "{name} has been changed"),
            }
            found.insert(name, hash);
        }
    }
    if let Some(missing) = listed.keys().find(|path| !found.contains_key(**path)) {
        bail!("{missing} is missing");
    }
    let signed: serde_json::Value = serde_json::from_str(&text(&mut zip, "summary/signatures.json")?)?;
    ensure!(
        found.get("summary/document.json").is_some_and(|hash| signed["hash"] == *hash),
        "the summary is not the one that was signed"
    );
    println!("All {} files match the manifest.", found.len());
    println!("Signed content: {}", found["summary/document.json"]);
    println!("Bundle: {}", hex::encode(Sha256::digest(&manifest)));
    println!("Compare the bundle's hash with the one on the summary's Approval tab.");
    Ok(())
}

/// Counts the records of a zip's central directory. Each has 46 bytes, and three parts whose lengths are among those.
fn count_entries(file: File, start: u64) -> Result<usize> {
    let (mut file, mut record, mut count) = (BufReader::new(file), [0; 46], 0);
    file.seek(SeekFrom::Start(start))?;
    while file.read_exact(&mut record).is_ok() && record.starts_with(b"PK\x01\x02") {
        file.seek_relative(
            [28, 30, 32].iter().map(|&at| i64::from(u16::from_le_bytes([record[at], record[at + 1]]))).sum(),
        )?;
        count += 1;
    }
    Ok(count)
}

fn text(zip: &mut ZipArchive<impl Read + Seek>, name: &str) -> Result<String> {
    let entry = zip.by_name(name).with_context(|| format!("{name} is missing"))?;
    ensure!(entry.size() <= TEXT_LIMIT, "{name} is too large to be Casebook's");
    std::io::read_to_string(entry.take(TEXT_LIMIT)).with_context(|| format!("{name} is damaged"))
}

fn hash(input: &mut impl Read) -> std::io::Result<String> {
    let (mut hash, mut buffer) = (Sha256::new(), vec![0; 1 << 16]);
    loop {
        match input.read(&mut buffer)? {
            0 => return Ok(hex::encode(hash.finalize())),
            length => hash.update(&buffer[..length]),
        }
    }
}

//! Finds the files that reports point to among those of the same upload. No disk is looked at.

use foldhash::{HashMap, HashSet};

/// Of a longer path, only the end is looked at.
const DEPTH_LIMIT: usize = 64;

/// A path as a report wrote it, with the path of that report.
pub struct Pointer<'a> {
    pub report: &'a str,
    pub path: &'a str,
}

pub struct Meant {
    /// An index in the files.
    pub file: usize,
    /// Whether its folders differ from those that the report gave or lies in.
    pub by_name_alone: bool,
}

/// The file that each pointer means. Where that is in doubt it means none, since another test's screenshot
/// would be false evidence.
pub fn resolve(files: &[&str], pointers: &[Pointer]) -> Vec<Option<Meant>> {
    let files: Vec<String> = files.iter().map(|path| plain(path)).collect();
    let (mut whole, mut by_ending) = (HashMap::default(), HashMap::default());
    for (index, path) in files.iter().enumerate() {
        whole.entry(path.as_str()).and_modify(|only| *only = None).or_insert(Some(index));
        for ending in endings(path) {
            by_ending.entry(ending).and_modify(|only| *only = None).or_insert(Some(index));
        }
    }
    let mut meant: HashMap<usize, HashSet<String>> = HashMap::default();
    let found = pointers.iter().map(|Pointer { report, path }| {
        let (beside, path) = (plain(&format!("{report}/../{path}")), plain(path));
        if let Some(exact) = whole.get(&*beside).or_else(|| whole.get(&*path)) {
            return exact.map(|file| (Meant { file, by_name_alone: false }, true));
        }
        // The upload has more folders at the start, or the report has, as in an absolute path.
        let (ending, file) = endings(&path).find_map(|ending| {
            let within = || by_ending.get(ending).filter(|_| ending.contains('/') || ending == path);
            Some((ending, whole.get(ending).or_else(within)?))
        })?;
        let found = Meant { file: (*file)?, by_name_alone: !ending.contains('/') && !report.is_empty() };
        meant.entry(found.file).or_default().insert(path);
        Some((found, false))
    });
    let found: Vec<_> = found.collect();
    let agree = |paths: &HashSet<String>| {
        let longest = paths.iter().max_by_key(|path| path.len());
        longest.is_some_and(|longest| paths.iter().all(|path| endings(longest).any(|ending| ending == path)))
    };
    let agreed: HashSet<usize> =
        meant.iter().filter(|(_, paths)| agree(paths)).map(|(file, _)| *file).collect();
    let is_sure = |(found, exact): &(Meant, bool)| *exact || agreed.contains(&found.file);
    found.into_iter().map(|found| found.filter(is_sure).map(|(found, _)| found)).collect()
}

/// A path, and what is left of it as folders are taken off its start.
fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |rest| Some(rest.split_once('/')?.1))
}

fn plain(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.trim().split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    parts[parts.len().saturating_sub(DEPTH_LIMIT)..].join("/")
}

#[cfg(test)]
mod tests {
    use super::{Pointer, resolve};

    fn found(files: &[&str], paths: &[&str]) -> Vec<Option<usize>> {
        let pointers: Vec<_> =
            paths.iter().map(|path| Pointer { report: "job/out/junit.xml", path }).collect();
        resolve(files, &pointers).into_iter().map(|meant| Some(meant?.file)).collect()
    }

    #[test]
    fn a_file_is_found_beside_its_report_or_by_the_end_of_its_path() {
        let files = ["job/out/a.png", "job/a.png", "job/shots/b.png", "c.log"];
        let paths = [
            "a.png",
            "../a.png",
            r"shots\b.png",
            "/home/ci/work/shots/b.png",
            r"D:\a\c.log",
            "/etc/hostname",
        ];
        assert_eq!(found(&files, &paths), [Some(0), Some(1), Some(2), Some(2), Some(3), None]);
    }

    #[test]
    fn a_file_that_could_be_another_tests_is_not_attached() {
        assert_eq!(found(&["shot.png"], &["pay/shot.png", "refund/shot.png"]), [None, None]);
        assert_eq!(found(&["pay/shot.png"], &["refund/shot.png"]), [None]);
        assert_eq!(found(&["x/shot.png", "y/shot.png"], &["shot.png"]), [None]);
    }
}

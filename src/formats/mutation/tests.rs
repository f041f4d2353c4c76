use super::*;

fn mutation(report: &str) -> Mutation {
    read(report.as_bytes()).unwrap().unwrap().1
}

fn summary(mutation: &Mutation) -> String {
    let survivors = mutation
        .survivors(9)
        .into_iter()
        .map(|it| format!("; {}:{} {}", it.file, it.line.unwrap(), it.description));
    format!("{}/{}{}", mutation.totals().detected, mutation.totals().mutants, survivors.collect::<String>())
}

fn stryker(first_id: usize, statuses: [&str; 3]) -> String {
    let mutant = |line: usize| {
        let (id, status) = (first_id + line, statuses[line - 1]);
        format!(
            r#"{{"id":"{id}","status":"{status}","mutatorName":"Boolean","replacement":"true","location":{{"start":{{"line":{line}}}}}}}"#
        )
    };
    format!(
        r#"{{"files":{{"a.js":{{"source":"","mutants":[{}]}}}},"schemaVersion":1}}"#,
        [1, 2, 3].map(mutant).join(",")
    )
}

#[test]
fn a_mutant_in_two_shards_counts_once_and_is_detected_if_either_did() {
    let mut merged = mutation(&stryker(0, ["Timeout", "NoCoverage", "CompileError"]));
    assert_eq!(summary(&merged), "1/2; a.js:2 Boolean: true");
    merged = postcard::from_bytes(&postcard::to_stdvec(&merged).unwrap()).unwrap();
    merged.merge(mutation(&stryker(7, ["Survived", "Killed", "Survived"])));
    assert_eq!(summary(&merged), "2/3; a.js:3 Boolean: true");
}

#[test]
fn pits_mutants_are_placed_by_package_and_never_merged_within_a_report() {
    let mutant = |status| {
        format!(
            "<mutation status='{status}'><sourceFile>Cart.java</sourceFile><mutatedClass>shop.Cart$Item</mutatedClass>
             <mutatedMethod>add</mutatedMethod><lineNumber>5</lineNumber><description>negated</description></mutation>"
        )
    };
    let report =
        format!("<mutations>{}</mutations>", ["KILLED", "SURVIVED", "NON_VIABLE"].map(mutant).concat());
    assert_eq!(summary(&mutation(&report)), "1/2; shop/Cart.java:5 add: negated");
}

#[test]
fn the_baseline_of_cargo_mutants_is_no_mutant() {
    let report = r#"{"outcomes": [{"scenario": "Baseline", "summary": "Success"}, {"summary": "MissedMutant", "scenario":
        {"Mutant": {"name": "a.rs:2:5: replace + with -", "file": "a.rs", "span": {"start": {"line": 2}}}}}]}"#;
    assert_eq!(summary(&mutation(report)), "0/1; a.rs:2 replace + with -");
    assert!(read(&report.as_bytes()[..90]).unwrap_err().to_string().contains("cut off"));
    assert!(
        read(report.replace("Missed", "Lost").as_bytes()).unwrap_err().to_string().contains("“LostMutant”")
    );
    assert!(read(&b"{\"files\": [\"a.js\"]}"[..]).unwrap().is_none());
}

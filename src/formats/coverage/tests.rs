use super::*;

fn coverage(report: &str) -> Coverage {
    read(report.as_bytes()).unwrap().unwrap().1
}

fn figures(coverage: &Coverage) -> [usize; 4] {
    let totals = coverage.totals();
    [totals.lines_covered, totals.lines_total, totals.branches_covered, totals.branches_total]
}

fn hotspots(coverage: &Coverage) -> Vec<String> {
    let line = |spot: Hotspot| {
        format!(
            "{}:{:?} {} {} {}/{}",
            spot.file, spot.line, spot.name, spot.complexity, spot.lines_missed, spot.lines_total
        )
    };
    coverage.hotspots(9).into_iter().map(line).collect()
}

fn cobertura(path: &str, [first, second]: [u32; 2]) -> String {
    let lines = format!(
        "<lines><line number='3' hits='{first}' condition-coverage='50% ({first}/2)'/><line number='4' hits='{second}'/></lines>"
    );
    format!(
        "<coverage lines-valid='99'><packages><class name='Cart' filename='{path}' complexity='9'>
           <methods><method name='Add' complexity='7'>{lines}</method></methods>{lines}
         </class></packages></coverage>"
    )
}

#[test]
fn shards_merge_by_file_and_line() {
    let mut merged = coverage(&cobertura("src\\Cart.cs", [1, 0]));
    assert_eq!(figures(&merged), [1, 2, 1, 2]);
    assert_eq!(hotspots(&merged), ["src/Cart.cs:Some(3) Cart.Add 7 1/2"]);
    merged = postcard::from_bytes(&postcard::to_stdvec(&merged).unwrap()).unwrap();
    merged.merge(coverage(&cobertura("./src/Cart.cs", [0, 1])));
    assert_eq!((figures(&merged), hotspots(&merged).len()), ([2, 2, 1, 2], 0));
}

#[test]
fn lcovs_branches_merge_one_by_one() {
    let shard = |taken: [&str; 2]| {
        coverage(&format!(
            "TN:\nSF:a.c\nDA:1,1e+06,sum\nDA:2,0\nBRDA:1,0,f(a,b),{}\nBRDA:1,0,1,{}\nend_of_record\n",
            taken[0], taken[1]
        ))
    };
    let mut merged = shard(["3", "-"]);
    assert_eq!(figures(&merged), [1, 2, 1, 2]);
    merged.merge(shard(["0", "1"]));
    assert_eq!(figures(&merged), [1, 2, 2, 2]);
}

#[test]
fn jacocos_methods_are_found_in_their_source_file() {
    let found = coverage(
        "<!DOCTYPE report PUBLIC '-//JACOCO//DTD Report 1.1//EN' 'report.dtd'><report><group><package name='shop'>
           <class name='shop/Cart' sourcefilename='Cart.java'><method name='add' line='5'>
             <counter type='LINE' missed='1' covered='1'/><counter type='COMPLEXITY' missed='2' covered='1'/></method></class>
           <sourcefile name='Cart.java'><line nr='2' ci='0'/><line nr='5' ci='4' mb='1' cb='3'/><line nr='6' ci='0'/></sourcefile>
         </package></group></report>",
    );
    assert_eq!(figures(&found), [1, 3, 3, 4]);
    assert_eq!(hotspots(&found), ["shop/Cart.java:Some(5) Cart.add 3 1/2"]);
}

#[test]
fn other_files_are_passed_over_and_cut_ones_refused() {
    for other in ["", "<testsuite/>", "<coverage><project/></coverage>", "mode: set\n"] {
        assert!(read(other.as_bytes()).unwrap().is_none(), "{other}");
    }
    for cut in ["SF:a.c\nDA:1,1\n", "<coverage><packages>"] {
        assert!(read(cut.as_bytes()).unwrap_err().to_string().contains("cut off"), "{cut}");
    }
}

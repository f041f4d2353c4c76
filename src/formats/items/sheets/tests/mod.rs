mod files;
mod layouts;
mod own;

use rust_xlsxwriter::Workbook;

use super::{Options, columns, read, roles};
use crate::formats::items::{Entry, Parsed, Wanted};

const CASES: Options = Options {
    wanted: Wanted::Cases,
    fields: &[
        ("title", "Title"),
        ("tags", "Tags"),
        ("text", "Description"),
        ("data", "Data set"),
        ("folder", "Folder"),
        ("priority", "Priority"),
        ("test_type", "Type"),
        ("estimate", "Minutes"),
        ("outputs", "Output specifications"),
    ],
    chosen: &[],
};
const REQUIREMENTS: Options = Options {
    wanted: Wanted::Requirements,
    fields: &[("title", "Title"), ("text", "Text"), ("parent", "Parent"), ("heading", "Heading")],
    chosen: &[],
};

fn cases(file: impl AsRef<[u8]>) -> Parsed {
    read(file.as_ref(), &CASES).unwrap().0
}

fn refusal(file: impl AsRef<[u8]>) -> String {
    read(file.as_ref(), &CASES).unwrap_err().to_string()
}

fn steps(entry: &Entry) -> Vec<(&str, &str)> {
    entry.steps.iter().flatten().map(|step| (&*step.action, &*step.expected)).collect()
}

fn field<'a>(parsed: &'a Parsed, name: &str) -> Vec<&'a str> {
    parsed.entries.iter().map(|entry| &*entry.fields[name]).collect()
}

fn doubts(parsed: &Parsed) -> Vec<String> {
    parsed.doubts.iter().map(|doubt| format!("{}: {}", doubt.place, doubt.text)).collect()
}

fn xlsx<Cell: AsRef<str>>(sheets: &[(&str, Vec<Vec<Cell>>)]) -> Vec<u8> {
    let mut book = Workbook::new();
    for (name, rows) in sheets {
        let sheet = book.add_worksheet().set_name(*name).unwrap();
        for (row, cells) in (0..).zip(rows) {
            for (column, cell) in (0..).zip(cells) {
                sheet.write_string(row, column, cell.as_ref()).unwrap();
            }
        }
    }
    book.save_to_buffer().unwrap()
}

#[test]
fn what_is_left_out_is_named() {
    let chosen = [("NOTES".into(), "ignore".into())];
    let file = "Plan 7\n\nID,Title,Steps,Notes,Team,Unused\n1,Pay,Open,old,A,,stray\n,,Close,,B\n2,,Wait\n3,Refund\n";
    let parsed = read(file.as_bytes(), &Options { chosen: &chosen, ..CASES }).unwrap().0;
    assert_eq!(
        doubts(&parsed),
        [
            "Line 1: This row is above the header, and was left out: “Plan 7”.",
            ": The column “Notes” was left out.",
            "Line 4: Cells beyond the last header were left out: “stray”.",
            "Line 5: This row is a further step, so this was left out: “B” in “Team”.",
            "Line 6: This row has no title, and was left out: “2 | Wait”.",
        ]
    );
    assert_eq!(steps(&parsed.entries[0]), [("Open", ""), ("Close", "")]);
    assert_eq!(parsed.entries[1].others, [("Team".into(), String::new())]);
}

#[test]
fn with_no_title_the_columns_are_listed_and_can_be_chosen() {
    let file = b"Plan 7\nWhat,Module,Module\nPay,Shop,Cart\n";
    assert!(refusal(file).contains("are “What”, “Module”, “Module (2)”."), "{}", refusal(file));
    let guessed: Vec<_> =
        columns(file, &CASES).unwrap().into_iter().map(|it| [it.name, it.role, it.sample]).collect();
    assert_eq!(
        guessed,
        [["What", "other", "Pay"], ["Module", "folder", "Shop"], ["Module (2)", "other", "Cart"]]
    );

    let chosen = [("what".into(), "title".into()), ("module (2)".into(), "folder".into())];
    let parsed = read(file, &Options { chosen: &chosen, ..CASES }).unwrap().0;
    assert_eq!((field(&parsed, "title"), field(&parsed, "folder")), (vec!["Pay"], vec!["Cart"]));

    let chosen = [("What".into(), "name".into())];
    let error = read(file, &Options { chosen: &chosen, ..CASES }).unwrap_err().to_string();
    assert!(roles(&CASES).iter().all(|(role, _)| error.contains(role)), "{error}");
}

#[test]
fn sheets_are_folders_and_a_cover_is_no_table() {
    let parsed = cases(xlsx(&[
        ("Cover", vec![vec!["Name", "Shop tests"], vec!["Author", "Ada"]]),
        ("Cart", vec![vec!["Name", "Expected"], vec!["Add", "One item"]]),
        ("Checkout", vec![vec![], vec!["", "Titel", "Priorität"], vec!["", "Pay", "Hoch"]]),
    ]));
    assert_eq!(field(&parsed, "folder"), ["Cart", "Checkout"]);
    assert_eq!(parsed.entries[0].fields["outputs"], "One item");
    assert_eq!(
        (&*parsed.entries[1].place, &*parsed.entries[1].fields["priority"]),
        ("Checkout, line 3", "high")
    );
    assert_eq!(
        doubts(&parsed),
        ["Cover: This sheet was left out: it has no header with a column for the title."]
    );
}

#[test]
fn requirements_find_their_parents() {
    let outline = |file: &str| {
        let entries = read(file.as_bytes(), &REQUIREMENTS).unwrap().0.entries;
        let line = |entry: &Entry| {
            let mark = if entry.fields.contains_key("heading") { "#" } else { "" };
            let parent = entry.parent.map_or("", |parent| &entries[parent].fields["title"]);
            format!("{parent}>{mark}{}", entry.fields["title"])
        };
        entries.iter().map(line).collect::<Vec<_>>().join(" ")
    };
    let headings = "ID,Requirement,Description\nPower\nP-1,Mains,Runs\nP-2\nSound\nS-1,,Beeps";
    assert_eq!(outline(headings), ">#Power Power>Mains >#Sound Sound>Beeps");
    assert_eq!(outline("Level,Text\n1.0,A\n1.1,B\n1.1.1,C\n1.10,D\n2.1,E"), ">A A>B B>C A>D >E");
    assert_eq!(outline("Level,Text\n1,A\n2,B\n3,C\n2,D\n1,E"), ">A A>B B>C A>D >E");
    assert_eq!(outline("Object Number,Object Heading,Object Text\n1,A,\n1.0-1,,B"), ">#A A>B");
    assert_eq!(outline("Summary,Custom field (Requirement ID),Description\nR1,R1,Beeps"), ">Beeps");
}

use std::io::{Cursor, Write};

use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};

use super::{CASES, cases, field, refusal};
use crate::error::Error;
use crate::formats::items::sheets::{grids, read};

fn ods(rows: &str) -> Vec<u8> {
    let content = format!(
        "<office:document-content><table:table table:name='S'>{rows}</table:table></office:document-content>"
    );
    let mut zip = zip::ZipWriter::new(Cursor::new(vec![]));
    for (name, text) in [
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        ("content.xml", &content),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn the_form_of_a_csv_makes_no_difference() {
    let clean = "Title,Steps\nGröße ändern,\"Öffnen; wählen\nund schließen\"\n";
    let utf16: Vec<u8> =
        [0xFEFF].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for file in [
        utf16,
        encoding_rs::WINDOWS_1252.encode(clean).0.into_owned(),
        format!("\u{feff}{clean}").replace('\n', "\r\n").into(),
        format!("sep=^\n{}", clean.replace(',', "^")).into(),
        clean.replace(',', ";").replace("Title", " TITLE ").into(),
        clean.replace(',', "\t").into(),
    ] {
        assert_eq!(cases(file), cases(clean));
    }
}

#[test]
fn lines_are_counted_as_a_spreadsheet_shows_them() {
    for end in ["\n", "\r\n", "\r"] {
        let (_, grids) = grids("\na,\"b\nc\"\n\n , \nd\n".replace('\n', end).as_bytes()).unwrap();
        assert_eq!(grids[0].rows.iter().map(|(line, _)| *line).collect::<Vec<_>>(), [2, 5]);
    }
}

#[test]
fn what_is_no_spreadsheet_is_refused_with_the_cause() {
    for (file, cause) in [
        ("Title,Steps\nA,b\nB,\"open\nC,d\n", "Line 3 opens a quote"),
        ("Title,Steps\nB,\"open\nC,\"d\"\n", "Line 2 opens a quote"),
        ("%PDF-1.7", "not a spreadsheet"),
        ("PK\x03\x04cut", "damaged"),
        (" \n", "empty"),
    ] {
        assert!(refusal(file).contains(cause), "{}", refusal(file));
    }
    assert_eq!(field(&cases("Title\nA 5\" screen"), "title"), ["A 5\" screen"]);
}

#[test]
fn cells_read_as_they_are_shown_however_far_apart() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet();
    let date = ExcelDateTime::from_ymd(2027, 1, 31).unwrap();
    sheet.write(0, 0, 12.0).unwrap().write(0, 1, 0.1 + 0.2).unwrap().write(0, 2, true).unwrap();
    sheet.write_with_format(0, 3, &date, &Format::new().set_num_format("dd/mm/yy")).unwrap();
    sheet.merge_range(1, 0, 2, 1, "Merged", &Format::new()).unwrap();
    sheet.write(1_048_575, 16_383, "Far").unwrap();
    let (format, grids) = grids(&book.save_to_buffer().unwrap()).unwrap();
    let [first, merged, far] = &grids[0].rows[..] else { panic!() };
    assert_eq!(first.1, ["12", "0.3", "true", "2027-01-31"]);
    assert_eq!((format, merged, far.0), ("xlsx", &(2, vec!["Merged".into()]), 1_048_576));
}

#[test]
fn an_ods_is_read_unless_it_spans_too_much() {
    let cell = |text| {
        format!("<table:table-cell office:value-type='string'><text:p>{text}</text:p></table:table-cell>")
    };
    let row = |cells: String| format!("<table:table-row>{cells}</table:table-row>");
    let across = "<table:table-cell table:number-columns-repeated='90'/>";
    let down = format!("<table:table-row table:number-rows-repeated='1000000'>{across}</table:table-row>");
    let table = row(cell("Title")) + &row(cell("Pay")) + &down;
    let parsed = cases(ods(&table));
    assert_eq!((parsed.format, field(&parsed, "title")), ("ods", vec!["Pay"]));
    let far = table + &row(across.to_owned() + &cell("Far"));
    assert!(matches!(grids(&ods(&far)), Err(Error::TooLarge(_))));
}

#[test]
fn an_xls_that_declares_or_reaches_too_much_is_refused_unread() {
    let file = |records: &[u8]| {
        let mut file = cfb::CompoundFile::create(std::io::Cursor::new(vec![])).unwrap();
        std::io::Write::write_all(&mut file.create_stream("Workbook").unwrap(), records).unwrap();
        file.into_inner().into_inner()
    };
    let (dimensions, far_cell) =
        (b"\x00\x02\x0E\0\0\0\0\0\0\0\0\x01\0\0\xFF\0\0\0", b"\xFD\0\x0A\0\xFF\xFF\xFF\xFF\0\0\0\0\0\0");
    for records in [&dimensions[..], far_cell] {
        assert!(matches!(grids(&file(records)), Err(Error::TooLarge(_))));
    }
    assert!(refusal(b"\xD0\xCF\x11\xE0 and no more").contains("damaged"));
}

#[test]
fn too_many_items_or_columns_are_refused() {
    for file in [format!("Title\n{}", "a\n".repeat(200_001)), format!("Title{}a", ",".repeat(20_000))] {
        assert!(matches!(read(file.as_bytes(), &CASES), Err(Error::TooLarge(_))));
    }
}

#[test]
fn what_is_not_in_the_cells_is_named() {
    let mut book = Workbook::new();
    let sheet = book.add_worksheet().write(0, 0, "Title").unwrap();
    sheet.write_url_with_text(1, 0, "https://example.test/pay", "Pay").unwrap();
    sheet.insert_note(1, 0, &rust_xlsxwriter::Note::new("Ask first")).unwrap();
    let row = |text: &str| {
        format!(
            "<table:table-row><table:table-cell office:value-type='string'>{text}</table:table-cell></table:table-row>"
        )
    };
    let linked = "<office:annotation></office:annotation><text:p><text:a>Pay</text:a></text:p>";
    for file in [book.save_to_buffer().unwrap(), ods(&(row("<text:p>Title</text:p>") + &row(linked)))] {
        let doubts: Vec<String> =
            read(&file, &CASES).unwrap().0.doubts.into_iter().map(|doubt| doubt.text).collect();
        assert_eq!(
            doubts,
            ["addresses behind links", "comments on cells"]
                .map(|what| format!("The file's {what} were left out."))
        );
    }
}

/// The file was written with xlwt 1.3.
#[test]
fn an_xls_is_read() {
    let entries = read(include_bytes!("cases.xls"), &CASES).unwrap().0.entries;
    assert_eq!(
        entries.iter().map(|entry| [&entry.place, &entry.id, &entry.fields["title"]]).collect::<Vec<_>>(),
        [["Cases, line 4", "7", "Größe ändern"]]
    );
}

//! Tables as people really save them.
#![cfg(all(
    feature = "gzip",
    feature = "json",
    feature = "npy",
    feature = "parquet",
    feature = "xlsx"
))]

use std::io::Write;

use rust_xlsxwriter::{ExcelDateTime, Format, Formula, Workbook, Worksheet};
use vote_io::source::Source;
use vote_io::table::{Decimal, Encoding, Table, TableOptions};

const CLEAN: &str = "size,weight,kind\n1.5,2000,café\n-2.25,30,old tea\n3,,café\n4.5,50,old tea\n";

const JSON_LINES: &str = r#"{"size": 1.5, "weight": 2000, "kind": "café"}
{"kind": "old tea", "size": -2.25, "weight": 30}
{"size": 3, "kind": "café"}
{"size": "4.5", "weight": 5e1, "kind": "old tea"}
"#;

fn parse(bytes: impl AsRef<[u8]>) -> Table {
    Table::parse(bytes.as_ref(), "t.csv", &TableOptions::default()).unwrap()
}

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    let table = Table::parse(bytes.as_ref(), "t.csv", &TableOptions::default());
    let read_all = |table: Table| {
        (0..table.width()).try_for_each(|column| table.numbers_if_any(column).map(drop))
    };
    table.and_then(read_all).unwrap_err().to_string()
}

/// What each column means.
fn contents(table: &Table) -> Vec<String> {
    let column = |column| match table.numbers_if_any(column).unwrap() {
        Some(numbers) => format!("{numbers:?}"),
        None => format!(
            "{:?}",
            (0..table.rows()).map(|row| table.cell(row, column)).collect::<Vec<_>>()
        ),
    };
    (0..table.width()).map(column).collect()
}

#[track_caller]
fn assert_clean(table: &Table) {
    assert_eq!(contents(table), contents(&parse(CLEAN)));
    assert_eq!(table.names().collect::<Vec<_>>(), ["size", "weight", "kind"]);
}

#[test]
fn every_text_form_gives_the_clean_table() {
    assert_eq!(
        contents(&parse(CLEAN))[..2],
        ["[1.5, -2.25, 3.0, 4.5]", "[2000.0, 30.0, NaN, 50.0]"]
    );
    let european = CLEAN.replace(',', ";").replace('.', ",");
    for text in [
        european.clone(),
        european.replace("2000", "2.000"),
        european.replace("2000", "2\u{a0}000").replace('-', "\u{2212}"),
        format!("sep=;\n{european}"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        CLEAN.replace(',', ", "),
        CLEAN.replace("2000", "\"$2,000\"").replace("-2.25", "(2.25)").replace("4.5", "450%"),
        CLEAN.replace(",,", ",#WERT!,"),
        JSON_LINES.into(),
        format!("[{}]", JSON_LINES.replace("}\n{", "},{")),
        CLEAN.replace(",,", ",NA,"),
        CLEAN.replace(",,", ",?,"),
        CLEAN.replace(",,", ",NaN,"),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",\n"),
        CLEAN.replace('\n', "\n\n,,\n"),
        format!("\u{feff}{CLEAN}"),
        format!("Stock, by size\n\n{CLEAN}"),
        format!("Stock,,\n,,\n{CLEAN}"),
        format!("# {CLEAN}"),
        " size  weight  kind\n  1.5    2000  café\n-2.25      30  old tea\n    3      NA  café\n  4.5      50  old tea\n".into(),
        "size weight kind\n1.5 2000 café\n-2.25 30 \"old tea\"\n3 ? café\n4.5 50 \"old tea\"".into(),
        "% stock\n@RELATION s\n@attribute size real\n@attribute 'weight' numeric\n@attribute kind {café,'old tea'}\n\
         @data\n1.5,2000,café\n-2.25, 30, 'old tea'\n{0 3, 1 ?}\n4.5,50,\"old tea\"\n".into(),
    ] {
        println!("{text}");
        assert_clean(&parse(text));
    }
    assert_clean(&parse(
        format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    ));
}

#[test]
fn numbers_are_read_to_the_last_bit() {
    let mut stream = vote_core::Stream::new(0, 0);
    let cells: Vec<String> = (0..5000)
        .map(|_| {
            let number = stream.normal() * 10f64.powi(stream.below(12) as i32);
            format!("{number:.*}", stream.below(14))
        })
        .collect();
    let expected: Vec<f64> = cells.iter().map(|cell| cell.parse().unwrap()).collect();
    let text = format!("x;y\n{};1\n", cells.join(";1\n"));
    assert_eq!(parse(&text).numbers(0).unwrap(), expected);
    assert_eq!(parse(text.replace('.', ",")).numbers(0).unwrap(), expected);
}

#[test]
fn a_code_page_is_asked_for_and_then_read() {
    let bytes: Vec<u8> = CLEAN.chars().map(|c| c as u8).collect();
    assert!(refusal(&bytes).contains("line 2 is not UTF-8"));
    let options =
        TableOptions { encoding: Encoding::for_label(b"windows-1252"), ..TableOptions::default() };
    assert_clean(&Table::parse(&bytes, "t.csv", &options).unwrap());
}

#[test]
fn a_sheet_with_a_title_and_a_margin_gives_the_clean_table() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet();
    let sheet = workbook.add_worksheet();
    sheet.write(0, 1, "Stock").unwrap();
    for (row, line) in (2..).zip(CLEAN.lines()) {
        for (column, cell) in (1..).zip(line.split(',')) {
            match cell.parse::<f64>() {
                Ok(number) => sheet.write(row, column, number).unwrap(),
                Err(_) => sheet.write(row, column, cell).unwrap(),
            };
        }
    }
    let table = parse(workbook.save_to_buffer().unwrap());
    assert_clean(&table);
    assert_eq!(table.line(0), 4);
}

fn xlsx(fill: impl FnOnce(&mut Worksheet)) -> Vec<u8> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet());
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_sheets_cells_keep_their_types() {
    let table = parse(xlsx(|sheet| {
        sheet.write_row(0, 0, ["x", "y", "code", "at"]).unwrap();
        sheet.write(1, 0, "1,5").unwrap().write(2, 0, 2.125).unwrap();
        sheet.write_column(1, 1, [1.001, 1.003]).unwrap();
        sheet.write_column(1, 2, ["007", "9007199254740993"]).unwrap();
        let (time, format) = (
            ExcelDateTime::from_hms_milli(9, 30, 0, 250).unwrap(),
            Format::new().set_num_format("hh:mm"),
        );
        sheet.write_with_format(1, 3, &time, &format).unwrap();
    }));
    assert_eq!(contents(&table)[..2], ["[1.5, 2.125]", "[1.001, 1.003]"]);
    assert_eq!(
        [table.cell(0, 2), table.cell(1, 2), table.cell(0, 3)],
        ["007", "9007199254740993", "09:30:00.250"]
    );
}

#[test]
fn a_formula_counts_for_its_saved_value_and_is_named_if_it_has_none() {
    let with_result = |result: &str| {
        xlsx(|sheet| {
            sheet.set_formula_result_default(result);
            sheet.write_row(0, 26, ["a", "twice"]).unwrap().write_column(1, 26, [4, 4]).unwrap();
            sheet.write_column(1, 27, ["=AA2*2", "=AA3*2"].map(Formula::new)).unwrap();
        })
    };
    assert_eq!(contents(&parse(with_result("8")))[1], "[8.0, 8.0]");
    for never_calculated in ["", "0"] {
        assert!(refusal(with_result(never_calculated)).contains("cell AB2 holds a formula"));
    }
}

#[test]
fn arff_is_read_as_weka_reads_it() {
    let start =
        "@relation r\n@attribute a real % cm\n@attribute b {'it\\'s' 'x\\ty' 5%} % kinds\n@data\n";
    let rows =
        "1 'it\\'s' % checked\n2,'x\\ty',{2.5}\n{0 3}, {0} % none\n{1 '5\\%'}\n5\t'\\u0035%'%c\n";
    let table = parse(format!("{start}{rows}"));
    assert_eq!(
        contents(&table),
        ["[1.0, 2.0, 3.0, 0.0, 5.0]", r#"["it's", "x\ty", "it's", "5%", "5%"]"#]
    );
    assert_eq!(table.weights().unwrap(), [1.0, 2.5, 0.0, 1.0, 1.0]);

    let lax = parse(
        "@relation r\n@attribute a real\n@attribute b {old tea, 5%}\n@data\n,old tea\n2,5%\n",
    );
    assert_eq!(contents(&lax), ["[NaN, 2.0]", r#"["old tea", "5%"]"#]);
    assert_eq!(lax.weights(), None);
}

#[test]
fn an_open_source_is_read_from_its_start() {
    let source = Source::from_bytes(CLEAN.into());
    assert_clean(&Table::from_source(source, "t.csv", &TableOptions::default()).unwrap());
}

#[test]
fn times_of_day_are_not_taken_for_libsvm() {
    let table = parse("size,at\n1,2024-01-05 12:30\n2,2024-01-06 13:45\n");
    assert_eq!(table.cell(1, 1), "2024-01-06 13:45");
}

#[test]
fn formats_without_names_give_the_same_numbers() {
    let npy = |descr: &str, fortran: &str, data: Vec<u8>| {
        let header =
            format!("{{'descr': '{descr}', 'fortran_order': {fortran}, 'shape': (2, 3), }}\n");
        [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes(), &data].concat()
    };
    let by_rows = npy("<f8", "False", [5f64, 0., 1., 7., 2., -1.].map(f64::to_le_bytes).concat());
    let by_columns = npy(">i2", "True", [5i16, 7, 0, 2, 1, -1].map(i16::to_be_bytes).concat());
    let stamps = npy("<u8", "False", [u64::MAX, 0, 1, 7, 2, 1].map(u64::to_le_bytes).concat());
    assert_eq!(parse(stamps).cell(0, 0), u64::MAX.to_string());
    assert!(refusal(&by_rows[..by_rows.len() - 1]).contains("NumPy"));
    for bytes in
        [b"5,0,1\n7,2,-1\n".to_vec(), b"+1 1:5\n-1 1:7 2:2 # b\n".to_vec(), by_rows, by_columns]
    {
        let table = parse(bytes);
        assert_eq!(contents(&table), ["[5.0, 7.0]", "[0.0, 2.0]", "[1.0, -1.0]"]);
        assert!(!table.has_header() && table.name(1) == "column2");
    }
}

#[test]
fn a_header_is_told_from_a_first_row() {
    for (text, has_header) in [
        (CLEAN.split_once('\n').unwrap().1, false),
        ("colour,ripe\nred,yes\ngreen,no\nred,yes\ngreen,no\n", true),
        ("red,yes\ngreen,no\nred,yes\ngreen,no\n", false),
        ("2019,2020,2021,town\n5,3,4,a\n1,2,1,b\n7,7,2,a\n3,1,1,b\n", true),
        ("x y\na 1 2\nb 3 4\nc 5 6\n", true),
    ] {
        assert_eq!(parse(text).has_header(), has_header, "{text}");
    }
}

#[test]
fn mistakes_are_named_where_they_are() {
    for (text, message) in [
        (
            CLEAN.replace("30", "thirty").replace('\n', "\r\n\r\n"),
            "t.csv: row 5, column \"weight\": \"thirty\" is not a number",
        ),
        (CLEAN.replace("30", "inf"), "row 3, column \"weight\": \"inf\" is infinite"),
        (CLEAN.replace("3,,", "3,"), "line 4 has 2 cells"),
        (CLEAN.replace("3,,", "3,4,5,"), "line 4 has 4 cells"),
        (CLEAN.replace("30,old", "30,\"old"), "line 3: a quote is opened"),
        (CLEAN.replace("weight", "size"), "two columns are called \"size\""),
        ("a;b\n1,234;x\n5,678;y\n".into(), "\"1,234\" may have a decimal comma"),
        ("size,kind\n".into(), "no rows"),
        ("1 1:5 4000000000:1\n".into(), "over the limit"),
        ("\u{1f}\0\0".into(), "not a table: it is binary"),
        ("a\0,\0b\0".into(), "UTF-16"),
        (CLEAN.replace("30", "3\0"), "line 3: it holds a zero byte"),
        ("PAR1\u{15}\0".into(), "Parquet"),
        ("[[1, 2]]".into(), "must be an object"),
        ("{\"size\": {\"0\": 1}}".into(), "JSON by columns"),
        (JSON_LINES.replace("3,", "3"), "line 3: it is not valid JSON"),
        (
            CLEAN.replace("30,old tea", "30,\"").replace("50,old tea", "50,\""),
            "line 3: a quote mark stands",
        ),
        ("PK\u{3}\u{4}".into(), "another kind of zip file"),
        ("@relation r\n@attribute a real\n@data\n1,{heavy}\n".into(), "line 4: braces"),
        ("@relation r\n@attribute a relational\n@data\n1\n".into(), "line 2: a relational"),
    ] {
        assert!(refusal(&text).contains(message), "{}", refusal(&text));
    }
    let options = TableOptions { decimal: Some(Decimal::Comma), ..TableOptions::default() };
    assert_eq!(
        Table::parse(b"a;b\n1,234;x\n", "t", &options).unwrap().numbers(0).unwrap(),
        [1.234]
    );
}

#[test]
fn a_long_table_keeps_its_order_and_line_numbers() {
    let mut text =
        (0..100_000).fold(String::from("n,half\n"), |text, n| text + &format!("{n},{}\n", n / 2));
    assert!(parse(&text).numbers(0).unwrap().into_iter().eq((0..100_000).map(f64::from)));
    text += "oops,1\n";
    assert!(refusal(&text).contains("row 100002, column \"n\""));
}

#[test]
fn mangled_text_gives_an_error_or_a_table_but_never_a_panic() {
    let arff = "@relation r\n@attribute a real\n@attribute 'b' {x,y}\n@data\n1,x\n{0 2, 1 y}\n";
    let pieces = [
        "\"",
        "'",
        ",",
        ";",
        "\n",
        "\r",
        " ",
        "  ",
        "\t",
        "{",
        "}",
        ":",
        "é",
        "\u{feff}",
        "#",
        "%",
        "1e999",
        "(",
        "99999999999",
    ];
    let (mut stream, mut errors) = (vote_core::Stream::new(0, 0), 0);
    for whole in [CLEAN, &CLEAN.replace(',', "  "), arff, "1 1:5 3:2\n-1 2:7\n"].repeat(2500) {
        let mut text: Vec<String> = whole.chars().map(String::from).collect();
        for _ in 0..=stream.below(6) {
            let at = stream.below(text.len());
            text[at] =
                pieces.get(stream.below(pieces.len() + 6)).copied().unwrap_or_default().to_owned();
        }
        let table = Table::parse(text.concat().as_bytes(), "t.csv", &TableOptions::default());
        errors += usize::from(
            table
                .and_then(|table| {
                    (0..table.width()).try_for_each(|column| table.numbers_if_any(column).map(drop))
                })
                .is_err(),
        );
    }
    assert!((1000..9900).contains(&errors), "{errors}");
}

#[test]
fn a_nearly_empty_first_row_is_data_if_there_is_no_header() {
    let options = TableOptions { header: Some(false), ..TableOptions::default() };
    let table = Table::parse(b"a,,,\nb,1,2,3\nc,4,5,6\n", "t.csv", &options).unwrap();
    assert_eq!((table.rows(), &*table.cell(0, 0)), (3, "a"));
}

#[test]
fn gzip_gives_the_clean_table() {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(CLEAN.as_bytes()).unwrap();
    let packed = packer.finish().unwrap();
    assert_clean(&parse(&packed));
    assert!(refusal(&packed[..packed.len() - 9]).contains("cut short"));
}

/// pyarrow wrote it, in two row groups, with a codec for each column.
#[test]
fn parquet_keeps_each_columns_meaning() {
    let bytes = include_bytes!("kinds.parquet");
    let table = parse(bytes);
    let row =
        |row| Vec::from_iter((0..table.width()).map(|column| table.cell(row, column))).join("|");
    assert_eq!(
        row(0),
        "1.5|café|18446744073709551615|-12.34|true|2024-03-15|2024-03-15 13:30:00.250|09:30:00|7"
    );
    assert_eq!((row(2).as_str(), table.name(8)), ("||||||||", "place.floor"));
    assert!(refusal(&bytes[..bytes.len() - 1]).contains("Parquet: it is cut short"));
}

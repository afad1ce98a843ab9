//! Printing how an index did on labelled photos.

use std::io;

use vote_jobs::recognize::{Miss, Named, Tally, TestReport, WrongName, json};

use crate::console::{Console, counted};
use crate::scores::{percent, print_under};

/// The most mistakes of each kind that are shown in the terminal.
const SHOWN: usize = 10;
const HEADINGS: [&str; 3] = ["found", "first wrong", "unknowns named"];

pub(super) fn print(report: &TestReport, as_json: bool, console: &Console) -> io::Result<()> {
    if as_json {
        return console.json(&json::test_report(report));
    }
    print_summary(report, console)?;
    let rows = report.by_min_score.iter().map(|(min_score, tally)| {
        let mark = if *min_score == report.min_score { "(chosen)" } else { "" };
        [&[min_score.to_string()][..], &shares(tally), &[mark.to_owned()]].concat()
    });
    print_under(console, &[&["--min-score"][..], &HEADINGS].concat(), rows)?;

    let headings = ["wrong names", "shows", "named", "score"];
    print_worst(console, headings, report.wrong_names.iter().map(wrong_name_row))?;
    let headings = ["misses", "shows", "nearest", "score"];
    print_worst(console, headings, report.misses.iter().map(miss_row))
}

fn print_summary(report: &TestReport, console: &Console) -> io::Result<()> {
    let Tally { objects, found, known, first_wrong, unknown, unknown_named, .. } = report.tally;
    let mut counts = [
        format!("{found} of {}", counted(objects, "object")),
        format!("{first_wrong} of {} of known objects", counted(known, "photo")),
        format!("{unknown_named} of {}", counted(unknown, "photo")),
    ];
    if report.left_out.unknown > 0 {
        let Tally { unknown, unknown_named, .. } = report.left_out;
        counts[2] += &format!(" ({unknown_named} of {unknown} with their ids left out)");
    }
    let rows = HEADINGS.into_iter().zip(shares(&report.tally)).zip(counts);
    let rows = rows.map(|((name, share), count)| vec![name.to_owned(), share, count]);
    console.table([vec!["photos".to_owned(), report.photos.to_string()]].into_iter().chain(rows))
}

fn shares(tally: &Tally) -> [String; 3] {
    [tally.share_found(), tally.share_first_wrong(), tally.share_unknown_named()].map(percent)
}

fn wrong_name_row(WrongName { photo, shown, named, left_out, .. }: &WrongName) -> Vec<String> {
    let ids = if shown.is_empty() { "nothing known".to_owned() } else { shown.join(", ") };
    let shows = if *left_out { ids + " (left out)" } else { ids };
    [[photo.display().to_string(), shows], id_and_score(named)].concat()
}

fn miss_row(Miss { photo, id, nearest, .. }: &Miss) -> Vec<String> {
    let nearest = nearest.as_ref().map_or(["-"; 2].map(String::from), id_and_score);
    [[photo.display().to_string(), id.clone()], nearest].concat()
}

fn id_and_score(named: &Named) -> [String; 2] {
    [named.id.clone(), format!("{:.3}", named.score)]
}

fn print_worst(
    console: &Console,
    headings: [&str; 4],
    rows: impl ExactSizeIterator<Item = Vec<String>>,
) -> io::Result<()> {
    let count = rows.len();
    if count > 0 {
        print_under(console, &headings, rows.take(SHOWN))?;
    }
    if count > SHOWN {
        console.line(format_args!("and {} more, which --json lists", count - SHOWN))?;
    }
    Ok(())
}

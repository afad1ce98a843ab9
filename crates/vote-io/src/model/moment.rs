//! One date or time of day, as people type it.

use std::borrow::Cow;

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime};

use crate::table::is_no_number;

/// Forms that can be read in only one way. Nobody writes the month first with dots.
const PLAIN: &[&str] = &[
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d-%B-%Y",
    "%d/%B/%Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%A, %d %B %Y",
    "%A, %B %d, %Y",
    "%d-%B-%y",
    "%d %B %y",
    "%d.%m.%y",
];
/// Forms whose date and time cannot be read apart.
const MINGLED: &[&str] =
    &["%a %b %e %T %Y", "%a %b %e %T +0000 %Y", "%Y%m%dT%H%M%S", "%Y%m%dT%H%M%SZ"];
pub(super) const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y"];
pub(super) const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"];
/// Months alone, once a day has been put before them.
const MONTHS: &[&str] = &[
    "%d %Y-%m", "%d %Y/%m", "%d %m/%Y", "%d %m-%Y", "%d %B-%Y", "%d %B %Y", "%d %Y-%B", "%d %B-%y",
];
/// Outside these years, `1234-05` is a code.
const YEARS_OF_MONTHS: std::ops::Range<i32> = 1700..2200;
const TIMES: &[&str] = &["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "PT%HH%MM%SS"];

/// A date, a time of day, or both; neither for a missing cell.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Moment {
    pub(super) date: Option<NaiveDate>,
    pub(super) time: Option<NaiveTime>,
    /// Seconds ahead of UTC.
    pub(super) offset: i32,
    /// Whether the date is only the first of the month that was named.
    pub(super) is_month: bool,
}

pub(super) fn is_blank(cell: &str) -> bool {
    is_no_number(cell) || cell.starts_with("0000-00-00")
}

impl Moment {
    /// `cell` in one of the plain forms, or of `forms`. A year of two digits is one of the hundred
    /// from `first_year`.
    pub(super) fn parse(cell: &str, forms: &[&str], first_year: i32) -> Option<Self> {
        if !cell.contains(|c: char| c.is_ascii_digit()) {
            return None;
        }
        let exact = |cell: &str| {
            let apart =
                forms.iter().chain(PLAIN).find_map(|form| with_date(cell, form, first_year));
            apart.or_else(|| time_of_day(cell)).or_else(|| mingled(cell))
        };
        let loose = || match plainly(cell) {
            Cow::Owned(plain) => exact(&plain).or_else(|| month(&plain, first_year)),
            Cow::Borrowed(_) => month(cell, first_year).or_else(|| lap_time(cell)),
        };
        exact(cell).or_else(loose)
    }
}

fn with_date(cell: &str, form: &str, first_year: i32) -> Option<Moment> {
    let (mut date, rest) = NaiveDate::parse_and_remainder(cell, form).ok()?;
    let has_short_year = form.ends_with("%y");
    // Versions and sizes, such as 1.2.10, would pass for dates with short years.
    let is_too_short = has_short_year && !form.contains('/') && cell.len() - rest.len() < 8;
    if date.year() < 1000 || is_too_short {
        return None;
    }
    if has_short_year {
        date = date.with_year(first_year + (date.year() - first_year).rem_euclid(100))?;
    }
    let clock = match rest.strip_prefix([' ', 'T', ',', ':']) {
        Some(time) => time_of_day(time.trim_start())?,
        None => rest.is_empty().then(Moment::default)?,
    };
    Some(Moment { date: Some(date), ..clock })
}

fn mingled(cell: &str) -> Option<Moment> {
    let both = MINGLED.iter().find_map(|form| NaiveDateTime::parse_from_str(cell, form).ok())?;
    Some(Moment { date: Some(both.date()), time: Some(both.time()), ..Moment::default() })
}

fn month(cell: &str, first_year: i32) -> Option<Moment> {
    let first = format!("01 {cell}");
    let moment = MONTHS.iter().find_map(|form| with_date(&first, form, first_year))?;
    let is_month = moment.time.is_none() && YEARS_OF_MONTHS.contains(&moment.date?.year());
    is_month.then_some(Moment { is_month, ..moment })
}

/// Minutes and seconds, as their fraction shows: `1:23.45`.
fn lap_time(cell: &str) -> Option<Moment> {
    (cell.contains(':') && cell.contains('.')).then(|| time_of_day(&format!("0:{cell}")))?
}

/// `Sep 3 2021` for `Sept. 3rd 2021`.
fn plainly(cell: &str) -> Cow<'_, str> {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let (mut plain, mut rest) = (String::new(), cell);
    while let Some(start) = rest.find(is_letter) {
        let (before, from_word) = rest.split_at(start);
        let (word, after) =
            from_word.split_at(from_word.find(|c| !is_letter(c)).unwrap_or(from_word.len()));
        plain += before;
        plain += match word.to_ascii_lowercase().as_str() {
            "st" | "nd" | "rd" | "th" if before.ends_with(|c: char| c.is_ascii_digit()) => "",
            "sept" => &word[..3],
            _ => word,
        };
        rest = after.strip_prefix('.').unwrap_or(after);
    }
    plain += rest;
    if plain == cell { cell.into() } else { plain.into() }
}

fn time_of_day(text: &str) -> Option<Moment> {
    TIMES.iter().find_map(|form| {
        let (time, zone) = NaiveTime::parse_and_remainder(text, form).ok()?;
        // 1:2 is a ratio.
        let has_minutes = text.split_once(':').is_none_or(|(_, rest)| rest.len() >= 2);
        has_minutes.then_some(Moment {
            time: Some(time),
            offset: offset(zone.trim())?,
            ..Moment::default()
        })
    })
}

/// The seconds by which `zone` is ahead of UTC. Names such as CET are not unique, and count as 0.
fn offset(zone: &str) -> Option<i32> {
    let zone = zone.trim_start_matches("UTC").trim_start_matches("GMT");
    let is_name = (3..=4).contains(&zone.len()) && zone.bytes().all(|b| b.is_ascii_uppercase());
    if zone.is_empty() || zone == "Z" || is_name {
        return Some(0);
    }
    let mut parsed = chrono::format::Parsed::new();
    chrono::format::parse(&mut parsed, zone, chrono::format::StrftimeItems::new("%#z")).ok()?;
    parsed.offset()
}

//! Dates and times of day as numbers.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime, Timelike};
use serde::{Deserialize, Serialize};

use crate::share;
use crate::table::{DateOrder, Table, TableError, TableProblem, is_no_number};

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
const DAY_FIRST: &[&str] = &["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y", "%d-%m-%y"];
const MONTH_FIRST: &[&str] = &["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y", "%m-%d-%y"];
const TIMES: &[&str] = &["%I:%M:%S%.f %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M", "PT%HH%MM%SS"];

/// A number that is taken from a date.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Part {
    /// Seconds since 1970.
    Instant,
    /// From 1.
    Month,
    /// From 1, for Monday.
    Weekday,
    /// On the local clock, with its fraction.
    Hour,
}

/// Where a feature comes from, if that is a column of dates.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct DatePart {
    pub(super) column: String,
    pub(super) part: Part,
    /// As in training, if it mattered there.
    pub(super) is_day_first: Option<bool>,
}

/// A date, a time of day, or both; neither for a missing cell.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Moment {
    date: Option<NaiveDate>,
    time: Option<NaiveTime>,
    /// Seconds ahead of UTC.
    offset: i32,
}

/// A column of dates or times.
pub(super) struct Dates {
    moments: Vec<Moment>,
    pub(super) is_day_first: Option<bool>,
}

impl Part {
    pub(super) const ALL: [Self; 4] = [Self::Instant, Self::Month, Self::Weekday, Self::Hour];

    /// The name of the feature that it makes of `column`.
    pub(super) fn name(self, column: &str) -> String {
        match self {
            Self::Instant => column.to_owned(),
            Self::Month => format!("{column} (month)"),
            Self::Weekday => format!("{column} (weekday)"),
            Self::Hour => format!("{column} (hour)"),
        }
    }

    fn of(self, Moment { date, time, offset }: Moment) -> Option<f64> {
        // A date alone is its midnight: some programs leave out 00:00:00.
        let time = time.or(date.map(|_| NaiveTime::MIN))?;
        let seconds =
            f64::from(time.num_seconds_from_midnight()) + f64::from(time.nanosecond()) / 1e9;
        Some(match self {
            Self::Instant => {
                let midnight = date?.and_time(NaiveTime::MIN).and_utc().timestamp();
                (midnight - i64::from(offset)) as f64 + seconds
            }
            Self::Month => date?.month().into(),
            Self::Weekday => date?.weekday().number_from_monday().into(),
            Self::Hour => seconds / 3600.0,
        })
    }
}

impl Dates {
    /// `None` if `column` holds something else. A word astray among dates is an error.
    pub(super) fn if_any(table: &Table, column: usize) -> Result<Option<Self>, TableError> {
        let sample: Vec<Option<Moment>> = (0..table.rows())
            .map(|row| table.cell(row, column))
            .filter(|cell| !is_blank(cell))
            .take(200)
            .map(|cell| moment(&cell, DAY_FIRST).or_else(|| moment(&cell, MONTH_FIRST)))
            .collect();
        let with_dates = sample.iter().flatten().filter(|moment| moment.date.is_some()).count();
        if share(with_dates, sample.len()) > 0.9 {
            return Self::read(table, column, None).map(Some);
        }
        // Ratios and scores look like times of day, until one of them is none.
        let are_times = !sample.is_empty() && sample.iter().all(Option::is_some);
        Ok(are_times.then(|| Self::read(table, column, None).ok()).flatten())
    }

    /// Where the table does not show whether the day comes first, `was_day_first` decides.
    pub(super) fn read(
        table: &Table,
        column: usize,
        was_day_first: Option<bool>,
    ) -> Result<Self, TableError> {
        let read = |forms| -> Result<Vec<Moment>, usize> {
            let one = |row| match table.cell(row, column) {
                cell if is_blank(&cell) => Ok(Moment::default()),
                cell => moment(&cell, forms).ok_or(row),
            };
            (0..table.rows()).map(one).collect()
        };
        if let Ok(moments) = read(&[]) {
            return Ok(Self { moments, is_day_first: None });
        }
        let no_date = |row| {
            let why = "is not a date like the rest of its column; correct it, or leave it empty";
            table.bad_cell(row, column, why)
        };
        let stated = table.date_order().map(|order| order == DateOrder::DayFirst);
        let (by_day, by_month) = (read(DAY_FIRST), read(MONTH_FIRST));
        let is_day_first = match (stated, &by_day, &by_month) {
            (Some(stated), ..) => stated,
            (_, Ok(by_day), Ok(by_month)) => {
                let doubtful = by_day.iter().zip(by_month).position(|(a, b)| a != b);
                match (shown_anywhere(table).or(was_day_first), doubtful) {
                    (Some(is_day_first), _) => is_day_first,
                    (None, None) => {
                        return Ok(Self { moments: by_day.clone(), is_day_first: None });
                    }
                    (None, Some(row)) => {
                        let (line, column, text) = table.cite(row, column);
                        let problem = TableProblem::AmbiguousDate { line, column, text };
                        return Err(problem.at(table.path()));
                    }
                }
            }
            (_, Err(by_day), Err(by_month)) => by_day > by_month,
            _ => by_day.is_ok(),
        };
        let moments = if is_day_first { by_day } else { by_month }.map_err(no_date)?;
        Ok(Self { moments, is_day_first: Some(is_day_first) })
    }

    /// NaN where it is missing.
    pub(super) fn values(&self, part: Part) -> Vec<f64> {
        self.moments.iter().map(|&moment| part.of(moment).unwrap_or(f64::NAN)).collect()
    }
}

/// Whether the day comes first, by the first date in the table that can be read in only one way.
fn shown_anywhere(table: &Table) -> Option<bool> {
    (0..table.width()).find_map(|column| {
        let cells = (0..table.rows()).map(|row| table.cell(row, column));
        cells
            .filter(|cell| !is_blank(cell))
            .map(|cell| [DAY_FIRST, MONTH_FIRST].map(|forms| moment(&cell, forms).is_some()))
            .take_while(|readings| readings.contains(&true))
            .find_map(|[by_day, by_month]| (by_day != by_month).then_some(by_day))
    })
}

fn is_blank(cell: &str) -> bool {
    is_no_number(cell) || cell.starts_with("0000-00-00")
}

/// `cell` in one of the plain forms, or of `forms`.
fn moment(cell: &str, forms: &[&str]) -> Option<Moment> {
    let with_date = |form: &&str| {
        let (date, rest) = NaiveDate::parse_and_remainder(cell, form).ok()?;
        // Versions and sizes, such as 1.2.10, would pass for dates with short years.
        let is_too_short =
            form.ends_with("%y") && !form.contains('/') && cell.len() - rest.len() < 8;
        if date.year() < 1000 || is_too_short {
            return None;
        }
        let clock = match rest.strip_prefix([' ', 'T', ',', ':']) {
            Some(time) => time_of_day(time.trim_start())?,
            None => rest.is_empty().then(Moment::default)?,
        };
        Some(Moment { date: Some(date), ..clock })
    };
    let mingled = |form: &&str| {
        let both = NaiveDateTime::parse_from_str(cell, form).ok()?;
        Some(Moment { date: Some(both.date()), time: Some(both.time()), offset: 0 })
    };
    let apart = forms.iter().chain(PLAIN).find_map(with_date);
    apart.or_else(|| time_of_day(cell)).or_else(|| MINGLED.iter().find_map(mingled))
}

fn time_of_day(text: &str) -> Option<Moment> {
    TIMES.iter().find_map(|form| {
        let (time, zone) = NaiveTime::parse_and_remainder(text, form).ok()?;
        // 1:2 is a ratio.
        let has_minutes = text.split_once(':').is_none_or(|(_, rest)| rest.len() >= 2);
        has_minutes.then_some(Moment { date: None, time: Some(time), offset: offset(zone.trim())? })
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

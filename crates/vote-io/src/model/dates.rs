//! Columns of dates and times of day, as numbers.

use chrono::{Datelike, NaiveTime, Timelike};
use serde::{Deserialize, Serialize};

use super::moment::{DAY_FIRST, MONTH_FIRST, Moment, is_blank};
use crate::share;
use crate::table::{DateOrder, Table, TableError, TableProblem};

/// Excel takes a year of two digits for one of the hundred from this one.
const FIRST_YEAR: i32 = 1930;
/// And a model from format 2 for one from this one.
const FIRST_YEAR_IN_FORMAT_2: i32 = 1970;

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

    fn of(self, Moment { date, time, offset, is_month }: Moment) -> Option<f64> {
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
            Self::Weekday => date.filter(|_| !is_month)?.weekday().number_from_monday().into(),
            Self::Hour => seconds / 3600.0,
        })
    }
}

/// What is known of a column of dates before it is read.
#[derive(Clone, Copy)]
struct Expected<'a> {
    is_day_first: Option<bool>,
    /// Whether that order holds against what other cells show.
    is_settled: bool,
    first_year: i32,
    /// The columns that may show the order.
    used: &'a [usize],
}

impl Dates {
    /// `None` if `column` holds something else. A word astray among dates is an error.
    pub(super) fn if_any(
        table: &Table,
        column: usize,
        used: &[usize],
    ) -> Result<Option<Self>, TableError> {
        let parse = |cell: &str, forms| Moment::parse(cell, forms, FIRST_YEAR);
        let sample: Vec<Option<Moment>> = (0..table.rows())
            .map(|row| table.cell(row, column))
            .filter(|cell| !is_blank(cell))
            .take(200)
            .map(|cell| parse(&cell, DAY_FIRST).or_else(|| parse(&cell, MONTH_FIRST)))
            .collect();
        let expected =
            Expected { is_day_first: None, is_settled: false, first_year: FIRST_YEAR, used };
        let has_day = |moment: &&Moment| moment.date.is_some() && !moment.is_month;
        if share(sample.iter().flatten().filter(has_day).count(), sample.len()) > 0.9 {
            return Self::read(table, column, expected).map(Some);
        }
        let is_season = |moment: &Option<Moment>| {
            let month = moment.filter(|moment| moment.is_month).and_then(|moment| moment.date);
            month.is_some_and(|month| (month.year() + 1) % 100 == month.month() as i32)
        };
        if sample.iter().all(is_season) {
            return Ok(None);
        }
        // Scores look like times of day, until one of them is none.
        let are_all_moments = !sample.is_empty() && sample.iter().all(Option::is_some);
        Ok(are_all_moments.then(|| Self::read(table, column, expected).ok()).flatten())
    }

    /// Reads `column` as training read `date`. A model from format 2 has no `first_year`, and heeds every column.
    pub(super) fn as_trained(
        table: &Table,
        column: usize,
        date: &DatePart,
        first_year: Option<i32>,
        used: &[usize],
    ) -> Result<Self, TableError> {
        let all = Vec::from_iter(0..table.width());
        let used = if first_year.is_some() { used } else { &all };
        let expected = Expected {
            is_day_first: date.is_day_first,
            is_settled: first_year.is_some(),
            first_year: first_year.unwrap_or(FIRST_YEAR_IN_FORMAT_2),
            used,
        };
        let mut dates = Self::read(table, column, expected)?;
        // Such a model learned a sheet's times in whole seconds.
        if first_year.is_none() && table.is_sheet {
            for moment in &mut dates.moments {
                moment.time = moment.time.and_then(|time| time.with_nanosecond(0));
            }
        }
        Ok(dates)
    }

    fn read(table: &Table, column: usize, expected: Expected) -> Result<Self, TableError> {
        let parse = |row, forms| match table.cell(row, column) {
            cell if is_blank(&cell) => Some(Moment::default()),
            cell => Moment::parse(&cell, forms, expected.first_year),
        };
        let read = |forms| -> Result<Vec<Moment>, usize> {
            (0..table.rows()).map(|row| parse(row, forms).ok_or(row)).collect()
        };
        if let Ok(moments) = read(&[]) {
            return Ok(Self { moments, is_day_first: None });
        }
        let (by_day, by_month) = (read(DAY_FIRST), read(MONTH_FIRST));
        let doubtful = || {
            let has_two_readings = |&row: &usize| {
                parse(row, DAY_FIRST).zip(parse(row, MONTH_FIRST)).is_some_and(|(a, b)| a != b)
            };
            (0..table.rows()).find(has_two_readings).map(|row| table.cite(row, column))
        };
        let stated = table.date_order().map(|order| order == DateOrder::DayFirst);
        let settled = expected.is_day_first.filter(|_| expected.is_settled);
        let is_day_first = match (&by_day, &by_month) {
            _ if stated.is_some() => stated,
            (Ok(_), Ok(_)) => {
                settled.or_else(|| shown_in(table, expected.used)).or(expected.is_day_first)
            }
            (Err(by_day), Err(by_month)) => settled.or(Some(by_day > by_month)),
            _ => Some(by_day.is_ok()),
        };
        let is_respelled = stated.is_none() && settled.is_some() && settled != is_day_first;
        if let Some((line, column, text)) =
            (is_respelled || is_day_first.is_none()).then(doubtful).flatten()
        {
            let problem = match is_respelled {
                true => TableProblem::Respelled { line, column, text, is_date: true },
                false => TableProblem::AmbiguousDate { line, column, text },
            };
            return Err(problem.at(table.path()));
        }
        let why = "is not a date like the rest of its column; correct it, or leave it empty";
        let moments = if is_day_first == Some(false) { by_month } else { by_day };
        Ok(Self { moments: moments.map_err(|row| table.bad_cell(row, column, why))?, is_day_first })
    }

    /// NaN where it is missing.
    pub(super) fn values(&self, part: Part) -> Vec<f64> {
        self.moments.iter().map(|&moment| part.of(moment).unwrap_or(f64::NAN)).collect()
    }

    /// The first of the hundred years that are nearest to Excel's, and hold these dates if any can.
    pub(super) fn first_year(&self) -> i32 {
        let years = || self.moments.iter().filter_map(|moment| Some(moment.date?.year()));
        match years().min().zip(years().max()) {
            Some((first, last)) if last - first < 100 => FIRST_YEAR.clamp(last - 99, first),
            _ => FIRST_YEAR,
        }
    }
}

/// Whether the day comes first, by the first date in `columns` that can be read in only one way.
fn shown_in(table: &Table, columns: &[usize]) -> Option<bool> {
    let readings = |cell: &str| {
        [DAY_FIRST, MONTH_FIRST].map(|forms| Moment::parse(cell, forms, FIRST_YEAR).is_some())
    };
    columns.iter().find_map(|&column| {
        let cells = (0..table.rows()).map(|row| table.cell(row, column));
        cells
            .filter(|cell| !is_blank(cell))
            .map(|cell| readings(&cell))
            .take_while(|readings| readings.contains(&true))
            .find_map(|[by_day, by_month]| (by_day != by_month).then_some(by_day))
    })
}

//! Telling a label that numbers classes from one that measures something, such as grams or years.
//!
//! How many values there are cannot tell: a catalogue has thousands. The other columns can. Rows of
//! one class are more alike than rows of two classes with neighbouring numbers. With a measurement
//! they are not, but rows with neighbouring values are more alike than any two.

use vote_core::Stream;

use crate::share;
use crate::table::number_in;

/// A label with no more values than this is classes, unless they are fractions that never recur.
const FEW: usize = 20;
/// Grades, sizes and years come up to this many, and are fair classes if they recur.
const ORDERED_CLASSES: usize = 50;
/// Values with this many rows each can be learned as classes, whatever they are.
const AMPLE_ROWS: usize = 30;
/// The most comparisons that are made.
const TRIALS: usize = 2000;

/// Labelled rows.
pub(super) struct Labelled<'a> {
    /// Each class, by its label; ascending if they are numbers.
    pub(super) classes: &'a [String],
    /// The class of each row, or NaN.
    pub(super) labels: &'a [f64],
    /// The other columns, each with whether it holds categories.
    pub(super) columns: Vec<(&'a [f64], bool)>,
}

impl Labelled<'_> {
    pub(super) fn are_measurements(&self) -> bool {
        let count = self.classes.len();
        let is_code =
            |label: &str| label.starts_with('0') && label[1..].starts_with(char::is_numeric);
        let value = |(class, label): (usize, &String)| {
            let value = number_in(label).filter(|_| !is_code(label));
            Some((value?, class))
        };
        let mut values: Vec<(f64, usize)> =
            self.classes.iter().enumerate().filter_map(value).collect();
        let are_lone_fractions = count > 3
            && count == self.labels.iter().filter(|label| !label.is_nan()).count()
            && share(values.iter().filter(|(value, _)| value.fract() != 0.0).count(), count) > 0.5;
        if are_lone_fractions {
            return true;
        }
        if values.len() <= FEW || share(values.len(), count) < 0.9 {
            return false;
        }
        values.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut members = vec![Vec::new(); count];
        for (row, &label) in self.labels.iter().enumerate().filter(|(_, label)| !label.is_nan()) {
            members[label as usize].push(row);
        }
        let members: Vec<&[usize]> = values.iter().map(|&(_, class)| &members[class][..]).collect();
        let rows: usize = members.iter().map(|rows| rows.len()).sum();

        let fractions = values.iter().filter(|(value, _)| value.fract() != 0.0).count();
        let are_fractions = share(fractions, values.len()) > 0.5;
        let mostly_lone = share(members.iter().filter(|rows| rows.len() == 1).count(), rows) > 0.5;
        let (least, span) = (values[0].0, values[values.len() - 1].0 - values[0].0 + 1.0);
        let has_few_gaps = !are_fractions && values.len() as f64 / span > 0.9;
        if are_fractions && share(count, rows) > 0.1 {
            return true;
        }
        let has_one_row_each = has_few_gaps && mostly_lone;
        let are_few_and_repeated = count <= ORDERED_CLASSES && rows >= 2 * count;
        if has_one_row_each || are_few_and_repeated {
            return false;
        }
        let Likeness { of_equals, of_neighbours } = self.likeness(&members);
        match (of_equals, of_neighbours) {
            (Nearer::Often | Nearer::Mostly, Nearer::No) => false,
            // Duplicate rows, or a column that gives the value away, make equals somewhat alike too.
            (Nearer::Often, _) => !has_few_gaps,
            (Nearer::Mostly, _) => mostly_lone,
            (Nearer::No, Nearer::Often | Nearer::Mostly) => true,
            (Nearer::No, Nearer::No) => {
                let counts_off = has_few_gaps && (least == 0.0 || least == 1.0);
                !counts_off && rows < AMPLE_ROWS * count
            }
        }
    }

    /// `members` has the rows of each value, in the order of the values.
    fn likeness(&self, members: &[&[usize]]) -> Likeness {
        let stream = &mut Stream::new(0, 0);
        let mut places: Vec<(usize, usize)> = (0..members.len())
            .flat_map(|value| (0..members[value].len()).map(move |place| (value, place)))
            .collect();
        stream.shuffle(&mut places);
        let mut any_of = |value: usize| members[value][stream.below(members[value].len())];
        let next_to = |value: usize| if value ^ 1 < members.len() { value ^ 1 } else { value - 1 };

        // Each row is in one pair of equals at most, so that the trials are independent.
        let paired =
            |&&(value, place): &&(usize, usize)| place % 2 == 0 && place + 1 < members[value].len();
        let equals: Vec<[usize; 3]> = (places.iter().filter(paired).take(TRIALS))
            .map(|&(value, place)| {
                // Rows that follow each other in the file are often alike for other reasons.
                let (own, first) = (members[value], place / 2);
                [own[first], own[first + own.len() / 2], any_of(next_to(value))]
            })
            .collect();
        let neighbours: Vec<[usize; 3]> = (places.iter().zip(places.iter().rev()).take(TRIALS))
            .map(|(&(value, place), &(other, at))| {
                [members[value][place], any_of(next_to(value)), members[other][at]]
            })
            .collect();
        Likeness { of_equals: self.nearer(&equals), of_neighbours: self.nearer(&neighbours) }
    }

    /// A sign test: whether the first row of `trials` is nearer to the second than to the third more
    /// often than chance allows, in some one column or in most columns together.
    fn nearer(&self, trials: &[[usize; 3]]) -> Nearer {
        const DEVIATIONS: f64 = 4.0;
        const MOSTLY: f64 = 0.85;
        let deviations = |signs: &[i32]| {
            let untied = signs.iter().filter(|&&sign| sign != 0).count().max(1);
            f64::from(signs.iter().map(|sign| sign.signum()).sum::<i32>()) / (untied as f64).sqrt()
        };
        let mut together = vec![0; trials.len()];
        let mut best: f64 = 0.0;
        for &(values, are_categories) in &self.columns {
            let distance = |a: usize, b: usize| match (values[a] - values[b]).abs() {
                gap if are_categories && gap > 0.0 => 1.0,
                gap => gap,
            };
            let sign = |&[row, near, far]: &[usize; 3]| {
                distance(row, far).partial_cmp(&distance(row, near)).map_or(0, |order| order as i32)
            };
            let signs: Vec<i32> = trials.iter().map(sign).collect();
            together.iter_mut().zip(&signs).for_each(|(sum, sign)| *sum += sign);
            best = best.max(deviations(&signs));
        }
        // The best of many columns is lucky.
        let luck = (self.columns.len() as f64).ln().sqrt() / 2.0;
        let [wins, losses] =
            [1, -1].map(|sign| together.iter().filter(|sum| sum.signum() == sign).count());
        match (best - luck).max(deviations(&together)) > DEVIATIONS {
            true if share(wins, wins + losses) > MOSTLY => Nearer::Mostly,
            true => Nearer::Often,
            false => Nearer::No,
        }
    }
}

/// Which rows are alike.
struct Likeness {
    /// Those with one value, more than those with neighbouring values.
    of_equals: Nearer,
    /// Those with neighbouring values, more than any two.
    of_neighbours: Nearer,
}

#[derive(Clone, Copy)]
enum Nearer {
    No,
    /// More often than by chance.
    Often,
    /// Nearly always, by most columns.
    Mostly,
}

use std::borrow::Cow;

#[derive(Debug)]
pub(crate) struct Column {
    pub(crate) name: String,
    pub(crate) cells: Cells,
    /// The file says that it holds categories, even if they look like numbers.
    pub(crate) is_nominal: bool,
}

/// One column's cells.
#[derive(Debug, Clone)]
pub(crate) enum Cells {
    Text(Texts),
    /// From a binary or sparse format. NaN is a missing value.
    Numbers(Vec<f64>),
}

/// Many short texts, end to end.
#[derive(Debug, Clone, Default)]
pub(crate) struct Texts {
    joined: String,
    ends: Vec<usize>,
    /// In a spreadsheet or in JSON, the value of each number cell, and NaN for the others. Otherwise empty.
    pub(super) typed: Vec<f64>,
}

impl Cells {
    /// Ids and stamps that a float would round keep their digits.
    #[cfg(any(feature = "npy", feature = "parquet"))]
    pub(super) fn whole(values: impl Iterator<Item = Option<i128>> + Clone) -> Self {
        if values.clone().flatten().all(|value| value.abs() <= 1 << f64::MANTISSA_DIGITS) {
            return Self::Numbers(
                values.map(|value| value.map_or(f64::NAN, |it| it as f64)).collect(),
            );
        }
        Self::Text(values.map(|value| value.map(|it| it.to_string()).unwrap_or_default()).collect())
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Text(texts) => texts.len(),
            Self::Numbers(numbers) => numbers.len(),
        }
    }

    pub(super) fn is_blank(&self) -> bool {
        matches!(self, Self::Text(texts) if texts.joined.is_empty())
    }

    pub(crate) fn text(&self, row: usize) -> Cow<'_, str> {
        match self {
            Self::Text(Texts { joined, ends, .. }) => {
                joined[row.checked_sub(1).map_or(0, |r| ends[r])..ends[row]].into()
            }
            Self::Numbers(numbers) if numbers[row].is_nan() => "".into(),
            Self::Numbers(numbers)
                if (1e-5..1e16).contains(&numbers[row].abs()) || numbers[row] == 0.0 =>
            {
                numbers[row].to_string().into()
            }
            Self::Numbers(numbers) => format!("{:e}", numbers[row]).into(),
        }
    }
}

impl Texts {
    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub(super) fn push(&mut self, text: &str) {
        self.joined.push_str(text);
        self.ends.push(self.joined.len());
    }

    pub(super) fn append(&mut self, other: &Self) {
        let start = self.joined.len();
        self.joined.push_str(&other.joined);
        self.ends.extend(other.ends.iter().map(|end| start + end));
    }

    /// The value of the cell at `row`, if its file stores it as a number.
    #[inline]
    pub(super) fn typed(&self, row: usize) -> Option<f64> {
        self.typed.get(row).copied().filter(|number| !number.is_nan())
    }

    /// Whether any cell has a point or a comma.
    pub(super) fn has_marks(&self) -> bool {
        memchr::memchr2(b'.', b',', self.joined.as_bytes()).is_some()
    }

    /// The cells that only their text can explain, with their rows.
    pub(super) fn untyped(&self) -> impl Iterator<Item = (usize, &str)> {
        self.iter().enumerate().filter(|&(row, _)| self.typed(row).is_none())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.ends
            .iter()
            .scan(0, |start, &end| Some(&self.joined[std::mem::replace(start, end)..end]))
    }
}

impl<T: AsRef<str>> FromIterator<T> for Texts {
    fn from_iter<I: IntoIterator<Item = T>>(cells: I) -> Self {
        let mut texts = Self::default();
        cells.into_iter().for_each(|cell| texts.push(cell.as_ref().trim()));
        texts
    }
}

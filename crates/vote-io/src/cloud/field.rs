//! A cloud's columns. Those of a binary file stay in its records, so nothing is copied or converted
//! until it is asked for.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::scalar::{Number, Scalar};

/// A named column.
#[derive(Debug, Clone)]
pub(super) struct Field {
    pub(super) name: String,
    /// `None` for the column of a text table or a sheet, at the same position there.
    pub(super) packed: Option<Packed>,
}

/// Records of equal length, within some bytes.
#[derive(Clone)]
pub(super) struct Records {
    bytes: Arc<Vec<u8>>,
    start: usize,
    pub(super) length: usize,
    pub(super) count: usize,
}

/// A number at the same place in each record.
#[derive(Debug, Clone)]
pub(super) struct Packed {
    records: Records,
    offset: usize,
    stored: Scalar,
    pub(super) coding: Coding,
    /// The stored number that stands for no value.
    missing: Option<Number>,
}

/// How a stored number gives the value.
#[derive(Debug, Clone, Copy)]
#[cfg_attr(not(feature = "las"), allow(dead_code))]
pub(super) enum Coding {
    Plain,
    Scaled {
        scale: f64,
        offset: f64,
    },
    /// Some of its bits make a byte.
    Bits(fn(u16) -> u16),
}

impl Records {
    /// `None` if `bytes` end before `count` records from `start` do.
    #[cfg(any(feature = "las", feature = "pcd", feature = "ply"))]
    pub(super) fn within(
        bytes: Arc<Vec<u8>>,
        start: usize,
        length: usize,
        count: usize,
    ) -> Option<Self> {
        let end = length.checked_mul(count)?.checked_add(start)?;
        (length > 0 && end <= bytes.len()).then_some(Self { bytes, start, length, count })
    }

    /// As many records as `bytes` hold.
    pub(super) fn filling(bytes: Vec<u8>, length: usize) -> Self {
        Self { count: bytes.len() / length.max(1), bytes: bytes.into(), start: 0, length }
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> &[u8] {
        &self.bytes[self.span(row)]
    }

    #[inline]
    fn span(&self, row: usize) -> Range<usize> {
        self.start + row * self.length..self.start + (row + 1) * self.length
    }

    pub(super) fn field(
        &self,
        name: impl Into<String>,
        offset: usize,
        stored: Scalar,
        coding: Coding,
    ) -> Field {
        Field {
            name: name.into(),
            packed: Some(Packed { records: self.clone(), offset, stored, coding, missing: None }),
        }
    }

    /// Fields that follow each other from the start of a record.
    pub(super) fn fields<N: Into<String>>(
        &self,
        layout: impl IntoIterator<Item = (N, Scalar)>,
    ) -> Vec<Field> {
        let mut end = 0;
        let field = |(name, stored): (N, Scalar)| {
            end += stored.size();
            self.field(name, end - stored.size(), stored, Coding::Plain)
        };
        layout.into_iter().map(field).collect()
    }
}

impl std::fmt::Debug for Records {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} records of {} bytes", self.count, self.length)
    }
}

impl Packed {
    /// A new column of `count` values.
    pub(super) fn new(
        stored: Scalar,
        count: usize,
        value: impl Fn(usize) -> Number + Sync,
    ) -> Self {
        const RUN: usize = 4096;
        let mut bytes = vec![0; count * stored.size()];
        bytes.par_chunks_mut(RUN * stored.size()).enumerate().for_each(|(run, bytes)| {
            for (row, out) in (run * RUN..).zip(bytes.chunks_exact_mut(stored.size())) {
                stored.write(value(row), out);
            }
        });
        Self {
            records: Records::filling(bytes, stored.size()),
            offset: 0,
            stored,
            coding: Coding::Plain,
            missing: None,
        }
    }

    /// Takes the stored number `mark` for a missing value. A column without it keeps its type.
    #[cfg(feature = "las")]
    pub(super) fn set_missing(&mut self, mark: Number) {
        let is_used = (0..self.len()).any(|row| self.stored(row) == mark);
        self.missing = is_used.then_some(mark);
    }

    pub(super) fn len(&self) -> usize {
        self.records.count
    }

    /// The type of its values.
    pub(super) fn scalar(&self) -> Scalar {
        match self.coding {
            Coding::Plain if self.missing.is_some() => self.scalar_with_nan(),
            Coding::Plain => self.stored,
            Coding::Scaled { .. } => Scalar::F64,
            Coding::Bits(_) => Scalar::U8,
        }
    }

    /// Only floats have NaN. Integers that are too long for them keep their digits instead.
    fn scalar_with_nan(&self) -> Scalar {
        let holds_all = |float: &Scalar| (0..self.len()).all(|row| float.holds(self.get(row)));
        [Scalar::F32, Scalar::F64].into_iter().find(holds_all).unwrap_or(self.stored)
    }

    #[inline]
    fn stored(&self, row: usize) -> Number {
        self.stored.read(&self.records.get(row)[self.offset..])
    }

    #[inline]
    pub(super) fn get(&self, row: usize) -> Number {
        let stored = self.stored(row);
        if self.missing == Some(stored) {
            return Number::Real(f64::NAN);
        }
        match self.coding {
            Coding::Plain => stored,
            Coding::Scaled { scale, offset } => Number::Real(stored.real() * scale + offset),
            Coding::Bits(pick) => Number::Whole(pick(stored.real() as u16).into()),
        }
    }

    /// Writes its values at `rows`, as `scalar`, at the start of each of `records`.
    pub(super) fn copy_to<'a>(
        &self,
        rows: &[usize],
        scalar: Scalar,
        records: impl Iterator<Item = &'a mut [u8]>,
    ) {
        let pairs = rows.iter().zip(records);
        let stored = |row: &usize| &self.records.get(*row)[self.offset..];
        let is_plain = matches!(self.coding, Coding::Plain) && self.missing.is_none();
        let is_as_stored = is_plain && scalar == self.stored;
        match scalar.size() {
            4 if is_as_stored => {
                pairs.for_each(|(row, out)| out[..4].copy_from_slice(&stored(row)[..4]))
            }
            8 if is_as_stored => {
                pairs.for_each(|(row, out)| out[..8].copy_from_slice(&stored(row)[..8]))
            }
            _ => pairs.for_each(|(&row, out)| scalar.write(self.get(row), out)),
        }
    }
}

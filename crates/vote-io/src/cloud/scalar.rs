//! The types of numbers in binary files.

use rayon::prelude::*;

/// How a number is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(all(feature = "las", feature = "pcd", feature = "ply")), allow(dead_code))]
pub(super) enum Scalar {
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

/// A value of any [`Scalar`], exactly. A missing one is NaN.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Number {
    /// Within the range of `i64` or of `u64`.
    Whole(i128),
    Real(f64),
}

impl Number {
    pub(super) fn parse_whole(word: &str) -> Option<Self> {
        let range = i128::from(i64::MIN)..=i128::from(u64::MAX);
        word.parse().ok().filter(|whole| range.contains(whole)).map(Self::Whole)
    }

    #[inline]
    pub(super) fn real(self) -> f64 {
        match self {
            // From 128 bits it would be a slow call.
            Self::Whole(whole @ ..0) => whole as i64 as f64,
            Self::Whole(whole) => whole as u64 as f64,
            Self::Real(real) => real,
        }
    }

    #[inline]
    fn whole(self) -> i128 {
        match self {
            Self::Whole(whole) => whole,
            Self::Real(real) => (real as i64).into(),
        }
    }
}

impl Scalar {
    /// The smallest usual type that holds each of `count` values exactly.
    pub(super) fn holding(count: usize, value: impl Fn(usize) -> Number + Sync) -> Self {
        [Self::U8, Self::I32, Self::F32, Self::F64, Self::I64, Self::U64]
            .into_iter()
            .find(|scalar| (0..count).into_par_iter().all(|row| scalar.holds(value(row))))
            .unwrap_or(Self::F64)
    }

    #[inline]
    pub(super) fn holds(self, number: Number) -> bool {
        let mut bytes = [0; 8];
        self.write(number, &mut bytes);
        match (self.read(&bytes), number) {
            (Number::Real(kept), Number::Whole(whole)) => kept as i128 == whole,
            (kept, Number::Whole(_)) => kept == number,
            (kept, Number::Real(real)) => kept.real() == real || kept.real().is_nan(),
        }
    }

    #[inline]
    pub(super) fn size(self) -> usize {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The little-endian value that `bytes` start with.
    #[inline]
    pub(super) fn read(self, bytes: &[u8]) -> Number {
        macro_rules! read {
            ($type:ty) => {
                <$type>::from_le_bytes(*bytes.first_chunk().expect("records are whole")).into()
            };
        }
        match self {
            Self::U8 => Number::Whole(read!(u8)),
            Self::I8 => Number::Whole(read!(i8)),
            Self::U16 => Number::Whole(read!(u16)),
            Self::I16 => Number::Whole(read!(i16)),
            Self::U32 => Number::Whole(read!(u32)),
            Self::I32 => Number::Whole(read!(i32)),
            Self::U64 => Number::Whole(read!(u64)),
            Self::I64 => Number::Whole(read!(i64)),
            Self::F32 => Number::Real(read!(f32)),
            Self::F64 => Number::Real(read!(f64)),
        }
    }

    /// Writes `number` at the start of `out`, little-endian.
    #[inline(always)]
    pub(super) fn write(self, number: Number, out: &mut [u8]) {
        match self {
            Self::F32 => out[..4].copy_from_slice(&(number.real() as f32).to_le_bytes()),
            Self::F64 => out[..8].copy_from_slice(&number.real().to_le_bytes()),
            Self::U8 | Self::I8 => out[0] = number.whole() as u8,
            _ => out[..self.size()].copy_from_slice(&number.whole().to_le_bytes()[..self.size()]),
        }
    }

    /// Adds the number that `word` spells to `out`, if it is one of this type.
    #[cfg(any(feature = "pcd", feature = "ply"))]
    pub(super) fn parse_onto(self, word: &str, out: &mut Vec<u8>) -> Option<()> {
        let number = match self {
            Self::F32 => Number::Real(parse_real::<f32>(word)?.into()),
            Self::F64 => Number::Real(parse_real(word)?),
            _ => Number::parse_whole(word).or_else(|| word.parse().map(Number::Real).ok())?,
        };
        let mut bytes = [0; 8];
        self.write(number, &mut bytes);
        out.extend(&bytes[..self.size()]);
        self.holds(number).then_some(())
    }
}

/// Microsoft's C library has its own ways to print NaN.
#[cfg(any(feature = "pcd", feature = "ply"))]
fn parse_real<T: std::str::FromStr + From<f32>>(word: &str) -> Option<T> {
    let is_nan = || ["nan(", "#IND", "#QNAN"].iter().any(|mark| word.contains(mark));
    word.parse().ok().or_else(|| is_nan().then(|| f32::NAN.into()))
}

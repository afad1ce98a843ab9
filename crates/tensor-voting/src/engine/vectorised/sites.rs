//! Places in single precision, as exact as the offsets between them need.

use vote_core::Rows;
use vote_core::quantile::median;

use crate::vector::sample_and_centre;

/// An origin and a unit of length that keep squared distances within the range of `f32`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Centring {
    pub(crate) origin: [f64; 3],
    pub(crate) unit: f64,
}

/// A place, as the sum of two `f32` vectors. The offset between two sites is then as exact as `f32`
/// allows, however far both are from the origin.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Site {
    pub(super) coarse: [f32; 3],
    pub(super) fine: [f32; 3],
}

impl Centring {
    /// Centred on the finite rows at `chosen`, and as large as they typically are.
    pub(crate) fn around(rows: Rows, chosen: &[u32]) -> Self {
        let chosen = chosen.iter().map(|&row| rows.row(row as usize));
        let (sample, centre) = sample_and_centre(chosen, rows.width());
        let (sample, origin) = (sample.into_iter().map(padded), padded(&centre));
        let distance =
            |at: [f64; 3]| (0..3).map(|axis| (at[axis] - origin[axis]).abs()).fold(0.0, f64::max);
        let mut distances: Vec<f64> = sample.map(distance).filter(|far| far.is_normal()).collect();
        // A power of two divides exactly.
        Self { origin, unit: median(&mut distances).map_or(1.0, |far| far.log2().floor().exp2()) }
    }

    /// `length` in this unit.
    pub(crate) fn length(&self, length: f64) -> f32 {
        (length / self.unit).clamp(1e-15, 1e17) as f32
    }

    #[inline]
    pub(super) fn local(&self, row: &[f64]) -> [f64; 3] {
        let at = padded(row);
        by_axis(|axis| ((at[axis] - self.origin[axis]) / self.unit).clamp(-1e17, 1e17))
    }
}

impl Site {
    #[inline]
    pub(super) fn new(at: [f64; 3]) -> Self {
        let coarse = by_axis(|axis| at[axis] as f32);
        Self { coarse, fine: by_axis(|axis| (at[axis] - f64::from(coarse[axis])) as f32) }
    }

    /// The place at `offset` from this.
    pub(crate) fn plus(&self, offset: [f32; 3]) -> Self {
        Self { fine: by_axis(|axis| self.fine[axis] + offset[axis]), ..*self }
    }

    /// The offset from `other` to this.
    #[inline]
    pub(crate) fn minus(&self, other: &Self) -> [f32; 3] {
        by_axis(|axis| {
            (self.coarse[axis] - other.coarse[axis]) + (self.fine[axis] - other.fine[axis])
        })
    }
}

#[inline(always)]
pub(crate) fn by_axis<T>(value: impl Fn(usize) -> T) -> [T; 3] {
    [value(0), value(1), value(2)]
}

#[inline]
pub(crate) fn dot(a: [f32; 3], b: [f32; 3]) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline]
fn padded(row: &[f64]) -> [f64; 3] {
    [row[0], row[1], row.get(2).copied().unwrap_or(0.0)]
}

//! Interest points: extrema of the difference of Gaussians over position and scale.

use fearless_simd::{dispatch, f32x8, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::SiftParams;
use super::scale_space::{LAYERS, Octave, sigma_at};
use crate::float_image::BAND;
use crate::lanes::{LANES, load};

/// Pixels along each edge of an octave in which no point is sought.
const BORDER: usize = 5;
const DIFFERENCES: usize = LAYERS + 2;

/// An interest point, in the pixels of its octave.
#[derive(Debug, Clone, Copy)]
pub(super) struct Extremum {
    pub(super) x: f32,
    pub(super) y: f32,
    pub(super) sigma: f32,
    pub(super) strength: f32,
    pub(super) octave: u8,
    pub(super) layer: u8,
}

/// A pixel of a difference image: layer, row and column.
type Site = [usize; 3];

pub(super) fn find(octave: &Octave, params: &SiftParams) -> Vec<Extremum> {
    let bottom = octave.planes[0].height - BORDER;
    let bands = (BORDER..bottom).into_par_iter().step_by(BAND);
    let mut found: Vec<(Site, Extremum)> = bands
        .flat_map_iter(|top| {
            let rows = top..bottom.min(top + BAND);
            let mut found = Vec::new();
            // Interpolation can raise a peak, so the first test is lenient.
            let floor = 0.5 * params.contrast / LAYERS as f32;
            let mut keep = |site| found.extend(refine(octave, site, params));
            dispatch!(vote_core::simd::level(), simd => scan(simd, octave, rows, floor, &mut keep));
            found
        })
        .collect();
    // Neighbouring sites can settle on one point.
    found.sort_unstable_by_key(|&([layer, y, x], _)| {
        (layer as u64) << 60 | (y as u64) << 30 | x as u64
    });
    found.dedup_by_key(|&mut (site, _)| site);
    found.into_iter().map(|(_, point)| point).collect()
}

/// Reports the sites in `rows` that are above or below all 26 neighbours. Difference images exist
/// only three rows at a time, so they never leave the cache.
#[simd]
fn scan<S: Simd>(
    simd: S,
    octave: &Octave,
    rows: std::ops::Range<usize>,
    floor: f32,
    report: &mut dyn FnMut(Site),
) {
    let (width, stride) = (octave.planes[0].width, octave.planes[0].stride);
    let mut ring = vec![0.0; 3 * DIFFERENCES * stride + LANES];
    let aligned = ring.as_ptr().align_offset(4 * LANES) % LANES;
    let ring = &mut ring[aligned..];
    let slot = |layer: usize, y: usize| (y % 3 * DIFFERENCES + layer) * stride;
    let mut hopeful = vec![[0; 8]; width.div_ceil(8 * LANES)];

    for newest in rows.start - 1..rows.end + 1 {
        for (layer, pair) in octave.planes.windows(2).enumerate() {
            let out = &mut ring[slot(layer, newest)..][..width];
            for ((out, less), more) in
                out.iter_mut().zip(pair[0].row(newest)).zip(pair[1].row(newest))
            {
                *out = more - less;
            }
        }
        if newest <= rows.start {
            continue;
        }
        let y = newest - 1;
        let line = |layer, y| &ring[slot(layer, y)..][..stride];
        for layer in 1..=LAYERS {
            let faces =
                [line(layer, y - 1), line(layer, y + 1), line(layer - 1, y), line(layer + 1, y)];
            let vectors = (width - BORDER).div_ceil(LANES);
            beats_faces(
                simd,
                line(layer, y),
                faces,
                floor,
                &mut hopeful.as_flattened_mut()[..vectors],
            );
            let mut lines = [faces[0]; 9];
            for (i, slot) in lines.iter_mut().enumerate() {
                *slot = line(layer + i / 3 - 1, y + i % 3 - 1);
            }
            for (word, &bytes) in hopeful.iter().enumerate() {
                let mut lanes = u64::from_le_bytes(bytes);
                while lanes != 0 {
                    let x = 64 * word + lanes.trailing_zeros() as usize;
                    lanes &= lanes - 1;
                    if (BORDER..width - BORDER).contains(&x) && beats_all(simd, &lines, x) {
                        report([layer, y, x]);
                    }
                }
            }
        }
    }
}

/// Sets a bit for each pixel of `center` that beats `floor` and its six nearest neighbours. Few do.
#[inline(always)]
fn beats_faces<S: Simd>(
    simd: S,
    center: &[f32],
    faces: [&[f32]; 4],
    floor: f32,
    hopeful: &mut [u8],
) {
    let vectors = hopeful.len();
    let [up, down, finer, coarser] = faces;
    let (up, down) =
        (&up.as_chunks::<LANES>().0[..vectors], &down.as_chunks::<LANES>().0[..vectors]);
    let (finer, coarser) =
        (&finer.as_chunks::<LANES>().0[..vectors], &coarser.as_chunks::<LANES>().0[..vectors]);
    let here = &center.as_chunks::<LANES>().0[..vectors];
    let right = &center[1..].as_chunks::<LANES>().0[..vectors];
    let mut previous = f32x8::splat(simd, 0.0);
    for i in 0..vectors {
        let at = |line: &[[f32; LANES]]| f32x8::load_array_ref(simd, &line[i]);
        let value = at(here);
        let left = previous.slide::<{ LANES - 1 }>(value);
        previous = value;
        let (a, b, c, d, e) = (at(right), at(up), at(down), at(finer), at(coarser));
        let high = left.max(a).max(b.max(c)).max(d.max(e).max(floor));
        let low = left.min(a).min(b.min(c)).min(d.min(e).min(-floor));
        hopeful[i] = (value.simd_ge(high) | value.simd_le(low)).to_bitmask() as u8;
    }
}

/// Whether column `x` of the middle one of nine lines is an extremum of its 3 x 3 x 3 block.
#[inline(always)]
fn beats_all<S: Simd>(simd: S, lines: &[&[f32]; 9], x: usize) -> bool {
    let value = lines[4][x];
    let sign = 1f32.copysign(value);
    let mut highest = f32x8::splat(simd, 0.0);
    for line in lines {
        highest = highest.max(load(simd, line, x - 1) * sign);
    }
    highest.simd_gt(value.abs()).to_bitmask() & 0b111 == 0
}

/// Fits a quadratic around `site`, moving to a neighbour if the peak is nearer to that, and drops
/// points that are faint or lie along an edge.
fn refine(octave: &Octave, mut site: Site, params: &SiftParams) -> Option<(Site, Extremum)> {
    const MAX_MOVES: usize = 5;
    // Above a half, so that a peak midway between two sites does not bounce between them.
    const REACH: f32 = 0.6;
    let plane = octave.planes[0];
    let allowed = [1..LAYERS + 1, BORDER..plane.height - BORDER, BORDER..plane.width - BORDER];
    for _ in 0..MAX_MOVES {
        let block = Block::around(octave, site);
        let (offset, peak) = block.peak()?;
        if offset.iter().any(|step| step.abs() > REACH) {
            for ((at, step), allowed) in site.iter_mut().zip(offset).zip(&allowed) {
                let moved = (*at as f32 + step + 0.5) as usize;
                *at = allowed.contains(&moved).then_some(moved)?;
            }
            continue;
        }
        if peak.abs() * (LAYERS as f32) < params.contrast {
            return None;
        }
        let [dy, dx] = block.position_at(offset[0], params.edge_ratio)?;
        let sigma = sigma_at(site[0] as f32 + offset[0]);
        let size = sigma * (1u32 << octave.number) as f32;
        let point = Extremum {
            x: site[2] as f32 + dx,
            y: site[1] as f32 + dy,
            sigma,
            strength: peak.abs() * size.powf(params.scale_bias),
            octave: octave.number as u8,
            layer: site[0] as u8,
        };
        return Some((site, point));
    }
    None
}

/// The 3 x 3 x 3 differences around a site, by layer, row and column.
struct Block([[[f32; 3]; 3]; 3]);

impl Block {
    fn around(octave: &Octave, [layer, y, x]: Site) -> Self {
        let stride = octave.planes[0].stride;
        let mut blurs = [[[0.0; 3]; 3]; 4];
        for (patch, plane) in blurs.iter_mut().zip(&octave.planes[layer - 1..]) {
            let pixels = &plane.pixels()[(y - 1) * stride + x - 1..];
            for (row, line) in patch.iter_mut().enumerate() {
                line.copy_from_slice(&pixels[row * stride..][..3]);
            }
        }
        use std::array::from_fn;
        Self(from_fn(|s| from_fn(|y| from_fn(|x| blurs[s + 1][y][x] - blurs[s][y][x]))))
    }

    /// The offset of the fitted quadratic's peak, and its value.
    fn peak(&self) -> Option<([f32; 3], f32)> {
        let [below, here, above] = self.0.each_ref().map(Derivatives::of);
        let Derivatives { value, y, x, yy, xx, xy } = here;
        let s = 0.5 * (above.value - below.value);
        let ss = above.value + below.value - 2.0 * value;
        let (sy, sx) = (0.5 * (above.y - below.y), 0.5 * (above.x - below.x));
        // The Hessian is symmetric, so six cofactors make its inverse.
        let (a, b, c) = (yy * xx - xy * xy, sx * xy - sy * xx, sy * xy - sx * yy);
        let (d, e, f) = (ss * xx - sx * sx, sx * sy - ss * xy, ss * yy - sy * sy);
        let scale = -1.0 / (ss * a + sy * b + sx * c);
        let offset = [a * s + b * y + c * x, b * s + d * y + e * x, c * s + e * y + f * x]
            .map(|v| v * scale);
        let peak = value + 0.5 * (s * offset[0] + y * offset[1] + x * offset[2]);
        peak.is_finite().then_some((offset, peak))
    }

    /// The peak's row and column offsets within the slice at scale offset `s`, unless it is a ridge.
    /// Fitting the slice afresh removes the bias of taking the curvature from the middle layer.
    fn position_at(&self, s: f32, edge_ratio: f32) -> Option<[f32; 2]> {
        use std::array::from_fn;
        let weights = [0.5 * s * (s - 1.0), 1.0 - s * s, 0.5 * s * (s + 1.0)];
        let slice = from_fn(|y| from_fn(|x| (0..3).map(|i| weights[i] * self.0[i][y][x]).sum()));
        let Derivatives { y, x, yy, xx, xy, .. } = Derivatives::of(&slice);
        let determinant = xx * yy - xy * xy;
        if (xx + yy).powi(2) * edge_ratio >= (edge_ratio + 1.0).powi(2) * determinant {
            return None;
        }
        let offset = [(xy * x - xx * y) / determinant, (xy * y - yy * x) / determinant];
        offset.iter().all(|step| step.abs() <= 1.0).then_some(offset)
    }
}

/// Finite differences at the middle of a 3 x 3 patch.
#[derive(Clone, Copy)]
struct Derivatives {
    value: f32,
    y: f32,
    x: f32,
    yy: f32,
    xx: f32,
    xy: f32,
}

impl Derivatives {
    fn of(p: &[[f32; 3]; 3]) -> Self {
        Self {
            value: p[1][1],
            y: 0.5 * (p[2][1] - p[0][1]),
            x: 0.5 * (p[1][2] - p[1][0]),
            yy: p[2][1] + p[0][1] - 2.0 * p[1][1],
            xx: p[1][2] + p[1][0] - 2.0 * p[1][1],
            xy: 0.25 * (p[2][2] - p[2][0] - p[0][2] + p[0][0]),
        }
    }
}

#[cfg(test)]
mod tests {
    use vote_core::Stream;

    use super::*;
    use crate::float_image::FloatImage;

    #[test]
    fn the_vector_scan_finds_what_a_plain_one_does() {
        let (width, height, floor) = (53, 30, 0.5);
        let planes: [FloatImage; 6] = std::array::from_fn(|layer| {
            let noise = |x, y| Stream::new(layer as u64, (y * 100 + x) as u64).normal() as f32;
            FloatImage::from_fn(width, height, noise)
        });
        let octave = Octave { number: 0, planes: planes.each_ref() };
        let mut fast = Vec::new();
        let rows = BORDER..height - BORDER;
        dispatch!(vote_core::simd::level(), simd => scan(simd, &octave, rows, floor, &mut |site| fast.push(site)));

        let mut plain = Vec::new();
        for y in BORDER..height - BORDER {
            for layer in 1..=LAYERS {
                plain.extend((BORDER..width - BORDER).map(|x| [layer, y, x]).filter(|&site| {
                    let Block(block) = Block::around(&octave, site);
                    let (value, all) = (block[1][1][1], block.as_flattened().as_flattened());
                    value.abs() >= floor && all.iter().all(|v| v * value.signum() <= value.abs())
                }));
            }
        }
        assert!(plain.len() > 50);
        assert_eq!(fast, plain);
    }
}

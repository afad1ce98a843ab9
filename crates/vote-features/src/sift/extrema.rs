//! Interest points: extrema of the difference of Gaussians over position and scale.

use std::array::from_fn;
use std::ops::Range;

use fearless_simd::{dispatch, i16x16, prelude::*};
use fearless_simd_macros::simd;
use rayon::prelude::*;

use super::params::SiftParams;
use super::point::Extremum;
use super::scale_space::{LAYERS, Octave, pixel_size, sigma_at};
use super::shades::{Lines, RANGE, WIDE, load};
use crate::plane::BAND;

/// Pixels along each edge of an octave in which no point is sought.
const BORDER: usize = 5;
const DIFFERENCES: usize = LAYERS + 2;

/// A pixel of a difference image: layer, row and column.
type Site = [usize; 3];

/// The points of `octave`. Those that are plainly weaker than `least_strength` are not sought.
pub(super) fn find(octave: &Octave, params: &SiftParams, least_strength: f32) -> Vec<Extremum> {
    let largest = sigma_at(LAYERS as f32 + 0.5) * pixel_size(octave.number);
    // Interpolation can raise a peak, so the first test is lenient.
    let faintest =
        (params.contrast / LAYERS as f32).max(least_strength / largest.powf(params.scale_bias));
    let floor = (0.8 * faintest * RANGE).ceil() as i16;
    let bottom = octave.planes[0].height - BORDER;
    let bands = (BORDER..bottom).into_par_iter().step_by(BAND);
    let mut found: Vec<(Site, Extremum)> = bands
        .flat_map_iter(|top| {
            let rows = top..bottom.min(top + BAND);
            let sites =
                dispatch!(vote_core::simd::level(), simd => scan(simd, octave, rows, floor));
            sites.into_iter().filter_map(|site| refine(octave, site, params))
        })
        .collect();
    // Neighbouring sites can settle on one point.
    let as_one_number = |[layer, y, x]: Site| (layer as u64) << 60 | (y as u64) << 30 | x as u64;
    found.sort_unstable_by_key(|&(site, _)| as_one_number(site));
    found.dedup_by_key(|&mut (site, _)| site);
    found.into_iter().map(|(_, point)| point).collect()
}

/// The sites in `rows` that reach `floor` and that none of their 26 neighbours passes. The highest and
/// lowest around each are taken one axis at a time, on rows that never leave the cache.
#[simd]
fn scan<S: Simd>(simd: S, octave: &Octave, rows: Range<usize>, floor: i16) -> Vec<Site> {
    let width = octave.planes[0].width;
    let vectors = (width - BORDER + 1).div_ceil(WIDE);
    let zero = i16x16::splat(simd, 0);
    // For the last two rows: each layer's highest and lowest among the layers around it.
    let mut above = vec![[[zero; 2]; LAYERS]; vectors];
    let mut middle = above.clone();
    // The same among three rows too, with a vector to spare on either side.
    let mut room = Lines::new(2 * LAYERS * (vectors + 2) * WIDE);
    let mut lines = room.shades().as_chunks_mut::<WIDE>().0.chunks_exact_mut(vectors + 2);
    let mut lines: [[_; 2]; LAYERS] =
        from_fn(|_| from_fn(|_| lines.next().expect("each bound has a line")));
    let mut hits = vec![[0u16; 4]; vectors.div_ceil(4)];
    let row_of = |plane: usize, y| &octave.planes[plane].row(y).as_chunks::<WIDE>().0[..vectors];

    let mut sites = Vec::new();
    for newest in rows.start - 1..rows.end + 1 {
        let blurs: [_; DIFFERENCES + 1] = from_fn(|plane| row_of(plane, newest));
        for (x, (above, middle)) in (0..vectors).zip(above.iter_mut().zip(&middle)) {
            let mut differences = [zero; DIFFERENCES];
            for (difference, pair) in differences.iter_mut().zip(blurs.windows(2)) {
                *difference = load(simd, &pair[1][x], 0) - load(simd, &pair[0][x], 0);
            }
            for (layer, [highs, lows]) in lines.iter_mut().enumerate() {
                let (a, b, c) =
                    (differences[layer], differences[layer + 1], differences[layer + 2]);
                let (high, low) = (a.max(b).max(c), a.min(b).min(c));
                high.max(above[layer][0]).max(middle[layer][0]).store_array(&mut highs[x + 1]);
                low.min(above[layer][1]).min(middle[layer][1]).store_array(&mut lows[x + 1]);
                above[layer] = [high, low];
            }
        }
        std::mem::swap(&mut above, &mut middle);
        if newest <= rows.start {
            continue;
        }
        let y = newest - 1;
        for (layer, [highs, lows]) in (1..).zip(&lines) {
            let blurs = row_of(layer, y).iter().zip(row_of(layer + 1, y));
            let bounds = highs.windows(3).zip(lows.windows(3));
            for ((hit, (less, more)), (highs, lows)) in
                hits.as_flattened_mut().iter_mut().zip(blurs).zip(bounds)
            {
                let (highs, lows) = (highs.as_flattened(), lows.as_flattened());
                let mut high = load(simd, highs, WIDE).max(floor);
                let mut low = load(simd, lows, WIDE).min(-floor);
                for side in [WIDE - 1, WIDE + 1] {
                    (high, low) =
                        (high.max(load(simd, highs, side)), low.min(load(simd, lows, side)));
                }
                let value = load(simd, more, 0) - load(simd, less, 0);
                *hit = (value.simd_eq(high) | value.simd_eq(low)).to_bitmask() as u16;
            }
            for (word, &hits) in hits.iter().enumerate() {
                let mut lanes: u64 = bytemuck::cast(hits);
                while lanes != 0 {
                    let x = 64 * word + lanes.trailing_zeros() as usize;
                    lanes &= lanes - 1;
                    if (BORDER..width - BORDER).contains(&x) {
                        sites.push([layer, y, x]);
                    }
                }
            }
        }
    }
    sites
}

/// Fits a quadratic around `site`, moving to a neighbour if the peak is nearer to that, and drops
/// points that are faint or lie along an edge.
fn refine(octave: &Octave, mut site: Site, params: &SiftParams) -> Option<(Site, Extremum)> {
    const MAX_MOVES: usize = 5;
    // Above a half, so that a peak midway between two sites does not bounce between them.
    const REACH: f32 = 0.6;
    let plane = octave.planes[0];
    let allowed = [1..LAYERS + 1, BORDER..plane.height - BORDER, BORDER..plane.width - BORDER];
    for moves in 0..MAX_MOVES {
        let block = Block::around(octave, site);
        if moves == 0 && block.is_tied() {
            return None;
        }
        let (offset, peak) = block.peak()?;
        if offset.iter().any(|step| step.abs() > REACH) {
            for ((at, step), allowed) in site.iter_mut().zip(offset).zip(&allowed) {
                let moved = (*at as f32 + step + 0.5) as usize;
                *at = allowed.contains(&moved).then_some(moved)?;
            }
            continue;
        }
        let height = peak.abs() / RANGE;
        if height * (LAYERS as f32) < params.contrast {
            return None;
        }
        let [dy, dx] = block.position_at(offset[0], params.edge_ratio)?;
        let sigma = sigma_at(site[0] as f32 + offset[0]);
        let size = sigma * pixel_size(octave.number);
        let point = Extremum {
            x: site[2] as f32 + dx,
            y: site[1] as f32 + dy,
            sigma,
            strength: height * size.powf(params.scale_bias),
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
        let mut blurs = [[[0; 3]; 3]; 4];
        for (patch, plane) in blurs.iter_mut().zip(&octave.planes[layer - 1..]) {
            let pixels = &plane.pixels()[(y - 1) * stride + x - 1..];
            for (row, line) in patch.iter_mut().enumerate() {
                line.copy_from_slice(&pixels[row * stride..][..3]);
            }
        }
        Self(from_fn(|s| from_fn(|y| from_fn(|x| (blurs[s + 1][y][x] - blurs[s][y][x]).into()))))
    }

    /// Whether an earlier site equals the middle one, and so stands for both.
    fn is_tied(&self) -> bool {
        let all = self.0.as_flattened().as_flattened();
        all[..13].iter().fold(false, |is_tied, &other| is_tied | (other == all[13]))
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
    use crate::sift::shades::Shades;

    #[test]
    fn the_vector_scan_finds_what_a_plain_one_does() {
        let (width, height, floor) = (53, 30, 500);
        let planes: [Shades; 6] = std::array::from_fn(|layer| {
            let noise =
                |x, y| (1000.0 * Stream::new(layer as u64, (y * 100 + x) as u64).normal()) as i16;
            Shades::from_fn(width, height, noise)
        });
        let octave = Octave { number: 0, planes: planes.each_ref() };
        let rows = BORDER..height - BORDER;
        let fast = dispatch!(vote_core::simd::level(), simd => scan(simd, &octave, rows, floor));

        let mut plain = Vec::new();
        for y in BORDER..height - BORDER {
            for layer in 1..=LAYERS {
                plain.extend((BORDER..width - BORDER).map(|x| [layer, y, x]).filter(|&site| {
                    let Block(block) = Block::around(&octave, site);
                    let (value, all) = (block[1][1][1], block.as_flattened().as_flattened());
                    value.abs() >= floor.into()
                        && all.iter().all(|v| v * value.signum() <= value.abs())
                }));
            }
        }
        assert!(plain.len() > 50);
        assert_eq!(fast, plain);
    }
}

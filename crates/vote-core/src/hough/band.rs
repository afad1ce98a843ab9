//! Choosing a shape's tolerance among points: the band about it that is densest beyond chance.

use super::chance::log_rarity;
use super::pool::Near;

/// Widths are tried in steps of the root of 2. Step 0 is four times the widest tolerance.
const STEPS: usize = 48;
const WIDEST_STEP: usize = 4;

#[derive(Clone, Copy)]
pub(super) struct Band {
    pub(super) tolerance: f64,
    /// See [`log_rarity`].
    pub(super) rarity: f64,
    /// Whether it is three times as dense as its flanks. With enough tokens, any ripple is rare.
    pub(super) stands_out: bool,
}

/// How many tokens lie within each width of a shape, on each side of it.
pub(super) struct Profile {
    widest: f64,
    within: [[f64; 2]; STEPS],
    /// The tokens that any shape passes through, and so are no evidence.
    sample: usize,
}

impl Profile {
    /// For tolerances of up to `widest`.
    pub(super) fn of(near: &[Near], widest: f64, sample: usize) -> Self {
        let mut within = [[0.0f64; 2]; STEPS];
        for near in near {
            // Each step halves the square of the width.
            let step = -floor_log2((near.offset / (4.0 * widest)).powi(2)) - 1;
            if let Ok(step) = usize::try_from(step) {
                within[step.min(STEPS - 1)][usize::from(near.offset > 0.0)] += 1.0;
            }
        }
        for step in (1..STEPS).rev() {
            (0..2).for_each(|side| within[step - 1][side] += within[step][side]);
        }
        Self { widest, within, sample }
    }

    /// The band of the widest tolerance, if it is denser than its surroundings.
    pub(super) fn widest_band(&self) -> Option<Band> {
        self.band(WIDEST_STEP)
    }

    /// The band that holds the most tokens beyond what its surroundings would suggest.
    pub(super) fn best_band(&self) -> Option<Band> {
        let bands = (WIDEST_STEP..STEPS).filter_map(|step| self.band(step));
        bands.max_by(|a, b| a.rarity.total_cmp(&b.rarity))
    }

    fn band(&self, step: usize) -> Option<Band> {
        let [below, above] = self.within[step];
        let inside = below + above;
        // By the denser side, so that the rim of the data is no shape.
        let flanks =
            |outer: usize| 2.0 * (self.within[outer][0] - below).max(self.within[outer][1] - above);
        let hits = inside - self.sample as f64;
        let against = |outer: usize| {
            log_rarity(hits, hits + flanks(outer), self.width(step) / self.width(outer))
        };
        // Three steps out the flanks are 1.83 times as wide as the band, and four steps out 3 times.
        let stands_out = inside >= flanks(step - 4) && 1.83 * inside >= 3.0 * flanks(step - 3);
        // Far surroundings would favour any narrow slice of a thick shape.
        let furthest = if flanks(step - 4) == 0.0 { 0 } else { step.saturating_sub(6) };
        let rarity = (furthest..=step - 4).map(against).fold(0.0, f64::max);
        (rarity > 0.0).then(|| Band { tolerance: self.width(step), rarity, stands_out })
    }

    fn width(&self, step: usize) -> f64 {
        4.0 * self.widest * 0.5f64.powf(step as f64 / 2.0)
    }
}

/// The exponent of a float that is not negative, read from its bits; -1023 for 0.
fn floor_log2(value: f64) -> i64 {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    const BIAS: i64 = f64::MAX_EXP as i64 - 1;
    (value.to_bits() >> FRACTION_BITS) as i64 - BIAS
}

//! Choosing a shape's tolerance among points: the band about it that is densest beyond chance.

use std::ops::Range;

use super::surfels::Surfel;
use crate::chance::log_rarity;
use crate::hough::search::Near;

/// Widths are tried in steps of the root of 2. Step 0 is four steps, or four times, wider than
/// the widest tolerance, so that every band has flanks that far out.
const STEPS: usize = 48;
const WIDEST_STEP: usize = 4;
pub(super) const OUTERMOST: f64 = 4.0;
/// A band that is narrower than this many deviations of its surfaces' noise is a slice, such as one step
/// of a depth camera. A surfel's noise includes its bend.
const MIN_DEVIATIONS: f64 = 0.35;
/// A band stands out if it is so many times as dense as its flanks. Three steps out, those are 1.83
/// times as wide as the band, and four steps out 3 times.
const CONTRAST: f64 = 3.0;
const NEAR_FLANKS: f64 = 1.83;
/// Surroundings that are more steps out would favour any narrow slice of a thick shape.
const FURTHEST_FLANKS: usize = 6;
/// A narrower band that keeps this share of the tokens only trims their tails.
const ALL_BUT_TAILS: f64 = 0.93;
/// A core has this share of a wider band's tokens, and gains less than this factor at twice its width.
const CORE_SHARE: f64 = 0.7;
const CORE_GAIN: f64 = 1.1;
/// Among fewer tokens, chance leaves such gaps.
const LEAST_CORE: f64 = 200.0;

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
    /// The steps that suit the noise of most of the surfaces within them.
    plausible: Range<usize>,
    /// The tokens that any shape passes through, and so are no evidence.
    sample: usize,
}

impl Profile {
    /// Of the tokens `near` to a shape, for tolerances from `narrowest` to `widest`, and of
    /// at most so many `deviations` of their noise.
    pub(super) fn of<const N: usize>(
        surfels: &[Option<Surfel<N>>],
        near: &[Near],
        [narrowest, widest]: [f64; 2],
        deviations: f64,
        sample: usize,
    ) -> Self {
        // Each step halves the square of the width.
        let last_step_holding = |width: f64| {
            let step = usize::try_from(-floor_log2((width / (OUTERMOST * widest)).powi(2)) - 1);
            step.ok().map(|step| step.min(STEPS - 1))
        };
        let mut within = [[0.0f64; 2]; STEPS];
        let [mut on_surfaces, mut wide_enough_for, mut too_wide_for] = [[0; STEPS]; 3];
        for near in near {
            let Some(step) = last_step_holding(near.offset) else { continue };
            within[step][usize::from(near.offset > 0.0)] += 1.0;
            let Some(Some(surfel)) = surfels.get(near.slot) else { continue };
            on_surfaces[step] += 1;
            if let Some(wide_enough) = last_step_holding(MIN_DEVIATIONS * surfel.noise) {
                wide_enough_for[wide_enough.min(step)] += 1;
            }
            if let Some(too_wide) = last_step_holding(deviations * surfel.noise) {
                too_wide_for[too_wide.min(step)] += 1;
            }
        }
        for step in (1..STEPS).rev() {
            (0..2).for_each(|side| within[step - 1][side] += within[step][side]);
            on_surfaces[step - 1] += on_surfaces[step];
            wide_enough_for[step - 1] += wide_enough_for[step];
            too_wide_for[step - 1] += too_wide_for[step];
        }
        let is_narrow_enough = |&step: &usize| too_wide_for[step] <= on_surfaces[step] / 2;
        let is_too_narrow = |&step: &usize| wide_enough_for[step] < on_surfaces[step] / 2;
        let last = last_step_holding(narrowest).unwrap_or(0).max(WIDEST_STEP);
        let first = (WIDEST_STEP..last).find(is_narrow_enough).unwrap_or(last);
        let end = (first + 1..=last).find(is_too_narrow).unwrap_or(last + 1);
        Self { widest, within, plausible: first..end, sample }
    }

    /// The widest tolerance that the noise of the surfaces allows.
    pub(super) fn widest_plausible(&self) -> f64 {
        self.width(self.plausible.start)
    }

    /// The band of the widest tolerance, if it is denser than its surroundings.
    pub(super) fn widest_band(&self) -> Option<Band> {
        self.band(WIDEST_STEP)
    }

    /// The band that holds the most tokens beyond what its surroundings would suggest.
    pub(super) fn best_band(&self) -> Option<Band> {
        let bands = self.plausible.clone().filter_map(|step| Some((step, self.band(step)?)));
        let (best, band) = bands.max_by(|a, b| a.1.rarity.total_cmp(&b.1.rarity))?;
        let steps = || best + 1..self.plausible.end;
        let core = steps().skip(2).find(|&step| self.is_core(step, best)).map(|step| step - 1);
        let trimmed = steps().take_while(|&step| self.only_trims_tails(step, best)).last();
        let narrower = core.max(trimmed).and_then(|step| self.band(step));
        Some(narrower.filter(|narrower| narrower.stands_out).unwrap_or(band))
    }

    /// The same among the bands that stand out.
    pub(super) fn best_standing_out(&self) -> Option<Band> {
        let bands = self.plausible.clone().filter_map(|step| self.band(step));
        bands.filter(|band| band.stands_out).max_by(|a, b| a.rarity.total_cmp(&b.rarity))
    }

    fn inside(&self, step: usize) -> f64 {
        self.within.get(step).map_or(0.0, |[below, above]| below + above)
    }

    /// Whether the band at `step` still has nearly all of the `wider` one's tokens, and is more than
    /// four times their median distance: 2.7 standard deviations.
    fn only_trims_tails(&self, step: usize, wider: usize) -> bool {
        let all = self.inside(wider);
        self.inside(step) > ALL_BUT_TAILS * all && self.inside(step + 4) > 0.5 * all
    }

    /// Whether the band at `step` has most of the `wider` one's tokens, and few beside it. The rest are
    /// then those of another surface that runs close by.
    fn is_core(&self, step: usize, wider: usize) -> bool {
        let inside = |step| self.inside(step);
        let is_most = inside(step) >= LEAST_CORE && inside(step) > CORE_SHARE * inside(wider);
        is_most && inside(step - 2) < CORE_GAIN * inside(step)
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
        let stands_out = inside >= flanks(step - WIDEST_STEP)
            && NEAR_FLANKS * inside >= CONTRAST * flanks(step - 3);
        let furthest = if flanks(step - WIDEST_STEP) == 0.0 {
            0
        } else {
            step.saturating_sub(FURTHEST_FLANKS)
        };
        let rarity = (furthest..=step - WIDEST_STEP).map(against).fold(0.0, f64::max);
        (rarity > 0.0).then(|| Band { tolerance: self.width(step), rarity, stands_out })
    }

    fn width(&self, step: usize) -> f64 {
        OUTERMOST * self.widest * 0.5f64.powf(step as f64 / 2.0)
    }
}

/// The exponent of a float that is not negative, read from its bits; -1023 for 0.
fn floor_log2(value: f64) -> i64 {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    const BIAS: i64 = f64::MAX_EXP as i64 - 1;
    (value.to_bits() >> FRACTION_BITS) as i64 - BIAS
}

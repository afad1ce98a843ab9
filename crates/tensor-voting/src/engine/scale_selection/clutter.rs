//! Weighing points against a background of strays.
//!
//! Where there is one, a point is real only if its surroundings are denser than chance would make them.

use fearless_simd::{dispatch, f32x8, prelude::*};
use vote_core::progress::Stage;
use vote_core::{Cancelled, Rows};

use super::background::{Background, PROBED, Ramp};
use super::patch::{FULL_MASS, stands_out};
use crate::engine::vectorised::{Group, LANES, Site, SiteTree, lanes};
use crate::parallel::{self, RUN};

/// A point's mass rises from none to all over this many deviations above the background.
const NO_MASS: f32 = 0.5;
const MASS_RAMP: f32 = 5.0;
/// The share of the points that stand out. By chance, under 0.01 do.
const STANDING_OUT: Ramp = Ramp { none: 0.015, full: 0.04 };
/// Points within this squared share of the reach are weighed as one.
const SQUARED_LUMP: f32 = 0.03;

/// An even background of strays.
pub(super) struct Clutter {
    /// For each point, how far its surroundings stand out from it, up to [`FULL_MASS`].
    pub(super) masses: Vec<u8>,
    /// The reach within which its points weigh 1 together.
    pub(super) unit_reach: f32,
}

/// The background, if there is one.
pub(super) fn find(
    points: Rows,
    tree: &SiteTree,
    spacings: &[f32],
    stage: &Stage,
) -> Result<Option<Clutter>, Cancelled> {
    let weighed = |background: Background| {
        let in_full = Clutter::against(&background, background.radius, tree, stage)?;
        // With nothing in it, the background is the data.
        match background.doubted(STANDING_OUT.credence(in_full.share_standing_out())) {
            None => Ok(None),
            Some(sure) if sure.credence == 1.0 => Ok(Some(in_full)),
            Some(thinner) => Clutter::against(&thinner, thinner.reach(), tree, stage).map(Some),
        }
    };
    let clutter = Background::find(points, tree, spacings).map_or(Ok(None), weighed)?;
    stage.advance(tree.sites.len())?;
    Ok(clutter)
}

impl Clutter {
    /// The masses, were `background` so dense that [`PROBED`] of its points lay within `reach`.
    fn against(
        background: &Background,
        reach: f32,
        tree: &SiteTree,
        stage: &Stage,
    ) -> Result<Self, Cancelled> {
        // The means of the weight (1 - d² / reach²)⁴ over a disc or a ball, and of its square.
        let (mean, mean_square) =
            if tree.dimension == 2 { (0.2, 0.1111) } else { (0.1108, 0.0473) };
        let by_chance = |site: &Site| {
            // A floor or a wall has strays on one side only, and would otherwise seem to stand out less.
            let expected = PROBED as f32 * background.enclosure.share_around(site, reach);
            [expected * mean, (PROBED as f32 * mean_square).sqrt()]
        };
        let mut masses = vec![0; tree.sites.len()];
        parallel::try_map(masses.chunks_mut(RUN).enumerate(), |(run, out)| {
            dispatch!(vote_core::simd::level(), simd => weigh(simd, tree, run * RUN, reach, &by_chance, out));
            stage.check()
        })?;
        let unit_reach = reach / (PROBED as f32 * mean).powf(1.0 / tree.dimension as f32);
        Ok(Self { masses, unit_reach })
    }

    fn share_standing_out(&self) -> f32 {
        let standing_out = self.masses.iter().filter(|&&mass| stands_out(mass)).count();
        standing_out as f32 / self.masses.len() as f32
    }
}

/// Writes the mass of each point from `first` on, given the mean and deviation of the weight around it by chance.
#[inline(always)]
fn weigh<S: Simd>(
    simd: S,
    tree: &SiteTree,
    first: usize,
    reach: f32,
    by_chance: &dyn Fn(&Site) -> [f32; 2],
    out: &mut [u8],
) {
    let (mut room, per_deviation) = (Vec::new(), f32::from(FULL_MASS) / MASS_RAMP);
    let squared_reach = f32x8::splat(simd, reach * reach);
    for (start, out) in (first..).step_by(LANES).zip(out.chunks_mut(LANES)) {
        let group = Group::new(simd, &tree.sites, start);
        let mut total = f32x8::splat(simd, -1.0);
        for heard in group.listen(tree, squared_reach, squared_reach * SQUARED_LUMP, &mut room) {
            let offset = group.minus(&heard.site);
            let nearness =
                lanes::dot(&offset, &offset).mul_add(-1.0 / (reach * reach), 1.0).max(0.0);
            total += (nearness * nearness) * (nearness * nearness) * heard.count;
        }
        out.iter_mut().zip(total.to_array()).zip(&tree.sites[start..]).for_each(
            |((out, total), site)| {
                let [mean, deviation] = by_chance(site);
                *out = (((total - mean) / deviation - NO_MASS) * per_deviation) as u8
            },
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::vectorised::plain;

    #[test]
    fn masses_are_those_of_a_plain_sum() {
        for (tree, copies) in plain::sheets() {
            let deviation = (copies as f32).sqrt();
            let (reach, mean) = (4.0, 4.0 * deviation);
            let mut masses = vec![0; tree.sites.len()];
            dispatch!(vote_core::simd::level(), simd => weigh(simd, &tree, 0, reach, &|_| [mean, deviation], &mut masses));
            for (point, &mass) in masses.iter().enumerate() {
                let weight = |offset| plain::nearness(offset, reach * reach).powi(4);
                let others = plain::offsets(&tree, point).map(weight).sum::<f64>() as f32 - 1.0;
                let share = (((others - mean) / deviation - NO_MASS) / MASS_RAMP).clamp(0.0, 1.0);
                assert!((f32::from(mass) - (255.0 * share).floor()).abs() <= 1.0, "{mass} {share}");
            }
            assert!(masses.iter().filter(|mass| (1..FULL_MASS).contains(mass)).count() > 300);
        }
    }
}

//! The sums over a figure's edges that a verdict is made from.

use std::f32::consts::PI;

use serde::{Deserialize, Serialize};
use vote_core::chance::log_rarity;
use vote_core::linear::turns;

use super::shades::Shades;
use super::traced::{AROUND, Traced, TracedEdge};
use crate::polygon::gap;

/// An edge is exact within so many pixels, and this cosine.
const EXACT: [f32; 2] = [0.35, 0.975];
/// At this size a figure has all the detail that is ever compared.
const DETAILED: f32 = 45.0;
/// Edges are counted in so many sectors around the centre, of which a third may be hidden.
const SECTORS: usize = 12;
const REST: f32 = 0.6;
/// And in so many directions, in a half turn.
const DIRECTIONS: usize = 6;
/// An edge is well within the rim at this share of the size.
const WITHIN: f32 = 0.15;
/// This share of all edges is added to some, so that a few say little.
const FEW: f32 = 0.03;
/// The pixels of the band in which an edge is found, times the share of directions that would do.
const WINDOW: f32 = 2.0 / 3.0;
/// Edges come in chains, so one in so many is a trial of its own. Even a blank photo has this chance of a hit.
const CHAIN: f32 = 3.0;
const LEAST_CHANCE: f32 = 0.05;

/// What speaks for and against a plain object. Shares are of its edges, each counted by its strength.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EdgeEvidence {
    /// Its size in the pixels at which it was compared, and the number of its edges there.
    pub size: f32,
    /// See `size`.
    pub edges: f32,
    /// The share of the length of its edges that is left at that size.
    pub detail: f32,
    /// From 0 if those are all parallel, to 1 if they run every way.
    pub variety: f32,
    /// How often it looks about the same in a turn.
    pub symmetry: f32,
    /// The share that is in the photo, and hidden by no other object.
    pub in_sight: f32,
    /// The share that was found at the size that voted.
    pub roughly_found: f32,
    /// The share that the photo has within two pixels.
    pub near: f32,
    /// The share that it has in place, and that no better object explains.
    pub found: f32,
    /// The share that it has within a third of a pixel.
    pub exact: f32,
    /// What is found in the best two thirds of the object, as a share of those.
    pub found_in_the_rest: f32,
    /// What is found in the direction that fares worst, as a share of that.
    pub found_in_any_direction: f32,
    /// What is found of its rim, as a share of that.
    pub found_on_the_rim: f32,
    /// What is found well within the rim, where nothing could hide it alone, as a share of that.
    pub found_within: f32,
    /// The share that a better object explains.
    pub shared: f32,
    /// Of what is found, the share that is dark on the wrong side.
    pub flipped: f32,
    /// The same on a rim, where that depends on what is behind.
    pub flipped_on_the_rim: f32,
    /// 1 if it is light where the reference is dark, and else 0.
    pub inverted: f32,
    /// The usual strength of its edges in the photo, in shades for each pixel.
    pub contrast: f32,
    /// How far single edges are from that, as a mean logarithm.
    pub unevenness: f32,
    /// The photo's other edges within it, for each of its own.
    pub strays: f32,
    /// Those of them that lie where it stands out from its ground, and nothing could show through.
    pub strays_on_ink: f32,
    /// The photo's edges around it, for each pixel there.
    pub clutter: f32,
    /// Minus the logarithm of the chance that so many edges agree, among so many.
    pub significance: f32,
    /// The correlation of its light and dark with the photo's, with its rim and without.
    pub shading: f32,
    /// See `shading`.
    pub inner_shading: f32,
    /// How far the shades are off, as shares of its contrast: where it stands out from its ground.
    pub ink_error: f32,
    /// Where the ground shows within it.
    pub ground_error: f32,
    /// Just outside it.
    pub ring_error: f32,
    /// In the worst small patch.
    pub patch: f32,
    /// The correlation of its colours, or 0 in grey.
    pub colouring: f32,
    /// From 0 to 1: it has a colour, and the photo has the same.
    pub same_hue: f32,
    /// It has one, and the photo another.
    pub other_hue: f32,
    /// It has one, and the photo none.
    pub colour_lost: f32,
    /// It has none, and the photo has one.
    pub colour_gained: f32,
    /// How far single pixels are off in colour, from 0 to about 1.
    pub colour_error: f32,
    /// How far it is from upright, in degrees.
    pub turning: f32,
    /// About the share by which it is foreshortened.
    pub slant: f32,
    /// From 0 to 1, how well it explains its place.
    pub quality: f32,
    /// The same for its best rival there, or 0.
    pub rival_quality: f32,
    /// The best quality of any other place in the photo.
    pub best_elsewhere: f32,
}

impl Traced<'_> {
    /// The `better` objects take the edges that they explain. What those or the `others` explain or
    /// hide is not held against it.
    pub(crate) fn evidence(&self, better: &[&Traced], others: &[&Traced]) -> EdgeEvidence {
        let all = || better.iter().chain(others);
        let unexplained = |edges: &[TracedEdge]| -> f32 {
            edges
                .iter()
                .filter(|edge| !all().any(|other| other.explains(edge)))
                .map(|edge| edge.weight)
                .sum()
        };
        let (mut sums, mut whole, mut hits) = (EdgeEvidence::default(), 0.0, 1e-3);
        let (mut sectors, mut directions) = ([[0.0; 2]; SECTORS], [[0.0; 2]; DIRECTIONS]);
        let (mut doubled, mut depths) = ([0.0; 2], [[0.0; 2]; 2]);
        for edge in &self.edges {
            let TracedEdge { weight, normal: [x, y], .. } = *edge;
            let is_shared = edge.found > 0.0 && better.iter().any(|other| other.explains(edge));
            let is_hidden = !edge.is_in_view
                || edge.found < 0.5 && all().any(|other| other.encloses(edge.place));
            let found = weight * edge.found * f32::from(!is_shared);
            whole += weight;
            hits += found;
            sums.in_sight += weight * f32::from(!is_hidden);
            sums.shared += weight * edge.found - found;
            sums.near += weight * edge.near * f32::from(!is_shared);
            sums.exact += found * f32::from(edge.miss < EXACT[0] && edge.cosine > EXACT[1]);
            let flipped =
                if edge.may_flip { &mut sums.flipped_on_the_rim } else { &mut sums.flipped };
            *flipped += found * f32::from(edge.cosine < 0.0);
            sums.unevenness +=
                if found > 0.0 { found * (edge.gain / self.gain).ln().abs() } else { 0.0 };
            doubled = [doubled[0] + weight * (x * x - y * y), doubled[1] + weight * 2.0 * x * y];
            let bin = |vector: [f32; 2], bins: usize| {
                (turns(vector.map(f64::from)) * bins as f64) as usize
            };
            let depth = usize::from(self.figure.hull.beyond(edge.at) < -WITHIN);
            for tally in [
                &mut depths[depth],
                &mut sectors[bin(edge.at, SECTORS) % SECTORS],
                &mut directions[bin([x, y], 2 * DIRECTIONS) % DIRECTIONS],
            ] {
                *tally = [tally[0] + found, tally[1] + weight];
            }
        }

        let (size, hull) = (self.rendition.size, &self.figure.hull.polygon);
        let perimeter: f64 = hull.sides().map(|[from, to]| gap(from, to)).sum();
        let (area, ring) = (
            hull.area() as f32 * size * size,
            (perimeter as f32 + PI * AROUND) * AROUND * size * size,
        );
        let (strays, around) = (unexplained(&self.strays), unexplained(&self.around));
        let on_ink = Vec::from_iter(
            self.strays.iter().copied().filter(|edge| self.rendition.is_ink(edge.at)),
        );
        let chance = (WINDOW * (hits + strays + around) / (area + ring)).clamp(LEAST_CHANCE, 0.9);
        let share = |[found, all]: [f32; 2]| (found + FEW * whole) / (all + FEW * whole);
        let pose = &self.aligned.pose;
        let Shades { shading, inner_shading, ink_error, ground_error, ring_error, patch, .. } =
            self.shades;
        let Shades { colouring, same_hue, other_hue, colour_lost, colour_gained, .. } = self.shades;
        EdgeEvidence {
            size: pose.size() / self.pitch,
            edges: whole,
            detail: self.rendition.intricacy()
                / self.figure.rendition(self.figure.finest.min(DETAILED)).intricacy(),
            variety: 1.0 - doubled[0].hypot(doubled[1]) / whole,
            symmetry: self.figure.symmetry as f32,
            in_sight: sums.in_sight / whole,
            roughly_found: self.aligned.rough_share,
            near: sums.near / whole,
            found: (hits / whole).min(1.0),
            exact: sums.exact / whole,
            found_in_the_rest: best_two_thirds(&sectors, whole),
            found_in_any_direction: directions.map(share).into_iter().fold(1.0, f32::min),
            found_on_the_rim: share(depths[0]),
            found_within: share(depths[1]),
            shared: sums.shared / whole,
            flipped: sums.flipped / hits,
            flipped_on_the_rim: sums.flipped_on_the_rim / hits,
            inverted: f32::from(self.aligned.polarity < 0.0),
            contrast: self.gain * self.rendition.strength,
            unevenness: sums.unevenness / hits,
            strays: strays / whole,
            strays_on_ink: unexplained(&on_ink) / whole,
            clutter: around / ring,
            significance: log_rarity(
                (hits.min(whole) / CHAIN).into(),
                (whole / CHAIN).into(),
                chance.into(),
            ) as f32,
            shading,
            inner_shading,
            ink_error,
            ground_error,
            ring_error,
            patch,
            colouring,
            same_hue,
            other_hue,
            colour_lost,
            colour_gained,
            colour_error: self.shades.colour_error,
            turning: pose.angle().to_degrees().abs(),
            slant: pose.slant(),
            quality: self.quality(),
            ..EdgeEvidence::default()
        }
    }
}

/// The most that is found in neighbouring `sectors` with two thirds of the `whole`, as a share of theirs.
fn best_two_thirds(sectors: &[[f32; 2]; SECTORS], whole: f32) -> f32 {
    let from = |first: usize| {
        let mut sums = [0.0; 2];
        for [found, all] in sectors.iter().cycle().skip(first).take(SECTORS) {
            if sums[1] < REST * whole {
                sums = [sums[0] + found, sums[1] + all];
            }
        }
        sums[0] / sums[1]
    };
    (0..SECTORS).map(from).fold(0.0, f32::max)
}

//! On a pattern that repeats, most matches bear out a pose that has slipped or is upside down as well
//! as the right one. Only the points that do not repeat tell them apart: those that pass a ratio test.

use vote_core::store::StoreError;
use vote_features::{FitParams, Homography};

use super::clusters::PoseCluster;
use super::exhaustive::{self, Match};
use super::proposal::Proposal;
use crate::find::pair::Pair;
use crate::find::view::ViewFeatures;
use crate::index::{PictureId, Stored};

/// How far a point may be from its place, in pixels of the view.
const TOLERANCE: f64 = 3.0;

/// The pose of `picture` that those of the `tokens` with just one match in it agree on.
pub(crate) fn propose_unambiguously<'a>(
    picture: PictureId,
    reference: &'a Stored<'a>,
    view: &ViewFeatures,
    tokens: &[usize],
) -> Result<Option<Proposal<'a>>, StoreError> {
    let matches = only_matches(reference, view, tokens)?.map(Match::weighted);
    let clusters = PoseCluster::all_of(picture, reference, view, matches);
    let Some(best) = clusters.first() else { return Ok(None) };
    let places: Vec<_> = best.pairs.iter().map(|pair| [pair.known_at(), pair.seen_at()]).collect();
    let params = FitParams { tolerance: TOLERANCE * view.pitch, seed: 0 };
    let fit = Homography::fit(&places, &params).ok().flatten();
    Ok(fit.map(|fit| Proposal { picture, reference, pose: fit.homography, is_exact: true }))
}

/// How many of the `pairs` are their token's only match in all of `reference`.
pub(crate) fn count_unambiguous(
    pairs: &[Pair],
    reference: &Stored,
    view: &ViewFeatures,
) -> Result<usize, StoreError> {
    let tokens: Vec<usize> = pairs.iter().map(|pair| pair.token).collect();
    // The matches are in the order of the pairs.
    let mut pairs = pairs.iter();
    let is_its_pair = |one: &Match| {
        let known = reference.frames[one.feature].unpack(reference.size);
        pairs.find(|pair| pair.token == one.token).is_some_and(|pair| pair.known == known)
    };
    Ok(only_matches(reference, view, &tokens)?.filter(is_its_pair).count())
}

fn only_matches(
    reference: &Stored,
    view: &ViewFeatures,
    tokens: &[usize],
) -> Result<impl Iterator<Item = Match> + use<>, StoreError> {
    let matches = exhaustive::matches(&reference.all_codes()?, &view.codes, tokens);
    Ok(matches.into_iter().filter(|one| one.as_near == 1))
}

//! Each feature of the photo votes for the pictures whose features it is nearest to (chapter 11.2.1).

use fearless_simd::{Simd, dispatch};
use fearless_simd_macros::simd;
use rayon::prelude::*;
use vote_trees::kmeans::{SearchParams, Searcher};

use crate::Error;
use crate::code::{self, Code};
use crate::index::{FeatureId, Segment};

/// Codes that differ in fewer bits than this seldom do so by chance.
const CLOSE: u32 = 28;

/// A picture of the index.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Owner {
    pub(crate) segment: usize,
    pub(crate) picture: u32,
}

/// A vote by one of the photo's tokens for a feature of a picture.
#[derive(Debug, Clone, Copy)]
pub(super) struct Ballot {
    pub(super) owner: Owner,
    pub(super) feature: FeatureId,
    pub(super) token: u32,
    pub(super) weight: f32,
}

/// Every vote, grouped by picture: each token votes for its `votes` nearest, from a search of about
/// `leaves` leaves in all.
pub(super) fn cast(
    segments: &[Segment],
    codes: &[Code],
    votes: usize,
    leaves: usize,
) -> Result<Vec<Ballot>, Error> {
    const TASK: usize = 128;
    // A blurred photo has few features, which leaves time to search further for each.
    let beam = (leaves / codes.len().max(1)).clamp(4, 128);
    let search = SearchParams { neighbours: votes + 1, beam };
    let tasks = codes.par_chunks(TASK).enumerate().map(|(task, codes)| {
        let mut searcher = Searcher::new(&search)?;
        let (mut ballots, mut nearest) = (Vec::with_capacity(votes * codes.len()), Vec::new());
        for (token, code) in ((task * TASK) as u32..).zip(codes) {
            nearest.clear();
            for (position, segment) in segments.iter().enumerate() {
                let found = searcher.nearest(segment, code)?.iter();
                let live = found.filter(|n| segment.is_live(FeatureId(n.id).picture()));
                nearest.extend(live.map(|n| (n.distance, position, FeatureId(n.id))));
            }
            nearest.sort_by_key(|&(distance, ..)| distance);
            nearest.truncate(search.neighbours);
            // The last neighbour shows how near a feature comes by chance.
            let Some((chance, ..)) = nearest.pop() else { continue };
            for &(distance, segment, id) in &nearest {
                // Closeness counts by itself too, or a gallery of near twins would get no votes.
                let weight =
                    (chance - distance) as f32 + 0.2 * CLOSE.saturating_sub(distance) as f32;
                if weight > 0.0 {
                    let owner = Owner { segment, picture: id.picture() };
                    ballots.push(Ballot { owner, feature: id, token, weight });
                }
            }
        }
        Ok(ballots)
    });
    let mut ballots = tasks.collect::<Result<Vec<_>, Error>>()?.concat();
    ballots.sort_by_key(|ballot| (ballot.owner.segment as u64) << 32 | u64::from(ballot.feature.0));
    // A feature that many tokens resemble, such as part of a straight edge, says little about any.
    for rivals in ballots.chunk_by_mut(|a, b| a.owner == b.owner && a.feature.0 == b.feature.0) {
        let share = 1.0 / (rivals.len() as f32).sqrt();
        rivals.iter_mut().for_each(|ballot| ballot.weight *= share);
    }
    Ok(ballots)
}

/// The votes for each of the `count` pictures with the most weight.
pub(super) fn shortlist(ballots: &[Ballot], count: usize) -> impl Iterator<Item = &[Ballot]> {
    let mut tallies: Vec<(f32, &[Ballot])> = (ballots.chunk_by(|a, b| a.owner == b.owner))
        .map(|ballots| (ballots.iter().map(|ballot| ballot.weight).sum(), ballots))
        .collect();
    tallies.sort_by(|a, b| b.0.total_cmp(&a.0));
    tallies.into_iter().take(count).map(|(_, ballots)| ballots)
}

/// The votes that `voters`, which are positions among `codes`, would cast if the picture with the
/// codes `known` were alone in the index. Each is a token, a feature and a weight.
pub(super) fn cast_for_one(
    known: &[Code],
    codes: &[Code],
    voters: &[usize],
) -> Vec<(usize, usize, f32)> {
    dispatch!(vote_core::simd::level(), simd => nearest_of_each(simd, known, codes, voters))
}

#[simd]
fn nearest_of_each<S: Simd>(
    _: S,
    known: &[Code],
    codes: &[Code],
    voters: &[usize],
) -> Vec<(usize, usize, f32)> {
    /// The nearest of one picture's codes is about this far by chance.
    const CHANCE: u16 = 38;
    /// Codes within this many bits of the nearest are as likely to be the match.
    const AS_NEAR: u16 = 5;
    let mut distances = vec![0u16; known.len()];
    let mut votes = Vec::new();
    for &token in voters {
        let code = codes[token];
        distances
            .iter_mut()
            .zip(known)
            .for_each(|(out, known)| *out = code::distance(&code, known) as u16);
        let nearest = distances.iter().copied().fold(CHANCE, u16::min);
        if nearest < CHANCE {
            let rivals: u16 =
                distances.iter().map(|&distance| u16::from(distance <= nearest + AS_NEAR)).sum();
            let feature = distances.iter().position(|&distance| distance == nearest).unwrap_or(0);
            votes.push((token, feature, f32::from(CHANCE - nearest) / f32::from(rivals)));
        }
    }
    votes
}

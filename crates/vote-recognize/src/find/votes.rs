//! Each feature of the photo votes for the pictures whose features it is nearest to (chapter 11.2.1).

use rayon::prelude::*;
use vote_trees::kmeans::{SearchParams, Searcher};

use crate::Error;
use crate::code::Code;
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

/// Each of `voters`, which are positions among `codes`, votes for its `votes` nearest. If all of `codes`
/// voted they would search about `leaves` leaves.
pub(super) fn cast(
    segments: &[Segment],
    codes: &[Code],
    voters: &[usize],
    votes: usize,
    leaves: usize,
) -> Result<Vec<Ballot>, Error> {
    const TASK: usize = 100;
    // A blurred photo has few features, which leaves time to search further for each.
    let beam = (leaves / codes.len().max(1)).clamp(4, 128);
    let search = SearchParams { neighbours: votes + 1, beam };
    let tasks = voters.par_chunks(TASK).map(|voters| {
        let mut searchers: Vec<_> =
            segments.iter().map(|_| Searcher::new(&search)).collect::<Result<_, _>>()?;
        let queries = voters.iter().map(|&token| &codes[token][..]);
        let searches = searchers
            .iter_mut()
            .zip(segments)
            .map(|(searcher, segment)| searcher.nearest_each(segment, queries.clone()));
        let mut searches: Vec<_> = searches.collect::<Result<_, _>>()?;
        let (mut ballots, mut nearest) = (Vec::with_capacity(votes * voters.len()), Vec::new());
        for &token in voters {
            nearest.clear();
            for (position, (segment, found)) in segments.iter().zip(&mut searches).enumerate() {
                let live = found
                    .next()
                    .into_iter()
                    .flatten()
                    .filter(|n| segment.is_live(FeatureId(n.id).picture()));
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
                    ballots.push(Ballot { owner, feature: id, token: token as u32, weight });
                }
            }
        }
        Ok(ballots)
    });
    Ok(tasks.collect::<Result<Vec<_>, Error>>()?.concat())
}

/// The `ballots` by picture, with their final weights.
pub(super) fn counted(mut ballots: Vec<Ballot>) -> Vec<Ballot> {
    ballots.sort_unstable_by_key(|ballot| {
        (ballot.owner.segment as u64) << 32 | u64::from(ballot.feature.0)
    });
    // A feature that many tokens resemble, such as part of a straight edge, says little about any.
    for rivals in ballots.chunk_by_mut(|a, b| a.owner == b.owner && a.feature.0 == b.feature.0) {
        let share = 1.0 / (rivals.len() as f32).sqrt();
        rivals.iter_mut().for_each(|ballot| ballot.weight *= share);
    }
    ballots
}

/// The votes for each of the `count` pictures with the most weight.
pub(super) fn shortlist(ballots: &[Ballot], count: usize) -> impl Iterator<Item = &[Ballot]> {
    let mut tallies: Vec<(f32, &[Ballot])> = (ballots.chunk_by(|a, b| a.owner == b.owner))
        .map(|ballots| (ballots.iter().map(|ballot| ballot.weight).sum(), ballots))
        .collect();
    tallies.sort_by(|a, b| b.0.total_cmp(&a.0));
    tallies.into_iter().take(count).map(|(_, ballots)| ballots)
}

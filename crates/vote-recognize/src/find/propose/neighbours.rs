//! Nearest-neighbour voting: each token votes for the pictures whose features it is nearest to
//! (chapter 11.2.1).

use rayon::prelude::*;
use vote_trees::kmeans::{Neighbour, SearchParams, Searcher};

use crate::code::Code;
use crate::error::Error;
use crate::index::{FeatureId, PictureId, Segment};

/// Codes that differ in fewer bits than this seldom do so by chance. Each bit closer adds this to a
/// vote, or a gallery of near twins would get none.
const CLOSE: u32 = 28;
const CLOSENESS_WEIGHT: f32 = 0.2;
/// The fewest and the most leaves that one token searches.
const MIN_BEAM: usize = 4;
const MAX_BEAM: usize = 128;
/// Where pictures have been removed, this many times more neighbours are sought, and again if too few
/// of those are left. A blank or repeating picture could fill any number, hence the limit.
const SPARE_FACTOR: usize = 3;
const MAX_SOUGHT: usize = 2000;
/// Tokens in one parallel task.
const TASK: usize = 100;

/// A vote by one of the photo's tokens for a feature of a picture.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Vote {
    pub(crate) picture: PictureId,
    pub(crate) feature: FeatureId,
    pub(crate) token: u32,
    pub(crate) weight: f32,
}

/// Each of `voters`, which are positions among `codes`, votes for its `count` nearest. If all of `codes`
/// voted they would search about `leaves` leaves.
pub(crate) fn vote(
    segments: &[Segment],
    codes: &[Code],
    voters: &[usize],
    count: usize,
    leaves: usize,
) -> Result<Vec<Vote>, Error> {
    // A blurred photo has few features, which leaves time to search further for each.
    let beam = (leaves / codes.len().max(1)).clamp(MIN_BEAM, MAX_BEAM);
    let search = SearchParams { neighbours: count + 1, beam };
    let tasks = voters.par_chunks(TASK).map(|voters| {
        let searcher = |segment| Searcher::new(&with_spares(search, segment));
        let mut searchers: Vec<_> = segments.iter().map(searcher).collect::<Result<_, _>>()?;
        let queries = voters.iter().map(|&token| &codes[token][..]);
        let searches = searchers
            .iter_mut()
            .zip(segments)
            .map(|(searcher, segment)| searcher.nearest_each(segment, queries.clone()));
        let mut searches: Vec<_> = searches.collect::<Result<_, _>>()?;
        let (mut votes, mut nearest) = (Vec::with_capacity(count * voters.len()), Vec::new());
        for &token in voters {
            nearest.clear();
            for (position, (segment, found)) in segments.iter().zip(&mut searches).enumerate() {
                let found = found.next().unwrap_or_default();
                let entry = |n: &Neighbour<u32>| (n.distance, position, FeatureId(n.id));
                if segment.removed_count() == 0 {
                    nearest.extend(found.iter().map(entry));
                } else {
                    nearest.extend(live(found, segment, &codes[token], search)?.iter().map(entry));
                }
            }
            nearest.sort_by_key(|&(distance, ..)| distance);
            nearest.truncate(search.neighbours);
            // The last neighbour shows how near a feature comes by chance.
            let Some((chance, ..)) = nearest.pop() else { continue };
            for &(distance, segment, id) in &nearest {
                let weight = (chance - distance) as f32
                    + CLOSENESS_WEIGHT * CLOSE.saturating_sub(distance) as f32;
                if weight > 0.0 {
                    let picture = PictureId { segment, number: id.picture() };
                    votes.push(Vote { picture, feature: id, token: token as u32, weight });
                }
            }
        }
        Ok(votes)
    });
    Ok(tasks.collect::<Result<Vec<_>, Error>>()?.concat())
}

fn with_spares(search: SearchParams, segment: &Segment) -> SearchParams {
    let factor = if segment.removed_count() > 0 { SPARE_FACTOR } else { 1 };
    SearchParams { neighbours: factor * search.neighbours, ..search }
}

/// The neighbours of `code` whose pictures have not been removed. If those that have crowd them out
/// of what was `found`, the search is repeated for more.
fn live(
    found: &[Neighbour<u32>],
    segment: &Segment,
    code: &Code,
    search: SearchParams,
) -> Result<Vec<Neighbour<u32>>, Error> {
    let (mut found, mut wider) = (found.to_vec(), with_spares(search, segment));
    loop {
        let may_be_more = found.len() == wider.neighbours && wider.neighbours < MAX_SOUGHT;
        found.retain(|neighbour| segment.is_live(FeatureId(neighbour.id).picture()));
        if found.len() >= search.neighbours || !may_be_more {
            return Ok(found);
        }
        wider = with_spares(wider, segment);
        found = Searcher::new(&wider)?.nearest(segment, &code[..])?.to_vec();
    }
}

/// The `votes` by picture, less their burstiness: a feature that many tokens resemble, such as part of
/// a straight edge, says little about any.
pub(crate) fn discount_bursts(mut votes: Vec<Vote>) -> Vec<Vote> {
    let segment_then_feature =
        |vote: &Vote| (vote.picture.segment as u64) << 32 | u64::from(vote.feature.0);
    votes.sort_unstable_by_key(segment_then_feature);
    for burst in votes.chunk_by_mut(|a, b| a.picture == b.picture && a.feature.0 == b.feature.0) {
        let share = 1.0 / (burst.len() as f32).sqrt();
        burst.iter_mut().for_each(|vote| vote.weight *= share);
    }
    votes
}

/// The votes for each of the `count` pictures with the most weight.
pub(crate) fn shortlist(votes: &[Vote], count: usize) -> impl Iterator<Item = &[Vote]> {
    let mut tallies: Vec<(f32, &[Vote])> = (votes.chunk_by(|a, b| a.picture == b.picture))
        .map(|votes| (total(votes), votes))
        .collect();
    tallies.sort_by(|a, b| b.0.total_cmp(&a.0));
    tallies.into_iter().take(count).map(|(_, votes)| votes)
}

pub(super) fn total(votes: &[Vote]) -> f32 {
    votes.iter().map(|vote| vote.weight).sum()
}

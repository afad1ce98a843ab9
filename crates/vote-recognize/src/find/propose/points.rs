//! The proposer on interest points: from tokens to clusters of their matches.

use rayon::prelude::*;
use vote_core::store::StoreError;

use super::clusters::PoseCluster;
use super::exhaustive::{self, Match};
use super::neighbours::{self, Vote, shortlist, total};
use crate::error::Error;
use crate::find::view::ViewFeatures;
use crate::index::{Index, PictureId, Stored};

/// How many of its nearest neighbours each token votes for.
const NEIGHBOURS: usize = 4;
/// How many pictures are re-ranked for one place, and the share of the first's votes that each needs.
const FINALISTS: usize = 4;
const FINALIST_SHARE: f32 = 0.1;
/// The fewest pictures in one parallel task.
const TASK: usize = 8;

/// The votes that a view's tokens have cast so far, for the pictures of a whole index.
pub(crate) struct PointVotes<'a> {
    index: &'a Index,
    view: &'a ViewFeatures,
    leaves: usize,
    neighbours: usize,
    as_cast: Vec<Vote>,
    by_picture: Vec<Vote>,
}

impl<'a> PointVotes<'a> {
    /// None yet. All the tokens would search `leaves` between them, at a `depth` of 1.
    pub(crate) fn new(
        index: &'a Index,
        view: &'a ViewFeatures,
        leaves: usize,
        depth: usize,
    ) -> Self {
        let (leaves, neighbours) = (leaves * depth, NEIGHBOURS * depth);
        Self { index, view, leaves, neighbours, as_cast: Vec::new(), by_picture: Vec::new() }
    }

    /// Adds the votes of `tokens`.
    pub(crate) fn cast(&mut self, tokens: &[usize]) -> Result<(), Error> {
        let (segments, codes) = (&self.index.segments, &self.view.codes);
        self.as_cast.extend(neighbours::vote(
            segments,
            codes,
            tokens,
            self.neighbours,
            self.leaves,
        )?);
        self.by_picture = neighbours::discount_bursts(self.as_cast.clone());
        Ok(())
    }

    /// Those of the `count` pictures with the most votes from the tokens that are `heard`.
    pub(crate) fn clusters(&self, heard: &[bool], count: usize) -> Result<Vec<PoseCluster>, Error> {
        let of_picture = |votes: &[Vote]| {
            let picture = votes[0].picture;
            let Some(reference) = self.index.stored_unless_erased(picture)? else {
                return Ok(Vec::new());
            };
            let matches =
                votes.iter().map(|vote| (vote.token as usize, vote.feature.feature(), vote.weight));
            Ok(PoseCluster::all_of(picture, &reference, self.view, matches))
        };
        let votes = self.of_tokens(heard);
        let shortlist: Vec<&[Vote]> = shortlist(&votes, count).collect();
        let clusters = shortlist.into_par_iter().with_min_len(TASK).map(of_picture);
        Ok(clusters.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten().collect())
    }

    /// The few pictures with the most votes from the tokens that are `heard`.
    pub(crate) fn finalists(&self, heard: &[bool]) -> Vec<PictureId> {
        let votes = self.of_tokens(heard);
        let best: Vec<&[Vote]> = shortlist(&votes, FINALISTS).collect();
        let close = best.iter().filter(|votes| total(votes) > FINALIST_SHARE * total(best[0]));
        close.map(|votes| votes[0].picture).collect()
    }

    fn of_tokens(&self, heard: &[bool]) -> Vec<Vote> {
        self.by_picture.iter().filter(|vote| heard[vote.token as usize]).copied().collect()
    }
}

/// The clusters of one picture, when `tokens` are matched with it alone.
pub(crate) fn cluster_exhaustively(
    picture: PictureId,
    reference: &Stored,
    view: &ViewFeatures,
    tokens: &[usize],
) -> Result<Vec<PoseCluster>, StoreError> {
    let matches = exhaustive::matches(&reference.all_codes()?, &view.codes, tokens);
    Ok(PoseCluster::all_of(picture, reference, view, matches.into_iter().map(Match::weighted)))
}

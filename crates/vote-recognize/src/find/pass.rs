//! One view through the stages: what is proposed is verified and compared, the likeliest first.

use std::collections::BTreeSet;

use vote_core::progress::Stage;

use super::compare::{Candidate, FOUND, compare};
use super::decide::foremost;
use super::propose::{PointVotes, PoseCluster, cluster_exhaustively, propose_unambiguously};
use super::scene::Scene;
use super::verify::{verify, verify_above};
use super::view::{View, ViewFeatures, Viewer};
use crate::error::Error;
use crate::polygon::{Point, Polygon};

/// Enough features to find an object that is plainly there.
pub(super) const SCOUTS: usize = 400;
/// Of their clusters, those with this share of the strongest's votes are tried.
const PROMINENT: f32 = 0.2;
/// A token need not vote on a part that correlates this well, of a candidate with this presence.
const PLAINLY_FOUND: f32 = 0.75;
const SURE: f32 = 0.5;

/// The search of the tree is at most this many times deeper in a large index.
const MAX_DEPTH: usize = 6;
/// The shortlist has this many pictures, and one more for each object that the tokens could show.
const SHORTLIST: usize = 8;
const TOKENS_AN_OBJECT: usize = 30;
/// A blurred photo has few tokens, and its object can be this far down by their votes.
const LONG_SHORTLIST: usize = 100;

/// What a new object adds to the patience. It is new unless this share of it lies within another.
const PATIENCE_AN_OBJECT: i32 = 3;
const SAME_PLACE: f64 = 0.8;
/// A cluster with less than this share of the strongest's votes is weak.
const WEAK: f32 = 0.05;
/// Where a sure candidate lies, a cluster with fewer pairs than this share of its support is not tried,
/// and a pose with less than this share is not compared. A look-alike has far more of both.
const OUTCLASSED_PAIRS: f32 = 0.05;
const OUTCLASSED_SUPPORT: f32 = 0.1;
/// Once a sure candidate has this much support, half as many of the other clusters may fail.
const AMPLE_SUPPORT: f32 = 60.0;
/// About this many of a cluster's voters show whether it is explained.
const SAMPLED_VOTERS: usize = 24;

/// An object that agrees in this share of its parts leaves no room for a better one.
const BEYOND_DOUBT: f32 = 0.95;
/// A picture is not re-ranked for a place of which it already covers this share.
const SETTLED: f64 = 0.7;
const RERANKING: Budget = Budget { patience: 1, candidates: 3 };
/// A pose on a pattern may have slipped by this share of the object's size.
const MAX_SLIP: f64 = 0.25;

/// Pictures match equally if each has this share of the other's support. More are sought if a candidate
/// has so many equals, and this share of it agrees.
const EQUAL_SUPPORT: f32 = 0.8;
const MIN_EQUALS: usize = 2;
const EQUAL_SHARE: f32 = 0.75;
/// So many tokens then vote, each for this many times the usual number of neighbours.
const EQUALS_VOTERS: usize = 48;
const EQUALS_DEPTH: usize = 64;

/// How hard a view is searched.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// How many leaves a view's features search between them.
    pub(super) leaves: usize,
    /// How many of the strongest vote first. The rest need not, on parts that those have found.
    pub(super) scouts: usize,
    /// The search deepens with the root of the number of pictures over this.
    pub(super) pictures_a_depth: usize,
    /// How many clusters may fail before the rest are given up.
    pub(super) patience: i32,
    /// Whether the pictures with the most votes are re-ranked even if nothing is present.
    pub(super) insists: bool,
}

/// How many of some clusters may fail, and how many may become candidates.
struct Budget {
    patience: i32,
    candidates: usize,
}

struct Pass<'a> {
    viewer: &'a Viewer<'a>,
    view: &'a ViewFeatures,
    scene: &'a mut Scene,
    stage: &'a Stage<'a>,
    /// The number of this view's first candidate.
    first: usize,
}

/// Adds to `scene` the candidates that `view` shows.
pub(super) fn run(
    viewer: &Viewer,
    view: &View,
    effort: Effort,
    scene: &mut Scene,
    stage: &Stage,
) -> Result<(), Error> {
    let (index, first) = (viewer.index, scene.candidates.len());
    let view = &view.encoded(index);
    let mut pass = Pass { viewer, view, scene, stage, first };
    // In a large index a faint match is crowded out of the nearest few. The closer looks are rare,
    // so they can afford to search deeper there.
    let depth = (index.len() / effort.pictures_a_depth).isqrt().clamp(1, MAX_DEPTH);
    let mut votes = PointVotes::new(index, view, effort.leaves, depth);

    let (scouts, mut others): (Vec<usize>, Vec<usize>) =
        (0..view.codes.len()).partition(|&token| view.ranks[token] < effort.scouts);
    votes.cast(&scouts)?;
    let is_open = pass.scout(&votes)?;
    others.retain(|&token| is_open[token]);
    votes.cast(&others)?;

    let most = SHORTLIST + is_open.iter().filter(|&&is_open| is_open).count() / TOKENS_AN_OBJECT;
    let shortlist = if pass.scene.has_present_from(0) { most } else { most.max(LONG_SHORTLIST) };
    let has_main_object = pass.scene.candidates[first..].iter().any(is_amply_supported);
    let patience = if has_main_object { effort.patience / 2 } else { effort.patience };
    let budget = Budget { patience: patience * depth as i32, candidates: most };
    pass.examine(votes.clusters(&is_open, depth * shortlist)?, budget)?;

    pass.rephase()?;
    let foremost = foremost(&pass.scene.candidates[first..]);
    if foremost.is_empty() && effort.insists {
        return pass.rerank(&votes, None);
    }
    for position in foremost {
        let Candidate { agreement, outline, .. } = &pass.scene.candidates[first + position];
        if agreement.agreeing * agreement.likeness < BEYOND_DOUBT * agreement.whole {
            pass.rerank(&votes, Some(&outline.clone()))?;
        }
        pass.seek_equals(first + position)?;
    }
    Ok(())
}

impl Pass<'_> {
    /// Examines the clusters that stand out among a few early `votes`. It returns whether each token
    /// still has something to say: those on parts that were plainly found have not.
    fn scout(&mut self, votes: &PointVotes) -> Result<Vec<bool>, Error> {
        let (first, tokens) = (self.scene.candidates.len(), self.view.codes.len());
        let mut clusters = votes.clusters(&vec![true; tokens], SHORTLIST)?;
        let strongest = clusters.iter().map(|cluster| cluster.votes).fold(0.0, f32::max);
        clusters.retain(|cluster| cluster.votes > PROMINENT * strongest);
        self.examine(clusters, Budget { patience: 0, candidates: SHORTLIST })?;

        let new = self.scene.candidates[first..].iter();
        let sure: Vec<&Candidate> = new.filter(|candidate| candidate.presence() > SURE).collect();
        let is_found = |token: usize| {
            sure.iter().any(|one| one.correlation_at(self.view.place(token)) > PLAINLY_FOUND)
        };
        Ok((0..tokens).map(|token| !is_found(token)).collect())
    }

    /// Re-ranking. Siblings split the votes of what they share. So the few pictures with the most
    /// votes in `place`, or anywhere, are each matched again as if they were alone.
    fn rerank(&mut self, votes: &PointVotes, place: Option<&Polygon>) -> Result<(), Error> {
        let view = self.view;
        let is_in_place: Vec<bool> = (0..view.codes.len())
            .map(|token| place.is_none_or(|place| place.contains(view.place(token))))
            .collect();
        let voters: Vec<usize> =
            (0..is_in_place.len()).filter(|&token| is_in_place[token]).collect();
        for picture in votes.finalists(&is_in_place) {
            let is_settled = |known: &Candidate| {
                known.is_of(picture, view.is_mirrored())
                    && place.is_some_and(|place| place.share_within(&known.outline) > SETTLED)
                    && known.is_present()
            };
            if !self.standing().any(is_settled)
                && let Some(reference) = self.viewer.index.stored_unless_erased(picture)?
            {
                self.examine(cluster_exhaustively(picture, &reference, view, &voters)?, RERANKING)?;
            }
        }
        Ok(())
    }

    /// What was matched on a repeating pattern is sought again by what does not repeat: each copy that
    /// is present, and the best that is not, since a slipped pose may be why.
    fn rephase(&mut self) -> Result<(), Error> {
        let (view, new) = (self.view, &self.scene.candidates[self.first..]);
        let best = (0..new.len()).max_by(|&a, &b| new[a].rank().total_cmp(&new[b].rank()));
        let positions: BTreeSet<usize> = foremost(new).into_iter().chain(best).collect();
        for position in positions {
            let old = &self.scene.candidates[self.first + position];
            if !old.is_on_a_pattern() {
                continue;
            }
            self.stage.check()?;
            let around = old.outline.grown(MAX_SLIP * old.outline.extent());
            let mut tokens = view.tokens();
            tokens.retain(|&token| around.contains(view.place(token)));
            let reference = self.viewer.index.stored(old.picture)?;
            if let Some(proposal) = propose_unambiguously(old.picture, &reference, view, &tokens)?
                && let Some(verified) = verify(&proposal, view)?
                && (verified.support > old.points.support
                    || verified.unambiguous as f32 > old.points.unambiguous)
            {
                self.scene.candidates.extend(compare(&verified, &self.viewer.pyramids));
            }
        }
        Ok(())
    }

    /// A token votes for only a few pictures. Where several match as well as candidate number
    /// `position` does, there may be more: its twins, or the same in other colours.
    fn seek_equals(&mut self, position: usize) -> Result<(), Error> {
        let (view, own) = (self.view, &self.scene.candidates[position]);
        let is_equal = |other: &&Candidate| {
            other.picture != own.picture
                && other.points.support > EQUAL_SUPPORT * own.points.support
                && other.outline.share_within(&own.outline) > SAME_PLACE
        };
        let equals = self.scene.candidates.iter().filter(is_equal).map(|other| other.picture);
        if BTreeSet::from_iter(equals).len() < MIN_EQUALS || own.share() < EQUAL_SHARE {
            return Ok(());
        }
        let mut voters = view.tokens();
        voters.retain(|&token| own.correlation_at(view.place(token)) > PLAINLY_FOUND);
        voters.sort_by_key(|&token| view.ranks[token]);
        voters.truncate(EQUALS_VOTERS);
        let mut votes =
            PointVotes::new(self.viewer.index, view, view.codes.len() / 4, EQUALS_DEPTH);
        votes.cast(&voters)?;
        let mut clusters = votes.clusters(&vec![true; view.codes.len()], usize::MAX)?;
        let strongest = clusters.iter().map(|cluster| cluster.votes).fold(0.0, f32::max);
        clusters.retain(|cluster| cluster.votes > EQUAL_SUPPORT * strongest);
        let budget = Budget { patience: clusters.len() as i32, candidates: clusters.len() };
        self.examine(clusters, budget)
    }

    /// Verifies and compares what the `clusters` with the most votes propose, while the budget lasts.
    fn examine(&mut self, mut clusters: Vec<PoseCluster>, mut budget: Budget) -> Result<(), Error> {
        clusters.sort_by(|a, b| a.votes.total_cmp(&b.votes));
        let strongest = clusters.last().map_or(0.0, |cluster| cluster.votes);
        while budget.patience >= 0 && budget.candidates > 0 {
            let Some(cluster) = clusters.pop() else { break };
            self.stage.check()?;
            if self.is_explained(&cluster, cluster.votes < WEAK * strongest) {
                continue;
            }
            budget.patience -= 1;
            let to_beat = self.support_holding(&cluster);
            if (cluster.pairs.len() as f32) < OUTCLASSED_PAIRS * to_beat {
                continue;
            }
            let reference = self.viewer.index.stored(cluster.picture)?;
            let Some(proposal) = cluster.proposal(&reference, self.view) else { continue };
            let Some(verified) = verify_above(&proposal, self.view, OUTCLASSED_SUPPORT * to_beat)?
            else {
                continue;
            };
            let Some(candidate) = compare(&verified, &self.viewer.pyramids) else { continue };
            if self.is_new_object(&candidate) {
                budget.patience += PATIENCE_AN_OBJECT;
                if let Some(rest) = cluster.left_out_by(&verified.pose_in_view, self.view) {
                    clusters
                        .insert(clusters.partition_point(|other| other.votes < rest.votes), rest);
                }
            }
            budget.candidates -= 1;
            self.scene.candidates.push(candidate);
        }
        Ok(())
    }

    /// The candidates that this view need not find again.
    fn standing(&self) -> impl Iterator<Item = &Candidate> {
        let (earlier, own) = self.scene.candidates.split_at(self.first);
        earlier.iter().filter(|candidate| candidate.is_well_supported()).chain(own)
    }

    fn is_new_object(&self, candidate: &Candidate) -> bool {
        let holds_its_place = |known: &Candidate| {
            known.is_present() && candidate.outline.share_within(&known.outline) > SAME_PLACE
        };
        candidate.is_present() && !self.scene.candidates.iter().any(holds_its_place)
    }

    /// The most support of a sure candidate that accounts for the places of most of the voters.
    fn support_holding(&self, cluster: &PoseCluster) -> f32 {
        let places = self.sampled_places(cluster);
        let holds = |known: &&Candidate| {
            known.presence() > SURE && is_most(places.clone().map(|place| known.explains(place)))
        };
        self.standing().filter(holds).map(|known| known.points.support).fold(0.0, f32::max)
    }

    fn sampled_places(&self, cluster: &PoseCluster) -> impl Iterator<Item = Point> + Clone {
        let sample = cluster.pairs.iter().step_by(cluster.pairs.len() / SAMPLED_VOTERS + 1);
        sample.map(|pair| self.view.to_photo.apply(pair.seen_at()))
    }

    /// Whether most of the voters lie on found parts: of its own picture or, if it `is_weak`, of any.
    fn is_explained(&self, cluster: &PoseCluster, is_weak: bool) -> bool {
        let places = self.sampled_places(cluster);
        self.standing().any(|known| {
            let may_explain = is_weak || known.is_of(cluster.picture, self.view.is_mirrored());
            let are_found = places.clone().map(|place| known.correlation_at(place) >= FOUND);
            may_explain && known.is_present() && is_most(are_found)
        })
    }
}

fn is_amply_supported(candidate: &Candidate) -> bool {
    candidate.presence() > SURE && candidate.points.support > AMPLE_SUPPORT
}

/// Whether over two thirds of the `answers` are yes.
fn is_most(answers: impl Iterator<Item = bool>) -> bool {
    let (yes, all) =
        answers.fold((0, 0), |(yes, all), answer| (yes + usize::from(answer), all + 1));
    yes > all * 2 / 3
}

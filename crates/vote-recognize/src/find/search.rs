//! From the features of one view to candidates.

use rayon::prelude::*;
use vote_core::progress::Stage;

use super::candidate::Candidate;
use super::photo_features::PhotoFeatures;
use super::pose::{self, PosePeak};
use super::runoff;
use super::verify::verify;
use super::votes::{self, Ballot};
use crate::parts::FOUND;
use crate::polygon::Polygon;
use crate::pyramid::Pyramids;
use crate::{Error, Index};

/// How many of its nearest neighbours each token votes for.
const VOTES: usize = 4;
/// A picture needs about this many of the photo's tokens to be recognised.
const TOKENS_AN_OBJECT: usize = 30;
/// A blurred photo has few tokens, and its object can be this far down by their votes.
const LONG_SHORTLIST: usize = 100;
/// How many pictures get a second ballot for one place.
const FINALISTS: usize = 4;
/// An object that agrees in this share of its parts leaves no room for a better one.
const BEYOND_DOUBT: f32 = 0.95;

/// How hard the tree is searched.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// How many leaves a view's features search between them.
    pub(super) leaves: usize,
    /// How many of the strongest vote first. The rest need not, on parts that those have found.
    pub(super) scouts: usize,
    /// The search deepens with the root of the number of pictures over this.
    pub(super) pictures_a_depth: usize,
    /// How many peaks may fail before the rest are given up. Each new object allows two more.
    pub(super) patience: i32,
    /// Whether the pictures with the most votes get a second ballot even if nothing is present.
    pub(super) insists: bool,
}

pub(super) struct Search<'a> {
    pub(super) index: &'a Index,
    pub(super) photo: &'a Pyramids<'a>,
    pub(super) stage: &'a Stage<'a>,
    /// Of all views so far.
    pub(super) candidates: Vec<Candidate>,
}

impl Search<'_> {
    pub(super) fn look_at(&mut self, view: &PhotoFeatures, effort: Effort) -> Result<(), Error> {
        // In a large index a faint match is crowded out of the nearest few. The closer looks are
        // rare, so they can afford to search deeper there.
        let depth = (self.index.len() / effort.pictures_a_depth).isqrt().clamp(1, 6);
        let (segments, first) = (&self.index.segments, self.candidates.len());
        let cast = |voters: &[usize]| {
            votes::cast(segments, &view.codes, voters, VOTES * depth, effort.leaves * depth)
        };
        let (scouts, mut others): (Vec<usize>, Vec<usize>) =
            (0..view.codes.len()).partition(|&token| view.ranks[token] < effort.scouts);
        let mut ballots = cast(&scouts)?;
        let is_open = self.scout(&votes::counted(ballots.clone()), view)?;
        others.retain(|&token| is_open[token]);
        ballots.extend(cast(&others)?);
        let ballots = votes::counted(ballots);

        let open: Vec<Ballot> =
            ballots.iter().filter(|ballot| is_open[ballot.token as usize]).copied().collect();
        let most = 8 + is_open.iter().filter(|&&is_open| is_open).count() / TOKENS_AN_OBJECT;
        let has_found_any = self.candidates.iter().any(Candidate::is_present);
        let shortlist = if has_found_any { most } else { most.max(LONG_SHORTLIST) };
        let peaks = self.peaks(&open, view, depth * shortlist)?;
        self.try_peaks(peaks, view, effort.patience * depth as i32, most)?;

        let leading = self.leading(first);
        if leading.is_empty() && effort.insists {
            return self.second_ballot(&ballots, view, None);
        }
        for position in leading {
            let Candidate { agreement, outline, .. } = &self.candidates[position];
            if agreement.agreeing < BEYOND_DOUBT * agreement.whole {
                self.second_ballot(&ballots, view, Some(&outline.clone()))?;
            }
        }
        Ok(())
    }

    /// The positions, from `first` on, of the present candidates that lie within no better one.
    pub(super) fn leading(&self, first: usize) -> Vec<usize> {
        let all = &self.candidates;
        let mut present: Vec<usize> =
            (first..all.len()).filter(|&at| all[at].is_present()).collect();
        present.sort_by(|&a, &b| all[b].agreement.merit.total_cmp(&all[a].agreement.merit));
        let is_led = |rank: usize| {
            let own = &all[present[rank]].outline;
            present[..rank].iter().any(|&better| own.share_within(&all[better].outline) > 0.75)
        };
        (0..present.len()).filter(|&rank| !is_led(rank)).map(|rank| present[rank]).collect()
    }

    /// Seeks the picture of the candidate at `position` in a `view` that suits it, and takes the new pose if it is better borne out.
    pub(super) fn improve(&mut self, position: usize, view: &PhotoFeatures) -> Result<(), Error> {
        let old = &self.candidates[position];
        let reference = self.index.stored(old.owner)?;
        let votes = runoff::cast(
            &reference.all_codes()?,
            &view.codes,
            &Vec::from_iter(0..view.codes.len()),
        );
        let Some(peak) = pose::peaks(old.owner, votes, &reference, view).into_iter().next() else {
            return Ok(());
        };
        let new = verify(&peak.pairs, &reference, view)?.and_then(|verified| {
            Candidate::new(old.owner, &verified, &reference.portrait, view, self.photo)
        });
        let is_better = |new: &Candidate| {
            new.support > old.support && new.agreement.merit > 0.9 * old.agreement.merit
        };
        if let Some(new) = new.filter(is_better) {
            self.candidates[position] = new;
        }
        Ok(())
    }

    /// Tries the peaks that stand out among a few early `ballots`. It returns whether each token
    /// still has something to say: those on parts that were plainly found have not.
    fn scout(&mut self, ballots: &[Ballot], view: &PhotoFeatures) -> Result<Vec<bool>, Error> {
        const PICTURES: usize = 8;
        const PROMINENT: f32 = 0.2;
        const SURE: f32 = 3.0;
        const PLAINLY_FOUND: f32 = 0.75;
        let first = self.candidates.len();
        let mut peaks = self.peaks(ballots, view, PICTURES)?;
        let strongest = peaks.iter().map(|peak| peak.votes).fold(0.0, f32::max);
        peaks.retain(|peak| peak.votes > PROMINENT * strongest);
        self.try_peaks(peaks, view, 0, PICTURES)?;

        let sure: Vec<&Candidate> = self.candidates[first..]
            .iter()
            .filter(|candidate| candidate.presence() > SURE)
            .collect();
        let is_found = |token: usize| {
            sure.iter().any(|one| one.correlation_at(view.place(token)) > PLAINLY_FOUND)
        };
        Ok((0..view.codes.len()).map(|token| !is_found(token)).collect())
    }

    /// Those of the `count` pictures with the most of `ballots`.
    fn peaks(
        &self,
        ballots: &[Ballot],
        view: &PhotoFeatures,
        count: usize,
    ) -> Result<Vec<PosePeak>, Error> {
        let index = self.index;
        let of_picture = |ballots: &[Ballot]| {
            let owner = ballots[0].owner;
            let votes = ballots
                .iter()
                .map(|ballot| (ballot.token as usize, ballot.feature.feature(), ballot.weight));
            let reference = index.stored_unless_erased(owner)?;
            Ok(reference
                .map_or_else(Vec::new, |reference| pose::peaks(owner, votes, &reference, view)))
        };
        let shortlist: Vec<&[Ballot]> = votes::shortlist(ballots, count).collect();
        let peaks = shortlist.into_par_iter().with_min_len(8).map(of_picture);
        Ok(peaks.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten().collect())
    }

    /// Siblings split the votes of what they share. So the few pictures with the most votes in
    /// `place`, or anywhere, are each voted on again as if they were alone.
    fn second_ballot(
        &mut self,
        ballots: &[Ballot],
        view: &PhotoFeatures,
        place: Option<&Polygon>,
    ) -> Result<(), Error> {
        let is_in_place: Vec<bool> = (0..view.frames.len())
            .map(|token| place.is_none_or(|place| place.contains(view.place(token))))
            .collect();
        let voters: Vec<usize> =
            (0..is_in_place.len()).filter(|&token| is_in_place[token]).collect();
        let local: Vec<Ballot> =
            ballots.iter().filter(|ballot| is_in_place[ballot.token as usize]).copied().collect();
        let total = |ballots: &[Ballot]| ballots.iter().map(|ballot| ballot.weight).sum::<f32>();
        let finalists: Vec<&[Ballot]> = votes::shortlist(&local, FINALISTS).collect();
        for ballots in finalists.iter().filter(|ballots| total(ballots) > 0.1 * total(finalists[0]))
        {
            let owner = ballots[0].owner;
            let is_settled = |candidate: &Candidate| {
                let is_here =
                    place.is_some_and(|place| place.share_within(&candidate.outline) > 0.7);
                candidate.owner == owner
                    && candidate.is_mirrored == view.is_mirrored()
                    && is_here
                    && candidate.is_present()
            };
            if self.candidates.iter().any(is_settled) {
                continue;
            }
            let Some(reference) = self.index.stored_unless_erased(owner)? else { continue };
            let peaks = pose::peaks(
                owner,
                runoff::cast(&reference.all_codes()?, &view.codes, &voters),
                &reference,
                view,
            );
            self.try_peaks(peaks, view, 1, 3)?;
        }
        Ok(())
    }

    /// Verifies the peaks with the most votes, until `patience` runs out or `most` have passed.
    fn try_peaks(
        &mut self,
        mut peaks: Vec<PosePeak>,
        view: &PhotoFeatures,
        mut patience: i32,
        most: usize,
    ) -> Result<(), Error> {
        peaks.sort_by(|a, b| a.votes.total_cmp(&b.votes));
        let full = self.candidates.len() + most;
        let strongest = peaks.last().map_or(0.0, |peak| peak.votes);
        while let Some(peak) = peaks.pop().filter(|_| patience >= 0 && self.candidates.len() < full)
        {
            self.stage.check()?;
            if self.is_explained(&peak, view, peak.votes < 0.05 * strongest) {
                continue;
            }
            patience -= 1;
            let reference = self.index.stored(peak.owner)?;
            let Some(verified) = verify(&peak.pairs, &reference, view)? else { continue };
            let Some(candidate) =
                Candidate::new(peak.owner, &verified, &reference.portrait, view, self.photo)
            else {
                continue;
            };
            let holds_its_place = |other: &Candidate| {
                other.is_present() && candidate.outline.share_within(&other.outline) > 0.8
            };
            if candidate.is_present() && !self.candidates.iter().any(holds_its_place) {
                patience += 3;
                // Two faces of a box, or two copies side by side, can vote for one cell.
                let rest = PosePeak::new(peak.owner, verified.left_out(&peak.pairs, view.pitch));
                if rest.pairs.len() >= 6 {
                    peaks.insert(peaks.partition_point(|other| other.votes < rest.votes), rest);
                }
            }
            self.candidates.push(candidate);
        }
        Ok(())
    }

    /// Whether most voters for `peak` lie on found parts: of its own picture or, if it `is_weak`, of any.
    fn is_explained(&self, peak: &PosePeak, view: &PhotoFeatures, is_weak: bool) -> bool {
        let places = || {
            peak.pairs
                .iter()
                .step_by(peak.pairs.len() / 24 + 1)
                .map(|pair| view.to_photo.apply(pair.seen_at()))
        };
        let explains = |candidate: &Candidate| {
            let is_own =
                candidate.owner == peak.owner && candidate.is_mirrored == view.is_mirrored();
            let explained =
                || places().filter(|&place| candidate.correlation_at(place) >= FOUND).count();
            (is_own || is_weak) && candidate.is_present() && explained() > places().count() * 2 / 3
        };
        self.candidates.iter().any(explains)
    }
}

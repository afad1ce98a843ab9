//! Finding the objects of an index that have the same picture.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use vote_core::Progress;

use super::overlap::poses_in;
use crate::error::Error;
use crate::figure::Figure;
use crate::find::compare::are_twins;
use crate::find::plain::twins_among;
use crate::find::propose::neighbours::{self, Vote};
use crate::index::{Index, PictureId};

/// How many of a picture's strongest features seek its twins.
const VOTERS: usize = 96;
/// How many leaves of the tree they search between them.
const LEAVES: usize = 8 * VOTERS;
/// How many other pictures each is compared with. Larger groups are joined through their members.
const SUSPECTS: usize = 6;
/// Chance gives a picture fewer of those votes.
const MIN_VOTES: usize = 8;

impl Index {
    /// The groups of ids that no photo could tell apart: copies of one picture, even if resized,
    /// turned, saved again or slightly cropped. Groups and their ids are sorted.
    pub fn twins(&self, progress: Progress) -> Result<Vec<Vec<String>>, Error> {
        let pictures: Vec<PictureId> = self.pictures().collect();
        let (sketched, figures): (Vec<PictureId>, Vec<&Figure>) =
            self.figures(false)?.into_iter().unzip();
        let stage = progress.stage("comparing", pictures.len() + figures.len())?;
        let pairs = pictures.par_iter().map(|&picture| {
            stage.advance(1)?;
            self.twins_of(picture)
        });
        let plain_pairs = (0..figures.len()).into_par_iter().map(|own| {
            stage.advance(1)?;
            let earlier = twins_among(figures[own], &figures[..own])?.into_iter();
            let pairs = earlier
                .map(|other| Ok([self.label(sketched[own])?.id, self.label(sketched[other])?.id]));
            pairs.filter(|pair| !matches!(pair, Ok([a, b]) if a == b)).collect()
        });
        let mut links: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for [a, b] in
            pairs.chain(plain_pairs).collect::<Result<Vec<_>, Error>>()?.into_iter().flatten()
        {
            links.entry(a.clone()).or_default().push(b.clone());
            links.entry(b).or_default().push(a);
        }
        Ok(connected_components(links))
    }

    fn twins_of(&self, picture: PictureId) -> Result<Vec<[String; 2]>, Error> {
        let (own, id) = (self.stored(picture)?, self.label(picture)?.id);
        let codes = own.codes(0..own.frames.len().min(VOTERS))?;
        let voters = Vec::from_iter(0..codes.len());
        let votes = neighbours::vote(&self.segments, &codes, &voters, SUSPECTS, LEAVES)?;
        let votes = neighbours::discount_bursts(votes);
        let is_suspect = |votes: &&[Vote]| votes[0].picture != picture && votes.len() >= MIN_VOTES;
        let suspects = neighbours::shortlist(&votes, SUSPECTS + 1).filter(is_suspect);
        let mut pairs = Vec::new();
        for suspect in suspects.map(|votes| votes[0].picture) {
            let (other, other_id) = (self.stored(suspect)?, self.label(suspect)?.id);
            if other_id != id
                && poses_in(&own, &other)?
                    .iter()
                    .any(|found| are_twins(&own.portrait, &found.pose, &other.portrait))
            {
                pairs.push([id.clone(), other_id]);
            }
        }
        Ok(pairs)
    }
}

fn connected_components(mut links: BTreeMap<String, Vec<String>>) -> Vec<Vec<String>> {
    let mut groups = Vec::new();
    while let Some((first, mut open)) = links.pop_first() {
        let mut group = BTreeSet::from([first]);
        while let Some(id) = open.pop() {
            open.extend(links.remove(&id).unwrap_or_default());
            group.insert(id);
        }
        groups.push(group.into_iter().collect());
    }
    groups
}

//! Finding the objects of an index that have the same picture.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use vote_core::Progress;

use super::pictures::{are_twins, poses_in};
use super::votes::{self, Ballot, Owner};
use crate::{Error, Index};

/// How many of a picture's strongest features seek its twins.
const VOTERS: usize = 96;
/// How many other pictures each is compared with. Larger groups are joined through their members.
const SUSPECTS: usize = 6;
/// Chance gives a picture fewer of those votes.
const MIN_VOTES: usize = 8;

impl Index {
    /// The groups of ids that no photo could tell apart: copies of one picture, even if resized,
    /// turned, saved again or slightly cropped. Groups and their ids are sorted.
    pub fn twins(&self, progress: Progress) -> Result<Vec<Vec<String>>, Error> {
        let owners = self.owners();
        let stage = progress.stage("comparing", owners.len())?;
        let pairs = owners.par_iter().map(|&owner| {
            stage.advance(1)?;
            self.twins_of(owner)
        });
        let mut links: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for [a, b] in pairs.collect::<Result<Vec<_>, Error>>()?.into_iter().flatten() {
            links.entry(a.clone()).or_default().push(b.clone());
            links.entry(b).or_default().push(a);
        }
        Ok(connected_components(links))
    }

    fn twins_of(&self, owner: Owner) -> Result<Vec<[String; 2]>, Error> {
        let (own, id) = (self.stored(owner)?, self.label(owner)?.id);
        let codes = own.codes(0..own.frames.len().min(VOTERS))?;
        let ballots = votes::counted(votes::cast(
            &self.segments,
            &codes,
            &Vec::from_iter(0..codes.len()),
            SUSPECTS,
            8 * VOTERS,
        )?);
        let is_suspect =
            |ballots: &&[Ballot]| ballots[0].owner != owner && ballots.len() >= MIN_VOTES;
        let mut pairs = Vec::new();
        for suspect in votes::shortlist(&ballots, SUSPECTS + 1)
            .filter(is_suspect)
            .map(|ballots| ballots[0].owner)
        {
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

//! Following a recipe: from a photo's tokens to the object with the most votes.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use vote_core::classify::MAX_CLASSES;
use vote_core::{GrayImage, Progress, check_range};
use vote_features::Frame;

use super::censor;
use super::choices::Recipe;
use super::leaves::Leaves;
use super::tokens::Described;
use crate::detection::Detection;
use crate::error::Error;
use crate::find::pair::Pair;
use crate::label::Label;

/// A gallery, arranged by one [`Recipe`].
#[derive(Debug)]
pub struct Recognizer {
    recipe: Recipe,
    pictures: Vec<(Label, [u32; 2])>,
    /// The picture and the frame of each token.
    tokens: Vec<(u32, Frame)>,
    leaves: Leaves,
}

/// What a [`Recognizer`] makes of a photo.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Verdict {
    /// The object with the most votes. Its score is at least 0.5 if they reach [`Recipe::min_votes`].
    pub detection: Detection,
    /// Where each of its surviving voters puts its centre.
    pub center_votes: Vec<[f64; 2]>,
}

impl Recognizer {
    /// Arranges pictures that [`Recipe::describe`] has reduced to tokens.
    pub fn build(
        recipe: Recipe,
        pictures: Vec<(Label, Described)>,
        seed: u64,
    ) -> Result<Self, Error> {
        Self::build_with(recipe, pictures, seed, Progress::default())
    }

    /// [`build`](Self::build), watched by `progress`.
    pub fn build_with(
        recipe: Recipe,
        pictures: Vec<(Label, Described)>,
        seed: u64,
        progress: Progress,
    ) -> Result<Self, Error> {
        check_range("the number of pictures", pictures.len(), 1..=MAX_CLASSES)?;
        check_range("min_votes", recipe.min_votes, 1e-3..=1e6)?;
        let (mut labels, mut tokens, mut descriptors) = (Vec::new(), Vec::new(), Vec::new());
        for (number, (label, described)) in (0..).zip(pictures) {
            check_range("the values in a token", described.width, recipe.width()..=recipe.width())?;
            labels.push((label, described.size));
            tokens.extend(described.frames.into_iter().map(|frame| (number, frame)));
            descriptors.extend(described.values);
        }
        let owners: Vec<u32> = tokens.iter().map(|&(picture, _)| picture).collect();
        Ok(Self {
            leaves: Leaves::grow(&recipe, &descriptors, &owners, seed, progress)?,
            recipe,
            pictures: labels,
            tokens,
        })
    }

    /// About how many bytes it takes.
    pub fn size(&self) -> usize {
        size_of_val(&self.tokens[..]) + self.leaves.size()
    }

    /// The object with the most votes, however few; `None` if no vote survives.
    pub fn find(&self, photo: &GrayImage) -> Result<Option<Verdict>, Error> {
        /// How many of the pictures with the most votes have theirs censored.
        const SHORTLIST: usize = 30;
        let seen = self.recipe.describe_photo(photo)?;
        let mut by_picture: BTreeMap<u32, Vec<Pair>> = BTreeMap::new();
        for (token, leaf) in self.leaves.of(&seen.values)? {
            let owner = |member: &u32| self.tokens[*member as usize].0;
            let groups: Vec<&[u32]> = leaf.chunk_by(|a, b| owner(a) == owner(b)).collect();
            let votes =
                self.recipe.vote.cast(&groups.iter().map(|group| group.len()).collect::<Vec<_>>());
            for (group, vote) in groups.into_iter().zip(votes).filter(|&(_, vote)| vote > 0.0) {
                let weight = vote / group.len() as f32;
                let pair = |&member: &u32| Pair {
                    token,
                    known: self.tokens[member as usize].1,
                    seen: seen.frames[token],
                    weight,
                };
                by_picture.entry(owner(&group[0])).or_default().extend(group.iter().map(pair));
            }
        }

        let total = |pairs: &[Pair]| {
            pairs.iter().map(|pair| pair.weight).sum::<f32>() / self.leaves.trees() as f32
        };
        let mut by_picture: Vec<(f32, u32, Vec<Pair>)> = by_picture
            .into_iter()
            .map(|(picture, pairs)| (total(&pairs), picture, pairs))
            .collect();
        by_picture.sort_by(|a, b| b.0.total_cmp(&a.0));
        let censored = by_picture.into_iter().take(SHORTLIST).map(|(_, picture, pairs)| {
            let survivors =
                self.recipe.censor.survivors(pairs, self.pictures[picture as usize].1, seen.size);
            (total(&survivors), picture, survivors)
        });
        let mut ranked: Vec<_> = censored.collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        // What wrong objects get depends on the gallery. The third shows it, even if two are in view.
        let chance = 1.5 * ranked.get(2).map_or(0.0, |third| third.0);
        let Some((votes, picture, voters)) = ranked.into_iter().next().filter(|best| best.0 > 0.0)
        else {
            return Ok(None);
        };
        let (label, size) = self.pictures[picture as usize].clone();
        let score = f64::from(votes / (votes + chance + self.recipe.min_votes));
        Ok(Some(Verdict {
            detection: Detection::under(
                censor::consensus(&voters, size),
                size,
                label,
                score,
                voters.len(),
            ),
            center_votes: voters.iter().map(|pair| censor::center(pair, size)).collect(),
        }))
    }
}

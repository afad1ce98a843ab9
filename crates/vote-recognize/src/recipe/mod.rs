//! The chapter's recipes (11.2 to 11.4), for seeing what each step gains.
//!
//! A [`Recipe`] is a few independent choices, and [`LADDER`] names the ones that the chapter climbs
//! through. They name one object a photo and live in memory. For real work, use [`Index`](crate::Index).

mod censor;
mod leaves;
mod tokens;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use vote_core::classify::MAX_CLASSES;
use vote_core::{GrayImage, Progress, check_range};
use vote_features::Frame;

use crate::find::Pair;
use crate::{Detection, Error, Label};
use leaves::Leaves;
pub use tokens::Described;

/// One way to recognise objects by voting.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Recipe {
    /// What votes.
    pub tokens: TokenKind,
    /// Whether references are also indexed turned by quarter turns, and at three scales.
    pub augmented: bool,
    /// What sorts tokens into leaves.
    pub trees: Trees,
    /// The most tokens in a leaf.
    pub leaf_size: usize,
    /// What a leaf votes for.
    pub vote: LeafVote,
    /// What votes must agree on to count.
    pub censor: Censor,
    /// The photo is unknown unless the best object has this many votes a tree, beyond one and a half
    /// times those of the third best.
    pub min_votes: f32,
}

/// What votes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// Patches on a grid.
    Patches,
    /// Harris corners with a scale and an angle.
    Corners,
    /// The difference-of-Gaussian points of the default.
    Blobs,
}

/// What sorts tokens into leaves. The votes of several trees are summed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trees {
    /// This many hierarchical k-means trees, each from its own random starts.
    KMeans(usize),
    /// A random forest of this many trees, trained on the objects' labels.
    Forest(usize),
}

/// What a token votes for, given the objects of the tokens in its leaf.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LeafVote {
    /// The object with the most.
    Majority,
    /// Each object that is present.
    Present,
    /// The object with the most, if it has this many more than any other.
    Margin(usize),
    /// Each object, by its share.
    Fractions,
}

/// What an object's votes must agree on to count.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Censor {
    /// Nothing.
    None,
    /// Where its centre is.
    Center,
    /// Its centre, its scale and its angle.
    Pose,
}

const PATCHES: Recipe = Recipe {
    tokens: TokenKind::Patches,
    augmented: false,
    trees: Trees::KMeans(1),
    leaf_size: 12,
    vote: LeafVote::Majority,
    censor: Censor::None,
    min_votes: 10.0,
};
const POINTS: Recipe = Recipe { tokens: TokenKind::Blobs, ..PATCHES };
const FRACTIONS: Recipe = Recipe { vote: LeafVote::Fractions, ..POINTS };
const TREES: Recipe = Recipe { trees: Trees::KMeans(4), ..FRACTIONS };

/// The rungs, in the chapter's order.
pub const LADDER: [(&str, Recipe); 12] = [
    ("patches", Recipe { leaf_size: 200, ..PATCHES }),
    ("small-leaves", PATCHES),
    ("augmented", Recipe { augmented: true, ..PATCHES }),
    ("corners", Recipe { tokens: TokenKind::Corners, ..PATCHES }),
    ("points", POINTS),
    ("present", Recipe { vote: LeafVote::Present, min_votes: 40.0, ..POINTS }),
    ("margin", Recipe { vote: LeafVote::Margin(2), min_votes: 5.0, ..POINTS }),
    ("fractions", FRACTIONS),
    ("trees", TREES),
    ("forest", Recipe { trees: Trees::Forest(8), ..FRACTIONS }),
    ("centers", Recipe { censor: Censor::Center, min_votes: 2.0, ..TREES }),
    ("poses", Recipe { censor: Censor::Pose, min_votes: 3.0, ..TREES }),
];

impl LeafVote {
    /// The vote for each object, from how many tokens each has in a leaf.
    ///
    /// ```
    /// use vote_recognize::recipe::LeafVote;
    ///
    /// // "Decline and Fall" once, "Scoop" once, and "Put out more Flags" three times.
    /// assert_eq!(LeafVote::Fractions.cast(&[1, 1, 3]), [0.2, 0.2, 0.6]);
    /// assert_eq!(LeafVote::Majority.cast(&[1, 1, 3]), [0.0, 0.0, 1.0]);
    /// assert_eq!(LeafVote::Present.cast(&[1, 1, 3]), [1.0; 3]);
    /// assert_eq!(LeafVote::Margin(3).cast(&[1, 1, 3]), [0.0; 3]);
    /// ```
    pub fn cast(self, counts: &[usize]) -> Vec<f32> {
        let (total, most) =
            (counts.iter().sum::<usize>(), counts.iter().copied().max().unwrap_or(0));
        let leaders = counts.iter().filter(|&&count| count == most).count();
        let runner_up = if leaders > 1 {
            most
        } else {
            counts.iter().copied().filter(|&count| count < most).max().unwrap_or(0)
        };
        let vote = |&count: &usize| match self {
            // A tie is shared, or the first object of the gallery would win every one.
            Self::Majority => f32::from(count == most) / leaders as f32,
            Self::Present => f32::from(count > 0),
            Self::Margin(margin) => f32::from(count == most && most - runner_up >= margin),
            Self::Fractions => count as f32 / total as f32,
        };
        counts.iter().map(vote).collect()
    }
}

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
        let mut ballots: BTreeMap<u32, Vec<Pair>> = BTreeMap::new();
        for (token, leaf) in self.leaves.of(&seen.values)? {
            let owner = |member: &u32| self.tokens[*member as usize].0;
            let groups: Vec<&[u32]> = leaf.chunk_by(|a, b| owner(a) == owner(b)).collect();
            let votes =
                self.recipe.vote.cast(&groups.iter().map(|group| group.len()).collect::<Vec<_>>());
            for (group, vote) in groups.into_iter().zip(votes).filter(|&(_, vote)| vote > 0.0) {
                let weight = vote / group.len() as f32;
                let pair = |&member: &u32| Pair {
                    known: self.tokens[member as usize].1,
                    seen: seen.frames[token],
                    weight,
                };
                ballots.entry(owner(&group[0])).or_default().extend(group.iter().map(pair));
            }
        }

        let total = |pairs: &[Pair]| {
            pairs.iter().map(|pair| pair.weight).sum::<f32>() / self.leaves.trees() as f32
        };
        let mut ballots: Vec<(f32, u32, Vec<Pair>)> =
            ballots.into_iter().map(|(picture, pairs)| (total(&pairs), picture, pairs)).collect();
        ballots.sort_by(|a, b| b.0.total_cmp(&a.0));
        let censored = ballots.into_iter().take(SHORTLIST).map(|(_, picture, pairs)| {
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

//! The choices that make a recipe, and the ladder of those that the chapter takes.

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

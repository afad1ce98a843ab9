//! The rule that turns evidence into a score: a product of logistic regressions.
//!
//! Each is a question that an object must pass, and the fit gives each its own kind of stranger to look
//! out for. One more, presence, is no part of the score. It asks only for what is known at once, and
//! tells the search what is worth more work.

use std::fmt;
use std::marker::PhantomData;
use std::sync::LazyLock;

use super::edge_terms::EDGE_TERMS;
use super::terms::{TERMS, Term, Topic};
use crate::find::compare::{Candidate, EdgeEvidence, Evidence};

/// How many questions are asked, of which presence is the first.
pub const QUESTIONS: usize = 16;
/// The log odds of presence from which a candidate is more than chance, and so worth a rival's answer.
const PRESENT: f32 = -2.7;

const WEIGHTS: &str = include_str!("weights.txt");
static BY_POINTS: LazyLock<Verdict<Evidence>> = LazyLock::new(|| Verdict::parse(WEIGHTS));
static BY_EDGES: LazyLock<Verdict<EdgeEvidence>> = LazyLock::new(|| Verdict::parse(WEIGHTS));

/// A kind of evidence that has a verdict of its own.
pub trait Weighed: Sized + 'static {
    /// The heading of its weights.
    const NAME: &'static str;
    /// What is read from it.
    const TERMS: &'static [Term<Self>];

    /// The one that searches use. `cargo xtask fit-verdict` writes it.
    fn verdict() -> &'static Verdict<Self>;
}

impl Weighed for Evidence {
    const NAME: &'static str = "points";
    const TERMS: &'static [Term<Self>] = TERMS;

    fn verdict() -> &'static Verdict<Self> {
        &BY_POINTS
    }
}

impl Weighed for EdgeEvidence {
    const NAME: &'static str = "edges";
    const TERMS: &'static [Term<Self>] = EDGE_TERMS;

    fn verdict() -> &'static Verdict<Self> {
        &BY_EDGES
    }
}

/// Every fitted number of the decision on one kind of evidence.
#[derive(Debug, Clone, PartialEq)]
pub struct Verdict<E> {
    /// The log odds of each question for a typical true object.
    pub biases: [f32; QUESTIONS],
    /// For each of the [`TERMS`](Weighed::TERMS).
    pub terms: Vec<Weights>,
    /// What it weighs.
    pub evidence: PhantomData<E>,
}

/// How one term counts.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Weights {
    /// Its mean over true objects.
    pub typical: f32,
    /// What each question gains for each unit beyond that.
    pub slopes: [f32; QUESTIONS],
}

impl<E: Weighed> Verdict<E> {
    /// From 0 to 1. It is a half where all questions together are as likely to be passed as not.
    pub fn score(&self, evidence: &E) -> f64 {
        let against = self.log_odds(evidence, |_| true).map(|log_odds| f64::from(-log_odds).exp());
        let odds_against = against.into_iter().skip(1).map(f64::ln_1p).sum::<f64>().exp_m1();
        // The root keeps sure detections apart, so that the score still ranks them.
        let score = 1.0 / (1.0 + odds_against.sqrt());
        if score.is_nan() { 0.0 } else { score }
    }

    /// What the `evidence` lacks most, beside a typical true object's, in the question that it fails worst.
    pub(super) fn shortfall(&self, evidence: &E) -> Topic {
        let all = self.log_odds(evidence, |_| true);
        let worst = (1..QUESTIONS).min_by(|&a, &b| all[a].total_cmp(&all[b])).unwrap_or(0);
        let with_only = |topic: &Topic| self.log_odds(evidence, |term| term.topic == *topic)[worst];
        let topics = [Topic::Presence, Topic::Extent, Topic::Difference, Topic::Rivalry];
        let lacking = topics.into_iter().min_by(|a, b| with_only(a).total_cmp(&with_only(b)));
        lacking.filter(|_| all[0] > PRESENT).unwrap_or(Topic::Presence)
    }

    /// Of each question, if the terms that are not `heard` were typical.
    fn log_odds(&self, evidence: &E, heard: impl Fn(&Term<E>) -> bool) -> [f32; QUESTIONS] {
        let mut sums = self.biases;
        for (term, weights) in E::TERMS.iter().zip(&self.terms).filter(|(term, _)| heard(term)) {
            let excess = (term.value)(evidence) - weights.typical;
            sums.iter_mut().zip(weights.slopes).for_each(|(sum, slope)| *sum += slope * excess);
        }
        sums
    }

    /// A term that `text` lacks counts for nothing, so that a new one can be fitted.
    fn parse(text: &str) -> Self {
        let heading = format!("[{}]", E::NAME);
        let row = |name: &str| {
            let own = text.lines().skip_while(|line| *line != heading);
            let mut rows = own.take_while(|line| !line.is_empty()).map(str::split_whitespace);
            let cells = rows.find_map(|mut cells| (cells.next() == Some(name)).then_some(cells));
            let mut numbers =
                cells.into_iter().flatten().map(|cell| cell.parse().expect("it is a number"));
            let mut next = || numbers.next().unwrap_or_default();
            Weights { typical: next(), slopes: std::array::from_fn(|_| next()) }
        };
        Self {
            biases: row("bias").slopes,
            terms: E::TERMS.iter().map(|term| row(term.name)).collect(),
            evidence: PhantomData,
        }
    }
}

/// As `weights.txt` has it.
impl<E: Weighed> fmt::Display for Verdict<E> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "[{}]", E::NAME)?;
        let biases = Weights { typical: 0.0, slopes: self.biases };
        let names = ["bias"].into_iter().chain(E::TERMS.iter().map(|term| term.name));
        for (name, Weights { typical, slopes }) in
            names.zip([&biases].into_iter().chain(&self.terms))
        {
            write!(out, "{name:<22}{typical:>7.3}  ")?;
            slopes.iter().try_for_each(|slope| write!(out, "{slope:>9.3}"))?;
            writeln!(out)?;
        }
        Ok(())
    }
}

impl Candidate {
    /// The log odds that this object, or one much like it, is there.
    pub(crate) fn presence(&self) -> f32 {
        let evidence = self.quick_evidence();
        let asked =
            TERMS.iter().zip(&BY_POINTS.terms).filter(|(term, _)| term.topic == Topic::Presence);
        let gains =
            asked.map(|(term, own)| own.slopes[0] * ((term.value)(&evidence) - own.typical));
        BY_POINTS.biases[0] + gains.sum::<f32>()
    }

    pub(crate) fn is_present(&self) -> bool {
        self.presence() > PRESENT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_are_those_of_these_terms() {
        assert!(WEIGHTS.ends_with(&format!("{}\n{}", *BY_POINTS, *BY_EDGES)));
    }
}

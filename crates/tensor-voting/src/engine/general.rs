//! Voting in any dimension, written as Mordohai and Medioni (JMLR 2010) describe it.

use nalgebra::{DMatrix, DMatrixView};
use vote_core::progress::Stage;
use vote_core::{Cancelled, Rows};

use super::decay::{self, REACH_SQUARED};
use super::tensors::{Tensor, Tensors, decompose};
use crate::neighbours::Neighbours;
use crate::parallel;
use crate::vector::dot;

/// Smaller parts of a tensor, as a share of its support, are only copied. Few are larger.
const SMALL: f32 = 0.02;

/// Finite points, ready to vote.
pub(crate) struct VoterSet<'a> {
    points: Rows<'a>,
    pub(super) search: Neighbours,
    max_heard: usize,
}

impl<'a> VoterSet<'a> {
    pub(crate) fn new(points: Rows<'a>) -> Self {
        Self { points, search: Neighbours::new(points), max_heard: usize::MAX }
    }

    /// Where more than `max_heard` voters are in reach, an even sample of them speaks for all.
    pub(crate) fn sampled(points: Rows<'a>, max_heard: usize) -> Self {
        Self { max_heard, ..Self::new(points) }
    }

    /// The sum of the votes at each of `receivers`. Voters are balls unless `tensors` are given.
    /// Each receiver is a step of `stage`. One that is not finite gets NaN.
    pub(crate) fn cast(
        &self,
        tensors: Option<&Tensors>,
        receivers: Rows,
        sigma: f64,
        stage: &Stage,
    ) -> Result<Tensors, Cancelled> {
        let size = self.points.width();
        let mut received = Tensors::zeroed(size, receivers.len());
        let slots = received.entries.chunks_mut(Tensors::stride(size));
        parallel::try_map(slots.zip(receivers.iter()), |(slot, receiver)| {
            if !receiver.iter().all(|part| part.is_finite()) {
                slot.fill(f32::NAN);
                return stage.advance(1);
            }
            let mut sum = Sum { size, ..Sum::default() };
            self.for_each_heard(receiver, sigma, |voter, direction, length, count| match tensors {
                None => sum.add_ball(direction, count * (-length).exp()),
                Some(tensors) => sum.add_oriented(tensors.get(voter), direction, length),
            });
            decompose(sum.finish(), slot);
            stage.advance(1)
        })?;
        Ok(received)
    }

    /// Calls `hear` for each voter in reach of `receiver`: with its number, the unit direction from it,
    /// its squared distance in sigmas, and how many voters it speaks for.
    pub(crate) fn for_each_heard(
        &self,
        receiver: &[f64],
        sigma: f64,
        mut hear: impl FnMut(usize, &[f64], f64, f64),
    ) {
        let in_reach = self.search.within(receiver, sigma * REACH_SQUARED.sqrt());
        let step = in_reach.len().div_ceil(self.max_heard).max(1);
        let mut offset = vec![0.0; receiver.len()];
        for voter in in_reach.into_iter().step_by(step).map(|voter| voter as usize) {
            let ends = receiver.iter().zip(self.points.row(voter));
            offset.iter_mut().zip(ends).for_each(|(out, (to, from))| *out = to - from);
            let squared = dot(&offset, &offset);
            let length = squared / (sigma * sigma);
            if length > 0.0 && length <= REACH_SQUARED {
                let scale = 1.0 / squared.sqrt();
                offset.iter_mut().for_each(|part| *part *= scale);
                hear(voter, &offset, length, step as f64);
            }
        }
    }
}

/// A sum of votes, kept as a multiple of I and weighted outer products, which one matrix product adds up.
#[derive(Default)]
struct Sum {
    size: usize,
    identity: f64,
    vectors: Vec<f64>,
    weighted: Vec<f64>,
}

impl Sum {
    /// A ball knows only that the line to the receiver is a tangent.
    fn add_ball(&mut self, direction: &[f64], weight: f64) {
        self.identity += weight;
        self.add_outer(direction.iter().copied(), -weight);
    }

    /// Splits `voter` by the gaps between its eigenvalues into a stick, a plate and so on, each with
    /// one more normal. Of a part's normals, the one in the plane of the offset turns along the
    /// circle to the receiver, and the others are copied.
    fn add_oriented(&mut self, voter: Tensor, direction: &[f64], length: f64) {
        let (values, decayed) = (voter.eigenvalues(), (-length).exp());
        let ball = f64::from(values[self.size - 1]);
        self.add_ball(direction, ball * decayed);

        // The direction's projection on the normals so far.
        let mut across = vec![0.0; self.size];
        for (rank, gap) in voter.saliencies().enumerate() {
            let normal = || voter.eigenvector(rank).iter().map(|&entry| f64::from(entry));
            self.add_outer(normal(), (f64::from(values[rank]) - ball) * decayed);
            let along: f64 = normal().zip(direction).map(|(a, b)| a * b).sum();
            across.iter_mut().zip(normal()).for_each(|(sum, entry)| *sum += along * entry);
            if self.size > 3 && gap < SMALL * voter.support() {
                continue;
            }
            let sine_squared = dot(&across, &across);
            if sine_squared > 1e-20 {
                let (gap, sine) = (f64::from(gap), sine_squared.sqrt());
                self.add_outer(across.iter().map(|entry| entry / sine), -gap * decayed);
                let turn = 2.0 * sine * length / (length + decay::EASING);
                let turned = across.iter().zip(direction).map(|(entry, u)| entry / sine - turn * u);
                self.add_outer(turned, gap * decay::stick(length, sine_squared * length));
            }
        }
    }

    fn add_outer(&mut self, vector: impl Iterator<Item = f64>, weight: f64) {
        self.vectors.extend(vector);
        let added = &self.vectors[self.weighted.len()..];
        self.weighted.extend(added.iter().map(|entry| entry * weight));
    }

    fn finish(self) -> DMatrix<f64> {
        let columns =
            |values| DMatrixView::from_slice(values, self.size, self.vectors.len() / self.size);
        columns(&self.weighted) * columns(&self.vectors).transpose()
            + DMatrix::identity(self.size, self.size) * self.identity
    }
}

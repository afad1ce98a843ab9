//! Voting in two and three dimensions, for eight neighbouring receivers at a time.

mod cloud;
mod eigen;
mod kernel;

use fearless_simd::dispatch;
use rayon::prelude::*;
use vote_core::Cancelled;
use vote_core::progress::Stage;

use super::Tensors;
pub(super) use cloud::Cloud;
use kernel::Voter;

const LANES: usize = 8;

/// Three eigenvalues, largest first, and their eigenvectors. In 2-D the last of each is unused.
type Decomposed = [f32; 12];

impl Cloud {
    /// The tensors of the points after voting for each other.
    pub(super) fn vote(
        &self,
        sigma: f64,
        oriented_passes: usize,
        stage: &Stage,
    ) -> Result<Tensors, Cancelled> {
        let mut received = self.pass(None, self, sigma, stage)?;
        for _ in 0..oriented_passes {
            // As `Tensors::into_voters` does.
            let total: f64 = received.iter().map(|tensor| f64::from(tensor[0])).sum();
            let scale = (received.len() as f64 / total.max(1e-20)) as f32;
            let voters: Vec<Voter> = received
                .into_par_iter()
                .map(|tensor| Voter { ball: 0.0, ..Voter::new(&tensor, scale, self.dimension) })
                .collect();
            received = self.pass(Some(&voters), self, sigma, stage)?;
        }
        Ok(self.in_given_order(&received))
    }

    /// The votes that these points, as balls or with `tensors`, cast at `receivers`.
    pub(super) fn cast(
        &self,
        tensors: Option<&Tensors>,
        receivers: &Self,
        sigma: f64,
        stage: &Stage,
    ) -> Result<Tensors, Cancelled> {
        let size = self.dimension;
        let voter = |tensors: &Tensors, point: usize| {
            let (tensor, mut padded) = (tensors.get(point), [0.0; 12]);
            padded[..size].copy_from_slice(tensor.eigenvalues());
            (0..size).for_each(|rank| {
                padded[3 + 3 * rank..][..size].copy_from_slice(tensor.eigenvector(rank))
            });
            Voter::new(&padded, 1.0, size)
        };
        let voters: Option<Vec<Voter>> = tensors
            .map(|tensors| self.points.iter().map(|p| voter(tensors, p.given as usize)).collect());
        Ok(receivers.in_given_order(&self.pass(voters.as_deref(), receivers, sigma, stage)?))
    }

    fn pass(
        &self,
        voters: Option<&[Voter]>,
        receivers: &Self,
        sigma: f64,
        stage: &Stage,
    ) -> Result<Vec<Decomposed>, Cancelled> {
        const TASK: usize = 64 * LANES;
        let mut received = vec![[0.0; 12]; receivers.points.len()];
        received.par_chunks_mut(TASK).zip(receivers.points.par_chunks(TASK)).try_for_each(|(out, receivers)| {
            dispatch!(vote_core::simd::level(), simd => kernel::gather(simd, self, voters, receivers, sigma, out));
            stage.advance(receivers.len())
        })?;
        Ok(received)
    }

    fn in_given_order(&self, received: &[Decomposed]) -> Tensors {
        let (size, mut places) = (self.dimension, vec![0u32; received.len()]);
        (0..).zip(&self.points).for_each(|(place, point)| places[point.given as usize] = place);
        let mut tensors = Tensors::zeroed(size, received.len());
        tensors.entries.par_chunks_mut(Tensors::stride(size)).zip(places).for_each(
            |(slot, place)| {
                for (out, part) in slot.chunks_mut(size).zip(received[place as usize].chunks(3)) {
                    out.copy_from_slice(&part[..size]);
                }
            },
        );
        tensors
    }
}

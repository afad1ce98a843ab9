//! Voting in two and three dimensions, for eight neighbouring receivers at a time.

pub(super) mod eigen;
mod kernel;
pub(super) mod lanes;
pub(super) mod search;
mod tree;

use fearless_simd::dispatch;
use rayon::prelude::*;
use vote_core::Cancelled;
use vote_core::progress::Stage;

use super::Tensors;
use kernel::Voter;
pub(super) use tree::{Frame, Site, Tree};

pub(super) const LANES: usize = 8;
/// The points that a thread takes at a time.
pub(super) const TASK: usize = 64 * LANES;

/// Three eigenvalues, largest first, and their eigenvectors. In 2-D the last of each is unused.
pub(super) type Decomposed = [f32; 12];

impl Tree {
    /// The tensors of the points, in the tree's order, after voting for each other. Each listens at
    /// its own one of `sigmas`.
    pub(super) fn vote(
        &self,
        sigmas: &[f32],
        oriented_passes: usize,
        stage: &Stage,
    ) -> Result<Vec<Decomposed>, Cancelled> {
        let mut received = self.pass(None, self, sigmas, search::LUMP, stage)?;
        for _ in 0..oriented_passes {
            // As `Tensors::into_voters` does.
            let total: f64 = received.iter().map(|tensor| f64::from(tensor[0])).sum();
            let scale = (received.len() as f64 / total.max(1e-20)) as f32;
            let voters: Vec<Voter> = received
                .into_par_iter()
                .map(|tensor| Voter { ball: 0.0, ..Voter::new(&tensor, scale, self.dimension) })
                .collect();
            received = self.pass(Some(&voters), self, sigmas, search::LUMP, stage)?;
        }
        Ok(received)
    }

    /// The votes that these points, as balls or with `tensors`, cast at `receivers`. None are lumped.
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
            .map(|tensors| self.given.iter().map(|&row| voter(tensors, row as usize)).collect());
        let sigmas = vec![self.frame.length(sigma); receivers.sites.len()];
        let received = self.pass(voters.as_deref(), receivers, &sigmas, 0.0, stage)?;
        Ok(receivers.in_given_order(&received))
    }

    /// For a tree of all rows, the tensors that its points `received`.
    pub(super) fn in_given_order(&self, received: &[Decomposed]) -> Tensors {
        tensors_at(&self.places(received.len()), received, self.dimension)
    }

    /// Where each of so many `rows` is in the tree; past its end for a row that is not.
    pub(super) fn places(&self, rows: usize) -> Vec<u32> {
        let mut places = vec![u32::MAX; rows];
        (0..).zip(&self.given).for_each(|(place, &row)| places[row as usize] = place);
        places
    }

    fn pass(
        &self,
        voters: Option<&[Voter]>,
        receivers: &Self,
        sigmas: &[f32],
        lump: f32,
        stage: &Stage,
    ) -> Result<Vec<Decomposed>, Cancelled> {
        let mut received = vec![[0.0; 12]; receivers.sites.len()];
        let tasks = (
            received.par_chunks_mut(TASK),
            receivers.sites.par_chunks(TASK),
            sigmas.par_chunks(TASK),
        );
        tasks.into_par_iter().enumerate().try_for_each(|(task, (out, receivers, sigmas))| {
            dispatch!(vote_core::simd::level(), simd => kernel::gather(simd, self, voters, (task * TASK, receivers), sigmas, lump, out));
            stage.advance(receivers.len())
        })?;
        Ok(received)
    }
}

/// Those of `received` at `places`, and NaN for a place past their end.
pub(super) fn tensors_at(places: &[u32], received: &[Decomposed], dimension: usize) -> Tensors {
    let mut tensors = Tensors::zeroed(dimension, places.len());
    let slots = tensors.entries.par_chunks_mut(Tensors::stride(dimension));
    slots.zip(places).for_each(|(slot, &place)| {
        let tensor = received.get(place as usize).unwrap_or(&[f32::NAN; 12]);
        match dimension {
            3 => slot.copy_from_slice(tensor),
            _ => slot.copy_from_slice(&[0, 1, 3, 4, 6, 7].map(|entry| tensor[entry])),
        }
    });
    tensors
}

#[inline(always)]
pub(super) fn by_axis<T>(value: impl Fn(usize) -> T) -> [T; 3] {
    [value(0), value(1), value(2)]
}

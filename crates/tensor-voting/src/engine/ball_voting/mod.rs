//! Ball votes and oriented passes in two and three dimensions.

mod kernel;

use fearless_simd::dispatch;
use rayon::prelude::*;
use vote_core::Cancelled;
use vote_core::progress::Stage;

use super::tensors::Tensors;
use super::vectorised::{Decomposed, LUMP, SiteTree};
use crate::parallel;
use kernel::StickPlateBall;

/// The tensors of the points, in the tree's order, after voting for each other. Each listens at its
/// own one of `sigmas`.
pub(super) fn vote(
    tree: &SiteTree,
    sigmas: &[f32],
    oriented_passes: usize,
    stage: &Stage,
) -> Result<Vec<Decomposed>, Cancelled> {
    let mut received = pass(tree, None, tree, sigmas, LUMP, stage)?;
    for _ in 0..oriented_passes {
        // As `Tensors::into_voters` does.
        let total: f64 = received.iter().map(|tensor| f64::from(tensor.values[0])).sum();
        let scale = (received.len() as f64 / total.max(1e-20)) as f32;
        let voter = |tensor| StickPlateBall {
            ball: 0.0,
            ..StickPlateBall::new(&tensor, scale, tree.dimension)
        };
        let voters: Vec<StickPlateBall> = received.into_par_iter().map(voter).collect();
        received = pass(tree, Some(&voters), tree, sigmas, LUMP, stage)?;
    }
    Ok(received)
}

/// The votes that the points of `tree`, as balls or with their rows' `tensors`, cast at `receivers`.
/// None are lumped.
pub(super) fn cast(
    tree: &SiteTree,
    tensors: Option<&Tensors>,
    receivers: &SiteTree,
    sigma: f64,
    stage: &Stage,
) -> Result<Vec<Decomposed>, Cancelled> {
    let size = tree.dimension;
    let voter = |tensors: &Tensors, row: u32| {
        let (tensor, mut padded) = (tensors.get(row as usize), Decomposed::default());
        padded.values[..size].copy_from_slice(tensor.eigenvalues());
        for (rank, vector) in padded.vectors[..size].iter_mut().enumerate() {
            vector[..size].copy_from_slice(tensor.eigenvector(rank));
        }
        StickPlateBall::new(&padded, 1.0, size)
    };
    let voters: Option<Vec<StickPlateBall>> =
        tensors.map(|tensors| tree.given.iter().map(|&row| voter(tensors, row)).collect());
    let sigmas = vec![tree.centring.length(sigma); receivers.sites.len()];
    pass(tree, voters.as_deref(), receivers, &sigmas, 0.0, stage)
}

fn pass(
    tree: &SiteTree,
    voters: Option<&[StickPlateBall]>,
    receivers: &SiteTree,
    sigmas: &[f32],
    lump: f32,
    stage: &Stage,
) -> Result<Vec<Decomposed>, Cancelled> {
    let mut received = Decomposed::zeros(sigmas.len());
    parallel::in_runs(&mut received, stage, |first, out| {
        let receivers = (&receivers.sites[..], sigmas);
        dispatch!(vote_core::simd::level(), simd => kernel::gather(simd, tree, voters, receivers, lump, first, out));
    })?;
    Ok(received)
}

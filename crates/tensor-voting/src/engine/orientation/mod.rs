//! Normal orientation: turning normals so that they agree over each surface.
//!
//! Hoppe's spanning tree lets one wrong link turn half of an object inside out. Here neighbours first
//! join into small smooth facets. Then, as in Borůvka's algorithm, each piece joins the piece that it
//! has the clearest link with, where a link is the sum of the votes of all pairs along their border.

mod facing;
mod graph;
mod pieces;
mod terrain;
mod thin_walls;

use vote_core::Cancelled;
use vote_core::progress::Stage;

use super::scale_selection::{Adjacent, Patch};
use super::vectorised::{Decomposed, SiteTree};
use crate::parallel::{self, RUN};
use graph::{BLOCK, Graph};
use pieces::{Member, Pieces};

/// The rounds in which only clear links count.
const CLEAR_ROUNDS: usize = 12;
/// The points whose links are collected at a time, since collecting holds two copies.
const BATCH: usize = 256 * BLOCK;

/// Turns the leading eigenvectors of `tensors`. It frees the nodes of `tree`, to make room for links.
pub(super) fn orient(
    tree: &mut SiteTree,
    neighbours: &[Adjacent],
    patches: &mut [Patch],
    tensors: &mut [Decomposed],
    stage: &Stage,
) -> Result<(), Cancelled> {
    let walls = thin_walls::find(tree, patches);
    let is_terrain = terrain::is_terrain(tree, patches, &walls);
    tree.nodes = Default::default();
    let walls = if is_terrain { Vec::new() } else { walls };
    walls.iter().for_each(|wall| wall.separate_faces(neighbours, patches));
    let (tree, patches) = (&*tree, &*patches);
    let graph = Graph { tree, neighbours, patches, tensors };
    let mut pieces = Pieces(vec![Member::default(); patches.len()]);
    let blocks = pieces.0.chunks_mut(BLOCK).enumerate();
    parallel::map(blocks, |(block, out)| graph.facets(block * BLOCK, out));
    stage.check()?;

    let mut links = Vec::new();
    for batch in (0..patches.len()).step_by(BATCH) {
        let blocks = (batch..patches.len().min(batch + BATCH)).step_by(BLOCK);
        let found = parallel::map(blocks, |first| graph.links(first, &pieces.0, is_terrain));
        found.into_iter().for_each(|found| links.extend(found));
    }
    links.extend(walls.iter().flat_map(|wall| graph.links_through(wall, &pieces.0)));
    // Each round leaves at most half of the pieces that have a clear link, and mostly far fewer.
    for round in 0..CLEAR_ROUNDS {
        stage.check()?;
        pieces.update(&mut links);
        // On terrain, "up" is a better guide than a doubtful link through foliage.
        links.retain(|link| !is_terrain || round == 0 || link.is_clear());
        if !pieces.join_strongest(links.iter().filter(|link| link.is_clear())) {
            break;
        }
    }
    while !is_terrain && !links.is_empty() {
        stage.check()?;
        pieces.update(&mut links);
        pieces.join_strongest(links.iter());
    }
    drop(links);

    let flips = facing::flips(pieces, &graph);
    parallel::map(tensors.chunks_mut(RUN).zip(flips.chunks(RUN)), |(tensors, flips)| {
        for (tensor, _) in tensors.iter_mut().zip(flips).filter(|(_, flip)| **flip) {
            tensor.vectors[0] = tensor.vectors[0].map(|part| 0.0 - part);
        }
    });
    Ok(())
}

//! Building, insertion and removal, as one recursion: a tree is built by inserting into an empty one.

use bytemuck::Zeroable;
use rayon::prelude::*;
use vote_core::progress::Stage;
use vote_core::{Cancelled, Progress, Stream};

use super::parts::MAX_DEPTH;
use super::run::Run;
use super::{KMeansParams, Metric, Node, Parts, cluster};

/// From here down, clusters are cut evenly. Halving reaches single points within [`MAX_DEPTH`].
const LOPSIDED_DEPTH: usize = MAX_DEPTH - 34;

/// Points and their ids.
pub(super) struct Pool<M: Metric> {
    pub(super) points: Vec<M::Value>,
    pub(super) ids: Vec<u32>,
}

pub(super) fn update<M: Metric>(
    old: &Parts<M>,
    keep: &(impl Fn(u32) -> Option<u32> + Sync),
    arrivals: Pool<M>,
    params: &KMeansParams,
    progress: Progress,
) -> Result<Parts<M>, Cancelled> {
    let mut sizes = vec![0; old.nodes.len()];
    // Children come after their parents, so going backwards sums them first.
    for (position, node) in old.nodes.iter().enumerate().rev() {
        sizes[position] = match node.is_leaf() {
            true => old.ids[node.range()].iter().filter(|&&id| keep(id).is_some()).count(),
            false => sizes[node.range()].iter().sum(),
        };
    }
    // The arrivals' arrays grow to hold the whole tree, and everything is sorted within them.
    let Pool { mut points, mut ids } = arrivals;
    let (arrived, total) = (ids.len(), ids.len() + sizes[0]);
    points.reserve_exact(sizes[0] * old.width);
    ids.reserve_exact(sizes[0]);
    points.resize(total * old.width, M::Value::zeroed());
    ids.resize(total, 0);
    let run = Run { width: old.width, points: &mut points, ids: &mut ids };
    let stage = progress.stage("building the tree", total)?;
    let root =
        Grower { old, keep, sizes, params, stage }.insert(0, run, arrived, Path::default())?;

    let (nodes, centers) = (vec![Node::zeroed()], vec![M::Value::zeroed(); old.width]);
    let mut parts = Parts { width: old.width, nodes, centers, points, ids };
    lay_out(root, 0, &mut 0, &mut parts);
    Ok(parts)
}

/// The shape of a tree over a run of points.
enum Subtree<M: Metric> {
    Leaf { len: usize },
    Branch { centers: Vec<M::Value>, children: Vec<Self>, divided_at: u32 },
}

/// Names a node by the way down to it, which gives it a random stream of its own.
#[derive(Clone, Copy, Default)]
struct Path {
    depth: usize,
    hash: u64,
}

impl Path {
    fn child(self, number: usize) -> Self {
        Self {
            depth: self.depth + 1,
            hash: self.hash.wrapping_mul(257).wrapping_add(number as u64 + 1),
        }
    }
}

struct Grower<'a, M: Metric, Keep> {
    old: &'a Parts<M>,
    keep: &'a Keep,
    /// How many points that are kept lie under each old node.
    sizes: Vec<usize>,
    params: &'a KMeansParams,
    /// It has a step for each point that reaches its leaf.
    stage: Stage<'a>,
}

impl<M: Metric, Keep: Fn(u32) -> Option<u32> + Sync> Grower<'_, M, Keep> {
    /// Fills `run` with the old node at `position` and the `arrived` points that `run` starts with.
    fn insert(
        &self,
        position: usize,
        mut run: Run<M::Value>,
        arrived: usize,
        path: Path,
    ) -> Result<Subtree<M>, Cancelled> {
        let node = self.old.nodes[position];
        let (size, divided_at) = (run.len(), node.divided_at as usize);
        let outgrown = size > divided_at + divided_at / 4 || size <= divided_at / 2;
        let fits_a_leaf = size <= self.params.leaf_size;
        let starts_afresh = outgrown || fits_a_leaf || path.depth >= LOPSIDED_DEPTH;
        if node.is_leaf() || starts_afresh {
            self.collect(position, &mut run, &mut { arrived });
            return self.divide(run, path);
        }
        let width = self.old.width;
        let centers = &self.old.centers[node.range().start * width..node.range().end * width];
        let arrivals =
            run.sort(cluster::assign::<M>(run.rows(arrived), centers), node.range().len());
        let sizes: Vec<usize> =
            arrivals.iter().zip(&self.sizes[node.range()]).map(|(new, old)| new + old).collect();
        run.spread(&arrivals, &sizes);
        let children = (run.split(&sizes).into_par_iter().enumerate())
            .map(|(i, run)| self.insert(node.range().start + i, run, arrivals[i], path.child(i)))
            .collect::<Result<_, _>>()?;
        Ok(Self::branch(centers, children, node.divided_at))
    }

    /// Clusters `run`, and its clusters in turn, until they are small enough to be leaves.
    fn divide(&self, mut run: Run<M::Value>, path: Path) -> Result<Subtree<M>, Cancelled> {
        let (size, leaf_size) = (run.len(), self.params.leaf_size);
        if size <= leaf_size {
            return self.stage.advance(size).map(|()| Subtree::Leaf { len: size });
        }
        self.stage.check()?;
        // Aim at leaves that are half full: emptier ones would make a beam see too few points.
        let k = (2 * size).div_ceil(leaf_size).min(self.params.branching).min(size);
        let (rows, mut stream) = (run.rows(size), Stream::new(self.params.seed, path.hash));
        let mut centers = cluster::fit::<M>(rows, k, self.params, &mut stream);
        let mut clusters = cluster::assign::<M>(rows, &centers);
        // Equal points cannot be told apart, but leaves must stay bounded.
        if path.depth >= LOPSIDED_DEPTH || clusters.iter().all(|&cluster| cluster == clusters[0]) {
            clusters = (0..size).map(|row| (row * k / size) as u8).collect();
            centers = rows.gather((0..k).map(|cluster| (cluster * size).div_ceil(k)));
        }
        let sizes = run.sort(clusters, k);
        let children = run
            .split(&sizes)
            .into_par_iter()
            .enumerate()
            .map(|(i, run)| self.divide(run, path.child(i)));
        Ok(Self::branch(&centers, children.collect::<Result<_, _>>()?, size as u32))
    }

    /// A node over those of `children` that hold points.
    fn branch(centers: &[M::Value], mut children: Vec<Subtree<M>>, divided_at: u32) -> Subtree<M> {
        let occupied = |child: &Subtree<M>| !matches!(child, Subtree::Leaf { len: 0 });
        let centers = (centers.chunks_exact(centers.len() / children.len()).zip(&children))
            .filter(|(_, child)| occupied(child))
            .flat_map(|(center, _)| center.iter().copied())
            .collect();
        children.retain(occupied);
        Subtree::Branch { centers, children, divided_at }
    }

    /// Writes the kept points under the old node at `position` into `run`, from `next` on.
    fn collect(&self, position: usize, run: &mut Run<M::Value>, next: &mut usize) {
        let (node, width) = (self.old.nodes[position], self.old.width);
        for i in node.range() {
            if !node.is_leaf() {
                self.collect(i, run, next);
            } else if let Some(id) = (self.keep)(self.old.ids[i]) {
                run.ids[*next] = id;
                run.points[*next * width..][..width]
                    .copy_from_slice(&self.old.points[i * width..][..width]);
                *next += 1;
            }
        }
    }
}

/// Writes `subtree` into `parts` as the node at `position`, depth first. Its points start at `next`.
fn lay_out<M: Metric>(
    subtree: Subtree<M>,
    position: usize,
    next: &mut usize,
    parts: &mut Parts<M>,
) {
    match subtree {
        Subtree::Leaf { len } => {
            parts.nodes[position] = Node { start: *next as u32, len: len as u32, divided_at: 0 };
            *next += len;
        }
        Subtree::Branch { centers, children, divided_at } => {
            let start = parts.nodes.len();
            parts.nodes[position] =
                Node { start: start as u32, len: children.len() as u32, divided_at };
            parts.nodes.resize(start + children.len(), Node::zeroed());
            parts.centers.extend(centers);
            for (position, child) in (start..).zip(children) {
                lay_out(child, position, next, parts);
            }
        }
    }
}

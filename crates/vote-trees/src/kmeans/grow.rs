//! Building, insertion and removal, as one recursion: a tree is built by inserting into an empty one.

use bytemuck::Zeroable;
use rayon::prelude::*;
use vote_core::{Rows, Stream};

use super::{KMeansParams, Metric, Node, Parts, cluster};

/// No tree is deeper, so recursion is safe and a search of damaged arrays ends.
pub(super) const MAX_DEPTH: usize = 96;
/// From here down, clusters are cut evenly. Halving reaches single points within [`MAX_DEPTH`].
const LOPSIDED_DEPTH: usize = MAX_DEPTH - 34;

pub(super) fn update<M: Metric>(
    old: &Parts<M>,
    keep: &(impl Fn(u32) -> Option<u32> + Sync),
    rows: Rows<M::Value>,
    ids: &[u32],
    params: &KMeansParams,
) -> Parts<M> {
    let mut sizes = vec![0; old.nodes.len()];
    // Children come after their parents, so going backwards sums them first.
    for (position, node) in old.nodes.iter().enumerate().rev() {
        sizes[position] = match node.is_leaf() {
            true => old.ids[node.range()].iter().filter(|&&id| keep(id).is_some()).count(),
            false => sizes[node.range()].iter().sum(),
        };
    }
    let total = sizes[0] + ids.len();
    let arrivals = Pool { points: rows.values().to_vec(), ids: ids.to_vec() };
    let root = Grower { old, keep, sizes, params }.insert(0, arrivals, Path::default());

    let mut parts = Parts {
        width: old.width,
        nodes: vec![Node::zeroed()],
        centers: vec![M::Value::zeroed(); old.width],
        points: Vec::with_capacity(total * old.width),
        ids: Vec::with_capacity(total),
    };
    lay_out(root, 0, &mut parts);
    parts
}

/// Points and their ids.
struct Pool<M: Metric> {
    points: Vec<M::Value>,
    ids: Vec<u32>,
}

enum Subtree<M: Metric> {
    Leaf(Pool<M>),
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
}

impl<M: Metric, Keep: Fn(u32) -> Option<u32> + Sync> Grower<'_, M, Keep> {
    /// The old node at `position`, with `arrivals` in it.
    fn insert(&self, position: usize, mut arrivals: Pool<M>, path: Path) -> Subtree<M> {
        let node = self.old.nodes[position];
        let (size, divided_at) =
            (self.sizes[position] + arrivals.ids.len(), node.divided_at as usize);
        let outgrown = size > divided_at + divided_at / 4 || size <= divided_at / 2;
        if node.is_leaf()
            || outgrown
            || size <= self.params.leaf_size
            || path.depth >= LOPSIDED_DEPTH
        {
            self.collect(position, &mut arrivals);
            return self.divide(arrivals, path);
        }
        let width = self.old.width;
        let centers = &self.old.centers[node.range().start * width..node.range().end * width];
        let clusters = cluster::assign::<M>(self.rows(&arrivals), centers);
        let pools = self.deal(arrivals, &clusters, node.range().len());
        let children = (pools.into_par_iter().enumerate())
            .map(|(i, pool)| self.insert(node.range().start + i, pool, path.child(i)))
            .collect();
        Self::branch(centers, children, node.divided_at)
    }

    /// Clusters `pool`, and its clusters in turn, until they are small enough to be leaves.
    fn divide(&self, pool: Pool<M>, path: Path) -> Subtree<M> {
        let (size, leaf_size) = (pool.ids.len(), self.params.leaf_size);
        if size <= leaf_size {
            return Subtree::Leaf(pool);
        }
        // Aim at leaves that are half full: emptier ones would make a beam see too few points.
        let k = (2 * size).div_ceil(leaf_size).min(self.params.branching).min(size);
        let rows = self.rows(&pool);
        let mut stream = Stream::new(self.params.seed, path.hash);
        let mut centers = cluster::fit::<M>(rows, k, self.params, &mut stream);
        let mut clusters = cluster::assign::<M>(rows, &centers);
        // Equal points cannot be told apart, but leaves must stay bounded.
        if path.depth >= LOPSIDED_DEPTH || clusters.iter().all(|&cluster| cluster == clusters[0]) {
            clusters = (0..size).map(|row| (row * k / size) as u8).collect();
            centers = rows.gather((0..k).map(|cluster| (cluster * size).div_ceil(k)));
        }
        let pools = self.deal(pool, &clusters, k).into_par_iter().enumerate();
        let children = pools.map(|(i, pool)| self.divide(pool, path.child(i))).collect();
        Self::branch(&centers, children, size as u32)
    }

    /// A node over those of `children` that hold points.
    fn branch(centers: &[M::Value], mut children: Vec<Subtree<M>>, divided_at: u32) -> Subtree<M> {
        let occupied =
            |child: &Subtree<M>| !matches!(child, Subtree::Leaf(pool) if pool.ids.is_empty());
        let centers = (centers.chunks_exact(centers.len() / children.len()).zip(&children))
            .filter(|(_, child)| occupied(child))
            .flat_map(|(center, _)| center.iter().copied())
            .collect();
        children.retain(occupied);
        Subtree::Branch { centers, children, divided_at }
    }

    /// Adds the kept points under the old node at `position` to `pool`.
    fn collect(&self, position: usize, pool: &mut Pool<M>) {
        let (node, width) = (self.old.nodes[position], self.old.width);
        pool.ids.reserve_exact(self.sizes[position]);
        pool.points.reserve_exact(self.sizes[position] * width);
        for i in node.range() {
            if !node.is_leaf() {
                self.collect(i, pool);
            } else if let Some(id) = (self.keep)(self.old.ids[i]) {
                pool.ids.push(id);
                pool.points.extend_from_slice(&self.old.points[i * width..][..width]);
            }
        }
    }

    /// Deals `pool` out to `k` pools.
    fn deal(&self, pool: Pool<M>, clusters: &[u8], k: usize) -> Vec<Pool<M>> {
        let mut sizes = vec![0; k];
        clusters.iter().for_each(|&cluster| sizes[usize::from(cluster)] += 1);
        let sized = |size| Pool {
            points: Vec::with_capacity(size * self.old.width),
            ids: Vec::with_capacity(size),
        };
        let mut pools: Vec<Pool<M>> = sizes.into_iter().map(sized).collect();
        for ((row, &id), &cluster) in self.rows(&pool).iter().zip(&pool.ids).zip(clusters) {
            pools[usize::from(cluster)].points.extend_from_slice(row);
            pools[usize::from(cluster)].ids.push(id);
        }
        pools
    }

    fn rows<'p>(&self, pool: &'p Pool<M>) -> Rows<'p, M::Value> {
        Rows::new(&pool.points, self.old.width).expect("pools hold whole rows")
    }
}

/// Writes `subtree` into `parts` as the node at `position`, depth first.
fn lay_out<M: Metric>(subtree: Subtree<M>, position: usize, parts: &mut Parts<M>) {
    match subtree {
        Subtree::Leaf(pool) => {
            let (start, len) = (parts.ids.len() as u32, pool.ids.len() as u32);
            parts.nodes[position] = Node { start, len, divided_at: 0 };
            parts.points.extend(pool.points);
            parts.ids.extend(pool.ids);
        }
        Subtree::Branch { centers, children, divided_at } => {
            let start = parts.nodes.len();
            parts.nodes[position] =
                Node { start: start as u32, len: children.len() as u32, divided_at };
            parts.nodes.resize(start + children.len(), Node::zeroed());
            parts.centers.extend(centers);
            for (position, child) in (start..).zip(children) {
                lay_out(child, position, parts);
            }
        }
    }
}

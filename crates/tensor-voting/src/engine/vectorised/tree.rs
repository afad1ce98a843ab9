//! Points ordered so that each run of eight is a compact leaf of a k-d tree. Like a space-filling
//! curve, this keeps neighbours together in memory; unlike one, it never jumps within a run.
//! A leaf at a time, it finds each point's neighbours ten times as fast as kiddo does.

use rayon::prelude::*;
use vote_core::Rows;
use vote_core::kd_tree::{self, Bounds, KdTree, Key};
use vote_core::quantile::quantile;

use super::lanes::LANES;
use super::sites::{Centring, Site, by_axis, dot};
use crate::parallel;

/// Fewer points than this are not worth a second thread.
const ONE_THREAD: usize = 4096;

pub(crate) struct SiteTree {
    pub(crate) dimension: usize,
    pub(crate) centring: Centring,
    pub(crate) sites: Vec<Site>,
    /// The row that each site came from.
    pub(crate) given: Vec<u32>,
    pub(crate) nodes: KdTree<SiteBox, LANES>,
}

/// The box around some sites.
#[derive(Default)]
pub(crate) struct SiteBox {
    pub(super) center: Site,
    pub(super) half_sides: [f32; 3],
    pub(super) squared_radius: f32,
    /// The mean of its points, from the centre.
    pub(super) mean: [f32; 3],
}

/// A place, and the row that it came from.
struct Placed([f64; 3], u32);

impl SiteTree {
    /// A tree of the finite rows at `chosen`, which have two or three coordinates.
    pub(crate) fn new(rows: Rows, chosen: &[u32], centring: Centring) -> Self {
        let point = |&row: &u32| Placed(centring.local(rows.row(row as usize)), row);
        let mut points: Vec<Placed> = chosen.par_iter().map(point).collect();
        arrange(&mut points);
        let nodes = KdTree::new(&points, Placed::place, SiteBox::new);
        let given = parallel::tabulate(points.len(), |site| points[site].1);
        let sites = points.par_iter().map(|point| Site::new(point.0)).collect();
        Self { dimension: rows.width(), centring, sites, given, nodes }
    }

    /// Any `place`, in the coordinates of the sites.
    pub(crate) fn site(&self, place: &[f64]) -> Site {
        Site::new(self.centring.local(place))
    }

    /// Where each of so many `rows` is in the tree; past its end for a row that is not.
    pub(crate) fn places(&self, rows: usize) -> Vec<u32> {
        let mut places = vec![u32::MAX; rows];
        (0..).zip(&self.given).for_each(|(place, &row)| places[row as usize] = place);
        places
    }

    /// The `count` sites nearest to `place`, nearest first.
    pub(crate) fn nearest(&self, place: &Site, count: usize) -> Vec<usize> {
        let squared = |offset| dot(offset, offset);
        let gap = |cell: &SiteBox| {
            let offset = place.minus(&cell.center);
            squared(by_axis(|axis| (offset[axis].abs() - cell.half_sides[axis]).max(0.0)))
        };
        let ranked = |site: usize| {
            (squared(place.minus(&self.sites[site])).to_bits(), self.given[site], site)
        };
        let (mut found, mut limit) = (Vec::new(), f32::INFINITY);
        self.nodes.nearest_first(limit, gap, |sites| {
            found.extend(sites.map(ranked));
            if found.len() > 2 * count {
                limit = f32::from_bits(found.select_nth_unstable(count).1.0);
                found.truncate(count);
            }
            limit
        });
        found.sort_unstable();
        found.into_iter().take(count).map(|(.., site)| site).collect()
    }

    /// The sites in a cone around the unit `direction`, and how far each is beyond `site`. Its tip is
    /// `range` before that site, and its radius grows by `slope`.
    pub(crate) fn in_cone(
        &self,
        site: usize,
        range: f32,
        direction: [f32; 3],
        slope: f32,
    ) -> impl Iterator<Item = (usize, f32)> {
        let depth_if_within = move |place: &Site, slack: f32| {
            let offset = place.minus(&self.sites[site]);
            let depth = dot(offset, direction);
            let aside = by_axis(|axis| offset[axis] - depth * direction[axis]);
            let radius = slope * (range + depth + slack) + slack;
            (radius > 0.0 && dot(aside, aside) <= radius * radius).then_some(depth)
        };
        let mut walk = self.nodes.outwards_from(site);
        let next_leaf = move || loop {
            let node = walk.pop()?;
            let SiteBox { center, squared_radius, .. } = &node.contents;
            if depth_if_within(center, squared_radius.sqrt()).is_some() && !walk.descend(|_| false)
            {
                return Some(node.items());
            }
        };
        let within = move |other: usize| Some((other, depth_if_within(&self.sites[other], 0.0)?));
        std::iter::from_fn(next_leaf).flatten().filter_map(within)
    }

    /// How far the sites of `sample` extend along `axis`, without the share `trimmed` at each end.
    pub(crate) fn extent(&self, sample: &[usize], axis: usize, trimmed: f64) -> f32 {
        let end = |sign: f32| {
            let along = |&site: &usize| sign * self.sites[site].minus(&self.sites[sample[0]])[axis];
            quantile(&mut sample.iter().map(along).collect::<Vec<_>>(), trimmed).unwrap_or(0.0)
        };
        -end(-1.0) - end(1.0)
    }
}

fn arrange(points: &mut [Placed]) {
    if points.len() <= ONE_THREAD {
        kd_tree::arrange(points);
    } else if let Some((left, right)) = kd_tree::halve(points) {
        parallel::map([left, right], arrange);
    }
}

impl SiteBox {
    #[inline]
    fn new(&Bounds { low, high }: &Bounds<3>, sum: [f64; 3], count: usize) -> Self {
        let center = by_axis(|axis| 0.5 * (low[axis] + high[axis]));
        // A little wide, so that rounding cannot hide a point.
        let half_sides = by_axis(|axis| (high[axis] - center[axis]) as f32 * 1.000_001);
        let mean = by_axis(|axis| (sum[axis] / count as f64 - center[axis]) as f32);
        let squared_radius = dot(half_sides, half_sides);
        Self { center: Site::new(center), half_sides, squared_radius, mean }
    }
}

impl Key<3> for Placed {
    type Coordinate = f64;
    const LEAF: usize = LANES;

    fn sample_step(count: usize) -> usize {
        count / 32 + 1
    }

    fn place(&self) -> [f64; 3] {
        self.0
    }

    fn along(&self, axis: usize) -> f64 {
        self.0[axis]
    }
}

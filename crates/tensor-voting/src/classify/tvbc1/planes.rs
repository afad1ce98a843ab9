//! Section 2.2: decision boundary modelling. Section 2.3: classification.

use vote_core::{Cancelled, Progress, Rows, distance};

use crate::classify::points::{MAX_HEARD, single};
use crate::distinct::Distinct;
use crate::engine::{Tensor, Tensors, VoterSet};
use crate::vector::{as_points, dot, squared_distance};

/// The rounds of power iteration that find a plane's normal.
const ROUNDS: usize = 12;
/// Of many cuts one will be lucky. It must beat the others by this times the root of the rows.
const LUCK: f64 = 0.5;

/// A local piece of the boundary, in scaled coordinates.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct LocalPlane {
    /// The representative plane point.
    pub point: Vec<f64>,
    /// A of Eq. 2, a unit vector towards the first class.
    pub normal: Vec<f64>,
    /// b of Eq. 2. It is infinite if the plane was fitted to rows of one class.
    pub offset: f64,
}

/// Candidate points of the boundary, and the tensors that they have voted for each other.
pub(super) struct Surface {
    /// Which of the midpoints these are.
    pub(super) kept: Vec<usize>,
    values: Vec<f64>,
    /// Of each different point.
    tensors: Tensors,
    /// Which of those each point is.
    kinds: Vec<u32>,
    sigma: f64,
}

impl Surface {
    pub(super) fn vote(
        midpoints: Rows,
        kept: Vec<usize>,
        sigma: f64,
        progress: Progress,
    ) -> Result<Self, Cancelled> {
        let values = midpoints.gather(kept.iter().copied());
        let points = as_points(&values, midpoints.width());
        let distinct = Distinct::of(points);
        let receivers = distinct.gather(points);
        let receivers = as_points(&receivers, points.width());
        let stage = progress.stage("voting", receivers.len())?;
        let tensors = VoterSet::sampled(points, MAX_HEARD).cast(None, receivers, sigma, &stage)?;
        Ok(Self { kept, values, tensors, kinds: distinct.kinds, sigma })
    }

    /// The surface without its least salient `share`, voted again; `None` if that leaves all.
    pub(super) fn pruned(&self, share: f64, progress: Progress) -> Result<Option<Self>, Cancelled> {
        let mut kept = self.by_saliency();
        kept.truncate((((1.0 - share) * kept.len() as f64).ceil() as usize).max(1));
        kept.sort_unstable();
        let positions = kept.iter().map(|&point| self.kept[point]).collect();
        if kept.len() == self.kept.len() {
            return Ok(None);
        }
        Ok(Some(Self { kept: positions, ..Self::vote(self.points(), kept, self.sigma, progress)? }))
    }

    /// Covers the points with planes, from the most salient on. Eq. 3 then drops those within
    /// `tolerance` of the new plane or, as it is printed, all those on its negative side too.
    pub(super) fn planes(&self, tolerance: f64, eq3_as_printed: bool) -> Vec<LocalPlane> {
        let (points, mut planes) = (self.points(), Vec::new());
        let mut remaining = self.by_saliency();
        while let Some(&seed) = remaining.first() {
            let is_near = |&point: &usize| {
                squared_distance(points.row(point), points.row(seed)) <= self.sigma.powi(2)
            };
            let near: Vec<usize> = remaining.iter().copied().filter(is_near).collect();
            let plane = self.plane_through(&near);
            remaining.retain(|&point| {
                let height = dot(&plane.normal, points.row(point)) - plane.offset;
                // With no tolerance only copies go, even if a column is constant and so all are in one plane.
                let is_copy = points.row(point) == points.row(seed);
                let height = if eq3_as_printed { height } else { height.abs() };
                !is_copy && height >= tolerance
            });
            planes.push(plane);
        }
        planes
    }

    /// The plane whose normal leads the uncentred covariance of the saliency-weighted normals of
    /// `near`, through the one of them that is best aligned with it.
    fn plane_through(&self, near: &[usize]) -> LocalPlane {
        let normal_of =
            |&point: &usize| self.tensor(point).eigenvector(0).iter().map(|&v| v.into());
        let normals: Vec<Vec<f64>> = near.iter().map(normal_of).map(Vec::from_iter).collect();
        // Power iteration, from the most salient normal.
        let mut normal = normals[0].clone();
        for _ in 0..if near.len() > 1 { ROUNDS } else { 0 } {
            let mut next = vec![0.0; normal.len()];
            for (own, &point) in normals.iter().zip(near) {
                let weight = (f64::from(self.saliency(point)).powi(2) + 1e-30) * dot(own, &normal);
                next.iter_mut().zip(own).for_each(|(sum, part)| *sum += weight * part);
            }
            let length = dot(&next, &next).sqrt();
            normal = next.into_iter().map(|part| part / length).collect();
        }
        let alignments: Vec<f64> = normals.iter().map(|own| dot(own, &normal).abs()).collect();
        let point =
            self.points().row(near[vote_core::classify::winner(&alignments) as usize]).to_vec();
        LocalPlane { offset: dot(&normal, &point), point, normal }
    }

    fn points(&self) -> Rows<'_> {
        as_points(&self.values, self.tensors.dimension())
    }

    fn tensor(&self, point: usize) -> Tensor<'_> {
        self.tensors.get(self.kinds[point] as usize)
    }

    /// Eq. 1.
    fn saliency(&self, point: usize) -> f32 {
        self.tensor(point).saliencies().next().unwrap_or_default()
    }

    fn by_saliency(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.kept.len()).collect();
        order.sort_by(|&a, &b| self.saliency(b).total_cmp(&self.saliency(a)));
        order
    }
}

/// The plane whose point is nearest to each of `rows`.
pub(super) fn nearest_planes(planes: &[LocalPlane], rows: Rows) -> Vec<usize> {
    let points: Vec<f32> = planes.iter().flat_map(|plane| single(&plane.point)).collect();
    let mut distances = vec![0.0; planes.len()];
    let nearest = |row| {
        distance::squared_euclidean(&single(row), &points, &mut distances);
        (0..planes.len()).min_by_key(|&plane| distances[plane].to_bits()).unwrap_or(0)
    };
    rows.iter().map(nearest).collect()
}

impl LocalPlane {
    /// Eq. 4 and 5: whether `point` is on the first class's side.
    pub fn gives_first_class(&self, point: &[f64]) -> bool {
        dot(&self.normal, point) >= self.offset
    }

    /// This plane turned towards the first class among `own`, its nearest training points, each
    /// with whether it is of that class. With `fit_offset`, it also slides to where it errs least.
    pub(super) fn oriented(&self, own: &[(&[f64], bool)], fit_offset: bool) -> Self {
        let mut heights: Vec<(f64, bool)> =
            own.iter().map(|&(point, first)| (dot(&self.normal, point), first)).collect();
        heights.sort_by(|a, b| a.0.total_cmp(&b.0));
        // For a cut above the lowest `i` points: the points that it gets right, less those wrong.
        let side = |&(_, first): &(f64, bool)| if first { 1 } else { -1 };
        let mut leads: Vec<i64> = vec![heights.iter().map(side).sum()];
        heights.iter().for_each(|point| leads.push(leads[leads.len() - 1] - 2 * side(point)));

        let mut best = (heights.partition_point(|&(height, _)| height < self.offset), self.offset);
        let cut_at = |i: usize| match (i.checked_sub(1), heights.get(i)) {
            (Some(below), Some(above)) => {
                (heights[below].0 < above.0).then(|| heights[below].0.midpoint(above.0))
            }
            (None, _) => Some(f64::NEG_INFINITY),
            (_, None) => Some(f64::INFINITY),
        };
        let luck = (own.len() as f64).sqrt() * LUCK;
        let merit = |(i, offset): (usize, f64)| {
            leads[i].abs() as f64
                - if offset == self.offset || offset.is_infinite() { 0.0 } else { luck }
        };
        for cut in (0..=heights.len()).filter(|_| fit_offset).filter_map(|i| Some((i, cut_at(i)?)))
        {
            best = if merit(cut) > merit(best) { cut } else { best };
        }
        // Rows on the plane itself were counted as above it, and must stay with those when it turns.
        let sign = if leads[best.0] < 0 { -1.0 } else { 1.0 };
        Self {
            point: self.point.clone(),
            normal: self.normal.iter().map(|part| sign * part).collect(),
            offset: if sign < 0.0 { (-best.1).next_up() } else { best.1 },
        }
    }
}

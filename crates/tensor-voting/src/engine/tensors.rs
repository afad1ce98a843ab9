use nalgebra::DMatrix;
use serde::{Deserialize, Serialize};
use vote_core::{Rows, check_range};

use super::checks::{MAX_DIMENSION, VotingError, check_size};
use super::vectorised::Decomposed;
use crate::parallel::{self, RUN};

/// A symmetric tensor for each of many points, each kept as its eigenvalues and eigenvectors.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Unchecked")]
pub struct Tensors {
    dimension: usize,
    /// For each tensor: its eigenvalues, largest first, and then their eigenvectors.
    #[serde(with = "vote_core::raw")]
    pub(super) entries: Vec<f32>,
}

#[derive(Deserialize)]
struct Unchecked {
    dimension: usize,
    #[serde(with = "vote_core::raw")]
    entries: Vec<f32>,
}

impl TryFrom<Unchecked> for Tensors {
    type Error = &'static str;

    fn try_from(Unchecked { dimension, entries }: Unchecked) -> Result<Self, Self::Error> {
        let is_whole = (2..=MAX_DIMENSION).contains(&dimension)
            && entries.len().is_multiple_of(Self::stride(dimension));
        is_whole.then_some(Self { dimension, entries }).ok_or("the entries make no whole tensors")
    }
}

/// One point's tensor. The eigenvectors of its large eigenvalues are the normals of the structure
/// that the point lies on, and the others are its tangents.
#[derive(Debug, Clone, Copy)]
pub struct Tensor<'a> {
    values: &'a [f32],
    vectors: &'a [f32],
}

impl Tensors {
    /// Tensors from symmetric matrices with no negative eigenvalue, each given as one row of
    /// `dimension` x `dimension` values. For a stick with the unit normal n, that is n times n transposed.
    pub fn from_matrices(matrices: Rows) -> Result<Self, VotingError> {
        let dimension = matrices.width().isqrt();
        check_size(Rows::new(&[], dimension).expect("a row has at least one value"))?;
        let square = dimension.pow(2);
        check_range("the entries of a matrix", matrices.width(), square..=square)?;
        for &entry in matrices.values() {
            check_range("an entry of a matrix", entry, -1e30..=1e30)?;
        }
        let mut tensors = Self::zeroed(dimension, matrices.len());
        let slots = tensors.entries.chunks_mut(Self::stride(dimension));
        for (slot, matrix) in slots.zip(matrices.iter()) {
            decompose(DMatrix::from_row_slice(dimension, dimension, matrix), slot);
        }
        Ok(tensors)
    }

    /// The dimension of the space.
    pub fn dimension(&self) -> usize {
        self.dimension
    }

    /// The number of tensors.
    pub fn len(&self) -> usize {
        self.entries.len() / Self::stride(self.dimension)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The tensor of point number `point`. Panics past the end, as a slice does.
    #[inline]
    pub fn get(&self, point: usize) -> Tensor<'_> {
        let (values, vectors) = self.slot(point).split_at(self.dimension);
        Tensor { values, vectors }
    }

    /// Every tensor, in the order of the points.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Tensor<'_>> {
        (0..self.len()).map(|point| self.get(point))
    }

    /// Each point's [`intrinsic_dimension`](Tensor::intrinsic_dimension), or 0 if it has none.
    pub fn dimensions(&self) -> Vec<u8> {
        let dimension = |point| self.get(point).intrinsic_dimension().unwrap_or(0) as u8;
        parallel::tabulate(self.len(), dimension)
    }

    #[inline]
    pub(super) fn stride(dimension: usize) -> usize {
        dimension * (dimension + 1)
    }

    pub(super) fn zeroed(dimension: usize, count: usize) -> Self {
        Self { dimension, entries: vec![0.0; count * Self::stride(dimension)] }
    }

    /// What the points vote with next. Their ball parts go, since they carry no direction and would
    /// only add noise; and their mean support is scaled to 1, or it would grow with every pass.
    pub(super) fn into_voters(mut self) -> Self {
        let supports = self.iter().map(|tensor| tensor.support()).filter(|own| !own.is_nan());
        let (count, total) =
            supports.fold((0.0, 0f64), |(n, sum), own| (n + 1.0, sum + own as f64));
        let scale = (count / total.max(1e-20)) as f32;
        for slot in self.entries.chunks_mut(Self::stride(self.dimension)) {
            let ball = slot[self.dimension - 1];
            slot[..self.dimension].iter_mut().for_each(|value| *value = (*value - ball) * scale);
        }
        self
    }

    /// Those of `tensors` at `places`, and NaN for a place past the end.
    pub(super) fn of_decomposed(tensors: &[Decomposed], places: &[u32], dimension: usize) -> Self {
        let (mut all, stride) = (Self::zeroed(dimension, places.len()), Self::stride(dimension));
        let runs = all.entries.chunks_mut(RUN * stride).zip(places.chunks(RUN));
        parallel::map(runs, |(slots, places)| {
            for (slot, &place) in slots.chunks_mut(stride).zip(places) {
                match tensors.get(place as usize) {
                    Some(tensor) => tensor.write(dimension, slot),
                    None => slot.fill(f32::NAN),
                }
            }
        });
        all
    }

    /// Those at `places`, and NaN for a place past the end.
    pub(super) fn at(&self, places: &[u32]) -> Self {
        let missing = vec![f32::NAN; Self::stride(self.dimension)];
        let slot = |&place: &u32| match (place as usize) < self.len() {
            true => self.slot(place as usize),
            false => &missing,
        };
        Self { entries: places.iter().flat_map(slot).copied().collect(), ..*self }
    }

    /// Gives point number `point` the tensor that `other` has for `source`.
    pub(super) fn copy_from(&mut self, point: usize, other: &Self, source: usize) {
        let stride = Self::stride(self.dimension);
        self.entries[point * stride..][..stride].copy_from_slice(other.slot(source));
    }

    #[inline]
    fn slot(&self, point: usize) -> &[f32] {
        &self.entries[point * Self::stride(self.dimension)..][..Self::stride(self.dimension)]
    }
}

impl<'a> Tensor<'a> {
    /// The eigenvalues, largest first.
    pub fn eigenvalues(&self) -> &'a [f32] {
        self.values
    }

    /// The unit eigenvector of eigenvalue number `rank`. Number 0 is the leading normal.
    #[inline]
    pub fn eigenvector(&self, rank: usize) -> &'a [f32] {
        &self.vectors[rank * self.values.len()..][..self.values.len()]
    }

    /// The leading normal; `None` for a point that got no vote.
    #[inline]
    pub fn normal(&self) -> Option<&'a [f32]> {
        (self.support() > 0.0).then(|| self.eigenvector(0))
    }

    /// The largest eigenvalue: how much the point was voted for, by anything.
    #[inline]
    pub fn support(&self) -> f32 {
        self.values[0]
    }

    /// The gap below each eigenvalue but the last: the evidence for one normal, for two, and so on.
    #[inline]
    pub fn saliencies(&self) -> impl Iterator<Item = f32> + use<'a> {
        self.values.windows(2).map(|pair| pair[0] - pair[1])
    }

    /// The largest of the [`saliencies`](Self::saliencies).
    #[inline]
    pub fn saliency(&self) -> f32 {
        self.saliencies().fold(f32::NAN, f32::max)
    }

    /// 1 on a curve, 2 on a surface, and so on. `None` for a point that got no vote.
    pub fn intrinsic_dimension(&self) -> Option<usize> {
        let saliency = self.saliency();
        let normals = 1 + self.saliencies().position(|gap| gap == saliency)?;
        (self.support() > 0.0).then_some(self.values.len() - normals)
    }

    /// The directions across the structure; none for a point that got no vote.
    pub fn normals(&self) -> impl Iterator<Item = &'a [f32]> + use<'a> {
        let count = self.intrinsic_dimension().map_or(0, |tangents| self.values.len() - tangents);
        self.vectors.chunks(self.values.len()).take(count)
    }

    /// The directions along the structure; none for a point that got no vote.
    pub fn tangents(&self) -> impl Iterator<Item = &'a [f32]> + use<'a> {
        self.vectors.rchunks(self.values.len()).take(self.intrinsic_dimension().unwrap_or(0))
    }

    /// The tensor as a symmetric matrix.
    pub fn matrix(&self) -> DMatrix<f64> {
        let size = self.values.len();
        let scaled = DMatrix::from_fn(size, size, |row, rank| {
            f64::from(self.vectors[rank * size + row] * self.values[rank].sqrt())
        });
        &scaled * scaled.transpose()
    }
}

/// Writes the eigenvalues and eigenvectors of the finite, symmetric `matrix` into `slot`.
pub(super) fn decompose(matrix: DMatrix<f64>, slot: &mut [f32]) {
    let size = matrix.nrows();
    let (values, vectors) = slot.split_at_mut(size);
    for (rank, (value, vector)) in sorted_eigen(matrix).into_iter().enumerate() {
        values[rank] = value as f32;
        vectors[rank * size..].iter_mut().zip(vector).for_each(|(out, entry)| *out = entry as f32);
    }
}

/// The eigenvalues of a finite matrix that has no negative one, largest first, with their eigenvectors.
pub(crate) fn sorted_eigen(matrix: DMatrix<f64>) -> Vec<(f64, Vec<f64>)> {
    // The solver can fail on a matrix with many exact zeros among its eigenvalues. A shift moves them.
    let shift = matrix.trace().max(f64::MIN_POSITIVE);
    let eigen =
        (DMatrix::identity(matrix.nrows(), matrix.nrows()) + matrix / shift).symmetric_eigen();
    let unshifted = |value: f64| if value > 1.0 + 1e-13 { (value - 1.0) * shift } else { 0.0 };
    let pair = |(&value, vector): (&f64, &[f64])| (unshifted(value), vector.to_vec());
    let vectors = eigen.eigenvectors.as_slice().chunks(eigen.eigenvalues.len());
    let mut pairs: Vec<(f64, Vec<f64>)> =
        eigen.eigenvalues.as_slice().iter().zip(vectors).map(pair).collect();
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    pairs
}

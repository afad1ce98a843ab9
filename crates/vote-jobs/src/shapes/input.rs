//! From a picture, a table or a cloud to tokens.

use std::marker::PhantomData;
use std::path::Path;

use vote_core::accumulator::Dense;
use vote_core::hough::{
    Found, HoughParams, Pyramid, Token, Tokens, detect_in_pyramid, detect_showing_votes,
};
use vote_features::Channels;
use vote_io::cloud::Cloud;

use super::error::InputError;
use super::kind::Kind;
use super::subject::Subject;
use crate::picture::Picture;
use crate::table::{Table, TableOptions};
use crate::{Error, Progress, Rows, Watch};

/// Tokens that were prepared for shapes of the kind `S`.
#[derive(Debug, Clone)]
pub struct Input<S, const N: usize> {
    tokens: Pyramid<N>,
    picture: Option<Picture>,
    height_scale: Option<f64>,
    kind: PhantomData<fn() -> S>,
}

impl<S: Kind<N>, const N: usize> Input<S, N> {
    /// Reads a picture, or else points as [`Cloud::read`] does. `watch` hears of further pages.
    pub fn read(
        path: &Path,
        axes: &[String],
        options: &TableOptions,
        watch: Watch,
    ) -> Result<Self, Error> {
        Self::of(Subject::read(path, axes, options, watch)?, path)
    }

    /// The tokens of what was read from `path`.
    pub fn of(subject: Subject, path: &Path) -> Result<Self, Error> {
        match subject {
            Subject::Cloud(cloud) => Self::of_cloud(&cloud),
            Subject::Picture(picture) => Self::keeping(picture).map_err(|error| error.at(path)),
        }
    }

    /// The edges of `picture`, which is kept to be drawn on.
    pub fn keeping(picture: Picture) -> Result<Self, Error> {
        let edges = Self::of_picture(&picture)?;
        Ok(Self { picture: Some(picture), ..edges })
    }

    /// The edges of a `&GrayImage`, or of a `&Picture` with its colour.
    pub fn of_picture<'a>(picture: impl Into<Channels<'a>>) -> Result<Self, Error> {
        Ok(Self::new(S::edges(picture.into())?))
    }

    /// Bare points. `progress` can cancel before they are copied.
    pub fn of_points(points: Rows, progress: Progress) -> Result<Self, Error> {
        if points.width() != N {
            return Err(
                InputError::Coordinates { needed: N, found: points.width().to_string() }.into()
            );
        }
        progress.stage("voting", points.len())?;
        Ok(Self::of_parts(points, &[], None))
    }

    /// The points of `cloud`, with its columns `nx`, `ny`, `nz` and `weight` if it has them.
    pub fn of_cloud(cloud: &Cloud) -> Result<Self, Error> {
        let points = cloud.points();
        if points.width() != N {
            let found = cloud.axes().collect::<Vec<_>>().join(", ");
            return Err(Error::from(InputError::Coordinates { needed: N, found }).at(cloud.path()));
        }
        if cloud.is_geographic() && !S::SURVIVES_STRETCHING {
            return Err(Error::from(InputError::Degrees).at(cloud.path()));
        }
        let is_axis = |name: &str| cloud.axes().any(|axis| axis.eq_ignore_ascii_case(name));
        // The table of a binary file is a copy of all its columns, so it is made only if one is needed.
        let is_given = |name: &str| cloud.names().any(|own| own.eq_ignore_ascii_case(name));
        let column = |name: &str| {
            (is_given(name) && !is_axis(name)).then(|| cloud.table().column(name).ok())?
        };
        let weights =
            column("weight").map(|column| given_weights(cloud.table(), column)).transpose()?;
        let normals = match ["nx", "ny", "nz"].into_iter().take(N).map(column).collect() {
            Some(columns) => given_normals(cloud.table(), columns)?,
            None => Vec::new(),
        };
        // Lines among degrees are given in degrees.
        let lengths = if cloud.is_geographic() { points.values().into() } else { cloud.lengths() };
        let points = Rows::new(&lengths, N).expect("whole rows were read");
        let input = Self::of_parts(points, &normals, weights.as_deref());
        Ok(Self { height_scale: cloud.height_scale(), ..input })
    }

    /// What the cloud's z was multiplied by, if it had a unit of its own. Shapes are in that of x and y.
    pub fn height_scale(&self) -> Option<f64> {
        self.height_scale
    }

    /// The tokens, which the inliers of a shape are positions among.
    pub fn tokens(&self) -> &Tokens<N> {
        self.tokens.tokens()
    }

    /// Its shapes, those with the most votes first.
    pub fn find(
        &self,
        params: &HoughParams<S::Limits>,
        progress: Progress,
    ) -> Result<Vec<Found<S>>, Error> {
        Ok(detect_in_pyramid(&self.tokens, params, progress)?)
    }

    /// [`find`](Self::find), and the votes that it cast, on two axes, to be looked at.
    pub fn find_showing_votes(
        &self,
        params: &HoughParams<S::Limits>,
        progress: Progress,
    ) -> Result<(Vec<Found<S>>, Dense<2>), Error> {
        Ok(detect_showing_votes(&self.tokens, params, progress)?)
    }

    /// The picture, if one was read.
    pub fn picture(&self) -> Option<&Picture> {
        self.picture.as_ref()
    }

    fn of_parts(points: Rows, normals: &[f32], weights: Option<&[f64]>) -> Self {
        let token = |(row, point): (usize, &[f64])| Token {
            at: fixed(point),
            normal: normals.as_chunks::<N>().0.get(row).map(|normal| normal.map(f64::from)),
            weight: weights.map_or(1.0, |weights| weights[row]),
        };
        Self::new(
            Tokens { list: points.iter().enumerate().map(token).collect(), pixel: None }.into(),
        )
    }

    fn new(tokens: Pyramid<N>) -> Self {
        Self { tokens, picture: None, height_scale: None, kind: PhantomData }
    }
}

fn fixed<const N: usize>(values: &[f64]) -> [f64; N] {
    std::array::from_fn(|axis| values[axis])
}

fn given_weights(table: &Table, column: usize) -> Result<Vec<f64>, Error> {
    let weights = table.numbers(column)?;
    match weights.iter().position(|weight| weight.is_nan() || *weight < 0.0) {
        Some(row) => Err(table.bad_cell(row, column, "is no weight; it must be 0 or more").into()),
        None => Ok(weights),
    }
}

/// Row after row.
fn given_normals(table: &Table, columns: Vec<usize>) -> Result<Vec<f32>, Error> {
    let parts =
        columns.into_iter().map(|column| table.numbers(column)).collect::<Result<Vec<_>, _>>()?;
    Ok((0..table.rows()).flat_map(|row| parts.iter().map(move |part| part[row] as f32)).collect())
}

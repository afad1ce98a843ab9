use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use serde_json::Value;
use vote_jobs::picture::Picture;
use vote_jobs::shapes::{
    self, Angles, Circle, Circle3, Cylinder, Described, Ellipse, HoughParams, Input, InputError,
    Line, Line3, Plane, Radii, Segment, Sphere, Subject,
};
use vote_jobs::{Error, ParamError, Watch};

use crate::arrays::{AnyPicture, Matrix, buffer};
use crate::job::run;

#[derive(FromPyObject)]
pub(crate) enum Scene {
    Points(Matrix),
    /// Of a picture or of points.
    File(PathBuf),
    Picture(AnyPicture),
}

/// The shapes as JSON, and each one's inliers as `u64`s. `range` is of the radius, or of the angle in degrees.
#[pyfunction]
pub(crate) fn find_shapes(
    py: Python<'_>,
    kind: String,
    scene: Scene,
    max: Option<usize>,
    range: Option<[f64; 2]>,
    tolerance: Option<f64>,
    seed: u64,
) -> PyResult<(String, Vec<Bound<'_, PyByteArray>>)> {
    let radii = range.map_or_else(Radii::default, |[min, max]| Radii { min, max });
    let angles = range.map_or_else(Angles::default, |[from, to]| Angles {
        from: from.to_radians(),
        to: to.to_radians(),
    });
    let (fields, inliers) = run(py, move |watch| {
        let read = Read::of(&scene, watch)?;
        let is_in_space = read.is_in_space()?;
        let query = ShapeQuery { read, max, tolerance, seed };
        match kind.as_str() {
            "lines" if is_in_space && range.is_some() => Err(InputError::AngleInSpace.into()),
            "lines" if is_in_space => query.find::<Line3, 3>((), watch),
            "lines" => query.find::<Line, 2>(angles, watch),
            "segments" => query.find::<Segment, 2>(angles, watch),
            "circles" if is_in_space => query.find::<Circle3, 3>(radii, watch),
            "circles" => query.find::<Circle, 2>(radii, watch),
            "ellipses" => query.find::<Ellipse, 2>(radii, watch),
            "planes" => query.find::<Plane, 3>((), watch),
            "spheres" => query.find::<Sphere, 3>(radii, watch),
            "cylinders" => query.find::<Cylinder, 3>(radii, watch),
            other => Err(ParamError::new("the kind of shape", other, "one of vote's").into()),
        }
    })?;
    Ok((fields, inliers.iter().map(|inliers| buffer(py, inliers)).collect()))
}

/// A [`Scene`] whose file has been read.
enum Read<'a> {
    Points(&'a Matrix),
    File(Subject, &'a Path),
    Picture(Picture),
}

impl<'a> Read<'a> {
    fn of(scene: &'a Scene, watch: Watch) -> Result<Self, Error> {
        Ok(match scene {
            Scene::Points(points) => Self::Points(points),
            Scene::File(path) => {
                Self::File(Subject::read(path, &[], &Default::default(), watch)?, path)
            }
            Scene::Picture(picture) => Self::Picture(picture.read(watch)?),
        })
    }

    fn is_in_space(&self) -> Result<bool, Error> {
        match self {
            Self::Points(points) => points.with_rows(|points| Ok(points.width() == 3)),
            Self::File(subject, _) => Ok(subject.is_in_space()),
            Self::Picture(_) => Ok(false),
        }
    }
}

struct ShapeQuery<'a> {
    read: Read<'a>,
    max: Option<usize>,
    tolerance: Option<f64>,
    seed: u64,
}

impl ShapeQuery<'_> {
    fn find<S: Described<N>, const N: usize>(
        self,
        limits: S::Limits,
        watch: Watch,
    ) -> Result<(String, Vec<Vec<u64>>), Error> {
        let usual = HoughParams::<S::Limits>::default();
        let params = HoughParams {
            max: self.max.unwrap_or(usual.max),
            tolerance: self.tolerance,
            limits,
            seed: self.seed,
            ..usual
        };
        let input = match self.read {
            Read::Points(points) => {
                points.with_rows(|points| Input::<S, N>::of_points(points, watch.progress))?
            }
            Read::File(subject, path) => Input::of(subject, path)?,
            Read::Picture(picture) => Input::keeping(picture)?,
        };
        let found = input.find(&params, watch.progress)?;
        let fields: Value =
            found.iter().map(|found| shapes::describe(found, input.tokens())).collect();
        // A picture's tokens are its edges, which the caller does not have.
        let rows = |inliers: &[usize]| {
            inliers.iter().filter(|_| input.picture().is_none()).map(|&row| row as u64).collect()
        };
        Ok((fields.to_string(), found.iter().map(|found| rows(&found.inliers)).collect()))
    }
}

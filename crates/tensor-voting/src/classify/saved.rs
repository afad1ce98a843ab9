//! The classifiers as formats 1 and 2 have them. Nothing here may change.

use std::num::NonZero;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use vote_core::classify::Scaling;
use vote_core::saved_as;

use super::cached::Cached;
use super::knn::Knn;
use super::metric::{Arranged, TensorMetric};
use super::points::{Points, Space};
use super::tvbc1::{Boundary, LocalPlane, Tvbc1, Tvbc1Settings};
use super::tvbc2::Tvbc2;
use crate::neighbours::Neighbours;

saved_as!(Points, PointsV1);
saved_as!(Knn, KnnV1);
saved_as!(Tvbc1, Tvbc1V1);
saved_as!(Boundary, BoundaryV1);
saved_as!(LocalPlane, LocalPlaneV1);
saved_as!(Tvbc2, Tvbc2V1);
saved_as!(TensorMetric, TensorMetricV1);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Scaling")]
enum ScalingV1 {
    Standard,
    Range,
    Uniform,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Points")]
struct PointsV1 {
    space: Space,
    #[serde(with = "vote_core::raw")]
    values: Vec<f64>,
    #[serde(with = "vote_core::raw")]
    labels: Vec<u32>,
    classes: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Knn")]
struct KnnV1 {
    points: Points,
    k: NonZero<usize>,
    #[serde(with = "ScalingV1")]
    scaling: Scaling,
    #[serde(skip)]
    search: Cached<Neighbours>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Tvbc2")]
struct Tvbc2V1 {
    points: Points,
    #[serde(with = "vote_core::raw")]
    tangents: Vec<f32>,
    #[serde(with = "vote_core::raw")]
    spans: Vec<[u32; 2]>,
    sigma: f64,
    #[serde(with = "ScalingV1")]
    scaling: Scaling,
    eq7_as_printed: bool,
    #[serde(skip)]
    distinct: Cached<Vec<(usize, usize)>>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TensorMetric")]
struct TensorMetricV1 {
    points: Points,
    #[serde(with = "vote_core::raw")]
    axes: Vec<f32>,
    class_sizes: Vec<usize>,
    sigma: f64,
    rho: f64,
    k: usize,
    #[serde(skip)]
    arranged: Cached<Arranged>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Tvbc1")]
struct Tvbc1V1 {
    space: Space,
    priors: Vec<f64>,
    #[serde(with = "Tvbc1SettingsV1")]
    settings: Tvbc1Settings,
    boundaries: Vec<Boundary>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Tvbc1Settings")]
struct Tvbc1SettingsV1 {
    #[serde(with = "ScalingV1")]
    scaling: Scaling,
    sigma: f64,
    prune: f64,
    tolerance: f64,
    fit_offsets: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Boundary")]
struct BoundaryV1 {
    classes: [u32; 2],
    pairs: Vec<[u32; 2]>,
    kept: Vec<u32>,
    planes: Vec<LocalPlane>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "LocalPlane")]
struct LocalPlaneV1 {
    point: Vec<f64>,
    normal: Vec<f64>,
    #[serde(serialize_with = "write_unbounded", deserialize_with = "read_unbounded")]
    offset: f64,
}

/// JSON has no infinity, so text formats get it as a string.
fn write_unbounded<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    match value.is_infinite() && serializer.is_human_readable() {
        true => serializer.collect_str(value),
        false => serializer.serialize_f64(*value),
    }
}

fn read_unbounded<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        Number(f64),
        Text(String),
    }
    if !deserializer.is_human_readable() {
        return f64::deserialize(deserializer);
    }
    match Written::deserialize(deserializer)? {
        Written::Number(value) => Ok(value),
        Written::Text(text) => text.parse().map_err(serde::de::Error::custom),
    }
}

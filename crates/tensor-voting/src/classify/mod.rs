//! Classifiers that measure distance: the paper's two, our tensor-metric, and kNN beside them.
//!
//! Each scales its columns by its training rows and fills missing values from them. A setting left
//! as `None` is tuned by cross-validation within those rows. A `sigma` is a multiple of the median
//! distance between training rows after scaling.

mod cached;
mod knn;
mod metric;
mod points;
mod saved;
mod tuning;
mod tvbc1;
mod tvbc2;

pub use knn::{Knn, KnnParams};
pub use metric::{TensorMetric, TensorMetricParams, Weights};
pub use points::{MAX_COORDINATES, MAX_ROWS};
pub use tvbc1::{Boundary, LocalPlane, Pairing, Tvbc1, Tvbc1Params, Tvbc1Settings};
pub use tvbc2::{Tvbc2, Tvbc2Params};
pub use vote_core::classify::{Classifier, ClassifyError, Scaling, Training};

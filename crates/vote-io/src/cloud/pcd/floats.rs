//! PCL and Open3D take a point's standard fields only as floats, and read doubles there as 0.

use rayon::prelude::*;
use vote_core::quantile::quantile;

use crate::cloud::Cloud;
use crate::cloud::binary::Column;
use crate::cloud::scalar::Scalar;
use crate::cloud::units::Units;
use crate::cloud::viewed::{NORMAL, XYZ, rename};
use crate::table::{TableError, TableProblem};

const PCL_NORMAL: [&str; 3] = ["normal_x", "normal_y", "normal_z"];
const PCL_MEASURES: [&str; 2] = ["intensity", "curvature"];
/// The share of the spacing by which a point may move. That tilts a normal by about half a degree.
const HARMLESS: f64 = 0.01;
/// One point in this many may move further, so that a stray far away does not refuse a cloud.
const STRAYS: usize = 1000;

impl Cloud {
    /// Every column, with PCL's names and types. It is an error if floats would blur the points.
    pub(in crate::cloud) fn pcd_columns(&self) -> Result<(Vec<Column>, Units), TableError> {
        let (mut columns, units) = self.viewed_columns("PCD")?;
        for (ours, theirs) in NORMAL.into_iter().zip(PCL_NORMAL) {
            if let Some(at) = columns.iter().position(|column| column.name == ours) {
                rename(&mut columns, at, theirs);
            }
        }
        if let Some(axis) = Places::new(&columns, units).blurred_axis() {
            let name = match self.position(XYZ[axis]) {
                Some(own) => self.fields[own].name.clone(),
                None => self.fields[self.axes[self.east_first()[axis]]].name.clone(),
            };
            let why = "has too many digits for the floats of PCD, which would blur the points; \
                       write PLY, LAS, LAZ or CSV instead";
            return Err(TableProblem::Column { name, why: why.to_owned() }.at(&self.path));
        }
        let standard = [&XYZ[..], &PCL_NORMAL, &PCL_MEASURES].concat();
        for column in columns.iter_mut().filter(|column| standard.contains(&column.name.as_str())) {
            column.scalar = Scalar::F32;
        }
        Ok((columns, units))
    }
}

/// The columns x, y and z.
struct Places<'a> {
    axes: [&'a Column; 3],
    /// What brings each to about the same unit.
    scales: [f64; 3],
    count: usize,
}

impl<'a> Places<'a> {
    fn new(columns: &'a [Column], units: Units) -> Self {
        const METRES_A_DEGREE: f64 = 111_000.0;
        let named = |name| columns.iter().find(|column| column.name == name);
        let axes = XYZ.map(|name| named(name).expect("viewed columns have x, y and z"));
        let across = if units.is_geographic == Some(true) { METRES_A_DEGREE } else { 1.0 };
        let scales = [across, across, units.height_scale().unwrap_or(1.0)];
        Self { axes, scales, count: axes[0].values.len() }
    }

    /// The first axis on which rounding to floats is not far below the spacing.
    fn blurred_axis(&self) -> Option<usize> {
        let count_moved = |axis: usize, limit: f64| {
            let is_moved = |&row: &usize| {
                let exact = self.axes[axis].values.get(row).real();
                (f64::from(exact as f32) - exact).abs() * self.scales[axis] > limit
            };
            (0..self.count).into_par_iter().filter(is_moved).count()
        };
        if (0..3).all(|axis| count_moved(axis, 0.0) == 0) {
            return None;
        }
        let limit = HARMLESS * self.spacing()?;
        (0..3).find(|&axis| count_moved(axis, limit) > self.count / STRAYS)
    }

    /// The median distance from a sample of points to the nearest other place.
    fn spacing(&self) -> Option<f64> {
        const SAMPLE: usize = 32;
        let is_finite = |place: &[f64; 3]| place.iter().all(|part| part.is_finite());
        let finite = || (0..self.count).map(|row| self.place(row)).filter(is_finite);
        let sample: Vec<_> = finite().step_by((finite().count() / SAMPLE) | 1).collect();
        let nearer = |mut nearest: Vec<f64>, row: usize| {
            let [x, y, z] = self.place(row);
            for (nearest, from) in nearest.iter_mut().zip(&sample) {
                let squared = (x - from[0]).powi(2) + (y - from[1]).powi(2) + (z - from[2]).powi(2);
                if squared > 0.0 && squared < *nearest {
                    *nearest = squared;
                }
            }
            nearest
        };
        let mut nearest = (0..self.count)
            .into_par_iter()
            .fold(|| vec![f64::MAX; sample.len()], nearer)
            .reduce_with(|a, b| a.into_iter().zip(b).map(|(a, b)| a.min(b)).collect())?;
        quantile(&mut nearest, 0.5).map(f64::sqrt)
    }

    fn place(&self, row: usize) -> [f64; 3] {
        std::array::from_fn(|axis| self.axes[axis].values.get(row).real() * self.scales[axis])
    }
}

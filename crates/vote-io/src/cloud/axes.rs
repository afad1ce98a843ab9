//! Which columns are the coordinates, and whether they are degrees.

use std::borrow::Cow;

use rayon::prelude::*;
use vote_core::quantile::quantile;

use super::Cloud;
use super::field::Packed;
use crate::table::{TableError, TableProblem};

const LONGITUDE: [&str; 4] = ["longitude", "lon", "long", "lng"];
const LATITUDE: [&str; 2] = ["latitude", "lat"];
const HEIGHT: [&str; 7] = ["z", "altitude", "alt", "elevation", "elev", "height", "h"];

enum Values<'a> {
    Packed(&'a Packed),
    Parsed(Cow<'a, [f64]>),
}

impl Cloud {
    /// Whether two of the coordinates are longitude and latitude.
    pub fn is_geographic(&self) -> bool {
        self.degrees.is_some()
    }

    /// What [`lengths`](Self::lengths) multiplies z by, if the file has it in a unit of its own.
    pub fn height_scale(&self) -> Option<f64> {
        self.height_axis().and(self.extras.units.height_scale())
    }

    /// The coordinates, row after row, in one unit of length: that of x and y. Longitude and latitude
    /// become metres east and north of the cloud's middle, and heights beside them are taken to be
    /// metres unless the file says otherwise.
    pub fn lengths(&self) -> Cow<'_, [f64]> {
        let Some(convert) = self.to_lengths() else { return Cow::Borrowed(&self.coordinates) };
        let mut values = self.coordinates.clone();
        values.par_chunks_mut(self.axes.len()).for_each(&convert);
        Cow::Owned(values)
    }

    /// A place in the file's coordinates, as [`lengths`](Self::lengths) would have it.
    pub fn place_in_lengths(&self, place: &[f64]) -> Vec<f64> {
        let mut place = place.to_vec();
        self.to_lengths()
            .filter(|_| place.len() == self.axes.len())
            .inspect(|convert| convert(&mut place));
        place
    }

    fn height_axis(&self) -> Option<usize> {
        self.axes().position(|name| name == "z")
    }

    /// `None` if the coordinates are in one unit already.
    fn to_lengths(&self) -> Option<impl Fn(&mut [f64]) + Sync + use<>> {
        let (to_metres, heights) = (self.to_metres(), self.height_axis().zip(self.height_scale()));
        (to_metres.is_some() || heights.is_some()).then_some(move |point: &mut [f64]| {
            if let Some(to_metres) = &to_metres {
                to_metres(point);
            }
            if let Some((axis, scale)) = heights {
                point[axis] *= scale;
            }
        })
    }

    /// A sinusoidal projection on WGS 84, which is true to scale near the middle.
    fn to_metres(&self) -> Option<impl Fn(&mut [f64]) + Sync + use<>> {
        const EQUATORIAL_RADIUS: f64 = 6_378_137.0;
        const SQUARED_ECCENTRICITY: f64 = 0.006_694_38;
        let [east, north] = self.degrees?;
        let [longitude, latitude] = [east, north].map(|axis| self.quantiles(axis, [0.5])[0]);
        let squash = 1.0 - SQUARED_ECCENTRICITY * latitude.to_radians().sin().powi(2);
        let across_meridian = EQUATORIAL_RADIUS / squash.sqrt();
        let along_meridian = across_meridian * (1.0 - SQUARED_ECCENTRICITY) / squash;
        Some(move |point: &mut [f64]| {
            let turn = (point[east] - longitude + 180.0).rem_euclid(360.0) - 180.0;
            point[east] = turn.to_radians() * across_meridian * point[north].to_radians().cos();
            point[north] = (point[north] - latitude).to_radians() * along_meridian;
        })
    }

    /// Takes the columns called `names` as the coordinates, or finds them if there are none.
    pub(super) fn choose_axes(&mut self, names: &[String]) -> Result<(), TableError> {
        let named =
            |name: &String| self.position(name).map_or_else(|| self.table().column(name), Ok);
        self.axes = match names {
            [] => self.usual_axes()?,
            names => names.iter().map(named).collect::<Result<_, _>>()?,
        };
        if self.axes.len() < 2 {
            return Err(TableProblem::NoAxes.at(&self.path));
        }
        let unparsed = self.axes.par_iter().filter(|&&axis| self.fields[axis].packed.is_none());
        let readings: Vec<_> = unparsed.map(|&axis| self.table().readings(axis)).collect();
        let readings: Vec<_> = readings.into_iter().collect::<Result<_, _>>()?;
        // Only the coordinates say how the table spells numbers.
        let decimal = self.table.get().and_then(|table| table.decimal_of(&readings));
        let mut readings = readings.into_iter();
        let column = |&axis: &usize| match &self.fields[axis].packed {
            Some(packed) => Ok(Values::Packed(packed)),
            None => {
                let own = readings.next().expect("each was read");
                own.settle(decimal).map(|numbers| Values::Parsed(numbers.values))
            }
        };
        let columns: Vec<_> = self.axes.iter().map(column).collect::<Result<_, _>>()?;
        let rows = self.fields[0].packed.as_ref().map_or_else(|| self.table().rows(), Packed::len);
        let mut coordinates = vec![0.0; rows * columns.len()];
        coordinates.par_chunks_mut(columns.len()).enumerate().for_each(|(row, point)| {
            for (out, column) in point.iter_mut().zip(&columns) {
                *out = match column {
                    Values::Packed(packed) => packed.get(row).real(),
                    Values::Parsed(numbers) => numbers[row],
                };
            }
        });
        (self.coordinates, self.decimal) = (coordinates, decimal);

        self.degrees = self.declared_degrees();
        let is_undeclared =
            names.is_empty() && self.degrees.is_none() && self.extras.units.is_geographic.is_none();
        if is_undeclared && self.looks_like_degrees() {
            let cause = "x and y look like degrees of longitude and latitude, beside heights in metres; if so, \
                         project the cloud, or call those columns lon and lat; if not, name the coordinates";
            return Err(TableProblem::format("points", cause).at(&self.path));
        }
        Ok(())
    }

    fn usual_axes(&self) -> Result<Vec<usize>, TableError> {
        let any_of = |names: &[&str]| names.iter().find_map(|name| self.position(name));
        let cartesian: [&[&str]; 3] = [&["x"], &["y"], &["z"]];
        for names in [cartesian, [&LONGITUDE, &LATITUDE, &HEIGHT]] {
            let named: Vec<usize> = names.into_iter().map_while(any_of).collect();
            let is_flat = named.len() == 2 && names == cartesian;
            if named.len() == 3 || is_flat {
                return Ok(named);
            }
        }
        let (table, mut axes) = (self.table(), Vec::new());
        for column in 0..table.width() {
            // `2 days` and `1A` are for the reader.
            if table.readings(column).is_ok_and(|readings| readings.has_named_unit()) {
                continue;
            }
            let is_axis = |values: Vec<f64>| {
                values.iter().any(|v| !v.is_nan()) && !table.numbers_its_rows(column, &values)
            };
            axes.extend(table.numbers_if_any(column)?.is_some_and(is_axis).then_some(column));
        }
        Ok(axes)
    }

    /// The axes that are degrees by their names or by the file's coordinate system. In a table of many
    /// measurements, there is no one unit to bring them to.
    fn declared_degrees(&self) -> Option<[usize; 2]> {
        let axis = |names: &[&str]| {
            self.axes().position(|own| names.contains(&own.to_lowercase().as_str()))
        };
        let [east, north] = match self.extras.units.is_geographic {
            Some(true) => [axis(&["x"])?, axis(&["y"])?],
            _ => [axis(&LONGITUDE)?, axis(&LATITUDE)?],
        };
        (self.axes.len() <= 3 && self.fits_globe(east, north)).then_some([east, north])
    }

    /// No scene is hundreds of times as high as it is wide, and so far from its origin.
    fn looks_like_degrees(&self) -> bool {
        const ENOUGH_POINTS: usize = 100;
        if self.axes.len() != 3 || self.points().len() < ENOUGH_POINTS || !self.fits_globe(0, 1) {
            return false;
        }
        let [x, y, z] = [0, 1, 2].map(|axis| self.quantiles(axis, [0.05, 0.95]));
        let [x_span, y_span, z_span] = [x, y, z].map(|[low, high]| high - low);
        let width = x_span.max(y_span);
        let is_area = x_span.min(y_span) > 0.0;
        let is_needle = z_span > 200.0 * width;
        let is_far_out = x[0].abs().max(y[0].abs()) > 100.0 * width;
        is_area && is_needle && is_far_out
    }

    fn fits_globe(&self, east: usize, north: usize) -> bool {
        let is_within = |axis, limit: f64| {
            self.quantiles(axis, [0.01, 0.99]).iter().all(|end| end.abs() <= limit)
        };
        is_within(east, 360.0) && is_within(north, 90.0)
    }

    /// Of a sample of the finite values on `axis`; NaN if there are none.
    fn quantiles<const N: usize>(&self, axis: usize, shares: [f64; N]) -> [f64; N] {
        let points = self.points();
        let sample = points.iter().step_by((points.len() / 1000) | 1).map(|point| point[axis]);
        let mut values: Vec<f64> = sample.filter(|value| value.is_finite()).collect();
        shares.map(|share| quantile(&mut values, share).unwrap_or(f64::NAN))
    }
}

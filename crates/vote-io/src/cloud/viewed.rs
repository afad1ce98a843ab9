//! The columns as viewers look for them: with the points under x, y and z.

use super::Cloud;
use super::binary::Column;
use super::field::Packed;
use super::scalar::{Number, Scalar};
use super::units::Units;
use crate::table::TableError;

pub(super) const XYZ: [&str; 3] = ["x", "y", "z"];
pub(super) const NORMAL: [&str; 3] = ["nx", "ny", "nz"];
const TANGENT: [&str; 3] = ["tx", "ty", "tz"];

impl Cloud {
    /// Every column, for PLY or PCD, and the units of those that are now called x, y and z.
    pub(super) fn viewed_columns(&self, format: &str) -> Result<(Vec<Column>, Units), TableError> {
        let mut columns = self.binary_columns(format)?;
        // A cloud that votes by other columns, such as its colours, is still shown in its own place.
        let own: Option<Vec<usize>> = XYZ.iter().map(|name| self.position(name)).collect();
        let mut units = self.extras.units;
        let shown = own.unwrap_or_else(|| {
            units = Units { is_geographic: self.degrees.map(|_| true), ..Units::default() };
            self.reorder_directions(&mut columns);
            self.east_first().into_iter().map(|axis| self.axes[axis]).collect()
        });
        for (&at, name) in shown.iter().zip(XYZ) {
            rename(&mut columns, at, name);
            columns[at].is_coordinate = true;
        }
        // Viewers take neither points nor normals with only two parts.
        for [x, y, z] in [XYZ, NORMAL] {
            let position = |name| columns.iter().position(|column| column.name == name);
            if let (Some(_), Some(y), None) = (position(x), position(y), position(z)) {
                let zeros = Packed::new(Scalar::F32, self.points().len(), |_| Number::Whole(0));
                columns.insert(y + 1, Column::new(z.to_owned(), zeros));
            }
        }
        Ok((columns, units))
    }

    /// The axes that become x, y and z: the first three, but with longitude and latitude in front.
    pub(super) fn east_first(&self) -> Vec<usize> {
        let degrees = self.degrees.as_slice().as_flattened();
        let others = (0..self.axes.len()).filter(|axis| !degrees.contains(axis));
        degrees.iter().copied().chain(others).take(XYZ.len()).collect()
    }

    /// Names the parts of normals and tangents after the axes of [`east_first`](Self::east_first).
    pub(super) fn reorder_directions(&self, columns: &mut [Column]) {
        let order = self.east_first();
        for names in [NORMAL, TANGENT] {
            let part = |&axis: &usize| columns.iter().position(|column| column.name == names[axis]);
            let parts: Option<Vec<usize>> = order.iter().map(part).collect();
            for (at, name) in parts.into_iter().flatten().zip(names) {
                name.clone_into(&mut columns[at].name);
            }
        }
    }
}

/// Gives the column `at` a `name`. Another that had it becomes `input_NAME`.
pub(super) fn rename(columns: &mut [Column], at: usize, name: &str) {
    let namesakes = columns.iter_mut().filter(|column| column.name == name);
    namesakes.for_each(|column| column.name.insert_str(0, "input_"));
    name.clone_into(&mut columns[at].name);
}

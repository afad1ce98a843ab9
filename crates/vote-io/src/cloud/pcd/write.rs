//! Writing PCD.

use std::io::{self, Write};

use super::colours::pack_colours;
use crate::cloud::Cloud;
use crate::cloud::binary::{self, Column};
use crate::cloud::scalar::Scalar;

impl Cloud {
    /// Binary PCD, with colours and normals as PCL and Open3D name them.
    pub(in crate::cloud) fn write_pcd(
        &self,
        rows: &[usize],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let (mut columns, units) = self.pcd_columns().map_err(io::Error::other)?;
        pack_colours(&mut columns);
        binary::make_names_words(&mut columns);

        let line =
            |word: fn(&Column) -> String| columns.iter().map(word).collect::<Vec<_>>().join(" ");
        let is_whole = rows.iter().copied().eq(0..self.points().len());
        let width = self.extras.grid_width.filter(|_| is_whole).unwrap_or(rows.len());
        let pose = self.extras.pose.unwrap_or([0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]);
        writeln!(out, "# .PCD v0.7 - Point Cloud Data file format")?;
        if let Some(comment) = units.comment() {
            writeln!(out, "# {comment}")?;
        }
        writeln!(out, "VERSION 0.7")?;
        writeln!(out, "FIELDS {}", line(|column| column.name.clone()))?;
        writeln!(out, "SIZE {}", line(|column| column.scalar.size().to_string()))?;
        writeln!(out, "TYPE {}", line(|column| letter(column.scalar).to_string()))?;
        writeln!(out, "COUNT {}", line(|_| "1".to_owned()))?;
        writeln!(out, "WIDTH {width}\nHEIGHT {}", rows.len().checked_div(width).unwrap_or(1))?;
        writeln!(out, "VIEWPOINT {}", pose.map(|part| part.to_string()).join(" "))?;
        writeln!(out, "POINTS {}\nDATA binary", rows.len())?;
        binary::write_records(&columns, rows, out)
    }
}

fn letter(scalar: Scalar) -> char {
    match scalar {
        Scalar::F32 | Scalar::F64 => 'F',
        Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64 => 'U',
        Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64 => 'I',
    }
}

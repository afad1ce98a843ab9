//! PCL's PCD.

mod read;

use std::io::{self, Write};

use super::Cloud;
use super::binary::{self, Column};
use super::field::Packed;
use super::scalar::{Number, Scalar};
pub(super) use read::parse;

const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];
/// Where each channel is among the bytes of a packed colour.
const CHANNEL_BYTES: [usize; 4] = [2, 1, 0, 3];

impl Cloud {
    /// Binary PCD, with colours and normals as PCL and Open3D name them.
    pub(super) fn write_pcd(&self, rows: &[usize], out: &mut dyn Write) -> io::Result<()> {
        let mut columns = self.binary_columns("PCD").map_err(io::Error::other)?;
        // PCL's own point types take only floats.
        let are_floats =
            self.coordinates.iter().all(|&value| Scalar::F32.holds(Number::Real(value)));
        for &axis in &self.axes {
            columns[axis].scalar = if are_floats { Scalar::F32 } else { Scalar::F64 };
        }
        pack_colours(&mut columns);
        for (ours, theirs) in [("nx", "normal_x"), ("ny", "normal_y"), ("nz", "normal_z")] {
            if let Some(normal) = columns.iter().position(|column| column.name == ours) {
                let former = columns.iter_mut().filter(|column| column.name == theirs);
                former.for_each(|column| column.name.insert_str(0, "input_"));
                columns[normal].name = theirs.to_owned();
            }
        }
        binary::make_names_words(&mut columns);

        let line =
            |word: fn(&Column) -> String| columns.iter().map(word).collect::<Vec<_>>().join(" ");
        let is_whole = rows.iter().copied().eq(0..self.points().len());
        let width = self.extras.grid_width.filter(|_| is_whole).unwrap_or(rows.len());
        let pose = self.extras.pose.unwrap_or([0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0]);
        writeln!(out, "# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7")?;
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

/// Puts one `rgb` or `rgba` in the place of the channels.
fn pack_colours(columns: &mut Vec<Column>) {
    binary::colours_to_bytes(columns);
    let channel = |name: &&str| {
        columns.iter().position(|column| column.name == *name && column.scalar == Scalar::U8)
    };
    let channels: Vec<usize> = CHANNELS.iter().map_while(channel).collect();
    if channels.len() < 3 {
        return;
    }
    let packed = |row: usize| {
        let byte = |(&at, byte): (&usize, usize)| {
            (columns[at].values.get(row).real() as u32) << (8 * byte)
        };
        channels.iter().zip(CHANNEL_BYTES).map(byte).sum::<u32>()
    };
    let count = columns[0].values.len();
    // PCL's `rgb` is a float with these bits.
    let colour = match channels.len() {
        3 => Column::new(
            "rgb".into(),
            Packed::new(Scalar::F32, count, |row| Number::Real(f32::from_bits(packed(row)).into())),
        ),
        _ => Column::new(
            "rgba".into(),
            Packed::new(Scalar::U32, count, |row| Number::Whole(packed(row).into())),
        ),
    };
    columns[channels[0]] = colour;
    let mut positions = 0..;
    columns.retain(|_| positions.next().is_some_and(|at| !channels[1..].contains(&at)));
}

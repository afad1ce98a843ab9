//! PCD packs a colour's channels into one field.

use crate::cloud::binary::{self, Column};
use crate::cloud::field::Packed;
use crate::cloud::scalar::{Number, Scalar};

pub(super) const CHANNELS: [&str; 4] = ["red", "green", "blue", "alpha"];
/// Where each channel is among the bytes of a packed colour.
pub(super) const CHANNEL_BYTES: [usize; 4] = [2, 1, 0, 3];

/// Puts one `rgb` or `rgba` in the place of the channels.
pub(super) fn pack_colours(columns: &mut Vec<Column>) {
    binary::colours_to_bytes(columns);
    let channel = |name: &&str| {
        let is_byte = |column: &Column| column.scalar == Scalar::U8 && !column.is_coordinate;
        columns.iter().position(|column| column.name == *name && is_byte(column))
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

//! A tiled TIFF, one whole tile at a time. Asked for the picture at once, the decoder fails on sound
//! tiles that jut out of it, if they are in LZW or in separate planes.

use tiff::TiffResult;
use tiff::decoder::{BufferLayoutPreference, DecodingResult};

use super::{Decoder, limits};

/// As `Decoder::read_image_to_buffer`, for samples of whole bytes.
pub(super) fn read(
    decoder: &mut Decoder,
    samples: &mut DecodingResult,
) -> TiffResult<BufferLayoutPreference> {
    let (width, height) = decoder.dimensions()?;
    let (tile_width, tile_height) = decoder.chunk_dimensions();
    let layout = decoder.image_buffer_layout()?;
    samples.resize_to(&layout, &limits(decoder.inner().get_ref().len()))?;
    let row_bytes = layout.complete_len / layout.planes / height as usize;
    let tile_row_bytes = row_bytes / width as usize * tile_width as usize;

    let mut samples = samples.as_buffer(0);
    let planes = samples.as_bytes_mut().chunks_mut(row_bytes * height as usize);
    let (mut tile, mut index) = (DecodingResult::U8(Vec::new()), 0);
    for band in planes.flat_map(|plane| plane.chunks_mut(row_bytes * tile_height as usize)) {
        for left in (0..row_bytes).step_by(tile_row_bytes) {
            decoder.read_chunk_to_buffer(&mut tile, index, tile_row_bytes)?;
            index += 1;
            let (tile, kept) = (tile.as_buffer(0), tile_row_bytes.min(row_bytes - left));
            let tile_rows = tile.as_bytes().chunks(tile_row_bytes);
            for (row, tile_row) in band.chunks_mut(row_bytes).zip(tile_rows) {
                row[left..left + kept].copy_from_slice(&tile_row[..kept]);
            }
        }
    }
    Ok(layout)
}

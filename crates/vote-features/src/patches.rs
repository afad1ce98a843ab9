use vote_core::GrayImage;

use crate::Frame;

/// The length of a patch: 8 x 8 cells.
pub const PATCH_LEN: usize = CELLS * CELLS;
const CELLS: usize = 8;
/// The side of a cell, in pixels.
const CELL: usize = 5;

/// Patches of 40 x 40 pixels, `step` pixels apart (chapter 11.2), each with mean 0 and length 1 so
/// that lighting drops out. Those of one shade are passed over.
pub fn patches(image: &GrayImage, step: usize) -> impl Iterator<Item = (Frame, [f32; PATCH_LEN])> {
    let starts =
        move |size: usize| (0..(size + 1).saturating_sub(CELLS * CELL)).step_by(step.max(1));
    let corners = starts(image.height())
        .flat_map(move |top| starts(image.width()).map(move |left| (left, top)));
    corners.filter_map(|(left, top)| {
        let mut patch = [0.0; PATCH_LEN];
        for y in 0..CELLS * CELL {
            let cells = image.row(top + y)[left..][..CELLS * CELL].as_chunks::<CELL>().0;
            for (sum, cell) in patch[y / CELL * CELLS..].iter_mut().zip(cells) {
                *sum += f32::from(cell.iter().map(|&shade| u16::from(shade)).sum::<u16>());
            }
        }
        let mean = patch.iter().sum::<f32>() / PATCH_LEN as f32;
        let length = patch.iter().map(|sum| (sum - mean).powi(2)).sum::<f32>().sqrt();
        let [x, y] = [left, top].map(|start| start as f32 + (CELLS * CELL - 1) as f32 / 2.0);
        let has_detail = length > (2 * CELLS * CELL * CELL) as f32;
        has_detail.then(|| {
            (Frame { x, y, scale: CELL as f32, angle: 0.0 }, patch.map(|sum| (sum - mean) / length))
        })
    })
}

//! Where in a photo a closer look might find more.

use vote_core::GrayImage;

use super::viewer::{Region, Viewer};
use crate::polygon::Point;

/// The side of a place, in pixels of a view of about this many.
const PLACE: usize = 24;
const VIEW_PIXELS: f64 = 500_000.0;
/// A place has detail if two of its pixels that are two apart differ by this much.
const CONTRAST: u8 = 24;

/// The places that have detail and no corner that `is_explained`.
pub(crate) fn unexplained(viewer: &Viewer, is_explained: &dyn Fn(Point) -> bool) -> Vec<Region> {
    let level = viewer.pyramids.gray.level(viewer.pitch(VIEW_PIXELS));
    let (plane, size) = (level.plane, viewer.size());
    let mut places = Vec::new();
    for top in (0..plane.height()).step_by(PLACE) {
        for left in (0..plane.width()).step_by(PLACE) {
            let own =
                [left..(left + PLACE).min(plane.width()), top..(top + PLACE).min(plane.height())];
            let place: Region = [0, 1].map(|axis| {
                let in_photo =
                    |at: usize| ((at as f32 / level.zoom[axis]) as usize).min(size[axis]);
                in_photo(own[axis].start)..in_photo(own[axis].end)
            });
            // One that an outline passes through has that object's edge in it.
            let [across, down] = place.each_ref().map(|span| [span.start as f64, span.end as f64]);
            let is_touched = || across.iter().any(|&x| down.iter().any(|&y| is_explained([x, y])));
            if has_detail(plane, own) && !is_touched() {
                places.push(place);
            }
        }
    }
    places
}

fn has_detail(plane: &GrayImage, [columns, rows]: Region) -> bool {
    rows.clone().zip(rows.skip(2)).any(|(y, below)| {
        let [row, below] = [y, below].map(|y| &plane.row(y)[columns.clone()]);
        let triples = row.iter().zip(row.iter().skip(2)).zip(below);
        triples.map(|((a, b), c)| a.abs_diff(*b).max(a.abs_diff(*c))).max() >= Some(CONTRAST)
    })
}

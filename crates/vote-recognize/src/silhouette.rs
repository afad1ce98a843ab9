//! Where in its picture an object is: inside any blank margin or transparency.

use vote_core::quantile::median;
use vote_core::{GrayImage, Picture};
use vote_features::resize;

use crate::polygon::Polygon;

/// The longer side at which margins are sought.
const SIDE: usize = 192;
/// What compression does to a blank margin, in shades.
const NOISE: u8 = 10;
/// The share of a picture's border that must be of one colour for that to be a margin. A product
/// often touches the top and the bottom.
const MIN_BLANK_BORDER: f64 = 0.45;
/// A blank rim that leaves more than this is the object's own border, as on a card.
const MAX_INSIDE: f64 = 0.8;

/// The convex outline of the object, in pixels of `picture`.
pub(crate) fn outline(picture: &Picture) -> Polygon {
    let size = [picture.gray.width(), picture.gray.height()];
    let whole = Polygon::around_pixels(size.map(|side| side as u32));
    let zoom = (SIDE as f64 / size[0].max(size[1]) as f64).min(1.0);
    let [width, height] = size.map(|side| ((side as f64 * zoom) as usize).max(1));
    let shrunk = |plane: &GrayImage| resize(plane, width, height).into_pixels();

    let is_object: Vec<bool> = match &picture.alpha {
        Some(alpha) => shrunk(alpha).into_iter().map(|alpha| alpha > 64).collect(),
        None => {
            let Some([blank, chroma @ ..]) = backdrop(picture) else { return whole };
            let mut differs: Vec<bool> = shrunk(&picture.gray)
                .into_iter()
                .map(|shade| shade.abs_diff(blank) > NOISE)
                .collect();
            for (plane, blank) in picture.chroma.iter().flatten().zip(chroma) {
                differs
                    .iter_mut()
                    .zip(shrunk(plane))
                    .for_each(|(differs, shade)| *differs |= shade.abs_diff(blank) > NOISE);
            }
            differs
        }
    };
    let in_picture = |x: usize, y: usize| {
        [(x * size[0]) as f64 / width as f64 - 0.5, (y * size[1]) as f64 / height as f64 - 0.5]
    };
    let mut ends = Vec::new();
    for (y, row) in is_object.chunks(width).enumerate() {
        if let Some((first, last)) =
            row.iter().position(|&is| is).zip(row.iter().rposition(|&is| is))
        {
            ends.extend([
                in_picture(first, y),
                in_picture(first, y + 1),
                in_picture(last + 1, y),
                in_picture(last + 1, y + 1),
            ]);
        }
    }
    let hull = Polygon::hull(ends);
    let share = hull.area() / whole.area();
    let is_margin = picture.alpha.is_some() || share < MAX_INSIDE;
    if is_margin && share > 0.0 { hull } else { whole }
}

/// The brightness, Cb and Cr of the margin, if the border suggests one.
pub(crate) fn backdrop(picture: &Picture) -> Option<[u8; 3]> {
    let [cb, cr] =
        picture.chroma.as_ref().map_or([128; 2], |planes| planes.each_ref().map(usual_border));
    Some([blank_shade(&picture.gray)?, cb, cr])
}

/// The shade of the margin, if the border suggests one.
fn blank_shade(image: &GrayImage) -> Option<u8> {
    let border = border(image);
    let corners =
        [0, image.height() - 1].map(|y| [image.row(y)[0], image.row(y)[image.width() - 1]]);
    let blank = median(&mut corners.concat())?;
    // A studio's backdrop is far more even than a sky or a wall.
    let is_blank = |shade: &&u8| shade.abs_diff(blank) <= NOISE / 3;
    let blank_share = border.iter().filter(is_blank).count() as f64 / border.len() as f64;
    let blank_corners = corners.as_flattened().iter().filter(is_blank).count();
    (blank_corners >= 3 && blank_share >= MIN_BLANK_BORDER).then_some(blank)
}

pub(crate) fn usual_border(plane: &GrayImage) -> u8 {
    median(&mut border(plane)).expect("a picture has a border")
}

fn border(image: &GrayImage) -> Vec<u8> {
    let sides =
        (0..image.height()).flat_map(|y| [image.row(y)[0], image.row(y)[image.width() - 1]]);
    sides.chain([image.row(0), image.row(image.height() - 1)].concat()).collect()
}

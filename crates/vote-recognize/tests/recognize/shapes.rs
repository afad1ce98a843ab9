//! Made-up plain shapes, and photos of them.

use vote_recognize::{Detection, FindParams, Homography, Index, IndexParams, Label, Picture};

/// Whether a place within half a unit of the origin is on it.
pub(crate) type Shape = fn(f64, f64) -> bool;

pub(crate) const SIDE: usize = 100;
pub(crate) const DARK: [u8; 3] = [30; 3];
pub(crate) const LIGHT: [u8; 3] = [225; 3];

pub(crate) const KEY: Shape = |x, y| {
    let is_bow = (0.09..0.22).contains(&(x + 0.26).hypot(y));
    let is_bit =
        ((0.2..0.28).contains(&x) || (0.38..0.48).contains(&x)) && (0.0..0.22).contains(&y);
    is_bow || is_bit || (-0.1..0.48).contains(&x) && y.abs() < 0.06
};
pub(crate) const FLAG: Shape = |x, y| {
    let is_cloth = (-0.42..0.1).contains(&y) && x > -0.4 && x < 0.2 + (y + 0.16).abs();
    is_cloth || (-0.42..-0.3).contains(&x) && y.abs() < 0.47
};
pub(crate) const CROSS: Shape = |x, y| x.abs().min(y.abs()) < 0.13 && x.abs().max(y.abs()) < 0.45;
pub(crate) const WASHER: Shape = |x, y| (0.19..0.46).contains(&x.hypot(y));
pub(crate) const ARROW: Shape = |x, y| {
    (0.0..0.46).contains(&x) && y.abs() < 0.46 - x || (-0.46..0.0).contains(&x) && y.abs() < 0.15
};

/// A shape in a photo. Its size is that of a reference's whole side.
#[derive(Clone, Copy)]
pub(crate) struct Stamp {
    pub(crate) shape: Shape,
    pub(crate) pose: Homography,
    pub(crate) ink: [u8; 3],
}

pub(crate) fn stamp(shape: Shape, center: [f64; 2], size: f64, degrees: f64) -> Stamp {
    Stamp {
        shape,
        pose: Homography::similarity([0.0; 2], center, size, degrees.to_radians()),
        ink: DARK,
    }
}

pub(crate) fn blank([width, height]: [usize; 2], paper: [u8; 3]) -> Picture {
    Picture::from_rgb(width, &paper.repeat(width * height)).unwrap()
}

/// With smooth edges, later ones on top.
pub(crate) fn stamped(background: &Picture, stamps: &[Stamp]) -> Picture {
    let (width, height) = (background.gray.width(), background.gray.height());
    let mut rgb = Vec::from_iter(
        (0..width * height).map(|at| background.rgb_at((at % width) as f32, (at / width) as f32)),
    );
    for Stamp { shape, pose, ink } in stamps {
        let (back, [x, y], [u, v]) =
            (pose.inverse().unwrap(), pose.apply([0.0; 2]), pose.apply([0.6; 2]));
        let around = |at: f64, side: usize| {
            (at - (x - u).hypot(y - v)) as usize..((at + (x - u).hypot(y - v)) as usize).min(side)
        };
        for (x, y) in
            around(y, height).flat_map(|row| around(x, width).map(move |column| (column, row)))
        {
            let is_on = |part: &u8| {
                let [u, v] = back.apply([
                    x as f64 + f64::from(part % 5) / 5.0 - 0.4,
                    y as f64 + f64::from(part / 5) / 5.0 - 0.4,
                ]);
                shape(u, v)
            };
            let cover = (0..25).filter(is_on).count() as f32 / 25.0;
            rgb[y * width + x]
                .iter_mut()
                .zip(ink)
                .for_each(|(shade, &ink)| *shade += cover * (f32::from(ink) - *shade));
        }
    }
    Picture::from_rgb(
        width,
        &Vec::from_iter(rgb.as_flattened().iter().map(|shade| (shade + 0.5) as u8)),
    )
    .unwrap()
}

pub(crate) fn table(stamps: &[Stamp]) -> Picture {
    stamped(&blank([400, 300], LIGHT), stamps)
}

pub(crate) fn reference(shape: Shape, ink: [u8; 3]) -> Picture {
    let middle = [(SIDE - 1) as f64 / 2.0; 2];
    stamped(&blank([SIDE; 2], [255; 3]), &[Stamp { ink, ..stamp(shape, middle, SIDE as f64, 0.0) }])
}

pub(crate) fn with_pictures(mut index: Index, pictures: &[(&str, Picture)]) -> Index {
    let described =
        pictures.iter().map(|(id, picture)| (Label::new(*id), index.describe(picture).unwrap()));
    index.add(described.collect::<Vec<_>>()).unwrap();
    index
}

pub(crate) fn index_of_shapes(shapes: &[(&str, Shape)]) -> Index {
    let pictures = Vec::from_iter(shapes.iter().map(|&(id, shape)| (id, reference(shape, DARK))));
    with_pictures(Index::new(IndexParams::default()).unwrap(), &pictures)
}

pub(crate) fn found_in(index: &Index, photo: &Picture) -> Vec<Detection> {
    index.find(photo, &FindParams::default()).unwrap()
}

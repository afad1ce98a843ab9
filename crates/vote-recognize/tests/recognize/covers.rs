//! Made-up covers, and photos of them.

use vote_core::Stream;
use vote_recognize::{FindParams, Homography, Index, IndexParams, Label, Picture, Reference};

pub(crate) const WIDTH: usize = 150;
pub(crate) const HEIGHT: usize = 200;

/// Red, green and blue, row after row.
pub(crate) type Art = Vec<[u8; 3]>;

/// Coloured boxes and discs that depend only on `seed`.
pub(crate) fn art(seed: u64) -> Art {
    let mut stream = Stream::new(seed, 0);
    let mut art = vec![[128; 3]; WIDTH * HEIGHT];
    for shape in 0..260 {
        let (x, y, size) =
            (stream.below(WIDTH), stream.below(HEIGHT), 3 + stream.below(22 - shape / 16));
        let color = [(); 3].map(|()| stream.bits() as u8);
        let rows = art.iter_mut().enumerate().skip(y.saturating_sub(size) * WIDTH);
        for (at, pixel) in rows.take((2 * size + 1) * WIDTH) {
            let (dx, dy) = ((at % WIDTH).abs_diff(x), (at / WIDTH).abs_diff(y));
            if [dx * dx + dy * dy < size * size, dx < size && 2 * dy < size][shape % 2] {
                *pixel = color;
            }
        }
    }
    art
}

pub(crate) fn picture(art: &Art) -> Picture {
    Picture::from_rgb(WIDTH, art.as_flattened()).unwrap()
}

/// A view in slight perspective, with the cover's top left at `corner`.
pub(crate) fn pose(corner: [f64; 2], scale: f64, degrees: f64) -> Homography {
    let (sin, cos) = degrees.to_radians().sin_cos();
    Homography([
        [scale * cos, -scale * sin, corner[0]],
        [scale * sin, scale * cos, corner[1]],
        [1e-4, -2e-4, 1.0],
    ])
}

/// A dim 480 x 360 photo of covers, later ones on top.
pub(crate) fn photo(covers: &[(&Art, Homography)]) -> Picture {
    let mut rgb = vec![[70; 3]; 480 * 360];
    for (art, pose) in covers {
        let (cover, back) = (picture(art), pose.inverse().unwrap());
        for (at, pixel) in rgb.iter_mut().enumerate() {
            let [x, y] = back.apply([(at % 480) as f64, (at / 480) as f64]);
            if (-0.5..WIDTH as f64 - 0.5).contains(&x) && (-0.5..HEIGHT as f64 - 0.5).contains(&y) {
                *pixel = cover.rgb_at(x as f32, y as f32).map(|shade| (20.0 + 0.6 * shade) as u8);
            }
        }
    }
    Picture::from_rgb(480, rgb.as_flattened()).unwrap()
}

pub(crate) fn photo_of(art: &Art) -> Picture {
    photo(&[(art, pose([190.0, 40.0], 1.2, 15.0))])
}

pub(crate) fn described(index: &Index, id: impl ToString, art: &Art) -> (Label, Reference) {
    (Label::new(id.to_string()), index.describe(&picture(art)).unwrap())
}

pub(crate) fn index_of<I: ToString>(covers: impl IntoIterator<Item = (I, Art)>) -> Index {
    let mut index = Index::new(IndexParams::default()).unwrap();
    index
        .add(covers.into_iter().map(|(id, art)| described(&index, id, &art)).collect::<Vec<_>>())
        .unwrap();
    index
}

/// An index of the covers with these seeds, which are also their ids.
pub(crate) fn numbered(seeds: std::ops::Range<u64>) -> Index {
    index_of(seeds.map(|seed| (seed, art(seed))))
}

/// The ids found in `photo`, sorted.
pub(crate) fn ids_in(index: &Index, photo: &Picture) -> Vec<String> {
    let found = index.find(photo, &FindParams::default()).unwrap();
    let mut ids: Vec<_> = found.into_iter().map(|detection| detection.label.id).collect();
    ids.sort();
    ids
}

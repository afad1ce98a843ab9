//! Plain objects: icons on screens, parts on a table, and signs and stickers on busy pictures.
//! A third of the shapes in the photos are not among the references.

use std::array::from_fn;
use std::f64::consts::PI;
use std::sync::Arc;

use vote_core::{Picture, Stream};
use vote_recognize::Homography;

use super::camera::{PREFIX, colour_at, painted};
use super::ink::Ink;
use super::stencil::{Colour, Stencil};
use crate::labelled::{LabelledSet, Place, lazy, shown_at};

const SHAPES: usize = 24;
const KNOWN: usize = 16;
const BLOCKS: usize = 9;
const SIZE: [usize; 2] = [640, 480];
const PHOTOS: usize = 24;

/// A shape in a photo.
#[derive(Clone, Copy)]
struct Stamp {
    shape: usize,
    center: [f64; 2],
    size: f64,
    angle: f64,
    /// How much narrower it is seen, and in which direction.
    slant: [f64; 2],
    /// In place of its own colours.
    ink: Option<Colour>,
    /// The share of the light that it gets.
    light: f32,
    /// How far its shine strays from that, as a share, and where the pattern of it begins.
    shine: [f32; 2],
    /// A shadow or a halo: its shade, and how far it reaches as a share of the size.
    fringe: Option<[f32; 2]>,
}

/// A photo that is yet to be drawn.
struct Layout {
    stamps: Vec<Stamp>,
    background: Box<dyn Fn() -> Picture + Send + Sync>,
    /// The width of an edge in pixels, and the most noise in shades.
    blur: f32,
    noise: f64,
}

/// Upright, in light and dark themes, among lines of text.
pub(super) fn icons(seed: u64) -> LabelledSet {
    let shapes = (0..SHAPES as u64).map(|number| icon(seed, number));
    set_of("icons", shapes.collect(), [24, 48, 96], seed, |number, stream| {
        let themes = [
            ([30.0; 3], [250.0; 3]),
            ([90.0, 95.0, 105.0], [238.0; 3]),
            ([225.0; 3], [35.0, 36.0, 42.0]),
        ];
        let (ink, paper) = themes[number % themes.len()];
        let (size, height) = (stream.uniform(4.4, 6.0).exp2(), stream.uniform(7.0, 20.0) as f32);
        let stamps = in_a_grid([8, 3], [0.0, 240.0], stream, |stamp, _| Stamp {
            size,
            ink: Some(ink),
            ..stamp
        });
        let background = Box::new(move || {
            let (mut text, mut stream) = (Ink::new(SIZE), Stream::new(seed, 900 + number as u64));
            let lines = (1..).map(|line| 2.2 * height * line as f32).take_while(|&y| y < 225.0);
            lines.for_each(|y| text.words([10.0, y], 620.0, height, &mut stream));
            text.printed(ink, |_, _| paper)
        });
        Layout { stamps, background, blur: 1.0, noise: 0.0 }
    })
}

/// At any angle, touching and overlapping, dark on light or light on dark.
pub(super) fn parts(seed: u64) -> LabelledSet {
    let shapes = (0..SHAPES)
        .map(|number| Stencil::part(number, &mut Stream::new(seed, 600 + number as u64)));
    set_of("parts", shapes.collect(), [64, 120, 200], seed, |number, stream| {
        let (ink, table) = [(25.0, 215.0), (60.0, 140.0), (190.0, 50.0)][number % 3];
        let (grid, size) =
            [([4, 3], 130.0), ([6, 4], 100.0), ([7, 5], 45.0), ([5, 4], 125.0)][number % 4];
        let stamps = in_a_grid(grid, [0.0; 2], stream, |stamp, stream| Stamp {
            center: stamp.center.map(|at| at + stream.uniform(-0.17, 0.17) * size),
            size: size * stream.uniform(0.7, 1.1),
            angle: stream.uniform(-PI, PI),
            ink: Some([ink + stream.uniform(-8.0, 8.0) as f32; 3]),
            ..stamp
        });
        let background =
            Box::new(move || painted(SIZE, |x, y| [table * (0.8 + (x + y) as f32 / 4000.0); 3]));
        Layout { stamps, background, blur: stream.uniform(1.2, 3.0) as f32, noise: 7.0 }
    })
}

/// Discs, polygons, bars and washers, whole and on a clean table. The unknown ones are nearly the same.
pub(super) fn blocks(seed: u64) -> LabelledSet {
    let shape = |number: usize| match number {
        ..BLOCKS => Stencil::block(number),
        BLOCKS..KNOWN => Stencil::part(4 * (number - BLOCKS) + 1, &mut Stream::new(seed, 0)),
        _ => Stencil::near_block(number - KNOWN),
    };
    set_of("blocks", (0..SHAPES).map(shape).collect(), [80, 100, 160], seed, |number, stream| {
        let stamps = in_a_grid([4, 3], [0.0; 2], stream, |stamp, stream| Stamp {
            size: stream.uniform(60.0, 140.0),
            angle: stream.uniform(-PI, PI),
            ..stamp
        });
        let background = Box::new(|| painted(SIZE, |_, _| [220.0; 3]));
        Layout {
            stamps,
            background,
            blur: 1.0 + 0.5 * (number % 2) as f32,
            noise: 2.0 * (number % 3) as f64,
        }
    })
}

/// Simple blocks and parts on a clean table. Two in three have another shape over about a third of them.
pub(super) fn covered(seed: u64) -> LabelledSet {
    let shape = |number: usize| match number {
        ..BLOCKS => Stencil::block(number),
        BLOCKS..KNOWN => Stencil::part(
            4 * number + [2, 3, 2, 0][number % 4] - 4 * BLOCKS,
            &mut Stream::new(seed, 680 + number as u64),
        ),
        _ => icon(seed + 2000, number as u64),
    };
    set_of("covered", (0..SHAPES).map(shape).collect(), [80, 120, 160], seed, |_, stream| {
        let mut stamps = in_a_grid([3, 2], [0.0; 2], stream, |stamp, stream| Stamp {
            shape: stamp.shape % KNOWN,
            size: stream.uniform(50.0, 130.0),
            angle: stream.uniform(-PI, PI),
            ..stamp
        });
        for under in 0..stamps.len() * 2 / 3 {
            let (own, (sin, cos)) = (stamps[under], stream.uniform(-PI, PI).sin_cos());
            let (shape, ink) = match under % 2 {
                0 => (
                    KNOWN + stream.below(SHAPES - KNOWN),
                    Some([stream.uniform(90.0, 170.0) as f32; 3]),
                ),
                _ => (BLOCKS + stream.below(KNOWN - BLOCKS), None),
            };
            let center =
                [own.center[0] + 0.4 * own.size * cos, own.center[1] + 0.4 * own.size * sin];
            stamps.push(Stamp { shape, ink, center, angle: stream.uniform(-PI, PI), ..own });
        }
        Layout {
            stamps,
            background: Box::new(|| painted(SIZE, |_, _| [220.0; 3])),
            blur: 1.3,
            noise: 3.0,
        }
    })
}

/// Metal, lighter or darker than its table and unevenly lit. The unknown ones are known ones with no holes.
pub(super) fn shiny_parts(seed: u64) -> LabelledSet {
    let part = |number: usize| Stencil::part(number, &mut Stream::new(seed, 650 + number as u64));
    let unknown = [1, 5, 0, 4, 2, 1, 5, 3].map(|number| part(number).filled());
    set_of(
        "shiny-parts",
        (0..KNOWN).map(part).chain(unknown).collect(),
        [56, 80, 120],
        seed,
        |_, stream| {
            let stamps = in_a_grid([6, 4], [0.0; 2], stream, |stamp, stream| Stamp {
                size: stream.uniform(45.0, 100.0),
                angle: stream.uniform(-PI, PI),
                ink: Some([stream.uniform(60.0, 210.0) as f32; 3]),
                shine: [stream.uniform(0.1, 0.5) as f32, stream.uniform(0.0, 99.0) as f32],
                fringe: Some([
                    stream.uniform(30.0, 90.0) as f32,
                    stream.uniform(0.01, 0.04) as f32,
                ]),
                ..stamp
            });
            let background = Box::new(|| painted(SIZE, |_, _| [120.0, 112.0, 98.0]));
            Layout { stamps, background, blur: 1.6, noise: 6.0 }
        },
    )
}

/// Small, at a slant and often in the shade. Every other unknown one is a known one in another colour.
pub(super) fn signs(gallery: &[Picture], seed: u64) -> LabelledSet {
    let sign = |number: usize| {
        let like = if number.is_multiple_of(2) { number % KNOWN } else { number };
        let paint = like % 6 + usize::from(like != number);
        // Two plates have no symbol, and so are a part of all their family.
        let strokes = if number == 1 || number == 3 { 0 } else { 3 };
        Stencil::sign(like % 6, paint, strokes, &mut Stream::new(seed, 700 + like as u64))
    };
    let shapes = (0..SHAPES).map(sign);
    set_of("signs", shapes.collect(), [200; 3], seed, |number, stream| {
        let stamps = in_a_grid([4, 3], [0.0; 2], stream, |stamp, stream| Stamp {
            size: stream.uniform(4.6, 6.7).exp2(),
            angle: stream.uniform(-0.15, 0.15),
            slant: [stream.uniform(0.0, 0.2), 0.0],
            light: stream.uniform(-2.3, 0.3).exp2() as f32,
            ..stamp
        });
        Layout {
            stamps,
            background: picture_from(gallery, number, 1.0),
            blur: stream.uniform(1.5, 2.6) as f32,
            noise: 5.0,
        }
    })
}

/// At any angle and size and at a slant, on pictures that are half faded. Some have a halo.
pub(super) fn stickers(gallery: &[Picture], seed: u64) -> LabelledSet {
    let shapes = (0..SHAPES as u64).map(|number| icon(seed + 1000, number));
    set_of("stickers", shapes.collect(), [64, 128, 240], seed, |number, stream| {
        let is_dark = number % 2 == 0;
        let stamps = in_a_grid([3, 2], [0.0; 2], stream, |stamp, stream| Stamp {
            size: stream.uniform(5.0, 7.6).exp2(),
            angle: stream.uniform(-PI, PI),
            slant: [stream.uniform(-0.1, 0.2).max(0.0), stream.uniform(0.0, PI)],
            ink: Some([if is_dark { 25.0 } else { 250.0 }; 3]),
            fringe: (stream.below(3) == 0)
                .then(|| [if is_dark { 250.0 } else { 25.0 }, stream.uniform(0.02, 0.06) as f32]),
            ..stamp
        });
        Layout {
            stamps,
            background: picture_from(gallery, number + 11, 0.55),
            blur: 1.8,
            noise: 5.0,
        }
    })
}

/// Every other one of the unknown icons is a sibling of a known one.
fn icon(seed: u64, number: u64) -> Stencil {
    let family = if number.is_multiple_of(2) { number % KNOWN as u64 } else { number };
    Stencil::icon(&mut Stream::new(seed, 500 + family), &mut Stream::new(seed, 550 + number))
}

/// One of the `gallery`, with this share of its `contrast`.
fn picture_from(
    gallery: &[Picture],
    number: usize,
    contrast: f32,
) -> Box<dyn Fn() -> Picture + Send + Sync> {
    let picture = gallery[number % gallery.len()].clone();
    Box::new(move || {
        painted(SIZE, |x, y| {
            let colour = colour_at(&picture, x as f32 / SIZE[0] as f32, y as f32 / SIZE[1] as f32);
            colour.map(|shade| 135.0 + contrast * (shade - 135.0))
        })
    })
}

/// A random shape in each cell of a grid, which fills the photo from `start` on; each as `vary` makes it.
fn in_a_grid(
    cells: [usize; 2],
    start: [f64; 2],
    stream: &mut Stream,
    vary: impl Fn(Stamp, &mut Stream) -> Stamp,
) -> Vec<Stamp> {
    let stamp = |cell: usize| {
        let place = [cell % cells[0], cell / cells[0]];
        let center = from_fn(|axis| {
            let side = (SIZE[axis] as f64 - start[axis]) / cells[axis] as f64;
            start[axis] + side * (place[axis] as f64 + 0.5) + stream.uniform(-1.0, 1.0)
        });
        let shape = stream.below(SHAPES);
        vary(
            Stamp {
                shape,
                center,
                size: 0.0,
                angle: 0.0,
                slant: [0.0; 2],
                ink: None,
                light: 1.0,
                shine: [0.0; 2],
                fringe: None,
            },
            stream,
        )
    };
    (0..cells[0] * cells[1]).map(stamp).collect()
}

/// The references are the known `shapes` on white, with each of the `sides` in turn.
fn set_of(
    name: &str,
    shapes: Vec<Stencil>,
    sides: [usize; 3],
    seed: u64,
    lay_out: impl Fn(usize, &mut Stream) -> Layout,
) -> LabelledSet {
    let shapes: Arc<[Stencil]> = shapes.into();
    let reference = |number: usize| {
        let (shapes, side) = (Arc::clone(&shapes), sides[number % sides.len()]);
        let pixel = 1.1 / side as f32;
        let paint = move |x: usize, y: usize| {
            let (colour, opacity) = shapes[number]
                .at([x, y].map(|at| (at as f32 - (side - 1) as f32 / 2.0) * pixel), pixel);
            colour.map(|shade| shade + (1.0 - opacity) * 255.0)
        };
        (number.to_string(), lazy(move || Ok(painted([side; 2], &paint))))
    };
    let (mut photos, mut places) = (Vec::new(), Vec::new());
    for number in 0..PHOTOS {
        let layout = lay_out(number, &mut Stream::new(seed, number as u64));
        let known = layout.stamps.iter().filter(|stamp| stamp.shape < KNOWN);
        let place = |&Stamp { shape, center, size, .. }: &Stamp| Place {
            id: shape.to_string(),
            center,
            size,
            is_whole: true,
        };
        let (own, shapes) = (Vec::from_iter(known.map(place)), Arc::clone(&shapes));
        photos.push((
            shown_at(&own),
            lazy(move || Ok(layout.drawn(&shapes, &mut Stream::new(seed, 800 + number as u64)))),
        ));
        places.push(own);
    }
    let references = (0..KNOWN).map(reference).collect();
    LabelledSet { name: format!("{PREFIX}{name}"), references, photos, is_series: false, places }
}

impl Layout {
    fn drawn(&self, shapes: &[Stencil], stream: &mut Stream) -> Picture {
        let background = (self.background)();
        let mut pixels = Vec::from_iter(
            (0..SIZE[0] * SIZE[1])
                .map(|at| background.rgb_at((at % SIZE[0]) as f32, (at / SIZE[0]) as f32)),
        );
        for stamp in &self.stamps {
            let turn = |angle: f64| Homography::similarity([0.0; 2], [0.0; 2], 1.0, angle);
            let widen = Homography([
                [1.0 / (1.0 - stamp.slant[0]), 0.0, 0.0],
                [0.0, 1.0, 0.0],
                [0.0, 0.0, 1.0],
            ]);
            let to_shape =
                Homography::similarity(stamp.center, [0.0; 2], 1.0 / stamp.size, -stamp.slant[1])
                    .then(&widen)
                    .then(&turn(stamp.slant[1] - stamp.angle));
            let [columns, rows] = [0, 1].map(|axis| {
                let [low, high] =
                    [-0.75, 0.75].map(|by| (stamp.center[axis] + by * stamp.size) as usize);
                low..high.min(SIZE[axis])
            });
            for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
                let at = to_shape.apply([x as f64, y as f64]).map(|along| along as f32);
                let (colour, opacity) = shapes[stamp.shape].at(at, self.blur / stamp.size as f32);
                let colour = stamp.ink.map_or(colour, |ink| ink.map(|shade| shade * opacity));
                let light = stamp.light + stamp.shine[0] * ripple(at, stamp.shine[1]);
                let pixel = &mut pixels[y * SIZE[0] + x];
                if let Some([shade, reach]) = stamp.fringe {
                    let beside = [[reach, 0.0], [-reach, 0.0], [0.0, reach], [0.0, -reach]];
                    let covers = beside.map(|[u, v]| {
                        shapes[stamp.shape]
                            .at([at[0] + u, at[1] + v], self.blur / stamp.size as f32)
                            .1
                    });
                    let cover = covers.into_iter().fold(0.0, f32::max);
                    *pixel = pixel.map(|under| under + cover * (shade - under));
                }
                *pixel =
                    from_fn(|channel| (1.0 - opacity) * pixel[channel] + light * colour[channel]);
            }
        }
        for pixel in &mut pixels {
            let noise = self.noise * stream.uniform(-1.0, 1.0);
            *pixel = pixel.map(|shade| shade + noise as f32);
        }
        painted(SIZE, |x, y| pixels[y * SIZE[0] + x])
    }
}

/// From about -1 to 1: waves of a few lengths, which differ with the `phase`.
fn ripple([x, y]: [f32; 2], phase: f32) -> f32 {
    let wave = |number: f32| {
        let (sin, cos) = (phase * number).sin_cos();
        (number * (x * cos + y * sin) + phase).sin()
    };
    0.5 * wave(5.0) + 0.4 * wave(13.0) * wave(17.0) + 0.4 * wave(37.0) * wave(43.0)
}

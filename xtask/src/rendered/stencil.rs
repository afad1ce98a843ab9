//! Made-up plain shapes, which can be drawn at any size: icons, machine parts and signs.

use std::f32::consts::TAU;

use vote_core::Stream;

pub(super) type Point = [f32; 2];
pub(super) type Colour = [f32; 3];

const WHITE: Colour = [245.0; 3];
const BLACK: Colour = [20.0; 3];
const PAINTS: [Colour; 4] =
    [[200.0, 30.0, 35.0], [20.0, 90.0, 190.0], [240.0, 195.0, 20.0], [20.0, 135.0, 70.0]];

#[derive(Clone, Copy)]
enum Piece {
    /// A line with round ends and this radius; a disc if they are one point.
    Bar([Point; 2], f32),
    /// A rectangle: its middle, and half of its sides.
    Block(Point, Point),
    /// A regular polygon: its middle, the radius within it, its corners and its angle.
    Regular(Point, f32, u8, f32),
}

/// Pieces within half a unit of the origin, each painted over those before it or, with no colour, cut out of them.
#[derive(Clone, Default)]
pub(crate) struct Stencil(Vec<(Piece, Option<Colour>)>);

impl Piece {
    fn disc(middle: Point, radius: f32) -> Self {
        Self::Bar([middle; 2], radius)
    }

    /// About how far `[x, y]` is outside it.
    fn distance(self, [x, y]: Point) -> f32 {
        match self {
            Self::Bar([from, to], radius) => {
                let ([u, v], [across, down]) =
                    ([x - from[0], y - from[1]], [to[0] - from[0], to[1] - from[1]]);
                let along = ((u * across + v * down) / (across * across + down * down + 1e-9))
                    .clamp(0.0, 1.0);
                (u - along * across).hypot(v - along * down) - radius
            }
            Self::Block(middle, half) => {
                ((x - middle[0]).abs() - half[0]).max((y - middle[1]).abs() - half[1])
            }
            Self::Regular(middle, radius, corners, angle) => {
                let ([u, v], sector) = ([x - middle[0], y - middle[1]], TAU / f32::from(corners));
                u.hypot(v) * ((v.atan2(u) - angle).rem_euclid(sector) - sector / 2.0).cos() - radius
            }
        }
    }

    /// Within `reach` of the origin.
    fn random(reach: f32, stream: &mut Stream) -> Self {
        let mut within =
            |low: f32, high: f32| reach * stream.uniform(low.into(), high.into()) as f32;
        let (place, other) =
            ([within(-0.55, 0.55), within(-0.55, 0.55)], [within(-0.8, 0.8), within(-0.8, 0.8)]);
        let sizes = [within(0.16, 0.45), within(0.16, 0.45)];
        match stream.below(5) {
            0 => Self::disc(place, sizes[0]),
            1 => Self::Block(place, sizes),
            2 => Self::Regular(place, 0.55 * sizes[0], 3, TAU * stream.below(4) as f32 / 4.0),
            _ => Self::Bar([other, place.map(|at| -1.4 * at)], 0.4 * sizes[0]),
        }
    }
}

impl Stencil {
    /// Those of one `family` differ in a piece or two.
    pub(super) fn icon(family: &mut Stream, own: &mut Stream) -> Self {
        let mut pieces = Vec::from_iter((0..3).map(|_| (Piece::random(0.5, family), Some(BLACK))));
        pieces.extend((0..2).map(|_| (Piece::random(0.5, own), Some(BLACK))));
        pieces.push((Piece::random(0.3, own), None));
        Self(pieces)
    }

    /// A gear, a washer, a rod or a bracket, by the remainder of `number`.
    pub(crate) fn part(number: usize, stream: &mut Stream) -> Self {
        let mut between = |low: f64, high: f64| stream.uniform(low, high) as f32;
        let (solid, holes): (Vec<Piece>, Vec<Piece>) = match number % 4 {
            0 => {
                let teeth = 5 + number as u8;
                let tooth = |tooth: u8| {
                    let (sin, cos) = (TAU * f32::from(tooth) / f32::from(teeth)).sin_cos();
                    Piece::Bar(
                        [[0.0; 2], [0.44 * cos, 0.44 * sin]],
                        0.5 / f32::from(teeth).max(9.0),
                    )
                };
                let body = Piece::disc([0.0; 2], between(0.3, 0.38));
                (
                    (0..teeth).map(tooth).chain([body]).collect(),
                    vec![Piece::disc([0.0; 2], between(0.1, 0.22))],
                )
            }
            1 => {
                let is_nut = number / 4 % 2 == 1;
                let body = if is_nut {
                    Piece::Regular([0.0; 2], 0.42, 6, 0.0)
                } else {
                    Piece::disc([0.0; 2], 0.48)
                };
                (vec![body], vec![Piece::disc([0.0; 2], 0.12 + 0.055 * (number / 4) as f32)])
            }
            2 => {
                let ends = [-1.0, 1.0]
                    .map(|side| (side, between(0.08, 0.17)))
                    .map(|(side, radius)| ([side * (0.5 - radius), 0.0], radius));
                let shaft = Piece::Bar(ends.map(|end| end.0), between(0.03, 0.07));
                let eyes = ends
                    .iter()
                    .take(1 + number / 4 % 2)
                    .map(|&(at, radius)| Piece::disc(at, 0.55 * radius));
                (
                    ends.iter()
                        .map(|&(at, radius)| Piece::disc(at, radius))
                        .chain([shaft])
                        .collect(),
                    eyes.collect(),
                )
            }
            _ => {
                let (half, at) = (between(0.07, 0.14), between(-0.3, 0.1));
                let arms = vec![
                    Piece::Block([0.0, -0.2], [0.45, half]),
                    Piece::Block([at, 0.05], [half, between(0.2, 0.35)]),
                ];
                (arms, vec![Piece::disc([0.33, -0.2], half / 2.0)])
            }
        };
        let solid = solid.into_iter().map(|piece| (piece, Some(BLACK)));
        Self(solid.chain(holes.into_iter().map(|piece| (piece, None))).collect())
    }

    /// A disc, a polygon or a bar, by `number`.
    pub(super) fn block(number: usize) -> Self {
        let piece = match number {
            0 => Piece::disc([0.0; 2], 0.48),
            1..=4 => {
                Piece::Regular([0.0; 2], [0.24, 0.35, 0.4, 0.42][number - 1], number as u8 + 2, 0.0)
            }
            _ => Piece::Block([0.0; 2], [0.46, 0.46 / [2.2, 4.5, 9.0, 17.0][number % 4]]),
        };
        Self(vec![(piece, Some(BLACK))])
    }

    /// Much like one of the [`block`](Self::block)s: with more corners, round ends, or another width.
    pub(super) fn near_block(number: usize) -> Self {
        let piece = match number {
            0..=2 => Piece::Regular([0.0; 2], 0.44, number as u8 + 7, 0.0),
            3 => Piece::Bar([[-0.27, 0.0], [0.27, 0.0]], 0.2),
            _ => Piece::Block([0.0; 2], [0.46, 0.46 / [1.5, 3.1, 6.4, 1.5][number % 4]]),
        };
        Self(vec![(piece, Some(BLACK))])
    }

    /// With no holes, as a coin is to a washer.
    pub(super) fn filled(mut self) -> Self {
        self.0.retain(|(_, paint)| paint.is_some());
        self
    }

    /// A symbol on a plate. Those of one `family` have the same plate, which has paint number `paint`.
    /// The symbol has so many `strokes`.
    pub(super) fn sign(family: usize, paint: usize, strokes: usize, own: &mut Stream) -> Self {
        let (corners, radius) =
            [(0, 0.49), (3, 0.25), (4, 0.35), (0, 0.49), (8, 0.45), (4, 0.35)][family % 6];
        let plate = |share: f32| match corners {
            0 => Piece::disc([0.0; 2], share * radius),
            _ => Piece::Regular([0.0; 2], share * radius, corners, -TAU / 4.0),
        };
        let paint = PAINTS[paint % PAINTS.len()];
        let (rim, field, ink) =
            if family % 3 == 1 { (paint, WHITE, BLACK) } else { (WHITE, paint, WHITE) };
        let mut pieces = vec![(plate(1.0), Some(BLACK)), (plate(0.98), Some(rim))];
        pieces.push((plate(if rim == WHITE { 0.9 } else { 0.72 }), Some(field)));
        pieces.extend((0..strokes).map(|_| (Piece::random(0.7 * radius, own), Some(ink))));
        Self(pieces)
    }

    /// Its colour `at` a place, times its opacity, and that opacity. An edge is blurred over `pixel` units.
    pub(crate) fn at(&self, at: Point, pixel: f32) -> (Colour, f32) {
        self.0.iter().fold(([0.0; 3], 0.0), |(colour, opacity), &(piece, paint)| {
            let cover = (0.5 - piece.distance(at) / pixel).clamp(0.0, 1.0);
            let over = |under: f32, own: f32| under + cover * (own - under);
            (
                std::array::from_fn(|channel| {
                    over(colour[channel], paint.map_or(0.0, |paint| paint[channel]))
                }),
                over(opacity, f32::from(paint.is_some())),
            )
        })
    }
}

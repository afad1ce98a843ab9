//! The parts of an object. Each is a window of two by two cells, and one starts at each cell.

use vote_features::Homography;

use crate::polygon::Point;
use crate::portrait::{CELL, Portrait};
use crate::pyramid::Pyramid;

/// The side of a part, in pixels of the portrait.
pub(super) const WINDOW: usize = 2 * CELL;
/// A part that correlates this well is found.
pub(crate) const FOUND: f32 = 0.6;
/// How many parts [`PartGrid::around`] gives, away from the edges.
pub(super) const AROUND: usize = 9;

/// A part, and the shift to seek it around.
pub(super) type Lead = (usize, [i8; 2]);

/// How one part of an object compares with the photo.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Part {
    /// Whether it is of the object, and not of a margin or a background.
    pub(crate) is_object: bool,
    /// Whether it is compared at all. A background is, since it was only inferred to be one.
    pub(super) is_compared: bool,
    pub(crate) is_in_view: bool,
    /// Whether any of it shows what is behind the object.
    pub(super) is_transparent: bool,
    /// How much there is to see in it, from 0 to 1: in the portrait, and in the photo.
    pub(crate) texture: f32,
    pub(crate) seen_texture: f32,
    /// From 0 for a straight edge, which agrees with many things, to 1 for no main direction.
    pub(crate) isotropy: f32,
    pub(crate) correlation: f32,
    /// How well the large window around it correlates at half size, and how much there is to see in that.
    /// Only every other part of every other row has one.
    pub(super) coarse_correlation: f32,
    pub(super) coarse_texture: f32,
    /// From its place under the pose to where it correlates best, in pixels of the portrait.
    pub(crate) shift: [i8; 2],
    /// Its brightness, Cb and Cr: in the portrait, and in the photo.
    pub(crate) colour: [f32; 3],
    pub(crate) seen_colour: [f32; 3],
    /// Where in the photo it was sought last.
    pub(crate) seen_at: Point,
}

impl Part {
    /// Whether it is of the object, and in the photo.
    pub(super) fn is_seen(&self) -> bool {
        self.is_object && self.is_in_view
    }
}

/// The parts of an object under one pose.
#[derive(Debug, Clone)]
pub(crate) struct PartGrid {
    pub(crate) columns: usize,
    /// Row after row.
    pub(crate) list: Vec<Part>,
    /// From pixels of the portrait to those of the photo, and back.
    pub(crate) to_photo: Homography,
    from_photo: Homography,
}

impl PartGrid {
    /// Those of `portrait`, not yet measured, where `pose` puts its reference in `photo`.
    pub(super) fn lay_out(portrait: &Portrait, pose: &Homography, photo: &Pyramid) -> Option<Self> {
        let to_photo = portrait.onto_reference().then(pose);
        let [columns, rows] = portrait.grid().map(|cells| cells - 1);
        let mut parts = Self {
            columns,
            list: vec![Part::default(); columns * rows],
            to_photo,
            from_photo: to_photo.inverse()?,
        };
        let outline = portrait.outline().mapped(&portrait.onto_reference().inverse()?);
        for at in 0..parts.list.len() {
            let center = parts.center(at);
            let part = &mut parts.list[at];
            part.is_object = outline.contains(center);
            part.is_compared = part.is_object || portrait.has_background();
            part.seen_at = to_photo.apply(center);
            part.is_in_view = photo.shows(part.seen_at);
        }
        Some(parts)
    }

    /// With the parts that are `hidden` taken out of view.
    pub(super) fn without(&self, hidden: impl Fn(usize) -> bool) -> Self {
        let mut rest = self.clone();
        rest.list.iter_mut().enumerate().for_each(|(at, part)| part.is_in_view &= !hidden(at));
        rest
    }

    /// How well all that is in view correlates at half size.
    pub(super) fn coarse_correlation(&self) -> f32 {
        let (mut sum, mut weight) = (0.0, 1.0);
        for part in self.list.iter().filter(|part| part.is_in_view) {
            sum += part.coarse_texture * part.coarse_correlation;
            weight += part.coarse_texture;
        }
        sum / weight
    }

    /// The middle of part number `at`, in pixels of the portrait.
    pub(crate) fn center(&self, at: usize) -> Point {
        self.corner(at).map(|start| (start + CELL) as f64 - 0.5)
    }

    /// Where a place in the photo is in the portrait.
    pub(super) fn in_portrait(&self, place: Point) -> Point {
        self.from_photo.apply(place)
    }

    /// The part that lies nearest to a place in the photo, if one is near.
    pub(crate) fn at(&self, place: Point) -> Option<usize> {
        self.at_in_portrait(self.in_portrait(place))
    }

    /// The same for a place in the portrait.
    pub(super) fn at_in_portrait(&self, place: Point) -> Option<usize> {
        let [column, row] = place.map(|at| (at + 0.5) / CELL as f64 - 0.5);
        let is_inside = (0.0..self.columns as f64).contains(&column)
            && (0.0..self.rows() as f64).contains(&row);
        is_inside.then(|| row as usize * self.columns + column as usize)
    }

    /// A part's eight neighbours and itself, as far as they exist.
    pub(crate) fn around(&self, at: usize) -> impl Iterator<Item = usize> + use<> {
        let (columns, column, row) = (self.columns, at % self.columns, at / self.columns);
        let across = column.saturating_sub(1)..(column + 2).min(columns);
        let down = row.saturating_sub(1)..(row + 2).min(self.rows());
        down.flat_map(move |row| across.clone().map(move |column| row * columns + column))
    }

    pub(crate) fn rows(&self) -> usize {
        self.list.len() / self.columns
    }

    /// The part that is this many columns and rows from part number `at`.
    #[inline]
    pub(crate) fn beside(&self, at: usize, [across, down]: [isize; 2]) -> Option<usize> {
        let column = (at % self.columns)
            .checked_add_signed(across)
            .filter(|&column| column < self.columns)?;
        let other = (at / self.columns).checked_add_signed(down)? * self.columns + column;
        (other < self.list.len()).then_some(other)
    }

    /// Pixels of the photo for each pixel of the portrait, about the parts in view.
    pub(crate) fn scale(&self) -> f64 {
        let in_view = || (0..self.list.len()).filter(|&at| self.list[at].is_in_view);
        let count = in_view().count().max(1) as f64;
        let middle =
            [0, 1].map(|axis| in_view().map(|at| self.center(at)[axis]).sum::<f64>() / count);
        let [[a, b], [c, d]] = self.to_photo.jacobian(middle);
        (a * d - b * c).abs().sqrt()
    }

    #[inline(always)]
    pub(super) fn corner(&self, at: usize) -> [usize; 2] {
        [at % self.columns * CELL, at / self.columns * CELL]
    }
}

//! Where, how large and how far turned the caller wants objects to be.

use vote_core::ParamError;
use vote_features::Homography;

use super::pair::Pair;
use super::params::{FindParams, list_error};
use crate::detection::Detection;
use crate::polygon::Polygon;

/// How far a measurement may lie outside a range: by a factor of scale, and by degrees.
struct Slack {
    scale: f64,
    degrees: f64,
}

const OF_A_DETECTION: Slack = Slack { scale: 1.05, degrees: 3.0 };
/// One point's frame is rough, and perspective turns and scales each part of an object differently.
const OF_A_PAIR: Slack = Slack { scale: 1.6, degrees: 35.0 };
/// A step of the voting for a figure.
const OF_A_PLACEMENT: Slack = Slack { scale: 1.15, degrees: 15.0 };

/// The limits of a [`FindParams`], for one photo.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Limits {
    photo_size: [usize; 2],
    /// Where the columns start and end, and the rows; none for the whole photo.
    within: Option<[[usize; 2]; 2]>,
    scale: Option<[f64; 2]>,
    angle: Option<[f64; 2]>,
}

impl Limits {
    /// Fails if the box of `params` is outside the photo, where nothing could ever be found.
    pub(crate) fn new(params: &FindParams, photo_size: [usize; 2]) -> Result<Self, ParamError> {
        let clipped = |within: [f64; 4]| {
            let spans = [0, 1].map(|axis| {
                let ends = [within[axis].floor(), (within[axis] + within[axis + 2]).ceil()];
                ends.map(|end| (end as usize).min(photo_size[axis]))
            });
            if spans.iter().any(|[start, end]| start == end) {
                let [width, height] = photo_size;
                let allowed = format!("at least partly in the photo, which is {width} by {height}");
                return Err(list_error("within", &within, &allowed));
            }
            Ok(spans)
        };
        let within = params.within.map(clipped).transpose()?;
        let within = within.filter(|&spans| spans != photo_size.map(|side| [0, side]));
        Ok(Self { photo_size, within, scale: params.scale, angle: params.angle })
    }

    /// The columns and the rows to search.
    pub(crate) fn region(&self) -> [std::ops::Range<usize>; 2] {
        self.spans().map(|[start, end]| start..end)
    }

    /// Around the pixels of the [`region`](Self::region).
    pub(crate) fn frame(&self) -> Polygon {
        let [[left, right], [top, bottom]] =
            self.spans().map(|span| span.map(|at| at as f64 - 0.5));
        Polygon::rectangle([left, top], [right, bottom])
    }

    /// The share of the photo that is searched.
    pub(crate) fn share(&self) -> f64 {
        let [columns, rows] = self.region();
        (columns.len() * rows.len()) as f64 / (self.photo_size[0] * self.photo_size[1]) as f64
    }

    pub(crate) fn least_scale(&self) -> Option<f64> {
        self.scale.map(|[least, _]| least)
    }

    pub(crate) fn greatest_scale(&self) -> Option<f64> {
        self.scale.map(|[_, greatest]| greatest)
    }

    /// Of the angles that are sought, in degrees from -180 to 180.
    pub(crate) fn nearest_upright(&self) -> f64 {
        let ends = self.angle.filter(|_| !self.admit_angle(0.0)).unwrap_or_default();
        let [from, to] = ends.map(|end| (end + 180.0).rem_euclid(360.0) - 180.0);
        if from.abs() < to.abs() { from } else { to }
    }

    /// Whether there is one exact scale, as only a screen or a scan has.
    pub(crate) fn is_face_on(&self) -> bool {
        self.scale.is_some_and(|[least, greatest]| least == greatest)
    }

    /// Whether there are any.
    pub(crate) fn are_set(&self) -> bool {
        self.within.is_some() || self.restrict_pose()
    }

    /// Whether `found` is to be reported.
    pub(crate) fn admit(&self, found: &Detection) -> bool {
        self.admit_pose(found.scale, found.angle, OF_A_DETECTION)
            && (self.within.is_none() || self.admit_place(&Polygon(found.outline.clone())))
    }

    /// Whether `pair`, in a view that `to_photo` maps, could be part of what is reported.
    #[inline]
    pub(crate) fn admit_pair(&self, pair: &Pair, to_photo: &Homography) -> bool {
        if !self.restrict_pose() {
            return true;
        }
        let [[a, b], [c, d]] = pair.pose().then(to_photo).jacobian(pair.known_at());
        // A mirror image has the angle of its up, as in a detection.
        let [a, c] = if a * d < b * c { [-a, -c] } else { [a, c] };
        self.admit_pose((a * d - b * c).sqrt(), (c - b).atan2(a + d).to_degrees(), OF_A_PAIR)
    }

    /// Whether a figure that is voted for at this `scale`, and at these `degrees` if they are known, could be reported.
    pub(crate) fn admit_placement(&self, scale: f64, degrees: Option<f64>) -> bool {
        self.has_scale(scale, &OF_A_PLACEMENT)
            && degrees.is_none_or(|degrees| self.has_angle(degrees, &OF_A_PLACEMENT))
    }

    /// With no scale below `least`, unless it has a range of scales already.
    pub(crate) fn or_from_scale(self, least: f64) -> Self {
        Self { scale: self.scale.or(Some([least, f64::INFINITY])), ..self }
    }

    pub(crate) fn admit_angle(&self, degrees: f64) -> bool {
        self.has_angle(degrees, &OF_A_DETECTION)
    }

    fn spans(&self) -> [[usize; 2]; 2] {
        self.within.unwrap_or(self.photo_size.map(|side| [0, side]))
    }

    pub(crate) fn restrict_pose(&self) -> bool {
        self.scale.is_some() || self.angle.is_some()
    }

    fn admit_place(&self, outline: &Polygon) -> bool {
        let photo = Polygon::around_pixels(self.photo_size.map(|side| side as u32));
        let in_sight = outline.intersection(&photo);
        in_sight.area() > 0.0 && self.frame().contains(in_sight.middle())
    }

    fn admit_pose(&self, scale: f64, degrees: f64, slack: Slack) -> bool {
        self.has_scale(scale, &slack) && self.has_angle(degrees, &slack)
    }

    fn has_scale(&self, scale: f64, slack: &Slack) -> bool {
        self.scale.is_none_or(|[least, greatest]| {
            (least / slack.scale..=greatest * slack.scale).contains(&scale)
        })
    }

    fn has_angle(&self, degrees: f64, slack: &Slack) -> bool {
        self.angle.is_none_or(|[from, to]| {
            let arc = if from <= to { to - from } else { (to - from).rem_euclid(360.0) };
            (degrees - from + slack.degrees).rem_euclid(360.0) <= arc + 2.0 * slack.degrees
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn angles_run_clockwise_and_wrap() {
        let admitted = |angle: [f64; 2]| {
            let params = FindParams { angle: Some(angle), ..FindParams::default() };
            let limits = Limits::new(&params, [10, 10]).unwrap();
            let angles = [-175, -90, -2, 0, 4, 90, 180].into_iter();
            Vec::from_iter(angles.filter(|&at| limits.admit_pose(1.0, at.into(), OF_A_DETECTION)))
        };
        assert_eq!(admitted([0.0, 0.0]), [-2, 0]);
        assert_eq!(admitted([350.0, 10.0]), [-2, 0, 4]);
        assert_eq!(admitted([170.0, -170.0]), [-175, 180]);
        assert_eq!(admitted([90.0, -90.0]), [-175, -90, 90, 180]);
        assert_eq!(admitted([-180.0, 180.0]).len(), 7);
        assert_eq!(admitted([0.0, 360.0]).len(), 7);
    }
}

use vote_core::{ParamError, check_range};

/// The score from which a candidate is believed: even odds.
pub(super) const ACCEPTED: f64 = 0.5;

/// How a photo is searched.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct FindParams {
    /// The least [`Detection::score`](crate::Detection::score) that is reported.
    pub min_score: f64,
    /// Look closely everywhere, and at a slant, whatever has been found. It takes up to twenty times as long.
    pub thorough: bool,
    /// Also seek mirror images, as a front camera takes them.
    pub mirrored: bool,
    /// Search only this box: its left, top, width and height, in pixels of the photo. An object is
    /// reported if the middle of what the photo shows of it is in the box. Positions stay those of
    /// the whole photo.
    pub within: Option<[f64; 4]>,
    /// The least and the greatest [`Detection::scale`](crate::Detection::scale), give or take 5%.
    /// One exact scale stands for a screen or a scan, in which nothing is sought at a steep slant.
    pub scale: Option<[f64; 2]>,
    /// The [`Detection::angle`](crate::Detection::angle)s from the first clockwise to the second,
    /// give or take 3 degrees. So `[-10.0, 10.0]` and `[350.0, 10.0]` are both nearly upright.
    pub angle: Option<[f64; 2]>,
}

impl Default for FindParams {
    fn default() -> Self {
        Self {
            min_score: ACCEPTED,
            thorough: false,
            mirrored: false,
            within: None,
            scale: None,
            angle: None,
        }
    }
}

impl FindParams {
    /// Checks that every setting is in its range.
    pub fn check(&self) -> Result<(), ParamError> {
        check_range("min_score", self.min_score, 0.0..=1.0)?;
        let is_box = |[_, _, width, height]: [f64; 4]| width >= 1.0 && height >= 1.0;
        let boxes = "a left, a top, and a width and height of at least 1";
        check_list("within", self.within, boxes, is_box)?;
        let rises = |[least, most]: [f64; 2]| 0.0 <= least && least <= most && most > 0.0;
        check_list("scale", self.scale, "two numbers from 0 up, the smaller first", rises)?;
        let are_angles = |ends: [f64; 2]| ends.iter().all(|end| end.abs() <= 360.0);
        check_list("angle", self.angle, "two angles from -360 to 360 degrees", are_angles)
    }
}

fn check_list<const N: usize>(
    name: &'static str,
    list: Option<[f64; N]>,
    allowed: &str,
    is_allowed: impl Fn([f64; N]) -> bool,
) -> Result<(), ParamError> {
    match list {
        Some(list) if !(list.iter().all(|number| number.is_finite()) && is_allowed(list)) => {
            Err(list_error(name, &list, allowed))
        }
        _ => Ok(()),
    }
}

/// The error for a setting that has several numbers.
pub(super) fn list_error(name: &'static str, list: &[f64], allowed: &str) -> ParamError {
    let numbers: Vec<String> = list.iter().map(f64::to_string).collect();
    ParamError::new(name, numbers.join(","), allowed)
}

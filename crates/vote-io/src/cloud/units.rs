//! The units of x, y and z, where they are not all one length.

/// What a file says of its units.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Units {
    /// Whether x and y are degrees.
    pub(super) is_geographic: Option<bool>,
    /// The metres in a unit of x and y.
    pub(super) horizontal: Option<f64>,
    /// The metres in a unit of z.
    pub(super) vertical: Option<f64>,
}

/// PLY and PCD have no place for units, so they go in a comment that starts with this.
const MARK: &str = "vote units:";
const DEGREES: &str = "degrees";

impl Units {
    /// What brings z to the unit of x and y, or to metres beside degrees. `None` if it is there
    /// already, or if either unit is unknown.
    pub(super) fn height_scale(self) -> Option<f64> {
        /// The feet of different countries are nearer to each other than this.
        const ALIKE: f64 = 1e-4;
        let horizontal = if self.is_geographic == Some(true) { 1.0 } else { self.horizontal? };
        let scale = self.vertical? / horizontal;
        let is_sound = scale.is_normal() && scale > 0.0;
        (is_sound && (scale - 1.0).abs() > ALIKE).then_some(scale)
    }

    /// The comment for a header, if the coordinates would be misread without one.
    pub(super) fn comment(self) -> Option<String> {
        let horizontal = match self.is_geographic {
            Some(true) => DEGREES.to_owned(),
            _ => self.height_scale().and(self.horizontal)?.to_string(),
        };
        Some(format!("{MARK} xy {horizontal} z {}", self.vertical.unwrap_or(1.0)))
    }

    /// Those that a [`comment`](Self::comment) near the start of `file` gives.
    #[cfg(any(feature = "pcd", feature = "ply"))]
    pub(super) fn in_comment(file: &[u8]) -> Self {
        let start = String::from_utf8_lossy(&file[..file.len().min(256)]);
        let comment = start.lines().find_map(|line| Some(line.split_once(MARK)?.1));
        match comment.unwrap_or_default().split_whitespace().collect::<Vec<_>>()[..] {
            ["xy", horizontal, "z", vertical] => Self {
                is_geographic: Some(horizontal == DEGREES),
                horizontal: horizontal.parse().ok(),
                vertical: vertical.parse().ok(),
            },
            _ => Self::default(),
        }
    }
}

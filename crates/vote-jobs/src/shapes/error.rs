/// Why an input cannot hold the shapes that are sought.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InputError {
    /// They have three dimensions.
    #[error("planes, spheres and cylinders are found in clouds, not in pictures")]
    Picture,
    /// A range of angles was given for lines in space.
    #[error("a range of angles is for lines in the plane, but these points have 3 coordinates")]
    AngleInSpace,
    /// Its x and y are longitude and latitude, which are no lengths.
    #[error("its coordinates are degrees of longitude and latitude; project it to metres first")]
    Degrees,
    /// The points have another number of coordinates.
    #[error("these shapes need {needed} coordinates, but the points have {found}; name them")]
    Coordinates {
        /// The number that the shapes have.
        needed: usize,
        /// The points' own, by name or number.
        found: String,
    },
}

//! Where a figure is. A figure's own coordinates are from its centre, in units of its size.

use vote_features::Homography;

pub(crate) type Vector = [f32; 2];

#[inline(always)]
pub(crate) fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

/// A homography from a figure to a picture, in the terms that a fit changes.
#[derive(Debug, Clone, Copy)]
pub(crate) struct FigurePose {
    pub(crate) center: Vector,
    /// The map at the centre, by rows.
    pub(crate) linear: [Vector; 2],
    /// How the depth grows along the figure's axes.
    pub(crate) tilt: Vector,
}

impl FigurePose {
    pub(crate) fn new(center: Vector, size: f32, angle: f32) -> Self {
        Self { center, linear: [[size, 0.0], [0.0, size]], tilt: [0.0; 2] }.turned(angle)
    }

    #[inline(always)]
    pub(crate) fn apply(&self, at: Vector) -> Vector {
        let nearness = 1.0 / (1.0 + dot(self.tilt, at));
        [
            self.center[0] + dot(self.linear[0], at) * nearness,
            self.center[1] + dot(self.linear[1], at) * nearness,
        ]
    }

    /// The unit normal, in the picture, of an edge with this `normal`.
    #[inline(always)]
    pub(crate) fn normal(&self, [x, y]: Vector) -> Vector {
        let [[a, b], [c, d]] = self.linear;
        let turned = [d * x - c * y, a * y - b * x];
        let scale = 1.0 / dot(turned, turned).sqrt();
        [turned[0] * scale, turned[1] * scale]
    }

    /// Where on the figure a `place` in the picture is, and the unit normal of an edge there.
    #[inline(always)]
    pub(crate) fn back(&self, place: Vector, [x, y]: Vector) -> (Vector, Vector) {
        let [[a, b], [c, d]] = self.linear;
        let [across, down] = [place[0] - self.center[0], place[1] - self.center[1]];
        let at = [d * across - b * down, a * down - c * across];
        let scale = 1.0 / (a * d - b * c - dot(self.tilt, at));
        let normal = [a * x + c * y, b * x + d * y];
        let to_unit = 1.0 / dot(normal, normal).sqrt();
        ([at[0] * scale, at[1] * scale], [normal[0] * to_unit, normal[1] * to_unit])
    }

    /// The figure's size in pixels. It is NaN if the pose mirrors it.
    pub(crate) fn size(&self) -> f32 {
        let [[a, b], [c, d]] = self.linear;
        (a * d - b * c).sqrt()
    }

    /// In radians, clockwise on screen.
    pub(crate) fn angle(&self) -> f32 {
        let [[a, b], [c, d]] = self.linear;
        (c - b).atan2(a + d)
    }

    /// The part of the linear map that neither turns nor enlarges: along the axes, and between them.
    pub(crate) fn stretch(&self) -> Vector {
        let [[a, b], [c, d]] = self.linear;
        [(a - d) / 2.0, (b + c) / 2.0]
    }

    /// 0 if it is seen face on; else about the share by which it is longer one way than the other.
    pub(crate) fn slant(&self) -> f32 {
        let stretch = self.stretch();
        2.0 * dot(stretch, stretch).sqrt() / self.size() + dot(self.tilt, self.tilt).sqrt()
    }

    /// With no slant.
    pub(crate) fn face_on(&self) -> Self {
        Self::new(self.center, self.size(), self.angle())
    }

    /// With the figure turned about its centre.
    pub(crate) fn turned(&self, angle: f32) -> Self {
        let (sin, cos) = angle.sin_cos();
        let turn = |row: Vector| [dot(row, [cos, sin]), dot(row, [-sin, cos])];
        Self { center: self.center, linear: self.linear.map(turn), tilt: turn(self.tilt) }
    }

    /// In a picture that has `zoom` pixels for each of this one's, along x and y.
    pub(crate) fn zoomed(&self, zoom: Vector) -> Self {
        Self {
            center: [0, 1].map(|axis| (self.center[axis] + 0.5) * zoom[axis] - 0.5),
            linear: [0, 1].map(|axis| self.linear[axis].map(|entry| entry * zoom[axis])),
            tilt: self.tilt,
        }
    }

    pub(crate) fn homography(&self) -> Homography {
        let row = |axis: usize| {
            let ([x, y], at) = (self.linear[axis], self.center[axis]);
            [x + at * self.tilt[0], y + at * self.tilt[1], at].map(f64::from)
        };
        Homography([row(0), row(1), [self.tilt[0].into(), self.tilt[1].into(), 1.0]])
    }
}

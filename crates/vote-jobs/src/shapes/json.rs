//! Shapes under the names that the program and Python both give them.

use serde_json::{Value, json};
use vote_core::hough::{
    Circle, Circle3, Cylinder, Ellipse, Found, Line, Line3, Plane, Segment, Sphere, Tokens,
};

use super::kind::Kind;

/// The fields of a shape that was found among `tokens`.
pub fn describe<S: Described<N>, const N: usize>(found: &Found<S>, tokens: &Tokens<N>) -> Value {
    let mut fields = found.shape.fields(found.inliers.iter().map(|&token| tokens.list[token].at));
    let is_count = found.votes.fract() == 0.0 && found.votes < 1e15;
    fields["votes"] = if is_count { json!(found.votes as u64) } else { json!(found.votes) };
    fields["tolerance"] = json!(found.tolerance);
    fields["significance"] = json!(found.significance);
    fields
}

/// A kind of shape that [`describe`] takes.
pub trait Described<const N: usize>: Kind<N> {
    /// What is particular to its kind, as a JSON object.
    fn fields(&self, inliers: impl Iterator<Item = [f64; N]>) -> Value;
}

impl Described<2> for Line {
    fn fields(&self, inliers: impl Iterator<Item = [f64; 2]>) -> Value {
        let angle = self.angle().to_degrees();
        json!({"theta": self.theta(), "r": self.r(), "angle": angle, "ends": self.ends(inliers)})
    }
}

impl Described<2> for Segment {
    fn fields(&self, _: impl Iterator<Item = [f64; 2]>) -> Value {
        json!({"ends": self.ends, "length": self.length(), "angle": self.line().angle().to_degrees()})
    }
}

impl Described<2> for Circle {
    fn fields(&self, _: impl Iterator<Item = [f64; 2]>) -> Value {
        json!({"center": self.center, "radius": self.radius})
    }
}

impl Described<2> for Ellipse {
    fn fields(&self, _: impl Iterator<Item = [f64; 2]>) -> Value {
        json!({"center": self.center, "radii": self.radii, "angle": self.angle().to_degrees()})
    }
}

impl Described<3> for Plane {
    fn fields(&self, inliers: impl Iterator<Item = [f64; 3]>) -> Value {
        let outline = self.outline(inliers);
        json!({
            "normal": self.normal,
            "offset": self.offset,
            "area": outline.area,
            "outline": outline.corners,
        })
    }
}

impl Described<3> for Sphere {
    fn fields(&self, _: impl Iterator<Item = [f64; 3]>) -> Value {
        json!({"center": self.center, "radius": self.radius})
    }
}

impl Described<3> for Cylinder {
    fn fields(&self, _: impl Iterator<Item = [f64; 3]>) -> Value {
        json!({"axis": self.axis, "ends": self.ends, "radius": self.radius, "length": self.length()})
    }
}

impl Described<3> for Line3 {
    fn fields(&self, _: impl Iterator<Item = [f64; 3]>) -> Value {
        json!({"direction": self.direction, "ends": self.ends, "length": self.length()})
    }
}

impl Described<3> for Circle3 {
    fn fields(&self, _: impl Iterator<Item = [f64; 3]>) -> Value {
        json!({"center": self.center, "normal": self.normal, "radius": self.radius})
    }
}

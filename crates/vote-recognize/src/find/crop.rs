//! Cutting a found object out of its photo.

use vote_core::{GrayImage, Picture};

use super::Detection;
use crate::polygon::Polygon;

impl Detection {
    /// The object as `photo` shows it, but upright and face on, at about the photo's resolution.
    pub fn crop(&self, photo: &Picture) -> Picture {
        let to_reference = self.pose.inverse().unwrap_or(self.pose);
        let [low, high] = Polygon(self.outline.clone()).mapped(&to_reference).bounds();
        let span = [high[0] - low[0], high[1] - low[1]];
        // An object may reach far outside its photo.
        let most = 2.0 * photo.gray.width().max(photo.gray.height()) as f64;
        let scale = self.scale.min(most / span[0].max(span[1]));
        let [width, height] = span.map(|side| ((side * scale).round() as usize).max(1));
        let rectify = |plane: &GrayImage| {
            let shrink = [
                plane.width() as f64 / photo.gray.width() as f64,
                plane.height() as f64 / photo.gray.height() as f64,
            ];
            GrayImage::from_fn(width, height, |x, y| {
                let share = [(x as f64 + 0.5) / width as f64, (y as f64 + 0.5) / height as f64];
                let seen = self.pose.apply([0, 1].map(|axis| low[axis] + share[axis] * span[axis]));
                let [x, y] = [0, 1].map(|axis| ((seen[axis] + 0.5) * shrink[axis] - 0.5) as f32);
                (plane.sample(x, y) + 0.5) as u8
            })
        };
        Picture {
            gray: rectify(&photo.gray),
            chroma: photo.chroma.as_ref().map(|planes| planes.each_ref().map(rectify)),
            alpha: None,
        }
    }
}

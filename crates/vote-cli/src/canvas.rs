//! Drawing results over pictures.

use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;
use tiny_skia::{FillRule, LineJoin, Paint, PathBuilder, Pixmap, Rect, Stroke, Transform};
use vote_jobs::features::resize;
use vote_jobs::picture::{GrayImage, Picture, encode_jpeg};

use crate::console::printable;
use crate::lettering::Lettering;
use crate::outputs::write_whole;

pub(crate) type Color = [u8; 3];
type Point = [f64; 2];

/// Bright enough for black text, and distinct from each other.
const PALETTE: [Color; 6] =
    [[0, 230, 118], [255, 214, 0], [0, 210, 255], [255, 128, 220], [255, 150, 40], [200, 180, 255]];

/// A larger picture is drawn at a half or a third of its size, which viewers open and is quick to save.
const MAX_PIXELS: usize = 52_000_000;
const MAX_SIDE: usize = u16::MAX as usize;

pub(crate) fn color(number: usize) -> Color {
    PALETTE[number % PALETTE.len()]
}

/// A picture to draw on, in its own coordinates: pixel centres are at whole numbers.
pub(crate) struct Canvas {
    pixmap: Pixmap,
    /// Its pixels for each of the picture's.
    scale: f32,
    /// The width of a thin line, which grows with the picture.
    unit: f32,
    /// Where the tags so far are.
    tags: Vec<Rect>,
}

impl Canvas {
    pub(crate) fn over(picture: &Picture) -> Result<Self> {
        let full = [picture.gray.width(), picture.gray.height()];
        let fits = |step: &usize| {
            (full[0] / step) * (full[1] / step) <= MAX_PIXELS
                && full[0].max(full[1]) / step <= MAX_SIDE
        };
        let step = (1..).find(fits).unwrap_or(1);
        let [width, height] = full.map(|side| (side / step).max(1));
        let fitted = |plane: &GrayImage| resize(plane, width, height);
        let (gray, chroma) = rayon::join(
            || fitted(&picture.gray),
            || picture.chroma.as_ref().map(|planes| planes.each_ref().map(fitted)),
        );
        let neutral = vec![128; width];
        let mut pixmap = Pixmap::new(width as u32, height as u32).context("too wide to draw")?;
        pixmap.data_mut().par_chunks_mut(4 * width).enumerate().for_each(|(y, row)| {
            let [cb, cr] = chroma
                .as_ref()
                .map_or([&neutral[..]; 2], |planes| planes.each_ref().map(|plane| plane.row(y)));
            for (pixel, ((&luma, &cb), &cr)) in
                row.as_chunks_mut().0.iter_mut().zip(gray.row(y).iter().zip(cb).zip(cr))
            {
                let [r, g, b] =
                    Picture::rgb_of([luma, cb, cr].map(f32::from)).map(|shade| (shade + 0.5) as u8);
                *pixel = [r, g, b, 255];
            }
        });
        Ok(Self {
            pixmap,
            scale: 1.0 / step as f32,
            unit: (width.max(height) as f32 / 1000.0).max(1.0),
            tags: Vec::new(),
        })
    }

    /// A dark sheet.
    pub(crate) fn blank(width: u32, height: u32) -> Self {
        let mut pixmap = Pixmap::new(width, height).expect("sheets are of an ordinary size");
        pixmap.fill(tiny_skia::Color::from_rgba8(22, 24, 30, 255));
        Self { pixmap, scale: 1.0, unit: 1.0, tags: Vec::new() }
    }

    /// A square dot, `side` pixels wide.
    pub(crate) fn dot(&mut self, at: Point, side: usize, [r, g, b]: Color) {
        let (width, height) = (self.pixmap.width() as usize, self.pixmap.height() as usize);
        let side = (side as f32 * self.scale).ceil() as usize;
        let [left, top] =
            at.map(|at| (at * f64::from(self.scale) + 1.0 - side as f64 / 2.0) as usize);
        let pixels = self.pixmap.data_mut().as_chunks_mut().0;
        for y in top.min(height)..top.saturating_add(side).min(height) {
            pixels[y * width..][left.min(width)..left.saturating_add(side).min(width)]
                .fill([r, g, b, 255]);
        }
    }

    /// Joins `points` with a line `weight` thin lines wide.
    pub(crate) fn line(&mut self, points: &[Point], weight: f32, color: Color) {
        let mut path = PathBuilder::new();
        for &[x, y] in points {
            match path.is_empty() {
                true => path.move_to(x as f32, y as f32),
                false => path.line_to(x as f32, y as f32),
            }
        }
        self.stroke(path, weight, color);
    }

    pub(crate) fn circle(&mut self, [x, y]: Point, radius: f64, weight: f32, color: Color) {
        let mut path = PathBuilder::new();
        path.push_circle(x as f32, y as f32, radius as f32);
        self.stroke(path, weight, color);
    }

    /// Writes `text` on a tag centred at `at`, or as near as the edges and other tags allow.
    pub(crate) fn tag(&mut self, at: Point, text: &str, color: Color) {
        let text = Lettering::of(printable(text).chars().take(70), 15.0 * self.unit);
        let padding = 3.0 * self.unit;
        let [width, height] = text.size.map(|side| side + 2.0 * padding);
        let (columns, rows) = (self.pixmap.width(), self.pixmap.height());
        let left = (at[0] as f32 * self.scale - width / 2.0).min(columns as f32 - width).max(0.0);
        let wanted = (at[1] as f32 * self.scale - height / 2.0).min(rows as f32 - height).max(0.0);
        let is_free = |&top: &f32| {
            let overlaps = |tag: &Rect| {
                tag.left() < left + width
                    && left < tag.right()
                    && tag.top() < top + height
                    && top < tag.bottom()
            };
            (0.0..=rows as f32 - height).contains(&top) && !self.tags.iter().any(overlaps)
        };
        let mut nearby = (0..40u8).flat_map(|step| {
            [1.0, -1.0].map(|side| wanted + side * f32::from(step) * (height + 1.0))
        });
        let top = nearby.find(is_free).unwrap_or(wanted);
        if let Some(tag) = Rect::from_xywh(left, top, width, height) {
            self.pixmap.fill_rect(tag, &paint(color), Transform::identity(), None);
            self.tags.push(tag);
        }
        if let Some(path) = text.path {
            let place = Transform::from_translate(left + padding, top + padding);
            self.pixmap.fill_path(&path, &paint([0; 3]), FillRule::Winding, place, None);
        }
    }

    /// Writes a JPEG.
    pub(crate) fn save(self, path: &Path) -> Result<()> {
        let bytes = self.jpeg()?;
        write_whole(path, |file| Ok(file.write_all(&bytes)?))
    }

    pub(crate) fn jpeg(&self) -> Result<Vec<u8>> {
        Ok(encode_jpeg(self.pixmap.width() as usize, 4, self.pixmap.data(), 90)?)
    }

    /// A coloured line with a black edge, which shows on any photo.
    pub(crate) fn edged_line(&mut self, points: &[Point], weight: f32, color: Color) {
        self.line(points, weight + 2.0, [0; 3]);
        self.line(points, weight, color);
    }

    fn stroke(&mut self, path: PathBuilder, weight: f32, color: Color) {
        let Some(path) = path.finish() else { return };
        let stroke = Stroke {
            width: weight * self.unit / self.scale,
            line_join: LineJoin::Round,
            ..Stroke::default()
        };
        self.pixmap.stroke_path(
            &path,
            &paint(color),
            &stroke,
            Transform::from_translate(0.5, 0.5).post_scale(self.scale, self.scale),
            None,
        );
    }
}

fn paint([r, g, b]: Color) -> Paint<'static> {
    let mut paint = Paint::default();
    paint.set_color_rgba8(r, g, b, 255);
    paint
}

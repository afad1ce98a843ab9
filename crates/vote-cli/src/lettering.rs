//! A line of text as a path, in the bundled font.

use skrifa::instance::{LocationRef, Size};
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, MetadataProvider};
use tiny_skia::{Path, PathBuilder};

pub(crate) struct Lettering {
    /// With the origin at its top left. Blank text has none.
    pub(crate) path: Option<Path>,
    pub(crate) size: [f32; 2],
}

impl Lettering {
    pub(crate) fn of(text: impl Iterator<Item = char>, pixels_an_em: f32) -> Self {
        let font = FontRef::new(dejavu::sans::regular()).expect("the bundled font is whole");
        let (size, style) = (Size::new(pixels_an_em), LocationRef::default());
        let line = font.metrics(size, style);
        let mut pen = Pen { path: PathBuilder::new(), left: 0.0, baseline: line.ascent };
        for glyph in text.map(|c| font.charmap().map(c).unwrap_or_default()) {
            if let Some(outline) = font.outline_glyphs().get(glyph) {
                outline.draw(size, &mut pen).expect("the bundled font is whole");
            }
            pen.left += font.glyph_metrics(size, style).advance_width(glyph).unwrap_or_default();
        }
        Self { path: pen.path.finish(), size: [pen.left, line.ascent - line.descent] }
    }
}

/// A font has y up from the baseline, and a picture has it down.
struct Pen {
    path: PathBuilder,
    left: f32,
    baseline: f32,
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.path.move_to(self.left + x, self.baseline - y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.path.line_to(self.left + x, self.baseline - y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let Self { left, baseline, .. } = *self;
        self.path.quad_to(left + x1, baseline - y1, left + x, baseline - y);
    }

    fn curve_to(&mut self, _: f32, _: f32, _: f32, _: f32, _: f32, _: f32) {
        unreachable!("a TrueType font has no cubic curves")
    }

    fn close(&mut self) {
        self.path.close();
    }
}

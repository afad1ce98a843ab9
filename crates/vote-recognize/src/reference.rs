//! What an index keeps of a picture.

use std::f32::consts::TAU;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use vote_features::Frame;

use crate::code::Code;
use crate::figure::Sketch;
use crate::portrait::Portrait;

/// The last format in which what is kept of a picture changed.
pub(crate) const CURRENT_DESCRIPTION: u8 = 3;

/// A picture as [`Index::describe`](crate::Index::describe) reduces it, ready to be added.
#[derive(Debug, Clone)]
pub struct Reference {
    pub(crate) size: [u32; 2],
    pub(crate) frames: Vec<PackedFrame>,
    pub(crate) codes: Vec<Code>,
    pub(crate) portrait: Box<Portrait>,
    /// Only a plain picture has one.
    pub(crate) sketch: Option<Box<Sketch>>,
    /// The format of the release that described it.
    pub(crate) described_in: u8,
    /// The fingerprint of the index that described it.
    pub(crate) described_by: u64,
    pub(crate) is_findable: bool,
}

impl Reference {
    /// False for a picture, such as a fine pattern, that was not found even in a copy of itself.
    pub fn is_findable(&self) -> bool {
        self.is_findable
    }
}

#[doc(hidden)]
impl Reference {
    /// The 128-bit code of each feature.
    pub fn codes(&self) -> &[[u64; 2]] {
        &self.codes
    }

    /// The codes, to be changed. This makes stand-ins for sizing a large catalogue.
    pub fn codes_mut(&mut self) -> &mut [[u64; 2]] {
        &mut self.codes
    }
}

/// A frame in six bytes, relative to the longer side of its picture.
#[derive(Debug, Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct PackedFrame {
    x: u16,
    y: u16,
    /// How far below the longer side the scale is, in twentieths of an octave.
    scale: u8,
    angle: u8,
}

const STEPS_PER_OCTAVE: f32 = 20.0;

static DIRECTIONS: LazyLock<[(f32, f32); 256]> =
    LazyLock::new(|| std::array::from_fn(|step| (step as f32 * (TAU / 256.0)).sin_cos()));
static SCALES: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|step| (-(step as f32) / STEPS_PER_OCTAVE).exp2()));

impl PackedFrame {
    pub(crate) fn new(frame: &Frame, size: [u32; 2]) -> Self {
        let side = size[0].max(size[1]) as f32;
        let position = |at: f32| (at / side * 65535.0).round() as u16;
        Self {
            x: position(frame.x),
            y: position(frame.y),
            scale: ((side / frame.scale).log2() * STEPS_PER_OCTAVE).round() as u8,
            angle: (frame.angle / TAU * 256.0).round() as u32 as u8,
        }
    }

    /// The sine and cosine of the angle.
    #[inline]
    pub(crate) fn direction(self) -> (f32, f32) {
        DIRECTIONS[usize::from(self.angle)]
    }

    #[inline]
    pub(crate) fn unpack(self, size: [u32; 2]) -> Frame {
        let side = size[0].max(size[1]) as f32;
        Frame {
            x: f32::from(self.x) * (side / 65535.0),
            y: f32::from(self.y) * (side / 65535.0),
            scale: side * SCALES[usize::from(self.scale)],
            angle: f32::from(self.angle) * (TAU / 256.0),
        }
    }
}

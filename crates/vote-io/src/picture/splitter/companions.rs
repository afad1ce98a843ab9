//! Telling the next frame from a preview, gain map or depth map that is appended to a photo.
//!
//! That a photo lists more pictures proves nothing, since editors drop them and keep the list.

use exif::{Context, In, Tag, Value};
use memchr::memmem;

use super::extent::{Ending, png_pixels};
use super::gap::Gap;
use super::marks::PNG_START;
use super::segments::{is_metadata, pixels, segments};

/// Far more pictures than a camera appends.
const MAX_AWAITED: usize = 1000;

// What the segments of each kind begin with.
const EXIF_NAME: &[u8] = b"Exif\0";
const MPF_NAME: &[u8] = b"MPF\0";
const XMP_NAME: &[u8] = b"http://ns.adobe.com/";

/// What a picture says of itself and of the pictures that are appended to it.
#[derive(Default)]
pub(super) struct Metadata {
    /// With the pictures that it has claimed.
    length: u64,
    /// 0 if its header is damaged.
    pixels: u64,
    is_cut: bool,
    has_exif: bool,
    /// Whether it is a JPEG with no metadata at all, as no program saves one.
    is_bare: bool,
    /// Whether it calls itself a gain map, or a later picture of a set.
    is_auxiliary: bool,
    /// Whether it calls itself the first picture of a set.
    is_primary: bool,
    /// The lengths of the listed pictures that have not come yet.
    awaited: Vec<u64>,
    /// Where listed pictures end if Pillow wrote the list. Its lengths are wrong from the third
    /// picture on, but each one plus the one before it is the position of that picture's end.
    ends_by_pillow: Vec<u64>,
}

impl Metadata {
    pub(super) fn of(bytes: &[u8], ending: Ending) -> Self {
        let is_cut = ending != Ending::Marked;
        let mut metadata = Self { length: bytes.len() as u64, is_cut, ..Self::default() };
        if bytes.starts_with(PNG_START) {
            return Self { pixels: png_pixels(bytes), ..metadata };
        }
        let header = bytes.get(2..).unwrap_or_default();
        (metadata.pixels, metadata.is_bare) = (pixels(header), true);
        for segment in segments(header).filter(|segment| is_metadata(segment.marker)) {
            metadata.is_bare = false;
            metadata.has_exif |= segment.contents.starts_with(EXIF_NAME);
            if let Some(directory) = segment.contents.strip_prefix(MPF_NAME) {
                metadata.read_multi_picture_directory(directory);
            } else if segment.contents.starts_with(XMP_NAME) {
                metadata.read_xmp(segment.contents);
            }
        }
        metadata
    }

    /// Whether `picture` is appended to this photo. `before` is the last bytes before it.
    pub(super) fn claims(&mut self, picture: &Self, gap: &Gap, before: &[u8]) -> bool {
        let may_have_set = self.is_primary || gap.broken_frames > 0;
        let says_so = picture.is_auxiliary && !picture.is_primary && may_have_set;
        let is_claimed = self.strike_off(picture)
            || self.ends_by_pillow.contains(&(self.length + picture.length))
            || self.awaits_whole_of(picture)
            || says_so
            || ends_with_trailer_label(before)
            || self.looks_like_preview(picture, gap, before);
        if is_claimed {
            self.length += picture.length;
            self.await_pictures(picture.awaited.clone());
        }
        is_claimed
    }

    /// Whether a picture of this length is awaited. From now on it is not.
    fn strike_off(&mut self, picture: &Self) -> bool {
        /// A listed length may include some padding.
        const MAX_PADDING: u64 = 16;
        let padding = if self.dwarfs(picture) { MAX_PADDING } else { 0 };
        let lengths = picture.length..=picture.length + padding;
        let place = self.awaited.iter().position(|length| lengths.contains(length));
        place.map(|place| self.awaited.remove(place)).is_some()
    }

    /// Whether `picture` is the start of a listed one. A cut frame would be as large as the photo.
    fn awaits_whole_of(&self, picture: &Self) -> bool {
        let is_smaller = (1..self.pixels).contains(&picture.pixels);
        picture.is_cut && is_smaller && self.awaited.iter().any(|&length| length > picture.length)
    }

    /// Older cameras list their previews only in their makers' private notes. A small frame could
    /// show any one of these signs, so it takes two.
    fn looks_like_preview(&self, picture: &Self, gap: &Gap, before: &[u8]) -> bool {
        let is_in_trailer = gap.is_foreign() && !has_trailer_ended(gap, before);
        let signs = [is_in_trailer, picture.is_bare, self.has_exif && !picture.has_exif];
        self.dwarfs(picture) && signs.into_iter().filter(|&sign| sign).count() >= 2
    }

    fn dwarfs(&self, picture: &Self) -> bool {
        (1..=self.pixels / 4).contains(&picture.pixels)
    }

    /// A Multi-Picture Format directory is laid out as EXIF is.
    fn read_multi_picture_directory(&mut self, directory: &[u8]) {
        const NUMBER_OF_IMAGES: u16 = 0xB001;
        const ENTRIES: u16 = 0xB002;
        let Ok(fields) = exif::Reader::new().read_raw(directory.to_vec()) else {
            self.is_primary = true;
            return;
        };
        let value = |tag| fields.get_field(Tag(Context::Tiff, tag), In::PRIMARY).map(|f| &f.value);
        match value(NUMBER_OF_IMAGES) {
            Some(_) => self.is_primary = true,
            None => self.is_auxiliary = true,
        }
        let Some(Value::Undefined(entries, _)) = value(ENTRIES) else { return };
        let number = if fields.little_endian() { u32::from_le_bytes } else { u32::from_be_bytes };
        // An entry is four words, of which the second is a length. The first is the photo's own.
        let lengths = entries.as_chunks().0.iter().skip(5).step_by(4);
        let lengths: Vec<u64> = lengths.map(|&length| number(length).into()).collect();
        self.ends_by_pillow = lengths.windows(2).map(|pair| pair[0] + pair[1]).collect();
        self.await_pictures(lengths);
    }

    /// Ultra HDR and Dynamic Depth list what they append in XMP, as attributes or as elements.
    fn read_xmp(&mut self, xmp: &[u8]) {
        const LENGTH: &[u8] = b"Item:Length";
        let lengths = memmem::find_iter(xmp, LENGTH).filter_map(|at| {
            let value = xmp[at + LENGTH.len()..].iter().skip_while(|b| b"=\"'> ".contains(b));
            let digits = value.take_while(|byte| byte.is_ascii_digit());
            digits.map(|&digit| char::from(digit)).collect::<String>().parse().ok()
        });
        let lengths: Vec<u64> = lengths.collect();
        self.is_primary |= !lengths.is_empty();
        self.await_pictures(lengths);
        let signs = [&b"hdrgm:GainMapMax"[..], b"apdi:AuxiliaryImageType"];
        self.is_auxiliary |= signs.iter().any(|sign| memmem::find(xmp, sign).is_some());
    }

    /// Adds a list. What an earlier list has too is the same picture.
    fn await_pictures(&mut self, mut lengths: Vec<u64>) {
        lengths.truncate(MAX_AWAITED.saturating_sub(self.awaited.len()));
        lengths.retain(|length| !self.awaited.contains(length));
        self.awaited.append(&mut lengths);
    }
}

/// Whether `gap`, which ends with `before`, holds what comes last in a photo's trailer.
pub(super) fn has_trailer_ended(gap: &Gap, before: &[u8]) -> bool {
    const SAMSUNG_END: &[u8] = b"SEFT";
    let padding = before.iter().rev().take_while(|&byte| Some(byte) == before.last()).count();
    let unpadded = &before[..before.len() - padding];
    gap.has_video() || before.ends_with(SAMSUNG_END) || unpadded.ends_with(SAMSUNG_END)
}

/// Whether `bytes` end as the head of an entry in Samsung's trailer: a name after its length.
fn ends_with_trailer_label(bytes: &[u8]) -> bool {
    let name = bytes.iter().rev().take_while(|byte| byte.is_ascii_graphic() || **byte == b' ');
    let length = name.count();
    length >= 4 && bytes[..bytes.len() - length].ends_with(&(length as u32).to_le_bytes())
}

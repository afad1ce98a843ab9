//! HEIF, the container of HEIC and AVIF. Each of its pictures is an item.

#[cfg(feature = "avif")]
mod av1;
#[cfg(feature = "avif")]
mod avif;
#[cfg(feature = "heic")]
mod heic;

use heifer_isobmff::{Error, HeifFile, ItemId};
use image::RgbaImage;
use vote_core::Picture;

use super::error::{PictureProblem, check_size, guarded, undecodable, unsupported};
use super::samples;

/// How a file's pictures are coded.
#[derive(Clone, Copy)]
pub(super) enum Coding {
    Heic,
    Avif,
}

/// Gives one item of a file, upright. It is handed the file's bytes too.
type Decoder = fn(&HeifFile, ItemId, &[u8]) -> Result<RgbaImage, PictureProblem>;

/// The file's main picture.
pub(super) fn decode(bytes: &[u8], coding: Coding) -> Result<Picture, PictureProblem> {
    decode_item(bytes, coding, None)
}

/// The main picture, then the others that are not its thumbnails, tiles or maps.
pub(super) fn pictures(
    bytes: Vec<u8>,
    coding: Coding,
) -> Result<impl Iterator<Item = Result<Picture, PictureProblem>>, PictureProblem> {
    coding.decoder()?;
    let file = open(&bytes, coding)?;
    let mut items = file.top_level_image_ids();
    items.sort_by_key(|&item| item != file.primary_id);
    let unread = is_animated(&bytes)
        .then(|| Err(unsupported(format!("the rest of an animated {}", coding.name()))));
    let decode = move |item| guarded(|| decode_item(&bytes, coding, Some(item)));
    Ok(items.into_iter().map(decode).chain(unread))
}

fn decode_item(
    bytes: &[u8],
    coding: Coding,
    item: Option<ItemId>,
) -> Result<Picture, PictureProblem> {
    let decoder = coding.decoder()?;
    let file = open(bytes, coding)?;
    let item = item.unwrap_or(file.primary_id);
    if let Some((width, height)) = file.image_size(item).map_err(|error| coding.problem(error))? {
        check_size(width.into(), height.into(), bytes.len() as u64)?;
    }
    let mut image = decoder(&file, item, bytes)?;
    if !file.referenced_items(item, b"prem").is_empty() {
        samples::unpremultiply(&mut image, 4);
    }
    samples::picture(image.width() as usize, 4, image.into_raw())
}

fn open(bytes: &[u8], coding: Coding) -> Result<HeifFile<'_>, PictureProblem> {
    HeifFile::parse(bytes).map_err(|error| match error {
        Error::MissingBox(_) if is_animated(bytes) => {
            unsupported(format!("an animated {} with no still picture", coding.name()))
        }
        other => coding.problem(other),
    })
}

fn is_animated(bytes: &[u8]) -> bool {
    matches!(bytes.get(8..12), Some(b"avis" | b"hevc" | b"hevx" | b"msf1"))
}

impl Coding {
    /// That of a file which begins with `start`, if the brands there are HEIF's.
    pub(super) fn of(start: &[u8]) -> Option<Self> {
        let ([length, kind, brands @ ..], _) = start.as_chunks::<4>() else { return None };
        if kind != b"ftyp" {
            return None;
        }
        let count = (u32::from_be_bytes(*length) as usize / 4).saturating_sub(2);
        let is_avif = |brand: &[u8; 4]| matches!(brand, b"avif" | b"avis");
        match brands.first()? {
            brand if is_avif(brand) => Some(Self::Avif),
            b"mif1" | b"msf1" if brands.iter().take(count).any(is_avif) => Some(Self::Avif),
            b"heic" | b"heix" | b"hevc" | b"hevx" | b"mif1" | b"msf1" => Some(Self::Heic),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Heic => "HEIC",
            Self::Avif => "AVIF",
        }
    }

    fn decoder(self) -> Result<Decoder, PictureProblem> {
        match self {
            #[cfg(feature = "heic")]
            Self::Heic => Ok(heic::decode),
            #[cfg(feature = "avif")]
            Self::Avif => Ok(avif::decode),
            #[cfg(not(all(feature = "heic", feature = "avif")))]
            _ => Err(unsupported(self.name())),
        }
    }

    fn problem(self, error: Error) -> PictureProblem {
        match error {
            Error::Unimplemented(what) => self.lacks(what),
            _ => undecodable(self.name()),
        }
    }

    fn lacks(self, what: &str) -> PictureProblem {
        unsupported(format!("this kind of {} ({what})", self.name()))
    }
}

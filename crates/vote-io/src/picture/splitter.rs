//! Cutting a stream of JPEG or PNG pictures into files, without reading past the end of each.

use std::io::{self, BufRead, ErrorKind, Read};

use exif::{Context, In, Tag};

/// The headers between the parts of an MJPEG stream are shorter. More is a trailer, such as a video.
const MAX_GAP: usize = 256;
/// What a stream can make the program hold.
const MAX_BYTES: u64 = 1 << 31;
const JPEG: [u8; 2] = [0xFF, 0xD8];
const PNG: [u8; 4] = *b"\x89PNG";

pub(super) struct Splitter<R> {
    source: io::Take<R>,
    /// Whether more pictures can follow a trailer. In a file, what follows is part of it.
    is_stream: bool,
    /// Whether the last picture was cut short by the start of the next.
    has_begun: bool,
    /// How many of the next pictures belong to the last one, as previews and gain maps do.
    companions: u32,
}

impl<R: BufRead> Splitter<R> {
    pub(super) fn new(source: R, is_stream: bool) -> Self {
        Self { source: source.take(MAX_BYTES), is_stream, has_begun: false, companions: 0 }
    }

    /// The next picture's bytes. The last may be cut short, which is for its decoder to say.
    pub(super) fn next(&mut self) -> io::Result<Option<Vec<u8>>> {
        loop {
            self.source.set_limit(MAX_BYTES);
            let Some((mut bytes, gap)) = self.next_signature()? else { return Ok(None) };
            let is_companion = self.companions > 0;
            self.companions = self.companions.saturating_sub(1);
            let read = if bytes == JPEG {
                self.rest_of_jpeg(&mut bytes, is_companion)
            } else {
                self.rest_of_png(&mut bytes)
            };
            match read {
                Err(error) if error.kind() != ErrorKind::UnexpectedEof => return Err(error),
                _ if self.source.limit() == 0 => {
                    return Err(io::Error::other("a picture of the stream is over 2 GB"));
                }
                _ => (),
            }
            // A trailer holds a JPEG's first two bytes by chance.
            let is_real = gap <= MAX_GAP
                || bytes.starts_with(&PNG)
                || matches!(bytes.get(6..10), Some(b"JFIF" | b"Exif"));
            if is_real && !is_companion {
                return Ok(Some(bytes));
            }
        }
    }

    /// The first bytes of the next picture, and how many came before them.
    fn next_signature(&mut self) -> io::Result<Option<(Vec<u8>, usize)>> {
        if std::mem::take(&mut self.has_begun) {
            return Ok(Some((JPEG.to_vec(), 0)));
        }
        let mut last = [0; 4];
        for gap in (0..).take_while(|&gap| self.is_stream || gap <= MAX_GAP) {
            let Some(byte) = self.source.by_ref().bytes().next().transpose()? else { break };
            last = [last[1], last[2], last[3], byte];
            if last == PNG {
                return Ok(Some((PNG.to_vec(), gap)));
            }
            if last[2..] == JPEG && self.source.fill_buf()?.first() == Some(&0xFF) {
                return Ok(Some((JPEG.to_vec(), gap)));
            }
        }
        Ok(None)
    }

    fn rest_of_jpeg(&mut self, bytes: &mut Vec<u8>, is_companion: bool) -> io::Result<()> {
        loop {
            self.source.read_until(0xFF, bytes)?;
            let mut marker = 0xFF;
            while marker == 0xFF {
                marker = self.take(1, bytes)?[0];
            }
            match marker {
                0xD9 => return Ok(()),
                0xD8 => {
                    bytes.truncate(bytes.len() - JPEG.len());
                    self.has_begun = true;
                    return Ok(());
                }
                0x00 | 0x01 | 0xD0..=0xD7 => (),
                _ => {
                    let length = big_endian(self.take(2, bytes)?);
                    let segment = self.take(length.saturating_sub(2), bytes)?;
                    if let Some(directory) =
                        segment.strip_prefix(b"MPF\0").filter(|_| !is_companion)
                    {
                        self.companions = pictures_listed(directory).unwrap_or(1).saturating_sub(1);
                    }
                }
            }
        }
    }

    fn rest_of_png(&mut self, bytes: &mut Vec<u8>) -> io::Result<()> {
        self.take(4, bytes)?;
        loop {
            let (length, kind) = self.take(8, bytes)?.split_at(4);
            let (length, is_last) = (big_endian(length), kind == b"IEND");
            self.take(length + 4, bytes)?;
            if is_last {
                return Ok(());
            }
        }
    }

    /// Moves `count` bytes to the end of `bytes`, and shows them.
    fn take<'a>(&mut self, count: u64, bytes: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
        let read = self.source.by_ref().take(count).read_to_end(bytes)?;
        if read as u64 == count {
            Ok(&bytes[bytes.len() - read..])
        } else {
            Err(ErrorKind::UnexpectedEof.into())
        }
    }
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// The number of images in a Multi-Picture Format directory, which is laid out as EXIF is.
fn pictures_listed(directory: &[u8]) -> Option<u32> {
    let fields = exif::Reader::new().read_raw(directory.to_vec()).ok()?;
    fields.get_field(Tag(Context::Tiff, 0xB001), In::PRIMARY)?.value.get_uint(0)
}

//! Pictures as people really save them.
#![cfg(feature = "pictures")]

use std::fs;
use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use vote_core::Picture;
use vote_io::picture::{self, PictureProblem};

const WIDTH: u32 = 50;
const HEIGHT: u32 = 30;

/// Smooth, so that lossy formats keep it, and with few enough colours for a palette.
fn plain() -> RgbImage {
    RgbImage::from_fn(WIDTH, HEIGHT, |x, y| {
        Rgb([(60 + x / 3 * 6) as u8, (50 + y / 3 * 9) as u8, 120])
    })
}

fn saved(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn jpeg(
    pixels: &[u8],
    color: ColorType,
    set_up: impl FnOnce(&mut Encoder<&mut Vec<u8>>),
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, 97);
    set_up(&mut encoder);
    encoder.encode(pixels, WIDTH as u16, HEIGHT as u16, color).unwrap();
    bytes
}

#[track_caller]
fn assert_shows(picture: &Picture, expected: &RgbImage, name: &str) {
    let size = (picture.gray.width() as u32, picture.gray.height() as u32);
    assert_eq!(size, expected.dimensions(), "{name}");
    for (x, y, Rgb(expected)) in expected.enumerate_pixels() {
        let found = picture.rgb_at(x as f32, y as f32);
        assert!(
            (0..3).all(|c| (found[c] - f32::from(expected[c])).abs() < 8.0),
            "{name} at {x}, {y}: {found:?}"
        );
    }
}

fn palette_png() -> Vec<u8> {
    let mut palette: Vec<[u8; 3]> = plain().pixels().map(|pixel| pixel.0).collect();
    palette.sort_unstable();
    palette.dedup();
    let indices: Vec<u8> =
        plain().pixels().map(|p| palette.binary_search(&p.0).unwrap() as u8).collect();
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.as_flattened());
    encoder.write_header().unwrap().write_image_data(&indices).unwrap();
    bytes
}

#[test]
fn every_format_gives_the_plain_picture() {
    let cmyk: Vec<u8> = plain().pixels().flat_map(|&Rgb([r, g, b])| [!r, !g, !b, 0]).collect();
    let files = [
        ("JPEG", jpeg(&plain(), ColorType::Rgb, |_| ())),
        (
            "4:2:0 JPEG",
            jpeg(&plain(), ColorType::Rgb, |e| e.set_sampling_factor(SamplingFactor::R_4_2_0)),
        ),
        ("progressive JPEG", jpeg(&plain(), ColorType::Rgb, |e| e.set_progressive(true))),
        (
            "JPEG with a trailer",
            [jpeg(&plain(), ColorType::Rgb, |_| ()), b"a phone's video".to_vec()].concat(),
        ),
        ("CMYK JPEG", jpeg(&cmyk, ColorType::Cmyk, |_| ())),
        ("YCCK JPEG", jpeg(&cmyk, ColorType::CmykAsYcck, |_| ())),
        ("PNG", saved(plain(), ImageFormat::Png)),
        ("palette PNG", palette_png()),
        ("16-bit PNG", saved(DynamicImage::from(plain()).into_rgb16(), ImageFormat::Png)),
        ("WebP", saved(plain(), ImageFormat::WebP)),
        ("TIFF", saved(plain(), ImageFormat::Tiff)),
        ("BMP", saved(plain(), ImageFormat::Bmp)),
        ("GIF", saved(plain(), ImageFormat::Gif)),
        ("PNM", saved(plain(), ImageFormat::Pnm)),
    ];
    for (name, bytes) in files {
        assert_shows(&picture::decode(&bytes).expect(name), &plain(), name);
    }
    let gray = DynamicImage::from(plain()).grayscale();
    let picture = picture::decode(&jpeg(gray.as_bytes(), ColorType::Luma, |_| ())).unwrap();
    assert_shows(&picture, &gray.into_rgb8(), "grey JPEG");
}

#[test]
fn transparency_is_laid_over_white() {
    let ink = RgbaImage::from_fn(3, 1, |x, _| Rgba([0, 0, 0, [255, 128, 0][x as usize]]));
    let gray_ink = DynamicImage::from(ink.clone()).into_luma_alpha8();
    for bytes in [saved(ink, ImageFormat::Png), saved(gray_ink, ImageFormat::Png)] {
        assert_eq!(picture::decode(&bytes).unwrap().gray.pixels(), [0, 127, 255]);
    }
}

#[test]
fn exif_orientation_is_applied() {
    let stored = DynamicImage::from(plain());
    let upright = [
        (2, stored.fliph()),
        (3, stored.rotate180()),
        (6, stored.rotate90()),
        (8, stored.rotate270()),
    ];
    for (tag, expected) in upright {
        let exif = [
            b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0",
            &[tag, 0, 0, 0, 0, 0, 0, 0][..],
        ]
        .concat();
        let bytes = jpeg(&plain(), ColorType::Rgb, |e| e.add_app_segment(1, exif).unwrap());
        assert_shows(
            &picture::decode(&bytes).unwrap(),
            &expected.into_rgb8(),
            &format!("orientation {tag}"),
        );
    }
}

#[test]
fn a_file_cut_short_is_damaged() {
    let progressive = jpeg(&plain(), ColorType::Rgb, |e| e.set_progressive(true));
    for whole in
        [jpeg(&plain(), ColorType::Rgb, |_| ()), progressive, saved(plain(), ImageFormat::Png)]
    {
        for length in 16..whole.len() - 24 {
            let problem = picture::decode(&whole[..length]).err();
            assert!(
                matches!(problem, Some(PictureProblem::Damaged { .. })),
                "{length} of {}",
                whole.len()
            );
        }
    }
}

#[test]
fn a_header_past_the_pixel_limit_is_refused() {
    let mut huge_jpeg = jpeg(&plain(), ColorType::Rgb, |_| ());
    let frame = huge_jpeg.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    huge_jpeg[frame + 5..frame + 9].fill(0xF0);
    for bytes in [&huge_jpeg[..], b"P5 100000 100000 255 "] {
        assert!(matches!(picture::decode(bytes), Err(PictureProblem::TooLarge { .. })));
    }
}

#[test]
fn heic_and_avif_are_refused_by_name() {
    for (brand, name) in [("heic", "HEIC"), ("mif1", "HEIC"), ("avif", "AVIF")] {
        let problem =
            picture::decode(format!("\0\0\0\x18ftyp{brand}\0\0\0\0").as_bytes()).unwrap_err();
        assert!(problem.to_string().starts_with(name), "{problem}");
    }
}

#[test]
fn a_gallery_is_listed_by_contents_and_names() {
    let folder = tempfile::tempdir().unwrap();
    let png = saved(plain(), ImageFormat::Png);
    for name in ["books/v1.2.JPG", "no_extension", ".thumbnails/a.png", "books/._b.jpg"] {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, &png).unwrap();
    }
    for (name, text) in [("notes.txt", "BMW manuals"), (".DS_Store", "Bud1"), ("broken.jpg", "")] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let files: Vec<_> = picture::list(folder.path()).into_iter().map(Result::unwrap).collect();
    assert_eq!(
        files.iter().map(|file| &file.id).collect::<Vec<_>>(),
        ["books/v1.2", "broken", "no_extension"]
    );
    assert_shows(&picture::read(&files[0].path).unwrap(), &plain(), "a PNG named .JPG");
    assert_eq!(picture::list(&files[0].path)[0].as_ref().unwrap().id, "v1.2");
}

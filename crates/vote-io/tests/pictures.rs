//! Pictures as people really save them.
#![cfg(feature = "pictures")]

use std::fs;
use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb, RgbImage, Rgba, RgbaImage};
use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use vote_core::Picture;
use vote_io::picture::{self, Frames, PictureProblem};
use vote_io::source::Source;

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

fn without_last(count: usize, mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - count);
    bytes
}

fn twelve_bits() -> image::ImageBuffer<Rgb<u16>, Vec<u16>> {
    image::ImageBuffer::from_fn(WIDTH, HEIGHT, |x, y| {
        Rgb(plain()[(x, y)].0.map(|shade| 16 * u16::from(shade)))
    })
}

fn big_tiff_with_thumbnail() -> Vec<u8> {
    use tiff::encoder::{TiffEncoder, colortype::RGB8};
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new_big(&mut bytes).unwrap();
    let mut thumbnail = encoder.new_image::<RGB8>(2, 1).unwrap();
    thumbnail.encoder().write_tag(tiff::tags::Tag::NewSubfileType, 1u32).unwrap();
    thumbnail.write_data(&[9; 6]).unwrap();
    encoder.write_image::<RGB8>(WIDTH, HEIGHT, &plain()).unwrap();
    bytes.into_inner()
}

fn palette_tiff() -> Vec<u8> {
    use tiff::encoder::{TiffEncoder, colortype::Gray8};
    use tiff::tags::Tag;
    let colour =
        |index: u32| plain()[((index % 17 * 3).min(WIDTH - 1), (index / 17 * 3).min(HEIGHT - 1))].0;
    let palette: Vec<u16> =
        (0..768).map(|at| 257 * u16::from(colour(at % 256)[at as usize / 256])).collect();
    let indices: Vec<u8> =
        plain().enumerate_pixels().map(|(x, y, _)| (y / 3 * 17 + x / 3) as u8).collect();
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<Gray8>(WIDTH, HEIGHT).unwrap();
    image.encoder().write_tag(Tag::PhotometricInterpretation, 3u16).unwrap();
    image.encoder().write_tag(Tag::ColorMap, &palette[..]).unwrap();
    image.write_data(&indices).unwrap();
    bytes.into_inner()
}

#[test]
fn every_page_and_frame_is_given_in_order() {
    let pages = [plain(), image::imageops::flip_horizontal(&plain())];
    let mut tiff = Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut tiff).unwrap();
    pages.iter().for_each(|page| {
        encoder.write_image::<tiff::encoder::colortype::RGB8>(WIDTH, HEIGHT, page).unwrap()
    });
    let mut gif = Vec::new();
    let frames = pages.clone().map(|page| image::Frame::new(DynamicImage::from(page).into_rgba8()));
    image::codecs::gif::GifEncoder::new(&mut gif).encode_frames(frames).unwrap();
    let jpegs =
        pages.each_ref().map(|page| jpeg(page, ColorType::Rgb, |e| e.set_restart_interval(2)));
    let pngs = pages.clone().map(|page| saved(page, ImageFormat::Png));
    let files = [
        ("TIFF", tiff.into_inner()),
        ("GIF", gif),
        ("MJPEG", jpegs.join(&b"\r\n--frame\r\n\r\n"[..])),
        ("PNGs", pngs.concat()),
    ];
    for (name, bytes) in files {
        let frames: Vec<_> =
            Frames::of(Source::from_bytes(bytes), name.as_ref()).unwrap().collect();
        assert_eq!(
            frames.iter().map(|frame| frame.number).collect::<Vec<_>>(),
            [Some(1), Some(2)],
            "{name}"
        );
        frames
            .into_iter()
            .zip(&pages)
            .for_each(|(frame, page)| assert_shows(&frame.picture.unwrap(), page, name));
    }
}

#[test]
fn a_gain_map_is_no_frame() {
    let two_pictures = b"MPF\0II*\0\x08\0\0\0\x01\0\x01\xB0\x04\0\x01\0\0\0\x02\0\0\0\0\0\0\0";
    let xmp = b"http://ns.adobe.com/xap/1.0/\0<rdf:Description hdrgm:GainMapMax='2'/>";
    let map = jpeg(&plain(), ColorType::Rgb, |e| e.add_app_segment(1, xmp.to_vec()).unwrap());
    let photo =
        jpeg(&plain(), ColorType::Rgb, |e| e.add_app_segment(2, two_pictures.to_vec()).unwrap());
    let numbers = |parts: [&[u8]; 2]| {
        let frames = Frames::of(Source::from_bytes(parts.concat()), "a".as_ref()).unwrap();
        frames.map(|frame| frame.number).collect::<Vec<_>>()
    };
    assert_eq!(numbers([&photo, &map]), [None]);
    assert_eq!(numbers([&photo, &photo]), [Some(1), Some(2)], "the count is stale");
}

#[test]
fn a_cut_frame_is_damaged_whatever_follows_it() {
    for whole in [jpeg(&plain(), ColorType::Rgb, |_| ()), saved(plain(), ImageFormat::Png)] {
        for between in [&[][..], &[0; 4000], b"\r\n--a\r\nContent-Type: image/jpeg\r\n\r\n"] {
            let are_sound = |second: &[u8]| {
                let stream = Source::from_bytes([&whole, second, &whole].join(between));
                let frames = Frames::of(stream, "a".as_ref()).unwrap();
                frames.map(|frame| frame.picture.is_ok()).collect::<Vec<_>>()
            };
            for length in 16..whole.len() - 40 {
                assert_eq!(are_sound(&whole[..length]), [true, false, true], "{length} bytes");
            }
            let end_marker = if whole[0] == 0xFF { 2 } else { 12 };
            assert_eq!(are_sound(&whole[..whole.len() - end_marker]), [true; 3]);
        }
    }
}

#[test]
fn an_orientation_is_found_however_it_is_stored() {
    let as_long = b"Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x04\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let twice = jpeg(&plain(), ColorType::Rgb, |e| {
        e.add_app_segment(1, as_long.to_vec()).unwrap();
        e.add_app_segment(1, b"Exif\0\0II*\0\x08\0\0\0\0\0\0\0\0\0".to_vec()).unwrap();
    });
    let mut after_the_pixels = Vec::new();
    let mut encoder = png::Encoder::new(&mut after_the_pixels, WIDTH, HEIGHT);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&plain()).unwrap();
    writer.write_chunk(png::chunk::eXIf, &as_long[6..]).unwrap();
    writer.finish().unwrap();
    let mut webp = Vec::new();
    let mut encoder = image::codecs::webp::WebPEncoder::new_lossless(&mut webp);
    image::ImageEncoder::set_exif_metadata(&mut encoder, as_long.to_vec()).unwrap();
    plain().write_with_encoder(encoder).unwrap();
    for (name, bytes) in [("JPEG", twice), ("PNG", after_the_pixels), ("WebP", webp)] {
        assert_shows(&picture::decode(&bytes).unwrap(), &image::imageops::rotate90(&plain()), name);
    }
}

/// A small file of a kind that no Rust encoder here writes. Each shows [`plain`].
fn fixture(name: &str) -> Vec<u8> {
    fs::read(format!("{}/tests/pictures/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[track_caller]
fn assert_fixture_shows(name: &str, expected: &RgbImage) {
    assert_shows(&picture::decode(&fixture(name)).expect(name), expected, name);
}

fn pictures_of(bytes: Vec<u8>) -> Vec<Result<Picture, PictureProblem>> {
    let frames = Frames::of(Source::from_bytes(bytes), "a".as_ref()).unwrap();
    frames.map(|frame| frame.picture.map_err(|error| error.problem)).collect()
}

/// [`plain`] at half opacity, over white.
fn faded() -> RgbImage {
    RgbImage::from_fn(WIDTH, HEIGHT, |x, y| Rgb(plain()[(x, y)].0.map(|shade| 128 + shade / 2)))
}

fn tiff_with(tag: tiff::tags::Tag, value: u16, rgba: &[u8]) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut bytes).unwrap();
    let mut image = encoder.new_image::<tiff::encoder::colortype::RGBA8>(WIDTH, HEIGHT).unwrap();
    image.encoder().write_tag(tag, value).unwrap();
    image.write_data(rgba).unwrap();
    bytes.into_inner()
}

/// A JPEG with `bytes` written into its frame header, so far from the start of its marker.
fn jpeg_with_header(offset: usize, bytes: &[u8]) -> Vec<u8> {
    let mut file = jpeg(&plain(), ColorType::Rgb, |_| ());
    let frame = file.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap();
    file[frame + offset..][..bytes.len()].copy_from_slice(bytes);
    file
}

#[cfg(feature = "heic")]
#[test]
fn heic_gives_the_plain_picture() {
    for name in ["plain.heic", "hlg.heic", "pq.heic", "two.heic"] {
        assert_fixture_shows(name, &plain());
    }
    let luma = Picture::from_rgb(WIDTH as usize, &plain()).unwrap().gray.into_pixels();
    let gray = RgbImage::from_fn(WIDTH, HEIGHT, |x, y| Rgb([luma[(y * WIDTH + x) as usize]; 3]));
    assert_fixture_shows("gray_profile.heic", &gray);
}

#[cfg(feature = "heic")]
#[test]
fn a_heic_gives_its_main_picture_and_then_the_others() {
    let [Ok(main), Ok(other)] = &pictures_of(fixture("two.heic"))[..] else { panic!("not two") };
    assert_shows(main, &plain(), "the main picture, stored second");
    assert_shows(other, &image::imageops::rotate180(&plain()), "the other");
}

#[cfg(feature = "avif")]
#[test]
fn avif_gives_the_plain_picture() {
    use image::imageops::{crop_imm, flip_horizontal, rotate270};
    assert_fixture_shows("ten_bits.avif", &plain());
    assert_fixture_shows("odd_with_profile.avif", &crop_imm(&plain(), 0, 0, 49, 29).to_image());
    let cropped = crop_imm(&plain(), 4, 2, 40, 20).to_image();
    assert_fixture_shows("turned.avif", &flip_horizontal(&rotate270(&cropped)));
    let small = plain();
    assert_fixture_shows("grid.avif", &RgbImage::from_fn(128, 64, |x, y| small[(x / 3, y / 3)]));
    assert_fixture_shows("alpha.avif", &faded());
    assert_fixture_shows("premultiplied.avif", &faded());
}

#[cfg(feature = "avif")]
#[test]
fn an_animated_avif_says_that_only_its_still_is_read() {
    let [Ok(still), Err(rest)] = &pictures_of(fixture("animated.avif"))[..] else {
        panic!("not a picture and a refusal")
    };
    assert_shows(still, &plain(), "the still");
    assert!(rest.to_string().starts_with("the rest of an animated AVIF"), "{rest}");
}

#[cfg(feature = "avif")]
#[test]
fn a_cut_or_huge_avif_is_refused() {
    let mut whole = fixture("alpha.avif");
    for length in 12..whole.len() {
        let problem = picture::decode(&whole[..length]).err();
        assert!(matches!(problem, Some(PictureProblem::Damaged { .. })), "{length} bytes");
    }
    let size = whole.windows(4).position(|kind| kind == b"ispe").unwrap() + 8;
    whole[size..size + 8].fill(0xF0);
    assert!(matches!(picture::decode(&whole), Err(PictureProblem::TooLarge { .. })));
}

#[test]
fn a_tiff_may_be_premultiplied_or_in_planes_of_tiles() {
    let half: Vec<u8> =
        plain().pixels().flat_map(|&Rgb([r, g, b])| [r / 2, g / 2, b / 2, 128]).collect();
    let premultiplied = tiff_with(tiff::tags::Tag::ExtraSamples, 1, &half);
    assert_shows(&picture::decode(&premultiplied).unwrap(), &faded(), "premultiplied");
    assert_fixture_shows("planar_lzw_tiles.tif", &plain());
}

#[test]
fn a_jpeg_may_have_a_trailer_in_place_of_its_end() {
    let files = [
        jpeg(&plain(), ColorType::Rgb, |_| ()),
        jpeg(&plain(), ColorType::Rgb, |e| e.set_progressive(true)),
        jpeg(&plain(), ColorType::Rgb, |e| e.set_restart_interval(1)),
    ];
    let trailers: [&[u8]; 4] =
        [b"", b"\0\0\x01\x0AUTC\xFF\x63SEFT", b"\xFF\xE1\x10\0", &[0xFF; 99]];
    for whole in files {
        let expected = picture::decode(&whole).unwrap();
        for trailer in trailers {
            let bytes = [&whole[..whole.len() - 2], trailer].concat();
            assert!(picture::decode(&bytes).unwrap() == expected, "{trailer:?}");
            assert!(matches!(&pictures_of(bytes)[..], [Ok(only)] if *only == expected));
        }
        for after_cut in [trailers[1], &[0; 4000]] {
            let problem = picture::decode(&[&whole[..whole.len() - 80], after_cut].concat()).err();
            assert!(matches!(problem, Some(PictureProblem::Damaged { .. })));
        }
    }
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
        ("JPEG with no end", without_last(2, jpeg(&plain(), ColorType::Rgb, |_| ()))),
        ("PNG with no end", without_last(12, saved(plain(), ImageFormat::Png))),
        ("12 bits in a 16-bit PNG", saved(twelve_bits(), ImageFormat::Png)),
        ("12 bits in a 16-bit TIFF", saved(twelve_bits(), ImageFormat::Tiff)),
        ("float TIFF", saved(DynamicImage::from(plain()).into_rgb32f(), ImageFormat::Tiff)),
        ("BigTIFF after its thumbnail", big_tiff_with_thumbnail()),
        ("palette TIFF", palette_tiff()),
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
    let restarting = jpeg(&plain(), ColorType::Rgb, |e| e.set_restart_interval(1));
    for whole in [
        jpeg(&plain(), ColorType::Rgb, |_| ()),
        progressive,
        restarting,
        saved(plain(), ImageFormat::Png),
    ] {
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
    let huge_jpeg = jpeg_with_header(5, &[0xF0; 4]);
    for bytes in [&huge_jpeg[..], b"P5 100000 100000 255 "] {
        assert!(matches!(picture::decode(bytes), Err(PictureProblem::TooLarge { .. })));
    }
}

#[test]
fn a_rare_form_is_refused_by_name() {
    use tiff::tags::Tag;
    let rgba = DynamicImage::from(plain()).into_rgba8();
    let files = [
        ("JPEG XL", b"\xFF\x0A\xFA\x7F".to_vec()),
        ("JPEG XL", b"\0\0\0\x0CJXL \r\n\x87\n".to_vec()),
        ("JPEG 2000", b"\0\0\0\x0CjP  \r\n\x87\n".to_vec()),
        ("JPEG-LS", jpeg_with_header(1, &[0xF7])),
        ("arithmetic", jpeg_with_header(1, &[0xC9])),
        ("12-bit", jpeg_with_header(4, &[12])),
        ("fill order", tiff_with(Tag::FillOrder, 2, &rgba)),
        ("fax", tiff_with(Tag::Compression, 3, &rgba)),
        ("zstd", tiff_with(Tag::Compression, 50000, &rgba)),
    ];
    for (name, bytes) in files {
        let problem = picture::decode(&bytes).unwrap_err();
        let is_named =
            matches!(&problem, PictureProblem::Unsupported { format } if format.contains(name));
        assert!(is_named, "{name}: {problem}");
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

//! Streams that are put together from known frames, sound and damaged.

use std::cell::Cell;
use std::collections::VecDeque;
use std::io::{self, Cursor, Read};
use std::rc::Rc;

use jpeg_encoder::{ColorType, Encoder};
use vote_core::Stream;

use super::{MAX_IN_TRAILER, Splitter};

const PART_HEADER: &[u8] = b"\r\n--frame\r\nContent-type: image/jpeg\r\nX-Time: 12\r\n\r\n";

/// A picture, and what its camera put after it.
#[derive(Clone)]
struct Shot {
    picture: Vec<u8>,
    trailer: Vec<u8>,
}

fn noise(random: &mut Stream, count: usize) -> Vec<u8> {
    (0..count).map(|_| random.bits() as u8).collect()
}

fn jpeg(random: &mut Stream, side: u16, segments: &[(u8, &[u8])]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = Encoder::new(&mut bytes, 40 + random.below(60) as u8);
    encoder.set_progressive(random.below(3) == 0);
    encoder.set_restart_interval(random.below(3) as u16);
    for &(number, contents) in segments {
        encoder.add_app_segment(number, contents.to_vec()).unwrap();
    }
    let pixels = noise(random, 3 * usize::from(side * side));
    encoder.encode(&pixels, side, side, ColorType::Rgb).unwrap();
    bytes
}

fn without_jfif(jpeg: &[u8]) -> Vec<u8> {
    [&jpeg[..2], &jpeg[20..]].concat()
}

fn png(random: &mut Stream, exif: Option<&[u8]>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, 48, 48).write_header().unwrap();
    if let Some(exif) = exif {
        writer.write_chunk(png::chunk::eXIf, exif).unwrap();
    }
    writer.write_image_data(&noise(random, 48 * 48)).unwrap();
    writer.finish().unwrap();
    bytes
}

fn exif_with(thumbnail: &[u8]) -> Vec<u8> {
    let field = b"Exif\0\0II*\0\x08\0\0\0\x01\0\x02\x02\x04\0\x01\0\0\0";
    [field, &(thumbnail.len() as u32).to_le_bytes()[..], &[0; 4], thumbnail].concat()
}

fn multi_picture_directory(appended_lengths: &[usize]) -> Vec<u8> {
    let count = 1 + appended_lengths.len();
    let fields = [0xB001_0004, 1, count, 0xB002_0007, 16 * count, 38, 0];
    let entries = [0].iter().chain(appended_lengths).flat_map(|&length| [0, length, 0, 0]);
    let words = fields.into_iter().chain(entries).flat_map(|word| (word as u32).to_be_bytes());
    b"MPF\0MM\0*\0\0\0\x08\0\x02".iter().copied().chain(words).collect()
}

fn video(samples: &[u8]) -> Vec<u8> {
    let length = (samples.len() as u32 + 8).to_be_bytes();
    [b"\0\0\0\x10ftypmp42\0\0\0\0", &length[..], b"mdat", samples, b"\0\0\0\x08moov"].concat()
}

/// One of each kind, with pixels of its own.
fn shots(random: &mut Stream) -> Vec<Shot> {
    let small = jpeg(random, 16, &[]);
    // Listed pictures are known by their lengths, so no frame may be as long as these.
    let (twin, map) = (jpeg(random, 48, &[(9, &[1; 9000])]), png(random, Some(&[1; 9000])));
    let (exif, directory) = (exif_with(&small), multi_picture_directory(&[twin.len()]));
    let xmp = format!("http://ns.adobe.com/xap/1.0/\0<Item Item:Length=\"{}\"/>", map.len());
    let false_marks = b"\xFF\x11\xFF\xD9\xFF\xD8\xFF\xE5\xFF\xF0";
    let samples = [&noise(random, 3000)[..], false_marks, &noise(random, 500)].concat();
    let shots = [
        (jpeg(random, 48, &[]), vec![]),
        (without_jfif(&jpeg(random, 48, &[])), vec![]),
        (without_jfif(&jpeg(random, 48, &[(9, b"an unusual first segment")])), vec![]),
        (jpeg(random, 48, &[(1, &exif)]), vec![]),
        (png(random, None), vec![]),
        (png(random, Some(&exif[6..])), vec![]),
        // The picture that this one lists is gone.
        (jpeg(random, 48, &[(2, &directory)]), vec![]),
        (jpeg(random, 48, &[(2, &directory)]), twin.clone()),
        (jpeg(random, 48, &[(1, xmp.as_bytes())]), map),
        (jpeg(random, 48, &[(1, &exif)]), without_jfif(&small)),
        (jpeg(random, 48, &[]), [b"\0\0\x01\x0B\x0A\0\0\0DualShot_1", &twin[..], b"SEFT"].concat()),
        (jpeg(random, 48, &[]), video(&samples)),
        (jpeg(random, 48, &[]), video(&[&samples[..], &twin].concat())),
    ];
    shots.into_iter().map(|(picture, trailer)| Shot { picture, trailer }).collect()
}

fn separator(random: &mut Stream, kind: usize) -> Vec<u8> {
    match kind {
        0 => Vec::new(),
        1 => PART_HEADER.to_vec(),
        _ => vec![[0, 0xFF, 0xAA, b' '][random.below(4)]; random.below(3000)],
    }
}

/// A pipe that gives one write at a time, and counts those that were asked for.
struct Pipe {
    writes: VecDeque<Cursor<Vec<u8>>>,
    finished: Rc<Cell<usize>>,
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(write) = self.writes.front_mut() {
            match write.read(buffer)? {
                0 => self.finished.set(self.finished.get() + 1),
                count => return Ok(count),
            }
            self.writes.pop_front();
        }
        Ok(0)
    }
}

/// Each frame's bytes, if it has any, and the write during which it was given.
fn piped(writes: &[Vec<u8>]) -> Vec<(Option<Vec<u8>>, usize)> {
    let finished = Rc::new(Cell::new(0));
    let writes = writes.iter().cloned().map(Cursor::new).collect();
    let splitter = Splitter::new(Pipe { writes, finished: finished.clone() }, false);
    splitter.map(|frame| (frame.ok(), finished.get())).collect()
}

fn from_file(writes: &[Vec<u8>]) -> Vec<Option<Vec<u8>>> {
    Splitter::new(Cursor::new(writes.concat()), true).map(Result::ok).collect()
}

/// A place in `bytes`, as often in the header as not.
fn place(random: &mut Stream, bytes: &[u8]) -> usize {
    let reach = [200, 1000, bytes.len(), bytes.len()][random.below(4)];
    random.below(reach.min(bytes.len()))
}

fn damage(random: &mut Stream, bytes: &mut Vec<u8>) {
    let at = place(random, bytes);
    let end = bytes.len().min(at + 1 + random.below(300));
    match random.below(6) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(..at)),
        2 => drop(bytes.drain(at..end)),
        3 => bytes[at] = random.bits() as u8,
        4 => bytes[at..end].fill([0, 0xFF][random.below(2)]),
        _ => drop(bytes.splice(at..at, noise(random, end - at))),
    }
}

#[test]
fn sound_frames_are_given_as_they_arrive_and_nothing_else_is() {
    for seed in 0..30 {
        let random = &mut Stream::new(seed, 0);
        let mut shots = shots(random);
        // After a video's false start, one that starts in an unusual way would be given late.
        shots.swap(0, 2);
        random.shuffle(&mut shots[1..]);
        let writes = shots.iter().flat_map(|shot| {
            let separator = separator(random, seed as usize % 3);
            [[&separator[..], &shot.picture].concat(), shot.trailer.clone()]
        });
        let writes: Vec<_> = writes.collect();
        let pictures: Vec<_> = shots.iter().map(|shot| Some(shot.picture.clone())).collect();
        let in_time: Vec<_> = pictures.iter().cloned().zip((0..).step_by(2)).collect();
        assert!(piped(&writes) == in_time && from_file(&writes) == pictures, "seed {seed}");

        let trickle: Vec<_> = writes.concat().chunks(1 + seed as usize).map(Vec::from).collect();
        assert!(piped(&trickle).into_iter().map(|(frame, _)| frame).eq(pictures), "seed {seed}");
    }
}

#[test]
fn a_damaged_frame_never_costs_a_sound_one() {
    for seed in 0..50 {
        let random = &mut Stream::new(seed, 1);
        let mut shots = shots(random);
        let small = jpeg(random, 20, &[(1, b"Exif\0\0")]);
        shots.push(Shot { picture: small.clone(), trailer: Vec::new() });
        for round in 0..100 {
            let (mut writes, mut sound) = (Vec::new(), Vec::new());
            let (is_multipart, mut follows_sound_picture) = (round % 3 == 1, true);
            for shot in random.sample(shots.len(), 8).into_iter().map(|index| &shots[index]) {
                let mut bytes = [&shot.picture[..], &shot.trailer].concat();
                let is_damaged = random.below(2) == 0;
                // Between two damaged frames, a small one is just what a thumbnail would be.
                let is_plain = shot.picture != small || is_multipart || follows_sound_picture;
                if is_damaged {
                    damage(random, &mut bytes);
                } else if is_plain {
                    sound.push(Some(shot.picture.clone()));
                }
                follows_sound_picture = !is_damaged && is_plain && shot.trailer.is_empty();
                writes.extend([separator(random, round % 3), bytes]);
            }
            if round % 2 == 1 {
                // The next frame has arrived when each is measured.
                writes = vec![writes.concat()];
            }
            let mut given = piped(&writes).into_iter().map(|(frame, _)| frame);
            let lost = sound.iter().position(|picture| !given.any(|frame| frame == *picture));
            assert_eq!(lost, None, "seed {seed}, round {round}");
        }
    }
}

#[test]
fn a_frame_that_is_cut_anywhere_or_lost_its_head_keeps_its_number() {
    /// Fewer bytes than this cannot be told from a separator.
    const LEAST: usize = 24;
    let random = &mut Stream::new(0, 2);
    let shots = shots(random);
    for (kind, shot) in shots[..5].iter().enumerate() {
        // Without the EXIF field before it, a thumbnail is just what a small frame would be.
        let thumbnail = memchr::memmem::rfind(&shot.picture, b"\xFF\xD8\xFF").unwrap_or(0);
        let bares_thumbnail = thumbnail.saturating_sub(16)..=thumbnail;
        for at in LEAST..shot.picture.len() - LEAST {
            for (half, rest) in [&shot.picture[..at], &shot.picture[at..]].iter().enumerate() {
                let [before, after] = [0, 1].map(|_| shots[random.below(7)].picture.clone());
                let between = [&[][..], PART_HEADER, &[0; 500]][at % 3].to_vec();
                let writes =
                    [before.clone(), between.clone(), rest.to_vec(), between, after.clone()];
                let frames = from_file(&writes);
                let most = 3 + usize::from(half == 1 && bares_thumbnail.contains(&at));
                let is_right = (3..=most).contains(&frames.len())
                    && matches!(&frames[..], [Some(a), .., Some(b)] if (a, b) == (&before, &after));
                assert!(is_right, "kind {kind}, half {half} at {at}: {} frames", frames.len());
            }
        }
    }
}

#[test]
fn the_frame_after_a_cut_one_is_given_as_it_arrives() {
    let shots = shots(&mut Stream::new(0, 3));
    let commented = [b"\xFF\xD8\xFF\xFE\0\x0AA camera", &shots[0].picture[2..]].concat();
    for cut in [&shots[0].picture, &shots[4].picture] {
        for length in 4..cut.len() {
            for next in [&shots[0].picture, &shots[4].picture, &commented] {
                let frames =
                    piped(&[shots[1].picture.clone(), cut[..length].to_vec(), next.clone()]);
                assert!(frames.get(2) == Some(&(Some(next.clone()), 2)), "{length} bytes");
            }
        }
    }
}

#[test]
fn oddities_in_a_header_do_not_split_a_photo() {
    let random = &mut Stream::new(0, 8);
    let thumbnail = jpeg(random, 16, &[]);
    let start_marker_last = [&exif_with(&thumbnail)[..], b"\xFF\xD8"].concat();
    let mut too_short = jpeg(random, 48, &[(13, &[&thumbnail[..], b"8BIM and more"].concat())]);
    let length = u16::from_be_bytes([too_short[22], too_short[23]]);
    too_short[22..24].copy_from_slice(&(length - 5).to_be_bytes());
    for photo in [jpeg(random, 48, &[(1, &start_marker_last)]), too_short] {
        assert!(from_file(std::slice::from_ref(&photo)) == [Some(photo)]);
    }
}

#[test]
fn a_set_of_three_as_pillow_lists_it_is_one_frame() {
    let random = &mut Stream::new(0, 9);
    let [second, third, next] = [0; 3].map(|_| jpeg(random, 48, &[]));
    let first_listing = |last: usize| {
        let directory = multi_picture_directory(&[second.len(), last]);
        jpeg(&mut Stream::new(1, 9), 48, &[(2, &directory)])
    };
    let first = first_listing(first_listing(0).len() + third.len());
    assert!(from_file(&[first.clone(), second, third, next.clone()]) == [Some(first), Some(next)]);
}

#[test]
fn an_empty_part_is_a_broken_frame() {
    let picture = jpeg(&mut Stream::new(0, 4), 16, &[]);
    let parts = [&picture[..], b"", &picture].map(|part| [PART_HEADER, part].concat());
    assert!(from_file(&parts) == [Some(picture.clone()), None, Some(picture)]);
}

#[test]
fn a_cut_frame_and_endless_padding_are_not_held() {
    let shots = shots(&mut Stream::new(0, 5));
    for shot in [&shots[0], &shots[4]] {
        let (cut, whole) = (shot.picture[..900].to_vec(), shot.picture.clone());
        let source = Cursor::new(cut).chain(io::repeat(0).take(100 << 20));
        let mut splitter = Splitter::new(source.chain(Cursor::new(whole.clone())), false);
        assert!(splitter.next().unwrap().unwrap().len() < 1000);
        assert!(splitter.window.end() < 34 << 20);
        assert!(splitter.next().unwrap().unwrap() == whole);
        assert!(splitter.window.held(0..u64::MAX).len() < 4 << 20);
    }
}

#[test]
fn a_document_with_a_picture_in_it_is_no_stream() {
    let picture = jpeg(&mut Stream::new(0, 6), 16, &[]);
    for lead in [&b"%PDF-1.4\n%\xE2\xE3\xCF\xD3\nstream\n"[..], b"photo.jpg\0\0\0ustar\0root\0"] {
        assert!(from_file(&[lead.to_vec(), picture.clone()]).is_empty());
    }
    let boundary = b"--frame\r\nContent-Length: 700\r\n\r\n".to_vec();
    assert!(from_file(&[boundary, picture.clone()]) == [Some(picture)]);
}

#[test]
fn a_photo_that_was_saved_over_a_longer_one_is_one_frame() {
    let random = &mut Stream::new(0, 7);
    let (new, old) = (jpeg(random, 16, &[]), jpeg(random, 48, &[]));
    assert!(from_file(&[new.clone(), old[new.len()..].to_vec()]) == [Some(new)]);
}

#[test]
fn a_few_pictures_after_a_binary_trailer_belong_to_a_files_photo_but_many_are_frames() {
    let random = &mut Stream::new(0, 10);
    let [photo, other] = [0; 2].map(|_| jpeg(random, 48, &[]));
    let start = [photo.clone(), (1..100).collect()].concat();
    for appended in [other.clone(), other[..900].to_vec(), other.repeat(MAX_IN_TRAILER)] {
        assert!(from_file(&[start.clone(), appended]) == [Some(photo.clone())]);
    }
    assert_eq!(
        from_file(&[start.clone(), other.repeat(MAX_IN_TRAILER + 1)]).len(),
        MAX_IN_TRAILER + 2
    );
    assert_eq!(from_file(&[PART_HEADER.to_vec(), start.clone(), other.clone()]).len(), 2);
    assert_eq!(from_file(&[photo, video(&[1, 2, 3]), other.clone()]).len(), 2);
    assert_eq!(piped(&[start, other]).len(), 2);
}

#[test]
fn a_listed_picture_that_is_cut_is_no_frame() {
    let random = &mut Stream::new(0, 11);
    let second = jpeg(random, 32, &[]);
    let photo = jpeg(random, 48, &[(2, &multi_picture_directory(&[second.len()]))]);
    assert!(from_file(&[photo.clone(), second[..second.len() - 100].to_vec()]) == [Some(photo)]);
}

#[test]
fn a_small_frame_before_a_large_one_without_its_start_is_no_thumbnail() {
    let random = &mut Stream::new(0, 12);
    let (small, large) = (jpeg(random, 16, &[]), jpeg(random, 48, &[]));
    for between in [PART_HEADER, &[0; 9]] {
        let frames = from_file(&[[&large[..], &small, &large[2..], &large].join(between)]);
        assert!(frames == [Some(large.clone()), Some(small.clone()), None, Some(large.clone())]);
    }
}

#[test]
fn frames_without_their_starts_are_named_as_they_arrive() {
    let picture = jpeg(&mut Stream::new(0, 13), 48, &[]);
    let parts = [&picture[..], &picture[700..], &picture[700..]];
    let whole = (Some(picture.clone()), 0);
    let multipart = parts.map(|part| [PART_HEADER, part].concat());
    assert!(piped(&multipart) == [whole.clone(), (None, 1), (None, 2)]);
    // The first could be what is left of a longer photo, until the second comes.
    assert!(piped(&parts.map(Vec::from)) == [whole, (None, 2), (None, 2)]);
}

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::sandbox::*;

#[test]
fn each_picture_is_answered_before_the_next_is_sent_and_a_new_index_is_taken_up() {
    let sandbox = Sandbox::with_gallery();
    sandbox.ok("index build gallery/animals -o a.vote");
    let mut finder = sandbox.command("find a.vote - --json");
    let mut finder =
        finder.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut input, mut lines) =
        (finder.stdin.take().unwrap(), BufReader::new(finder.stdout.take().unwrap()).lines());
    let mut ask = |bytes: &[u8]| {
        input.write_all(bytes).unwrap();
        serde_json::from_str::<Value>(&lines.next().unwrap().unwrap()).unwrap()
    };
    let photo = sandbox.read("table.jpg");
    assert_eq!(ids(items(&ask(&photo)["detections"])), ["crab"]);
    sandbox.ok("index build gallery -o a.vote");
    let after_a_cut_frame = ask(&[&photo[..50_000], &photo].concat());
    assert_eq!(ids(items(&after_a_cut_frame["detections"])), ["animals/crab", "colosseum"]);
    assert_eq!(after_a_cut_frame["frame"], 3);
    drop(input);
    assert_eq!(finder.wait().unwrap().code(), Some(1));
}

#[test]
fn broken_frames_are_named_and_keep_their_numbers_in_a_file_and_in_a_pipe() {
    let sandbox = Sandbox::with_gallery();
    let photo = sandbox.read("gallery/animals/crab.jpg");
    let (head, tail) = photo.split_at(photo.len() / 2);
    let header = b"\r\n--frame\r\nContent-Type: image/jpeg\r\n\r\n";
    sandbox.write("joined.mjpeg", [tail, &photo, head, tail, &photo].join(&header[..]));
    for input in ["joined.mjpeg", "-"] {
        let mut finder = sandbox.command(&format!("find gallery {input} --json"));
        let output =
            finder.stdin(File::open(sandbox.path("joined.mjpeg")).unwrap()).output().unwrap();
        let frame_of = |line: &str| serde_json::from_str::<Value>(line).unwrap()["frame"].clone();
        let [out, err] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        assert_eq!(out.lines().map(frame_of).collect::<Vec<_>>(), [2, 5]);
        assert!([1, 3, 4].iter().all(|frame| err.contains(&format!("frame {frame}"))), "{err}");
        assert_eq!(output.status.code(), Some(1));
    }
}

#[test]
fn a_pipe_that_begins_like_another_format_by_chance_is_a_stream_but_a_pdf_is_not() {
    let sandbox = Sandbox::with_gallery();
    let photo = sandbox.read("gallery/animals/crab.jpg");
    sandbox.ok("index build gallery/animals -o a.vote");
    for (start, answers) in [(&b"P1 "[..], 1), (b"BM\0", 1), (b"\0\0\x01\0", 1), (b"%PDF-", 0)] {
        sandbox.write("joined", [start, &photo[photo.len() / 2..], &photo].concat());
        let mut finder = sandbox.command("find a.vote - --json");
        let output = finder.stdin(File::open(sandbox.path("joined")).unwrap()).output().unwrap();
        let err = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.stdout.lines().count(), answers, "{err}");
        assert!(!output.status.success() && !err.contains("copy it again"), "{err}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn ffmpeg_feeds_it() {
    let sandbox = Sandbox::with_gallery();
    for (format, codec) in [("image2pipe", "mjpeg"), ("image2pipe", "png"), ("mpjpeg", "mjpeg")] {
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg
            .args("-v error -loop 1 -i table.jpg -frames:v 3 -q:v 3".split(' '))
            .args(["-f", format, "-c:v", codec, "-"]);
        let mut ffmpeg =
            ffmpeg.current_dir(sandbox.path("")).stdout(Stdio::piped()).spawn().unwrap();
        let output = sandbox
            .command("find gallery - --csv")
            .stdin(ffmpeg.stdout.take().unwrap())
            .output()
            .unwrap();
        assert!(ffmpeg.wait().unwrap().success() && output.status.success());
        let rows = String::from_utf8(output.stdout).unwrap();
        assert!((1..=3).all(|frame| rows.contains(&format!("-,{frame},colosseum,"))), "{rows}");
    }
}

#[test]
fn every_frame_is_searched_and_other_commands_say_that_they_take_the_first() {
    let sandbox = Sandbox::with_gallery();
    sandbox.write(
        "two.mjpeg",
        [sandbox.read("gallery/colosseum.JPG"), sandbox.read("gallery/animals/crab.jpg")].concat(),
    );
    let lines = sandbox.json("find gallery two.mjpeg table.jpg");
    assert!(
        lines.len() == 3
            && lines[1]["frame"] == 2
            && lines[1]["detections"][0]["id"] == "animals/crab"
    );
    assert!(sandbox.ok("features two.mjpeg").err.contains("only the first"));
}

#[test]
fn hough_reads_a_piped_table_or_picture_as_it_does_the_file() {
    let sandbox = Sandbox::new();
    sandbox.copy("coins.png", "coins.png");
    let rows = (0..300).map(|x| format!("{},{x}\n", 2.0 + f64::from(x % 7) / 100.0));
    sandbox.write("line.csv", format!("y,x\n{}", rows.collect::<String>()));
    for (kind, file) in [("circles", "coins.png"), ("lines", "line.csv")] {
        let mut hough = sandbox.command(&format!("hough {kind} - --json"));
        let mut hough = hough.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        hough.stdin.take().unwrap().write_all(&sandbox.read(file)).unwrap();
        let piped: Value =
            serde_json::from_slice(&hough.wait_with_output().unwrap().stdout).unwrap();
        assert!(
            piped["count"] != 0
                && piped[kind] == sandbox.json(&format!("hough {kind} {file}"))[0][kind]
        );
    }
}

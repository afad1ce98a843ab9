use std::fs::{self, File};
use std::process::Stdio;

use crate::sandbox::*;

#[test]
fn ids_stay_text_on_the_terminal_and_verbatim_in_json() {
    let sandbox = Sandbox::with_gallery();
    let id = "<b>=1+1\u{1b}[2J\u{9b}\u{202e}";
    sandbox.write("meta.csv", format!("file,id,title\ncrab.jpg,{id},\"a\nb\"\n"));
    sandbox.ok("index build gallery -o a.vote --meta meta.csv");
    for command in ["index list a.vote", "find a.vote table.jpg --draw drawn"] {
        let shown = sandbox.ok(command).out;
        assert!(
            shown.contains(r"<b>=1+1\u{1b}[2J\u{9b}\u{202e}") && shown.contains(r"a\nb"),
            "{shown}"
        );
    }
    let listed = sandbox.ok("index list a.vote --json");
    assert!(listed.out.is_ascii() && listed.lines()[0]["id"] == id);
}

#[test]
fn inputs_and_strangers_files_are_never_overwritten() {
    let sandbox = Sandbox::with_gallery();
    sandbox.copy("scenes/copies.jpg", "table.found.jpg");
    let files =
        || ["gallery/colosseum.JPG", "table.jpg", "table.found.jpg"].map(|name| sandbox.read(name));
    let before = files();
    sandbox.refused(
        "index build gallery -o ./gallery/colosseum.JPG",
        &["both an input and the output"],
    );
    sandbox.refused(
        "find gallery table.jpg table.found.jpg --draw .",
        &["both an input and the output"],
    );
    sandbox.refused("index build gallery -o table.jpg", &["not a vote index"]);
    assert!(before == files());
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let sandbox = Sandbox::with_gallery();
    for arguments in ["features table.jpg table.jpg --json", "completions bash"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            sandbox.command(arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}

#[test]
fn columns_line_up_under_wide_characters() {
    let sandbox = Sandbox::with_gallery();
    sandbox.write("meta.csv", "file,id\ncrab.jpg,蟹の絵\ncolosseum.JPG,arena\n");
    sandbox.ok("index build gallery -o a.vote --meta meta.csv");
    let listed = sandbox.ok("index list a.vote").out;
    assert!(listed.contains("\narena   1") && listed.contains("\n蟹の絵  1"), "{listed}");
}

#[test]
fn errors_name_the_programs_own_options() {
    let sandbox = Sandbox::with_gallery();
    sandbox.copy("tables/iris.csv", "iris.csv");
    sandbox.write("latin.csv", b"caf\xe9,kind\n1,a\n2,b\n");
    sandbox.write("commas.csv", "size;kind\n1,250;a\n2,500;b\n");
    sandbox.write("line.csv", "x\n5\n2\n");
    for (arguments, words) in [
        ("tensor iris.csv -o out.csv --passes 101", "iris.csv: --passes is 101"),
        ("tensor line.csv -o out.csv", "(--columns)"),
        ("find gallery table.jpg --min-score 2", "--min-score is 2"),
        ("features table.jpg --max 0", "--max is 0"),
        ("hough circles table.jpg --radius 5,2", "the end of --radius is 2"),
        ("train iris.csv -o m.vote --min-pool 1", "--min-pool is 1"),
        ("train iris.csv -o m.vote --label sepal_length --method knn", "--categorical"),
        ("cv iris.csv --folds 1", "--folds is 1"),
        ("cv latin.csv", "(--encoding windows-1252)"),
        ("cv commas.csv", "(--decimal)"),
    ] {
        sandbox.refused(arguments, &[words]);
    }
}

#[test]
fn an_input_behind_a_redirection_is_not_overwritten() {
    let sandbox = Sandbox::new();
    sandbox.copy("tables/iris.csv", "iris.csv");
    let (before, input) = (sandbox.read("iris.csv"), File::open(sandbox.path("iris.csv")).unwrap());
    let output = sandbox.command("tensor - -o iris.csv").stdin(input).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("both an input and the output"));
    assert!(sandbox.read("iris.csv") == before);
}

#[test]
fn every_photo_and_frame_gets_a_drawing_of_its_own() {
    let sandbox = Sandbox::with_gallery();
    let (photo, long) = (sandbox.read("gallery/animals/crab.jpg"), "é".repeat(124));
    sandbox.write("photos/a.jpg", photo.repeat(2));
    for stem in ["a.000001", &format!("{long}1"), &format!("{long}2")] {
        sandbox.write(&format!("photos/{stem}.jpg"), &photo);
    }
    sandbox.ok("find gallery photos --draw drawn --crop crops");
    for folder in ["drawn", "crops"] {
        assert_eq!(fs::read_dir(sandbox.path(folder)).unwrap().count(), 5);
    }
}

#[test]
fn the_next_writer_clears_away_the_draft_of_a_killed_one() {
    let sandbox = Sandbox::new();
    sandbox.copy("tables/iris.csv", "iris.csv");
    sandbox.write("out/.voted.csv.tmp", "half");
    sandbox.ok("tensor iris.csv -o out/voted.csv");
    assert_eq!(fs::read_dir(sandbox.path("out")).unwrap().count(), 1);
}

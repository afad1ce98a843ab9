use std::fs;

use serde_json::json;

use crate::sandbox::*;

fn synced(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.ok(&format!("index sync a.vote {arguments}")).err
}

#[test]
fn it_follows_files_and_metadata_and_keeps_what_is_not_given() {
    let sandbox = Sandbox::with_gallery();
    sandbox.copy("gallery/petra.jpg", "gallery/petra.jpg");
    sandbox.write("meta.csv", "file,id,title\ncrab.jpg,,Crab\npetra.jpg,P1,Petra\n");
    sandbox.ok("index build gallery -o a.vote --meta meta.csv");
    let before = sandbox.read("a.vote");
    assert!(
        synced(&sandbox, "gallery").starts_with("nothing changed")
            && sandbox.read("a.vote") == before
    );

    fs::rename(sandbox.path("gallery/animals/crab.jpg"), sandbox.path("gallery/lobster.jpg"))
        .unwrap();
    fs::remove_file(sandbox.path("gallery/colosseum.JPG")).unwrap();
    sandbox.copy("gallery/red_panda.jpg", "gallery/petra.jpg");
    sandbox.copy("coins.png", "gallery/coins.png");
    let said = synced(&sandbox, "gallery");
    assert!(
        said.starts_with(
            "added 1 picture, replaced 1 picture, relabelled 1 picture, removed 1 picture"
        ),
        "{said}"
    );
    let listed = sandbox.json("index list a.vote");
    assert_eq!(ids(&listed), ["P1", "coins", "lobster"]);
    assert_eq!([&listed[0]["meta"]["title"], &listed[2]["meta"]["title"]], ["Petra", "Crab"]);
    assert_eq!(
        ids(items(&sandbox.json("find a.vote table.jpg")[0]["detections"])),
        ["P1", "lobster"]
    );

    sandbox.write("meta.csv", "file,title\nlobster.jpg,Lobster\n");
    assert!(synced(&sandbox, "gallery --meta meta.csv").starts_with("relabelled 1 picture;"));
    assert_eq!(sandbox.json("index list a.vote")[2]["meta"], json!({"title": "Lobster"}));
}

#[test]
fn a_missing_or_empty_folder_and_other_folders_lose_nothing() {
    let sandbox = Sandbox::with_gallery();
    sandbox.copy("gallery/petra.jpg", "other/petra.jpg");
    sandbox.ok("index build gallery other -o a.vote");
    fs::rename(sandbox.path("gallery"), sandbox.path("moved")).unwrap();
    sandbox.refused("index sync a.vote gallery other", &["gallery"]);
    fs::create_dir(sandbox.path("gallery")).unwrap();
    sandbox.refused("index sync a.vote gallery other", &["no pictures"]);

    assert!(synced(&sandbox, "moved").contains("kept 1 picture"));
    sandbox.write("moved/colosseum.JPG", "half copied");
    assert_eq!(sandbox.run("index sync a.vote moved").status, 1);
    assert_eq!(ids(&sandbox.json("index list a.vote")), ["animals/crab", "colosseum", "petra"]);
    fs::remove_file(sandbox.path("moved/colosseum.JPG")).unwrap();
    assert!(synced(&sandbox, "moved").starts_with("removed 1 picture"));
}

#[test]
fn it_brings_format_1_up_to_date() {
    let sandbox = Sandbox::new();
    sandbox.copy("../crates/vote-recognize/tests/formats/index-1.vote", "a.vote");
    sandbox.copy("gallery/crab.jpg", "gallery/2.jpg");
    let said = synced(&sandbox, "gallery");
    assert!(said.starts_with("replaced 1 picture;") && said.contains("kept 8 pictures"), "{said}");
    let listed = &sandbox.json("index list a.vote")[2];
    assert_eq!(
        [&listed["meta"], &listed["sources"]],
        [&json!({"title": "Volume 2"}), &json!(["2.jpg"])]
    );
}

/// That format does not say which pictures are plain, so even unchanged ones must be looked at.
#[test]
fn it_describes_the_pictures_of_format_2_again_just_once() {
    let sandbox = Sandbox::new();
    sandbox.copy("../crates/vote-recognize/tests/formats/index-2.vote", "a.vote");
    for name in ["gallery/colosseum.jpg", "gallery/crab.jpg", "scenes/table.jpg"] {
        sandbox.copy(name, name);
    }
    let said = synced(&sandbox, "gallery");
    assert!(said.starts_with("replaced 2 pictures;"), "{said}");
    assert_eq!(sandbox.json("info a.vote")[0]["format"], 3);
    let found = &sandbox.json("find a.vote scenes/table.jpg")[0]["detections"];
    assert_eq!(ids(items(found)), ["colosseum", "crab"]);

    let before = sandbox.read("a.vote");
    let said = synced(&sandbox, "gallery");
    assert!(said.starts_with("nothing changed") && sandbox.read("a.vote") == before, "{said}");
}

fn listed(sandbox: &Sandbox) -> Vec<String> {
    ids(&sandbox.json("index list a.vote")).into_iter().map(String::from).collect()
}

fn rename(sandbox: &Sandbox, from: &str, to: &str) {
    fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
}

#[test]
fn a_name_never_makes_a_file_a_view_of_another_object() {
    let sandbox = Sandbox::with_gallery();
    sandbox.copy("gallery/petra.jpg", "gallery/petra.jpg");
    sandbox.write("meta.csv", "file,id\ncrab.jpg,sku\n");
    sandbox.ok("index build gallery -o a.vote --meta meta.csv");
    // The second wants the id that the first must keep.
    rename(&sandbox, "gallery/petra.jpg", "gallery/sku.jpg");
    rename(&sandbox, "gallery/colosseum.JPG", "gallery/petra.jpg");
    synced(&sandbox, "gallery");
    assert_eq!(listed(&sandbox), ["colosseum", "petra", "sku"]);

    sandbox.copy("gallery/giraffe.jpg", "other/petra.jpg");
    sandbox.copy("gallery/red_panda.jpg", "other/panda.jpg");
    let said = synced(&sandbox, "other");
    assert!(said.contains("petra.jpg: left out") && said.contains("added 1 picture;"), "{said}");
}

#[test]
fn a_copied_folder_loses_nothing_until_it_is_pruned() {
    let sandbox = Sandbox::with_gallery();
    sandbox.ok("index build gallery -o a.vote");
    sandbox.copy("gallery/crab.jpg", "copy/animals/crab.jpg");
    assert!(synced(&sandbox, "copy").contains("kept 1 picture that may be in other folders"));
    let before = sandbox.read("a.vote");
    let planned = sandbox.ok("index sync a.vote copy --prune --dry-run").out;
    assert!(planned == "remove  colosseum  colosseum.JPG\n" && sandbox.read("a.vote") == before);
    assert!(synced(&sandbox, "copy --prune").starts_with("removed 1 picture"));
}

#[test]
fn a_folder_within_the_gallery_can_be_synced_alone() {
    let sandbox = Sandbox::with_gallery();
    sandbox.ok("index build gallery -o a.vote");
    sandbox.copy("gallery/petra.jpg", "gallery/animals/crab.jpg");
    assert!(synced(&sandbox, "gallery/animals").starts_with("replaced 1 picture;"));
    synced(&sandbox, "gallery");
    assert_eq!(listed(&sandbox), ["animals/crab", "colosseum"]);
}

#[test]
fn what_list_no_longer_shows_is_gone_from_the_bytes() {
    let sandbox = Sandbox::new();
    let gallery = dataset("gallery");
    for file in fs::read_dir(gallery).unwrap() {
        let name = format!("gallery/{}", file.unwrap().file_name().display());
        sandbox.copy(&name, &name);
    }
    let holds = |text: &str| {
        sandbox.read("a.vote").windows(text.len()).any(|bytes| bytes == text.as_bytes())
    };
    let table = |rows: &str| sandbox.write("meta.csv", format!("file,id,title\n{rows}"));
    table("crab.jpg,A,first secret\npetra.jpg,B,second secret\ngiraffe.jpg,C,kept\n");
    sandbox.ok("index build gallery -o a.vote --meta meta.csv");
    table("crab.jpg,B,first secret\npetra.jpg,A,\n");
    synced(&sandbox, "gallery --meta meta.csv");
    assert!(holds("first secret") && !holds("second secret"));
    sandbox.ok("index remove a.vote B");
    sandbox.copy("coins.png", "coins.png");
    sandbox.ok("index add a.vote coins.png --to C --replace");
    assert!(!holds("first secret") && !holds("giraffe.jpg") && holds("kept"));
}

/// The crab is `sku`, with a title, and `copy` has the same files as `gallery`.
fn with_a_copy() -> Sandbox {
    let sandbox = Sandbox::with_gallery();
    sandbox.write("meta.csv", "file,id,title\ncrab.jpg,sku,Crab\n");
    sandbox.ok("index build gallery -o a.vote --meta meta.csv");
    sandbox.copy("gallery/crab.jpg", "copy/animals/crab.jpg");
    sandbox.copy("gallery/colosseum.jpg", "copy/colosseum.JPG");
    sandbox
}

#[test]
fn a_folder_and_its_copy_are_both_followed() {
    let sandbox = with_a_copy();
    for folders in ["copy", "gallery copy", "copy"] {
        assert!(synced(&sandbox, folders).starts_with("nothing changed"));
    }
    sandbox.copy("gallery/petra.jpg", "gallery/animals/crab.jpg");
    assert!(synced(&sandbox, "gallery").starts_with("replaced 1 picture;"));
    sandbox.copy("gallery/giraffe.jpg", "gallery/colosseum.png");
    assert!(synced(&sandbox, "gallery").contains("colosseum.png: left out"));
    assert_eq!(listed(&sandbox), ["colosseum", "sku"]);
}

#[test]
fn pruning_takes_a_copy_for_the_folder_itself() {
    let sandbox = with_a_copy();
    sandbox.copy("gallery/petra.jpg", "copy/animals/crab.jpg");
    assert!(synced(&sandbox, "copy --prune").starts_with("replaced 1 picture;"));
    assert_eq!(listed(&sandbox), ["colosseum", "sku"]);
}

#[test]
fn a_new_folder_at_the_old_path_is_the_old_one_only_if_it_has_one_of_its_pictures() {
    let sandbox = with_a_copy();
    rename(&sandbox, "gallery", "archive");
    sandbox.copy("gallery/petra.jpg", "gallery/animals/crab.jpg");
    let can_tell = sandbox.path("gallery").metadata().unwrap().created().is_ok();
    assert_eq!(synced(&sandbox, "gallery --dry-run").contains("kept 2 pictures"), can_tell);
    sandbox.copy("gallery/colosseum.jpg", "gallery/colosseum.JPG");
    assert!(synced(&sandbox, "gallery").starts_with("replaced 1 picture;"));
}

#[test]
fn a_view_with_no_row_follows_its_objects_metadata() {
    let sandbox = with_a_copy();
    sandbox.ok("index add a.vote table.jpg --to sku");
    sandbox.write("meta.csv", "file,id,title\ncrab.jpg,sku,\n");
    assert!(synced(&sandbox, "gallery --meta meta.csv").starts_with("relabelled 2 pictures;"));
}

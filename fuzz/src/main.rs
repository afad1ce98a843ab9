//! The fuzz target. The environment variable `READER` picks one of [`READERS`].
#![no_main]

use std::sync::LazyLock;

use vote_fuzz::{READERS, Reader};

static CHOSEN: LazyLock<Reader> = LazyLock::new(|| {
    let name = std::env::var("READER").unwrap_or_default();
    let chosen = READERS.into_iter().find(|&(known, _)| known == name);
    chosen.expect("READER should be table, cloud, picture or saved").1
});

libfuzzer_sys::fuzz_target!(
    // libFuzzer's hook aborts on any panic, even one that a reader turns into an error.
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| drop(CHOSEN(bytes))
);

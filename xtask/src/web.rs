//! `cargo xtask web`: the static page, in `target/web`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::datasets::in_repository;
use crate::{process, serve};

const TARGET: &str = "wasm32-unknown-unknown";

/// Build the page that recognises objects in a browser, into target/web
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Then serve it, to this machine alone
    #[arg(long)]
    serve: bool,
    /// Serve what was built before
    #[arg(long, requires = "serve")]
    no_build: bool,
    /// The port to serve on; 0 takes a free one
    #[arg(long, default_value_t = 8000)]
    port: u16,
    /// Build with the cargo and rustc in DIR/bin
    #[arg(long, value_name = "DIR")]
    toolchain: Option<PathBuf>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let site = in_repository("target/web");
    if !args.no_build {
        build(&site, args.toolchain.as_deref())?;
        println!("built {}", site.display());
    }
    if args.serve { serve::run(&site, args.port) } else { Ok(()) }
}

fn build(site: &Path, toolchain: Option<&Path>) -> Result<()> {
    let module = compile(toolchain.map(std::path::absolute).transpose()?.as_deref())?;
    fs::create_dir_all(site)?;
    fs::copy(module, site.join("vote.wasm"))?;
    for file in fs::read_dir(in_repository("crates/vote-web/page"))? {
        let file = file?;
        fs::copy(file.path(), site.join(file.file_name()))?;
    }
    let others = [
        ("crates/vote-web/types/vote.d.ts", "vote.d.ts"),
        ("datasets/scenes/table.jpg", "sample.jpg"),
        ("datasets/gallery-credits.tsv", "credits.txt"),
    ];
    for (from, name) in others {
        fs::copy(in_repository(from), site.join(name))?;
    }
    Ok(vote_jobs::recognize::index_folder(in_repository("datasets/gallery"))?
        .save(site.join("demo.vote"))?)
}

fn compile(toolchain: Option<&Path>) -> Result<PathBuf> {
    let tool =
        |name: &str| toolchain.map_or_else(|| name.into(), |folder| folder.join("bin").join(name));
    let libraries = process::output(&mut process::command(
        tool("rustc"),
        &["--print", "target-libdir", "--target", TARGET],
    ))?;
    ensure!(
        Path::new(&libraries).is_dir(),
        "Rust's WebAssembly target is missing; `rustup target add {TARGET}` installs it"
    );

    // A folder of its own, since its settings and maybe its compiler differ.
    let folder = in_repository("target/wasm");
    let mut cargo = process::command(
        tool("cargo"),
        &["build", "--release", "--locked", "--package", "vote-web", "--target", TARGET],
    );
    cargo.env("RUSTC", tool("rustc")).env("CARGO_TARGET_DIR", &folder);
    process::run(
        cargo.env("CARGO_PROFILE_RELEASE_LTO", "fat").env("CARGO_PROFILE_RELEASE_STRIP", "true"),
    )?;
    Ok(folder.join(TARGET).join("release/vote_web.wasm"))
}

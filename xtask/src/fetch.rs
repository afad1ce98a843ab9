//! `cargo xtask fetch`: the publishers' originals, checked against the bundled tables.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use vote_io::table::Table;

use crate::datasets::in_repository;
use crate::manifest::{self, Source};
use crate::process;

/// The largest original is a third of a megabyte.
const MAX_BYTES: u64 = 8 << 20;

/// Download the originals of the bundled tables into datasets/cache, and check them
#[derive(clap::Args, Default)]
pub(crate) struct Args {
    /// A folder or an address that holds the files, in place of their publishers
    #[arg(long, value_name = "FOLDER_OR_ADDRESS")]
    pub(crate) mirror: Option<String>,
}

pub(crate) fn cache() -> PathBuf {
    in_repository("datasets/cache")
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let needs_https = args.mirror.as_ref().is_none_or(|mirror| mirror.starts_with("https:"));
    if needs_https && !cfg!(feature = "https") {
        return rerun_with_https(args);
    }
    let fetcher =
        Fetcher { mirror: args.mirror.clone(), cache: cache(), timeout: Duration::from_secs(60) };
    let mut failures = 0;
    for source in manifest::sources()? {
        let bundled = Table::read(
            in_repository(&format!("datasets/tables/{}.csv", source.name)),
            &Default::default(),
        )?;
        match fetcher.fetch(&source, &bundled) {
            Ok(()) => {
                println!("{}: the original holds the {} bundled rows", source.name, bundled.rows())
            }
            Err(error) => {
                eprintln!("error: {}: {error:#}", source.name);
                failures += 1;
            }
        }
    }
    ensure!(
        failures == 0,
        "{failures} of the tables could not be fetched; --mirror names another place to look"
    );
    Ok(())
}

/// In a folder of its own, since Windows cannot replace a program that is running.
fn rerun_with_https(args: &Args) -> Result<()> {
    let mut cargo = process::command(
        "cargo",
        &["run", "--quiet", "--locked", "--package", "xtask", "--features", "https"],
    );
    cargo.args(["--target-dir", "target/fetch", "--", "fetch"]);
    process::run(cargo.args(args.mirror.iter().flat_map(|mirror| ["--mirror", mirror])))
}

struct Fetcher {
    mirror: Option<String>,
    cache: PathBuf,
    timeout: Duration,
}

impl Fetcher {
    /// Leaves the original and its conversion in the cache. A sound original there is not fetched again.
    fn fetch(&self, source: &Source, bundled: &Table) -> Result<()> {
        let kept = self.cache.join(source.file_name());
        let original =
            match File::open(&kept).map_err(Into::into).and_then(|file| checked(file, source)) {
                Ok(original) => original,
                Err(_) => {
                    let place = self.mirror.as_ref().map_or(source.address.clone(), |mirror| {
                        format!("{}/{}", mirror.trim_end_matches('/'), source.file_name())
                    });
                    self.open(&place).and_then(|body| checked(body, source)).context(place)?
                }
            };
        let converted = source.convert(&original, bundled)?;
        self.store(&kept, &original)?;
        self.store(&self.cache.join(format!("{}.csv", source.name)), &converted)
    }

    fn open(&self, place: &str) -> Result<Box<dyn Read>> {
        if !place.contains("://") {
            return Ok(Box::new(File::open(place)?));
        }
        let mut config = ureq::Agent::config_builder().timeout_global(Some(self.timeout));
        if cfg!(test) {
            config = config.proxy(None);
        }
        Ok(Box::new(config.build().new_agent().get(place).call()?.into_body().into_reader()))
    }

    fn store(&self, path: &Path, text: &str) -> Result<()> {
        fs::create_dir_all(&self.cache)?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.cache)?;
        draft.write_all(text.as_bytes())?;
        draft.persist(path)?;
        Ok(())
    }
}

/// The text of `body` with LF line ends, if that has the manifest's hash.
fn checked(body: impl Read, source: &Source) -> Result<String> {
    let mut text = String::new();
    body.take(MAX_BYTES + 1).read_to_string(&mut text)?;
    ensure!(text.len() as u64 <= MAX_BYTES, "it is over the limit of {MAX_BYTES} bytes");
    let text = text.replace("\r\n", "\n");
    ensure!(
        sha256(&text) == source.sha256,
        "its sha256 is {}, not the manifest's {}",
        sha256(&text),
        source.sha256
    );
    Ok(text)
}

fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;

    use super::*;

    const ORIGINAL: &str = "A banner\n3 9 old\n1.0 2 young\n";

    /// Fetches from a loopback server that sends `reply` and then waits `stall` before it hangs up.
    /// Returns the outcome and what is in the cache.
    fn fetch(reply: String, stall: Duration, bundled: &str) -> (Result<()>, Vec<String>) {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", server.local_addr().unwrap());
        std::thread::spawn(move || {
            let (mut client, _) = server.accept().unwrap();
            BufReader::new(&client)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .count();
            drop(client.write_all(reply.as_bytes()));
            std::thread::sleep(stall);
        });
        let source = format!(
            "name = 't'\naddress = '{address}/t.data'\nsha256 = '{}'\nskip_lines = 1\ncolumns = [1, 2]\nlabel = 3\n\
             labels = {{ old = 'b', young = 'a' }}\ncorrections = [{{ row = 1, values = [3, 4] }}]",
            sha256(ORIGINAL)
        );
        let (source, cache) = (toml::from_str(&source).unwrap(), tempfile::tempdir().unwrap());
        let fetcher = Fetcher {
            mirror: Some(address),
            cache: cache.path().into(),
            timeout: Duration::from_secs(2),
        };
        let bundled = Table::parse(bundled.as_bytes(), "t.csv", &Default::default()).unwrap();
        // The server answers once, so the second fetch must come from the cache.
        let outcome =
            fetcher.fetch(&source, &bundled).and_then(|()| fetcher.fetch(&source, &bundled));
        let mut files: Vec<_> = fs::read_dir(&cache)
            .unwrap()
            .map(|file| fs::read_to_string(file.unwrap().path()).unwrap())
            .collect();
        files.sort();
        (outcome, files)
    }

    fn reply(body: &str, claimed: usize) -> String {
        format!("HTTP/1.1 200 OK\r\nContent-Length: {claimed}\r\n\r\n{body}")
    }

    #[test]
    fn an_original_with_any_line_ends_and_order_is_converted() {
        let body = ORIGINAL.replace('\n', "\r\n");
        let (outcome, files) =
            fetch(reply(&body, body.len()), Duration::ZERO, "x,y,class\n1,2,a\n3,4,b\n");
        outcome.unwrap();
        assert_eq!(files, [ORIGINAL, "x,y,class\n3,4,b\n1,2,a\n"]);
    }

    #[test]
    fn a_failure_is_named_and_leaves_no_file() {
        let huge = "1".repeat(MAX_BYTES as usize + 1);
        for (reply, stall, cause) in [
            (reply("other", 5), 0, "sha256"),
            (reply(ORIGINAL, ORIGINAL.len()), 0, "does not hold the rows"),
            (reply(&huge, huge.len()), 0, "over the limit"),
            (reply("cut", 99), 0, "t.data"),
            (reply("slow", 99), 5, "timeout"),
            ("HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n".into(), 0, "404"),
        ] {
            let (outcome, files) =
                fetch(reply, Duration::from_secs(stall), "x,y,class\n1,2,a\n3,5,b\n");
            let message = format!("{:#}", outcome.unwrap_err());
            assert!(message.contains(cause) && files.is_empty(), "{message}");
        }
    }
}

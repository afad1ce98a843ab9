//! A scratch folder to run `vote` in.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub(crate) struct Sandbox(tempfile::TempDir);

pub(crate) struct Run {
    pub(crate) status: i32,
    pub(crate) out: String,
    pub(crate) err: String,
}

pub(crate) fn dataset(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../datasets").join(name)
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// With `table.jpg`, and a folder `gallery` of two of the objects in it.
    pub(crate) fn with_gallery() -> Self {
        let sandbox = Self::new();
        sandbox.copy("gallery/crab.jpg", "gallery/animals/crab.jpg");
        sandbox.copy("gallery/colosseum.jpg", "gallery/colosseum.JPG");
        sandbox.copy("scenes/table.jpg", "table.jpg");
        sandbox
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub(crate) fn copy(&self, from_datasets: &str, name: &str) {
        self.write(name, fs::read(dataset(from_datasets)).unwrap());
    }

    /// `vote` with the space-separated `arguments`.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let program = env!("CARGO_BIN_EXE_vote");
        // A program for another CPU has to be started by its emulator.
        let emulator = std::env::var_os("VOTE_TEST_EMULATOR");
        let mut command = Command::new(emulator.as_deref().unwrap_or(program.as_ref()));
        command.args(emulator.is_some().then_some(program));
        command.current_dir(self.0.path()).args(arguments.split(' '));
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Run {
        let output = self.command(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Run {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    #[track_caller]
    pub(crate) fn ok(&self, arguments: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.status, 0, "{}", run.err);
        run
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Vec<Value> {
        self.ok(&format!("{arguments} --json")).lines()
    }

    /// Asserts that the job is refused, with a message that holds all of `words`.
    #[track_caller]
    pub(crate) fn refused(&self, arguments: &str, words: &[&str]) {
        let run = self.run(arguments);
        assert!(
            run.status == 2 && words.iter().all(|word| run.err.contains(word)),
            "{}: {}",
            run.status,
            run.err
        );
    }
}

impl Run {
    pub(crate) fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// The `id` of each of `objects`, sorted.
pub(crate) fn ids<'a>(objects: impl IntoIterator<Item = &'a Value>) -> Vec<&'a str> {
    let mut ids: Vec<_> =
        objects.into_iter().map(|object| object["id"].as_str().unwrap()).collect();
    ids.sort_unstable();
    ids
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

pub(crate) fn numbers(list: &Value) -> Vec<f64> {
    match list {
        Value::Array(items) => items.iter().flat_map(numbers).collect(),
        number => vec![number.as_f64().unwrap()],
    }
}

/// The largest difference between two lists of numbers, at any depth.
pub(crate) fn furthest(a: &Value, b: &Value) -> f64 {
    numbers(a).into_iter().zip(numbers(b)).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
}

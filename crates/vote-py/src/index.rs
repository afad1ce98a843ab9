use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, PoisonError, RwLock};

use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde::Serialize;
use serde_json::{Value, json};
use vote_jobs::recognize::{self, FindParams, Gallery, Label, SyncParams, Taken};
use vote_jobs::table::{Table, TableOptions};
use vote_jobs::{Error, Watch};

use crate::arrays::AnyPicture;
use crate::job::{run, run_locking};

#[pyclass(frozen, module = "vote._native")]
pub(crate) struct Index(Arc<RwLock<recognize::Index>>);

/// How a photo is searched, as the class `Settings` has it.
#[derive(FromPyObject)]
struct Settings {
    min_score: Option<f64>,
    thorough: bool,
    mirrored: bool,
    within: Option<[f64; 4]>,
    scale: Option<[f64; 2]>,
    angle: Option<[f64; 2]>,
}

impl From<Settings> for FindParams {
    fn from(Settings { min_score, thorough, mirrored, within, scale, angle }: Settings) -> Self {
        let min_score = min_score.unwrap_or(Self::default().min_score);
        Self { min_score, thorough, mirrored, within, scale, angle }
    }
}

#[pymethods]
impl Index {
    #[staticmethod]
    fn empty(py: Python, memory: Option<usize>) -> PyResult<Self> {
        run(py, move |_| Self::within(recognize::Index::new(Default::default())?, memory))
    }

    #[staticmethod]
    fn build(
        py: Python,
        roots: Vec<PathBuf>,
        meta: Option<PathBuf>,
        seed: u64,
        memory: Option<usize>,
    ) -> PyResult<Self> {
        run(py, move |watch| {
            Ok(gallery(&roots, meta, None, watch)?.within(memory).index(seed, watch)?.into())
        })
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf, memory: Option<usize>) -> PyResult<Self> {
        run(py, move |_| Ok(recognize::open(&path, memory)?.into()))
    }

    #[staticmethod]
    fn from_bytes(py: Python, saved: PyBackedBytes) -> PyResult<Self> {
        run(py, move |_| Self::within(recognize::Index::from_bytes(&saved)?, None))
    }

    fn merge(&self, py: Python, others: Vec<Bound<Self>>) -> PyResult<String> {
        // Each is copied under its own lock, so that two merges cannot wait for each other.
        let copy =
            |other: &Bound<Self>| other.get().read(py, |index, _| Ok(index.without(&[""; 0])?));
        let others: Vec<recognize::Index> = others.iter().map(copy).collect::<PyResult<_>>()?;
        self.change(py, move |index, watch| {
            recognize::merge_into(index, &Vec::from_iter(&others), watch.progress)
        })
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.read(py, |index, _| Ok(index.save(path)?))
    }

    fn to_bytes(&self, py: Python) -> PyResult<Vec<u8>> {
        self.read(py, |index, _| Ok(index.to_bytes()?))
    }

    fn pictures(&self, py: Python) -> PyResult<usize> {
        self.read(py, |index, _| Ok(index.len()))
    }

    fn objects(&self, py: Python) -> PyResult<String> {
        self.read(py, |index, _| {
            Ok(recognize::objects(index)?
                .iter()
                .map(recognize::json::object)
                .collect::<Value>()
                .to_string())
        })
    }

    fn twins(&self, py: Python) -> PyResult<Vec<Vec<String>>> {
        self.read(py, |index, watch| Ok(index.twins(watch.progress)?))
    }

    fn find(&self, py: Python, photo: AnyPicture, settings: Settings) -> PyResult<String> {
        self.read(py, move |index, watch| {
            let found = index.find_with(&photo.read(watch)?, &settings.into(), watch.progress)?;
            Ok(recognize::json::detections(&found).to_string())
        })
    }

    /// With whether anything was located and then refused.
    fn search(
        &self,
        py: Python,
        photo: AnyPicture,
        top: usize,
        settings: Settings,
    ) -> PyResult<(String, bool)> {
        self.read(py, move |index, watch| {
            let results =
                index.search(&photo.read(watch)?, &settings.into(), top, watch.progress)?;
            Ok((
                recognize::json::search_results(&results).to_string(),
                recognize::has_refusal(&results),
            ))
        })
    }

    fn contains(&self, py: Python, id: String) -> PyResult<bool> {
        self.read(py, move |index, _| Ok(index.contains(&id)?))
    }

    fn test(&self, py: Python, truth: PathBuf, settings: Settings) -> PyResult<String> {
        self.read(py, move |index, watch| {
            let report = recognize::test(index, &named_columns(truth)?, &settings.into(), watch)?;
            Ok(recognize::json::test_report(&report).to_string())
        })
    }

    fn add_files(
        &self,
        py: Python,
        roots: Vec<PathBuf>,
        meta: Option<PathBuf>,
        replace: bool,
        to: Option<String>,
    ) -> PyResult<String> {
        self.change(py, move |index, watch| {
            let gallery = gallery(&roots, meta, to.as_deref(), watch)?;
            recognize::add_to(index, &gallery, Taken::chosen(replace, to.is_some()), watch)
        })
    }

    fn add_picture(
        &self,
        py: Python,
        picture: AnyPicture,
        id: String,
        meta: BTreeMap<String, String>,
        replace: bool,
        is_view: bool,
    ) -> PyResult<String> {
        self.change(py, move |index, watch| {
            let label = Label { meta, ..Label::new(id) };
            recognize::add_picture(
                index,
                label,
                &picture.read(watch)?,
                Taken::chosen(replace, is_view),
                watch.progress,
            )
        })
    }

    fn remove(&self, py: Python, ids: Vec<String>) -> PyResult<String> {
        self.change(py, move |index, watch| recognize::remove_from(index, &ids, watch.progress))
    }

    fn sync(
        &self,
        py: Python,
        roots: Vec<PathBuf>,
        meta: Option<PathBuf>,
        prune: bool,
        dry_run: bool,
    ) -> PyResult<String> {
        self.change(py, move |index, watch| {
            let gallery = gallery(&roots, meta, None, watch)?;
            recognize::sync_with(&gallery, index, &SyncParams { prune, dry_run }, watch)
        })
    }
}

impl Index {
    fn within(mut index: recognize::Index, memory: Option<usize>) -> Result<Self, Error> {
        index.set_memory(recognize::memory(memory, None)?);
        Ok(index.into())
    }

    fn read<T: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&recognize::Index, Watch) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let shared = Arc::clone(&self.0);
        run_locking(py, move |job| {
            let index = &*shared.read().unwrap_or_else(PoisonError::into_inner);
            job.install(|watch| work(index, watch))
        })
    }

    fn change<T: Serialize>(
        &self,
        py: Python,
        work: impl FnOnce(&mut recognize::Index, Watch) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<String> {
        let shared = Arc::clone(&self.0);
        run_locking(py, move |job| {
            let index = &mut *shared.write().unwrap_or_else(PoisonError::into_inner);
            job.install(|watch| Ok(json!(work(index, watch)?).to_string()))
        })
    }
}

impl From<recognize::Index> for Index {
    fn from(index: recognize::Index) -> Self {
        Self(Arc::new(RwLock::new(index)))
    }
}

fn gallery(
    roots: &[PathBuf],
    meta: Option<PathBuf>,
    object: Option<&str>,
    watch: Watch,
) -> Result<Gallery, Error> {
    let meta = meta.map(named_columns).transpose()?;
    match object {
        Some(id) => Gallery::views_of(id, roots, meta.as_ref(), watch),
        None => Gallery::list(roots, meta.as_ref(), watch),
    }
}

fn named_columns(table: PathBuf) -> Result<Table, Error> {
    Ok(Table::read(table, &TableOptions { header: Some(true), ..TableOptions::default() })?)
}

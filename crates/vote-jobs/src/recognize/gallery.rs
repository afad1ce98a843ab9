//! From folders of pictures to labelled references.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use twox_hash::XxHash3_64;
use vote_core::check_range;
use vote_recognize::recipe::{Recipe, Recognizer};
use vote_recognize::{
    Batch, Error as IndexError, Index, IndexParams, Label, MAX_PICTURES, Memory, Reference, Source,
};

use super::origin::Root;
use super::{GalleryError, memory, meta};
use crate::batch::{self, Failure};
use crate::picture::{self, Frames, GalleryFile, PictureProblem, pictures_in};
use crate::table::Table;
use crate::{Error, Notice, Watch};

/// Picture files, each with its label.
#[derive(Debug, Clone)]
pub struct Gallery {
    pub(super) members: Vec<Member>,
    pub(super) roots: Vec<Root>,
    /// Two members whose names give one id. A sync may know them apart, and nothing else can.
    namesakes: Option<[usize; 2]>,
    /// The caller's bound, in bytes.
    memory: Option<usize>,
}

#[derive(Debug, Clone)]
pub(super) struct Member {
    pub(super) path: PathBuf,
    /// The position of the root that it was listed under, if it was listed.
    pub(super) root: Option<usize>,
    /// Its source has no hash yet.
    pub(super) label: Label,
    /// Whether its metadata was given. If not, it keeps what an index has for it.
    pub(super) has_meta: bool,
    /// Whether its id was given, and is not just its name.
    pub(super) has_id: bool,
}

impl Gallery {
    /// The pictures in `roots`, which are folders or files. Each is labelled by its name, unless the
    /// table `meta` has a row for it: its `file` column names the picture, an `id` column gives the
    /// id, and the other columns are metadata.
    pub fn list(
        roots: &[impl AsRef<Path>],
        meta: Option<&Table>,
        watch: Watch,
    ) -> Result<Self, Error> {
        Self::list_as(None, roots, meta, watch)
    }

    /// The same pictures, all as views of the object `id`.
    pub fn views_of(
        id: &str,
        roots: &[impl AsRef<Path>],
        meta: Option<&Table>,
        watch: Watch,
    ) -> Result<Self, Error> {
        Self::list_as(Some(id), roots, meta, watch)
    }

    fn list_as(
        object: Option<&str>,
        roots: &[impl AsRef<Path>],
        meta: Option<&Table>,
        watch: Watch,
    ) -> Result<Self, Error> {
        let (mut files, mut root_of, mut listed) = (Vec::new(), Vec::new(), Vec::new());
        for root in roots.iter().map(AsRef::as_ref) {
            let (found, is_whole) = pictures_in(root, watch)?;
            files.extend(found);
            root_of.resize(files.len(), listed.len());
            listed.push(Root::of(root, is_whole));
        }
        check_range("the number of pictures", files.len(), 1..=MAX_PICTURES)?;
        let mut rows = match meta {
            Some(table) => meta::rows_for(table, &files, watch)?,
            None => HashMap::new(),
        };

        let mut holders: HashMap<String, usize> = HashMap::new();
        let (mut members, mut namesakes): (Vec<Member>, _) = (Vec::new(), None);
        for (position, GalleryFile { path, id, name }) in files.into_iter().enumerate() {
            let has_meta = rows.contains_key(&position);
            let row = rows.remove(&position).unwrap_or_default();
            let given = object.map(str::to_owned).or(row.id);
            let on_purpose = given.is_some();
            let id = given.unwrap_or(id);
            if let Some(&holder) = holders.get(&id) {
                let other = &members[holder];
                if other.path == path {
                    continue;
                }
                if other.has_id != on_purpose {
                    let paths = [other.path.clone(), path];
                    return Err(GalleryError::SharedId { paths, id }.into());
                }
                namesakes = namesakes.or((!on_purpose).then_some([holder, members.len()]));
            }
            holders.insert(id.clone(), members.len());
            let root = root_of[position];
            let source = Some(listed[root].source_of(&path, name, on_purpose));
            members.push(Member {
                path,
                root: Some(root),
                label: Label { id, meta: row.meta, source },
                has_meta,
                has_id: on_purpose,
            });
        }
        Ok(Self { members, roots: listed, namesakes, memory: None })
    }

    /// With a bound in bytes on the memory that indexing it takes, in place of [the default](memory()).
    pub fn within(self, memory: Option<usize>) -> Self {
        Self { memory, ..self }
    }

    /// For an index of it that is saved at `path`, if it is.
    pub(super) fn memory(&self, path: Option<&Path>) -> Result<Memory, Error> {
        Ok(memory(self.memory, path)?)
    }

    /// The file of each picture.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.members.iter().map(|member| &member.path)
    }

    /// The id of each picture.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|member| member.label.id.as_str())
    }

    /// A new index of the pictures.
    pub fn index(&self, seed: u64, watch: Watch) -> Result<Index, Error> {
        self.index_within(self.memory(None)?, seed, watch)
    }

    pub(super) fn index_within(
        &self,
        memory: Memory,
        seed: u64,
        watch: Watch,
    ) -> Result<Index, Error> {
        let mut params = IndexParams::default();
        params.tree.seed = seed;
        let mut index = Index::new(params)?;
        index.set_memory(memory);
        let references = self.describe(&index, watch)?;
        index.add_with(references, watch.progress)?;
        Ok(index)
    }

    /// The pictures, arranged by one of the chapter's recipes.
    pub fn by_recipe(&self, recipe: Recipe, seed: u64, watch: Watch) -> Result<Recognizer, Error> {
        self.refuse_namesakes()?;
        let mut described = Vec::new();
        batch::run(
            "describing",
            &self.members,
            watch,
            |member, _| {
                Ok(recipe.describe(
                    &picture::read_first(&member.path, watch).map_err(Failure::input)?.gray,
                ))
            },
            |member, tokens| {
                described.push((member.label.clone(), tokens?));
                Ok::<_, Error>(())
            },
        )?;
        Ok(Recognizer::build_with(recipe, described, seed, watch.progress)?)
    }

    /// The pictures, ready for `index`. Only one on each thread is in memory at a time.
    pub fn describe(&self, index: &Index, watch: Watch) -> Result<Batch, Error> {
        self.refuse_namesakes()?;
        let mut references = index.batch();
        let work = |member: &Member, _: crate::Progress| {
            let (bytes, label) = member.read().map_err(Failure::input)?;
            Ok(member
                .describe(bytes, index, watch)
                .map_err(Failure::input)?
                .map(|reference| (label, reference)))
        };
        batch::run(
            "describing",
            &self.members,
            watch,
            work,
            |member, described| match described {
                Ok((label, reference)) => {
                    references.push(label, reference);
                    Ok(references.check()?)
                }
                Err(why) => member.leave_out(why, watch),
            },
        )?;
        if references.is_empty() {
            return Err(GalleryError::NothingIndexed.into());
        }
        Ok(references)
    }

    fn refuse_namesakes(&self) -> Result<(), GalleryError> {
        let Some(both) = self.namesakes.map(|both| both.map(|at| &self.members[at])) else {
            return Ok(());
        };
        let paths = both.map(|member| member.path.clone());
        Err(GalleryError::SharedId { paths, id: both[0].label.id.clone() })
    }
}

impl Member {
    /// Its bytes, and its label with their hash.
    pub(super) fn read(&self) -> Result<(Vec<u8>, Label), Error> {
        let bytes = crate::Source::open(&self.path).and_then(crate::Source::into_bytes);
        let bytes = bytes.map_err(|error| PictureProblem::from(error).at(&self.path))?;
        let source = self
            .label
            .source
            .clone()
            .map(|source| Source { hash: XxHash3_64::oneshot(&bytes), ..source });
        Ok((bytes, Label { source, ..self.label.clone() }))
    }

    /// The inner error is why a picture that was read cannot be indexed.
    pub(super) fn describe(
        &self,
        bytes: Vec<u8>,
        index: &Index,
        watch: Watch,
    ) -> Result<Result<Reference, IndexError>, Error> {
        let frames = Frames::of(crate::Source::from_bytes(bytes), &self.path)?;
        let described = index.describe(&picture::first_of(frames, &self.path, watch)?);
        // It is indexed all the same, so this is no error where nobody listens.
        if let (Ok(false), Some(listener)) =
            (described.as_ref().map(Reference::is_findable), watch.listener)
        {
            listener(Notice::Unfindable { path: self.path.clone() });
        }
        Ok(described)
    }

    pub(super) fn leave_out(&self, why: IndexError, watch: Watch) -> Result<(), Error> {
        match why {
            IndexError::TooPlain { .. } => {
                watch.tell(Notice::LeftOut { path: self.path.clone(), why: why.into() })
            }
            error => Err(error.into()),
        }
    }
}

impl FromIterator<(PathBuf, Label)> for Gallery {
    fn from_iter<I: IntoIterator<Item = (PathBuf, Label)>>(pictures: I) -> Self {
        let member = |(path, label): (PathBuf, Label)| Member {
            path,
            root: None,
            has_meta: !label.meta.is_empty(),
            has_id: true,
            label,
        };
        Self {
            members: pictures.into_iter().map(member).collect(),
            roots: Vec::new(),
            namesakes: None,
            memory: None,
        }
    }
}

//! Finding a segment's pictures by their ids, without decoding every label.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;
use vote_core::store::StoreError;

use super::saved;
use super::segment::Segment;

/// The hash of each picture's id, with its number, in order. It is made when first needed.
pub(super) type IdTable = Arc<OnceLock<Vec<(u64, u32)>>>;

impl Segment {
    /// The numbers of the live pictures that have `id`, ascending.
    pub(super) fn pictures_of(&self, id: &str) -> Result<Vec<u32>, StoreError> {
        let (table, wanted) = (self.id_table()?, FxBuildHasher.hash_one(id));
        let from_first = &table[table.partition_point(|&(hash, _)| hash < wanted)..];
        let mut pictures = Vec::new();
        for &(_, picture) in from_first.iter().take_while(|&&(hash, _)| hash == wanted) {
            if self.is_live(picture) && self.label(picture)?.id == id {
                pictures.push(picture);
            }
        }
        Ok(pictures)
    }

    fn id_table(&self) -> Result<&[(u64, u32)], StoreError> {
        if let Some(table) = self.id_table.get() {
            return Ok(table);
        }
        let mut table = Vec::with_capacity(self.records.len());
        // One read of each array is far quicker than one for each block.
        self.records.all().and(self.labels.all())?;
        for picture in 0..self.records.len() as u32 {
            let id = saved::decode_id(self.label_bytes(picture)?);
            table.extend(id.map(|id| (FxBuildHasher.hash_one(id), picture)));
        }
        table.sort_unstable();
        Ok(self.id_table.get_or_init(|| table))
    }
}

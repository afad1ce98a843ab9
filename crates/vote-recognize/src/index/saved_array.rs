use std::ops::Range;

use vote_core::store::{Array, Section, StoreError, Writer};

/// One of a segment's arrays, whatever its items.
pub(super) trait SavedArray {
    fn verify(&self) -> Result<(), StoreError>;
    fn saved_bytes(&self) -> usize;
    fn write(&self, writer: &mut Writer) -> Result<Section, StoreError>;
    /// Writes it with zeros for the `erased` bytes.
    fn write_without(
        &self,
        erased: &[Range<usize>],
        writer: &mut Writer,
    ) -> Result<Section, StoreError>;
}

impl<T: bytemuck::Pod> SavedArray for Array<T> {
    fn verify(&self) -> Result<(), StoreError> {
        self.all().map(drop)
    }

    fn saved_bytes(&self) -> usize {
        self.saved_bytes()
    }

    fn write(&self, writer: &mut Writer) -> Result<Section, StoreError> {
        writer.array(self)
    }

    fn write_without(
        &self,
        erased: &[Range<usize>],
        writer: &mut Writer,
    ) -> Result<Section, StoreError> {
        if erased.is_empty() {
            return self.write(writer);
        }
        let mut bytes: Vec<u8> = bytemuck::cast_slice(self.all()?).to_vec();
        for range in erased {
            bytes
                .get_mut(range.clone())
                .ok_or_else(|| self.damaged("an entry points outside its array"))?
                .fill(0);
        }
        writer.section(&bytes)
    }
}

use std::ops::Range;

use vote_core::store::{Array, Reader, Section, StoreError, Writer};

/// One of a segment's arrays, whatever its items.
pub(super) trait SavedArray {
    fn verify(&self) -> Result<(), StoreError>;
    /// What it takes up of `file`.
    fn bytes_in(&self, file: &Reader) -> usize;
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
        self.parts().try_for_each(|part| part.map(drop))
    }

    fn bytes_in(&self, file: &Reader) -> usize {
        self.section_in(file).map_or(0, |_| self.bytes())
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
        if erased.iter().any(|range| range.start > range.end || range.end > self.bytes()) {
            return Err(self.damaged("an entry points outside its array"));
        }
        let mut end = 0;
        writer.section_of(self.parts().map(|part| {
            let mut bytes: Vec<u8> = bytemuck::cast_slice(&part?).to_vec();
            let start = end;
            end += bytes.len();
            for range in erased {
                let [from, to] = [range.start, range.end].map(|at| at.clamp(start, end) - start);
                bytes[from..to].fill(0);
            }
            Ok(bytes)
        }))
    }
}

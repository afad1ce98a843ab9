//! The checksums of a saved file, written afresh from `docs/format.md`.

use serde::de::DeserializeOwned;
use vote_core::store;
use vote_jobs::recognize::IndexParams;

/// An offset and a length.
type Span = (usize, usize);
type Segment = ([Span; 9], Vec<u32>);
type IndexHeaderV1 = (IndexParams, Span, Vec<Segment>);
/// Each segment has its format, and the retired ones follow.
type IndexHeaderV2 = (IndexParams, Span, Vec<(u32, Segment)>, Vec<(u32, Segment)>);
/// The features with their categories, the label, the classes, the columns, and whether they had names.
type Schema = (Vec<(String, Vec<String>)>, String, Vec<String>, Vec<String>, bool);
type ModelHeaderV1 = (String, Schema, Span);
/// Each feature's column, part and order if it is of a date, and two flags follow.
type ModelHeaderV2 = (ModelHeaderV1, Vec<Option<(String, u32, Option<bool>)>>, bool, bool);

/// `bytes` with every checksum that can still be found made right.
pub fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    reseal(&mut bytes);
    bytes
}

fn reseal(bytes: &mut [u8]) -> Option<()> {
    let number = |at: usize| Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let header = bytes.get(number(16)?..)?.get(..number(24)?)?.to_vec();
    let index = decode::<IndexHeaderV1>(&header).or_else(|| {
        let (params, projection, live, retired) = decode::<IndexHeaderV2>(&header)?;
        Some((
            params,
            projection,
            live.into_iter().chain(retired).map(|(_, segment)| segment).collect(),
        ))
    });
    let model =
        decode::<ModelHeaderV1>(&header).or_else(|| Some(decode::<ModelHeaderV2>(&header)?.0));
    let spans = match (index, model) {
        (Some((_, projection, segments)), _) => {
            segments.iter().flat_map(|segment| segment.0).chain([projection]).collect()
        }
        (_, model) => Vec::from_iter(model.map(|(.., classifier)| classifier)),
    };
    for (offset, length) in spans {
        let (data, checksums) = bytes.get_mut(offset..)?.split_at_mut_checked(length)?;
        let blocks = (offset..).step_by(4096).zip(data.chunks(4096));
        for ((start, block), checksum) in blocks.zip(checksums.as_chunks_mut().0) {
            let mut hasher = crc32fast::Hasher::new_with_initial((start / 64) as u32);
            hasher.update(block);
            *checksum = hasher.finalize().to_le_bytes();
        }
    }
    let preamble = bytes.first_chunk_mut::<40>()?;
    preamble[32..36].copy_from_slice(&crc32fast::hash(&header).to_le_bytes());
    let checksum = crc32fast::hash(&preamble[..36]);
    preamble[36..].copy_from_slice(&checksum.to_le_bytes());
    Some(())
}

fn decode<Header: DeserializeOwned>(bytes: &[u8]) -> Option<Header> {
    store::decode(bytes).ok()
}

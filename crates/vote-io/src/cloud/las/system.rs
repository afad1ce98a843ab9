//! The records that give a coordinate system: well-known text (WKT), or GeoTIFF keys.

use las::{Header, Vlr};

use super::{epsg, wkt};
use crate::cloud::units::Units;

const USER: &str = "LASF_Projection";
const WELL_KNOWN_TEXT: u16 = 2112;
const GEO_KEYS: u16 = 34735;
const GEO_DOUBLES: u16 = 34736;

/// The units of the points. The keys fill in what the text does not say.
pub(super) fn units(header: &Header) -> Units {
    let record = |id: u16| {
        let found = header.all_vlrs().find(|vlr| vlr.user_id == USER && vlr.record_id == id);
        found.map_or(&[][..], |vlr| &vlr.data)
    };
    let text = wkt::units(&String::from_utf8_lossy(record(WELL_KNOWN_TEXT)));
    let keys = units_of_keys(record(GEO_KEYS), record(GEO_DOUBLES));
    Units {
        is_geographic: text.is_geographic.or(keys.is_geographic),
        horizontal: text.horizontal.or(keys.horizontal),
        vertical: text.vertical.or(keys.vertical),
    }
}

/// The record that declares `units`, if the points would be misread without one.
pub(super) fn record(units: Units) -> Option<Vlr> {
    Some(Vlr {
        user_id: USER.to_owned(),
        record_id: WELL_KNOWN_TEXT,
        description: "OGC WKT".to_owned(),
        data: (wkt::describing(units)? + "\0").into_bytes(),
    })
}

fn units_of_keys(keys: &[u8], doubles: &[u8]) -> Units {
    const MODEL_TYPE: u16 = 1024;
    const GEOGRAPHIC_MODEL: u16 = 2;
    const PROJECTED_SYSTEM: u16 = 3072;
    const PROJECTED_UNIT: u16 = 3076;
    const PROJECTED_UNIT_SIZE: u16 = 3077;
    const VERTICAL_SYSTEM: u16 = 4096;
    const VERTICAL_UNIT: u16 = 4099;
    let value = |id: u16| {
        let short = |key: &[u8; 8], at: usize| u16::from_le_bytes([key[at], key[at + 1]]);
        let mut keys = keys.as_chunks().0.iter().skip(1);
        keys.find(|key| short(key, 0) == id).map(|key| short(key, 6))
    };
    let own_size = || {
        let at = usize::from(value(PROJECTED_UNIT_SIZE)?);
        doubles.as_chunks().0.get(at).copied().map(f64::from_le_bytes)
    };
    // A unit's key comes first, since files in feet often name the system that is in metres.
    Units {
        is_geographic: value(MODEL_TYPE).map(|model| model == GEOGRAPHIC_MODEL),
        horizontal: value(PROJECTED_UNIT)
            .and_then(epsg::unit)
            .or_else(own_size)
            .or_else(|| epsg::unit_of_projected(value(PROJECTED_SYSTEM)?)),
        vertical: value(VERTICAL_UNIT)
            .and_then(epsg::unit)
            .or_else(|| epsg::unit_of_vertical(value(VERTICAL_SYSTEM)?)),
    }
}

//! Choosing the format to write.

use std::io::{self, Write};
use std::path::Path;

use super::Cloud;
use crate::table::TableError;

/// A format that clouds are written in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum CloudFormat {
    /// Text, and the only one that holds words.
    Csv,
    /// Binary PLY.
    Ply,
    /// Binary PCD.
    #[cfg(feature = "pcd")]
    Pcd,
    /// LAS.
    #[cfg(feature = "las")]
    Las,
    /// Compressed LAS.
    #[cfg(feature = "las")]
    Laz,
}

impl CloudFormat {
    /// The format that the extension of `path` names.
    pub fn of(path: &Path) -> Option<Self> {
        Some(match path.extension()?.to_ascii_lowercase().to_str()? {
            "csv" => Self::Csv,
            "ply" => Self::Ply,
            #[cfg(feature = "pcd")]
            "pcd" => Self::Pcd,
            #[cfg(feature = "las")]
            "las" => Self::Las,
            #[cfg(feature = "las")]
            "laz" => Self::Laz,
            _ => return None,
        })
    }

    /// Whether it is LAS or LAZ, which have classes, and no place for a point that is not finite.
    pub fn is_las(self) -> bool {
        #[cfg(feature = "las")]
        return matches!(self, Self::Las | Self::Laz);
        #[cfg(not(feature = "las"))]
        false
    }
}

impl Cloud {
    /// Checks that `format` can keep the points and every column, before any work is spent on the cloud.
    pub fn check(&self, format: CloudFormat) -> Result<(), TableError> {
        match format {
            CloudFormat::Csv => Ok(()),
            CloudFormat::Ply => self.binary_columns("PLY").map(drop),
            #[cfg(feature = "pcd")]
            CloudFormat::Pcd => self.pcd_columns().map(drop),
            #[cfg(feature = "las")]
            CloudFormat::Las | CloudFormat::Laz => self.las_columns().map(drop),
        }
    }

    /// Writes the points at `rows`, with every column.
    pub fn write(
        &self,
        format: CloudFormat,
        rows: &[usize],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        match format {
            CloudFormat::Csv => self.write_csv(rows, out),
            CloudFormat::Ply => self.write_ply(rows, out),
            #[cfg(feature = "pcd")]
            CloudFormat::Pcd => self.write_pcd(rows, out),
            #[cfg(feature = "las")]
            CloudFormat::Las | CloudFormat::Laz => {
                self.write_las(rows, format == CloudFormat::Laz, out)
            }
        }
    }
}

//! The option that bounds an index's memory.

use bytesize::ByteSize;

#[derive(clap::Args)]
pub(crate) struct MemoryOption {
    /// The most memory for the index, such as 4GB [default: half of the machine's]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,
}

impl MemoryOption {
    pub(crate) fn bytes(&self) -> Option<usize> {
        self.memory.map(|size| size.as_u64().try_into().unwrap_or(usize::MAX))
    }
}

//! The file that holds one LLVM build's back ends.
//!
//! A pack is a header (magic, format, checksum of the rest) and then [`Contents`] in postcard's encoding. Each
//! back end is a separate part, decoded on first use. Its large tables are byte strings there, which are read in
//! place; so a back end costs little more to open than its list of features.

mod facts;
mod names;
mod records;
mod table;
mod tables;
mod write;
mod write_sources;
mod write_subtargets;

use std::fmt;

use serde::{Deserialize, Serialize};

pub(crate) use names::Names;
pub use records::Records;
pub(crate) use table::{Run, Set, SetRecord, Table};
pub(crate) use tables::*;
pub use write::{Compression, Writer};

/// The extractor's source files by name. Compile `main.cpp`, and give each line that it prints to a [`Writer`].
pub const EXTRACTOR: [(&str, &str); 8] = [
    ("main.cpp", include_str!("../../extractor/main.cpp")),
    ("extractor.h", include_str!("../../extractor/extractor.h")),
    ("function_info.cpp", include_str!("../../extractor/function_info.cpp")),
    ("instructions.cpp", include_str!("../../extractor/instructions.cpp")),
    ("limits.cpp", include_str!("../../extractor/limits.cpp")),
    ("machine.cpp", include_str!("../../extractor/machine.cpp")),
    ("registers.cpp", include_str!("../../extractor/registers.cpp")),
    ("subtargets.cpp", include_str!("../../extractor/subtargets.cpp")),
];

const MAGIC: &[u8; 8] = b"MIRPACK\0";
/// Raise this with any change to `Contents` or to what it holds.
const FORMAT: u32 = 3;

#[derive(Debug, PartialEq, Eq)]
pub enum PackError {
    Foreign,
    Format(u32),
    Damaged,
}

impl fmt::Display for PackError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Foreign => write!(formatter, "it is not a target pack"),
            Self::Format(found) => {
                write!(formatter, "it has format {found}, and this mir-lsp reads format {FORMAT}")
            }
            Self::Damaged => write!(formatter, "it is truncated or damaged"),
        }
    }
}

impl std::error::Error for PackError {}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(crate) struct Contents {
    pub major: u32,
    pub version: String,
    /// A [`Shared`].
    pub shared: Part,
    /// The first is the generic back end.
    pub backends: Vec<BackendEntry>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(crate) struct BackendEntry {
    pub name: String,
    /// Its architectures' spellings, so that a triple finds its back end without opening the others.
    pub spellings: Vec<String>,
    /// A [`Tables`].
    pub tables: Part,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub(crate) struct Part {
    deflated: bool,
    bytes: Table<u8>,
}

impl Part {
    fn new(value: &impl Serialize, compression: Compression) -> Self {
        let bytes = encode(value);
        let deflated = compression == Compression::Deflate;
        let bytes = if deflated { miniz_oxide::deflate::compress_to_vec(&bytes, 9) } else { bytes };
        Self { deflated, bytes: Table::new(bytes) }
    }

    pub fn unpack<T: Deserialize<'static>>(&self) -> T {
        const SOUND: &str = "the pack's checksum was right";
        let bytes = self.bytes.as_slice();
        let bytes = if self.deflated {
            miniz_oxide::inflate::decompress_to_vec(bytes).expect(SOUND).leak()
        } else {
            bytes
        };
        postcard::from_bytes(bytes).expect(SOUND)
    }
}

/// Checks the header and the checksum.
pub(crate) fn verify(bytes: &[u8]) -> Result<(), PackError> {
    let (checksum, body) = split(bytes)?;
    if crc32fast::hash(body) == checksum { Ok(()) } else { Err(PackError::Damaged) }
}

pub(crate) fn read(bytes: &'static [u8]) -> Result<Contents, PackError> {
    postcard::from_bytes(split(bytes)?.1).map_err(|_| PackError::Damaged)
}

fn seal(contents: &Contents) -> Vec<u8> {
    let body = encode(contents);
    [&MAGIC[..], &FORMAT.to_le_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
}

fn split(bytes: &[u8]) -> Result<(u32, &[u8]), PackError> {
    let rest = bytes.strip_prefix(MAGIC).ok_or(PackError::Foreign)?;
    let (format, rest) = rest.split_first_chunk().ok_or(PackError::Damaged)?;
    let (checksum, body) = rest.split_first_chunk().ok_or(PackError::Damaged)?;
    match u32::from_le_bytes(*format) {
        FORMAT => Ok((u32::from_le_bytes(*checksum), body)),
        other => Err(PackError::Format(other)),
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_vec(value).expect("packs hold only what postcard can encode")
}

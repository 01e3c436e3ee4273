//! Lists of names with a prebuilt hash index.

use serde::{Deserialize, Serialize};
use zerocopy::little_endian::U32;

use super::Table;

/// A slot holds a name's position plus one in its low bits, and the rest of the bits from its hash, so a lookup
/// compares text almost only when it has found the name.
const POSITION_BITS: u32 = 24;
const POSITION: u32 = (1 << POSITION_BITS) - 1;

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Names {
    text: Table<u8>,
    /// Where each name starts, then where the last one ends.
    bounds: Table<U32>,
    /// Open addressing with linear probing. At least a third are empty.
    slots: Table<U32>,
}

impl Names {
    /// Of equal names the first is found. The empty name is never found.
    pub fn new<'a>(names: impl IntoIterator<Item = &'a str>) -> Self {
        let names: Vec<_> = names.into_iter().collect();
        let mut slots = vec![0; names.len() * 3 / 2 + 1];
        let mut text = Vec::new();
        let mut bounds = vec![U32::ZERO];
        for (position, name) in (1..).zip(names) {
            text.extend(name.bytes());
            bounds.push((text.len() as u32).into());
            if !name.is_empty() {
                let (mut slot, tag) = place(name.as_bytes(), slots.len());
                while slots[slot] != 0 {
                    slot = (slot + 1) % slots.len();
                }
                slots[slot] = tag | position;
            }
        }
        Self {
            text: Table::new(text),
            bounds: Table::new(bounds),
            slots: Table::new(slots.into_iter().map(U32::new)),
        }
    }

    #[inline]
    pub fn find(&self, name: &str) -> Option<usize> {
        let (mut slot, tag) = place(name.as_bytes(), self.slots.len());
        loop {
            let entry = self.slots[slot].get();
            let position = (entry & POSITION).checked_sub(1)? as usize;
            if entry & !POSITION == tag && self.bytes(position) == name.as_bytes() {
                return Some(position);
            }
            slot = if slot + 1 == self.slots.len() { 0 } else { slot + 1 };
        }
    }

    #[inline]
    pub fn get(&self, position: usize) -> &'static str {
        str::from_utf8(self.bytes(position)).expect("names were written from strings")
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    fn bytes(&self, position: usize) -> &'static [u8] {
        &self.text.as_slice()[self.bounds[position].get() as usize..self.bounds[position + 1].get() as usize]
    }
}

/// The first slot to try, and the tag. The hash is part of the format, so it cannot be a library's.
#[inline]
fn place(name: &[u8], slots: usize) -> (usize, u32) {
    let mix = |hash: u64, word: u64| {
        let product = u128::from(hash ^ word) * 0x9e37_79b9_7f4a_7c15;
        product as u64 ^ (product >> 64) as u64
    };
    let half = |bytes: [u8; 4]| u64::from(u32::from_be_bytes(bytes));
    let last = match (name.last_chunk(), name.first_chunk().zip(name.last_chunk())) {
        (Some(&word), _) => u64::from_le_bytes(word),
        // The same as below, from two halves that overlap.
        (None, Some((&first, &last))) => half(first) << (8 * (name.len() - 4)) | half(last),
        (None, None) => name.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let words = name.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
    let hash = mix(words.fold(name.len() as u64, mix), last);
    ((((hash >> 32) * slots as u64) >> 32) as usize, (hash as u32) << POSITION_BITS)
}

//! Arrays that are read in place, and the lists and sets stored in them.

use std::collections::HashMap;
use std::ops::Index;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use zerocopy::little_endian::{U16, U32, U64};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// Declares structs that are their own bytes, at any alignment and on any host.
macro_rules! records {
    ($($(#[$doc:meta])* struct $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
        #[repr(C)]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }
    )*};
}
pub(super) use records;

pub trait Record: FromBytes + IntoBytes + Immutable + KnownLayout + Unaligned + Copy + 'static {}

impl<T: FromBytes + IntoBytes + Immutable + KnownLayout + Unaligned + Copy + 'static> Record for T {}

#[derive(Clone, Copy)]
pub struct Table<T: 'static>(&'static [T]);

impl<T: Record> Table<T> {
    /// Tables are made only while a pack is written, once in a process, so they are simply leaked.
    pub fn new(items: impl IntoIterator<Item = T>) -> Self {
        Self(items.into_iter().collect::<Vec<_>>().leak())
    }

    #[inline]
    pub fn as_slice(self) -> &'static [T] {
        self.0
    }

    #[inline]
    pub fn len(self) -> usize {
        self.0.len()
    }

    #[inline]
    pub fn slice(self, run: Run) -> &'static [T] {
        &self.0[run.start.get() as usize..][..run.len()]
    }
}

impl<T> Index<usize> for Table<T> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.0[index]
    }
}

impl<T: Record> Serialize for Table<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.as_bytes())
    }
}

impl<'de: 'static, T: Record> Deserialize<'de> for Table<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = <&[u8]>::deserialize(deserializer)?;
        <[T]>::ref_from_bytes(bytes)
            .map(Self)
            .map_err(|_| serde::de::Error::custom("a table ends inside a record"))
    }
}

records! {
    /// Some consecutive items of a table.
    struct Run {
        start: U32,
        length: U16,
    }

    /// A bit set without its leading and trailing zero words.
    struct SetRecord {
        words: Run,
        first_word: U16,
    }
}

impl Run {
    #[inline]
    pub fn len(self) -> usize {
        self.length.get().into()
    }
}

macro_rules! serialize_as_bytes {
    ($($name:ident)*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let bytes: [u8; size_of::<$name>()] = zerocopy::transmute!(*self);
                bytes.serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <[u8; size_of::<$name>()]>::deserialize(deserializer).map(|bytes| zerocopy::transmute!(bytes))
            }
        }
    )*};
}

serialize_as_bytes!(Run SetRecord);

#[derive(Clone, Copy)]
pub struct Set {
    words: &'static [U64],
    first_word: usize,
}

impl Set {
    #[inline]
    pub fn new(words: Table<U64>, record: SetRecord) -> Self {
        Self { words: words.slice(record.words), first_word: record.first_word.get().into() }
    }

    #[inline]
    pub fn contains(self, member: usize) -> bool {
        self.word(member / 64) >> (member % 64) & 1 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        members(self.words())
    }

    /// The members of both, in rising order.
    pub fn common(self, other: Self) -> impl Iterator<Item = usize> {
        members(self.words().map(move |(position, word)| (position, word & other.word(position))))
    }

    pub fn words(self) -> impl Iterator<Item = (usize, u64)> {
        (self.first_word..).zip(self.words.iter().map(|word| word.get()))
    }

    #[inline]
    fn word(self, position: usize) -> u64 {
        self.words.get(position.wrapping_sub(self.first_word)).map_or(0, |word| word.get())
    }
}

fn members(words: impl Iterator<Item = (usize, u64)>) -> impl Iterator<Item = usize> {
    words.flat_map(|(position, word)| {
        let nonzero = |word: u64| (word != 0).then_some(word);
        let shrinking = std::iter::successors(nonzero(word), move |word| nonzero(word & (word - 1)));
        shrinking.map(move |word| position * 64 + word.trailing_zeros() as usize)
    })
}

/// Builds a table in which equal lists are stored once.
pub struct Pool<T> {
    items: Vec<T>,
    runs: HashMap<Vec<u8>, Run>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), runs: HashMap::new() }
    }
}

impl<T: Record> Pool<T> {
    pub fn add(&mut self, list: impl IntoIterator<Item = T>) -> Run {
        let list: Vec<T> = list.into_iter().collect();
        *self.runs.entry(list.as_bytes().to_vec()).or_insert_with(|| {
            let length = u16::try_from(list.len()).expect("LLVM's lists have 16-bit indices");
            let run = Run { start: (self.items.len() as u32).into(), length: length.into() };
            self.items.extend(list);
            run
        })
    }

    pub fn finish(self) -> Table<T> {
        Table::new(self.items)
    }
}

impl Pool<U64> {
    pub fn add_set(&mut self, words: &[u64]) -> SetRecord {
        let first = words.iter().position(|&word| word != 0).unwrap_or(0);
        let end = words.iter().rposition(|&word| word != 0).map_or(0, |last| last + 1);
        SetRecord {
            words: self.add(words[first..end].iter().map(|&word| word.into())),
            first_word: (first as u16).into(),
        }
    }
}

//! One back end, and its small lists. Opcodes, registers, classes and subregisters have their own modules.

use std::sync::RwLock;

use serde::{Deserialize, Serialize};

use rustc_hash::FxHashMap;

use crate::pack::Tables;
use crate::{Family, Opcode, Release, Standard, Subtarget};

/// What is true of a back end whatever the triple, CPU and features.
#[derive(Clone, Copy)]
pub struct Backend(pub(crate) &'static BackendData);

pub(crate) struct BackendData {
    release: Release,
    name: &'static str,
    family: Family,
    pub tables: Tables,
    /// By opcode, as far as the last standard one.
    pub standards: Vec<Option<Standard>>,
    subtargets: RwLock<FxHashMap<[String; 3], Subtarget>>,
}

/// A target flag or a target index.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NamedValue {
    pub name: String,
    pub value: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Feature {
    pub name: String,
    pub description: String,
    /// Positions in [`Backend::features`].
    pub(crate) implies: Vec<u16>,
}

/// A pass that `-run-pass` takes.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pass {
    pub name: String,
    /// What dumps call it.
    pub title: String,
}

/// Makes a handle equal only to itself, and shows it by a name.
macro_rules! by_identity {
    ($handle:ident, |$this:ident| $name:expr) => {
        impl PartialEq for $handle {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self.0, other.0)
            }
        }

        impl Eq for $handle {}

        impl std::hash::Hash for $handle {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self.0, state);
            }
        }

        impl std::fmt::Debug for $handle {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let $this = self;
                write!(formatter, "{}({})", stringify!($handle), $name)
            }
        }
    };
}
pub(crate) use by_identity;

by_identity!(Backend, |backend| backend.name());

impl Backend {
    /// LLVM's name for it, such as `AArch64`.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    #[inline]
    pub fn family(self) -> Family {
        self.0.family
    }

    pub fn release(self) -> Release {
        self.0.release
    }

    /// The subtarget for a triple of this back end; any other triple, or none, counts as its first
    /// architecture. See [`Release::subtarget`].
    pub fn subtarget(self, triple: &str, cpu: &str, features: &str) -> Subtarget {
        const UNPOISONED: &str = "making a subtarget does not panic";
        let key = [triple, cpu, features].map(String::from);
        if let Some(&known) = self.0.subtargets.read().expect(UNPOISONED).get(&key) {
            return known;
        }
        let mut subtargets = self.0.subtargets.write().expect(UNPOISONED);
        *subtargets.entry(key).or_insert_with(|| Subtarget::new(self, triple, cpu, features))
    }

    /// The architectures, as a triple starts with them. The first is the widest.
    pub fn archs(self) -> impl Iterator<Item = &'static str> {
        self.tables().details.archs.iter().map(String::as_str)
    }

    pub fn cpus(self) -> impl Iterator<Item = &'static str> {
        self.tables().details.cpus.iter().map(String::as_str)
    }

    /// Sorted by name.
    pub fn features(self) -> &'static [Feature] {
        &self.tables().details.features
    }

    /// The values of `target-flags(...)` of which an operand has at most one.
    pub fn direct_flags(self) -> &'static [NamedValue] {
        &self.tables().details.direct_flags
    }

    /// The values of `target-flags(...)` that combine.
    pub fn bitmask_flags(self) -> &'static [NamedValue] {
        &self.tables().details.bitmask_flags
    }

    /// The quoted flags of memory operands.
    pub fn memory_flags(self) -> &'static [NamedValue] {
        &self.tables().details.memory_flags
    }

    /// The values of `target-index(...)`.
    pub fn target_indices(self) -> &'static [NamedValue] {
        &self.tables().details.target_indices
    }

    /// The keys of `machineFunctionInfo`. Nested ones are joined by dots, as in `mode.ieee`.
    pub fn function_info_keys(self) -> &'static [String] {
        &self.tables().details.function_info
    }

    /// Its own passes; [`Release::passes`] has the rest.
    pub fn passes(self) -> &'static [Pass] {
        &self.tables().details.passes
    }

    #[inline]
    pub(crate) fn tables(self) -> &'static Tables {
        &self.0.tables
    }

    pub(crate) fn feature_position(self, name: &str) -> Option<usize> {
        self.features().binary_search_by(|feature| feature.name.as_str().cmp(name)).ok()
    }
}

impl BackendData {
    pub fn new(release: Release, name: &'static str, tables: Tables) -> Self {
        let find = |standard: &Standard| tables.opcode_names.find(standard.name()).map(Opcode::new);
        let standard_opcodes: Vec<_> = Standard::ALL.iter().map(find).collect();
        let count = standard_opcodes.iter().flatten().map(|opcode| opcode.index() + 1).max();
        let mut standards = vec![None; count.unwrap_or(0)];
        for (&standard, opcode) in Standard::ALL.iter().zip(&standard_opcodes) {
            if let Some(opcode) = opcode {
                standards[opcode.index()] = Some(standard);
            }
        }
        let family = Family::of(name);
        Self { release, name, family, tables, standards, subtargets: RwLock::default() }
    }
}

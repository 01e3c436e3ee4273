//! One LLVM build: its back ends and what they share.

use std::fmt;
use std::sync::{Mutex, OnceLock};

use rustc_hash::FxHashMap;

use crate::backend::{Backend, BackendData, Pass};
use crate::pack::{self, Contents, PackError, Shared};
use crate::{Subtarget, families, triple};

/// The built-in packs, in the order of [`Release::MAJORS`]. The newest is read in place; the others are deflated.
pub(crate) static PACKS: [&[u8]; Release::MAJORS.len()] = [
    include_bytes!("../packs/llvm-19.pack"),
    include_bytes!("../packs/llvm-20.pack"),
    include_bytes!("../packs/llvm-21.pack"),
    include_bytes!("../packs/llvm-22.pack"),
];

/// A release of LLVM, or an imported build of it.
#[derive(Clone, Copy)]
pub struct Release(&'static ReleaseData);

struct ReleaseData {
    contents: &'static Contents,
    major: u32,
    basis: Basis,
    backends: Vec<OnceLock<BackendData>>,
    /// The position of the back end for each way to spell an architecture.
    by_spelling: FxHashMap<&'static str, usize>,
    shared: OnceLock<Shared>,
}

/// Where a release's facts come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    BuiltIn,
    Imported,
    /// The pack of another release stands in for an LLVM that has none, so any fact may be out of date.
    StandIn,
}

crate::backend::by_identity!(Release, |release| release.version());

impl Release {
    /// The major versions that are built in, oldest first.
    pub const MAJORS: [u32; 4] = [19, 20, 21, 22];

    pub fn newest() -> Self {
        Self::built_in_at(PACKS.len() - 1)
    }

    pub fn built_in(major: u32) -> Option<Self> {
        Self::MAJORS.iter().position(|&known| known == major).map(Self::built_in_at)
    }

    /// The latest first. Each is opened only when it is reached.
    pub fn all_built_in() -> impl Iterator<Item = Self> {
        (0..PACKS.len()).rev().map(Self::built_in_at)
    }

    /// Stands in for an LLVM without a pack, such as trunk: its syntax with the nearest release's back ends.
    pub fn stand_in(major: u32) -> Self {
        let nearest = Self::MAJORS.iter().position(|&known| known >= major).unwrap_or(PACKS.len() - 1);
        Self::built_in_at(nearest).standing_in_for(major)
    }

    /// These back ends with the syntax of another release.
    pub fn standing_in_for(self, major: u32) -> Self {
        static MADE: Mutex<Vec<Release>> = Mutex::new(Vec::new());
        let mut made = MADE.lock().expect("making a release does not panic");
        let is_it = |known: &&Self| std::ptr::eq(known.0.contents, self.0.contents) && known.major() == major;
        made.iter().find(is_it).copied().unwrap_or_else(|| {
            let fresh = Self::new(self.0.contents, major, Basis::StandIn);
            made.push(fresh);
            fresh
        })
    }

    /// Reads an imported pack, which then stays in memory.
    pub fn from_pack(bytes: Vec<u8>) -> Result<Self, PackError> {
        pack::verify(&bytes)?;
        Ok(Self::of(pack::read(bytes.leak())?, Basis::Imported))
    }

    fn built_in_at(index: usize) -> Self {
        static MADE: [OnceLock<Release>; PACKS.len()] = [const { OnceLock::new() }; PACKS.len()];
        *MADE[index].get_or_init(|| Self::of(embedded(index), Basis::BuiltIn))
    }

    fn of(contents: Contents, basis: Basis) -> Self {
        let contents = Box::leak(Box::new(contents));
        Self::new(contents, contents.major, basis)
    }

    fn new(contents: &'static Contents, major: u32, basis: Basis) -> Self {
        let backends = contents.backends.iter().map(|_| OnceLock::new()).collect();
        let entries = contents.backends.iter().enumerate();
        let spellings = entries.flat_map(|(index, it)| it.spellings.iter().map(move |arch| (&**arch, index)));
        let by_spelling = spellings.collect();
        Self(Box::leak(Box::new(ReleaseData {
            contents,
            major,
            basis,
            backends,
            by_spelling,
            shared: OnceLock::new(),
        })))
    }

    /// The release whose syntax and rules hold.
    #[inline]
    pub fn major(self) -> u32 {
        self.0.major
    }

    pub fn basis(self) -> Basis {
        self.0.basis
    }

    /// Whether it was imported from a build that is later than the built-in releases, or lies between two.
    pub fn is_import_of_trunk(self) -> bool {
        let [.., newest] = Self::MAJORS;
        self.basis() == Basis::Imported
            && (self.major() > newest || self.version().split('.').nth(1) == Some("0"))
    }

    /// The LLVM that the pack was made from, such as `22.1.8`.
    pub fn version(self) -> &'static str {
        &self.0.contents.version
    }

    /// The subtarget for a triple or an `-march` name, if a back end takes it. `cpu` and `features` are as
    /// for `-mcpu` and `-mattr`; like llc, this ignores those it does not know. The answer is cached.
    pub fn subtarget(self, triple: &str, cpu: &str, features: &str) -> Option<Subtarget> {
        Some(self.backend_for(triple)?.subtarget(triple, cpu, features))
    }

    /// The subtarget of no back end: only the target-independent opcodes, and no register but `$noreg`.
    pub fn generic(self) -> Subtarget {
        self.backend_at(0).subtarget("", "", "")
    }

    /// Every back end. This unpacks them all.
    pub fn backends(self) -> impl Iterator<Item = Backend> {
        (1..self.0.backends.len()).map(move |index| self.backend_at(index))
    }

    /// The back end that LLVM calls `name`, such as `AArch64`, in any case.
    pub fn backend(self, name: &str) -> Option<Backend> {
        let mut entries = self.0.contents.backends.iter();
        entries.position(|entry| entry.name.eq_ignore_ascii_case(name)).map(|index| self.backend_at(index))
    }

    /// Each back end's name with each way to spell one of its architectures. This unpacks none.
    pub fn architectures(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let entries = self.0.contents.backends.iter();
        entries.flat_map(|entry| entry.spellings.iter().map(|arch| (&*entry.name, &**arch)))
    }

    /// The back end for a triple or an `-march` name.
    pub fn backend_for(self, triple: &str) -> Option<Backend> {
        let (triple, _) = families::plain_triple(triple);
        let index = triple::possible_archs(&triple).find_map(|arch| self.0.by_spelling.get(arch));
        index.map(|&index| self.backend_at(index))
    }

    /// The one back end that knows the most of these opcode and register names, if it knows more than half
    /// of those that are not target-independent.
    pub fn infer_backend(self, opcodes: &[&str], registers: &[&str]) -> Option<Backend> {
        let known = |backend: Backend| {
            opcodes.iter().filter(|name| backend.opcode(name).is_some()).count()
                + registers.iter().filter(|name| backend.register(name).is_some()).count()
        };
        let shared = known(self.backend_at(0));
        let particular = opcodes.len() + registers.len() - shared;
        if particular == 0 {
            return None;
        }
        let counts: Vec<_> = self.backends().map(|backend| (known(backend), backend)).collect();
        let most = counts.iter().map(|&(count, _)| count).max()?;
        let mut best = counts.iter().filter(|&&(count, _)| count == most);
        let &(_, backend) = best.next()?;
        (best.next().is_none() && 2 * most.saturating_sub(shared) > particular).then_some(backend)
    }

    /// The passes of `-run-pass`: those of `backend`, then those that belong to none.
    pub fn passes(self, backend: Option<Backend>) -> impl Iterator<Item = &'static Pass> {
        backend.into_iter().flat_map(Backend::passes).chain(&self.shared().passes)
    }

    pub(crate) fn shared(self) -> &'static Shared {
        self.0.shared.get_or_init(|| self.0.contents.shared.unpack())
    }

    fn backend_at(self, index: usize) -> Backend {
        let entry = &self.0.contents.backends[index];
        Backend(
            self.0.backends[index].get_or_init(|| BackendData::new(self, &entry.name, entry.tables.unpack())),
        )
    }
}

impl fmt::Display for Release {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = self.version();
        match self.basis() {
            Basis::BuiltIn => write!(formatter, "{version}"),
            Basis::Imported => write!(formatter, "{version} (imported)"),
            Basis::StandIn => write!(formatter, "{} (with the back ends of {version})", self.major()),
        }
    }
}

/// Skips the checksum, which would touch every page; a test checks it.
fn embedded(index: usize) -> Contents {
    pack::read(PACKS[index]).expect("the built-in packs have the current format")
}

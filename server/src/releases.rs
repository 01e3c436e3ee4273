//! The LLVM of a folder where no setting names one: that of an imported pack, else of the enclosing checkout.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use mir_target::Release;
use mir_target::pack::PackError;

/// Below the folder that it is imported for.
pub const PACK: &str = ".mir-lsp/llvm.pack";
/// Below the root of llvm-project.
pub const VERSION_FILE: &str = "cmake/Modules/LLVMVersion.cmake";
/// In bytes. All of LLVM's back ends with their sources take a tenth of this.
const LARGEST_PACK: u64 = 256 << 20;

/// The nearest of each among a folder and those above it.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Surroundings {
    pack: Option<PathBuf>,
    checkout: Option<Version>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Version {
    major: u32,
    /// A release branch starts at minor version 1; until then the major version is still being written.
    is_released: bool,
}

impl Surroundings {
    /// Those of `folder`, given those of its parent.
    pub fn within(self, folder: &Path) -> Surroundings {
        let pack = Some(folder.join(PACK)).filter(|pack| pack.is_file());
        let checkout = fs::read_to_string(folder.join(VERSION_FILE)).ok().and_then(|text| version(&text));
        Surroundings { pack: pack.or(self.pack), checkout: checkout.or(self.checkout) }
    }

    pub fn release(&self) -> Result<Option<Release>> {
        let imported = self.pack.as_deref().map(load).transpose()?;
        Ok(match (imported, self.checkout) {
            (Some(old), Some(Version { major, .. })) if major > old.major() => {
                Some(old.standing_in_for(major))
            }
            (None, Some(Version { major, is_released })) => {
                Release::built_in(major).filter(|_| is_released).or_else(|| Some(Release::stand_in(major)))
            }
            _ => imported,
        })
    }
}

/// A pack stays in memory for good, so it is read again only once it has changed.
fn load(path: &Path) -> Result<Release> {
    static LOADED: Mutex<BTreeMap<(PathBuf, SystemTime, u64), Release>> = Mutex::new(BTreeMap::new());
    let read = || -> Result<Release> {
        let metadata = fs::metadata(path)?;
        ensure!(metadata.len() <= LARGEST_PACK, PackError::Foreign);
        let key = (path.to_owned(), metadata.modified()?, metadata.len());
        let mut loaded = LOADED.lock().expect("reading a pack does not panic");
        if let Some(&known) = loaded.get(&key) {
            return Ok(known);
        }
        let release = Release::from_pack(fs::read(path)?)?;
        loaded.insert(key, release);
        Ok(release)
    };
    read().with_context(|| {
        format!("cannot use {}; delete it or run `mir-lsp target import` again", path.display())
    })
}

fn version(cmake: &str) -> Option<Version> {
    let number = |name: &str| {
        let values = cmake.lines().filter_map(|line| line.trim().strip_prefix("set(")?.strip_prefix(name));
        values.filter_map(|value| value.trim_end_matches(')').trim().parse::<u32>().ok()).next()
    };
    Some(Version {
        major: number("LLVM_VERSION_MAJOR")?,
        is_released: number("LLVM_VERSION_MINOR") != Some(0),
    })
}

//! Matches a triple against those that the extractor tried.

use crate::pack::{Profile, Tables};

/// Of `spellings`, the one that is the triple's architecture, else the longest to which it only adds a version,
/// as `armv7-a` and `spirv1.6` do.
pub(crate) fn closest_arch<'a, T>(triple: &str, spellings: impl Iterator<Item = (&'a str, T)>) -> Option<T> {
    let fits = |spelling: &str| {
        triple.strip_prefix(spelling).is_some_and(|rest| {
            let version = rest.strip_prefix('v').unwrap_or(rest);
            rest.is_empty()
                || rest.starts_with('-')
                || version.starts_with(|first: char| first.is_ascii_digit())
        })
    };
    spellings
        .filter(|(spelling, _)| spelling.bytes().next() == triple.bytes().next() && fits(spelling))
        .max_by_key(|(spelling, _)| spelling.len())
        .map(|(_, it)| it)
}

/// The triple's architecture, its profile without a system, and its profile.
pub(crate) fn profiles(tables: &'static Tables, triple: &str) -> (usize, &'static Profile, &'static Profile) {
    let spellings = tables.spellings.iter().map(|spelling| (spelling.name.as_str(), spelling));
    let spelling = closest_arch(triple, spellings).unwrap_or(&tables.spellings[0]);
    let has = |word: &str| triple.split('-').skip(1).any(|part| part.starts_with(word));
    let on_system =
        spelling.systems.iter().find(|&&(system, _)| tables.systems[system].iter().any(|it| has(it)));
    let profile = on_system.map_or(spelling.profile, |&(_, profile)| profile);
    (spelling.arch, &tables.profiles[spelling.profile], &tables.profiles[profile])
}

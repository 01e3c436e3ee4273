//! Matches a triple against those that the extractor tried.

use crate::pack::{Profile, Tables};

/// No architecture has a name this long.
const LONGEST_SPELLING: usize = 32;

/// The starts of a triple that may spell its architecture, longest first. A version may follow one, as in
/// `armv7-a` and `spirv1.6`.
pub(crate) fn possible_archs(triple: &str) -> impl Iterator<Item = &str> {
    let cuts = (1..=triple.len().min(LONGEST_SPELLING)).rev().filter_map(|at| triple.split_at_checked(at));
    cuts.filter_map(|(arch, rest)| {
        let is_version =
            rest.strip_prefix('v').unwrap_or(rest).starts_with(|first: char| first.is_ascii_digit());
        (rest.is_empty() || rest.starts_with('-') || is_version).then_some(arch)
    })
}

/// The triple's architecture, its profile without a system, and its profile.
pub(crate) fn profiles(tables: &'static Tables, triple: &str) -> (usize, &'static Profile, &'static Profile) {
    let known = |arch| tables.spellings.iter().rfind(|spelling| spelling.name == arch);
    let spelling = possible_archs(triple).find_map(known).unwrap_or(&tables.spellings[0]);
    let has = |word: &str| triple.split('-').skip(1).any(|part| part.starts_with(word));
    let on_system =
        spelling.systems.iter().find(|&&(system, _)| tables.systems[system].iter().any(|it| has(it)));
    let profile = on_system.map_or(spelling.profile, |&(_, profile)| profile);
    (spelling.arch, &tables.profiles[spelling.profile], &tables.profiles[profile])
}

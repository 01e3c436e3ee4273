//! A back end with a triple, a CPU and features.
//!
//! LLVM computes much of a subtarget in C++. The extractor records a profile of each triple and each CPU, and
//! what switching each feature changes; a subtarget is put together from those.

use std::ops::Deref;

use serde::{Deserialize, Serialize};

use crate::backend::by_identity;
use crate::pack::{FeatureEffect, Mode, Profile, Set, SetRecord, Tables};
use crate::{Backend, DataLayout, Family, Feature, PhysReg, RegClass, SubRegIndex, families, triple};

#[derive(Clone, Copy)]
pub struct Subtarget(&'static SubtargetData);

struct SubtargetData {
    backend: Backend,
    triple: String,
    cpu: String,
    arch: &'static str,
    arch_position: usize,
    /// By position in the back end's features.
    features: Vec<bool>,
    mode: &'static Mode,
    triple_profile: &'static Profile,
    cpu_profile: &'static Profile,
    effects: Vec<&'static FeatureEffect>,
    /// A bit for each register.
    maybe_reserved: Vec<u64>,
    data_layout: DataLayout,
    required_index: Option<(SubRegIndex, SubRegIndex)>,
}

/// What a comparison gives for true.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum BooleanContents {
    /// Only bit 0 counts.
    #[default]
    Undefined,
    ZeroOrOne,
    ZeroOrNegativeOne,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Booleans {
    pub scalar: BooleanContents,
    pub float: BooleanContents,
    pub vector: BooleanContents,
}

by_identity!(Subtarget, |subtarget| format_args!("{} {}", subtarget.triple(), subtarget.cpu()));

impl Deref for Subtarget {
    type Target = Backend;

    #[inline]
    fn deref(&self) -> &Backend {
        &self.0.backend
    }
}

impl Subtarget {
    pub(crate) fn new(backend: Backend, triple: &str, cpu: &str, feature_string: &str) -> Self {
        let tables = backend.tables();
        let (plain_triple, implied_cpu) = families::plain_triple(triple);
        let cpu = if cpu.is_empty() { &implied_cpu } else { cpu };
        let (arch_position, plain, triple_profile) = triple::profiles(tables, &plain_triple);
        let named_cpu = backend.cpus().position(|known| known == cpu).filter(|_| cpu != "generic");
        let named_profile = named_cpu.and_then(|position| tables.archs[arch_position].cpus[position]);
        let cpu_profile = named_profile.map_or(triple_profile, |profile| &tables.profiles[profile]);

        let mut features = vec![false; backend.features().len()];
        tables.set(cpu_profile.features).iter().for_each(|feature| features[feature] = true);
        // What the system adds to the architecture, such as x32, holds for every CPU.
        let added = tables.set(triple_profile.features).iter();
        added
            .filter(|&feature| !tables.set(plain.features).contains(feature))
            .for_each(|it| features[it] = true);
        let usual_features = features.clone();
        for (name, on) in families::feature_switches(backend.family(), feature_string) {
            if let Some(position) = backend.feature_position(name) {
                switch(backend.features(), &mut features, position, on);
            }
        }

        let effects: Vec<_> = (tables.archs[arch_position].effects.iter())
            .filter(|effect| features[effect.feature] == effect.on)
            .filter(|effect| tables.set(cpu_profile.features).contains(effect.feature) != effect.on)
            .collect();
        let mut maybe_reserved = vec![0; backend.register_count().div_ceil(64)];
        let sets = [triple_profile.maybe_reserved, cpu_profile.maybe_reserved].into_iter();
        for set in sets.chain(effects.iter().map(|effect| effect.reserves)) {
            tables.set(set).words().for_each(|(position, word)| maybe_reserved[position] |= word);
        }

        let arch = tables.details.archs.get(arch_position).map_or("", String::as_str);
        let usual_mode =
            if triple_profile.mode == plain.mode { cpu_profile.mode } else { triple_profile.mode };
        // The table knows how features combine, but some back ends take the mode from the triple instead.
        let mode = if mode_by_features(tables, &usual_features) == Some(usual_mode) {
            mode_by_features(tables, &features).filter(|&mode| mode != usual_mode)
        } else {
            None
        };
        let mode = mode.or_else(|| effects.iter().find_map(|effect| effect.mode)).unwrap_or(usual_mode);
        Self(Box::leak(Box::new(SubtargetData {
            backend,
            triple: if triple.is_empty() { arch } else { triple }.into(),
            cpu: cpu.into(),
            arch,
            arch_position,
            features,
            mode: &tables.modes[mode],
            triple_profile,
            cpu_profile,
            effects,
            maybe_reserved,
            data_layout: DataLayout::parse(tables.data_layouts.get(triple_profile.data_layout)),
            required_index: families::required_index(backend, arch),
        })))
    }

    #[inline]
    pub fn backend(self) -> Backend {
        self.0.backend
    }

    /// Whether this is the subtarget of no back end.
    #[inline]
    pub fn is_generic(self) -> bool {
        self.0.arch.is_empty()
    }

    /// As it was given.
    pub fn triple(self) -> &'static str {
        &self.0.triple
    }

    /// As it was given, or as the triple names it; may be empty.
    pub fn cpu(self) -> &'static str {
        &self.0.cpu
    }

    /// One of [`Backend::archs`]: `thumb` for `thumbv7m-none-eabi`.
    pub fn arch(self) -> &'static str {
        self.0.arch
    }

    /// Whether the triple, the CPU or the feature string turns it on. This is a search: ask once a function.
    pub fn has_feature(self, name: &str) -> bool {
        self.feature_position(name).is_some_and(|position| self.0.features[position])
    }

    /// How many threads run each instruction together.
    pub fn wave_size(self) -> u32 {
        match self.family() {
            Family::Amdgpu if self.has_feature("wavefrontsize32") => 32,
            Family::Amdgpu => 64,
            _ => 1,
        }
    }

    pub fn enabled_features(self) -> impl Iterator<Item = &'static Feature> {
        self.features().iter().zip(&self.0.features).filter(|&(_, &on)| on).map(|(feature, _)| feature)
    }

    /// The layout that llc gives a module for this triple.
    pub fn data_layout(self) -> &'static DataLayout {
        &self.0.data_layout
    }

    /// In bytes.
    pub fn stack_alignment(self) -> u32 {
        self.0.triple_profile.stack_alignment
    }

    pub fn booleans(self) -> Booleans {
        self.0.effects.iter().find_map(|effect| effect.booleans).unwrap_or(self.0.cpu_profile.booleans)
    }

    /// LLVM's `enableSubRegLiveness`, without any command-line option.
    pub fn tracks_sub_reg_liveness(self) -> bool {
        let changed = self.0.effects.iter().find_map(|effect| effect.sub_reg_liveness);
        changed.unwrap_or(self.0.cpu_profile.sub_reg_liveness)
    }

    /// Whether every function of this architecture reserves it.
    #[inline]
    pub fn is_always_reserved(self, register: PhysReg) -> bool {
        self.set(|profile| profile.always_reserved).contains(register.index())
    }

    /// Whether a function of this subtarget may reserve it, for instance as a frame or base pointer. This leaves
    /// out what only `machineFunctionInfo` or a back end's own function attributes reserve.
    #[inline]
    pub fn may_be_reserved(self, register: PhysReg) -> bool {
        self.0.maybe_reserved[register.index() / 64] >> (register.index() % 64) & 1 != 0
    }

    /// Whether CFI instructions can name it.
    pub fn has_dwarf_number(self, register: PhysReg) -> bool {
        self.set(|profile| profile.dwarf_registers).contains(register.index())
    }

    /// For the C calling convention.
    pub fn callee_saved(self) -> &'static [PhysReg] {
        let changed = self.0.effects.iter().find_map(|effect| effect.callee_saved);
        let by_cpu = (!self.cpu().is_empty() && !self.0.triple_profile.has_own_callee_saved)
            .then_some(self.0.cpu_profile.callee_saved);
        self.tables().register_lists.slice(changed.or(by_cpu).unwrap_or(self.0.triple_profile.callee_saved))
    }

    /// LLVM's `getLargestLegalSuperClass`.
    pub fn largest_legal_superclass(self, class: RegClass) -> Option<RegClass> {
        let mut changes = self.0.effects.iter().flat_map(|effect| effect.superclasses.as_slice());
        let usual = &self.tables().class_lists.slice(self.0.cpu_profile.superclasses)[class.index()];
        changes.find(|[from, _]| *from == class).map_or(usual, |[_, to]| to).present()
    }

    #[inline]
    pub(crate) fn arch_position(self) -> usize {
        self.0.arch_position
    }

    pub(crate) fn pointer_class(self, kind: usize) -> Option<RegClass> {
        let changed = self.0.effects.iter().find_map(|effect| effect.pointer_classes);
        self.tables()
            .class_lists
            .slice(changed.unwrap_or(self.0.triple_profile.pointer_classes))
            .get(kind)?
            .present()
    }

    #[inline]
    pub(crate) fn mode(self) -> &'static Mode {
        self.0.mode
    }

    /// The index that a register must have for `index` to be usable on it.
    pub(crate) fn required_index(self, index: SubRegIndex) -> SubRegIndex {
        self.0.required_index.filter(|&(asked, _)| asked == index).map_or(index, |(_, required)| required)
    }

    #[inline]
    fn set(self, field: impl Fn(&Profile) -> SetRecord) -> Set {
        self.tables().set(field(self.0.triple_profile))
    }
}

fn mode_by_features(tables: &Tables, features: &[bool]) -> Option<usize> {
    let deciding = tables.details.mode_features.iter().rev();
    let row = deciding.fold(0, |row, &feature| row * 2 + usize::from(features[feature]));
    *tables.details.mode_by_features.get(row)?
}

/// Turns a feature on with all that it implies, or off with all that implies it.
fn switch(features: &[Feature], enabled: &mut [bool], position: usize, on: bool) {
    let mut seen = vec![false; features.len()];
    let mut pending = vec![position];
    while let Some(next) = pending.pop() {
        if std::mem::replace(&mut seen[next], true) {
            continue;
        }
        enabled[next] = on;
        if on {
            pending.extend(features[next].implies.iter().map(|&implied| usize::from(implied)));
        } else {
            pending.extend(
                (0..features.len()).filter(|&other| features[other].implies.contains(&(next as u16))),
            );
        }
    }
}

//! Turns the extractor's probes into profiles and the effects of features.

use std::collections::BTreeMap;

use super::facts::{self, Bits, Probe};
use super::write::{Pools, stored};
use super::{Arch, FeatureEffect, Mode, Profile, Run, Spelling, Table};
use crate::RegClass;

#[derive(Default)]
pub(super) struct Subtargets<'a> {
    pub archs: Vec<Arch>,
    pub spellings: Vec<Spelling>,
    pub profiles: Vec<Profile>,
    pub modes: Vec<Mode>,
    pub mode_by_features: Vec<Option<usize>>,
    pub data_layouts: Vec<&'a str>,
    pub type_names: Vec<&'a str>,
    /// LLVM's number for each of `modes`.
    mode_numbers: Vec<u32>,
}

impl<'a> Subtargets<'a> {
    pub fn new(backend: &'a facts::Backend, pools: &mut Pools) -> Self {
        let mut this = Self::default();
        for (number, mode) in &backend.modes {
            this.add_mode(*number, mode, pools);
        }
        this.mode_by_features = backend.mode_by_features.iter().map(|&number| this.mode(number)).collect();
        for (position, arch) in backend.archs.iter().enumerate() {
            this.add_arch(position, arch, arch.twin.map_or(arch, |twin| &backend.archs[twin]), pools);
        }
        this
    }

    fn add_mode(&mut self, number: u32, mode: &'a facts::Mode, pools: &mut Pools) {
        let numbers = |values: &[u32]| Table::new(values.iter().map(|&value| value.into()));
        let known =
            |values: &[Option<u32>]| Table::new(values.iter().map(|value| value.unwrap_or(u32::MAX).into()));
        let types = mode.class_types.iter().map(|types| {
            pools.numbers.add(types.iter().map(|name| (intern(&mut self.type_names, name) as u16).into()))
        });
        self.modes.push(Mode {
            class_sizes: numbers(&mode.class_sizes),
            class_types: Table::new(types),
            index_offsets: known(&mode.index_offsets),
            index_sizes: known(&mode.index_sizes),
            bank_sizes: numbers(&mode.bank_sizes),
            classes: Table::new(mode.classes.iter().copied().map(stored)),
        });
        self.mode_numbers.push(number);
    }

    /// `probed` is the architecture on which the CPUs and features were tried.
    fn add_arch(
        &mut self,
        position: usize,
        arch: &'a facts::Arch,
        probed: &'a facts::Arch,
        pools: &mut Pools,
    ) {
        let by_triple =
            arch.spellings.iter().flat_map(|spelling| spelling.plain.iter().chain(&spelling.systems));
        let probes =
            by_triple.chain(&probed.cpus).chain(probed.switches.iter().map(|switch| &switch.3)).flatten();
        let always = probes.map(|probe| probe.always_reserved.clone());
        let always =
            always.reduce(|all, next| all.combine(&next, |all, next| all & next)).unwrap_or_default();

        for spelling in &arch.spellings {
            let [plain, independent] = &spelling.plain;
            // Some architectures, such as arm64ec, exist on one system only.
            let Some(plain) = plain.as_ref().or(spelling.systems.iter().flatten().next()) else { continue };
            let more = independent.as_ref().map(|probe| probe.maybe_reserved.clone()).unwrap_or_default();
            let profile = self.add_profile(plain, plain, &always, &more, pools);
            let systems = spelling.systems.iter().enumerate().filter_map(|(system, probe)| {
                Some((system, self.add_profile(probe.as_ref()?, plain, &always, &more, pools)))
            });
            let systems = systems.collect();
            self.spellings.push(Spelling { name: spelling.name.clone(), arch: position, profile, systems });
        }

        let mut profile = |probe| self.add_profile(probe, probe, &always, &Bits::default(), pools);
        let cpus = probed.cpus.iter().map(|probe| probe.as_ref().map(&mut profile)).collect();
        self.archs.push(Arch {
            cpus,
            effects: effects(
                probed,
                |number| self.mode(number).filter(|_| self.mode_by_features.len() == 1),
                pools,
            ),
        });
    }

    fn add_profile(
        &mut self,
        probe: &'a Probe,
        plain: &Probe,
        always: &Bits,
        more: &Bits,
        pools: &mut Pools,
    ) -> usize {
        let profile = Profile {
            features: pools.words.add_set(&probe.features.0),
            mode: self.mode(probe.mode).unwrap_or(0),
            data_layout: intern(&mut self.data_layouts, &probe.data_layout),
            stack_alignment: probe.stack_alignment,
            booleans: probe.booleans,
            sub_reg_liveness: probe.sub_reg_liveness,
            always_reserved: pools.words.add_set(&always.0),
            maybe_reserved: pools
                .words
                .add_set(&probe.maybe_reserved.combine(more, |own, more| own | more).0),
            dwarf_registers: pools.words.add_set(&probe.dwarf_registers.0),
            callee_saved: pools.register_lists.add(probe.callee_saved.iter().copied()),
            has_own_callee_saved: probe.callee_saved != plain.callee_saved,
            superclasses: class_list(&probe.superclasses, pools),
            pointer_classes: class_list(&probe.pointer_classes, pools),
        };
        intern(&mut self.profiles, profile)
    }

    fn mode(&self, number: u32) -> Option<usize> {
        self.mode_numbers.iter().position(|&known| known == number)
    }
}

/// Compares each switched probe with the one it started from, and keeps the switches that change something.
fn effects(arch: &facts::Arch, mode: impl Fn(u32) -> Option<usize>, pools: &mut Pools) -> Vec<FeatureEffect> {
    let mut outcomes = BTreeMap::<_, Vec<(&Probe, &Probe)>>::new();
    for (feature, on, cpu, after) in &arch.switches {
        let before = cpu.map_or(&arch.spellings[0].plain[0], |cpu| &arch.cpus[cpu]);
        outcomes.entry((*feature, *on)).or_default().extend(before.as_ref().zip(after.as_ref()));
    }
    let effects = outcomes.into_iter().filter_map(|((feature, on), pairs)| {
        let mut reserves = Bits::default();
        let mut superclasses = BTreeMap::new();
        for (before, after) in &pairs {
            let added = after.maybe_reserved.combine(&before.maybe_reserved, |after, before| after & !before);
            reserves = reserves.combine(&added, |all, added| all | added);
            let classes = before.superclasses.iter().zip(&after.superclasses).enumerate();
            superclasses
                .extend(classes.filter(|(_, (old, new))| old != new).map(|(class, (_, &new))| (class, new)));
        }
        let effect = FeatureEffect {
            feature,
            on,
            reserves: pools.words.add_set(&reserves.0),
            mode: changed(&pairs, |probe| probe.mode).and_then(&mode),
            booleans: changed(&pairs, |probe| probe.booleans),
            sub_reg_liveness: changed(&pairs, |probe| probe.sub_reg_liveness),
            callee_saved: changed(&pairs, |probe| &probe.callee_saved)
                .map(|saved| pools.register_lists.add(saved.iter().copied())),
            pointer_classes: changed(&pairs, |probe| &probe.pointer_classes)
                .map(|classes| class_list(classes, pools)),
            superclasses: Table::new(
                superclasses.iter().map(|(&class, &new)| [RegClass::new(class), stored(new)]),
            ),
        };
        let matters = effect.reserves.words.len() > 0
            || effect.mode.is_some()
            || effect.booleans.is_some()
            || effect.sub_reg_liveness.is_some()
            || effect.callee_saved.or(effect.pointer_classes).is_some()
            || !superclasses.is_empty();
        matters.then_some(effect)
    });
    effects.collect()
}

fn changed<'a, T: PartialEq>(pairs: &[(&'a Probe, &'a Probe)], field: impl Fn(&'a Probe) -> T) -> Option<T> {
    pairs.iter().find(|(before, after)| field(before) != field(after)).map(|(_, after)| field(after))
}

fn class_list(classes: &[Option<RegClass>], pools: &mut Pools) -> Run {
    pools.class_lists.add(classes.iter().copied().map(stored))
}

pub(super) fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

//! Chooses a file's targets: settings first, then RUN lines, the IR module, the configured default and
//! last the opcodes. Each function then applies its own IR attributes.

mod infer;

use mir_machine::Target;
use mir_syntax::ir::Module;
use mir_syntax::run::{Llc, Opt, PassRole, RunLine};
use mir_target::Release;

use crate::outline::Outline;
use crate::{Settings, TargetSettings};

/// A set of targets is one bit for each. LLVM's own tests have far fewer.
const MOST_TARGETS: usize = u64::BITS as usize;
/// The starts of the llc options that only say what to do once the file is loaded.
const AFTER_LOADING: [&str; 12] = [
    "run-pass",
    "passes",
    "start-",
    "stop-",
    "filetype",
    "debug",
    "verify-",
    "print-",
    "stats",
    "simplify-mir",
    "pass-remarks",
    "enable-new-pm",
];

/// One distinct target of a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    pub target: Target,
    /// Where the triple comes from.
    pub origin: Origin,
    /// Whether the test means llc to fail, or never gives llc the text as it is.
    pub expects_failure: bool,
    /// The passes that its RUN lines or the settings name.
    pub passes: Vec<String>,
    /// Its RUN lines, by their position among all those of the file.
    pub(crate) runs: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Settings,
    RunLine,
    Module,
    Default,
    Inferred,
    /// No target is known.
    Nowhere,
}

pub(crate) fn choose<'a>(
    outlines: &[&Outline],
    module: Option<&Module>,
    mut functions: impl Iterator<Item = &'a str>,
    settings: &Settings,
    release: Release,
) -> Vec<Choice> {
    let runs: Vec<&RunLine> = outlines.iter().flat_map(|outline| &outline.runs).collect();
    let llc_lines =
        || runs.iter().enumerate().filter_map(|(position, run)| Some((position, run.llc.as_ref()?)));
    let is_read_directly = llc_lines().any(|(_, llc)| llc.reads_this_file);
    let is_template =
        !is_read_directly && runs.iter().any(|run| matches!(&*run.program, "sed" | "split-file"));
    let always_fails = is_template || outlines.iter().any(|outline| outline.is_xfail);

    let mut inferred = None;
    let mut choice_for = |llc: &Llc| {
        let (mut target, mut origin) = written_target(llc, module);
        if target.triple.is_empty() && settings.target.triple.is_none() {
            let infer = || *inferred.get_or_insert_with(|| infer::arch(&mut functions, release));
            origin = fall_back(&mut target, &settings.default_target, infer);
        }
        if settings.target.triple.is_some() {
            origin = Origin::Settings;
        }
        apply_settings(&mut target, &settings.target, release);
        Choice { target, origin, expects_failure: true, passes: settings.passes.clone(), runs: Vec::new() }
    };

    let mut choices: Vec<Choice> = Vec::new();
    for (position, llc) in llc_lines().filter(|(_, llc)| llc.reads_this_file || !is_read_directly) {
        let fresh = choice_for(llc);
        let index = choices.iter().position(|known| known.target == fresh.target).unwrap_or(choices.len());
        if index == MOST_TARGETS {
            break;
        } else if index == choices.len() {
            choices.push(fresh);
        }
        let choice = &mut choices[index];
        choice.expects_failure &= always_fails || runs[position].expects_failure;
        choice.runs.push(position);
        for pass in llc.passes.iter().filter(|pass| pass.role == PassRole::Run).map(|pass| &pass.name) {
            if !choice.passes.contains(pass) {
                choice.passes.push(pass.clone());
            }
        }
    }
    if choices.is_empty() {
        let expects_failure = always_fails || runs.iter().any(|run| run.expects_failure);
        let triple = outlines.iter().find_map(|outline| outline.tool_triple.clone());
        choices.push(Choice { expects_failure, ..choice_for(&Llc { triple, ..Llc::default() }) });
    }
    choices
}

/// The options that tell `choice` from the other targets of its file.
pub(crate) fn describe(choice: &Choice, all: &[Choice]) -> String {
    let words = |Choice { target, .. }: &Choice| {
        let named = target.choosing_options().map(|(name, value)| format!("-{name}={value}"));
        named.chain(target.options.iter().map(|option| format!("-{option}"))).collect::<Vec<_>>()
    };
    let others: Vec<_> = all.iter().map(words).collect();
    let (common, own): (Vec<_>, Vec<_>) =
        words(choice).into_iter().partition(|word| others.iter().all(|other| other.contains(word)));
    if own.is_empty() { common } else { own }.join(" ")
}

pub(crate) fn affects_loading(option: &Opt) -> bool {
    !matches!(&*option.name, "o" | "p") && !AFTER_LOADING.iter().any(|start| option.name.starts_with(start))
}

fn written_target(llc: &Llc, module: Option<&Module>) -> (Target, Origin) {
    // What lit substitutes is not known to us.
    let known = |value: &Option<String>| value.clone().filter(|value| !value.contains('%'));
    let from_module = module.and_then(Module::triple).unwrap_or_default();
    let (triple, march) = (known(&llc.triple), known(&llc.march));
    let origin = if triple.is_some() || march.is_some() { Origin::RunLine } else { Origin::Module };
    let mut triple = triple.unwrap_or_else(|| from_module.into());
    if let Some(march) = march {
        triple.replace_range(..triple.find('-').unwrap_or(triple.len()), &march);
    }
    let options = llc.options.iter().filter(|option| {
        affects_loading(option) && !matches!(&*option.name, "mtriple" | "march" | "mcpu" | "mattr")
    });
    let options = options.map(|option| match &option.value {
        Some(value) => format!("{}={value}", option.name),
        None => option.name.clone(),
    });
    let [cpu, features] = [&llc.cpu, &llc.attrs].map(|value| known(value).unwrap_or_default());
    (Target { triple, cpu, features, options: options.collect() }, origin)
}

fn fall_back(
    target: &mut Target,
    default: &TargetSettings,
    infer: impl FnOnce() -> Option<&'static str>,
) -> Origin {
    for (value, default) in [(&mut target.cpu, &default.cpu), (&mut target.features, &default.attrs)] {
        if value.is_empty() {
            *value = default.clone().unwrap_or_default();
        }
    }
    let (triple, origin) = match &default.triple {
        Some(triple) => (triple.as_str(), Origin::Default),
        None => infer().map_or(("", Origin::Nowhere), |arch| (arch, Origin::Inferred)),
    };
    target.triple = triple.into();
    origin
}

fn apply_settings(target: &mut Target, settings: &TargetSettings, release: Release) {
    if let Some(triple) = &settings.triple {
        // A CPU and features that were written for another back end mean nothing here.
        if !target.triple.is_empty() && release.backend_for(&target.triple) != release.backend_for(triple) {
            *target = Target::default();
        }
        target.triple = triple.clone();
    }
    for (value, setting) in [(&mut target.cpu, &settings.cpu), (&mut target.features, &settings.attrs)] {
        if let Some(setting) = setting {
            value.clone_from(setting);
        }
    }
}

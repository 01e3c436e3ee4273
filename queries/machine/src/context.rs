//! What a function takes from the rest of its file and from the command line.

use std::sync::Arc;

use mir_syntax::ir::{Global, Module};
use mir_syntax::releases::Rule;
use mir_target::{Family, Release, Subtarget};
use rustc_hash::FxHashMap;

use crate::Function;

#[derive(Clone)]
pub struct Context {
    pub release: Release,
    pub target: Target,
    pub module: Option<Arc<Module>>,
    /// The position of each machine function in the file. Without a module, llc makes up an IR function for
    /// each as it goes, and those are the only globals.
    pub functions: Arc<FxHashMap<String, usize>>,
}

/// The options of one llc command that decide how a file is read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Target {
    /// A triple or an `-march` name; empty if none is known.
    pub triple: String,
    pub cpu: String,
    pub features: String,
    /// The command's other options without their dashes, such as `emit-call-site-info` or `target-abi=n32`.
    pub options: Vec<String>,
}

impl Context {
    /// For a function that stands alone, in the newest release.
    pub fn new(target: Target) -> Context {
        Context { release: Release::newest(), target, module: None, functions: Arc::default() }
    }

    /// As in llc, a function's own CPU wins over `-mcpu`, and `-mattr` wins over its own features.
    pub(crate) fn subtarget(&self, function: Option<Global>) -> Subtarget {
        let Target { triple, cpu, features, .. } = &self.target;
        let attribute = |name| function.and_then(|function| function.attribute(name));
        let cpu = attribute("target-cpu").unwrap_or(cpu);
        let subtarget = match attribute("target-features") {
            Some(own) => self.release.subtarget(triple, cpu, &format!("{own},{features}")),
            None => self.release.subtarget(triple, cpu, features),
        };
        subtarget.unwrap_or_else(|| self.release.generic())
    }
}

impl Function {
    /// Whether its release has this behaviour.
    pub fn follows(&self, rule: Rule) -> bool {
        rule.is_in(self.context.release.major())
    }

    /// Whether pointers have the sizes of the subtarget's data layout, which follows the usual triples alone.
    pub fn knows_pointer_sizes(&self) -> bool {
        let target = &self.context.target;
        match self.subtarget.family() {
            Family::Mips => target.option("target-abi").is_none(),
            Family::Nvptx => target.option("nvptx-short-ptr").is_none(),
            Family::PowerPc => !target.triple.contains("-lv2"),
            _ => !self.subtarget.is_generic(),
        }
    }

    /// The subtarget that it would have in another release.
    pub fn subtarget_in(&self, release: Release) -> Subtarget {
        Context { release, ..self.context.clone() }.subtarget(self.ir())
    }
}

impl Target {
    /// The names and values of the options of llc that choose it, without the empty ones.
    pub fn choosing_options(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let all = [("mtriple", &*self.triple), ("mcpu", &self.cpu), ("mattr", &self.features)];
        all.into_iter().filter(|(_, value)| !value.is_empty())
    }

    pub fn new(triple: &str, cpu: &str, features: &str) -> Target {
        Target { triple: triple.into(), cpu: cpu.into(), features: features.into(), options: Vec::new() }
    }

    /// The value of an option; empty if it is given without one.
    pub fn option(&self, name: &str) -> Option<&str> {
        let mut rests = self.options.iter().rev().filter_map(|option| option.strip_prefix(name));
        rests.find_map(|rest| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('=') })
    }
}

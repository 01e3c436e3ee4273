//! All that a function takes from the rest of its file. It stays equal across edits to a body, so such
//! an edit reruns nothing for any other function.

use std::sync::Arc;

use mir_machine::Context;
use mir_syntax::ir::Module;
use mir_target::{Backend, Release};
use rustc_hash::FxHashMap;

use crate::Settings;
use crate::outline::Outline;
use crate::targets::{self, Choice};

#[derive(Clone)]
pub struct Summary {
    pub release: Release,
    /// Whether it is the newest only because nothing chose another.
    pub(crate) release_is_a_guess: bool,
    /// Each distinct target, at least one. Hovers, facts and rewrites are for the first.
    pub targets: Vec<Choice>,
    pub module: Option<Arc<Module>>,
    /// The positions of the functions, which are the only globals where there is no module.
    functions: Arc<FxHashMap<String, usize>>,
}

impl Summary {
    /// `functions` has the texts of the function documents, or of a dump's sections. They are read only to infer a target.
    pub(crate) fn new<'a>(
        outlines: &[&Outline],
        module: Option<Arc<Module>>,
        functions: impl Iterator<Item = &'a str>,
        settings: &Settings,
    ) -> Summary {
        let release = settings.release();
        let targets = targets::choose(outlines, module.as_deref(), functions, settings, release);
        let mut positions = FxHashMap::default();
        if module.is_none() {
            for (position, (name, _)) in
                outlines.iter().filter_map(|outline| outline.name.as_ref()).enumerate()
            {
                positions.entry(name.to_string()).or_insert(position);
            }
        }
        let release_is_a_guess = settings.llvm.is_none() && settings.local_release.is_none();
        Summary { release, release_is_a_guess, targets, module, functions: Arc::new(positions) }
    }

    /// That of the first target.
    pub(crate) fn backend(&self) -> Option<Backend> {
        self.release.backend_for(&self.targets[0].target.triple)
    }

    pub(crate) fn context(&self, choice: &Choice) -> Context {
        Context {
            release: self.release,
            target: choice.target.clone(),
            module: self.module.clone(),
            functions: self.functions.clone(),
        }
    }
}

impl PartialEq for Summary {
    fn eq(&self, other: &Summary) -> bool {
        let identity = |summary: &Summary| summary.module.as_ref().map(Arc::as_ptr);
        self.release == other.release
            && self.release_is_a_guess == other.release_is_a_guess
            && self.targets == other.targets
            && identity(self) == identity(other)
            && self.functions == other.functions
    }
}

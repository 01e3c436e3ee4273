//! The options of llc on a RUN line, and its triples, CPUs, features and passes.

use mir_syntax::lines::line_start;
use mir_syntax::run;
use mir_target::Backend;

use super::{Completion, CompletionKind, Offers, Snippet};
use crate::{Document, Snapshot};

const COMMAND: &str = "llc -mtriple=«triple» -run-pass=«pass» -verify-machineinstrs -o - %s | FileCheck %s";

const OPTIONS: [(&str, &str); 13] = [
    ("-mtriple=", "the target"),
    ("-mcpu=", "the processor"),
    ("-mattr=", "features to turn on or off"),
    ("-run-pass=", "run only these passes"),
    ("-passes=", "run these passes with the new pass manager"),
    ("-start-before=", "run the pipeline from this pass"),
    ("-start-after=", "run the pipeline after this pass"),
    ("-stop-before=", "print MIR before this pass"),
    ("-stop-after=", "print MIR after this pass"),
    ("-verify-machineinstrs", "verify after each pass"),
    ("-simplify-mir", "print no field that is at its default"),
    ("-global-isel", "select with GlobalISel"),
    ("-march=", "the architecture"),
];

/// What may follow an architecture, with the architectures that it is usual for; none means all the rest.
const SYSTEMS: [(&str, &[&str]); 12] = [
    ("amd-amdhsa", &["amdgcn"]),
    ("amd-amdpal", &["amdgcn"]),
    ("mesa-mesa3d", &["amdgcn"]),
    ("nvidia-cuda", &["nvptx"]),
    ("none-eabi", &["arm", "thumb"]),
    ("unknown-linux-gnueabihf", &["arm", "thumb"]),
    ("apple-darwin", &["aarch64", "arm64", "x86_64"]),
    ("pc-windows-msvc", &["aarch64", "x86_64", "i386", "i686"]),
    ("ibm-aix", &["powerpc", "ppc"]),
    ("unknown-unknown", &["wasm", "spirv", "r600", "amdgcn", "nvptx"]),
    ("unknown-linux-gnu", &[]),
    ("unknown-elf", &[]),
];

pub(super) fn new_line() -> Completion {
    Completion {
        snippet: Some(Snippet::of(&format!("# RUN: {COMMAND}"))),
        ..Completion::new("# RUN:", CompletionKind::Keyword, "run a pass and check its output")
    }
}

pub(super) fn complete<'t>(snapshot: &Snapshot, document: &'t Document, offset: u32) -> Offers<'t> {
    let before = &document.text[line_start(&document.text, offset as usize)..offset as usize];
    let command = before.split_once("RUN:").map_or("", |(_, command)| command);
    let mut words = command.rsplit([' ', '\t']);
    let word = words.next().unwrap_or("");
    let (option, value) = match (word.split_once('='), words.next()) {
        (Some(parts), _) => parts,
        (None, Some(option))
            if !word.starts_with('-')
                && OPTIONS.iter().any(|(known, _)| known.strip_suffix('=') == Some(option)) =>
        {
            (option, word)
        }
        _ => ("", word),
    };
    let mut offers = Offers::new(value.rsplit([',', '(', '"', '\'']).next().unwrap_or(value));
    let release = snapshot.summary().release;
    let backend = backend(snapshot, document, offset);
    match option.trim_start_matches('-') {
        "" if command.trim_start() == word => offers.offer("llc", 0, || Completion {
            snippet: Some(Snippet::of(COMMAND)),
            ..Completion::new("llc", CompletionKind::Keyword, "run a pass and check its output")
        }),
        "" if word.starts_with('-') && !command.contains('|') => {
            OPTIONS.iter().for_each(|(name, detail)| offers.add(name, CompletionKind::Keyword, detail));
        }
        "mtriple" | "march" => {
            let is_triple = option.ends_with("mtriple") && value.contains('-');
            for (name, arch) in release.architectures() {
                let is_usual = |archs: &[&str]| archs.iter().any(|usual| arch.starts_with(usual));
                let is_special = is_usual(&["amdgcn", "r600", "nvptx", "wasm", "spirv"]);
                let systems =
                    SYSTEMS.iter().filter(|(_, archs)| is_usual(archs) || archs.is_empty() && !is_special);
                match is_triple {
                    true if value.split('-').next() == Some(arch) => {
                        systems.for_each(|(system, _)| {
                            offers.add(&format!("{arch}-{system}"), CompletionKind::Value, name)
                        });
                    }
                    true => {}
                    false => offers.add(arch, CompletionKind::Value, name),
                }
            }
        }
        "mcpu" => offers.add_all(backend.into_iter().flat_map(Backend::cpus), CompletionKind::Value),
        "mattr" => {
            let sign = if offers.typed.starts_with('-') { '-' } else { '+' };
            for feature in backend.into_iter().flat_map(Backend::features) {
                offers.add(&format!("{sign}{}", feature.name), CompletionKind::Value, &feature.description);
            }
        }
        "run-pass" | "passes" | "start-before" | "start-after" | "stop-before" | "stop-after" => {
            for pass in release.passes(backend) {
                offers.add(&pass.name, CompletionKind::Value, &pass.title);
            }
            if option.ends_with("run-pass") {
                offers.add("none", CompletionKind::Value, "Only read, verify and print");
            }
        }
        _ => {}
    }
    offers
}

/// That of the cursor's own RUN line, or else the file's.
fn backend(snapshot: &Snapshot, document: &Document, offset: u32) -> Option<Backend> {
    let summary = snapshot.summary();
    let line = run::run_lines(&document.text).into_iter().rfind(|line| line.span.start <= offset);
    let own = line.and_then(|line| line.llc).and_then(|llc| llc.triple.or(llc.march));
    summary.release.backend_for(own.as_deref().unwrap_or(&summary.targets[0].target.triple))
}

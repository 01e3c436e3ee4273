//! On generated code: llc loads the result of every single proposal, and rewritten programs compute the same.

use mir_ide::{ActionKind, Cancellation, InlayKind, OpenFile, Settings, fix};
use mir_syntax::{Span, TextEdit, apply_edits};

use crate::programs::{Program, Style};
use crate::tools::{AARCH64, HEXAGON, Machine, RISCV, X86, llc};

const FUNCTIONS: usize = 60;
/// With fewer proposals than this, a test shows too little.
const FEWEST_PROPOSALS: usize = 10;
const AMDGPU: &str = "-mtriple=amdgcn -mcpu=gfx900";
const AMDGPU_WAVE32: &str = "-mtriple=amdgcn -mcpu=gfx1100";
const EXEC_MASKING: &str = "si-optimize-exec-masking-pre-ra";

#[test]
fn dead_lanes_load() {
    for target in [AMDGPU, AMDGPU_WAVE32] {
        Case::new("detect-dead-lanes", target, "before=detect-dead-lanes", Style::Scalar).loads();
    }
}

#[test]
fn exec_masking_loads() {
    for target in [AMDGPU, AMDGPU_WAVE32] {
        Case::new(EXEC_MASKING, target, &format!("before={EXEC_MASKING}"), Style::Shader).loads();
    }
}

#[test]
fn hexagon_constants_compute_the_same() {
    Case::new("hexagon-constp", &format!("{} -O0", HEXAGON.options), "after=finalize-isel", Style::Scalar)
        .runs(&HEXAGON);
}

#[test]
fn simd_arithmetic_computes_the_same() {
    let options = format!("{} -global-isel", AARCH64.options);
    Case::new("aarch64-simd-scalar", &options, "after=finalize-isel", Style::Vector).runs(&AARCH64);
}

#[test]
fn known_bits_compute_the_same_in_generic_code() {
    for place in ["after=irtranslator", "after=legalizer", "after=regbankselect"] {
        Case::new("known-bits", &format!("{} -O0 -global-isel", AARCH64.options), place, Style::Scalar)
            .runs(&AARCH64);
    }
}

/// Selection without optimisation leaves much to fold. The rest of the pipeline optimises, since only the
/// coalescer shows a COPY that should have cleared upper bits.
#[test]
fn known_bits_compute_the_same_in_selected_code() {
    for machine in [AARCH64, HEXAGON, RISCV, X86] {
        selected(machine.options).optimised_to("after=finalize-isel").runs(&machine);
    }
}

#[test]
fn known_bits_compute_the_same_out_of_ssa_form() {
    for machine in [AARCH64, RISCV, X86] {
        selected(machine.options).optimised_to("after=register-coalescer").runs(&machine);
    }
}

#[test]
fn known_bits_load_on_amdgpu() {
    for target in [AMDGPU, AMDGPU_WAVE32] {
        selected(target).loads();
    }
}

fn selected(target: &str) -> Case {
    Case::new("known-bits", &format!("{target} -O0"), "after=finalize-isel", Style::Scalar)
}

/// A program stopped at a place in the pipeline.
struct Case {
    pass: &'static str,
    options: String,
    place: String,
    program: Program,
    mir: String,
}

impl Case {
    /// `MIR_LSP_SEED` chooses other programs.
    fn new(pass: &'static str, options: &str, place: &str, style: Style) -> Case {
        let seed = std::env::var("MIR_LSP_SEED").map_or(1, |seed| seed.parse().unwrap());
        let program = Program::new(seed, FUNCTIONS, style);
        let printed = String::from_utf8(llc(&format!("{options} -stop-{place}"), &program.text)).unwrap();
        // llc prints this operand as it cannot read it.
        let printed = if options.starts_with(AMDGPU_WAVE32) {
            let flags =
                ["implicit", "implicit killed", "implicit undef", "implicit-def", "implicit-def dead"];
            flags.iter().fold(printed, |text, flags| {
                text.replace(&format!("{flags} $vcc_lo"), &format!("{flags} $vcc"))
            })
        } else {
            printed
        };
        let mir = format!("# RUN: llc {options} -run-pass={pass} %s\n{printed}");
        Case { pass, options: options.into(), place: place.into(), program, mir }
    }

    /// Goes on with optimisation, up to `place`.
    fn optimised_to(self, place: &str) -> Case {
        let options = self.options.replace("-O0", "-O2");
        if place == self.place {
            return Case { options, ..self };
        }
        let printed = llc(&format!("{options} -x mir -start-{} -stop-{place}", self.place), &self.mir);
        let mir = format!(
            "# RUN: llc {options} -run-pass={} %s\n{}",
            self.pass,
            String::from_utf8(printed).unwrap()
        );
        Case { options, place: place.into(), mir, ..self }
    }

    fn loads(&self) {
        for text in self.rewritten() {
            llc(&format!("{} -x mir -run-pass=none -verify-machineinstrs", self.options), &text);
        }
    }

    fn runs(&self, machine: &Machine) {
        let options = format!("{} -x mir -start-{} -filetype=obj", self.options, self.place);
        let expected = machine.results(&self.program, &llc(&options, &self.mir));
        for text in self.rewritten() {
            let actual = machine.results(&self.program, &llc(&options, &text));
            for (number, (actual, expected)) in actual.iter().zip(&expected).enumerate() {
                assert_eq!(
                    actual, expected,
                    "{} changes the results of @f{number} with {options}",
                    self.pass
                );
            }
        }
    }

    /// The text after `fix`, then with the first proposal of each function alone, with the second, and so on.
    fn rewritten(&self) -> Vec<String> {
        let fixed = fix::apply(self.pass, &self.mir, &Settings::default()).unwrap();
        assert_eq!(fixed.left, [""; 0]);
        let proposals = self.proposals();
        let count: usize = proposals.iter().map(Vec::len).sum();
        println!("{} {} {}: {count} proposals", self.pass, self.options, self.place);
        assert!(count >= FEWEST_PROPOSALS);
        let rounds = 0..proposals.iter().map(Vec::len).max().unwrap();
        let singly = rounds
            .map(|round| apply_edits(&self.mir, proposals.iter().filter_map(|all| all.get(round)).flatten()));
        [fixed.text].into_iter().chain(singly).collect()
    }

    /// The edits of each single action that an editor is offered, by function.
    fn proposals(&self) -> Vec<Vec<Vec<TextEdit>>> {
        let file = OpenFile::new(&self.mir, Settings::default().into()).unwrap();
        let all = file.query(&Cancellation::default(), |snapshot| {
            let of_function = |span| {
                let mut singles = Vec::new();
                for mark in snapshot.inlay_hints(span).into_iter().filter(|it| it.kind == InlayKind::Rewrite)
                {
                    for action in snapshot.actions(ActionKind::Rewrite, Span::at(mark.offset)) {
                        let is_single = action.title.starts_with(self.pass)
                            && !action.title.contains("rewrite the function");
                        singles
                            .extend((is_single && !singles.contains(&action.edits)).then_some(action.edits));
                    }
                }
                singles
            };
            let documents = snapshot.text().documents().iter();
            documents
                .map(|it| {
                    of_function(Span::new(it.start as usize + 1, it.start as usize + it.text.len() - 1))
                })
                .collect()
        });
        all.unwrap()
    }
}

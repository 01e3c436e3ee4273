//! No prefix, deletion or splice of a valid file makes a command or a request panic or hang.

use fastrand::Rng;

use crate::client::{Client, REQUESTS};
use crate::command::Project;

const SAMPLES: [&str; 3] = [
    include_str!("samples/aarch64-generic.mir"),
    include_str!("samples/amdgpu-selected.mir"),
    include_str!("samples/x86-allocated.mir"),
];
const INTERNAL_ERROR: i32 = -32603;

/// Each text with the offset of its damage.
fn damaged(count: usize) -> impl Iterator<Item = (String, usize)> {
    let mut random = Rng::with_seed(1);
    (0..count).map(move |_| {
        let [text, other] = [(); 2].map(|()| random.choice(SAMPLES).unwrap());
        let mut piece_of = |text: &str| {
            // Most of what can go wrong is in a body.
            let first = if random.bool() { text.rfind("body:").unwrap() } else { 0 };
            let start = random.usize(first..text.len());
            let longest = random.choice([3, 20, 200]).unwrap();
            start..text.len().min(start + random.usize(1..=longest))
        };
        let (cut, spliced) = (piece_of(text), piece_of(other));
        let (head, tail) = (&text[..cut.start], &text[cut.end..]);
        let damaged = match random.u8(..5) {
            0 => head.to_owned(),
            1 | 2 => [head, tail].concat(),
            3 => [head, "é", tail].concat(),
            _ => [head, &other[spliced], tail].concat(),
        };
        (damaged, cut.start)
    })
}

#[test]
fn the_samples_are_valid() {
    for sample in SAMPLES {
        assert_eq!(Project::new(&[]).run_with_input("check --deny-warnings -", sample).status, 0);
    }
}

#[test]
fn every_command_survives() {
    let project = Project::new(&[]);
    damaged(200).enumerate().for_each(|(number, (text, _))| project.write(&format!("{number}.mir"), text));
    let list = project.run("fix --list").stdout;
    let fixes = list.lines().map(|line| format!("fix --pass {} .", line.split(' ').next().unwrap()));
    let checks = ["human", "json", "sarif"].map(|format| format!("check --format {format} ."));
    let facts =
        (0..40).map(|number| format!("facts --format {} {number}.mir", ["human", "json"][number % 2]));
    for command in fixes.chain(checks).chain(facts) {
        let outcome = project.run(&command);
        assert!(outcome.status <= 2 && !outcome.stderr.contains("panicked"), "{command}: {}", outcome.stderr);
    }
}

#[test]
fn every_request_survives() {
    let mut client = Client::with_file("");
    for (text, offset) in damaged(150) {
        client.replace((0, 0), (u32::MAX, 0), &text);
        assert!(client.diagnostics().iter().all(|found| found["code"] != "internal-error"), "{text}");
        let line = text[..offset].matches('\n').count() as u32;
        for column in [5, text[..offset].rsplit('\n').next().unwrap().len() as u32] {
            for method in REQUESTS {
                let id = client.ask(method, client.any_request(line, column));
                assert_ne!(
                    client.response(id)["error"]["code"],
                    INTERNAL_ERROR,
                    "{method} at {line}:{column} of\n{text}"
                );
            }
        }
    }
}

#[test]
fn huge_numbers_cost_nothing() {
    let text = "# RUN: llc -mtriple=aarch64 %s\n---\nname: f\nbody: |\n  bb.4000000000:\n    \
                %4000000000:_(s32) = G_CONSTANT i32 7\n    G_BR %bb.4000000000\n";
    let mut client = Client::with_file(text);
    assert!(client.diagnostics().is_empty());
    assert!(client.hover(5, 6).is_object());
}

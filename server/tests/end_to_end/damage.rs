//! No prefix, deletion or splice of a valid file makes a command or a request panic or hang.

use fastrand::Rng;

use crate::client::{Client, REQUESTS};
use crate::command::{Outcome, Project};

const SAMPLES: [&str; 3] = [
    include_str!("samples/aarch64-generic.mir"),
    include_str!("samples/amdgpu-selected.mir"),
    include_str!("samples/x86-allocated.mir"),
];
const DUMP: &str = include_str!("samples/x86-pipeline.log");
/// LSP's `RequestFailed`, as for a register that cannot be renamed.
const REFUSED: i64 = -32803;

/// Each text with the offset of its damage.
fn damaged(samples: &[&str], count: usize) -> impl Iterator<Item = (String, usize)> {
    let mut random = Rng::with_seed(1);
    (0..count).map(move |_| {
        let [text, other] = [(); 2].map(|()| *random.choice(samples).unwrap());
        let mut piece_of = |text: &str| {
            // Most of what can go wrong is in a body.
            let first = if random.bool() { text.rfind("body:").unwrap_or(0) } else { 0 };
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

/// Runs the commands that `commands` makes of the names of the damaged files.
fn run_on_damaged(samples: &[&str], count: usize, commands: impl FnOnce(&Project, &[String]) -> Vec<String>) {
    let (project, names) =
        (Project::new(&[]), Vec::from_iter((0..count).map(|number| format!("{number}.mir"))));
    damaged(samples, count).zip(&names).for_each(|((text, _), name)| project.write(name, text));
    for command in commands(&project, &names) {
        let Outcome { status, stderr, .. } = project.run(&command);
        assert!(
            status <= 2 && !stderr.contains("panicked") && !stderr.contains("Usage:"),
            "{command}: {stderr}"
        );
    }
}

/// Each file gets one of the `commands`.
fn in_turn(commands: &[&str], names: &[String]) -> impl Iterator<Item = String> {
    commands.iter().cycle().zip(names).map(|(command, name)| format!("{command} {name}"))
}

#[test]
fn every_command_survives() {
    run_on_damaged(&SAMPLES, 100, |project, names| {
        let list = project.run("fix --list").stdout;
        let fixes = list.lines().map(|line| format!("fix --pass {} .", line.split(' ').next().unwrap()));
        let checks = ["human", "json", "github", "sarif"].map(|format| format!("check --format {format} ."));
        fixes
            .chain(checks)
            .chain(in_turn(&["facts", "facts --format json", "cfg --instructions"], names))
            .collect()
    });
}

#[test]
fn every_command_survives_a_damaged_dump() {
    let commands = [
        "check",
        "facts",
        "cfg",
        "dump list",
        "dump diff",
        "dump history --register 1",
        "dump history --line 9",
        "dump extract --section 1",
        "dump extract --section 3",
    ];
    run_on_damaged(&[DUMP], 72, |_, names| in_turn(&commands, names).collect());
}

#[test]
fn every_request_survives() {
    let mut client = Client::with_file("");
    for (round, (text, offset)) in damaged(&SAMPLES, 60).chain(damaged(&[DUMP], 20)).enumerate() {
        client.replace((0, 0), (u32::MAX, 0), &text);
        assert!(client.diagnostics().iter().all(|found| found["code"] != "internal-error"), "{text}");
        let line = text[..offset].matches('\n').count() as u32;
        let column =
            if round % 2 == 0 { 5 } else { text[..offset].rsplit('\n').next().unwrap().len() as u32 };
        let asked: Vec<_> =
            REQUESTS.iter().map(|it| client.ask(it, client.any_request(line, column))).collect();
        for (id, method) in asked.into_iter().zip(REQUESTS) {
            let error = client.response(id)["error"].take();
            assert!(
                error.is_null() || error["code"] == REFUSED,
                "{method} at {line}:{column}: {error} in\n{text}"
            );
        }
    }
}

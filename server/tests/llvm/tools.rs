//! Compiles with llc, and links and runs what it makes.

use std::fs;
use std::process::Command;

use crate::programs::{self, Program};

/// A target whose programs can be run here.
pub struct Machine {
    pub options: &'static str,
    /// With its options, separated by spaces.
    emulator: &'static str,
    /// Inline assembly with its constraints, for a system call of three arguments.
    system_call: &'static str,
    word: &'static str,
    write: u32,
    exit: u32,
}

pub const AARCH64: Machine = Machine {
    options: "-mtriple=aarch64-linux",
    emulator: "qemu-aarch64",
    system_call: r#""svc 0", "={x0},{x8},{x0},{x1},{x2},~{memory}""#,
    word: "i64",
    write: 64,
    exit: 93,
};
pub const HEXAGON: Machine = Machine {
    options: "-mtriple=hexagon-linux -mcpu=hexagonv67 -hexagon-small-data-threshold=0",
    emulator: "qemu-hexagon",
    system_call: r#""trap0(#1)", "={r0},{r6},{r0},{r1},{r2},~{memory}""#,
    word: "i32",
    ..AARCH64
};
pub const RISCV: Machine = Machine {
    options: "-mtriple=riscv64-linux -mattr=+m -target-abi=lp64",
    emulator: "qemu-riscv64 -cpu rv64,zbkb=true,xventanacondops=true",
    system_call: r#""ecall", "={x10},{x17},{x10},{x11},{x12},~{memory}""#,
    ..AARCH64
};
pub const RISCV32: Machine = Machine {
    options: "-mtriple=riscv32-linux -mattr=+m -target-abi=ilp32",
    emulator: "qemu-riscv32 -cpu rv32,zbkb=true,xventanacondops=true",
    word: "i32",
    ..RISCV
};
pub const X86: Machine = Machine {
    options: "-mtriple=x86_64-linux",
    emulator: "qemu-x86_64",
    system_call: r#""syscall", "={rax},{rax},{rdi},{rsi},{rdx},~{rcx},~{r11},~{memory}""#,
    word: "i64",
    write: 1,
    exit: 60,
};

/// What llc makes of IR or, with `-x mir`, of MIR. `options` are separated by spaces.
pub fn llc(options: &str, input: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("input");
    fs::write(&path, input).unwrap();
    run(Command::new("llc-22").args(options.split_whitespace()).args(["-o", "-"]).arg(path))
}

impl Machine {
    /// The result of each function of `program` for each of [`programs::INPUTS`], given its object file.
    pub fn results(&self, program: &Program, object: &[u8]) -> Vec<Vec<u64>> {
        let folder = tempfile::tempdir().unwrap();
        let driver = llc(&format!("{} -filetype=obj", self.options), &self.driver(program));
        fs::write(folder.path().join("driver.o"), driver).unwrap();
        fs::write(folder.path().join("program.o"), object).unwrap();
        run(Command::new("ld.lld-22").args(["driver.o", "program.o", "-o", "program"]).current_dir(&folder));
        let emulator: Vec<_> = self.emulator.split(' ').collect();
        let output = run(Command::new(emulator[0]).args(&emulator[1..]).arg(folder.path().join("program")));
        let results: Vec<_> = output.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
        assert_eq!(results.len(), program.function_count * programs::INPUTS.len());
        results.chunks(programs::INPUTS.len()).map(Vec::from).collect()
    }

    fn driver(&self, program: &Program) -> String {
        let Machine { system_call, word, write, exit, .. } = self;
        let call = |number, arguments| {
            format!("  call {word} asm sideeffect {system_call}({word} {number}, {arguments})\n")
        };
        let mut text = String::from("@result = global i64 0\ndefine void @try(ptr %function) noinline {\n");
        for (position, (a, b)) in programs::INPUTS.iter().enumerate() {
            text += &format!(
                "  %r{position} = call i64 %function(i64 {a}, i64 {b})\n  store i64 %r{position}, ptr @result\n"
            );
            text += &call(write, format!("{word} 1, ptr @result, {word} 8"));
        }
        // One block with a call of each function would take llc quadratic time.
        let count = program.function_count;
        let functions: Vec<_> = (0..count).map(|number| format!("ptr @f{number}")).collect();
        text += &format!(
            "  ret void\n}}\n@functions = constant [{count} x ptr] [{}]
            define void @_start() {{
            entry:
              br label %loop
            loop:
              %number = phi i32 [0, %entry], [%next, %loop]
              %place = getelementptr ptr, ptr @functions, i32 %number
              %function = load ptr, ptr %place
              call void @try(ptr %function)
              %next = add i32 %number, 1
              %more = icmp ult i32 %next, {count}
              br i1 %more, label %loop, label %done
            done:\n",
            functions.join(", ")
        );
        text += &call(exit, format!("{word} 0, ptr null, {word} 0"));
        text += "  unreachable\n}\n";
        text.extend((0..program.function_count).map(|number| format!("declare i64 @f{number}(i64, i64)\n")));
        text
    }
}

pub fn run(command: &mut Command) -> Vec<u8> {
    let output = command.env("LLVM_DISABLE_SYMBOLIZATION", "1").output();
    let output = output.unwrap_or_else(|error| panic!("cannot run {:?}: {error}", command.get_program()));
    assert!(
        output.status.success(),
        "{command:?}: {}\n{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

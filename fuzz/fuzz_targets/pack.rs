//! Any bytes, as a pack.

#![no_main]

use mir_target::Release;

const BUILT_IN: &[u8] = include_bytes!("../../queries/target/packs/llvm-22.pack");
/// The magic and the format number, which the checksum follows.
const HEADER: usize = 12;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let _ = Release::from_pack(bytes.to_vec());
    // The fuzzer would never guess a checksum.
    let sealed = [&BUILT_IN[..HEADER], &crc32fast::hash(bytes).to_le_bytes(), bytes].concat();
    let _ = Release::from_pack(sealed);
});

//! The keys of `machineFunctionInfo`, which each back end chooses for itself.

use super::Value::*;
use super::{Key, count, flag, key, list, optional, required};

/// The keys for the back end of this name in LLVM's tree, in any case; none if the name is not known.
pub fn function_info(back_end: &str) -> Option<&'static [Key]> {
    BACK_ENDS.iter().find(|(name, _)| name.eq_ignore_ascii_case(back_end)).map(|&(_, keys)| keys)
}

#[rustfmt::skip]
static BACK_ENDS: &[(&str, &[Key])] = &[
    ("AArch64", AARCH64), ("AMDGPU", AMDGPU), ("ARM", ARM), ("Hexagon", HEXAGON), ("RISCV", RISCV),
    ("WebAssembly", WEBASSEMBLY), ("X86", X86),
    ("AVR", &[]), ("BPF", &[]), ("Lanai", &[]), ("LoongArch", &[]), ("M68k", &[]), ("Mips", &[]),
    ("MSP430", &[]), ("NVPTX", &[]), ("PowerPC", &[]), ("R600", &[]), ("Sparc", &[]), ("SPIRV", &[]),
    ("SystemZ", &[]), ("VE", &[]), ("XCore", &[]), ("Xtensa", &[]),
];

#[rustfmt::skip]
const AARCH64: &[Key] = &[
    optional("hasRedZone", Bool, "It keeps data below the stack pointer."),
    optional("stackSizeSVE", Unsigned(64), "The size of the scalable part of the frame.").since(21).until(21),
    optional("stackSizeZPR", Unsigned(64), "The size of the frame's area for SVE vectors.").since(22),
    optional("stackSizePPR", Unsigned(64), "The size of the frame's area for SVE predicates.").since(22),
    optional("hasStackFrame", Bool, "It sets up a stack frame.").since(21),
    optional("hasStreamingModeChanges", Bool, "It enters or leaves SME streaming mode.").since(22),
];

#[rustfmt::skip]
const AMDGPU: &[Key] = &[
    key("explicitKernArgSize", Unsigned(64), "0", "The bytes of the kernel's own arguments."),
    key("maxKernArgAlign", Alignment, "1", "The largest alignment of a kernel argument."),
    count("ldsSize", "The bytes of local data share in use."),
    count("gdsSize", "The bytes of global data share in use."),
    key("dynLDSAlign", Alignment, "1", "The alignment of local data share that is sized at launch."),
    flag("isEntryFunction", "It is a kernel or a shader, which no code calls."),
    flag("isChainFunction", "It has an `amdgpu_cs_chain` calling convention."),
    flag("noSignedZerosFPMath", "The sign of a floating-point zero does not matter."),
    flag("memoryBound", "Memory traffic is thought to limit its speed."),
    flag("waveLimiter", "It is thought to run better with fewer waves."),
    flag("hasSpilledSGPRs", "An SGPR has been spilled."),
    flag("hasSpilledVGPRs", "A VGPR has been spilled."),
    count("numWaveDispatchSGPRs", "The SGPRs that are set when a wave starts.").since(22),
    count("numWaveDispatchVGPRs", "The VGPRs that are set when a wave starts.").since(22),
    key("scratchRSrcReg", Register, "$private_rsrc_reg", "The four SGPRs that describe the scratch buffer."),
    key("frameOffsetReg", Register, "$fp_reg", "The SGPR that is the frame pointer."),
    key("stackPtrOffsetReg", Register, "$sp_reg", "The SGPR that is the stack pointer."),
    count("bytesInStackArgArea", "The bytes of arguments that arrive on the stack."),
    key("returnsVoid", Bool, "true", "It returns no value."),
    optional("argumentInfo", Map(AMDGPU_ARGUMENTS), "Where the implicit arguments arrive."),
    count("psInputAddr", "The pixel shader inputs that have registers, one bit each."),
    count("psInputEnable", "The pixel shader inputs that are in use, one bit each."),
    key("maxMemoryClusterDWords", Unsigned(32), "8", "The most dwords that one cluster of memory operations may move.").since(20),
    key("mode", Map(AMDGPU_MODE), "{}", "The floating-point mode on entry."),
    count("highBitsOf32BitAddress", "The upper half that widens a 32-bit constant address."),
    count("occupancy", "The waves that one execution unit can hold; 0 has it worked out."),
    list("spillPhysVGPRs", &Register, "The VGPRs whose lanes hold spilled SGPRs.").since(20),
    list("wwmReservedRegs", &Register, "The VGPRs that are reserved for whole-wave mode."),
    optional("scavengeFI", FrameIndex, "The stack object that the register scavenger may spill to."),
    key("vgprForAGPRCopy", Register, "", "The VGPR that is reserved for copies between AGPRs."),
    key("sgprForEXECCopy", Register, "", "The SGPRs that are reserved for saving `$exec`."),
    key("longBranchReservedReg", Register, "", "The SGPR pair that is reserved for long branches."),
    flag("hasInitWholeWave", "It calls `llvm.amdgcn.init.whole.wave`.").since(20),
    count("dynamicVGPRBlockSize", "The size of a block of VGPRs that are allocated at run time; 0 if none are.").since(21),
    count("scratchReservedForDynamicVGPRs", "The bytes of scratch that are kept for saving such VGPRs.").since(21),
    count("numKernargPreloadSGPRs", "The SGPRs that arrive holding kernel arguments.").since(22),
    flag("isWholeWaveFunction", "It runs with all lanes enabled.").since(22),
];

const fn argument(name: &'static str, description: &'static str) -> Key {
    #[rustfmt::skip]
    const PLACE: &[Key] = &[
        optional("reg", Register, "The register in which it arrives."),
        required("offset", Unsigned(32), "The stack offset at which it arrives.").unless("reg", ""),
        optional("mask", Unsigned(32), "The bits that hold it."),
    ];
    optional(name, Map(PLACE), description)
}

#[rustfmt::skip]
const AMDGPU_ARGUMENTS: &[Key] = &[
    argument("privateSegmentBuffer", "The descriptor of the scratch buffer."),
    argument("dispatchPtr", "The address of the dispatch packet."),
    argument("queuePtr", "The address of the queue."),
    argument("kernargSegmentPtr", "The address of the kernel's arguments."),
    argument("dispatchID", "The number of the dispatch."),
    argument("flatScratchInit", "What `$flat_scr` is set up from."),
    argument("privateSegmentSize", "The bytes of scratch for one work-item."),
    argument("firstKernArgPreloadReg", "The first SGPR that holds a preloaded kernel argument.").since(22),
    argument("workGroupIDX", "The work-group's X coordinate."),
    argument("workGroupIDY", "The work-group's Y coordinate."),
    argument("workGroupIDZ", "The work-group's Z coordinate."),
    argument("workGroupInfo", "The wave's place in its work-group."),
    argument("LDSKernelId", "The kernel's row in the table of local data share variables."),
    argument("privateSegmentWaveByteOffset", "The wave's offset into scratch."),
    argument("implicitArgPtr", "The address of the implicit kernel arguments."),
    argument("implicitBufferPtr", "The address of a graphics shader's implicit buffer."),
    argument("workItemIDX", "The work-item's X coordinate."),
    argument("workItemIDY", "The work-item's Y coordinate."),
    argument("workItemIDZ", "The work-item's Z coordinate."),
];

#[rustfmt::skip]
const AMDGPU_MODE: &[Key] = &[
    key("ieee", Bool, "true", "Signalling NaNs are quieted as IEEE 754 asks."),
    key("dx10-clamp", Bool, "true", "Clamping turns a NaN into zero."),
    key("fp32-input-denormals", Bool, "true", "32-bit denormal inputs are kept, not flushed."),
    key("fp32-output-denormals", Bool, "true", "32-bit denormal results are kept, not flushed."),
    key("fp64-fp16-input-denormals", Bool, "true", "64-bit and 16-bit denormal inputs are kept, not flushed."),
    key("fp64-fp16-output-denormals", Bool, "true", "64-bit and 16-bit denormal results are kept, not flushed."),
];

const ARM: &[Key] = &[flag("isLRSpilled", "The prologue saves `$lr`.")];

const HEXAGON: &[Key] =
    &[key("stackAlignBaseReg", Register, "", "The register that points to the realigned stack.").since(22)];

#[rustfmt::skip]
const RISCV: &[Key] = &[
    key("varArgsFrameIndex", Signed(32), "0", "The frame index of the first variadic argument."),
    key("varArgsSaveSize", Signed(32), "0", "The bytes in which variadic argument registers are saved."),
];

#[rustfmt::skip]
const WEBASSEMBLY: &[Key] = &[
    list("params", &Text, "The types of the parameters."),
    list("results", &Text, "The types of the results."),
    flag("isCFGStackified", "Control flow is in its structured form, with `block` and `loop` markers."),
    key("wasmEHFuncInfo", OpenMap, "{}", "For the number of each exception pad, that of the pad it unwinds to."),
];

#[rustfmt::skip]
const X86: &[Key] = &[
    key("amxProgModel", Choice(&["None", "DirectReg", "ManagedRA"]), "None", "Who assigns the AMX tile registers."),
];

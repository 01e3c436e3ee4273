//! The fields that every back end has, in the order in which llc prints them.

use super::Value::*;
use super::{Key, count, flag, key, list, optional, required};

#[rustfmt::skip]
pub static FUNCTION: &[Key] = &[
    required("name", Text, "The function's name; with an IR module, one of its functions."),
    key("alignment", MaybeAlignment, "0", "The alignment of the function's code, in bytes."),
    flag("exposesReturnsTwice", "It calls something that can return twice, such as `setjmp`."),
    flag("legalized", "The legalizer has run: every generic instruction must be legal."),
    flag("regBankSelected", "Register banks are chosen: every generic register must have one."),
    flag("selected", "Instruction selection has run: no generic instruction or register may be left."),
    flag("failedISel", "GlobalISel gave up on this function."),
    flag("tracksRegLiveness", "Live-in lists and kill flags are right, and the verifier checks them."),
    flag("hasWinCFI", "It holds Windows unwind instructions."),
    optional("noPhis", Bool, "It has no PHI. Worked out from the body if left out.").since(20),
    optional("isSSA", Bool, "Each virtual register has one definition. Worked out from the body if left out.").since(20),
    optional("noVRegs", Bool, "It has no virtual register. Worked out from the body if left out.").since(20),
    optional("hasFakeUses", Bool, "It holds a FAKE_USE. Worked out from the body if left out.").since(20),
    flag("callsEHReturn", "It calls `llvm.eh.return`."),
    flag("callsUnwindInit", "It calls `llvm.eh.unwind.init`, so it saves every callee-saved register."),
    flag("hasEHCatchret", "A block is the target of a `catchret`.").until(20),
    flag("hasEHContTarget", "A block is a place at which to continue after an exception.").since(21),
    flag("hasEHScopes", "It has exception-handling scopes."),
    flag("hasEHFunclets", "It has exception-handling funclets."),
    flag("isOutlined", "The machine outliner made it."),
    flag("debugInstrRef", "Variable locations refer to instructions (DBG_INSTR_REF), not registers."),
    flag("failsVerification", "It is known to fail the verifier between passes. Loading still verifies it."),
    flag("tracksDebugUserValues", "Debug instructions must refer to values that are defined."),
    list("registers", &Map(REGISTER), "Virtual registers with their classes or banks."),
    list("liveins", &Map(LIVE_IN), "The physical registers that hold values on entry."),
    optional("calleeSavedRegisters", List(&Register), "The callee-saved registers, in place of the calling convention's."),
    key("frameInfo", Map(FRAME), "{}", "What is known of the stack frame as a whole."),
    list("fixedStack", &Map(FIXED_OBJECT), "Stack objects at fixed offsets, such as arguments: `%fixed-stack.N`."),
    list("stack", &Map(OBJECT), "Stack objects that frame lowering places: `%stack.N`."),
    list("entry_values", &Map(ENTRY_VALUE), "Variables that live at the address that a register has on entry."),
    list("callSites", &Map(CALL_SITE), "The registers that carry each call's arguments."),
    list("debugValueSubstitutions", &Map(SUBSTITUTION), "Where values that DBG_INSTR_REF names have moved to."),
    list("constants", &Map(CONSTANT), "The constant pool: `%const.N`."),
    key("machineFunctionInfo", FunctionInfo, "{}", "The back end's own state for this function."),
    optional("jumpTable", Map(JUMP_TABLES), "The jump tables: `%jump-table.N`."),
    list("machineMetadataNodes", &Text, "Metadata made after the IR, each as `'!N = !{...}'`."),
    list("calledGlobals", &Map(CALLED_GLOBAL), "The global that each call reaches, for import call optimisation.").since(20),
    list("prefetch-targets", &Text, "The places in the code that get a label for prefetching.").since(23),
    optional("body", Body, "The basic blocks and their instructions."),
];

#[rustfmt::skip]
const REGISTER: &[Key] = &[
    required("id", Unsigned(32), "The `N` of `%N`."),
    required("class", Class, "A register class, a register bank, or `_` for a generic register with no bank."),
    key("preferred-register", Text, "", "The register that the allocator should try first."),
    list("flags", &Text, "The back end's flags for this register.").since(20),
    key("split-from", Text, "", "The virtual register that this one was split from.").since(23),
    key("assigned-phys", Register, "", "The physical register that the allocator has given it.").since(23),
];

#[rustfmt::skip]
const LIVE_IN: &[Key] = &[
    required("reg", Register, "The physical register."),
    key("virtual-reg", Text, "", "The virtual register that it is copied to."),
];

#[rustfmt::skip]
const FRAME: &[Key] = &[
    flag("isFrameAddressTaken", "It calls `llvm.frameaddress`."),
    flag("isReturnAddressTaken", "It calls `llvm.returnaddress`."),
    flag("hasStackMap", "It holds a STACKMAP."),
    flag("hasPatchPoint", "It holds a PATCHPOINT."),
    key("stackSize", Unsigned(64), "0", "The frame's size in bytes, once it is laid out."),
    key("offsetAdjustment", Signed(32), "0", "What is added to every object's offset."),
    count("maxAlignment", "The largest alignment of any stack object."),
    flag("adjustsStack", "It moves the stack pointer outside its prologue, as around a call."),
    flag("hasCalls", "It holds a call."),
    optional("framePointerPolicy", Text, "When the function keeps a frame pointer.").since(23),
    key("stackProtector", StackObject, "", "The object that holds the stack guard."),
    key("functionContext", StackObject, "", "The object that holds the context for setjmp/longjmp exceptions."),
    key("maxCallFrameSize", Unsigned(32), "4294967295", "The most stack that a call's arguments need; the default means not yet computed."),
    count("cvBytesOfCalleeSavedRegisters", "The bytes of saved registers, for CodeView."),
    flag("hasOpaqueSPAdjustment", "It moves the stack pointer in a way that the frame cannot follow."),
    flag("hasVAStart", "It calls `llvm.va_start`."),
    flag("hasMustTailInVarArgFunc", "It is variadic and holds a `musttail` call."),
    flag("hasTailCall", "It holds a tail call."),
    flag("isCalleeSavedInfoValid", "The registers to save, and their slots, are decided."),
    count("localFrameSize", "The size of the block of objects that have a `local-offset`."),
    key("savePoint", Block, "", "The block that gets the prologue, after shrink-wrapping.").until(21),
    key("restorePoint", Block, "", "The block that gets the epilogue, after shrink-wrapping.").until(21),
    list("savePoint", &Map(POINT), "The blocks that get the prologue, after shrink-wrapping.").since(22),
    list("restorePoint", &Map(POINT), "The blocks that get the epilogue, after shrink-wrapping.").since(22),
];

#[rustfmt::skip]
const POINT: &[Key] = &[
    required("point", Block, "The block."),
    list("registers", &Register, "The registers that are saved or restored there."),
];

/// In the order of their numbers, but for the last.
pub const STACK_IDS: &[&str] =
    &["default", "sgpr-spill", "scalable-vector", "scalable-predicate-vector", "wasm-local", "noalloc"];
const OFFSET: Key = key("offset", Signed(64), "0", "The offset in bytes from the stack pointer on entry.");
const ALIGNMENT: Key = key("alignment", MaybeAlignment, "0", "The alignment in bytes.");
const STACK_ID: Key = key("stack-id", Choice(STACK_IDS), "default", "The stack that holds the object.");
const SAVED: Key = key("callee-saved-register", Register, "", "The register that is saved here.");
const RESTORED: Key = key("callee-saved-restored", Bool, "true", "The epilogue reloads the saved register.");
const VARIABLE: Key = key("debug-info-variable", Metadata, "", "The DILocalVariable that lives here.");
const EXPRESSION: Key = key("debug-info-expression", Metadata, "", "The DIExpression that leads to it.");
const LOCATION: Key = key("debug-info-location", Metadata, "", "The DILocation of its declaration.");

#[rustfmt::skip]
const FIXED_OBJECT: &[Key] = &[
    required("id", Unsigned(32), "The `N` of `%fixed-stack.N`."),
    key("type", Choice(&["default", "spill-slot"]), "default", "Whether a register is spilled here."),
    OFFSET,
    key("size", Unsigned(64), "0", "The size in bytes."),
    ALIGNMENT,
    STACK_ID,
    flag("isImmutable", "The function never writes it.").unless("type", "spill-slot"),
    flag("isAliased", "An IR value may point to it.").unless("type", "spill-slot"),
    SAVED, RESTORED, VARIABLE, EXPRESSION, LOCATION,
];

#[rustfmt::skip]
const OBJECT: &[Key] = &[
    required("id", Unsigned(32), "The `N` of `%stack.N`."),
    key("name", Text, "", "The `alloca` that it stands for."),
    key("type", Choice(&["default", "spill-slot", "variable-sized"]), "default", "What kind of object it is."),
    OFFSET,
    required("size", Unsigned(64), "The size in bytes.").unless("type", "variable-sized"),
    ALIGNMENT, STACK_ID, SAVED, RESTORED,
    optional("local-offset", Signed(64), "The offset within the block of local objects."),
    VARIABLE, EXPRESSION, LOCATION,
];

#[rustfmt::skip]
const ENTRY_VALUE: &[Key] = &[
    required("entry-value-register", Register, "The register that holds the variable's address on entry."),
    required(VARIABLE.name, Metadata, VARIABLE.description),
    required(EXPRESSION.name, Metadata, EXPRESSION.description),
    required(LOCATION.name, Metadata, LOCATION.description),
];

const CALL_BLOCK: Key = required("bb", Unsigned(32), "The position of the call's block in the body, from 0.");
const CALL_OFFSET: Key = required("offset", Unsigned(32), "The position of the call in its block, from 0.");

#[rustfmt::skip]
const CALL_SITE: &[Key] = &[
    CALL_BLOCK, CALL_OFFSET,
    list("fwdArgRegs", &Map(&[
        required("arg", Unsigned(16), "The argument's position, from 0."),
        required("reg", Register, "The register that carries it."),
    ]), "The arguments that are passed in registers."),
    list("calleeTypeIds", &Unsigned(64), "The type identifiers of what an indirect call may reach.").since(22),
];

#[rustfmt::skip]
const CALLED_GLOBAL: &[Key] = &[
    CALL_BLOCK, CALL_OFFSET,
    required("callee", Text, "The name of the global, without `@`."),
    required("flags", Unsigned(32), "The target flags of the reference to it."),
];

#[rustfmt::skip]
const SUBSTITUTION: &[Key] = &[
    required("srcinst", Unsigned(32), "The `debug-instr-number` that is referred to."),
    required("srcop", Unsigned(32), "Its operand."),
    required("dstinst", Unsigned(32), "The `debug-instr-number` that now defines the value."),
    required("dstop", Unsigned(32), "Its operand."),
    required("subreg", Unsigned(32), "The number of the subregister index to read, or 0."),
];

#[rustfmt::skip]
const CONSTANT: &[Key] = &[
    required("id", Unsigned(32), "The `N` of `%const.N`."),
    key("value", Text, "", "An IR constant with its type, such as `double 1.0`."),
    key("alignment", MaybeAlignment, "0", "The alignment in bytes; the type's preferred one if left out."),
    flag("isTargetSpecific", "The back end made the entry. llc prints such entries but cannot read them."),
];

#[rustfmt::skip]
const JUMP_TABLES: &[Key] = &[
    required("kind", Choice(&[
        "block-address", "gp-rel64-block-address", "gp-rel32-block-address", "label-difference32",
        "label-difference64", "inline", "custom32",
    ]), "How each entry is encoded."),
    list("entries", &Map(&[
        required("id", Unsigned(32), "The `N` of `%jump-table.N`."),
        list("blocks", &Block, "The destinations, in order."),
    ]), "The tables."),
];

//! The findings of resolving names, which llc's MIR parser reports.

mir_syntax::codes! {
    /// The back end has no instruction of this name. Case matters.
    UNKNOWN_OPCODE = Error "unknown-opcode";
    /// The back end has no physical register of this name. MIR spells registers in lower case.
    UNKNOWN_REGISTER = Error "unknown-register";
    /// The back end has no register class or register bank of this name.
    UNKNOWN_CLASS = Error "unknown-class";
    /// The back end has no subregister index of this name.
    UNKNOWN_SUBREGISTER = Error "unknown-subregister";
    /// The back end has no register mask, intrinsic, target flag or target index of this name.
    UNKNOWN_NAME = Error "unknown-name";
    /// A block, stack object, constant, jump table, IR value or metadata node is used but not defined.
    /// A name after the number, as in `%bb.1.loop`, has to match as well.
    UNDEFINED_REFERENCE = Error "undefined-reference";
    /// Two blocks, registers, stack objects, constants or jump tables have the same number.
    REDEFINITION = Error "redefinition";
    /// A virtual register has no class or bank, or a generic one is defined without a type.
    /// Write `%0:class`, `%0:bank(s32)` or `%0:_(s32)`, or list the register under `registers:`.
    MISSING_CLASS = Error "missing-class";
    /// A virtual register is given two different classes, banks or types, or a class that is not allocatable.
    CONFLICTING_CLASS = Error "conflicting-class";
    /// An instruction lacks an implicit register that its opcode always reads or writes.
    /// llc does not add these; only calls may leave them out.
    MISSING_IMPLICIT_OPERAND = Error "missing-implicit-operand";
    /// A `tied-def` does not name a definition of its instruction, or the tied operands disagree.
    INVALID_TIE = Error "invalid-tie";
    /// A field names something of the wrong kind: a register of another class, metadata of another type,
    /// a stack that the back end lacks, an instruction that is no call, or a constant that llc cannot read.
    INVALID_FIELD = Error "invalid-field";
    /// A field such as `isSSA` or `noVRegs` claims what the body contradicts.
    PROPERTY_CONFLICT = Error "property-conflict";
}

//! The findings of the verifier and the lints.

mir_syntax::codes! {
    /// An instruction has fewer or more explicit operands than its opcode declares.
    /// Definitions count, and so do predicates and other operands that assembly leaves out.
    OPERAND_COUNT = Error "operand-count";
    /// An operand is of the wrong kind, such as an immediate where a register belongs.
    OPERAND_KIND = Error "operand-kind";
    /// A register is not in the class that its place in the instruction needs.
    /// A virtual register's class has to be that class or a subclass of it.
    OPERAND_CLASS = Error "operand-class";
    /// A subregister index does not apply to every register of the class, or to this instruction.
    INVALID_SUBREGISTER = Error "invalid-subregister";
    /// A flag such as `undef`, `renamable` or `noconvergent` stands where it is not allowed, or
    /// `early-clobber` is missing.
    INVALID_FLAG = Error "invalid-flag";
    /// The operands that an instruction ties do not match its opcode, or are different physical registers.
    TIED_OPERANDS = Error "tied-operands";
    /// The types or immediates of a generic instruction, or of a COPY, break the rules of its opcode.
    GENERIC_TYPE = Error "generic-type";
    /// A register or an opcode does not fit the stage that `regBankSelected` or `selected` declares,
    /// or a bank is too small for a type.
    SELECTION_STAGE = Error "selection-stage";
    /// A memory operand is missing, or does not fit the instruction.
    MEMORY_OPERAND = Error "memory-operand";
    /// The operands of INLINEASM do not form the groups that its flag words describe.
    INLINE_ASM = Error "inline-asm";
    /// A debug instruction lacks its location, or a `debug-instr-number` is misplaced or repeated.
    DEBUG_INFO = Error "debug-info";
    /// A PHI is misplaced, or does not have one input for each predecessor.
    INVALID_PHI = Error "invalid-phi";
    /// An instruction follows a terminator, or a block's successors disagree with its branches.
    CONTROL_FLOW = Error "control-flow";
    /// With `tracksRegLiveness: true`, a register is read where it is not live.
    /// It has to be written earlier or be listed in `liveins:`, with no `killed` or `dead` flag and no
    /// clobbering call in between. A read marked `undef` needs no value.
    NOT_LIVE = Error "not-live";
    /// A block lists a live-in that it cannot have.
    INVALID_LIVE_IN = Error "invalid-live-in";
    /// Call frame setups and destroys do not pair up, or a stack protector is misplaced.
    CALL_FRAME = Error "call-frame";
    /// Convergence control tokens are used against their rules.
    CONVERGENCE = Error "convergence";
    /// An immediate is outside the values that the instruction can encode.
    IMMEDIATE_RANGE = Error "immediate-range";
    /// An instruction breaks a rule of its back end, such as AMDGPU's constant bus limit.
    TARGET_RULE = Error "target-rule";
    /// The indices of a REG_SEQUENCE overlap, repeat or lie outside the result. llc accepts this, and later
    /// passes pick one of the values or crash.
    REG_SEQUENCE_INDEX = Warning "reg-sequence-index";
    /// An instruction reads lanes that nothing writes, or reads a register before it is written.
    /// If that is meant, mark the read `undef`.
    UNWRITTEN_LANES = Warning "unwritten-lanes";
    /// A COPY joins a register and a tuple of such registers. Most often a subregister index is missing.
    COPY_SIZE = Warning "copy-size";
    /// The flag word of an inline-asm operand says something else than the comment after it.
    /// llc reads only the number, and the numbers of register classes change between releases.
    ASM_FLAG_COMMENT = Warning "asm-flag-comment";
}

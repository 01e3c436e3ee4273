// Opcodes, and the names that operands and memory operands may carry.

#include "extractor.h"

namespace extractor {
namespace {

/// In the order of `InstrFlags`, so that a fork's own flags do not shift them.
constexpr MCID::Flag Flags[] = {MCID::PreISelOpcode,
                                MCID::Variadic,
                                MCID::HasOptionalDef,
                                MCID::Pseudo,
                                MCID::Meta,
                                MCID::Return,
                                MCID::EHScopeReturn,
                                MCID::Call,
                                MCID::Barrier,
                                MCID::Terminator,
                                MCID::Branch,
                                MCID::IndirectBranch,
                                MCID::Compare,
                                MCID::MoveImm,
                                MCID::MoveReg,
                                MCID::Bitcast,
                                MCID::Select,
                                MCID::DelaySlot,
                                MCID::FoldableAsLoad,
                                MCID::MayLoad,
                                MCID::MayStore,
                                MCID::MayRaiseFPException,
                                MCID::Predicable,
                                MCID::NotDuplicable,
                                MCID::UnmodeledSideEffects,
                                MCID::Commutable,
                                MCID::ConvertibleTo3Addr,
                                MCID::UsesCustomInserter,
                                MCID::HasPostISelHook,
                                MCID::Rematerializable,
                                MCID::CheapAsAMove,
                                MCID::ExtraSrcRegAllocReq,
                                MCID::ExtraDefRegAllocReq,
                                MCID::RegSequence,
                                MCID::ExtractSubreg,
                                MCID::InsertSubreg,
                                MCID::Convergent,
                                MCID::Add,
                                MCID::Trap,
                                MCID::VariadicOpsAreDefs,
                                MCID::Authenticated};

/// The kind as `OperandInfo::operand_type` numbers it, and its index or number.
std::pair<unsigned, unsigned> operandKind(const MCOperandInfo &Operand) {
  if (Operand.isGenericType())
    return {5, Operand.getGenericTypeIndex()};
  if (Operand.isGenericImm())
    return {6, Operand.getGenericImmIndex()};
  if (Operand.OperandType >= MCOI::OPERAND_FIRST_TARGET)
    return {7, Operand.OperandType - MCOI::OPERAND_FIRST_TARGET};
  return {Operand.OperandType <= MCOI::OPERAND_PCREL ? Operand.OperandType : 0, 0};
}

void writeOperand(json::OStream &Out, const MCInstrDesc &Desc, unsigned Index) {
  const MCOperandInfo &Operand = Desc.operands()[Index];
  auto [Kind, Number] = operandKind(Operand);
  int TiedTo = Desc.getOperandConstraint(Index, MCOI::TIED_TO);
  Out.object([&, Kind = Kind, Number = Number] {
    Out.attribute("kind", Kind);
    if (Number)
      Out.attribute("number", Number);
    if (Operand.RegClass >= 0)
      Out.attribute("class", Operand.RegClass);
    if (hasClassKey(Operand))
      Out.attribute(LLVM_VERSION_MAJOR >= 22 ? "class_by_mode" : "pointer_class", true);
    if (Operand.isPredicate())
      Out.attribute("predicate", true);
    if (Operand.isOptionalDef())
      Out.attribute("optional_def", true);
    if (Desc.getOperandConstraint(Index, MCOI::EARLY_CLOBBER) >= 0)
      Out.attribute("early_clobber", true);
    if (TiedTo >= 0)
      Out.attribute("tied_to", TiedTo);
  });
}

void writeOpcode(json::OStream &Out, const TargetInstrInfo &Instructions, unsigned Opcode) {
  const MCInstrDesc &Desc = Instructions.get(Opcode);
  uint64_t Bits = 0;
  for (auto [Position, Flag] : enumerate(Flags))
    Bits |= (Desc.getFlags() >> Flag & 1) << Position;
  Out.attribute("name", Instructions.getName(Opcode));
  Out.attribute("flags", Bits);
  Out.attribute("target_flags", Desc.TSFlags);
  Out.attribute("size", Desc.getSize());
  Out.attribute("defs", Desc.getNumDefs());
  Out.attributeArray("operands", [&] {
    for (unsigned Index = 0; Index < Desc.getNumOperands(); ++Index)
      writeOperand(Out, Desc, Index);
  });
  Out.attribute("implicit_defs", json::Array(Desc.implicit_defs()));
  Out.attribute("implicit_uses", json::Array(Desc.implicit_uses()));
}

template <typename Pairs> json::Array namedValues(const Pairs &List) {
  json::Array Values;
  for (const auto &[Value, Name] : List)
    Values.push_back(json::Object{{"name", Name}, {"value", unsigned(Value)}});
  return Values;
}

} // namespace

void writeInstructions(json::OStream &Out, const Machine &M) {
  const TargetInstrInfo &Instructions = M.instructions();
  Out.attributeArray("opcodes", [&] {
    for (unsigned Opcode = 0; Opcode < Instructions.getNumOpcodes(); ++Opcode)
      Out.object([&] { writeOpcode(Out, Instructions, Opcode); });
  });
  Out.attribute("standard_count", TargetOpcode::GENERIC_OP_END + 1);
  if (Instructions.getCallFrameSetupOpcode() != ~0u)
    Out.attribute("call_frame_setup", Instructions.getCallFrameSetupOpcode());
  if (Instructions.getCallFrameDestroyOpcode() != ~0u)
    Out.attribute("call_frame_destroy", Instructions.getCallFrameDestroyOpcode());
  Out.attribute("direct_flags", namedValues(Instructions.getSerializableDirectMachineOperandTargetFlags()));
  Out.attribute("bitmask_flags", namedValues(Instructions.getSerializableBitmaskMachineOperandTargetFlags()));
  Out.attribute("memory_flags", namedValues(Instructions.getSerializableMachineMemOperandTargetFlags()));
  Out.attribute("target_indices", namedValues(Instructions.getSerializableTargetIndices()));
}

} // namespace extractor

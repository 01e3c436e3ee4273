// The immediates that a back end's verifier accepts, found by showing it instructions.

#include "extractor.h"

#include "llvm/CodeGen/MachineInstr.h"

#include <map>
#include <numeric>
#include <set>

namespace extractor {
namespace {

/// No field is this wide, and it stays absurd when cut to 32 bits.
constexpr int64_t Absurd = 0x5a5a5a5a5b;
constexpr unsigned WidestField = 30;

/// An instruction with made-up operands.
class Specimen {
public:
  Specimen(const Machine &M, const MCInstrDesc &Desc) : M(M), Desc(Desc) {
    for (auto [Index, Operand] : enumerate(Desc.operands())) {
      bool IsDef = Index < Desc.getNumDefs();
      bool IsRegister = IsDef || Operand.RegClass >= 0;
      Operands.push_back(IsRegister ? MachineOperand::CreateReg(0, IsDef) : MachineOperand::CreateImm(0));
    }
  }

  /// Looks for immediates with which the whole instruction passes.
  bool makeValid() {
    for (int64_t Value : {0, 3, 1, 4, 2, 8, 16, 32, -4}) {
      for (MachineOperand &Operand : Operands)
        if (Operand.isImm())
          Operand.setImm(Value);
      if (complaintWith(0, Operands[0]).empty())
        return true;
    }
    return false;
  }

  /// What the verifier says with one operand replaced; empty if it is content.
  StringRef complaintWith(unsigned Index, const MachineOperand &Replacement) const {
    MachineFunction &F = M.function();
    if (F.empty())
      F.push_back(F.CreateMachineBasicBlock());
    MachineInstr *Instruction = F.CreateMachineInstr(Desc, DebugLoc());
    for (auto [Position, Operand] : enumerate(Operands))
      Instruction->addOperand(F, Position == Index ? Replacement : Operand);
    F.front().push_back(Instruction);
    StringRef Complaint;
    bool Passes = M.instructions().verifyInstruction(*Instruction, Complaint);
    Instruction->eraseFromParent();
    return Passes ? "" : Complaint;
  }

  StringRef complaintWith(unsigned Index, int64_t Value) const {
    return complaintWith(Index, MachineOperand::CreateImm(Value));
  }

  bool isImmediate(unsigned Index) const { return Operands[Index].isImm(); }

private:
  const Machine &M;
  const MCInstrDesc &Desc;
  std::vector<MachineOperand> Operands;
};

/// Every small number, and those around each power of two at which a scaled field could end.
const std::set<int64_t> &candidates() {
  static const std::set<int64_t> Values = [] {
    std::set<int64_t> Found;
    for (int64_t Value = -130; Value <= 130; ++Value)
      Found.insert(Value);
    for (unsigned Width = 8; Width <= WidestField; ++Width)
      for (int64_t Below : {-1, 0, 1, 2, 4, 8, 16, 32, 64}) {
        Found.insert((int64_t(1) << Width) - Below);
        Found.insert(Below - (int64_t(1) << Width));
      }
    return Found;
  }();
  return Values;
}

/// The hull of the accepted values. Only the complaint about an absurd value counts as a refusal: any other
/// may be the fault of the made-up operands around it.
json::Value limitsOf(const Specimen &Valid, unsigned Index, bool IsTyped) {
  StringRef OutOfRange = Valid.complaintWith(Index, Absurd);
  if (OutOfRange.empty())
    return nullptr;
  std::vector<int64_t> Accepted;
  for (int64_t Value : candidates())
    if (Valid.complaintWith(Index, Value) != OutOfRange)
      Accepted.push_back(Value);
  if (Accepted.empty() || Accepted.front() == *candidates().begin() ||
      Accepted.back() == *candidates().rbegin())
    return nullptr;
  int64_t Step = std::accumulate(Accepted.begin(), Accepted.end(), int64_t(0), std::gcd<int64_t, int64_t>);
  auto Refuses = [&](const MachineOperand &Other) {
    return IsTyped && !Valid.complaintWith(Index, Other).empty();
  };
  return json::Object{{"least", Accepted.front()},
                      {"most", Accepted.back()},
                      {"step", std::max<int64_t>(Step, 1)},
                      {"nonzero", !is_contained(Accepted, 0)},
                      {"refuses_register", Refuses(MachineOperand::CreateReg(0, false))},
                      {"refuses_symbol", Refuses(MachineOperand::CreateES("symbol"))}};
}

/// RISC-V checks each operand by its type; AArch64 and ARM check the offsets of loads and stores. Elsewhere
/// the verifier ties operands to each other, so that probing one at a time would mislead.
void writeArchLimits(json::OStream &Out, const Machine &M) {
  const Triple &TheTriple = M.target().getTargetTriple();
  bool ByType = TheTriple.isRISCV();
  if (!ByType && !TheTriple.isAArch64() && !TheTriple.isARM() && !TheTriple.isThumb())
    return;
  std::map<std::pair<unsigned, uint64_t>, json::Value> Known;
  for (unsigned Opcode = TargetOpcode::GENERIC_OP_END + 1; Opcode < M.instructions().getNumOpcodes();
       ++Opcode) {
    const MCInstrDesc &Desc = M.instructions().get(Opcode);
    if (Desc.operands().empty() || !(ByType || Desc.mayLoad() || Desc.mayStore()))
      continue;
    json::Array Found;
    survives([&] {
      Specimen Instruction(M, Desc);
      if (!Instruction.makeValid())
        return;
      for (auto [Index, Operand] : enumerate(Desc.operands())) {
        // A vector length is a register or an immediate.
        if (ByType ? Operand.OperandType < MCOI::OPERAND_FIRST_TARGET : !Instruction.isImmediate(Index))
          continue;
        std::pair<unsigned, uint64_t> Key(Operand.OperandType, Desc.TSFlags);
        if (!ByType || !Known.count(Key))
          Known.insert_or_assign(Key, limitsOf(Instruction, Index, ByType));
        if (Known.at(Key) != nullptr)
          Found.push_back(json::Array{Opcode, Index, Known.at(Key)});
      }
    });
    for (const json::Value &Entry : Found)
      Out.value(Entry);
  }
}

/// The operand types of AMDGPU that take an inline constant but no literal.
std::set<unsigned> typesWithoutLiterals(const Machine &M) {
  constexpr StringRef Refusal = "Illegal immediate value for operand.";
  constexpr unsigned MostTries = 40;
  std::set<unsigned> Types;
  std::map<unsigned, unsigned> Tries;
  for (unsigned Opcode = 0; Opcode < M.instructions().getNumOpcodes(); ++Opcode) {
    const MCInstrDesc &Desc = M.instructions().get(Opcode);
    for (unsigned Index = Desc.getNumDefs(); Index < Desc.getNumOperands(); ++Index) {
      const MCOperandInfo &Operand = Desc.operands()[Index];
      unsigned Type = Operand.OperandType - MCOI::OPERAND_FIRST_TARGET;
      if (Operand.OperandType < MCOI::OPERAND_FIRST_TARGET || Operand.RegClass < 0 ||
          ++Tries[Type] > MostTries)
        continue;
      survives([&] {
        Specimen Instruction(M, Desc);
        if (Instruction.complaintWith(Index, Absurd) == Refusal &&
            Instruction.complaintWith(Index, 0) != Refusal)
          Types.insert(Type);
      });
    }
  }
  return Types;
}

} // namespace

void writeLimits(json::OStream &Out, const Backend &TheBackend) {
  // A machine of its own for each, as a crash leaves its function in disorder.
  Out.attributeArray("limits", [&] {
    for (const Arch &A : TheBackend.Archs)
      Out.array([&] {
        if (std::unique_ptr<Machine> M = Machine::create(*A.TheTarget, A.TheTriple))
          writeArchLimits(Out, *M);
      });
  });
  const Arch &First = TheBackend.Archs.front();
  if (First.TheTriple.isAMDGCN())
    if (std::unique_ptr<Machine> M = Machine::create(*First.TheTarget, First.TheTriple, "gfx900"))
      Out.attribute("types_without_literals", json::Array(typesWithoutLiterals(*M)));
}

} // namespace extractor

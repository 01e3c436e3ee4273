// The least that makes Toy.td a back end of LLVM 22. It generates no code.

#include "llvm/CodeGen/CodeGenTargetMachineImpl.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/TargetFrameLowering.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/MC/MCAsmInfo.h"
#include "llvm/MC/TargetRegistry.h"

using namespace llvm;

namespace llvm {
struct ToyFrameLowering : TargetFrameLowering {
  ToyFrameLowering() : TargetFrameLowering(StackGrowsDown, Align(4), 0) {}
  void emitPrologue(MachineFunction &, MachineBasicBlock &) const override {}
  void emitEpilogue(MachineFunction &, MachineBasicBlock &) const override {}
  bool hasFPImpl(const MachineFunction &) const override { return false; }
};
} // namespace llvm

#define GET_REGINFO_ENUM
#define GET_REGINFO_MC_DESC
#define GET_REGINFO_HEADER
#define GET_REGINFO_TARGET_DESC
#include "register-info.inc"

#define GET_SUBTARGETINFO_MC_DESC
#define GET_SUBTARGETINFO_HEADER
#define GET_SUBTARGETINFO_CTOR
#include "subtarget.inc"

#define GET_INSTRINFO_ENUM
#define GET_INSTRINFO_MC_DESC
#define GET_INSTRINFO_HEADER
#define GET_INSTRINFO_CTOR_DTOR
#include "instr-info.inc"

struct ToyRegisterInfo : ToyGenRegisterInfo {
  ToyRegisterInfo() : ToyGenRegisterInfo(Toy::R0) {}
  const MCPhysReg *getCalleeSavedRegs(const MachineFunction *) const override { return nullptr; }
  BitVector getReservedRegs(const MachineFunction &) const override { return BitVector(getNumRegs()); }
  bool eliminateFrameIndex(MachineBasicBlock::iterator, int, unsigned, RegScavenger *) const override {
    return false;
  }
  Register getFrameRegister(const MachineFunction &) const override { return Toy::R0; }
};

struct ToySubtarget : ToyGenSubtargetInfo {
  explicit ToySubtarget(const TargetMachine &TM)
      : ToyGenSubtargetInfo(TM.getTargetTriple(), "", "", ""), Instructions(*this, Registers),
        Lowering(TM, *this) {}
  const TargetRegisterInfo *getRegisterInfo() const override { return &Registers; }
  const TargetInstrInfo *getInstrInfo() const override { return &Instructions; }
  const TargetFrameLowering *getFrameLowering() const override { return &Frames; }
  const TargetLowering *getTargetLowering() const override { return &Lowering; }

  ToyRegisterInfo Registers;
  ToyGenInstrInfo Instructions;
  ToyFrameLowering Frames;
  TargetLowering Lowering;
};

struct ToyMachine : CodeGenTargetMachineImpl {
  ToyMachine(const Target &T, const Triple &TT, StringRef CPU, StringRef Features, const TargetOptions &Options,
             std::optional<Reloc::Model>, std::optional<CodeModel::Model>, CodeGenOptLevel Level, bool)
      : CodeGenTargetMachineImpl(T, "e-p:32:32", TT, CPU, Features, Options, Reloc::Static, CodeModel::Small,
                                 Level),
        Subtarget(*this) {
    initAsmInfo();
  }
  const TargetSubtargetInfo *getSubtargetImpl(const Function &) const override { return &Subtarget; }

  ToySubtarget Subtarget;
};

static Target TheToy;

extern "C" void LLVMInitializeToyTargetInfo() { RegisterTarget<> Entry(TheToy, "toy", "A toy", "Toy"); }

extern "C" void LLVMInitializeToyTarget() { RegisterTargetMachine<ToyMachine> Entry(TheToy); }

extern "C" void LLVMInitializeToyTargetMC() {
  TargetRegistry::RegisterMCAsmInfo(TheToy, [](auto &, auto &, auto &) { return new MCAsmInfo; });
  TargetRegistry::RegisterMCSubtargetInfo(
      TheToy, [](auto &TT, auto CPU, auto Features) { return createToyMCSubtargetInfoImpl(TT, CPU, CPU, Features); });
  TargetRegistry::RegisterMCRegInfo(TheToy, [](auto &) {
    auto *Registers = new MCRegisterInfo;
    InitToyMCRegisterInfo(Registers, Toy::R0);
    return Registers;
  });
  TargetRegistry::RegisterMCInstrInfo(TheToy, [] {
    auto *Instructions = new MCInstrInfo;
    InitToyMCInstrInfo(Instructions);
    return Instructions;
  });
}
